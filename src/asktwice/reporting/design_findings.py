"""What the tests of a design show, in plain words."""

from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import Any

import pandas as pd

from asktwice.comprehension.design import Design
from asktwice.comprehension.effects import ALPHA, Comparison, Lead
from asktwice.comprehension.lead import MIXED
from asktwice.comprehension.study import Comprehension
from asktwice.data.responses import MODEL, PEOPLE
from asktwice.display.showing import format_p
from asktwice.reporting.apa import counted, in_points, listed

_MOST_TERMS, _MOST_SIZES = 4, 10


def design_findings(study: Comprehension, outcome: str = "accuracy", brief: bool = False) -> Iterator[str]:
    """A few sentences on each comparison. With `brief`, only the clearest effect gets its size."""
    comparisons = list(study.comparisons.values())
    sizes: list[tuple[float, str]] = []
    for one in comparisons:
        leads = [lead for lead in one.leads if lead.outcome == outcome and lead.term != ("agent",)]
        if one.pooled:  # Each model's own comparison has the factors.
            leads = [lead for lead in leads if not one.terms.factored(lead.term)]
        if leads and one.too_small:
            yield f"{_where(one)}, there are too few items to test any effect."
        elif leads and one.glmms:
            yield from _verdicts(one, leads)
        if not one.too_small:
            sizes += _sizes(one, leads, named=len(comparisons) > 1)
    yield from _against_people([one for one in comparisons if not one.glmms and not one.too_small], outcome)
    sizes.sort(key=lambda size: size[0])
    yield from (sentence for _, sentence in sizes[: 1 if brief else _MOST_SIZES])


def effects_on_stability_alone(study: Comprehension) -> Iterator[str]:
    """What stability clearly varies with and accuracy does not, among the models and among each sample of people."""
    for one in study.comparisons.values():
        if len(one.agents) == 1 and not one.too_small:
            clear = [lead for lead in one.leads if lead.p <= ALPHA]
            said = {lead.term for lead in clear if lead.outcome == "accuracy"}
            yield from _verdicts(one, [lead for lead in clear if lead.term not in said])


def unequal_repetitions(design: Design) -> Iterator[str]:
    """The caveat for a table of each group's own stability, if their numbers of repetitions differ."""
    groups = list(design.agents.index)
    if design.repetitions_differ(groups):
        most = max(design.common_repetitions([group]) for group in groups)
        yield (
            f"Stability here is over each respondent's own {design.common_repetitions(groups)} to {most} repetitions, "
            "and more are harder to keep alike. Tests and differences use equal numbers."
        )


def _where(comparison: Comparison) -> str:
    where = comparison.name if len(comparison.agents) == 1 else f"for {comparison.name}"
    return (
        where[0].upper()
        + where[1:]
        + (", with the models and their conditions pooled" * bool(comparison.pooled))
    )


def _called(comparison: Comparison, lead: Lead) -> str:
    return comparison.design.named(lead.term).replace(":", " × ")


def _p(p: float) -> str:
    return f"p {'= ' * (p >= 0.001)}{format_p(p)}"


def _verdicts(comparison: Comparison, leads: Sequence[Lead]) -> Iterator[str]:
    clear = sorted((lead for lead in leads if lead.p <= ALPHA), key=lambda lead: lead.p)
    # A variable whose effect depends on another is not without effect, whatever its average.
    involved, mains = (
        {name for lead in clear for name in lead.term},
        [lead for lead in leads if len(lead.term) == 1],
    )
    if hidden := [_called(comparison, lead) for lead in mains if pd.isna(lead.p)]:
        yield f"{_where(comparison)}, the design cannot tell {' or '.join(hidden)} from its other variables."
    shown = _MOST_TERMS + (len(clear) == _MOST_TERMS + 1)
    found = [f"{_called(comparison, lead)} ({_p(lead.p)})" for lead in clear[:shown]]
    found += [counted(len(clear) - shown, "more term")] if len(clear) > shown else []
    absent = [_called(comparison, lead) for lead in mains if lead.p > ALPHA and lead.term[0] not in involved]
    clauses = [f"varies with {listed(found)}"] if found else []
    clauses += [f"shows no clear effect of {' or '.join(absent)}"] if absent else []
    if clauses:
        tests = dict.fromkeys(
            "a mixed model" if lead.name == MIXED else "permutation tests" for lead in leads
        )
        outcome = leads[0].outcome
        if outcome == "stability" and comparison.design.repetitions_differ(comparison.groups):
            outcome += f" over {comparison.repetitions()} repetitions"
        yield f"{_where(comparison)}, {outcome} {', and '.join(clauses)}, by {listed(tests)}."


def _against_people(singles: Sequence[Comparison], outcome: str) -> Iterator[str]:
    """For which of several models a factor's effect is not that which it has on people."""
    tested = [
        (_group(one, PEOPLE), _called(one, lead).removeprefix("agent × "), lead.p, _group(one, MODEL))
        for one in singles
        for lead in one.leads
        if lead.outcome == outcome and len(lead.term) > 1 and not pd.isna(lead.p)
    ]
    for (people, term), rows in groupby(sorted(tested), key=lambda row: row[:2]):
        models = [(p, model) for _, _, p, model in rows]
        if clear := [f"{model} ({_p(p)})" for p, model in models if p <= ALPHA]:
            who = clear[0] if len(clear) == 1 else f"{len(clear)} of the {len(models)} models or conditions"
            yield f"The effect of {term} on {outcome} differs from that among {people} for {who}."


def _group(comparison: Comparison, agent: str) -> str:
    """The comparison's one group of this kind."""
    return next(group for group in comparison.groups if comparison.design.agents[group] == agent)


def _sizes(comparison: Comparison, leads: Sequence[Lead], named: bool) -> Iterator[tuple[float, str]]:
    """The simple effects of each interaction that has them, and each other difference of two levels, each with a p."""
    interactions = [lead for lead in leads if comparison.has_simple_effects(lead)]
    involved = {name for lead in interactions for name in lead.term}
    where = f" {comparison.name}" if named and len(comparison.agents) == 1 else ""

    def opening(lead: Lead) -> str:
        pooled = comparison.averaged_over(lead.term)
        averaged = f", averaged over {listed(pooled)}" if pooled else ""
        return f"For {comparison.design.named(lead.term[-1:])}{where}{averaged}"

    for lead in interactions:
        *given, name = lead.term
        rows = comparison.between_levels(lead.outcome, name, tuple(given)).to_dict("records")
        # The simple effects of a larger interaction say more.
        if not rows or any(set(lead.term) < set(other.term) and other.p <= ALPHA for other in interactions):
            continue
        caveat = f" A rate near 0% or 100% leaves {_called(comparison, lead)} unclear." * (lead.p > ALPHA)
        widest = max(rows, key=lambda row: abs(row["difference"]))
        rows = [row for row in rows if _contrast(row) == _contrast(widest)]
        ends = [how(rows, key=lambda row: row["difference"]) for how in (min, max)]
        sizes = [
            f"{in_points(row)} for {_at(comparison, row, given)}"
            for row in (rows if len(rows) <= _MOST_TERMS else ends)
        ]
        said = f"is {listed(sizes)}" if len(rows) <= _MOST_TERMS else f"runs from {' to '.join(sizes)}"
        yield lead.p, f"{opening(lead)}, {_contrast(widest)} {said}.{caveat}"
    for lead in leads:
        if len(lead.term) == 1 and lead.term[0] not in (*involved, "model", "setting"):
            rows = comparison.between_levels(lead.outcome, lead.term[0]).to_dict("records")
            if len(rows) == 1:
                yield lead.p, f"{opening(lead)}, {_contrast(rows[0])} is {in_points(rows[0])}."


def _contrast(row: dict[Any, Any]) -> str:
    return f"{row['level']} minus {row['other_level']}{' in stability' * (row['outcome'] == 'stability')}"


def _at(comparison: Comparison, row: dict[Any, Any], given: Sequence[str]) -> str:
    """Whom or what a simple effect is for."""

    def level(name: str) -> str:
        if name == "agent":
            return "the models" if comparison.pooled and row[name] == MODEL else _group(comparison, row[name])
        return row[name] if name == "model" else f"{comparison.design.named([name])} {row[name]}"

    return " with ".join(map(level, given))
