"""A batch without padding, which a prompt can join at any step. Import this only when a model is asked.

The new tokens of all rows go through the network as one sequence, so every matrix product is shared. Only attention
tells the rows apart: each row keeps its own keys and values, at its own length.
"""

import inspect
from collections.abc import Sequence
from typing import Any

import torch
from transformers import AttentionInterface, AttentionMaskInterface, DynamicCache, DynamicLayer

from asktwice.respondents.exchange import Tokens

_ATTENTION = "sdpa_by_row"
_SPARE = 64  # Tokens by which a row's store grows. Growing by one would copy the store at every step.


def can_pack(model: Any) -> bool:
    """Whether a model is causal, on the CPU, and has plain attention over the whole text in every layer.

    On a GPU, attending row by row would cost more than padding does.
    """
    if model.config._attn_implementation == _ATTENTION:
        return True  # It has passed before.
    return (
        model.device.type == "cpu"
        and not model.config.is_encoder_decoder
        and model.config._attn_implementation == "sdpa"
        and model.is_backend_compatible()
        and {"position_ids", "logits_to_keep"} <= set(inspect.signature(model.forward).parameters)
        and all(type(layer) is DynamicLayer for layer in DynamicCache(config=model.config).layers)
        and _attends_by_row(model)
    )


def _attends_by_row(model: Any) -> bool:
    """Whether each layer hands the rows to its attention exactly once, which only a trial can tell.

    Nemotron's layers drop them and DiffLlama's attend twice. Either would give wrong replies, and no error.
    """
    layers: list[Any] = []

    class Watched(_Row):
        def attend(self, layer: Any, *given: Any) -> torch.Tensor:  # type: ignore[override]
            layers.append(layer)
            return super().attend(layer, *given)

    batch = PackedBatch(model)
    batch._rows = [Watched((), None, 0)]
    batch.advance([0])
    if len(layers) == len(set(layers)) == len(DynamicCache(config=model.config).layers):
        return True
    model.set_attn_implementation("sdpa")
    return False


class _Row:
    """One sequence. The keys and values of its first `read` tokens are its own, or else are `donor`'s."""

    def __init__(self, tokens: Sequence[int], donor: "_Row | None", read: int) -> None:
        self.tokens, self.donor, self.read = list(tokens), donor, read
        self.stores: dict[Any, Sequence[torch.Tensor]] = {}  # By layer: 1 x heads x tokens x width, twice.

    def attend(
        self, layer: Any, query: torch.Tensor, new: Sequence[torch.Tensor], scale: Any
    ) -> torch.Tensor:
        """Store one layer's `new` keys and values, and mix all that this row holds for its queries."""
        start, end = self.read, len(self.tokens)
        if layer not in self.stores or self.stores[layer][0].shape[2] < end:
            self._make_room(layer, new)
        for store, part in zip(self.stores[layer], new, strict=True):
            store[:, :, start:end] = part
        keys, values = (store[:, :, :end] for store in self.stores[layer])
        attention = torch.nn.functional.scaled_dot_product_attention
        if end - start == 1:
            # Heads that share their keys go as one query of several rows, which reads them once.
            grouped = query.reshape(1, keys.shape[1], -1, query.shape[3])
            return attention(grouped, keys, values, scale=scale).reshape(1, query.shape[1], 1, -1)
        visible = torch.ones(end - start, end, dtype=torch.bool).tril(start)
        return attention(query, keys, values, visible, scale=scale, enable_gqa=True)

    def _make_room(self, layer: Any, like: Sequence[torch.Tensor]) -> None:
        room = len(self.tokens) + _SPARE
        stores = [part.new_empty(1, part.shape[1], room, part.shape[3]) for part in like]
        if self.read:
            for store, old in zip(stores, (self.donor or self).stores[layer], strict=True):
                store[:, :, : self.read] = old[:, :, : self.read]
        self.stores[layer] = stores


def _attend(module: Any, query: Any, key: Any, value: Any, attention_mask: Any, **options: Any) -> Any:
    if (rows := options.get("rows")) is None:
        return AttentionInterface()["sdpa"](module, query, key, value, attention_mask, **options)
    sizes = [len(row.tokens) - row.read for row in rows]
    parts = zip(rows, *(whole.split(sizes, dim=2) for whole in (query, key, value)), strict=True)
    mixed = [row.attend(module, asked, new, options.get("scaling")) for row, asked, *new in parts]
    return torch.cat(mixed, dim=2).transpose(1, 2).contiguous(), None


class PackedBatch:
    """A `Batch` whose rows come and go. A prompt takes over whatever beginning it shares with the one before it."""

    refills = True
    logits: torch.Tensor

    def __init__(self, model: Any) -> None:
        AttentionInterface.register(_ATTENTION, _attend)
        AttentionMaskInterface.register(_ATTENTION, AttentionMaskInterface()["sdpa"])
        model.set_attn_implementation(_ATTENTION)
        self._model = model
        self._rows: list[_Row] = []
        self._latest: _Row | None = None

    def length(self, row: int) -> int:
        """How much of the model's window a row has used."""
        return len(self._rows[row].tokens)

    def keep(self, rows: list[int]) -> None:
        """Go on with these rows only. A row may be named more than once."""
        kept: list[_Row] = []
        for row in (self._rows[place] for place in rows):
            kept.append(_Row(row.tokens, row, row.read) if row in kept else row)
        self._rows = kept

    def advance(self, tokens: list[int], joining: Sequence[Tokens] = ()) -> None:
        """Add one token to each row, and a row for each prompt in `joining`."""
        for row, token in zip(self._rows, tokens, strict=True):
            row.tokens.append(token)
        for prompt in joining:
            shared = _common_start(prompt[:-1], self._latest.tokens if self._latest else ())
            self._latest = _Row(prompt, self._latest, shared)
            self._rows.append(self._latest)
        ids = torch.tensor([[token for row in self._rows for token in row.tokens[row.read :]]])
        places = [place for row in self._rows for place in range(row.read, len(row.tokens))]
        ends = torch.tensor([len(row.tokens) - row.read for row in self._rows]).cumsum(dim=0) - 1
        output = self._model(
            input_ids=ids,
            position_ids=torch.tensor([places]),
            attention_mask=torch.ones_like(ids),
            logits_to_keep=ends,
            use_cache=False,
            rows=self._rows,
        )
        self.logits = output.logits[0].float()
        for row in self._rows:
            row.read, row.donor = len(row.tokens), None


def _common_start(one: Sequence[int], other: Sequence[int]) -> int:
    shorter = min(len(one), len(other))
    return next((place for place in range(shorter) if one[place] != other[place]), shorter)
