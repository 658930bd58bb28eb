"""The scorer against model-labelled replies. `pytest -s` prints the table of those that it was not tuned on.

Do not tune the scorer on the held-out ones. If you do, label a new sample: docs/scoring.md says how this one was drawn.
"""

from pathlib import Path

import pandas as pd
import pytest

from asktwice.data import paths
from asktwice.runs import store
from asktwice.runs.replies import Scorer
from asktwice.tasks.parts.reading import UNREAD

HERE = Path(__file__).parent


@pytest.fixture(scope="module")
def labelled():
    """Each labelled reply, with its kind and the scorer's response."""
    rows = []
    for run, some in pd.read_csv(HERE / "model_labelled_replies.csv", dtype=str).groupby("run"):
        folder = paths.bundled_runs() / run
        records, scorer = store.read_records(folder), Scorer(store.read_manifest(folder))
        for one in some.to_dict("records"):
            record = records[one["id"]]
            kind = record["trial"].get("setting") or record["task"].removesuffix("-cot")
            rows.append(one | {"kind": kind, "response": scorer.read(record).response})
    return pd.DataFrame(rows)


def test_agreement_has_a_floor_and_no_answer_is_read_as_another(labelled):
    agreed = labelled["response"] == labelled["label"]
    assert agreed.groupby(labelled["sample"]).mean().min() >= 0.9
    assert agreed.groupby(labelled["kind"]).mean().min() >= 0.85
    assert agreed[~labelled["response"].isin(UNREAD) & ~labelled["label"].isin(UNREAD)].all()


def test_the_documented_agreement_is_the_scorers(labelled):
    held_out = labelled[labelled["sample"] == "held out"]
    agreed, read = held_out["response"] == held_out["label"], ~held_out["response"].isin(UNREAD)
    missed = ~held_out["label"].isin(UNREAD) & ~read
    counts = {"all": 1, "agreed": agreed, "missed": missed, "invented": ~agreed & read}
    table = pd.DataFrame(counts | {"other": ~agreed & ~read & ~missed}).groupby(held_out["kind"]).sum()
    table.loc["all"] = table.sum()
    lines = [f"| {' | '.join(map(str, row))} |" for row in table.itertuples()]
    print("", *lines, sep="\n")
    documented = (HERE.parents[1] / "docs/scoring.md").read_text(encoding="utf-8").splitlines()
    assert table.loc["all", "all"] >= 200
    assert [line for line in lines if line not in documented] == []
