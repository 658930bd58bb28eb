"""Each task's materials and lists, in the form from which web/plan.js draws one person's trials."""

import itertools
import json
import math
import random
from collections.abc import Mapping, Sequence
from typing import Any

import pandas as pd

from asktwice.data.checks import ATTENTION_CHECKS
from asktwice.data.options import OPTIONS
from asktwice.data.responses import REPETITIONS
from asktwice.errors import InputError, option
from asktwice.tasks.english.inflection import concept_words, feature_words
from asktwice.tasks.task import Browser

MOST_TRIALS = 5000  # Hours of work, and still far less than a browser can store.


def item_design(browser: Browser, items: pd.DataFrame, trials_per_person: int | None) -> dict[str, Any]:
    """Two lists with like shares of each answer and factor, unless the items have a `list` column."""
    if trials_per_person is not None and trials_per_person < REPETITIONS:
        raise InputError(
            f"{option('trials_per_person')} must be {REPETITIONS} or more: each item is asked that often."
        )
    own = [name for name in ("item", "prompt", "answer", OPTIONS) if name in items]
    factors = [name for name in items.columns if name not in {*own, "fingerprint", "list"}]
    if "list" in items:
        lists = items["list"].astype(str).where(items["list"].notna(), "").str.removesuffix(".0")
        if (lists == "").any():
            item = items["item"][lists == ""].iloc[0]
            raise InputError(f"The item {item!r} has no list. Give it one, or delete the `list` column.")
    else:
        order = items.sort_values(["answer", *sorted(factors, key=lambda name: items[name].nunique())]).index
        lists = pd.Series([str(1 + rank % 2) for rank in range(len(order))], order).reindex(items.index)
    details = json.loads(items[factors].to_json(orient="records")) if factors else [{}] * len(items)
    shown = items[own].assign(
        list=lists, details=[json.dumps(one, ensure_ascii=False) if one else "" for one in details]
    )
    per_person = int(lists.value_counts().max())
    if trials_per_person is not None:
        per_person = min(per_person, trials_per_person // REPETITIONS)
    return {
        "items": shown.to_dict("records"),
        "items_per_person": per_person,
        "repetitions": REPETITIONS,
        "lists": sorted(set(lists), key=lambda name: (len(name), name)),
        "settings": list(browser.settings),
        "trials": (per_person + len(ATTENTION_CHECKS)) * REPETITIONS,
    }


def concept_design(
    browser: Browser, concepts: Mapping[str, str], features: Sequence[str], trials_per_person: int | None
) -> dict[str, Any]:
    """Each possible trial is a cell. A person gets a fresh sample of them, or one of the lists that cover them."""
    count, cells, shown = len(concepts), max(len(features), 1), 0
    for group in browser.groups:
        cells *= math.comb(count - shown, len(group))
        shown += len(group)
    most = min(cells, trials_per_person or browser.usual_trials)
    lists = 1 if browser.drawn else math.ceil(cells / most)
    stream = random.Random(0)  # A list must not be one category, or only the most listed features.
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
        "trials": most if browser.drawn else math.ceil(cells / lists),
    }
