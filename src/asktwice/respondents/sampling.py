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
    """The neutral sampling fields for a run's first request, without those that the user set in `extra`."""
    return {name: value for name, value in NEUTRAL.items() if name not in extra}


@dataclass
class Sampling:
    """The sampling fields to send with a temperature. After the first reply they are `settled`, and cannot change."""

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
        """Drop the fields that a server's refusal names, treating all as named if it names none.

        Fields outside OpenAI's API are dropped first, because a refusal may also list the fields that it would accept.
        A refusal that names nothing may be a temporary fault, so the first of those drops nothing.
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
        """Restore the dropped fields. The request failed without them too, so they were not the cause."""
        if not self.settled:
            self.fields = self._first
