"""`Procrustes`, the public class for Study 2's analyses by the paper's own recipe and statistic."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property

import pandas as pd
from matplotlib.figure import Figure

from asktwice.concepts import analysis, baselines, figures, trial_level, uncertainty
from asktwice.concepts.agreement import DRAWS
from asktwice.concepts.analysis import PAIR_KEY, Pair, is_main, within
from asktwice.concepts.comparisons import ALL
from asktwice.concepts.encoded import encode
from asktwice.concepts.figures import drawable
from asktwice.concepts.given import Given, Sources
from asktwice.concepts.like_for_like import like_for_like
from asktwice.concepts.structure import Structure, described
from asktwice.concepts.undefined import why_at_chance, why_undefined
from asktwice.data.responses import Judgements
from asktwice.display.showing import with_floor
from asktwice.errors import InputError
from asktwice.stats.resampling import run_draws

_COLUMNS = [*PAIR_KEY, "r2", "low", "high", "p", "floor", "ceiling", "concepts", "resampled", "note"]
_R2 = {"r2": "r², with 95% interval"}
_WITH_FLOOR = _R2 | {"floor": "shuffled-label floor"}


class Procrustes:
    """Coherence and alignment as Suresh et al. (2023) measure them: the Procrustes r² between rows of distances.

    Use it to compare with that paper, and `Concepts` for anything else: this r² is far above 0 for noise, and
    depends on how a rating scale is used. It takes the same arguments. The main methods are verified features,
    and choices and ratings without chain of thought.

    >>> import asktwice
    >>> people = asktwice.paper_data("suresh").judgements[:3]
    >>> study = asktwice.Procrustes(people, draws=20, permutations=99)
    >>> study.coherence[["method", "other_method", "r2"]].round(2)
         method other_method    r2
    0  features     triplets  0.90
    1  features      ratings  0.80
    2  triplets      ratings  0.82
    """

    def __init__(
        self,
        responses: Sources,
        *,
        beside: Sources = (),
        draws: int = DRAWS,
        permutations: int = 1999,
        seed: int = 0,
    ) -> None:
        self._given = given = Given.checked(responses, beside, draws, permutations, seed)
        self._own, self._sources, self._categories = given.own, given.sources, given.categories
        self._draws, self._permutations, self._seed = draws, permutations, seed
        self._beyond: dict[tuple[str, ...], pd.DataFrame] = {}

    def __repr__(self) -> str:
        return f"<Procrustes: {self._given}>"

    @cached_property
    def caveats(self) -> list[str]:
        """A sentence for each source of `responses` that has no structure, has missing data or did not converge."""
        return analysis.caveats(self._structures[: len(self._own)])

    @cached_property
    def triplet_fit(self) -> pd.DataFrame:
        """A row for each source of choices, with its embedding's `held_out_accuracy` beside `chance`."""
        return analysis.triplet_fits(self._structures, seed=self._seed)

    @cached_property
    def coherence(self) -> pd.DataFrame:
        """A row for every two tasks of one respondent, with their squared Procrustes correlation `r2`.

        `low` and `high` bound its 95% interval. `p` comes from shuffling the concepts' labels, and `floor` is the
        mean r² of those shuffles. `ceiling` is always empty, because even two halves of pure noise have a high r².
        Where `r2` is missing, `note` says why.
        """
        return self._compared(analysis.coherence_pairs(self._structures))

    @cached_property
    def alignment(self) -> pd.DataFrame:
        """A row for each source and each task of another group of people, with the columns of `coherence`."""
        return self._compared(self._alignment_pairs)

    @cached_property
    def coherence_tests(self) -> pd.DataFrame:
        """A row for each model, pair of tasks and `scope`, with people's r² minus its own (`people_lead`) and `p`."""
        return uncertainty.coherence_tests(self._drawn)

    @cached_property
    def category_baseline(self) -> pd.DataFrame:
        """A row for each source, with its `r2` with a matrix that knows only the concepts' categories."""
        return baselines.category_baseline(self._structures, self._categories)

    def beyond_category(self, methods: Sequence[str] | None = None) -> pd.DataFrame:
        """A row for each respondent, two of its `methods` (by default the main ones) and `scope`.

        The scope is "all" or one category. `floor` and `p` come from labels shuffled only within categories.
        """
        key = tuple(methods or self._main)
        if key not in self._beyond:
            pairs = analysis.coherence_pairs(one for one in self._structures if one.source.method in key)
            table = baselines.beyond_category(
                pairs, self._categories, permutations=self._permutations, seed=self._seed
            )
            bounds = self._drawn.intervals[[*PAIR_KEY, "scope", "low", "high"]]
            self._beyond[key] = with_floor(within(table.merge(bounds, how="left")), self._permutations)
        return self._beyond[key]

    @cached_property
    def like_for_like(self) -> pd.DataFrame:
        """A row for each respondent and two main tasks, with the median `r2` from one person's worth of data."""
        return like_for_like(self._structures, draws=self._draws, seed=self._seed)

    @cached_property
    def rating_models(self) -> pd.DataFrame:
        """A row for each slope of a respondent's `lmer` of ratings on category and triplet distance. It needs R."""
        return trial_level.rating_models(self._structures, self._categories)

    def trees_figure(
        self, title: str = "How each task arranges the concepts", *, main_only: bool = False
    ) -> Figure:
        """Draw a cluster tree for each respondent and task of `responses`, preferring the task's plain variant."""
        chosen: dict[tuple[str, str], Structure] = {}
        for one in analysis.in_order(self._structures[: len(self._own)]):
            if is_main(one.source) or not main_only:
                chosen.setdefault((one.source.respondent, one.source.task), one)
        if not chosen:
            raise InputError("There is nothing to draw, as there are no such judgements of concepts.")
        return figures.trees_figure(list(chosen.values()), self._categories, title)

    def coherence_figure(self, title: str = "Coherence between tasks", *, undefined: bool = True) -> Figure:
        """Draw the `coherence` of the main tasks, or its first three rows if no two main tasks are compared.

        `undefined` keeps a place for the pairs that have no r².
        """
        table = drawable(self.coherence if undefined else self.coherence.dropna(subset="r2"), "coherence")
        main = table[table["method"].isin(self._main) & table["other_method"].isin(self._main)]
        return figures.pairs_figure(main if len(main) else table.head(3), _WITH_FLOOR, title)

    def alignment_figure(self, title: str = "Alignment with people") -> Figure:
        """Draw the `alignment` with every group of people."""
        return figures.alignment_figure(drawable(self.alignment, "alignment"), _WITH_FLOOR, title)

    def category_figure(
        self, title: str = "Coherence beyond the category split", *, methods: Sequence[str] | None = None
    ) -> Figure:
        """Draw `beyond_category`, with a panel for each scope."""
        marks = _R2 | {"floor": "labels shuffled within categories"}
        return figures.pairs_figure(drawable(self.beyond_category(methods), "beyond_category"), marks, title)

    def like_for_like_figure(self, title: str = "Coherence from one person's worth of data") -> Figure:
        """Draw `like_for_like`, with a panel for each pair of tasks."""
        marks = {"r2": "median r², with the middle 95% of sittings"}
        return figures.pairs_figure(drawable(self.like_for_like, "like_for_like"), marks, title)

    @cached_property
    def _concepts(self) -> frozenset[str]:
        return frozenset(concept for source in self._own for concept in encode(source).concepts)

    @property
    def _main(self) -> list[str]:
        return [source.method for source in self._sources if is_main(source)]

    @cached_property
    def _structures(self) -> list[Structure]:
        found = run_draws(lambda n: self._structure(self._sources[n]), len(self._sources), local=True)
        return [replace(one, only=self._concepts or None) for one in found]

    def _structure(self, source: Judgements) -> Structure:
        reason = why_undefined(source) or why_at_chance(source, self._seed)
        return Structure(source, pd.DataFrame(), reason) if reason else described(source, seed=self._seed)

    @cached_property
    def _alignment_pairs(self) -> list[Pair]:
        return analysis.alignment_pairs(self._structures, self._own)

    @cached_property
    def _drawn(self) -> uncertainty.Bootstrap:
        pairs = analysis.coherence_pairs(self._structures) + self._alignment_pairs
        return uncertainty.bootstrap(pairs, self._categories, draws=self._draws, seed=self._seed)

    def _compared(self, pairs: list[Pair]) -> pd.DataFrame:
        if not pairs:
            return pd.DataFrame(columns=_COLUMNS)
        table, intervals = analysis.compare(pairs, self._permutations, seed=self._seed), self._drawn.intervals
        bounds = intervals.loc[intervals["scope"] == ALL, [*PAIR_KEY, "low", "high", "resampled"]]
        table = table.merge(bounds, how="left").reindex(columns=_COLUMNS).fillna({"resampled": ""})
        return with_floor(table, self._permutations)
