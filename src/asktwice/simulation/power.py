"""How many items and people it takes to tell one model from the people's mean."""

from collections.abc import Iterable
from functools import partial
from itertools import product

import numpy as np
import pandas as pd
from scipy import special

from asktwice.comprehension.versus import SettingCounts, difference_interval
from asktwice.simulation.comprehension import Population, as_trials, simulate_counts, simulate_logits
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
    """The power to find that one model is less accurate than people, for each combination of the three lists.

    `differences` are in proportions. With `test` at INTERVAL, the test is our bootstrap over items and people. With
    GLMM it is the Wald test of agent in the paper's model, which treats the model as one more participant. At a
    difference of 0, the power is the false-positive rate.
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
        setting = SettingCounts(hits[-1] / total[-1], hits[:-1], total[:-1])
        return bool(difference_interval([setting], random, 500)["p"] <= 0.05)
    formula = "accuracy ~ agent + (1 | item) + (1 | respondent)"
    fit = fit_glmm(formula, as_trials(hits, total, people), {"agent": "people"}, counts=True, quick=True)
    return bool(fit.coefficient("agent = model")["p"] < 0.05)


def power_in_two_settings(
    population: Population, difference: float, items: int, people: int, *, studies: int, seed: int = 0
) -> pd.DataFrame:
    """The interval's power in the paper's design: half the people in each setting, and the model in both.

    A model finds some items harder than people do. Nobody knows how far those are the same items in both
    settings, so both extremes are simulated.
    """
    rows = []
    for hard_items, same in (("the same in both settings", True), ("unrelated between settings", False)):
        study = partial(_two_settings, population, difference, items, people, same, seed)
        found = run_draws(study, studies, processes=True)
        power = (np.mean(found), *exact_interval(sum(found), studies))
        rows.append((hard_items, difference, items, people, studies, *power))
    columns = ["hard_items", "difference", "items", "people", "studies", "power", "low", "high"]
    return pd.DataFrame(rows, columns=columns)


def _two_settings(
    population: Population, difference: float, items: int, people: int, same: bool, seed: int, number: int
) -> bool:
    random = stream(seed, "two settings", number)
    logits, total = simulate_logits(population, items, people, [population.accuracy - difference] * 2, random)
    if same:
        logits[-1] = logits[-2]
    hits = random.binomial(total, special.expit(logits))
    halves = np.array_split(np.arange(people), 2)
    settings = [
        SettingCounts(hits[row] / total[row], hits[half], total[half])
        for row, half in enumerate(halves, people)
    ]
    return bool(difference_interval(settings, random, 500)["p"] <= 0.05)
