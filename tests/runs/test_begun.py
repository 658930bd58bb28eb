"""A run keeps the meaning that its items had when it began.

Each folder under begun/ has a table of items, and the first 5 of the 12 simulated replies that the release in its name
stored for them. Today's rules would read each table otherwise.
"""

import json
import shutil
from pathlib import Path

import pytest
from support.scripted_server import scripted_server

import asktwice

BEGUN = Path(__file__).with_name("begun")
WHOLE = {"Ivo phoned Una. Was Una phoned?", "Pia painted Rolf. Was Pia painted?"}


def resume(folder):
    with scripted_server(lambda call: "Yes.") as server:
        asktwice.run("simulated", folder, items=folder / "items.csv", base_url=server.url)
    return [call.prompt.removesuffix(" Answer using just one word") for call in server.calls]


@pytest.mark.parametrize(
    ("name", "prompts", "trials", "right"),
    [
        ("7e01144-options", WHOLE, 12, 6),
        ("7e01144-check", WHOLE, 12, 6),
        ("7e01144-catch", WHOLE, 12, 6),
        ("dc42daf-check", WHOLE, 6, 6),
        ("dc42daf-question", {"Ivo phoned Una.", "Pia painted Rolf."}, 12, 6),
        ("dc42daf-places", {"Who was fed?", "Who was drawn?"}, 12, 6),
    ],
)
def test_it_is_finished_and_scored_as_it_was_begun(tmp_path, name, prompts, trials, right):
    folder = shutil.copytree(BEGUN / name, tmp_path / name)
    assert set(asktwice.load(folder).trials["response"]) == {"yes"}
    asked = resume(folder)
    assert (len(asked), set(asked)) == (7, prompts)
    table = asktwice.load(folder).trials
    assert (len(table), table["accuracy"].sum()) == (trials, right)
    assert resume(folder) == []


def test_a_column_that_had_no_meaning_is_still_a_factor(tmp_path):
    folder = shutil.copytree(BEGUN / "7e01144-options", tmp_path / "run")
    assert list(asktwice.load(folder).items["options (yours)"]) == ["yes/no", "Pia|Rolf"]


def test_a_run_without_its_questions_says_so(tmp_path, caplog):
    resume(shutil.copytree(BEGUN / "dc42daf-question", tmp_path / "run"))
    assert "'Ivo phoned Una.', where a new run would ask 'Ivo phoned Una. Was Una phoned?'" in caplog.text


def test_a_run_with_no_reply_takes_todays_meaning(tmp_path):
    folder = shutil.copytree(BEGUN / "dc42daf-question", tmp_path / "run")
    (folder / "replies.jsonl").write_bytes(b"")
    assert set(resume(folder)) == WHOLE


@pytest.mark.parametrize(
    ("old", "new"),
    [("Rolf.", "Rex."), ("?,no", "?,yes"), ("catch", "test"), ("0.25", "0.5"), ("\n2,", "\n3,")],
)
def test_a_changed_cell_is_still_refused(tmp_path, old, new):
    folder = shutil.copytree(BEGUN / "7e01144-catch", tmp_path / "run")
    items, before = folder / "items.csv", json.loads((folder / "manifest.json").read_bytes())
    items.write_text(items.read_text().replace(old, new))
    with pytest.raises(asktwice.InputError, match="different settings: items"):
        resume(folder)
    assert json.loads((folder / "manifest.json").read_bytes()) == before
