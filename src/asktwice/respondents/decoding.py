"""Token-by-token decoding. This module needs torch, so import it only when a model is asked.

`transformers.generate` would neither share a prefix between rows, nor replace the rows that have finished,
nor give each row its own random stream.
"""

import random
from collections import deque
from collections.abc import Callable, Generator, Iterator, Sequence
from functools import partial

from asktwice.respondents.batch import Batch, Route, Stage
from asktwice.respondents.drawing import next_tokens
from asktwice.respondents.exchange import Tokens
from asktwice.respondents.memory import Width


class Row:
    """One reply being generated, of at most `cap` tokens.

    `chance` is the uniform random number that will pick its next token, drawn from the row's own stream. `apart` is
    true for an encoder-decoder model, where the prompt and the reply are separate sequences.
    """

    def __init__(
        self, number: int, prompt: Tokens, cap: int, temperature: float, seed: int, *, apart: bool
    ) -> None:
        self.number, self.prompt, self.cap, self.temperature = number, prompt, cap, temperature
        self._seed, self._apart = seed, apart
        self._begin()

    def _begin(self) -> None:
        self.written: list[int] = []
        self._stream = random.Random(self._seed)
        self.chance = self._stream.random()

    def write(self, token: int) -> None:
        self.written.append(token)
        self.chance = self._stream.random()

    @property
    def length(self) -> int:
        """How many positions of the model's context window the row fills before its next token."""
        return len(self.written) + (1 if self._apart else len(self.prompt))

    def joining(self) -> Tokens:
        """The tokens that a batch must read when this row joins it. An encoder-decoder's reply starts over."""
        if self._apart:
            self._begin()
        return (*self.prompt, *self.written)


def generate(
    stages: Sequence[Stage],
    rows: Sequence[Row],
    width: Callable[[Stage, Sequence[Row]], Width],
    finished: Callable[[Row], bool],
    wrote: Callable[[int], None],
) -> Iterator[Row]:
    """Generate all the rows, and yield each once it is `finished`. `wrote` is called with each step's token count."""
    for stage in stages:
        due = [row for row in rows if row.length <= stage.longest]
        rows = [row for row in rows if row.length > stage.longest]
        if due:
            rows += yield from _write(stage, due, width(stage, due), finished, wrote)


def _write(
    stage: Stage, rows: list[Row], width: Width, finished: Callable[[Row], bool], wrote: Callable[[int], None]
) -> Generator[Row, None, list[Row]]:
    """Yields the rows that finish within a stage, and returns those that outgrow it."""
    route, outgrown = stage.route_for(max(len(row.prompt) + row.cap for row in rows)), list[Row]()
    waiting = deque(sorted(rows, key=lambda row: route.rank(row.joining())))
    batch, active, kept = route.empty_batch(), list[Row](), list[int]()
    while waiting or active:
        joining = _admitted(route, waiting, len(active), width.rows)
        tokens = width.attempt(len(active) + len(joining), partial(_step, batch, kept, active, joining))
        active = active + joining
        if tokens is None:
            waiting.extendleft(reversed(active))
            batch, active, kept = route.empty_batch(), [], []
            continue
        wrote(len(active))
        kept = []
        for place, (row, token) in enumerate(zip(active, tokens, strict=True)):
            row.write(token)
            if finished(row):
                yield row
            elif row.length > stage.longest:
                outgrown.append(row)
            else:
                kept.append(place)
        active = [active[place] for place in kept]
    return outgrown


def _admitted(route: Route, waiting: deque[Row], under_way: int, width: int) -> list[Row]:
    """Take from the queue the rows that can join a batch now."""
    free = width - under_way
    joining: list[Row] = []
    while waiting and len(joining) < free >= route.refill_at * width:
        if route.one_length and joining and len(waiting[0].joining()) != len(joining[0].joining()):
            break
        joining.append(waiting.popleft())
    return joining


def _step(batch: Batch, kept: list[int], active: list[Row], joining: list[Row]) -> list[int]:
    batch.keep(kept)
    batch.advance([row.written[-1] for row in active], [row.joining() for row in joining])
    rows = active + joining
    return next_tokens(batch.logits, [row.temperature for row in rows], [row.chance for row in rows])
