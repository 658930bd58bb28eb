"""Standard errors of statistics over pairs of concepts, allowing for the sampling of both concepts and raters.

Pairs that share a concept are not independent. The dyadic variance (Fafchamps and Gubert, 2007) allows for that: it
sums the products of the influence values of every two pairs that share a concept. A pair's influence value is the
derivative of the statistic with respect to that pair's weight. The variance due to sampling raters or features is
estimated separately, from random half-samples, and `two_way` combines the two.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy import special

_MOST = 1 - 1e-9  # A perfect correlation has no Fisher's z.


@dataclass(frozen=True, eq=False)
class Spread:
    """The standard errors of some estimates, and the degrees of freedom of each."""

    error: np.ndarray
    freedom: np.ndarray

    @property
    def margin(self) -> np.ndarray:
        """Half the width of a 95% interval."""
        return special.stdtrit(self.freedom, 0.975) * self.error

    def around_correlation(self, rho: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The ends of a 95% interval that is symmetric in Fisher's z, and so lies between -1 and 1."""
        inner = np.clip(rho, -_MOST, _MOST)
        centre, margin = np.arctanh(inner), self.margin / (1 - inner**2)
        return np.minimum(np.tanh(centre - margin), rho), np.maximum(np.tanh(centre + margin), rho)


def compare(first: np.ndarray, second: np.ndarray, spreads: Sequence[Spread]) -> dict[str, np.ndarray]:
    """The `difference` of two correlations, with the two-sided `p` and the interval of a t test on Fisher's z.

    `spreads` are those of the first, of the second and of their difference, which together give their covariance.
    """
    rho = np.clip([first, second], -_MOST, _MOST)
    errors, z = np.array([one.error for one in spreads[:2]]), np.arctanh(rho)
    together = ((errors**2).sum(axis=0) - spreads[2].error ** 2) / np.maximum(2 * errors.prod(axis=0), 1e-300)
    errors /= 1 - rho**2
    variance = (errors**2).sum(axis=0) - 2 * together.clip(-1, 1) * errors.prod(axis=0)
    spread, gap = Spread(np.sqrt(np.maximum(variance, 1e-24)), spreads[2].freedom), z[0] - z[1]
    low, high = (
        np.tanh(z.mean(axis=0) + end / 2) - np.tanh(z.mean(axis=0) - end / 2)
        for end in (gap - spread.margin, gap + spread.margin)
    )
    difference, p = first - second, 2 * special.stdtr(spread.freedom, -np.abs(gap) / spread.error)
    return {
        "difference": difference,
        "low": np.minimum(low, difference),
        "high": np.maximum(high, difference),
        "p": p,
    }


def two_way(
    by_items: np.ndarray,
    by_raters: np.ndarray,
    by_both: np.ndarray,
    item_freedom: np.ndarray,
    rater_freedom: np.ndarray,
) -> Spread:
    """Combine the variances over items and over raters, as in two-way clustering (Cameron, Gelbach and Miller, 2011).

    Both include the noise of single replies, `by_both`, so that is subtracted once. The result is never below the
    variance over items. The degrees of freedom are Satterthwaite's, and at most those of the items.
    """
    variance = by_items + np.maximum(by_raters - by_both, 0)
    share = 1 - by_items / np.maximum(variance, 1e-300)
    items, raters = np.maximum(item_freedom, 1), np.maximum(rater_freedom, 1)
    return Spread(np.sqrt(variance), 1 / np.maximum(share**2 / raters + (1 - share) ** 2 / items, 1 / items))


def small_sample_factors(first: np.ndarray, second: np.ndarray, strata: np.ndarray) -> np.ndarray:
    """Factors that correct the downward bias from centring influence values within strata: (strata + 1, 3).

    `first` and `second` are the concepts of the known pairs, and `strata` numbers each concept's stratum from 0.
    There is a row for the pairs within each stratum, and a last row for all pairs. The columns correct these:

    0  The dyadic variance. For all pairs of N concepts in one stratum the factor is N(N - 1) / ((N - 2)(N - 3)),
       which makes it unbiased.
    1  The variance of independent pairs.
    2  The part of the variance that is due to whole concepts. A correlation understates it by two more degrees of
       freedom, as in the N - 3 of Fisher's z.
    """
    count = int(strata.max()) + 1
    cells = np.append(first * count + strata[second], second * count + strata[first])
    partners = np.bincount(cells, minlength=len(strata) * count).reshape(-1, count)
    sizes, squares = np.zeros((2, count, count))
    np.add.at(sizes, strata, partners)
    np.add.at(squares, strata, partners**2)
    sizes[np.diag_indices(count)] /= 2
    # Centring a block loses as many degrees of freedom as there are pairs that share a concept with its average
    # pair.
    sharing, blocks = squares / np.maximum(sizes, 1), np.triu(sizes > 0)
    pairs = np.append(sizes.diagonal(), len(first))[:, None]
    means = np.append(blocks.diagonal(), blocks.sum()).astype(float)
    lost = np.column_stack([np.append(sharing.diagonal(), sharing.sum()) - means, means])
    freedom = np.maximum(np.bincount(strata, partners.any(axis=1)) - 1, 0)
    freedom = np.maximum(np.append(freedom, freedom.sum()), 3)
    return np.column_stack([pairs / np.maximum(pairs - lost, 1), freedom / (freedom - 2)])


def corrected(sums: np.ndarray, factors: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The dyadic variance and that of independent pairs, from their (..., 2) sums and the `small_sample_factors`."""
    dyadic, independent = np.moveaxis(sums * factors[..., :2], -1, 0)
    return independent + (dyadic - independent) * factors[..., 2], independent
