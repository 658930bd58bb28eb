"""Recognising a table with a row for each concept, and finding its parts."""

import re
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd

from asktwice.data.names import concept_key
from asktwice.data.spreadsheet.columns import Columns
from asktwice.data.spreadsheet.sheet import header_key, words_of
from asktwice.data.spreadsheet.values import MARKS, any_numbers, is_word

DIMENSION = re.compile(
    r"(dim|dimension|d|v|x|e|emb|embed|embedding|vec|pc|comp|component)?[ _.]?\d+", re.IGNORECASE
)
# For names as `words_of` gives them.
ID_NAME = re.compile(r"(?!(?:is|has|have|needs?) )(?:\w+ )?(?:id|uid|idx|nr)|unnamed[ \d]*")

_ROLES = ("concept", "category", "respondent", "participant", "model", "agent", "group", "repetition")
_SAMPLE_ROWS = 50


@dataclass(frozen=True, eq=False)
class Matrix:
    """A sheet divided into its concepts, its columns of numbers, and the rest."""

    concepts: pd.Series
    cells: pd.DataFrame
    roles: dict[str, str]  # The column of each role, or "". It replaces the user's mapping.
    unused: list[str]

    @cached_property
    def values(self) -> np.ndarray:
        """The cells as floats, NaN where blank or not a number."""
        return any_numbers(self.cells, MARKS)

    @property
    def is_certain(self) -> bool:
        """Whether it is a matrix even if its columns have names such as "head", "left" or "key"."""
        if self.unused:
            return False
        heading = header_key(str(self.concepts.name))
        numbered = all(map(DIMENSION.fullmatch, self.cells.columns))
        return numbered or (heading in {"", "concept", "concepts"} and self.concepts.is_unique)

    @property
    def is_square(self) -> bool:
        """Whether the header repeats the concepts, or most of them."""
        return _repeats_header(self.concepts, self.cells.columns)


def as_matrix(source: Columns) -> Matrix | None:
    """The sheet as a matrix, if it has a column of names and at least two of numbers."""
    table = source.sheet.table
    names = np.array(table.columns, dtype=object)
    sample = table.iloc[np.unique(np.linspace(0, len(table) - 1, _SAMPLE_ROWS).astype(int))].to_numpy()
    words = np.vectorize(is_word, otypes=[bool])(sample).sum(axis=0)
    is_text = words > (sample != "").sum(axis=0) / 2
    found = _roles(source, is_text)
    roles = {role: "" if column is None else str(column.name) for role, column in found.items()}
    if not is_text.any() and len(table) == len(names) > 2 and len(set(np.diag(table.to_numpy()))) == 1:
        return Matrix(pd.Series(names, table.index, object, "concept"), table, roles, [])  # No row names.

    taken = np.isin(names, [name for name in roles.values() if name])
    row_numbers = (np.arange(len(names)) == 0) & ~is_text & np.isin(names, ["", "Unnamed: 0"])
    concepts = found["concept"]
    if (~taken & ~is_text & ~row_numbers).sum() < 2:
        return None
    if concepts is None:
        at = _unnamed_concepts(table, np.flatnonzero(~taken & ~row_numbers), is_text)
        if at is None:
            return None
        concepts, taken[at] = table.iloc[:, at], True
    values = ~taken & ~is_text & ~row_numbers
    return Matrix(concepts, table.loc[:, values], roles, list(names[~taken & ~values & ~row_numbers]))


def _repeats_header(concepts: pd.Series, headings: pd.Index) -> bool:
    keys = set(map(concept_key, concepts.unique()))
    return len(keys.intersection(map(concept_key, headings))) >= max(len(keys), len(headings)) / 2


def _unnamed_concepts(table: pd.DataFrame, free: np.ndarray, is_text: np.ndarray) -> int | None:
    """The position of the concepts: a column that the header repeats, or else text at either end, ids apart."""
    texts = [at for at in free if is_text[at]]
    if len(texts) > 1:
        for at in texts:
            if _repeats_header(table.iloc[:, at], table.columns[~is_text]):
                return at
    unlike_ids = [at for at in free if not ID_NAME.fullmatch(words_of(table.columns[at]))]
    return next((at for some in (unlike_ids, free) for at in (*some[:1], *some[-1:]) if is_text[at]), None)


def _roles(source: Columns, is_text: np.ndarray) -> dict[str, pd.Series | None]:
    """The column of each role in a matrix, or None.

    A feature may be called "model" or "name", so a numeric column gets a role only with further evidence.
    """
    table = source.sheet.table
    texts = Columns(replace(source.sheet, table=table.loc[:, is_text]), source.mapping)
    found = {role: (source if source.is_mapped(role) else texts).find(role) for role in _ROLES}
    concepts = found["concept"]
    if concepts is None and is_text.any():
        concepts = table.iloc[:, int(is_text.argmax())]
    for role in ("respondent", "repetition"):
        column = source.find(role) if found[role] is None and concepts is not None else None
        # Numbered people or runs, one below the other.
        if (
            column is not None
            and concepts is not None
            and (not concepts.is_unique or _numbers_raters(column))
        ):
            found[role] = column
    for role in ("concept", "category"):  # Under these very names, numbers are codes.
        if found[role] is None and source.mapping.get(role) != "":
            found[role] = source.sheet.column(role)
    return found


def _numbers_raters(column: pd.Series) -> bool:
    """Whether a numeric column with a name like `rater` or `run` holds ids, judging by how few values it has."""
    if header_key(str(column.name)) in {
        "person",
        "run",
        "repeat",
        "unit",
        "worker",
    }:  # These are features too.
        return column.nunique() == 1 and column.iloc[0] not in ("0", "1")
    return column.nunique() <= max(len(column) / 2, 1)
