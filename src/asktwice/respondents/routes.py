"""Choose how to batch a model: for each range of lengths, the fastest route that passes the checks in `proof`.

From fastest to slowest, with models that take them, the routes are: packed (Llama, Qwen3, Phi, Mixtral), padded (T5,
Jamba, gpt-oss), padded without refilling (BART), prompts of one length (Mamba), one row at a time (MiniMax), and one
whole text at a time with no cache (RWKV, RecurrentGemma).
"""

from collections.abc import Iterator
from functools import cache, partial
from itertools import product
from typing import Any

from asktwice.respondents import cpu
from asktwice.respondents.batch import Route, Stage
from asktwice.respondents.packed import PackedBatch
from asktwice.respondents.packing import packs_up_to
from asktwice.respondents.padded import PaddedBatch, SeparateRows
from asktwice.respondents.plain import PlainBatch
from asktwice.respondents.proof import LONGEST_ROW, Proof
from asktwice.respondents.slotted import SlottedBatch

UNLIMITED = 10**9  # The window of a model that states none.
PACKED, PLAIN = "packed", "one whole text at a time"


def plain_stage(model: Any) -> Stage:
    """The slow fallback, which runs the plain forward pass itself and so needs no check."""
    return Stage(Route(PLAIN, partial(PlainBatch, model)), UNLIMITED, 0)


def proven_stages(model: Any, proof: Proof, window: int) -> list[Stage]:
    """The stages that a growing row goes through. On a CPU it also switches to oneDNN, if that passes the checks."""
    turns = proof.turning_points(window) if window < UNLIMITED else []
    # Rows on the two sides of a turning point never share a batch, so each is computed as it would be alone.
    # Where there are more such points, only the rows before the first are batched.
    ends = turns[:1] if len(turns) > 1 else [*turns, UNLIMITED]
    slotted = Route(PACKED, partial(SlottedBatch, model))
    packed = Route(PACKED, partial(PackedBatch, model)) if model.device.type == "cpu" else slotted
    routes = [(packed, packs_up_to(model)), *((route, UNLIMITED) for route in _unpacked(model, proof))]
    routes = [(route, most if most < window else UNLIMITED) for route, most in routes]
    trial = cache(proof.trial)

    def fastest() -> list[Stage]:
        stages: list[Stage] = []
        for end, (route, longest) in product(ends, routes):
            reached = stages[-1].longest if stages else LONGEST_ROW
            if min(longest, end) > reached and proof.passes(trial(route)):
                short = slotted if route is packed and proof.passes(trial(slotted)) else None
                stages.append(Stage(route, min(longest, end), trial(route).token_bytes, short))
        return stages

    if not (stages := fastest()):
        proof.allow_for(trial(routes[-1][0]))
        stages = fastest()
    if not stages or stages[-1].longest < UNLIMITED:
        stages.append(plain_stage(model))
    used = {route for stage in stages for route in (stage.route, stage.short_route) if route}
    if cpu.speed_up(model) and not all(proof.passes(proof.trial(route)) for route in used):
        cpu.restore(model)
    return stages


def _unpacked(model: Any, proof: Proof) -> Iterator[Route]:
    """The routes for rows that cannot be packed, fastest first. Each takes rows of any length."""
    padded, shifts = partial(PaddedBatch, model), proof.can_shift()
    if shifts:
        # Joining takes a forward pass of its own, so it waits until a quarter of the places are free.
        yield Route("padded", partial(padded, refills=True), 0.25, by_length=True)
    # An encoder-decoder's prompts are padded after their end, and its replies not at all.
    if shifts or model.config.is_encoder_decoder:
        yield Route("padded, without refilling", padded, 1, by_length=True)
    one_length = partial(padded, one_length=True)
    yield Route("prompts of one length", one_length, 1, by_length=True, one_length=True)
    yield Route("one row at a time", partial(SeparateRows, model))
