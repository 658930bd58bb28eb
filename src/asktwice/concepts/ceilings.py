"""Split-half reliabilities of dissimilarities, and the noise ceilings that follow from them."""

from itertools import pairwise

import numpy as np

from asktwice.concepts.comparisons import ConceptOrder, SourcePair
from asktwice.concepts.dissimilarities import Dissimilarities
from asktwice.data.responses import FEATURES, Judgements
from asktwice.stats.resampling import stream

SPLITS = 10
STEADY = 0.3  # Below this, a correlation may be too close to 0 to take its root or its inverse safely.
_MANY_UNITS = 40  # With this many, a random quarter of the units is about a quarter of the data.
Split = tuple[np.ndarray, np.ndarray]  # The (rows,) weights of two parts that share no unit.


class Reliabilities:
    """The reliability of each source in every scope. Results are (scopes,) arrays."""

    def __init__(self, order: ConceptOrder, seed: int) -> None:
        self._order, self._seed = order, seed
        self._halves: dict[Dissimilarities, tuple[np.ndarray, float]] = {}
        self._found: dict[tuple[Dissimilarities, frozenset[str]], np.ndarray] = {}

    def of(self, source: Dissimilarities, concepts: frozenset[str]) -> np.ndarray:
        """The rho to expect between a source and a repeat of it, or NaN where nothing was measured twice.

        It is the mean rho between random halves, stepped up by the Spearman-Brown formula. Each half is
        estimated from scratch, so halves of noise agree near 0. A negative mean is not stepped up.
        """
        if not source.resampling:
            return np.full(len(self._order.scopes), np.nan)
        if source not in self._halves:
            self._halves[source] = self._split(source)
        if (source, concepts) not in self._found:
            halves, step = self._halves[source]
            rho = self._mean_rho(halves, concepts)
            self._found[source, concepts] = np.where(rho > 0, step * rho / (1 + (step - 1) * abs(rho)), rho)
        return self._found[source, concepts]

    def ceiling(self, comparison: SourcePair, pairs: np.ndarray) -> np.ndarray:
        """The noise ceiling: the rho to expect if both sources measured the same structure.

        It is the square root of the product of their reliabilities. An unknown reliability counts as 1, which can
        only raise the ceiling. The ceiling is NaN if both are unknown, or if one is below both `STEADY` and 4 /
        sqrt(`pairs`), and so cannot be told from 0. It is also NaN for two sources that judged mostly the same
        features, because their sampling errors are not independent.
        """
        if _share_features(comparison.first.source, comparison.second.source):
            return np.full(len(pairs), np.nan)
        both = np.array(
            [self.of(source, comparison.concepts) for source in (comparison.first, comparison.second)]
        )
        least = np.minimum(STEADY, 4 / np.sqrt(np.maximum(pairs, 1)))
        missing = np.isnan(both).all(axis=0) | (both < least).any(axis=0)
        return np.where(missing, np.nan, np.sqrt(np.nanprod(both.clip(0, 1), axis=0)))

    def _split(self, source: Dissimilarities) -> tuple[np.ndarray, float]:
        """The dissimilarities of random halves, (2 * SPLITS, pairs), and the factor for the Spearman-Brown formula.

        The factor is the error variance of a half over that of the whole, which is 2 for a plain mean.
        """
        assert source.resampling
        units, estimate = source.resampling
        random = stream(self._seed, "halves", source.source.label)

        def estimates(splits: list[Split]) -> np.ndarray:
            return self._order.place(source, estimate(np.concatenate(splits), random))

        splits = [units.halves(random) for _ in range(SPLITS)]
        halves, step = estimates(splits), 2.0
        if source.rated is not None:
            step = _noise_ratio(source.rated, splits)
        elif source.fit and units.count >= _MANY_UNITS:
            # A fit to nearly noise-free choices improves faster than a mean does. Quarters show how fast.
            quarters = estimates([(a * c, b * d) for (a, b), (c, d) in pairwise(splits[:5])])
            half, quarter = (
                self._mean_rho(parts, frozenset(source.concepts))[0] for parts in (halves, quarters)
            )
            if STEADY <= quarter < half < 1:
                step = float(np.clip((1 / quarter - 1) / (1 / half - 1), 2, 4))
        return halves, step

    def _mean_rho(self, parts: np.ndarray, concepts: frozenset[str]) -> np.ndarray:
        """The mean rho of rows 0 and 1, 2 and 3 and so on of `parts`, on these concepts."""
        space = self._order.space
        mask, known = space.among(self._order.concepts.isin(concepts)), ~np.isnan(parts)
        table = np.array([(first, first + 1, 0) for first in range(0, len(parts), 2)])
        counts = np.array([space.counts(known[a] & known[b] & mask) for a, b, _ in table])
        rho = space.by_scope(space.correlate(parts, table, mask[None]), counts)
        defined = (~np.isnan(rho)).sum(axis=0)
        return np.nansum(rho, axis=0) / np.where(defined > 0, defined, np.nan)


def _share_features(first: Judgements, second: Judgements) -> bool:
    if not first.kind == second.kind == FEATURES:
        return False
    names = [set(source.table.columns) for source in (first, second)]
    return len(names[0] & names[1]) > min(map(len, names)) / 2


def _noise_ratio(rated: np.ndarray, splits: list[Split]) -> float:
    """The error variance of half the ratings over that of all, given that a mean's variance is 1 over its count.

    With few ratings for each pair, this is well below 2.
    """
    whole = np.bincount(rated)
    counts = np.hstack([[np.bincount(rated, half) for half in split] for split in splits])
    in_both = counts[:, (counts > 0).all(axis=0)]
    return float((1 / in_both).mean() / (1 / whole[whole > 0]).mean()) if in_both.size else 2.0
