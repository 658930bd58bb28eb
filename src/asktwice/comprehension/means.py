"""The means of a design's cells."""

from collections.abc import Iterable, Iterator
from itertools import product

import pandas as pd

from asktwice.comprehension.analysis import OUTCOMES
from asktwice.comprehension.design import Design
from asktwice.comprehension.effects import Comparison
from asktwice.comprehension.uncertainty import rate_intervals
from asktwice.data.responses import RT, UNSPECIFIED
from asktwice.stats.marginal import MarginalModel

_MEANS = ["outcome", "n", "rate", "low", "high"]


def cell_means(design: Design, comparisons: Iterable[Comparison], draws: int, seed: int) -> pd.DataFrame:
    """Each group's rates, with intervals, for every combination of the levels of the `crossed` variables.

    Where a mixed model leads, these are its estimated marginal means. Otherwise they are the observed rates.
    """
    keys = ["group", *design.crossed]
    if not design.crossed:
        return pd.DataFrame(columns=[*keys, *_MEANS])
    trials = design.coded.assign(group=design.without_crossed()).fillna(
        dict.fromkeys(design.crossed, UNSPECIFIED)
    )
    repetitions, tables = design.common_repetitions(list(design.agents.index), design.factors), []
    for key, rows in trials.groupby(design.crossed):
        levels = {code: str(level) for code, level in zip(design.crossed, key, strict=True)}
        tables.append(
            rate_intervals(rows, ["group"], draws=draws, seed=seed, repetitions=repetitions).assign(**levels)
        )
    means = pd.concat(tables).set_index(["outcome", *keys]).sort_index()
    for modelled in _modelled(comparisons, trials, keys, repetitions):
        means.update(modelled)
    means = means.reset_index()[[*keys, *_MEANS]]
    if RT in trials:
        times = trials[trials["accuracy"].notna()].groupby(keys)[RT].median()
        means = means.join(times.rename("median_rt"), on=keys)
    return means.rename(columns={code: heading(design, code) for code in design.crossed})


def heading(design: Design, code: str) -> str:
    """The name of a factor's column in the table of cell means, changed if it clashes with a built-in column."""
    name = design.headings[code]
    return f"{name} (factor)" if name in (*_MEANS, "median_rt") else name


def _modelled(
    comparisons: Iterable[Comparison], trials: pd.DataFrame, keys: list[str], repetitions: int
) -> Iterator[pd.DataFrame]:
    for one, outcome in product(comparisons, OUTCOMES):
        terms = one.terms
        variables, factored = [*terms.conditions, *terms.factors], bool(terms.factors)
        if not variables or (outcome == "stability" and one.repetitions(factored) != repetitions):
            continue
        if isinstance(model := one.mixed_model(outcome, tuple(terms.factors)), MarginalModel):
            cells = trials.loc[one.trials.index, list(dict.fromkeys([*keys, *variables]))].drop_duplicates()
            table = cells.merge(model.means(tuple(variables))).assign(outcome=outcome)
            yield table.set_index(["outcome", *keys])[["rate", "low", "high"]]
