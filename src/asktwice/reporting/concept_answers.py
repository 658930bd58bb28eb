"""Whose tasks agree, who is most like people, and what gave no structure, in a study of concepts."""

from collections.abc import Iterator, Sequence

import pandas as pd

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
    """The agreement of the user's sources with people on the same task, or on any if those people did not do it."""
    table = data.concepts.agreement.query("respondent != other_respondent")
    table = table[table["scope"].isin([ALL, WITHIN]) & table["respondent"].isin(data.judges)]
    same = _task(table["method"]) == _task(table["other_method"])
    return table[same | ~same.groupby([table[name] for name in PAIR_KEY[:3]]).transform("any").astype(bool)]


def coherence(data: Compared, brief: bool) -> Iterator[str]:
    """For some pairs of tasks, whose structures agree best between the two."""
    table = coherence_rows(data).dropna(subset="rho")
    own = table["respondent"].isin(data.judges)
    for (method, other), rows in _worth_telling(data, table[own], ["method", "other_method"], brief):
        beside = table[~own & (table["tasks"] == rows["tasks"].iloc[0])]
        subject = f"Coherence between {called(method)} and {called(other)}"
        yield " ".join(_standing(data, pd.concat([rows, beside]), subject, COHERENCE, brief))


def alignment(data: Compared, brief: bool) -> Iterator[str]:
    """For some tasks, whose structure agrees best with that of each group of people."""
    table = alignment_rows(data).dropna(subset="rho")
    # A task that the people did not do is set beside the one of theirs that it agrees with best on average.
    means = table[table["scope"] == ALL].groupby(PAIR_KEY[1:])["rho"].mean()
    closest = set(means.groupby(level=PAIR_KEY[1:3]).idxmax())
    table = table.loc[[tuple(key) in closest for key in table[PAIR_KEY[1:]].to_numpy()]]
    for (method, people, other), rows in _worth_telling(data, table, PAIR_KEY[1:], brief):
        theirs = people if method == other else f"the {called(other)} of {people}"
        yield " ".join(
            _standing(data, rows, f"Alignment of {called(method)} with {theirs}", ALIGNMENT, brief)
        )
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


def _standing(data: Compared, table: pd.DataFrame, subject: str, measure: str, brief: bool) -> Iterator[str]:
    """The best of the user's models, its lead over the next model, and where people stand."""
    # Where concepts were only ever compared within categories, that scope is the one to read.
    pairs = table.pivot_table("pairs", PAIR_KEY, "scope").reindex(columns=[ALL, WITHIN])
    scope = WITHIN if (pairs[ALL] == pairs[WITHIN]).any() else ALL
    rows = (
        table[table["scope"] == scope].sort_values("rho", ascending=False, kind="stable").to_dict("records")
    )
    names = set(data.judges) - data.judging_people
    models = [row for row in rows if row["respondent"] in names]
    first, *others = [*models[:1], *(row for row in rows if row["respondent"] not in names)]
    name, value = first["respondent"], f"ρ = {_rho(first)}"
    inside = (
        table[table["scope"] == WITHIN].set_index(PAIR_KEY)["rho"].get(tuple(first[key] for key in PAIR_KEY))
    )
    if scope == WITHIN:
        subject += ", within categories,"
    elif inside is not None:
        value += f", and {decimals(inside)} within categories"
    rivals = [row for row in models if without_levels(row["respondent"]) != without_levels(name)]
    if len(models) < 2:
        yield f"{subject} was {value}, for {name}."
    elif all(row["p"] > 0.05 for row in models):
        yield f"{subject} was clearly above chance for no model. The highest was {name}, at {value}."
        rivals = []
    else:
        yield f"{subject} was highest for {name}, at {value}."
    for row in [*rivals[:1], *others]:
        test = between(data.concepts.agreement_tests, row, first, measure)
        shown = decimals(row["rho"]) if brief and test else _rho(row)
        yield f"For {row['respondent']} it was {shown}{f', {higher_or_lower(test)}' if test else ''}."
    if not brief and rivals and models[-1] is not rivals[0]:
        yield f"It was lowest for {models[-1]['respondent']}, at {_rho(models[-1])}."


def _rho(row: Row) -> str:
    """A rho with its interval, and with what chance gives where that matters."""
    above = "above" if row["p"] <= 0.05 else "not clearly above"
    if row["chance"] >= _NOTABLE_CHANCE:
        remark = f"{above} the {decimals(row['chance'])} of dice on the same questions"
    else:
        remark = "" if row["p"] <= 0.05 else f"{above} chance"
    return decimals(row["rho"]) + correlation_interval(row, remark)


def _same_answers(row: Row) -> str:
    verdict = "" if row["low"] > row["chance"] else ", which is not clearly above chance"
    return (
        f"On the {row['questions']:,} questions that both met, {row['respondent']} and {row['other_respondent']} made "
        f"the same choice in {percent(row['same'])}{rate_interval(row)}{verdict}. Their own rates of answers "
        f"would give {percent(row['chance'])}."
    )
