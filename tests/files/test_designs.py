"""Answer options, conditions and carried columns in a user's trials. All replies here are made up."""

import itertools

import pandas as pd
import pytest
from support.user_files import noted, write

from asktwice.data.tables import write_csv
from asktwice.errors import InputError
from asktwice.loading import load
from asktwice.tasks.parts.items import read_items

PROLIFIC = "5f0c1a2b3c4d5e6f70819a2"


def crossed(**levels):
    """A row for every combination, all of them right."""
    return pd.DataFrame(itertools.product(*levels.values()), columns=list(levels)).assign(accuracy=1)


def keyed(key, **columns):
    return pd.DataFrame({"model": "m", "item": range(len(key)), "answer": key, **columns})


@pytest.mark.parametrize(
    ("key", "replies", "options", "responses"),
    [
        (["ja", "Nein"], ["Ja.", "ja"], "ja|Nein", ["ja", "ja"]),
        (["ja", "ja"], ["ja", "nein"], "ja|nein", ["ja", "nein"]),
        (["yes", "no"], ["ja", "Ja"], None, ["yes", "yes"]),
        (["A", "B"], ["a", "The answer is A."], "A|B", ["A", "A"]),
        ([10, 2, 1], [10.0, 1.0, None], "1|2|10", ["10", "1", "empty"]),
        ([0, 1, 2], [0, 2, 7], "0|1|2", ["0", "2", "undecided"]),
    ],
)
def test_the_options_are_the_answers_in_the_key(key, replies, options, responses):
    trials = load(keyed(key, reply=replies)).trials
    assert list(trials["response"]) == responses and list(trials["accuracy"][:2]) == [1, 0]
    assert set(trials.get("options", [None])) == {options}


def test_each_item_may_state_its_options_and_a_target_is_then_its_key():
    table = keyed(["yes", "C", "no"], options=["ja|nein", "A | B | C", None], reply=["ja", "B", "No"])
    for one in table, table.rename(columns={"answer": "target"}):
        trials = load(one).trials
        assert trials[["answer", "options", "accuracy"]].to_numpy().tolist() == [
            ["ja", "ja|nein", 1], ["C", "A|B|C", 0], ["no", "", 1],
        ]  # fmt: skip


@pytest.mark.parametrize(
    "key",
    [
        ["ja", "nein", "nien"],
        ["yes", "no", "NA"],
        [*"AAABB", "Bb"],
        [*"111223", "7"],
        ["left"] * 3 + ["right"] * 3 + ["rigth"],
    ],
)
def test_a_slip_in_the_key_is_no_further_option(key):
    with pytest.raises(InputError, match=f"row {len(key)}: the answer"):
        load(keyed(key, reply="x"))


def test_a_rare_option_is_no_slip():
    items = keyed([*"AAAABBBBC"]).assign(prompt=lambda table: "Q" + table["item"].astype(str))
    assert set(read_items(items)["options"]) == {"A|B|C"}


def test_beside_a_ready_accuracy_the_cells_tell_a_key_from_a_reply():
    table = crossed(model="mn", item="ab").assign(accuracy=[1, 1, 0, 1])
    key = load(table.assign(answer=list("ABAB"))).trials
    assert (list(key["answer"]), set(key["options"]), set(key["reply"])) == (list("ABAB"), {"A|B"}, {""})
    reply = load(table.assign(answer=list("ABBB"))).trials
    assert (set(reply["answer"]), list(reply["reply"])) == ({""}, list("ABBB"))
    alone = table[:2].assign(answer=list("AB"))
    assert noted(load(alone), "If it is the key, pass columns={'answer': 'answer'}")
    assert list(load(alone, columns={"answer": "answer"}).trials["answer"]) == list("AB")
    assert set(load(table.assign(options="A|B|C")).trials["options"]) == {"A|B|C"}


@pytest.mark.parametrize("key", [["A", "B"], [1, 2]])
def test_a_column_called_correct_can_be_the_key(key):
    table = keyed(key, reply=key[0]).rename(columns={"answer": "correct"})
    assert list(load(table).trials["accuracy"]) == [1, 0]


def test_a_key_may_be_given_once_and_is_not_needed_beside_an_accuracy(tmp_path):
    text = "model,item,key,reply\nm,a,,yes\nn,a,yes,no\nk,a,,no\n"
    assert list(load(write(tmp_path, text)).trials["accuracy"]) == [1, 0, 0]
    trials = load(write(tmp_path, "model,item,key,reply,acc\nm,a,yes,No,0\nm,b,,Who knows,1\n")).trials
    assert trials[["answer", "response", "accuracy"]].to_numpy().tolist() == [["yes", "no", 0], ["", "", 1]]


@pytest.mark.parametrize("repetition", [{}, {"repetition": [1, 2]}])
@pytest.mark.parametrize("prompt", ["prompt", "condition_prompt"])
def test_conditions_within_models_show_themselves(repetition, prompt):
    table = crossed(
        model="mn", item="abc", reasoning=["on", "off"], **{prompt: ["plain", "cot"]}, **repetition
    )
    responses = load(table.assign(confidence=[n * n % 5 for n in range(len(table))]))
    assert set(responses.conditions) == {"prompt", "reasoning"}
    trials = responses.trials
    assert set(trials["respondent"]) == {"m", "n"} and trials["group"].nunique() == 8
    assert trials.loc[0, ["group", "prompt", "reasoning"]].tolist() == [
        "m (prompt=plain, reasoning=on)",
        "plain",
        "on",
    ]
    assert trials["repetition"].max() == 1 + len(repetition) and "confidence" in trials


def test_numbered_passes_are_repetitions_unless_the_user_says_otherwise():
    table = crossed(model="m", item="ab", temperature=[0.0, 0.7])
    assert noted(load(table), "pass columns={'condition': 'temperature'}") and load(table).conditions == ()
    named = load(table, columns={"condition": "temperature"}).trials
    assert set(named["group"]) == {"m (temperature=0)", "m (temperature=0.7)"} and set(
        named["repetition"]
    ) == {1}
    worded = crossed(model="m", item="ab", day=["Monday", "Friday"])
    assert list(load(worded, columns={"condition": ""}).trials["repetition"]) == [1, 2, 1, 2]


def test_several_named_conditions_within_and_between_people():
    table = crossed(subject=range(4), item="ab", load=[-1, 1])
    table["condition"] = table["subject"].map(lambda n: "fast" if n < 2 else "slow")
    responses = load(table, columns={"condition": "Condition, load"})
    assert responses.conditions == ("condition", "load") and set(responses.trials["setting"]) == {
        "unspecified"
    }
    people = responses.trials.groupby("group")["respondent"].nunique()
    assert people.to_dict() == {
        f"Your participants (condition={pace}, load={n})": 2 for pace in ("fast", "slow") for n in (-1, 1)
    }


def test_a_column_called_condition():
    table = crossed(model="m", item="ab", condition=["cot", "plain"], reasoning=["on", "off"])
    responses = load(table)  # It is the setting too, which keeps its levels apart already.
    assert responses.conditions == ("condition", "reasoning")
    assert responses.trials.loc[0, ["group", "setting"]].tolist() == ["m (reasoning=on)", "cot"]
    assert load(table.assign(setting="open")).trials["group"][0] == "m (condition=cot, reasoning=on)"
    of_items = load(crossed(model="mn", item="ab").assign(condition=["easy", "hard"] * 2))
    assert of_items.conditions == () and list(of_items.trials["condition"]) == ["easy", "hard"] * 2


def test_an_empty_level_is_no_level(tmp_path):
    rows = [f"{who},{item},1\n" for who in (",m,on", ",m,off", "ann,,") for item in "ab"]
    trials = load(write(tmp_path, "subject,model,condition,item,acc\n" + "".join(rows))).trials
    assert list(trials["group"][::2]) == ["m (condition=on)", "m (condition=off)", "Your participants"]
    assert list(trials["condition"][::2]) == ["on", "off", ""]


def test_a_condition_of_one_input_is_one_in_all():
    both, plain = crossed(model="m", item="ab", reasoning=["on", "off"]), crossed(model="k", item="ab")
    trials = load([both, plain.assign(model="n", reasoning="on"), plain]).trials
    assert set(zip(trials["group"], trials["reasoning"], strict=True)) == {
        ("m (reasoning=on)", "on"), ("m (reasoning=off)", "off"), ("n (reasoning=on)", "on"), ("k", ""),
    }  # fmt: skip


def test_every_other_column_is_carried_under_a_name_that_is_free(tmp_path):
    responses = load(
        write(
            tmp_path,
            """
            model,item,prompt,key,acc,RT,voice,length,status,value,note,note,unused
            m,a,Al ran?,yes,1,512,active,3,ok,1.5,x,y,
            m,b,Bo ran?,no,0,timeout,,,late,2,x,z,
            """,
        )
    )
    carried = responses.trials.iloc[:, 12:].drop(columns="item_id").fillna(-1)
    assert carried.to_dict("list") == {
        "rt": [512, -1], "voice": ["active", ""], "length": [3, -1], "status (yours)": ["ok", "late"],
        "value (yours)": [1.5, 2], "note": ["x", "x"], "note 12": ["y", "z"],
    }  # fmt: skip
    assert list(responses.items["voice"]) == ["active", ""]
    assert noted(responses, "row 3: 1 response time(s) are not numbers")


def test_nothing_that_identifies_a_person_is_carried():
    table = crossed(n=range(6), item="ab")
    n = table.pop("n").astype(str)
    private = {
        "PROLIFIC_PID": PROLIFIC + n,
        "link": "https://example.org/?p=" + PROLIFIC + n,
        "log": "s" + n + "_" + table["item"] + ".csv",
        "contact": "ann" + n + "@example.org",
        "IPAddress": "192.0.2." + n,
        "Kennung": "xq" + n.map(dict(zip("012345", "uvwxyz", strict=True))),
        "session_id": n.astype(int) // 2,
    }
    plain = {
        "age": 20 + n.astype(int),
        "hand": n.map(lambda one: "lr"[int(one) % 2]),
        "name": table["item"] + "l",
    }
    table = table.assign(participant="S" + n, **private, **plain)
    responses = load(table)
    assert list(responses.trials.iloc[:, 12:]) == [*plain, "item_id"]
    assert PROLIFIC not in f"{responses.trials.to_csv()}{responses.items.to_csv()}{responses.notes}"
    assert "Kennung" in load(table, columns={"keep": "Kennung"}).trials


@pytest.mark.parametrize("columns", [{}, {"condition": "pace", "group": "cohort"}])
def test_asktwices_own_trials_read_back_as_they_were(tmp_path, columns):
    people = crossed(subject="xy", item="ab", pace=["fast", "slow"]).drop(columns="accuracy")
    people = people.assign(
        prompt=people["item"] + " ran?", answer=people["item"].str.upper(), reply=["A", "B", "", "what"] * 2,
        rt=range(8), voice=people["item"] + "ctive", cohort=people["subject"].map({"x": "kids", "y": "adults"}),
    )  # fmt: skip
    models = crossed(model="m", item="cd", repetition=[1, 2])
    first = load([people, models], columns=columns)
    first.trials.loc[first.trials["response"] == "empty", "response"] = "cut off"
    write_csv(first.trials, tmp_path / "trials.csv")
    again = load(tmp_path / "trials.csv")
    assert again.conditions == first.conditions == ("pace",)
    assert set(again.trials) == set(first.trials)
    compared = first.trials.columns.drop("item")
    assert again.trials[compared].to_csv() == first.trials[compared].to_csv()
    assert again.trials["item"].nunique() == 4
