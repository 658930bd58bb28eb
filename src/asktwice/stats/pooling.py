"""Pooling the people whom a logistic mixed model cannot tell apart.

Given what a person was asked, their number of right answers is sufficient for their random intercept, as in the Rasch
model. So people with the same questions and the same total have the same conditional mode, and their counts can be
added up. Thousands of people on a few lists of items then take no more rows than a hundred would. `pooled_glmer` in
mixed.R restores the Laplace approximation of the whole sample.
"""

import numpy as np
import pandas as pd


def pooled(rows: pd.DataFrame, group: str) -> pd.DataFrame:
    """Sum `right_` and `all_` over the levels of `group` that have the same questions and the same total score.

    `size_` is the number of levels in a pool, which is named after one of them. All other columns are predictors,
    and each combination of them must occur only once in `rows`.
    """
    others = [name for name in rows if name not in (group, "right_", "all_")]
    level, names = pd.factorize(rows[group], sort=True)
    asked = rows.groupby([*others, "all_"]).ngroup().to_numpy()
    questions = np.split(asked[np.lexsort((asked, level))], np.cumsum(np.bincount(level))[:-1])
    totals = np.bincount(level, rows["right_"])
    firsts: dict[tuple[bytes, float], int] = {}
    pool = np.array(
        [firsts.setdefault((own.tobytes(), totals[number]), number) for number, own in enumerate(questions)]
    )
    grouped = rows.assign(**{group: names[pool[level]]}).groupby([*others, group], as_index=False)
    return grouped.agg(right_=("right_", "sum"), all_=("all_", "sum"), size_=("all_", "size"))
