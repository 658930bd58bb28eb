"""Items with any options, in any language: what people are told, their checks, and how they are scored."""

import json

import pandas as pd
import pytest

from asktwice.experiment.building import write_experiment
from asktwice.experiment.exports import read_exports
from asktwice.experiment.folder import STUDY_FILE, STUDY_PREFIX

pytestmark = pytest.mark.xdist_group("browser")

DOORS = {"check_yes": "Die Tür ist rot. Ist sie rot?", "check_no": "Die Tür ist grün. Ist sie blau?"}
GERMAN = {"language": "de", "yes": "Ja", "no": "Nein"}
SWAHILI = {"language": "sw", "yes": "Ndiyo", "no": "Hapana"}
SUMS = ["2 + 2 = 4 ?", "2 + 2 = 7 ?"]


def items(answers, **columns):
    numbers = range(len(answers))
    return pd.DataFrame(
        {"item": numbers, "prompt": [f"Frage {n}?" for n in numbers], "answer": answers, **columns}
    )


@pytest.mark.parametrize(
    ("answers", "wording", "told", "checks", "warning"),
    [
        ("yes no", None, "with yes / no", {"is the door red?": "yes", "is the door blue?": "no"}, ""),
        ("yes no", GERMAN, "Ja / Nein", dict(zip(SUMS, ["yes", "no"], strict=True)), "check_yes"),
        ("ja nein", None, "ja / nein", dict(zip(SUMS, ["ja", "nein"], strict=True)), "instructions are in English"),
        ("nein ja", GERMAN | DOORS, "ja / nein", {"sie rot?": "ja", "sie blau?": "nein"}, "options_hint"),
        ("yes no", SWAHILI | DOORS, "yes / no", {"sie rot?": "yes", "sie blau?": "no"}, "the English yes or no"),
        ("ndiyo hapana", SWAHILI | DOORS, "hapana / ndiyo", {"rot?": "ndiyo", "blau?": "hapana"}, ""),
        ("A B C", None, "A / B / C", {"to type is: A": "A", "to type is: C": "C"}, ""),
        ("A B", GERMAN | DOORS, "A / B", {"A ✓\nB ✗": "A", "A ✗\nB ✓": "B"}, "check_option"),
        ("A B", GERMAN | {"check_option": "Tippen Sie {option}"}, "A / B", {"Sie A": "A", "Sie B": "B"}, ""),
    ],
)  # fmt: skip
def test_instructions_and_checks_follow_options_and_language(
    tmp_path, answers, wording, told, checks, warning
):
    made = write_experiment("comprehension", tmp_path, items=items(answers.split()), wording=wording)
    study = json.loads((tmp_path / STUDY_FILE).read_text().removeprefix(STUDY_PREFIX)[:-2])
    assert all(told in screen["instructions"][-1] for screen in study["screens"].values())
    for check, (ending, answer) in zip(study["checks"], checks.items(), strict=True):
        assert check["prompt"].endswith(ending) and check["answer"] == answer
    assert warning in " ".join(made.warnings)
    assert study["format"] == (1 if answers == "yes no" else 2)


@pytest.mark.parametrize(
    ("table", "wording", "typed", "hints"),
    [
        (items(["yes", "no"]), GERMAN, {"yes": "Ja.", "no": "nein"}, {"Ja / Nein"}),
        (items(["ja", "nein"]), GERMAN | DOORS, {"ja": "Ja, sicher", "nein": "NEIN"}, {"ja / nein"}),
        (
            items(["B", "A", "yes"], options=["A|B|C", "A|B|C", "yes|no"]),
            None,
            {"A": "a", "B": "B) Bo", "C": "c.", "yes": "Yes she did"},
            {"Answer with A / B / C", "Answer with yes / no"},
        ),
    ],
)
def test_a_careful_person_is_kept_and_right(browser, build, table, wording, typed, hints):
    browser.begin(build("comprehension", items=table.assign(list=1), wording=wording) + "setting=open-length")
    trials = browser.answer(lambda trial: typed[trial["answer"]])
    assert {trial["screen"].splitlines()[0] for trial in trials} == hints
    found = read_exports(browser.downloaded(browser.wait("done")["sitting"]))
    assert found.exclusions.empty and list(found.trials["accuracy"]) == [1] * 3 * len(table)
    assert set(found.trials["response"]) == set(table["answer"])
    assert ("options" in found.trials) == ("options" in found.items) == (wording != GERMAN)


def test_one_answer_to_everything_fails_and_a_short_sitting_has_every_answer(browser, build):
    link = build("comprehension", items=items(list("AAAABBBBCCCC"), list=1), trials_per_person=9)
    browser.begin(link)
    trials = browser.answer(lambda trial: "A")
    assert sorted(trial["answer"] for trial in trials if trial["kind"] == "trial") == list("AAABBBCCC")
    found = read_exports(browser.downloaded(browser.wait("done")["sitting"]))
    assert list(found.exclusions["reason"]) == ["failed 3 of 6 attention checks"]
