"""The parts of a sentence about an effect in comprehension: its test, whom it concerns, and its simple effects."""

from collections.abc import Sequence

import pandas as pd

from asktwice.comprehension.effects import ALPHA, Comparison, Lead
from asktwice.data.responses import MODEL
from asktwice.reporting.wording import Row, listed, other_first, p_value, points
from asktwice.stats.marginal import MarginalModel

_MOST_SIZES = 4  # Of more simple effects than this, a sentence gives only the two ends.


def statistic(lead: Lead) -> str:
    """A test as a paper reports it. A resampling test has only its p."""
    if isinstance(lead.method, MarginalModel):
        wald = lead.method.test(lead.term)
        return f"F({wald['df']:g}, {round(wald['denominator'], 1):g}) = {wald['F']:.2f}, {p_value(lead.p)}"
    return p_value(lead.p)


def term_words(comparison: Comparison, term: Sequence[str]) -> str:
    """Such as "model × negation"."""
    return comparison.design.named(term).replace(":", " × ")


def outcome_words(comparison: Comparison, outcome: str) -> str:
    """The outcome's name, which for stability says at how many repetitions it is compared, if theirs differ."""
    unequal = outcome == "stability" and comparison.design.repetitions_differ(comparison.groups)
    return outcome + (f" over {comparison.repetitions()} repetitions" if unequal else "")


def variable_words(comparison: Comparison, variable: str) -> str:
    """A variable as the object of "depended on"."""
    return "the model" if variable == "model" else comparison.design.named([variable])


def who(comparison: Comparison, agent: str) -> str:
    """The comparison's models or its people, in as few words as name them."""
    groups = [group for group in comparison.groups if comparison.design.agents[group] == agent]
    names = groups if len(groups) == 1 else _samples(comparison, agent)
    return names[0] if len(names) == 1 else "the models"


def among_whom(comparison: Comparison) -> str:
    """The opening of a sentence about the models, one model or a sample of people."""
    return f"{'Among' if len(_samples(comparison)) > 1 else 'For'} {who(comparison, *comparison.agents)}"


def both_ways(pairs: pd.DataFrame) -> pd.DataFrame:
    """The differences between pairs of levels, followed by the same with the other level first."""
    rows = pairs.to_dict("records")
    return pd.DataFrame([*rows, *map(other_first, rows)])


def simple_effects(comparison: Comparison, lead: Lead) -> str:
    """One contrast of the last variable, the widest, at each combination of the others."""
    *given, name = lead.term
    if not (rows := comparison.between_levels(lead.outcome, name, tuple(given)).to_dict("records")):
        return ""
    widest = max(rows, key=lambda row: abs(row["difference"]))
    rows = [row for row in rows if _contrast(row) == _contrast(widest)]
    rows.sort(key=lambda row: row["difference"])
    sizes = [points(row, p_value(row["p_holm"]), whose=_at(comparison, row, given)) for row in rows]
    if len(rows) <= _MOST_SIZES:
        return f": {_contrast(widest)} was {listed(sizes)}"
    clear = sum(row["p_holm"] <= ALPHA for row in rows) or "none"
    cases = f"{clear} of the {len(rows)} {'models' if given == ['model'] else 'combinations'}"
    return f": {_contrast(widest)} ran from {sizes[0]} to {sizes[-1]}, and was clear for {cases}"


def _samples(comparison: Comparison, agent: str = MODEL) -> list[str]:
    """The comparison's models, or its sample of people, without their conditions."""
    design = comparison.design
    rows = design.coded["group"].isin(comparison.groups) & (design.coded["agent"] == agent)
    return list(design.samples[rows].unique())


def _contrast(row: Row) -> str:
    return f"{row['level']} minus {row['other_level']}"


def _at(comparison: Comparison, row: Row, given: Sequence[str]) -> str:
    """Whom or what a simple effect is for."""

    def level(name: str) -> str:
        if name == "agent":
            return who(comparison, row[name])
        return row[name] if name == "model" else f"{comparison.design.named([name])}={row[name]}"

    return " with ".join(map(level, given))
