"""JSON Lines: an object on each line, whose keys are the columns."""

import io
import json
import re

import pandas as pd

from asktwice.data.options import BETWEEN, OPTIONS
from asktwice.data.spreadsheet import grid
from asktwice.data.spreadsheet.sheet import header_key
from asktwice.errors import InputError

JSON_START = re.compile(r'\s*(\{\s*"|\[\s*\{)')


def read_json_lines(text: str, place: str) -> grid.Grid:
    """The cells that the same table would have as a CSV file, each row in the position of its line."""
    lines = [line.strip() for line in io.StringIO(text, newline=None)]
    # pandas names no line in its errors, and takes a bare number for a row.
    for row, line in enumerate(lines, 1):
        if line and not _is_an_object(line):
            raise InputError(
                f"{place}, line {row}: this is not one whole JSON object. Each line must be one, as in "
                '{"item": 1, "answer": "yes"}. pandas writes that with to_json(path, orient="records", lines=True).'
            )
    records = io.StringIO("\n".join(line or "{}" for line in lines))
    table = pd.read_json(
        records, lines=True, dtype=False, convert_axes=False, convert_dates=False, precise_float=True
    )
    for name in table.columns[[header_key(str(name)) in (OPTIONS, "choices") for name in table.columns]]:
        table[name] = [
            BETWEEN.join(map(_text, cell)) if isinstance(cell, list) else cell for cell in table[name]
        ]
    cells, _ = grid.pack(table.astype(object).map(_text).to_numpy(), place)
    return grid.Grid(place, cells, header=tuple(map(str, table.columns)))


def _is_an_object(line: str) -> bool:
    try:
        return isinstance(json.loads(line), dict)
    except ValueError:
        return False


def _text(value: object) -> str:
    """A list of one value is that value. pandas makes 1.0 of 1 in a column that has a gap."""
    if isinstance(value, list) and len(value) == 1:
        return _text(value[0])
    if isinstance(value, list | dict):
        return json.dumps(value, ensure_ascii=False)
    if isinstance(value, float):
        return "" if pd.isna(value) else str(value).removesuffix(".0")
    return "" if value is None else str(value)
