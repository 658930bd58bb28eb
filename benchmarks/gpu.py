"""Time the local respondent on a GPU, beside transformers' `generate` and `generate_batch` and the bandwidth limit.

    .conda-models/bin/python benchmarks/gpu.py                  # Llama 3 8B's shape in bfloat16: 16 GB of weights
    .conda-models/bin/python benchmarks/gpu.py --shape small --dtype float32 --requests 32    # for a CPU

The weights are random, so only a tokenizer is downloaded. One token in 150 is declared an end, which gives sampled
replies uneven lengths on every side. Each side draws its own replies, so the rates are compared and not the times.
`generate` runs in batches of 32 and in one batch. The limit is the time to read the weights once for each token of
the longest reply, and each row's keys and values for each of its tokens. It leaves out reading the prompts, which is
bound by arithmetic and is most of the work in the ratings.
"""

import argparse
import gc
import sys
import tempfile
import time
from collections.abc import Callable
from functools import partial
from itertools import batched
from typing import Any

import torch
import transformers
from local_models import MODEL

import asktwice
from asktwice.data.names import CONCEPTS
from asktwice.respondents import batch, cpu
from asktwice.respondents.exchange import Request
from asktwice.respondents.local import LocalModel
from asktwice.tasks.registry import TEMPLATES

SIZES = (
    "hidden_size",
    "intermediate_size",
    "num_hidden_layers",
    "num_attention_heads",
    "num_key_value_heads",
)
SHAPES = {"8b": ((4096, 14336, 32, 32, 8), 128256), "small": ((128, 256, 2, 4, 2), 49152)}
MEAN_LENGTH = 150


def workloads(longest: int) -> dict[str, list[Request]]:
    """A default run of comprehension, and one of ratings."""
    items = asktwice.generate_items(40)["prompt"]
    questions = [
        TEMPLATES[setting].format(prompt=item) for item in items for setting in ("open-length", "one-word")
    ]
    pairs = [
        TEMPLATES["ratings"].format(concept1=a, concept2=b) for a in CONCEPTS for b in CONCEPTS if a != b
    ]
    return {
        "sampled replies": [Request(text, longest, 0.7, seed) for seed, text in enumerate(questions * 3)],
        "ratings": [Request(text, 4) for text in pairs],
    }


def random_model(shape: str, dtype: str, device: torch.device) -> LocalModel:
    """A respondent whose weights are made on the device."""
    sizes, vocabulary = SHAPES[shape]
    config = transformers.LlamaConfig(**dict(zip(SIZES, sizes, strict=True)), vocab_size=vocabulary)
    with tempfile.TemporaryDirectory() as folder:
        config.save_pretrained(folder)
        local = LocalModel(folder, dtype=dtype)
    local.tokenizer = transformers.AutoTokenizer.from_pretrained(MODEL, padding_side="left")
    torch.manual_seed(0)
    with device:
        local.model = transformers.AutoModelForCausalLM.from_config(
            config, dtype=getattr(torch, dtype)
        ).eval()
    local.model.generation_config.eos_token_id = list(
        range(local.tokenizer.eos_token_id, vocabulary, MEAN_LENGTH)
    )
    return local


def settings(local: LocalModel, request: Request) -> Any:
    """Decoding by temperature alone, as the respondent does it."""
    sampling = (
        {"do_sample": True, "temperature": request.temperature, "top_k": 0} if request.temperature else {}
    )
    tokens = {
        "eos_token_id": local.model.generation_config.eos_token_id,
        "pad_token_id": local.tokenizer.pad_token_id,
    }
    return transformers.GenerationConfig(max_new_tokens=request.max_tokens, **sampling, **tokens)


def ours(local: LocalModel, requests: list[Request]) -> list[int]:
    """The length of each reply. Every side returns the same."""
    replies = dict(local.ask(requests))
    return [replies[number].completion_tokens for number in range(len(requests))]


def generate(local: LocalModel, requests: list[Request], width: int) -> list[int]:
    """Padded batches of prompts of similar length."""
    config, lengths = settings(local, requests[0]), []
    ends = torch.tensor(config.eos_token_id, device=local.model.device)
    for texts in batched(sorted(map(local.rendered, requests), key=len), width):
        inputs = local.tokenizer(list(texts), padding=True, return_tensors="pt").to(local.model.device)
        new = local.model.generate(**inputs, generation_config=config)[:, inputs["input_ids"].shape[1] :]
        before_the_end = (torch.isin(new, ends).cumsum(dim=1) == 0).sum(dim=1)
        lengths += (before_the_end + 1).clamp(max=new.shape[1]).tolist()
    return lengths


def generate_batch(local: LocalModel, requests: list[Request]) -> list[int]:
    """transformers' continuous batching. On a CPU its cache would take nearly all memory unless told."""
    prompts = [local.tokenizer.encode(local.rendered(request)) for request in requests]
    on_cpu = local.model.device.type == "cpu"
    room = transformers.ContinuousBatchingConfig(num_blocks=256, max_batch_tokens=256) if on_cpu else None
    outputs = local.model.generate_batch(prompts, settings(local, requests[0]), room)
    if len(outputs) < len(requests):
        raise RuntimeError(f"it answered {len(outputs)} of {len(requests)} requests")
    return [len(output.generated_tokens) for output in outputs.values()]


def timed(device: torch.device, work: Callable[[], Any]) -> tuple[float, Any]:
    """The seconds that work takes, and its result. The device's memory is given back first."""
    gc.collect()
    if device.type != "cpu":
        torch.get_device_module(device).empty_cache()
    start = time.perf_counter()
    result = work()
    return time.perf_counter() - start, result


def limit(local: LocalModel, requests: list[Request], lengths: list[int]) -> float:
    """The least seconds in which the device's memory could be read for replies of these lengths."""
    model = local.model
    block = torch.ones(2**28 if model.device.type != "cpu" else 2**26, device=model.device)
    fastest = min(timed(model.device, lambda: sum(block.sum() for _ in range(8)).item())[0] for _ in range(3))
    weights = sum(one.nbytes for one in model.parameters()) - model.get_input_embeddings().weight.nbytes
    prompts = (len(local.tokenizer.encode(local.rendered(request))) for request in requests)
    attended = sum(
        sum(range(prompt + 1, prompt + length)) for prompt, length in zip(prompts, lengths, strict=True)
    )
    return (max(lengths) * weights + attended * local.stages[0].token_bytes) / (8 * block.nbytes / fastest)


def compare(local: LocalModel, requests: list[Request]) -> None:
    """Print a line for each side, after a short warm-up of its own."""
    sides = {
        "asktwice": ours,
        "generate, batches of 32": partial(generate, width=32),
        "generate, one batch": partial(generate, width=len(requests)),
        "generate_batch": generate_batch,
    }
    device, rates = local.model.device, {}

    def show(side: str, seconds: float, lengths: list[int]) -> None:
        rates[side] = sum(lengths) / seconds
        print(
            f"  {side:24} {seconds:8.2f} s {sum(lengths):7} tokens {rates[side]:9.0f} a second; "
            f"ours is {rates['asktwice'] / rates[side]:.2f} times that",
            flush=True,
        )

    for side, ask in sides.items():
        try:
            ask(local, [Request(request.prompt, 2, request.temperature) for request in requests[:4]])
            seconds, lengths = timed(device, partial(ask, local, requests))
        except RuntimeError as error:
            if ask is ours:
                raise
            print(f"  {side:24} failed: {str(error).splitlines()[0]}")
            continue
        show(side, seconds, lengths)
        if ask is ours:
            show("bandwidth limit", limit(local, requests, lengths), lengths)


def main() -> None:
    """Compare the sides on each workload."""
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--shape", choices=SHAPES, default="8b", help="default: 8b")
    parser.add_argument("--dtype", choices=("bfloat16", "float16", "float32"), default="bfloat16")
    parser.add_argument("--max-tokens", type=int, default=512, help="cap on a sampled reply (default: 512)")
    parser.add_argument("--requests", type=int, help="only this many of each workload")
    args = parser.parse_args()
    device = torch.accelerator.current_accelerator(check_available=True) or torch.device("cpu")
    if device.type == "cpu" and args.shape != "small":
        parser.error("torch finds no GPU. To try the script on a CPU, give --shape small.")
    batch.SHORT_ROW = sys.maxsize  # So a CPU packs long rows as a GPU does.
    local = random_model(args.shape, args.dtype, device)
    print(f"{args.shape} in {args.dtype} on {device}, by the route {local.stages[0].route.name!r}")
    # On a CPU the respondent changes the linear layers, and every side is to have the same ones.
    cpu.restore(local.model)
    for name, requests in workloads(args.max_tokens).items():
        print(len(requests[: args.requests]), name)
        compare(local, requests[: args.requests])


if __name__ == "__main__":
    main()
