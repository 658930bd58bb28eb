"""Odd-one-out for models and from files. The browser and the analyses have it in their own tests."""

import json

import pandas as pd
import pytest

import asktwice
from asktwice.tasks.odd_one_out import TASK
from asktwice.tasks.parts.reading import Said

TRIAL = {"concept1": "Cat", "concept2": "Oil can", "concept3": "dog"}
SHOWN = pd.DataFrame(
    {"participant": "p1", "word1": ["cat", "saw"], "word2": ["van", "axe"], "word3": ["dog", "owl"]}
)


@pytest.mark.parametrize(
    ("reply", "response"),
    [
        ("Oil can", "Oil can"), ("**oil can**.", "Oil can"), ("Cats", "Cat"), ("It is the dog.", "dog"),
        ("Oil can, because a cat and a dog are animals.", "Oil can"),
        ("A cat and a dog are pets, so the oil can is the odd one out.", "Oil can"),
        ("The odd one out is the oil can, as the cat and dog are animals.", "Oil can"),
        ("Among cat, oil can and dog, the least similar is oil can.", "Oil can"),
        ("The oil can does not belong with the cat and the dog.", "Oil can"),
        ("<think>cat?</think>The answer is dog", "dog"),
        ("Cat, Oil can, dog", "undecided"), ("cat or dog", "undecided"), ("Not the cat.", "undecided"),
        ("The cat is not the odd one out.", "undecided"), ("A dog is an animal.", "undecided"),
        ("Cat: a pet.\nOil can: a tool.\nDog: a pet.\n\n**Oil can**", "Oil can"),
        ("Cat - pet, Oil can - tool, Dog - pet. So oil can.", "Oil can"),
        ("Cat, like dog, is an animal. Oil can is the different one.", "undecided"),
        ("The odd one out, because cat is an animal and so is dog, is oil can.", "undecided"),
        ("Hammer", "undecided"), ("I cannot help with that.", "refused"), ("", "empty"),
    ],
)  # fmt: skip
def test_reading_a_reply(reply, response):
    assert TASK.read(TRIAL, Said(reply)).response == response


def test_a_reply_cut_off_after_one_name_is_no_choice():
    assert TASK.read(TRIAL, Said("Let us compare the cat with", cut_off=True)).response == "cut off"


def test_a_run_asks_different_sets_and_resumes_with_the_same(tmp_path):
    concepts = pd.DataFrame({"concept": list("ABCDEF")})
    options = {"tasks": "odd-one-out", "concepts": concepts, "name": "simulated"}
    asktwice.run(lambda prompt: "none", tmp_path / "whole", **options)
    asktwice.run(lambda prompt: "none", tmp_path / "resumed", limit=7, **options)
    asktwice.run(lambda prompt: "none", tmp_path / "resumed", **options)
    whole, resumed = ((tmp_path / name / "replies.jsonl").read_text() for name in ("whole", "resumed"))
    sets = [frozenset(json.loads(line)["trial"].values()) for line in whole.splitlines()]
    assert whole == resumed and len(sets) == len(set(sets)) == 20


def test_all_still_means_the_papers_tasks(tmp_path, capsys):
    asktwice.run(str, tmp_path, tasks="all", items=asktwice.generate_items(2), triplets=5, dry_run=True)
    assert "odd-one-out" not in (printed := capsys.readouterr().out) and "triplets-cot" in printed


@pytest.mark.parametrize(
    "choice",
    [
        {"odd_one_out": ["Van", "owl"]},
        {"choice": [2, 3], "score": [5, 6]},
        {"response": ["middle", "right"]},
        {"reply": ["Van.", "Owl"]},
    ],
)
def test_a_table_gives_names_positions_or_replies(choice):
    (source,) = asktwice.load(SHOWN.assign(**choice)).judgements
    assert (source.task, source.table["choice"].tolist()) == ("odd-one-out", ["van", "owl"])


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"odd_one_out": ["van", "hat"]}, "row 2: the choice 'hat' is neither 'Saw' nor 'Axe' nor 'owl'"),
        ({"choice": [0, 2]}, "row 1: .*1 for the first option"),
        ({}, "none is the odd_one_out"),
        (
            {"anchor": "hen", "choice": ["dog", "owl"]},
            "neither",
        ),  # Three options and an anchor are another task.
    ],
)
def test_refusals(changes, message):
    with pytest.raises(asktwice.InputError, match=message):
        asktwice.load(SHOWN.assign(**changes))
