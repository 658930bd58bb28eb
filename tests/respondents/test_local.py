"""The local respondent, against what `transformers` itself gives for one prompt at a time."""

import json
import os
import re
import socket
import subprocess
import sys
import time
from collections import Counter
from datetime import date
from pathlib import Path
from types import SimpleNamespace

import httpx
import pandas as pd
import pytest
from support.small_run import stored
from support.tiny_models import CHAT, GPT2, ask, tiny_model

from asktwice.errors import InputError
from asktwice.respondents.exchange import Request, RunStopped
from asktwice.respondents.local import LocalModel
from asktwice.runs.asking import run
from asktwice.runs.reading import read_run
from asktwice.runs.scores import score

T5 = "google/flan-t5-small"
START = "Here is a short question for you to answer: "
ENDS = ("is snow white?", "name a very large grey animal.", "2 + 2", "is snow white?", "is snow")
PROMPTS = [*(START + end for end in ENDS), "Hi", "Translate to German: the old house is very small."]


@pytest.fixture(scope="module", params=[T5, GPT2])
def model(request):
    return LocalModel(request.param, batch_size=3)


def assert_same_as_generate(model):
    """Seven replies of uneven length through three places, so that a batch which can refill does."""
    caps = [6, 14, 3, 2, 9, 1, 5]
    replies = ask(model, [Request(prompt, cap) for prompt, cap in zip(PROMPTS, caps, strict=True)])
    plain = type(model.model).from_pretrained(model.name)
    for prompt, cap, reply in zip(PROMPTS, caps, replies, strict=True):
        text = f"user: {prompt}\nassistant:" if model.tokenizer.chat_template else prompt
        inputs = model.tokenizer(text, return_tensors="pt")
        tokens = plain.generate(**inputs, max_new_tokens=cap, do_sample=False)[0]
        new = tokens[1 if model.config.is_encoder_decoder else inputs["input_ids"].shape[1] :]
        assert reply.text == model.tokenizer.decode(new, skip_special_tokens=True)
        assert (reply.finish == "stop", reply.completion_tokens) == (
            new[-1] == model.tokenizer.eos_token_id,
            len(new),
        )


@pytest.mark.models
def test_batched_greedy_replies_are_those_of_generate(model):
    assert_same_as_generate(model)


@pytest.mark.models
@pytest.mark.parametrize(
    ("kind", "settings"),
    [
        ("llama", {"num_key_value_heads": 2}),
        ("qwen3", {"num_key_value_heads": 1, "head_dim": 8}),
        ("gemma3_text", {"num_key_value_heads": 2, "head_dim": 8, "sliding_window": 6,
                         "layer_types": ["sliding_attention", "full_attention"]}),
        ("mistral", {"num_key_value_heads": 2, "sliding_window": 6}),
        ("lfm2", {"num_key_value_heads": 2, "layer_types": ["conv", "full_attention"]}),
        ("bloom", {}),
        ("nemotron", {"num_key_value_heads": 2}),
        ("diffllama", {"num_key_value_heads": 2}),
    ],
)  # fmt: skip
def test_other_architectures_from_a_folder(tmp_path, kind, settings):
    model = LocalModel(tiny_model(tmp_path, kind, **settings), batch_size=3)
    assert_same_as_generate(model)
    assert_weighs_as_the_model(model)


@pytest.mark.models
def test_t5gemma_which_names_no_start_token(tmp_path):
    import torch
    import transformers

    torch.manual_seed(0)
    half = {
        "vocab_size": 50257,
        "hidden_size": 16,
        "intermediate_size": 32,
        "num_hidden_layers": 2,
        "head_dim": 4,
    }
    half |= {
        "num_attention_heads": 4,
        "num_key_value_heads": 2,
        "sliding_window": 6,
        "initializer_range": 0.5,
    }
    config = transformers.T5GemmaConfig(encoder=half, decoder=dict(half), vocab_size=50257)
    transformers.AutoModelForSeq2SeqLM.from_config(config).save_pretrained(tmp_path)
    transformers.AutoTokenizer.from_pretrained(GPT2).save_pretrained(tmp_path)
    model = LocalModel(str(tmp_path), batch_size=3)
    assert model.model.generation_config.decoder_start_token_id is None
    assert_same_as_generate(model)
    assert_weighs_as_the_model(model)
    assert len(ask(model, [Request("Axe", embed=True)])[0].vector) == 16


@pytest.mark.models
def test_a_finished_reply_gives_its_place_to_the_next_prompt(tmp_path, monkeypatch):
    monkeypatch.setattr("asktwice.respondents.batch.SHORT_ROW", 0)
    model, steps = LocalModel(tiny_model(tmp_path, "llama"), batch_size=2), []
    requests = [Request(prompt, cap) for prompt, cap in zip("abcd", [70, 2, 3, 4], strict=True)]
    finished = list(model.ask(requests, steps.append))
    assert finished[-1][0] == 0 and steps == [2] * 9 + [1] * 61
    # The long reply has outgrown the room that its keys and values were first given.
    inputs = model.tokenizer(model.rendered(requests[0]), return_tensors="pt")
    plain = (
        type(model.model).from_pretrained(model.name).generate(**inputs, max_new_tokens=70, do_sample=False)
    )
    assert finished[-1][1].text == model.tokenizer.decode(plain[0, -70:])


@pytest.mark.models
def test_a_shared_prefix_is_computed_once():
    model, widths = LocalModel(GPT2, batch_size=1), []
    ask(model, [Request("Hello")])  # The first request also tries out the layers.
    embedding = model.model.get_input_embeddings()
    embedding.register_forward_hook(lambda _module, ids, _out: widths.append(ids[0].numel()))
    replies = ask(model, [Request(prompt) for prompt in PROMPTS[:3]])
    shared = len(model.tokenizer.encode(START.strip()))
    assert sum(widths) == sum(reply.prompt_tokens for reply in replies) - 2 * shared


def assert_weighs_as_the_model(model):
    import torch

    def direct(prompt, option):
        encode, seq2seq = model.tokenizer.encode, model.config.is_encoder_decoder
        space = "" if seq2seq or model.tokenizer.chat_template else " "
        ids, tail = encode(model.rendered(Request(prompt))), encode(space + option, add_special_tokens=False)
        inputs, labels = (ids, tail) if seq2seq else (ids + tail, [-100] * len(ids) + tail)
        with torch.no_grad():
            return (
                -len(tail) * model.model(input_ids=torch.tensor([inputs]), labels=torch.tensor([labels])).loss
            )

    prompts = PROMPTS[:2] + PROMPTS[3:6]
    replies = ask(model, [Request(prompt, options=("Yes", "Grinding disk")) for prompt in prompts])
    for prompt, reply in zip(prompts, replies, strict=True):
        for option, value in reply.logprobs.items():
            expected = torch.logaddexp(direct(prompt, option), direct(prompt, option.lower()))
            assert value == pytest.approx(float(expected), abs=1e-3)


@pytest.mark.models
def test_forced_choice_is_the_models_log_probability(model):
    assert_weighs_as_the_model(model)


@pytest.mark.models
def test_sampling_follows_the_tempered_distribution():
    import torch

    model = LocalModel(GPT2, batch_size=400)
    requests = [Request("The cat sat on", 1, 0.7, seed) for seed in range(400)]
    texts = [reply.text for reply in ask(model, requests)]
    with torch.no_grad():
        logits = model.model(**model.tokenizer("The cat sat on", return_tensors="pt")).logits[0, -1]
    chance, token = (logits / 0.7).softmax(0).max(0)
    assert Counter(texts)[model.tokenizer.decode(token)] / 400 == pytest.approx(float(chance), abs=0.07)


@pytest.mark.models
def test_vectors_depend_neither_on_the_batch_nor_on_earlier_replies(model):
    requests = [Request(word, embed=True) for word in ("Axe", "Grinding disk of steel", "Toad")]
    alone = ask(LocalModel(model.name), requests[2:])
    ask(model, [Request("Hello", 2)])  # This changes the linear layers.
    together = ask(model, requests)
    assert together[2].vector == pytest.approx(alone[0].vector, abs=1e-2, rel=1e-3)
    assert together[0].vector != pytest.approx(alone[0].vector, abs=1e-2, rel=1e-3)


@pytest.mark.models
def test_a_prompt_beyond_the_window_fails_alone():
    long, short = ask(LocalModel(GPT2), [Request("word " * 1100), Request("Hello")])
    assert "the model takes 1024" in long.error and short.text


@pytest.mark.models
def test_a_resumed_run_equals_an_unbroken_one(tmp_path, items):
    options = {"items": items, "max_tokens": 6, "chat_length": 2}
    run(T5, tmp_path / "broken", max_requests=7, **options)
    broken, whole = (read_run(run(T5, tmp_path / name, **options)).trials for name in ("broken", "whole"))
    assert broken.equals(whole) and len(whole) == 24
    assert len(json.loads((tmp_path / "whole/manifest.json").read_text())["revision"]) == 40


@pytest.mark.models
def test_changed_weights_and_missing_models_are_refused(tmp_path, items):
    name = tiny_model(tmp_path / "model", "llama")
    run(name, tmp_path / "run", items=items, max_tokens=2, limit=1)
    tiny_model(tmp_path / "model", "llama", num_key_value_heads=2)
    with pytest.raises(InputError, match="revision was"):
        run(name, tmp_path / "run", items=items, max_tokens=2)
    with pytest.raises(RunStopped, match="Cannot load the model"):
        run(tmp_path / "nothing", tmp_path / "other", items=items)
    assert not (tmp_path / "other").exists()


@pytest.mark.models
@pytest.mark.parametrize(("stated", "used"), [("bfloat16", "bfloat16"), (None, "float32")])
def test_the_automatic_precision_is_known_before_the_weights_load(tmp_path, stated, used):
    settings = Path(tiny_model(tmp_path, "llama")) / "config.json"
    settings.write_text(json.dumps(json.loads(settings.read_text()) | {"dtype": stated}))
    model = LocalModel(str(tmp_path), dtype="auto", batch_size=None)
    assert model.dtype == used and "model" not in vars(model)
    assert ask(model, [Request("Hello", 2)])[0].text and str(model.model.dtype) == f"torch.{used}"


def made_to_write(model, text):
    """Have a model write this text, whatever it is asked, and then end."""
    import torch

    ask(model, [Request("Hello")])  # The first request also tries out the layers.
    tokens = iter([*model.tokenizer.encode(text), model.tokenizer.eos_token_id])

    def dictate(_module, _inputs, logits):
        return torch.nn.functional.one_hot(torch.tensor([[next(tokens)]]), len(model.tokenizer)).float()

    model.model.lm_head.register_forward_hook(dictate)
    return model


@pytest.mark.models
@pytest.mark.parametrize(
    "text",
    [
        "<|channel|>analysis<|message|>No, wait.<|end|><|start|>assistant<|channel|>final<|message|>Yes",
        "<|channel>thought\nNo, wait.<channel|>Yes",
        "[THINK]No, wait.[/THINK]Yes",
    ],
)
def test_special_tokens_that_mark_thinking_are_kept(tmp_path, text):
    model = LocalModel(tiny_model(tmp_path, "llama"))
    model.tokenizer.add_tokens([*re.findall(r"<.+?>|\[.+?\]", text), "<|other|>"], special_tokens=True)
    model.model.resize_token_embeddings(len(model.tokenizer), mean_resizing=False)
    (reply,) = ask(made_to_write(model, text + "<|other|>"), [Request("?", 99)])
    assert (reply.text, reply.finish) == (text, "stop")


THINKING = (
    "{# enable_reasoning #}Today is {{ strftime_now('%d %B %Y') }}. Use your thinking.\n" + CHAT
    + "{% if enable_thinking is not defined or enable_thinking %}<think>\n{% endif %}"
)  # fmt: skip


@pytest.mark.models
def test_a_thought_that_the_template_opens_is_marked_and_never_weighed(tmp_path, items):
    name = tiny_model(tmp_path / "model", "llama", THINKING)
    folder = run(name, tmp_path / "on", items=items, limit=1, max_tokens=3)
    assert all(record["text"].startswith("<think>") for record in stored(folder))
    assert set(read_run(folder).trials["response"]) == {"cut off"}
    options = {"items": items, "limit": 1, "forced_choice": True}
    with pytest.raises(RunStopped, match=r'opens a thought .* `template_args` {"enable_thinking": false}'):
        run(name, tmp_path / "forced", **options)
    folder = run(name, tmp_path / "forced", template_args={"enable_thinking": False}, **options)
    assert set(read_run(folder).trials["response"]) <= {"yes", "no"}


@pytest.mark.models
def test_a_run_resumed_on_another_day_sends_the_same_prompts(tmp_path, items, monkeypatch):
    name, seen = tiny_model(tmp_path / "model", "llama", THINKING), []
    encode = LocalModel._encode
    monkeypatch.setattr(LocalModel, "_encode", lambda *given: seen.append(encode(*given)) or seen[-1])
    options = {"items": items, "limit": 1, "settings": "one-word", "max_tokens": 1, "system": "Be brief."}
    for day, requests in ((date(2031, 1, 31), 1), (date(2031, 2, 1), 3)):
        monkeypatch.setattr("asktwice.runs.manifest.date", SimpleNamespace(today=lambda day=day: day))
        folder = run(name, tmp_path / "run", max_requests=requests, **options)
    rendered = json.loads((folder / "manifest.json").read_text())["rendered"]["comprehension"]
    assert rendered.startswith("Today is 31 January 2031.") and "system: Be brief.\nuser: Ada" in rendered
    assert seen == [tuple(LocalModel(name).tokenizer.encode(rendered))] * 3


@pytest.mark.models
@pytest.mark.parametrize(
    ("template", "options", "message"),
    [
        (THINKING, {"template_args": {"thinking": False}}, "never reads 'thinking'"),
        (THINKING, {"template_args": {"enable_reasoning": False}}, "never reads 'enable_reasoning'"),
        (THINKING, {"template_args": {"role": "user"}}, "never reads 'role'"),
        (None, {"template_args": {"enable_thinking": False}}, "has no chat template"),
        ("{{ messages[-1].content }}", {"system": "Be brief."}, "drops a system prompt"),
        ("{{ raise_exception('System role not supported') }}", {"system": "Hi"}, "System role not supported"),
    ],
)
def test_what_a_template_would_ignore_is_refused(tmp_path, items, template, options, message):
    with pytest.raises(InputError, match=message):
        run(tiny_model(tmp_path / "model", "llama", template), tmp_path / "run", items=items, **options)
    assert stored(tmp_path / "run") == []


@pytest.mark.models
def test_a_base_model_with_examples_stops_before_it_invents_another(tmp_path):
    model = made_to_write(LocalModel(tiny_model(tmp_path, "llama", None)), " Yes\n\nQ: Is coal white?\nA: No")
    request = Request("Is milk white?", 99, examples=(("Is snow white?", "Yes"),))
    (reply,) = ask(model, [request])
    assert model.rendered(request) == "Q: Is snow white?\nA: Yes\n\nQ: Is milk white?\nA:"
    assert (reply.text, reply.finish, reply.completion_tokens) == (" Yes\n", "stop", 5)


@pytest.mark.models
def test_a_local_model_as_the_judge(tmp_path, items):
    folder = run(lambda prompt: "Hmm.", tmp_path / "run", items=items, limit=1, repetitions=1)
    assert f"a judge, {T5}, read 2 replies" in score(folder, judge=T5, max_tokens=3)
    lines = pd.read_json(folder / "judged.jsonl", lines=True)
    assert set(lines["revision"].str.len()) == {40} and lines["text"].str.len().all()


@pytest.mark.models
def test_against_transformers_serve(tmp_path, items):
    name = tiny_model(tmp_path / "model", "llama")
    with socket.socket() as free:
        free.bind(("127.0.0.1", 0))
        port = str(free.getsockname()[1])
    command = [
        Path(sys.executable).with_name("transformers"),
        "serve",
        name,
        "--host",
        "127.0.0.1",
        "--port",
        port,
    ]
    process = subprocess.Popen([*command, "--device", "cpu"], env=os.environ | {"HF_HUB_OFFLINE": "1"})
    try:
        with httpx.Client() as client:
            for _ in range(600):
                try:
                    client.get(f"http://127.0.0.1:{port}/health")
                    break
                except httpx.TransportError:
                    assert process.poll() is None
                    time.sleep(0.2)
        options = {"items": items, "limit": 2, "max_tokens": 12}
        served = options | {"base_url": f"http://127.0.0.1:{port}/v1", "concurrency": 2}
        greedy = run(name, tmp_path / "greedy", **served)
        sampled = run(
            name, tmp_path / "sampled", extra={"generation_config": '{"do_sample":true,"top_k":0}'}, **served
        )
    finally:
        process.kill()
        process.wait()
    # This server ignores the temperature unless it is told to sample.
    assert "seems to ignore the temperature" in " ".join(read_run(greedy).notes)
    (note,) = read_run(sampled).notes  # It refuses two of the fields that switch truncation off.
    assert "did not set top_k, min_p," in note
    local = run(name, tmp_path / "local", temperature=0, **options)
    assert {record["text"].strip() for record in stored(local)} == {
        record["text"].strip() for record in stored(greedy)
    }


def test_without_torch_the_message_says_how_to_get_it(monkeypatch):
    monkeypatch.setattr("importlib.util.find_spec", lambda name: None)
    with pytest.raises(RunStopped, match="make run"):
        LocalModel(T5)
