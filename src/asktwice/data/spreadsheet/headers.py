"""Telling a header from data: a table whose header is missing, and one that has a second."""

import numpy as np
import pandas as pd

from asktwice.data.spreadsheet.sheet import Sheet, listing, rows_named
from asktwice.data.spreadsheet.values import is_word, number
from asktwice.errors import InputError

_MOST_HEADERS = 3  # Qualtrics writes as many.
_SAMPLE_ROWS = 50
_ROWS_TO_TELL_NAMES = 20


def are_values(names: list[str]) -> bool:
    """Whether these headings look like data: yes and no, or numbers that do not count up by one."""
    if names and {name.lower() for name in names} <= {"yes", "no", "true", "false"}:
        return True
    values = [number(name) if name else None for name in names]
    if not values or None in values:
        return False
    return len(values) == 1 or not (np.diff(np.array(values, float)) == 1).all()


def is_headless(sheet: Sheet) -> bool:
    """Whether the first row is data and not a header, because its cells resemble those below them."""
    sample = sheet.table.head(1000)
    over_numbers = [str(name) for name, column in sample.items() if _is_numeric(column)]
    cells = set(sample.to_numpy().flat)
    sentences = {name for name, column in sample.items() if _is_long(str(name)) and _is_long(column.iloc[0])}
    again = [name in cells or name in sentences for name in sample.columns if name]
    return are_values(over_numbers) or sum(again) >= max(len(again) / 2, 1)


def missing_header(sheet: Sheet) -> str:
    """The message for such a table."""
    return (
        f"{sheet.place}, row {sheet.header_row}: the header is missing, as this row holds data "
        f"({listing(sheet.table.columns, 3)}). Add a first row that names the columns."
    )


def refuse_second_header(sheet: Sheet) -> None:
    """Stop where the rows right below the header name the columns once more, as in another language."""
    table = sheet.table
    count = 0
    while count < min(_MOST_HEADERS, len(table) - 1) and _names_columns(table.iloc[count:]):
        count += 1
    if count:
        raise InputError(
            f"{sheet.place}, {rows_named(table.index[:count])}: this is a second header "
            f"({listing(filter(None, table.iloc[0]), 3)}), below the one in "
            f"{f'row {sheet.header_row}' if sheet.header_row else 'the column names'}. Delete it."
        )


def _names_columns(table: pd.DataFrame) -> bool:
    """Whether the first row looks like a header: no cell resembles those below it, and two or more clearly differ."""
    first, strangers = list(table.iloc[0]), 0
    start = _MOST_HEADERS if len(table) > _MOST_HEADERS + 1 else 1
    for position, cell in enumerate(first):
        below = table.iloc[start:, position]
        if not cell:
            continue
        if _is_numeric(below.head(_SAMPLE_ROWS)):
            if not is_word(cell):
                return False
            strangers += 1
        elif (table.iloc[1:, position] == cell).any():
            return False
        elif len(below) >= _ROWS_TO_TELL_NAMES and len(set(first)) == len(first):
            strangers += below.nunique() <= len(below) / 4
    return strangers >= 2


def _is_long(cell: str) -> bool:
    return len(cell.split()) > 8


def _is_numeric(column: pd.Series) -> bool:
    cells = [cell for cell in column.unique() if cell]
    return bool(cells) and not any(map(is_word, cells))
