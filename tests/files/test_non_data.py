"""Ids, tallies, fillers and checks never pass for data, and data is not mistaken for them."""

import itertools

import numpy as np
import pandas as pd
import pytest
from support.user_files import CASES, noted, write

from asktwice.data.names import pseudonym
from asktwice.errors import InputError
from asktwice.loading import load
from asktwice.tasks.parts.items import read_items

NAMES = pd.Index(["cat", "dog", "cow", "pig", "cup", "pen", "bed", "car"], name="concept")
RANDOM = np.random.default_rng(0)
MATRICES = {
    "binary": pd.DataFrame(RANDOM.integers(2, size=(8, 6)) | np.eye(8, 6, dtype=int), NAMES, list("uvwxyz")),
    "counts": pd.DataFrame(RANDOM.integers(5, size=(8, 6)), NAMES, list("uvwxyz")),
    "named vectors": pd.DataFrame(RANDOM.normal(size=(8, 3)).round(3), NAMES, list("xyz")),
    "numbered vectors": pd.DataFrame(RANDOM.normal(size=(8, 3)).round(3), NAMES).add_prefix("dim"),
}
OFTEN = [310, 12, 45, 9, 1200, 77, 150, 23]


def only(source, **options):
    (judgements,) = load(source, **options).judgements
    return judgements


@pytest.mark.parametrize(
    ("name", "task", "shape", "note"),
    [
        ("id_vectors.csv", "vectors", (12, 3), "'id' hold ids"),
        ("id_features.csv", "features", (6, 3), "'id' hold ids"),
        ("solo_vectors.csv", "vectors", (6, 2), "6 concepts by 2"),
        ("frequency_row_features.csv", "features", (4, 4), "row 2: 'Freq'"),
        ("spaced_vectors.txt", "vectors", (6, 5), "6 concepts by 5"),
        ("counted_vectors.txt", "vectors", (6, 5), "6 concepts by 5"),
    ],
)
def test_only_the_data_is_read(name, task, shape, note):
    responses = load(CASES / name)
    assert [(one.task, one.table.shape) for one in responses.judgements] == [(task, shape)]
    assert noted(responses, note)


@pytest.mark.parametrize("kind", MATRICES)
@pytest.mark.parametrize(
    ("name", "cells"),
    [
        ("ID", [17, 3, 9, 4, 1, 2, 30, 8]),
        ("uniqueID", range(8)),
        ("category_id", [0, 0, 0, 0, 1, 1, 1, 1]),
        ("Nummer", range(101, 109)),
        ("...1", range(1, 9)),
        ("Freq", OFTEN),
        ("word frequency", OFTEN),
        ("SUBTLEX_Zipf", [5.1, 5.3, 4.4, 4.6, 4.7, 4.4, 5.3, 5.7]),
    ],
)
def test_a_column_of_ids_or_tallies_is_left_out(kind, name, cells):
    matrix = MATRICES[kind]
    responses = load(matrix.assign(**{name: cells}))
    assert responses.judgements[0].table.to_numpy().tolist() == matrix.to_numpy().tolist()
    assert noted(responses, f"{name!r} hold ids or tallies")


@pytest.mark.parametrize("kind", MATRICES)
def test_a_column_that_is_only_unlike_the_rest_is_asked_about(kind):
    table = MATRICES[kind].assign(Häufigkeit=OFTEN)
    with pytest.raises(InputError, match="'Häufigkeit' may hold ids"):
        load(table)
    assert list(only(table, columns={"ignore": "Häufigkeit"}).table) == list(MATRICES[kind])
    assert list(only(table, columns={"keep": "Häufigkeit"}).table) == list(table)


@pytest.mark.parametrize("kind", MATRICES)
def test_totals_and_means_are_left_out_on_both_sides(kind):
    matrix = MATRICES[kind]
    table = matrix.assign(Total=matrix.sum(axis=1))
    table = pd.concat([table, table.agg(["sum", "mean"]).round(3)]).rename_axis("concept")
    assert only(table).table.to_numpy().tolist() == matrix.to_numpy().tolist()


def test_data_may_have_the_names_of_tallies():
    binary = MATRICES["binary"].rename(index={"cat": "count", "car": "mean"})
    binary.columns = ["count", "has an id", "mean", "is used frequently", "number", "rank"]
    assert only(binary).table.shape == binary.shape
    vectors = MATRICES["numbered vectors"].rename(index={"cat": "number", "pig": "total", "car": "index"}) - 1
    assert only(vectors.assign(dim3=40.5)).table.shape == (
        8,
        4,
    )  # Language models have such outlying dimensions.


def test_each_persons_vectors_are_a_source(tmp_path):
    solo = only(CASES / "solo_vectors.csv")
    assert (solo.agent, solo.table.loc["quince"].tolist()) == ("people", [0.13, -0.13])
    vectors = MATRICES["numbered vectors"]
    both = pd.concat({41: vectors, 42: -vectors}, names=["worker_id"]).reset_index()
    found = load(both.rename(columns={"concept": "item"})).judgements
    assert [one.respondent for one in found] == [f"Your participants ({pseudonym(n)})" for n in ("41", "42")]
    assert [one.table.to_numpy().tolist() for one in found] == [
        (vectors * n).to_numpy().tolist() for n in (1, -1)
    ]
    assert len(load(both.iloc[4:12]).judgements) == 2  # No concept comes twice.
    runs = load(both.rename(columns={"worker_id": "run"}).assign(model="m")).judgements
    assert [one.respondent for one in runs] == ["m (run 41)", "m (run 42)"]


@pytest.mark.parametrize(("name", "least"), [("zero_triangle.csv", 1), ("zero_triangle_no_diagonal.csv", 0)])
@pytest.mark.parametrize("form", ["as saved", "transposed", "in rows", "with -1"])
def test_a_triangle_of_fillers_is_no_ratings(name, least, form):
    square = pd.read_csv(CASES / name, index_col=0)
    table = {
        "as saved": CASES / name,
        "transposed": square.T,
        "in rows": square.rename_axis(index="word1", columns="word2").stack().rename("rating").reset_index(),
        "with -1": square.replace(0, -1),
    }[form]
    ratings = only(table, scale=(least, 20)).table["rating"]
    assert sorted(least + (ratings - 1) / 6 * (20 - least)) == pytest.approx([1, 2, 3, 15, 16, 17])


def test_zeros_among_ratings_are_ratings(tmp_path):
    path = write(tmp_path, ",a,b,c,d\na,,0,0,0\nb,0,,0,0\nc,0,0,,0\nd,0,0,5,\n")
    assert len(only(path, scale=(0, 6)).table) == 12


def test_the_concepts_are_the_column_that_the_header_repeats(tmp_path):
    text = (CASES / "two_label_matrix.csv").read_text().partition("\n")[2]
    assert set(only(write(tmp_path, text), scale=(1, 20)).table["concept1"]) == {"aa", "bb", "cc"}


@pytest.mark.parametrize("counts", ["", "5 2\n"])
def test_a_vocabulary_of_word_vectors(tmp_path, counts):
    text = counts + '" 1e-1 2 \n, 0.5 -1 \nApple 1 2 \nsea lion 3 4 \napple 5 6 \n'
    responses = load(write(tmp_path, text, "glove.vec"))
    assert responses.judgements[0].table.T.to_dict("list") == {
        '"': [0.1, 2], ",": [0.5, -1], "Apple": [1, 2], "sea lion": [3, 4],
    }  # fmt: skip
    assert noted(responses, "left out: 'apple'") and not noted(responses, "promises")


def test_a_table_with_spaces_between_its_cells(tmp_path):
    path = write(tmp_path, '"V1" "V2" "V3"\n"sea lion" 0.5 -1 3\n"dog" 2 1.5 1\n')
    assert only(path).table.T.to_dict("list") == {"sea lion": [0.5, -1, 3], "dog": [2, 1.5, 1]}


def test_neighbours_in_a_long_list_of_words_are_no_slips():
    words = [
        "".join(letters) + "ling"
        for letters in itertools.product("bcdfghklmp", "aeiou", "bcdfghklmnprstvwxzjq")
    ]
    rows = [(word, f"feature {n}") for at, word in enumerate(words) for n in range(1 if at % 50 == 0 else 12)]
    responses = load(pd.DataFrame(rows, columns=["concept", "feature"]))
    assert len(responses.judgements[0].table) == 1000
    assert not noted(responses, "looks like") and noted(responses, "20 concept(s) have at most a tenth")


def test_ids_that_start_afresh_in_each_block():
    with pytest.raises(InputError, match="'item': 'sentence'") as caught:
        load(CASES / "ids_per_block.csv")
    assert "'prompt'" not in str(caught.value)
    responses = load(CASES / "ids_per_block.csv", columns={"item": "sentence"})
    assert (responses.trials["item"].nunique(), responses.trials["accuracy"].mean()) == (4, 0.5)
    assert noted(responses, "8 attention-check row(s), marked under 'phenomenon'")


def test_names_beside_their_numbers_and_a_catch_trial():
    with pytest.raises(InputError, match="'anchor': 'Center', 'choice': 'Answer'"):
        load(CASES / "index_and_names.csv")
    with pytest.raises(
        InputError, match="'anchor': 'Center'"
    ):  # Half of the advice must not give numbered anchors.
        load(CASES / "index_and_names.csv", columns={"choice": "Answer"})
    table = only(CASES / "index_and_names.csv", columns={"anchor": "Center", "choice": "Answer"}).table
    assert table[["anchor", "choice"]].to_numpy().tolist() == [["quince", "sloe"], ["auger", "rasp"]]


MARKINGS = [
    ("phenomenon", "tense", "Attention Check"),
    ("Bedingung", "A", "attention_check_2"),
    ("trialType", "test", "catch"),
    ("sampleAlg", "random", "check"),
    ("label2", "S1", "CHECK1"),
    ("remark", "", "catch trial"),
    ("is_catch", "FALSE", "TRUE"),
    ("attention_check", "", "1"),
]


@pytest.mark.parametrize(("name", "plain", "mark"), MARKINGS)
@pytest.mark.parametrize(
    ("header", "trial", "check"),
    [
        ("item,key,reply", "a,yes,yes", ",blue,Blue"),
        ("anchor,option1,option2,choice", "cat,dog,fig,dog", "press,left,right,here"),
        ("word1,word2,word3,odd", "cat,dog,fig,fig", "a,,,a"),
        ("word1,word2,rating", "cat,dog,6", "press,zero,0"),
        ("concept,feature,value", "cat,purrs,1", "you,read this,1"),
    ],
)
def test_a_check_is_left_out_wherever_it_is_marked(tmp_path, name, plain, mark, header, trial, check):
    responses = load(write(tmp_path, f"subject,{name},{header}\n1,{plain},{trial}\n1,{mark},{check}\n"))
    assert len(responses.trials) + sum(len(one.table) for one in responses.judgements) == 1
    assert noted(responses, f"row 3: 1 attention-check row(s), marked under {name!r}")


@pytest.mark.parametrize(
    ("name", "cells"),
    [
        ("verb", ["catch", "push"] * 2),
        ("type", ["no attention check", "test"] * 2),
        ("outcome", ["attention check"] * 2 + ["ok"] * 2),
        ("passed_attention_check", [1, 0] * 2),
        ("reply", ["Is this an attention check?", "check"] * 2),
    ],
)
def test_what_only_sounds_like_a_check_stays(name, cells):
    table = pd.DataFrame({"subject": [1, 1, 2, 2], "item": list("abab"), "accuracy": 1, name: cells})
    assert len(load(table).trials) == 4


def test_the_user_has_the_last_word_on_checks():
    table = pd.DataFrame(
        {"subject": 1, "item": list("ab"), "accuracy": 1, "verb": ["catch", "x"], "kind": ["test", "catch"]}
    )
    kept = [
        load(table, columns=columns).trials
        for columns in ({}, {"attention_check": "verb"}, {"attention_check": ""})
    ]
    assert [list(trials["item_id"]) for trials in kept] == [["a"], ["b"], ["a", "b"]]


def test_who_fails_a_marked_check_is_excluded(tmp_path):
    rows = [
        f"{who},test,a,no,no\n{who},catch,c,blue,{reply}\n"
        for who, reply in enumerate(["It is blue", "red", ""])
    ]
    responses = load(write(tmp_path, "subject,type,item,key,reply\n" + "".join(rows)))
    assert list(responses.exclusions["respondent"]) == [pseudonym("1")] and len(responses.trials) == 2


def test_items_can_be_marked_as_checks_in_any_column(tmp_path):
    items = read_items(write(tmp_path, "item,prompt,answer,type\n1,A?,yes,test\n2,B?,no,attention check\n"))
    assert list(items["attention_check"]) == [False, True]


@pytest.mark.parametrize(
    "text",
    [
        "anchor,option1,option2,choice\ncat,dog,fig,dog\ncat,Cat,fig,cat\ncat,dog,dog,?\n",
        "head,winner,loser\n1,2,3\n1,1,3\n1,2,2\n",
        "word1,word2,word3,odd\ncat,dog,fig,fig\ncat,fig,cat,fig\nfig,cat,cat,fig\n",
        "concept1,concept2,odd_one_out\ncat,dog,fig\n--------,----,--\n...,...,...\n",
        "word1,word2,rating\ncat,dog,6\ncat,cat,7\ndog,dog,0\n",
    ],
)
def test_a_trial_that_repeats_a_concept_is_left_out(tmp_path, text):
    responses = load(write(tmp_path, text))
    assert len(responses.judgements[0].table) == 1
    assert noted(responses, "rows 3, 4: 2 row(s) show a concept twice")
