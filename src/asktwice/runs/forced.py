"""Forced choice: pick an option by its log-probability, and detect when all the options are improbable."""

import math
import random
from collections.abc import Iterable, Mapping
from statistics import fmean

from asktwice.errors import option
from asktwice.respondents.exchange import Request
from asktwice.runs.store import Record

ALMOST_NONE = 0.002  # Below this mean probability of all options together, the choices mean little.


def chosen(logprobs: Mapping[str, float], request: Request) -> str:
    """The likeliest option at temperature 0, and otherwise a seeded draw from the options."""
    if not logprobs:
        return ""
    temperature = 1.0 if request.temperature is None else request.temperature
    stream, best = random.Random(request.seed), max(logprobs.values())
    if temperature == 0:  # A tie is drawn too, or it would always go to the first option.
        return stream.choice([answer for answer, value in logprobs.items() if value == best])
    weights = [math.exp((value - best) / temperature) for value in logprobs.values()]
    return stream.choices(list(logprobs), weights)[0]


def held(logprobs: Mapping[str, float]) -> float:
    """The total probability of the options. It is capped at 1, since one option may be a prefix of another."""
    return float(f"{min(sum(math.exp(min(value, 0)) for value in logprobs.values()), 1):.4g}")


def held_on_average(records: Iterable[Record]) -> float | None:
    """The mean of `held` over the records that are forced choices, or None if there are none."""
    shares = [held(record["logprobs"]) for record in records if "logprobs" in record]
    return fmean(shares) if shares else None


def in_words(share: float) -> str:
    """A probability as a phrase for a message."""
    return f"{share:.1%} of the probability" if share >= 0.001 else "under 0.1% of the probability"


def advice(switch_off: str) -> str:
    """What to tell the user when all options are improbable. `switch_off` says how to switch thinking off."""
    return (
        f"The model means to begin with something else. If it thinks first, {switch_off}; if it is a base model, "
        f"give {option('examples')}; or leave out {option('forced_choice')}."
    )
