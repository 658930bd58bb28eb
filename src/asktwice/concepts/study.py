"""`Concepts`, the public class for Study 2's analyses."""

from collections.abc import Iterable
from functools import cached_property

import pandas as pd
from matplotlib.figure import Figure

from asktwice.concepts import analysis, rank_figures, trial_level
from asktwice.concepts.agreement import DRAWS, RSA, SHUFFLES
from asktwice.concepts.analysis import is_main
from asktwice.concepts.dissimilarities import Dissimilarities
from asktwice.concepts.figures import drawable
from asktwice.concepts.given import Given, Sources
from asktwice.concepts.maps import structure_figure
from asktwice.concepts.same_choices import same_choices
from asktwice.data.responses import FEATURES, LISTED, Judgements
from asktwice.errors import InputError

_FEATURES_SHOWN = 10


class Concepts:
    """How tasks arrange concepts, and whether they agree, by representational similarity analysis.

    `responses` is a `Responses`, a `Judgements`, or a list of these. `beside` takes the same forms, and holds
    sources to compare them with, such as a paper's; those are compared only on the concepts of `responses`.
    `draws` is the number of resamples of the raters, and `permutations` the number of shuffles in each test.

    Nothing is computed until it is asked for. A source is one respondent's `method`, which is a task with any
    variant. docs/agreement.md has the statistics, and `Procrustes` has the statistic of Suresh et al. (2023).

    >>> import asktwice
    >>> people = asktwice.paper_data("suresh").judgements[:3]
    >>> asktwice.Concepts(people, draws=20).agreement[["method", "other_method", "scope", "rho"]].round(2)
         method other_method scope   rho
    0  features     triplets   all  0.86
    1  features      ratings   all  0.86
    2  triplets      ratings   all  0.81
    """

    def __init__(
        self,
        responses: Sources,
        *,
        beside: Sources = (),
        draws: int = DRAWS,
        permutations: int = SHUFFLES,
        seed: int = 0,
    ) -> None:
        self._given = given = Given.checked(responses, beside, draws, permutations, seed)
        self._rsa = RSA(
            given.own, given.categories, beside=given.beside, draws=draws, shuffles=permutations, seed=seed
        )

    def __repr__(self) -> str:
        return f"<Concepts: {self._given}>"

    @cached_property
    def sources(self) -> pd.DataFrame:
        """A row for each source of `responses`, with its number of raters and replies, and how many are unreadable."""
        return analysis.inventory(self._given.own)

    @cached_property
    def undefined(self) -> dict[tuple[str, str], str]:
        """Why a source of `responses` has no structure, by its respondent and method, for those that have none."""
        found = {
            (one.respondent, one.method): self._rsa.source(one.label).undefined for one in self._given.own
        }
        return {source: reason for source, reason in found.items() if reason}

    def dissimilarities(self, respondent: str, method: str) -> pd.DataFrame:
        """One source's symmetric matrix of concepts by concepts, with zeros on its diagonal and NaN for unrated pairs.

        >>> import asktwice
        >>> matrix = asktwice.Concepts(asktwice.paper_data("suresh")).dissimilarities("People", "ratings")
        >>> matrix.shape, matrix["Alligator"].drop("Alligator").idxmin()
        ((30, 30), 'Crocodile')
        """
        return self._defined(respondent, method).matrix.copy()

    def embedding(self, respondent: str, method: str) -> pd.DataFrame:
        """One source's concepts by dimensions, in order of falling variance.

        Choices have as many dimensions as cross-validation selected. Other sources have three, from classical MDS.

        >>> import asktwice
        >>> asktwice.Concepts(asktwice.paper_data("suresh")).embedding("People", "ratings").shape
        (30, 3)
        """
        return self._defined(respondent, method).embedding.copy()

    def features(self, respondent: str, method: str = FEATURES) -> pd.DataFrame:
        """One source's concepts by features. Above 0 means that the concept has the feature, and NaN is unknown.

        >>> import asktwice
        >>> asktwice.Concepts(asktwice.paper_data("suresh")).features("davinci-002").shape
        (30, 580)
        """
        source = self._given.source(respondent, method)
        if source.kind != FEATURES:
            raise InputError(f"{source.label} is no table of features.")
        return source.table.copy()

    @cached_property
    def listed_features(self) -> pd.DataFrame:
        """A row for each concept in the lists of `responses`, with its number of `features` and the `most_listed`."""
        rows = []
        for source in (one for one in self._given.own if one.variant == LISTED):
            for concept, counts in source.table.iterrows():
                top = counts[counts > 0].sort_values(ascending=False, kind="stable")
                names = [f"{name} ({count:g})" if top.max() > 1 else str(name) for name, count in top.items()]
                rows.append((source.respondent, concept, len(top), "; ".join(names[:_FEATURES_SHOWN])))
        return pd.DataFrame(rows, columns=["respondent", "concept", "features", "most_listed"])

    @property
    def agreement(self) -> pd.DataFrame:
        """A row for every two tasks of one respondent, or source and group of people, and each `scope`.

        `rho` is the rank correlation of their dissimilarities, `low` and `high` bound its 95% interval, and
        `ceiling` is the noise ceiling. `chance` is the rho to expect of unrelated respondents on the same
        questions, which is 0 unless both sources are choices. `p` is from a permutation test of whether rho exceeds
        `chance`. Where there is no rho, `undefined` says why.
        """
        return self._rsa.agreement

    @property
    def agreement_tests(self) -> pd.DataFrame:
        """A row for two respondents and a `scope`, with the `difference` of their rho, its interval and its `p`.

        The `measure` is their "coherence" between two tasks, or their "alignment" with the people `aligned_with`.
        The test is `between` "people and model", "groups of people", "models" or "conditions" of one respondent.
        """
        return self._rsa.tests

    @cached_property
    def same_answers(self) -> pd.DataFrame:
        """A row for two respondents who answered the same `questions` of choice, with the share of `same` answers.

        `low` and `high` bound its 95% interval. `chance` is the share to expect from how often each chooses each
        position.
        """
        return same_choices(self._given.own, self._given.beside)

    @property
    def reliability(self) -> pd.DataFrame:
        """A row for each source, with its split-half `reliability` over all pairs and `within_categories`."""
        return self._rsa.reliability

    @property
    def choice_model(self) -> pd.DataFrame:
        """A row for each source of choices: the `dimensions` chosen, `held_out_accuracy`, and its bias terms."""
        return self._rsa.choice_model

    @property
    def bias(self) -> pd.DataFrame:
        """A row for each agreement that bias terms changed, with its `rho` beside `rho_without_bias`."""
        return self._rsa.bias

    @property
    def choosers(self) -> pd.DataFrame:
        """A row for each person who made choices, with their held-out `accuracy` and whether it is `at_chance`."""
        return self._rsa.participants

    @cached_property
    def option_order(self) -> pd.DataFrame:
        """A row for each source of choices, with the share that went to the `first_option` and its interval."""
        return trial_level.option_order(self._given.sources)

    @cached_property
    def rating_order(self) -> pd.DataFrame:
        """A row for each source of ratings, with the agreement between the two orders of its pairs."""
        return trial_level.rating_order(self._given.sources)

    def structure_figure(self, respondent: str, method: str, title: str = "") -> Figure:
        """Draw one source's dissimilarities as an ordered heat map, beside a labelled map of its concepts."""
        found = self._defined(respondent, method)
        return structure_figure(found, self._given.categories, title or found.source.label)

    def coherence_figure(
        self, title: str = "Coherence between tasks", *, methods: Iterable[str] = ()
    ) -> Figure:
        """Draw each respondent's `agreement` between these `methods`, by default the plainest of each task."""
        table = analysis.within(self.agreement)
        if methods := list(methods):
            table = table[table["method"].isin(methods) & table["other_method"].isin(methods)]
        elif len(
            plainest := table[self._is_plainest(table, "method") & self._is_plainest(table, "other_method")]
        ):
            table = plainest
        return rank_figures.coherence_figure(drawable(table, "agreement"), self._by_method, title, "ceiling")

    def alignment_figure(self, title: str = "Alignment with people", *, group: str | None = None) -> Figure:
        """Draw each source's `agreement` with every group of people, or with one `group`."""
        table = self.agreement[self.agreement["respondent"] != self.agreement["other_respondent"]]
        table = table[table["other_respondent"] == group] if group else table
        return rank_figures.alignment_figure(drawable(table, "agreement"), title)

    def bias_figure(self, title: str = "Coherence with and without bias terms") -> Figure:
        """Draw what the bias terms changed in each respondent's coherence."""
        table = drawable(analysis.within(self.bias), "bias").drop(columns=["low", "high"])
        return rank_figures.coherence_figure(table, self._by_method, title, "rho_without_bias")

    @property
    def _by_method(self) -> dict[str, Judgements]:
        return {source.method: source for source in self._given.sources}

    def _is_plainest(self, table: pd.DataFrame, column: str) -> pd.Series:
        """Whether each row's method is a main one, or a variant of a task of which its respondent has no main one."""
        main = {(one.respondent, one.task) for one in self._given.sources if is_main(one)}
        kept = [
            (one.respondent, one.method)
            for one in self._given.sources
            if is_main(one) or (one.variant and (one.respondent, one.task) not in main)
        ]
        return pd.Series(pd.MultiIndex.from_frame(table[["respondent", column]]).isin(kept), table.index)

    def _defined(self, respondent: str, method: str) -> Dissimilarities:
        found = self._rsa.source(self._given.source(respondent, method).label)
        if found.undefined:
            raise InputError(f"{found.source.label} has no structure, as {found.undefined}.")
        return found
