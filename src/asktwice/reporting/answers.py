"""The short list of answers that opens a report, and the caveats that must be read with it."""

from collections.abc import Iterable, Iterator, Mapping

import pandas as pd

from asktwice.concepts.contrasts import CONDITIONS, GROUPS
from asktwice.data.responses import FEATURES, MISSING, MODEL, NO_ANSWER
from asktwice.reporting import concept_answers
from asktwice.reporting.baseline import Compared
from asktwice.reporting.concept_differences import differences
from asktwice.reporting.consistency import rewording
from asktwice.reporting.effect_answers import effects
from asktwice.reporting.rate_answers import of_the_models, of_the_people
from asktwice.reporting.wording import percent, some_of, without_tests

Answers = dict[str, list[str]]  # Each question, with a few statements that answer it.
_FEW, _MANY = 3, 8  # How many cases of one question are told on the page, and in the draft.


def answers(data: Compared) -> Answers:
    """The questions that these data can answer, in the short form of the page, whose tables have the tests."""
    parts = (comprehension_answers, concept_study_answers, rewording_answers)
    found = {
        question: [without_tests(line) for line in lines]
        for part in parts
        for question, lines in part(data, True).items()
    }
    nothing = (
        "Agreement needs two tasks from one respondent, or people on the same concepts, and these data have neither."
        if data.own.judgements
        else "The inputs hold no trials that could be scored, and no judgements."
    )
    return found or {"Nothing could be compared": [nothing]}


def comprehension_answers(data: Compared, brief: bool) -> Answers:
    """Those of Study 1. Unless they are `brief`, they tell every effect on stability too."""
    if not data.is_scored:
        return {}
    models = data.own.trials.loc[data.own.trials["agent"] == MODEL, "respondent"].nunique()
    of_models = "Which model is best?" if models > 1 else "How did the model do?"
    of_people = [
        "How did people do?",
        "How does the model stand to people?",
        "How do the models stand to people?",
    ]
    rates = {of_models: of_the_models(data, brief), of_people[min(models, 2)]: of_the_people(data, brief)}
    return _answered({**rates, **effects(data.comprehension, brief)})


def concept_study_answers(data: Compared, brief: bool) -> Answers:
    """Those of Study 2."""
    if not data.own.judgements:
        return {}
    each = 1 if brief else _FEW
    return _answered(
        {
            "Do different tasks give the concepts the same structure?": concept_answers.coherence(
                data, brief
            ),
            "Whose concepts are most like people's?": concept_answers.alignment(data, brief),
            "Do the conditions change the concepts' structure?": differences(data, CONDITIONS, each),
            "Do the groups of people differ?": differences(data, GROUPS, each),
            "Which data have no structure?": concept_answers.without_structure(data),
        }
    )


def rewording_answers(data: Compared, brief: bool) -> Answers:
    """Those on questions that were asked in several wordings."""
    return _answered(
        {"Is the answer the same in other words?": rewording(data.consistency, _FEW if brief else _MANY)}
    )


def _answered(questions: Mapping[str, Iterable[str]]) -> Answers:
    return {question: found for question, lines in questions.items() if (found := list(lines))}


def caveats(data: Compared) -> list[str]:
    """What was unreadable, and the inputs' notes. A note that holds of several respondents is said once."""
    respondents = set(data.own.provenance.get("respondent", ()))
    holders: dict[str, list[str]] = {}
    for note in data.notes:
        name = max(
            (name for name in respondents if note.startswith((f"{name}: ", f"{name} "))), key=len, default=""
        )
        holders.setdefault(note.removeprefix(name), []).append(name)
    notes = [
        f"{'Each of ' if len(names) > 1 and rest[0] == ' ' else ''}{some_of(names, _MANY)}{rest}"
        for rest, names in holders.items()
    ]
    return [*_unread_trials(data), *_unread_judgements(data), *notes]


def _unread_trials(data: Compared) -> Iterator[str]:
    trials = data.own.trials
    fates = {
        NO_ANSWER: "gave none of the options, and count as wrong",
        MISSING: "were empty, cut off or timed out, and are left out",
    }
    for kinds, fate in fates.items():
        if (found := trials["response"].isin(kinds)).any():
            shares = found.groupby(trials["group"]).mean()
            yield f"Of {len(trials):,} replies, {found.sum():,} {fate}.{_highest(shares)}"


def _unread_judgements(data: Compared) -> Iterator[str]:
    if not data.own.judgements:
        return
    table = data.concepts.sources
    if unreadable := table["unreadable"].sum():
        fate = "are left out"
        if any(one.kind == FEATURES and one.table.isna().any(axis=None) for one in data.own.judgements):
            fate += ", or for a feature count as no"
        names = "the " + table["method"].map(concept_answers.called) + " of " + table["respondent"]
        highest = _highest(table["share"].set_axis(names))
        yield f"In the tasks on concepts, {unreadable:,} answers are missing or unreadable, and {fate}.{highest}"
    people = data.concepts.choosers[data.concepts.choosers["respondent"].isin(data.judges)]
    if flagged := people.loc[people["at_chance"].astype(bool), "rater"].nunique():
        total = people["rater"].nunique()
        yield f"{flagged} of the {total} people chose at chance, as choosers.csv shows. They are still in every result."


def _highest(shares: pd.Series) -> str:
    if len(shares) == 1 or shares.max() < 0.01:
        return ""
    return f" The share is highest for {shares.idxmax()}, at {percent(shares.max())}."
