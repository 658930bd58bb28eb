"""Do language models answer like people when asked again, or asked another way?

The names below are the public interface. Each is imported on first use.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from asktwice.comprehension.study import Comprehension
    from asktwice.concepts.procrustes import Procrustes
    from asktwice.concepts.study import Concepts
    from asktwice.data.responses import Judgements, Responses
    from asktwice.errors import AskTwiceError, InputError
    from asktwice.experiment.building import write_experiment
    from asktwice.loading import load
    from asktwice.papers.datasets import paper_data
    from asktwice.reporting.building import analyse, report
    from asktwice.reporting.results import Results
    from asktwice.runs.asking import run
    from asktwice.runs.scores import score
    from asktwice.simulation.planning import power
    from asktwice.tasks.fresh.items import generate_items

__all__ = [
    "AskTwiceError",
    "Comprehension",
    "Concepts",
    "InputError",
    "Judgements",
    "Procrustes",
    "Responses",
    "Results",
    "analyse",
    "generate_items",
    "load",
    "paper_data",
    "power",
    "report",
    "run",
    "score",
    "write_experiment",
]

_HOMES = {
    "AskTwiceError": "errors",
    "Comprehension": "comprehension.study",
    "Concepts": "concepts.study",
    "Procrustes": "concepts.procrustes",
    "InputError": "errors",
    "Judgements": "data.responses",
    "Responses": "data.responses",
    "Results": "reporting.results",
    "analyse": "reporting.building",
    "paper_data": "papers.datasets",
    "generate_items": "tasks.fresh.items",
    "load": "loading",
    "power": "simulation.planning",
    "report": "reporting.building",
    "run": "runs.asking",
    "score": "runs.scores",
    "write_experiment": "experiment.building",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'asktwice' has no attribute {name!r}")
    return getattr(import_module(f"asktwice.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
