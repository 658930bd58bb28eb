"""The {placeholders} of a model's prompts and of what participants read."""

import re
from collections.abc import Mapping, Sequence, Set
from typing import NamedTuple

from asktwice.errors import InputError

PLACEHOLDER = re.compile(r"\{(\w+)\}")


class Placeholders(NamedTuple):
    """What a text must and may hold: one name from each of the `needed` groups, and any that is `optional`."""

    needed: Sequence[Set[str]]
    optional: Set[str] = frozenset()

    def check(self, place: str, text: str) -> None:
        """Refuse a text that has a `fault`."""
        if fault := self.fault(text):
            raise InputError(f"{place} {fault}")

    def fault(self, text: str) -> str:
        """What is wrong with a text's placeholders (an unknown one, or a missing one), or "" if nothing is."""
        allowed = set(self.optional).union(*self.needed)
        used = {*PLACEHOLDER.findall(text), *(name for name in allowed if f"{{{name}}}" in text)}
        if unknown := used - allowed:
            return f"has {_braced(unknown, ', ')}. It can use {_braced(allowed, ', ') or 'none'}."
        return next(
            (f"needs {_braced(one, ' or ')} somewhere in it." for one in self.needed if not one & used), ""
        )


def fill(template: str, words: Mapping[str, str]) -> str:
    """A template with its placeholders filled. Other braces, and braces in the words, stay as they are."""
    return re.sub(r"\{([^{}]+)\}", lambda match: words.get(match[1], match[0]), template)


def _braced(names: Set[str], joint: str) -> str:
    return joint.join(f"{{{name}}}" for name in sorted(names))
