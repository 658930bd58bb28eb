"""`Comprehension`, the public class for Study 1's analyses."""

from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property
from itertools import product

import pandas as pd
from matplotlib.figure import Figure

from asktwice.comprehension import analysis, figures, means, robustness, sequence, uncertainty, versus
from asktwice.comprehension.design import Design
from asktwice.comprehension.effects import DIFFERENCE_COLUMNS, LEAD_COLUMNS, TEST_COLUMNS, Comparison, stacked
from asktwice.comprehension.glmms import Glmms
from asktwice.data.conditions import ITEM_SET
from asktwice.data.responses import MODEL, PEOPLE, TRIAL_COLUMNS, Responses, combine
from asktwice.errors import InputError
from asktwice.stats.glmm import MixedFit
from asktwice.stats.resampling import check_draws


class Comprehension:
    """The accuracy and stability of answers to repeated questions, analysed as by Dentella et al. (2024).

    responses  a `Responses`, a table with the columns of its `trials`, or a list of these
    coding     "strict", or "lenient" to credit an open reply that gives no answer and makes no error
    draws      the number of resamples in each bootstrap and permutation test
    counts     sum identical trials before fitting a GLMM, which gives the same estimates sooner
    factors    the columns of the trials or of their items to test as factors
    beside     people to compare the models with, such as the paper's. They get no tests of their own

    Nothing is computed until it is asked for. A `group` is one model or one sample of people, under one level of
    each condition. docs/designs.md describes the tests.

    >>> import asktwice
    >>> study = asktwice.Comprehension(asktwice.paper_data("dentella"))
    >>> study.summary(by="agent")[["agent", "trials", "accuracy", "stability"]].round(2)
        agent  trials  accuracy  stability
    0  people   24720      0.89       0.86
    """

    def __init__(
        self,
        responses: Responses | pd.DataFrame | Iterable[Responses | pd.DataFrame],
        *,
        coding: str = "strict",
        draws: int = uncertainty.DRAWS,
        seed: int = 0,
        counts: bool = False,
        factors: str | Sequence[str] = (),
        beside: Responses | None = None,
    ) -> None:
        check_draws(draws, seed)
        parts = [responses] if isinstance(responses, Responses | pd.DataFrame) else responses
        others = _as_responses(Responses() if beside is None else beside)
        joined, self._beside = combine([*map(_as_responses, parts), others]), set(others.trials["group"])
        self._strict, self._items = joined.trials, joined.items
        self._coding, self._draws, self._seed, self._counts = coding, draws, seed, counts
        self._trials = analysis.with_coding(joined.trials, coding)
        self._design = Design(self._trials, joined.items, joined.conditions, factors)
        self._intervals: dict[tuple[str, ...], pd.DataFrame] = {}
        self._baselines: dict[str, dict[str, MixedFit]] = {}

    def __repr__(self) -> str:
        return f"<Comprehension: {len(self.trials):,} trials of {self.trials['respondent'].nunique():,} respondents>"

    @property
    def trials(self) -> pd.DataFrame:
        """A row for each reply, as in `Responses.trials`, with its item's columns and the chosen coding."""
        return self._design.trials

    def summary(self, by: str | Sequence[str] = ("group", "setting")) -> pd.DataFrame:
        """A row for each combination of `by`, with `accuracy` over its `trials` and `stability` over its `items`.

        `by` may name `agent`, `group`, `respondent`, `setting` and `item`.
        """
        return analysis.summarise(self.trials, _keys(by))

    def intervals(self, by: str | Sequence[str] = "group") -> pd.DataFrame:
        """A row for each `outcome` and combination of `by`, with its `rate` out of `n`, `low` and `high`.

        The 95% interval allows for the sampling of items, or of their sets, and of respondents where a row has several.
        """
        if (keys := tuple(_keys(by))) not in self._intervals:
            self._intervals[keys] = uncertainty.rate_intervals(
                self._design.coded, keys, draws=self._draws, seed=self._seed
            )
        return self._intervals[keys].copy()

    def rates(self, by: str | Sequence[str] = ("group", "setting")) -> pd.DataFrame:
        """The `summary`, with each outcome's interval as in `accuracy_low` and `accuracy_high`."""
        table, intervals = self.summary(by), self.intervals(by).set_index(_keys(by))
        for outcome, bound in product(analysis.OUTCOMES, ("low", "high")):
            values = intervals.loc[intervals["outcome"] == outcome, bound].rename(f"{outcome}_{bound}")
            table = table.join(values.astype(float), on=_keys(by))
        return table

    @cached_property
    def cell_means(self) -> pd.DataFrame:
        """A row for each `outcome`, group and combination of the factors, with its `rate`, `low` and `high`."""
        return means.cell_means(self._design, self.comparisons.values(), self._draws, self._seed)

    @cached_property
    def response_times(self) -> pd.DataFrame:
        """A row for each timed group and setting, with its `median` time and how many trials `timed_out`."""
        return analysis.response_times(self.trials)

    @cached_property
    def comparisons(self) -> dict[str, Comparison]:
        """Each comparison by name: among the models, the models against each group of people, and among each sample.

        If there are several models or conditions, each is also compared separately with each group of people.
        """
        design, found = self._design, dict[str, tuple[list[str], Glmms | None]]()
        models, people = (list(design.agents.index[design.agents == agent]) for agent in (MODEL, PEOPLE))
        if models:
            found["among models"] = (models, self.among_models)
            for group in people:
                found[f"models against {group}"] = ([*models, group], self.against_people(group))
        person = design.coded["agent"] == PEOPLE
        for sample in sorted(set(design.samples[person]) - self._beside):
            own = self._strict[person & (design.samples == sample)]
            glmms = Glmms(own, sequence.people_only, self._coding, self._counts)
            found[f"among {sample}"] = (list(own["group"].unique()), glmms)
        for model, group in product(models, people) if len(models) > 1 else ():
            found.setdefault(f"{model} against {group}", ([model, group], None))
        return {name: Comparison(name, design, *one, self._draws, self._seed) for name, one in found.items()}

    @cached_property
    def lead_tests(self) -> pd.DataFrame:
        """A row for each `comparison`, `outcome` and `term`, with the design's `lead_test` and its `p_lead`."""
        return stacked([one.lead_tests for one in self.comparisons.values()], LEAD_COLUMNS)

    @cached_property
    def permutation_tests(self) -> pd.DataFrame:
        """The rows of `lead_tests` with `p_permutation`, the p of the permutation or bootstrap test. It needs no R."""
        tables = [one.permutation_tests for one in self.comparisons.values()]
        return stacked(tables, ["comparison", "outcome", "term", "p_permutation"])

    @cached_property
    def tests(self) -> pd.DataFrame:
        """`lead_tests` and `permutation_tests`, with the paper's slower likelihood-ratio test (`chi2`, `df`, `p`)."""
        return stacked([one.tests for one in self.comparisons.values()], TEST_COLUMNS)

    @cached_property
    def differences(self) -> pd.DataFrame:
        """A row for two models, or two levels of a `variable`, with their `difference`, its interval and `p_holm`.

        Each significant interaction adds its simple effects, under a variable such as "negation | model=small".
        """
        return stacked([one.differences for one in self.comparisons.values()], DIFFERENCE_COLUMNS)

    @cached_property
    def replies(self) -> pd.DataFrame:
        """A row for each group and setting, which counts its right, wrong and unreadable replies by kind."""
        return analysis.reply_kinds(self.trials)

    @cached_property
    def item_accuracy(self) -> pd.DataFrame:
        """A row for each item, with its labels, its scored `trials` and their `accuracy`."""
        return analysis.item_accuracy(self.trials, self._items)

    @cached_property
    def versus_people(self) -> pd.DataFrame:
        """A row for each model, group of people, outcome and setting, on the items that the two share.

        `difference` is the model's `rate` minus `people_mean`, with its 95% interval from `low` to `high` and `p`.
        `percentile` is the percentage of people whom the model outscores, each on the items that they answered.
        """
        return versus.versus_people(self._design, self._draws, self._seed)

    def versus_items(
        self, other: "Comprehension", names: tuple[str, str] = ("first", "second")
    ) -> pd.DataFrame:
        """A row for each respondent and outcome, with its rate here, its rate on `other`'s items, and the gain."""
        return uncertainty.between_item_sets(
            self._design.coded, other._design.coded, names, self._draws, self._seed
        )

    @cached_property
    def best_against_best(self) -> pd.DataFrame:
        """The `summary` of the most accurate model, of the people who made no error, and of all the people."""
        return analysis.best_against_best(self.trials)

    @cached_property
    def signal_detection(self) -> pd.DataFrame:
        """A row for each group, with its `yes_rate`, its `criterion`, and `d_prime` with a 95% interval."""
        return robustness.signal_detection(self._in_units, draws=self._draws, seed=self._seed)

    @cached_property
    def item_contrasts(self) -> pd.DataFrame:
        """A row for each group and contrast of items, by the number of names and by reciprocal verbs."""
        return robustness.item_contrasts(self._design.coded, self._items, draws=self._draws, seed=self._seed)

    @cached_property
    def shared_difficulty(self) -> pd.DataFrame:
        """A row for each model and group of people, with the rank correlation `r` of their item accuracies."""
        return robustness.shared_difficulty(self._design.coded, seed=self._seed)

    @cached_property
    def surface_cues(self) -> pd.DataFrame:
        """A row for each surface `cue` of the items, with the `accuracy` of a rule that sees only that cue."""
        return robustness.surface_cues(self._items if len(self._items) else pd.DataFrame(columns=["answer"]))

    @cached_property
    def stability_against_chance(self) -> pd.DataFrame:
        """A row for each group and setting, with its `stability` and the `chance` level at its own rate of yes."""
        return robustness.stability_against_chance(self.trials)

    @cached_property
    def among_models(self) -> Glmms:
        """The paper's GLMMs of the models alone, which add model, setting and their interaction in turn."""
        models = self._strict[self._strict["agent"] == MODEL]
        return Glmms(models, sequence.among_models, self._coding, self._counts)

    def against_people(self, group: str | None = None) -> Glmms:
        """The paper's GLMMs of the models and one group of people, which add agent and then agent by setting."""
        trials = pd.concat([self._strict[self._strict["agent"] == MODEL], self._people(group)])
        return Glmms(trials, sequence.against_people, self._coding, self._counts)

    def among_people(self, group: str | None = None) -> Glmms:
        """The GLMMs of one group of people, which test the setting. `group` is needed if there are several."""
        return Glmms(self._people(group), sequence.people_only, self._coding, self._counts)

    def model_baselines(self, outcome: str) -> dict[str, MixedFit]:
        """Fit `outcome ~ model + (1 | item)` with each model as the baseline, and give the fits by its name."""
        if outcome not in self._baselines:
            self._baselines[outcome] = sequence.each_baseline(self.trials, outcome, counts=self._counts)
        return self._baselines[outcome]

    def against_half(self, outcome: str) -> pd.DataFrame:
        """A row for each `model`, with the intercept of `model_baselines` that tests it against one half."""
        return sequence.baseline_intercepts(self.model_baselines(outcome))

    def glmm(self, formula: str, baseline: Mapping[str, str] | None = None) -> MixedFit:
        """Fit a logistic GLMM of `accuracy` or `stability` in lme4, which needs R.

        The formula may name the columns of the trials and of their items, and `model` or `person` for the
        respondent. `baseline` gives a factor's reference level. The fit has a `table` with a row for each
        coefficient (`term`, `estimate`, `se`, `z`, `p`, `note`), `random_effects` and a `log_likelihood`.

        >>> import asktwice
        >>> study = asktwice.Comprehension(asktwice.paper_data("dentella"), counts=True)
        >>> study.glmm("accuracy ~ answer + (1 | item)").table["term"].tolist()
        ['intercept', 'answer = yes']
        """
        return sequence.own_formula(self.trials, self._items, formula, baseline or {}, self._counts)

    def rates_figure(
        self, title: str = "Accuracy and stability", *, by: str = "setting", pool_models: bool = False
    ) -> Figure:
        """Draw each group's two rates with 95% intervals, for each level of the trials' column `by`."""
        trials = self._in_units
        if by not in self.trials or trials["accuracy"].isna().all():
            raise InputError(f"The figure needs scored trials with a column {by!r}, and these have none.")
        if pool_models:
            trials = trials.assign(group=trials["group"].mask(trials["agent"] == MODEL, "Models"))
        return figures.rates_figure(trials, title, by=by, draws=self._draws, seed=self._seed)

    def overview_figure(self, title: str = "Accuracy and stability, with 95% intervals and chance") -> Figure:
        """Draw each group's two rates over all its settings, with one row for a model under all its conditions."""
        if self.trials["accuracy"].isna().all():
            raise InputError("The figure needs scored trials, and these have none.")
        samples = dict(zip(self.trials["group"], self._design.samples, strict=True))
        return figures.overview_figure(self.intervals(), samples, self.trials, title)

    def factors_figure(self, title: str = "Cell means, with 95% intervals") -> Figure:
        """Draw the `cell_means`, in a panel for each model and each sample of people."""
        if self.cell_means.empty:
            raise InputError("The figure needs factors, and scored trials. Give Comprehension its `factors`.")
        factors = [means.heading(self._design, code) for code in self._design.crossed]
        samples = dict(zip(self._design.without_crossed(), self._design.samples, strict=True))
        return figures.factors_figure(self.cell_means, factors, samples, self.trials, title)

    def people_figure(self, title: str = "Individual people, and any models") -> Figure:
        """Draw how individual people's two rates are spread, with each model's rates below them."""
        if not self.trials["agent"].eq(PEOPLE).any():
            raise InputError("The figure needs people, and these trials have none. Use rates_figure.")
        return figures.among_people_figure(self._in_units, title, draws=self._draws, seed=self._seed)

    @property
    def _in_units(self) -> pd.DataFrame:
        """The trials, with each one's sampling unit (its item or item set) in the column `ITEM_SET`."""
        return self.trials.assign(**{ITEM_SET: self._design.coded[ITEM_SET]})

    def _people(self, group: str | None) -> pd.DataFrame:
        people = self._strict[self._strict["agent"] == PEOPLE]
        groups = sorted(set(people["group"]))
        if group is None and len(groups) < 2:
            return people
        if group not in groups:
            raise InputError(f"group must name one group of people. These trials have {groups}.")
        return people[people["group"] == group]


def _as_responses(part: object) -> Responses:
    if isinstance(part, Responses):
        return part
    if isinstance(part, pd.DataFrame) and set(TRIAL_COLUMNS) <= set(part.columns):
        return Responses(trials=part)
    raise InputError(
        "Comprehension takes Responses, or tables with all the columns of their trials. "
        "Read a path or any other table with asktwice.load first."
    )


def _keys(by: str | Sequence[str]) -> list[str]:
    keys = [by] if isinstance(by, str) else list(by)
    if not keys or not set(keys) <= set(analysis.CELL):
        raise InputError(f"by is {by!r}. Choose one or more of {', '.join(analysis.CELL)}.")
    return keys
