"""The recipes: three ways to turn a source's judgements into dissimilarities between concepts.

`published` follows the steps of the authors' own analysis, and serves only to reproduce their numbers. `refit`
is the same with our triplet embeddings in place of theirs. `described` follows the paper's Methods.
"""

from collections.abc import Iterable

import numpy as np
import pandas as pd

from asktwice.concepts.structure import RAW, STORED, TOP, Structure, described, row_distances
from asktwice.data.names import CONCEPTS
from asktwice.data.responses import CHAIN_OF_THOUGHT, FEATURES, PEOPLE, RATINGS, TRIPLETS, Judgements
from asktwice.errors import InputError
from asktwice.papers.suresh.readers import stored_embedding
from asktwice.stats.embedding import classical_mds

# What a reader sees. "Published" would be taken for the number that the paper printed.
IN_WORDS = {"published": "as analysed", "refit": "refitted", "described": "as described"}
RECIPES = tuple(IN_WORDS)
_NEUTRAL = 4


def structures(sources: Iterable[Judgements], recipe: str, *, seed: int = 0) -> list[Structure]:
    """Each source's structure. `refit` is `published` with our own triplet embedding for the authors'."""
    if recipe not in RECIPES:
        raise InputError(f"There is no recipe {recipe!r}. Choose one of {', '.join(RECIPES)}.")

    def one(source: Judgements) -> Structure:
        if recipe == "described":
            return described(source, seed=seed)
        if recipe == "refit" and source.task == TRIPLETS:
            return described(source, metric="cosine", seed=seed)
        return as_published(source)

    return [one(source) for source in sources]


def as_published(source: Judgements, metric: str = "cosine") -> Structure:
    """One of the paper's sources as its authors analysed it; docs/methods.md sets out the differences."""
    concepts = list(CONCEPTS)
    if source.task == RATINGS:
        matrix = _published_ratings(source)
        if np.ptp(matrix) == 0:
            return Structure(source, pd.DataFrame(), f"every readable rating is {TOP - matrix[0, 0]:g}")
    else:
        points = (stored_embedding(source) if source.task == TRIPLETS else source.table).loc[concepts]
        matrix = row_distances((points > 0 if source.task == FEATURES else points).to_numpy(float), metric)
    if source.respondent == "word2vec":  # Compared as coordinates, unlike every other source.
        return Structure(source, pd.DataFrame(classical_mds(matrix), index=concepts))
    basis = STORED if source.task == TRIPLETS else RAW
    return Structure(source, pd.DataFrame(matrix, index=concepts, columns=concepts), basis=basis)


def _published_ratings(source: Judgements) -> np.ndarray:
    table = source.table.fillna({"rating": _NEUTRAL})
    means = table.pivot_table(values="rating", index="concept1", columns="concept2")
    means = means.reindex(index=list(CONCEPTS), columns=list(CONCEPTS))
    # People never rated a concept against itself, nor three ordered pairs; all of these were set to the top.
    similarity = means.fillna(TOP if source.agent == PEOPLE else _NEUTRAL).to_numpy()
    matrix = TOP - (similarity + similarity.T) / 2
    if source.variant == CHAIN_OF_THOUGHT:
        np.fill_diagonal(matrix, 0)
    return matrix


def with_triplet_distance(sources: Iterable[Judgements], metric: str) -> list[Structure]:
    """The `published` recipe with one change: the distance between concepts in the stored triplet embeddings."""
    return [as_published(source, metric if source.task == TRIPLETS else "cosine") for source in sources]
