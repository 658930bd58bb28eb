"""The terms that a comparison tests, and what each is adjusted for."""

from collections.abc import Sequence
from itertools import combinations, product

import pandas as pd

from asktwice.comprehension.sequence import varies
from asktwice.data.responses import MODEL
from asktwice.stats.cells import Term, linked


class Terms:
    """The variables that vary in a comparison's rows: the paper's own, the conditions and the factors."""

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
        # Conditions that some model or sample had at two levels. A term without them is an average over them.
        self.varied = [name for name in self.conditions if rows.groupby("model")[name].nunique().max() > 1]
        # Where a condition's levels do not link all the models, it is a part of what each model is.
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
        # Between models and people, the terms without agent are another comparison's.
        self.tested = [term for term in self.all if len(agents) == 1 or "agent" in term]

    def factored(self, term: Term) -> bool:
        """Whether a term has a factor, and so needs trials divided by the factors."""
        return bool(set(term) & set(self.factors))

    def samples_models(self, term: Term) -> bool:
        """Whether a term has a condition of which each model had one level. The models are then a sample of each."""
        return "model" not in term and bool(set(term) & self._between_models)

    def variables(self, factored: bool) -> list[str]:
        """All the variables, with or without the factors."""
        return [*self.papers, *self.conditions, *(self.factors if factored else ())]

    def others(self, term: Term) -> list[Term]:
        """What a term is adjusted for: the others of its order or below. Only a factor's terms allow for factors."""
        rest = [other for other in self.all if other != term and len(other) <= len(term)]
        if self.samples_models(term):
            rest = [other for other in rest if "model" not in other]
        elif "model" in term:
            rest = [other for other in rest if not self.samples_models(other)]
        if term == ("model",):
            rest = [other for other in rest if other[0] not in self._of_the_model]
        return [other for other in rest if self.factored(term) or not self.factored(other)]
