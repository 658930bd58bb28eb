"""A model's tokens a second on long replies, beside those that its matrix products alone allow on this machine.

    .conda-models/bin/python benchmarks/matrix_limit.py HuggingFaceTB/SmolLM3-3B 48 64

For the limit, each linear layer is applied once to a batch of that many rows, as one step of decoding does, and nothing
else is computed. The rate is that of the first steps after a batch of fresh items has been read.
"""

import statistics
import sys
import time
from contextlib import suppress

import torch

from asktwice import generate_items
from asktwice.respondents.exchange import Request
from asktwice.respondents.local import LocalModel

STEPS, DECODED = 5, 72


@torch.inference_mode()
def tokens_a_second(layers: list[torch.nn.Linear], rows: int) -> float:
    """The median of a few steps, after one that is not timed."""
    inputs = {layer.in_features: torch.randn(rows, layer.in_features) for layer in layers}
    seconds = []
    for _ in range(1 + STEPS):
        began = time.perf_counter()
        for layer in layers:
            layer(inputs[layer.in_features])
        seconds.append(time.perf_counter() - began)
    return rows / statistics.median(seconds[1:])


def decoding_rate(local: LocalModel, rows: int) -> float:
    """Tokens a second over the first steps of replies whose cap is that of a model that thinks."""
    steps: list[tuple[float, int]] = []

    def wrote(tokens: int) -> None:
        steps.append((time.perf_counter(), tokens))
        if len(steps) > DECODED:
            raise InterruptedError

    local.batch_size, prompts = rows, generate_items(rows)["prompt"]
    with suppress(InterruptedError):
        list(local.ask([Request(text, 3072, 0.7, seed) for seed, text in enumerate(prompts)], wrote))
    return sum(tokens for _, tokens in steps[1:]) / (steps[-1][0] - steps[0][0])


if __name__ == "__main__":
    local = LocalModel(sys.argv[1])
    print("route:", local.stages[0].route.name)  # Choosing it also lays out the weights, as in a run.
    linear = [one for one in local.model.modules() if isinstance(one, torch.nn.Linear)]
    for batch in map(int, sys.argv[2:]):
        rate, limit = decoding_rate(local, batch), tokens_a_second(linear, batch)
        print(f"batch {batch}: {rate:.1f} tokens a second, and a limit of {limit:.1f}", flush=True)
