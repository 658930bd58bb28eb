"""Text tables: their encoding, their delimiter and their quoting."""

import codecs
import csv
import io
import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from itertools import chain, islice
from pathlib import Path

from asktwice.errors import InputError
from asktwice.spreadsheet import grid

_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)
_DELIMITERS = "\t;,|"  # A tie goes to the first: commas also come in sentences and numbers.
_HINT = re.compile(r'"?sep=(.)"?\s*', re.IGNORECASE)
_WESTERN = "".join(bytes([byte]).decode("cp1252", "ignore") or chr(byte) for byte in range(256))
_SAMPLE_LINES = 200


class _BadQuoting(Exception):
    """Its argument is the row in which the quoting goes wrong."""


def read_delimited(path: Path, count_known: Callable[[Iterable[str]], int]) -> grid.Grid:
    """The cells of a text file. `count_known` says how many cells of a row are expected column names."""
    place = str(path)
    data, notes = _as_utf8(path.read_bytes(), place)
    if max(data.count(b"\n"), data.count(b"\r")) > grid.MAX_ROWS:
        raise grid.too_large(place, "rows", grid.MAX_ROWS)
    csv.field_size_limit(max(csv.field_size_limit(), len(data)))
    sample = list(islice(_lines(data), _SAMPLE_LINES))
    hint = _HINT.fullmatch(sample[0]) if sample else None
    delimiter = hint[1] if hint else max(_DELIMITERS, key=lambda mark: _fit(sample, mark, count_known))
    if not hint and not any(delimiter in line for line in sample):
        delimiter = ","

    def rows(strict: bool) -> Iterator[list[str]]:
        lines = chain(["\n"], islice(_lines(data), 1, None)) if hint else _lines(data)
        return _records(lines, delimiter, strict)

    try:
        cells, lengths = grid.pack(rows(strict=True), place)
    except _BadQuoting as first:
        try:
            cells, lengths = grid.pack(rows(strict=False), place)
        except _BadQuoting:
            raise InputError(
                f"{place}, row {first.args[0]}: a quotation mark opens a cell and does not close it. "
                'Close it, or write a mark that belongs to the text twice ("").'
            ) from None
    return grid.Grid(place, cells, lengths, delimiter, notes=notes)


def _as_utf8(data: bytes, place: str) -> tuple[bytes, tuple[str, ...]]:
    start = data[:400]
    wide = next((encoding for mark, encoding in _MARKS if data.startswith(mark)), None)
    if not wide and start.count(0) > len(start) / 4:
        wide = "utf-16-le" if start[1::2].count(0) > start[::2].count(0) else "utf-16-be"
    not_text = InputError(
        f"{place}: it is not a CSV, TSV or xlsx file, or it is damaged. Save it again as CSV."
    )
    try:
        data = data.decode(wide).encode() if wide else data
    except UnicodeError:
        raise not_text from None
    data = data.removeprefix(codecs.BOM_UTF8).rstrip(b"\x1a")
    if b"\0" in data:
        raise not_text
    try:
        if not data.isascii():
            data.decode()
    except UnicodeDecodeError as error:
        if not data.decode(errors="ignore").isascii():
            line = data.count(b"\n", 0, error.start) + 1
            raise InputError(
                f"{place}, line {line}: this line is not UTF-8, though other text in the file is. "
                "Retype its accented letters and save the file as UTF-8."
            ) from None
        note = (
            f"{place} is not UTF-8 and was read as Windows-1252. If a letter looks wrong, save it as UTF-8."
        )
        return codecs.charmap_decode(data, "strict", _WESTERN)[0].encode(), (note,)  # type: ignore[arg-type]
    return data, ()


def _lines(data: bytes) -> Iterator[str]:
    return io.TextIOWrapper(io.BytesIO(data), encoding="utf-8", newline="")


def _fit(sample: list[str], delimiter: str, count_known: Callable[[Iterable[str]], int]) -> tuple[int, float]:
    """How well a delimiter splits the first lines: by the known names it yields, then by even rows."""
    rows = [row for row in csv.reader(sample, delimiter=delimiter, skipinitialspace=True) if row]
    widths = Counter(len(row) for row in rows if len(row) > 1)
    known = max(map(count_known, rows[:30]), default=0)
    return known if known > 1 else 0, max(widths.values(), default=0) / max(len(rows), 1)


def _records(lines: Iterable[str], delimiter: str, strict: bool) -> Iterator[list[str]]:
    """Parse strictly, or allow text after a closing quote as long as no cell swallows a line end."""
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=strict)
    number = 0
    try:
        for number, row in enumerate(reader, 1):
            if not strict and (reader.line_num != number or (row and row[-1].endswith(("\n", "\r")))):
                raise _BadQuoting(number)
            yield row
    except csv.Error:
        raise _BadQuoting(number + 1) from None
