"""A table of text that knows where each of its rows came from."""

import re
import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

import pandas as pd

from asktwice.errors import InputError


def header_key(name: str) -> str:
    """A column's name without case, spaces or punctuation: `Test item` and `test_item` are one."""
    return re.sub(r"[\W_]+", "", unicodedata.normalize("NFKC", name)).casefold()


def words_of(name: str) -> str:
    """A name as words in lower case with single spaces: `wordID_2` is "word id 2"."""
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])|(?<=[^\W\d])(?=\d)", " ", name)
    return re.sub(r"[\W_]+", " ", spaced).strip().casefold()


def listing(values: Iterable[object], most: int = 8) -> str:
    """The first few values for a message, and how many more there are."""
    values = list(values)
    shown = ", ".join(quoted(value) if isinstance(value, str) else str(value) for value in values[:most])
    return f"{shown} and {len(values) - most:,} more" if len(values) > most else shown


def quoted(text: str) -> str:
    """A cell for a message: in quotes, on one line and not too long."""
    return repr(text if len(text) <= 60 else text[:57] + "...")


def rows_named(rows: Iterable[int]) -> str:
    """Such as "row 4" or "rows 4, 9"."""
    rows = [int(row) for row in rows]
    return f"{'row' if len(rows) == 1 else 'rows'} {listing(rows)}"


@dataclass(frozen=True, eq=False)
class Sheet:
    """One file or worksheet. Every cell of `table` is a `str`, and its index is the row in the file."""

    place: str  # The file, and the worksheet if there are several.
    table: pd.DataFrame
    header_row: int
    name: str = ""  # The worksheet's name.
    notes: tuple[str, ...] = ()  # What was left out or assumed.
    one_of_several: bool = False  # Whether other worksheets are read with it, so that its name matters.
    encoding: str = ""  # That of a text file, such as "utf-8" or "windows-1252". A workbook has none.
    asides: tuple[str, ...] = ()  # The text of each row that was left out as a title or a comment.

    def error(self, row: int, message: str) -> InputError:
        """An error about one row. A DataFrame's header is no row, and has the number 0."""
        return InputError(f"{self.place}, {f'row {row}' if row else 'header'}: {message}")

    def column(self, name: str) -> pd.Series | None:
        """The column of this name, whatever its case and punctuation, or None."""
        found = self._positions.get(header_key(name) or name)
        if not found:
            return None
        first = self.table.iloc[:, found[0]]
        if any(not first.equals(self.table.iloc[:, n]) for n in found[1:]):
            raise self.error(
                self.header_row,
                f"columns {listing(n + 1 for n in found)} are all called {name!r}. Rename all but one.",
            )
        return first

    @cached_property
    def _positions(self) -> dict[str, list[int]]:
        positions: dict[str, list[int]] = {}
        for n, name in enumerate(self.table.columns):
            positions.setdefault(header_key(name) or name, []).append(n)
        return positions

    def describe(self) -> str:
        """The place and its columns, for a message about a mismatch."""
        return f"{self.place} has the columns {listing(self.table.columns, 30)}"
