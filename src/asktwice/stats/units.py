"""Resampling rows of data by the units that are independent of each other."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np


@dataclass(frozen=True, eq=False)
class Units:
    """The independent units by which rows of data are resampled. Samples are returned as a weight for each row.

    name    what a unit is, such as "people"
    labels  each row's unit, numbered from 0
    nested  if set, the labels are strata instead, and the units are the rows within each stratum
    names   the units' names. Data sets with the same names can be given the same draws
    places  each row's index in `names`, where some named units have no rows
    """

    name: str
    labels: np.ndarray
    nested: bool = False
    names: tuple[str, ...] = ()
    places: np.ndarray | None = None

    @cached_property
    def sizes(self) -> np.ndarray:
        """The number of rows with each label."""
        return np.bincount(self.labels)

    @property
    def count(self) -> int:
        """The number of units, or if `nested` their degrees of freedom plus 1. Resampling needs at least 2."""
        return len(self.labels) - len(self.sizes) + 1 if self.nested else len(self.sizes)

    def draw(self, random: np.random.Generator, draws: int) -> np.ndarray:
        """Random half-samples, as (draws, rows) weights of 2 or 0. The units must not be `nested`.

        A mean varies over half-samples as it would over new samples. Unlike bootstrap draws, they all hold the same
        number of distinct units, and so are equally noisy. If the number of units is odd, one unit gets a weight of
        1.
        """
        size, units = len(self.names) or self.count, self.labels if self.places is None else self.places
        weights = np.repeat([2.0, 1.0, 0.0], [size // 2, size % 2, size // 2])
        drawn = random.permuted(np.tile(weights, (draws, 1)), axis=1)
        # Copying whole rows is much faster than picking cells, and a sparse product wants this layout.
        return np.ascontiguousarray(drawn.T).take(units, axis=0).T

    def halves(self, random: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
        """Two random halves of the units."""
        if self.nested:
            first = np.zeros(len(self.labels))
            first[np.lexsort([random.random(len(first)), self.labels])[::2]] = 1
        else:
            first = (random.permutation(self.count) % 2).astype(float)[self.labels]
        return first, 1 - first
