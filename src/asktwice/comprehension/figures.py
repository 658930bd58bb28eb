"""The figures of Study 1. A colour is always a respondent's, and a marker's shape a setting or a condition."""

import math
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from asktwice.comprehension.analysis import OUTCOMES, chance_levels, summarise
from asktwice.comprehension.uncertainty import DRAWS, rate_intervals
from asktwice.data.conditions import without_levels
from asktwice.data.responses import MODEL, ONE_WORD, OPEN, PEOPLE, UNSPECIFIED
from asktwice.display.style import (
    GREY,
    INK,
    chance_line,
    colour,
    label_rows,
    new_figure,
    shortened,
    styled,
    wrapped,
)
from asktwice.stats.cells import in_order

_MARKERS = "oosD^vP<>Xph*"  # The first is for a rate that has no level.
_BINS = np.linspace(-0.024, 1.026, 22)
_PANELS_IN_A_ROW = 4


@styled()
def rates_figure(
    trials: pd.DataFrame, title: str, *, by: str = "setting", draws: int = DRAWS, seed: int = 0
) -> Figure:
    """Each group's accuracy and stability by setting, with 95% intervals: the form of Figures 2 and 3."""
    table = pd.concat(
        rate_intervals(rows, ["group"], draws=draws, seed=seed).assign(level=str(level))
        for level, rows in trials.groupby(by)
    )
    return _two_rates(table.assign(row=table["group"]), trials, title)


@styled()
def overview_figure(
    intervals: pd.DataFrame, samples: Mapping[str, str], trials: pd.DataFrame, title: str
) -> Figure:
    """A row for each model or sample of people, with a mark for each condition. `samples` gives each group's."""
    table = intervals.assign(row=intervals["group"].map(samples), level=_levels(intervals["group"], samples))
    return _two_rates(table, trials, title)


def _two_rates(table: pd.DataFrame, trials: pd.DataFrame, title: str) -> Figure:
    """A panel for each outcome, with the most accurate `row` on top."""
    means = table[table["outcome"] == "accuracy"].groupby("row")["rate"].mean()
    rows, marks = list(means.sort_values(ascending=False, kind="stable").index), _marks(table["level"])
    outcomes = [one for one in OUTCOMES if one in set(table["outcome"])]
    figure = new_figure(9, 1.7 + len(rows) * _row_height(marks) + _legend_height(marks), title)
    panels = figure.subplots(1, len(outcomes), sharey=True, squeeze=False)[0]
    for letter, outcome, panel in zip("AB", outcomes, panels, strict=False):
        panel.set_title(f"{letter}. {outcome.capitalize()}", loc="left")
        _dots(panel, table[table["outcome"] == outcome], rows, marks)
        _rate_axis(panel, outcome, chance_levels(trials))
    _legend(figure, marks, trials)
    return figure


@styled()
def factors_figure(
    means: pd.DataFrame, factors: Sequence[str], samples: Mapping[str, str], trials: pd.DataFrame, title: str
) -> Figure:
    """Cell means with 95% intervals: a panel for each model or sample of people, and a row for each of its cells."""
    means = means.sort_values(list(factors), key=lambda one: one.map(in_order(one).index), kind="stable")
    cells = means[list(factors)].to_numpy()
    table = means[["group", "outcome", "rate", "low", "high"]].assign(
        row=[", ".join(level for level in cell if level != UNSPECIFIED) or UNSPECIFIED for cell in cells],
        sample=means["group"].map(samples),
        level=_levels(means["group"], samples),
    )
    people = set(map(without_levels, trials.loc[trials["agent"] == PEOPLE, "group"].unique()))
    names = sorted(set(table["sample"]), key=lambda name: (name in people, name.casefold()))
    titles, marks = dict(zip(names, shortened(names), strict=True)), _marks(table["level"])
    lines = [
        (outcome, *line)
        for outcome in OUTCOMES
        if outcome in set(table["outcome"])
        for line in _lines(table, names)
    ]
    across, chance = max(len(some) for _, _, some in lines), chance_levels(trials)
    heights = [len(rows) * _row_height(marks) for _, rows, _ in lines]
    figure = new_figure(
        max(7, 2 + 2 * across), 0.8 + sum(heights) + 0.9 * len(lines) + _legend_height(marks), title
    )
    grid = figure.subplots(len(lines), across, sharey="row", height_ratios=heights, squeeze=False)
    for (outcome, rows, some), panels in zip(lines, grid, strict=True):
        for panel, name in zip(panels, some, strict=False):
            panel.set_title(wrapped(titles[name], 24 if across > 2 else 48), loc="left", size=9)
            _dots(panel, table[(table["outcome"] == outcome) & (table["sample"] == name)], rows, marks)
            _rate_axis(panel, outcome, chance)
            panel.set_xticks([0, 0.5, 1])
        for panel in panels[len(some) :]:
            panel.remove()
    figure.supylabel(", ".join(shortened(factors, 24)), size=9)
    _legend(figure, marks, trials)
    return figure


def _lines(table: pd.DataFrame, names: Sequence[str]) -> Iterator[tuple[list[str], list[str]]]:
    """The rows and the samples of each line of panels. Samples share a line only if they have the same cells."""
    alike: dict[tuple[str, ...], list[str]] = {}
    for name in names:
        alike.setdefault(tuple(table.loc[table["sample"] == name, "row"].unique()), []).append(name)
    for rows, some in alike.items():
        for line in np.array_split(np.array(some, dtype=object), math.ceil(len(some) / _PANELS_IN_A_ROW)):
            yield list(rows), list(line)


@styled()
def among_people_figure(trials: pd.DataFrame, title: str, *, draws: int = DRAWS, seed: int = 0) -> Figure:
    """How the individuals of each group of people are spread, above each model's rate with its 95% interval."""
    people = summarise(trials[trials["agent"] == PEOPLE], ["group", "respondent"]).groupby("group")
    models = rate_intervals(trials[trials["agent"] == MODEL], ["group"], draws=draws, seed=seed)
    models = models.assign(row=models["group"], level="")
    rows = list(
        models.query("outcome == 'accuracy'").sort_values("rate", ascending=False, kind="stable")["row"]
    )
    heights = [1.7] * len(people) + ([0.2 + 0.26 * len(rows)] if rows else [])
    figure, chance = new_figure(9, 1.4 + sum(heights), title), chance_levels(trials)
    grid = figure.subplots(len(heights), 2, sharex=True, sharey="row", height_ratios=heights, squeeze=False)
    for panels, outcome in zip(grid.T, OUTCOMES, strict=True):
        for panel, (group, each), label in zip(
            panels, people, shortened(map(str, people.groups)), strict=False
        ):
            panel.hist(
                each[outcome].dropna().round(6), _BINS, color=colour(str(group)), alpha=0.75, ec="white"
            )
            panel.yaxis.get_major_locator().set_params(integer=True)
            chance_line(panel, chance[outcome])
            if outcome == OUTCOMES[0]:
                panel.set_title(f"{label}, n = {len(each)}", loc="left", size=9)
                panel.set_ylabel("Number of people")
        if rows:
            _dots(panels[-1], models[models["outcome"] == outcome], rows, [""])
        _rate_axis(panels[-1], outcome, chance)
    _legend(figure, [""] if rows else [], trials)
    return figure


def _levels(groups: pd.Series, samples: Mapping[str, str]) -> list[str]:
    """What each group's name adds to its sample's, such as "reasoning=on"."""
    return [group.removeprefix(samples[group]).strip()[1:-1] for group in groups]


def _marks(levels: pd.Series) -> list[str]:
    return sorted(in_order(levels), key=lambda level: (level != "", level != OPEN, level != ONE_WORD))


def _look(mark: str, marks: Sequence[str]) -> dict[str, Any]:
    """Every other level has an open marker, which is easier to tell apart than a shape."""
    number = marks.index(mark) + ("" not in marks)
    look = {"marker": _MARKERS[number % len(_MARKERS)], "ms": 5}
    return look | ({"mfc": "white"} if number % 2 and len(marks) > 1 else {})


def _row_height(marks: Sequence[str]) -> float:
    return 0.16 + 0.09 * len(marks)


def _dots(panel: Axes, table: pd.DataFrame, rows: list[str], marks: Sequence[str]) -> None:
    """Each `rate` with its interval, in its `row`. The levels that share a row stand a little apart."""
    label_rows(panel, rows)
    for row, some in table.round(4).groupby("row", sort=False):
        points = sorted(some.to_dict("records"), key=lambda point: marks.index(point["level"]))
        for number, point in enumerate(points):
            y = rows.index(str(row)) + (number - (len(points) - 1) / 2) * 0.7 / len(marks)
            panel.plot([point["low"], point["high"]], [y, y], color=colour(point["group"]), lw=1.2)
            panel.plot(point["rate"], y, color=colour(point["group"]), **_look(point["level"], marks))


def _rate_axis(panel: Axes, outcome: str, chance: Mapping[str, float]) -> None:
    panel.set(xlim=(-0.03, 1.03), xlabel=f"{outcome.capitalize()} (proportion)")
    chance_line(panel, chance[outcome])


def _legend_columns(marks: Sequence[str]) -> int:
    return max(1, 100 // (min(max(map(len, [*marks, "95% interval"])), 48) + 8))


def _legend_height(marks: Sequence[str]) -> float:
    return 0.2 * (len(marks) // _legend_columns(marks))


def _legend(figure: Figure, marks: Sequence[str], trials: pd.DataFrame) -> None:
    """An entry for each level, one for the intervals, and one for the line of chance."""
    named = [mark for mark in marks if mark]
    handles = [
        Line2D([], [], color=INK, ls="", label=label, **_look(mark, marks))
        for mark, label in zip(named, shortened(named), strict=True)
    ]
    handles += [Line2D([], [], color=INK, lw=1.2, label="95% interval")] if marks else []
    chance = "a fair coin" if chance_levels(trials)["accuracy"] == 0.5 else "chance"
    handles.append(Line2D([], [], color=GREY, ls="--", label=chance))
    figure.legend(handles=handles, loc="outside lower center", ncols=_legend_columns(marks))
