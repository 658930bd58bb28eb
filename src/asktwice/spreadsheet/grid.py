"""Rows of cells packed into one array of text, within the size limits."""

import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain

import numpy as np
import pandas as pd

from asktwice.errors import InputError
from asktwice.tables import unguard

MAX_BYTES = 500_000_000
MAX_UNPACKED_BYTES = 250_000_000
MAX_ROWS = 5_000_000
MAX_CELLS = 50_000_000

_BATCH_CELLS = 200_000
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
    """The tidied cells as a rectangle, and each row's own length.

    Equal cells of a batch share one string, so a long table of a few names costs 8 bytes a cell.
    """
    batches: list[tuple[np.ndarray, np.ndarray]] = []
    height, width = 0, 1
    for batch in _batches(rows):
        lengths = np.fromiter(map(len, batch), int, len(batch))
        height, width = height + len(batch), max(width, int(lengths.max()))
        if height > MAX_ROWS:
            raise too_large(place, "rows", MAX_ROWS)
        if height * width > MAX_CELLS:
            raise too_large(place, "cells", MAX_CELLS)
        codes, distinct = pd.factorize(np.fromiter(chain.from_iterable(batch), object, lengths.sum()))
        batches.append((np.fromiter(map(tidy, distinct), object, len(distinct))[codes], lengths))
    cells = np.full((height, width), "", dtype=object)
    all_lengths = np.zeros(height, int)
    while batches:
        values, lengths = batches.pop()
        part = slice(height - len(lengths), height)
        cells[part][np.arange(width) < lengths[:, None]] = values
        all_lengths[part] = lengths
        height = part.start
    return cells, all_lengths


def _batches(rows: Iterable[Sequence[str]]) -> Iterator[list[Sequence[str]]]:
    batch: list[Sequence[str]] = []
    size = 0
    for row in rows:
        batch.append(tuple(row))  # The garbage collector stops visiting a tuple of strings.
        size += len(row) + 1
        if size >= _BATCH_CELLS:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch
