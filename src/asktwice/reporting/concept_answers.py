"""Whose tasks agree, who is most like people, and what gave no structure, in a study of concepts."""

from collections.abc import Iterator, Sequence

import pandas as pd

from asktwice.comprehension.effects import ALPHA
from asktwice.concepts.analysis import PAIR_KEY, TASKS
from asktwice.concepts.comparisons import ALL, WITHIN
from asktwice.concepts.contrasts import ALIGNMENT, COHERENCE
from asktwice.data.conditions import without_levels
from asktwice.papers.leuven.readers import GPT4
from asktwice.reporting.baseline import Compared
from asktwice.reporting.concept_differences import between, higher_or_lower
from asktwice.reporting.wording import (
    Row,
    correlation_interval,
    decimals,
    percent,
    rate_interval,
    some_of,
)

_NOTABLE_CHANCE = 0.1  # A smaller rho of dice is mostly the noise of its few throws.


def coherence_rows(data: Compared) -> pd.DataFrame:
    """The agreement between the tasks of each of the user's respondents, and of others on the same tasks.

    The others are the papers' people, and GPT-4 beside the Leuven norms.
    """
    table = data.concepts.agreement.query("respondent == other_respondent")
    table = table.assign(tasks=_task(table["method"]) + " and " + _task(table["other_method"]))
    own = table["respondent"].isin(data.judges)
    beside = table["respondent"].isin(data.judging_people) | table["respondent"].str.startswith(GPT4)
    return table[
        table["scope"].isin([ALL, WITHIN]) & (own | beside & table["tasks"].isin(table["tasks"][own]))
    ]


def alignment_rows(data: Compared) -> pd.DataFrame:
    """The agreement of the user's sources with people on the same task, and first with the user's own people.

    A task that the people did not do is set beside the one of theirs that it agrees with best on average.
    """
    table = data.concepts.agreement.query("respondent != other_respondent").dropna(subset="rho")
    table = table[table["scope"].isin([ALL, WITHIN]) & table["respondent"].isin(data.judges)]
    means = table[table["scope"] == ALL].groupby(PAIR_KEY[1:])["rho"].mean().reset_index()
    means["same"] = _task(means["method"]) == _task(means["other_method"])
    closest = means.sort_values(["same", "rho"]).drop_duplicates(PAIR_KEY[1:3], keep="last")
    table = table.merge(closest[PAIR_KEY[1:]])
    return table.sort_values("other_respondent", key=lambda names: ~names.isin(data.judges), kind="stable")


def _on_most_concepts(data: Compared, table: pd.DataFrame) -> pd.DataFrame:
    """The rows without those of a paper's people who share under half of the concepts, unless that leaves none."""
    concepts = table.groupby(PAIR_KEY)["concepts"].transform("max")
    own = table["respondent"].isin(data.judges) & table["other_respondent"].isin(data.judges)
    kept = own | (2 * concepts >= len(data.judged)).astype(bool)
    return table[kept] if kept.any() else table


def coherence(data: Compared, brief: bool) -> Iterator[str]:
    """For some pairs of tasks, whose structures agree best between the two."""
    table = _on_most_concepts(data, coherence_rows(data).dropna(subset="rho"))
    own = table["respondent"].isin(data.judges)
    for (method, other), rows in _worth_telling(data, table[own], ["method", "other_method"], brief):
        beside = table[~own & (table["tasks"] == rows["tasks"].iloc[0])]
        subject = f"Coherence between {called(method)} and {called(other)}"
        yield " ".join(_standing(data, pd.concat([rows, beside]), subject, COHERENCE))


def alignment(data: Compared, brief: bool) -> Iterator[str]:
    """For some tasks, whose structure agrees best with that of each group of people."""
    table = _on_most_concepts(data, alignment_rows(data))
    for (method, people, other), rows in _worth_telling(data, table, PAIR_KEY[1:], brief):
        theirs = people if method == other else f"the {called(other)} of {people}"
        shared = rows["concepts"].max()
        subject = f"Alignment of {called(method)} with {theirs}"
        subject += f" on {shared} of the concepts" if shared < len(data.judged) else ""
        yield " ".join(_standing(data, rows, subject, ALIGNMENT))
    same = data.concepts.same_answers
    if len(same) == 1:
        yield _same_answers(same.to_dict("records")[0])


def without_structure(data: Compared) -> Iterator[str]:
    """Each reason why sources have no structure, once, with the sources of which it holds."""
    sources: dict[str, list[str]] = {}
    for (name, method), reason in data.concepts.undefined.items():
        sources.setdefault(reason, []).append(f"the {called(method)} of {name}")
    for reason, named in sources.items():
        yield f"No structure could be drawn from {some_of(named)}, as {reason}."


def called(method: str) -> str:
    """A method as a plural noun, which the name of a task of choices may not be."""
    return method if method.partition(" ")[0].endswith("s") else f"{method} choices"


def _task(methods: pd.Series) -> pd.Series:
    return methods.astype(str).str.replace(r" \(.*", "", regex=True)


def _worth_telling(
    data: Compared, table: pd.DataFrame, keys: Sequence[str], brief: bool
) -> list[tuple[tuple, pd.DataFrame]]:
    """A few groups of rows, whose keys begin and end with a method.

    They are those of the paper's three tasks before other tasks and variants, and always that of a model's highest rho.
    """

    def order(first: object, second: object) -> tuple[bool, int]:
        return first != second, (first not in TASKS) + (second not in TASKS)

    groups = sorted(table.groupby(list(keys), sort=False), key=lambda group: order(group[0][0], group[0][-1]))
    models = table[(table["scope"] == ALL) & ~table["respondent"].isin(data.judging_people)]
    best, most = models.sort_values("rho").index[-1:], 3 if brief else 6
    return [group for number, group in enumerate(groups) if number < most or best.isin(group[1].index).any()]


def _standing(data: Compared, table: pd.DataFrame, subject: str, measure: str) -> Iterator[str]:
    """The best of the user's models, and then how the next model, the last and any people stand to it."""
    # Where concepts were only ever compared within categories, that scope is the one to read.
    pairs = table.pivot_table("pairs", PAIR_KEY, "scope").reindex(columns=[ALL, WITHIN])
    scope = WITHIN if (pairs[ALL] == pairs[WITHIN]).any() else ALL
    subject += ", within categories," if scope == WITHIN else ""
    ranked = table[table["scope"] == scope].sort_values("rho", ascending=False, kind="stable")
    is_model = ranked["respondent"].isin(set(data.judges) - data.judging_people)
    models = ranked[is_model].to_dict("records")
    first, *others = [*models[:1], *ranked[~is_model].to_dict("records")]
    inside = table[(table["scope"] == WITHIN) & (scope == ALL)].set_index(PAIR_KEY)["rho"].to_dict()

    def within(row: Row) -> str:
        rho = inside.get(tuple(row[key] for key in PAIR_KEY))
        return "" if rho is None else f"within categories {decimals(rho)}"

    name = first["respondent"]
    rivals = [row for row in models if without_levels(row["respondent"]) != without_levels(name)]
    value = f"ρ = {_rho(first, within(first))}"
    if len(models) < 2:
        yield f"{subject} was {value} for {name}."
    elif all(row["p"] > ALPHA for row in models):
        yield f"{subject} was clearly above chance for no model. The highest was {name}, at {value}."
        rivals = []
    else:
        yield f"{subject} was highest for {name}, at {value}."
    for row in [*rivals[:1], *rivals[1:][-1:], *others]:
        place = "For the last model, {}," if len(rivals) > 1 and row is rivals[-1] is models[-1] else "For {}"
        opening = f"{place.format(row['respondent'])} it was"
        if test := between(data.concepts.agreement_tests, row, first, measure):
            also = f" ({within(row)})" if within(row) else ""
            yield f"{opening} {decimals(row['rho'])}{also}, {higher_or_lower(test)}."
        else:
            yield f"{opening} {_rho(row, within(row))}."


def _rho(row: Row, within: str) -> str:
    """A rho with its interval, with what chance gives where that matters, and with its value `within` categories."""
    above = "above" if row["p"] <= ALPHA else "not clearly above"
    if row["chance"] >= _NOTABLE_CHANCE:
        remark = f"{above} the {decimals(row['chance'])} of dice on the same questions"
    else:
        remark = "" if row["p"] <= ALPHA else f"{above} chance"
    return decimals(row["rho"]) + correlation_interval(row, remark, within)


def _same_answers(row: Row) -> str:
    verdict = "" if row["low"] > row["chance"] else ", which is not clearly above chance"
    return (
        f"On the {row['questions']:,} questions that both met, {row['respondent']} and {row['other_respondent']} made "
        f"the same choice in {percent(row['same'])}{rate_interval(row)}{verdict}. Their own rates of answers "
        f"would give {percent(row['chance'])}."
    )
