"""Likelihood-ratio tests with random intercepts only, as in the paper. They are reported beside the lead tests."""

from collections.abc import Callable, Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np
import pandas as pd

from asktwice.comprehension.design import Design
from asktwice.comprehension.glmms import Glmms
from asktwice.comprehension.sequence import glmm_rows
from asktwice.comprehension.terms import Terms
from asktwice.data.responses import PEOPLE
from asktwice.stats.cells import Cells, Term
from asktwice.stats.glmm import MOST_COEFFICIENTS, MixedFit, fit_glmm


class Nested(NamedTuple):
    """The two GLMMs whose likelihood ratio tests a term. `factored` says that their rows are split by the factors."""

    outcome: str
    term: str
    smaller: MixedFit
    larger: MixedFit
    factored: bool


def of_the_paper(glmms: Glmms) -> Iterator[Nested]:
    """Each step of the paper's sequence."""
    for ((before, _), smaller), ((outcome, term), larger) in pairwise(glmms.fits.items()):
        if before == outcome:
            yield Nested(outcome, term, smaller, larger, False)


def of_the_design(
    design: Design,
    trials: pd.DataFrame,
    terms: Terms,
    outcome: str,
    cells: Callable[[bool], Cells],
    rough: bool,
) -> Iterator[Nested]:
    """A pair of nested GLMMs for each term with a condition or a factor.

    Model × factor is left out, because it would make every fit slow. The fits use nAGQ = 0 if they have many
    coefficients, or if `rough` is set.
    """
    known = [term for term in terms.all if not ("model" in term and terms.factored(term))]
    fitted: dict[tuple[str, bool, bool], MixedFit] = {}
    for term in terms.tested:
        own = cells(factored := terms.factored(term))
        if term not in known or not set(term) & set(design.headings) or own.count("item") < 2:
            continue
        others = [one for one in terms.others(term) if one in known]
        whole = [one for one in known if one == term or one in others]
        firsts = np.unique(own.combined(terms.variables(factored)), return_index=True)[1]
        approximate = rough or bool(
            np.linalg.matrix_rank(own.take(firsts).indicators(whole)) > MOST_COEFFICIENTS
        )
        rows = glmm_rows(trials, outcome, [*design.conditions, *terms.factors * factored, design.unit])
        rows = rows[rows["item"].isin(own.levels["item"])]
        sampled = ["item", design.unit, *["model"] * terms.samples_models(term)]
        keys = [(_formula(outcome, some, rows, sampled), factored, approximate) for some in (others, whole)]
        for key in keys:
            fitted[key] = fitted.get(key) or fit_glmm(
                key[0], rows, counts=True, quick=True, approximate=approximate
            )
        yield Nested(outcome, design.named(term), fitted[keys[0]], fitted[keys[1]], factored)


def _formula(outcome: str, terms: Sequence[Term], rows: pd.DataFrame, sampled: Sequence[str]) -> str:
    fixed = [":".join(term) for term in terms] or ["1"]
    random, agents = list(dict.fromkeys(sampled)), set(rows["agent"])
    if len(agents) == 2 and rows["unit"].nunique() > 2:
        random.append("unit")
    elif agents == {PEOPLE} and rows["person"].nunique() > 1:
        random.append("person")
    return f"{outcome} ~ {' + '.join([*fixed, *(f'(1 | {name})' for name in random)])}"
