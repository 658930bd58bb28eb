"""The regressions behind a permutation test."""

from collections.abc import Sequence

import numpy as np
from scipy import linalg, sparse, special

from asktwice.stats.cells import Cells, Term, variables_of


def without_blocks(columns: np.ndarray, weights: np.ndarray, blocks: Sequence[np.ndarray]) -> np.ndarray:
    """The residuals of a weighted regression on up to two crossed blocking factors."""
    if not blocks:
        return columns
    many, *few = sorted(blocks, key=lambda block: -block.max())
    totals = np.bincount(many, weights)

    def centred(values: np.ndarray) -> np.ndarray:
        return values - (sums_by(many, values * weights[:, None]) / totals[:, None])[many]

    if not few:
        return centred(columns)
    # The normal equations of the smaller set, once the larger has been taken out.
    crossed = sparse.csr_array((weights / np.sqrt(totals)[many], (many, few[0])))
    normal = np.diag(np.bincount(few[0], weights)) - (crossed.T @ crossed).toarray()
    effects = linalg.pinvh(normal, atol=1e-9) @ sums_by(few[0], centred(columns) * weights[:, None])
    return centred(columns - effects[few[0]])


def sums_by(labels: np.ndarray, rows: np.ndarray, count: int = 0) -> np.ndarray:
    """The rows summed by their labels."""
    if rows.shape[1] < 12:
        return np.column_stack([np.bincount(labels, column, count) for column in rows.T])
    shape = (count or labels.max() + 1, len(labels))
    return sparse.csr_array((np.ones(len(labels)), (labels, np.arange(len(labels)))), shape) @ rows


def basis(columns: np.ndarray) -> np.ndarray:
    """Orthonormal columns with the same span."""
    sizes, axes = np.linalg.eigh(columns.T @ columns)
    kept = sizes > max(1e-10 * sizes[-1], 1e-10)
    return columns @ (axes[:, kept] / np.sqrt(sizes[kept]))


def logistic_fit(cells: Cells, terms: Sequence[Term]) -> np.ndarray:
    """Each row's fitted rate in a logistic regression. Under separation the rates converge to 0 or 1."""
    place = cells.combined(variables_of(terms))
    hits, total = np.bincount(place, cells.hits), np.bincount(place, cells.total)
    columns = basis(cells.take(np.unique(place, return_index=True)[1]).indicators(terms))
    logits = np.zeros(len(hits))
    for _ in range(100):
        rates = special.expit(logits)
        root = np.sqrt(np.maximum(total * rates * (1 - rates), 1e-12))
        step = columns @ linalg.lstsq(root[:, None] * columns, (hits - total * rates) / root)[0]
        logits += step / max(np.abs(step).max() / 2, 1)
        if np.abs(special.expit(logits) - rates).max() < 1e-11:
            break
    return special.expit(logits)[place]
