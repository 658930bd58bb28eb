"""Coherence under every combination of defensible choices. Beyond the paper."""

from collections.abc import Callable, Collection, Mapping, Sequence
from itertools import combinations, product

import numpy as np
import pandas as pd
import scipy

from asktwice.concepts.analysis import is_main, task_order
from asktwice.concepts.dissimilarities import MIN_CONCEPTS
from asktwice.concepts.structure import DIMENSIONS, Structure, described, row_distances
from asktwice.data.responses import FEATURES, RATINGS, TRIPLETS, Judgements
from asktwice.stats.embedding import classical_mds
from asktwice.stats.procrustes import procrustes_r2

CHOICES = ["recipe", "distance", "dimensions", "statistic", "raters"]


def _triangle(matrix: np.ndarray) -> np.ndarray:
    return matrix[np.triu_indices(len(matrix), 1)].round(9)  # Rounded so that ties are ties everywhere.


def _signed_square(a: np.ndarray, b: np.ndarray) -> float:
    r = np.corrcoef(a, b)[0, 1] if np.ptp(a) and np.ptp(b) else np.nan
    return float(r * abs(r))


STATISTICS: dict[str, Callable[[np.ndarray, np.ndarray, int], float]] = {
    "Procrustes, matrices": lambda a, b, _: procrustes_r2(a, b),
    "Procrustes, coordinates": lambda a, b, k: procrustes_r2(classical_mds(a, k), classical_mds(b, k)),
    "Pearson": lambda a, b, _: _signed_square(_triangle(a), _triangle(b)),
    "Spearman": lambda a, b, _: _signed_square(*(scipy.stats.rankdata(_triangle(m)) for m in (a, b))),
}


def multiverse(
    sources: Sequence[Judgements],
    *,
    published: Callable[[Judgements, str], Structure] | None = None,
    raters: Mapping[str, Judgements] | None = None,
    scopes: Mapping[str, Collection[str] | None] | None = None,
    starts: int = 10,
    seed: int = 0,
) -> pd.DataFrame:
    """The `r2` of each respondent's pairs of main tasks, for every combination of CHOICES.

    The column `distance` is the metric for features and for triplet coordinates. "mixed" is that of the `described`
    recipe: cosine for features and Euclidean for triplets. `published` is a function from a source and a metric to
    a structure, and adds a second recipe in three dimensions. `raters` offers other samples for the people's
    ratings. `scopes` names sets of concepts to compare on; by default there is one, `all`.

    A row is not `distinct` if it repeats another, because a choice cannot affect its pair of tasks. The raters
    matter only to ratings, and the mixed distance differs from the other two only for features with triplets.
    """
    sources = [source for source in sources if is_main(source)]
    tasks = {source.task: source for source in sources}
    paths = [
        ("described", distance, k)
        for distance in ("mixed", "cosine", "euclidean")
        for k in (2, DIMENSIONS, 5)
    ]
    paths += (
        [("published", distance, DIMENSIONS) for distance in ("cosine", "euclidean")] if published else []
    )
    fitted: dict[tuple[int, int], Structure] = {}

    def matrix(source: Judgements, recipe: str, distance: str, k: int) -> pd.DataFrame:
        if published and recipe == "published":
            return published(source, distance).matrix
        if (id(source), k) not in fitted:
            fitted[id(source), k] = described(source, dimensions=k, starts=starts, seed=seed)
        plain = fitted[id(source), k]
        if distance == "mixed" or source.task == RATINGS or plain.undefined:
            return plain.matrix
        if plain.fit:
            return pd.DataFrame(
                row_distances(plain.fit.coordinates, distance), plain.matrix.index, plain.matrix.index
            )
        return described(source, dimensions=k, metric=distance).matrix

    rows = []
    samples: Mapping[str, Judgements | None] = raters or {"as given": None}
    for path in paths:
        common = {(source.respondent, source.task): matrix(source, *path) for source in sources}
        for number, (sample, ratings) in enumerate(samples.items()):
            matrices = common | ({(ratings.respondent, RATINGS): matrix(ratings, *path)} if ratings else {})
            pairs = [
                sorted(pair, key=lambda key: task_order(tasks[key[1]])) for pair in combinations(matrices, 2)
            ]
            own = (pair for pair in pairs if pair[0][0] == pair[1][0])
            for (a, b), statistic, (scope, only) in product(
                own, STATISTICS, (scopes or {"all": None}).items()
            ):
                concepts = sorted(
                    c for c in matrices[a].index if c in matrices[b].index and (not only or c in only)
                )
                if len(concepts) >= MIN_CONCEPTS:
                    first, second = (matrices[key].loc[concepts, concepts].to_numpy() for key in (a, b))
                    r2 = STATISTICS[statistic](first, second, path[2])
                    kinds = {tasks[a[1]].kind, tasks[b[1]].kind}
                    distinct = (RATINGS in kinds or number == 0) and (
                        path[1] != "mixed" or kinds == {FEATURES, TRIPLETS}
                    )
                    rows.append((*path, statistic, sample, a[0], f"{a[1]} ~ {b[1]}", r2, scope, distinct))
    return pd.DataFrame(rows, columns=[*CHOICES, "respondent", "pair", "r2", "scope", "distinct"])


def multiverse_summary(table: pd.DataFrame, people: str) -> pd.DataFrame:
    """Each pair's range over its distinct analyses, and in how many of them these people cohere more."""
    table = table[table["distinct"].astype(bool)].drop(columns="distinct")
    theirs = table[table["respondent"] == people].drop(columns="respondent").rename(columns={"r2": "people"})
    both = table.merge(theirs, on=[*CHOICES, "pair", "scope"], how="left")
    compared = (both["respondent"] != people) & both["people"].notna() & both["r2"].notna()
    both["ahead"] = (both["people"] > both["r2"]).astype(float).where(compared)
    summary = both.groupby(["respondent", "pair", "scope"], sort=False, as_index=False).agg(
        analyses=("r2", "count"),
        lowest=("r2", "min"),
        median=("r2", "median"),
        highest=("r2", "max"),
        people_higher_in=("ahead", lambda ahead: ahead.sum(min_count=1)),
    )
    return summary.astype({"people_higher_in": "Int64"})
