"""From simulated lists to a verification experiment, by way of the sheet that the researcher corrects."""

import json

import pandas as pd
import pytest
from support.simulated_exports import listing_trials, write_export

from asktwice.errors import InputError
from asktwice.experiment.building import write_experiment
from asktwice.experiment.folder import STUDY_FILE, STUDY_PREFIX

TRIALS = listing_trials({"Cat": "animal", "Saw": "tool"})
SECRET = "ring 0123 456?"


@pytest.fixture(autouse=True)
def here(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def lists(person, text, **options):
    return write_export("exports", person, "listing", TRIALS, lambda trial: text, **options)


def verified(features_from="exports", **options):
    made = write_experiment("verification", "site", features_from=features_from, **options)
    study = json.loads((made.folder / STUDY_FILE).read_text().removeprefix(STUDY_PREFIX)[:-2])
    assert {one["concept"]: one["category"] for one in study["concepts"]} == {"Cat": "animal", "Saw": "tool"}
    return {one["feature"] for one in study["features"]}, " ".join(made.warnings)


def correct(phrase, column, value):
    sheet = pd.read_csv("site-features.csv", dtype=str)
    assert phrase in set(sheet["phrase"])
    sheet.loc[sheet["phrase"] == phrase, column] = value
    sheet.to_csv("site-features.csv", index=False)


def published(tmp_path):
    return "".join(
        file.read_text(encoding="utf-8") for file in (tmp_path / "site").rglob("*") if file.is_file()
    )


def test_typed_phrases_stay_out_of_the_site_and_corrections_survive_new_exports(tmp_path):
    lists("a", "has teeth\n4?")
    lists("left", "has wings", answered=1)
    features, warnings = verified()
    assert (
        features == {"have teeth"} and "2 phrases have none" in warnings and "site-features.csv" in warnings
    )
    assert "has teeth" not in published(tmp_path) and "features.csv" not in published(tmp_path)
    correct("4?", "feature", "have four legs")
    pd.read_csv("site-features.csv").to_csv("site-features.csv", sep=";", index=False)
    lists("b", "Has teeth\nhas a handle", day=2)
    assert verified()[0] == {"have teeth", "have four legs", "have handle"}
    assert verified("site-features.csv", top_features=1)[0] == {"have teeth"}


def test_a_withdrawal_takes_its_features_away_and_leaves_the_researchers_work(tmp_path):
    lists("stays", "has teeth\nhas a handle")
    withdrawn = lists("goes", f"has teeth\nhas a long tail\nhas wings\nhas fur\n{SECRET}")
    verified()
    correct("has wings", "feature", "can fly")
    correct("has a handle", "feature", "")
    correct("has fur", "note", "ask Kim")
    with open("site-features.csv", "a") as sheet:  # noqa: PTH123
        sheet.write("Cat,animal,1,,can purr,,\n")
    body = withdrawn.read_bytes()
    withdrawn.unlink()
    for _ in range(2):
        features, warnings = verified()
        assert features == {"have teeth", "can purr"} and "4 rows that you edited" in warnings
    sheet = pd.read_csv("site-features.csv").fillna("")
    assert dict(zip(sheet["phrase"], sheet["listed"], strict=True)) == {
        "has teeth": 1, "has a handle": 1, "has wings": 0, "has fur": 0, "": 1,
    }  # fmt: skip
    assert "ask Kim" in set(sheet["note"])
    assert verified("site-features.csv")[0] == features
    withdrawn.write_bytes(body)
    assert {"can fly", "have tail"} <= verified()[0] and "have wings" not in verified()[0]


def test_the_sheet_that_a_release_left_in_the_site_is_moved_out(tmp_path):
    lists("a", "has teeth\n4?")
    (tmp_path / "site").mkdir()
    old = f"concept,category,listed,phrase,feature\nCat,animal,1,4?,have four legs\nCat,animal,1,{SECRET},\n"
    (tmp_path / "site/features.csv").write_text(old + "Cat,animal,1,has fur,have fur\n")
    assert verified()[0] == {"have teeth", "have four legs"}
    assert SECRET not in published(tmp_path) + (tmp_path / "site-features.csv").read_text()
    (tmp_path / "site/features.csv").write_text(old)
    assert "Move it away before you upload" in verified()[1]


def test_the_sheet_can_be_anywhere_but_in_the_site(tmp_path):
    lists("a", "has teeth")
    with pytest.raises(InputError, match=r"`features_sheet` a \.csv file outside"):
        verified(features_sheet="site/private/../mine.csv")
    verified(features_sheet="private/mine.csv")
    assert "has teeth" in (tmp_path / "private/mine.csv").read_text()
    assert not (tmp_path / "site-features.csv").exists()
