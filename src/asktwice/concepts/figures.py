"""The figures of Study 2 by the paper's recipe and statistic."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from scipy.cluster import hierarchy

from asktwice.concepts.analysis import clusters, task_order
from asktwice.concepts.multiverse import CHOICES
from asktwice.concepts.structure import Structure
from asktwice.display.style import (
    GREY,
    INK,
    category_colours,
    colour,
    label_rows,
    new_figure,
    short,
    shortened,
    styled,
    wrapped,
)
from asktwice.errors import InputError

_MOST_LEAVES = 60
_Look = dict[str, Any]


@styled()
def trees_figure(structures: Sequence[Structure], categories: Mapping[str, str], title: str) -> Figure:
    """Figure 2: a cluster tree for each respondent (rows) and task (columns), coloured by category."""
    found = {(one.source.respondent, one.source.task): one for one in structures}
    respondents = list(dict.fromkeys(respondent for respondent, _ in found))
    tasks = list(
        dict.fromkeys(one.task for one in sorted((one.source for one in structures), key=task_order))
    )
    leaves = min(max(len(one.matrix) for one in structures), _MOST_LEAVES)
    shades = category_colours(categories.values())
    figure = new_figure(max(3.2 * len(tasks), 6), 0.8 + len(respondents) * (0.9 + 0.115 * leaves))
    figure.suptitle(wrapped(title, 35 * max(len(tasks), 2)))
    grid = figure.subplots(len(respondents), len(tasks), squeeze=False)
    for row, respondent, called in zip(grid, respondents, shortened(respondents), strict=True):
        for panel, task in zip(row, tasks, strict=True):
            structure = found.get((respondent, task))
            panel.set_title(wrapped(f"{called}: {task}", 32), loc="left")
            if structure is None or structure.undefined:
                _blank(panel, f"Undefined: {structure.undefined}" if structure else "No data")
                continue
            names = shortened(structure.matrix.index, 20)
            tree = hierarchy.dendrogram(
                clusters(structure), ax=panel, orientation="left", labels=names, leaf_font_size=7,
                link_color_func=lambda _: "#555555", no_labels=len(names) > _MOST_LEAVES,
            )  # fmt: skip
            for label, leaf in zip(panel.get_yticklabels(), tree["leaves"], strict=False):
                label.set_color(shades.get(categories.get(structure.matrix.index[leaf], ""), INK))
            for lines in panel.collections:
                lines.set(linewidth=0.9, clip_on=False)
            panel.spines["left"].set_visible(False)
            panel.set_xlabel("Dissimilarity")
    if shades:
        marks = [Line2D([], [], color=shade, marker="s", ls="") for shade in shades.values()]
        figure.legend(marks, shortened(shades, 20), loc="outside lower center", ncols=len(shades))
    return figure


def drawable(table: pd.DataFrame, name: str) -> pd.DataFrame:
    """A table that has rows to draw."""
    if table.empty:
        raise InputError(f"There is nothing to draw, as `{name}` has no such rows for these sources.")
    return table


def _handle(look: _Look) -> Line2D:
    return Line2D([], [], **look)


def _blank(panel: Axes, text: str) -> None:
    panel.set_axis_off()
    panel.text(0.5, 0.5, wrapped(text, 28), ha="center", va="center", color="#555555")


@styled()
def dots_figure(
    table: pd.DataFrame, rows: pd.Series, panels: pd.Series, marks: Mapping[str, str], title: str
) -> Figure:
    """Values of r² in rows and panels. `marks` maps columns to their legend; `low` and `high` are drawn too."""
    labels, names = list(rows.unique()), list(panels.unique())
    figure = new_figure(max(3.4 + 2.1 * len(names), 7.5), 1.7 + 0.24 * len(labels))
    figure.suptitle(wrapped(title, 95))
    plain: list[_Look] = [{"marker": "o"}, {"marker": "s", "mfc": "none"}, {"marker": "^", "mfc": "none"}]
    limits: dict[str, _Look] = {"floor": {"marker": "|", "color": GREY, "ms": 9, "mew": 1.5}}
    looks: dict[str, _Look] = {
        column: {"ms": 5, "ls": ""} | (limits.get(column) or plain.pop(0)) for column in marks
    }
    for panel, name in zip(figure.subplots(1, len(names), sharey=True, squeeze=False)[0], names, strict=True):
        label_rows(panel, labels)
        for label in set(labels) - set(rows[panels == name]):
            panel.text(
                0.5, labels.index(label), "no value", ha="center", va="center", size=8, color="#777777"
            )
        panel.set(xlim=(-0.02, 1.02), xlabel="Procrustes r²", title=wrapped(name, 26))
        for label, row in zip(
            rows[panels == name], table[panels == name].round(4).to_dict("records"), strict=True
        ):
            y, shade = labels.index(label), colour(row["respondent"])
            if np.isnan(row[next(iter(marks))]):
                panel.text(0.5, y, "undefined", ha="center", va="center", size=8, color="#555555")
                continue
            panel.plot([row.get("low", np.nan), row.get("high", np.nan)], [y, y], color=shade)
            for column, look in looks.items():
                panel.plot(row[column], y, **({"color": shade} | look))
    handles = [_handle({"color": INK} | look) for look in looks.values()]
    figure.legend(handles, list(marks.values()), loc="outside lower center", ncols=len(marks))
    return figure


def alignment_figure(table: pd.DataFrame, marks: Mapping[str, str], title: str) -> Figure:
    """Each source against each of people's tasks, as dots, which leave room for intervals."""
    people = table["other_respondent"] + ": " + table["other_method"]
    return dots_figure(table, table["respondent"] + ": " + table["method"], "with " + people, marks, title)


def pairs_figure(table: pd.DataFrame, marks: Mapping[str, str], title: str) -> Figure:
    """Each respondent's coherence: a panel for each scope if there are scopes, else for each pair of tasks."""
    pair = table["method"] + " ~ " + table["other_method"]
    if "scope" in table:
        return dots_figure(
            table, table["respondent"] + ": " + pair, "Concepts: " + table["scope"], marks, title
        )
    return dots_figure(table, table["respondent"], pair, marks, title)


@styled()
def multiverse_figure(table: pd.DataFrame, title: str) -> Figure:
    """A specification curve: a row of r² for each pair of tasks, above the choices behind each analysis."""
    first = table[table["respondent"] == table["respondent"].iloc[0]]
    order = (
        first.groupby(CHOICES, as_index=False)[["r2"]]
        .mean()
        .round(6)
        .sort_values("r2", kind="stable")[CHOICES]
    )
    order["x"] = np.arange(1, len(order) + 1)
    options = [
        (choice, option)
        for choice in CHOICES
        if order[choice].nunique() > 1
        for option in sorted(set(order[choice]))
    ]
    pairs, respondents = list(table["pair"].unique()), list(table["respondent"].unique())
    heights = [*[1.6] * len(pairs), 0.17 * len(options)]
    figure = new_figure(9.5, 1.6 + sum(heights), title)
    *panels, choices = figure.subplots(len(heights), sharex=True, height_ratios=heights)
    looks: dict[str, _Look] = {
        name: {"color": colour(name), "marker": "osD^v"[i % 5], "ms": 2.5, "ls": ""}
        for i, name in enumerate(respondents)
    }
    for panel, pair in zip(panels, pairs, strict=True):
        for name, rows in table[table["pair"] == pair].merge(order).round(4).groupby("respondent"):
            panel.plot(rows["x"], rows["r2"], **looks[name])
        panel.set(ylim=(min(round(table["r2"].min(), 2), 0) - 0.03, 1.03), ylabel="r²")
        panel.set_title(pair, loc="left")
    label_rows(choices, [f"{choice}: {option}" for choice, option in options])
    for y, (choice, option) in enumerate(options):
        x = order.loc[order[choice] == option, "x"]
        choices.plot(x, [y] * len(x), "|", color=(INK, GREY)[CHOICES.index(choice) % 2], ms=5, mew=1.5)
    choices.set_xlabel(f"Analyses, in order of the mean coherence of {short(respondents[0])}")
    handles = [_handle(look | {"ms": 6}) for look in looks.values()]
    figure.legend(
        handles,
        shortened(respondents, 30),
        loc="outside lower center",
        ncols=min(len(looks), 5),
    )
    return figure
