"""The effects within one comparison: each term's permutation test, with lme4's test of it, and pairwise differences."""

import re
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
from asktwice.stats.glmm import MOST_COEFFICIENTS, MixedFit, fit_glmm, likelihood_ratio_test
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
_ALIASED = "The design cannot tell this term from the others."
_PLAIN_NAME = re.compile(r"[a-z][a-z0-9_]*[a-z0-9]")
_TAKEN_IN_R = {"unit", "person", "if", "else", "repeat", "while", "function", "for", "in", "next", "break"}


class Nested(NamedTuple):
    """The two GLMMs whose likelihood ratio tests a term. `factored` says that their rows are split by the factors."""

    outcome: str
    term: str
    smaller: MixedFit
    larger: MixedFit
    factored: bool


@dataclass(frozen=True, eq=False)
class Comparison:
    """The models, a sample of people, or both, as `trials` of a design. `glmms` are the paper's own for them."""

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
        stated = trials.dropna(subset=list(design.factors))
        factors = (
            [name for name in design.factors if varies(stated, name)]
            if set(stated["agent"]) == self.agents
            else []
        )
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

    def _others(self, term: Term) -> list[Term]:
        """What a term is adjusted for: the others of its order or below. Only a factor's terms allow for factors."""
        rest = [other for other in self._terms if other != term and len(other) <= len(term)]
        return [other for other in rest if self._factored(term) or not self._factored(other)]

    @cached_property
    def _cells(self) -> dict[tuple[str, bool], pd.DataFrame]:
        cells = {}
        for factored in {False, bool(self.design.factors)}:
            table = self.design.item_table(self.trials, factored)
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
            p = permutation_test(cells, term, self._others(term), self._clusters(cells), random, self.draws)
            rows.append((self.name, outcome, ":".join(term), p))
        return pd.DataFrame(rows, columns=["comparison", "outcome", "term", "p_permutation"])

    @cached_property
    def r_names(self) -> dict[str, str]:
        """The name of each condition and factor in a formula. Only plain names reach R as they are."""
        names = (*self.design.conditions, *self.design.factors)
        return {
            name: name if _PLAIN_NAME.fullmatch(name) and name not in _TAKEN_IN_R else f"Factor{number}"
            for number, name in enumerate(names, start=1)
        }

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
            if not set(term) & set(self.r_names):
                continue
            others, factored = self._others(term), self._factored(term)
            whole = [one for one in self._terms if one == term or one in others]
            levels = cells[list({name: None for one in whole for name in one})].drop_duplicates()
            rough = bool(np.linalg.matrix_rank(indicators(levels, whole)) > MOST_COEFFICIENTS)
            keys = [(self._formula(outcome, terms, cells), factored, rough) for terms in (others, whole)]
            for key in keys:
                fitted[key] = fitted.get(key) or self._fit(outcome, *key)
            found.append(Nested(outcome, ":".join(term), fitted[keys[0]], fitted[keys[1]], factored))
        return found

    def _formula(self, outcome: str, terms: Sequence[Term], cells: pd.DataFrame) -> str:
        fixed = [":".join(self.r_names.get(name, name) for name in term) for term in terms] or ["1"]
        random = list(dict.fromkeys(["item", self.design.unit]))
        if len(self.agents) == 2 and cells.groupby(["group", "respondent"]).ngroups > 2:
            random.append("unit")
        elif self.agents == {PEOPLE} and cells["person"].nunique() > 1:
            random.append("person")
        return f"{outcome} ~ {' + '.join([*fixed, *(f'(1 | {name})' for name in random)])}"

    def _fit(self, outcome: str, formula: str, factored: bool, rough: bool) -> MixedFit:
        rows = glmm_rows(self.trials, outcome, self.design.columns(factored)).rename(columns=self.r_names)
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
            row["p_permutation"], note = test["p_permutation"], ""
            if np.isnan(row["p_permutation"]):
                note = "" if _ALIASED in row["note"] else _ALIASED
            elif "p" in row and test["term"] != "agent":  # That asks another question, and is cautious.
                note = TOO_LIBERAL if test["term"] == "model" else _INTERCEPTS_ONLY
            row["note"] = f"{note} {row['note']}".strip()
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
            within = "item" if cells.groupby("item")[name].nunique().median() > 1 else None
            found = level_differences(cells, name, others, self._clusters(cells), within)
            sums = cells.groupby(name)[["hits", "total"]].sum()
            rates = sums["hits"] / sums["total"]
            labels = {"rate": found["level"].map(rates), "other_rate": found["other_level"].map(rates)}
            tables.append(found.assign(comparison=self.name, outcome=outcome, variable=name, **labels))
        return stacked(tables, DIFFERENCE_COLUMNS)


def stacked(tables: Sequence[pd.DataFrame], columns: Sequence[str]) -> pd.DataFrame:
    """Tables one below another, or only their header if none has a row."""
    filled = [table[list(columns)] for table in tables if len(table)]
    return pd.concat(filled, ignore_index=True) if filled else pd.DataFrame(columns=list(columns))
