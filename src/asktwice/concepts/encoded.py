"""Judgements as rows of numbers, grouped into the units that resampling treats as independent."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from asktwice.concepts.choices import are_people, encode_choices
from asktwice.data.responses import FEATURES, RATINGS, TRIPLETS, Judgements
from asktwice.stats.choice_model import Choices
from asktwice.stats.embedding import distinct_triplets

WITHIN_PAIRS = "replies within pairs"
NOTHING = "nothing"


@dataclass(frozen=True, eq=False)
class Encoded:
    """The readable part of one source.

    For a choice, a row of `values` is one trial: (anchor, winner, loser) for each option that was not chosen.
    For ratings it is (concept, concept, rating). In both, concepts are positions in `concepts`. For a matrix it
    is one feature's or dimension's value for every concept.
    """

    kind: str
    concepts: tuple[str, ...]
    values: np.ndarray
    units: np.ndarray  # each row's unit, numbered from 0; for WITHIN_PAIRS, its pair
    unit: str  # what a unit is, in words
    raters: np.ndarray  # each row's person or run, numbered from 0

    @property
    def size(self) -> int:
        """The number of units."""
        return int(self.units.max(initial=-1)) + 1

    def take(self, rows: np.ndarray) -> "Encoded":
        """The same source with only these rows."""
        return replace(self, values=self.values[rows], units=self.units[rows], raters=self.raters[rows])

    def resampled(self, random: np.random.Generator) -> "Encoded":
        """A bootstrap draw of k - 1 from k units, which keeps the variance right when k is small."""
        if self.unit == NOTHING:
            return self
        if self.unit == WITHIN_PAIRS:
            order, counts = np.argsort(self.units, kind="stable"), np.bincount(self.units)
            pairs = np.repeat(np.arange(len(counts)), np.maximum(counts - 1, 1))
            return self.take(order[(np.cumsum(counts) - counts)[pairs] + random.integers(counts[pairs])])
        times = np.bincount(random.integers(self.size, size=self.size - 1), minlength=self.size)
        return self.take(np.repeat(np.arange(len(self.units)), times[self.units]))

    def halves(self, random: np.random.Generator) -> tuple["Encoded", "Encoded"]:
        """Two random halves of the units, or of each pair's replies."""
        if self.unit == WITHIN_PAIRS:
            first = np.zeros(len(self.units), dtype=bool)
            first[np.lexsort([random.random(len(first)), self.units])[::2]] = True
        else:
            first = (random.permutation(self.size) % 2 == 0)[self.units]
        return self.take(first), self.take(~first)


def encode(source: Judgements) -> Encoded:
    """Encode a source without its unreadable replies and self-pairs, sorted so that the file's order is irrelevant."""
    table = source.table
    if source.kind not in (TRIPLETS, RATINGS):
        table = table.sort_index()
        values = table.to_numpy(dtype=float).T
        if source.kind == FEATURES:
            values = (values > 0).astype(float)
            values = values[values.any(axis=1)]
            values = values[np.lexsort(values.T)] if values.size else values
        unit = "features" if source.kind == FEATURES and len(values) > 1 else NOTHING
        return Encoded(
            source.kind, tuple(table.index), values, np.arange(len(values)), unit, np.zeros(len(values), int)
        )

    if source.options:
        trials = encode_choices(source)
        concepts, values, names = trials.concepts, _comparisons(trials.choices), trials.raters
    else:
        table = table[table["rating"].notna() & (table["concept1"] != table["concept2"])]
        codes, named = pd.factorize(pd.concat([table["concept1"], table["concept2"]]), sort=True)
        values = np.column_stack([*codes.reshape(2, -1), table["rating"].to_numpy(dtype=float)])
        concepts, names = tuple(named), table["rater"].to_numpy()
    raters = pd.factorize(names, sort=True)[0]
    order = np.lexsort([*values.T, raters])
    values, raters = values[order], raters[order]

    if not len(values) or are_people(source, raters):
        units, unit = raters, "people"
    elif source.kind == TRIPLETS:
        units, unit = distinct_triplets(values), "triplets"
    else:
        units = np.unique(pair_codes(values, len(concepts)), return_inverse=True)[1]
        unit = WITHIN_PAIRS if np.median(np.bincount(units)) > 1 else NOTHING
    return Encoded(source.kind, concepts, values, units, unit, raters)


def _comparisons(choices: Choices) -> np.ndarray:
    """Each trial's anchor, winner and loser for every option that was not chosen: (trials, 3 * (options - 1)).

    The chosen option's pair is closer than each other option's pair. Two pairs of three concepts share one
    concept, which is the anchor of that comparison.
    """
    near, far = choices.pairs[:, :1], choices.pairs[:, 1:]
    anchor = np.where((far == near[..., :1]).any(axis=2), near[..., 0], near[..., 1])
    triples = np.stack([anchor, near.sum(axis=2) - anchor, far.sum(axis=2) - anchor], axis=2)
    return triples.reshape(len(choices), 3 * (choices.options - 1))


def pair_codes(ratings: np.ndarray, concepts: int) -> np.ndarray:
    """Each rating's cell in the upper triangle of a flattened concepts x concepts matrix."""
    pair = ratings[:, :2].astype(np.int64)
    return pair.min(axis=1) * concepts + pair.max(axis=1)
