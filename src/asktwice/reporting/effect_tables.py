"""The tables of tests and of differences in comprehension."""

from collections.abc import Iterator

import pandas as pd

from asktwice.comprehension.analysis import OUTCOMES
from asktwice.comprehension.effects import GIVEN, Comparison, Lead
from asktwice.reporting.baseline import Compared
from asktwice.reporting.effect_words import statistic, term_words
from asktwice.reporting.exhibits import POINTS, Columns, Table, cells
from asktwice.reporting.wording import gap, p_value, percent
from asktwice.stats.r_bridge import HOW_TO_GET_R, r_available


def tests(data: Compared) -> Iterator[Table]:
    """The test of each term, with the two outcomes side by side. Each caveat stands once, below the table."""
    rows: dict[tuple[str, str], dict[str, str]] = {}
    notes: dict[str, None] = {}
    for comparison in data.comprehension.comparisons.values():
        # The table of models against people has the term `agent` for each model.
        for lead in (one for one in comparison.leads if one.term != ("agent",) or comparison.pooled):
            row = rows.setdefault(
                (comparison.name, term_words(comparison, lead.term)), dict.fromkeys(OUTCOMES, "")
            )
            row[lead.outcome] = _test(comparison, lead)
            notes |= dict.fromkeys(_test_notes(comparison, lead))
    if rows:
        table = pd.DataFrame(
            rows.values(), pd.MultiIndex.from_tuples(rows, names=["comparison", "term"])
        ).reset_index()
        shown = cells(table)
        yield Table(
            "Tests of each term", shown, "tests.csv", note=" ".join(["No p here is corrected.", *notes])
        )


def _test(comparison: Comparison, lead: Lead) -> str:
    if comparison.too_small or pd.isna(lead.p):
        return "too few items" if comparison.too_small else "not testable"
    return statistic(lead) + (" †" if comparison.at_a_bound(lead) else "")


def _test_notes(comparison: Comparison, lead: Lead) -> Iterator[str]:
    if comparison.too_small or pd.isna(lead.p):
        return
    if "agent" in lead.term:
        yield "The term agent sets models against people."
    if reason := comparison.mixed_model(lead.outcome, lead.term):
        yield (
            f"For {lead.outcome} {comparison.name}, a permutation test replaced the mixed model where {reason}."
            if isinstance(reason, str)
            else "A test with an F is from a mixed model, and any other is by resampling."
        )
    if comparison.at_a_bound(lead):
        yield "† A cell near 0% or 100% left this test little power, so read its simple effects."


def without_r(data: Compared) -> Iterator[str]:
    """What is missing from the tests on a machine that lacks R."""
    if any(one.terms.tested for one in data.comprehension.comparisons.values()) and not r_available():
        yield f"No GLMM was fitted. {HOW_TO_GET_R}"


def differences(data: Compared) -> Iterator[Table]:
    """The differences between levels, and the simple effects."""
    tested = [name for name, one in data.comprehension.comparisons.items() if not one.too_small]
    table = data.comprehension.differences
    table = table[table["comparison"].isin(tested)]
    parts = table["variable"].astype(str).str.partition(GIVEN).reindex(columns=[0, 1, 2])
    table = table.assign(variable=parts[0], given=parts[2])
    columns: Columns = {
        "Comparison": "comparison",
        "Outcome": "outcome",
        "Variable": "variable",
        "For": "given",
        "First": lambda row: f"{row['level']}: {percent(row['rate'])}",
        "Second": lambda row: f"{row['other_level']}: {percent(row['other_rate'])}",
        "First minus second": gap,
        "Holm's test": lambda row: p_value(row["p_holm"]),
    }
    for simple, rows in table.groupby(table["given"] != ""):
        title = "Simple effects" if simple else "Differences between levels"
        yield Table(title, cells(rows, columns), "differences.csv", note=POINTS)
