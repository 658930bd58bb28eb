"""Forced choice for a local model: the log-probability of each option as a continuation of the prompt."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from math import isnan
from typing import NamedTuple

import torch

from asktwice.respondents.batch import Batch, Route, Stage
from asktwice.respondents.drawing import NotANumber
from asktwice.respondents.exchange import Tokens
from asktwice.respondents.memory import Width


class Choice(NamedTuple):
    """A prompt and its `endings`, which are the options as tokens. `start` is the prompt's length in the window."""

    number: int
    prompt: Tokens
    start: int
    endings: Sequence[Tokens]

    @property
    def last(self) -> int:
        """The row's length when the last token of the longest ending is scored."""
        return self.start + max(map(len, self.endings)) - 1


def weigh(
    stages: Sequence[Stage],
    plain: Stage,
    choices: Sequence[Choice],
    width: Callable[[Stage, Sequence[Choice]], Width],
) -> Iterator[tuple[Choice, list[float]]]:
    """Each choice, with the log-probability of each of its endings.

    The few whose endings lead from one stage into the next take the `plain` route.
    """
    groups: defaultdict[tuple[Stage, int], list[Choice]] = defaultdict(list)
    for choice in choices:
        stage = next(stage for stage in stages if choice.start <= stage.longest)
        stage = stage if choice.last <= stage.longest else plain
        groups[stage, len(choice.prompt) if stage.route.one_length else 0].append(choice)
    for (stage, _), group in groups.items():
        route = stage.route_for(max(choice.last for choice in group))
        group.sort(key=lambda choice: route.rank(choice.prompt))
        yield from zip(group, width(stage, group).in_batches(group, _Weigher(route)), strict=True)


class _Weigher:
    """Weighs some choices at a time in one batch, so that they can share a beginning with those before them."""

    def __init__(self, route: Route) -> None:
        self._route = route
        self._idle: list[Batch] = []

    def __call__(self, choices: Sequence[Choice]) -> list[list[float]]:
        batch = self._idle.pop() if self._idle else self._route.empty_batch()
        totals = [[0.0] * len(choice.endings) for choice in choices]
        # For each ending that has tokens left: its place in the batch, where its total is, and those tokens.
        going = [
            (row, totals[row], number, ending)
            for row, choice in enumerate(choices)
            for number, ending in enumerate(choice.endings)
        ]
        batch.advance([], [choice.prompt for choice in choices])
        while going:
            index = torch.tensor(
                [(place, rest[0]) for place, _, _, rest in going], device=batch.logits.device
            )
            logprobs = batch.logits.log_softmax(dim=1)[index[:, 0], index[:, 1]].tolist()
            if any(map(isnan, logprobs)):
                raise NotANumber
            for (_, total, number, _), logprob in zip(going, logprobs, strict=True):
                total[number] += logprob
            going = [ending for ending in going if len(ending[3]) > 1]
            batch.keep([place for place, *_ in going])
            if going:
                batch.advance([rest[0] for *_, rest in going])
            going = [(place, total, number, rest[1:]) for place, (_, total, number, rest) in enumerate(going)]
        self._idle.append(batch)  # One that ran out of memory never gets here, and is not used again.
        return totals
