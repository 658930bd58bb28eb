"""95% intervals for rates and for squared correlations."""

from functools import lru_cache

import numpy as np
from numpy.typing import ArrayLike
from scipy import special, stats

TAIL = 0.025


def exact_interval(successes: int, trials: int) -> tuple[float, float]:
    """The Clopper-Pearson interval of a proportion."""
    low, high = stats.binomtest(successes, trials).proportion_ci(1 - 2 * TAIL, "exact")
    return float(low), float(high)


def unseen_shares(random: np.random.Generator, units: int, draws: int, unseen: float = 1) -> np.ndarray:
    """The weight of an `unseen` unit, or part of one, beside `units` others in each draw of a Bayesian bootstrap."""
    return random.permutation(_evenly_spread(unseen, units, draws))


@lru_cache(maxsize=256)
def _evenly_spread(unseen: float, units: int, draws: int) -> np.ndarray:
    return special.betaincinv(unseen, units, (np.arange(draws) + 0.5) / draws)


def with_unseen(
    rates: np.ndarray, unseen: np.ndarray, tail: float = TAIL, less: ArrayLike = 0
) -> tuple[float, float]:
    """An interval from draws of a rate, after subtracting `less` from each.

    The lower bound adds an unseen unit that scores 0, and the upper bound one that scores 1. For units that score only
    0 or 1 this is the Clopper-Pearson interval. Since a draw never falls when a unit's score rises, nor does a bound.
    """
    low = rates * (1 - unseen) - np.asarray(less)
    return float(np.quantile(low, tail)), float(np.quantile(low + unseen, 1 - tail))


def mean_difference(a: np.ndarray, b: np.ndarray) -> dict[str, float]:
    """Welch's `difference` of two means, with `low`, `high` and `p`; those are NaN if nothing varies."""
    difference = float(a.mean() - b.mean())
    parts = np.array([x.var(ddof=1) / len(x) if len(x) > 1 else np.nan for x in (a, b)])
    return welch(difference, parts, np.array([len(a) - 1, len(b) - 1]))


def welch(difference: float, variances: np.ndarray, dfs: np.ndarray) -> dict[str, float]:
    """The interval and test of a difference whose variance is a sum of parts, each with its own df."""
    if not variances.sum() > 1e-14:
        return {"difference": difference, "low": np.nan, "high": np.nan, "p": np.nan}
    se, df = np.sqrt(variances.sum()), variances.sum() ** 2 / (variances**2 / dfs).sum()
    half, p = stats.t.ppf(1 - TAIL, df) * se, 2 * stats.t.sf(abs(difference) / se, df)
    return {"difference": difference, "low": difference - half, "high": difference + half, "p": p}


def expanded_tail(clusters: int) -> float:
    """The tail of a percentile interval, narrowed for the small number of clusters (Hesterberg, 2014)."""
    return float(stats.norm.cdf(np.sqrt(clusters / (clusters - 1)) * stats.t.ppf(TAIL, clusters - 1)))


def expanded_interval(draws: np.ndarray, clusters: int) -> tuple[float, float]:
    """Percentiles of bootstrap draws at the `expanded_tail`."""
    draws = draws[np.isfinite(draws)]
    if clusters < 2 or not len(draws):
        return float("nan"), float("nan")
    tail = expanded_tail(clusters)
    low, high = np.quantile(draws, [tail, 1 - tail])
    return float(low), float(high)


def fisher(r2: ArrayLike) -> np.ndarray:
    """Fisher's z of the correlation whose square is given."""
    return np.arctanh(np.sqrt(np.clip(np.asarray(r2, dtype=float), 0, 1 - 1e-12)))


def fisher_spread(draws: np.ndarray) -> float:
    """The standard deviation of draws of r², on Fisher's scale. Undefined draws are left out."""
    defined = fisher(draws[np.isfinite(draws)])
    return float(defined.std(ddof=1)) if len(defined) > 1 else float("nan")


def r2_interval(estimate: float, draws: np.ndarray, df: float = np.inf) -> tuple[float, float]:
    """The estimate plus and minus t times the spread of its draws, on Fisher's scale.

    A resampled data set is noisier than the real one, so draws of r² lie below the estimate and their
    percentiles would miss. Only their spread is used.
    """
    half = stats.t.ppf(1 - TAIL, df) * fisher_spread(draws)
    low, high = np.tanh(np.maximum(fisher(estimate) + np.array([-half, half]), 0)) ** 2
    return float(low), float(high)
