"""What a reply says, in the form that every task gives it."""

import math
from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple

import pandas as pd

from asktwice.data.names import concept_key
from asktwice.data.options import OPTIONS, YES_NO, options_in
from asktwice.data.responses import PEOPLE, TIMED_OUT
from asktwice.data.spreadsheet.values import TRUTH, number
from asktwice.tasks.english.answers import OTHER, coded, score_reply
from asktwice.tasks.english.replies import (
    CUT_OFF,
    EMPTY,
    READ,
    REFUSED,
    UNDECIDED,
    visible_text,
    why_no_answer,
)
from asktwice.tasks.parts.named_options import answers_in_translation, named_option

Trial = Mapping[str, Any]  # The fields of one trial. One that has a right answer has `answer` and `setting`.

UNREAD = (UNDECIDED, REFUSED, CUT_OFF, EMPTY)
YES_OR_NO = ("Yes", "No")


class Said(NamedTuple):
    """A reply as it was given. `cut_off` says that it ended at the token cap."""

    text: str
    cut_off: bool = False
    person: bool = False


class Reading(NamedTuple):
    """What a reply says. `value` is an option, a concept or a rating, and None unless `status` is READ."""

    status: str
    value: Any = None
    accuracy: float = math.nan
    lenient: float = math.nan

    @property
    def response(self) -> str:
        """The value as text, or the reason that there is none."""
        if self.status != READ:
            return self.status
        return f"{self.value:g}" if isinstance(self.value, float) else self.value or ""

    def columns(self) -> dict[str, Any]:
        """Its part of a row in a table of replies."""
        return self._asdict() | {"response": self.response}


def reading_of(trial: Trial, response: str) -> Reading:
    """The reading of a response, or of a reason for having none, scored if the trial has a right answer."""
    reading = Reading(response) if response in (*UNREAD, OTHER, TIMED_OUT) else Reading(READ, response)
    if "answer" not in trial:
        return reading
    score = coded(response, trial["answer"], trial["setting"])
    # The lenient coding credits a reply that makes no error, which only the rules for yes and no can tell.
    lenient = score.lenient if options_in(trial.get(OPTIONS)) == YES_NO else score.accuracy
    return reading._replace(accuracy=score.accuracy, lenient=lenient)


def answers_of(trial: Trial) -> tuple[str, ...]:
    """The options of a trial that has a right answer, as a respondent would write them."""
    options = options_in(trial.get(OPTIONS))
    return YES_OR_NO if options == YES_NO else options


def read_answer(trial: Trial, said: Said) -> Reading:
    """Read and score a reply to a question that has a right answer."""
    options = options_in(trial.get(OPTIONS))
    if options != YES_NO or answers_in_translation(said.text):
        named = named_option(said.text, options, said.cut_off, trial.get("prompt", ""))
        none = OTHER if said.person and said.text.strip() else why_no_answer(said.text, said.cut_off)
        reading = reading_of(trial, named or none)
        return reading._replace(lenient=reading.accuracy)
    score = score_reply(
        said.text,
        trial["answer"],
        setting=trial["setting"],
        prompt=trial.get("prompt", ""),
        fingerprint=trial.get("fingerprint", ""),
        cut_off=said.cut_off,
        person=said.person,
    )
    return reading_of(trial, score.response)._replace(lenient=score.lenient)


def read_any_text(trial: Trial, said: Said) -> Reading:
    """For a reply that has no answer to find: any text will do."""
    return Reading(READ if visible_text(said.text) else why_no_answer(said.text, said.cut_off))


def picked(cell: str, answers: Sequence[str]) -> str | None:
    """Which of a trial's answers a cell names, even if a spreadsheet has made TRUE of yes or 5.0 of 5."""
    if cell in answers:
        return cell
    if tuple(answers) == YES_OR_NO:
        return {1.0: answers[0], 0.0: answers[1], None: None}.get(number(cell, TRUTH))
    return next((answer for answer in answers if concept_key(answer) == concept_key(cell)), None)


def with_readings(
    replies: pd.DataFrame, read: Callable[[Trial, Said], Reading], fields: Sequence[str]
) -> pd.DataFrame:
    """A table with each row's `Reading` added. Rows alike in `fields`, `agent` and `reply` are read only once."""
    cases = replies[[*fields, "agent", "reply"]]
    numbers = cases.groupby(list(cases), sort=False).ngroup()
    trials = [
        dict(zip(map(str, cases), case, strict=True)) for case in cases[~numbers.duplicated()].to_numpy()
    ]
    distinct = [read(one, Said(one["reply"], person=one["agent"] == PEOPLE)).columns() for one in trials]
    readings = pd.DataFrame(distinct).iloc[numbers].set_axis(replies.index)
    return replies.assign(**{name: readings[name] for name in distinct[0]})
