"""Time and memory of `report` at the papers' size, at ten times it and on many models, and of one large embedding."""

import json
import sys
import time
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from measure import measure

import asktwice
from asktwice.data.responses import ONE_WORD, OPEN
from asktwice.simulation import concepts as simulated
from asktwice.simulation.comprehension import Population, as_trials, simulate_counts
from asktwice.simulation.stored import stored
from asktwice.stats.embedding import fit_triplets, triplet_accuracy
from asktwice.stats.resampling import stream


def comprehension_files(times: int, folder: Path, skipped: float = 0) -> list[Path]:
    """One model, and people on two lists of items. Each person has `skipped` this share of theirs, at random."""
    counts = simulate_counts(
        Population(*stored("population").iloc[0]), 40, 400 * times, [0.83], stream(0, times)
    )
    trials = as_trials(*counts, 400 * times)
    cell = trials.groupby(["respondent", "item"]).ngroup()
    trials = trials[stream(0, "skipped").random(cell.max() + 1)[cell] >= skipped]
    trials[["respondent", "agent", "item", "repetition", "answer", "reply"]].to_csv(
        folder / "trials.csv", index=False
    )
    return [folder / "trials.csv"]


def _concept_files(times: int, folder: Path) -> list[Path]:
    random = stream(0, times)
    space = simulated.simulate_space(30 * times, random)
    triplets = simulated.simulate_triplets(space, 19 * times, 200, random, quirk=0.3).table
    ratings = simulated.simulate_ratings(space, 11, random, quirk=0.3).table.sample(
        4785 * times, random_state=0
    )
    for name, table in (("triplets", triplets), ("ratings", ratings)):
        table.rename(columns={"rater": "participant"}).to_csv(folder / f"{name}.csv", index=False)
    simulated.simulate_features(space, 4, 580, random).table.to_csv(
        folder / "features.csv", index_label="concept"
    )
    return [folder / f"{name}.csv" for name in ("triplets", "ratings", "features")]


def _models_file(count: int, folder: Path) -> Path:
    """Models of accuracies from .5 to .9, on 40 items in both settings."""
    population, accuracies = Population(*stored("population").iloc[0]), list(np.linspace(0.5, 0.9, count))
    trials = pd.concat(
        as_trials(*simulate_counts(population, 40, 0, accuracies, stream(0, setting)), 0).assign(
            setting=setting
        )
        for setting in (OPEN, ONE_WORD)
    )
    trials[["respondent", "agent", "setting", "item", "repetition", "answer", "reply"]].to_csv(
        folder / "models.csv", index=False
    )
    return folder / "models.csv"


def many_models_rows(scratch: Path) -> Iterator[dict[str, Any]]:
    for count in (10, 50):
        found = measure(sys.executable, __file__, scratch / "report", _models_file(count, scratch), cores=2)
        yield {"benchmark": f"report, {count} models, simulated", **found}


def scale_rows(scratch: Path) -> Iterator[dict[str, Any]]:
    for size, write in (
        ("400 people", partial(comprehension_files, 1)),
        ("4,000 people who each skip a fifth of their items", partial(comprehension_files, 10, skipped=0.2)),
        ("30 concepts", partial(_concept_files, 1)),
        ("300 concepts", partial(_concept_files, 10)),
    ):
        found = measure(sys.executable, __file__, scratch / "report", *write(scratch), cores=2)
        yield {"benchmark": f"report, {size}, simulated", **found}
    name = "one embedding, 1,854 concepts and 1.5 million triplets, simulated"
    yield {"benchmark": name, **measure(sys.executable, __file__)}


def _large_embedding() -> dict[str, Any]:
    random = stream(0, "large")
    truth = simulated.simulate_space(1854, random).to_numpy()
    rows, first_won = simulated.triplet_indices(truth, 1_600_000, random)
    rows = np.where(first_won[:, None], rows, rows[:, [0, 2, 1]])
    began = time.perf_counter()
    fit = fit_triplets(rows[:1_500_000], len(truth))
    ours, best = (triplet_accuracy(points, rows[1_500_000:]) for points in (fit.coordinates, truth))
    note = f"held-out accuracy {ours:.3f}; the true coordinates score {best:.3f}"
    return {"seconds": time.perf_counter() - began, "note": note}


def _report(out: str, *files: str) -> dict[str, Any]:
    began = time.perf_counter()
    asktwice.report(files, out, agent="people")
    return {"seconds": time.perf_counter() - began, "note": ""}


if __name__ == "__main__":
    print(json.dumps(_report(*sys.argv[1:]) if sys.argv[1:] else _large_embedding()))
