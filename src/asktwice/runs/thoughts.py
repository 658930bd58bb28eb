"""Telling thinking from the reply where a server has not, by what it did in the rest of the run."""

from collections.abc import Collection

from asktwice.respondents.exchange import LENGTH, STOP
from asktwice.respondents.thinking import missing_opening
from asktwice.runs import store
from asktwice.runs.store import Record
from asktwice.tasks.english.thinking import has_a_thought

_EMPTY_THOUGHT = 4  # Tokens: its two tags and the line breaks.


def only_reasoning(record: Record) -> bool:
    """Whether a reply ended by itself, and all of it came in the field for reasoning."""
    whole = record.get("finish") == STOP and not {"refusal", "logprobs"} & record.keys()
    return whole and not record.get("text") and bool(record.get("reasoning"))


def whole_text(record: Record) -> str:
    """What a reply says, where there is no run to compare it with."""
    return str(record["reasoning"]) if only_reasoning(record) else record.get("text") or ""


def how_many_think(replies: Collection[Record]) -> int:
    """The number of replies with any thinking, shown or only counted. The two tags of an empty thought are none.

    Where the server files whole replies as reasoning, that is thinking only beside an answer.
    """
    misfiles = any(map(only_reasoning, replies))

    def thinks(record: Record) -> bool:
        text = record.get("text", "")
        apart = record.get("reasoning", "").strip() or record.get("reasoning_tokens", 0) > _EMPTY_THOUGHT
        return has_a_thought(text) or bool(apart and (text or not misfiles))

    return sum(map(thinks, replies))


def untangled(records: dict[str, Record]) -> dict[str, Record]:
    """The records as they are to be read. What is stored stays as it came.

    A server that looks for the end of a thought, from a model that writes none, files the whole reply as reasoning.
    That is then the text, unless some reply of the run has both: there, reasoning alone is a thought without an answer.
    Where most replies close a thought that the prompt had opened, one cut off before that gets the opening tag.
    """
    replied = store.answered(records)
    separates = any(record.get("reasoning") and record.get("text") for record in replied.values())
    tags = [missing_opening(one.get("text", "")) for one in replied.values() if one.get("finish") == STOP]
    opening = max(tags) if sum(map(bool, tags)) > len(tags) / 2 else ""
    mended = {}
    for key, record in replied.items():
        text = record.get("text", "")
        if only_reasoning(record) and not separates:
            mended[key] = record | {"text": whole_text(record)}
        elif opening and record.get("finish") == LENGTH and not (opening in text or missing_opening(text)):
            mended[key] = record | {"text": opening + text}
    return records | mended
