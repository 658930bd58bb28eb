"""A DataFrame reads as the file that it would be saved as."""

import numpy as np
import pandas as pd
import pytest
from support.simulated_exports import rating_trials, write_export

import asktwice
from asktwice.cli import main

NAMES = ["cat", "dog", "van", "owl"]
TABLES = {
    "trials": pd.DataFrame(
        {"model": "m", "item": [1, 1, 2, 2], "accuracy": [True, False, None, True]}, index=[7, 3, 9, 4]
    ),
    "features": pd.DataFrame(np.eye(4, 5, dtype=bool), NAMES, list("vwxyz")),
    "vectors": pd.DataFrame(np.random.default_rng(0).normal(size=(4, 6)), pd.Index(NAMES, name="concept")),
    "ratings": pd.DataFrame(
        {"concept1": pd.Categorical(NAMES[:3]), "concept2": "owl", "rating": pd.array([2, None, 7])}
    ),
}


@pytest.mark.parametrize("kind", TABLES)
def test_it_gives_what_its_file_gives_and_is_left_as_it_was(kind, tmp_path):
    table, before = TABLES[kind], TABLES[kind].copy()
    table.to_csv(tmp_path / "table 1.csv", index=kind in ("features", "vectors"))
    ours, files = asktwice.load(table), asktwice.load(tmp_path / "table 1.csv")
    pd.testing.assert_frame_equal(ours.trials, files.trials)
    assert len(ours.judgements) == len(files.judgements) == int(kind != "trials")
    for one, other in zip(ours.judgements, files.judgements, strict=True):
        assert one.label == other.label
        pd.testing.assert_frame_equal(one.table, other.table, check_exact=True)
    assert table.equals(before) and table.attrs == {}


def test_unnamed_tables_stay_apart_and_a_name_is_used():
    named = TABLES["features"].copy()
    named.attrs["name"] = "gpt-4.1 features"
    found = asktwice.load([TABLES["features"], TABLES["features"].copy(), named])
    assert [one.respondent for one in found.judgements] == ["table 1", "table 2", "gpt-4.1"]


def test_an_export_read_by_pandas(tmp_path):
    path = write_export(tmp_path, "p1", "ratings", rating_trials(NAMES), lambda trial: trial["number"])
    (ours,), (files,) = asktwice.load(pd.read_csv(path)).judgements, asktwice.load(path).judgements
    pd.testing.assert_frame_equal(ours.table, files.table)


def test_python_is_told_of_arguments_and_the_command_line_of_flags(tmp_path, capsys):
    wrong = TABLES["ratings"].assign(rating=[1, 9, 2])
    with pytest.raises(asktwice.InputError, match=r"the DataFrame 'table 1', row 2: .* scale=\(1, 9\)"):
        asktwice.load(wrong)
    wrong.to_csv(tmp_path / "wrong.csv", index=False)
    assert main(["report", str(tmp_path / "wrong.csv"), "--out", str(tmp_path / "out")]) == 1
    assert "--scale 1 9" in capsys.readouterr().err
    with pytest.raises(asktwice.InputError, match="scale="):
        asktwice.load(wrong)


def test_numbered_categories_are_no_feature():
    found = asktwice.load(TABLES["features"].assign(category=[1, 1, 2, 2]))
    assert list(found.judgements[0].table) == list("vwxyz") and found.categories["owl"] == "2"


@pytest.mark.parametrize("replies", [["Yes.", "No, it cannot."], [None, "NA"]])
def test_answers_without_their_feature_are_not_taken_for_lists(replies):
    with pytest.raises(asktwice.InputError, match="no reply is a list of features"):
        asktwice.load(pd.DataFrame({"concept": ["otter", "wolf"], "reply": replies}))
