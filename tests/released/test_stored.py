"""A release's runs, exports and files can still be opened, resumed and scored."""

import shlex
from pathlib import Path

import pandas as pd
import pytest
from released.common import (
    STABILITY,
    as_data,
    assert_same_rows,
    command,
    contents,
    each_release,
    each_stored,
    read_json,
    read_rows,
    requests,
)

import asktwice


def assert_loads_as_released(path, tables):
    found, released = as_data(asktwice.load(path)), read_json(f"tables/{tables}.json")
    settings = [
        [row for row in data.pop("provenance") if row["property"] in ("model", "mode", "seed")]
        for data in (found, released)
    ]
    assert_same_rows(*settings)
    assert set(released) <= set(found)
    for name, rows in released.items():
        assert_same_rows(found[name], rows, without=["reason"])


def resume(server, name, *more):
    flags = [*shlex.split(read_json("commands.json")[name]), *more]
    return command("run", f"simulated-{name}", "--out", f"runs/{name}", "--base-url", server.url, *flags)


@each_stored("tables/runs-*", "tables/exports-*", "tables/files-*")
def test_loading_gives_the_released_tables_and_writes_nothing(copy, name):
    before = contents(copy)
    folder, stem = name.split("-", 1)
    (path,) = [path for path in Path(folder).iterdir() if path.stem == stem]
    assert_loads_as_released(path, name)
    assert contents(copy) == before


@each_stored("resumed/*")
def test_resuming_sends_exactly_the_missing_requests_as_the_release_did(copy, server, name):
    assert resume(server, name) == 0
    assert requests(server.calls) == read_json(f"resumed/{name}.json")["requests"]
    assert_loads_as_released(f"runs/{name}", f"resumed-{name}")

    server.calls.clear()
    assert resume(server, name) == 0
    assert server.calls == []


@each_release
def test_resuming_only_appends_to_the_replies(copy, server):
    replies = Path("runs/unfinished/replies.jsonl")
    before = replies.read_bytes()
    assert resume(server, "unfinished") == 0
    assert replies.read_bytes().startswith(before) and replies.read_bytes() != before


@each_stored("runs/finished", "runs/forced", "runs/direct", "runs/judged")
def test_repeating_a_finished_run_asks_nothing(copy, server, name):
    assert resume(server, name) == 0
    assert server.calls == []
    assert_loads_as_released(f"runs/{name}", f"runs-{name}")


@each_release
def test_a_changed_setting_is_refused_before_anything_is_asked(copy, server):
    assert resume(server, "unfinished", "--temperature", 1.5) == 1
    assert server.calls == []


@each_stored("runs/thinking")
@pytest.mark.parametrize("flags", [["--system", "Be long."], ["--template-args", "{}"], ["--repetitions", 1]])
def test_changed_prompting_is_refused_before_anything_is_asked(copy, server, name, flags):
    assert resume(server, name, *flags) == 1
    assert server.calls == []


@each_stored("judging/*")
def test_a_judge_is_asked_only_about_the_replies_that_it_has_not_read(copy, server, name):
    readings = Path("runs", name, "judged.jsonl")
    before = readings.read_bytes()
    assert command("score", readings.parent, "--judge", "simulated-judge", "--base-url", server.url) == 0
    assert requests(server.calls) == read_json(f"judging/{name}.json")["requests"]
    assert readings.read_bytes().startswith(before)
    assert_loads_as_released(readings.parent, f"judging-{name}")


@each_stored("judging/*")
def test_a_judges_readings_can_be_removed(copy, name):
    def undecided():
        return (asktwice.load(f"runs/{name}").trials["response"] == "undecided").sum()

    before = undecided()
    assert command("score", f"runs/{name}", "--remove-judge") == 0
    assert undecided() == before + 1


@each_stored("runs/direct")
def test_a_released_ledger_still_protects_edited_counts(copy, name):
    counts = Path("runs", name, "counts.csv")
    edited = counts.read_bytes() + b"my own row\n"
    counts.write_bytes(edited)
    assert command("score", counts.parent) == 1 and counts.read_bytes() == edited
    assert command("score", counts.parent, "--force") == 0 and counts.read_bytes() != edited


@each_stored("runs/*")
def test_scoring_again_gives_the_released_sheets(release, copy, name):
    folder, released = Path("runs", name), release / "runs" / name
    scores = next(folder.glob("scores.csv*"))
    scores.unlink()
    (folder / "counts.csv").unlink()
    assert command("score", folder) == 0
    assert_same_rows(read_rows(folder / "scores.csv"), read_rows(released / scores.name))
    without = STABILITY if name == "unfinished" else []
    assert_same_rows(read_rows(folder / "counts.csv"), read_rows(released / "counts.csv"), without)
    for sheet in ("review.csv", "corrections.csv", "features.csv"):
        if (released / sheet).exists():
            assert_same_rows(read_rows(folder / sheet), read_rows(released / sheet))


@each_release
def test_a_released_review_sheet_can_still_be_filled_in(copy):
    review = pd.read_csv("runs/finished/review.csv").assign(correction="no", initials="AB")
    review.to_csv("runs/finished/review.csv", index=False)
    assert command("score", "runs/finished") == 0
    scores = pd.read_csv("runs/finished/scores.csv").query("corrected")
    assert list(scores["id"]) == list(review["id"]) and set(scores["response"]) == {"no"}
    assert set(pd.read_csv("runs/finished/corrections.csv")["initials"]) == {"AB"}


@each_stored("runs/finished", "runs/packed", "runs/thinking", "runs/judged")
def test_a_released_run_can_be_packed(copy, name):
    assert command("score", f"runs/{name}", "--pack", "to-share") == 0
    assert Path("to-share/replies.jsonl.gz").is_file() and Path("to-share/scores.csv.gz").is_file()
    assert_loads_as_released("to-share", f"runs-{name}")


@each_release
def test_the_participants_keep_their_pseudonyms_and_who_is_included(copy):
    assert command("participants", "exports", "--out", "pay.csv") == 0
    # The releases wrote the reference in lower case, which is not how its participant saw it.
    found, released = (
        [
            row | {"status": row["status"] == "included", "sitting": row["sitting"].lower()}
            for row in read_rows(path)
        ]
        for path in ("pay.csv", "tables/participants.csv")
    )
    assert_same_rows(found, released)


@each_release
def test_a_seed_still_gives_the_same_items(copy):
    assert command("items", "--n", 8, "--seed", 5, "--out", "items.csv") == 0
    assert_same_rows(read_rows("items.csv"), read_rows("tables/items-8-5.csv"))
