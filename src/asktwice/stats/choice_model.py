"""A logistic model of choices among concepts, with terms for response biases.

Each option stands for a pair of concepts. Its utility is minus the pair's Euclidean distance, plus two bias terms:
a preference for the option's word (its "liking"), and a preference for its position. The probabilities of the
options are the softmax of their utilities. A "setting" here is a choice of `Hyperparameters`.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

ROUGH, FINE = 1e-4, 1e-8  # Relative tolerances, for the many fits that are compared and for the one reported.


@dataclass(frozen=True, eq=False)
class Choices:
    """Trials with two or three options each. In every array, the chosen option comes first."""

    concepts: int
    pairs: np.ndarray  # (trials, options, 2): the pair of concepts that each option stands for
    words: np.ndarray  # (trials, options): the concept that each option shows
    places: np.ndarray  # (trials, options): each option's position from 0, or `options` where it is unknown

    def __len__(self) -> int:
        return len(self.words)

    @property
    def options(self) -> int:
        """The number of options in a trial."""
        return self.words.shape[1]

    @property
    def ordered(self) -> np.ndarray:
        """Whether the order of each trial's options is known: (trials,)."""
        return self.places[:, 0] < self.options

    @cached_property
    def questions(self) -> np.ndarray:
        """A number from 0 for each trial, the same for trials that offer the same pairs in any order."""
        return np.unique(np.sort(self.indexed[1], axis=1), axis=0, return_inverse=True)[1].ravel()

    @cached_property
    def indexed(self) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """The `pairs`, `rows` and `slots` that the compiled loss takes."""
        first, second = self.pairs[..., 0], self.pairs[..., 1]
        codes = np.minimum(first, second) * self.concepts + np.maximum(first, second)
        used = np.zeros(self.concepts**2, dtype=bool)
        used[codes] = True
        pairs = np.column_stack(np.divmod(np.flatnonzero(used), self.concepts))
        rows, slots = (np.cumsum(used) - 1)[codes], self.places * self.concepts + self.words
        return (
            np.ascontiguousarray(pairs, dtype=np.uint32),
            np.ascontiguousarray(rows, dtype=np.uint32),
            np.ascontiguousarray(slots, dtype=np.uint32),
        )

    def take(self, trials: np.ndarray) -> "Choices":
        """Only these trials, given as a mask or as positions that may repeat."""
        return Choices(self.concepts, self.pairs[trials], self.words[trials], self.places[trials])


@dataclass(frozen=True)
class Hyperparameters:
    """Which model is fitted: its dimensions, the ridge penalty on its coordinates, and its bias terms."""

    dimensions: int
    penalty: float
    position: bool = False
    liking: bool = False


@dataclass(frozen=True, eq=False)
class ChoiceFit:
    """The fitted parameters, in logits. Terms that the setting leaves out are 0."""

    setting: Hyperparameters
    coordinates: np.ndarray  # (concepts, dimensions)
    liking: np.ndarray  # (concepts,)
    position: np.ndarray  # (options,)
    converged: bool

    def utilities(self, choices: Choices, *, biases: bool = True) -> np.ndarray:
        """Each option's utility, with or without the bias terms: (trials, options)."""
        from asktwice.stats.choice_kernel import SMOOTHING

        pairs, rows, _ = choices.indexed
        gaps = self.coordinates[pairs[:, 0]] - self.coordinates[pairs[:, 1]]
        utilities = -np.sqrt((gaps**2).sum(axis=1) + SMOOTHING)[rows]
        if biases:
            utilities += self.liking[choices.words] + np.append(self.position, 0)[choices.places]
        return utilities

    def answers(self, choices: Choices, random: np.random.Generator) -> Choices:
        """The same trials, with new choices simulated from this model."""
        drawn = self.utilities(choices) + random.gumbel(size=choices.words.shape)
        cells = np.arange(len(choices))[:, None], (-drawn).argsort(axis=1)
        return Choices(choices.concepts, choices.pairs[cells], choices.words[cells], choices.places[cells])

    def losses(self, choices: Choices) -> np.ndarray:
        """Each choice's negative log probability: (trials,)."""
        utilities = self.utilities(choices)
        return np.log1p(np.exp(utilities[:, 1:] - utilities[:, :1]).sum(axis=1))

    def hits(self, choices: Choices, *, biases: bool = True) -> np.ndarray:
        """Whether the likeliest option was the one chosen: (trials,)."""
        utilities = self.utilities(choices, biases=biases)
        return utilities[:, 0] > utilities[:, 1:].max(axis=1)


def fit_choices(
    choices: Choices,
    setting: Hyperparameters,
    random: np.random.Generator,
    *,
    starts: int = 1,
    tolerance: float = ROUGH,
) -> ChoiceFit:
    """Fit the model from random starts. Each is run to a loose tolerance, and only the best to `tolerance`."""
    n = choices.concepts
    points = [
        np.append(random.random(n * setting.dimensions) - 0.5, np.zeros(n + choices.options))
        for _ in range(starts)
    ]
    return _best_fit(choices, setting, points, tolerance)


def refit_choices(choices: Choices, fit: ChoiceFit) -> ChoiceFit:
    """Refit to other trials, starting from `fit`. Do not use this for cross-validation: the start has seen all data."""
    start = np.concatenate([fit.coordinates.ravel(), fit.liking, fit.position])
    return _best_fit(choices, fit.setting, [start], ROUGH)


def _best_fit(
    choices: Choices, setting: Hyperparameters, starts: list[np.ndarray], tolerance: float
) -> ChoiceFit:
    from asktwice.stats.choice_kernel import minimise  # Importing numba takes a while.

    n, size = choices.concepts, choices.concepts * setting.dimensions
    work = np.empty((3, len(choices.indexed[0])))
    data = (*choices.indexed, n, float(setting.penalty), setting.position, setting.liking, work)
    # Losses are rounded, so that the last digit of a logarithm cannot decide between equally good starts.
    x, _, converged = min((minimise(x, data, ROUGH) for x in starts), key=lambda fit: round(fit[1], 4))
    if tolerance < ROUGH:
        x, _, converged = minimise(x, data, tolerance)
    return ChoiceFit(setting, x[:size].reshape(n, -1), x[size : size + n], x[size + n :], converged)
