"""The effects within one comparison: the test of each term, the differences between levels, and simple effects."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cached_property, partial
from itertools import combinations, product
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from asktwice.comprehension import nested
from asktwice.comprehension.analysis import OUTCOMES
from asktwice.comprehension.design import Design
from asktwice.comprehension.glmms import Glmms
from asktwice.comprehension.lead import BOOTSTRAP, MIXED, PERMUTATION, why_no_mixed_model
from asktwice.comprehension.terms import Terms
from asktwice.comprehension.versus import against_people
from asktwice.data.responses import MODEL, PEOPLE
from asktwice.stats.cells import FEWEST_UNITS, Cells, Term, in_order
from asktwice.stats.glmm import ALIASED, likelihood_ratio_test
from asktwice.stats.marginal import MarginalModel
from asktwice.stats.permutation import PermutationTest, holm
from asktwice.stats.r_bridge import r_available

LEAD_COLUMNS = ["comparison", "outcome", "term", "lead_test", "p_lead"]
TEST_COLUMNS = [
    "outcome",
    "term",
    "chi2",
    "df",
    "p",
    "comparison",
    "note",
    "p_permutation",
    "lead_test",
    "p_lead",
]
DIFFERENCE_COLUMNS = [
    "comparison", "outcome", "variable", "level", "other_level", "rate", "other_rate",
    "difference", "low", "high", "p", "p_holm",
]  # fmt: skip
GIVEN = " | "  # A simple effect's variable is written as in "negation | model=small".
ALPHA = 0.05


class Lead(NamedTuple):
    """The test that is reported for one term. `method` is the fitted test or model, or None for the bootstrap."""

    outcome: str
    term: Term
    name: str
    p: float
    p_permutation: float
    method: PermutationTest | MarginalModel | None


class Comparison:
    """The tests among some `groups` of a design: the models, one sample of people, or models against people.

    `glmms` is the paper's sequence of GLMMs for these groups. It is None where one of several models is compared
    with people.
    """

    def __init__(
        self, name: str, design: Design, groups: Sequence[str], glmms: Glmms | None, draws: int, seed: int
    ) -> None:
        self.name, self.design, self.groups, self.glmms = name, design, sorted(groups), glmms
        self.draws, self.seed = draws, seed
        self._cells: dict[tuple[str, bool], Cells] = {}
        self._models: dict[tuple[str, bool, bool], MarginalModel | str] = {}
        self._pairs: dict[tuple[str, str, Term], pd.DataFrame] = {}

    @cached_property
    def agents(self) -> set[str]:
        """Whether models, people or both take part."""
        return set(self.design.agents[self.groups])

    @cached_property
    def trials(self) -> pd.DataFrame:
        """The design's coded trials of these groups, on the items that models and people share."""
        return self._shared(self.design.coded[self.design.coded["group"].isin(self.groups)])

    @cached_property
    def terms(self) -> Terms:
        """The main effects and interactions that are tested."""
        rows = self.design.combinations
        return Terms(
            self._shared(rows[rows["group"].isin(self.groups)]), self.design.conditions, self.design.factors
        )

    @property
    def too_small(self) -> bool:
        """Whether there are too few items for a test to find anything."""
        return self.cells("accuracy", False).count(self.design.unit) < FEWEST_UNITS

    @property
    def pooled(self) -> list[str]:
        """The model groups that are pooled for a comparison with people. It is empty unless there are several."""
        models = [group for group in self.groups if self.design.agents[group] == MODEL]
        return models if len(self.agents) == 2 and len(models) > 1 else []

    def repetitions(self, factored: bool = False) -> int:
        """The number of repetitions at which stability is compared."""
        return self.design.common_repetitions(self.groups, self.terms.factors * factored)

    def cells(self, outcome: str, factored: bool) -> Cells:
        """An outcome's counts for each respondent and item. If `factored`, they are also split by the factors."""
        if (outcome, factored) not in self._cells:
            rows = self._rows(outcome, factored)
            variables = self.terms.variables(factored)
            columns = ["item", "model", *variables, "group"]
            ordered = {name: pd.Categorical(rows[name], in_order(rows[name].unique())) for name in variables}
            self._cells[outcome, factored] = Cells.of(
                rows.assign(**ordered), [self.design.unit, "person"], list(dict.fromkeys(columns))
            )
        return self._cells[outcome, factored]

    def _rows(self, outcome: str, factored: bool) -> pd.DataFrame:
        """The rows behind `cells`. A model with extra repetitions has its counts scaled down to equal weight."""
        rows = self._shared(self.design.cells(outcome, self.groups, self.terms.factors * factored))
        usual = rows[rows["agent"] == MODEL].groupby("group")["total"].median()
        if usual.nunique() < 2:
            return rows
        scale = rows["group"].map(usual.min() / usual).fillna(1)
        return rows.assign(hits=rows["hits"] * scale, total=rows["total"] * scale)

    def _shared(self, rows: pd.DataFrame) -> pd.DataFrame:
        if len(self.agents) == 1:
            return rows
        model = rows["agent"] == MODEL
        return rows[rows["item"].isin(set(rows["item"][model].unique()) & set(rows["item"][~model].unique()))]

    def mixed_model(self, outcome: str, term: Term) -> MarginalModel | str:
        """The mixed model, if it is this term's lead test.

        Otherwise the result is a string: the reason why no model could be used, or "" if the design does not call
        for one.
        """
        key = outcome, factored, of_models = (
            outcome,
            self.terms.factored(term),
            self.terms.samples_models(term),
        )
        variables = [name for name in self.terms.variables(factored) if name != "model"]
        if not (variables and (of_models or self.agents == {PEOPLE})):
            return ""
        if key not in self._models:
            cells = self._sampled(self.cells(outcome, factored), term)
            found: MarginalModel | str = why_no_mixed_model(cells, variables)
            if not found:
                model = MarginalModel(cells, variables, ["item"])
                found = f"it could not be fitted ({model.error})" if model.error else model
            self._models[key] = found
        return self._models[key]

    def _sampled(self, cells: Cells, term: Term) -> Cells:
        return (
            replace(cells, clusters=(self.design.unit, "model")) if self.terms.samples_models(term) else cells
        )

    def _permutation(self, cells: Cells, term: Term, others: Sequence[Term]) -> PermutationTest:
        return PermutationTest(self._sampled(cells, term), term, others, self.draws, self.seed)

    @cached_property
    def _resampled(self) -> list[Lead]:
        """The permutation or bootstrap test of every term, including terms whose lead test is the mixed model."""
        found = []
        for outcome, term in product(OUTCOMES, self.terms.tested):
            cells = self.cells(outcome, self.terms.factored(term))
            if cells.count("item") < 2 or (term == ("agent", "setting") and not self.glmms):
                continue
            found.append(self._resample(outcome, term))
        return found

    def _resample(self, outcome: str, term: Term) -> Lead:
        if term == ("agent",):
            rows = against_people(self._rows(outcome, False), outcome, self.draws, self.seed, apart=False)
            p = rows[-1]["p"] if rows else np.nan
            return Lead(outcome, term, BOOTSTRAP, p, p, None)
        test = self._permutation(
            self.cells(outcome, self.terms.factored(term)), term, self.terms.others(term)
        )
        return Lead(outcome, term, PERMUTATION, test.p, test.p, test)

    @cached_property
    def leads(self) -> list[Lead]:
        """The lead test of each outcome and term, chosen by the rule in `lead.py`."""
        return [self._modelled(one.outcome, one.term, one.p) or one for one in self._resampled]

    def lead_p(self, outcome: str, term: Term) -> tuple[str, float]:
        """The name and p value of one term's lead test, without computing the other terms' tests."""
        lead = self._modelled(outcome, term, np.nan) or self._resample(outcome, term)
        return lead.name, lead.p

    def _modelled(self, outcome: str, term: Term, p_permutation: float) -> Lead | None:
        if isinstance(model := self.mixed_model(outcome, term), MarginalModel):
            return Lead(outcome, term, MIXED, model.test(term)["p"], p_permutation, model)
        return None

    @cached_property
    def permutation_tests(self) -> pd.DataFrame:
        """A row for each `outcome` and `term`, with `p_permutation`."""
        rows = [(self.name, one.outcome, self.design.named(one.term), one.p) for one in self._resampled]
        return pd.DataFrame(rows, columns=["comparison", "outcome", "term", "p_permutation"])

    @cached_property
    def lead_tests(self) -> pd.DataFrame:
        """A row for each `outcome` and `term`, with the `lead_test` and its `p_lead`."""
        rows = [(self.name, one.outcome, self.design.named(one.term), one.name, one.p) for one in self.leads]
        return pd.DataFrame(rows, columns=LEAD_COLUMNS)

    @cached_property
    def nested(self) -> list[nested.Nested]:
        """The pairs of nested GLMMs for likelihood-ratio tests, or nothing without R.

        The paper's own sequence comes first, and then a pair for each term with a condition or a factor.
        """
        if not (self.glmms and self.terms.tested and r_available()):
            return []
        found = list(nested.of_the_paper(self.glmms))
        for outcome in OUTCOMES:
            # If a mixed model leads, these intercept-only fits are secondary, so the fast nAGQ = 0 will do.
            rough = any(one.name == MIXED and one.outcome == outcome for one in self.leads)
            cells = partial(self.cells, outcome)
            found += nested.of_the_design(self.design, self.trials, self.terms, outcome, cells, rough)
        return found

    @cached_property
    def tests(self) -> pd.DataFrame:
        """A row for each outcome and term, with its lead test and the paper's likelihood-ratio test."""
        rows: dict[tuple[str, str], dict[str, Any]] = {
            (one.outcome, one.term): likelihood_ratio_test(one.smaller, one.larger) for one in self.nested
        }
        for one in self.leads:
            row = rows.setdefault((one.outcome, self.design.named(one.term)), {"note": ""})
            row["note"] = " ".join([*self._notes(one, row), row["note"]]).strip()
            row |= {"p_permutation": one.p_permutation, "lead_test": one.name, "p_lead": one.p}
        table = pd.DataFrame(
            [{"outcome": o, "term": t, **row} for (o, t), row in rows.items()], columns=TEST_COLUMNS
        )
        table = table.assign(comparison=self.name).astype({"df": "Int64"}).fillna({"lead_test": ""})
        return table.sort_values("outcome", kind="stable", ignore_index=True)

    def _notes(self, lead: Lead, row: dict[str, Any]) -> Iterator[str]:
        factored = self.terms.factored(lead.term)
        if np.isnan(lead.p) and ALIASED not in row["note"]:
            yield ALIASED
        if (reason := self.mixed_model(lead.outcome, lead.term)) and isinstance(reason, str):
            yield f"No mixed model leads, as {reason}."
        if self.at_a_bound(lead):
            yield "A cell is at or near 0% or 100%, where logits show little. See its simple effects."
        if self.pooled:
            yield f"This pools {len(self.pooled)} models or conditions, which have rows of their own below."
        if lead.outcome == "stability" and self.design.repetitions_differ(
            self.groups, self.terms.factors * factored
        ):
            yield f"p_lead compares stability over {self.repetitions(factored)} repetitions, and p over all."

    @cached_property
    def differences(self) -> pd.DataFrame:
        """A row for two levels of a variable, two models under their conditions (`group`), or a simple effect."""
        tables = [self.between_levels(one.outcome, one.term[0]) for one in self.leads if len(one.term) == 1]
        if ("model" in self.terms.papers and self.terms.conditions) or len(self.terms.conditions) > 1:
            tables += [self.between_levels(outcome, "group") for outcome in OUTCOMES]
        tables += [self.simple_effects(one) for one in self.leads if self.has_simple_effects(one)]
        return stacked(tables, DIFFERENCE_COLUMNS).sort_values("outcome", kind="stable", ignore_index=True)

    def at_a_bound(self, lead: Lead) -> bool:
        """Whether a floor or ceiling may be hiding an interaction.

        That is so if the interaction is not significant, a cell is near 0% or 100%, and a simple effect is
        significant.
        """
        if len(lead.term) == 1 or not lead.p > ALPHA:
            return False
        return self.cells(lead.outcome, self.terms.factored(lead.term)).near_a_bound(lead.term) and bool(
            (self.between_levels(lead.outcome, lead.term[-1], lead.term[:-1])["p_holm"] <= ALPHA).any()
        )

    def has_simple_effects(self, lead: Lead) -> bool:
        """Whether simple effects are reported: the term is an interaction that is significant or `at_a_bound`."""
        return len(lead.term) > 1 and (lead.p <= ALPHA or self.at_a_bound(lead))

    def averaged_over(self, term: Term) -> list[str]:
        """The user's names of the conditions over which a term, or its simple effects, are averaged."""
        return [self.design.named([name]) for name in self.terms.varied if name not in term]

    def simple_effects(self, lead: Lead) -> pd.DataFrame:
        """The effect of each variable of an interaction at each combination of its other variables.

        The effects of model and of agent are left out.
        """
        tables = [
            self.between_levels(lead.outcome, name, tuple(other for other in lead.term if other != name))
            for name in lead.term
            if name not in ("model", "agent")
        ]
        return stacked(tables, DIFFERENCE_COLUMNS)

    def between_levels(self, outcome: str, name: str, given: Term = ()) -> pd.DataFrame:
        """Pairwise differences between a variable's levels, by the lead test, with Holm's correction over the rows.

        If `given` names other variables, there are differences at each combination of their levels.
        """
        if (outcome, name, given) not in self._pairs:
            self._pairs[outcome, name, given] = self._between_levels(outcome, name, given)
        return self._pairs[outcome, name, given]

    def _between_levels(self, outcome: str, name: str, given: Term) -> pd.DataFrame:
        factored = self.terms.factored((name, *given))
        model = self.mixed_model(outcome, (name, *given))
        if name == "agent":  # `versus_people` has this difference.
            return stacked([], DIFFERENCE_COLUMNS)
        if isinstance(model, MarginalModel) and name != "group":
            table = model.differences(name, given)
            table["p_far"] = table["p"]
        else:
            table = pd.DataFrame(self._permuted_pairs(self.cells(outcome, factored), name, given))
        if table.empty:
            return stacked([], DIFFERENCE_COLUMNS)
        heading = self.design.named([name])
        variables = [
            heading
            + GIVEN * bool(given)
            + ", ".join(f"{self.design.named([one])}={row[one]}" for one in given)
            for row in table.to_dict("records")
        ]
        corrected = np.maximum(holm(table["p_far"].to_numpy()), table["p"])
        return table.assign(comparison=self.name, outcome=outcome, variable=variables, p_holm=corrected)

    def _permuted_pairs(self, cells: Cells, name: str, given: Term) -> Iterator[dict[str, Any]]:
        if name == "group":
            others: list[Term] = [("setting",)] if "setting" in self.terms.papers else []
        else:
            others = [one for one in self.terms.others((name,)) if one[0] not in given]
        parts = cells.combined(given)
        for part in np.unique(parts):
            some = cells.take(parts == part)
            where = {one: cells.levels[one][some.labels[one][0]] for one in given}
            for first, second in combinations(np.unique(codes := some.labels[name]), 2):
                test = self._permutation(some.take((codes == first) | (codes == second)), (name,), others)
                if test.testable:
                    levels = {"level": cells.levels[name][second], "other_level": cells.levels[name][first]}
                    yield where | levels | test.difference()


def stacked(tables: Sequence[pd.DataFrame], columns: Sequence[str]) -> pd.DataFrame:
    """Tables one below another, or only their header if none has a row."""
    filled = [table[list(columns)] for table in tables if len(table)]
    return pd.concat(filled, ignore_index=True) if filled else pd.DataFrame(columns=list(columns))
