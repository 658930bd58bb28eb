"""Sources' structures at any size: ordered heat maps, and a map with as many labels as fit."""

import unicodedata
from collections.abc import Mapping, Sequence

import matplotlib as mpl
import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.image import AxesImage
from matplotlib.lines import Line2D
from scipy.cluster import hierarchy
from scipy.spatial.distance import squareform

from asktwice.concepts.dissimilarities import Dissimilarities
from asktwice.display.style import GREY, INK, category_colours, new_figure, shortened, styled, wrapped

_LABEL_POINTS = 7
_LINE = 1.15 * _LABEL_POINTS / 72  # A label's height in inches.
_LETTER = 0.62 * _LABEL_POINTS / 72  # A letter's width.
_SIDES = (4.6, 9.0)  # The least and the most inches of a panel.
_MAP_WIDTH = 1.28
_MAPS_IN_A_ROW = 4
_MOST_REORDERED = 500  # Finding the best order of a tree's leaves costs the cube of their number.


@styled()
def structure_figure(found: Dissimilarities, categories: Mapping[str, str], title: str) -> Figure:
    """The two panels side by side. They grow with the number of concepts, and then thin out their labels."""
    side = float(np.clip(len(found.concepts) * _LINE, *_SIDES))
    figure = new_figure(2 * side + 2.6, side + 1.9, title)
    heat, plane = figure.subplots(1, 2)
    shades = category_colours(categories.get(concept, "") for concept in found.concepts)
    colours = {concept: shades.get(categories.get(concept, ""), INK) for concept in found.concepts}
    _heat_map(heat, found, colours, side)
    _map(plane, found, colours, side)
    if shades:
        marks = [
            Line2D([], [], color=shade, marker="o", ls="", label=kind)
            for kind, shade in zip(shortened(shades, 20), shades.values(), strict=True)
        ]
        figure.legend(handles=marks, loc="outside lower center", ncols=len(marks))
    return figure


@styled()
def heat_maps_figure(matrices: Mapping[tuple[str, str], pd.DataFrame], title: str) -> Figure:
    """A heat map for each respondent and method, with the concepts in one order, so that they can be compared."""
    concepts = sorted({concept for matrix in matrices.values() for concept in matrix.index})
    ranks = {
        key: pd.Series(
            squareform(matrix.reindex(index=concepts, columns=concepts), checks=False).round(9)
        ).rank(pct=True)
        for key, matrix in matrices.items()
    }
    order = _similar_together(pd.concat(ranks.values(), axis=1).mean(axis=1), len(concepts))
    side = float(np.clip(len(concepts) * _LINE, 2.2, 3.4))
    step, across = int(np.ceil(len(order) * _LINE / side - 1e-9)), min(len(ranks), _MAPS_IN_A_ROW)
    down = -(-len(ranks) // across)
    figure = new_figure(1.9 + across * (side + 0.1), 0.6 + down * (side + 0.6), title)
    panels = figure.subplots(down, across, sharey=True, squeeze=False).ravel()
    for panel, (key, values), name in zip(
        panels, ranks.items(), shortened([key[0] for key in ranks], 40), strict=False
    ):
        image = _draw_ranks(panel, values, order)
        panel.set_title(f"{name}\n{key[1]}", loc="left", size=8)
        panel.set_xticks([])
        panel.set_yticks(
            range(0, len(order), step),
            shortened([concepts[at] for at in order[::step]], 20),
            size=_LABEL_POINTS,
        )
    for panel in panels[len(ranks) :]:
        panel.remove()
    figure.colorbar(image, ax=panels[: len(ranks)], shrink=0.8 / down, label="Percentile of dissimilarity")
    figure.supxlabel(
        "Columns are in the order of the rows" + (f", of which one in {step} is named" if step > 1 else ""),
        size=9,
    )
    return figure


def _similar_together(ranks: pd.Series, concepts: int) -> np.ndarray:
    """The order of the leaves of a cluster tree, which puts similar concepts side by side."""
    tree = hierarchy.linkage(ranks.fillna(1), "average", optimal_ordering=concepts <= _MOST_REORDERED)
    return hierarchy.leaves_list(tree)


def _draw_ranks(panel: Axes, ranks: pd.Series, order: np.ndarray) -> AxesImage:
    palette = mpl.colormaps["cividis_r"].with_extremes(bad="#EEEEEE")
    panel.tick_params(length=0)
    panel.spines[:].set_visible(False)
    return panel.imshow(
        100 * squareform(ranks, checks=False)[np.ix_(order, order)], cmap=palette, vmin=0, vmax=100
    )


def _heat_map(panel: Axes, found: Dissimilarities, colours: Mapping[str, str], side: float) -> None:
    """Each pair's rank, with the concepts named on both axes."""
    ranks = pd.Series(found.values.round(9)).rank(pct=True)
    order = _similar_together(ranks, len(found.concepts))
    image = _draw_ranks(panel, ranks, order)
    step = int(np.ceil(len(order) * _LINE / side - 1e-9))
    names = [found.concepts[number] for number in order[::step]]
    places, labels = range(0, len(order), step), shortened(names, 20)
    panel.set_xticks(places, labels, rotation=90, size=_LABEL_POINTS)
    panel.set_yticks(places, labels, size=_LABEL_POINTS)
    for ticks in (panel.get_xticklabels(), panel.get_yticklabels()):
        for tick, name in zip(ticks, names, strict=True):
            tick.set_color(colours[name])
    remarks = ["Pairs, with similar concepts side by side"]
    if step > 1:
        remarks.append(f"one concept in {step} is named")
    if ranks.isna().any():
        remarks.append("pale grey is unknown")
    panel.set_title(wrapped("; ".join(remarks), int(side * 13)), loc="left")
    scale = panel.inset_axes((1.02, 0.2, 0.12 / side, 0.6))
    panel.figure.colorbar(image, cax=scale, label="Percentile of dissimilarity")


def _map(panel: Axes, found: Dissimilarities, colours: Mapping[str, str], side: float) -> None:
    points = found.embedding.reindex(columns=["dimension 1", "dimension 2"], fill_value=0.0).to_numpy()
    # The axes have no unit, so the map is centred and scaled to a width of 1, with a margin for the labels.
    points = ((points - (points.max(axis=0) + points.min(axis=0)) / 2) / np.ptp(points, axis=0).max()).round(
        4
    )
    panel.scatter(
        points[:, 0], points[:, 1], s=10, c=[colours[concept] for concept in found.concepts], linewidths=0
    )
    inches = (points / _MAP_WIDTH + 0.5) * side
    labels = shortened(found.concepts, 20)
    places = _label_places(inches, labels, side)
    for number, place in places.items():
        at = (place / side - 0.5) * _MAP_WIDTH
        if np.abs(place[1] - inches[number, 1]) > _LINE / 2:
            panel.plot(*np.transpose([points[number], at]), color=GREY, linewidth=0.4, zorder=0)
        shade, start = colours[found.concepts[number]], "left" if place[0] > inches[number, 0] else "right"
        panel.text(at[0], at[1], labels[number], size=_LABEL_POINTS, color=shade, ha=start, va="center")
    limits = (-_MAP_WIDTH / 2, _MAP_WIDTH / 2)
    panel.set(
        xlim=limits, ylim=limits, xticks=[], yticks=[], xlabel="Dimension 1", ylabel="Dimension 2", aspect=1
    )
    remarks = ["The two widest dimensions"]
    if len(places) < len(labels):
        remarks.append(f"{len(places)} of {len(labels)} names fit")
    if np.isnan(found.values).any():
        remarks.append("unknown pairs take the mean")
    panel.set_title(wrapped("; ".join(remarks), int(side * 13)), loc="left")


def _label_places(points: np.ndarray, labels: Sequence[str], side: float) -> dict[int, np.ndarray]:
    """For each label that fits, the nearest free place to the left or right of its point. All is in inches.

    A label is a box of a centre and two half sizes, which may overlap neither a point nor another label.
    """
    boxes = np.column_stack([points, np.full_like(points, 0.015)])
    steps = [(way, lines) for lines in sorted(range(-14, 15), key=abs) for way in (1, -1)]
    places = {}
    for number, (point, label) in enumerate(zip(points, labels, strict=True)):
        letters = len(label) + sum(unicodedata.east_asian_width(one) in "WF" for one in label)
        half = np.array([letters * _LETTER, _LINE]) / 2
        for way, lines in steps:
            place = point + np.array([way * (0.05 + 0.03 * abs(lines)), lines * _LINE])
            centre = place + np.array([way * half[0], 0])
            inside = (centre > half).all() and (centre < side - half).all()
            if inside and not (np.abs(boxes[:, :2] - centre) < boxes[:, 2:] + half - 1e-6).all(axis=1).any():
                places[number], boxes = place, np.vstack([boxes, [*centre, *half]])
                break
    return places
