"""The catalogue of simulated designs: the false-positive rate and power of each test, and the coverage of intervals.

A design is a function that simulates one study, analyses it through the public classes, and yields its p values and
intervals. A "field test" is a test that researchers commonly use, run on the same data for comparison.
"""

from collections.abc import Callable, Iterable
from functools import partial
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from scipy import stats

from asktwice.stats.resampling import run_draws, stream

SIZE, LARGEST_SIZE, SHARE_OF_POWER, COVERAGE = 0.05, 0.08, 0.9, (0.92, 0.98)
COLUMNS = [
    "design", "question", "studies", "test", "false_positives", "power", "coverage",
    "field_test", "field_false_positives", "field_power", "other_field_tests", "misses",
]  # fmt: skip


class Tested(NamedTuple):
    """One p value. `effect` says whether a true effect was simulated. `ours` is False for a field test."""

    question: str
    test: str
    effect: bool
    p: float
    ours: bool = True


class Estimated(NamedTuple):
    """One 95% interval of ours. Without a `truth`, it should cover the mean estimate of all the studies."""

    question: str
    estimate: float
    low: float
    high: float
    truth: float = np.nan


class Entry(NamedTuple):
    """A design, and how many studies of it are simulated."""

    design: str
    study: Callable[[np.random.Generator], Iterable[Tested | Estimated]]
    studies: int = 300


def simulate(entry: Entry, seed: int = 0) -> pd.DataFrame:
    """The catalogue's rows for one design, a row for each question."""
    studies = run_draws(partial(_one_study, entry, seed), entry.studies, processes=True)
    found = [one for study in studies for one in study]
    tests = pd.DataFrame([one for one in found if isinstance(one, Tested)], columns=Tested._fields)
    intervals = pd.DataFrame([one for one in found if isinstance(one, Estimated)], columns=Estimated._fields)
    rows = []
    for question in dict.fromkeys(one.question for one in found):
        row = {"design": entry.design, "question": question, "studies": entry.studies}
        row |= _rejections(tests[tests["question"] == question], entry.studies)
        row |= {"coverage": _coverage(intervals[intervals["question"] == question])}
        rows.append(row | {"misses": "; ".join(_misses(row))})
    return pd.DataFrame(rows, columns=COLUMNS)


def holds_size(false_positives: float, studies: int) -> bool:
    """Whether a false-positive rate is at most .08, and no further above .05 than simulation error explains."""
    return false_positives <= min(LARGEST_SIZE, stats.binom.ppf(0.975, studies, SIZE) / studies)


def _one_study(entry: Entry, seed: int, number: int) -> list[Tested | Estimated]:
    return list(entry.study(stream(seed, entry.design, number)))


def _rates(tests: pd.DataFrame) -> tuple[float, float]:
    """The false-positive rate and the power. A test that could not be computed counts as not significant."""
    found = (tests["p"] <= SIZE).groupby(tests["effect"]).mean()
    return found.get(False, np.nan), found.get(True, np.nan)


def _rejections(tests: pd.DataFrame, studies: int) -> dict[str, Any]:
    """The false-positive rate and power of our test, and of the best field test.

    The best is the most powerful of those that pass `holds_size`, or if none does, the one with fewest false
    positives.
    """
    ours = tests[tests["ours"].astype(bool)]
    shares = ours["test"].value_counts(normalize=True)
    names = [f"{name} ({share:.0%})" if share < 1 else str(name) for name, share in shares.items()]
    row = dict(zip(("test", "false_positives", "power"), (", ".join(names), *_rates(ours)), strict=True))
    field = {str(name): _rates(some) for name, some in tests.drop(ours.index).groupby("test")}
    if not field:
        return row
    holding = [name for name, (size, _) in field.items() if holds_size(size, studies)]
    best = max(holding, key=lambda name: field[name][1]) if holding else min(field, key=field.__getitem__)
    others = [f"{name}: {size:.3f}, {power:.2f}" for name, (size, power) in field.items() if name != best]
    row |= dict(zip(("field_false_positives", "field_power"), field[best], strict=True))
    return row | {"field_test": best, "other_field_tests": "; ".join(others)}


def _coverage(intervals: pd.DataFrame) -> float:
    truth = intervals["truth"].astype(float).fillna(intervals["estimate"].astype(float).mean())
    return ((intervals["low"] <= truth) & (truth <= intervals["high"])).mean()


def _misses(row: dict[str, Any]) -> Iterable[str]:
    """The targets that a row falls short of."""
    if not np.isnan(row["false_positives"]) and not holds_size(row["false_positives"], row["studies"]):
        yield "false positives"
    if "field_test" in row and holds_size(row["field_false_positives"], row["studies"]):
        yield from ["power"] if row["power"] < SHARE_OF_POWER * row["field_power"] else []
    if row["coverage"] < COVERAGE[0]:
        yield "covers too seldom"
    if row["coverage"] > COVERAGE[1]:
        yield "covers too often"
