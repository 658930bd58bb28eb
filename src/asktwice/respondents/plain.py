"""The plain forward pass over one whole text, with no cache or padding. Every other route is checked against it."""

import inspect
from collections.abc import Sequence
from typing import Any

import torch

from asktwice.respondents.exchange import Tokens


def plain_logits(model: Any, prompt: Tokens, reply: Tokens = ()) -> torch.Tensor:
    """The logits after a prompt and after each token of a reply: (1 + the reply's tokens) x vocabulary."""
    rows = {"input_ids": prompt + reply}
    if model.config.is_encoder_decoder:
        rows = {"input_ids": prompt, "decoder_input_ids": (start_token(model), *reply)}
    inputs = {name: torch.tensor([row], device=model.device) for name, row in rows.items()}
    options = accepted(model, use_cache=False, logits_to_keep=len(reply) + 1)
    return model(**inputs, **options).logits[0, -len(reply) - 1 :].float()


def start_token(model: Any) -> int:
    """The token with which a decoder begins. T5Gemma names none, and transformers then takes BOS."""
    settings = model.generation_config
    return (
        settings.bos_token_id if settings.decoder_start_token_id is None else settings.decoder_start_token_id
    )


def accepted(model: Any, **options: Any) -> dict[str, Any]:
    """Those of the options that the model's forward pass names."""
    names = inspect.signature(model.forward).parameters
    return {name: value for name, value in options.items() if name in names}


class PlainBatch:
    """A `Batch` that reads each row in full for every token. It suits any model, and is slow."""

    logits: torch.Tensor

    def __init__(self, model: Any) -> None:
        self._model = model
        self._rows: list[tuple[Tokens, Tokens]] = []

    def token_bytes(self) -> int:
        return 0

    def keep(self, rows: list[int]) -> None:
        self._rows = [self._rows[place] for place in rows]

    def advance(self, tokens: list[int], joining: Sequence[Tokens] = ()) -> None:
        grown = [(prompt, (*reply, token)) for (prompt, reply), token in zip(self._rows, tokens, strict=True)]
        self._rows = grown + [(prompt, ()) for prompt in joining]
        logits = {row: plain_logits(self._model, *row)[-1].clone() for row in dict.fromkeys(self._rows)}
        self.logits = torch.stack([logits[row] for row in self._rows])
