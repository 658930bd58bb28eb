import math
import socket
import threading
from types import SimpleNamespace

import pytest
from support.scripted_server import Raw, completion, fault
from support.small_run import stored

from asktwice.respondents import faults
from asktwice.respondents.bodies import Fault
from asktwice.respondents.exchange import RunStopped
from asktwice.runs.reading import read_run

KEY = "sk-not-a-real-key-123456"


@pytest.mark.parametrize(
    "trouble",
    [
        fault(429, "Rate limit reached. Add a payment method under billing."),
        fault(429, "You exceeded your current quota. Please retry in 2s."),
        fault(500),
        fault(503),
        Raw("<html>Gateway</html>"),
        Raw({"choices": []}),
        completion("Ye", "error"),
        Raw({"error": {"message": "Provider returned error", "code": 502}}),
        Raw('{"choices": [{"message": {"content": "Ye', headers={"Content-Length": 500}),
    ],
)
def test_passing_faults_are_retried(ask, server, trouble):
    server.script = lambda call: trouble if call.number in (1, 2, 5) else "Yes"
    assert [record["text"] for record in stored(ask(limit=1))] == ["Yes"] * 6
    assert len(server.calls) == 9


def test_a_time_out_is_retried(ask, server):
    over = threading.Event()
    server.script = lambda call: "late" if call.number == 1 and over.wait(30) else "Yes"
    texts = [record["text"] for record in stored(ask(limit=1, timeout=0.5))]
    over.set()
    assert texts == ["Yes"] * 6


def test_the_time_out_bounds_a_try_that_trickles(ask, server):
    over = threading.Event()
    endless = Raw(completion("late").body, until=over)
    server.script = lambda call: endless if "Dev" in call.prompt else "Yes"
    try:
        with pytest.raises(RunStopped, match=r"no whole reply in 0\.4 seconds"):
            ask(limit=2, timeout=0.4, retries=0)
    finally:
        over.set()


def pause(attempt, body="", header=""):
    outcome = SimpleNamespace(exception=lambda: Fault.of(429, body, header))
    return faults.patience(SimpleNamespace(attempt_number=attempt, outcome=outcome))


def test_pauses_double_and_honour_retry_after():
    assert 0.3 < pause(1) < 0.7 < pause(2) < 1.3 < pause(3) < pause(99) <= 75
    assert pause(1, header="17") == 17
    assert pause(1, header="Fri, 01 Jan 2100 00:00:00 GMT") == 600
    assert pause(1, header="soon") < 0.7


@pytest.mark.parametrize(
    ("body", "seconds"),
    [
        ('[{"error": {"message": "limit: 10, model: m\\nPlease retry in 45.25s."}}]', 45.25),
        ('[{"error": {"message": "Slow down", "details": [{"retryDelay": "31s"}]}}]', 31),
        ('{"error": {"message": "Please try again in 1m12.5s. Need more tokens?"}}', 72.5),
        ('{"error": {"message": "Please try again in 900ms."}}', 0.9),
        ('{"error": {"message": "Please retry after 26 seconds."}}', 26),
    ],
)
def test_a_delay_in_the_body_is_honoured(body, seconds):
    assert pause(1, body) == pytest.approx(seconds)


@pytest.mark.parametrize(
    ("trouble", "advice"),
    [
        (fault(401, f"Incorrect API key provided: {KEY}"), "OPENAI_API_KEY"),
        (fault(404, "The model does not exist", "model_not_found"), "does not know the model simulated"),
        (fault(400, "simulated is not a valid model ID"), "does not know the model"),
        (fault(429, "You exceeded your current quota", "insufficient_quota"), "no quota"),
        (fault(402, "Pay up"), "no quota"),
        (fault(400, "Unsupported value: 'temperature' does not support 0.7"), "temperature=None"),
        (fault(400, f"Odd max_tokens\nin the request of {KEY}"), "Odd max_tokens in the request"),
    ],
)
def test_a_mistake_costs_one_request_and_gets_one_line(ask, server, monkeypatch, trouble, advice):
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    server.script = lambda call: trouble
    with pytest.raises(RunStopped, match=advice) as stopped:
        ask()
    assert len(server.calls) == 1
    assert "\n" not in str(stopped.value) and KEY not in str(stopped.value)


def test_an_address_where_nothing_listens(ask):
    with socket.socket() as unused, pytest.raises(RunStopped, match="Cannot connect"):
        unused.bind(("127.0.0.1", 0))
        ask(base_url=f"http://127.0.0.1:{unused.getsockname()[1]}/v1")


def test_secrets_are_sent_but_never_stored_or_printed(ask, server, monkeypatch, tmp_path, capsys):
    monkeypatch.setenv("OPENAI_API_KEY", KEY + "\n")
    server.script = lambda call: fault(500, f"{KEY} and hunter22 failed") if call.number == 2 else "Yes"
    with pytest.raises(RunStopped) as stopped:
        ask(limit=1, retries=0, base_url=server.url + "?token=hunter22")
    assert server.calls[0].headers["Authorization"] == f"Bearer {KEY}"
    assert server.calls[0].path == "/v1/chat/completions?token=hunter22"
    seen = [path.read_text() for path in (tmp_path / "run").iterdir()]
    everything = "".join([*seen, *capsys.readouterr(), str(stopped.value)])
    assert "[secret]" in everything and KEY not in everything and "hunter22" not in everything


def test_a_failed_request_is_never_an_answer_and_is_asked_again(ask, server, tmp_path):
    server.script = lambda call: fault(400, "No way", "content_filter") if "Dev" in call.prompt else "Yes"
    with pytest.raises(RunStopped, match="6 of 24 requests failed"):
        ask()
    partial = read_run(tmp_path / "run")
    assert set(partial.trials["item"]) == {"a", "c", "d"}
    assert "6 comprehension requests failed" in " ".join(partial.notes)
    server.script = lambda call: "No"
    assert len(read_run(ask()).trials) == 24
    assert len(server.calls) == 30


def test_a_server_that_stays_down_stops_the_run(ask, server):
    server.script = lambda call: fault(500)
    with pytest.raises(RunStopped, match="8 requests in a row"):
        ask(retries=1, concurrency=1)
    assert len(server.calls) == 16


def test_replies_in_flight_are_kept_when_the_quota_ends(ask, server, tmp_path):
    together = threading.Barrier(4, timeout=30)

    def script(call):
        if 2 <= call.number <= 5:
            together.wait()  # It opens only if four requests are in flight at once.
        return fault(429, "None left", "insufficient_quota") if call.number >= 5 else "Yes"

    server.script = script
    with pytest.raises(RunStopped, match="no quota"):
        ask(concurrency=4)
    assert [record["text"] for record in stored(tmp_path / "run")] == ["Yes"] * 4


def test_a_reasoning_model(ask, server):
    def script(call):
        if "max_tokens" in call.body:
            return fault(400, "Unsupported parameter: 'max_tokens'. Use 'max_completion_tokens' instead.")
        return completion([{"type": "text", "text": "Yes"}], reasoning_content="No, wait.")

    server.script = script
    folder = ask(limit=1, temperature=None, max_tokens=4000, extra={"reasoning_effort": "low"})
    sent = {"max_completion_tokens": 4000, "reasoning_effort": "low"}
    assert {k: v for k, v in server.calls[-1].body.items() if k not in ("model", "messages")} == sent
    assert all(record["sent"] == sent and record["reasoning"] == "No, wait." for record in stored(folder))
    assert set(read_run(folder).trials["response"]) == {"yes"}


@pytest.mark.parametrize("content", [None, "<think>Let me see", "Let me see who"])
def test_it_stops_early_when_the_first_replies_are_cut_off(ask, server, content):
    server.script = lambda call: completion(content, "length")
    with pytest.raises(RunStopped, match="`max_tokens`"):
        ask()
    assert len(server.calls) == 12
    trials = read_run(ask()).trials
    assert list(trials["response"]) == ["cut off"] * 24 and trials["accuracy"].isna().all()


def test_an_answer_before_the_cap_is_no_reason_to_stop(ask, server):
    server.script = lambda call: completion("Yes, because", "length")
    assert list(read_run(ask()).trials["response"]) == ["yes"] * 24


@pytest.mark.parametrize(
    ("reply", "response"),
    [
        (completion(None), "empty"),
        (completion("</think>"), "empty"),
        (completion(None, refusal="Not this one."), "refused"),
        (completion("", "content_filter"), "refused"),
        (completion("\ud83d\x00 hm"), "undecided"),
    ],
)
def test_a_200_without_an_answer(ask, server, reply, response):
    server.script = lambda call: reply
    assert set(read_run(ask(limit=1)).trials["response"]) == {response}


def test_forced_choice_adds_up_spellings_and_is_reported_apart(ask, server):
    logprobs = {"Well": -0.1, "No": -2.0, "Yes": -2.5, " yes": -2.5}
    server.script = lambda call: completion("Well", "length", logprobs=logprobs)
    folder = ask(forced_choice=True, temperature=0, limit=1)
    assert stored(folder)[0]["logprobs"] == pytest.approx({"No": -2.0, "Yes": -2.5 + math.log(2)})
    trials = read_run(folder).trials
    assert set(zip(trials["respondent"], trials["response"], strict=True)) == {
        ("simulated (forced choice)", "yes")
    }
    sampled = read_run(ask(forced_choice=True, out="sampled")).trials
    assert set(sampled["response"]) == {"yes", "no"}


def test_forced_choice_does_not_guess(ask, server):
    server.script = lambda call: completion("Well", logprobs={"Well": -0.1})
    assert set(read_run(ask(forced_choice=True, limit=1)).trials["response"]) == {"undecided"}
    server.script = lambda call: "Yes"
    with pytest.raises(RunStopped, match="no log-probabilities"):
        ask(forced_choice=True, out="other")


def test_a_server_without_embeddings(ask, server, capsys):
    server.script = lambda call: fault(404) if "input" in call.body else "4"
    with pytest.raises(RunStopped, match="no embeddings"):
        ask("vectors")
    assert [one.task for one in read_run(ask("ratings,vectors")).judgements] == ["ratings"]
    assert "Leaving out vectors" in capsys.readouterr().err
