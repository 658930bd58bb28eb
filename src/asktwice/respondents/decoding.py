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
from transformers import AttentionInterface, AttentionMaskInterface, DynamicCache, DynamicLayer

from asktwice.respondents.exchange import Request

Tokens = tuple[int, ...]


def attend_without_copies(model: Any) -> None:
    """On a CPU, let grouped heads share their keys. Given a mask, transformers copies them at each step."""
    if model.device.type != "cpu" or model.config._attn_implementation != "sdpa":
        return
    stock = AttentionInterface()["sdpa"]

    def attend(module: Any, query: Any, key: Any, value: Any, attention_mask: Any, **options: Any) -> Any:
        if attention_mask is None or options.get("position_bias") is not None:
            return stock(module, query, key, value, attention_mask, **options)
        mixed = torch.nn.functional.scaled_dot_product_attention(
            query, key, value, attention_mask, scale=options.get("scaling"), enable_gqa=True
        )
        return mixed.transpose(1, 2).contiguous(), None

    if model.is_backend_compatible() and getattr(model.config, "num_key_value_heads", None):
        AttentionInterface.register("sdpa_grouped", attend)
        AttentionMaskInterface.register("sdpa_grouped", AttentionMaskInterface()["sdpa"])
        model.set_attn_implementation("sdpa_grouped")


def padded(rows: Sequence[Tokens], device: Any, *, left: bool) -> tuple[torch.Tensor, torch.Tensor]:
    """Token ids and their attention mask, both rows x longest."""
    width = max(map(len, rows))

    def pad(row: Tokens) -> Tokens:
        filler = (0,) * (width - len(row))
        return filler + row if left else row + filler

    ids, mask = [pad(row) for row in rows], [pad((1,) * len(row)) for row in rows]
    return torch.tensor(ids, device=device), torch.tensor(mask, device=device)


class Prefix:
    """The tokens with which all prompts begin, computed once."""

    def __init__(self, model: Any, prompts: Sequence[Tokens]) -> None:
        self.length, self.cache = 0, None
        if len(set(prompts)) < 2 or not self._allows_gaps(model):
            return
        first, last, longest = min(prompts), max(prompts), min(map(len, prompts)) - 1
        self.length = next((i for i in range(longest) if first[i] != last[i]), longest)
        if self.length:
            ids = torch.tensor([first[: self.length]], device=model.device)
            self.cache = model.base_model(input_ids=ids, use_cache=True).past_key_values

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
        self.cache: Any = copy.deepcopy(prefix.cache)
        distinct = list(dict.fromkeys(prompts))
        if model.config.is_encoder_decoder:
            ids, self.mask = padded(distinct, model.device, left=False)
            self.encoded = model.get_encoder()(input_ids=ids, attention_mask=self.mask).last_hidden_state
            self._forward(torch.full_like(ids[:, :1], model.generation_config.decoder_start_token_id))
        else:
            ids, mask = padded([prompt[prefix.length :] for prompt in distinct], model.device, left=True)
            self.mask = torch.cat([mask.new_ones(len(ids), prefix.length), mask], dim=1)
            if self.cache is not None:
                self.cache.batch_repeat_interleave(len(ids))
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
