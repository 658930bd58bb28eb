from itertools import permutations

import pandas as pd
import pytest
from support.user_files import CASES, noted, write

from asktwice.data.names import pseudonym
from asktwice.errors import InputError
from asktwice.files.files import read_file

HEAD = "anchor,option1,option2,choice\n"


def rows(judgements):
    return judgements.table[["anchor", "option1", "option2", "choice"]].fillna("?").to_numpy().tolist()


@pytest.mark.parametrize(
    "text",
    [
        HEAD + "cat,dog,fig,dog\nfig,cat,dog,dog\n",
        HEAD + "cat,dog,fig, DOG\nfig,cat,dog,Dog\n",
        HEAD + "cat,dog,fig,1\nfig,cat,dog,2\n",
        "Target,Left,Right,Response\ncat,dog,fig,left\nfig,cat,dog,Right\n",
        "anchor,options,choice\ncat,\"['dog', 'fig']\",dog\nfig,cat | dog,dog\n",
        "head,left,right,winner,loser,head_html,left_html,right_html,winner_html,score\n"
        "0,1,2,1,2,cat,dog,fig,dog,-9999\n2,0,1,1,0,fig,cat,dog,dog,-9999\n",
    ],
)
def test_layouts(tmp_path, text):
    (judgements,) = read_file(write(tmp_path, text)).judgements
    assert judgements.task == "triplets"
    assert rows(judgements) == [["cat", "dog", "fig", "dog"], ["fig", "cat", "dog", "dog"]]


def test_winner_and_loser_do_not_pose_as_an_order(tmp_path):
    (judgements,) = read_file(write(tmp_path, "head,winner,loser\n1,2,3\n1,3,2\n")).judgements
    assert rows(judgements) == [["1", "2", "3", "2"], ["1", "2", "3", "3"]]
    assert not judgements.table["ordered"].any()


def test_people_are_pooled_and_models_apart_with_the_papers_spelling(tmp_path):
    people = ["ann,human", "bo,human", "t5,model", "opt,model"]
    text = "respondent,agent," + HEAD + "".join(f"{who},boa,grinding_disc,axe,AXE\n" for who in people)
    found = read_file(write(tmp_path, text)).judgements
    assert [(one.respondent, one.agent) for one in found] == [
        ("Your participants", "people"), ("t5", "model"), ("opt", "model"),
    ]  # fmt: skip
    assert list(found[0].table["rater"]) == [pseudonym("ann"), pseudonym("bo")]
    assert rows(found[1]) == [["Boa python", "Grinding disk", "Axe", "Axe"]]


def test_raw_replies_are_scored_and_the_unreadable_kept(tmp_path):
    text = "model,anchor,option1,option2,reply\nm,cat,dog,fig,The answer is fig.\nm,fig,cat,dog,Bananas\n"
    responses = read_file(write(tmp_path, text))
    assert [row[3] for row in rows(responses.judgements[0])] == ["fig", "?"]
    assert noted(responses, "row 3: 1 row(s) have no choice")


def test_a_repeat_is_kept_and_noted(tmp_path):
    responses = read_file(write(tmp_path, HEAD + "cat,dog,fig,dog\n" * 2))
    assert len(responses.judgements[0].table) == 2
    assert noted(responses, "row 3: 1 row(s) repeat a trial")


def test_a_rare_near_miss_is_a_slip_but_common_neighbours_are_not(tmp_path):
    text = HEAD + "".join(
        f"{a},{b},{c},{b}\n" for a, b, c in permutations(["house", "horse", "mouse", "rabbit"], 3)
    )
    assert not noted(read_file(write(tmp_path, text)), "looks like")
    with pytest.raises(InputError, match=r"row 26: the concept 'rabit' .* looks like 'rabbit'"):
        read_file(write(tmp_path, text + "rabit,house,horse,horse\n"))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (HEAD + "cat,dog,fig,dog\ncat,fig,dog,cat\n", "row 3: the choice 'cat' is neither 'fig' nor 'dog'"),
        (HEAD + "cat,dog,fig,1\ncat,fig,dog,0\n", "row 3: the choice '0'.*1 for the first option"),
        (HEAD + "cat,dog,Cat,dog\n", "every row has a concept twice"),
        (HEAD + "cat,,fig,fig\n", "row 2: the concept .* is empty"),
        (HEAD + "cat,dog,fig,\n", "no row has a choice"),
        ("trial," + HEAD + "1,cat,dog,fig,dog\n1,cat,dog,fig,fig\n", "row 3: the same trial is in row 2"),
        (
            "anchor,left,right,winner,loser\ncat,dog,fig,dog,dog\n",
            "row 2: 'dog' is both the winner and the loser",
        ),
        ("anchor,option1,option2\ncat,dog,fig\n", "none is the choice"),
    ],
)
def test_refusals(tmp_path, text, message):
    with pytest.raises(InputError, match=message):
        read_file(write(tmp_path, text))


def test_an_option_in_brackets_after_another_word_is_not_chosen():
    table = read_file(CASES / "triplet_replies.csv").judgements[0].table
    assert table[["choice", "status"]].fillna("?").to_numpy().tolist() == [
        ["?", "undecided"],
        ["sloe", "read"],
    ]


def test_a_reply_that_goes_through_the_options_is_read_by_its_verdict_or_not_at_all():
    expected = {
        "Rasp: a tool.\nSloe: a fruit.": "?",
        "1. Rasp - a tool\n2. Sloe - a fruit\nSo sloe is more similar to quince.": "sloe",
        "**Rasp** (a tool), **sloe** (a fruit). Therefore, sloe.": "sloe",
        "Rasp: a tool. Sloe: a fruit. The answer is sloe.": "sloe",
        "Rasp\nSloe": "?",
        "Rasp, a tool, is far off, while sloe is closer.": "?",
        "Rasp: not a fruit.": "?",
        "Rasp. Wait, no, it is sloe.": "sloe",
        "Rasp. A rasp is a tool. Sloe. A sloe is a fruit.": "?",
        "pear and rasp": "?",
        "Sloe (not rasp)": "sloe",
        "(Sloe)": "sloe",
        "Sloe: both are fruits, and a rasp is a tool.": "sloe",
        "Sloe. Sloe is closer to quince than rasp is.": "sloe",
    }
    table = pd.DataFrame({"anchor": "quince", "option1": "rasp", "option2": "sloe", "reply": list(expected)})
    choices = read_file(table).judgements[0].table["choice"].fillna("?")
    assert dict(zip(expected, choices, strict=True)) == expected
