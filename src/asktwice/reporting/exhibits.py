"""The tables and figures of a report, which the page shows and the draft prints."""

import re
from collections.abc import Callable, Mapping
from typing import NamedTuple

import pandas as pd
from matplotlib.figure import Figure

from asktwice.reporting.wording import UNKNOWN, Row

INTERVALS = "Brackets hold 95% confidence intervals."
POINTS = "Differences are in percentage points, with 95% confidence intervals."


class Table(NamedTuple):
    """The texts that a reader sees, and the file that has their numbers in full.

    `data` is what to write to `file`. It is None for the tables that every report writes under their own names.
    """

    title: str
    cells: pd.DataFrame
    file: str
    data: pd.DataFrame | None = None
    note: str = ""


class Chart(NamedTuple):
    """A figure, and the name of its files."""

    name: str
    figure: Figure


Exhibit = Table | Chart | str  # A string is a paragraph.
Columns = Mapping[str, str | Callable[[Row], object]]


def cells(table: pd.DataFrame, columns: Columns | None = None) -> pd.DataFrame:
    """Texts under headings, each from a column of the table or from a function of its rows.

    By default they are all the table's columns. One is left out if it has nothing to say in any row.
    """
    rows = table.to_dict("records")
    columns = columns or {name.capitalize(): name for name in table.columns}
    texts = {
        heading: [_text(how(row) if callable(how) else row[how]) for row in rows]
        for heading, how in columns.items()
    }
    return pd.DataFrame({heading: column for heading, column in texts.items() if set(column) - {"", UNKNOWN}})


def _text(value: object) -> str:
    if isinstance(value, str):
        return value
    if not isinstance(value, int | float) or pd.isna(value):
        return UNKNOWN
    return f"{value:,.0f}" if value == round(value) or abs(value) >= 100 else f"{value:.3g}"


def file_name(text: str) -> str:
    """A name as part of a file's name."""
    return re.sub(r"[\W_]+", "-", text.casefold()).strip("-")[:40]
