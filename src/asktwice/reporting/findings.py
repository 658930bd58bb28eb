"""The findings in plain words, for each respondent and for the design."""

from collections.abc import Iterator
from typing import Any

import pandas as pd

from asktwice.comprehension.analysis import chance_levels
from asktwice.comprehension.study import Comprehension
from asktwice.comprehension.uncertainty import BOTH
from asktwice.concepts.comparisons import ALL, WITHIN
from asktwice.data.responses import FEATURES, LISTED, MISSING, NO_ANSWER, TIMED_OUT
from asktwice.display.showing import format_p
from asktwice.papers.leuven.readers import GPT4, LEUVEN_PEOPLE
from asktwice.reporting.apa import listed
from asktwice.reporting.baseline import SURESH_PEOPLE, Compared

_MOST_TERMS = 4
_Row = dict[Any, Any]
_Pair = tuple[str, str, str, str]  # The respondent and the method of two sources.


def findings(data: Compared) -> dict[str, list[str]]:
    """A few sentences on each of the user's respondents in each study, by heading."""
    groups, names = data.own.trials["group"].unique(), [source.respondent for source in data.own.judgements]
    study, rates = data.comprehension, data.comprehension.intervals()
    found = {
        f"{group}: comprehension": list(_comprehension(study, group, rates[rates["group"] == group]))
        for group in groups
    }
    found |= {f"{name}: concepts": list(_concepts(data, name)) for name in dict.fromkeys(names)}
    return found or {"Nothing to analyse": ["The inputs hold no trials or judgements that could be kept."]}


def design_findings(study: Comprehension) -> Iterator[str]:
    """What the permutation tests say of accuracy, in a sentence for each comparison, and the size of a few effects."""
    for comparison in study.comparisons.values():
        tests = comparison.permutation_tests.query("outcome == 'accuracy' and term != 'agent'")
        terms = [(row["term"].replace(":", " × "), row["p_permutation"]) for row in tests.to_dict("records")]
        found = [f"{term} (p {'= ' * (p >= 0.001)}{format_p(p)})" for term, p in terms if p <= 0.05]
        absent = [term for term, p in terms if p > 0.05 and "×" not in term]
        hidden = [term for term, p in terms if pd.isna(p) and "×" not in term]
        where = comparison.name if len(comparison.agents) == 1 else f"for {comparison.name}"
        where = where[0].upper() + where[1:]
        if hidden:
            yield f"{where}, the design cannot tell {' or '.join(hidden)} from its other variables."
        if terms and comparison.too_small:
            yield f"{where}, there are too few items to test any effect."
        if comparison.too_small or not (found or absent):
            continue
        more = [f"{len(found) - _MOST_TERMS} more"] if len(found) > _MOST_TERMS else []
        clauses = [f"varies with {listed([*found[:_MOST_TERMS], *more])}"] if found else []
        clauses += [f"shows no clear effect of {' or '.join(absent)}"] if absent else []
        yield f"{where}, accuracy {', and '.join(clauses)}, by permutation tests."
    pairs = study.differences.query("outcome == 'accuracy' and variable not in ('model', 'setting', 'group')")
    pairs = pairs.drop_duplicates(["comparison", "variable"], keep=False).sort_values("p", kind="stable")
    for row in pairs.head(2).to_dict("records"):
        points = {name: 100 * row[name] for name in ("difference", "low", "high")}
        where = f" {row['comparison']}" if pairs["comparison"].nunique() > 1 else ""
        yield (
            f"For {row['variable']}{where}, {row['level']} minus {row['other_level']} is {points['difference']:+.0f} "
            f"points{interval(points, '+.0f')}."
        )


def interval(row: _Row, form: str) -> str:
    """A row's 95% interval in brackets, or nothing if it has none."""
    return "" if pd.isna(row["low"]) else f" (95% interval {row['low']:{form}} to {row['high']:{form}})"


def _comprehension(study: Comprehension, group: str, intervals: pd.DataFrame) -> Iterator[str]:
    rates = {row["outcome"]: row for row in intervals.to_dict("records")}
    trials = study.trials[study.trials["group"] == group]
    if accuracy := rates.get("accuracy"):
        right = f"{accuracy['rate']:.0%} of {accuracy['n']:,}"
        chance = chance_levels(trials)["accuracy"]
        guessing = (
            " That cannot be told from guessing." if accuracy["low"] <= chance <= accuracy["high"] else ""
        )
        yield f"{right} replies were right{interval(accuracy, '.0%')}.{guessing}"
    else:
        yield "No reply could be scored."
    if stability := rates.get("stability"):
        yield (
            f"The answer was the same on every repetition in {stability['rate']:.0%} of {stability['n']:,} "
            f"cases{interval(stability, '.0%')}."
        )
    elif accuracy:
        yield "Stability is unknown, as no question has a full set of repeated replies."
    responses = trials["response"]
    if count := responses.isin(NO_ANSWER).sum():
        yield f"{count:,} of all {len(responses):,} replies gave none of the options, and count as wrong."
    late = (responses == TIMED_OUT).sum()
    for count, why in ((responses.isin(MISSING).sum() - late, "were empty or cut off"), (late, "timed out")):
        if count:
            yield f"{count:,} of all {len(responses):,} {why}, and are left out."
    for _, rows in study.versus_people[study.versus_people["respondent"] == group].groupby(
        ["against", "outcome"]
    ):
        yield _against_people(
            (rows[rows["setting"] == BOTH] if len(rows) > 1 else rows).to_dict("records")[0]
        )


def _against_people(row: _Row) -> str:
    points = {name: 100 * row[name] for name in ("difference", "low", "high")}
    chance = "" if row["low"] > 0 or row["high"] < 0 else ", which may be chance"
    return (
        f"Beside {row['against']}, on the same {row['items']} items, its {row['outcome']} is {row['rate']:.0%} "
        f"against their {row['people_mean']:.0%}: a difference of {points['difference']:+.0f} points"
        f"{interval(points, '+.0f')}{chance}. "
        f"Among those {row['people']:,} people it stands at percentile {row['percentile']:.0f}."
    )


def _concepts(data: Compared, name: str) -> Iterator[str]:
    study, sources = data.concepts, {one.method: one for one in data.own.judgements if one.respondent == name}
    for method in sources:
        if reason := study.undefined.get((name, method)):
            yield f"No structure can be drawn from the {_called(method)}, as {reason}."
    for row in study.sources.query("respondent == @name and unreadable > 0").to_dict("records"):
        fate = "count as no" if sources[row["method"]].kind == FEATURES else "are left out"
        yield (
            f"In the {_called(row['method'])}, {row['unreadable']:,} of {row['replies_or_cells']:,} answers are "
            f"missing or unreadable, and {fate}."
        )
    found = _by_pair(study.agreement)
    own = [pair for pair in found if pair[0] == pair[2] == name]
    plain = [pair for pair in own if not (sources[pair[1]].variant or sources[pair[3]].variant)]
    for pair in plain or own:
        tasks = (sources[pair[1]].task, sources[pair[3]].task)
        both = f"The {_called(pair[1])} and the {_called(pair[3])}"
        yield f"{both} agree at {_rho(found[pair])}.{_published(found, name, *tasks)}"
    if not own:
        yield "Coherence is unknown, as it needs two tasks that each give the same concepts a structure."
    for group in dict.fromkeys(pair[2] for pair in found if pair[0] == name != pair[2]):
        aligned = [pair for pair in found if (pair[0], pair[2]) == (name, group)]
        same = [pair for pair in aligned if sources[pair[1]].task == pair[3]]
        for pair in same or [max(aligned, key=lambda one: found[one][ALL]["rho"])]:
            yield f"The {_called(pair[1])} match the {_called(pair[3])} of {group} at {_rho(found[pair])}."
    for row in study.choice_model.dropna(subset="held_out_accuracy").to_dict("records"):
        if row["respondent"] == name:
            yield _choices(row)
    people = study.choosers[study.choosers["respondent"] == name]
    if flagged := people.loc[people["at_chance"].astype(bool), "rater"].nunique():
        yield f"{flagged} of the {people['rater'].nunique()} people chose at chance. They are still in every result."


def _called(method: str) -> str:
    """A method as a plural noun, which the name of a task of choices may not be."""
    return method if method.partition(" ")[0].endswith("s") else f"{method} choices"


def _by_pair(agreement: pd.DataFrame) -> dict[_Pair, dict[str, _Row]]:
    """The rows that have a rho, by their two sources and then by scope."""
    found: dict[_Pair, dict[str, _Row]] = {}
    for row in agreement.dropna(subset="rho").to_dict("records"):
        pair = (row["respondent"], row["method"], row["other_respondent"], row["other_method"])
        found.setdefault(pair, {})[row["scope"]] = row
    return found


def _rho(scopes: dict[str, _Row]) -> str:
    """Both scopes in words, or only that within categories where no pair spans two of them."""

    def words(row: _Row) -> str:
        chance = ", no better than with shuffled concepts" if row["p"] > 0.05 else ""
        return f"{row['rho']:.2f}{interval(row, '.2f')}{chance}"

    if WITHIN not in scopes:
        return f"rho = {words(scopes[ALL])}"
    if _leading_scope(scopes) == WITHIN:
        return f"rho = {words(scopes[WITHIN])} within categories"
    return f"rho = {words(scopes[ALL])}, and within categories at {words(scopes[WITHIN])}"


def _leading_scope(scopes: dict[str, _Row]) -> str:
    return WITHIN if WITHIN in scopes and scopes[WITHIN]["pairs"] == scopes[ALL]["pairs"] else ALL


def _published(found: dict[_Pair, dict[str, _Row]], name: str, first: str, second: str) -> str:
    """A sentence with the coherence of the published people, and of GPT-4, on the same two tasks."""
    values = []
    for other in (SURESH_PEOPLE, LEUVEN_PEOPLE, GPT4):
        methods = (first, f"{first} ({LISTED})") if other == GPT4 else (first,)
        for scopes in filter(
            None, (found.get((other, method, other, second)) for method in methods if other != name)
        ):
            lead = _leading_scope(scopes)
            within = (
                f" ({scopes[WITHIN]['rho']:.2f} within categories)"
                if WITHIN in scopes and lead == ALL
                else ""
            )
            values.append(
                f"{scopes[lead]['rho']:.2f}{within} for {other}, on {scopes[lead]['concepts']} concepts"
            )
    return f" It is {', and '.join(values)}." if values else ""


def _choices(row: _Row) -> str:
    terms = {
        "a preference for one position": abs(row["position"]) > 0,
        "a liking for certain words": row["liking"] > 0,
    }
    biases = " and ".join(bias for bias, admitted in terms.items() if admitted)
    allowance = (
        f" It allows for {biases}, and predicts {row['accuracy_without_bias']:.0%} without." if biases else ""
    )
    return (
        f"A {row['dimensions']:.0f}-dimensional model of the {_called(row['method'])} predicts "
        f"{row['held_out_accuracy']:.0%} of held-out choices, where chance is {row['chance']:.0%}.{allowance}"
    )
