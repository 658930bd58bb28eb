"""The compiled core of the crowd-kernel fit: its loss, its gradient and an L-BFGS loop.

The optimiser is written out here, and not taken from SciPy, for two reasons. At 30 concepts SciPy's
per-iteration overhead is several times the cost of the loss. And SciPy calls the BLAS, whose last digits
differ between machines, which is enough to send a non-convex fit to another optimum.
"""

import numpy as np
from numba import njit

MU = 0.05
_MEMORY = 8
_BLOCK = 16  # Probabilities multiplied before one logarithm is taken; 16 cannot underflow.


@njit(cache=True, nogil=True, error_model="numpy")
def loss_and_gradient(
    x: np.ndarray, pairs: np.ndarray, rows: np.ndarray, penalty: float, gradient: np.ndarray, work: np.ndarray
) -> float:
    """Summed -log p plus penalty * |x|², with p = (mu + d_loser²) / (2 mu + d_winner² + d_loser²).

    x, gradient: (concepts, dimensions); the gradient is overwritten.
    pairs: (pairs, 2) concept indices, each pair that any triplet needs, once.
    rows: (triplets, 2) indices into `pairs` of anchor-winner and anchor-loser.
    work: (pairs, 2) scratch for each pair's mu + d², and the loss's slope in it.
    """
    dimensions = x.shape[1]
    for p in range(len(pairs)):
        i, j = pairs[p, 0], pairs[p, 1]
        squared = MU
        for k in range(dimensions):
            squared += (x[i, k] - x[j, k]) ** 2
        work[p, 0], work[p, 1] = squared, 0.0
    loss = 0.0
    for start in range(0, len(rows), _BLOCK):
        product = 1.0
        for t in range(start, min(start + _BLOCK, len(rows))):
            near, far = rows[t, 0], rows[t, 1]
            winner, loser = work[near, 0], work[far, 0]
            inverse = 1.0 / ((winner + loser) * loser)
            product *= loser * loser * inverse
            work[near, 1] += loser * inverse
            work[far, 1] -= winner * inverse
        loss -= np.log(product)
    for i in range(len(x)):
        for k in range(dimensions):
            loss += penalty * x[i, k] ** 2
            gradient[i, k] = 2 * penalty * x[i, k]
    for p in range(len(pairs)):
        i, j, slope = pairs[p, 0], pairs[p, 1], 2 * work[p, 1]
        for k in range(dimensions):
            pull = slope * (x[i, k] - x[j, k])
            gradient[i, k] += pull
            gradient[j, k] -= pull
    return loss


@njit(cache=True, nogil=True, inline="always")
def _dot(a: np.ndarray, b: np.ndarray) -> float:
    total = 0.0
    for i in range(len(a)):
        total += a[i] * b[i]
    return total


@njit(cache=True, nogil=True, inline="always")
def _add(target: np.ndarray, scale: float, a: np.ndarray) -> None:
    for i in range(len(a)):
        target[i] += scale * a[i]


@njit(cache=True, nogil=True, error_model="numpy")
def minimise(
    start: np.ndarray, pairs: np.ndarray, rows: np.ndarray, penalty: float, tolerance: float, iterations: int
) -> tuple[np.ndarray, float, bool]:
    """L-BFGS with backtracking (Nocedal & Wright, 2006, algorithms 7.4 and 3.1).

    Stops when three steps running each lower the loss by less than `tolerance` of it.
    Returns the coordinates, the loss, and whether it stopped before `iterations`.
    """
    shape, size = start.shape, start.size
    x, gradient, next_gradient = start.copy().ravel(), np.empty(size), np.empty(size)
    work = np.empty((len(pairs), 2))
    steps, changes = np.zeros((_MEMORY, size)), np.zeros((_MEMORY, size))
    curvature, alpha = np.zeros(_MEMORY), np.zeros(_MEMORY)
    loss = loss_and_gradient(x.reshape(shape), pairs, rows, penalty, gradient.reshape(shape), work)
    stored = small_steps = 0
    scale = 1.0 / max(np.sqrt(_dot(gradient, gradient)), 1e-12)
    for _ in range(iterations):
        direction = -gradient
        oldest = max(stored - _MEMORY, 0)
        for step in range(stored - 1, oldest - 1, -1):
            m = step % _MEMORY
            alpha[m] = _dot(steps[m], direction) / curvature[m]
            _add(direction, -alpha[m], changes[m])
        direction *= scale
        for step in range(oldest, stored):
            m = step % _MEMORY
            _add(direction, alpha[m] - _dot(changes[m], direction) / curvature[m], steps[m])

        slope, length = _dot(gradient, direction), 1.0
        while True:
            moved = x + length * direction
            next_loss = loss_and_gradient(
                moved.reshape(shape), pairs, rows, penalty, next_gradient.reshape(shape), work
            )
            if next_loss <= loss + 1e-4 * length * slope:
                break
            length *= 0.4
            if length < 1e-14:  # No descent is left at this precision.
                return x.reshape(shape), loss, True

        taken, change = moved - x, next_gradient - gradient
        bend = _dot(taken, change)
        if bend > 1e-10 * _dot(change, change):
            m = stored % _MEMORY
            steps[m], changes[m], curvature[m] = taken, change, bend
            scale = bend / _dot(change, change)
            stored += 1
        else:  # The loss curves downwards here, so the stored curvature misleads: forget it and stride out.
            scale, stored = 2 * np.sqrt(_dot(taken, taken) / max(_dot(gradient, gradient), 1e-300)), 0
        small_steps = small_steps + 1 if loss - next_loss <= tolerance * max(loss, 1.0) else 0
        x, loss, gradient, next_gradient = moved, next_loss, next_gradient, gradient
        if small_steps == 3:
            return x.reshape(shape), loss, True
    return x.reshape(shape), loss, False
