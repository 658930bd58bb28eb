import json
import signal
import subprocess
import sys
import threading

import pandas as pd
import pytest
from support.scripted_server import fault, scripted_server
from support.small_run import stored

from asktwice.errors import InputError
from asktwice.respondents.exchange import RunStopped
from asktwice.runs.reading import read_run
from asktwice.runs.scores import score


@pytest.mark.parametrize("how", [signal.SIGKILL, signal.SIGINT])
def test_a_killed_run_resumes_and_asks_again_only_what_was_in_flight(ask, server, items, tmp_path, how):
    stuck, over = threading.Event(), threading.Event()

    def script(call):
        if call.number == 18:
            stuck.set()
        if 15 <= call.number <= 18:
            over.wait(60)
        return f"Yes {call.number}"

    server.script = script
    folder = tmp_path / "run"
    command = ["run", "simulated", "--out", folder, "--base-url", server.url, "--items", items]
    # A shell ignores SIGINT in its background jobs, and their children would inherit that.
    start = "import signal; signal.signal(2, signal.default_int_handler); import asktwice.__main__"
    process = subprocess.Popen([sys.executable, "-c", start, *command, "--concurrency", "4"])
    try:
        assert stuck.wait(60)
        for second_writer in (ask, lambda: score(folder)):
            with pytest.raises(InputError, match="another asktwice process"):
                second_writer()
        process.send_signal(how)
        assert process.wait(30) == (130 if how == signal.SIGINT else -how)
    finally:
        process.kill()
        over.set()
    before = (folder / "replies.jsonl").read_bytes()
    assert len(read_run(folder).trials) == 14
    assert len(read_run(ask()).trials) == 24 == len(stored(folder))
    assert len(server.calls) == 24 + 4
    assert (folder / "replies.jsonl").read_bytes().startswith(before)


@pytest.mark.parametrize("lost", [1, 2, 40])
def test_a_half_written_line_is_asked_again(ask, server, lost):
    path = ask(limit=1) / "replies.jsonl"
    path.write_bytes(path.read_bytes()[:-lost])
    assert len(read_run(path.parent).trials) == 5
    assert len(stored(ask(limit=1))) == 6 and len(server.calls) == 7


@pytest.mark.parametrize(
    "change",
    [
        {"model": "another"},
        {"seed": 1},
        {"temperature": 1.0},
        {"max_tokens": 9},
        {"forced_choice": True},
        {"chat_length": 2},
        {"extra": {"top_p": 0.5}},
        {"prompts": {"open-length": "Well? {prompt}"}},
        {"items": None},
        {"base_url": None},
        {"system": "Be brief."},
        {"examples": pd.DataFrame({"prompt": ["Is snow white?"], "reply": ["Yes"]})},
        {"template_args": {"enable_thinking": False}},
        {"completions": True},
        {"repetitions": 5},
        {"settings": "one-word"},
    ],
)
def test_different_settings_are_refused(ask, server, change):
    folder = ask(max_requests=1)
    before = {path: path.read_bytes() for path in folder.iterdir()}
    with pytest.raises(InputError, match="different settings"):
        ask(**change)
    assert {path: path.read_bytes() for path in folder.iterdir()} == before and len(server.calls) == 1


def test_other_concepts_are_refused(ask, concepts):
    ask("ratings", limit=1)
    concepts.write_text("concept\nOtter\nWolf\nFork\n")
    with pytest.raises(InputError, match="different settings: concepts"):
        ask("triplets")


def test_a_restarted_server_may_have_another_port(ask):
    ask(max_requests=20)
    with scripted_server() as other:
        ask(base_url=other.url)
        assert len(other.calls) == 4


def test_a_typo_that_got_no_reply_can_be_corrected_in_place(ask, server):
    server.script = lambda call: "Yes" if call.body["model"] == "simulated" else fault(404)
    with pytest.raises(RunStopped):
        ask(model="simulted")
    assert set(read_run(ask(limit=1)).trials["respondent"]) == {"simulated"}


def test_a_run_keeps_its_name_until_given_another(ask):
    names = [read_run(ask(limit=1, name=name)).trials["respondent"][0] for name in ("first", None, "second")]
    assert names == ["first", "first", "second"]


def test_damage_and_newer_formats_are_named(ask):
    folder = ask(limit=1)
    (folder / "replies.jsonl").write_text("\n{]\n")
    with pytest.raises(InputError, match=r"replies.jsonl, line 2"):
        read_run(folder)
    for content, message in ((json.dumps({"format": 3}), "Upgrade"), ("[1]", "damaged"), ("{", "damaged")):
        (folder / "manifest.json").write_text(content)
        for use in (ask, lambda: read_run(folder)):
            with pytest.raises(InputError, match=message):
                use()
