"""Baselines for a Procrustes r²: what shuffled labels give, and what the categories alone give. Beyond the paper."""

from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd

from asktwice.concepts.analysis import PAIR_KEY, Pair, pair_key, points, shared_concepts
from asktwice.concepts.comparisons import ALL
from asktwice.concepts.dissimilarities import MIN_CONCEPTS
from asktwice.concepts.encoded import encode
from asktwice.concepts.structure import Structure
from asktwice.concepts.uncertainty import category_members, cut, full_distances, positions
from asktwice.stats.procrustes import procrustes_r2, procrustes_test


def category_baseline(structures: Sequence[Structure], categories: Mapping[str, str]) -> pd.DataFrame:
    """Each source's r² with a matrix that holds only 0 for the same category and 1 for another."""
    rows = []
    for structure in structures:
        concepts = [concept for concept in structure.matrix.index if categories.get(concept)]
        kinds = np.array([categories[concept] for concept in concepts])
        r2 = np.nan
        if len(concepts) >= MIN_CONCEPTS:
            r2 = procrustes_r2(points(structure, concepts), (kinds[:, None] != kinds).astype(float))
        rows.append((structure.source.respondent, structure.source.method, r2))
    return pd.DataFrame(rows, columns=["respondent", "method", "r2"])


def beyond_category(
    pairs: Sequence[Pair], categories: Mapping[str, str], *, permutations: int = 1999, seed: int = 0
) -> pd.DataFrame:
    """Each `described` pair's r² against labels shuffled only within categories.

    For the scope "all" the shuffle keeps the category split, so `floor` is what the split alone would give.
    The other scopes compare one category's concepts by themselves.
    """
    rows = []
    for pair in pairs:
        concepts = [concept for concept in shared_concepts(pair) if categories.get(concept)]
        members = category_members(concepts, categories)
        if not members:
            continue
        distances = [full_distances(one, encode(one.source)) for one in pair]
        for scope, some in ({ALL: concepts} | members).items():
            a, b = (
                cut(one.source.kind, whole, positions(one, some), scope != ALL)
                for one, whole in zip(pair, distances, strict=True)
            )
            strata = np.array([categories[concept] for concept in some])
            test = procrustes_test(a, b, permutations, seed=seed, strata=strata)
            rows.append((*pair_key(pair).values(), scope, test.r2, test.floor, test.r2 - test.floor, test.p))
    return pd.DataFrame(rows, columns=[*PAIR_KEY, "scope", "r2", "floor", "above_floor", "p"])
