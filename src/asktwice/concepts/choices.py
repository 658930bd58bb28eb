"""Choices among concepts: from a table of judgements to a choice model, and what that says of participants."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
import scipy

from asktwice.data.responses import PEOPLE, Judgements
from asktwice.stats.choice_model import Choices
from asktwice.stats.choice_selection import ChoiceModel


@dataclass(frozen=True, eq=False)
class Trials:
    """The readable choices of one source, sorted so that the order of the file's rows cannot affect a result."""

    concepts: tuple[str, ...]
    choices: Choices
    raters: np.ndarray  # (trials,) names


def are_people(source: Judgements, raters: np.ndarray) -> bool:
    """Whether the raters are several people, and so the units to resample.

    A model's runs are never the units, because its replies are independent of each other even within a run.
    """
    return source.agent == PEOPLE and bool((raters != raters[:1]).any())


def picked_options(source: Judgements) -> np.ndarray:
    """Whether each option is the one that was chosen: (rows, options). An unreadable choice picks none."""
    shown = source.table[list(source.options or {})]
    return shown.eq(source.table["choice"], axis=0).to_numpy(dtype=bool, na_value=False)


def encode_choices(source: Judgements) -> Trials:
    """Encode a source by its `options`. Every analysis of choices starts here.

    A choice that is missing or is none of the options is left out, and so is a trial that repeats a concept.
    """
    options, columns, table = dict(source.options or {}), source.concept_columns, source.table
    picked = picked_options(source)
    codes = pd.factorize(table[columns].to_numpy().ravel())[0].reshape(len(table), len(columns))
    readable = picked.any(axis=1) & (np.diff(np.sort(codes), prepend=-1) > 0).all(axis=1)
    table, picked = table[readable], picked[readable]

    flat, concepts = pd.factorize(table[columns].to_numpy().ravel(), sort=True)
    codes = flat.reshape(len(table), len(columns))
    words = codes[:, [columns.index(option) for option in options]]
    pairs = codes[:, [[columns.index(column) for column in pair] for pair in options.values()]]
    places = np.argsort(np.where(picked, -1, words), axis=1)
    trial = np.arange(len(table))[:, None]
    words, pairs = words[trial, places], np.sort(pairs[trial, places])
    if "ordered" in table:
        places[~table["ordered"].fillna(True).to_numpy(dtype=bool)] = len(options)
    raters = table["rater"].astype(str).to_numpy()
    keys = [*places.T, *words.T, *pairs.reshape(len(table), 2 * len(options)).T]
    order = np.lexsort([*keys, pd.factorize(raters, sort=True)[0]])
    return Trials(tuple(concepts), Choices(len(concepts), pairs, words, places).take(order), raters[order])


def describe_model(model: ChoiceModel) -> dict[str, float | bool]:
    """One row of the table of choice models. A bias term that was not selected is 0.

    `position` is the first option's advantage over the mean of the others, and NaN where the order is unknown.
    `liking` is the standard deviation of the preferences for particular words. Both are in logits. `liking_gain` is
    the held-out log likelihood that those preferences add. If it is within about one `liking_gain_error` of 0, the
    data cannot tell word preferences from extra dimensions.
    """
    fit, choices = model.fit, model.choices
    return {
        "dimensions": fit.setting.dimensions,
        "held_out_accuracy": model.accuracy,
        "position": fit.position[0] - fit.position[1:].mean() if choices.ordered.any() else np.nan,
        "liking": fit.liking.std(),
        "liking_gain": model.liking_gain[0],
        "liking_gain_error": model.liking_gain[1],
        "penalty": fit.setting.penalty,
        "dimensions_without_bias": model.plain.setting.dimensions,
        "accuracy_without_bias": model.plain_accuracy,
        "chance": 1 / choices.options,
        "trials": len(choices),
        "converged": fit.converged,
    }


def screen_participants(trials: Trials, model: ChoiceModel) -> pd.DataFrame:
    """How often each rater chose the closest pair in held-out trials, and whether that is at chance.

    A rater is `at_chance` if their accuracy is not significantly above chance, and is significantly below the
    midpoint of chance and 1. Both are one-sided binomial tests at 5%. The second avoids flagging raters with few
    trials.
    """
    counts = pd.Series(model.hits).groupby(trials.raters).agg(["sum", "size"])
    hits, total, chance = counts["sum"].to_numpy(), counts["size"].to_numpy(), 1 / trials.choices.options
    p = scipy.stats.binom.sf(hits - 1, total, chance)
    poor = scipy.stats.binom.cdf(hits, total, (1 + chance) / 2) < 0.05
    return pd.DataFrame(
        {
            "rater": counts.index,
            "trials": total,
            "accuracy": hits / total,
            "p": p,
            "at_chance": (p >= 0.05) & poor,
        }
    )
