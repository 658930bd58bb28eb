"""Text tables, such as CSV and TSV files."""

import csv
import io
import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from itertools import count, pairwise
from pathlib import Path

from bs4 import UnicodeDammit

from asktwice.data.spreadsheet import grid
from asktwice.data.spreadsheet.json_lines import JSON_START, read_json_lines
from asktwice.data.spreadsheet.odd_one_last import read_odd_one_last
from asktwice.data.spreadsheet.sheet import rows_named
from asktwice.data.spreadsheet.word_vectors import read_word_vectors
from asktwice.errors import InputError

# Latin-1 accepts any bytes, so UnicodeDammit never goes on to guess with whichever detector is installed.
LEGACY_ENCODINGS = ("windows-1252", "latin-1")

_DELIMITERS = "\t;,|"  # A tie goes to the first, because commas also come in sentences and numbers.
_SEP_LINE = re.compile(r'"?sep=(.)"?[ \t]*(?=[\r\n])', re.IGNORECASE)
_SAMPLE_CHARACTERS = 65_536


def read_delimited(path: Path, count_known: Callable[[Iterable[str]], int]) -> grid.Grid:
    """Read the cells of a text file. `count_known` counts the expected column names in a row."""
    place = str(path)
    text, encoding = _decode(path)
    note = (
        f"{place} is not UTF-8 and was read as {encoding.title()}. If a letter looks wrong, save it as UTF-8."
    )
    notes = [note] if encoding in LEGACY_ENCODINGS else []
    if path.suffix.lower() == ".jsonl" or JSON_START.match(text):
        return replace(read_json_lines(text, place), notes=tuple(notes), encoding=encoding)
    if headless := read_odd_one_last(text, place) or read_word_vectors(text, place):
        return replace(headless, notes=(*notes, *headless.notes), encoding=encoding)
    if declared := _SEP_LINE.match(text):
        delimiter, text = declared[1], text[declared.end() :]
    else:
        delimiter = _delimiter(text[:_SAMPLE_CHARACTERS], count_known)
    csv.field_size_limit(max(csv.field_size_limit(), len(text)))
    # A StringIO would take four bytes for every character.
    lines = io.TextIOWrapper(io.BytesIO(text.encode()), encoding="utf-8", newline="")
    del text
    loose: list[int] = []
    cells, lengths = grid.pack(_rows(lines, delimiter, place, loose), place)
    if loose:
        notes.append(
            f"{place}, {rows_named(loose)}: a cell goes on after its closing quotation mark, and was read without "
            "that pair of marks."
        )
    return grid.Grid(place, cells, lengths, delimiter, notes=tuple(notes), encoding=encoding)


def _decode(path: Path) -> tuple[str, str]:
    """Return a file's text and its encoding: that of its byte-order mark, or UTF-8, or a legacy one."""
    decoded = UnicodeDammit(path.read_bytes() or b"\n", user_encodings=["utf-8", *LEGACY_ENCODINGS])
    text, encoding = decoded.unicode_markup or "", decoded.original_encoding or ""
    if "\0" in text:
        raise InputError(
            f"{path}: it is not a CSV, TSV or xlsx file, or it is damaged. Save it as UTF-8 CSV."
        )
    if encoding in LEGACY_ENCODINGS and not decoded.markup.decode(errors="ignore").isascii():
        line = decoded.markup.decode(errors="replace").partition("\ufffd")[0].count("\n") + 1
        raise InputError(
            f"{path}, line {line}: this line is not UTF-8, though other text in the file is. "
            "Retype its accented letters and save the file as UTF-8."
        )
    return text.rstrip("\x1a"), encoding  # Old Windows programs end a file with this character.


def _delimiter(sample: str, count_known: Callable[[Iterable[str]], int]) -> str:
    """Choose the delimiter that gives a header with expected names, or else the one that clevercsv prefers.

    By its score alone, a column of sentences or lists can outweigh the header.
    """

    def known_names(mark: str) -> int:
        rows = [row for row in csv.reader(io.StringIO(sample, newline=""), delimiter=mark) if any(row)]
        headers = [row for row, below in pairwise(rows[:30]) if len(row) == len(below) > 1]
        return max(map(count_known, headers), default=0)

    known = {mark: known_names(mark) for mark in _DELIMITERS if mark in sample}
    if len(best := [mark for mark in known if known[mark] == max(known.values())]) < 2:
        return best[0] if best else " " if _is_spaced(sample) else ","
    from clevercsv.consistency import ConsistencyDetector  # Importing it takes a while.
    from clevercsv.dialect import SimpleDialect

    dialects = {mark: SimpleDialect(mark, '"', "") for mark in best}
    scores = ConsistencyDetector(skip=False).compute_consistency_scores(sample, list(dialects.values()))
    return max(best, key=lambda mark: scores[dialects[mark]].Q or 0.0)


def _is_spaced(sample: str) -> bool:
    """Whether spaces part every line into as many cells, as R writes a table. The header may lack its first."""
    rows = csv.reader(sample.splitlines()[:30], delimiter=" ", skipinitialspace=True)
    header, *body = [len(row) for row in rows if any(row)] or [0]
    return len(set(body)) == 1 and body[0] >= 3 and body[0] - header in (0, 1)


def _rows(lines: Iterable[str], delimiter: str, place: str, loose: list[int]) -> Iterator[list[str]]:
    """Parse strictly, since a stray quotation mark would otherwise swallow the rows after it.

    Text after a closing mark can swallow nothing if the row is a single line. Such rows are read as a spreadsheet
    reads them, and their numbers are added to `loose`.
    """
    last = ""

    def remembered() -> Iterator[str]:
        nonlocal last
        for last in lines:  # noqa: UP028
            yield last

    reader = csv.reader(remembered(), delimiter=delimiter, skipinitialspace=True, strict=True)
    for row in count(1):
        before = reader.line_num
        try:
            yield next(reader)
        except StopIteration:
            return
        except csv.Error:
            cells = next(csv.reader([last.rstrip("\r\n") + "\n"], delimiter=delimiter, skipinitialspace=True))
            if reader.line_num > before + 1 or cells[-1].endswith("\n"):
                raise InputError(
                    f"{place}, row {row}: a quotation mark opens a cell, and none closes it at the cell's very end. "
                    'Close it there, and write a mark that belongs to the text twice ("").'
                ) from None
            loose.append(row)
            yield cells
