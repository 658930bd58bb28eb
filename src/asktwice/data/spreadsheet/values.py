"""Numbers, truth values and labels in cells of text. Each distinct cell is parsed once."""

import re
from collections.abc import Callable, Mapping
from contextlib import suppress
from typing import Any

import numpy as np
import pandas as pd

from asktwice.data.names import fold
from asktwice.data.spreadsheet.sheet import Sheet, quoted

BLANKS = frozenset({"", "na", "n/a", "#n/a", "<na>", "nan", "null", "none", "\\n", "-", "–", "—", "."})
TRUTH = {
    **dict.fromkeys(("true", "t", "yes", "y", "wahr", "vrai", "verdadero", "vero"), 1.0),
    **dict.fromkeys(("false", "f", "no", "n", "falsch", "faux", "falso"), 0.0),
}
MARKS = TRUTH | {"x": 1.0, "✓": 1.0}  # What a cell of a matrix may hold in place of a number.

_NUMBER_LIKE = re.compile(r"[\W_]*\d[\d\W_]*|#\S+[!?]")
_NOT_IN_NUMBERS = re.compile(r"[^0-9.eE+-]")
_NUMBER = re.compile(r"[+-]?(\d+[.,]?\d*|[.,]\d+)(e[+-]?\d+)?", re.ASCII)


def each(column: pd.Series, function: Callable[[Any], Any], dtype: type = object) -> pd.Series:
    """`column.map(function)`, calling the function once for each distinct value."""
    codes, distinct = pd.factorize(column.to_numpy(), use_na_sentinel=False)
    results: np.ndarray = np.fromiter(map(function, distinct), dtype, len(distinct))
    return pd.Series(results[codes], column.index, dtype, column.name)


def first_row(wrong: pd.Series) -> int | None:
    """The first row for which a check is true, if any."""
    return int(wrong.idxmax()) if wrong.any() else None


def is_missing(cell: str) -> bool:
    """Whether a cell of free text is empty, or holds what R, pandas or JavaScript write for nothing."""
    return cell in {"", "NA", "NaN", "nan", "<NA>", "null", "NULL", "#N/A"}


def number(cell: str, words: Mapping[str, float] | None = None) -> float | None:
    """The number in a cell, with a decimal point or comma: NaN if it is blank, None if it is not a number."""
    text = cell.lower() if cell.isascii() else fold(cell).replace("\u2212", "-")
    text = text.removeprefix("'")
    if _NUMBER.fullmatch(text):
        value = float(text.replace(",", "."))
        return value if abs(value) < np.inf else None
    return np.nan if text in BLANKS else (words or {}).get(text)


def is_word(cell: str) -> bool:
    """Whether a cell is text. A miswritten number such as 1,234.5 is not, so that it is refused and not passed over."""
    return number(cell, MARKS) is None and not _NUMBER_LIKE.fullmatch(cell)


def any_numbers(cells: pd.DataFrame, words: Mapping[str, float] | None = None) -> np.ndarray:
    """A block of cells as floats, NaN where blank or not a number."""
    texts = cells.to_numpy().ravel()
    if not _NOT_IN_NUMBERS.search("".join(texts)):  # Vectors have millions of distinct cells, all plain.
        with suppress(ValueError):
            values = texts.astype(float).reshape(cells.shape)
            if np.isfinite(values).all():
                return values
    codes, distinct = pd.factorize(texts)
    return np.array([number(cell, words) for cell in distinct], float)[codes].reshape(cells.shape)


def numbers(
    sheet: Sheet, cells: pd.DataFrame, wanted: str, words: Mapping[str, float] | None = None
) -> np.ndarray:
    """A block of cells as floats, NaN where blank. `wanted` says what a cell should be, for the error."""
    values, texts = any_numbers(cells, words), cells.to_numpy()
    for cell in pd.unique(texts[np.isnan(values)]):
        if number(cell, words) is None:
            row, column = np.argwhere(texts == cell)[0]
            top = cells.index[row] == sheet.table.index[0] and is_word(cell)
            raise sheet.error(
                cells.index[row],
                f"{quoted(cell)} under {quoted(cells.columns[column])} is not {wanted}. Correct it"
                + (", or delete the row if it is a second header." if top else "."),
            )
    return values


def required(sheet: Sheet, column: pd.Series, what: str) -> pd.Series:
    """A column in which no cell may be empty."""
    if row := first_row(column == ""):
        raise sheet.error(
            row,
            f"the {what} (column {quoted(str(column.name))}) is empty. "
            "Fill it in, or delete the row if it is a total or a remark.",
        )
    return column


def typed(column: pd.Series) -> pd.Series:
    """A column as booleans or numbers where every cell is one, and otherwise as text."""
    if set(each(column, fold)) <= {"true", "false"}:
        return each(column, lambda cell: TRUTH[fold(cell)], bool)
    values = each(column, number)
    if any(value is None for value in values) or values.isna().all():
        return column.astype(str)
    values = values.astype(float)
    return values.astype(int) if ((values % 1 == 0) & (values.abs() < 2**53)).all() else values
