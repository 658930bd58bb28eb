"""Reading each stored reply, or a user's correction of it, by the rules of its task."""

import re

from asktwice.data.checks import MARK
from asktwice.data.conditions import PARAPHRASE
from asktwice.data.options import OPTIONS
from asktwice.respondents.exchange import FILTERED, LENGTH
from asktwice.runs.store import Manifest, Record
from asktwice.tasks.english.replies import REFUSED, UNDECIDED
from asktwice.tasks.parts.kinds import Answer
from asktwice.tasks.parts.reading import Reading, Said, Trial
from asktwice.tasks.registry import TASKS

_OF_AN_ITEM = ("answer", "fingerprint", "prompt", OPTIONS, MARK)
_ANY_TIME_AND_WORDING = {"repetition": None, PARAPHRASE: None}
_UNWRITABLE = re.compile(r"[\x00-\x08\x0b-\x1f\ud800-\udfff]")


def reply_text(record: Record) -> str:
    """The reply, or the server's refusal, as text that can be written to any file."""
    return _UNWRITABLE.sub(" ", record.get("text") or record.get("refusal", ""))


def said(record: Record) -> Said:
    """What the model said. A server's refusal is not the model's text."""
    return Said("" if "refusal" in record else reply_text(record), cut_off=record.get("finish") == LENGTH)


class Scorer:
    """Reads the replies of one run. The same words in answer to the same question are read only once."""

    def __init__(self, manifest: Manifest) -> None:
        self._items = {
            (task, item["item"]): {name: item[name] for name in _OF_AN_ITEM if name in item}
            for task, settings in manifest["tasks"].items()
            for item in settings.get("items", [])
        }
        self._readings: dict[tuple[object, ...], Reading] = {}

    def trial(self, record: Record) -> Trial:
        """A stored trial, with what the manifest holds about its item."""
        return record["trial"] | self._items.get((record["task"], record["trial"].get("item")), {})

    def answer(self, record: Record) -> Answer:
        """The kind of answer that a stored trial asked for."""
        return TASKS[record["task"]].answer(self.trial(record))

    def read(self, record: Record) -> Reading:
        """The automatic reading of a reply."""
        question = (record["trial"] | _ANY_TIME_AND_WORDING).values()
        reply = record.get("text"), record.get("finish"), "refusal" in record, record.get("logprobs") == {}
        if (reading := self._readings.get(case := (record["task"], *question, *reply))) is None:
            reading = self._readings[case] = self._read(record)
        return reading

    def _read(self, record: Record) -> Reading:
        answer = self.answer(record)
        filtered = (record.get("finish") or "").startswith(FILTERED)
        if "refusal" in record or (filtered and not reply_text(record)):
            return answer.reading(REFUSED)
        if record.get("logprobs") == {}:  # None of the options was among the server's likeliest tokens.
            return answer.reading(UNDECIDED)
        reading = answer.read(said(record))
        # A filter may also stop a reply midway, before it has come to its answer.
        return answer.reading(REFUSED) if filtered and reading.status == UNDECIDED else reading
