"""Figures 3 to 6 of Suresh et al., in the paper's own forms."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patches import Patch

from asktwice.concepts.analysis import TASKS
from asktwice.display.style import GREY, INK, colour, new_figure, short, styled
from asktwice.papers.suresh.recipes import IN_WORDS


def _heat(panel: Axes, labels: list[str], pairs: pd.DataFrame, size: float) -> None:
    """The lower triangle of a symmetric matrix, with its values written in.

    The columns of `pairs` are the two labels, our value, and the printed one or "", which goes below in brackets.
    """
    cells = np.full((len(labels) - 1, len(labels) - 1), np.nan)
    for first, second, value, printed in pairs.round(4).itertuples(index=False):
        column, row = sorted([labels.index(first), labels.index(second)])
        cells[row - 1, column] = value
        text = f"{value:.2f}".removeprefix("0") if np.isfinite(value) else "undefined"
        text += f"\n({printed.removeprefix('0')})" if printed else ""
        ink = "white" if value > 0.55 else INK
        panel.text(column, row - 1, text, ha="center", va="center", size=size, color=ink, linespacing=1)
    panel.imshow(cells, cmap="Blues", vmin=0, vmax=1, aspect="auto")
    panel.set_xticks(range(len(labels) - 1), labels[:-1], size=size + 1)
    panel.set_yticks(range(len(labels) - 1), labels[1:], size=size + 1)
    panel.tick_params(length=0)
    panel.spines[:].set_visible(False)


@styled()
def coherence_figure(table: pd.DataFrame, recipes: Sequence[str], title: str) -> Figure:
    """Figure 3: a small matrix of r² for each respondent (across) and recipe (down).

    The `printed` values go in the first row only, as the other recipes are not meant to match them.
    """
    respondents = list(table["respondent"].unique())
    figure = new_figure(1.2 + 2.7 * len(respondents), 0.6 + 1.5 * len(recipes), title)
    grid = figure.subplots(len(recipes), len(respondents), squeeze=False)
    for row, recipe in zip(grid, recipes, strict=True):
        for panel, respondent in zip(row, respondents, strict=True):
            own = table[table["respondent"] == respondent]
            own = own if recipe == recipes[0] else own.assign(printed="")
            _heat(panel, list(TASKS), own[["method", "other_method", recipe, "printed"]], 8.5)
            panel.set_title(f"{short(respondent, 24)}, {IN_WORDS[recipe]}")
    figure.colorbar(grid[0, 0].images[0], ax=grid, label="Procrustes r²", shrink=0.8)
    return figure


@styled()
def matrix_figure(table: pd.DataFrame, column: str, title: str) -> Figure:
    """Figures 5 and 6: the r² of every two sources that have one, with the `printed` values."""
    table = table.dropna(subset=column)
    a, b = (
        (table[side + "respondent"] + ": " + table[side + "method"]).str.replace("chain of thought", "CoT")
        for side in ("", "other_")
    )
    labels = list(dict.fromkeys([*a, *b]))
    figure = new_figure(3.6 + 0.32 * len(labels), 2.6 + 0.32 * len(labels), title)
    panel = figure.subplots()
    _heat(panel, labels, table.assign(a=a, b=b)[["a", "b", column, "printed"]], 7)
    for label in panel.get_xticklabels():
        label.set(rotation=50, ha="right", rotation_mode="anchor")
    figure.colorbar(panel.images[0], label="Procrustes r²", shrink=0.6)
    return figure


@styled()
def alignment_bars(table: pd.DataFrame, marks: Mapping[str, str], title: str) -> Figure:
    """Figure 4: a bar for each source, in a panel for each of people's tasks, one above the other.

    `marks` maps columns to their legend. The first gives the bars, and the others are drawn as points on them.
    """
    table = table.assign(**{column: pd.to_numeric(table[column]) for column in marks})
    sources = table[["respondent", "method"]].drop_duplicates(ignore_index=True)
    tasks = list(table["other_method"].unique())
    height, *points = marks
    looks: dict[str, dict[str, Any]] = {
        column: {"marker": marker, "mfc": "white", "color": INK, "ms": 5, "ls": ""}
        for column, marker in zip(points, "Ds^", strict=False)
    }
    figure = new_figure(2 + 0.55 * len(sources), 2.2 + 1.8 * len(tasks), title)
    panels = figure.subplots(len(tasks), sharex=True, squeeze=False)[:, 0]
    for panel, task in zip(panels, tasks, strict=True):
        rows = sources.merge(table[table["other_method"] == task], how="left").round(4)
        panel.bar(rows.index, rows[height].fillna(0), color=[colour(name) for name in rows["respondent"]])
        for x in rows.index[rows[height].isna()]:
            panel.text(x, 0.03, "undefined", rotation=90, ha="center", size=8, color="#555555")
        for offset, (column, look) in zip(np.linspace(-0.22, 0.22, len(looks)), looks.items(), strict=True):
            panel.plot(rows.index + offset, rows[column], **look)
        panel.set(ylim=(0, 1), ylabel="Procrustes r²")
        panel.set_title(f"With people's {task}", loc="left")
    labels = sources["respondent"] + ": " + sources["method"]
    panels[-1].set_xticks(sources.index, labels, rotation=40, ha="right", rotation_mode="anchor")
    handles = [Patch(color=GREY), *(Line2D([], [], **look) for look in looks.values())]
    figure.legend(handles, list(marks.values()), loc="outside lower center", ncols=len(marks))
    return figure
