"""When a source has no structure to compare. The rank analysis and Procrustes both go by this one rule."""

import numpy as np
import scipy
from scipy import sparse
from scipy.spatial.distance import pdist

from asktwice.concepts.choices import Trials, encode_choices
from asktwice.concepts.encoded import Encoded, encode, pair_codes
from asktwice.data.responses import FEATURES, RATINGS, TRIPLETS, Judgements
from asktwice.stats.choice_selection import FOLDS
from asktwice.stats.choice_structure import structure_p
from asktwice.stats.resampling import stream

MIN_CONCEPTS = 4
_FEW_PAIRS = "fewer pairs than concepts have a dissimilarity"
AT_CHANCE = "held-out choices are predicted no better than by chance and response bias"
_ALL_ALIKE = "every pair is equally similar"


def why_undefined(source: Judgements) -> str:
    """Why no dissimilarities can be computed for a source, or "" if they can."""
    data = encode_choices(source) if source.kind == TRIPLETS else encode(source)
    if source.kind == FEATURES and isinstance(data, Encoded) and not data.values.size:
        return "no concept has any feature"
    if not data.concepts:
        return "no reply is readable"
    if len(data.concepts) < MIN_CONCEPTS:
        return f"readable replies cover fewer than {MIN_CONCEPTS} concepts"
    if isinstance(data, Trials):
        return _of_choices(data)
    return _of_ratings(data) if data.kind == RATINGS else _of_a_matrix(data)


def why_at_chance(source: Judgements, seed: int) -> str:
    """`AT_CHANCE` if a source's choices fail the test of `structure_p`, and otherwise "".

    The source must have passed `why_undefined`. Only the reproduction of a paper skips this rule, since it must
    give a value wherever the paper does.
    """
    if not source.options or structure_p(encode_choices(source).choices, stream(seed, source.label)) <= 0.05:
        return ""
    return AT_CHANCE


def _of_choices(trials: Trials) -> str:
    choices, n = trials.choices, len(trials.concepts)
    if choices.questions.max() + 1 < max(n, FOLDS):
        return f"there are only {choices.questions.max() + 1} distinct readable triplets for {n} concepts"
    if choices.ordered.all() and np.ptp(choices.places[:, 0]) == 0:
        return f"every readable choice is the {('first', 'second', 'third')[choices.places[0, 0]]} option"
    first, second = choices.indexed[0].T
    links = sparse.coo_array((np.ones(len(first)), (first, second)), shape=(n, n))
    count, part = sparse.csgraph.connected_components(links, directed=False)
    if count > 1:
        one, other = trials.concepts[0], trials.concepts[np.argmax(part != part[0])]
        return f"the triplets fall into {count} sets of concepts, and none links {one} with {other}"
    return ""


def _of_ratings(data: Encoded) -> str:
    """Ratings need no links between all concepts, since norms often compare them only within categories."""
    ratings = data.values[:, 2]
    if np.ptp(ratings) == 0:
        return f"every readable rating is {ratings[0]:g}"
    pairs = np.unique(pair_codes(data.values, len(data.concepts)), return_inverse=True)[1]
    counts = np.bincount(pairs)
    if len(counts) < len(data.concepts):
        return _FEW_PAIRS
    alike = any(
        np.ptp(np.bincount(pairs, one) / counts) < 1e-9 for one in (ratings, scipy.stats.rankdata(ratings))
    )
    return _ALL_ALIKE if alike else ""


def _of_a_matrix(data: Encoded) -> str:
    if np.isnan(data.values).any():
        return "a vector has a missing value"
    rows = data.values.T[data.values.any(axis=0)]
    if len(rows) * (len(rows) - 1) / 2 < len(data.concepts):
        return _FEW_PAIRS
    # The first few concepts nearly always differ, which spares the distances of all.
    alike = all(np.ptp(pdist(some, "cosine")) < 1e-12 for some in (rows[:10], rows))
    return _ALL_ALIKE if alike else ""
