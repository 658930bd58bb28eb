"""Odd-one-out trials as THINGS gives them (Hebart et al., 2020): three concepts' numbers a line, the odd one last."""

import io
import re
from collections.abc import Iterator
from functools import lru_cache

from asktwice.data.spreadsheet import grid
from asktwice.data.spreadsheet.sheet import quoted
from asktwice.data.spreadsheet.values import number
from asktwice.errors import InputError

_HEADER = ("concept1", "concept2", "odd_one_out")
_BETWEEN = re.compile(r"[\s,;]+")
_SAMPLE_CHARACTERS = 65_536


def read_odd_one_last(text: str, place: str) -> grid.Grid | None:
    """The trials, or None unless the text begins with three different whole numbers on every line.

    Rated pairs also have three numbers per line, but in a long file some rating will equal a concept's number.
    """
    lines = text[:_SAMPLE_CHARACTERS].splitlines()
    if len(text) > _SAMPLE_CHARACTERS:
        lines.pop()  # It was cut short.
    lines = [line for line in lines if line.strip()]
    if not lines or not all(len(set(trial)) == len(trial) == 3 for trial in map(_numbers, lines)):
        return None
    note = (
        f"{place}: with three numbers on each line and no header, it was read as THINGS gives odd-one-out trials: "
        "the odd one last. If they are something else, add a header, such as `head winner loser` for triplets."
    )
    return grid.Grid(place, grid.pack(_rows(text, place), place)[0], notes=(note,), header=_HEADER)


def _numbers(line: str) -> list[str]:
    """The line's whole numbers, or none if it holds anything else."""
    cells = list(map(_whole, _BETWEEN.split(line.strip())))
    return cells if all(cells) else []


@lru_cache(maxsize=2**14)
def _whole(cell: str) -> str:
    """numpy saves 12 as 1.2e+01."""
    value = number(cell)
    return str(int(value)) if value is not None and value >= 0 and value.is_integer() else ""


def _rows(text: str, place: str) -> Iterator[list[str]]:
    for row, line in enumerate(io.StringIO(text, newline=None), 1):
        if len(trial := _numbers(line)) != 3 and line.strip():
            raise InputError(
                f"{place}, row {row}: {quoted(line.strip())} is not three whole numbers, as the rows above are. "
                "Correct the line, or delete it."
            )
        yield trial
