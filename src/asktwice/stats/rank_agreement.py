"""Rank correlations between dissimilarities, over all pairs of concepts and within groups of concepts."""

import numpy as np
import scipy

from asktwice.stats.dyadic import small_sample_factors
from asktwice.stats.resampling import orders_within

MIN_PAIRS = 6  # Four concepts have this many.
_NO_INFLUENCE = np.empty((0, 2, 0), dtype=np.float32)


class PairSpace:
    """The pairs of some concepts, in the order of `scipy.spatial.distance.pdist`.

    `groups` is (concepts,): each concept's group from 0, or -1 for none. Results have one column for each
    scope: all pairs, then the pairs within groups pooled, then each group.
    """

    def __init__(self, groups: np.ndarray) -> None:
        self.groups, self.count = groups, int(groups.max(initial=-1)) + 1
        self.first, self.second = np.triu_indices(len(groups), 1)
        within = (groups[self.first] == groups[self.second]) & (groups[self.first] >= 0)
        self.pair_groups = np.where(within, groups[self.first], self.count)
        self._strata = np.where(groups < 0, self.count, groups)
        sides = np.sort([self._strata[self.first], self._strata[self.second]], axis=0)
        self._blocks = sides[0] * (self.count + 1) + sides[1]

    def positions(self, concepts: np.ndarray) -> np.ndarray:
        """Where the pairs of these concepts, given in rising order, stand among all pairs."""
        i, j = (concepts[side] for side in np.triu_indices(len(concepts), 1))
        return len(self.groups) * i - i * (i + 1) // 2 + j - i - 1

    def among(self, concepts: np.ndarray) -> np.ndarray:
        """The mask of the pairs that lie within a mask of concepts."""
        return concepts[self.first] & concepts[self.second]

    def counts(self, known: np.ndarray) -> np.ndarray:
        """The number of `known` pairs in each scope. A group with too few for a correlation has 0."""
        within = np.bincount(self.pair_groups[known], minlength=self.count + 1)[:-1]
        within[within < MIN_PAIRS] = 0
        return np.array([known.sum(), within.sum(), *within])

    def correlate(
        self,
        values: np.ndarray,
        comparisons: np.ndarray,
        masks: np.ndarray,
        influence: np.ndarray = _NO_INFLUENCE,
        sign: float = 1.0,
    ) -> np.ndarray:
        """Spearman's rho in each group and over all pairs, as `rank_kernel.correlations` gives it."""
        from asktwice.stats.rank_kernel import correlations  # Importing numba takes a while.

        # NumPy sorts much faster without NaN. A stable sort would be slower, and ties share their rank anyway.
        orders = np.where(np.isnan(values), np.inf, values).argsort(axis=-1).astype(np.uint32)
        return correlations(
            values, orders, comparisons, masks, self.pair_groups, self.count, self._blocks, sign, influence
        )

    def no_influence(self, comparisons: int) -> np.ndarray:
        """An array of zeros for `correlate` to add influence values to."""
        return np.zeros((comparisons, 2, len(self.first)), dtype=np.float32)

    def dyadic_sums(self, influence: np.ndarray, contrasts: np.ndarray) -> np.ndarray:
        """The variances of correlations or their differences, as `rank_kernel.dyadic_sums` gives them."""
        from asktwice.stats.rank_kernel import dyadic_sums

        return dyadic_sums(influence, contrasts, self.groups, self.count)

    def factors(self, known: np.ndarray) -> np.ndarray:
        """The small-sample factors of `dyadic_sums` for these `known` pairs: (groups + 1, 3)."""
        found = small_sample_factors(self.first[known], self.second[known], self._strata)
        return np.vstack([found[: self.count], found[-1]])

    def variances_by_scope(self, found: np.ndarray, counts: np.ndarray) -> np.ndarray:
        """Convert (rows, groups + 1) variances to the scopes of `by_scope`, including that of the pooled mean."""
        shares = counts[:, 2:] / np.maximum(counts[:, 2:].sum(axis=1, keepdims=True), 1)
        return np.column_stack([found[:, -1], (shares**2 * found[:, :-1]).sum(axis=1), found[:, :-1]])

    def by_scope(self, found: np.ndarray, counts: np.ndarray) -> np.ndarray:
        """Results of `correlate` as (..., comparisons, scopes), given the (comparisons, scopes) `counts` of pairs.

        The pooled scope is the mean over the groups, each weighted by its count.
        """
        within = found[..., :-1]
        shares = np.where(np.isnan(within), 0, counts[:, 2:])
        total = shares.sum(axis=-1, keepdims=True)
        pooled = np.nansum(shares * within, axis=-1, keepdims=True) / np.where(total > 0, total, np.nan)
        return np.where(
            counts >= MIN_PAIRS, np.concatenate([found[..., -1:], pooled, within], axis=-1), np.nan
        )

    def permutation_p(
        self,
        a: np.ndarray,
        b: np.ndarray,
        concepts: np.ndarray,
        shuffles: int,
        random: np.random.Generator,
        chance: np.ndarray | float = 0.0,
    ) -> np.ndarray:
        """The one-sided p of a correlation above `chance` in each scope, from shuffles of the concepts of `b`.

        `a` and `b` are (pairs,), and `concepts` is the mask of the concepts compared. For the scopes within groups,
        concepts are shuffled only within their group. The same goes for the scope of all pairs, if `a` or `b` has
        no value for any pair between groups. The null distribution is shifted from 0 to `chance`, which is
        (scopes,).
        """
        inside, within = self.among(concepts), self.pair_groups < self.count
        spanning = all((inside & ~within & ~np.isnan(side)).any() for side in (a, b))
        grouped = orders_within(np.where(concepts, self.groups, -2), shuffles + 1, random)
        free = orders_within(concepts, shuffles + 1, random) if spanning else grouped
        counts = self.counts(inside & ~np.isnan(a) & ~np.isnan(b))[2:]
        sums = np.zeros((self.count + 2, shuffles + 1, 2))
        sums[0] = self._products(a, b, inside, free)
        for group in np.flatnonzero(counts):
            sums[group + 2] = self._products(a, b, inside & (self.pair_groups == group), grouped)
        sums[1] = sums[2:].sum(axis=0)
        sums[:, 0, 0] -= chance * sums[:, 0, 1]
        statistics = sums[..., 0] / np.sqrt(np.maximum(sums[..., 1], 1))
        return (statistics >= statistics[:, :1] - 1e-9).mean(axis=1)

    def _products(self, a: np.ndarray, b: np.ndarray, scope: np.ndarray, orders: np.ndarray) -> np.ndarray:
        from asktwice.stats.rank_kernel import shuffled_products

        in_a, in_b = scope & ~np.isnan(a), scope & ~np.isnan(b)
        matrix = np.full((len(self.groups),) * 2, np.nan)
        matrix[self.first[in_b], self.second[in_b]] = _standard_ranks(b[in_b])
        pairs = np.column_stack([self.first[in_a], self.second[in_a]])
        return shuffled_products(pairs, _standard_ranks(a[in_a]), np.fmax(matrix, matrix.T), orders)


def _standard_ranks(values: np.ndarray) -> np.ndarray:
    centred = scipy.stats.rankdata(values) - (len(values) + 1) / 2
    return centred / np.sqrt((centred**2).mean()) if centred.any() else centred
