"""The compiled core of rank correlations between dissimilarities: rho, its influence values, and shuffled concepts."""

import numpy as np
from numba import njit


@njit(cache=True, nogil=True)
def _ranks(values: np.ndarray, order: np.ndarray, weights: np.ndarray, out: np.ndarray) -> None:
    """Write each pair's weighted mid-rank into `out`: the mean of the weight below it and of that up to it."""
    total = edge = 0.0
    last = np.nan
    for p in order:
        edge = edge if values[p] == last else total
        out[p], total, last = edge, total + weights[p], values[p]
    last = np.nan
    for p in order[::-1]:
        edge = edge if values[p] == last else total
        out[p], total, last = (out[p] + edge) / 2, total - weights[p], values[p]


@njit(cache=True, nogil=True, error_model="numpy")
def _spearman(a: np.ndarray, b: np.ndarray, by_a: np.ndarray, by_b: np.ndarray, work: np.ndarray) -> float:
    """The rho of the pairs that `by_a` and `by_b` list, each in the order of its own values.

    `work` is (5, pairs), with ones in its last row. Its first two rows are left holding the centred ranks.
    """
    x, y = work[0], work[1]
    _ranks(a, by_a, work[4], x)
    _ranks(b, by_b, work[4], y)
    middle, xy, xx, yy = len(by_a) / 2, 0.0, 0.0, 0.0
    for p in by_a:
        x[p], y[p] = x[p] - middle, y[p] - middle
        xy, xx, yy = xy + x[p] * y[p], xx + x[p] * x[p], yy + y[p] * y[p]
    return xy / np.sqrt(xx * yy)


@njit(cache=True, nogil=True, error_model="numpy")
def _add_influence(
    a: np.ndarray,
    b: np.ndarray,
    by_a: np.ndarray,
    by_b: np.ndarray,
    work: np.ndarray,
    blocks: np.ndarray,
    sign: float,
    out: np.ndarray,
) -> None:
    """Add to `out` each pair's influence value, centred within `blocks`. Call it directly after `_spearman`.

    The influence value is the derivative of rho with respect to the pair's weight. It has two parts: the pair's
    effect on Pearson's r of the ranks, and its effect of raising the rank of every pair above it.
    """
    x, y, value, moved = work[0], work[1], work[2], work[3]
    xy = xx = yy = 0.0
    last = 0
    for p in by_a:
        xy, xx, yy, last = xy + x[p] * y[p], xx + x[p] * x[p], yy + y[p] * y[p], max(last, blocks[p])
    if xx * yy == 0:
        return
    scale = 1 / np.sqrt(xx * yy)
    on_x, on_y = xy * scale / xx, xy * scale / yy
    for p in by_a:
        slope_x, slope_y = scale * y[p] - on_x * x[p], scale * x[p] - on_y * y[p]
        value[p], x[p], y[p] = (slope_x * x[p] + slope_y * y[p]) / 2, slope_x, slope_y
    _ranks(a, by_a, x, moved)
    _ranks(b, by_b, y, x)
    totals, sizes = np.zeros(last + 1), np.zeros(last + 1)
    for p in by_a:
        value[p] -= moved[p] + x[p]
        totals[blocks[p]] += value[p]
        sizes[blocks[p]] += 1
    means = totals / sizes
    for p in by_a:
        out[p] += sign * (value[p] - means[blocks[p]])


@njit(cache=True, nogil=True)
def _keep(order: np.ndarray, used: np.ndarray, out: np.ndarray) -> np.ndarray:
    """The pairs of `order` that are `used`, as a view of `out`. The loop has no branch to mispredict."""
    kept = 0
    for p in order:
        out[kept] = p
        kept += used[p]
    return out[:kept]


@njit(cache=True, nogil=True)
def _by_group(order: np.ndarray, groups: np.ndarray, starts: np.ndarray) -> np.ndarray:
    """`order` sorted stably by group, given where each group starts."""
    out, places = np.empty_like(order), starts.copy()
    for p in order:
        out[places[groups[p]]] = p
        places[groups[p]] += 1
    return out


@njit(cache=True, nogil=True, error_model="numpy")
def correlations(
    values: np.ndarray,
    orders: np.ndarray,
    comparisons: np.ndarray,
    masks: np.ndarray,
    groups: np.ndarray,
    count: int,
    blocks: np.ndarray,
    sign: float,
    influence: np.ndarray,
) -> np.ndarray:
    """Spearman's rho over the pairs that both sides have.

    values, orders: (sources, pairs) dissimilarities, NaN where unknown, and each row's argsort.
    comparisons: (comparisons, 3) indices of two sources and of a row of `masks`, (masks, pairs).
    groups, blocks: (pairs,). A group is numbered below `count`, and `count` itself stands for none.
    influence: (comparisons, 2, pairs), or empty. `sign` times each pair's influence on the rho of its group, and on
    that of all pairs, is added to it.

    The result is (comparisons, count + 1): each group's rho, and then that of all pairs.
    """
    size = values.shape[1]
    out = np.empty((len(comparisons), count + 1))
    used, work, kept = np.empty(size, np.bool_), np.ones((5, size)), np.empty((2, size), np.uint32)
    for c in range(len(comparisons)):
        a, b, mask = values[comparisons[c, 0]], values[comparisons[c, 1]], masks[comparisons[c, 2]]
        for p in range(size):
            used[p] = mask[p] & (a[p] == a[p]) & (b[p] == b[p])
        by_a = _keep(orders[comparisons[c, 0]], used, kept[0])
        by_b = _keep(orders[comparisons[c, 1]], used, kept[1])
        out[c, count] = _spearman(a, b, by_a, by_b, work)
        if len(influence):
            _add_influence(a, b, by_a, by_b, work, blocks, sign, influence[c, 1])
        if count:
            starts = np.zeros(count + 2, np.int64)
            for p in by_a:
                starts[groups[p] + 1] += 1
            starts = np.cumsum(starts)
            in_a, in_b = _by_group(by_a, groups, starts), _by_group(by_b, groups, starts)
            for group in range(count):
                of_a, of_b = in_a[starts[group] : starts[group + 1]], in_b[starts[group] : starts[group + 1]]
                out[c, group] = _spearman(a, b, of_a, of_b, work)
                if len(influence):
                    _add_influence(a, b, of_a, of_b, work, blocks, sign, influence[c, 0])
    return out


@njit(cache=True, nogil=True)
def dyadic_sums(influence: np.ndarray, contrasts: np.ndarray, groups: np.ndarray, count: int) -> np.ndarray:
    """The products of influence values, summed over every two pairs that share a concept, and their summed squares.

    influence: as `correlations` fills it. groups: (concepts,), numbered below `count`, or -1 for none.
    contrasts: (contrasts, 2) rows of `influence`. The second is subtracted from the first, unless it is -1.

    The result is (contrasts, count + 1, 2): for each group, and then for all pairs.
    """
    n = len(groups)
    out, sums = np.zeros((len(contrasts), count + 1, 2)), np.empty((2, n))
    nothing = np.zeros_like(influence[0])
    for c in range(len(contrasts)):
        plus, minus = (
            influence[contrasts[c, 0]],
            influence[contrasts[c, 1]] if contrasts[c, 1] >= 0 else nothing,
        )
        sums[:] = 0
        for side in range(0 if count else 1, 2):
            p = 0
            for i in range(n):
                total = squares = 0.0
                for j in range(i + 1, n):
                    value = np.float64(plus[side, p]) - minus[side, p]
                    sums[side, j] += value
                    total, squares, p = total + value, squares + value * value, p + 1
                if (scope := count if side else groups[i]) >= 0:
                    out[c, scope, 0] += (sums[side, i] + total) ** 2 - squares
                    out[c, scope, 1] += squares
    return out


@njit(cache=True, nogil=True)
def shuffled_products(
    pairs: np.ndarray, scores: np.ndarray, matrix: np.ndarray, orders: np.ndarray
) -> np.ndarray:
    """For each order of the concepts, the sum of `scores` times the reordered `matrix`, and its count of terms.

    pairs: (pairs, 2) concept indices, with their (pairs,) scores.
    matrix: (concepts, concepts), NaN where unknown. orders: (orders, concepts). The result is (orders, 2).
    """
    out = np.empty((len(orders), 2))
    for o in range(len(orders)):
        total, terms = 0.0, 0
        for p in range(len(pairs)):
            other = matrix[orders[o, pairs[p, 0]], orders[o, pairs[p, 1]]]
            total += scores[p] * (other if other == other else 0.0)
            terms += other == other
        out[o, 0], out[o, 1] = total, terms
    return out
