"""Plain implementations of the usual tests of dissimilarities, for comparison with ours in the catalogue."""

from collections.abc import Iterator

import numpy as np
from scipy import stats
from scipy.spatial.distance import squareform

_SHUFFLES = 199


def mantel_p(first: np.ndarray, second: np.ndarray, random: np.random.Generator) -> float:
    """The one-sided p of Spearman's rho between two vectors of all pairs, from shuffles of the concepts."""
    a, b = (squareform(stats.rankdata(one)) for one in (first, second))
    orders = (random.permutation(len(a)) for _ in range(_SHUFFLES))
    reached = sum(np.vdot(a, b[order][:, order]) >= np.vdot(a, b) for order in orders)
    return (1 + reached) / (1 + _SHUFFLES)


def difference_tests(matrices: np.ndarray) -> Iterator[tuple[str, float]]:
    """The name and the two-sided p of each test of rho(0, 1) - rho(2, 3), for (4, concepts, concepts) matrices."""
    n = matrices.shape[1]
    first, second = np.triu_indices(n, 1)
    known = ~np.isnan(matrices[:, first, second]).any(axis=0)
    first, second = first[known], second[known]
    values = matrices[:, first, second]
    rho, influence = _correlations(values)
    difference = rho[0] - rho[1]

    z = (np.arctanh(rho[0]) - np.arctanh(rho[1])) / np.sqrt(2 / (len(first) - 3))
    yield "Fisher's z over pairs", 2 * stats.norm.sf(abs(z))

    without = [np.subtract(*_correlations(values[:, (first != i) & (second != i)])[0]) for i in range(n)]
    yield "jackknife over concepts", _t_test(difference, (n - 1) * np.var(without), n - 1)

    own = influence[0] - influence[1]
    sums = np.bincount(first, own, n) + np.bincount(second, own, n)
    dyadic = max((sums**2).sum() - (own**2).sum(), (own**2).sum())
    yield "dyadic variance alone", _t_test(difference, dyadic * n / (n - 3), n - 1)


def _correlations(values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The rho of rows 0 and 1 and of rows 2 and 3, and each pair's influence on them as if the ranks were fixed."""
    scores = stats.zscore(stats.rankdata(values, axis=1), axis=1)
    x, y = scores[::2], scores[1::2]
    rho = (x * y).mean(axis=1)
    return rho, (x * y - rho[:, None] * (x**2 + y**2) / 2) / values.shape[1]


def _t_test(difference: float, variance: float, freedom: int) -> float:
    return float(2 * stats.t.sf(abs(difference) / np.sqrt(variance), freedom))
