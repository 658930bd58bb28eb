"""A logistic mixed model with by-item and by-person variation, and its tests, contrasts and means from emmeans."""

import re
from collections.abc import Mapping, Sequence
from itertools import combinations

import numpy as np
import pandas as pd

from asktwice.stats.cells import Cells, Term
from asktwice.stats.r_bridge import call_r


def maximal_formula(cells: Cells, variables: Sequence[str], nested: Sequence[str] = ()) -> str:
    """An lme4 formula with all interactions of the variables, and all the random effects that the design allows.

    A random slope is replaced by a random intercept for each unit and level, such as (1 | item:negation) (Scandola
    and Tidoni, 2024). `nested` names smaller units of the materials, such as the items of a set. Repeated trials of
    one person on one item also share an intercept.
    """
    groupings: list[Term] = []
    for cluster in cells.clusters:
        within = [name for name in variables if name not in cells.between(cluster, variables)]
        groupings += [
            (cluster, *term) for size in range(len(within) + 1) for term in combinations(within, size)
        ]
    groupings += [(name,) for name in nested] + [
        (name, *cells.clusters[1:]) for name in (cells.clusters[0], *nested)
    ]
    # Drop a grouping that duplicates an earlier one, or whose groups are mostly single trials, since its variance
    # could not be estimated.
    kept: dict[bytes, Term] = {}
    for grouping in [*groupings, (*groupings[-1], *variables)]:
        codes = pd.factorize(cells.combined(grouping))[0]
        if np.bincount(codes, cells.total).mean() > 1.5:
            kept.setdefault(codes.tobytes(), grouping)
    random = [f"(1 | {':'.join(grouping)})" for grouping in kept.values()]
    return f"cbind(ones_, zeros_) ~ {' + '.join([' * '.join(variables), *random])}"


class MarginalModel:
    """A fit of the `maximal_formula`. Check `error` first: if it is not empty, the fit failed and has no results."""

    def __init__(self, cells: Cells, variables: Sequence[str], nested: Sequence[str] = ()) -> None:
        self._cells, self._variables = cells, list(variables)
        self.formula = maximal_formula(cells, variables, nested)
        rows = pd.DataFrame({"ones_": cells.hits, "zeros_": cells.total - cells.hits})
        for name in (*cells.clusters, *nested, *variables):
            numbers = [f"_{number}" for number in range(len(cells.levels[name]))]
            rows[name] = pd.Categorical.from_codes(cells.labels[name], pd.Index(numbers))
        result = call_r("fit_marginal", self.formula, rows)
        self.error, self._grids = " ".join(result.get("error", [])), result.get("grids", [None])[0]

    @property
    def samples(self) -> list[int]:
        """The degrees of freedom of items and of respondents: the number of units minus the between-unit cells."""
        cells = self._cells
        return [
            cells.count(name) - int(cells.combined(cells.between(name, self._variables)).max()) - 1
            for name in cells.clusters
        ]

    def written(self, outcome: str, headings: Mapping[str, str]) -> str:
        """The formula for a reader, with its outcome and with these names for its variables."""
        words = re.split(r"(\w+)", self.formula.partition("~")[2])
        return f"{outcome} ~{''.join(headings.get(word, word) for word in words)}"

    def test(self, term: Term) -> dict[str, float]:
        """A term's Wald test: `F`, `df`, `denominator` and `p`. Main effects use rates, and interactions logits."""
        return {
            name: values[0]
            for name, values in call_r("marginal_test", self._grids, ":".join(term), *self.samples).items()
        }

    def differences(self, variable: str, given: Term = ()) -> pd.DataFrame:
        """Each later `level` minus each `other_level`, at each combination of the variables `given`."""
        table = pd.DataFrame(call_r("marginal_pairs", self._grids, variable, ":".join(given), *self.samples))
        return self._named(
            table, {"level": variable, "other_level": variable} | {name: name for name in given}
        )

    def means(self, variables: Term) -> pd.DataFrame:
        """The `rate` of each combination of the variables, with an interval that is symmetric in logits."""
        table = pd.DataFrame(call_r("marginal_means", self._grids, ":".join(variables), min(self.samples)))
        return self._named(table, {name: name for name in variables})

    def _named(self, table: pd.DataFrame, columns: dict[str, str]) -> pd.DataFrame:
        levels = self._cells.levels
        return table.assign(
            **{
                column: [levels[name][int(code[1:])] for code in table[column]]
                for column, name in columns.items()
            }
        )
