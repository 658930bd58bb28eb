"""Choices among three pairs, from a simulated truth and from noise."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy.spatial.distance import pdist, squareform

import asktwice
from asktwice.concepts.encoded import encode
from asktwice.reporting.baseline import compared
from asktwice.simulation import concepts as simulated
from asktwice.stats.embedding import distinct_triplets, triplet_accuracy
from asktwice.stats.resampling import stream

OPTIONS = {
    "concept1": ("concept2", "concept3"),
    "concept2": ("concept1", "concept3"),
    "concept3": ("concept1", "concept2"),
}
SPACE = simulated.simulate_space(14, stream(1))
TRUTH = squareform(pdist(SPACE))


def simulated_choices(trials, *, noise=False, raters=1):
    random = stream(2)
    shown = np.array([random.choice(len(SPACE), 3, replace=False) for _ in range(trials)])
    left = TRUTH[shown[:, [1, 0, 0]], shown[:, [2, 2, 1]]]
    odd = random.integers(3, size=trials) if noise else left.argmin(axis=1)
    names = SPACE.index.to_numpy()[shown]
    table = pd.DataFrame(names, columns=list(OPTIONS)).assign(
        choice=names[np.arange(trials), odd], rater=[f"s{number % raters}" for number in range(trials)]
    )
    who = ("Simulated people", "people") if raters > 1 else ("simulated model", "model")
    return asktwice.Judgements(*who, "odd-one-out", table, options=OPTIONS)


def test_a_trial_says_that_the_remaining_pair_is_closest():
    table = pd.DataFrame(
        [["r", "a", "b", "c", "b"], ["r", "a", "b", "c", None]], columns=["rater", *OPTIONS, "choice"]
    )
    (trial,) = encode(asktwice.Judgements("simulated", "model", "any", table, options=OPTIONS)).values
    assert sorted(trial.reshape(2, 3).tolist()) == [[0, 2, 1], [2, 0, 1]]
    only_one_holds, both_hold = np.array([[0.0], [3], [2]]), np.array([[0.0], [5], [2]])
    assert [triplet_accuracy(points, trial[None]) for points in (only_one_holds, both_hold)] == [0, 1]


def test_the_truth_is_recovered():
    study = asktwice.Concepts(simulated_choices(900))
    found = squareform(study.dissimilarities("simulated model", "odd-one-out"))
    assert np.corrcoef(found, squareform(TRUTH))[0, 1] > 0.9
    assert study.choice_model["held_out_accuracy"].item() > 0.8
    fit = asktwice.Procrustes(simulated_choices(900)).triplet_fit.iloc[0]
    assert fit["held_out_accuracy"] > 0.8 and (fit["triplets"], fit["chance"]) == (900, 1 / 3)


def test_noise_stays_at_chance_though_it_is_repeated_in_another_order():
    noise = simulated_choices(300, noise=True)
    turned = noise.table.rename(
        columns={"concept1": "concept2", "concept2": "concept3", "concept3": "concept1"}
    )
    repeated = replace(noise, table=pd.concat([noise.table, turned, turned], ignore_index=True))
    questions = {frozenset(row) for row in noise.table[list(OPTIONS)].to_numpy()}
    data = encode(repeated)
    assert data.size == len(set(distinct_triplets(data.values))) == len(questions)
    first, second = (set(half.units) for half in data.halves(stream(0)))
    assert not first & second
    for fits in (asktwice.Concepts(repeated).choice_model, asktwice.Procrustes(repeated).triplet_fit):
        assert fits["held_out_accuracy"].item() == pytest.approx(1 / 3, abs=0.08)


def test_always_choosing_one_position_gives_no_structure():
    source = simulated_choices(60)
    study = asktwice.Concepts(replace(source, table=source.table.assign(choice=source.table["concept3"])))
    assert "every readable choice is the third option" in study.undefined["simulated model", "odd-one-out"]


def test_it_is_a_main_task_of_the_report(tmp_path):
    sources = (
        simulated_choices(500),
        simulated.simulate_triplets(SPACE, 1, 900, stream(3)),
        simulated_choices(600, raters=4),
        simulated.simulate_ratings(SPACE, 4, stream(4)),
        simulated.simulate_ratings(SPACE, 1, stream(5)),
    )
    responses = asktwice.Responses(judgements=sources, categories=simulated.categories_of(SPACE))
    results = asktwice.Results(compared(responses, 20, 0, True), [])
    page = results.save(tmp_path).read_text(encoding="utf-8")
    table = pd.read_csv(tmp_path / "coherence.csv", index_col=[0, 1, 2, 3])
    row = table.loc["simulated model", "triplets", "simulated model", "odd-one-out"]
    assert row["floor"] < 0.5 < row["low"] < row["r2"] < row["high"]
    assert pd.read_csv(tmp_path / "triplet_fit.csv")["method"].tolist() == [
        "odd-one-out",
        "triplets",
        "odd-one-out",
    ]
    assert ">33%<" in page
    agreement = results.agreement.query("scope == 'all'").set_index(table.index.names)
    assert agreement.loc[row.name, "low"] > 0.6
    study = results.procrustes
    assert set(study.like_for_like["method"]) == set(study.coherence_tests["method"]) == {"odd-one-out"}
