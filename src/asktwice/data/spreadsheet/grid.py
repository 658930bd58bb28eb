"""Rows of cells packed into one array of text, within the size limits."""

import unicodedata
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from asktwice.data.tables import unguard
from asktwice.errors import InputError

MAX_BYTES = 500_000_000
MAX_UNPACKED_BYTES = 250_000_000
MAX_ROWS = 5_000_000
MAX_CELLS = 50_000_000

_UNSEEN = dict.fromkeys(map(ord, "\ufeff\u200b\u2060\u00ad\u200e\u200f")) | {0xA0: " ", 0x202F: " "}


@dataclass(frozen=True, eq=False)
class Grid:
    """The cells of one file or worksheet. Position i holds what a spreadsheet shows as row i + 1."""

    place: str  # How a message names it.
    cells: np.ndarray  # rows x columns of str, short rows padded with ""
    lengths: np.ndarray | None = None  # Cells written in each row, where a format can leave some out.
    delimiter: str = ""
    name: str = ""  # The worksheet's name.
    notes: tuple[str, ...] = ()
    encoding: str = ""
    header: tuple[str, ...] = ()  # The names of the columns, in a format that has no row for them.


def too_large(place: str, what: str, limit: int) -> InputError:
    """The refusal of a file past one of the limits."""
    return InputError(
        f"{place}: it has more than {limit:,} {what}, which is the limit. "
        "Delete the columns that are not needed, or split it into several files."
    )


def tidy(cell: str) -> str:
    """A cell without surrounding space, invisible characters or the apostrophe that guards a formula."""
    if not cell.isascii():
        cell = unicodedata.normalize("NFC", cell.translate(_UNSEEN))
    if "\r" in cell:
        cell = cell.replace("\r\n", "\n").replace("\r", "\n")
    cell = cell.strip()
    return unguard(cell).strip() if cell.startswith("'") else cell


def pack(rows: Iterable[Sequence[str]], place: str) -> tuple[np.ndarray, np.ndarray]:
    """Return the tidied cells as a rectangle, and each row's own length.

    The cache makes equal cells share one string, so a long table of a few names costs 8 bytes a cell.
    """
    tidy_once = lru_cache(maxsize=2**14)(tidy)
    texts: list[str] = []
    lengths, width = [], 1
    for height, row in enumerate(rows, 1):
        texts.extend(map(tidy_once, row))
        lengths.append(len(row))
        width = max(width, len(row))
        if height > MAX_ROWS:
            raise too_large(place, "rows", MAX_ROWS)
        if height * width > MAX_CELLS:
            raise too_large(place, "cells", MAX_CELLS)
    ends = np.array(lengths, int)
    cells = np.full((len(ends), width), "", dtype=object)
    cells[np.arange(width) < ends[:, None]] = texts
    return cells, ends
