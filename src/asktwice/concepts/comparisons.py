"""Many rank correlations between sources, resampled together so that their differences can be tested."""

from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np
import pandas as pd

from asktwice.concepts.dissimilarities import MIN_CONCEPTS, Dissimilarities
from asktwice.stats.dyadic import Spread, corrected, two_way
from asktwice.stats.rank_agreement import PairSpace
from asktwice.stats.resampling import run_draws, stream

ALL, WITHIN = "all", "within categories"
# Draws are made two at a time, in blocks of at most `_BLOCK` such couples. Blocks are smaller for large data.
_BLOCK, _BLOCK_CELLS = 13, 250_000
DICE = 20  # The number of simulated respondents behind `Correlations.chance`.


class SourcePair(NamedTuple):
    """Two sources, and the concepts on which they are compared."""

    first: Dissimilarities
    second: Dissimilarities
    concepts: frozenset[str]


Contrast = tuple[SourcePair, SourcePair]  # The first minus the second, on the same concepts.


def shared_concepts(*sources: Dissimilarities) -> frozenset[str]:
    """The concepts that all these sources have."""
    return frozenset(sources[0].concepts).intersection(*(source.concepts for source in sources[1:]))


class ConceptOrder:
    """A common order for the concepts of several sources, and the scopes in which they are compared.

    The scopes are all pairs, the pairs within categories, and each category. A category is a scope only if it has
    at least four concepts and does not hold all of them.
    """

    def __init__(self, sources: Iterable[Dissimilarities], categories: Mapping[str, str]) -> None:
        sources = list(sources)
        self.concepts = pd.Index(sorted({concept for source in sources for concept in source.concepts}))
        named = pd.Series([categories.get(concept) for concept in self.concepts], dtype=object)
        sizes = named.value_counts()
        kept = sorted(sizes.index[(sizes >= MIN_CONCEPTS) & (sizes < len(named))])
        self.scopes = [
            ALL,
            WITHIN,
            *(f"{name} (category)" if name in (ALL, WITHIN) else name for name in kept),
        ]
        self.space = PairSpace(pd.Index(kept, dtype=object).get_indexer(pd.Index(named)))
        self._positions = {
            concepts: self.space.positions(self.concepts.get_indexer(pd.Index(concepts)))
            for concepts in {source.concepts for source in sources}
        }

    def place(self, source: Dissimilarities, values: np.ndarray) -> np.ndarray:
        """Put one source's (..., pairs) values in the common order, with NaN for the pairs that it lacks."""
        if values.shape[-1] == len(self.space.first):
            return values
        placed = np.full((*values.shape[:-1], len(self.space.first)), np.nan)
        placed[..., self._positions[source.concepts]] = values
        return placed


class Correlations:
    """The rank correlations of some pairs of sources in every scope, and some differences between them.

    A result is a (scopes,) array, or (comparisons, scopes) where several comparisons are asked for.
    """

    def __init__(
        self,
        order: ConceptOrder,
        comparisons: Iterable[SourcePair],
        draws: int,
        seed: int,
        contrasts: Iterable[Contrast] = (),
    ) -> None:
        self.order, self._draws, self._seed = order, draws, seed
        contrasts = list(dict.fromkeys(contrasts))
        every = dict.fromkeys([*comparisons, *(one for contrast in contrasts for one in contrast)])
        self._row = {comparison: row for row, comparison in enumerate(every)}
        self._sources = list(dict.fromkeys(source for one in every for source in (one.first, one.second)))
        sets = list(dict.fromkeys(one.concepts for one in every))
        self._masks = np.array([order.space.among(order.concepts.isin(concepts)) for concepts in sets])
        self._values = np.array([order.place(source, source.values) for source in self._sources])
        index = self._sources.index
        self._table = np.array([(index(a), index(b), sets.index(concepts)) for a, b, concepts in every])
        self._counts = np.array([order.space.counts(self._known(row)) for row in range(len(every))])
        # Standard errors are found for each comparison and then for each contrast, as two rows of the table.
        self._wanted = {wanted: row for row, wanted in enumerate([*every, *contrasts])}
        alone = [(row, -1) for row in range(len(every))]
        self._terms = np.array(alone + [(self._row[a], self._row[b]) for a, b in contrasts])
        self._dice: dict[Dissimilarities, np.ndarray] = {}
        self._chances: dict[SourcePair, np.ndarray] = {}

    def rho(self, comparison: SourcePair) -> np.ndarray:
        """Spearman's rho."""
        return self._estimates[self._row[comparison]]

    def pairs(self, comparison: SourcePair) -> np.ndarray:
        """The number of pairs that both sources have."""
        return self._counts[self._row[comparison]]

    def concepts(self, comparison: SourcePair) -> np.ndarray:
        """The number of concepts compared."""
        return self._concepts[self._row[comparison]]

    def chance(self, comparison: SourcePair) -> np.ndarray:
        """The rho to expect if the two sources were unrelated. It is 0 unless both are choices, and never negative.

        When few of the possible questions are asked, the selection of questions shapes any fit, whatever was
        chosen. Two fits to the same questions are therefore correlated. To measure this, simulated respondents
        ("dice") answer the first source's questions, and the result is their mean rho with the second source.
        """
        first, second, _ = comparison
        if not (first.fit and second.fit):
            return np.zeros(len(self.order.scopes))
        if first not in self._dice:
            self._dice[first] = first.of_dice(DICE, stream(self._seed, "dice", first.source.label))
        if comparison not in self._chances:
            space, (_, other, mask) = self.order.space, self._table[self._row[comparison]]
            table, found = np.array([(0, 1, mask)]), []
            for dice in self._dice[first]:
                both = np.array([self.order.place(first, dice), self._values[other]])
                found.append(
                    space.by_scope(space.correlate(both, table, self._masks), self.pairs(comparison)[None])[0]
                )
            self._chances[comparison] = np.maximum(np.nan_to_num(found).mean(axis=0), 0)
        return self._chances[comparison]

    def p(self, comparison: SourcePair, shuffles: int) -> np.ndarray:
        """The one-sided permutation p of a correlation above `chance`."""
        a, b, _ = self._table[self._row[comparison]]
        random = stream(self._seed, "shuffles", comparison.first.source.label, comparison.second.source.label)
        inside = self.order.concepts.isin(comparison.concepts)
        return self.order.space.permutation_p(
            self._values[a], self._values[b], inside, shuffles, random, self.chance(comparison)
        )

    def spread(self, wanted: Sequence[SourcePair | Contrast]) -> Spread:
        """The standard errors of some correlations or contrasts, allowing for the sampling of concepts and raters."""
        rows = [self._wanted[one] for one in wanted]
        return Spread(self._spread.error[rows], self._spread.freedom[rows])

    def _known(self, row: int) -> np.ndarray:
        a, b, mask = self._table[row]
        return ~np.isnan(self._values[a]) & ~np.isnan(self._values[b]) & self._masks[mask]

    @cached_property
    def _concepts(self) -> np.ndarray:
        space, rows = self.order.space, []
        for one, counts in zip(self._row, self._counts, strict=True):
            groups = space.groups[self.order.concepts.isin(one.concepts)]
            within = np.bincount(groups + 1, minlength=space.count + 1)[1:] * (counts[2:] > 0)
            rows.append([len(groups), within.sum(), *within])
        return np.array(rows)

    @cached_property
    def _estimates(self) -> np.ndarray:
        space = self.order.space
        return space.by_scope(space.correlate(self._values, self._table, self._masks), self._counts)

    @cached_property
    def _spread(self) -> Spread:
        space, (plus, minus) = self.order.space, self._terms.T
        if not self._draws:
            return Spread(*np.full((2, len(plus), len(self.order.scopes)), np.nan))
        other = np.where(minus < 0, plus, minus)
        factors = np.array([space.factors(self._known(row)) for row in range(len(self._table))])
        factors = (factors[plus] + factors[other]) / 2
        # The variance of a difference is about unbiased without the third of the `small_sample_factors`.
        factors[minus >= 0, :, 2] = 1
        counts = self._counts[plus] * ~np.isnan(self._estimates[plus])

        def variances(sums: np.ndarray) -> list[np.ndarray]:
            return [space.variances_by_scope(one, counts) for one in corrected(sums, factors)]

        space.correlate(
            self._values, self._table, self._masks, influence := space.no_influence(len(self._table))
        )
        # Sharing a concept cannot make pairs less alike, so the variance is at least that of independent pairs.
        by_concepts = np.maximum(*variances(space.dyadic_sums(influence, self._terms)))
        drawn, noise = self._resampled()
        by_raters = np.array(
            [_variance(drawn[:, a] - drawn[:, b] if b >= 0 else drawn[:, a]) for a, b in self._terms]
        )
        units = np.array([one.sampled[0].count if one.sampled else np.inf for one in self._sources])
        raters = units[self._table[:, :2]].min(axis=1)
        concepts, strata = self._concepts[plus], np.ones_like(counts)
        strata[:, :2] = np.maximum((concepts[:, 2:] > 0).sum(axis=1, keepdims=True), 1)
        fewest = np.minimum(raters[plus], raters[other])[:, None]
        return two_way(by_concepts, by_raters, variances(noise)[0], concepts - strata, fewest - 1)

    def _resampled(self) -> tuple[np.ndarray, np.ndarray]:
        """Each rho in half-samples of the raters, (draws, comparisons, scopes), and the dyadic sums of their noise."""
        rows = (len(source.sampled[0].labels) for source in self._sources if source.sampled)
        step = min(max(_BLOCK_CELLS // max([self._values.shape[1], *rows]), 1), _BLOCK)
        couples = -(-self._draws // 2)
        sizes = [min(step, couples - start) for start in range(0, couples, step)]
        blocks = run_draws(lambda number: self._block(number, sizes[number]), len(sizes), local=True)
        found, noise = zip(*blocks, strict=True)
        return self.order.space.by_scope(np.concatenate(found), self._counts), np.sum(noise, axis=0) / (
            2 * couples
        )

    def _block(self, number: int, couples: int) -> tuple[np.ndarray, np.ndarray]:
        """One block of draws for `_resampled`, made in couples.

        Subtracting the influence values of a couple's two draws cancels the signal, and leaves twice the noise
        variance of one draw.
        """
        space, values = self.order.space, np.tile(self._values, (2 * couples, 1, 1))
        for row, source in enumerate(self._sources):
            if source.sampled:
                # Seeding by the raters' names gives the same half-samples to sources that share people or features,
                # and to two fits of one source.
                units, estimate = source.sampled
                random = stream(self._seed, "raters", "|".join(units.names) or source.source.label, number)
                values[:, row] = self.order.place(source, estimate(units.draw(random, 2 * couples), None))
        found, noise = [], np.zeros((len(self._terms), space.count + 1, 2))
        for couple in values.reshape(couples, 2, *self._values.shape):
            influence = space.no_influence(len(self._table))
            for draw, sign in zip(couple, (1.0, -1.0), strict=True):
                found.append(space.correlate(draw, self._table, self._masks, influence, sign))
            noise += space.dyadic_sums(influence, self._terms)
        return np.array(found), noise


def _variance(draws: np.ndarray) -> np.ndarray:
    """The variance over the draws in which an estimate is defined, or NaN if fewer than two are."""
    known = (~np.isnan(draws)).sum(axis=0)
    centred = draws - np.nansum(draws, axis=0) / np.maximum(known, 1)
    return np.nansum(centred**2, axis=0) / np.where(known > 1, known - 1, np.nan)
