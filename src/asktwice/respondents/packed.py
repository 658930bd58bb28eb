"""The packed batch for long rows on a CPU. Each row keeps its own keys and values, and attends separately.

`SlottedBatch` gives every row the room of the longest, so there one long reply would cost all rows memory and time.
"""

from collections.abc import Sequence
from itertools import accumulate
from typing import Any

import torch

from asktwice.respondents.exchange import Tokens
from asktwice.respondents.packing import packed_logits, shared_start

_SPARE = 64  # Tokens by which a row's store grows. Growing by one would copy the store at every step.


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


class PackedBatch:
    """A `Batch` that rows can join at any step. A prompt reuses the prefix that it shares with the previous one."""

    logits: torch.Tensor

    def __init__(self, model: Any) -> None:
        self._model = model
        self._rows: list[_Row] = []
        self._latest: _Row | None = None

    def token_bytes(self) -> int:
        return sum(store[:, :, 0].nbytes for pair in self._rows[0].stores.values() for store in pair)

    def keep(self, rows: list[int]) -> None:
        kept: list[_Row] = []
        for row in (self._rows[place] for place in rows):
            kept.append(_Row(row.tokens, row, row.read) if row in kept else row)
        self._rows = kept

    def advance(self, tokens: list[int], joining: Sequence[Tokens] = ()) -> None:
        for row, token in zip(self._rows, tokens, strict=True):
            row.tokens.append(token)
        for prompt in joining:
            shared = shared_start(prompt, self._latest.tokens if self._latest else ())
            self._latest = _Row(prompt, self._latest, shared)
            self._rows.append(self._latest)
        self.logits = packed_logits(
            self._model,
            [token for row in self._rows for token in row.tokens[row.read :]],
            [place for row in self._rows for place in range(row.read, len(row.tokens))],
            [count - 1 for count in accumulate(len(row.tokens) - row.read for row in self._rows)],
            self._attend,
        )
        for row in self._rows:
            row.read, row.donor = len(row.tokens), None

    def _attend(self, layer: Any, query: Any, key: Any, value: Any, scale: float | None) -> torch.Tensor:
        sizes = [len(row.tokens) - row.read for row in self._rows]
        parts = zip(self._rows, *(whole.split(sizes, dim=2) for whole in (query, key, value)), strict=True)
        mixed = [row.attend(layer, asked, new, scale) for row, asked, *new in parts]
        return torch.cat(mixed, dim=2).transpose(1, 2).contiguous()
