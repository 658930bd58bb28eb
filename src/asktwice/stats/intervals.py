"""95% intervals for rates and for squared correlations."""

from functools import lru_cache

import numpy as np
from numpy.typing import ArrayLike
from scipy import special

TAIL = 0.025


def exact_interval(successes: int, trials: int) -> tuple[float, float]:
    """The Clopper-Pearson interval of a proportion."""
    failures = trials - successes
    low = special.betaincinv(successes, failures + 1, TAIL) if successes else 0
    high = special.betaincinv(successes + 1, failures, 1 - TAIL) if failures else 1
    return float(low), float(high)


def unseen_shares(random: np.random.Generator, units: int, draws: int, unseen: float) -> np.ndarray:
    """The weight of a pseudo-observation in each draw of a Bayesian bootstrap, as a share of the total weight.

    A pseudo-observation keeps an interval open at 0% and 100%. It counts as `unseen` observations beside `units`
    real ones, so its share has a Beta(unseen, units) distribution. Evenly spaced quantiles of that are shuffled,
    which adds less simulation error than random draws would.
    """
    return random.permutation(_evenly_spread(unseen, units, draws))


@lru_cache(maxsize=256)
def _evenly_spread(unseen: float, units: int, draws: int) -> np.ndarray:
    return special.betaincinv(unseen, units, (np.arange(draws) + 0.5) / draws)


def bootstrap_interval(
    hits: np.ndarray, total: np.ndarray, random: np.random.Generator, draws: int
) -> tuple[float, float]:
    """The interval of one respondent's rate, from a Bayesian bootstrap of its counts on each unit.

    A pseudo-observation keeps the interval open at 0% and 100%: it scores 0 for the lower bound and 1 for the upper.
    It weighs half a unit, or a whole one where each unit is a single reply, which gives the Clopper-Pearson interval.
    No bound falls when a unit's score rises.
    """
    if len(hits) < 2:
        return np.nan, np.nan
    order = np.lexsort((hits, total))  # So that two respondents with the same scores get the same interval.
    weights = random.standard_exponential((draws, len(hits)))
    unseen = unseen_shares(random, len(hits), draws, 1 if total.max() == 1 else 0.5)
    low = weights @ hits[order] / (weights @ total[order]) * (1 - unseen)
    return float(np.quantile(low, TAIL)), float(np.quantile(low + unseen, 1 - TAIL))


def two_way_interval(hits: np.ndarray, total: np.ndarray, most: int) -> tuple[float, float]:
    """The interval of a group's rate, from (respondents, items or sets) arrays of counts.

    It is Wilson's interval at the effective sample size (Korn and Graubard, 1998), which is capped at `most`. The
    variance is clustered two ways (Cameron, Gelbach and Miller, 2011): that over respondents plus that over items,
    minus that of single cells, which both include. It is never less than either one-way variance.
    """
    if min(hits.shape) < 2:
        return np.nan, np.nan
    rate, dfs = hits.sum() / total.sum(), np.array(hits.shape) - 1
    errors = (hits - rate * total) / total.sum()
    ways = np.array([np.square(errors.sum(axis=axis)).sum() for axis in (1, 0)]) * (dfs + 1) / dfs
    variance = max(ways.sum() - np.square(errors).sum(), *ways)
    size, df = float(most), float(dfs.min())
    if variance > 1e-15:
        size, df = min(rate * (1 - rate) / variance, most), max(variance**2 / (ways**2 / dfs).sum(), df)
    return wilson_interval(rate, size, df)


def wilson_interval(rate: float, size: float, df: float) -> tuple[float, float]:
    """Wilson's interval of a proportion, for an effective sample size that was estimated with these df."""
    pseudo = special.stdtrit(df, 1 - TAIL) ** 2 / size
    centre, half = rate + pseudo / 2, np.sqrt(pseudo * (rate * (1 - rate) + pseudo / 4))
    return float(max((centre - half) / (1 + pseudo), 0)), float(min((centre + half) / (1 + pseudo), 1))


def welch(difference: float, variances: np.ndarray, dfs: np.ndarray) -> dict[str, float]:
    """The interval and test of a difference whose variance is a sum of parts, each with its own df."""
    if not variances.sum() > 1e-14:
        return {"difference": difference, "low": np.nan, "high": np.nan, "p": np.nan}
    se, df = np.sqrt(variances.sum()), variances.sum() ** 2 / (variances**2 / dfs).sum()
    half, p = special.stdtrit(df, 1 - TAIL) * se, 2 * special.stdtr(df, -abs(difference) / se)
    return {"difference": difference, "low": difference - half, "high": difference + half, "p": p}


def expanded_tail(clusters: int) -> float:
    """The tail probability of the expanded percentile interval, which is wider for few clusters (Hesterberg, 2014)."""
    return float(special.ndtr(np.sqrt(clusters / (clusters - 1)) * special.stdtrit(clusters - 1, TAIL)))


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
    half = special.stdtrit(df, 1 - TAIL) * fisher_spread(draws)
    low, high = np.tanh(np.maximum(fisher(estimate) + np.array([-half, half]), 0)) ** 2
    return float(low), float(high)
