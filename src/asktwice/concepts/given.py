"""Validating the sources that are passed to `Concepts` and `Procrustes`."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Self

from asktwice.data.responses import Judgements, Responses, combine
from asktwice.errors import InputError
from asktwice.stats.resampling import check_draws

Sources = Responses | Judgements | Iterable[Responses | Judgements]


@dataclass(frozen=True)
class Given:
    """The user's `own` sources, and those given `beside` them for comparison, such as a paper's."""

    own: tuple[Judgements, ...]
    beside: tuple[Judgements, ...]
    categories: dict[str, str]

    @classmethod
    def checked(cls, responses: Sources, beside: Sources, draws: int, permutations: int, seed: int) -> Self:
        """From the arguments that `Concepts` and `Procrustes` share. Raises `InputError`."""
        check_draws(draws, seed)
        if permutations < 1:
            raise InputError(f"permutations is {permutations}, but a test needs at least 1.")
        own, others = _as_responses(responses), _as_responses(beside)
        labels = [source.label for source in (*own.judgements, *others.judgements)]
        if twice := [label for label in labels if labels.count(label) > 1]:
            raise InputError(
                f"{twice[0]} is given twice. Leave one out, or give its respondent another name."
            )
        return cls(own.judgements, others.judgements, others.categories | own.categories)

    def __str__(self) -> str:
        return "; ".join(source.label for source in self.sources) or "no sources"

    @property
    def sources(self) -> tuple[Judgements, ...]:
        """All of them, the user's first."""
        return (*self.own, *self.beside)

    def source(self, respondent: str, method: str) -> Judgements:
        """One source by its names."""
        named = {(source.respondent, source.method): source for source in self.sources}
        if (respondent, method) not in named:
            raise InputError(f"There is no {method!r} from {respondent!r}. Choose one of {list(named)}.")
        return named[respondent, method]


def _as_responses(given: Sources) -> Responses:
    parts = list(given) if isinstance(given, Iterable) else [given]
    if not all(isinstance(part, Responses | Judgements) for part in parts):
        raise InputError("Give Responses or Judgements. Read a path or a table with asktwice.load first.")
    return combine(Responses(judgements=(part,)) if isinstance(part, Judgements) else part for part in parts)
