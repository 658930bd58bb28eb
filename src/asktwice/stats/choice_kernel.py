"""The compiled core of the choice model: its loss and its gradient.

The gradient uses only sums, products, quotients and square roots in a fixed order. IEEE 754 fixes their
results, so a fit takes the same path on every processor, whatever its BLAS or its library of mathematics.
"""

import numpy as np
from numba import njit

from asktwice.stats.lbfgs import descend

SMOOTHING = 0.25  # Added to each squared distance, so that the loss has no corner where two concepts meet.
LIKING_PENALTY = 0.5  # A normal prior with an SD of 1 logit.
POSITION_PENALTY = 0.05


@njit(cache=True, nogil=True, error_model="numpy", inline="always")
def _exp(x: float) -> float:
    """The exponential, as the 1,024th power of a Taylor series. It is good to 11 digits from -100 to 100."""
    y = min(max(x, -300.0), 300.0) * (1 / 1024)
    tail = 1 / 24 + y * (1 / 120 + y * (1 / 720 + y * (1 / 5040 + y * (1 / 40320))))
    power = 1 + y * (1 + y * (1 / 2 + y * (1 / 6 + y * tail)))
    for _ in range(10):
        power *= power
    return power


@njit(cache=True, nogil=True, error_model="numpy")
def _choices(
    rows: np.ndarray,
    slots: np.ndarray,
    closeness: np.ndarray,
    bias: np.ndarray,
    pair_slope: np.ndarray,
    slot_slope: np.ndarray,
) -> float:
    """The summed -log p of the chosen options, which come first in `rows`.

    The gradient with respect to the utilities is added to `pair_slope` and `slot_slope`.
    """
    biased, three = len(bias) > 0, rows.shape[1] == 3
    loss, product = 0.0, 1.0
    for t in range(len(rows)):
        chosen, second = closeness[rows[t, 0]], closeness[rows[t, 1]]
        third = closeness[rows[t, 2]] if three else 0.0
        if biased:
            chosen *= bias[slots[t, 0]]
            second *= bias[slots[t, 1]]
            if three:
                third *= bias[slots[t, 2]]
        inverse = 1.0 / (chosen + second + third)
        second, third = second * inverse, third * inverse
        product *= chosen * inverse
        if product < 1e-100:  # One logarithm serves many trials.
            loss, product = loss - np.log(product), 1.0
        pair_slope[rows[t, 0]] -= second + third
        pair_slope[rows[t, 1]] += second
        if three:
            pair_slope[rows[t, 2]] += third
        if biased:
            slot_slope[slots[t, 0]] -= second + third
            slot_slope[slots[t, 1]] += second
            if three:
                slot_slope[slots[t, 2]] += third
    return loss - np.log(product)


@njit(cache=True, nogil=True, error_model="numpy")
def loss_and_gradient(x: np.ndarray, gradient: np.ndarray, data: tuple) -> float:
    """The summed -log p of the choices plus the ridge penalties. The gradient is overwritten.

    x, gradient: the flattened (concepts, dimensions) coordinates, a liking for each concept, and a term for
    each position. `data` holds these, in order:

    pairs: (pairs, 2) concept indices, each pair that any trial needs, once.
    rows: (trials, options) indices into `pairs`, with the chosen option first.
    slots: (trials, options), position * concepts + word. An unknown position is numbered `options`.
    concepts, penalty, position, liking: the size, the ridge on coordinates, and which terms are fitted.
    work: (3, pairs) scratch.
    """
    pairs, rows, slots, n, penalty, position, liking, work = data
    options = rows.shape[1]
    size = len(x) - n - options
    points, pulls = x[:size].reshape((n, size // n)), gradient[:size].reshape((n, size // n))
    distance, closeness, pair_slope = work[0], work[1], work[2]
    for p in range(len(pairs)):
        i, j, squared = pairs[p, 0], pairs[p, 1], SMOOTHING
        for k in range(points.shape[1]):
            squared += (points[i, k] - points[j, k]) ** 2
        distance[p] = squared
    for p in range(len(pairs)):  # These steps have a loop of their own so that it is vectorised.
        distance[p] = np.sqrt(distance[p])
        closeness[p], pair_slope[p] = _exp(-distance[p]), 0.0

    places = options + 1 if position or liking else 0
    bias, slot_slope = np.empty(places * n), np.zeros(places * n)
    for place in range(places):
        shift = x[size + n + place] if place < options else 0.0
        for word in range(n):
            bias[place * n + word] = _exp(x[size + word] + shift)
    loss = _choices(rows, slots, closeness, bias, pair_slope, slot_slope)

    for i in range(len(x)):
        ridge = penalty if i < size else LIKING_PENALTY if i < size + n else POSITION_PENALTY
        loss += ridge * x[i] ** 2
        gradient[i] = 2 * ridge * x[i]
    for place in range(places):
        for word in range(n):
            if liking:
                gradient[size + word] += slot_slope[place * n + word]
            if position and place < options:
                gradient[size + n + place] += slot_slope[place * n + word]
    for p in range(len(pairs)):
        pair_slope[p] /= distance[p]
    for p in range(len(pairs)):
        i, j, slope = pairs[p, 0], pairs[p, 1], pair_slope[p]
        for k in range(points.shape[1]):
            pull = slope * (points[i, k] - points[j, k])
            pulls[i, k] -= pull
            pulls[j, k] += pull
    return loss


@njit(cache=True, nogil=True, error_model="numpy")
def minimise(start: np.ndarray, data: tuple, tolerance: float) -> tuple[np.ndarray, float, bool]:
    """The parameters that L-BFGS reaches from `start`, their loss, and whether it converged."""
    return descend(loss_and_gradient, data, start, tolerance, 3000)
