"""How well features and ratings agree within the Leuven categories, for people and for models."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np
import pandas as pd
import scipy

from asktwice.concepts.comparisons import ConceptOrder, Correlations, SourcePair, shared_concepts
from asktwice.concepts.dissimilarities import Dissimilarities, dissimilarities
from asktwice.data.responses import FEATURES, LISTED, RATINGS, VECTORS, Judgements
from asktwice.papers.leuven.readers import GPT4, LEUVEN_PEOPLE

MIN_CONCEPTS = 5  # A correlation over the 6 pairs of four concepts would count as much as any other.
ByCategory = Mapping[str, Sequence[Judgements]]


def leuven_coherence(judgements: ByCategory, *, counts: bool = False) -> pd.DataFrame:
    """The rho of features with ratings, for each respondent and category, on all concepts that have both.

    Features are yes or no, as in every report. With `counts`, each is weighted by how many raters or runs gave it.
    """
    rows = []
    for category, sources in judgements.items():
        for respondent, pair in _features_and_ratings(sources, counts).items():
            if len(concepts := shared_concepts(*pair)) >= MIN_CONCEPTS:
                rows.append((respondent, category, len(concepts), _rho(*pair, concepts)))
    table = pd.DataFrame(rows, columns=["respondent", "category", "concepts", "rho"])
    return table.sort_values(
        "respondent", key=lambda names: names != LEUVEN_PEOPLE, kind="stable", ignore_index=True
    )


def on_shared_concepts(
    judgements: ByCategory, respondent: str = LEUVEN_PEOPLE, other: str = GPT4, *, counts: bool = False
) -> pd.DataFrame:
    """Two respondents' coherence in each category, on the concepts that both have in both tasks."""
    rows = []
    for category, sources in judgements.items():
        pairs = _features_and_ratings(sources, counts)
        if respondent in pairs and other in pairs:
            concepts = shared_concepts(*pairs[respondent], *pairs[other])
            if len(concepts) >= MIN_CONCEPTS:
                rho, other_rho = (_rho(*pairs[name], concepts) for name in (respondent, other))
                rows.append((respondent, other, category, len(concepts), rho, other_rho, rho - other_rho))
    columns = ["respondent", "other_respondent", "category", "concepts", "rho", "other_rho", "difference"]
    return pd.DataFrame(rows, columns=columns)


def across_categories(shared: pd.DataFrame) -> pd.DataFrame:
    """One row that sums up `on_shared_concepts`: the means, and a paired t test with categories as the unit.

    `ahead` counts the categories in which the first respondent coheres better. One category gives no test.
    """
    shared = shared.dropna(subset="difference")
    low = high = p = np.nan
    if len(shared) > 1:
        test = scipy.stats.ttest_1samp(shared["difference"], 0)
        (low, high), p = test.confidence_interval(), test.pvalue
    counts = {"categories": len(shared), "concepts": shared["concepts"].sum()}
    means = {column: shared[column].mean() for column in ("rho", "other_rho", "difference")}
    return pd.DataFrame(
        [counts | means | {"low": low, "high": high, "p": p, "ahead": (shared["difference"] > 0).sum()}]
    )


def _features_and_ratings(
    sources: Sequence[Judgements], counts: bool
) -> dict[str, tuple[Dissimilarities, Dissimilarities]]:
    """The two sources of each respondent who has both. Listed features serve where none were verified."""
    named, pairs = {(one.respondent, one.task, one.variant): one for one in sources}, {}
    for name in dict.fromkeys(one.respondent for one in sources):
        features = named.get((name, FEATURES, "")) or named.get((name, FEATURES, LISTED))
        if features and (ratings := named.get((name, RATINGS, ""))):
            pairs[name] = (
                dissimilarities(replace(features, task=VECTORS) if counts else features),
                dissimilarities(ratings),
            )
    return pairs


def _rho(first: Dissimilarities, second: Dissimilarities, concepts: frozenset[str]) -> float:
    one = SourcePair(first, second, concepts)
    return float(Correlations(ConceptOrder([first, second], {}), [one], draws=0, seed=0).rho(one)[0])
