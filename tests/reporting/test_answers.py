"""The answers that open a report, on simulated respondents whose truth is known, and the figures beside them."""

import re

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from matplotlib.colors import to_hex
from support.scripted_server import scripted_server, simulated_model
from support.simulated_trials import simulated

import asktwice
from asktwice.display.style import colour, distinct_colours, shortened
from asktwice.reporting.answers import answers, caveats
from asktwice.reporting.draft import draft
from asktwice.reporting.wording import decimals, points, without_tests


def replies(name, rates, role="model", seed=0, **columns):
    """Three replies to each of 60 items, which are right at one rate if plain and at another if negated."""
    items = np.arange(60).repeat(3)
    right = np.random.default_rng([seed, *name.encode()]).random(len(items)) < np.take(rates, items % 2)
    negation = np.take(["plain", "negated"], items % 2)
    columns |= {"prompt": [f"Simulated question {item}?" for item in items], "answer": "yes"}
    return pd.DataFrame({role: name, "item": items, "negation": negation, "accuracy": right * 1, **columns})


def analysed(*tables, **options):
    return asktwice.analyse(pd.concat(tables, ignore_index=True), baselines=False, **options)


def test_the_best_model_is_named_with_its_lead_over_the_runner_up():
    results = analysed(
        replies("poor", (0.5, 0.5)), replies("best", (0.95, 0.95)), replies("fair", (0.75, 0.75))
    )
    rates = results.trials.groupby("respondent")["accuracy"].mean()
    first, _, guessing = answers(results._data)["Which model is best?"]
    assert first.startswith(
        f"best was the most accurate of the 3 models. At {rates['best']:.0%}, it led fair ("
    )
    lead, low, high = map(int, re.search(r"by (\d+) points \(95% CI (\d+) to (\d+)\)", first).groups())
    assert lead == round(100 * (rates["best"] - rates["fair"])) and low < 20 < high
    assert guessing == "The accuracy of poor could not be told from guessing."


def test_equal_models_seldom_have_a_best_and_an_idle_factor_seldom_matters():
    studies = [
        str(
            answers(
                analysed(*(replies(name, (0.7, 0.7), seed=seed) for name in "abc"), factors="negation")._data
            )
        )
        for seed in range(20)
    ]
    assert sum("None was clearly the most accurate" in said for said in studies) >= 19
    assert sum("matter? Yes" in said for said in studies) <= 3


def test_a_factor_is_said_to_matter_for_those_whom_it_affects():
    people = pd.concat(
        [replies(f"p{number}", (0.85, 0.85), "participant") for number in range(6)], ignore_index=True
    )
    models = pd.concat([replies(name, (0.85, 0.45)) for name in "ab"], ignore_index=True)
    found = answers(asktwice.analyse([models, people], factors="negation", baselines=False)._data)
    of_models, of_people, between, *_ = found["Does negation matter? Yes, for the models."]
    assert "may be chance" not in of_models and of_people.endswith("which may be chance.")
    assert "differed between the models and Your participants" in between
    assert found["How do the models stand to people?"][0].startswith("Every model was clearly less accurate")


def test_models_on_either_side_of_people_are_named_with_their_side():
    people = [replies(f"p{number}", (0.7, 0.7), "participant") for number in range(8)]
    models = [replies("above", (1, 1)), replies("level", (0.7, 0.7)), replies("below", (0.3, 0.3))]
    results = asktwice.analyse([pd.concat(some, ignore_index=True) for some in (models, people)])
    assert re.search(
        r"- below was clearly less accurate than .*\. above was clearly more accurate", repr(results)
    )
    assert "level was not clearly different from them. Over all the models" in repr(results)


@pytest.mark.parametrize("rates", [(1, 0.5), (0.5, 1)])
def test_an_effect_on_both_outcomes_is_told_for_both_with_the_higher_level_first(rates):
    found = answers(analysed(replies("m", rates), factors="negation")._data)[
        "Does negation matter? Yes, for m."
    ]
    higher = "plain" if rates[0] > rates[1] else "negated"
    for outcome, line in zip(("accuracy", "stability"), found, strict=True):
        assert re.match(
            rf"For m, {outcome} was 100% for {higher} and .* a difference of \d+ points \(95% CI \d", line
        )


def test_three_items_rank_no_model_and_call_none_a_guesser():
    said = repr(analysed(replies("perfect", (1, 1))[:9], replies("wrong", (0, 0))[:9]))
    assert "too few items to compare the models" in said and "guessing" not in said


def test_a_factor_between_people_adds_no_row_to_a_models_panel():
    people = [replies(f"p{n}", (0.8, 0.8), "participant", language="ab"[n % 2]) for n in range(6)]
    inputs = [replies("m", (0.8, 0.6)), pd.concat(people, ignore_index=True)]
    results = asktwice.analyse(inputs, factors="negation,language")
    model, theirs, *_ = results.comprehension.factors_figure().axes
    assert [label.get_text() for label in model.get_yticklabels()] == ["negated", "plain"]
    assert len(theirs.get_yticklabels()) == 4 and "divided into 3 a and 3 b" in draft(results._data)


def test_the_answers_do_not_grow_with_the_models():
    def length(count):
        trials = simulated({f"m{n}": 3 * n / count for n in range(count)}, items=12)
        return len(str(answers(asktwice.analyse(asktwice.Responses(trials))._data)).split())

    assert length(30) < min(length(6) + 40, 250)


def test_a_report_on_people_alone_speaks_of_no_model(tmp_path):
    people = [replies(f"p{number}", (0.9, 0.6), "participant") for number in range(5)]
    page = analysed(*people, factors="negation").save(tmp_path).read_text(encoding="utf-8")
    assert "Yes, for Your participants" in page and not re.search(
        r"(?<!mixed )\bmodels?\b", page.partition("<main>")[2]
    )


def test_one_model_under_two_names_is_one_model_and_its_caveat_is_said_once(tmp_path):
    with scripted_server(simulated_model()) as server:
        for name in ("terse", "wordy"):
            options = {
                "items": asktwice.generate_items(8),
                "name": name,
                "system": f"Be {name}.",
                "temperature": 0,
            }
            asktwice.run("m", tmp_path / name, base_url=server.url, **options)
    data = asktwice.analyse(tmp_path)._data
    assert re.search(r"We tested 1 language model: m \(.*reported as terse and wordy\)", draft(data))
    (note,) = (note for note in caveats(data) if "by construction" in note)
    assert (
        note.startswith("Each of terse and wordy was asked")
        and sum("by construction" in one for one in data.notes) == 2
    )


def test_a_bound_near_zero_keeps_its_sign():
    row = {"difference": 0.1, "low": -0.003, "high": 0.204}
    assert points(row, "p = .051") == "+10 points (95% CI −0.3 to 20, p = .051)"
    assert (
        without_tests(f"It varied (F(1, 7.5) = 4.20, p = .051): {points(row, 'p > .999')}.")
        == f"It varied: {points(row)}."
    )
    assert [decimals(value) for value in np.array([-0.004, -0.076, 1])] == [".00", "−.08", "1.00"]


@given(st.lists(st.text("ab", max_size=3), min_size=1, max_size=6), st.integers(0, 60), st.integers(0, 60))
def test_shortened_names_are_as_distinct_as_the_names(middles, before, after):
    names = [f"{'x' * before}{middle}{'y' * after}" for middle in middles]
    labels = shortened(names, 20)
    assert len(set(labels)) == len(set(names)) == len(set(zip(names, labels, strict=True)))


def test_in_one_report_no_two_models_share_a_colour():
    names = [f"model {number}" for number in range(12)]
    with distinct_colours(names):
        assert len({colour(name) for name in names}) == 12 and colour("model 3 (style=a)") == colour(
            "model 3"
        )
    assert len({colour(name) for name in names}) < 12


@pytest.mark.parametrize("count", [2, 13])
def test_each_model_has_a_panel_with_its_intervals_in_its_one_colour(count):
    tables = [
        replies(f"m{number}", (0.8, 0.6), seed=seed, condition_style=style)
        for number in range(count)
        for seed, style in enumerate("ab")
    ]
    study = analysed(*tables, factors="negation").comprehension
    panels = study.factors_figure().axes
    assert len(panels) == 2 * count
    for panel in panels[:count]:
        name, drawn = panel.get_title("left"), panel.lines[:-1]
        means = study.cell_means.query("outcome == 'accuracy' and group.str.startswith(@name + ' ')")
        assert {to_hex(line.get_color()) for line in drawn} == {to_hex(colour(name))}
        assert sorted(list(line.get_xdata()) for line in drawn[::2]) == sorted(
            means[["low", "high"]].round(4).to_numpy().tolist()
        )
