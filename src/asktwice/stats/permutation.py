"""Permutation tests of proportions that are clustered by items and people, and the intervals that they imply.

The test statistic is the term's score in a regression on the other terms. Main effects are measured in percentage
points, and interactions in logits. The null distribution depends on how the term relates to the sampling units:

- Within units, the sign of each unit's contribution to the score is flipped at random (Hemerik, Goeman and Finos,
  2020). With two levels, that is the same as swapping them within units.
- Between units, the units' residuals are permuted (Freedman and Lane, 1983). With all-or-none scores, that is
  Fisher's exact test.
- Between fewer than eight respondents there are too few permutations, so their residuals are rotated at random
  (Langsrud, 2005). That is equivalent to Student's t test.

If both items and respondents are samples, the smaller sample is resampled, and normal noise is added for the
variance of the other. Draws that tie with the data count half (Lancaster's mid-p), because discrete scores would
otherwise lose much power.
"""

from collections.abc import Sequence
from functools import cached_property, lru_cache

import numpy as np
import scipy
from scipy import linalg, special

from asktwice.stats.cells import FEWEST_UNITS, Cells, Term, blocks_for, variables_of
from asktwice.stats.intervals import TAIL
from asktwice.stats.regression import basis, logistic_fit, sums_by, without_blocks
from asktwice.stats.resampling import stream

_NEGLIGIBLE = 1e-7
_FEWEST_PERMUTED = 8
_STEPS = np.r_[np.arange(0.25, 4, 0.25), 4, 5, 7, 10]  # The distances tried for a bound, in standard errors.


class PermutationTest:
    """The test of one term, adjusted for the `others`. Its draws depend only on the seed and the number of units."""

    def __init__(self, cells: Cells, term: Term, others: Sequence[Term], draws: int, seed: int) -> None:
        self._cells, self._term, self._others, self._draws, self._seed = cells, term, others, draws, seed
        self.blocks = blocks_for(cells, term)
        self._blocks = [cells.combined(names) for names in self.blocks]
        self._nuisance = cells.indicators(others)
        sampled = [name for name in cells.clusters if name == cells.clusters[0] or cells.count(name) > 1]
        # Of two crossed samples, the smaller is rearranged (MacKinnon, Nielsen and Webb, 2021).
        self.clusters = sorted(sampled, key=lambda name: (cells.labels[name].min() < 0, cells.count(name)))
        self._between = cells.between(self.clusters[0], term)
        few = cells.count(self.clusters[0]) < _FEWEST_PERMUTED
        self.rotated = bool(self._between) and few and self.clusters[0] != cells.clusters[0]
        rates, self._variance = cells.hits / cells.total, np.ones(len(cells.hits))
        if len(term) > 1:
            # An interaction is tested on the working response of a logistic regression. That is fitted with the
            # term, as in Wald's test, which has more power. Near 0% or 100% such a fit is unstable, so the term is
            # left out, as in Rao's score test.
            rough = cells.near_a_bound(variables_of([*others, term]))
            fitted = logistic_fit(cells, others if rough else [*others, term])
            open_ = fitted * (1 - fitted) > _NEGLIGIBLE  # Elsewhere the others already predict all or none.
            self._variance = np.where(open_, fitted * (1 - fitted), 1e-30)
            rates = open_ * ((rates - fitted) / self._variance + (0 if rough else special.logit(fitted)))
        self._weights = cells.total * self._variance
        tested = cells.indicators([term])[:, 1:]
        adjusted = self._adjusted(np.c_[rates, tested], self._weights)
        self._residuals, self._last_level = adjusted[:, 0], adjusted[:, -1]
        self._directions = basis(adjusted[:, 1:])

    @cached_property
    def testable(self) -> bool:
        """Whether the term can be tested.

        It must not be wholly confounded with the other terms. If it varies between units, at least two of its
        levels must each have two or more units.
        """
        cells = self._cells
        for cluster in self.clusters:
            for name in cells.between(cluster, self._term):
                firsts = np.unique(cells.labels[cluster], return_index=True)[1]
                if (np.bincount(cells.labels[name][firsts]) > 1).sum() < 2:
                    return False
        return bool(
            self._directions.size or basis(self._adjusted(cells.indicators([self._term]), cells.total)).size
        )

    @cached_property
    def p(self) -> float:
        """The two-sided mid-p, which is at least 1 over the number of draws. It is NaN unless `testable`."""
        if not self.testable:
            return np.nan
        if not self._directions.size:
            return 1.0
        observed = linalg.norm(self._directions.T @ self._residuals)
        return float(_mid_p(linalg.norm(self._null, axis=1)[None], np.array([observed]))[0])

    def difference(self) -> dict[str, float]:
        """For a variable with two levels: the second minus the first, with its `p` and 95% interval.

        The interval is found by inverting the test, so it excludes 0 exactly when p is .05 or less. A permutation p
        cannot fall below 1 / draws, which is too coarse for Holm's correction of many tests. Near that floor,
        `p_far` uses a normal approximation instead.
        """
        size = linalg.norm(self._last_level)
        scale = np.sign(self._directions[:, 0] @ self._last_level) / size
        estimate = round(float(self._last_level @ self._residuals) / size**2, 12) + 0.0
        null, shift = self._null[:, 0] * scale, self._rearranged(self._last_level)[:, 0] * scale
        error, rates = max(float((null - estimate * shift).std()), 1e-6), self._rates()
        bounds = []
        for side in (-1, 1):
            farthest = max(1 - side * estimate, 0)
            distances = np.unique(np.r_[0, error * _STEPS, -side * estimate, farthest].clip(0, farthest))
            tried = estimate + side * distances
            drawn = np.multiply.outer(tried, shift)
            np.abs(np.subtract(null, drawn, out=drawn), out=drawn)
            bounds.append(
                _crossing(tried, _mid_p(drawn, np.abs(estimate - tried) / self._unpooling(tried, rates)))
            )
        low, high = self._kept_open(estimate, *bounds)
        far = 2 * special.ndtr(-abs(estimate) / max(float(np.sqrt(np.mean(null**2))), 1e-12))
        return {
            "rate": rates[1],
            "other_rate": rates[0],
            "difference": estimate,
            "low": low,
            "high": high,
            "p": self.p,
            "p_far": min(self.p, far) if self.p <= 5 / self._draws else self.p,
        }

    def _adjusted(self, columns: np.ndarray, weights: np.ndarray) -> np.ndarray:
        """The weighted residuals of these columns, after regressing out the blocks and the other terms."""
        both = without_blocks(np.c_[columns, self._nuisance], weights, self._blocks)
        kept, nuisance = np.hsplit(both * np.sqrt(weights)[:, None], [columns.shape[1]])
        explained = basis(nuisance)
        return kept - explained @ (explained.T @ kept)

    @cached_property
    def _null(self) -> np.ndarray:
        """The score in each draw: (draws, degrees of freedom)."""
        return self._rearranged(self._residuals) + self._other_sample()

    def _rearranged(self, residuals: np.ndarray) -> np.ndarray:
        """The score of these residuals in each draw of sign flips, permutations or rotations."""
        cells, name = self._cells, self.clusters[0]
        unit = cells.combined([name])
        count = int(unit.max()) + 1
        if not self._between:
            scores = sums_by(unit, self._directions * residuals[:, None]) * np.sqrt(self._shrinkage(unit))
            return _signs(self._seed, self._draws, count) @ scores
        # Permute whole units. Each keeps its mean Pearson residual in every cell of the term's within-unit
        # variables, and takes another unit's levels of the between-unit ones.
        inner = cells.combined([one for one in self._term if one not in self._between])
        width = int(inner.max()) + 1
        place, spread = unit * width + inner, cells.total * np.sqrt(self._variance)
        parts = np.c_[
            spread, np.sqrt(self._weights) * residuals, self._directions * np.sqrt(cells.total)[:, None]
        ]
        sums = sums_by(place, parts, count * width).reshape(count, width, -1)
        known = sums[..., 0] > _NEGLIGIBLE
        means = np.where(known, sums[..., 1], 0) / np.where(known, sums[..., 0], 1)
        units = np.maximum(known.sum(axis=0), 1)
        means = known * (means - means.sum(axis=0) / units) * np.sqrt(count / units)
        means *= np.sqrt((count - 1) / max(count - self._fitted_between(name), 1))
        if self.rotated:
            drawn = _rotations(self._seed, self._draws, count) @ means
        else:
            drawn = means[_orders(self._seed, self._draws, count)]
        return drawn.reshape(self._draws, -1) @ sums[..., 2:].reshape(count * width, -1)

    def _other_sample(self) -> np.ndarray | float:
        """Noise that adds the variance of the second crossed sample to each draw, or 0 if there is only one sample.

        The variance of single cells is subtracted, because resampling the first sample already includes it
        (Cameron, Gelbach and Miller, 2011).
        """
        if len(self.clusters) < 2:
            return 0.0
        cells, name, directions = self._cells, self.clusters[1], self._directions
        errors = (self._residuals - directions @ (directions.T @ self._residuals)) * (cells.labels[name] >= 0)
        unit, cell = cells.combined([name]), cells.combined(self.clusters)
        scores, singles = (sums_by(one, directions * errors[:, None]) for one in (unit, cell))
        count = cells.count(name)
        between = bool(cells.between(name, self._term))
        df, whole = max(count - self._fitted_between(name) - between, 1), np.square(scores).sum()
        restored = whole * count / df * (1 if between else self._shrinkage(unit))
        added = max(restored - np.square(singles).sum() * self._shrinkage(cell), 0) / max(whole, 1e-30)
        spread = np.sqrt(added * df / stream(self._seed, "spread").chisquare(df, (self._draws, 1)))
        return spread * (_normals(self._seed, self._draws, len(scores)) @ scores)

    def _fitted_between(self, cluster: str) -> int:
        """How many parameters the other terms fit between the units of a cluster."""
        cells = self._cells
        between = cells.between(cluster, variables_of(self._others))
        if not between:
            return 1
        rows = cells.take(np.unique(cells.combined(between), return_index=True)[1])
        terms = [one for one in self._others if set(one) <= set(between)]
        return int(np.linalg.matrix_rank(rows.indicators(terms)))

    def _shrinkage(self, unit: np.ndarray) -> float:
        """The degrees-of-freedom correction for blocks that cut across the units, and so absorb residual variance."""
        crossing = [
            block.max()
            for block in self._blocks
            if len(np.unique(block * len(unit) + unit)) > block.max() + 1
        ]
        return len(unit) / max(len(unit) - sum(crossing), 1)

    def _rates(self) -> np.ndarray:
        """The two levels' rates on the rows that are compared."""
        cells, level = self._cells, self._cells.combined(self._term)
        met = cells.varies(self._term[0], self._blocks[0]) if self._blocks else np.ones(len(level))
        return np.bincount(level, cells.hits * met) / np.bincount(level, cells.total * met)

    def _unpooling(self, differences: np.ndarray, rates: np.ndarray) -> np.ndarray:
        """The ratio of the unpooled to the pooled standard error, at each hypothesised difference.

        Permuting between units assumes equal variances, but the variance of a rate depends on the rate. This
        corrects for that, as a score interval does.
        """
        if not self._between:
            return np.ones(len(differences))
        cells = self._cells
        firsts = np.unique(cells.labels[self.clusters[0]], return_index=True)[1]
        shares = np.bincount(cells.combined(self._term)[firsts]) / len(firsts)
        supposed = (shares @ rates + np.outer(differences, [-shares[1], shares[0]])).clip(1e-6, 1 - 1e-6)
        variances = supposed * (1 - supposed)
        return np.sqrt((variances @ shares[::-1]) / (variances @ shares))

    def _kept_open(self, estimate: float, low: float, high: float) -> tuple[float, float]:
        """Widen an interval that is too narrow because all but a few units show exactly the same difference.

        A sample of n units can miss a kind of unit that makes up as much as 1 - 0.025 ** (1 / n) of the population,
        which is the exact binomial bound. The interval is widened to allow for that share having an extreme
        difference.
        """
        unit = self._cells.combined(self.clusters[:1])
        sizes = np.bincount(unit, self._last_level**2)
        used = sizes > _NEGLIGIBLE
        own = np.bincount(unit, self._last_level * self._residuals)[used] / sizes[used]
        counts = np.unique(own.round(9), return_counts=True)[1]
        if (self._between and high > low + 1e-4) or len(own) - counts.max() >= FEWEST_UNITS:
            return low, high
        missed = 1 - TAIL ** (1 / len(own))
        # A significant difference keeps its sign, so the missed units are then given a difference of 0 at worst.
        least, most = (0 if low > 0 else -1), (0 if high < 0 else 1)
        return min(low, estimate + missed * (least - estimate)), max(
            high, estimate + missed * (most - estimate)
        )


def holm(p: np.ndarray) -> np.ndarray:
    """Holm's correction of a family of p values."""
    order = np.argsort(p)
    corrected = np.maximum.accumulate(p[order] * np.arange(len(p), 0, -1))
    return np.minimum(corrected, 1)[np.argsort(order)]


def _mid_p(drawn: np.ndarray, observed: np.ndarray) -> np.ndarray:
    """For each row of draws and its observed value. Where no draw differs from a value of 0, p is 1."""
    above, near = (drawn > observed[:, None] * (1 + side * 1e-7) for side in (1, -1))
    p = (above.sum(axis=1, dtype=np.int32) + near.sum(axis=1, dtype=np.int32)) / 2
    return np.where(observed < 1e-9, 1, np.maximum(p, 1) / drawn.shape[1])


def _crossing(tried: np.ndarray, p: np.ndarray) -> float:
    """Where p first falls to .05 along the differences tried, by interpolation; or the last of them.

    With very few units p can dip and recover. The search then starts from 0, if that is not rejected.
    """
    start = np.flatnonzero((tried == 0) & (p > 2 * TAIL)).max(initial=0)
    rejected = start + np.flatnonzero(p[start:] <= 2 * TAIL)
    if not len(rejected) or not rejected[0]:
        return float(tried[-1])
    at = rejected[0]
    share = (p[at - 1] - 2 * TAIL) / (p[at - 1] - p[at])
    return float(tried[at - 1] + min(share, 0.999) * (tried[at] - tried[at - 1]))


@lru_cache(maxsize=4)
def _signs(seed: int, draws: int, units: int) -> np.ndarray:
    return stream(seed, "signs").choice([-1.0, 1.0], (draws, units))


@lru_cache(maxsize=4)
def _normals(seed: int, draws: int, units: int) -> np.ndarray:
    return stream(seed, "normals").standard_normal((draws, units))


@lru_cache(maxsize=4)
def _orders(seed: int, draws: int, units: int) -> np.ndarray:
    return stream(seed, "orders").permuted(np.tile(np.arange(units), (draws, 1)), axis=1)


@lru_cache(maxsize=4)
def _rotations(seed: int, draws: int, units: int) -> np.ndarray:
    """Random rotations of centred values that leave them centred."""
    centred = linalg.helmert(units)
    return centred.T @ scipy.stats.ortho_group.rvs(units - 1, draws, stream(seed, "rotations")) @ centred
