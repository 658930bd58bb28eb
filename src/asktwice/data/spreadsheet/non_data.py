"""Find the rows and columns of a matrix that hold numbers but are not data: ids, frequencies and totals.

There are two signs: a name such as `Freq`, and values unlike the rest. A row or column with both signs is left out,
with a note. With only one, the user is asked to say which it is.
"""

import re
from collections import Counter
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from asktwice.data.names import concept_key
from asktwice.data.spreadsheet.check_rows import CHECK_LABEL
from asktwice.data.spreadsheet.columns import IGNORE, KEEP, Columns
from asktwice.data.spreadsheet.matrix import DIMENSION, ID_NAME, Matrix
from asktwice.data.spreadsheet.sheet import listing, rows_named, words_of
from asktwice.errors import InputError

# For names as `words_of` gives them.
_MEASURE = re.compile(
    r"(?:(?:log|lg|ln|\d+|word|concept|item|feature|exemplar|production|prod|row|column|grand|total|mean) )*"
    r"(?:frequency|frequencies|counts?|totals?|sum|rank|n|mean|average|median|sd|std|index|number|no|num|code|row)|"
    r"(?:\w+ ){0,2}\w*(?:freq|frq|zipf)(?: \w+){0,2}|(?:n|num|number of) \w+|concept|item|#"
)
_NUMBERED = re.compile(r"(\D*)\d+")
_FEWEST_CELLS = 4  # In fewer, any row or column can stand out by chance.


@dataclass(frozen=True)
class _Side:
    """The rows of a matrix, or its columns."""

    names: list[str]
    # Which are certainly data: the user said so, or they are in a series such as dim1, dim2.
    belongs: np.ndarray
    # Which break a pattern: they are outside the series, or a square matrix has them on one side only.
    stray: np.ndarray

    def called(self, pattern: re.Pattern[str]) -> np.ndarray:
        """A mask of the names that match the pattern, apart from those that are certainly data."""
        return (
            np.array([bool(pattern.fullmatch(words_of(name) or name)) for name in self.names]) & ~self.belongs
        )

    @cached_property
    def suspect(self) -> np.ndarray:
        """A mask of the names that suggest an id, a tally or an attention check."""
        return self.called(_MEASURE) | self.called(ID_NAME) | self.called(CHECK_LABEL)


def only_data(source: Columns, matrix: Matrix) -> Matrix:
    """The matrix without its ids, frequencies and totals. Dropped rows are also removed from the sheet."""
    unwanted = matrix.concepts.map(source.lister(IGNORE)).to_numpy(bool)
    rows, columns = _sides(source, matrix)
    values = np.where(unwanted[:, None], np.nan, matrix.values)

    first = ~matrix.concepts.duplicated().to_numpy() & ~rows.suspect & ~unwanted
    out, unclear, whole = _judged(columns, values[first].T)
    out |= columns.called(ID_NAME)
    unclear = (unclear | (columns.stray & (not matrix.is_square))) & ~out
    if unclear.any():
        names = [name for name, doubt in zip(columns.names, unclear, strict=True) if doubt]
        raise _unclear(source, f"the column(s) {listing(names)}", names, source.sheet.header_row)
    if out.any():
        source.note(
            f"the column(s) {listing(matrix.cells.columns[out])} hold ids or tallies, and were left out."
        )
    if names := list(matrix.cells.columns[whole & ~out]):
        source.note(
            f"the column(s) {listing(names)} have whole numbers among fractions, and were kept. If they are no data, "
            f"pass {source.advice({IGNORE: names})}."
        )
    if (~out).sum() < 2:
        raise InputError(
            f"{source.sheet.describe()}, and fewer than two of them hold data. Add a column for each feature or "
            "dimension."
        )

    # A list of words may well have "count" or "total" in it, but a tally stands above or below the concepts.
    at_an_end = np.logical_and.accumulate(rows.suspect) | np.logical_and.accumulate(rows.suspect[::-1])[::-1]
    gone, unclear, _ = _judged(rows, values[:, ~out], at_an_end & ~(values < 0).any(axis=1))
    if (unclear := unclear & ~unwanted).any():
        names = list(matrix.concepts[unclear].unique())
        raise _unclear(source, f"the row(s) {listing(names)}", names, matrix.concepts.index[unclear][0])
    if (gone := gone & ~unwanted).any():
        source.note(
            f"{listing(matrix.concepts[gone].unique())} hold(s) ids or tallies and no concept, and was left out.",
            rows_named(matrix.concepts.index[gone]),
        )
    kept = ~gone & ~unwanted
    source.keep_rows(kept)
    if kept.all() and not out.any():
        return matrix
    return replace(matrix, concepts=matrix.concepts[kept], cells=matrix.cells.loc[kept, ~out])


def _sides(source: Columns, matrix: Matrix) -> tuple[_Side, _Side]:
    down, across, wanted = list(matrix.concepts), list(matrix.cells.columns), source.lister(KEEP)

    def side(names: list[str], regular: list[bool], mostly: bool) -> _Side:
        # Other refusals deal with a row or column that has no name.
        belongs = np.array([wanted(name) or not name for name in names]) | (np.array(regular) & mostly)
        return _Side(names, belongs, ~belongs & mostly)

    if matrix.is_square:
        both = set(map(concept_key, down)) & set(map(concept_key, across))
        both -= {concept_key(name) for name in ("total", "sum", "mean", "average")}
        rows, columns = (
            side(names, [concept_key(name) in both for name in names], True) for names in (down, across)
        )
        return rows, columns
    stems = [match[1] if (match := _NUMBERED.fullmatch(name)) else None for name in across]
    sizes = Counter(stems)
    in_series = [stem is not None and sizes[stem] > 1 for stem in stems]
    others = [name for name, one in zip(across, in_series, strict=True) if not one]
    series = [name for name, one in zip(across, in_series, strict=True) if one]
    mostly = len(series) > len(others) or (bool(series) and all(map(DIMENSION.fullmatch, series)))
    return side(down, [False] * len(down), False), side(across, in_series, mostly)


def _judged(
    side: _Side, lines: np.ndarray, telling: np.ndarray | bool = True
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Three masks over `lines`, which are the rows or the columns of a matrix.

    They mark those to leave out, those to ask the user about, and those that are kept although they hold whole numbers
    among fractions. `telling` marks where a suspect name alone is reason to ask.
    """
    named, sizes = side.suspect, np.nan_to_num(np.abs(lines))
    if not sizes.size or named.all():
        return np.zeros_like(named), np.zeros_like(named), np.zeros_like(named)
    core = lines[~named]
    means = sizes.sum(axis=1) / np.maximum(np.isfinite(lines).sum(axis=1), 1)
    graded = ~np.isin(sizes, (0, 1)).all(axis=1)
    whole = graded & (sizes % 1 == 0).all(axis=1)
    fractions = (sizes[~named & ~whole] % 1 != 0).mean() > 0.9 if whole[~named].mean() < 0.5 else False
    counting = (np.diff(lines, axis=1) == 1).all(axis=1) & whole
    counting &= counting.mean() < 0.5
    totals = np.nansum(core, axis=0)
    sums = np.isclose(lines, totals, 0.01).all(axis=1) | np.isclose(
        lines, totals / len(core), 0.01, 0.005
    ).all(axis=1)

    unlike = side.stray | (means > sizes[~named].max()) | (whole & fractions) | counting | sums
    out = (named & unlike) | side.called(CHECK_LABEL) | (counting & (lines.shape[1] > _FEWEST_CELLS))
    odd = counting.copy()
    odd[~named] |= _towering(means[~named], sizes[~named].max(axis=1))
    unclear = (named & graded & telling) | (odd & (lines.shape[1] >= _FEWEST_CELLS))
    out, unclear = out & ~side.belongs, unclear & ~out & ~side.belongs
    return out, unclear, whole & fractions & ~out & ~side.belongs


def _towering(means: np.ndarray, peaks: np.ndarray) -> np.ndarray:
    """The minority of lines, if there is one, whose means are above every cell of all the other lines."""
    order = np.argsort(-means)
    below = np.maximum.accumulate(peaks[order][::-1])[::-1]
    cuts = [count for count in range(1, (len(means) + 1) // 2) if means[order[count - 1]] > below[count] > 0]
    return np.isin(np.arange(len(means)), order[: max(cuts, default=0)])


def _unclear(source: Columns, what: str, names: list[str], row: int) -> InputError:
    return source.sheet.error(
        row,
        f"{what} may hold ids, frequencies or totals, and not data. To leave them out, pass "
        f"{source.advice({IGNORE: names})}. If they are data, pass {source.advice({KEEP: names})}.",
    )
