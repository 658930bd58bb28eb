"""Making a server sample by temperature alone, as a local model does.

Servers truncate the distribution and penalise repetition by default. No set of fields that switches this off suits
them all, so a run's first request offers every one, and is sent again without those that the server refuses.
"""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

# The value at which each does nothing. llama.cpp says repeat_penalty where vLLM says repetition_penalty.
NEUTRAL = {
    "top_p": 1.0,
    "top_k": 0,
    "min_p": 0.0,
    "presence_penalty": 0.0,
    "frequency_penalty": 0.0,
    "repetition_penalty": 1.0,
    "repeat_penalty": 1.0,
}
TRUNCATING = ("top_p", "top_k", "min_p")
_STANDARD = {"top_p", "presence_penalty", "frequency_penalty"}  # Those of OpenAI's own API.


def offered(extra: Mapping[str, Any]) -> dict[str, float]:
    """The fields of a run's first request. Those that the user has set are the user's."""
    return {name: value for name, value in NEUTRAL.items() if name not in extra}


@dataclass
class Sampling:
    """The fields that go with a temperature. They are `settled` once a reply depends on them."""

    fields: dict[str, float]
    settled: bool = False
    _first: dict[str, float] = field(init=False)
    _tried_again: bool = field(default=False, init=False)

    def __post_init__(self) -> None:
        self._first = self.fields

    def named_in(self, words: str) -> set[str]:
        """The fields that a server's refusal names, as top_k or as topK."""
        named = {one for one in self.fields if re.search(rf"\b{one.replace('_', '_?')}\b", words, re.I)}
        return named or {one for one in self.fields if "penalty" in one and re.search(r"(?i)\bpenalt", words)}

    def give_way(self, words: str) -> None:
        """Leave out what a refusal names, or everything if it names nothing.

        The fields that OpenAI does not define go first, since a refusal may also list those that it would take.
        A refusal that names nothing may be a passing fault, so the first such leaves every field in.
        """
        if not (self.named_in(words) or self._tried_again):
            self._tried_again = True
            return
        suspects = self.named_in(words) or set(self.fields)
        if "top_k" in suspects and self.fields["top_k"] == 0 and re.search(r"(?<![\w-])-1\b", words):
            self.fields = self.fields | {"top_k": -1}  # SGLang and older vLLM switch it off in this way.
        else:
            refused = suspects - _STANDARD or suspects
            self.fields = {name: value for name, value in self.fields.items() if name not in refused}

    def start_again(self) -> None:
        """Offer every field again after a request has failed regardless, which shows that they were not to blame."""
        if not self.settled:
            self.fields = self._first
