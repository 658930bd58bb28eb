"""The compiled L-BFGS loop that fits the crowd kernel and the choice model.

The optimiser is written out here, and not taken from SciPy, for two reasons. At 30 concepts SciPy's
per-iteration overhead is several times the cost of the loss. And SciPy calls the BLAS, whose last digits
differ between machines, which is enough to send a non-convex fit to another optimum.

Numba's cache does not notice edits to this file from its callers, so delete `__pycache__` after one.
"""

from collections.abc import Callable
from typing import Any

import numpy as np
from numba import njit

_MEMORY = 8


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


@njit(inline="always")  # Numba can cache a caller only if the objective is known when it compiles.
def descend(
    objective: Callable[..., float], data: Any, start: np.ndarray, tolerance: float, iterations: int
) -> tuple[np.ndarray, float, bool]:
    """L-BFGS with backtracking (Nocedal & Wright, 2006, algorithms 7.4 and 3.1), from a flat `start`.

    `objective(x, gradient, data)` returns the loss and overwrites the gradient. The loop stops when three
    steps running each lower the loss by less than `tolerance` of it. It returns the parameters, the loss,
    and whether it stopped before `iterations`.
    """
    size = start.size
    x, gradient, next_gradient = start.copy(), np.empty(size), np.empty(size)
    steps, changes = np.zeros((_MEMORY, size)), np.zeros((_MEMORY, size))
    curvature, alpha = np.zeros(_MEMORY), np.zeros(_MEMORY)
    loss = objective(x, gradient, data)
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
            next_loss = objective(moved, next_gradient, data)
            if next_loss <= loss + 1e-4 * length * slope:
                break
            length *= 0.4
            if length < 1e-14:  # No descent is left at this precision.
                return x, loss, True

        taken, change = moved - x, next_gradient - gradient
        bend = _dot(taken, change)
        if bend > 1e-10 * _dot(change, change):
            m = stored % _MEMORY
            steps[m], changes[m], curvature[m] = taken, change, bend
            scale = bend / _dot(change, change)
            stored += 1
        else:  # Negative curvature: discard the stored updates, and try a step twice as long.
            scale, stored = 2 * np.sqrt(_dot(taken, taken) / max(_dot(gradient, gradient), 1e-300)), 0
        small_steps = small_steps + 1 if loss - next_loss <= tolerance * max(loss, 1.0) else 0
        x, loss, gradient, next_gradient = moved, next_loss, next_gradient, gradient
        if small_steps == 3:
            return x, loss, True
    return x, loss, False
