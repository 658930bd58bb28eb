"""Representational similarity analysis: how far methods and respondents agree on which concepts are alike."""

from collections.abc import Iterable, Mapping
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from asktwice.concepts.analysis import alignment_pairs, coherence_pairs
from asktwice.concepts.ceilings import Reliabilities
from asktwice.concepts.choices import describe_model, screen_participants
from asktwice.concepts.comparisons import (
    ALL,
    ConceptOrder,
    Contrast,
    Correlations,
    SourcePair,
    shared_concepts,
)
from asktwice.concepts.contrasts import COHERENCE, NamedContrast, questions
from asktwice.concepts.dissimilarities import Dissimilarities, dissimilarities
from asktwice.concepts.encoded import encode
from asktwice.data.responses import PEOPLE, Judgements
from asktwice.display.showing import with_floor
from asktwice.stats.dyadic import compare
from asktwice.stats.permutation import holm

DRAWS, SHUFFLES = 200, 999
_SOURCE = ["respondent", "method"]
_PAIR = [*_SOURCE, "other_respondent", "other_method"]
_DIFFERENCE = ["difference", "low", "high", "p"]
_TESTED = ["respondent", "methods", "other_respondent", "other_methods"]


class RSA:
    """Rank correlations between the dissimilarities of sources. Each table is computed when first used.

    `Concepts` is the public wrapper of this class. `categories` maps concepts to categories. The sources in
    `beside` are compared only on the concepts of `judgements`. `pairs` names the sources to compare by their
    labels. By default these are each respondent's tasks with each other, and every source with those of people.
    With `draws` at 0 there are no intervals and no tests between respondents.
    """

    def __init__(
        self,
        judgements: Iterable[Judgements],
        categories: Mapping[str, str] | None = None,
        *,
        beside: Iterable[Judgements] = (),
        pairs: Iterable[tuple[str, str]] | None = None,
        draws: int = DRAWS,
        shuffles: int = SHUFFLES,
        seed: int = 0,
    ) -> None:
        self._own, self._categories, self._pairs = list(judgements), dict(categories or {}), pairs
        self._judgements = {source.label: source for source in (*self._own, *beside)}
        self._draws, self._shuffles, self._seed = draws, shuffles, seed
        self._found: dict[str, Dissimilarities] = {}

    def source(self, label: str) -> Dissimilarities:
        """One source's `matrix` and `embedding`, or why they are `undefined`."""
        if label not in self._found:
            self._found[label] = dissimilarities(self._judgements[label], self._seed)
        return self._found[label]

    @cached_property
    def sources(self) -> dict[str, Dissimilarities]:
        """Every source, by its label."""
        return {label: self.source(label) for label in self._judgements}

    @cached_property
    def agreement(self) -> pd.DataFrame:
        """Spearman's rho for each pair of sources and each scope, with its 95% interval and noise ceiling.

        `p` is from a one-sided permutation test of whether rho exceeds `chance`, which `Correlations.chance`
        explains. A pair with no rho has one row, which says why.
        """
        rows, found = [], self._correlations
        for one in self._compared:
            names = _names(one.first, one.second)
            if reason := self._why_undefined(one):
                rows.append(names | {"scope": ALL, "undefined": reason})
                continue
            rho = found.rho(one)
            (low,), (high,) = found.spread([one]).around_correlation(rho)
            columns = {"rho": rho, "low": low, "high": high, "p": found.p(one, self._shuffles)}
            columns |= {"ceiling": self._reliabilities.ceiling(one, found.pairs(one))}
            columns |= {
                "concepts": found.concepts(one),
                "pairs": found.pairs(one),
                "chance": found.chance(one),
            }
            rows += self._by_scope(names | {"undefined": ""}, columns, rho)
        numbers = ["rho", "low", "high", "p", "ceiling", "concepts", "pairs"]
        table = pd.DataFrame(rows, columns=[*_PAIR, "scope", *numbers, "undefined", "chance"])
        return with_floor(table.astype({"concepts": "Int64", "pairs": "Int64"}), self._shuffles)

    @cached_property
    def reliability(self) -> pd.DataFrame:
        """Each source's split-half reliability, over all pairs and within categories, and what was split."""
        rows = []
        for one in self.sources.values():
            overall, within = self._reliabilities.of(one, shared_concepts(one) & self._concepts)[:2]
            split = one.resampling[0].name if one.resampling else ""
            rows.append((one.source.respondent, one.source.method, overall, within, split, one.undefined))
        return pd.DataFrame(
            rows, columns=[*_SOURCE, "reliability", "within_categories", "split", "undefined"]
        )

    @cached_property
    def tests(self) -> pd.DataFrame:
        """Whether two coherences differ, or two alignments with people, for each of `contrasts.questions`.

        `p` is two-sided. `p_holm` is corrected within each family of one `measure`, `between` and `scope`. Tests
        among the user's own respondents form separate families, as do alignments with the user's own people, so that
        adding a paper's sources cannot change their results.
        """
        names = [_tested(one) for one in self._questions]
        rows = self._contrasts(names, [one.contrast for one in self._questions], "other_rho")
        columns = [
            *_TESTED,
            "scope",
            "rho",
            "other_rho",
            *_DIFFERENCE,
            "concepts",
            "measure",
            "between",
            "aligned_with",
        ]
        table = pd.DataFrame(rows, columns=columns)
        names_of_own = ["", *(source.respondent for source in self._own)]
        own = table[_TESTED[::2]].isin(names_of_own).all(axis=1)
        families = table.groupby(
            [own, table["aligned_with"].isin(names_of_own), "measure", "between", "scope"]
        )
        return table.assign(p_holm=families["p"].transform(_holm))

    @cached_property
    def choice_model(self) -> pd.DataFrame:
        """The model chosen for each source of choices, as `choices.describe_model` describes it."""
        rows = [
            _names(one)
            | (describe_model(one.choices[1]) if one.choices else {})
            | {"undefined": one.undefined}
            for one in self.sources.values()
            if one.source.options
        ]
        first = ["respondent", "dimensions", "held_out_accuracy", "position", "method"]
        table = pd.DataFrame(rows)
        return table.reindex(columns=[*first, *(column for column in table if column not in first)])

    @cached_property
    def bias(self) -> pd.DataFrame:
        """Each agreement that involves a choice model with bias terms, beside the same one without those terms."""
        names = [_names(one.first, one.second) for one, _ in self._without_bias]
        rows = self._contrasts(names, self._without_bias, "rho_without_bias")
        return pd.DataFrame(
            rows, columns=[*_PAIR, "scope", "rho", "rho_without_bias", *_DIFFERENCE, "concepts"]
        )

    @cached_property
    def participants(self) -> pd.DataFrame:
        """Each person's held-out accuracy in choices, and whether it is at chance. Nobody is left out for it."""
        rows = [
            _names(one) | row
            for one in self.sources.values()
            if one.choices and one.source.agent == PEOPLE
            for row in screen_participants(*one.choices).to_dict("records")
        ]
        return pd.DataFrame(rows, columns=[*_SOURCE, "rater", "trials", "accuracy", "p", "at_chance"])

    @cached_property
    def _order(self) -> ConceptOrder:
        return ConceptOrder(self.sources.values(), self._categories)

    @cached_property
    def _reliabilities(self) -> Reliabilities:
        return Reliabilities(self._order, self._seed)

    @cached_property
    def _compared(self) -> list[SourcePair]:
        if self._pairs is None:
            sides = coherence_pairs(self.sources.values()) + alignment_pairs(self.sources.values(), self._own)
        else:
            sides = [(self.sources[first], self.sources[second]) for first, second in self._pairs]
        return [
            SourcePair(first, second, shared_concepts(first, second) & self._concepts)
            for first, second in sides
        ]

    @cached_property
    def _concepts(self) -> frozenset[str]:
        """The concepts of the user's sources, including sources that have no structure."""
        return frozenset(concept for source in self._own for concept in encode(source).concepts)

    @cached_property
    def _questions(self) -> list[NamedContrast]:
        return questions(self._compared, {source.respondent for source in self._own})

    @cached_property
    def _without_bias(self) -> list[Contrast]:
        plain = {source: source.without_bias_terms() for source in self.sources.values()}
        both = [
            (one, SourcePair(plain[one.first], plain[one.second], one.concepts)) for one in self._compared
        ]
        return [(one, other) for one, other in both if one.concepts and one != other]

    @cached_property
    def _correlations(self) -> Correlations:
        contrasts = [one.contrast for one in self._questions] + self._without_bias
        wanted = [one for one in self._compared if one.concepts]
        return Correlations(self._order, wanted, self._draws, self._seed, contrasts)

    def _why_undefined(self, one: SourcePair) -> str:
        for side in (one.first, one.second):
            if side.undefined:
                return f"{side.source.label}: {side.undefined}"
        if not one.concepts or np.isnan(self._correlations.rho(one)[0]):
            return "the two sources share too few pairs that differ in similarity"
        return ""

    def _contrasts(self, names: list[dict[str, str]], contrasts: list[Contrast], name: str) -> list[dict]:
        """The rows of these contrasts, with the second rho of each in the column `name`."""
        if not contrasts:
            return []
        found, sides = self._correlations, list(zip(*contrasts, strict=True))
        first, second = (np.array([found.rho(one) for one in side]) for side in sides)
        columns = compare(first, second, [found.spread(some) for some in (*sides, contrasts)])
        columns |= {"rho": first, name: second}
        columns |= {"concepts": np.array([found.concepts(one) for one, _ in contrasts])}
        return [
            row
            for number, named in enumerate(names)
            for row in self._by_scope(
                named, {key: one[number] for key, one in columns.items()}, columns["difference"][number]
            )
        ]

    def _by_scope(
        self, names: dict[str, str], columns: dict[str, np.ndarray], value: np.ndarray
    ) -> list[dict]:
        """One row for each scope in which `value` is defined."""
        return [
            names | {"scope": scope} | {name: column[number] for name, column in columns.items()}
            for number, scope in enumerate(self._order.scopes)
            if not np.isnan(value[number])
        ]


def _names(*sources: Dissimilarities) -> dict[str, Any]:
    names = [name for one in sources for name in (one.source.respondent, one.source.method)]
    return dict(zip(_PAIR, names, strict=False))


def _tested(question: NamedContrast) -> dict[str, str]:
    """The columns that name a test. An alignment's methods are the respondent's and then the people's."""
    names, coherence = [], question.measure == COHERENCE
    for one in question.contrast:
        methods = [one.first.source.method, one.second.source.method]
        names += [one.first.source.respondent, " ~ ".join(sorted(methods) if coherence else methods)]
    people = "" if coherence else question.contrast[0].second.source.respondent
    about = {"measure": question.measure, "between": question.between, "aligned_with": people}
    return dict(zip(_TESTED, names, strict=True)) | about


def _holm(p: pd.Series) -> pd.Series:
    known = p.dropna()
    return pd.Series(holm(known.to_numpy()), known.index).reindex(p.index)
