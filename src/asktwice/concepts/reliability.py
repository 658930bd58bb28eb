"""How far people agree with each other, within each task."""

from itertools import combinations

import numpy as np
import pandas as pd

from asktwice.concepts.encoded import encode
from asktwice.concepts.structure import mean_ratings
from asktwice.data.responses import Judgements
from asktwice.stats.embedding import distinct_triplets
from asktwice.stats.resampling import stream


def spearman_brown(r: float, times: float = 2) -> float:
    """The reliability of a measure `times` as long."""
    return times * r / (1 + (times - 1) * r)


def feature_reliability(counts: pd.DataFrame, raters: int = 4) -> dict[str, float]:
    """Agreement in a matrix of how many raters affirmed each cell.

    Counts do not say who affirmed what, but they fix the correlation between two raters picked at random.
    """
    yes = counts.to_numpy(dtype=float).ravel()
    yes = yes[yes <= raters]  # One cell of the Leuven artifacts (wire brush) holds 12.
    rate = yes.mean() / raters
    both = (yes * (yes - 1)).mean() / (raters * (raters - 1))
    r = (both - rate**2) / (rate * (1 - rate))
    unanimous = float(np.isin(yes, [0, raters]).mean())
    return {
        "r between two raters": r,
        "reliability of the mean": spearman_brown(r, raters),
        "unanimous cells": unanimous,
    }


def rating_reliability(ratings: Judgements, *, splits: int = 200, seed: int = 0) -> dict[str, float]:
    """Correlations over pairs of concepts: between two raters, and between random halves of the raters."""
    data = encode(ratings)
    upper = np.triu_indices(len(data.concepts), 1)

    def r(a: np.ndarray, b: np.ndarray) -> float:
        rated = np.isfinite(a[upper] + b[upper])
        return float(np.corrcoef(a[upper][rated], b[upper][rated])[0, 1])

    each = [mean_ratings(data.take(data.units == rater)) for rater in range(data.size)]
    random = stream(seed, "halves")
    half = float(np.mean([r(*map(mean_ratings, data.halves(random))) for _ in range(splits)]))
    return {
        "r between two raters": float(np.mean([r(a, b) for a, b in combinations(each, 2)])),
        "reliability of the mean": spearman_brown(half),
    }


def triplet_agreement(triplets: Judgements) -> dict[str, float]:
    """Agreement on the triplets that more than half of the people were given.

    A person's agreement with the majority of the others is the figure to set beside an embedding's accuracy.
    """
    data = encode(triplets)
    trials = pd.DataFrame(
        {"triplet": distinct_triplets(data.values), "rater": data.units, "winner": data.values[:, 1]}
    )
    trials = trials[trials.groupby("triplet")["rater"].transform("nunique") > data.size / 2]
    twice = trials.reset_index().merge(trials, on="triplet").query("rater_x != rater_y")
    same = twice["winner_x"] == twice["winner_y"]
    majority = (np.sign(same.groupby(twice["index"]).mean() - 0.5) + 1) / 2
    return {
        "shared triplets": trials["triplet"].nunique(),
        "same choice as another person": float(same.mean()),
        "same choice as the majority": float(majority.mean()),
    }


def reliability_table(
    counts: dict[str, pd.DataFrame], ratings: Judgements, triplets: Judgements, *, seed: int = 0
) -> pd.DataFrame:
    """The reliability of features, ratings and triplets in one table, with `data`, `measure` and `value`."""
    found = {f"features, {domain}": feature_reliability(table) for domain, table in counts.items()}
    found["ratings"] = rating_reliability(ratings, seed=seed)
    agreement = triplet_agreement(triplets)
    shared = agreement.pop("shared triplets")
    found[f"{shared} shared triplets"] = agreement
    rows = [(data, measure, value) for data, values in found.items() for measure, value in values.items()]
    return pd.DataFrame(rows, columns=["data", "measure", "value"])
