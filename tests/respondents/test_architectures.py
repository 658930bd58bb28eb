"""Unusual architectures give what their plain forward pass gives, by the fastest route that does, or are refused."""

import json
import logging
from pathlib import Path

import pytest
from support.tiny_models import ask, tiny_model

from asktwice.respondents.exchange import Request, RunStopped
from asktwice.respondents.local import LocalModel

pytestmark = pytest.mark.models

# With the template, the prompts have 7 to 33 tokens, and the second reply grows from 19 tokens to 31.
ASKED = {
    "Hi": 6,
    "one " * 12 + "two": 12,
    "one " * 26 + "two": 4,
    "Is snow white?": 3,
    "Is snow": 9,
    "2 + 2": 5,
}
REQUESTS = [Request(prompt, cap) for prompt, cap in ASKED.items()]
TWO_HEADS = {"num_key_value_heads": 2}
LONG_ROPE = TWO_HEADS | {
    "pad_token_id": 0,
    "max_position_embeddings": 4096,
    "original_max_position_embeddings": 24,
    "rope_parameters": {"rope_type": "longrope", "short_factor": [1.0, 1.0], "long_factor": [1.1, 8.0]},
}
SLIDING = TWO_HEADS | {
    "head_dim": 8,
    "sliding_window": 24,
    "layer_types": ["sliding_attention", "full_attention"],
}
JAMBA = TWO_HEADS | {
    "attn_layer_period": 2,
    "attn_layer_offset": 1,
    "num_experts": 2,
    "use_mamba_kernels": False,
}


def routes(model):
    return [stage.route.name for stage in model.stages]


def untouched(model):
    """The same weights as transformers loads them, with its simplest attention."""
    return type(model.model).from_pretrained(model.name, attn_implementation="eager")


def next_logits(network, tokens):
    import torch

    with torch.no_grad():
        return network(input_ids=torch.tensor([tokens]), use_cache=False).logits[0, -1]


def assert_as_the_forward_pass(model):
    network = untouched(model)
    for request, reply in zip(REQUESTS, ask(model, REQUESTS), strict=True):
        prompt, new = model.tokenizer.encode(model.rendered(request)), []
        for _ in range(request.max_tokens):
            new.append(int(next_logits(network, prompt + new).argmax()))
        assert reply.text == model.tokenizer.decode(new)


def rewrite(folder, change):
    """Change a saved model's weights in place."""
    from safetensors.torch import load_file, save_file

    weights = load_file(Path(folder) / "model.safetensors")
    change(weights)
    save_file(weights, Path(folder) / "model.safetensors", {"format": "pt"})


@pytest.mark.parametrize("short_row", [0, 10**6], ids=["row by row", "in slots"])
@pytest.mark.parametrize(
    ("kind", "settings", "expected"),
    [
        ("phi3", LONG_ROPE, ["packed", "packed"]),
        ("gemma3_text", SLIDING, ["packed", "padded"]),
        ("mixtral", TWO_HEADS, ["packed"]),
    ],
)
def test_packed_rows_on_both_sides_of_a_limit(tmp_path, monkeypatch, kind, settings, expected, short_row):
    monkeypatch.setattr("asktwice.respondents.batch.SHORT_ROW", short_row)
    model = LocalModel(tiny_model(tmp_path, kind, **settings), batch_size=3)
    assert_as_the_forward_pass(model)
    assert routes(model) == expected


@pytest.mark.parametrize(
    ("kind", "settings", "expected"),
    [
        ("jamba", JAMBA, "padded"),
        ("mistral", TWO_HEADS | {"sliding_window": 6}, "padded"),
        ("mamba", {}, "prompts of one length"),
        ("minimax", TWO_HEADS | {"head_dim": 4, "block_size": 4}, "one row at a time"),
        ("openai-gpt", {}, "one whole text at a time"),
    ],
)
def test_models_that_cannot_be_packed(tmp_path, caplog, kind, settings, expected):
    model = LocalModel(tiny_model(tmp_path, kind, **settings), batch_size=3)
    assert_as_the_forward_pass(model)
    assert routes(model) == [expected]
    assert ("will be slow" in caplog.text) == (kind == "openai-gpt")


def test_doge_keeps_its_learned_mask(tmp_path):
    name = tiny_model(tmp_path, "doge", **TWO_HEADS)
    rewrite(name, lambda weights: [one.fill_(0.5) for key, one in weights.items() if key.endswith(".A")])
    model = LocalModel(name, batch_size=3)
    assert_as_the_forward_pass(model)
    assert routes(model) == ["padded"]


def test_a_decoder_that_is_causal_only_under_eager_attention(tmp_path):
    settings = {"d_kv": 4, "d_ff": 32, "num_decoder_layers": 2}
    model = LocalModel(tiny_model(tmp_path, "umt5", auto="AutoModelForSeq2SeqLM", **settings), batch_size=3)
    for request, reply in zip(REQUESTS, ask(model, REQUESTS), strict=True):
        inputs = model.tokenizer(model.rendered(request), return_tensors="pt")
        new = untouched(model).generate(**inputs, max_new_tokens=request.max_tokens)[0, 1:]
        assert reply.text == model.tokenizer.decode(new)
    assert routes(model) == ["padded"]


def test_a_decoder_that_counts_its_own_positions_is_not_refilled_in_half_precision_either(tmp_path):
    settings = {"decoder_layers": 2, "decoder_attention_heads": 4, "init_std": 0.2}
    name = tiny_model(
        tmp_path, "bart", auto="AutoModelForSeq2SeqLM", vocab_size=100, eos_token_id=2, **settings
    )
    assert routes(LocalModel(name, dtype="bfloat16")) == ["padded, without refilling"]


def test_a_recurrent_layer_is_not_packed_in_half_precision_either(tmp_path):
    name = tiny_model(
        tmp_path, "recurrent_gemma", vocab_size=100, num_hidden_layers=3, lru_width=16, eos_token_id=2
    )
    assert "packed" not in routes(LocalModel(name, dtype="bfloat16"))


def test_a_model_that_also_takes_images(tmp_path):
    sizes = {"hidden_size": 16, "intermediate_size": 32, "num_hidden_layers": 2, "num_attention_heads": 4}
    text = (
        sizes
        | TWO_HEADS
        | {"vocab_size": 50257, "head_dim": 4, "initializer_range": 0.5, "sliding_window": None}
    )
    name = tiny_model(
        tmp_path, "mistral3", auto="AutoModelForImageTextToText", text_config=text, vision_config=sizes
    )
    assert_as_the_forward_pass(LocalModel(name, batch_size=3))


def test_forced_choice_under_long_rope_before_across_and_past_the_turning_point(tmp_path):
    model = LocalModel(tiny_model(tmp_path, "phi3", **LONG_ROPE))
    requests = [Request("one " * count + "two", options=("1 2 3", "4")) for count in range(14, 21)]
    network = untouched(model)
    for request, reply in zip(requests, ask(model, requests), strict=True):
        prompt = model.tokenizer.encode(model.rendered(request))
        for option, found in reply.logprobs.items():
            ending = model.tokenizer.encode(option)
            steps = [
                next_logits(network, prompt + ending[:n]).log_softmax(0)[one] for n, one in enumerate(ending)
            ]
            assert found == pytest.approx(float(sum(steps)), abs=1e-3)
    assert {23, 24, 25} < {len(model.tokenizer.encode(model.rendered(request))) for request in requests}


@pytest.mark.parametrize("dtype", ["float32", "bfloat16", "float16"])
def test_the_turning_point_is_found_exactly_without_reading_a_long_text(tmp_path, dtype):
    name = tiny_model(tmp_path, "phi3", **LONG_ROPE | {"original_max_position_embeddings": 3001})
    model, widths = LocalModel(name, dtype=dtype), []
    model.model.get_input_embeddings().register_forward_hook(
        lambda _, ids, __: widths.append(ids[0].shape[1])
    )
    assert [stage.longest for stage in model.stages][:-1] == [3001] and routes(model) == ["packed"] * 2
    assert max(widths) < 30


@pytest.mark.parametrize("dtype", ["float32", "bfloat16"])
@pytest.mark.parametrize("fault", ["positions", "scale"])
def test_a_route_that_is_wrong_without_an_error_steps_aside(tmp_path, monkeypatch, dtype, fault):
    from asktwice.respondents import packed, slotted

    name, sound = tiny_model(tmp_path, "llama", **TWO_HEADS), packed.packed_logits
    (stage,) = LocalModel(name, dtype=dtype).stages
    assert stage.route.name == "packed" and stage.short_route

    def faulty(model, tokens, positions, ends, attend):
        if fault == "positions":
            return sound(model, tokens, range(len(tokens)), ends, attend)
        return sound(model, tokens, positions, ends, lambda *given: attend(*given[:-1], 2 * given[-1]))

    monkeypatch.setattr(slotted, "packed_logits", faulty)
    (stage,) = LocalModel(name, dtype=dtype).stages
    assert stage.route.name == "packed" and not stage.short_route
    monkeypatch.setattr(packed, "packed_logits", faulty)
    assert routes(LocalModel(name, dtype=dtype)) == ["padded"]


@pytest.mark.parametrize(
    ("kind", "auto", "settings", "cause"),
    [
        ("bert", "AutoModel", {}, r"lack weights that it needs, such as cls\.predictions"),
        ("bert", "AutoModelForMaskedLM", {}, "saved as BertForMaskedLM"),
        ("bert", "AutoModelForCausalLM", {}, "it is an encoder"),
        ("distilbert", "AutoModel", {"hidden_dim": 32}, "saved as DistilBertModel"),
        ("llama", "AutoModel", {}, r"such as lm_head\.weight, so that part was never trained"),
        ("gpt2", "AutoModelForSequenceClassification", {}, "saved as GPT2ForSequenceClassification"),
    ],
)
def test_a_model_that_cannot_write_is_refused_and_still_gives_vectors(tmp_path, kind, auto, settings, cause):
    import torch
    import transformers

    model = LocalModel(tiny_model(tmp_path, kind, auto=auto, **settings))
    for request in (Request("Hello"), Request("Hello", options=("Yes", "No"))):
        with pytest.raises(RunStopped, match=cause):
            ask(model, [request])
    ids = torch.tensor([[model.tokenizer.bos_token_id, *model.tokenizer.encode("Grinding disk")]])
    states = transformers.AutoModel.from_pretrained(model.name)(input_ids=ids).last_hidden_state
    (reply,) = ask(model, [Request("Grinding disk", embed=True)])
    assert reply.vector == pytest.approx(states[0, 1:].mean(dim=0).tolist(), abs=1e-3)


def test_a_tied_head_needs_no_weights_of_its_own(tmp_path):
    assert_as_the_forward_pass(LocalModel(tiny_model(tmp_path, "gpt2", auto="AutoModel")))


def test_vectors_from_an_untrained_layer_are_refused(tmp_path):
    name = tiny_model(tmp_path, "llama")
    rewrite(name, lambda weights: weights.pop("model.layers.1.mlp.up_proj.weight"))
    with pytest.raises(RunStopped, match=r"such as model\.layers\.1\.mlp\.up_proj"):
        ask(LocalModel(name), [Request("Axe", embed=True)])


@pytest.mark.parametrize(
    "asked", [Request("zebra", 3, 0.7), Request("zebra"), Request("zebra", options=("a", "b"))]
)
def test_an_overflow_in_half_precision_stops_the_run(tmp_path, asked):
    name = tiny_model(tmp_path, "llama")
    model = LocalModel(name, dtype="float16")
    token = model.tokenizer.encode(" zebra")[0]
    rewrite(name, lambda weights: weights["model.embed_tokens.weight"][token].fill_(1e6))
    assert ask(model, [Request("Hello")])[0].text
    with pytest.raises(RunStopped, match=r"In float16, .* NaN .* dtype='bfloat16'"):
        ask(model, [asked])


@pytest.mark.parametrize(
    ("stated", "dtype", "advice"),
    [
        ("bfloat16", "float32", "dtype='auto'"),
        ("float32", "auto", "dtype='bfloat16'"),
        ("bfloat16", "auto", None),
    ],
)
def test_float32_on_a_gpu_draws_advice(tmp_path, monkeypatch, caplog, stated, dtype, advice):
    import torch

    settings = Path(tiny_model(tmp_path, "llama")) / "config.json"
    settings.write_text(json.dumps(json.loads(settings.read_text()) | {"dtype": stated}))
    monkeypatch.setattr(torch.accelerator, "current_accelerator", lambda check_available: torch.device("cpu"))
    with caplog.at_level(logging.WARNING):
        assert LocalModel(str(tmp_path), dtype=dtype).model
    assert [advice in message for message in caplog.messages] == ([True] if advice else [])
