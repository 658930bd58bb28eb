"""Ordinary files on which a rule once guessed wrong. All are invented or simulated."""

import json
import logging

import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.cluster.hierarchy import fcluster, linkage
from scipy.spatial.distance import squareform
from support.user_files import CASES, noted, write

import asktwice
from asktwice.data.spreadsheet.reading import read_sheet
from asktwice.errors import InputError
from asktwice.loading import load
from asktwice.tasks.parts.items import read_items


@pytest.mark.parametrize(
    ("name", "trials", "note"),
    [
        ("verb_catch.csv", 72, "18 row(s) with 'catch' under 'type' were kept"),
        ("column_check.csv", 288, "96 row(s) with '1' under 'check' were kept"),
        ("comment_on_a_row.csv", 288, "row 7: 1 row(s) with 'attention check' under 'comment' were kept"),
    ],
)
def test_a_mark_that_may_mean_something_else_drops_no_trial(name, trials, note):
    responses = load(CASES / name)
    assert (len(responses.trials), len(responses.exclusions)) == (trials, 0)
    assert noted(responses, note)


def test_catch_is_a_check_among_kinds_of_trial_or_by_the_users_word():
    table = pd.read_csv(CASES / "verb_catch.csv")
    assert len(load(table.rename(columns={"type": "trial_type"})).trials) == 54
    assert len(load(table.replace({"type": {"see": "filler"}})).trials) == 54
    assert len(load(table, columns={"attention_check": "type"}).trials) == 54


@pytest.mark.parametrize(("name", "groups"), [("condition_order.csv", 2), ("days.csv", 3)])
def test_a_split_into_groups_is_named_with_the_option_that_undoes_it(name, groups):
    split, pooled = load(CASES / name), load(CASES / name, columns={"condition": ""})
    assert [one.trials["group"].nunique() for one in (split, pooled)] == [groups, 1]
    assert noted(
        split, "each level is a group of its own. To pool the levels, pass columns={'condition': ''}"
    )


@pytest.mark.parametrize("name", ["space_after_quote.csv", "quote_in_reply.tsv"])
def test_text_after_a_closing_quotation_mark(name):
    responses = load(CASES / name)
    assert list(responses.trials["accuracy"]) == [1, 1]
    assert noted(responses, "row 2: a cell goes on after its closing quotation mark")


def test_free_text_beside_features_is_no_verification():
    responses = load(CASES / "features_with_free_text.csv")
    assert (responses.judgements[0].table > 0).to_numpy().sum() == 16
    assert noted(responses, "'reply' holds no verdicts")
    table = pd.read_csv(CASES / "features_with_free_text.csv")
    table.loc[[0, 1], "reply"] = ["Yes.", "No."]
    assert (load(table).judgements[0].table > 0).to_numpy().sum() == 1
    assert noted(load(table), "14 replies say neither yes nor no")


def test_whole_numbers_among_norms_are_data():
    responses = load(CASES / "norms_vectors.csv")
    assert [(one.task, one.table.shape) for one in responses.judgements] == [("vectors", (8, 4))]
    assert noted(responses, "'syllables' have whole numbers among fractions, and were kept")


def test_people_are_asked_for_before_repetitions():
    with pytest.raises(InputError, match=r"'participant': 'id'.*`repetition`"):
        load(CASES / "people_under_id.csv")
    people = asktwice.analyse(CASES / "people_under_id.csv", columns={"participant": "id"}).summary
    assert (len(people), people["accuracy"].mean()) == (16, 0.875) and people["stability"].isna().all()


def test_a_table_that_fits_no_layout_is_told_what_it_lacks():
    with pytest.raises(InputError, match=r"(?s)lacks the item.*'participant': 'person_key'"):
        load(CASES / "trials_other_names.csv")
    assert noted(
        load(CASES / "trials_other_names.csv", columns={"item": "questionNo"}), "'participant': 'person_key'"
    )
    trials = load(
        CASES / "trials_other_names.csv", columns={"item": "questionNo", "participant": "person_key"}
    ).trials
    assert (trials["respondent"].nunique(), len(trials), trials["accuracy"].mean()) == (4, 12, 0.75)


@pytest.mark.parametrize("heading", ["item{}", "Q{}_1"])
@pytest.mark.parametrize("cells", [[0, 1], ["no", "yes"]])
def test_a_column_for_each_question_is_to_be_reshaped(heading, cells):
    wide = pd.DataFrame({heading.format(n): [cells[n > person] for person in range(4)] for n in range(1, 5)})
    wide.insert(0, "participant", ["p1", "p2", "p3", "p4"])
    with pytest.raises(InputError, match="give each reply its own row"):
        load(wide)
    long = wide.melt("participant", var_name="item", value_name="reply").assign(answer=cells[1])
    assert load(long).trials["accuracy"].mean() == 10 / 16


def test_a_wide_sheet_is_refused_beside_one_that_can_be_read(tmp_path):
    with pd.ExcelWriter(tmp_path / "study.xlsx") as book:
        trials = pd.DataFrame({"model": "m", "item": ["a", "b"], "accuracy": [1, 0]})
        trials.to_excel(book, sheet_name="models", index=False)
        wide = pd.DataFrame({"participant": ["p1", "p2"]} | {f"item{n}": ["yes", "no"] for n in range(1, 5)})
        wide.to_excel(book, sheet_name="people", index=False)
    with pytest.raises(InputError, match=r"(?s)people.*give each reply its own row"):
        load(tmp_path / "study.xlsx")


def test_rows_of_other_screens_are_left_out():
    responses = load(CASES / "psychopy.csv", columns={"item": "word", "reply": "judge.keys"})
    assert list(responses.trials["accuracy"]) == [1, 1, 0, 1]
    assert noted(responses, "rows 2, 3: 2 row(s) with nothing under 'word'")


@pytest.mark.parametrize("name", ["odd_one_last.txt", "odd_one_last.csv"])
def test_trials_with_the_odd_one_last(name):
    (source,) = load(CASES / name).judgements
    written = pd.read_csv(CASES / "odd_one_last.csv", dtype=str)
    assert list(source.table["choice"]) == list(written["odd_one_out"])
    assert list(map(set, source.table[source.concept_columns].to_numpy())) == list(
        map(set, written.to_numpy())
    )


def test_an_unknown_order_is_fitted_with_no_position_term():
    results = asktwice.analyse(CASES / "odd_one_last.txt", draws=20)
    assert results.choice_model["position"].isna().all()
    apart = results.concepts.dissimilarities("odd_one_last", "odd-one-out")
    clusters = fcluster(linkage(squareform(apart.to_numpy(), checks=False), "average"), 3, "maxclust")
    groups = {frozenset(map(int, apart.index[clusters == one])) for one in set(clusters)}
    assert groups == {frozenset(range(start, start + 4)) for start in (0, 4, 8)}


def test_numbers_as_numpy_saves_them_are_the_same_trials(tmp_path):
    path = write(tmp_path, "2.0e+00\t0.0e+00\t1.1e+01\n", "m.txt")
    assert load(path).judgements[0].table.iloc[0, 1:5].tolist() == ["0", "11", "2", "11"]


def test_rated_pairs_without_a_header_are_neither_trials_nor_vectors(tmp_path):
    text = "".join(f"{a} {b} {a * b % 7 + 1}\n" for a in range(6) for b in range(6) if a != b)
    with pytest.raises(InputError, match="the header is missing"):
        load(write(tmp_path, text, "m.txt"))


@pytest.mark.parametrize("passage", ["prompt", "sentence", "passage", "stimulus"])
def test_items_and_trials_have_the_same_text(passage):
    table = pd.read_csv(CASES / "items_prompt_and_question.csv").rename(columns={"prompt": passage})
    items, trials = read_items(table), load(table.assign(reply="yes", model="m")).trials
    assert items["prompt"][0] == "Ivo phoned Una. Was Una phoned?"
    assert list(items["fingerprint"]) == list(trials["fingerprint"])


def test_a_number_of_a_passage_is_no_text():
    table = pd.DataFrame({"item": [1], "passage": [7], "question": ["Is a fig a fruit?"], "answer": ["yes"]})
    assert read_items(table)[["prompt", "passage"]].to_numpy().tolist() == [["Is a fig a fruit?", 7]]


def test_a_key_of_places_is_refused_with_the_unused_text():
    with pytest.raises(InputError, match=r"'Option1', 'Option0'.*text under 'version_a'"):
        read_items(CASES / "items_key_is_an_index.csv")
    only_yes_and_no = pd.read_csv(CASES / "items_key_is_an_index.csv").head(2)
    assert list(read_items(only_yes_and_no)["answer"]) == ["yes", "no"]


def test_unused_sentences_are_named_before_anything_is_asked(tmp_path, caplog):
    table = pd.read_csv(CASES / "items_prompt_and_question.csv").rename(columns={"prompt": "version_a"})
    said_before = []
    with caplog.at_level(logging.WARNING):
        asktwice.run(lambda prompt: said_before.append(caplog.text) or "yes", tmp_path / "run", items=table)
    assert "The text under 'version_a' is not part of what is asked" in said_before[0]
    caplog.clear()
    read_items(table, quoted_in="{version_a} {question}")
    assert not caplog.text


def test_items_as_json_lines():
    items = read_items(CASES / "items.jsonl")
    assert items[["item", "answer"]].to_numpy().tolist() == [["1", "yes"], ["2", "no"]]


def test_json_lines_keep_their_line_numbers_and_their_lists(tmp_path):
    lines = '{"item": 1, "prompt": "A?", "answer": "b", "options": ["a", "b"]}\n\n{"prompt": "B?", "answer": "no"}\n'
    with pytest.raises(InputError, match=r"row 3: the item .* is empty"):
        read_items(write(tmp_path, lines, "items.jsonl"))
    assert read_sheet(tmp_path / "items.jsonl")[["item", "options"]].to_numpy().tolist() == [
        ["1", "a|b"],
        ["", ""],
    ]


CELLS = st.one_of(
    st.integers(-(10**12), 10**12),
    st.floats(-1e6, 1e6, allow_subnormal=False).filter(lambda value: value % 1),
    st.booleans(),
    st.sampled_from(["007", "1e3", "NA", "2025-01-01", 'a "b", c\nd', "ä\u2028ö"]),
)


@settings(max_examples=40, derandomize=True, deadline=None)
@given(st.lists(st.tuples(CELLS, CELLS), min_size=1, max_size=4))
def test_a_cell_of_json_lines_keeps_its_text(tmp_path_factory, rows):
    path = tmp_path_factory.mktemp("json") / "table.jsonl"
    lines = (json.dumps({"date": first, "created_at": second}, ensure_ascii=False) for first, second in rows)
    path.write_text("\n".join(lines), encoding="utf-8")
    assert read_sheet(path).to_numpy().tolist() == [list(map(str, row)) for row in rows]


def trials_with(**columns):
    """Two people on four items, of which each has the last wrong."""
    table = pd.DataFrame({"participant": ["a"] * 4 + ["b"] * 4, "item": [1, 2, 3, 4] * 2, "corrAns": "yes"})
    return table.assign(**{"response": ["yes", "yes", "yes", "no"] * 2} | columns)


@pytest.mark.parametrize(
    "columns",
    [
        {"condition": ["memory", "memory", "attention", "attention"] * 2},
        {"phase": ["study", "check"] * 2 + ["check", "study"] * 2},
        {"phase": ["study", "study", "check", "check"] * 2},
        {"target": "nurse"},
    ],
)
def test_a_level_under_study_is_no_check_and_a_target_word_no_key(columns):
    trials = load(trials_with(**columns)).trials
    assert (len(trials), trials["accuracy"].mean()) == (8, 0.75)


@pytest.mark.parametrize(
    ("table", "note"),
    [
        (trials_with(block=["practice", "main", "main", "main"] * 2), "2 row(s) marked as practice"),
        (trials_with(participant="x", pid=[1] * 4 + [2] * 4), "'participant': 'pid'"),
        (
            trials_with(response=[1, 0] * 2 + [1] * 4, correct=[1, 1, 0, 0] * 2).drop(columns="corrAns"),
            "'answer': 'correct'",
        ),
        (
            pd.DataFrame({"concept": ["cat", "fig"], "feature": "purrs", "n_yes": [9, 0]}),
            "'n_yes' was not used",
        ),
        (pd.DataFrame({"word1": ["cat"], "word2": "fig", "score": 2, "response": 6}), "'rating': 'response'"),
    ],
)
def test_a_choice_between_two_readings_is_noted(table, note):
    assert noted(load(table), note)


def test_a_dissimilarity_that_is_read_as_a_similarity_is_noted():
    table = pd.DataFrame({"word1": ["cat"], "word2": "fig", "dissimilarity": 7})
    assert noted(load(table, columns={"rating": "dissimilarity"}), "scale=(7, 1)")


def test_a_mark_for_outliers_is_no_odd_one_out():
    table = pd.DataFrame({"word1": "cat", "word2": ["dog", "fig"], "response": [6, 1], "outlier": [0, 1]})
    assert load(table).judgements[0].task == "ratings"


def test_odd_ones_among_left_centre_and_right_are_no_triplets():
    table = pd.DataFrame(
        {"left": "cat", "center": "dog", "right": "fig", "odd_one_out": ["fig", "cat", "dog"]}
    )
    with pytest.raises(InputError, match="'concept3': 'center'"):
        load(table)
    assert list(load(table, columns={"concept3": "center"}).judgements[0].table["choice"]) == [
        "fig",
        "cat",
        "dog",
    ]


WHO = pd.DataFrame({"item": [1, 2], "prompt": ["Al fed Bo. Who ate?", "Cy fed Di. Who cooked?"]})


@pytest.mark.parametrize(
    "columns",
    [
        {"A": ["Al", "Cy"], "B": ["Bo", "Di"], "answer": ["B", "A"]},
        {"left": ["Al", "Cy"], "right": ["Bo", "Di"], "answer": ["J", "F"]},
        {"option1": ["Al", "Cy"], "option2": ["Bo", "Di"], "answer": ["Bo", "Cy"]},
        {"correct_answer": ["Bo", "Cy"], "wrong_answer": ["Al", "Di"]},
    ],
)
def test_options_that_would_not_be_shown_are_refused(columns):
    with pytest.raises(InputError, match="would not be shown"):
        read_items(WHO.assign(**columns))


def test_columns_of_options_that_are_shown_anyway_do_no_harm():
    listed = WHO.assign(prompt=WHO["prompt"] + [" A) Al B) Bo", " A) Cy B) Di"], answer=["B", "A"])
    assert set(read_items(listed.assign(A=["Al", "Cy"], B=["Bo", "Di"]))["options"]) == {"A|B"}
    same = WHO.assign(option1="first", option2="second", answer=["second", "first"])
    assert set(read_items(same)["options"]) == {"first|second"}


@pytest.mark.parametrize(
    ("columns", "said"),
    [
        ({"r1": "The nurse", "r2": ["left", "sang"]}, "text under 'r1', 'r2'"),
        ({"sentence": "Al left.", "probe_word": "AL"}, "text under 'probe_word'"),
        ({"context": "It was late.", "target": ["Al left.", "Bo sang."]}, "text under 'target'"),
        ({"passage": ["Al left early.", ""]}, "row 2: the question is asked with no passage"),
    ],
)
def test_short_or_missing_text_is_named_too(columns, said, caplog):
    table = pd.DataFrame(
        {"item": [1, 2], "question": ["Did he go?", "Did he sing?"], "correct": ["yes", "no"]}
    )
    assert list(read_items(table.assign(**columns))["answer"]) == ["yes", "no"]
    assert said in caplog.text


def test_a_check_that_one_column_marks_is_not_said_to_be_kept_for_another():
    rows = [(who, item, 1, int(item == "check1")) for who in "abc" for item in ("s1", "s2", "s3", "check1")]
    responses = asktwice.load(
        pd.DataFrame(rows, columns=["participant", "item", "accuracy", "attention_check"])
    )
    assert (
        len(responses.trials) == 9 and noted(responses, "were left out") and not noted(responses, "were kept")
    )
