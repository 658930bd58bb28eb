"""Designs in which respondents were not all asked alike. All data are simulated."""

import re

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import asktwice
from asktwice.comprehension.analysis import chance_levels
from asktwice.reporting.draft import draft
from asktwice.stats.resampling import stream

ITEMS = 48


def answers(who, rate, repetitions=3, column="model", **levels):
    """One respondent's replies. `rate` is its accuracy, or a pair of them for the items' two `kind`s."""
    item = np.arange(ITEMS).repeat(repetitions)
    right = stream(0, who, *levels.values()).random(len(item)) < np.resize(rate, 2)[item % 2]
    table = {
        column: who,
        "item": item,
        "prompt": [f"Simulated question {one}?" for one in item],
        "answer": "yes",
    }
    table |= {"repetition": np.tile(range(1, repetitions + 1), ITEMS), "kind": np.where(item % 2, "10", "2")}
    return pd.DataFrame(table | {"accuracy": right * 1} | levels)


def analysed(*tables, **options):
    return asktwice.analyse(pd.concat(tables, ignore_index=True), **options)


def accuracy(table, column, value):
    return table[(table["outcome"] == "accuracy") & (table[column] == value)]


def test_models_that_share_no_level_of_a_condition_are_compared_all_the_same():
    new = [answers(name, 0.9, condition_reasoning=level) for name in "ab" for level in ("on", "off")]
    results = analysed(*new, *(answers(name, 0.5, condition_reasoning="") for name in "cd"))
    assert accuracy(results.comprehension.lead_tests, "term", "model")["p_lead"].item() < 0.001
    assert len(accuracy(results.differences, "variable", "model")) == 6
    assert "averaged over reasoning" in repr(results) and re.search(
        "clearly ahead of [cd] and [cd]", repr(results)
    )


def test_more_repetitions_give_a_model_no_more_weight():
    often = [answers("often", rate, 20, condition_style=level) for level, rate in (("a", 0.8), ("b", 0.7))]
    twice = [answers("twice", rate, 2, condition_style=level) for level, rate in (("a", 0.5), ("b", 0.85))]
    gains = [second["accuracy"].mean() - first["accuracy"].mean() for first, second in (often, twice)]
    results = analysed(*often, *twice)
    assert accuracy(results.differences, "variable", "style")["difference"].item() == pytest.approx(
        np.mean(gains)
    )
    assert "each respondent's own 2 to 20 repetitions" in draft(results._data)


def test_a_perfect_model_hides_no_effect_on_another_and_numbers_keep_their_order():
    results = analysed(answers("perfect", 1), answers("weak", (0.9, 0.4)), factors="kind")
    assert "near 0% or 100%" in accuracy(results.tests, "term", "model:kind")["note"].item()
    simple = accuracy(results.differences, "variable", "kind | model=weak").iloc[0]
    assert (simple["level"], simple["other_level"]) == ("10", "2") and simple["high"] < -0.3
    assert "model × kind interaction was not clear, though a rate near 0% or 100%" in repr(results)


def test_an_effect_under_one_models_one_condition_is_found_there():
    tables = [
        answers(name, (0.8, 0.25 if (name, level) == ("big", "off") else 0.8), 5, condition_reasoning=level)
        for name in ("big", "small")
        for level in ("on", "off")
    ]
    simple = analysed(*tables, factors="kind").differences.query("outcome == 'accuracy' and p_holm < 0.05")
    found = simple[simple["variable"].str.contains(r"kind \| model=.*, reasoning=")]
    assert found["variable"].tolist() == ["kind | model=big, reasoning=off"]


def test_a_condition_that_serves_as_the_setting_is_not_pooled_against_a_model():
    people = [
        answers(f"p{number}", rate, 1, "participant", condition=level)
        for number in range(6)
        for level, rate in (("speeded", 0.5), ("untimed", 0.98))
    ]
    results = asktwice.analyse([pd.concat(people, ignore_index=True), answers("m", 0.8)])
    assert "more accurate than Your participants (speeded)" in repr(results)
    assert "less accurate than Your participants (untimed)" in repr(results)


def test_people_who_answer_once_leave_the_chance_of_stability_alone():
    people = pd.concat([answers(f"p{number}", 0.8, 1, "participant") for number in range(6)])
    trials = asktwice.load([people.reset_index(drop=True), answers("m", 0.8)]).trials
    assert chance_levels(trials) == {"accuracy": 0.5, "stability": 0.25}


def test_the_answers_name_an_effect_on_stability_alone():
    unsteady = answers("unsteady", 0.7)
    steady = unsteady.assign(model="steady", accuracy=unsteady.groupby("item")["accuracy"].transform("first"))
    said = repr(analysed(steady, unsteady))
    assert (
        "Neither was clearly the more accurate model" in said and "steady was the more stable model" in said
    )


@pytest.mark.parametrize(
    ("base", "instruct", "clear"),
    [((0.5, 0.55, 0.6), (0.85, 0.9, 0.92), True), ((0.3, 0.6, 0.85), (0.5, 0.75, 0.98), False)],
)
def test_a_condition_between_models_is_judged_against_how_its_models_differ(base, instruct, clear):
    levels = {"base": base, "instruct": instruct}
    tables = [
        answers(f"{level} {rate}", rate, condition_tuning=level) for level in levels for rate in levels[level]
    ]
    results, means = analysed(*tables), [table["accuracy"].mean() for table in tables]
    student = stats.ttest_ind(means[3:], means[:3])
    (row,) = accuracy(results.differences, "variable", "tuning").to_dict("records")
    assert (row["p"] <= 0.05) == clear and row["p"] == pytest.approx(student.pvalue, abs=0.03)
    assert [row["low"], row["high"]] == pytest.approx(student.confidence_interval(), abs=0.06)
    assert accuracy(results.tests, "term", "model")["p_lead"].item() < 0.001
    assert "for which the models were a sample" in draft(results._data)
