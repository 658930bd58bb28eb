"""Batches that use the model's own cache, for models that cannot be packed."""

from collections.abc import Sequence
from copy import deepcopy
from typing import Any

import torch

from asktwice.respondents import caches
from asktwice.respondents.exchange import Tokens
from asktwice.respondents.plain import accepted, start_token


def padded(rows: Sequence[Tokens], device: Any, *, left: bool) -> tuple[torch.Tensor, torch.Tensor]:
    """Token ids and their attention mask, both rows x longest."""
    width = max(map(len, rows))

    def pad(row: Tokens) -> Tokens:
        filler = (0,) * (width - len(row))
        return filler + row if left else row + filler

    ids, mask = [pad(row) for row in rows], [pad((1,) * len(row)) for row in rows]
    return torch.tensor(ids, device=device), torch.tensor(mask, device=device)


class PaddedBatch:
    """A `Batch` that pads its rows on the left. New prompts get a forward pass of their own before they join.

    With `refills`, padding that no row needs any more is dropped. With `one_length` there is no padding, so the model
    is given neither an attention mask nor positions.
    """

    logits: torch.Tensor

    def __init__(self, model: Any, *, refills: bool = False, one_length: bool = False) -> None:
        self._model, self._refills, self._one_length = model, refills, one_length
        self._cache_name = next(iter(accepted(model, past_key_values=None, cache_params=None)))
        self._cache: Any = None
        self._lengths: list[int] = []  # Each row's tokens in the decoder, without padding.
        self._places = 0  # The length of the rows with their padding.
        # For an encoder-decoder: the type of the encoder's output, its last hidden states and their mask.
        self._encoded: tuple[type, torch.Tensor, torch.Tensor] | None = None

    def token_bytes(self) -> int:
        return caches.token_bytes(self._cache)

    def keep(self, rows: list[int]) -> None:
        if rows == list(range(len(self._lengths))):
            return
        self._lengths = [self._lengths[place] for place in rows]
        if not rows:
            self._cache, self._encoded, self._places = None, None, 0
            return
        if self._refills:
            self._places = max(self._lengths)
            caches.trim(self._cache, self._places)
        index = torch.tensor(rows, device=self._model.device)
        caches.reorder(self._cache, index)
        self.logits = self.logits[index]
        if self._encoded:
            kind, states, mask = self._encoded
            self._encoded = kind, states[index], mask[index]

    def advance(self, tokens: list[int], joining: Sequence[Tokens] = ()) -> None:
        if not tokens:
            return self._start(joining)
        self._lengths = [length + 1 for length in self._lengths]
        self._forward(torch.tensor(tokens, device=self._model.device)[:, None])
        if joining:
            new = PaddedBatch(self._model)
            new._start(joining)
            self._join(new)

    def _start(self, prompts: Sequence[Tokens]) -> None:
        model, distinct = self._model, list(dict.fromkeys(prompts))
        rows = distinct
        if model.config.is_encoder_decoder:
            ids, mask = padded(distinct, model.device, left=False)
            output = model.get_encoder()(input_ids=ids, attention_mask=mask)
            self._encoded = type(output), output.last_hidden_state, mask
            rows = [(start_token(model),)] * len(distinct)
        self._lengths = [len(row) for row in rows]
        self._forward(padded(rows, model.device, left=True)[0])
        self.keep([distinct.index(prompt) for prompt in prompts])

    def _join(self, new: "PaddedBatch") -> None:
        caches.join(self._cache, new._cache)
        self._lengths, self._places = self._lengths + new._lengths, max(self._places, new._places)
        self.logits = torch.cat([self.logits, new.logits])
        if self._encoded and new._encoded:
            (kind, states, mask), (_, new_states, new_mask) = self._encoded, new._encoded
            self._encoded = kind, caches.stacked(states, new_states, 1), caches.stacked(mask, new_mask, 1)

    def _forward(self, ids: torch.Tensor) -> None:
        model = self._model
        self._places += ids.shape[1]
        padding = self._places - torch.tensor(self._lengths, device=ids.device)
        positions = torch.arange(self._places, device=ids.device) - padding[:, None]
        mask, positions = (positions >= 0).long(), positions[:, -ids.shape[1] :].clamp(min=0)
        inputs: dict[str, Any] = {self._cache_name: self._cache, "use_cache": True}
        if self._encoded:
            kind, states, encoder_mask = self._encoded
            inputs |= {"decoder_input_ids": ids, "attention_mask": encoder_mask}
            inputs["encoder_outputs"] = kind(last_hidden_state=states)
            if min(self._lengths) < self._places:
                inputs |= {"decoder_attention_mask": mask} | accepted(model, decoder_position_ids=positions)
        else:
            inputs |= {"input_ids": ids} | accepted(model, logits_to_keep=1)
            if not self._one_length:
                inputs |= {"attention_mask": mask} | accepted(model, position_ids=positions)
        output = model(**inputs)
        self._cache, self.logits = output[self._cache_name], output.logits[:, -1].float()


class SeparateRows:
    """A `Batch` whose rows each have a cache and a forward pass of their own, as under `generate`."""

    logits: torch.Tensor

    def __init__(self, model: Any) -> None:
        self._model = model
        self._rows: list[PaddedBatch] = []

    def token_bytes(self) -> int:
        return self._rows[0].token_bytes()

    def keep(self, rows: list[int]) -> None:
        kept: list[PaddedBatch] = []
        for row in (self._rows[place] for place in rows):
            kept.append(deepcopy(row, {id(self._model): self._model}) if row in kept else row)
        self._rows = kept

    def advance(self, tokens: list[int], joining: Sequence[Tokens] = ()) -> None:
        for row, token in zip(self._rows, tokens, strict=True):
            row.advance([token])
        for prompt in joining:
            self._rows.append(PaddedBatch(self._model, one_length=True))
            self._rows[-1].advance([], [prompt])
        self.logits = torch.cat([row.logits for row in self._rows])
