"""The interface that every kind of batch implements. It needs torch, so import it only when a model is asked.

A *row* is one sequence in a batch: a prompt and the reply so far. A *route* is one way to batch rows, and a *stage* is
the route that a model uses up to some length of row.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Protocol

import torch

from asktwice.respondents.exchange import Tokens

SHORT_ROW = 256  # Tokens. Up to here, little is wasted by giving every row the room of the longest.


class Batch(Protocol):
    """Sequences that grow together. After `advance`, `logits` (rows x vocabulary) is for each row's next token."""

    logits: torch.Tensor

    def advance(self, tokens: list[int], joining: Sequence[Tokens] = ()) -> None:
        """Add one token to each row, and then a row for each prompt in `joining`."""

    def keep(self, rows: list[int]) -> None:
        """Go on with these rows only. A row may be named more than once."""

    def token_bytes(self) -> int:
        """The memory that one token of one row takes, once a prompt has been read."""


@dataclass(frozen=True)
class Route:
    """One way of batching a model's rows."""

    name: str
    empty_batch: Callable[[], Batch]
    # New prompts join once this share of the batch is free. At 1, they wait until it is empty.
    refill_at: float = 0
    # Sort prompts by length. Otherwise they are sorted by their tokens, to share prefixes.
    by_length: bool = False
    one_length: bool = False  # Whether the rows of a batch must all be of the same length.

    def rank(self, prompt: Tokens) -> tuple[int, Tokens]:
        """The key by which prompts are put in order."""
        return len(prompt) if self.by_length else 0, prompt


@dataclass(frozen=True)
class Stage:
    """The route for rows of up to `longest` tokens. A row that grows longer is recomputed by the next stage."""

    route: Route
    longest: int
    token_bytes: int
    short_route: Route | None = None  # A faster one, for rows that all stay short.

    def route_for(self, whole: int) -> Route:
        """The route of rows that grow to at most `whole` tokens."""
        return self.short_route if self.short_route and whole <= SHORT_ROW else self.route
