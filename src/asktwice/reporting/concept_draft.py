"""What the Method says of concepts: the tasks, how their judgements became dissimilarities, and the statistics."""

from collections.abc import Iterator

import pandas as pd

from asktwice.concepts.comparisons import WITHIN
from asktwice.data.conditions import without_levels
from asktwice.data.responses import (
    CHAIN_OF_THOUGHT,
    FEATURES,
    LISTED,
    PEOPLE,
    RATINGS,
    TRIPLETS,
    VECTORS,
    Judgements,
)
from asktwice.reporting.baseline import Compared
from asktwice.reporting.concept_answers import called
from asktwice.reporting.concept_differences import own_tests
from asktwice.reporting.wording import listed, some_of, span

_TASKS = {
    f"{FEATURES} ({LISTED})": "In feature listing, respondents named the features of each concept.",
    FEATURES: "In feature verification, respondents said whether a feature applied to a concept.",
    TRIPLETS: "In the triplet task, respondents chose which of two concepts was more similar to a third.",
    "odd-one-out": "In the odd-one-out task, respondents chose which of three concepts was least like the others.",
    RATINGS: "In the rating task, respondents rated how similar two concepts were, on a scale that we express as "
    "1 (extremely dissimilar) to 7 (extremely similar).",
    VECTORS: "A model's vectors were its embeddings of the concepts' names.",
}
_DISSIMILARITIES = {
    FEATURES: "For features, it was the cosine distance between the two concepts' rows of present and absent features.",
    RATINGS: "For ratings, it was one minus the mean percentile of the pair's ratings among all ratings of that "
    "source, so that it did not depend on how the scale was used.",
    TRIPLETS: "For choices, it was the Euclidean distance in an embedding that we fitted to each source, in which a "
    "closer pair is more likely to be chosen (a softmax over distances, with a ridge penalty). Five-fold "
    "cross-validation chose the number of dimensions, and whether to add a bias towards a position or towards certain "
    "words. Choices were given a structure only if it predicted held-out choices better than those biases alone, by a "
    "one-sided score test.",
    VECTORS: "For vectors, it was their cosine distance.",
}


def concept_materials(data: Compared) -> Iterator[str]:
    """The concepts, each task, and how much of it each respondent did."""
    sources = data.own.judgements
    kinds = sorted({kind for concept, kind in data.own.categories.items() if concept in data.judged and kind})
    categories = f" from {len(kinds)} categories ({some_of(kinds, 6)})" if len(kinds) > 1 else ""
    yield f"We measured the structure of {len(data.judged):,} concepts{categories}, following Suresh et al. (2023)."
    tasks = [one.method if one.variant == LISTED else one.task for one in sources]
    for task in dict.fromkeys(tasks):
        yield _TASKS.get(task, "")
        own = [one for one, its in zip(sources, tasks, strict=True) if its == task]
        yield from _amounts(
            [one for one in own if one.agent != PEOPLE], [one for one in own if one.agent == PEOPLE]
        )
    if thinking := dict.fromkeys(
        without_levels(one.respondent) for one in sources if one.variant == CHAIN_OF_THOUGHT
    ):
        asked = dict.fromkeys(called(one.task) for one in sources if one.variant == CHAIN_OF_THOUGHT)
        yield f"For {some_of(thinking)}, we also asked for the {listed(asked)} after a {CHAIN_OF_THOUGHT}."
    if levelled := [name for name in data.judges if name != without_levels(name)]:
        yield f"Each level of a condition was analysed as a source of its own: {some_of(levelled, 6)}."


def _trials(source: Judgements) -> pd.DataFrame | None:
    """A row for each trial, unless the source came as a matrix."""
    return source.table if source.concept_columns else source.replies


def _has_both_orders(source: Judgements) -> bool:
    if source.kind != RATINGS:
        return False
    pairs = set(zip(source.table["concept1"], source.table["concept2"], strict=True))
    return pairs == {(second, first) for first, second in pairs}


def _amounts(models: list[Judgements], people: list[Judgements]) -> Iterator[str]:
    if counts := [len(trials) for one in models if (trials := _trials(one)) is not None]:
        names = dict.fromkeys(without_levels(one.respondent) for one in models)
        who = "Each model" if len(names) > 1 else next(iter(names))
        where = " in each condition" if len({one.respondent for one in models}) > len(names) else ""
        orders = ", with each pair in both orders" if all(map(_has_both_orders, models)) else ""
        yield f"{who} answered {span(pd.Series(counts))} such trials{where}{orders}."
    if tables := [trials for one in people if (trials := _trials(one)) is not None]:
        each = pd.concat(tables)["rater"].value_counts()
        who = f"Each of {len(each):,} participants" if len(each) > 1 else "One participant"
        yield f"{who} answered {span(each)}{'' if counts else ' such trials'}."


def dissimilarities(data: Compared) -> Iterator[str]:
    """How each kind of task gave a dissimilarity."""
    kinds = {source.kind for source in data.own.judgements}
    yield "Each task gave a dissimilarity for pairs of concepts, for each model and for each group of participants."
    yield from (words for kind, words in _DISSIMILARITIES.items() if kind in kinds)
    if data.concepts.sources["unreadable"].any():
        exception = ", except that an unreadable feature counted as absent" if FEATURES in kinds else ""
        yield f"Unreadable replies were left out{exception}."


def concept_analysis(data: Compared) -> Iterator[str]:
    """The sentences of Statistical Analysis."""
    found = data.concepts.agreement.dropna(subset="rho")
    yield "A source's reliability was the Spearman–Brown corrected rank correlation between random halves of its data."
    if len(found):
        scopes = (
            ", over all pairs and over those within categories" if (found["scope"] == WITHIN).any() else ""
        )
        yield (
            "Agreement between two sources was Spearman's ρ between their dissimilarities, as in representational "
            f"similarity analysis (Kriegeskorte et al., 2008){scopes}. We call it coherence between two tasks of one "
            "respondent, and alignment between a respondent and people. Its one-sided p value came from shuffling the "
            "concepts (Mantel, 1967). Its standard error combined the dyadic-robust variance over pairs of concepts "
            "(Tabord-Meehan, 2019) with the variance over random halves of the raters, features or questions."
        )
    if (found["chance"] > 0).any():
        yield "Two sources of choices had to agree more than simulated unrelated respondents did on the same questions."
    if len(own_tests(data)):
        yield (
            "Two agreements were compared by a two-sided t test on Fisher's z, on the concepts that both had. These p "
            "values were corrected within each kind of comparison (Holm, 1979), and the intervals were not."
        )
    if len(data.concepts.same_answers) == 1:
        yield (
            "The share of same choices had a score interval (Wilson, 1927) that allowed for the sampling of questions "
            "and people. Its chance level came from each respondent's own rates of answers (Cohen, 1960)."
        )
