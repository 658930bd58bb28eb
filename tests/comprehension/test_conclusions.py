"""The lead test and what is concluded from it, on designs that researchers bring. All data are simulated."""

import re
from dataclasses import replace
from itertools import combinations
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from support.plain_r import rscript
from support.simulated_trials import simulated, written

import asktwice
from asktwice.comprehension import lead
from asktwice.comprehension.analysis import item_table
from asktwice.simulation.plans import AGENT, CONDITION, MODELS, VERSION, Scenario, simulate_study
from asktwice.simulation.replies import SAMPLE
from asktwice.stats.resampling import stream

LATIN = Scenario(VERSION, 1.0, 16, 2, people=24, repetitions=(1, 1))


def case(name, factors=()):
    return asktwice.analyse(Path(__file__).parent / f"cases/simulated_{name}.csv", factors=factors)


def study_of(plan, seed=0):
    factors = ["level"] * (plan.varied == VERSION)
    return asktwice.Comprehension(simulate_study(plan, plan.effect, stream(seed)), factors=factors)


def p_lead(study, term, outcome="accuracy"):
    return study.lead_tests.query("outcome == @outcome and term == @term")["p_lead"].iloc[0]


def test_a_crossover_is_an_interaction_with_both_simple_effects():
    results = case("crossover", "negation")
    assert p_lead(results.comprehension, "model:negation") < 0.001
    rates = results.trials.groupby(["respondent", "negation"])["accuracy"].mean().unstack()
    simple = results.differences.query("outcome == 'accuracy'").set_index("variable")
    for model, gain in (rates["plain"] - rates["negated"]).items():
        row = simple.loc[f"negation | model={model}"]
        assert row["difference"] == pytest.approx(gain) and abs(gain) > 0.3 and row["p_holm"] < 0.01
        size = f"{100 * gain:+.0f} points for {model} (95% CI {100 * row['low']:.0f} to"
        assert re.sub(r"-(?=\d)", "−", size) in repr(results)
    assert "Does negation matter? That depends on the model." in repr(results)
    assert "went into the trials unchanged" not in str(results.notes)
    assert "went into the trials unchanged" in str(case("crossover", ()).notes)


def test_replies_that_were_cut_off_on_hard_sets_are_no_effect():
    results = case("cut_off_sets", "form")
    assert p_lead(results.comprehension, "form") == 1 and results.differences["difference"].tolist() == [0, 0]


def test_stability_is_compared_at_equal_repetitions():
    results = case("unequal_repetitions")
    assert (
        np.ptp(results.summary["stability"]) > 0.3
        and p_lead(results.comprehension, "model", "stability") > 0.3
    )
    row = results.differences.query("outcome == 'stability'").iloc[0]
    assert [row["rate"], row["other_rate"]] == pytest.approx([0.85**3 + 0.15**3] * 2, abs=0.06)
    assert "stable (over 3 repetitions)" in repr(results)


def test_stability_of_fewer_repetitions_is_the_share_of_subsets_that_agree():
    replies = ["yes", "no", "yes", "undecided", "yes", "undecided", "undecided", "no", "yes"]
    expected = np.mean([set(some) in ({"yes"}, {"no"}) for some in combinations(replies, 2)])
    trials = written({("a", "yes"): [*replies, "cut off"], ("b", "yes"): ["yes"]})
    assert item_table(trials, repetitions=2)["stability"].fillna(-1).tolist() == pytest.approx([expected, -1])


def test_a_small_level_at_ceiling_is_not_significant():
    results = case("small_level", "kind")
    (row,) = results.differences.to_dict("records")
    assert p_lead(results.comprehension, "kind") == row["p"] > 0.15 and row["low"] < 0 < row["high"]


def test_among_people_a_mixed_model_leads_and_is_that_of_plain_lme4():
    study = study_of(LATIN)
    (test,), (pair,) = study.tests.to_dict("records"), study.differences.to_dict("records")
    ((z,),) = rscript(
        """d$level <- factor(d$level)
        fit <- lme4::glmer(accuracy ~ level + (1 | item_set) + (1 | item_set:level) + (1 | respondent) +
                           (1 | respondent:level), d, binomial, nAGQ = 0)
        out(2 * pt(-abs(coef(summary(fit))[2, 3]), 30))""",
        d=study.trials,
    )
    assert test["lead_test"] == "mixed model" and test["p_lead"] == pytest.approx(pair["p"])
    assert np.log(test["p_lead"]) == pytest.approx(np.log(z), rel=0.1) and z < 0.05 and pair["high"] < 0
    observed = study.trials.groupby("level")["accuracy"].mean().tolist()
    assert study.cell_means["rate"].tolist() == pytest.approx([pair["other_rate"], pair["rate"]])
    assert [pair["other_rate"], pair["rate"]] == pytest.approx(observed, abs=0.01)


@pytest.mark.parametrize(
    ("changes", "reason"),
    [
        ({"people": 6}, "fewer than 8"),
        ({"intercept": 7}, "near 0% or 100%"),
        ({"cut_off": True, "sets": 24}, "lack a level"),
    ],
)
def test_the_design_sends_other_people_to_a_permutation_test_and_says_why(changes, reason):
    (row,) = study_of(replace(LATIN, **changes)).tests.to_dict("records")
    assert (
        row["lead_test"] == "permutation" and row["p_lead"] == row["p_permutation"] and reason in row["note"]
    )


def test_without_emmeans_the_permutation_test_leads(monkeypatch):
    monkeypatch.setattr(lead, "emmeans_available", lambda: False)
    study = study_of(LATIN)
    assert (
        study.lead_tests["lead_test"].item() == "permutation"
        and p_lead(study, "level") == study.differences["p"].item()
    )


def test_each_model_and_condition_stands_against_people_and_pooling_is_said():
    people = simulate_study(Scenario(MODELS, 0, people=10), 0, stream(1))
    model = simulate_study(Scenario(CONDITION, 3, models=1), 3, stream(2))
    study = asktwice.Comprehension([model, people])
    tests = study.tests.query("outcome == 'accuracy' and term == 'agent'").set_index("comparison")
    like, weak = (
        tests.loc[f"simulated model 000 (level={level}) against {SAMPLE}", "p_lead"] for level in "01"
    )
    assert weak < 0.001 < 0.05 < like and "pools 2" in tests.loc[f"models against {SAMPLE}", "note"]
    assert study.versus_people.query("outcome == 'accuracy'")["p"].tolist() == [like, weak]


def test_copies_of_an_item_within_its_set_narrow_no_interval():
    once = simulate_study(Scenario(AGENT, 1, 20, models=1, people=6), 1, stream(0)).trials
    once = once.assign(answer=np.where(once["item"].astype(int) % 2, "yes", "no"))
    once["response"] = np.where((once["accuracy"] == 1) == (once["answer"] == "yes"), "yes", "no")
    copies = pd.concat([once.assign(item=once["item"] + copy) for copy in "abcd"], ignore_index=True)

    def widths(trials):
        study = asktwice.Comprehension(trials)
        tables = study.intervals().query("outcome == 'accuracy'"), study.versus_people, study.signal_detection
        return np.concatenate([table["high"] - table["low"] for table in tables])

    assert widths(copies) == pytest.approx(widths(once), rel=0.1)
    assert (widths(copies.drop(columns="item_set")) < 0.9 * widths(once)).sum() >= 4


def test_too_few_sets_leave_the_items_as_units_and_the_report_says_so():
    trials = simulated({"a": 0.0, "b": 3.0}, items=12)
    results = asktwice.analyse(asktwice.Responses(trials.assign(item_set=trials["answer"])))
    assert p_lead(results.comprehension, "model") < 0.01 and any("item_set" in note for note in results.notes)


def test_among_many_models_a_clear_pair_survives_holms_correction():
    study = asktwice.Comprehension(
        simulated({f"m{n:02}": 4.0 * (n == 0) for n in range(16)}, items=40), draws=400
    )
    pairs = study.differences.query("outcome == 'accuracy' and variable == 'model'")
    assert (
        set(pairs.query("p_holm <= 0.05")["other_level"]) == {"m00"} and (pairs["p_holm"] <= 0.05).sum() == 15
    )


def test_fresh_items_of_one_frame_are_a_set_which_an_earlier_run_can_gain(tmp_path):
    items, asked = asktwice.generate_items(48), []
    assert items.groupby("item_set")["answer"].value_counts().tolist() == [4] * 12

    def model(prompt):
        asked.append(prompt)
        return "yes"

    for table in (items.drop(columns="item_set"), items):
        asktwice.run(model, tmp_path, items=table, name="simulated", settings="one-word", repetitions=1)
    assert len(asked) == 48 and asktwice.analyse(tmp_path).trials["item_set"].nunique() == 6
