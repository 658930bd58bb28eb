"""From a file to its tables: telling the format, finding the header and keeping row numbers."""

import logging
from collections.abc import Callable, Iterable
from dataclasses import replace
from os import PathLike
from pathlib import Path

import numpy as np
import pandas as pd

from asktwice.data.spreadsheet import grid
from asktwice.data.spreadsheet.delimited import read_delimited
from asktwice.data.spreadsheet.sheet import Sheet, header_key, listing, quoted, rows_named
from asktwice.data.spreadsheet.values import number
from asktwice.data.spreadsheet.workbook import XLS_START, ZIP_START, read_workbook
from asktwice.errors import InputError

Table = str | PathLike[str] | pd.DataFrame  # Whatever takes the path of a table takes the table itself too.

_HEADER_SEARCH_ROWS = 100

log = logging.getLogger(__name__)


def name_of(source: Table) -> str:
    """A file's name, or that which a DataFrame has in `attrs["name"]`."""
    return str(source.attrs.get("name", "unnamed")) if isinstance(source, pd.DataFrame) else Path(source).name


def place_of(source: Table) -> str:
    """How a message names a table."""
    return f"the DataFrame {name_of(source)!r}" if isinstance(source, pd.DataFrame) else str(source)


def read_sheet(path: Table, expect: Iterable[str] = ()) -> pd.DataFrame:
    """Read the one table in a CSV or TSV file or a workbook, however it was saved.

    Every cell is a `str`, stripped, with `tables.guard` undone, and "" where empty: nothing becomes a
    number or NaN. The index is each row's number as a spreadsheet shows it, for use in messages.
    Empty rows and a title above the header are passed over.

    `expect` names the columns that the caller looks for. They help to find the header and the
    worksheet, and come back spelt as given, whatever their case, spaces and punctuation in the file.
    Whether they are all there is for the caller to check. Raises `InputError`.
    """
    expect = list(expect)
    sheet = only_sheet(path, expect)
    found = {column.name: name for name in expect if (column := sheet.column(name)) is not None}
    table = sheet.table.rename(columns=found)
    return table.loc[:, ~(table.columns.duplicated() & table.columns.isin(expect))]


def only_sheet(path: Table, expect: Iterable[str]) -> Sheet:
    """The sheet that has most of the expected columns. Its notes go to the log."""
    keys = set(map(header_key, expect))
    sheets = read_sheets(path, keys)
    known = [len(keys.intersection(map(header_key, sheet.table.columns))) for sheet in sheets]
    best = [sheet for sheet, count in zip(sheets, known, strict=True) if count == max(known)]
    if len(best) > 1:
        raise InputError(
            f"{path}: the sheets {listing(sheet.name for sheet in best)} could each be the table. "
            "Save the right one as a file of its own."
        )
    for note in best[0].notes:
        log.warning(note)
    return best[0]


def read_sheets(path: Table, expect: Iterable[str] = ()) -> list[Sheet]:
    """Every table in a file, at least one: that of a text file, or each worksheet that is not empty."""
    if isinstance(path, pd.DataFrame):
        return [_as_sheet(path)]
    path, keys = Path(path), set(map(header_key, expect)) - {""}

    def count_known(cells: Iterable[str]) -> int:
        return len(keys.intersection(header_key(cell) for cell in cells if len(cell) < 100))

    sheets = [
        replace(sheet, encoding=one.encoding)
        for one in _grids(path, count_known)
        if (sheet := _with_header(one, count_known))
    ]
    if not sheets:
        raise InputError(f"{path}: it is empty. It needs a header row, and the data below it.")
    return sheets


def _as_sheet(frame: pd.DataFrame) -> Sheet:
    """A DataFrame as text, with its rows counted from 1. An index that has a name or holds text is a column."""
    place = place_of(frame)
    if frame.columns.nlevels > 1:
        raise InputError(f"{place}: its columns have several levels. Give each column one name.")
    if any(frame.index.names) or not pd.api.types.is_numeric_dtype(frame.index):
        frame = frame.reset_index(names=[name or "" for name in frame.index.names], allow_duplicates=True)
    texts = frame.astype(object).where(frame.notna(), "").map(str)
    cells, _ = grid.pack([list(map(str, frame.columns)), *texts.to_numpy()], place)
    table = pd.DataFrame(cells[1:], pd.RangeIndex(1, len(cells), name="row"), list(cells[0]), dtype=object)
    return Sheet(place, table[(table != "").any(axis=1)], header_row=0)


def _grids(path: Path, count_known: Callable[[Iterable[str]], int]) -> list[grid.Grid]:
    try:
        if not path.is_file():
            cause = "it is not a file" if path.exists() else "there is no such file"
            raise InputError(f"{path}: {cause}. Give the path of a CSV, TSV, xlsx or JSON Lines file.")
        if path.stat().st_size > grid.MAX_BYTES:
            raise grid.too_large(str(path), "bytes", grid.MAX_BYTES)
        with path.open("rb") as file:
            start = file.read(4)
        return read_workbook(path) if start in (ZIP_START, XLS_START) else [read_delimited(path, count_known)]
    except OSError as error:
        raise InputError(f"{path}: it cannot be read ({error.strerror}). Check its permissions.") from None


def _with_header(source: grid.Grid, count_known: Callable[[Iterable[str]], int]) -> Sheet | None:
    cells, place, notes = source.cells, source.place, list(source.notes)
    filled = cells != ""
    rows = np.flatnonzero(filled.any(axis=1))
    if not len(rows):
        return None
    if source.header:
        table = pd.DataFrame(cells[rows], pd.Index(rows + 1, name="row"), list(source.header), dtype=object)
        return Sheet(place, table, header_row=0, notes=source.notes)
    first = rows[:_HEADER_SEARCH_ROWS]
    top = _header_position(cells[first], count_known)
    header, body, names = rows[top], rows[top + 1 :], cells[rows[top]]
    if top:
        notes.append(f"{place}: the header is in row {header + 1}; the text above it was taken as a title.")

    starts = cells[body, 0]
    alone = body[filled[body, 0] & ~filled[body, 1:].any(axis=1)]
    comments = [row for row in alone if cells[row, 0].startswith(("# ", "```"))]
    again = [row for row in body[starts == names[0]] if (cells[row] == names).all()] if names[0] else []
    for what, left_out in (("a comment", comments), ("the header again", again)):
        if left_out:
            notes.append(f"{place}, {rows_named(row + 1 for row in left_out)}: left out as {what}.")
            body = np.setdiff1d(body, left_out)

    if source.lengths is not None and len(body):
        names = _fit_to_rows(source, header, body, filled)
    used = np.flatnonzero((names != "") | filled[body].any(axis=0))
    index = pd.Index(body + 1, name="row")
    table = pd.DataFrame(cells[np.ix_(body, used)], index, list(names[used]), dtype=object, copy=False)
    asides = tuple(", ".join(cells[row][filled[row]]) for row in [*rows[:top], *comments])
    return Sheet(place, table, int(header) + 1, source.name, tuple(notes), asides=asides)


def _header_position(cells: np.ndarray, count_known: Callable[[Iterable[str]], int]) -> int:
    """The first row that is as wide as the table, unless another has more of the expected names."""
    filled = cells != ""
    counts = filled.sum(axis=1)
    extents = filled.shape[1] - filled[:, ::-1].argmax(axis=1)
    usual_count, usual_extent = (np.sort(sizes)[len(sizes) // 2] for sizes in (counts, extents))
    wide = (counts >= max(usual_count - 1, min(usual_count, 2))) & (extents >= usual_extent)
    wide |= (counts == extents) & (counts == usual_extent - 1) & (counts >= 3)  # Row names have no heading.
    by_shape = int(wide.argmax())
    known = [count_known(row) for row in cells[:30]]
    by_names = int(np.argmax(known))
    convincing = known[by_names] >= 2 or (known[by_names] == counts[by_names] and counts.max() <= 2)
    return by_names if convincing and known[by_names] > count_known(cells[by_shape]) else by_shape


def _fit_to_rows(source: grid.Grid, header: int, body: np.ndarray, filled: np.ndarray) -> np.ndarray:
    """The header of a text table, once each row is known to line up with it."""
    assert source.lengths is not None
    names, width = source.cells[header], source.lengths[header]
    one_more = width > 1 and (source.lengths[body] == width + 1).all() and filled[body, width].all()
    if one_more:
        # R's write.table gives row names no heading. An unquoted comma in every prompt looks the same.
        safe = source.delimiter in "\t " or all(
            number(cell) is not None for cell in source.cells[body[0], 1:]
        )
        if safe and len(set(source.cells[body, 0])) == len(body) > 1:
            return np.concatenate([[""], names[:-1]])
    spilt = body[filled[body, width:].any(axis=1)]
    if len(spilt):
        last = source.cells[spilt[0]][filled[spilt[0]]][-1]
        raise InputError(
            f"{source.place}, row {spilt[0] + 1}: it has more cells than the header's {width}, ending in "
            f"{quoted(last)}. Put quotation marks around any cell that holds the delimiter."
            + (" If the first column has no heading, give it one." if one_more else "")
        )
    return names
