import csv
import hashlib
import random
from dataclasses import replace
from pathlib import Path

import pandas as pd
import pytest

from asktwice.data import sources
from asktwice.tasks.english.transcription import feature_key, transcribe

HERE = Path(__file__).parent


@pytest.mark.parametrize(
    ("reply", "features"),
    [
        # The examples of Suresh et al., section 4.1.1.
        ("a tiger is covered in stripes", ["have stripes"]),
        ("has a long neck", ["have neck", "have long neck"]),
        ("its claws are sharp", ["have claws", "have sharp claws"]),
        ("has razor-sharp claws", ["have claws", "have sharp claws"]),
        # Lists as models write them.
        ("Here are its features:\n1. **Tail**: It can swim.\n2. Size", ["have tail", "can swim"]),
        (
            "Tigers have fur and long, thin whiskers.",
            ["have fur", "have whiskers", "have long whiskers", "have thin whiskers"],
        ),
        ("It is a large cat that can climb.", ["are cats", "are large", "can climb"]),
        (
            "- Warm-blooded\n- Lives in forests or swamps",
            ["are warm-blooded", "live in forests", "live in swamps"],
        ),
        ("swims\nit's heavy\nhas 4 legs", ["can swim", "are heavy", "have legs", "have 4 legs"]),
        ("<think>It has wings.</think>It has no horns.", ["have no horns"]),
    ],
)
def test_the_papers_rules(reply, features):
    assert [feature for _, feature in transcribe(reply, "Tiger") if feature] == features


def test_an_unread_phrase_stays_for_the_user_and_a_broken_one_is_dropped():
    found = transcribe("Zoos are fond of them. It has a tail. It has a long", "Tiger", cut_off=True)
    assert found == [("Zoos are fond of them.", ""), ("It has a tail.", "have tail")]


def features_of(reply, concept="Dog"):
    return {feature for _, feature in transcribe(reply, concept)} - {""}


def test_a_markdown_list_gives_what_it_states_and_leaves_the_rest():
    reply = (HERE / "cases/markdown_list.txt").read_text(encoding="utf-8")
    assert features_of(reply) == {
        "have fur", "have coat", "have short coat", "have long coat", "have curly coat", "have wiry coat", "have legs",
        "have four legs", "have paws", "have padded paws", "have tail", "have teeth", "have sharp teeth", "are animals",
        "are social", "live in packs", "are loyal", "are affectionate toward humans", "are omnivorous",
    }  # fmt: skip
    assert ("Size: Varies widely depending on the breed", "") in transcribe(reply, "Dog")


@pytest.mark.parametrize(
    ("reply", "features"),
    [
        ("- **Tail:** Long and bushy", {"have tail", "have long tail", "have bushy tail"}),
        ("**Handle**: It is made of wood.", {"have handle"}),
        ("It has a tail that is used for balance.", {"have tail"}),
        ("- **Wings:** None\n- **Lifespan:** Long\n- **Communication**: Body posture", set()),
        ("## Diet\n- Rodents\n- Small birds\n- Carnivorous", {"are carnivorous"}),
        ("Habitat:\n- Forests\n- Found in Asia", {"are found in asia"}),
        ("- **Fur**\n  - Thick\n- Playful", {"have fur", "have thick fur", "are playful"}),
        ("| Part | Look |\n|---|---|\n| Color | Brown |\n| Nose | Wet |", {"are brown", "have nose", "have wet nose"}),
        ("- Chases cats\n- Fetches sticks\n- Varies by breed", {"chase cats"}),
        ("It carries loads, it has a light source, and it does not have wings",
         {"carry loads", "have light source", "have no wings"}),
    ],
)  # fmt: skip
def test_a_feature_is_of_the_concept_and_not_of_its_part_its_food_or_a_heading(reply, features):
    assert features_of(reply) == features


def test_a_thought_that_was_cut_off_lists_nothing():
    assert (
        transcribe("Okay, the user wants a list. It has fur. It has wings. Wait, no", "Dog", cut_off=True)
        == []
    )


def test_gpt4s_lists_against_model_labelled_features():
    """The labels are hashes of the features that each clause states. Do not tune on the held-out ones."""
    decoded = sources.manifest()["leuven/features-gpt-4"]
    raw = replace(
        decoded,
        file=decoded.file.replace("decoded_", "raw_"),
        url=decoded.url.replace("decoded_", "raw_"),
        sha256="ed711c3ed0615ec2cf703f91ec9bab82ccf170eeeff952a97e9fb9a7dbbe3cd5",
    )
    with sources.fetch(raw).open(encoding="utf-8", newline="") as lines:
        lists = list(csv.DictReader(lines))
    labels = pd.read_csv(HERE / "model_labelled_features.csv")
    assert list(labels["row"].unique()) == random.Random(0).sample(range(len(lists)), 40)
    counts = []
    for (sample, row, cut_off), clauses in labels.groupby(["sample", "row", "cut_off"])["features"]:
        found = transcribe(lists[row]["answer"], lists[row]["concept"], cut_off=bool(cut_off))
        made = {hashlib.sha256(feature_key(one).encode()).hexdigest()[:8] for _, one in found if one}
        stated = [set(clause.split()) for clause in clauses]
        kept = sum(bool(made & one) for one in stated)
        counts.append((sample, len(made), len(made & set().union(*stated)), len(stated), kept))
    table = (
        pd.DataFrame(counts, columns=["sample", "made", "stated", "clauses", "kept"]).groupby("sample").sum()
    )
    assert (table["stated"] / table["made"]).min() >= 0.95
    assert (table["kept"] / table["clauses"]).min() >= 0.92
    documented = (HERE.parents[1] / "docs/scoring.md").read_text(encoding="utf-8").splitlines()
    assert [row for row in table.itertuples() if f"| {' | '.join(map(str, row))} |" not in documented] == []


def test_wordings_merge_and_synonyms_do_not():
    assert feature_key("has_a_Tail") == feature_key("have tails")
    assert feature_key("are large") != feature_key("are big")
