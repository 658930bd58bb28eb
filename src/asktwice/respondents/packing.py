"""A forward pass without padding: the new tokens of all rows go through the network as one sequence.

So every matrix product is shared, and only attention tells the rows apart. The batch supplies that attention, and
keeps the keys and values itself.
"""

import sys
from collections.abc import Callable, Sequence
from typing import Any

import torch
from transformers import AttentionInterface, DynamicCache, DynamicLayer
from transformers.cache_utils import DynamicSlidingWindowLayer

from asktwice.respondents.plain import accepted

# From a layer and its queries, keys and values (each 1 x heads x tokens x width) and their scale, to its output
# (1 x tokens x heads x width).
Attend = Callable[[Any, torch.Tensor, torch.Tensor, torch.Tensor, float | None], torch.Tensor]

_ATTENTION = "packed_rows"


class CannotPack(Exception):
    """A layer's attention is not the plain causal kind, which is all that a packed batch computes."""


def packs_up_to(model: Any) -> int:
    """The longest row over which every layer attends to the whole text. It is 0 for a model that cannot be packed."""
    if (
        model.config.is_encoder_decoder
        or model.config._attn_implementation != "sdpa"
        or not model.is_backend_compatible()
        or len(accepted(model, position_ids=None, logits_to_keep=None)) < 2
    ):
        return 0
    layers = DynamicCache(config=model.config).layers
    if not {type(layer) for layer in layers} <= {DynamicLayer, DynamicSlidingWindowLayer}:
        return 0
    return min((layer.sliding_window for layer in layers if layer.is_sliding), default=sys.maxsize)


def packed_logits(
    model: Any, tokens: Sequence[int], positions: Sequence[int], ends: Sequence[int], attend: Attend
) -> torch.Tensor:
    """The logits at the places `ends` of a packed sequence, whose tokens stand at `positions` in their own rows."""
    attended: set[Any] = set()

    def attend_once(layer: Any, *given: Any) -> torch.Tensor:
        if layer in attended:
            raise CannotPack("A layer attends twice, and only one set of its keys and values is kept.")
        attended.add(layer)
        return attend(layer, *given)

    ids, places = torch.tensor([tokens, positions], device=model.device).split(1)
    kept = torch.tensor(ends, device=model.device)
    # transformers builds no mask for an attention that it does not know.
    usual, model.config._attn_implementation = model.config._attn_implementation, _ATTENTION
    try:
        output = model(
            input_ids=ids, position_ids=places, logits_to_keep=kept, use_cache=False, attend_rows=attend_once
        )
    finally:
        model.config._attn_implementation = usual
    if len(attended) < model.config.get_text_config().num_hidden_layers:
        raise CannotPack(
            "A layer mixes tokens by means of its own, which would run from one row into the next."
        )
    return output.logits[0].float()


def _attend(module: Any, query: Any, key: Any, value: Any, attention_mask: Any, **options: Any) -> Any:
    if "attend_rows" not in options:
        raise CannotPack("The layers do not hand the rows on to their attention.")
    if attention_mask is not None or options.get("position_bias") is not None:
        raise CannotPack("A layer makes a mask or a bias of its own.")
    return options["attend_rows"](module, query, key, value, options.get("scaling")), None


AttentionInterface.register(_ATTENTION, _attend)


def shared_start(prompt: Sequence[int], other: Sequence[int]) -> int:
    """The length of the prefix that a prompt can reuse from another. Its last token is always run, to get logits."""
    most = min(len(prompt) - 1, len(other))
    return next((place for place in range(most) if prompt[place] != other[place]), most)
