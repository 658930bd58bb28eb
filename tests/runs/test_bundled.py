import gzip
import json
import re

import pandas as pd
import pytest

from asktwice.data import paths
from asktwice.papers.dentella.readers import paper_items
from asktwice.runs.reading import is_run, load_run, responses_of
from asktwice.tasks.parts.items import read_items

RUNS = sorted(filter(is_run, paths.bundled_runs().iterdir()))


def words(text):
    return " ".join(re.findall(r"\w+", text.lower()))


@pytest.mark.parametrize("folder", RUNS, ids=lambda folder: folder.name)
def test_a_bundled_run_is_finished_and_its_scores_are_current_without_any_download(folder, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr("asktwice.data.sources.fetch", None)
        patch.setattr("asktwice.tasks.parts.materials.paper_items", None)
        run = load_run(folder)
        responses = responses_of(run)
    assert len(run.readings) == sum(run.manifest["planned"].values())
    assert len(responses.trials) or responses.judgements
    stored = pd.read_csv(folder / "scores.csv.gz", dtype=str, keep_default_na=False)
    scored = [key for key, record in run.records.items() if record["task"] not in ("listing", "vectors")]
    current = [run.readings[key].response for key in scored]
    assert list(stored["response"]) == current, "Pack the run again: see data/raw/runs/README.md."


def test_no_bundled_run_holds_a_passage_of_the_paper():
    passages = [words(prompt.partition("In this context")[0]) for prompt in paper_items()["prompt"]]
    for folder in (one for one in RUNS if one.name.startswith(("comprehension-", "reasoning-", "reworded-"))):
        records = map(json.loads, gzip.decompress((folder / "replies.jsonl.gz").read_bytes()).splitlines())
        text = words(" ".join([(folder / "manifest.json").read_text(), *(one["text"] for one in records)]))
        assert not [passage for passage in passages if passage in text]


def test_the_fresh_runs_asked_the_bundled_items():
    expected = list(read_items(paths.raw() / "fresh_items.csv")["fingerprint"])
    manifests = [json.loads(path.read_text()) for path in paths.bundled_runs().glob("fresh-*/manifest.json")]
    assert manifests
    for manifest in manifests:
        assert [item["fingerprint"] for item in manifest["tasks"]["comprehension"]["items"]] == expected
