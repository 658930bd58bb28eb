"""Sheets that asktwice writes and the user then edits. Whatever the user typed survives a rewrite."""

from collections.abc import Iterable
from pathlib import Path

import pandas as pd

from asktwice.data.spreadsheet.reading import Table, only_sheet, read_sheet
from asktwice.data.tables import csv_text


def read_edited(path: Table, expect: Iterable[str]) -> pd.DataFrame:
    """As `read_sheet`, with a name of its own for each column that the user left unnamed or named twice."""
    table = read_sheet(path, expect)
    names: list[str] = []
    for number, name in enumerate(table.columns, 1):
        names.append(name if name and name not in names else f"{name or 'column'} {number}")
    return table.set_axis(names, axis=1)


def rewritten(path: Path, table: pd.DataFrame) -> str:
    """The table as CSV text. Any title and comments in the existing file at `path` are kept above it, as comments."""
    asides = only_sheet(path, table.columns).asides if path.exists() else ()
    comments = pd.DataFrame({"": [f"# {text.removeprefix('# ')}" for text in asides]})
    return csv_text(comments).partition("\n")[2] + csv_text(table)
