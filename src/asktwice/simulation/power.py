"""How many items and people it takes to tell one model from the people's mean."""

from collections.abc import Iterable
from functools import partial
from itertools import product

import numpy as np
import pandas as pd

from asktwice.comprehension.uncertainty import difference_interval
from asktwice.simulation.comprehension import Population, as_trials, simulate_counts
from asktwice.stats.glmm import fit_glmm
from asktwice.stats.intervals import exact_interval
from asktwice.stats.resampling import run_draws, stream

INTERVAL, GLMM = "interval", "paper's GLMM"


def simulate_power(
    population: Population,
    differences: Iterable[float],
    items: Iterable[int],
    people: Iterable[int],
    *,
    test: str = INTERVAL,
    studies: int = 1000,
    seed: int = 0,
) -> pd.DataFrame:
    """The share of simulated studies that find a model this much less accurate than people to differ.

    INTERVAL is our interval over items and people. GLMM is the Wald test of agent in the paper's model, where
    the model is one more unit among the people. At a difference of 0 the share is the test's size.
    """
    rows = []
    for design in product(differences, items, people):
        found = run_draws(partial(_study, population, *design, test, seed), studies, processes=True)
        rows.append((test, *design, studies, np.mean(found), *exact_interval(sum(found), studies)))
    return pd.DataFrame(
        rows, columns=["test", "difference", "items", "people", "studies", "power", "low", "high"]
    )


def _study(
    population: Population, difference: float, items: int, people: int, test: str, seed: int, number: int
) -> bool:
    random = stream(seed, "power", f"{difference} {items} {people}", number)
    hits, total = simulate_counts(population, items, people, [population.accuracy - difference], random)
    if test == INTERVAL:
        _, _, low, high = difference_interval([(hits[-1] / total[-1], (hits[:-1], total[:-1]))], random, 500)
        return not low <= 0 <= high
    formula = "accuracy ~ agent + (1 | item) + (1 | respondent)"
    fit = fit_glmm(formula, as_trials(hits, total, people), {"agent": "people"}, counts=True, quick=True)
    return bool(fit.coefficient("agent = model")["p"] < 0.05)


def items_needed(power: pd.DataFrame, target: float = 0.8) -> pd.DataFrame:
    """The fewest simulated items that reach the target power, for each test, difference and sample."""
    rows = []
    for (test, difference, people), some in power[power["difference"] > 0].groupby(
        ["test", "difference", "people"]
    ):
        enough = some.loc[some["power"] >= target, "items"]
        rows.append(
            (
                test,
                difference,
                people,
                str(enough.min()) if len(enough) else f"more than {some['items'].max()}",
            )
        )
    return pd.DataFrame(rows, columns=["test", "difference", "people", "items_needed"])
