"""The tests that a psycholinguist would usually run on a simulated study, to set beside ours.

Each takes a row for each respondent and item, with `hits` out of `total`, `level`, `arm`, `item_set` and `respondent`.
"""

import warnings
from collections.abc import Callable

import numpy as np
import pandas as pd
from scipy import stats

from asktwice.stats.glmm import fit_glmm, likelihood_ratio_test

FieldTest = Callable[[pd.DataFrame], float]


def _means(cells: pd.DataFrame, unit: str, by: str = "level") -> pd.DataFrame:
    sums = cells.groupby([unit, by])[["hits", "total"]].sum()
    return (sums["hits"] / sums["total"]).unstack()


def _t_test(means: pd.DataFrame, equal_var: bool = False) -> float:
    with warnings.catch_warnings(action="ignore"):  # Scores that never vary give NaN, which finds nothing.
        if len(both := means.dropna()) > 1:
            return float(stats.ttest_rel(both.iloc[:, 0], both.iloc[:, 1]).pvalue)
        return float(stats.ttest_ind(*(means[name].dropna() for name in means), equal_var=equal_var).pvalue)


def by_items(cells: pd.DataFrame) -> float:
    """The t test over items or sets: paired where they have both levels, and otherwise Welch's."""
    return _t_test(_means(cells, "item_set"))


def by_items_pooled(cells: pd.DataFrame) -> float:
    """Student's t test between items."""
    return _t_test(_means(cells, "item_set"), equal_var=True)


def by_people(cells: pd.DataFrame) -> float:
    """The t test over people: paired where they have both levels, and otherwise Welch's."""
    return _t_test(_means(cells, "respondent"))


def by_people_pooled(cells: pd.DataFrame) -> float:
    """Student's t test between respondents."""
    return _t_test(_means(cells, "respondent"), equal_var=True)


def fisher(cells: pd.DataFrame) -> float:
    """Fisher's exact test of single trials."""
    sums = cells.groupby("level")[["hits", "total"]].sum()
    return float(stats.fisher_exact(np.c_[sums["hits"], sums["total"] - sums["hits"]].astype(int)).pvalue)


def anova(cells: pd.DataFrame) -> float:
    """The repeated-measures ANOVA of models, over items."""
    means = _means(cells, "item_set", "respondent").to_numpy()
    centred, (items, models) = means - means.mean(axis=1, keepdims=True), means.shape
    effects = centred.mean(axis=0)
    ratio = items * np.square(effects).sum() * (items - 1) / np.square(centred - effects).sum()
    return float(stats.f.sf(ratio, models - 1, (models - 1) * (items - 1)))


def two_way(cells: pd.DataFrame) -> float:
    """The t test with errors clustered by items and by people (Cameron, Gelbach and Miller, 2011)."""
    rate, x = (cells["hits"] / cells["total"]).to_numpy(float), cells["level"].to_numpy(float)
    x = x - x.mean()
    slope = x @ rate / (x @ x)
    scores = x * (rate - rate.mean() - slope * x) / (x @ x)
    sums = [np.bincount(pd.factorize(cells[name])[0], scores) for name in ("item_set", "respondent")]
    ways = [np.square(one).sum() * len(one) / (len(one) - 1) for one in sums]
    variance = max(sum(ways) - np.square(scores).sum(), *ways)
    return float(2 * stats.t.sf(abs(slope) / np.sqrt(variance), min(map(len, sums)) - 1))


def _replies(cells: pd.DataFrame) -> pd.DataFrame:
    rows = cells.loc[cells.index.repeat(cells["total"])]
    right = rows.groupby(level=0).cumcount() < rows["hits"]
    centred = {"x": rows["level"].astype(float) - 0.5, "arm": rows["arm"].astype(float) - 0.5}
    return rows.assign(right=right * 1.0, **centred).reset_index(drop=True)


def glmer(formula: str, term: str = "x") -> FieldTest:
    """The Wald test of a term in lme4. In the formula, `x` is the level, and it and `arm` are centred."""

    def test(cells: pd.DataFrame) -> float:
        fit = fit_glmm(f"right ~ {formula}", _replies(cells), counts=True, quick=True)
        return float(fit.coefficient(term)["p"])

    return test


def glmer_of_models(random: str) -> FieldTest:
    """The likelihood-ratio test of model in lme4, with these random effects."""

    def test(cells: pd.DataFrame) -> float:
        rows = _replies(cells)
        fits = (
            fit_glmm(f"right ~ {fixed} + {random}", rows, counts=True, quick=True)
            for fixed in ("1", "respondent")
        )
        return float(likelihood_ratio_test(*fits)["p"])

    return test
