"""A batch of rows padded to one length, which suits any model and device. Import this only when a model is asked."""

import inspect
from collections.abc import Sequence
from typing import Any

import torch
from transformers.modeling_outputs import BaseModelOutput

from asktwice.respondents.exchange import Tokens


def padded(rows: Sequence[Tokens], device: Any, *, left: bool) -> tuple[torch.Tensor, torch.Tensor]:
    """Token ids and their attention mask, both rows x longest."""
    width = max(map(len, rows))

    def pad(row: Tokens) -> Tokens:
        filler = (0,) * (width - len(row))
        return filler + row if left else row + filler

    ids, mask = [pad(row) for row in rows], [pad((1,) * len(row)) for row in rows]
    return torch.tensor(ids, device=device), torch.tensor(mask, device=device)


class PaddedBatch:
    """A `Batch` whose rows start together. They leave as they finish, and new ones join once it is empty."""

    refills = False
    logits: torch.Tensor
    _mask: torch.Tensor

    def __init__(self, model: Any) -> None:
        self._model = model
        self._accepts = inspect.signature(model.forward).parameters
        self._cache: Any = None
        self._encoded: torch.Tensor | None = None

    def length(self, row: int) -> int:
        """How much of the model's window a row has used, padding included."""
        return self._mask.shape[1] if self._encoded is None else self._cache.get_seq_length()

    def keep(self, rows: list[int]) -> None:
        """Go on with these rows only. A row may be named more than once."""
        if not rows:
            self._cache = None
        elif rows != list(range(len(self._mask))):
            index = torch.tensor(rows, device=self._mask.device)
            self._cache.reorder_cache(index)
            self._mask, self.logits = self._mask[index], self.logits[index]
            if self._encoded is not None:
                self._encoded = self._encoded[index]

    def advance(self, tokens: list[int], joining: Sequence[Tokens] = ()) -> None:
        """Add one token to each row or, in an empty batch, a row for each prompt in `joining`."""
        if joining:
            return self._start(joining)
        ids = torch.tensor(tokens, device=self._mask.device)[:, None]
        if self._encoded is None:
            self._mask = torch.cat([self._mask, torch.ones_like(ids)], dim=1)
        self._forward(ids)

    def _start(self, prompts: Sequence[Tokens]) -> None:
        model, distinct = self._model, list(dict.fromkeys(prompts))
        ids, mask = padded(distinct, model.device, left=not model.config.is_encoder_decoder)
        self._mask = mask
        if model.config.is_encoder_decoder:
            self._encoded = model.get_encoder()(input_ids=ids, attention_mask=mask).last_hidden_state
            start = model.generation_config.decoder_start_token_id
            # T5Gemma names no start token. transformers then begins with BOS, and so does this.
            ids = torch.full_like(
                ids[:, :1], model.generation_config.bos_token_id if start is None else start
            )
        self._forward(ids)
        self.keep([distinct.index(prompt) for prompt in prompts])

    def _forward(self, ids: torch.Tensor) -> None:
        inputs: dict[str, Any]
        if self._encoded is not None:
            inputs = {"decoder_input_ids": ids, "encoder_outputs": BaseModelOutput(self._encoded)}
        else:
            positions = (self._mask.cumsum(dim=1) - 1).clamp(min=0)[:, -ids.shape[1] :]
            optional = {"position_ids": positions, "logits_to_keep": 1}
            inputs = {"input_ids": ids} | {k: v for k, v in optional.items() if k in self._accepts}
        output = self._model(**inputs, attention_mask=self._mask, past_key_values=self._cache, use_cache=True)
        self._cache = output.past_key_values
        self.logits = output.logits[:, -1].float()
