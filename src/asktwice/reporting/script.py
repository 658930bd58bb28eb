"""`analysis.R`: the report's tests as a script in plain R."""

from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

import jinja2
import pandas as pd

from asktwice.comprehension.effects import Comparison, Lead
from asktwice.comprehension.lead import MIXED
from asktwice.comprehension.study import Comprehension
from asktwice.data.conditions import ITEM_SET
from asktwice.data.responses import MISSING, NO_ANSWER
from asktwice.data.tables import guard
from asktwice.stats.glmm import APPROXIMATE
from asktwice.stats.marginal import MarginalModel
from asktwice.stats.permutation import PermutationTest

_HERE = Path(__file__).parent


def r_script(study: Comprehension, trials_file: str) -> str:
    """The script that makes every test of `study` again from its trials, as saved in that file."""
    comparisons = [one for one in study.comparisons.values() if one.leads or one.nested]
    first, names = comparisons[0], {lead.name for one in comparisons for lead in one.leads}
    helpers = [_HERE.parent / "stats/marginal.R"] * (MIXED in names) + [_HERE / "resampling.R"] * bool(
        names - {MIXED}
    )
    fitted = any(one.nested for one in comparisons)
    text = jinja2.Template((_HERE / "analysis.R").read_text(encoding="utf-8")).render(
        needs=" with lme4 and emmeans" if MIXED in names else " with lme4" * fitted,
        seed=first.seed % 2**31,
        draws=first.draws,
        trials=_string(trials_file),
        renamed=[(name, _cells([heading])) for name, heading in first.design.headings.items()],
        sets=first.design.unit == ITEM_SET,
        no_answer=_cells([*NO_ANSWER, *MISSING]),
        helpers=[path.read_text(encoding="utf-8") for path in helpers],
        comparisons=[
            {"name": _cells([one.name]), "groups": _cells(one.groups), "lines": [*_leads(one), *_nested(one)]}
            for one in comparisons
        ],
    )
    return text + "\n"


def _leads(comparison: Comparison) -> Iterator[str]:
    ready = fitted = None
    for lead in comparison.leads:
        factored = comparison.terms.factored(lead.term)
        if ready != (ready := (lead.outcome, factored)):
            repetitions = comparison.repetitions(factored) if lead.outcome == "stability" else 0
            yield f"rows <- {_rows(comparison, lead.outcome, factored, repetitions)}"
        if isinstance(lead.method, MarginalModel) and fitted is not lead.method:
            fitted = lead.method
            yield f'grids <- cell_grids("{fitted.formula}", rows)'
        term = _cells([comparison.design.named(lead.term)])
        yield f'lead("{lead.outcome}", {term}, "{lead.name}",\n     {_call(comparison, lead)})'


def _call(comparison: Comparison, lead: Lead) -> str:
    if pd.isna(lead.p):
        return "NA"
    if isinstance(lead.method, MarginalModel):
        return f"wald_test(grids, {_names(lead.term)}, samples = c{tuple(lead.method.samples)})$p"
    if isinstance(lead.method, PermutationTest):
        others, blocks = (
            ", ".join(map(_names, some)) for some in (comparison.terms.others(lead.term), lead.method.blocks)
        )
        clusters = _names(lead.method.clusters) + ", rotated" * lead.method.rotated
        return f"permutation_p(rows, {_names(lead.term)}, others = list({others}), blocks = list({blocks}), {clusters})"
    return "bootstrap_p(rows)"


def _nested(comparison: Comparison) -> Iterator[str]:
    for one in comparison.nested:
        smaller, larger = (fit.formula.partition("~")[2] for fit in (one.smaller, one.larger))
        yield f'compare("{one.outcome}", {_cells([one.term])}, {_rows(comparison, one.outcome, one.factored)},'
        yield f"        ~{smaller},\n        ~{larger}{', nAGQ = 0' * (APPROXIMATE in one.larger.notes)})"


def _rows(comparison: Comparison, outcome: str, factored: bool, repetitions: int = 0) -> str:
    by = _names([*comparison.design.conditions, *comparison.terms.factors * factored])
    rows = f'cells(chosen, "{outcome}", {by}{f", repetitions = {repetitions}" * bool(repetitions)})'
    return f"shared({rows})" if len(comparison.agents) == 2 else rows


def _names(names: Sequence[str]) -> str:
    return f"c({', '.join(map(_string, names))})"


def _cells(texts: Iterable[str]) -> str:
    """R's strings for texts as a CSV file of ours holds them."""
    return ", ".join(_string(str(guard(text))) for text in texts)


def _string(text: str) -> str:
    """An R string in plain ASCII, which means the same in every locale and can end only where it should."""
    escaped = (one if " " <= one <= "~" and one not in '"\\' else f"\\U{{{ord(one):x}}}" for one in text)
    return f'"{"".join(escaped)}"'
