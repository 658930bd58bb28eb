"""Each task's materials and lists, in the form from which web/plan.js draws one person's trials."""

import itertools
import json
import math
import random
from collections.abc import Mapping, Sequence
from typing import Any

import pandas as pd

from asktwice.data.checks import ATTENTION_CHECKS
from asktwice.errors import InputError, option
from asktwice.experiment.lists import CELL, LIST, OWN, further_columns
from asktwice.tasks.english.inflection import concept_words, feature_words
from asktwice.tasks.task import Browser

MOST_TRIALS = 5000  # Hours of work, and still far less than a browser can store.
MOST_LISTS = 1_000_000  # Each needs a link, and a person.


def item_design(
    listed: pd.DataFrame, settings: Sequence[str], repetitions: int, trials_per_person: int | None
) -> dict[str, Any]:
    """The design of a comprehension study, from `Lists.rows`. A person gets one list, or part of it, in one setting."""
    _check_room(trials_per_person, repetitions)
    further = [name for name in further_columns(listed) if name != CELL]
    details = json.loads(listed[further].to_json(orient="records")) if further else [{}] * len(listed)
    shown = listed[[name for name in (*OWN, LIST) if name in listed]].assign(
        details=[json.dumps(one, ensure_ascii=False) if one else "" for one in details],
        **({"cell": listed[CELL]} if CELL in listed else {}),
    )
    per_person = int(listed[LIST].value_counts().max())
    if trials_per_person is not None:
        per_person = min(per_person, trials_per_person // repetitions)
    return {
        "items": shown.to_dict("records"),
        "items_per_person": per_person,
        "repetitions": repetitions,
        "lists": sorted(set(listed[LIST]), key=lambda name: (len(name), name)),
        "settings": list(settings),
        "trials": (per_person + len(ATTENTION_CHECKS)) * repetitions,
    }


def _check_room(trials_per_person: int | None, repetitions: int) -> None:
    if repetitions > MOST_TRIALS:
        raise InputError(
            f"A sitting would ask each trial {repetitions:,} times, and the limit is {MOST_TRIALS:,} trials. "
            f"Give fewer {option('repetitions')}."
        )
    if trials_per_person is not None and trials_per_person < repetitions:
        raise InputError(
            f"{option('trials_per_person')} must be {repetitions} or more: each item is asked that often."
        )


def concept_design(
    browser: Browser,
    concepts: Mapping[str, str],
    features: Sequence[str],
    repetitions: int,
    trials_per_person: int | None,
) -> dict[str, Any]:
    """The design of a task about concepts.

    The possible trials are numbered, and called cells. A person gets either a fresh random sample of them, or one of
    the lists that together cover them all.
    """
    _check_room(trials_per_person, repetitions)
    count, cells, shown = len(concepts), max(len(features), 1), 0
    for group in browser.groups:
        cells *= math.comb(count - shown, len(group))
        shown += len(group)
    most = min(cells, max((trials_per_person or browser.usual_trials) // repetitions, 1))
    lists = 1 if browser.drawn else math.ceil(cells / most)
    if lists > MOST_LISTS:
        raise InputError(
            f"The {cells:,} trials would need {lists:,} lists, and the limit is {MOST_LISTS:,}. Give fewer concepts"
            f"{' or features' if features else ''}, or a larger {option('trials_per_person')}."
        )
    # Shuffle, so that no list holds only one category or only the most listed features.
    stream = random.Random(0)
    return {
        "concepts": [
            {"concept": name, "category": concepts[name]} | (concept_words(name) if features else {})
            for name in stream.sample(sorted(concepts), count)
        ],
        "features": [
            {"feature": name, "words": feature_words(name)}
            for name in stream.sample(sorted(features), len(features))
        ],
        "cells": cells,
        "stride": next(step for step in itertools.count(round(cells * 0.618)) if math.gcd(step, cells) == 1),
        "lists": [str(number) for number in range(1, lists + 1)],
        "settings": [],
        "trials": (most if browser.drawn else math.ceil(cells / lists)) * repetitions,
        **({"repetitions": repetitions} if repetitions > 1 else {}),
    }
