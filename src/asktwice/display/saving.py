"""Saving a notebook's tables under `data/processed`, and its figures under `figures`."""

from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING

import pandas as pd

from asktwice.data import paths
from asktwice.data.tables import write_csv
from asktwice.data.writing import write_atomically
from asktwice.display.showing import DIGITS, Picture, Shown, is_p, picture, show

if TYPE_CHECKING:
    from matplotlib.figure import Figure

# Each is called before a file is written, and may move the output.
before_writing: list[Callable[[], None]] = []


def _place(name: str) -> Path:
    for call in before_writing:
        call()
    return paths.output() / name


def rounded(table: pd.DataFrame) -> pd.DataFrame:
    """A table as it is saved: four decimals, two for test statistics, two significant digits for a tiny p."""
    table = table.copy()
    for name in table.select_dtypes("float"):
        if is_p(str(name)):
            table[name] = [float(f"{p:.2g}") if p < 0.001 else round(p, 4) for p in table[name]]
        else:
            table[name] = table[name].round(max(DIGITS.get(str(name), 4), 2)) + 0.0
    return table


def write_table(table: pd.DataFrame, name: str) -> None:
    """Write `data/processed/NAME.csv`. Names under `trials/` hold third-party rows, and git ignores them."""
    write_csv(rounded(table), _place(f"data/processed/{name}.csv"))


def save_table(table: pd.DataFrame, name: str, *, fold: str = "") -> Shown:
    """Write a table, and show it."""
    write_table(table, name)
    return show(table, fold=fold)


def saved_tables(pattern: str) -> list[Path]:
    """The files under `data/processed` that match. A file in the output folder takes the place of the committed one."""
    roots = (paths.project(), paths.output())
    found = {path.name: path for root in roots for path in (root / "data/processed").glob(pattern)}
    return [found[name] for name in sorted(found)]


def saved_table(name: str) -> pd.DataFrame:
    """A table that another notebook wrote."""
    return pd.read_csv(saved_tables(f"{name}.csv")[0])


def save_figure(figure: "Figure", name: str) -> Picture:
    """Write `figures/NAME.png`, and show the figure."""
    from asktwice.display import drawings  # It imports matplotlib, which a notebook of tables does without.

    rendered = picture(figure, {drawings.KEY: drawings.describe(figure)})
    write_atomically(_place(f"figures/{name}.png"), rendered.png)
    return rendered


def write_figure(figure: "Figure", name: str) -> None:
    """Write `figures/NAME.png` without showing it."""
    save_figure(figure, name)
