"""Gather exported rows into sittings, merge duplicate uploads, and decide which sittings are excluded."""

import math
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import chain
from pathlib import Path

import pandas as pd

from asktwice.data.checks import MARK, failure, is_check
from asktwice.data.names import fold, pseudonym
from asktwice.data.options import OPTIONS
from asktwice.data.spreadsheet.delimited import LEGACY_ENCODINGS
from asktwice.data.spreadsheet.reading import Table, place_of, read_sheets
from asktwice.data.spreadsheet.sheet import Sheet
from asktwice.data.spreadsheet.values import number
from asktwice.errors import InputError
from asktwice.experiment import layout
from asktwice.experiment.export_files import files_under, holds_exports, sheets_of
from asktwice.experiment.rows import Row, rows_of, trial_of
from asktwice.tasks.parts.reading import Said
from asktwice.tasks.registry import BROWSERS, TASKS

_PLAIN_SUFFIXES = {".csv", ".tsv", ".txt", ".xlsx", ".json", ".zip", ".js", ".css", ".html"}
_TOO_MANY = 0.25  # The share of a sitting's answers that must be too fast for a flag.
_HURRIED = 0.5  # No answer is too fast that took this share of a time limit.


@dataclass
class Sitting:
    """One person's pass through one experiment. `head` is any one row, used for the columns that all rows share."""

    head: Row
    rows: dict[int, Row] = field(default_factory=dict)
    excluded: str = ""  # The reason, if it is.

    @property
    def task(self) -> str:
        return self.head["task"]

    @property
    def name(self) -> str:
        """The pseudonym. Someone whose link had no id is known by the sitting."""
        return pseudonym(self.head["participant"] or self.head["sitting"])

    @property
    def answered(self) -> list[Row]:
        return [self.rows[trial] for trial in sorted(self.rows) if trial]

    @property
    def minutes(self) -> float:
        """The time spent on trials."""
        return sum(row["rt"] for row in self.answered if not math.isnan(row["rt"])) / 60_000

    @property
    def time_limit(self) -> float | None:
        return self.head[layout.TIME_LIMIT]

    @property
    def flag(self) -> str:
        """A message if the sitting is implausibly fast, or "". It excludes nobody, as speed alone proves nothing."""
        # Under a short limit, everyone has to be fast.
        fastest = min(BROWSERS[self.task].fastest_seconds, (self.time_limit or math.inf) * _HURRIED)
        fast, trials = sum(row["rt"] < 1000 * fastest for row in self.answered), len(self.answered)
        if not fast or fast < trials * _TOO_MANY:
            return ""
        return f"implausibly fast: {fast} of {trials} answers in under {fastest:g} s"


def read_sittings(path: Table, more: Sequence[Path] = ()) -> tuple[list[Sitting], list[str]]:
    """Every sitting under `path` and in `more` files, in the order begun, and notes that name no person or file."""
    sittings: dict[str, Sitting] = {}
    others: Counter[str] = Counter()
    copies, encodings = 0, set()
    sheets = read_sheets(path) if isinstance(path, pd.DataFrame) else _sheets_under(Path(path), others)
    for sheet in chain(sheets, *map(sheets_of, more)):
        encodings.add(sheet.encoding)
        for row in rows_of(sheet):
            copies += _add(sittings.setdefault(row["sitting"], Sitting(row)), row)
    if not sittings:
        raise InputError(
            f"{place_of(path)}: it holds no export of an asktwice experiment. Give the participants' files."
        )
    ordered = [sittings[key] for key in sorted(sittings)]
    _exclude(ordered)
    kinds = ", ".join(f"{count} {suffix}" for suffix, count in sorted(others.items()))
    legacy = " or ".join(name.title() for name in LEGACY_ENCODINGS if name in encodings)
    notes = [
        f"Answers that were uploaded more than once were counted once ({copies:,} copies)." if copies else "",
        f"Files beside the exports that are not exports were not read ({kinds})." if others else "",
        f"Some exports are not UTF-8 and were read as {legacy}." if legacy else "",
    ]
    return ordered, [note for note in notes if note]


def _sheets_under(path: Path, others: Counter[str]) -> Iterator[Sheet]:
    """The exported tables in a file or folder. Other files are counted in `others`, by their ending."""
    if not path.exists():
        raise InputError(f"{path}: there is no such file or folder. Check the path.")
    for file in files_under(path):
        if holds_exports(file):
            yield from sheets_of(file)
        else:
            others[file.suffix.lower() if file.suffix.lower() in _PLAIN_SUFFIXES else "other"] += 1


def marked_as_check(row: Row) -> bool:
    """Whether a row is an attention check: one that the experiment added, or one among the user's items."""
    return row["kind"] == layout.CHECK or is_check(row["prompt"], row["details"].get(MARK, False))


def _add(sitting: Sitting, row: Row) -> bool:
    """Add a row, and say whether it was a copy of an answer."""
    first = sitting.rows.setdefault(row["trial"], row)
    own = ["kind", *BROWSERS[row["task"]].columns, OPTIONS, layout.LATE, "reply"]
    for earlier, columns in ((sitting.head, layout.SITTING_COLUMNS), (first, own)):
        for column in columns:
            if not _same(earlier[column], row[column]):
                raise InputError(
                    f"{row['place']}: `{column}` differs from {earlier['place']}, which is the same "
                    f"{'trial of the same ' if columns is own else ''}sitting. Keep the right one."
                )
    return first is not row and row["trial"] > 0


def _same(first: object, second: object) -> bool:
    """Whether two cells are equal, ignoring a spreadsheet's changes to case and to the format of numbers."""
    if first == second or fold(str(first)) == fold(str(second)):
        return True
    value = number(str(first))
    return value is not None and value == number(str(second))


def _exclude(sittings: list[Sitting]) -> None:
    finished: set[tuple[object, ...]] = set()
    for sitting in sittings:
        head, rows = sitting.head, sitting.answered
        # One rater may work through several lists, but settings are compared between different people.
        part = "" if BROWSERS[sitting.task].settings else head["list"]
        turn = (sitting.name, head["study"], sitting.time_limit, part)
        if len(rows) < head["trials"]:
            sitting.excluded = f"unfinished: {len(rows)} of {head['trials']} trials"
            continue
        sitting.excluded = _inattention(sitting)
        if turn in finished and not sitting.excluded:
            sitting.excluded = "took part again: only the first finished sitting counts"
        finished.add(turn)


def _inattention(sitting: Sitting) -> str:
    """Why the checks exclude a sitting, or "".

    A check that timed out is neither passed nor failed: failing it would remove the slow readers from the timed
    condition alone. But someone who answered no check at all has shown no attention.
    """
    checks = list(filter(marked_as_check, sitting.answered))
    if checks and all(row[layout.LATE] for row in checks):
        return f"answered none of {len(checks)} attention checks in time"
    read = TASKS[sitting.task].read
    return failure(
        math.nan if row[layout.LATE] else read(trial_of(row), Said(row["reply"], person=True)).accuracy
        for row in checks
    )
