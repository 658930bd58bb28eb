"""Excel workbooks, a grid of text for each sheet."""

import datetime
import re
import warnings
import zipfile
import zlib
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from asktwice.errors import InputError
from asktwice.spreadsheet import grid

_FORMULA = re.compile(rb"<(\w+:)?f[ >]")
_DAMAGE = (
    zipfile.BadZipFile, zlib.error, EOFError, LookupError, OSError, RuntimeError,
    SyntaxError, TypeError, ValueError, AttributeError,
)  # fmt: skip


def read_workbook(path: Path) -> list[grid.Grid]:
    """The visible sheets. A formula gives its stored result, or its own text if it was never calculated."""
    import openpyxl  # Slow to import, and most files are CSV.

    try:
        has_formulas = _inspect(path)
        with path.open("rb") as file, warnings.catch_warnings():
            warnings.filterwarnings("ignore", module="openpyxl")  # About styles and extensions, not cells.
            book = openpyxl.load_workbook(file, read_only=True, data_only=True, keep_links=False)
            typed = openpyxl.load_workbook(file, read_only=True, keep_links=False) if has_formulas else None
            shown = [sheet for sheet in book.worksheets if sheet.sheet_state == "visible"]
            notes = tuple(
                f"{path}: the hidden sheet {sheet.title!r} was not read."
                for sheet in book.worksheets
                if sheet not in shown
            )
            grids, room = [], grid.MAX_CELLS
            for sheet in shown:
                place = f"{path}, sheet {sheet.title!r}" if len(shown) > 1 else str(path)
                rows = _values(sheet, typed[sheet.title] if typed else None)
                cells, _ = grid.pack(_texts(rows, place), place)
                if (room := room - cells.size) < 0:
                    raise grid.too_large(str(path), "cells", grid.MAX_CELLS)
                grids.append(grid.Grid(place, cells, name=sheet.title, notes=notes))
            return grids
    except InputError:
        raise
    except _DAMAGE as error:
        raise InputError(
            f"{path}: it cannot be read as an xlsx workbook ({type(error).__name__}). "
            "Open it and save it again as xlsx or CSV."
        ) from None


def _inspect(path: Path) -> bool:
    """Refuse an archive that unpacks past the limit, and say whether any sheet has a formula."""
    with zipfile.ZipFile(path) as archive:
        # zipfile never yields more than a member's declared size, so the sum cannot be understated.
        if sum(member.file_size for member in archive.infolist()) > grid.MAX_UNPACKED_BYTES:
            raise InputError(
                f"{path}: it unpacks to more than {grid.MAX_UNPACKED_BYTES:,} bytes, which is the limit "
                "for a workbook. Save it as CSV, or split it into several files."
            )
        found = False
        for member in archive.infolist():
            content = archive.read(member) if member.filename.endswith((".xml", ".rels")) else b""
            if b"<!DOCTYPE" in content or b"\0" in content[:4]:  # Entities could expand past the limit.
                raise ValueError(member.filename)
            found = found or ("worksheets/" in member.filename and bool(_FORMULA.search(content)))
        return found


def _values(sheet: Any, typed: Any | None) -> Iterator[Sequence[object]]:
    sheet.reset_dimensions()  # Some programs declare a smaller range than they write.
    if typed is None:
        yield from sheet.iter_rows(values_only=True)
        return
    typed.reset_dimensions()
    for cells, formulas in zip(sheet.iter_rows(), typed.iter_rows(values_only=True), strict=True):
        yield [
            formula if cell.value is None and cell.data_type == "n" else cell.value
            for cell, formula in zip(cells, formulas, strict=True)
        ]


def _texts(rows: Iterator[Sequence[object]], place: str) -> Iterator[list[str]]:
    visited = 0
    for values in rows:
        if (visited := visited + len(values)) > grid.MAX_CELLS:
            raise grid.too_large(place, "cells", grid.MAX_CELLS)
        end = len(values)
        while end and values[end - 1] is None:  # Formatting often runs far past the data.
            end -= 1
        yield [value if isinstance(value, str) else _text(value) for value in values[:end]]


def _text(value: object) -> str:
    if value is None:
        return ""
    if isinstance(value, bool):
        return str(value).upper()
    if isinstance(value, float):
        return repr(value).removesuffix(".0")
    if isinstance(value, datetime.datetime):
        return value.isoformat(" ").removesuffix(" 00:00:00")
    return str(value)
