"""`analysis.R`: the report's GLMMs as a script in plain lme4."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any

import jinja2

from asktwice.comprehension.effects import Comparison, Nested
from asktwice.comprehension.study import Comprehension
from asktwice.data.responses import MISSING, NO_ANSWER
from asktwice.data.tables import guard
from asktwice.stats.glmm import APPROXIMATE


def r_script(study: Comprehension, trials_file: str) -> str:
    """The script that refits every likelihood-ratio test of `study` from its trials, as saved in that file."""
    comparisons = [one for one in study.comparisons.values() if one.nested]
    names = comparisons[0].design.headings if comparisons else {}
    template = jinja2.Template(Path(__file__).with_name("analysis.R").read_text(encoding="utf-8"))
    text = template.render(
        trials=_string(trials_file),
        renamed=[(name, _cells([heading])) for name, heading in names.items()],
        no_answer=_cells([*NO_ANSWER, *MISSING]),
        comparisons=[
            {
                "name": _cells([one.name]),
                "groups": _cells(sorted(set(one.trials["group"]))),
                "tests": [_test(one, nested) for nested in one.nested],
            }
            for one in comparisons
        ],
    )
    return text + "\n"


def _test(comparison: Comparison, nested: Nested) -> dict[str, Any]:
    by = comparison.divided_by(nested.factored)
    rows = f'cells(chosen, "{nested.outcome}", c({", ".join(map(_string, by))}))'
    return {
        "outcome": nested.outcome,
        "term": _cells([nested.term]),
        "rows": f"shared({rows})" if len(comparison.agents) == 2 else rows,
        "smaller": nested.smaller.formula.partition("~")[2],
        "larger": nested.larger.formula.partition("~")[2],
        "approximate": APPROXIMATE in nested.larger.notes,
    }


def _cells(texts: Iterable[str]) -> str:
    """R's strings for texts as a CSV file of ours holds them."""
    return ", ".join(_string(str(guard(text))) for text in texts)


def _string(text: str) -> str:
    """An R string in plain ASCII, which means the same in every locale and can end only where it should."""
    escaped = (one if " " <= one <= "~" and one not in '"\\' else f"\\U{{{ord(one):x}}}" for one in text)
    return f'"{"".join(escaped)}"'
