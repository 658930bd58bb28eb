"""Joining, reordering and trimming the rows of transformers' caches, which are padded on the left."""

from typing import Any

import torch
from transformers import DynamicCache, EncoderDecoderCache, cache_utils

# The layers whose whole state is keys, values and recurrent states. Any other would be joined only in part.
_UNDERSTOOD = (
    cache_utils.DynamicLayer,
    cache_utils.DynamicSlidingWindowLayer,
    cache_utils.LinearAttentionLayer,
    cache_utils.LinearAttentionAndFullAttentionLayer,
    cache_utils.LinearAttentionAndSlidingWindowAttentionLayer,
)


def stacked(upper: torch.Tensor, lower: torch.Tensor, tokens: int) -> torch.Tensor:
    """Stack two tensors by rows. The shorter along the dimension `tokens` is first padded with zeros on the left."""
    length = max(upper.shape[tokens], lower.shape[tokens])
    after = (0, 0) * (upper.ndim - 1 - tokens)
    return torch.cat(
        [torch.nn.functional.pad(one, (*after, length - one.shape[tokens], 0)) for one in (upper, lower)]
    )


def join(cache: Any, other: Any) -> None:
    """Add another cache's rows below this one's."""
    for layer, lower in zip(_layers(cache), _layers(other), strict=True):
        if type(cache) not in (DynamicCache, EncoderDecoderCache) or type(layer) not in _UNDERSTOOD:
            raise TypeError(
                f"The rows of a {type(layer).__name__} in a {type(cache).__name__} cannot be joined."
            )
        if _holds_tokens(layer):
            layer.keys, layer.values = (
                stacked(layer.keys, lower.keys, 2),
                stacked(layer.values, lower.values, 2),
            )
        if hasattr(layer, "cumulative_length"):
            layer.cumulative_length = max(layer.cumulative_length, lower.cumulative_length)
        for kind in ("conv_states", "recurrent_states"):
            states = getattr(layer, kind, {})
            for number, state in states.items():
                if state is not None:
                    states[number] = torch.cat([state, getattr(lower, kind)[number]])


def reorder(cache: Any, index: torch.Tensor) -> None:
    """Keep these rows. A layer that an architecture defines for itself may hold state that would be left behind."""
    if any(type(part).__module__ != cache_utils.__name__ for part in (cache, *_layers(cache))):
        raise TypeError("The rows of an architecture's own kind of cache cannot be reordered.")
    cache.reorder_cache(index)


def trim(cache: Any, length: int) -> None:
    """Keep only the last `length` positions of the self-attention cache. The earlier ones must all be padding."""
    for layer in getattr(cache, "self_attention_cache", cache).layers:
        if _holds_tokens(layer):
            layer.keys, layer.values = layer.keys[:, :, -length:], layer.values[:, :, -length:]
        if hasattr(layer, "cumulative_length"):
            layer.cumulative_length = min(layer.cumulative_length, length)


def token_bytes(cache: Any) -> int:
    """The memory that the keys and values of one token of one row take."""
    held = filter(_holds_tokens, _layers(cache))
    return sum(layer.keys[:1, :, :1].nbytes + layer.values[:1, :, :1].nbytes for layer in held)


def _layers(cache: Any) -> list[Any]:
    if isinstance(cache, EncoderDecoderCache):
        return cache.self_attention_cache.layers + cache.cross_attention_cache.layers
    return getattr(cache, "layers", [])


def _holds_tokens(layer: Any) -> bool:
    return getattr(layer, "keys", None) is not None and layer.keys.ndim == 4
