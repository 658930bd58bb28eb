"""Simulated trials of Study 1."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
import scipy
from scipy import special

from asktwice.data.responses import MODEL, OPEN, PEOPLE, REPETITIONS, TRIAL_COLUMNS
from asktwice.stats.glmm import fit_glmm

ITEMS_EACH = 20


@dataclass(frozen=True)
class Population:
    """Mean accuracy, and standard deviations in logits: of items, of people, and of one person on one item."""

    accuracy: float
    item_sd: float
    person_sd: float
    own_sd: float


def estimate_population(people: pd.DataFrame) -> Population:
    """Estimate a `Population` from real people's trials, with a GLMM."""
    formula = "accuracy ~ 1 + (1 | item) + (1 | respondent) + (1 | respondent:item)"
    sd = fit_glmm(formula, people, counts=True).random_effects.set_index("group")["sd"].round(2)
    return Population(
        round(people["accuracy"].mean(), 3), sd["item"], sd["respondent"], sd["respondent:item"]
    )


def intercept_for(accuracy: float, *sds: float) -> float:
    """The intercept that gives this mean accuracy, when normal random effects with these SDs are added to it."""
    nodes, weights = np.polynomial.hermite_e.hermegauss(61)
    spread = np.sqrt(np.sum(np.square(sds)))
    return scipy.optimize.brentq(
        lambda a: special.expit(a + spread * nodes) @ weights / weights.sum() - accuracy, -30, 30
    )


def simulate_counts(
    population: Population, items: int, people: int, models: list[float], random: np.random.Generator
) -> tuple[np.ndarray, np.ndarray]:
    """Right replies and trials, each (people + models) x items. `models` gives each model's true accuracy.

    A person answers one list of 20 items three times, and a model answers every item three times. Models share the
    people's item difficulties, and have respondent-by-item variation of the same size as a person's.
    """
    logits, total = simulate_logits(population, items, people, models, random)
    return random.binomial(total, special.expit(logits)), total


def simulate_logits(
    population: Population, items: int, people: int, models: list[float], random: np.random.Generator
) -> tuple[np.ndarray, np.ndarray]:
    """The true logit of a right reply, and the number of trials, behind each cell of `simulate_counts`."""
    shared = (population.item_sd, population.own_sd)
    ability = intercept_for(population.accuracy, population.person_sd, *shared)
    levels = np.r_[
        random.normal(ability, population.person_sd, people), [intercept_for(a, *shared) for a in models]
    ]
    logits = levels[:, None] + random.normal(0, population.item_sd, items)
    logits += random.normal(0, population.own_sd, logits.shape)
    lists = max(items // ITEMS_EACH, 1)
    total = np.full(logits.shape, REPETITIONS)
    total[:people] *= np.arange(people)[:, None] % lists == np.arange(items) % lists
    return logits, total


def as_trials(hits: np.ndarray, total: np.ndarray, people: int) -> pd.DataFrame:
    """Those counts as a table of trials, with names that say they are simulated."""
    who, item = (np.repeat(index, REPETITIONS) for index in np.nonzero(total))
    repetition = np.tile(np.arange(1, REPETITIONS + 1), len(who) // REPETITIONS)
    right, yes, person = repetition <= hits[who, item], item // 2 % 2 == 0, who < people
    names = np.array([f"simulated {'person' if i < people else 'model'} {i + 1}" for i in range(len(hits))])[
        who
    ]
    response = np.where(right == yes, "yes", "no")
    columns = {
        "respondent": names,
        "agent": np.where(person, PEOPLE, MODEL),
        "group": np.where(person, "Simulated people", names),
        "setting": OPEN,
        "item": [f"s{i:03}" for i in item],
        "fingerprint": "",
        "repetition": repetition,
        "answer": np.where(yes, "yes", "no"),
    }
    scores = {"reply": response, "response": response, "accuracy": right * 1.0, "lenient": right * 1.0}
    return pd.DataFrame(columns | scores)[TRIAL_COLUMNS]
