"""The figures of Study 1."""

from collections.abc import Mapping, Sequence
from itertools import cycle
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from asktwice.comprehension.analysis import OUTCOMES, chance_levels, summarise
from asktwice.comprehension.uncertainty import DRAWS, rate_intervals
from asktwice.data.responses import MODEL, ONE_WORD, OPEN, PEOPLE
from asktwice.display.style import (
    GREY,
    INK,
    chance_line,
    colour,
    label_rows,
    middle_out,
    new_figure,
    series_colour,
    short,
    styled,
)
from asktwice.stats.cells import in_order

_MARKERS = "osD^vP"
_BINS = np.linspace(-0.024, 1.026, 22)
_PLACE = " place"  # No user's heading begins with a space.
MOST_NAMED = 10  # Groups that get a row, or a line of a legend, at full size.


def _chance_label(trials: pd.DataFrame) -> str:
    return "a fair coin" if chance_levels(trials)["accuracy"] == 0.5 else "chance"


@styled()
def rates_figure(
    trials: pd.DataFrame, title: str, *, by: str = "setting", draws: int = DRAWS, seed: int = 0
) -> Figure:
    """Each group's accuracy and stability by setting, with 95% intervals: the form of Figures 2 and 3."""
    table = pd.concat(
        rate_intervals(rows, ["group"], draws=draws, seed=seed).assign(level=level)
        for level, rows in trials.groupby(by)
    )
    accuracies = trials.groupby("group")["accuracy"].mean()
    groups = list(accuracies.sort_values(ascending=False, kind="stable").index)
    levels = sorted(set(table["level"]), key=lambda level: (level != OPEN, level != ONE_WORD, level))
    offsets = {level: (i - (len(levels) - 1) / 2) * 0.56 / len(levels) for i, level in enumerate(levels)}
    marks: dict[str, Any] = {level: {"marker": marker} for level, marker in zip(levels, cycle(_MARKERS))}
    if len(levels) > 1:
        marks[levels[0]]["mfc"] = "white"
    figure = new_figure(9, 1.8 + 0.45 * len(groups), title)
    for letter, outcome, panel in zip("AB", OUTCOMES, figure.subplots(1, 2, sharey=True), strict=True):
        panel.set(xlim=(-0.02, 1.02), xlabel=f"{outcome.capitalize()} (proportion)")
        panel.set_title(f"{letter}. {outcome.capitalize()}", loc="left")
        label_rows(panel, groups)
        chance_line(panel, chance_levels(trials)[outcome])
        for row in table[table["outcome"] == outcome].round(4).to_dict("records"):
            y, shade = groups.index(row["group"]) + offsets[row["level"]], colour(row["group"])
            panel.plot([row["low"], row["high"]], [y, y], color=shade)
            panel.plot(row["rate"], y, color=shade, **marks[row["level"]])
    handles = [Line2D([], [], color=INK, **marks[level]) for level in levels]
    handles.append(Line2D([], [], color=GREY, ls="--"))
    labels = [*(f"{short(level, 30)}, with 95% interval" for level in levels), _chance_label(trials)]
    figure.legend(handles, labels, loc="outside lower center", ncols=min(len(labels), 4))
    return figure


@styled()
def among_people_figure(trials: pd.DataFrame, title: str) -> Figure:
    """How individual people are spread, with each model's overall rate on the same axis below."""
    each = summarise(trials, ["agent", "group", "respondent"])
    people, models = each[each["agent"] == PEOPLE], each[each["agent"] == MODEL]
    models = models.sort_values("accuracy", ascending=False, kind="stable")
    below = 0.3 * len(models)
    figure = new_figure(9, 3.2 + below, title)
    heights = [2, below + 0.1] if len(models) else [2]
    grid = figure.subplots(len(heights), 2, sharex=True, sharey="row", height_ratios=heights, squeeze=False)
    for panels, outcome in zip(grid.T, OUTCOMES, strict=True):
        for group, rows in people.groupby("group"):
            label, values = f"{short(str(group))}, n = {len(rows)}", rows[outcome].dropna().round(6)
            panels[0].hist(values, _BINS, color=colour(str(group)), alpha=0.75, ec="white", label=label)
        for y, row in enumerate(models.to_dict("records")):
            panels[1].plot(round(row[outcome], 4), y, "o", color=colour(row["group"]))
        for panel in panels:
            chance_line(panel, chance_levels(trials)[outcome])
        panels[-1].set(xlabel=f"{outcome.capitalize()} (proportion)", xlim=(-0.03, 1.03))
    if len(models):
        for panel in grid[1]:
            label_rows(panel, list(models["group"]))
    grid[0, 0].set_ylabel("Number of people")
    figure.legend(*grid[0, 0].get_legend_handles_labels(), loc="outside lower center", ncols=3)
    return figure


@styled()
def overview_figure(
    intervals: pd.DataFrame, samples: Mapping[str, str], trials: pd.DataFrame, title: str
) -> Figure:
    """Two rates with 95% intervals, in a figure that stays small however many groups there are.

    `samples` gives each group's model or sample of people. Those stand best first, with a mark for each condition.
    """
    table = intervals.round(4).assign(sample=intervals["group"].map(samples))
    table["levels"] = [group.removeprefix(samples[group]).strip()[1:-1] for group in table["group"]]
    means = table[table["outcome"] == "accuracy"].groupby("sample")["rate"].mean()
    names, marks = (
        list(means.sort_values(ascending=False, kind="stable").index),
        sorted(set(table["levels"]) - {""}),
    )
    in_rows, chance, outcomes = len(names) <= MOST_NAMED, chance_levels(trials), table["outcome"].unique()
    height = 1.1 + len(names) * (0.2 + 0.03 * min(len(marks), 6)) if in_rows else 3.2
    figure = new_figure(9, height + 0.2 * -(-len(marks) // 4), title)
    shape = (1, len(outcomes)) if in_rows else (len(outcomes), 1)
    panels, handles = figure.subplots(*shape, sharex=True, sharey=True, squeeze=False).ravel(), {}
    for panel, outcome in zip(panels, outcomes, strict=True):
        for row in table[table["outcome"] == outcome].to_dict("records"):
            place, look = float(names.index(row["sample"])), {"color": INK, "marker": "o"}
            if row["levels"]:
                number = marks.index(row["levels"])
                place, look = place + (number - (len(marks) - 1) / 2) * 0.7 / len(marks), _look(number)
            points = [row["low"], row["rate"], row["high"]], [place] * 3
            (handles[row["levels"]],) = panel.plot(
                *points[:: 1 if in_rows else -1], markevery=[1], ms=3.5, lw=1, **look
            )
        if in_rows:
            panel.set(xlim=(-0.02, 1.02), xlabel=outcome.capitalize())
            label_rows(panel, names)
            chance_line(panel, chance[outcome])
        else:
            panel.set(ylim=(-0.03, 1.03), xlim=(-1, len(names)), ylabel=outcome.capitalize())
            panel.axhline(chance[outcome], color=GREY, linestyle="--", linewidth=1)
    if not in_rows:
        labels = [middle_out(name, 22) for name in names]
        panels[-1].set_xticks(range(len(names)), labels, rotation=60, ha="right", rotation_mode="anchor")
        panels[-1].tick_params(axis="x", labelsize=min(7, 450 / len(names)))
    if marks:
        labels = [short(mark, 40) for mark in marks]
        figure.legend(
            [handles[mark] for mark in marks], labels, loc="outside lower center", ncols=4, fontsize=8
        )
    return figure


def _look(number: int) -> dict[str, Any]:
    return {"color": series_colour(number), "marker": _MARKERS[number % len(_MARKERS)]}


@styled()
def factors_figure(means: pd.DataFrame, factors: Sequence[str], trials: pd.DataFrame, title: str) -> Figure:
    """Cell means with 95% intervals. The first factor runs along each panel, and the others divide the axis."""
    first, *rest = factors
    cells = means[[*rest, first]].drop_duplicates()
    cells = cells.sort_values([*rest, first], key=lambda one: one.map(in_order(one).index), ignore_index=True)
    means = means.merge(cells.reset_index(names=_PLACE))
    groups, outcomes = sorted(set(means["group"])), [one for one in OUTCOMES if one in set(means["outcome"])]
    people = set(trials.loc[trials["agent"] == PEOPLE, "group"])
    groups.sort(key=lambda group: group in people)
    named = groups if len(groups) <= MOST_NAMED else [group for group in groups if group in people]
    figure = new_figure(max(9, 0.75 * len(cells)), 1.6 + 2 * len(outcomes), title)
    panels = figure.subplots(len(outcomes), 1, sharex=True, squeeze=False)[:, 0]
    handles = {}
    for panel, outcome in zip(panels, outcomes, strict=True):
        for key, line in means[means["outcome"] == outcome].round(4).groupby(["group", *rest]):
            group, line = str(key[0]), line.sort_values(_PLACE)
            if group not in named:
                (handles["Each model"],) = panel.plot(line[_PLACE], line["rate"], color=GREY, lw=0.6)
                continue
            number = named.index(group)
            x = line[_PLACE] + (number - (len(named) - 1) / 2) * 0.3 / len(named)
            look = _look(number) | ({"color": INK} if {group} == people else {})
            (handles[group],) = panel.plot(x, line["rate"], ms=4, zorder=3, **look)
            panel.vlines(x, line["low"], line["high"], color=look["color"], lw=1, zorder=3)
        chance = panel.axhline(chance_levels(trials)[outcome], color=GREY, linestyle="--", linewidth=1)
        panel.set(
            ylim=(-0.02, 1.02), xlim=(-0.5, len(cells) - 0.5), ylabel=f"{outcome.capitalize()} (proportion)"
        )
    labels = ["\n".join(short(level, 24) for level in row) for row in cells[list(factors)].to_numpy()]
    panels[-1].set_xticks(range(len(cells)), labels)
    panels[-1].set_xlabel(" by ".join(map(short, factors)))
    figure.legend(
        [*handles.values(), chance],
        [*map(short, handles), _chance_label(trials)],
        loc="outside lower center",
        ncols=3,
    )
    return figure
