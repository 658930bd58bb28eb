"""How often two replies agree, asked again and asked another way: in words, as a table and as a figure."""

from collections.abc import Iterator

import pandas as pd
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from asktwice.comprehension.effects import ALPHA
from asktwice.consistency import WAYS
from asktwice.display.style import GREY, INK, colour, label_rows, new_figure, styled
from asktwice.errors import InputError
from asktwice.reporting.baseline import Compared
from asktwice.reporting.exhibits import INTERVALS, Chart, Columns, Table, cells
from asktwice.reporting.wording import Row, p_value, percent, rate, rate_interval

TITLE = "The same answer twice"
_PANELS = dict(zip(WAYS, ("Asked again", "Asked another way"), strict=True))


def rewording(table: pd.DataFrame, most: int) -> Iterator[str]:
    """A sentence or two for each respondent who met several wordings. Of more than `most`, only for the two ends."""
    rows = table.dropna(subset="reworded").sort_values("reworded", ascending=False).to_dict("records")
    if len(rows) > most:
        changed = sum(row["p"] <= ALPHA for row in rows)
        yield f"Rewording clearly changed the answers in {changed} of {len(rows)} cases. These are the two ends."
    yield from map(_in_words, [rows[0], rows[-1]] if len(rows) > most else rows)


def _in_words(row: Row) -> str:
    shares = [
        f"{percent(row[way])} of the time {words}"
        + rate_interval(row, f"{way}_", f"chance {percent(row[f'{way}_chance'])}")
        for way, words in zip(WAYS, ("within a wording", "between wordings"), strict=True)
        if not pd.isna(row[way])
    ]
    text = f"In {row['task']}, two replies of {row['respondent']} agreed {', and '.join(shares)}."
    if pd.isna(row["p"]):
        return text
    changed = "changed" if row["p"] <= ALPHA else "did not clearly change"
    return f"{text} Rewording {changed} the answers more than asking again did ({p_value(row['p'])})."


def consistency(data: Compared) -> Iterator[Table]:
    """The table, unless stability has said as much, which it does for comprehension in one wording."""
    table = data.consistency
    if table["reworded"].isna().all():
        table = table[table["task"] != "comprehension"]
    if table.empty:
        return
    columns: Columns = {
        "Respondent": "respondent",
        "Task": "task",
        "Questions": "questions",
        "Within a wording": lambda row: rate(row, "repeated", "repeated_"),
        "Chance within": lambda row: percent(row["repeated_chance"]),
        "Between wordings": lambda row: rate(row, "reworded", "reworded_"),
        "Chance between": lambda row: percent(row["reworded_chance"]),
        "Test of rewording": lambda row: p_value(row["p"]),
    }
    note = f"{INTERVALS} Replies without an answer are left out. Chance follows from each one's own rates of answers."
    yield Table(
        "How often two replies to a question agreed", cells(table, columns), "consistency.csv", note=note
    )


def figure_of_consistency(data: Compared) -> Iterator[Chart]:
    """The figure, if any question had several wordings."""
    if data.consistency["reworded"].notna().any():
        yield Chart("asked-again-and-reworded", consistency_figure(data.consistency))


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
