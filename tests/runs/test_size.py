"""A design's size is known without planning it: too large a one is refused, and a finished one is not planned again."""

import json

import pandas as pd
import pytest

import asktwice
from asktwice.cli import main
from asktwice.errors import InputError
from asktwice.runs import plan, store
from asktwice.runs.materials import materials_of
from asktwice.tasks.registry import TASKS

MANY = pd.DataFrame({"concept": [f"thing {number}" for number in range(3000)]})
FEATURES = pd.DataFrame({"feature": [f"have part {number}" for number in range(2000)]})
WORDINGS = pd.DataFrame({"paraphrase": ["a", "b"], "template": ["{prompt}", "Say: {prompt}"]})


def never(prompt):
    raise AssertionError("Nothing should be asked.")


@pytest.mark.parametrize("limit", [None, 2])
@pytest.mark.parametrize(
    ("tasks", "options"),
    [
        ("all", {}),
        ("comprehension", {"repetitions": 2, "settings": "one-word", "paraphrases": WORDINGS}),
        ("triplets,odd-one-out", {"triplets": 3, "both_orders": True, "repetitions": 2}),
        ("odd-one-out", {}),
        ("verification", {"features_from": FEATURES.head(3), "repetitions": 2}),
        (
            "ratings,verification",
            {"concepts": "leuven:tool,reptile", "top_features": 2, "max_requests": 1},
        ),
    ],
)
def test_the_size_is_the_number_of_questions(ask, tasks, options, limit):
    folder = ask(tasks, limit=1, **options)
    manifest, records = store.read_manifest(folder), store.read_records(folder)
    for task in map(TASKS.get, manifest["tasks"]):
        materials = materials_of(folder, manifest, records, task)
        drawn_whole = task.name in ("comprehension", "triplets", "triplets-cot")
        questions = plan.questions(manifest, task, materials, None if drawn_whole else limit)
        assert plan.size(manifest, task, materials, limit) == len(questions) > 0, task.name


@pytest.mark.parametrize(
    ("options", "total"),
    [
        ({"repetitions": 10**9}, 40 * 2 * 10**9),
        ({"repetitions": 10**9, "limit": 1, "max_requests": 5, "dry_run": True}, 40 * 2 * 10**9),
        ({"repetitions": 40_000, "paraphrases": WORDINGS}, 40 * 2 * 40_000 * 2),
        ({"tasks": "triplets", "concepts": MANY, "triplets": 10**9}, 10**9),
        ({"tasks": "odd-one-out", "concepts": MANY, "triplets": 10**12}, 3000 * 2999 * 2998 // 6),
        ({"tasks": "ratings", "concepts": MANY}, 3000 * 2999),
        ({"tasks": "verification", "concepts": MANY, "features_from": FEATURES}, 3000 * 2000),
        ({"tasks": "features", "repetitions": 10**9}, 30 * 5 + 30 * 10**9),
        ({"tasks": "ratings,ratings-cot", "repetitions": 4000}, 2 * 870 * 4000),
    ],
)
def test_too_large_a_design_is_refused_before_anything_is_written(tmp_path, options, total):
    with pytest.raises(InputError, match=f"has {total:,} requests, and a run may have 5,000,000"):
        asktwice.run(never, tmp_path / "run", **options)
    assert list(tmp_path.iterdir()) == []


def test_the_command_refuses_before_it_looks_for_the_model(tmp_path, capsys):
    assert main(["run", "no/such-model", "--out", str(tmp_path / "run"), "--repetitions", "1000000000"]) == 1
    assert "Make comprehension smaller (--items, --repetitions" in capsys.readouterr().err


def test_a_run_that_began_above_the_limit_still_resumes(ask, server, monkeypatch):
    ask(max_requests=5)
    monkeypatch.setattr(plan, "MOST_REQUESTS", 10)
    assert len(asktwice.load(ask()).trials) == len(server.calls) == 24
    with pytest.raises(InputError, match="has 24 requests"):
        ask(out="another")


def test_features_are_counted_again_once_they_are_listed(ask, server, monkeypatch):
    monkeypatch.setattr(plan, "MOST_REQUESTS", 4 * 5 + 4 * 10)
    server.script = lambda call: "- Has fur\n- Has a tail"
    with pytest.raises(InputError, match="has 80 requests"):
        ask("features", repetitions=10)
    assert len(server.calls) == 4 * 5


def test_a_finished_run_is_read_once_and_not_planned_and_a_correction_still_counts(ask, server, monkeypatch):
    server.script = lambda call: "Hmm"
    folder, reads, read_records = ask(), [], store.read_records
    pd.read_csv(folder / "review.csv").head(1).assign(correction="no").to_csv(
        folder / "review.csv", index=False
    )
    monkeypatch.setattr(store, "read_records", lambda folder: reads.append(folder) or read_records(folder))
    monkeypatch.setattr("asktwice.tasks.comprehension.schedule", None)
    ask()
    assert len(reads) == 1 and len(server.calls) == 24
    assert pd.read_csv(folder / "scores.csv").query("corrected")["response"].tolist() == ["no"]


def test_a_deleted_reply_or_a_replaced_feature_is_asked_again(ask, server):
    server.script = lambda call: "- Has fur" if "List all" in call.prompt else "Yes"
    folder = ask("features,ratings")
    lines = (folder / "replies.jsonl").read_text().splitlines(keepends=True)
    lines.remove(next(line for line in lines if json.loads(line)["task"] == "ratings"))
    (folder / "replies.jsonl").write_text("".join(lines))
    (folder / "features.csv").write_text(
        (folder / "features.csv").read_text().replace("have fur", "can swim")
    )
    server.calls.clear()
    ask("features,ratings")
    assert sorted("swim" in call.prompt for call in server.calls) == [False] + [True] * 4


def test_replies_that_arrive_before_the_lock_is_taken_are_not_asked_again(ask, server, monkeypatch):
    ask(limit=1)
    sole_writer = store.sole_writer

    def after_another_process(folder):
        monkeypatch.setattr(store, "sole_writer", sole_writer)
        ask()
        return sole_writer(folder)

    monkeypatch.setattr(store, "sole_writer", after_another_process)
    ask()
    assert len(server.calls) == 24
