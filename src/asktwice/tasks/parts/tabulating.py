"""From a table of replies about concepts to one `Judgements` for each model and each group of people."""

from collections.abc import Iterator, Sequence

import pandas as pd

from asktwice.data.responses import Judgements, Options, Responses
from asktwice.tasks.parts.materials import Materials

_KEPT_IF_KNOWN = ("reply", "status", "ordered", "read_by")


def by_group(replies: pd.DataFrame) -> Iterator[tuple[str, str, pd.DataFrame]]:
    """The name, the agent and the rows of each model and each group of people, in the order first met."""
    for (group, agent), rows in replies.groupby(["group", "agent"], sort=False):
        yield str(group), str(agent), rows


def row_by_row(
    replies: pd.DataFrame, task: str, shown: Sequence[str], variant: str = "", options: Options | None = None
) -> Responses:
    """Judgements with a row for each reply: choices if there are `options`, and otherwise ratings."""
    judged, kind = ("choice", str) if options else ("rating", float)
    columns = ["rater", *shown, judged, *(name for name in _KEPT_IF_KNOWN if name in replies)]
    texts = {name: str for name in columns if name not in (judged, "ordered")}
    table = replies.rename(columns={"value": judged})[["group", "agent", *columns]].astype(
        texts | {judged: kind}
    )
    return Responses(
        judgements=tuple(
            Judgements(group, agent, task, rows[columns].reset_index(drop=True), variant, options)
            for group, agent, rows in by_group(table)
        )
    )


def in_order(matrix: pd.DataFrame, materials: Materials) -> pd.DataFrame:
    """A matrix with its rows in the order of the materials' concepts."""
    rows = [concept for concept in materials.concepts if concept in matrix.index]
    return matrix.loc[rows].rename_axis(index=None, columns=None)
