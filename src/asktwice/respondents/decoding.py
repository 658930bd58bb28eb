"""Token-by-token decoding. This module needs torch, so import it only when a model is asked.

`transformers.generate` would neither share a prefix between rows, nor replace the rows that have finished,
nor give each row its own random stream.
"""

import random
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from typing import Any

import torch

from asktwice.respondents.exchange import Request, Tokens
from asktwice.respondents.packed import PackedBatch, can_pack
from asktwice.respondents.padded import PaddedBatch

# Sequences that grow together. After `advance`, `logits` (rows x vocabulary) is for each row's next token.
Batch = PackedBatch | PaddedBatch


def empty_batch(model: Any) -> Batch:
    """The faster kind of batch that a model allows."""
    return PackedBatch(model) if can_pack(model) else PaddedBatch(model)


def generate(
    batch: Batch,
    prompts: Sequence[Tokens],
    requests: Sequence[Request],
    *,
    width: int,
    window: int,
    ended: Callable[[int, list[int]], bool],
    wrote: Callable[[int], None],
) -> Iterator[tuple[int, list[int]]]:
    """Each prompt's number and new tokens, as it finishes.

    At most `width` are under way at once, and none outgrows `window`. `ended` says from a prompt's number and
    its new tokens whether the reply is whole, and `wrote` is told the tokens of each step.
    """
    streams = [random.Random(request.seed) for request in requests]
    written: list[list[int]] = [[] for _ in requests]
    waiting = deque(range(len(requests)))
    active: list[int] = []
    while waiting or active:
        free = width - len(active) if batch.refills or not active else 0
        joining = [waiting.popleft() for _ in range(min(free, len(waiting)))]
        batch.advance([written[row][-1] for row in active], [prompts[row] for row in joining])
        active += joining
        wrote(len(active))
        going = []
        likeliest = batch.logits.argmax(dim=1).tolist()
        for place, row in enumerate(active):
            temperature = requests[row].temperature
            token = (
                _draw(batch.logits[place] / temperature, streams[row]) if temperature else likeliest[place]
            )
            written[row].append(token)
            full = len(written[row]) >= requests[row].max_tokens or batch.length(place) + 1 >= window
            if full or ended(row, written[row]):
                yield row, written[row]
            else:
                going.append(place)
        active = [active[place] for place in going]
        batch.keep(going)


def _draw(logits: torch.Tensor, stream: random.Random) -> int:
    cumulative = logits.softmax(dim=0).cpu().double().cumsum(dim=0)
    return int(torch.searchsorted(cumulative, stream.random() * cumulative[-1]))


def weigh(batch: Batch, prompts: Sequence[Tokens], candidates: Sequence[tuple[int, Tokens]]) -> list[float]:
    """For each (prompt's number, tokens), the log-probability that the prompt goes on with those tokens."""
    totals = [0.0] * len(candidates)
    places = {number: row for number, (row, _) in enumerate(candidates)}
    batch.advance([], prompts)
    step = 0
    while True:
        logprobs = batch.logits.log_softmax(dim=1).cpu()
        for number, place in places.items():
            totals[number] += float(logprobs[place, candidates[number][1][step]])
        going = [number for number in places if len(candidates[number][1]) > step + 1]
        batch.keep([places[number] for number in going])
        if not going:
            return totals
        batch.advance([candidates[number][1][step] for number in going])
        places = {number: place for place, number in enumerate(going)}
        step += 1
