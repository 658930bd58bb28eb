import gzip

import pandas as pd
import pytest
from support.scripted_server import completion

from asktwice.cli import main
from asktwice.errors import InputError
from asktwice.papers.dentella.readers import paper_items
from asktwice.runs.reading import read_run
from asktwice.runs.scores import score


def correct(folder, *corrections):
    sheet = pd.read_csv(folder / "review.csv", dtype=str)
    sheet.loc[: len(corrections) - 1, "correction"] = corrections
    sheet.assign(why="my note").to_csv(folder / "review.csv", sep=";", index=False, encoding="utf-16")


def test_each_kind_of_reply_is_counted_apart_with_its_denominator(ask, server, capsys):
    replies = {
        "Ada": "Yes",
        "Dev": "Yes",
        "Gus": "I cannot help with that.",
        "Jo ": completion("So", "length"),
    }
    server.script = lambda call: "Hard to say." if "one word" in call.prompt else replies[call.prompt[:3]]
    counts = pd.read_csv(ask() / "counts.csv").set_index("setting")
    assert counts.loc["one-word", ["undecided", "leniently right", "stable"]].tolist() == [12, 0, 0]
    line = "12 replies (3 right, 3 wrong, 3 refused, 3 cut off); strict 3/9; lenient 3/9; stable 2/3"
    assert f"comprehension, open-length: {line}" in capsys.readouterr().out


def test_corrections_are_applied_and_kept_and_the_raw_replies_stay(ask, server):
    server.script = lambda call: "No" if "one word" in call.prompt else "=1+1"
    folder = ask(limit=1)
    raw = (folder / "replies.jsonl").read_bytes()
    assert (folder / "review.csv").read_text().count(",'=1+1,") == 3
    correct(folder, " YES", "wrong")

    def scores():
        trials = read_run(folder).trials.query("setting == 'open-length'")
        return sorted(trials[["response", "accuracy", "lenient"]].to_numpy().tolist())

    expected = [["undecided", 0, 0], ["undecided", 0, 1], ["yes", 1, 1]]
    assert scores() == expected
    assert main(["score", str(folder)]) == 0 and "corrected the scoring of 2 of 6" in score(folder)
    assert scores() == expected and (folder / "replies.jsonl").read_bytes() == raw
    assert len(pd.read_csv(folder / "review.csv")) == 1
    assert list(pd.read_csv(folder / "corrections.csv")["why"]) == ["my note"] * 2


@pytest.mark.parametrize(
    ("task", "good", "value", "bad"), [("ratings", "4,5", 4.5, "9"), ("triplets", "", "", "Cat")]
)
def test_corrections_in_study_2(ask, server, task, good, value, bad):
    server.script = lambda call: "Hmm"
    folder = ask(task, limit=1)
    option = pd.read_csv(folder / "review.csv")["trial"][0].split(" | ")[-1]
    sheet = (folder / "review.csv").read_bytes()
    correct(folder, bad)
    with pytest.raises(InputError, match=f"review.csv, row 2: the correction is '{bad}'"):
        score(folder)
    (folder / "review.csv").write_bytes(sheet)
    correct(folder, good or option.upper())
    table = read_run(folder).judgements[0].table
    assert list(table["rating" if task == "ratings" else "choice"].dropna()) == [value or option]


def test_a_correction_for_no_reply_is_refused(ask):
    folder = ask(limit=1)
    (folder / "corrections.csv").write_text("id,correction\nr123,yes\n")
    with pytest.raises(InputError, match="row 2: this run has no reply"):
        read_run(folder)


def test_a_packed_copy_scores_the_same_quotes_no_item_and_can_be_resumed(ask, server, tmp_path):
    server.script = lambda call: f"{call.prompt}\n{'No.' if call.number % 2 else ''}"
    folder = ask(items=None, limit=2)
    correct(folder, "yes")
    score(folder, pack=tmp_path / "packed")
    files = list((tmp_path / "packed").iterdir())
    text = "".join((gzip.open if f.suffix == ".gz" else open)(f, "rt").read() for f in files)
    assert not any(part in text for prompt in paper_items()["prompt"] for part in prompt.split(". "))
    before, after = (read_run(one).trials.drop(columns="reply") for one in (folder, tmp_path / "packed"))
    pd.testing.assert_frame_equal(before, after)
    assert list((tmp_path / "packed").iterdir()) == files
    assert len(read_run(ask(items=None, limit=3, out="packed")).trials) == 18 == len(server.calls)


def test_the_notes_of_a_half_finished_review_survive_scoring_and_a_judge(ask, server):
    server.script = lambda call: "Hmm"
    folder = ask(limit=1)
    sheet = pd.read_csv(folder / "review.csv", dtype=str).assign(note=[f"note {n}" for n in range(6)])
    sheet.loc[0, "correction"] = "yes"
    sheet.to_csv(folder / "review.csv", index=False)
    for options in ({}, {"judge": lambda prompt: "No"}, {"remove_judge": True}):
        score(folder, **options)
        kept = pd.concat(pd.read_csv(folder / name) for name in ("corrections.csv", "review.csv"))
        assert list(kept["note"]) == list(sheet["note"])
