"""From one source's judgements to the dissimilarities of the rank analysis, with no MDS and no imputation."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np
import pandas as pd
import scipy
from scipy import sparse
from scipy.spatial.distance import pdist, squareform

from asktwice.concepts.choices import Trials, are_people, encode_choices
from asktwice.concepts.undefined import MIN_CONCEPTS as MIN_CONCEPTS
from asktwice.concepts.undefined import why_at_chance, why_undefined
from asktwice.data.responses import FEATURES, RATINGS, TRIPLETS, Judgements
from asktwice.stats.choice_model import ChoiceFit, fit_choices, refit_choices
from asktwice.stats.choice_selection import ChoiceModel
from asktwice.stats.embedding import classical_mds
from asktwice.stats.units import Units

_MAP_DIMENSIONS = 3
# A function from (draws, rows) weights on a source's rows to (draws, pairs) dissimilarities. If it is given a
# generator, a choice model starts from random coordinates, and otherwise from the fit to all trials.
Estimator = Callable[[np.ndarray, np.random.Generator | None], np.ndarray]


@dataclass(frozen=True, eq=False)
class Dissimilarities:
    """How unlike one source finds each pair of its concepts, or why that is undefined."""

    source: Judgements
    concepts: tuple[str, ...] = ()  # in sorted order
    values: np.ndarray = field(default_factory=lambda: np.empty(0))  # (pairs,) as `pdist`; NaN where unknown
    undefined: str = ""  # the reason
    resampling: tuple[Units, Estimator] | None = None  # None where nothing was measured twice
    rated: np.ndarray | None = None  # for ratings: (rows,) each rating's pair
    choices: tuple[Trials, ChoiceModel] | None = None
    fit: ChoiceFit | None = None

    @property
    def sampled(self) -> tuple[Units, Estimator] | None:
        """`resampling`, or None if it resamples replies within pairs. The variance over pairs includes that noise."""
        return None if self.resampling and self.resampling[0].nested else self.resampling

    @cached_property
    def matrix(self) -> pd.DataFrame:
        """Concepts x concepts, with 0 on the diagonal and NaN for unknown pairs. It is empty if undefined."""
        if self.undefined:
            return pd.DataFrame()
        return pd.DataFrame(squareform(self.values), index=list(self.concepts), columns=list(self.concepts))

    @cached_property
    def embedding(self) -> pd.DataFrame:
        """Concepts x dimensions on principal axes, for maps. It is empty if undefined.

        Choices give the fitted coordinates. Other sources give classical MDS in three dimensions, with the mean
        dissimilarity for unknown pairs. No statistic is computed from this embedding.
        """
        if self.undefined:
            return pd.DataFrame()
        dimensions = self.fit.setting.dimensions if self.fit else _MAP_DIMENSIONS
        filled = np.where(np.isnan(self.values), np.nanmean(self.values), self.values)
        points = classical_mds(squareform(filled), dimensions)
        farthest = np.abs(points).round(9).argmax(axis=0)
        points *= np.where(points[farthest, np.arange(points.shape[1])] < 0, -1, 1)
        columns = [f"dimension {number + 1}" for number in range(points.shape[1])]
        return pd.DataFrame(points, index=list(self.concepts), columns=columns)

    def of_dice(self, count: int, random: np.random.Generator) -> np.ndarray:
        """The (count, pairs) dissimilarities of simulated respondents ("dice") who answer this source's questions.

        Each answers by this source's fit with the concepts shuffled, and is fitted with the same hyperparameters.
        So it is as consistent as the source, but knows nothing of which concepts are alike. Purely random answers
        would understate how much the selection of questions shapes the fit of a consistent respondent.
        """
        assert self.choices and self.fit
        choices, fit, found = self.choices[0].choices, self.fit, []
        asked = np.bincount(choices.pairs.ravel(), minlength=choices.concepts)[:, None]
        for _ in range(count):
            # The penalty keeps rarely asked concepts near the origin. Shuffling gives their small coordinates to
            # common concepts, which makes choices noisier, so the points are rescaled.
            points = random.permutation(fit.coordinates)
            scale = np.sqrt((asked * fit.coordinates**2).sum() / max((asked * points**2).sum(), 1e-300))
            loaded = replace(fit, coordinates=scale * points)
            found.append(pdist(fit_choices(loaded.answers(choices, random), fit.setting, random).coordinates))
        return np.array(found)

    def without_bias_terms(self) -> "Dissimilarities":
        """The same choices under the best model without bias terms. Any other source is returned itself."""
        if not (self.choices and self.fit) or self.choices[1].plain is self.fit:
            return self
        return _from_fit(self.source, *self.choices, self.choices[1].plain)


def dissimilarities(source: Judgements, seed: int = 0) -> Dissimilarities:
    """The dissimilarities of one source.

    features   the cosine distance between whole rows of yes and no; a concept with no feature has none
    ratings    1 minus the mean percentile of the pair's ratings, among all the ratings of the source
    choices    the Euclidean distance in the choice model
    vectors    the cosine distance
    """
    if reason := why_undefined(source):
        return Dissimilarities(source, undefined=reason)
    if source.kind == TRIPLETS:
        return _of_choices(source, seed)
    return {RATINGS: _of_ratings, FEATURES: _of_features}.get(source.kind, _of_vectors)(source)


def _people(source: Judgements, raters: np.ndarray) -> Units | None:
    labels, names = pd.factorize(raters, sort=True)
    return Units("people", labels, names=tuple(names)) if are_people(source, labels) else None


def _of_choices(source: Judgements, seed: int) -> Dissimilarities:
    trials = encode_choices(source)
    model = ChoiceModel(trials.choices, seed, source.label)
    if reason := why_at_chance(source, seed):
        return Dissimilarities(source, undefined=reason, choices=(trials, model))
    return _from_fit(source, trials, model, model.fit)


def _from_fit(source: Judgements, trials: Trials, model: ChoiceModel, fit: ChoiceFit) -> Dissimilarities:
    def refit(weights: np.ndarray, random: np.random.Generator | None) -> np.ndarray:
        drawn = trials.choices.take(np.repeat(np.arange(len(weights)), weights.astype(int)))
        again = fit_choices(drawn, fit.setting, random, starts=3) if random else refit_choices(drawn, fit)
        again.coordinates[np.bincount(drawn.pairs.ravel(), minlength=drawn.concepts) == 0] = np.nan
        return pdist(again.coordinates)

    def estimate(weights: np.ndarray, random: np.random.Generator | None) -> np.ndarray:
        return np.array([refit(one, random) for one in weights])

    units = _people(source, trials.raters) or Units("questions", trials.choices.questions)
    values = pdist(fit.coordinates)
    return Dissimilarities(
        source, trials.concepts, values, resampling=(units, estimate), choices=(trials, model), fit=fit
    )


def _of_ratings(source: Judgements) -> Dissimilarities:
    table = source.table
    table = table[table["rating"].notna() & (table["concept1"] != table["concept2"])]
    codes, concepts = pd.factorize(table[["concept1", "concept2"]].to_numpy().ravel(), sort=True)
    n, ratings = len(concepts), table["rating"].to_numpy(dtype=float)
    i, j = np.sort(codes.reshape(-1, 2)).T
    pair, raters = n * i - i * (i + 1) // 2 + j - i - 1, table["rater"].astype(str).to_numpy()
    order = np.lexsort([ratings, pair, pd.factorize(raters, sort=True)[0]])
    # A mean of raw ratings would change order under a monotone change of the scale, so ranks come first.
    pair, ranks, size = pair[order], scipy.stats.rankdata(ratings)[order] - 0.5, n * (n - 1) // 2
    cells = (np.append(pair, size + pair), np.tile(np.arange(len(pair)), 2))
    sums = sparse.csr_array((np.append(ranks, np.ones(len(pair))), cells), shape=(2 * size, len(pair)))

    def estimate(weights: np.ndarray, _: np.random.Generator | None) -> np.ndarray:
        total, count = (sums @ weights.T).reshape(2, size, -1)
        return 1 - (total / np.where(count > 0, count * len(ranks), np.nan)).T

    labels = np.unique(pair, return_inverse=True)[1]
    units = _people(source, raters[order]) or Units("replies within pairs", labels, nested=True)
    resampling = (units, estimate) if units.count > 1 else None
    values = estimate(np.ones((1, len(pair))), None)[0]
    return Dissimilarities(source, tuple(concepts), values, resampling=resampling, rated=pair)


def _of_features(source: Judgements) -> Dissimilarities:
    table = source.table.sort_index()
    has = table.to_numpy(dtype=float) > 0
    names = table.columns.astype(str).to_numpy(dtype=str)
    by_name, used = np.lexsort([*has, names]), np.flatnonzero(has.any(axis=0))
    used = used[np.lexsort(has[:, used])]
    rows = has[:, used].astype(np.float32)
    first, second = np.triu_indices(len(rows), 1)
    cells, columns = first * len(rows) + second, np.ascontiguousarray(rows.T)

    def estimate(weights: np.ndarray, _: np.random.Generator | None) -> np.ndarray:
        # Whole numbers are exact in any BLAS, and one division keeps equal cosines exactly tied.
        shared = np.array(
            [((rows * one) @ columns).take(cells) for one in weights.astype(np.float32)], dtype=float
        )
        own = weights @ columns
        own[own == 0] = np.nan
        return 1 - np.sqrt(shared**2 / (own.take(first, axis=1) * own.take(second, axis=1)))

    units = Units(
        "features", np.arange(len(used)), names=tuple(names[by_name]), places=by_name.argsort()[used]
    )
    resampling = (units, estimate) if units.count > 1 else None
    return Dissimilarities(
        source, tuple(table.index), estimate(np.ones((1, units.count)), None)[0], resampling=resampling
    )


def _of_vectors(source: Judgements) -> Dissimilarities:
    table = source.table.sort_index()
    return Dissimilarities(source, tuple(table.index), pdist(table.to_numpy(dtype=float), "cosine").round(12))
