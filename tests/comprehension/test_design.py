"""Conditions, factors and options, on simulated trials with a known truth."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from support.simulated_design import simulate_design
from support.simulated_trials import simulated

import asktwice
from asktwice.comprehension.versus import SettingCounts, difference_interval
from asktwice.simulation.comprehension import Population
from asktwice.simulation.stored import stored
from asktwice.stats.glmm import APPROXIMATE
from asktwice.stats.intervals import bootstrap_interval, two_way_interval
from asktwice.stats.resampling import stream

POPULATION = Population(*stored("population").iloc[0])


def asked(replies, key, **columns):
    """A table in which one simulated model gives each item its list of replies."""
    rows = [(item, reply, key[item]) for item, own in enumerate(replies) for reply in own]
    return pd.DataFrame(rows, columns=["item", "reply", "answer"]).assign(model="simulated", **columns)


def test_one_more_right_answer_never_lowers_a_models_bound():
    random, total = np.random.default_rng(0), np.full(12, 3.0)
    people = (random.binomial(3, 0.85, (30, 12)) * 1.0, np.full((30, 12), 3.0))
    hits, bounds = np.zeros_like(total), []
    for item in random.permutation(np.repeat(np.arange(12), 3)):
        hits[item] += 1
        versus = difference_interval([SettingCounts(hits / 3, *people)], stream(0), 200)
        bounds.append([*bootstrap_interval(hits, total, stream(0), 200), versus["low"], versus["high"]])
    assert np.diff(bounds, axis=0).min() > -1e-9 and 0.5 < bounds[-1][0] < 0.9


@pytest.mark.parametrize("repetitions", [1, 3])
def test_a_group_without_errors_has_a_higher_bound_than_one_with_a_slip(repetitions):
    total = np.full((10, 12), repetitions * 1.0)
    slip = total - np.eye(1, 120).reshape(10, 12)
    assert 0.9 < two_way_interval(slip, total, 120)[0] < two_way_interval(total, total, 120)[0] < 0.99


def test_in_one_report_a_perfect_model_has_the_higher_bounds():
    trials = simulated({"perfect": 99, "one slip": 99, "two slips": 99}, items=40)
    for name, slips in (("one slip", [200]), ("two slips", [7, 100])):
        trials.loc[trials.index[trials["respondent"] == name][slips], "accuracy"] = 0
    table = asktwice.Comprehension(trials).rates("group").sort_values("accuracy")
    assert table["accuracy_low"].is_monotonic_increasing and table["accuracy_high"].is_monotonic_increasing
    assert table["accuracy_low"].iloc[-1] == pytest.approx(stats.beta.ppf(0.025, 40, 0.5), abs=0.001)


def test_true_effects_are_found_and_the_others_are_not():
    responses = simulate_design(
        POPULATION, stream(0), models=[0.7, 0.7], people=60, negation=-2.5, prompt=1.5
    )
    study = asktwice.Comprehension(responses, factors="Negation, voice")
    tests = study.permutation_tests.query("outcome == 'accuracy'").set_index(["comparison", "term"])[
        "p_permutation"
    ]
    for comparison in ("among models", "among Simulated people"):
        assert tests[comparison][["negation", "prompt_kind"]].max() < 0.01 < tests[comparison]["voice"]
    assert tests["among models", "model"] > 0.01
    gain = study.differences.query("outcome == 'accuracy' and variable == 'prompt_kind'").iloc[0]
    rates = responses.trials.query("agent == 'model'").groupby("prompt_kind")["accuracy"].mean()
    assert gain["difference"] == pytest.approx(rates["terse"] - rates["plain"]) and gain["low"] > 0
    means = study.cell_means.query("outcome == 'accuracy'").set_index(["group", "negation", "voice"])["rate"]
    expected = responses.trials.groupby(["group", "negation", "voice"])["accuracy"].mean()
    of_models = expected.index.get_level_values("group").str.contains("model")
    assert means[of_models].to_dict() == pytest.approx(expected[of_models].to_dict())
    assert means.to_dict() == pytest.approx(expected.to_dict(), abs=0.03)


def test_runs_under_conditions_are_one_model(tmp_path):
    items = asktwice.generate_items(16)
    key = dict(zip(items["prompt"], items["answer"], strict=True))
    functions = {"on": lambda prompt: key[prompt], "off": lambda prompt: "yes"}
    for level, function in functions.items():
        options = {"items": items, "settings": "open-length", "conditions": {"reasoning": level}}
        asktwice.run(function, tmp_path / level, name="simulated", **options)
    results = asktwice.analyse(tmp_path)
    assert set(results.summary["respondent"]) == {"simulated"}
    assert results.summary.set_index("group")["accuracy"].to_dict() == {
        "simulated (reasoning=off)": 0.5,
        "simulated (reasoning=on)": 1,
    }
    test = results.tests.query("outcome == 'accuracy'").set_index("term").loc["reasoning"]
    assert test["p_permutation"] == pytest.approx(0.5**8, abs=0.003)  # Only the 8 no-items differ.
    assert "a difference of 50 points" in repr(results)


def test_stability_and_chance_follow_the_options():
    table = asked(["AAA", "BCB", "CCB", "AAA"], "ABCD")
    study = asktwice.Comprehension(asktwice.load(table))
    assert study.summary()[["accuracy", "stability"]].iloc[0].tolist() == pytest.approx([7 / 12, 0.5])
    assert study.stability_against_chance["chance"].item() == pytest.approx(0.5**3 + 2 * 0.25**3)
    assert study.replies[["right", "wrong"]].iloc[0].tolist() == [7, 5] and study.signal_detection.empty
    chance = [panel.lines[-1].get_xdata()[0] for panel in study.overview_figure().axes]
    assert chance == [1 / 4, 1 / 16]


def test_ja_and_nein_give_the_d_prime_of_yes_and_no():
    english = asked([["yes", "yes"], ["no", "yes"], ["no", "no"], ["yes", "no"]], ["yes", "no"] * 2)
    tables = (english, english.replace({"yes": "ja", "no": "nein"}))
    first, second = (asktwice.Comprehension(asktwice.load(table)).signal_detection for table in tables)
    assert len(first) == 1 and first.equals(second)


def test_time_outs_are_counted_apart():
    trials = simulated({}, people=1, items=2).assign(accuracy=[1, 1, 0, 1, 1, 1], rt=[1, 2, 3, 4, 5, 9])
    trials.loc[5, ["response", "accuracy"]] = "timed out", np.nan
    row = asktwice.Comprehension(trials).response_times.iloc[0]
    assert row[["median", "timed_out", "accuracy", "accuracy_with_time_outs"]].tolist() == [3, 1, 0.8, 4 / 6]


def test_many_models_are_fitted_approximately_and_the_note_says_so():
    few, many = (
        asktwice.Comprehension(simulated({f"m{n}": n / 9 for n in range(count)}, items=8), counts=True).tests
        for count in (2, 11)
    )
    assert (
        many["note"].str.contains(APPROXIMATE, regex=False).all()
        and not few["note"].str.contains("nAGQ").any()
    )


@pytest.mark.parametrize(
    ("factor", "message"),
    [
        ("colour", "They have .*'size'"),
        ("model", "always tested"),
        ("size", "has 1 level"),
        ("serial", "has 16 level"),
    ],
)
def test_a_factor_that_cannot_be_tested_is_refused(factor, message):
    table = asked([["yes"] * 8] * 2, ["yes", "no"], size="big", serial=range(16))
    with pytest.raises(asktwice.InputError, match=message):
        asktwice.analyse(table, factors=[factor])


def test_a_condition_may_be_called_prompt_beside_the_papers_people(tmp_path):
    for level in ("plain", "terse"):
        options = {"limit": 3, "conditions": {"prompt": level}, "name": "simulated"}
        asktwice.run(lambda prompt: "Yes.", tmp_path / level, **options)
    results = asktwice.analyse(tmp_path, factors="prompt")
    assert set(results.trials["prompt"]) == {"plain", "terse", "unspecified"}
    assert results.trials["prompt (item)"].nunique() == 3
    assert set(results.cell_means.query("group == 'simulated'")["prompt"]) == {"plain", "terse"}


@pytest.mark.parametrize("name", ["given", "right", "person", "hits", "rate", "place", "a:b", "Größe"])
def test_what_a_column_is_called_changes_nothing(name):
    trials = simulated({"m": 1.0}, items=8).assign(size=lambda table: table["item"] < "i004")
    plain, renamed = (
        asktwice.Comprehension(trials.rename(columns={"size": one}), factors=[one], draws=5000)
        for one in ("size", name)
    )
    expected = plain.permutation_tests["p_permutation"].tolist()
    assert renamed.permutation_tests["p_permutation"].tolist() == pytest.approx(expected, abs=0.04)
    assert renamed.differences.drop(columns="variable").equals(plain.differences.drop(columns="variable"))
    assert renamed.cell_means["rate"].equals(plain.cell_means["rate"]) and renamed.factors_figure().axes


def test_a_condition_that_goes_with_the_model_is_named_and_the_models_are_still_compared():
    trials = simulated({"a": 3.0, "b": -3.0}, items=12)
    responses = asktwice.Responses(trials.assign(size=trials["respondent"] * 2), conditions=("size",))
    findings = repr(asktwice.analyse(responses))
    assert "cannot tell size from" in findings and "a was the more accurate model" in findings


def test_a_factor_that_people_lack_leaves_the_others_tested():
    trials = simulated({"m": 0.0}, people=4, items=8)
    first = (trials["item"] < "i004").where(trials["agent"] == "model")
    study = asktwice.Comprehension(trials.assign(first=first), factors="answer,first")
    assert {"agent:answer", "answer:first"} <= set(study.permutation_tests["term"])
