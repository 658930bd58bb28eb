"""Whether each respondent gives the same answer when asked again, and when asked another way."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
import pandas as pd

from asktwice.comprehension.design import Design
from asktwice.concepts.choices import picked_options
from asktwice.data.conditions import ITEM_SET, apart_from_wording
from asktwice.data.options import OPTIONS, option_counts, options_in
from asktwice.data.responses import PEOPLE, RATINGS, Judgements, gives_an_option
from asktwice.stats.resampling import stream
from asktwice.stats.same_answers import Answers, consistency

WAYS = ("repeated", "reworded")
COLUMNS = [
    "respondent", "task", "wordings", "questions", "replies", "unread",
    *(way + part for way in WAYS for part in ("", "_low", "_high", "_chance")), "difference", "p",
]  # fmt: skip


def consistency_table(design: Design | None, judgements: Sequence[Judgements], seed: int) -> pd.DataFrame:
    """A row for each model or group of people and each task in which some question was answered twice."""
    tables = [*([_of_trials(design)] if design else []), *filter(len, map(_of_judgements, judgements))]
    rows = []
    for (name, task), replies in _by_respondent(tables):
        read = replies[replies["answer"] >= 0]
        if read.duplicated(["person", "question"]).any():
            counts = {
                "wordings": replies["wording"].nunique(),
                "replies": len(read),
                "unread": len(replies) - len(read),
            }
            rows.append({"respondent": name, "task": task} | counts | _row(read, stream(seed, name, task)))
    return pd.DataFrame(rows, columns=COLUMNS)


def _by_respondent(tables: list[pd.DataFrame]) -> Iterator[tuple[Any, pd.DataFrame]]:
    if tables:
        replies = pd.concat(tables, ignore_index=True)
        names = {group: apart_from_wording(group) for group in replies["group"].unique()}
        respondent, wording = (
            replies["group"].map({group: one[n] for group, one in names.items()}) for n in (0, 1)
        )
        yield from replies.assign(wording=wording).groupby([respondent, "task"], sort=False)


def _row(replies: pd.DataFrame, random: np.random.Generator) -> dict[str, float]:
    """The statistics of one model or group. Replies are paired only within a person, at that person's chance rates."""
    questions, strata = (
        replies.groupby(["person", name]).ngroup().to_numpy() for name in ("question", "stratum")
    )
    firsts = replies.iloc[np.unique(questions, return_index=True)[1]]
    units, people = (pd.factorize(firsts[name], sort=True)[0] for name in ("unit", "person"))
    answers = pd.factorize(replies["answer"], sort=True)[0]
    sides = [
        Answers(questions[rows], answers[rows], strata=strata[rows])
        for _, rows in sorted(replies.groupby("wording").indices.items())
    ]
    return consistency(sides, units, people if people.any() else None, random)


def _of_trials(design: Design) -> pd.DataFrame:
    """Comprehension trials as numbered answers. Where only a trial's accuracy is known, that is used as its answer."""
    trials = design.trials
    cells = trials[OPTIONS].fillna("") if OPTIONS in trials else pd.Series("", trials.index)
    cases = list(zip(cells, trials["response"], strict=True))
    unlisted = sorted({response for cell, response in set(cases) if response not in options_in(cell)})
    places = {case: (*options_in(case[0]), *unlisted).index(case[1]) for case in set(cases)}
    known = trials["accuracy"].where(trials["response"] == "").fillna(-1)
    columns = {
        "group": trials["group"],
        "task": "comprehension",
        "person": trials["respondent"].where(trials["agent"] == PEOPLE, ""),
        "question": trials["setting"] + "\n" + trials["item"].astype(str),
        "unit": design.coded[ITEM_SET].astype(str),
        "stratum": trials["setting"] + option_counts(trials).astype(str),
        "answer": known.mask(gives_an_option(trials), pd.Series(map(places.get, cases), trials.index)),
    }
    return pd.DataFrame(columns)


def _of_judgements(source: Judgements) -> pd.DataFrame:
    """Judgements of concepts as numbered answers. A choice is numbered by the position of the chosen option.

    The same concepts in another order are another question, but belong to the same cluster for the interval.
    """
    table, shown = source.table, source.concept_columns
    if source.options:
        picked = picked_options(source)
        answers = np.where(picked.any(axis=1), picked.argmax(axis=1), -1)
    elif source.kind == RATINGS:
        answers = table["rating"].fillna(-1).to_numpy()
    elif source.replies is not None and "value" in source.replies:
        table, shown = source.replies, ["concept", "feature"]
        answers = table["value"].map({"no": 0, "yes": 1}).fillna(-1).to_numpy()
    else:
        return pd.DataFrame()
    names = table[shown].to_numpy(dtype=object)
    columns = {
        "group": source.respondent,
        "task": "verification" if source.replies is not None else source.method,
        "person": table["rater"].astype(str).to_numpy() if source.agent == PEOPLE else "",
        "question": ["\n".join(row) for row in names],
        "unit": ["\n".join(sorted(row)) for row in names],
        "stratum": "",
        "answer": answers,
    }
    return pd.DataFrame(columns)
