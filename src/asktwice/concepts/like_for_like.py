"""Coherence from one person's worth of data, for people and models alike. Beyond the paper."""

from collections.abc import Sequence
from functools import partial
from itertools import combinations

import numpy as np
import pandas as pd

from asktwice.concepts.analysis import main_tasks
from asktwice.concepts.encoded import Encoded, encode, pair_codes
from asktwice.concepts.structure import Structure, direct_distances, mean_ratings, reduced
from asktwice.concepts.uncertainty import DRAWS, distances_of
from asktwice.data.responses import FEATURES, PEOPLE, TRIPLETS
from asktwice.stats.procrustes import procrustes_r2
from asktwice.stats.resampling import run_draws, stream

_COLUMNS = ["respondent", "method", "other_method", "r2", "low", "high"]


def like_for_like(structures: Sequence[Structure], *, draws: int = DRAWS, seed: int = 0) -> pd.DataFrame:
    """The median r² between tasks when each has one person's worth of data, with the middle 95% of draws.

    A draw picks one person for each task of choices or ratings, from the first group of people. From one run of
    each model it takes as many triplets as that person answered, and ratings of the pairs that the person rated.
    Features cannot be split by person, so all are used. Only respondents with the people's concepts take part.
    """
    usable = [one for one in main_tasks(structures) if not one.undefined]
    data = {(one.source.respondent, one.source.task): encode(one.source) for one in usable}
    groups = [one.source.respondent for one in usable if one.source.agent == PEOPLE]
    people = {
        task: one
        for (name, task), one in data.items()
        if groups and name == groups[0] and one.unit == "people"
    }
    if not people:
        return pd.DataFrame(columns=_COLUMNS)
    concepts = next(iter(people.values())).concepts
    people = {task: one for task, one in people.items() if one.concepts == concepts}
    data = {
        key: one for key, one in data.items() if one.concepts == concepts and key[1] in {FEATURES, *people}
    }
    pairs = [(a, b) for a, b in combinations(data, 2) if a[0] == b[0]]
    drawn = np.reshape(run_draws(partial(_draw, data, people, pairs, seed), draws), (draws, len(pairs)))
    spread = pd.DataFrame(drawn).quantile([0.5, 0.025, 0.975]).to_numpy().T
    return pd.DataFrame(
        [(a[0], a[1], b[1], *row) for (a, b), row in zip(pairs, spread, strict=True)], columns=_COLUMNS
    )


_Key = tuple[str, str]


def _draw(
    data: dict[_Key, Encoded],
    people: dict[str, Encoded],
    pairs: list[tuple[_Key, _Key]],
    seed: int,
    number: int,
) -> list[float]:
    person = {task: _one_rater(one, stream(seed, "person", task, number)) for task, one in people.items()}
    matrices = {}
    for key in {key for pair in pairs for key in pair}:
        source, random = data[key], stream(seed, "sitting", *key, number)
        if source.kind == FEATURES:
            matrices[key] = reduced(FEATURES, direct_distances(source))
        elif source.unit == "people":
            matrices[key] = distances_of(_one_rater(source, stream(seed, "person", key[1], number)), random)
        else:
            matrices[key] = distances_of(_matched(_one_rater(source, random), person[key[1]], random), random)
    return [procrustes_r2(matrices[a], matrices[b]) for a, b in pairs]


def _one_rater(data: Encoded, random: np.random.Generator) -> Encoded:
    count = data.raters.max() + 1
    return data.take(data.raters == random.integers(count)) if count > 1 else data


def _matched(model: Encoded, person: Encoded, random: np.random.Generator) -> Encoded:
    """A sample of a model's trials that matches one person's: as many triplets, or the same rated pairs."""
    if model.kind == TRIPLETS:
        return model.take(random.permutation(len(model.values))[: len(person.values)])
    # For each of the person's trials, one of the model's replies on that pair, in either order.
    n = len(model.concepts)
    asked = person.values[np.isfinite(mean_ratings(model)).ravel()[pair_codes(person.values, n)]]
    codes = pair_codes(model.values, n)
    order = np.argsort(codes, kind="stable")
    wanted = pair_codes(asked, n)
    first, last = np.searchsorted(codes[order], wanted), np.searchsorted(codes[order], wanted + 1)
    return model.take(order[random.integers(first, last)])
