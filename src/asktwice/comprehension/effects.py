"""The effects within one comparison: each term's permutation test, with lme4's test of it, and pairwise differences."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations, pairwise, product
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from asktwice.comprehension.analysis import OUTCOMES
from asktwice.comprehension.design import Design
from asktwice.comprehension.glmms import Glmms
from asktwice.comprehension.sequence import glmm_rows, varies
from asktwice.comprehension.uncertainty import outcome_cells
from asktwice.data.responses import MODEL, PEOPLE
from asktwice.stats.clustered import Term, indicators, level_differences, permutation_test
from asktwice.stats.glmm import ALIASED, MOST_COEFFICIENTS, MixedFit, fit_glmm, likelihood_ratio_test
from asktwice.stats.r_bridge import r_available
from asktwice.stats.resampling import stream

TEST_COLUMNS = ["outcome", "term", "chi2", "df", "p", "comparison", "note", "p_permutation"]
DIFFERENCE_COLUMNS = [
    "comparison", "outcome", "variable", "level", "other_level", "rate", "other_rate",
    "difference", "low", "high", "p", "p_holm",
]  # fmt: skip
TOO_LIBERAL = (
    "p is the paper's test, which has only intercepts for items. Among equal models it rejected 32% of the time in our "
    "simulation, so go by p_permutation."
)
_INTERCEPTS_ONLY = (
    "p has only random intercepts, and can be too small if the effect varies. Go by p_permutation."
)
FEWEST_UNITS = 6  # With fewer, flipping their signs cannot give a p of .05.


class Nested(NamedTuple):
    """The two GLMMs whose likelihood ratio tests a term. `factored` says that their rows are split by the factors."""

    outcome: str
    term: str
    smaller: MixedFit
    larger: MixedFit
    factored: bool


@dataclass(frozen=True, eq=False)
class Comparison:
    """The models, a sample of people, or both, as a design's coded `trials`. `glmms` are the paper's own."""

    name: str
    design: Design
    trials: pd.DataFrame
    glmms: Glmms
    draws: int
    seed: int

    @cached_property
    def agents(self) -> set[str]:
        """Whether models, people or both take part."""
        return set(self.trials["agent"])

    @cached_property
    def _main_effects(self) -> tuple[list[str], list[str], list[str]]:
        """Those that vary: among the paper's variables, among the conditions, and among the factors."""
        trials, design = self.trials.assign(model=self.trials["respondent"]), self.design
        both = len(self.agents) == 2
        conditions = [name for name in design.conditions if varies(trials, name) and not both]
        papers = (
            ["agent", "setting"] if both else ["model", "setting"] if MODEL in self.agents else ["setting"]
        )
        settings = trials["setting"].nunique()
        if any(
            trials[name].nunique() == settings == trials.groupby(["setting", name]).ngroups
            for name in conditions
        ):
            papers.remove("setting")  # It is a condition under another name.
        factors = [
            name
            for name in design.factors
            if varies(trials, name) and set(trials.loc[trials[name].notna(), "agent"]) == self.agents
        ]
        return [name for name in papers if varies(trials, name)], conditions, factors

    @cached_property
    def _terms(self) -> list[Term]:
        papers, conditions, factors = self._main_effects
        of_factors = [term for size in range(len(factors)) for term in combinations(factors, size + 1)]
        terms: list[Term] = [(name,) for name in (*papers, *conditions)]
        terms += [
            *combinations(papers, 2),
            *product([name for name in papers if name == "model"], conditions),
        ]
        terms += [*combinations(conditions, 2), *of_factors, *product(conditions, factors)]
        return terms + [("agent", *term) for term in of_factors if "agent" in papers]

    def _factored(self, term: Term) -> bool:
        return bool(set(term) & set(self.design.factors))

    def divided_by(self, factored: bool) -> list[str]:
        """The coded columns by which a respondent's trials of one item and setting are divided."""
        return [*self.design.conditions, *(self._main_effects[2] if factored else ())]

    def _others(self, term: Term) -> list[Term]:
        """What a term is adjusted for: the others of its order or below. Only a factor's terms allow for factors."""
        rest = [other for other in self._terms if other != term and len(other) <= len(term)]
        if term == ("model",):  # A condition that no model had at two levels is a part of what the model is.
            most_levels = self.trials.groupby("respondent")[self.design.conditions].nunique().max()
            rest = [other for other in rest if most_levels.get(other[0]) != 1]
        return [other for other in rest if self._factored(term) or not self._factored(other)]

    def _within(self, term: Term, cells: pd.DataFrame) -> str | None:
        """The column "item" if the term is to be judged within items, where its levels meet."""
        levels = cells.groupby("item")[list(term)].nunique()
        met = [
            levels[name].median() > 1 if name in self.design.factors else (levels[name] > 1).sum() > 1
            for name in term
        ]
        return "item" if any(met) else None

    @property
    def too_small(self) -> bool:
        """Whether there are too few items for a permutation test to find anything."""
        return self.trials[self.design.unit].nunique() < FEWEST_UNITS

    @cached_property
    def _cells(self) -> dict[tuple[str, bool], pd.DataFrame]:
        cells = {}
        for factored in {False, bool(self.design.factors)}:
            table = self.design.item_table(self.trials, self.divided_by(factored))
            for outcome in OUTCOMES:
                rows = outcome_cells(table, outcome)
                cells[outcome, factored] = rows[
                    rows.groupby("item")["agent"].transform("nunique") == len(self.agents)
                ]
        return cells

    def _testable(self) -> Iterator[tuple[str, Term, pd.DataFrame]]:
        """Each outcome and term that has rows. Against people, the terms without agent are another comparison's."""
        for outcome, term in product(OUTCOMES, self._terms):
            cells = self._cells[outcome, self._factored(term)]
            if cells["item"].nunique() > 1 and (len(self.agents) == 1 or "agent" in term):
                yield outcome, term, cells

    def _clusters(self, cells: pd.DataFrame) -> list[str]:
        return [self.design.unit, *(["person"] if cells["person"].nunique() > 1 else [])]

    @cached_property
    def permutation_tests(self) -> pd.DataFrame:
        """A row for each `outcome` and `term`, with `p_permutation`."""
        rows = []
        for outcome, term, cells in self._testable():
            random = stream(self.seed, "permutation", outcome, *term)
            units = self._clusters(cells), self._within(term, cells)
            p = permutation_test(cells, term, self._others(term), *units, random, self.draws)
            rows.append((self.name, outcome, self.design.named(term), p))
        return pd.DataFrame(rows, columns=["comparison", "outcome", "term", "p_permutation"])

    @cached_property
    def nested(self) -> list[Nested]:
        """The paper's GLMMs, and then a pair for each term of the design that they lack. There are none without R."""
        if not r_available():
            return []
        found = [
            Nested(outcome, term, smaller, larger, False)
            for ((before, _), smaller), ((outcome, term), larger) in pairwise(self.glmms.fits.items())
            if before == outcome
        ]
        fitted: dict[tuple[str, bool, bool], MixedFit] = {}
        for outcome, term, cells in self._testable():
            if not set(term) & set(self.design.headings):
                continue
            others, factored = self._others(term), self._factored(term)
            whole = [one for one in self._terms if one == term or one in others]
            levels = cells[list({name: None for one in whole for name in one})].drop_duplicates()
            rough = bool(np.linalg.matrix_rank(indicators(levels, whole)) > MOST_COEFFICIENTS)
            keys = [(self._formula(outcome, terms, cells), factored, rough) for terms in (others, whole)]
            for key in keys:
                fitted[key] = fitted.get(key) or self._fit(outcome, *key)
            found.append(Nested(outcome, self.design.named(term), fitted[keys[0]], fitted[keys[1]], factored))
        return found

    def _formula(self, outcome: str, terms: Sequence[Term], cells: pd.DataFrame) -> str:
        fixed = [":".join(term) for term in terms] or ["1"]
        random = list(dict.fromkeys(["item", self.design.unit]))
        if len(self.agents) == 2 and cells.groupby(["group", "respondent"]).ngroups > 2:
            random.append("unit")
        elif self.agents == {PEOPLE} and cells["person"].nunique() > 1:
            random.append("person")
        return f"{outcome} ~ {' + '.join([*fixed, *(f'(1 | {name})' for name in random)])}"

    def _fit(self, outcome: str, formula: str, factored: bool, rough: bool) -> MixedFit:
        rows = glmm_rows(self.trials, outcome, [*self.divided_by(factored), self.design.unit])
        rows = rows[rows["item"].isin(self._cells[outcome, factored]["item"])]
        return fit_glmm(formula, rows, counts=True, quick=True, approximate=rough)

    @cached_property
    def tests(self) -> pd.DataFrame:
        """A row for each outcome and term, with both of its tests."""
        rows: dict[tuple[str, str], dict[str, Any]] = {}
        for one in self.nested:
            rows[one.outcome, one.term] = likelihood_ratio_test(one.smaller, one.larger)
        for test in self.permutation_tests.to_dict("records"):
            row = rows.setdefault((test["outcome"], test["term"]), {"note": ""})
            row["p_permutation"], notes = test["p_permutation"], [row["note"]]
            if np.isnan(row["p_permutation"]) and ALIASED not in row["note"]:
                notes.insert(0, ALIASED)
            if (
                not np.isnan(row.get("p", np.nan)) and test["term"] != "agent"
            ):  # That test is too cautious instead.
                notes.insert(0, TOO_LIBERAL if test["term"] == "model" else _INTERCEPTS_ONLY)
            row["note"] = " ".join(notes).strip()
        table = pd.DataFrame(
            [{"outcome": o, "term": t, **row} for (o, t), row in rows.items()], columns=TEST_COLUMNS
        )
        table = table.assign(comparison=self.name).astype({"df": "Int64"})
        return table.sort_values("outcome", kind="stable", ignore_index=True)

    @cached_property
    def differences(self) -> pd.DataFrame:
        """A row for two levels of a variable, or for two models under their conditions as the variable `group`."""
        papers, conditions, factors = self._main_effects
        families = {
            name: [other for (other,) in self._others((name,))] for name in (*papers, *conditions, *factors)
        }
        if ("model" in papers and conditions) or len(conditions) > 1:
            families["group"] = [name for name in papers if name == "setting"]
        tables = []
        for outcome, (name, others) in product(OUTCOMES, families.items() if len(self.agents) == 1 else ()):
            cells = self._cells[outcome, name in factors]
            if cells[name].nunique() < 2:
                continue
            found = level_differences(
                cells, name, others, self._clusters(cells), self._within((name,), cells)
            )
            tables.append(
                found.assign(comparison=self.name, outcome=outcome, variable=self.design.named([name]))
            )
        return stacked(tables, DIFFERENCE_COLUMNS)


def stacked(tables: Sequence[pd.DataFrame], columns: Sequence[str]) -> pd.DataFrame:
    """Tables one below another, or only their header if none has a row."""
    filled = [table[list(columns)] for table in tables if len(table)]
    return pd.concat(filled, ignore_index=True) if filled else pd.DataFrame(columns=list(columns))
