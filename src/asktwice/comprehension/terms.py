"""The terms that a comparison tests, and what each is adjusted for."""

from collections.abc import Sequence
from itertools import combinations, product

import pandas as pd

from asktwice.comprehension.sequence import varies
from asktwice.data.responses import MODEL
from asktwice.stats.cells import Term, linked


class Terms:
    """The main effects and interactions that can be tested in a comparison's rows.

    The variables are those that vary there: `papers` (model or agent, and setting), `conditions` and `factors`.
    `all` lists the terms of the regression, and `tested` those that this comparison reports.
    """

    def __init__(self, rows: pd.DataFrame, conditions: Sequence[str], factors: Sequence[str]) -> None:
        agents = set(rows["agent"])
        self.conditions = [name for name in conditions if varies(rows, name) and len(agents) == 1]
        who = ["agent"] if len(agents) == 2 else ["model"] if MODEL in agents else []
        self.papers = [name for name in (*who, "setting") if varies(rows, name)]
        settings = rows["setting"].nunique()
        if any(
            rows[name].nunique() == settings == rows.groupby(["setting", name]).ngroups
            for name in self.conditions
        ):
            self.papers.remove("setting")  # It is a condition under another name.
        self.factors = [
            name
            for name in factors
            if varies(rows, name) and set(rows.loc[rows[name].notna(), "agent"]) == agents
        ]
        # Conditions that vary within a model or a sample of people. Terms without them average over their levels.
        self.varied = [name for name in self.conditions if rows.groupby("model")[name].nunique().max() > 1]
        # Conditions that are confounded with model, because the models are not all linked by shared levels. The
        # test of model is not adjusted for them.
        models = pd.factorize(rows["model"])[0]
        self._of_the_model = {
            name for name in self.conditions if not linked(models, pd.factorize(rows[name])[0])
        }
        self._between_models = set(self.conditions) - set(self.varied) if agents == {MODEL} else set()

        of_factors = [
            term for size in range(len(self.factors)) for term in combinations(self.factors, size + 1)
        ]
        who = [name for name in who if name in self.papers]
        self.all: list[Term] = [
            *((name,) for name in (*self.papers, *self.conditions)),
            *combinations(self.papers, 2),
            *product(who, self.conditions),
            *combinations(self.conditions, 2),
            *of_factors,
            *product(self.conditions, self.factors),
            *((name, *term) for name, term in product(who, of_factors)),
            *product(who, self.varied, self.factors),
        ]
        # Models against people reports only the terms with agent. The other comparisons report the rest.
        self.tested = [term for term in self.all if len(agents) == 1 or "agent" in term]

    def factored(self, term: Term) -> bool:
        """Whether a term has a factor, and so needs trials divided by the factors."""
        return bool(set(term) & set(self.factors))

    def samples_models(self, term: Term) -> bool:
        """Whether a term has a between-model condition, such as base or instruct. Models are then a random sample."""
        return "model" not in term and bool(set(term) & self._between_models)

    def variables(self, factored: bool) -> list[str]:
        """All the variables, with or without the factors."""
        return [*self.papers, *self.conditions, *(self.factors if factored else ())]

    def others(self, term: Term) -> list[Term]:
        """The terms that a term is adjusted for: all others of the same or lower order.

        Terms with a factor are included only if the tested term has a factor itself.
        """
        rest = [other for other in self.all if other != term and len(other) <= len(term)]
        if self.samples_models(term):
            rest = [other for other in rest if "model" not in other]
        elif "model" in term:
            rest = [other for other in rest if not self.samples_models(other)]
        if term == ("model",):
            rest = [other for other in rest if other[0] not in self._of_the_model]
        return [other for other in rest if self.factored(term) or not self.factored(other)]
