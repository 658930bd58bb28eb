"""Labelled counts of right answers, and the blocks (strata) within which a permutation test compares levels."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import Self

import numpy as np
import pandas as pd
from scipy.sparse.csgraph import connected_components

Term = tuple[str, ...]  # The variables of a main effect or of an interaction.
FEWEST_UNITS = 5  # With fewer units, no permutation test can reach p = .05.
_FEWEST_OF_EACH = 5  # With fewer right or fewer wrong answers than this, a cell's logit is too imprecise.


@dataclass(frozen=True, eq=False)
class Cells:
    """Rows of `hits` out of `total`. Each column of `labels` numbers its levels, with -1 where a row has none.

    `clusters` names the columns of the sampling units: first the items or item sets, and then any respondents.
    """

    hits: np.ndarray
    total: np.ndarray
    labels: dict[str, np.ndarray]
    levels: dict[str, list[str]]
    clusters: tuple[str, ...]
    _combined: dict[Term, np.ndarray] = field(default_factory=dict, repr=False)

    @classmethod
    def of(cls, table: pd.DataFrame, clusters: Sequence[str], columns: Sequence[str]) -> Self:
        """From a table with `hits` and `total`. `blocks_for` tries the `columns` in the order given here."""
        coded = {name: pd.factorize(table[name], sort=True) for name in (*clusters, *columns)}
        return cls(
            table["hits"].to_numpy(dtype=float),
            table["total"].to_numpy(dtype=float),
            {name: codes for name, (codes, _) in coded.items()},
            {name: list(levels) for name, (_, levels) in coded.items()},
            tuple(clusters),
        )

    def take(self, rows: np.ndarray) -> "Cells":
        """Only these rows."""
        labels = {name: codes[rows] for name, codes in self.labels.items()}
        return Cells(self.hits[rows], self.total[rows], labels, self.levels, self.clusters)

    def combined(self, names: Sequence[str]) -> np.ndarray:
        """A number from 0 for each combination of these columns' levels that occurs."""
        if not names:
            return np.zeros(len(self.hits), dtype=int)
        if (key := tuple(names)) not in self._combined:
            *earlier, name = names
            codes = self.combined(earlier) * (len(self.levels[name]) + 1) + self.labels[name] + 1
            if codes.max(initial=0) < 100 * len(codes):  # Counting is much quicker than sorting.
                self._combined[key] = (np.cumsum(np.bincount(codes) > 0) - 1)[codes]
            else:
                self._combined[key] = np.unique(codes, return_inverse=True)[1]
        return self._combined[key]

    def indicators(self, terms: Sequence[Term]) -> np.ndarray:
        """The design matrix: a column of ones, and then a dummy column for each combination of levels in each term."""
        codes = [self.combined(term) for term in ((), *terms)]
        return np.hstack([np.eye(code.max() + 1)[code] for code in codes])

    def count(self, name: str) -> int:
        """How many levels of a column occur."""
        return int(np.count_nonzero(np.bincount(self.labels[name] + 1)[1:]))

    def near_a_bound(self, names: Sequence[str]) -> bool:
        """Whether some combination of these columns' levels has fewer than five right or five wrong answers."""
        counts = [np.bincount(self.combined(names), one) for one in (self.hits, self.total - self.hits)]
        return bool(np.min(counts) < _FEWEST_OF_EACH - 1e-9)

    def varies(self, name: str, blocks: np.ndarray) -> np.ndarray:
        """Whether each row's block holds more than one level of the column."""
        codes, some = self.labels[name], np.zeros(blocks.max() + 1, dtype=int)
        some[blocks] = codes
        return (np.bincount(blocks, codes != some[blocks]) > 0)[blocks]

    def between(self, cluster: str, names: Sequence[str]) -> list[str]:
        """Those of `names` that vary between the units of `cluster` and never within one."""
        own = self.take(self.labels[cluster] >= 0)
        return [
            name for name in names if own.count(name) > 1 and not own.varies(name, own.labels[cluster]).any()
        ]


def variables_of(terms: Sequence[Term]) -> list[str]:
    """Each variable of these terms, once."""
    return list(dict.fromkeys(name for term in terms for name in term))


def blocks_for(cells: Cells, term: Term) -> list[list[str]]:
    """The blocking factors for a test of the term. Each is a list of columns whose combinations are its blocks.

    If the term varies within items (or item sets), the test is a within-item contrast. An item that has only one of
    the levels then contributes nothing, so missing data cannot pass for an effect. These blocks are subdivided by
    each further column, as long as most rows stay in a block with more than one level. If the term also varies
    within people, and the blocks do not already separate people, then people are a second blocking factor.
    """
    unit, *people = cells.clusters
    found, chosen = [], [unit]
    if within := _meeting(cells, term, unit):
        met = [cells.varies(name, cells.combined(chosen)).sum() for name in within]
        for column in cells.labels:
            if column in (*term, unit) or cells.count(column) < 2:
                continue
            finer = cells.combined([*chosen, column])
            if all(
                2 * cells.varies(name, finer).sum() > rows for name, rows in zip(within, met, strict=True)
            ):
                chosen += [column] if all(linked(cells.labels[name], finer) for name in within) else []
        found.append(chosen)
    apart = [name for name in people if name not in chosen and cells.count(name) > 1]
    return found + [[name] for name in apart if _meeting(cells, term, name)]


def _meeting(cells: Cells, term: Term, cluster: str) -> list[str]:
    """The term's variables that vary within at least five of the cluster's units, or within at least half of them."""
    units, found = cells.combined([cluster]), []
    for name in term:
        count = len(np.unique(units[cells.varies(name, units)]))
        if count >= min(FEWEST_UNITS, (units.max() + 1) / 2) and linked(cells.labels[name], units):
            found.append(name)
    return found


def linked(levels: np.ndarray, blocks: np.ndarray) -> bool:
    """Whether the design is connected: any two levels share a block, directly or through other levels.

    Both arguments hold a number from 0 for each row.
    """
    met = np.zeros((levels.max() + 1, blocks.max() + 1), dtype=bool)
    met[levels, blocks] = True
    met = met[met.any(axis=1)]
    return bool(met.all(axis=0).any() or connected_components(met @ met.T, directed=False)[0] == 1)


def in_order(levels: Iterable[str]) -> list[str]:
    """The distinct levels, with numbers by their size and then words by their spelling."""
    names = pd.Series(sorted(set(levels)), dtype=object)
    return names[pd.to_numeric(names, errors="coerce").sort_values(kind="stable").index].tolist()
