"""The table of consistency in words, and as a figure."""

from typing import Any

import pandas as pd
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from asktwice.comprehension.effects import ALPHA
from asktwice.consistency import WAYS
from asktwice.display.showing import format_p
from asktwice.display.style import GREY, INK, colour, label_rows, new_figure, styled
from asktwice.errors import InputError

TITLE = "The same answer twice"
_PANELS = dict(zip(WAYS, ("Asked again", "Asked another way"), strict=True))


def in_words(row: dict[Any, Any]) -> str:
    """One row as a sentence or two."""
    shares = [
        f"{row[way]:.0%} of the time {words} (95% interval {row[f'{way}_low']:.0%} to {row[f'{way}_high']:.0%}; "
        f"chance {row[f'{way}_chance']:.0%})"
        for way, words in zip(WAYS, ("within a wording", "between wordings"), strict=True)
        if not pd.isna(row[way])
    ]
    text = f"In {row['task']}, two replies of {row['respondent']} agree {', and '.join(shares)}."
    if pd.isna(row["p"]):
        return text
    changes = "changes" if row["p"] <= ALPHA else "does not clearly change"
    p = f"p {'= ' * (row['p'] >= 0.001)}{format_p(row['p'])}"
    return f"{text} Rewording {changes} the answers more than asking again does ({p})."


@styled()
def consistency_figure(table: pd.DataFrame, title: str = TITLE) -> Figure:
    """A panel for each way of asking twice, with 95% intervals and each respondent's own chance."""
    if table.empty:
        raise InputError("The figure needs a question that someone answered twice, and there is none.")
    ways = [way for way in WAYS if table[way].notna().any()]
    figure = new_figure(3 + 3 * len(ways), 1.7 + 0.35 * len(table), title)
    labels = table["respondent"] + (": " + table["task"] if table["task"].nunique() > 1 else "")
    for way, panel in zip(ways, figure.subplots(1, len(ways), sharey=True, squeeze=False)[0], strict=True):
        panel.set(xlim=(-0.02, 1.02), xlabel="Pairs of replies that agree (proportion)")
        panel.set_title(_PANELS[way], loc="left")
        label_rows(panel, list(labels))
        for y, row in enumerate(table.round(4).to_dict("records")):
            shade = colour(row["respondent"])
            panel.plot(row[f"{way}_chance"], y, "|", color=GREY, ms=14, mew=2)
            panel.plot([row[f"{way}_low"], row[f"{way}_high"]], [y, y], color=shade)
            panel.plot(row[way], y, "o", color=shade)
    marks = [
        Line2D([], [], color=INK, marker="o"),
        Line2D([], [], color=GREY, marker="|", ms=14, mew=2, ls=""),
    ]
    words = ["Observed, with 95% interval", "Chance, at the respondent's own rates of answers"]
    figure.legend(marks, words, loc="outside lower center", ncols=2)
    return figure
