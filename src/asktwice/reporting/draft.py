"""`methods.md`: a draft of a paper's Method and Results in APA style."""

from collections.abc import Iterator
from itertools import product
from typing import Any

import pandas as pd

from asktwice.comprehension.analysis import OUTCOMES
from asktwice.comprehension.effects import ALPHA, GIVEN, Comparison, Lead
from asktwice.data.responses import UNSPECIFIED
from asktwice.reporting import apa
from asktwice.reporting.apa import bounded, listed, p_value, plain, with_interval
from asktwice.reporting.baseline import Compared
from asktwice.reporting.concept_draft import REFERENCES, concept_results
from asktwice.reporting.design_findings import unequal_repetitions
from asktwice.reporting.draft_method import method
from asktwice.stats.marginal import MarginalModel

_Row = dict[Any, Any]
_MOST_PAIRS = 6
_OPENING = (
    "<!-- A draft, written from the data. Check it, and fill in whatever stands in square brackets. -->"
)
# By the words with which the text cites them.
_REFERENCES = {
    "Bates et al.": "Bates, D., Mächler, M., Bolker, B., & Walker, S. (2015). Fitting linear mixed-effects models "
    "using lme4. *Journal of Statistical Software*, *67*(1), 1–48.",
    "Cameron et al.": "Cameron, A. C., Gelbach, J. B., & Miller, D. L. (2011). Robust inference with multiway "
    "clustering. *Journal of Business & Economic Statistics*, *29*(2), 238–249.",
    "Freedman & Lane": "Freedman, D., & Lane, D. (1983). A nonstochastic interpretation of reported significance "
    "levels. *Journal of Business & Economic Statistics*, *1*(4), 292–298.",
    "Hemerik et al.": "Hemerik, J., Goeman, J. J., & Finos, L. (2020). Robust testing in generalized linear models by "
    "sign flipping score contributions. *Journal of the Royal Statistical Society: Series B*, *82*(3), 841–864.",
    "Langsrud": "Langsrud, Ø. (2005). Rotation tests. *Statistics and Computing*, *15*, 53–60.",
    "Scandola & Tidoni": "Scandola, M., & Tidoni, E. (2024). Reliability and feasibility of linear mixed models in "
    "fully crossed experimental designs. *Advances in Methods and Practices in Psychological Science*, *7*(1).",
    "Dentella et al.": "Dentella, V., Günther, F., Murphy, E., Marcus, G., & Leivada, E. (2024). Testing AI on "
    "language comprehension tasks reveals insensitivity to underlying meaning. *Scientific Reports*.",
    "Suresh et al.": "Suresh, S., Mukherjee, K., Yu, X., Huang, W.-C., Padua, L., & Rogers, T. T. (2023). Conceptual "
    "structure coheres in human cognition but not in large language models. In *Proceedings of the 2023 Conference on "
    "Empirical Methods in Natural Language Processing*. Association for Computational Linguistics.",
}


def draft(data: Compared) -> str:
    """The whole file."""
    blocks = [
        _OPENING,
        "## Method",
        *method(data),
        "## Results",
        *_comprehension(data),
        *concept_results(data),
        *_consistency(data),
    ]
    if data.notes:
        blocks += ["## Notes for the Authors", "\n".join(f"- {plain(note)}" for note in data.notes)]
    text = "\n\n".join(blocks)
    cited = sorted(reference for name, reference in (_REFERENCES | REFERENCES).items() if name in text)
    return "\n\n".join([text, *(["## References", *cited] if cited else [])]) + "\n"


def _comprehension(data: Compared) -> Iterator[str]:
    study = data.comprehension
    if study.trials["accuracy"].isna().all():
        return
    rows = [
        (
            plain(row["group"]),
            f"{row['trials']:,}",
            *(with_interval(row, one, f"{one}_") for one in ("accuracy", "stability")),
        )
        for row in study.rates("group").to_dict("records")
    ]
    yield from (
        "### Comprehension",
        "Table 1 shows accuracy and stability.",
        "**Table 1**",
        "*Accuracy and Stability*",
    )
    yield apa.table(["Respondent", "Trials", "Accuracy", "Stability"], rows)
    yield from (f"*Note.* {caveat}" for caveat in unequal_repetitions(data.design))
    for comparison, outcome in product(study.comparisons.values(), OUTCOMES):
        # Table 2 has each model against people, and each has its own tests of the factors.
        leads = [one for one in comparison.leads if one.outcome == outcome and one.term != ("agent",)]
        leads = [one for one in leads if not (comparison.pooled and comparison.terms.factored(one.term))]
        if leads:
            pooled = " (all models and conditions pooled)" * bool(comparison.pooled)
            sentences = " ".join(sentence for one in leads for sentence in _effect(comparison, one))
            yield f"**{outcome.capitalize()}, {plain(comparison.name)}{pooled}.** {sentences}"
    if len(versus := data.versus_people):
        yield from (
            "Table 2 sets the models beside people.",
            "**Table 2**",
            "*Each Model Minus People's Mean*",
        )
        gaps = [
            (
                *(plain(row[name]) for name in ("outcome", "model", "sample", "items")),
                with_interval(row, "difference"),
                "—" if pd.isna(row["p"]) else p_value(row["p"]),
            )
            for row in versus.to_dict("records")
        ]
        yield apa.table(["Outcome", "Model", "People", "Shared items", "Difference", "Bootstrap test"], gaps)
    for row in study.response_times.to_dict("records"):
        setting = "" if row["setting"] == UNSPECIFIED else f" in the {plain(row['setting'])} setting"
        quartiles = f"interquartile range {row['lower_quartile']:,g} to {row['upper_quartile']:,g}"
        facts = (
            [f"the median response time was {row['median']:,g} [unit] ({quartiles})"]
            if row["replies"]
            else []
        )
        facts += [f"{apa.counted(row['timed_out'], 'trial')} timed out"] if row["timed_out"] else []
        yield f"For {plain(row['group'])}{setting}, {', and '.join(facts)}."


def _consistency(data: Compared) -> Iterator[str]:
    """Stability says as much for comprehension in one wording."""
    table = data.consistency
    rows = table[table["reworded"].notna() | (table["task"] != "comprehension")].to_dict("records")
    yield from ["### Consistency"] * bool(rows)
    for row in rows:
        shares = [
            f"{with_interval(row, way, f'{way}_')} {words}, where chance was {bounded(row[f'{way}_chance'])}"
            for way, words in (("repeated", "within a wording"), ("reworded", "between wordings"))
            if not pd.isna(row[way])
        ]
        text = (
            f"For {plain(row['respondent'])} ({row['task']}), the share of pairs of replies that agreed was "
        )
        test = (
            ""
            if pd.isna(row["p"])
            else f" On the questions that had both, the difference was {bounded(row['difference'])}, "
            f"{p_value(row['p'])}."
        )
        yield f"{text}{', and '.join(shares)}.{test}"


def _effect(comparison: Comparison, lead: Lead) -> Iterator[str]:
    """A term's test, with its differences or its simple effects."""
    names = [plain(comparison.design.named([name])) for name in lead.term]
    what = f"{' × '.join(names)} interaction" if len(names) > 1 else f"effect of {names[0]}"
    if comparison.too_small or pd.isna(lead.p):
        why = "on so few items" if comparison.too_small else "in this design"
        yield f"The {what} could not be tested {why}."
        return
    pooled = [plain(name) for name in comparison.averaged_over(lead.term)]
    opening = f"Averaged over {listed(pooled)}, the" if pooled else "The"
    test = "permutation"
    if isinstance(lead.method, MarginalModel):
        wald = lead.method.test(lead.term)
        test = f"*F*({wald['df']}, {wald['denominator']:g}) = {wald['F']:.2f},"
    bound = ", but a rate near 0 or 1 left that test little power" * comparison.at_a_bound(lead)
    yield f"{opening} {what} was {'not ' * (lead.p > ALPHA)}significant, {test} {p_value(lead.p)}{bound}."
    if len(names) > 1 and not comparison.has_simple_effects(lead):
        return
    pairs = comparison.between_levels(lead.outcome, lead.term[-1], lead.term[:-1])
    corrected, clear = len(pairs) > 1, pairs[pairs["p_holm"] <= ALPHA]
    if len(pairs) > _MOST_PAIRS:
        kind = "simple effects" if len(names) > 1 else "pairs"
        yield f"Of {len(pairs):,} {kind}, {len(clear):,} remained significant after correction [see differences.csv]."
        pairs = clear if len(clear) <= _MOST_PAIRS else clear.iloc[:0]
    elif corrected and clear.empty and lead.p > ALPHA:
        return
    yield from (_pair(pair, corrected) for pair in pairs.to_dict("records"))


def _pair(row: _Row, corrected: bool) -> str:
    sides = [f"{plain(row[f'{side}level'])} ({bounded(row[f'{side}rate'])})" for side in ("", "other_")]
    test = f", corrected {p_value(row['p_holm'])}" if corrected else ""
    given = row["variable"].partition(GIVEN)[2]
    opening = f"For {plain(given.replace('=', ' = '))}, the" if given else "The"
    return f"{opening} difference between {listed(sides)} was {with_interval(row, 'difference')}{test}."
