"""Pooling the people whom a logistic mixed model cannot tell apart.

Given what a person was asked, their number of right answers is sufficient for their random intercept, as in the Rasch
model. So people with the same questions and the same total have the same conditional mode, and their counts can be
added up. Thousands of people on a few lists of items then take no more rows than a hundred would. `pooled_glmer` in
mixed.R restores the Laplace approximation of the whole sample.
"""

import numpy as np
import pandas as pd


def pooled(rows: pd.DataFrame, group: str) -> pd.DataFrame:
    """Counts of `right_` out of `all_`, added up over the levels of `group` that are alike. `size_` is their number.

    All other columns are predictors, and no two rows have the same ones. A pool is named after one of its levels.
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
