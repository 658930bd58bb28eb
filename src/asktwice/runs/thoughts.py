"""Separate thinking from the reply where a server got that wrong, judging by the run's other replies."""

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
    """The text of one reply taken by itself. A finished reply that came only as reasoning counts as the text."""
    return str(record["reasoning"]) if only_reasoning(record) else record.get("text") or ""


def how_many_think(replies: Collection[Record]) -> int:
    """The number of replies with any thinking, whether the server sent its text or only a count of its tokens.

    An empty pair of thinking tags does not count. Some servers put whole replies in the field for reasoning. If any of
    these replies looks like that, reasoning counts as thinking only where an answer comes with it.
    """
    misfiles = any(map(only_reasoning, replies))

    def thinks(record: Record) -> bool:
        text = record.get("text", "")
        apart = record.get("reasoning", "").strip() or record.get("reasoning_tokens", 0) > _EMPTY_THOUGHT
        return has_a_thought(text) or bool(apart and (text or not misfiles))

    return sum(map(thinks, replies))


def untangled(records: dict[str, Record]) -> dict[str, Record]:
    """The records as they should be scored, with two mistakes of servers repaired. Stored records are not changed.

    First, a server that waits for the end of a thought puts the whole reply under `reasoning` if the model never writes
    one. That reasoning becomes the text, unless another reply of the run has both fields, which shows that the server
    does separate them.

    Second, some chat templates open the thought in the prompt, so replies have only the closing tag. If most finished
    replies look like that, one that was cut off before any tag is all thinking, and gets the opening tag.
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
