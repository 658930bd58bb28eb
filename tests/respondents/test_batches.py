"""Batching, sampling and memory. A GPU is stood in for by tensors that hold no data."""

import random
from dataclasses import replace

import pytest
from support.tiny_models import ask, tiny_model

from asktwice.respondents.exchange import Request, RunStopped
from asktwice.respondents.local import LocalModel

pytestmark = pytest.mark.models

SAMPLED = [
    Request("Say " + "a lot " * (seed % 5), 2 + seed * 7 % 11, (0.7, 1.5, 0)[seed % 3], seed)
    for seed in range(12)
]
SLIDING = {"num_key_value_heads": 2, "sliding_window": 6}
T5 = {
    "auto": "AutoModelForSeq2SeqLM",
    "d_kv": 4,
    "d_ff": 32,
    "num_decoder_layers": 2,
    "decoder_start_token_id": 0,
}


def network(kind, **settings):
    import torch
    import transformers

    torch.manual_seed(0)
    sizes = {"hidden_size": 16, "intermediate_size": 32, "num_hidden_layers": 2, "num_attention_heads": 4}
    auto = getattr(transformers, settings.pop("auto", "AutoModelForCausalLM"))
    config = transformers.AutoConfig.for_model(
        kind, vocab_size=50, initializer_range=0.3, **sizes, **settings
    )
    return auto.from_config(config).eval()


@pytest.mark.parametrize(
    ("batch_kind", "kind", "settings"),
    [
        ("slotted", "llama", {"num_key_value_heads": 2}),
        ("packed", "llama", {"num_key_value_heads": 2}),
        ("padded", "mistral", SLIDING),
        ("padded", "lfm2", {"num_key_value_heads": 2, "layer_types": ["conv", "full_attention"]}),
        ("padded", "t5", T5),
    ],
)
def test_rows_that_join_leave_and_fork_at_random_get_their_own_logits(batch_kind, kind, settings):
    import torch

    from asktwice.respondents.packed import PackedBatch
    from asktwice.respondents.padded import PaddedBatch
    from asktwice.respondents.slotted import SlottedBatch

    model, chance = network(kind, **settings), random.Random(0)
    kinds = {
        "slotted": SlottedBatch,
        "packed": PackedBatch,
        "padded": lambda one: PaddedBatch(one, refills=True),
    }
    batch, rows, text = kinds[batch_kind](model), [], chance.choices(range(50), k=126)

    def alone(prompt, reply):
        inputs = (
            {"input_ids": prompt, "decoder_input_ids": (0, *reply)}
            if kind == "t5"
            else {"input_ids": prompt + reply}
        )
        return model(**{name: torch.tensor([row]) for name, row in inputs.items()}).logits[0, -1]

    with torch.inference_mode():
        for _ in range(25):
            tokens = chance.choices(range(50), k=len(rows))
            joining = [
                (
                    *text[: chance.choice([1, 3, 9, 40, 126])],
                    *chance.choices(range(50), k=chance.randrange(3)),
                )
                for _ in range(chance.randrange(0 if rows else 1, 4))
            ]
            batch.advance(tokens, joining)
            rows = [(prompt, (*reply, token)) for (prompt, reply), token in zip(rows, tokens, strict=True)]
            rows += [(prompt, ()) for prompt in joining]
            torch.testing.assert_close(
                batch.logits, torch.stack([alone(*row) for row in rows]), atol=2e-4, rtol=0
            )
            kept = chance.choices(range(len(rows)), k=chance.randrange(6))
            batch.keep(kept)
            rows = [rows[place] for place in kept]


def test_a_shared_beginning_is_read_once_though_its_row_has_ended():
    import torch

    from asktwice.respondents.slotted import SlottedBatch

    model, read = network("llama"), []
    model.get_input_embeddings().register_forward_pre_hook(lambda _, ids: read.append(ids[0][0].tolist()))
    batch = SlottedBatch(model)
    with torch.inference_mode():
        batch.advance([], [(1, 2, 3, 4), (1, 2, 3, 5)])
        batch.keep([])
        batch.advance([], [(1, 2, 3, 6)])
    assert [sorted(tokens) for tokens in read] == [[1, 2, 3, 4, 5], [6]]


def test_a_step_on_a_gpu_reads_nothing_back_but_the_tokens(monkeypatch):
    """A tensor on the meta device has no data, so any other read of one fails."""
    import torch

    from asktwice.respondents.drawing import next_tokens
    from asktwice.respondents.slotted import SlottedBatch

    batch, read, usual = (
        SlottedBatch(network("llama", num_key_value_heads=2).to("meta")),
        [],
        torch.Tensor.tolist,
    )
    monkeypatch.setattr(
        torch.Tensor,
        "tolist",
        lambda one: (read.append(one.shape) or [1] * len(one)) if one.is_meta else usual(one),
    )
    with torch.inference_mode():
        batch.advance([], [(1, 2, 3), (1, 2, 4, 5), (6,)])
        batch.keep([2, 0])
        batch.advance([7, 8], [(1, 2, 9)])
        next_tokens(batch.logits, [0.7, 0, 1], [0.1, 0.2, 0.3])
    assert read == [(3,)]


def released_draw(logits, temperature, chance):
    """How the releases 7e01144 and dc42daf drew a token."""
    import torch

    if not temperature:
        return int(logits.argmax())
    cumulative = (logits / temperature).softmax(dim=0).double().cumsum(dim=0)
    return int(torch.searchsorted(cumulative, chance * cumulative[-1]))


def test_a_batch_draws_the_tokens_that_the_releases_drew_row_by_row():
    import torch

    from asktwice.respondents.drawing import next_tokens

    stream = random.Random(0)
    logits = 3 * torch.randn(600, 20000, generator=torch.Generator().manual_seed(0))
    temperatures, chances = stream.choices([0, 0.2, 0.7, 1, 5], k=600), [stream.random() for _ in range(600)]
    assert next_tokens(logits, temperatures, chances) == list(
        map(released_draw, logits, temperatures, chances)
    )


def test_no_chance_draws_an_impossible_token():
    import torch

    from asktwice.respondents.drawing import next_tokens

    logits = torch.tensor([[-torch.inf, 1, 3, 2, -torch.inf]] * 3)
    assert next_tokens(logits, [1, 1, 1e-42], [0, 1 - 2**-53, 0.99]) == [1, 3, 2]


@pytest.fixture(
    scope="module", params=[("llama", {}), ("mistral", SLIDING), ("t5", T5)], ids=lambda one: one[0]
)
def folder(request, tmp_path_factory):
    kind, settings = request.param
    return tiny_model(tmp_path_factory.mktemp(kind), kind, vocab_size=100, **settings)


def proven(folder, batch_size):
    model = LocalModel(folder, batch_size=batch_size)
    assert model.stages
    return model


def test_a_sampled_reply_follows_its_own_stream_in_any_batch(folder):
    import torch

    model = proven(folder, None)
    plain, expected = type(model.model).from_pretrained(folder), []
    for request in SAMPLED:
        prompt, stream, new = model.tokenizer.encode(model.rendered(request)), random.Random(request.seed), []
        for _ in range(request.max_tokens):
            inputs = {"input_ids": prompt + new}
            if model.config.is_encoder_decoder:
                inputs = {"input_ids": prompt, "decoder_input_ids": [0, *new]}
            with torch.no_grad():
                logits = plain(**{name: torch.tensor([row]) for name, row in inputs.items()}).logits[0, -1]
            new.append(released_draw(logits, request.temperature, stream.random()))
        expected.append(model.tokenizer.decode(new))
    for model.batch_size in (None, 1, 5):
        assert [reply.text for reply in ask(model, SAMPLED)] == expected
    assert [reply.text for reply in ask(model, SAMPLED[::-2])] == expected[::-2]


def test_every_kind_of_batch_refills(folder):
    steps = []
    requests = [Request(prompt, cap) for prompt, cap in zip("abcd", [12, 2, 3, 4], strict=True)]
    list(proven(folder, 2).ask(requests, steps.append))
    assert steps == [2] * 9 + [1] * 3


def test_on_a_cpu_only_rows_that_stay_short_are_put_in_slots(tmp_path, monkeypatch):
    from asktwice.respondents.slotted import SlottedBatch

    model, steps, advance = proven(tiny_model(tmp_path, "llama", vocab_size=100), 4), [], SlottedBatch.advance
    monkeypatch.setattr(SlottedBatch, "advance", lambda *given: steps.append(1) or advance(*given))
    ask(model, [*SAMPLED, Request("Hi", 260)])
    ask(model, [Request("Hi " * 90, 1, options=("Y", "N"))])
    assert not steps
    ask(model, [Request("Hi", 3)])
    ask(model, [Request("Hi", 1, options=("Y", "N"))])
    assert len(steps) == 3 + 1


def short_of_memory(model, error, most, after=0):
    """Have the head fail on more than `most` rows, once it has been called `after` times."""
    calls = []

    def fail(_layer, inputs):
        calls.append(inputs[0].shape[:-1].numel())
        if len(calls) > after and calls[-1] > most:
            raise error

    model.model.lm_head.register_forward_pre_hook(fail)


@pytest.mark.parametrize(
    "words", [None, "MPS backend out of memory", "DefaultCPUAllocator: can't allocate memory"]
)
def test_running_out_of_memory_in_mid_reply_changes_no_reply(folder, caplog, words):
    import torch

    model = proven(folder, 12)
    weighed = [replace(request, options=("Y", "N"), prompt=str(request.seed)) for request in SAMPLED]
    replies, weights = ask(model, SAMPLED), ask(model, weighed)
    short_of_memory(model, RuntimeError(words) if words else torch.OutOfMemoryError(), 3, after=3)
    assert ask(model, SAMPLED) == replies and "Memory ran out" in caplog.text
    for found, expected in zip(ask(model, weighed), weights, strict=True):
        assert found.logprobs == pytest.approx(expected.logprobs, abs=1e-3)


def test_too_little_memory_for_one_row_stops_and_another_error_is_not_mistaken_for_it(tmp_path):
    import torch

    name = tiny_model(tmp_path, "llama")
    for error, kind, words in [
        (torch.OutOfMemoryError(), RunStopped, r"too little memory .* dtype='bfloat16'"),
        (RuntimeError("Something else"), RuntimeError, "Something else"),
    ]:
        model = proven(name, 4)
        short_of_memory(model, error, 0)
        with pytest.raises(kind, match=words):
            ask(model, SAMPLED)


def test_batches_are_sized_from_free_memory_unless_told(tmp_path, monkeypatch):
    from asktwice.respondents import memory

    model = proven(tiny_model(tmp_path, "llama"), None)
    assert model.stages[0].token_bytes == 2 * 2 * 16 * 4  # Keys and values, layers, width, bytes.

    def first_batch(free, cap=1):
        steps = []
        monkeypatch.setattr(memory, "free_bytes", lambda device: free)
        with pytest.raises(ZeroDivisionError):
            list(model.ask([Request("Hi", cap)] * 300, lambda rows: steps.append(rows) or 1 / 0))
        return steps[0]

    assert first_batch(0) == 1 < first_batch(1e7, cap=2000) < first_batch(1e7) < first_batch(1e12) == 32
    model.batch_size = 40
    assert first_batch(0) == 40
    monkeypatch.setattr(memory, "free_bytes", lambda device: 1e12)
    assert memory.rows_that_fit(network("llama").to("meta"), 256, 10, 20) == 256


def test_a_reply_has_the_whole_window_whatever_its_neighbours(tmp_path):
    model = LocalModel(tiny_model(tmp_path, "mistral", max_position_embeddings=30, **SLIDING))
    replies = ask(model, [Request("Hi", 99), Request("word " * 20, 99)])
    assert [reply.prompt_tokens + reply.completion_tokens for reply in replies] == [30, 30]
