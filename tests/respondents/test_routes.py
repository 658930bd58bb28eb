"""What a server is sent so that the route does not decide the result, and what is said where it still may."""

import json
import math
import shlex
import threading

import pytest
from support import simulated_services as services
from support.scripted_server import Raw, completion, fault, scripted_server, text_completion
from support.simulated_services import reply
from support.small_run import stored

import asktwice
from asktwice.errors import naming_flags
from asktwice.respondents.exchange import RunStopped
from asktwice.runs.reading import read_run
from asktwice.runs.thinking_switch import how_to_switch_off

STANDARD = {"top_p": 1, "presence_penalty": 0, "frequency_penalty": 0}
EVERY = STANDARD | {"top_k": 0, "min_p": 0, "repetition_penalty": 1, "repeat_penalty": 1}
OFF = {"template_args": {"enable_thinking": False}}
OLLAMA = {"system_fingerprint": "fp_ollama"}


def manifest(folder):
    return json.loads((folder / "manifest.json").read_text())


def sampling(body):
    return {name: value for name, value in body.items() if name in EVERY}


def notes(folder):
    return " ".join(read_run(folder).notes)


def facts(folder):
    return dict(read_run(folder).provenance[["property", "value"]].to_numpy())


def as_format_1(folder):
    earlier = {name: value for name, value in manifest(folder).items() if name != "sampling"}
    (folder / "manifest.json").write_text(json.dumps(earlier | {"format": 1}))


@pytest.mark.parametrize(
    ("script", "taken"),
    [
        (lambda call: "Yes", EVERY),
        (services.sglang, EVERY | {"top_k": -1}),
        (services.anthropic, {name: value for name, value in EVERY.items() if name != "top_p"}),
        (services.gemini, {"top_p": 1}),
        (services.gpt5, {}),
        (services.bare, {}),
        *(
            (getattr(services, name), STANDARD)
            for name in ("openai", "groq", "mistral", "transformers", "terse", "listing", "proxy", "router")
        ),
    ],
)
def test_a_run_sends_all_that_the_server_takes_and_resumes_with_the_same(ask, server, script, taken):
    server.script = script
    folder = ask(max_requests=3, retries=0)
    refused = sorted(EVERY.keys() - taken.keys())
    entry = manifest(folder)["sampling"]
    assert (entry["sent"], sorted(entry["refused"]), manifest(folder)["format"]) == (taken, refused, 2)
    assert ("unknown whether the server truncated" in notes(folder)) == bool(refused)

    server.script = lambda call: "Yes"  # It would now take anything.
    server.calls.clear()
    ask(limit=1)
    assert server.calls and all(sampling(call.body) == taken for call in server.calls)
    assert all(sampling(record["sent"]) == taken for record in stored(folder))


def test_a_passing_fault_costs_no_field(ask, server):
    server.script = lambda call: fault(400, "Provider returned error") if call.number == 1 else "Yes"
    assert manifest(ask(max_requests=2))["sampling"] == {"sent": EVERY, "refused": []}


def test_a_reply_that_a_filter_stopped_before_its_answer_is_a_refusal(ask, server):
    texts = ["Looking at the passage, Ada", "Yes, because"]
    server.script = lambda call: reply(texts[call.number % 2], "content_filter")
    assert set(read_run(ask()).trials["response"]) == {"refused", "yes"}


def test_the_switch_can_be_pasted_into_a_shell():
    with naming_flags():
        advice = how_to_switch_off({"backend": "server"}, [OLLAMA])
    assert shlex.split(advice) == ["give", "--extra", '{"reasoning_effort": "none"}']


def test_the_users_fields_win_and_null_leaves_one_to_the_server(ask, server):
    folder = ask(limit=1, extra={"top_p": 0.9, "top_k": None})
    wanted = {name: value for name, value in EVERY.items() if name != "top_k"} | {"top_p": 0.9}
    assert [sampling(call.body) for call in server.calls] == [wanted] * 6
    assert "top_p=0.9, min_p=0.0" in facts(folder)["sampling"] and "did not set top_k," in notes(folder)


def test_a_field_of_the_users_is_never_dropped(ask, server):
    server.script = services.openai
    with pytest.raises(RunStopped, match="supplied: top_k"):
        ask(extra={"top_k": 5})
    assert [call.body["top_k"] for call in server.calls] == [5, 5]


def test_a_resumed_run_stops_rather_than_change_its_sampling(ask, server):
    folder = ask(max_requests=2)
    server.script = services.groq
    with pytest.raises(RunStopped, match="now refuses min_p"):
        ask()
    assert len(server.calls) == 3 and manifest(folder)["sampling"]["sent"] == EVERY


def test_a_provider_that_refuses_later_on_fails_its_request(ask, server, tmp_path):
    server.script = lambda call: services.groq(call) if call.number == 3 else "Yes"
    with pytest.raises(RunStopped, match="1 of 6 requests failed"):
        ask(limit=1)
    assert [sampling(call.body) for call in server.calls] == [EVERY] * 6


def test_a_refusal_for_another_reason_costs_no_field(ask, server, tmp_path):
    server.script = lambda call: fault(400, f"Flagged: {call.body}") if "Jo fed" in call.prompt else "Yes"
    with pytest.raises(RunStopped, match="6 of 24 requests failed"):
        ask()
    assert "Jo fed" in server.calls[0].prompt and sampling(server.calls[2].body) == {}
    assert manifest(tmp_path / "run")["sampling"] == {"sent": EVERY, "refused": []}


def test_a_rate_limit_does_not_undo_what_was_learnt(ask, server):
    server.script = lambda call: fault(429) if call.number % 2 else services.groq(call)
    assert manifest(ask(max_requests=1))["sampling"]["sent"] == STANDARD and len(server.calls) == 10


def test_vectors_settle_nothing_and_the_first_text_goes_alone(ask, server):
    ask("vectors")
    assert not any(sampling(call.body) for call in server.calls)
    second, overlapped = threading.Event(), []

    def script(call):
        if call.number == 1:
            return fault(400, "Flagged")
        if call.number == 2:
            overlapped.append(second.wait(0.3))
        second.set()
        return services.openai(call)

    server.calls.clear()
    server.script = script
    with pytest.raises(RunStopped, match="1 of 6"):
        ask(limit=1)
    assert overlapped == [False] and len(server.calls) == 7


def test_without_a_temperature_sampling_is_the_servers(ask, server):
    folder = ask(limit=1, temperature=None)
    assert not any(sampling(call.body) for call in server.calls)
    assert "left to the server" in facts(folder)["sampling"] and "truncated" in notes(folder)


def test_greedy_decoding_is_sent_no_penalty_and_needs_no_warning(ask, server):
    server.script = services.openai
    folder = ask(limit=1, temperature=0)
    assert sampling(server.calls[-1].body) == STANDARD and "truncated" not in notes(folder)


def test_a_run_of_format_1_stays_one_and_is_reported_as_it_was_asked(ask, server):
    server.script = services.bare
    as_format_1(ask(max_requests=1))
    server.script = lambda call: "4"
    server.calls.clear()
    folder = ask("ratings", limit=1, temperature=1)
    assert not any(sampling(call.body) for call in server.calls) and manifest(folder)["format"] == 1
    assert "did not set top_p, top_k, min_p" in notes(folder)
    assert facts(folder)["sampling"].startswith("Truncation and penalties were left to the server.")


def test_ollama_is_known_to_ignore_what_it_takes(ask, server):
    server.script = lambda call: reply(top=OLLAMA)
    folder = ask(limit=1, completions=True)
    assert "Ollama ignores a request's top_k" in notes(folder) and "chat template even" in notes(folder)
    assert "from the model and not from a request" in facts(folder)["sampling"]


def test_the_report_and_the_method_say_what_was_sent_and_who_answered(ask, server, tmp_path):
    def script(call):
        route = {
            "provider": "Alpha" if call.number % 4 else "<Beta>",
            "system_fingerprint": f"fp{call.number % 2}",
        }
        return reply(top=route) if services.openai(call) == "Yes" else services.openai(call)

    server.script = script
    folder = ask()
    assert {record["provider"] for record in stored(folder)} == {"Alpha", "<Beta>"}
    assert "2 providers (Alpha: 18, <Beta>: 6)" in notes(folder) and '"only": ["Alpha"]' in notes(folder)
    assert "2 system fingerprints (fp0: 12, fp1: 12)" in notes(folder) and "require_parameters" in notes(
        folder
    )
    asktwice.report([folder], tmp_path / "report")
    (page,) = (tmp_path / "report").glob("*.html")
    method = (tmp_path / "report/methods.md").read_text().replace("\\", "")
    for text in (page.read_text(), method):
        assert "sent with top_p=1.0" in text and "refused top_k, min_p" in text and "are unknown" in text
        assert "Alpha: 18" in text
    assert "<Beta>" not in page.read_text()


def test_one_provider_is_recorded_without_a_warning(ask, server):
    server.script = lambda call: reply(
        f"Yes {call.number}", top={"provider": "Alpha", "system_fingerprint": "fp"}
    )
    folder = ask(limit=1, extra={"provider": {"require_parameters": True}})
    assert (facts(folder)["provider"], facts(folder)["system fingerprint"], notes(folder)) == (
        "Alpha",
        "fp",
        "",
    )


@pytest.mark.parametrize(
    ("top", "given", "argument", "switch"),
    [
        (OLLAMA, OFF, "extra", {"reasoning_effort": "none"}),
        (OLLAMA, {"extra": {"think": False}}, "extra", {"reasoning_effort": "none"}),
        ({"provider": "Alpha"}, OFF, "extra", {"reasoning": {"effort": "none"}}),
        ({"system_fingerprint": "b9222-abc"}, {"system": "/no_think"}, "template_args", {"enable_thinking": False}),
        ({"system_fingerprint": "vllm-0.21.0"}, {"extra": {"thinking": {"type": "disabled"}}}, "template_args",
         {"enable_thinking": False}),
    ],
)  # fmt: skip
def test_a_first_reply_that_thinks_stops_the_run_with_the_servers_switch(
    ask, server, top, given, argument, switch
):
    def script(call):
        fields = call.body if argument == "extra" else call.body.get("chat_template_kwargs", {})
        return reply(top=top, reasoning=None if switch.items() <= fields.items() else "Let me see.")

    server.script = script
    with pytest.raises(RunStopped, match="thinking was to be off") as stopped:
        ask(**given)
    assert f"give `{argument}` {json.dumps(switch)}. " in str(stopped.value) and len(server.calls) == 1
    assert "switched off" not in notes(ask(out="advised", limit=1, **{argument: switch}))


@pytest.mark.parametrize(
    "thought",
    [
        reply("<think>Let me see who did.</think>Yes"),
        reply("<think>Hmm.</think>Yes"),
        reply("<think>Let me see who", "length"),
        reply("", "length", reasoning="Let me see who"),
        reply(top={"usage": {"completion_tokens_details": {"reasoning_tokens": 64}}}),
        reply(top={"usage": {"prompt_tokens": 9, "completion_tokens": 2, "total_tokens": 411}}),
    ],
)
def test_a_thought_among_the_first_replies_stops_the_run_once(ask, server, tmp_path, thought):
    server.script = lambda call: thought if call.number in (5, 14) else "Yes"
    with pytest.raises(
        RunStopped, match=r"1 of the first 12 replies.* for Ollama.* for OpenRouter"
    ) as stopped:
        ask(**OFF)
    assert len(server.calls) == len(stored(tmp_path / "run")) == 12 and "vLLM" not in str(stopped.value)
    assert "switched off, yet 2 of 24" in notes(ask(**OFF))


@pytest.mark.parametrize(
    "answer",
    [reply("<think>\n\n</think>\nYes"), reply(reasoning="\n\n"), reply(None, reasoning_content="Yes")],
)
def test_an_empty_thought_and_a_misfiled_answer_are_not_thinking(ask, server, answer):
    server.script = lambda call: answer
    assert "switched off" not in notes(ask(limit=1, **OFF))


def test_a_switch_that_was_given_is_not_advised_again(ask, server):
    server.script = lambda call: reply(top=OLLAMA, reasoning="Let me see.")
    with pytest.raises(RunStopped, match="the model's own switch"):
        ask(extra={"reasoning_effort": "none"})
    assert "switched off, yet 24 of 24" in notes(ask(extra={"reasoning_effort": "none"}))


@pytest.mark.parametrize(
    ("address", "switch"),
    [
        ("https://api.openai.com/v1", '{"reasoning_effort": "none"}'),
        ("https://generativelanguage.googleapis.com/v1beta/openai", '{"reasoning_effort": "none"}'),
        ("https://api.deepseek.com", '{"thinking": {"type": "disabled"}}'),
    ],
)
def test_a_hosted_service_is_known_by_its_address(address, switch):
    assert how_to_switch_off({"backend": "server", "base_url": address}, []) == f"give `extra` {switch}"


def test_forced_choice_names_the_servers_switch_too(ask, server):
    server.script = lambda call: reply("", "length", top=OLLAMA, logprobs={"<think>": 0.0, "Yes": -20.0})
    with pytest.raises(RunStopped, match=r'thinks first, give `extra` {"reasoning_effort": "none"}'):
        ask(forced_choice=True)


def spaced_digits(space):
    def script(call):
        chances = {"5": 0.5, "2": 0.25} if call.prompt.endswith(" ") else {space: 0.8, "\n": 0.1, "2": 0.01}
        logprobs = {token: math.log(chance) for token, chance in chances.items()}
        return text_completion(next(iter(chances)), "length", logprobs=logprobs)

    return script


@pytest.mark.parametrize("space", [" ", "Ġ", "▁"])
def test_forced_choice_reads_past_a_first_token_that_is_a_space(ask, server, space):
    server.script = spaced_digits(space)
    first, _ = stored(ask("ratings", completions=True, forced_choice=True, limit=1))
    assert first["logprobs"] == pytest.approx({"5": math.log(0.8 * 0.5), "2": math.log(0.01 + 0.8 * 0.25)})
    assert (first["text"], first["option_probability"], first["prompt_tokens"]) == ("5", 0.61, 20)


@pytest.mark.parametrize(
    ("task", "tokens", "read"),
    [
        ("comprehension", {" Yes": -1.0, " No": -2.0, " ": -3.0}, {"Yes": -1.0, "No": -2.0}),
        ("ratings", {"\n": -1.0}, {}),
    ],
)
def test_an_unlikely_space_costs_no_second_request(ask, server, task, tokens, read):
    server.script = lambda call: text_completion(next(iter(tokens)), logprobs=tokens)
    records = stored(ask(task, completions=True, forced_choice=True, max_requests=2))
    assert [record["logprobs"] for record in records] == [read] * len(server.calls)


def test_a_forced_choice_of_format_1_still_reads_one_token(ask, server):
    server.script = spaced_digits(" ")
    options = {"completions": True, "forced_choice": True, "limit": 1}
    as_format_1(ask("ratings", max_requests=1, **options))
    assert stored(ask("ratings", **options))[1]["logprobs"].keys() == {"2"} and len(server.calls) == 3


@pytest.mark.parametrize("forced_choice", [False, True])
@pytest.mark.parametrize("message", [{}, {"message": {"role": "assistant"}}])
def test_a_reply_that_gemini_filtered_is_a_refusal(ask, server, message, forced_choice):
    choice = {"index": 0, "finish_reason": "content_filter: PROHIBITED_CONTENT", **message}
    server.script = lambda call: Raw({"choices": [choice]})
    folder = ask(limit=1, forced_choice=forced_choice)
    assert list(read_run(folder).trials["response"]) == ["refused"] * len(server.calls)
    assert stored(folder)[0]["finish"] == choice["finish_reason"]


def test_gpt5s_400_is_a_reply_that_was_cut_off(ask, server):
    cut = fault(400, "Could not finish the message because max_tokens or model output limit was reached.")
    server.script = lambda call: cut
    with pytest.raises(RunStopped, match="12 of the first 12 replies were cut off"):
        ask()
    server.script = lambda call: completion("Yes")
    assert read_run(ask()).trials["response"].value_counts().to_dict() == {"cut off": 12, "yes": 12}


@pytest.mark.parametrize(
    "words",
    [
        "'max_tokens' or 'max_completion_tokens' is too large: 8000. This model's maximum context length is 4096.",
        "max_tokens is too large: 8000. This model supports at most 4096 completion tokens.",
    ],
)
def test_a_cap_that_is_too_high_is_the_users_to_lower(ask, server, words):
    server.script = lambda call: fault(400, words) if call.body["max_tokens"] > 4096 else "Yes"
    with pytest.raises(RunStopped, match="Give a lower `max_tokens`"):
        ask(max_tokens=8000)
    assert len(server.calls) == 1 and len(stored(ask(limit=1, max_tokens=4000))) == 6


def test_extra_headers_are_asked_for_and_sent_but_never_stored_or_printed(
    ask, server, monkeypatch, tmp_path, capsys
):
    def script(call):
        if "Anthropic-Workspace-Id" not in call.headers:
            return fault(
                400,
                "This API key is not scoped, so this request must include the anthropic-workspace-id header",
            )
        return fault(500, f"Failed for {call.headers}, or pa55") if call.number == 3 else "Yes"

    server.script = script
    with pytest.raises(RunStopped, match="Set OPENAI_CUSTOM_HEADERS"):
        ask()
    monkeypatch.setenv(
        "OPENAI_CUSTOM_HEADERS", "anthropic-workspace-id: wrk_01:Sim\r\n\nauthorization:Basic pa55\n"
    )
    ask(dry_run=True)
    with pytest.raises(RunStopped, match="1 of 6") as stopped:
        ask(limit=1, retries=0)
    sent = {name.lower(): value for name, value in server.calls[1].headers.items()}
    assert (sent["anthropic-workspace-id"], sent["authorization"]) == ("wrk_01:Sim", "Basic pa55")
    seen = [path.read_text() for path in (tmp_path / "run").iterdir()]
    everything = "".join([*seen, *capsys.readouterr(), str(stopped.value), str(facts(tmp_path / "run"))])
    assert "[secret]" in everything and "wrk_01" not in everything and "pa55" not in everything


@pytest.mark.parametrize(
    "line", ["hunter22", "X Key: hunter22", "X-Key: hunter22é", "X-Key: hunter22\rx", "hunter22:"]
)
def test_a_malformed_header_is_refused_without_being_shown(ask, server, monkeypatch, line):
    monkeypatch.setenv("OPENAI_CUSTOM_HEADERS", f"X-Fine: yes\n{line}")
    with pytest.raises(RunStopped, match="OPENAI_CUSTOM_HEADERS, line 2") as stopped:
        ask()
    assert "hunter22" not in str(stopped.value) and not server.calls


def test_extra_headers_follow_no_redirect(ask, server, monkeypatch):
    with scripted_server() as other:
        server.script = lambda call: Raw("", 307, {"Location": f"{other.url}/chat/completions"})
        ask(max_requests=1, out="plain")
        monkeypatch.setenv("OPENAI_CUSTOM_HEADERS", "X-Key: hunter22")
        with pytest.raises(RunStopped, match="HTTP 307"):
            ask()
    assert len(other.calls) == 1
