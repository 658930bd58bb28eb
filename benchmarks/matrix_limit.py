"""The tokens a second that a model's matrix products alone allow, on this machine.

    .conda-models/bin/python benchmarks/matrix_limit.py HuggingFaceTB/SmolLM3-3B 48 64

Each linear layer is applied once to a batch of that many rows, as one step of decoding does, and nothing else is
computed. A run's progress bar shows the rate to set beside it.
"""

import statistics
import sys
import time

import torch

from asktwice.respondents.local import LocalModel

STEPS = 5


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


if __name__ == "__main__":
    local = LocalModel(sys.argv[1])
    print("route:", local.stages[0].route.name)  # Choosing it also lays out the weights, as in a run.
    linear = [one for one in local.model.modules() if isinstance(one, torch.nn.Linear)]
    for batch in sys.argv[2:]:
        print(f"batch {batch}: {tokens_a_second(linear, int(batch)):.1f} tokens a second", flush=True)
