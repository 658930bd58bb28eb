"""Token-by-token decoding of a batch. This module needs torch, so import it only when a model is asked.

`transformers.generate` would neither share a prefix between rows, nor drop the rows that have finished,
nor give each row its own random stream.
"""

import copy
import inspect
import random
from collections.abc import Collection, Iterator, Sequence
from typing import Any

import torch
from transformers import DynamicCache, DynamicLayer

from asktwice.respondents.exchange import Request

Tokens = tuple[int, ...]


def padded(rows: Sequence[Tokens], device: Any, *, left: bool) -> tuple[torch.Tensor, torch.Tensor]:
    """Token ids and their attention mask, both rows x longest."""
    width = max(map(len, rows))

    def pad(row: Tokens) -> Tokens:
        filler = (0,) * (width - len(row))
        return filler + row if left else row + filler

    ids, mask = [pad(row) for row in rows], [pad((1,) * len(row)) for row in rows]
    return torch.tensor(ids, device=device), torch.tensor(mask, device=device)


class _RoomyLayer(DynamicLayer):
    """A layer of the cache with room to grow. The stock one copies itself to add each token."""

    _ROOM = 16
    keys: torch.Tensor
    values: torch.Tensor

    def __init__(self, keys: torch.Tensor, values: torch.Tensor) -> None:
        super().__init__()
        self.lazy_initialization(keys, values)
        self.keys, self.values = keys, values
        self.stores: list[torch.Tensor] = []

    def update(
        self, keys: torch.Tensor, values: torch.Tensor, *_: Any, **__: Any
    ) -> tuple[torch.Tensor, ...]:
        start, end = self.keys.shape[2], self.keys.shape[2] + keys.shape[2]
        if not self.stores or end > self.stores[0].shape[2]:
            held = (self.keys, self.values)
            self.stores = [old.new_empty(*old.shape[:2], end + self._ROOM, old.shape[3]) for old in held]
            self.stores[0][:, :, :start], self.stores[1][:, :, :start] = held
        self.stores[0][:, :, start:end], self.stores[1][:, :, start:end] = keys, values
        self.keys, self.values = (store[:, :, :end] for store in self.stores)
        return self.keys, self.values

    def reorder_cache(self, rows: torch.Tensor) -> None:
        self.stores = [store[rows] for store in self.stores]
        self.keys, self.values = (store[:, :, : self.keys.shape[2]] for store in self.stores)


class Prefix:
    """The tokens with which all prompts begin, computed once."""

    def __init__(self, model: Any, prompts: Sequence[Tokens]) -> None:
        self.length = 0
        if len(set(prompts)) < 2 or not self._allows_gaps(model):
            return
        first, last, longest = min(prompts), max(prompts), min(map(len, prompts)) - 1
        self.length = next((i for i in range(longest) if first[i] != last[i]), longest)
        if self.length:
            ids = torch.tensor([first[: self.length]], device=model.device)
            self._cache = model.base_model(input_ids=ids, use_cache=True).past_key_values

    def cache(self, rows: int) -> Any:
        """A cache in which each of `rows` sequences has read the prefix, or None if there is none."""
        if not self.length:
            return None
        cache, shape = copy.copy(self._cache), (rows, -1, -1, -1)
        cache.layers = [_RoomyLayer(one.keys.expand(shape), one.values.expand(shape)) for one in cache.layers]
        return cache

    @staticmethod
    def _allows_gaps(model: Any) -> bool:
        """Padding goes between the prefix and the rest, which windows and recurrent layers would count."""
        return (
            not model.config.is_encoder_decoder
            and "position_ids" in inspect.signature(model.forward).parameters
            and all(type(layer) is DynamicLayer for layer in DynamicCache(config=model.config).layers)
        )


class Batch:
    """Sequences that grow together. `logits` (rows x vocabulary) is for each row's next token."""

    def __init__(self, model: Any, prompts: Sequence[Tokens], prefix: Prefix) -> None:
        self.model = model
        self.accepts = inspect.signature(model.forward).parameters
        self.logits: torch.Tensor
        self.encoded: torch.Tensor | None = None
        distinct = list(dict.fromkeys(prompts))
        self.cache = prefix.cache(len(distinct))
        if model.config.is_encoder_decoder:
            ids, self.mask = padded(distinct, model.device, left=False)
            self.encoded = model.get_encoder()(input_ids=ids, attention_mask=self.mask).last_hidden_state
            self._forward(torch.full_like(ids[:, :1], model.generation_config.decoder_start_token_id))
        else:
            ids, mask = padded([prompt[prefix.length :] for prompt in distinct], model.device, left=True)
            self.mask = torch.cat([mask.new_ones(len(ids), prefix.length), mask], dim=1)
            self._forward(ids)
        self.keep([distinct.index(prompt) for prompt in prompts])

    def keep(self, rows: list[int]) -> None:
        """Go on with these rows only. A row may be named more than once."""
        if rows == list(range(len(self.mask))):
            return
        index = torch.tensor(rows, device=self.mask.device)
        self.cache.reorder_cache(index)
        self.mask, self.logits = self.mask[index], self.logits[index]
        if self.encoded is not None:
            self.encoded = self.encoded[index]

    def advance(self, tokens: list[int]) -> None:
        """Add one token to each row."""
        ids = torch.tensor(tokens, device=self.mask.device)[:, None]
        if self.encoded is None:
            self.mask = torch.cat([self.mask, torch.ones_like(ids)], dim=1)
        self._forward(ids)

    def _forward(self, ids: torch.Tensor) -> None:
        inputs: dict[str, Any]
        if self.encoded is not None:
            inputs = {"decoder_input_ids": ids, "encoder_outputs": (self.encoded,)}
        else:
            positions = (self.mask.cumsum(dim=1) - 1).clamp(min=0)[:, -ids.shape[1] :]
            optional = {"position_ids": positions, "logits_to_keep": 1}
            inputs = {"input_ids": ids} | {k: v for k, v in optional.items() if k in self.accepts}
        output = self.model(**inputs, attention_mask=self.mask, past_key_values=self.cache, use_cache=True)
        self.cache = output.past_key_values
        self.logits = output.logits[:, -1].float()


def generate(
    batch: Batch, requests: Sequence[Request], ends: Collection[int], room: int
) -> Iterator[tuple[int, list[int]]]:
    """Each row's number and new tokens, as it finishes. No row gets more than `room` tokens."""
    streams = [random.Random(request.seed) for request in requests]
    written: list[list[int]] = [[] for _ in requests]
    active = list(range(len(requests)))
    while True:
        going = []
        likeliest = batch.logits.argmax(dim=1).tolist()
        for place, row in enumerate(active):
            temperature = requests[row].temperature
            token = (
                _draw(batch.logits[place] / temperature, streams[row]) if temperature else likeliest[place]
            )
            written[row].append(token)
            if token in ends or len(written[row]) >= min(requests[row].max_tokens, room):
                yield row, written[row]
            else:
                going.append(place)
        if not going:
            return
        active = [active[place] for place in going]
        batch.keep(going)
        batch.advance([written[row][-1] for row in active])


def _draw(logits: torch.Tensor, stream: random.Random) -> int:
    cumulative = logits.softmax(dim=0).cpu().double().cumsum(dim=0)
    return int(torch.searchsorted(cumulative, stream.random() * cumulative[-1]))


def weigh(batch: Batch, candidates: Sequence[tuple[int, Tokens]]) -> list[float]:
    """For each (row, tokens), the log-probability that the row goes on with those tokens."""
    totals = [0.0] * len(candidates)
    places = {number: row for number, (row, _) in enumerate(candidates)}
    step = 0
    while True:
        logprobs = batch.logits.log_softmax(dim=1).cpu()
        for number, place in places.items():
            totals[number] += float(logprobs[place, candidates[number][1][step]])
        going = [number for number in places if len(candidates[number][1]) > step + 1]
        if not going:
            return totals
        batch.keep([places[number] for number in going])
        batch.advance([candidates[number][1][step] for number in going])
        places = {number: place for place, number in enumerate(going)}
        step += 1
