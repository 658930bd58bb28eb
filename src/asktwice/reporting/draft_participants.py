"""What the Method says of the participants: how many, who was left out and why, and their age and gender."""

from collections.abc import Iterator

import pandas as pd

from asktwice.data.responses import PEOPLE
from asktwice.data.spreadsheet.values import any_numbers
from asktwice.papers.leuven.readers import LEUVEN_PEOPLE
from asktwice.reporting.baseline import Compared
from asktwice.reporting.markup import PEOPLE_IN_WORDS, plain
from asktwice.reporting.wording import counted, listed
from asktwice.stats.cells import in_order
from asktwice.tasks.layouts.people import AGE, EVERY_TASK

# Our own reasons, by how they begin. Their counts of trials would set each apart from the rest.
_REASONS = {
    "unfinished": "for not finishing",
    "failed": "for failing an attention check",
    "answered none": "for answering no attention check in time",
    "took part again": "for taking part again",
}
_OLDEST = 120


def participants(data: Compared) -> Iterator[str]:
    """The paragraphs on the user's people and on the paper's."""
    trials = data.own.trials
    people = set(trials.loc[trials["agent"] == PEOPLE, "respondent"])
    for source in (one for one in data.own.judgements if one.agent == PEOPLE):
        people |= set((source.table if source.replies is None else source.replies).get("rater", ()))
    if people or len(data.own.exclusions):
        known = data.demographics.reindex(sorted(people)).dropna(axis=1, how="all")
        wanted = ["recruitment", *["demographics"] * known.empty, "payment", "ethical approval"]
        described = [_described(str(name), values) for name, values in known.items()]
        yield " ".join([*_numbers(people, data.own.exclusions), *described, f"[Add {listed(wanted)}.]"])
    if len(data.people):
        yield (
            f"For comparison, we used the replies of {data.people['respondent'].nunique():,} participants of "
            f"Dentella et al. (2024) to {counted(data.people['item'].nunique(), 'shared item')}, as transcribed in "
            "Psych-201."
        )
    for name in (
        sorted(data.judging_people & set(PEOPLE_IN_WORDS) - set(data.judges)) if data.own.judgements else ()
    ):
        shared = data.concepts.agreement.query("other_respondent == @name")["concepts"].max()
        dutch = ", which they judged in Dutch" if name == LEUVEN_PEOPLE else ""
        if pd.notna(shared):
            whose = PEOPLE_IN_WORDS[name]
            yield f"For comparison, we used the judgements of {whose} on {shared} of our concepts{dutch}."


def _numbers(included: set[str], exclusions: pd.DataFrame) -> Iterator[str]:
    """A person who is in no analysis counts once, under their first reason."""
    exclusions = exclusions.reindex(columns=["respondent", "task", "reason"])
    partly = exclusions["respondent"].isin(included)
    wholly, kept = exclusions[~partly].drop_duplicates("respondent"), counted(len(included), "participant")
    if len(wholly):
        yield f"Of {len(included) + len(wholly):,} people who took part, we excluded {_by_reason(wholly)}."
        yield f"That left {kept}."
    else:
        yield f"We analysed the data of {kept}."
    if partly.any():
        yield f"Of their sittings, we left out {_by_reason(exclusions[partly])}."


def _by_reason(exclusions: pd.DataFrame) -> str:
    """Such as "2 for failing an attention check and 1 as “not a native speaker”"."""
    reasons = [
        next(
            (words for start, words in _REASONS.items() if task != EVERY_TASK and reason.startswith(start)),
            f"as “{plain(reason)}”",
        )
        for task, reason in zip(exclusions["task"], exclusions["reason"], strict=True)
    ]
    return listed(f"{count:,} {reason}" for reason, count in pd.Series(reasons).value_counts().items())


def _described(name: str, values: pd.Series) -> str:
    """Ages have a mean, unless most are brackets such as "18-24". Anything else is counted."""
    given = values.dropna()
    numbers = pd.Series(any_numbers(given.astype(object).to_frame())[:, 0])
    years = numbers[numbers.between(0, _OLDEST)]
    if name == AGE and 2 * len(years) > len(given):
        spread = f", *SD* = {years.std():.1f}" * (len(years) > 1)
        unknown = f"; no possible age was given for {len(values) - len(years):,}" * (len(years) < len(values))
        return f"They were {years.min():g} to {years.max():g} years old (*M* = {years.mean():.1f}{spread}{unknown})."
    counts = [f"{plain(level)} (*n* = {(given == level).sum():,})" for level in in_order(given)]
    missing = f", and {len(values) - len(given):,} did not give it" if len(given) < len(values) else ""
    return f"They gave their {name} as {' or '.join(counts)}{missing}."
