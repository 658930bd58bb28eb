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
TOTALS = frozenset({"total", "totals", "sum", "grand total", "mean", "average"})
TRUTH = {
    **dict.fromkeys(("true", "t", "yes", "y", "wahr", "vrai", "verdadero", "vero"), 1.0),
    **dict.fromkeys(("false", "f", "no", "n", "falsch", "faux", "falso"), 0.0),
}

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


def numbers(
    sheet: Sheet, cells: pd.DataFrame, wanted: str, words: Mapping[str, float] | None = None
) -> np.ndarray:
    """A block of cells as floats, NaN where blank. `wanted` says what a cell should be, for the error."""
    texts = cells.to_numpy().ravel()
    if not _NOT_IN_NUMBERS.search("".join(texts)):  # Vectors have millions of distinct cells, all plain.
        with suppress(ValueError):
            values = texts.astype(float).reshape(cells.shape)
            if np.isfinite(values).all():
                return values
    codes, distinct = pd.factorize(texts)
    parsed = [number(cell, words) for cell in distinct]
    if None in parsed:
        bad = parsed.index(None)
        row, column = divmod(int((codes == bad).argmax()), cells.shape[1])
        raise sheet.error(
            cells.index[row],
            f"{quoted(distinct[bad])} under {quoted(cells.columns[column])} is not {wanted}. Correct it.",
        )
    return np.array(parsed, float)[codes].reshape(cells.shape)


def required(sheet: Sheet, column: pd.Series, what: str) -> pd.Series:
    """A column in which no cell may be empty."""
    if row := first_row(column == ""):
        raise sheet.error(
            row,
            f"the {what} (column {quoted(str(column.name))}) is empty. "
            "Fill it in, or delete the row if it is a total or a remark.",
        )
    return column


def refuse_total(sheet: Sheet, names: pd.Series) -> None:
    """Stop at a last row that sums the others, which would otherwise pass for one more entry."""
    if fold(names.iloc[-1]).rstrip(":") in TOTALS:
        raise sheet.error(
            names.index[-1],
            f"{quoted(names.iloc[-1])} looks like a row of totals. Delete it or, if it is not, move it up.",
        )


def typed(column: pd.Series) -> pd.Series:
    """A column as booleans or numbers where every cell is one, and otherwise as text."""
    if set(each(column, fold)) <= {"true", "false"}:
        return each(column, lambda cell: TRUTH[fold(cell)], bool)
    values = each(column, number)
    if any(value is None for value in values) or values.isna().all():
        return column.astype(str)
    values = values.astype(float)
    return values.astype(int) if ((values % 1 == 0) & (values.abs() < 2**53)).all() else values
