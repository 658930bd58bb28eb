"""Reading each stored reply, or a user's correction of it, by the rules of its task."""

import math
import re

from asktwice.data.checks import MARK
from asktwice.data.options import OPTIONS
from asktwice.data.spreadsheet.values import number
from asktwice.respondents.exchange import FILTERED, LENGTH
from asktwice.runs.store import Manifest, Record
from asktwice.tasks.english.replies import READ, REFUSED, UNDECIDED
from asktwice.tasks.parts.reading import UNREAD, YES_OR_NO, Reading, Said, Trial, picked, reading_of
from asktwice.tasks.registry import TASKS

WRONG = "wrong"  # A correction for a reply that gives no answer, but holds a clear error.

_OF_AN_ITEM = ("answer", "fingerprint", "prompt", OPTIONS, MARK)
_UNWRITABLE = re.compile(r"[\x00-\x08\x0b-\x1f\ud800-\udfff]")


def reply_text(record: Record) -> str:
    """The reply, or the server's refusal, as text that can be written to any file."""
    return _UNWRITABLE.sub(" ", record.get("text") or record.get("refusal", ""))


def said(record: Record) -> Said:
    """What the model said. A server's refusal is not the model's text."""
    return Said("" if "refusal" in record else reply_text(record), cut_off=record.get("finish") == LENGTH)


class Scorer:
    """Reads the replies of one run."""

    def __init__(self, manifest: Manifest) -> None:
        self._items = {
            (task, item["item"]): {name: item[name] for name in _OF_AN_ITEM if name in item}
            for task, settings in manifest["tasks"].items()
            for item in settings.get("items", [])
        }

    def trial(self, record: Record) -> Trial:
        """A stored trial, with what the manifest holds about its item."""
        return record["trial"] | self._items.get((record["task"], record["trial"].get("item")), {})

    def read(self, record: Record) -> Reading:
        """The automatic reading of a reply."""
        trial = self.trial(record)
        if "refusal" in record or (record.get("finish") == FILTERED and not reply_text(record)):
            return reading_of(trial, REFUSED)
        if record.get("logprobs") == {}:  # None of the options was among the server's likeliest tokens.
            return reading_of(trial, UNDECIDED)
        return TASKS[record["task"]].read(trial, said(record))

    def corrected(self, record: Record, correction: str) -> Reading:
        """The reading that a user's correction stands for. Raises ValueError with the accepted values."""
        task, trial, word = TASKS[record["task"]], self.trial(record), " ".join(correction.lower().split())
        answers = task.answers(trial)
        if answer := picked(word, answers):
            return (
                task.read(trial, Said(answer)) if answers != YES_OR_NO else reading_of(trial, answer.lower())
            )
        if word in UNREAD:
            return reading_of(trial, word)
        if word == WRONG and "answer" in trial:
            return Reading(UNDECIDED, None, 0.0, 0.0)
        accepted = [answer.lower() for answer in answers] if answers == YES_OR_NO else list(answers)
        is_scale = "answer" not in trial and not set(answers) <= set(trial.values())
        if is_scale and all(map(str.isdecimal, answers)):
            if int(answers[0]) <= (value := number(word) or math.nan) <= int(answers[-1]):
                return Reading(READ, value)  # A point between two steps of a scale.
            accepted = [f"a number from {answers[0]} to {answers[-1]}"]
        if "answer" in trial:
            accepted.append(WRONG)
        raise ValueError(", ".join([*accepted, *UNREAD]))
