"""The symmetric Procrustes correlation (Gower, 1975) and its permutation test, as `vegan::protest`."""

from dataclasses import dataclass

import numpy as np

from asktwice.errors import InputError
from asktwice.stats.resampling import orders_within

PERMUTATIONS = 9999
_FLOOR_SHUFFLES = 999
_BATCH_CELLS = 100_000  # Keeps a batch of permuted matrices in the processor's cache.


def standardise(points: np.ndarray) -> np.ndarray:
    """Centre (points, dimensions) and scale to a unit sum of squares; NaN if all the points coincide."""
    points = np.asarray(points, dtype=float)
    centred = points - points.mean(axis=0)
    size = np.sqrt((centred**2).sum())
    return centred / size if size > 1e-12 * np.abs(points).max() else np.full_like(centred, np.nan)


def procrustes_r2(a: np.ndarray, b: np.ndarray) -> float:
    """The variance that two configurations share after shifting, scaling and rotating: 1 - protest's `ss`."""
    if len(a) != len(b):
        raise InputError(f"Procrustes needs the same points twice, but got {len(a)} and {len(b)}.")
    cross = standardise(a).T @ standardise(b)
    if np.isnan(cross).any():
        return float("nan")
    return min(float(np.linalg.svd(cross, compute_uv=False).sum() ** 2), 1.0)


@dataclass(frozen=True)
class ProcrustesTest:
    """An r², its permutation `p`, and its `floor`, which is the mean r² of up to 999 shuffles of the labels."""

    r2: float
    p: float
    floor: float


def procrustes_test(
    a: np.ndarray,
    b: np.ndarray,
    permutations: int = PERMUTATIONS,
    *,
    seed: int = 0,
    strata: np.ndarray | None = None,
) -> ProcrustesTest:
    """Shuffle the rows of one side, within `strata` if given. The smallest p is 1 / (permutations + 1)."""
    r2 = procrustes_r2(a, b)
    if np.isnan(r2):
        return ProcrustesTest(r2, r2, r2)
    strata = np.zeros(len(a)) if strata is None else np.asarray(strata)
    orders = orders_within(strata, permutations + 1, np.random.default_rng(seed))
    a, b = _principal(standardise(a)), _principal(standardise(b))
    first = _correlations(a, b, orders[: _FLOOR_SHUFFLES + 1])
    reached = first[0] - 1e-7
    r = np.concatenate([first, _correlations(a, b, orders[_FLOOR_SHUFFLES + 1 :], reached)])
    return ProcrustesTest(r2, float(np.mean(r >= reached)), float(np.mean(first[1:] ** 2)))


def _principal(points: np.ndarray) -> np.ndarray:
    """The same configuration, rotated so that it needs only as many columns as its rank."""
    left, lengths, _ = np.linalg.svd(points, full_matrices=False)
    return (left * lengths)[:, lengths > 1e-10]


def _correlations(a: np.ndarray, b: np.ndarray, orders: np.ndarray, at_least: float = 0.0) -> np.ndarray:
    """Each order's r, the sum of the singular values of a'b; or an upper bound, where that is below `at_least`.

    The bound is the sum of the rows' lengths. It spares most decompositions, and leaves p exact.
    """
    a, b = (a, b) if a.shape[1] <= b.shape[1] else (b, a)
    batch, r = max(_BATCH_CELLS // b.size, 1), np.empty(len(orders))
    for start in range(0, len(orders), batch):
        cross = a.T @ b[orders[start : start + batch]]
        bounds = np.sqrt((cross**2).sum(axis=2)).sum(axis=1)
        unsure = bounds >= at_least
        # Roots of symmetric eigenvalues are faster than an SVD, and good to 1e-8.
        gram = cross[unsure] @ cross[unsure].transpose(0, 2, 1)
        bounds[unsure] = np.sqrt(np.linalg.eigvalsh(gram).clip(min=0)).sum(axis=1)
        r[start : start + batch] = bounds
    return r
