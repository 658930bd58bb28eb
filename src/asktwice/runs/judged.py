"""A judge's readings of a run's undecided replies, in a file of their own. docs/run-format.md describes it."""

import hashlib
from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any

from pydantic import BaseModel, ValidationError

from asktwice.data.writing import keep_copies, write_files
from asktwice.errors import InputError, option
from asktwice.runs import store
from asktwice.runs.replies import reply_text
from asktwice.runs.store import Record

JUDGED, FORMAT = "judged.jsonl", 1
LABEL = "model-labelled"
# The values of `found`: an option, no option, or a reply of the judge's that could not be parsed.
ANSWER, NONE, UNREADABLE = "answer", "none", "unreadable"


class _Required(BaseModel):
    """What every line of format 1 holds."""

    id: str
    reply_hash: str
    judge: str
    model: str
    found: str
    reading: str | None
    settings: dict[str, Any] = {}


def reply_hash(record: Record) -> str:
    """A hash of the reply's text. The id alone would not do, since a request that is asked again keeps its id."""
    return hashlib.sha256(reply_text(record).encode()).hexdigest()[:16]


def read_verdicts(folder: Path, records: Mapping[str, Record]) -> dict[str, Record]:
    """The lines of judged.jsonl that are about these replies, by reply id."""
    verdicts = {}
    for number, line in store.lines(folder / JUDGED):
        place = f"{folder / JUDGED}, line {number}"
        version = line.get("format") if isinstance(line, dict) else None
        if isinstance(version, int) and version > FORMAT:
            raise InputError(
                f"{place} has format {version}, and this asktwice reads up to {FORMAT}. Upgrade asktwice."
            )
        try:
            verdict = _Required.model_validate(line)
        except ValidationError:
            raise InputError(
                f"{place}: this is not a judge's reading. Delete the line, or give {option('remove_judge', True)}."
            ) from None
        if verdict.id in records and verdict.reply_hash == reply_hash(records[verdict.id]):
            verdicts[verdict.id] = line
    return verdicts


def discard(folder: Path) -> None:
    """Take a judge's readings out of a run. They were paid for, so a copy is kept."""
    if (path := folder / JUDGED).exists():
        keep_copies(folder, [path])
        write_files({path: None})


@contextmanager
def appending(folder: Path, replacing: bool) -> Iterator[Callable[[Record], None]]:
    """Yield a function that appends a line to judged.jsonl.

    The file is untouched until the first line arrives. With `replacing`, the earlier judge's readings are discarded at
    that moment, so a new judge that fails at once costs nothing.
    """
    with ExitStack() as opened:
        add = None

        def append(line: Record) -> None:
            nonlocal add
            if add is None:
                if replacing:
                    discard(folder)
                add = opened.enter_context(store.appending(folder / JUDGED))
            add(line)

        yield append


def notes(name: str, verdicts: Mapping[str, Record], corrected: frozenset[str]) -> Iterator[str]:
    """What a reader of the results must be told about the judge."""
    if not verdicts:
        return
    found = [verdict["found"] for verdict in verdicts.values()]
    overruled = len(corrected & verdicts.keys())
    yield (
        f"{name}: a judge, {next(iter(verdicts.values()))['judge']}, read {len(found):,} replies that the rules left "
        f"undecided, and found an answer in {found.count(ANSWER):,}. These readings are {LABEL}."
        + (f" Its own reply was unreadable for {n:,}." if (n := found.count(UNREADABLE)) else "")
        + (f" The user's corrections replace {overruled:,} of them." if overruled else "")
    )
