import shutil

import pytest

from asktwice.compendium.replication import models_from
from asktwice.data import paths
from asktwice.errors import InputError
from asktwice.loading import load

RUN = paths.bundled_runs() / "comprehension-flan-t5-small"


def save(path, *lines):
    path.write_text("\n".join(lines) + "\n")
    return path


def test_items_match_by_text_and_answer_and_never_by_id(tmp_path):
    header = "model,item,prompt,answer,reply"
    a = save(
        tmp_path / "a.csv", header, "A,1,Is it red?,yes,Yes", "A,2,Is it big?,no,No", "A,q01,Is it old?,no,No"
    )
    b = save(
        tmp_path / "b.csv", header, "B,9,is it  RED,yes,Yes", "B,2,Is it big?,yes,No", "B,1,Is it new?,no,No"
    )
    c = save(tmp_path / "c.csv", "model,item,accuracy", "C,1,1", "C,q01,0")
    found = load([a, b, c, RUN])
    who = found.trials.groupby("item")["respondent"].unique().map(sorted)
    assert [names for names in who if len(names) > 1] == [["A", "B"]]
    assert any("never matched" in note for note in found.notes)


def test_two_runs_of_one_model_stay_apart_and_one_run_counts_once(tmp_path):
    for name in ("cold", "warm"):
        shutil.copytree(RUN, tmp_path / name)
    trials = load([tmp_path, tmp_path / "cold"]).trials
    assert trials.groupby("respondent").size().to_dict() == {
        "flan-t5-small (cold)": 240,
        "flan-t5-small (warm)": 240,
    }


def test_people_from_two_files_are_pooled_under_one_spelling(tmp_path):
    header = "participant,concept1,concept2,rating"
    files = [
        save(tmp_path / "a.csv", header, "ann,dog,Sea lion,3"),
        save(tmp_path / "b.csv", header, "bo,Dog,sea_lion,5"),
    ]
    (ratings,) = load(files).judgements
    assert ratings.table[["concept1", "concept2", "rating"]].to_numpy().tolist() == [
        ["dog", "Sea lion", r] for r in (3, 5)
    ]
    with pytest.raises(InputError, match=r"a\.csv and .*c\.csv both hold ratings"):
        load([files[0], shutil.copy(files[0], tmp_path / "c.csv")])


def test_what_cannot_be_read_is_named(tmp_path):
    with pytest.raises(InputError, match="absent: there is no such file"):
        load(tmp_path / "absent")
    with pytest.raises(InputError, match="neither a run nor a folder of exports"):
        load(tmp_path)
    shutil.copytree(RUN, tmp_path / "run")
    save(tmp_path / "more.csv", "model,item,accuracy", "C,1,1")
    with pytest.raises(InputError, match=r"also more\.csv"):
        load(tmp_path)


def test_the_bundled_runs_need_no_source(no_sources):
    assert models_from("bundled", "comprehension").trials.groupby("respondent").size().tolist() == [240] * 6
    assert (
        len(models_from("bundled", "fresh").trials)
        and models_from("bundled", "concepts").responses.judgements
    )


def test_an_option_without_effect_is_noted(tmp_path):
    trials = save(tmp_path / "a.csv", "model,item,accuracy,x", "A,1,1,1")
    ratings = save(tmp_path / "b.csv", "concept1,concept2,near", "cat,dog,3")
    options = {
        "columns": {"rating": "near", "ignore": "x,y", "group": "z"},
        "scale": (0, 6),
        "agent": "people",
    }

    def idle(inputs):
        return [
            note.partition(" had no effect")[0]
            for note in load(inputs, **options).notes
            if "no effect" in note
        ]

    assert idle([trials, ratings]) == ["columns={'ignore': 'y'}", "columns={'group': 'z'}"]
    assert idle(trials)[:3] == ["`scale`", "agent='people'", "columns={'rating': 'near'}"]


def test_the_authors_other_names_are_one_concept_within_and_across_inputs(tmp_path):
    header = "model,concept1,concept2,rating"
    a = save(tmp_path / "a.csv", header, "A,boa,vacuum,3", "A,Boa python,Vacuum cleaner,4")
    b = save(tmp_path / "b.csv", "concept,long,loud", "Boapython,1,0", "VACUUM,0,1")
    ratings, features = load([a, b]).judgements
    assert ratings.table[["concept1", "concept2"]].drop_duplicates().to_numpy().tolist() == [
        list(features.table.index)
    ]
    assert list(features.table.index) == ["Boa python", "Vacuum cleaner"]
