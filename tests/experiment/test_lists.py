"""Latin squares, repetitions and settings. All items are invented."""

import itertools
import random
from collections import Counter

import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import asktwice
from asktwice.errors import InputError
from asktwice.experiment.lists import item_lists

pytestmark = pytest.mark.xdist_group("browser")


def crossed(sets, *levels, seed=0):
    """Every cell of some factors in each set, in any order, with answers and a further label that follow no rule."""
    draw, names = random.Random(seed), [f"factor{number}" for number in range(len(levels))]
    rows = [
        (
            f"{number} {cell}",
            f"Story {number} in form {cell}?",
            draw.choice(["yes", "no"]),
            draw.choice("xyz"),
            number,
            *cell,
        )
        for number in range(sets)
        for cell in itertools.product(*map(range, levels))
    ]
    draw.shuffle(rows)
    return pd.DataFrame(rows, columns=["item", "prompt", "answer", "label", "item_set", *names]), names


@settings(max_examples=25)
@given(st.sampled_from([(2,), (3,), (2, 2), (2, 3)]), st.integers(6, 13), st.integers(0, 99))
def test_each_list_has_one_version_of_every_set_and_like_numbers_of_each_cell(levels, sets, seed):
    items, factors = crossed(sets, *levels, seed=seed)
    rows, warnings = item_lists(items)
    versions = len(items) // sets
    assert sorted(rows["item"]) == sorted(items["item"]) and rows["list"].nunique() == versions
    assert (pd.crosstab(rows["list"], rows["item_set"]) == 1).all(axis=None)
    counts = pd.crosstab(rows["list"], [rows[name] for name in factors]).to_numpy()
    assert counts.max() - counts.min() == len(warnings) == bool(sets % versions)


def test_fillers_are_in_every_list_and_a_missing_version_is_named():
    items, _ = crossed(8, 2, 2)
    fillers = pd.DataFrame({"item": ["f1", "f2"], "prompt": ["One?", "Two?"], "answer": "yes"})
    rows, warnings = item_lists(pd.concat([items, fillers], ignore_index=True))
    assert rows.groupby("list").size().tolist() == [10] * 4 and not warnings
    rows, (warning,) = item_lists(items[1:])
    assert sorted(rows.groupby("list").size()) == [7, 8, 8, 8] and "one version of every cell" in warning


def test_ones_own_lists_stand_with_a_warning():
    items, _ = crossed(4, 2)
    rows, (warning,) = item_lists(items.assign(list=items["item_set"] % 2))
    assert (
        rows["list"].tolist() == (items["item_set"] % 2).astype(str).tolist()
        and "several versions" in warning
    )


def test_a_shortened_sitting_of_a_latin_square_stays_balanced(browser, build):
    items, factors = crossed(8, 2, 2)
    address = build("comprehension", items=items, repetitions=1, settings="one-word", trials_per_person=4)
    played = browser.play(address + "list=3&participant=p", lambda trial: trial["answer"])
    trials = asktwice.analyse(played).trials
    assert set(trials["setting"]) == {"one-word"} and trials["item_set"].nunique() == len(trials) == 4
    assert trials.groupby(factors).ngroups == 4


def test_one_repetition_promises_no_more(tmp_path):
    for repetitions in (1, 2):
        asktwice.write_experiment("comprehension", tmp_path, items=crossed(4, 2)[0], repetitions=repetitions)
        assert ("more than once" in (tmp_path / "asktwice/study.js").read_text()) == (repetitions > 1)


@pytest.mark.parametrize("task", ["triplets", "ratings"])
def test_people_meet_the_same_trials_again(browser, build, task):
    address = build(task, repetitions=2, trials_per_person=6)
    played = browser.play(address + "list=1", lambda trial: trial["concept1"] if task == "triplets" else 4)
    results = asktwice.analyse(played, baselines=False)
    (source,) = results.responses.judgements
    assert list(Counter(map(tuple, source.table[source.concept_columns].to_numpy())).values()) == [2] * 3
    assert results.consistency[["questions", "repeated"]].to_numpy().tolist() == [[3, 1]]


@pytest.mark.parametrize(
    ("task", "options"), [("listing", {"repetitions": 2}), ("ratings", {"settings": "one-word"})]
)
def test_an_option_that_a_task_lacks_is_refused(task, options, tmp_path):
    with pytest.raises(InputError, match="no effect"):
        asktwice.write_experiment(task, tmp_path, **options)
