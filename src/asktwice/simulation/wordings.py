"""The catalogue's designs of consistency. Each study is run twice, without and with an effect of the wording."""

import warnings
from collections.abc import Iterator
from functools import partial

import numpy as np
import pandas as pd
from scipy import stats

from asktwice.comprehension.design import Design
from asktwice.consistency import WAYS, consistency_table
from asktwice.data.conditions import PARAPHRASE
from asktwice.simulation.catalogue import Entry, Estimated, Tested
from asktwice.simulation.replies import random_effect, simulate_replies

_QUESTION = "repeated against reworded"


def _study(
    shape: tuple[int, int, int],
    repetitions: int,
    item_sd: float,
    wording_sd: float,
    random: np.random.Generator,
) -> Iterator[Tested | Estimated]:
    """The `shape` is respondents, items and wordings. One respondent is a model, and several are people."""
    who, item, wording = (one.ravel() for one in np.indices(shape))
    labels, times = (
        {"item": item.astype(str), PARAPHRASE: wording.astype(str)},
        np.full(len(who), repetitions),
    )
    for effect in (0.0, wording_sd):
        logits = 1 + random_effect(random, item_sd, item) + random_effect(random, effect, item, wording)
        logits += random_effect(random, 1.0 * (shape[0] > 1), who)
        responses = simulate_replies(who, int(shape[0] == 1), logits, times, labels, [PARAPHRASE], random)
        design = Design(responses.trials, pd.DataFrame(), responses.conditions, ())
        (row,) = consistency_table(design, (), int(random.integers(2**31))).to_dict("records")
        yield Tested(_QUESTION, "permutation", bool(effect), row["p"])
        right = responses.trials["accuracy"].to_numpy().reshape(*shape, repetitions)
        yield Tested(_QUESTION, "one-sided t over items", bool(effect), _by_items(right), ours=False)
    yield from (Estimated(way, row[way], row[f"{way}_low"], row[f"{way}_high"]) for way in WAYS)


def _by_items(right: np.ndarray) -> float:
    """The paired t test of each item's two shares, from (respondents, items, wordings, repetitions) scores."""
    *_, wordings, repetitions = right.shape
    alike = right[..., None, None] == right[:, :, None, None]
    pairs = alike.sum(axis=(3, 5)).mean(axis=0)
    within = np.trace(pairs, axis1=1, axis2=2)
    repeated = (within - wordings * repetitions) / (wordings * repetitions * (repetitions - 1))
    reworded = (pairs.sum(axis=(1, 2)) - within) / (wordings * (wordings - 1) * repetitions**2)
    with warnings.catch_warnings(action="ignore"):  # Shares that never vary give NaN, which finds nothing.
        return float(stats.ttest_rel(repeated, reworded, alternative="greater").pvalue)


ENTRIES = [
    Entry(
        "Paraphrases: a model, 40 items in 4 wordings, 3 times", partial(_study, (1, 40, 4), 3, 1.5, 0.8), 600
    ),
    Entry(
        "Paraphrases: a model, 16 items in 2 wordings, twice", partial(_study, (1, 16, 2), 2, 3.0, 3.0), 600
    ),
    Entry(
        "Paraphrases: 12 people, 16 items in 2 wordings, twice",
        partial(_study, (12, 16, 2), 2, 1.0, 0.7),
        600,
    ),
]
