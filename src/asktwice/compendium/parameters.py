"""Keeping the results of a run with changed parameters apart from the committed ones.

JupyterLab saves an edited parameters cell to disk, so a notebook cannot say what its own defaults were. They
are listed here instead, and a test holds the list to the notebooks.
"""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from IPython.display import display

from asktwice.data import paths
from asktwice.display.showing import say

_STUDY_1 = {"model_trials": "bundled", "coding": "strict", "osf_folder": "", "columns": ""}
DEFAULTS: dict[str, dict[str, Any]] = {
    "01_people": {"coding": "typos", "draws": 2000, "seed": 0},
    "03_concept_data": {"seed": 0, "quoted_concepts": 3},
    "04_concept_structure": {"seed": 0},
    "05_coherence": {"permutations": 9999, "seed": 0},
    "06_models": {**_STUDY_1, "draws": 2000, "seed": 0},
    "07_models_and_people": {**_STUDY_1, "draws": 2000, "seed": 0},
    "08_model_concepts": {"model_trials": "bundled", "draws": 200, "permutations": 1999, "seed": 0},
    "09_model_alignment": {"model_trials": "bundled", "draws": 200, "permutations": 999, "seed": 0},
    "10_fresh_items": {"public_trials": "bundled", "fresh_trials": "bundled", "draws": 2000, "seed": 0},
    "11_behind_the_rates": {
        "model_trials": "bundled",
        "reworded_trials": "bundled",
        "draws": 2000,
        "seed": 0,
    },
    "12_other_analyses": {"model_trials": "bundled"},
    "13_coherence_uncertainty": {"draws": 200, "permutations": 1999, "seed": 0},
    "14_coherence_multiverse": {"draws": 200, "permutations": 1999, "seed": 0},
    "15_simulations": {"target_power": 0.8},
    "17_response_bias": {"draws": 200, "seed": 0},
    "18_leuven": {"draws": 100, "seed": 0},
    "19_reasoning": {"runs": "bundled", "draws": 2000, "seed": 0},
}


def changed(notebook: str, values: Mapping[str, Any]) -> str:
    """The notebook's parameters that differ from their defaults, as "seed = 1, draws = 50", or "" if none does."""
    defaults = DEFAULTS.get(notebook, {})
    given = {name: repr(values.get(name, default)) for name, default in defaults.items()}
    return ", ".join(f"{name} = {value}" for name, value in given.items() if value != repr(defaults[name]))


def folder_apart(notebook: str) -> Path:
    """Where a run with changed parameters writes, relative to the project."""
    return Path("build/changed", notebook)


def notice(notebook: str, changes: str) -> str:
    """The sentence that says where such a run writes."""
    return (
        f"Because you set {changes}, tables and figures are saved under {folder_apart(notebook).as_posix()}/. "
        "The committed results and the scorecard are left as they are."
    )


class Guard:
    """Watches a kernel's variables, and sends its results to another folder once a parameter has changed.

    They keep going there until the kernel restarts, even if the parameter is changed back, because results
    that were computed with the other value may still be in memory.
    """

    def __init__(self, notebook: str, variables: Mapping[str, Any]) -> None:
        self.notebook, self._variables = notebook, variables
        self._chosen = os.environ.get(paths.OUTPUT)
        self._changes = ""

    def check(self, *_: object) -> None:
        """Redirect the results if a parameter has a new value, unless the user has named a folder for them."""
        changes = changed(self.notebook, self._variables)
        if changes and changes != self._changes and not self._chosen:
            self._changes = changes
            os.environ[paths.OUTPUT] = str(paths.project() / folder_apart(self.notebook))
            self._announce()

    def check_again(self) -> None:
        """Check, and repeat the notice, which running a cell again has cleared from the page."""
        before = self._changes
        self.check()
        if before and before == self._changes:
            self._announce()

    def _announce(self) -> None:
        display(say(f"{notice(self.notebook, self._changes)} This holds until the kernel restarts."))
