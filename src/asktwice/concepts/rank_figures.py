"""Rank correlations between sources, as dots with their intervals and noise ceilings."""

from collections.abc import Mapping
from typing import Any

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from asktwice.concepts.comparisons import ALL, WITHIN
from asktwice.data.responses import Judgements
from asktwice.display.style import GREY, INK, colour, label_rows, new_figure, styled, wrapped

_SCOPES: dict[str, tuple[str, dict[str, Any]]] = {
    ALL: ("all pairs", {"marker": "o"}),
    WITHIN: ("within categories", {"marker": "s", "mfc": "white"}),
}
_BESIDE = {"ceiling": ("|", "noise ceiling"), "rho_without_bias": ("x", "without bias terms")}
_PANELS_IN_A_ROW = 3


def coherence_figure(
    table: pd.DataFrame, sources: Mapping[str, Judgements], title: str, beside: str
) -> Figure:
    """A panel for each pair of tasks, and a row for each respondent and its variants. `sources` are by method."""
    rows, panels = [], []
    for respondent, *methods in table[["respondent", "method", "other_method"]].to_numpy():
        pair, varied = [sources[method] for method in methods], []
        for variant in dict.fromkeys(source.variant for source in pair if source.variant):
            varied.append(f"{variant} {' and '.join(one.task for one in pair if one.variant == variant)}")
        rows.append(", ".join([respondent, *varied]))
        panels.append(" ~ ".join(source.task for source in pair))
    return scopes_figure(table, pd.Series(rows, table.index), pd.Series(panels, table.index), title, beside)


def alignment_figure(table: pd.DataFrame, title: str) -> Figure:
    """A panel for each source of people, and a row for each source that is compared with them."""
    people = "with " + table["other_respondent"] + ": " + table["other_method"]
    return scopes_figure(table, table["respondent"] + ": " + table["method"], people, title)


@styled()
def scopes_figure(
    table: pd.DataFrame, rows: pd.Series, panels: pd.Series, title: str, beside: str = "ceiling"
) -> Figure:
    """Each rho in its row and panel, over all pairs and within categories, with a mark for the column `beside`."""
    table = table.assign(row=rows, panel=panels)[table["scope"].isin(list(_SCOPES))].round(4)
    order = {name: number for number, name in enumerate(table["respondent"].unique())}
    labels = list(
        table.sort_values("respondent", key=lambda names: names.map(order), kind="stable")["row"].unique()
    )
    names = list(table["panel"].unique())
    longest = min(max(map(len, labels)), 64)
    across = min(len(names), _PANELS_IN_A_ROW)
    down = -(-len(names) // across)
    figure = new_figure(max(1 + 0.065 * longest + 2.3 * across, 8), 0.9 + down * (0.9 + 0.3 * len(labels)))
    figure.suptitle(wrapped(title, 100))
    grid = figure.subplots(down, across, sharey=True, squeeze=False).ravel()
    lowest = min([-0.1, *table.reindex(columns=["rho", "low", beside]).min().dropna()])
    for panel, name in zip(grid, names, strict=False):
        label_rows(panel, labels)
        panel.axvline(0, color=GREY, linestyle="--", linewidth=1, zorder=1)
        panel.set(xlim=(lowest - 0.05, 1.05), xlabel="Rank correlation (rho)", title=wrapped(name, 28))
        for label, values in table[table["panel"] == name].groupby("row", sort=False):
            _row(panel, labels.index(label), values, beside)
    for panel in grid[len(names) :]:
        panel.remove()
    interval = ", with 95% interval" if "low" in table else ""
    handles = [
        Line2D([], [], color=INK, ls="", label=name + interval, **look)
        for scope, (name, look) in _SCOPES.items()
        if scope in set(table["scope"])
    ]
    marker, name = _BESIDE[beside]
    handles.append(Line2D([], [], color="#555555", marker=marker, ls="", label=name))
    figure.legend(handles=handles, loc="outside lower center", ncols=len(handles))
    return figure


def _row(panel: Axes, y: int, values: pd.DataFrame, beside: str) -> None:
    """One row of a panel, with its scopes a little apart."""
    if values["rho"].isna().all():
        panel.text(0.5, y, "undefined", ha="center", va="center", size=8, color="#555555")
        return
    for number, value in enumerate(values.to_dict("records")):
        shade, at = colour(value["respondent"]), y + 0.36 * (number - (len(values) - 1) / 2)
        if "low" in value:
            panel.plot([value["low"], value["high"]], [at, at], color=shade, linewidth=1.2)
        else:
            panel.plot([value[beside], value["rho"]], [at, at], color=GREY, linewidth=0.8, linestyle=":")
        panel.plot(value["rho"], at, color=shade, ms=4.5, **_SCOPES[value["scope"]][1])
        panel.plot(value[beside], at, _BESIDE[beside][0], color="#555555", ms=6, mew=1.3)
