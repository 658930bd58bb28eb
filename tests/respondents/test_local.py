"""The local respondent, against what `transformers` itself gives for one prompt at a time."""

import json
import os
import socket
import subprocess
import sys
import time
from collections import Counter
from pathlib import Path

import httpx
import pytest
from support.small_run import stored

from asktwice.errors import InputError
from asktwice.respondents.exchange import Request, RunStopped
from asktwice.respondents.local import LocalModel
from asktwice.runs.asking import run
from asktwice.runs.reading import read_run

T5, GPT2 = "google/flan-t5-small", "distilbert/distilgpt2"
START = "Here is a short question for you to answer: "
PROMPTS = [
    START + end for end in ("is snow white?", "name a very large grey animal.", "2 + 2", "is snow white?")
]
CHAT = "{% for m in messages %}{{ m.role }}: {{ m.content }}\n{% endfor %}assistant:"


def ask(model, requests):
    return [reply for _, reply in sorted(model.ask(requests), key=lambda pair: pair[0])]


def tiny_model(folder, kind, **settings):
    """A model of some architecture with random weights, GPT-2's tokenizer and a chat template."""
    import torch
    import transformers

    torch.manual_seed(0)
    sizes = {"hidden_size": 16, "intermediate_size": 32, "num_hidden_layers": 2, "num_attention_heads": 4}
    config = transformers.AutoConfig.for_model(
        kind, vocab_size=50257, eos_token_id=50256, initializer_range=0.5, **sizes, **settings
    )
    transformers.AutoModelForCausalLM.from_config(config).save_pretrained(folder)
    transformers.AutoTokenizer.from_pretrained(GPT2, chat_template=CHAT).save_pretrained(folder)
    return str(folder)


@pytest.fixture(scope="module", params=[T5, GPT2])
def model(request):
    return LocalModel(request.param, batch_size=3)


def assert_same_as_generate(model):
    caps = [6, 20, 3, 2]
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
        ("mistral", {"num_key_value_heads": 2, "sliding_window": 6}),
        ("lfm2", {"num_key_value_heads": 2, "layer_types": ["conv", "full_attention"]}),
        ("bloom", {}),
    ],
)
def test_other_architectures_from_a_folder(tmp_path, kind, settings):
    assert_same_as_generate(LocalModel(tiny_model(tmp_path, kind, **settings), batch_size=3))


@pytest.mark.models
def test_a_shared_prefix_is_computed_once():
    model, widths = LocalModel(GPT2, batch_size=1), []
    embedding = model.model.get_input_embeddings()
    embedding.register_forward_hook(lambda _module, ids, _out: widths.append(ids[0].numel()))
    replies = ask(model, [Request(prompt) for prompt in PROMPTS[:3]])
    shared = len(model.tokenizer.encode(START.strip()))
    assert sum(widths) == sum(reply.prompt_tokens for reply in replies) - 2 * shared


@pytest.mark.models
def test_forced_choice_is_the_models_log_probability(model):
    import torch

    def direct(prompt, option):
        encode, seq2seq = model.tokenizer.encode, model.config.is_encoder_decoder
        ids, tail = encode(prompt), encode(option if seq2seq else " " + option, add_special_tokens=False)
        inputs, labels = (ids, tail) if seq2seq else (ids + tail, [-100] * len(ids) + tail)
        with torch.no_grad():
            return (
                -len(tail) * model.model(input_ids=torch.tensor([inputs]), labels=torch.tensor([labels])).loss
            )

    replies = ask(model, [Request(prompt, options=("Yes", "Grinding disk")) for prompt in PROMPTS[:2]])
    for prompt, reply in zip(PROMPTS, replies, strict=False):
        for option, value in reply.logprobs.items():
            expected = torch.logaddexp(direct(prompt, option), direct(prompt, option.lower()))
            assert value == pytest.approx(float(expected), abs=1e-3)


@pytest.mark.models
def test_sampling_follows_the_tempered_distribution_and_each_requests_seed():
    import torch

    model = LocalModel(GPT2, batch_size=400)
    requests = [Request("The cat sat on", 1, 0.7, seed) for seed in range(400)]
    texts = [reply.text for reply in ask(model, requests)]
    with torch.no_grad():
        logits = model.model(**model.tokenizer("The cat sat on", return_tensors="pt")).logits[0, -1]
    chance, token = (logits / 0.7).softmax(0).max(0)
    assert Counter(texts)[model.tokenizer.decode(token)] / 400 == pytest.approx(float(chance), abs=0.07)
    assert [reply.text for reply in ask(model, requests[20:5:-1])] == texts[20:5:-1]


@pytest.mark.models
def test_vectors_do_not_depend_on_the_batch(model):
    requests = [Request(word, embed=True) for word in ("Axe", "Grinding disk of steel", "Toad")]
    together, alone = ask(model, requests), ask(model, requests[2:])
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
        sampled = run(name, tmp_path / "sampled", extra={"generation_config": '{"do_sample":true}'}, **served)
    finally:
        process.kill()
        process.wait()
    # This server ignores the temperature unless it is told to sample.
    assert "seems to ignore the temperature" in " ".join(read_run(greedy).notes)
    assert read_run(sampled).notes == ()
    local = run(name, tmp_path / "local", temperature=0, **options)
    assert {record["text"].strip() for record in stored(local)} == {
        record["text"].strip() for record in stored(greedy)
    }


def test_without_torch_the_message_says_how_to_get_it(monkeypatch):
    monkeypatch.setattr("importlib.util.find_spec", lambda name: None)
    with pytest.raises(RunStopped, match="make run"):
        LocalModel(T5)
