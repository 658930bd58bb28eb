"""The power of a planned study, against known truths. All data are simulated."""

import itertools

import numpy as np
import pandas as pd
import pytest
from support.plain_r import rscript

import asktwice
from asktwice.errors import InputError
from asktwice.simulation.planned import Planned
from asktwice.simulation.variances import Variances, of_a_pilot
from asktwice.stats.resampling import stream


def items(sets):
    cells = itertools.product(range(sets), ["plain", "negated"], ["active", "passive"])
    table = pd.DataFrame(cells, columns=["item_set", "negation", "voice"])
    return table.assign(
        item=table.index.astype(str), prompt=[f"Story {n}?" for n in table.index], answer="yes"
    )


def planned(sets, variances, effects, people=0, models=0, **sides):
    table = items(sets)
    return Planned(
        table,
        table[["negation", "voice"]],
        sides | {"setting": ["one-word"]},
        3,
        variances,
        effects,
        people,
        models,
    )


def test_the_effects_are_in_points_of_accuracy_and_people_get_a_latin_square():
    effects = {("negation",): 0.2, ("negation", "voice"): 0.1, ("pace",): 0.05}
    plan = planned(
        400, Variances(0.9, item=0.5, person=0.3, respondent_by_item=2), effects, 200, pace=["free", "timed"]
    )
    trials = plan.study(stream(0)).trials
    rates = trials.groupby(["pace", "negation", "voice"])["accuracy"].mean()
    cost = rates.xs("plain", level=1) - rates.xs("negated", level=1)
    found = [rates["free", "plain", "active"], cost.mean(), (cost[:, "passive"] - cost[:, "active"]).mean()]
    assert [*found, (rates["free"] - rates["timed"]).mean()] == pytest.approx([0.9, 0.2, 0.1, 0.05], abs=0.02)
    each = trials.groupby("respondent").agg({"pace": "nunique", "item": "nunique", "item_set": "nunique"})
    assert (each == [1, 400, 400]).all(axis=None)


def test_a_pilot_gives_back_its_variances():
    truth = Variances(0.75, item_set=0.9, item=0.5, person=0.8, respondent_by_item=0.7)
    pilot = planned(32, truth, {("negation",): 0.1}, people=120).study(stream(1))
    found = of_a_pilot(pilot, "people", ["negation", "voice", "absent"])
    assert found.accuracy == pilot.trials["accuracy"].mean() and found[1:] == pytest.approx(
        truth[1:], abs=0.3
    )


def test_power_between_two_models_is_that_of_the_paired_t_test_in_r():
    table = items(10).drop(columns="item_set")
    found = asktwice.power(table, effect={"model": 14}, models=2, studies=150)
    plan = Planned(
        table, table[[]], {"setting": ["one-word"]}, 3, Variances(**found.variances), {("model",): 0.14}, 0, 2
    )
    means = pd.concat(
        plan.study(stream(n)).trials.groupby(["item", "respondent"])["accuracy"].mean().unstack()
        for n in range(60)
    )
    (expected,) = rscript(f"out(power.t.test(40, 0.14, {np.diff(means).std()}, type = 'paired')$power)")
    (row,) = found.table.to_dict("records")
    assert row["low"] < np.ravel(expected)[0] < row["high"] and 0.3 < row["power"] < 0.8


def test_no_effect_is_seldom_found_and_the_curve_has_each_term():
    options = {"factors": "Negation", "conditions": {"style": ["a", "b"]}, "models": [1, 3], "studies": 40}
    found = asktwice.power(items(8), effect={"negation": 35, "style": 0}, **options)
    power = found.table.set_index(["term", "models"])["power"]
    assert power["negation"].min() > 0.8 and power["style"].max() < 0.16
    assert [len(panel.containers[0][0].get_xdata()) for panel in found.figure().axes] == [2, 2]


def test_the_test_is_the_reports_own():
    responses = planned(12, Variances(0.8, item=0.5, person=0.5), {("negation",): 0.1}, people=16).study(
        stream(2)
    )
    quick, whole = (asktwice.Comprehension(responses, factors="negation,voice") for _ in range(2))
    (comparison,) = quick.comparisons.values()
    row = whole.lead_tests.query("outcome == 'accuracy' and term == 'negation'").iloc[0]
    assert comparison.lead_p("accuracy", ("Negation",)) == ("mixed model", row["p_lead"])


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"effect": 0.1}, "percentage points"),
        ({"effect": {"voice": 5}}, "names 'voice'"),
        ({"effect": {"model": 5}}, "would not test 'model'"),
        ({"effect": -20}, "beyond 0% or 100%"),
        ({"models": 0}, "Give numbers"),
        ({"factors": "tense"}, "no column 'tense'"),
        ({"conditions": {"style": ["a"]}}, "two or more levels"),
        ({"pilot": asktwice.Responses()}, "needs scored replies"),
    ],
)
def test_refusals(options, message):
    with pytest.raises(InputError, match=message):
        asktwice.power(items(8), **{"effect": 10, "factors": "negation", "models": 1, "studies": 1} | options)
