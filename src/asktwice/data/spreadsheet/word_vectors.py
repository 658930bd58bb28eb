"""Word vectors as GloVe, word2vec and fastText write them: a word and its numbers on each line, with no header."""

import re
from collections.abc import Iterator

import numpy as np
import pandas as pd

from asktwice.data.names import concept_key
from asktwice.data.spreadsheet import grid
from asktwice.data.spreadsheet.sheet import listing
from asktwice.errors import InputError

_NUMBER = re.compile(r"[+-]?(\d+\.?\d*|\.\d+)([eE][+-]?\d+)?")
_COUNTS = re.compile(r"(\d+) (\d+)")  # The first line of word2vec and fastText: words, then dimensions.
_SAMPLE_LINES = 3


def read_word_vectors(text: str, place: str) -> grid.Grid | None:
    """The words and their vectors, or None if the text does not begin as such a file does.

    A vocabulary has "Apple" beside "apple", which are one concept. It lists the commoner first, so that is kept.
    """
    first = [line.strip() for line in re.findall(r"[^\r\n]+", text[: 2**20])[: _SAMPLE_LINES + 1]]
    counts = _COUNTS.fullmatch(first[0]) if first else None
    sizes = [_numbers_in(line) for line in first[bool(counts) :][:_SAMPLE_LINES]]
    if len(sizes) < 2 or min(sizes) < 2:
        return None
    size = int(counts[2]) if counts else sizes[0]
    cells, _ = grid.pack(_rows(text, size, bool(counts), place), place)
    rows = np.flatnonzero(cells[:, 0] != "")
    notes = []
    if counts and int(counts[1]) != len(rows):
        notes.append(f"{place}: its first line promises {int(counts[1]):,} words, and it has {len(rows):,}.")
    again = rows[pd.Index(map(concept_key, cells[rows, 0])).duplicated()]
    if len(again) > len(rows) / 2:  # No vocabulary repeats itself so often.
        return None
    if len(again):
        notes.append(
            f"{place}: {len(again):,} word(s) differ from an earlier one only in case or punctuation, and were "
            f"left out: {listing(cells[again, 0])}."
        )
        cells[again] = ""
    header = ("concept", *(f"dim{n + 1}" for n in range(size)))
    return grid.Grid(place, cells, notes=tuple(notes), header=header)


def _numbers_in(line: str) -> int:
    """How many numbers end a line, after its first word."""
    after = line.split(" ")[:0:-1]
    return next((n for n, part in enumerate(after) if not _NUMBER.fullmatch(part)), len(after))


def _rows(text: str, size: int, counted: bool, place: str) -> Iterator[list[str]]:
    for row, line in enumerate(re.split(r"\r\n?|\n", text), 1):
        if counted and line.strip():
            line, counted = "", False
        parts = line.strip().rsplit(" ", size)  # A word may hold spaces.
        if parts != [""] and (len(parts) <= size or _numbers_in(parts[0]) or not _NUMBER.fullmatch(parts[1])):
            raise InputError(
                f"{place}, row {row}: it has {_numbers_in(line.strip())} numbers, where the vectors have {size}. "
                "Correct the line, or delete it."
            )
        yield parts
