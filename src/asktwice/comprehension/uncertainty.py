"""Intervals for accuracy and stability, and for their differences between items. These go beyond the paper."""

from collections.abc import Sequence
from functools import lru_cache

import numpy as np
import pandas as pd

from asktwice.comprehension.analysis import OUTCOMES, common_repetitions, item_table, outcome_cells
from asktwice.data.conditions import ITEM_SET
from asktwice.stats.cells import Cells
from asktwice.stats.intervals import bootstrap_interval, two_way_interval
from asktwice.stats.permutation import PermutationTest
from asktwice.stats.resampling import stream

DRAWS = 2000


def rate_intervals(
    trials: pd.DataFrame,
    by: Sequence[str] = ("group", "setting"),
    *,
    draws: int = DRAWS,
    seed: int = 0,
    repetitions: int = 0,
) -> pd.DataFrame:
    """Each outcome's `rate` out of `n`, with `low` and `high`, for every combination of `by`.

    Intervals are clustered by the trials' column `ITEM_SET`. `repetitions` is passed to `item_table`.
    """
    rows, table = [], item_table(trials, [ITEM_SET], repetitions)
    for outcome in OUTCOMES:
        cells = outcome_cells(table, outcome)
        codes = [cells.groupby(["group", "respondent"]).ngroup(), cells.groupby(ITEM_SET).ngroup()]
        who, unit, hits, total = [column.to_numpy() for column in (*codes, cells["hits"], cells["total"])]
        for key, at in cells.groupby(list(by)).indices.items():
            row, column = (np.unique(code[at], return_inverse=True)[1] for code in (who, unit))
            counts = np.zeros((2, row.max() + 1, column.max() + 1))
            for sums, values in zip(counts, (hits, total), strict=True):
                np.add.at(sums, (row, column), values[at])
            if row.max():
                interval = two_way_interval(counts[0], counts[1], most=len(at))
            else:
                interval = _own_interval(
                    tuple(sorted(zip(*counts[:, 0].tolist(), strict=True))), outcome, draws, seed
                )
            names = key if isinstance(key, tuple) else (key,)
            rows.append((*names, outcome, int(total[at].sum()), hits[at].sum() / total[at].sum(), *interval))
    return pd.DataFrame(rows, columns=[*by, "outcome", "n", "rate", "low", "high"])


@lru_cache(maxsize=4096)
def _own_interval(
    scores: tuple[tuple[float, ...], ...], outcome: str, draws: int, seed: int
) -> tuple[float, float]:
    """One respondent's interval, from its hits and total on each unit. Cached, as many people have equal scores."""
    hits, total = np.transpose(scores)
    return bootstrap_interval(hits, total, stream(seed, outcome), draws)


def between_items(first: pd.DataFrame, second: pd.DataFrame, draws: int, seed: int) -> dict[str, float]:
    """The rate in `second` minus that in `first`, with `low`, `high` and `p` from a permutation test."""
    rows = pd.concat([first.assign(side=0), second.assign(side=1)])
    cells = Cells.of(rows, [ITEM_SET, "person"], ["side"])
    test = PermutationTest(cells, ("side",), [], draws, seed)
    if test.testable:
        return {name: value for name, value in test.difference().items() if name != "p_far"}
    rates = [part["hits"].sum() / part["total"].sum() for part in (first, second)]
    found = {"rate": rates[1], "other_rate": rates[0], "difference": rates[1] - rates[0]}
    return found | dict.fromkeys(("low", "high", "p"), np.nan)


def between_item_sets(
    first: pd.DataFrame, second: pd.DataFrame, names: tuple[str, str], draws: int = DRAWS, seed: int = 0
) -> pd.DataFrame:
    """Each respondent's outcomes on two lists of items, and the second minus the first."""
    both = pd.concat([first.assign(side="first"), second.assign(side="second")])
    both[ITEM_SET] = both["side"] + " " + both[ITEM_SET]
    by = [ITEM_SET, "side"]
    table, rows = item_table(both, by, common_repetitions(item_table(both, by), ["side"])), []
    for outcome in OUTCOMES:
        for respondent, own in outcome_cells(table, outcome).groupby("respondent"):
            if len(sides := [part for _, part in own.groupby("side")]) < 2:
                continue
            found = between_items(sides[0], sides[1], draws, seed)
            row = {"respondent": respondent, "outcome": outcome}
            for name, part, rate in zip(names, sides, ("other_rate", "rate"), strict=True):
                row |= {f"{name}_items": part["item"].nunique(), name: found.pop(rate)}
            rows.append(row | found)
    return pd.DataFrame(rows)
