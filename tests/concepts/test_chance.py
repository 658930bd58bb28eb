"""What dice reach, and what counts as a choice. Every respondent here is simulated."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import asktwice
from asktwice.concepts.encoded import encode
from asktwice.concepts.structure import described
from asktwice.concepts.undefined import AT_CHANCE
from asktwice.display.showing import show
from asktwice.simulation import concepts as simulated
from asktwice.simulation.choices import random_questions, simulate_choices
from asktwice.stats.resampling import stream
from asktwice.tasks.odd_one_out import OPTIONS as ODD_ONE_OUT

SPACE = simulated.simulate_space(16, stream(0))
RATINGS = simulated.simulate_ratings(SPACE, 1, stream(1))


def test_two_dice_on_the_same_sparse_sets_do_not_agree():
    results = asktwice.analyse(Path(__file__).parent / "cases/simulated_sparse_dice.csv", draws=20)
    assert results.agreement["rho"].isna().all() and results.coherence["r2"].isna().all()
    (row,) = results.concepts.same_answers.to_dict("records")
    assert row["same"] == pytest.approx(193 / 600) and row["low"] < row["chance"] < row["high"]
    assert "No structure could be drawn" in repr(results) and "not clearly above chance" in repr(results)


def test_mere_bias_has_no_structure_in_either_analysis_but_the_papers_recipe_still_fits_it():
    biased = simulate_choices(SPACE, 1500, stream(2), sharpness=0, position=1, liking=2)
    study, papers = (kind([biased, RATINGS], draws=20) for kind in (asktwice.Concepts, asktwice.Procrustes))
    assert list(study.undefined.values()) == [AT_CHANCE] and AT_CHANCE in papers.coherence["note"].item()
    assert (
        study.choice_model["held_out_accuracy"].item() > 0.7 < papers.triplet_fit["held_out_accuracy"].item()
    )
    assert described(biased).matrix.shape == (16, 16)


def test_unrelated_respondents_on_shared_uneven_questions_reach_what_dice_do():
    rows = []
    for seed in range(12):
        random = stream(3, seed)
        asked = {
            "sharpness": 5,
            "options": ODD_ONE_OUT,
            "questions": random_questions(50, 300, random, uneven=1),
        }
        model, other = (
            simulate_choices(simulated.simulate_space(50, random, 0), 300, random, **asked) for _ in "ab"
        )
        person = replace(other, respondent="simulated person", agent="people")
        rows.append(asktwice.Concepts([model, person], draws=20, permutations=99).agreement)
    table = pd.concat(rows)
    assert table["rho"].mean() > 0.06 and table["chance"].mean() == pytest.approx(
        table["rho"].mean(), abs=0.05
    )
    assert (table["p"] <= 0.05).sum() <= 2


def test_same_answers_are_matched_by_concept_in_any_order_of_the_options():
    model = simulate_choices(SPACE, 100, stream(4))
    table = model.table.drop_duplicates(["anchor", "option1"]).query("option1 < option2")
    turned = table.rename(columns={"option1": "option2", "option2": "option1"})
    sources = [replace(model, table=table), replace(model, respondent="turned", table=turned)]
    assert asktwice.Concepts(sources).same_answers[["questions", "same"]].to_numpy().tolist() == [
        [len(table), 1]
    ]


def test_an_unmatched_choice_is_unreadable_everywhere():
    source = simulate_choices(SPACE, 900, stream(5))
    stray, blank = (
        replace(
            source, table=source.table.assign(choice=source.table["choice"].mask(np.arange(900) < 300, value))
        )
        for value in ("neither option", None)
    )
    assert np.array_equal(encode(stray).values, encode(blank).values) and len(encode(stray).values) == 600
    first = (source.table["choice"] == source.table["option1"])[300:].mean()
    study = asktwice.Concepts(stray)
    assert (study.option_order["first_option"].item(), study.sources["unreadable"].item()) == (first, 300)


def test_a_models_runs_are_the_unit_in_neither_analysis():
    runs = replace(
        simulated.simulate_ratings(SPACE, 6, stream(6)), respondent="simulated model", agent="model"
    )
    sources = [simulated.simulate_features(SPACE, 1, 50, stream(7)), runs]
    assert asktwice.Concepts(sources).reliability["split"].iloc[1] == "replies within pairs"
    assert (
        asktwice.Procrustes(sources, draws=20).coherence["resampled"].item().endswith("replies within pairs")
    )


@pytest.mark.parametrize("kind", ["agreement", "coherence"])
@pytest.mark.parametrize(("shuffles", "printed"), [(99, "< .010"), (999, "< .001")])
def test_a_p_at_the_floor_of_its_shuffles_is_printed_as_a_bound(kind, shuffles, printed):
    study = asktwice.Concepts if kind == "agreement" else asktwice.Procrustes
    sources = [simulated.simulate_features(SPACE, 1, 200, stream(8)), RATINGS]
    table = getattr(study(sources, draws=20, permutations=shuffles), kind).query("p < 1")[["method", "p"]]
    assert table["p"].item() == 1 / (shuffles + 1) and show(table).text.endswith(printed)
