"""Scripted servers that word their faults, and shape their replies, as real services are reported to."""

import json
import math

import pandas as pd
import pytest
from support.scripted_server import Raw, completion, fault, text_completion
from support.small_run import CONCEPTS, stored

from asktwice.cli import main
from asktwice.errors import InputError
from asktwice.respondents.bodies import Fault
from asktwice.respondents.exchange import RunStopped
from asktwice.runs.reading import read_run
from asktwice.runs.scores import score

KEY = "sk-proj-SimKey0That1Opens2Nothing9876"
EXAMPLES = pd.DataFrame({"prompt": ["Is snow white?", "Is coal white?"], "reply": ["Yes", "No"]})
NO_TEMPLATE = (
    "As of transformers v4.44, default chat template is no longer allowed, so you must provide a chat template if "
    "the tokenizer does not define one."
)


def gemini(limit, period="Minute"):
    message = (
        "You exceeded your current quota, please check your plan and billing details. For more information on this "
        "error, head to: https://docs.example/gemini-api/docs/rate-limits. To monitor your current usage, head to: "
        "https://docs.example/rate-limit. \n* Quota exceeded for metric: generate_content_free_tier_requests, "
        f"limit: {limit}, model: simulated\nPlease retry in 0.01s."
    )
    details = [{"violations": [{"quotaId": f"GenerateRequestsPer{period}PerProjectPerModel-FreeTier"}]}]
    error = {"code": 429, "message": message, "status": "RESOURCE_EXHAUSTED", "details": details}
    return Raw([{"error": error}], 429)


def vllm(message, status=400):
    return Raw({"object": "error", "message": message, "type": "BadRequestError", "code": 400}, status)


def openrouter(code, message, status=None, **metadata):
    return Raw({"error": {"code": code, "message": message, "metadata": metadata}}, status or code)


@pytest.mark.parametrize(
    ("trouble", "advice", "words"),
    [
        (gemini(0), "no quota left for simulated", "limit: 0, model: simulated"),
        (gemini(250, "Day"), "no quota left for today", "limit: 250"),
        (Raw([{"error": {"code": 400, "message": "Please pass a valid API key"}}], 400), "refused the key",
         "(HTTP 400: Please pass a valid API key)"),
        (fault(401, "Incorrect API key provided: sk-proj-Sim*********9876."), "refused the key",
         "Incorrect API key provided: [secret])"),
        (fault(403, "Country, region, or territory not supported"), "forbade the first request", "territory"),
        (Raw("<html><style>p {}</style><h1>Access denied</h1></html>", 403), "forbade", "(HTTP 403: Access denied)"),
        (openrouter(403, "Key limit exceeded"), "no quota", "Key limit exceeded"),
        (openrouter(402, "Insufficient credits", 200), "no quota", "Insufficient credits"),
    ],
)  # fmt: skip
def test_a_stop_costs_one_request_and_quotes_the_server(ask, server, monkeypatch, trouble, advice, words):
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    server.script = lambda call: trouble
    with pytest.raises(RunStopped, match=advice) as stopped:
        ask()
    assert words in str(stopped.value) and "\n" not in str(stopped.value) and len(server.calls) == 1


@pytest.mark.parametrize(
    ("trouble", "words"),
    [
        (openrouter(400, "Provider returned error", raw='{"error": {"message": "seed is odd"}}'),
         "Provider returned error: seed is odd"),
        (Raw({"detail": [{"loc": ["body", "seed"], "msg": "Extra inputs are not permitted"}]}, 422),
         "'seed'] Extra inputs"),
        (Raw({"error": "Bad Request", "message": "Unknown field"}, 400), "Unknown field"),
    ],
)  # fmt: skip
def test_a_refusal_without_a_known_cause_is_quoted_once_plainer_requests_meet_it_too(
    ask, server, trouble, words
):
    server.script = lambda call: trouble
    with pytest.raises(RunStopped, match="refused the first request") as stopped:
        ask()
    assert words in str(stopped.value) and len(server.calls) == 4
    assert set(server.calls[-1].body) == {"model", "messages", "max_tokens", "temperature"}


@pytest.mark.parametrize(
    "quoted", [KEY, KEY[:20], KEY[-12:], "****9876", "sk-...9876", "sk-proj-Si…76", KEY[5:-5]]
)
def test_a_key_is_removed_however_it_is_quoted(quoted):
    shown = Fault(f"The key '{quoted}' is\x1b\nwrong... see **this**", 401).shown([KEY])
    assert shown == "HTTP 401: The key '[secret]' is wrong... see **this**"


def test_a_limit_per_minute_passes(ask, server):
    server.script = lambda call: gemini(10) if call.number <= 2 else "Yes"
    assert len(read_run(ask(limit=1)).trials) == 6


@pytest.mark.parametrize(
    "words", ['m requires moderation. Your input was flagged for "violence"', "Not this one"]
)
def test_a_403_for_one_prompt_fails_only_that_prompt(ask, server, tmp_path, words):
    server.script = lambda call: (
        openrouter(403, words) if "Jo fed" in call.prompt and call.number > 1 else "Yes"
    )
    with pytest.raises(RunStopped, match="of 24 requests failed") as stopped:
        ask()
    assert words in str(stopped.value) and "OPENAI_API_KEY" not in str(stopped.value)
    assert len(server.calls) == 24 and len(read_run(tmp_path / "run").trials) >= 18


def test_flagged_prompts_in_a_row_hold_up_no_others(ask, server, tmp_path):
    server.script = lambda call: openrouter(403, "Your input was flagged") if call.number <= 10 else "Yes"
    with pytest.raises(RunStopped, match="10 of 24 requests failed"):
        ask()
    assert len(read_run(tmp_path / "run").trials) == 14


@pytest.mark.parametrize(
    ("trouble", "field", "given", "advice", "followed"),
    [
        (fault(403, "You are not allowed to request logprobs from this model"), "logprobs",
         {"forced_choice": True}, "Leave out `forced_choice`", {}),
        (fault(400, "Unknown parameter: 'chat_template_kwargs'."), "chat_template_kwargs",
         {"template_args": {"enable_thinking": False}}, "Leave out `template_args`", {}),
        (vllm("System role not supported"), "system", {"system": "Be brief."}, "Leave out `system`", {}),
        (vllm(NO_TEMPLATE), "messages", {}, "with completions=True", {"completions": True}),
        (vllm(NO_TEMPLATE, 500), "messages", {}, "with completions=True", {"completions": True}),
        (fault(404, "This is not a chat model and thus not supported in the v1/chat/completions endpoint."),
         "messages", {}, "with completions=True", {"completions": True}),
        (fault(404, "This is a chat model and not supported in the v1/completions endpoint."), "prompt",
         {"completions": True}, "Leave out `completions`", {}),
    ],
)  # fmt: skip
def test_following_the_advice_finishes_the_run(ask, server, trouble, field, given, advice, followed):
    server.script = lambda call: trouble if f'"{field}"' in json.dumps(call.body) else "Yes"
    with pytest.raises(RunStopped, match=advice) as stopped:
        ask(limit=1, **given)
    assert len(server.calls) == 1 and "HTTP" in str(stopped.value) and "API_KEY" not in str(stopped.value)
    assert list(read_run(ask(limit=1, **followed)).trials["response"]) == ["yes"] * 6


@pytest.mark.parametrize(
    ("words", "limit"),
    [
        ("Invalid value for 'top_logprobs': must be less than or equal to 5.", 5),
        ("Requested sample logprobs of 20, which is greater than max allowed: 10", 10),
        ("top_logprobs for gpt-4.1 must be between 0 and 8, got 20", 8),
    ],
)
def test_a_lower_limit_on_logprobs_is_kept_to_and_recorded(ask, server, words, limit):
    reply = completion("Yes", "length", logprobs={"Yes": -0.1, "No": -3})
    server.script = lambda call: fault(400, words) if call.body["top_logprobs"] > limit else reply
    records = stored(ask(forced_choice=True, limit=1))
    assert [record["sent"]["top_logprobs"] for record in records] == [limit] * 6 and len(server.calls) == 7


def test_a_forced_choice_without_logprobs_is_asked_again_and_a_refusal_is_kept(ask, server):
    odd = {2: completion("Yes"), 4: completion("I", "content_filter")}
    server.script = lambda call: odd.get(call.number) or completion("Yes", logprobs={"Yes": -0.1})
    responses = read_run(ask(forced_choice=True, limit=1)).trials["response"]
    assert sorted(responses) == ["refused", *["yes"] * 5] and len(server.calls) == 7


def test_forced_choice_records_what_the_options_hold(ask, server):
    server.script = lambda call: completion(
        "Well", logprobs={"Well": -0.5, "Yes": math.log(0.3), "No": math.log(0.1)}
    )
    folder = ask(forced_choice=True)
    assert {record["option_probability"] for record in stored(folder)} == {0.4}
    assert "the options held 40.0% of the probability on average." in " ".join(read_run(folder).notes)


def test_forced_choice_stops_when_the_model_means_to_think_first(ask, server):
    def script(call):
        if call.body.get("chat_template_kwargs") == {"enable_thinking": False}:
            return completion("Yes", logprobs={"Yes": -0.01})
        return completion("<think>", logprobs={"<think>": 0.0, "No": -19.0, "Yes": -20.0})

    server.script = script
    with pytest.raises(RunStopped, match=r'under 0.1% .* `template_args` {"enable_thinking": false}'):
        ask(forced_choice=True)
    assert len(server.calls) == 12
    advised = read_run(ask(forced_choice=True, template_args={"enable_thinking": False}, out="advised"))
    assert list(advised.trials["response"]) == ["yes"] * 24 and "almost none" not in str(advised.notes)
    regardless = read_run(ask(forced_choice=True))
    assert len(regardless.trials) == 24 and "almost none" in str(regardless.notes)


@pytest.mark.parametrize("field", ["reasoning_content", "reasoning"])
def test_a_whole_reply_filed_as_reasoning_is_read_and_stored_as_it_came(ask, server, tmp_path, field):
    server.script = lambda call: completion(
        None, "length" if "Dev" in call.prompt else "stop", **{field: "Yes."}
    )
    folder = ask(limit=2, chat_length=4)
    score(folder, pack=tmp_path / "packed")
    for responses in map(read_run, (folder, tmp_path / "packed")):
        assert set(responses.trials[["item", "response"]].itertuples(index=False)) == {
            ("a", "yes"),
            ("b", "cut off"),
        }
        assert "6 finished replies wholly as reasoning" in " ".join(responses.notes)
    assert {(record["text"], record["reasoning"]) for record in stored(folder)} == {("", "Yes.")}


def test_reasoning_alone_is_thinking_where_the_server_tells_the_two_apart(ask, server):
    server.script = lambda call: completion("No" if "Dev" in call.prompt else "", reasoning_content="Yes.")
    responses = read_run(ask(limit=2))
    assert set(responses.trials["response"]) == {"no", "empty"} and "taken for thinking" in str(
        responses.notes
    )


def test_a_cut_off_thought_that_the_servers_template_opened_is_not_scored(ask, server):
    cut = completion("Yes, that is how it looks at first", "length")
    server.script = lambda call: cut if "Dev" in call.prompt else "Yes? No.</think>No"
    assert set(read_run(ask(limit=2)).trials["response"]) == {"no", "cut off"}


def test_thinking_in_parts_is_kept_apart(ask, server):
    parts = [
        {"type": "thinking", "thinking": [{"type": "text", "text": "No?"}]},
        {"type": "text", "text": "Yes"},
    ]
    server.script = lambda call: completion(parts)
    assert {(one["reasoning"], one["text"]) for one in stored(ask(limit=1))} == {("No?", "Yes")}


@pytest.mark.parametrize(
    ("usage", "summary"),
    [
        ({"prompt_tokens": "5", "completion_tokens": 2.0}, "30 in prompts, 12 in replies"),
        ({"input_tokens": 5, "output_tokens": None}, "30 in prompts, 0 in replies"),
        ({"prompt_tokens": {"text": 5}, "completion_tokens": -1}, "not reported"),
        ({"prompt_tokens": math.nan, "completion_tokens": math.inf}, "not reported"),
        ([5, 2], "not reported"),
        ("n/a", "not reported"),
    ],
)
def test_odd_usage_loses_no_reply(ask, server, usage, summary):
    server.script = lambda call: Raw(completion("Yes").body | {"usage": usage})
    assert f"Tokens: {summary}." in score(ask(limit=1)) and len(server.calls) == 6


@pytest.mark.parametrize(
    "refusal",
    [
        vllm("The model does not support Embeddings API", 200),
        Raw({"error": {"message": "The model does not support Embeddings API", "code": 400}}),
        Raw({"error": "this model does not support embeddings"}, 500),
    ],
)
def test_embeddings_refused_with_any_status_are_left_out_at_once(ask, server, capsys, refusal):
    server.script = lambda call: refusal if "input" in call.body else "4"
    assert [one.task for one in read_run(ask("ratings,vectors", limit=1)).judgements] == ["ratings"]
    assert "does not support" in capsys.readouterr().err and len(server.calls) == 3


@pytest.mark.parametrize("vector", [[], [1.0, math.nan], [1.0, None], [[1.0, 2.0]], "12"])
def test_what_is_no_vector_is_asked_again(ask, server, vector):
    server.script = lambda call: Raw({"data": [{"embedding": vector}]}) if call.number == 2 else [1.0, 2.0]
    assert [record["vector"] for record in stored(ask("vectors"))] == [[1.0, 2.0]] * 4


def test_a_run_stops_when_the_vectors_change_length_and_resumes_when_they_fit(ask, server):
    server.script = lambda call: [1.0, call.number, 3.0][: 2 if call.number == 3 else 3]
    with pytest.raises(RunStopped, match="'Spoon' has 2 numbers, and that of 'Otter' had 3"):
        ask("vectors", concurrency=1)
    assert read_run(ask("vectors")).judgements[0].table.shape == (len(CONCEPTS), 3)


def test_a_base_model_gets_plain_text_and_a_stop(ask, server):
    def base_model(call):
        text = " Yes\n\nQ: Is grass blue?\nA: No"
        return text[: min(text.find(stop) for stop in call.body["stop"] if stop in text)]

    server.script = base_model
    folder = ask(completions=True, examples=EXAMPLES, system="A quiz.", limit=1, settings="open-length")
    expected = (
        "A quiz.\n\nQ: Is snow white?\nA: Yes\n\nQ: Is coal white?\nA: No\n\n"
        "Q: Ada thanked Ben and Cleo was thanked by Ada. In this context, was Cleo thanked?\nA:"
    )
    assert {(call.path, call.prompt) for call in server.calls} == {("/v1/completions", expected)}
    responses = read_run(folder)
    assert list(responses.trials["response"]) == ["yes"] * 3
    assert {expected, "/completions"} <= set(responses.provenance["value"])


def test_without_examples_a_base_model_gets_the_prompt_as_it_is_and_the_stop_can_be_replaced(ask, server):
    records = stored(ask("ratings", completions=True, limit=1, extra={"stop": ["."]}))
    assert {call.prompt for call in server.calls} == {record["prompt"] for record in records}
    assert [call.body["stop"] for call in server.calls] == [["."]] * 2


def test_forced_choice_through_completions(ask, server):
    def script(call):
        if call.body["logprobs"] > 5:
            return fault(400, f"{call.body['logprobs']} is greater than the maximum of 5 - 'logprobs'")
        return text_completion(" No", "length", logprobs={" No": -1.0, "ĠYes": -2.0, "\n": -3.0})

    server.script = script
    folder = ask(completions=True, forced_choice=True, temperature=0, limit=1)
    assert stored(folder)[0]["logprobs"] == {"No": -1.0, "Yes": -2.0}
    assert list(read_run(folder).trials["response"]) == ["no"] * 6


def edit_replies(folder, change):
    lines = [json.dumps(change(number, record)) + "\n" for number, record in enumerate(stored(folder))]
    (folder / "replies.jsonl").write_text("".join(lines))
    return folder


def test_a_run_stored_with_counts_as_text_loads(ask):
    folder = edit_replies(ask(limit=1), lambda number, record: record | {"prompt_tokens": "5"})
    assert "30 in prompts, 18 in replies" in set(read_run(folder).provenance["value"])


def test_a_run_stored_with_ragged_vectors_is_refused_in_one_line(ask, tmp_path, capsys):
    folder = edit_replies(
        ask("vectors"), lambda number, record: record | {"vector": [1.0] * (3 + number % 2)}
    )
    with pytest.raises(InputError, match="has 3 numbers"):
        read_run(folder)
    capsys.readouterr()
    assert main(["report", str(folder), "--out", str(tmp_path / "report")]) == 1
    assert capsys.readouterr().err.count("\n") == 1
