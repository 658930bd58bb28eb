"""Simulating a table of comprehension trials, given who answers which item and the logit of a right answer."""

from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd
from scipy import special

from asktwice.data.conditions import under_conditions
from asktwice.data.responses import MODEL, ONE_WORD, PEOPLE, Responses

SAMPLE = "Simulated people"
_NODES, _WEIGHTS = np.polynomial.hermite_e.hermegauss(201)


def random_effect(random: np.random.Generator, sd: float, *units: np.ndarray) -> np.ndarray:
    """A normal random effect for each row. Rows with the same codes in all the `units` get the same value."""
    return random.normal(0, sd, [one.max() + 1 for one in units])[units]


def spread_out(logit: float, sd: float) -> tuple[np.ndarray, np.ndarray]:
    """Gauss-Hermite quadrature for normally distributed logits: the probabilities at the nodes, and their weights."""
    return special.expit(logit + sd * _NODES), _WEIGHTS / _WEIGHTS.sum()


def simulate_replies(
    who: np.ndarray,
    models: int,
    logits: np.ndarray,
    times: np.ndarray,
    labels: Mapping[str, np.ndarray],
    conditions: Sequence[str],
    random: np.random.Generator,
    options: int = 2,
) -> Responses:
    """Simulate trials from arrays with a row for each respondent and question.

    `who` numbers the respondents, of whom the first `models` are models. A row is asked `times` times, and its
    `labels`, such as `item`, become columns of the trials.
    """
    row = np.repeat(np.arange(len(who)), times)
    right = random.random(len(row)) < special.expit(logits[row])
    response = np.array(list("ABCDEFGH"))[np.where(right, 0, random.integers(1, options, len(row)))]
    names = np.array(
        [f"simulated {'model' if one < models else 'person'} {one:03}" for one in range(who.max() + 1)]
    )
    person = who[row] >= models
    columns = {
        "respondent": names[who[row]],
        "agent": np.where(person, PEOPLE, MODEL),
        "group": np.where(person, SAMPLE, names[who[row]]),
        "setting": ONE_WORD,
        "fingerprint": "",
        "repetition": np.arange(len(row)) - np.searchsorted(row, row) + 1,
        "answer": "A",
        "reply": response,
        "response": response,
        "accuracy": right * 1.0,
        "lenient": right * 1.0,
    }
    trials = pd.DataFrame(columns | {name: values[row] for name, values in labels.items()})
    return Responses(under_conditions(trials, conditions), conditions=tuple(conditions))
