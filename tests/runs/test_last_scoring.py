"""A finished run is scored again whenever anything that its scores depend on has changed, and only then."""

import pandas as pd
import pytest

from asktwice.runs import last_scoring, scores
from asktwice.runs.judging import judge_run
from asktwice.runs.reading import load_run
from asktwice.runs.respondent import RespondentOptions


@pytest.fixture
def folder(ask, server, monkeypatch, tmp_path):
    """A finished run of undecided replies, and a stand-in for the package's code."""
    monkeypatch.setattr(last_scoring, "FEWEST_REPLIES", 24)
    monkeypatch.setattr(last_scoring, "_PACKAGE", code := tmp_path / "code")
    code.mkdir()
    (code / "rules.py").write_text("first")
    server.script = lambda call: "Hmm"
    return ask()


def test_the_same_summary_is_printed_without_scoring(capsys, folder, ask, monkeypatch):
    first = capsys.readouterr().out
    monkeypatch.setattr(scores, "load_run", None)
    ask()
    assert capsys.readouterr().out == first and str(folder / "review.csv") in first
    assert str(folder) not in (folder / last_scoring.LAST_SCORING).read_text()


@pytest.mark.parametrize("change", ["review", "corrections", "judge", "reply", "scorer"])
def test_each_change_takes_effect(folder, ask, monkeypatch, tmp_path, change):
    if change == "judge":  # As one that was interrupted leaves it.
        judge_run(load_run(folder), RespondentOptions(model=lambda prompt: "No"))
    elif change == "reply":
        (folder / "replies.jsonl").write_text((folder / "replies.jsonl").read_text().replace("Hmm", "No."))
    elif change == "scorer":
        (tmp_path / "code/rules.py").write_text("newer")
        monkeypatch.setattr("asktwice.tasks.english.yes_or_no.mistyped", lambda text: "no")
    else:
        pd.read_csv(folder / "review.csv").assign(correction="no").to_csv(
            folder / f"{change}.csv", index=False
        )
    ask()
    assert set(pd.read_csv(folder / "scores.csv")["response"]) == {"no"}


@pytest.mark.parametrize("damage", ["", "[]", "{"])
def test_deleted_scores_come_back_and_a_damaged_note_stops_nothing(folder, ask, damage):
    (folder / "scores.csv").unlink()
    if damage:
        (folder / last_scoring.LAST_SCORING).write_text(damage)
    assert len(pd.read_csv(ask() / "scores.csv")) == 24
