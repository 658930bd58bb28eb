"""The shortcuts that make a large run quick to score give what the long way gives."""

import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import asktwice
from asktwice.data import paths
from asktwice.runs import store
from asktwice.runs.replies import Scorer
from asktwice.tasks.english import replies
from asktwice.tasks.english.answers import answers_in, score_reply
from asktwice.tasks.english.restated import key_of


@pytest.mark.parametrize("run", ["finished", "thinking", "base", "forced"])
def test_a_reply_is_read_alike_whatever_was_read_before_it(run):
    folder = paths.project() / "tests/released/dc42daf/runs" / run
    manifest, stored = store.read_manifest(folder), list(store.answered(store.read_records(folder)).values())
    changes = [
        {},
        {"finish": "length"},
        {"refusal": "No."},
        {"logprobs": {}},
        {"text": "No. Or rather, yes."},
    ]
    changes += [{"text": "Hmm", "finish": finish} for finish in ("stop", "length")]
    records, scorer = [one | change for one in stored for change in changes], Scorer(manifest)
    assert repr([scorer.read(one) for one in records]) == repr(
        [Scorer(manifest).read(one) for one in records]
    )


@pytest.mark.parametrize("reply", ["Yes", "no", " No.\n", "yes."])
@pytest.mark.parametrize("cut_off", [False, True])
def test_a_bare_answer_is_what_the_rules_make_of_it(reply, cut_off):
    for prompt in asktwice.generate_items(8)["prompt"]:
        for setting in ("one-word", "open-length"):
            text, first_only = replies.plain_text(reply), setting == "one-word"
            found = score_reply(reply, "yes", setting=setting, prompt=prompt, cut_off=cut_off)
            assert {found.response} == answers_in(
                text, key_of(prompt), first_only=first_only, cut_off=cut_off
            )


@settings(derandomize=True, deadline=None, max_examples=60)
@given(st.text(st.characters(exclude_categories=[])), st.floats(), st.integers())
def test_a_stored_line_is_read_as_the_standard_library_reads_it(tmp_path_factory, text, real, whole):
    path = tmp_path_factory.getbasetemp() / "line.jsonl"
    path.write_bytes(
        store.as_lines([{"text": text + "\ud83d" * (whole % 2), "vector": [real, whole * 10**20]}])
    )
    assert repr(list(store.lines(path))) == repr([(1, json.loads(path.read_bytes()))])
