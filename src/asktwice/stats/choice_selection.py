"""Choosing the dimensions, the penalty and the bias terms of a choice model by held-out choices."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property

import numpy as np

from asktwice.stats.choice_model import FINE, ChoiceFit, Choices, Hyperparameters, fit_choices
from asktwice.stats.resampling import stream

FOLDS = 5
DIMENSIONS = (1, 2, 3, 4, 6, 8, 12, 16, 24, 32)
PENALTIES = (3.0, 1.0, 0.3, 0.1, 0.03, 0.01, 0.003)
_FIRST = Hyperparameters(dimensions=6, penalty=0.3)
_MARGIN = 2.0  # A richer setting must raise the held-out log likelihood by this much.
# Word preferences are kept only if the held-out log likelihood also rises by this many standard errors. Of 2, 2.5,
# 3, 3.5 and 4, this is the smallest that gave at most 5% false positives in each of four simulated designs.
_LIKING_ERRORS = 3.0
_ENOUGH = 6000  # Further folds are not scored once this many questions have been held out.
Folds = frozenset[int]


def scored_folds(questions: int) -> int:
    """How many of the folds need to be scored."""
    return min(-(-_ENOUGH * FOLDS // questions), FOLDS)


class ChoiceModel:
    """The choice model that best predicts held-out choices. Each result is computed when it is first used.

    All trials of one question fall in one fold, so a repeated question cannot leak its answer. `name` enters
    the seed: two sources must not share their random starts, or fits to mere noise would resemble each other.
    """

    def __init__(self, choices: Choices, seed: int = 0, name: str = "") -> None:
        self.choices = choices
        self._seed = (seed, name)
        questions = int(choices.questions.max()) + 1
        self._fold = stream(seed, name, "folds").permutation(questions)[choices.questions] % FOLDS
        self._scored = scored_folds(questions)
        self._held = [choices.take(self._fold == fold) for fold in range(FOLDS)]
        self._training: dict[Folds, Choices] = {}
        self._fits: dict[tuple[Hyperparameters, Folds], ChoiceFit] = {}
        self._scores: dict[tuple[Hyperparameters, Folds], np.ndarray] = {}

    @cached_property
    def fit(self) -> ChoiceFit:
        """The chosen setting, fitted to all trials."""
        return self._final(self._select(frozenset()))

    @cached_property
    def plain(self) -> ChoiceFit:
        """The best fit without bias terms. It is `fit` itself if no bias term was selected."""
        if not (self.fit.setting.position or self.fit.setting.liking):
            return self.fit
        return self._final(self._tune(_FIRST, frozenset()))

    @cached_property
    def accuracy(self) -> float:
        """The share of choices predicted in nested cross-validation, where selection never sees the scored fold."""
        return self._nested_accuracy(biases=True)

    @cached_property
    def plain_accuracy(self) -> float:
        """The same share for models without bias terms."""
        return self.accuracy if self.plain is self.fit else self._nested_accuracy(biases=False)

    @cached_property
    def liking_gain(self) -> tuple[float, float]:
        """What a liking for words adds to the held-out log likelihood, and the standard error of that."""
        unliked, liked = self._rivals(frozenset())
        return self._gain(liked, unliked, frozenset())

    @cached_property
    def rival_fits(self) -> tuple[ChoiceFit, ChoiceFit]:
        """The best fits without and with a liking for words, of which `fit` is one."""
        unliked, liked = self._rivals(frozenset())
        return self._final(unliked), self._final(liked)

    @cached_property
    def hits(self) -> np.ndarray:
        """Whether each trial chose the closest pair, by coordinates fitted to the other folds: (trials,)."""
        hits = np.empty(len(self.choices), dtype=bool)
        for fold, held in enumerate(self._held):
            hits[self._fold == fold] = self._without(self.fit.setting, frozenset({fold})).hits(
                held, biases=False
            )
        return hits

    def _nested_accuracy(self, biases: bool) -> float:
        hits = []
        for fold in range(self._scored):
            hidden = frozenset({fold})
            setting = self._select(hidden) if biases else self._tune(_FIRST, hidden)
            hits.append(self._without(setting, hidden).hits(self._held[fold]))
        return float(np.concatenate(hits).mean())

    def _final(self, setting: Hyperparameters) -> ChoiceFit:
        starts = min(max(200_000 // len(self.choices), 2), 20)
        return fit_choices(self.choices, setting, stream(*self._seed, "final"), starts=starts, tolerance=FINE)

    def _select(self, hidden: Folds) -> Hyperparameters:
        """The best hyperparameters, selected without the `hidden` folds.

        Extra dimensions can mimic a liking, since a word that is moved outwards is chosen less. So the models with
        and without a liking are tuned separately. A liking can in turn mimic how central each concept is, and so
        improves the fit a little even where there is none. That is why it must pass a stricter threshold.
        """
        unliked, liked = self._rivals(hidden)
        gain, error = self._gain(liked, unliked, hidden)
        return liked if gain > max(_MARGIN, _LIKING_ERRORS * error) else unliked

    def _rivals(self, hidden: Folds) -> tuple[Hyperparameters, Hyperparameters]:
        """The best hyperparameters without and with a liking.

        Both get a position term if that raises the held-out log likelihood by `_MARGIN` and by one standard error.
        """
        best = self._tune(_FIRST, hidden)
        if self.choices.ordered.any():
            gain, error = self._gain(placed := replace(best, position=True), best, hidden)
            best = self._tune(placed, hidden) if gain > max(_MARGIN, error) else best
        return best, self._tune(replace(_FIRST, position=best.position, liking=True), hidden)

    def _gain(self, richer: Hyperparameters, simpler: Hyperparameters, hidden: Folds) -> tuple[float, float]:
        """The gain in held-out log likelihood, and its standard error over questions."""
        gains = self._losses(simpler, hidden) - self._losses(richer, hidden)
        return float(gains.sum()), float(gains.std() * np.sqrt(len(gains)))

    def _tune(self, setting: Hyperparameters, hidden: Folds) -> Hyperparameters:
        """Optimise the penalty and the number of dimensions in turn, until neither changes."""
        dimensions = [count for count in DIMENSIONS if count < self.choices.concepts]
        setting = replace(setting, dimensions=min(setting.dimensions, dimensions[-1]))
        seen = set()
        while setting not in seen:
            seen.add(setting)
            setting = self._walk([replace(setting, penalty=one) for one in PENALTIES], setting, hidden)
            setting = self._walk([replace(setting, dimensions=one) for one in dimensions], setting, hidden)
        return setting

    def _walk(
        self, ladder: Sequence[Hyperparameters], start: Hyperparameters, hidden: Folds
    ) -> Hyperparameters:
        """A local search from `start` along `ladder`, which runs from the simplest model to the richest.

        A richer model is preferred only if it raises the held-out log likelihood by more than `_MARGIN`.
        """

        def gain_above(rung: int) -> float:
            return self._losses(ladder[rung], hidden).sum() - self._losses(ladder[rung + 1], hidden).sum()

        rung = ladder.index(start)
        while rung > 0 and gain_above(rung - 1) <= _MARGIN:
            rung -= 1
        while rung + 1 < len(ladder) and gain_above(rung) > _MARGIN:
            rung += 1
        return ladder[rung]

    def _losses(self, setting: Hyperparameters, hidden: Folds) -> np.ndarray:
        """The held-out loss of each question in the scored folds, summed over its trials."""
        if (setting, hidden) not in self._scores:
            folds = [fold for fold in range(FOLDS) if fold not in hidden][: self._scored]
            losses = [self._without(setting, hidden | {fold}).losses(self._held[fold]) for fold in folds]
            questions = np.concatenate([self.choices.questions[self._fold == fold] for fold in folds])
            totals = np.bincount(questions, np.concatenate(losses))
            self._scores[setting, hidden] = totals[np.bincount(questions) > 0]
        return self._scores[setting, hidden]

    def _without(self, setting: Hyperparameters, folds: Folds) -> ChoiceFit:
        if folds not in self._training:
            self._training[folds] = self.choices.take(~np.isin(self._fold, list(folds)))
        if (setting, folds) not in self._fits:
            # Fits in one or two dimensions often end in a local optimum.
            starts = 3 if setting.dimensions < 3 else 1
            random = stream(*self._seed, *sorted(folds))
            self._fits[setting, folds] = fit_choices(self._training[folds], setting, random, starts=starts)
        return self._fits[setting, folds]
