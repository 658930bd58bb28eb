"""Which option a reply names, by rules that need no knowledge of its language.

A word next to an option could deny it, so an option counts only where it stands by itself between punctuation marks.
"""

import re
import unicodedata
from collections.abc import Sequence
from functools import lru_cache

from asktwice.data.options import YES_NO, meaning_the_same
from asktwice.tasks.english import replies

_MARKS = r"\n.,;:!()\[\]«»„“”「」。、،؛।–—"  # After NFKC, which makes full-width marks plain.
_FIRST_WORD = re.compile(rf"[\s¡{_MARKS}]*([^\s{_MARKS}]+) ?(?:[{_MARKS}]|- |$)")
_LATER_WORD = re.compile(rf"[{_MARKS}] ?([^\s{_MARKS}]+)(?= ?(?:[{_MARKS}]|$))")


def named_option(reply: str, options: Sequence[str], cut_off: bool = False) -> str | None:
    """The one option that a reply gives, or the one that it calls its answer. Otherwise None."""
    text = _plain(reply)
    if cut_off:
        text += "…"  # Its last word may have been the start of another.
    spellings = {_plain(one).casefold(): one for one in options}
    if whole := spellings.get(text.casefold().rstrip(".!")):
        return whole
    pattern = _standing_alone(tuple(spellings))
    for conclusion in replies.conclusions(text)[:1]:
        if first := pattern.match(conclusion.casefold()):
            text = conclusion.partition("\n")[0] if first["alone"] else text
    named = {spellings[match["alone"] or match["label"]] for match in pattern.finditer(text.casefold())}
    if named:
        return named.pop() if len(named) == 1 else None
    return translated_answer(reply, options, cut_off)


def translated_answer(reply: str, options: Sequence[str], cut_off: bool = False) -> str | None:
    """The option that means the yes or no with which a reply opens in another language, unless it takes that back."""
    text = _plain(reply) + "…" * cut_off
    if not (first := _FIRST_WORD.match(text)) or (options == YES_NO and first[1].lower() in YES_NO):
        return None
    answer = meaning_the_same(first[1], options)
    later = {meaning_the_same(word, options) for word in _LATER_WORD.findall(text)}
    return answer if later <= {answer, None} else None


def _plain(text: str) -> str:
    return unicodedata.normalize("NFKC", replies.plain_text(text))


@lru_cache(maxsize=1024)
def _standing_alone(options: tuple[str, ...]) -> re.Pattern[str]:
    """An option between marks, or one that labels an entry anywhere, as B does in "A) Al B) Bo"."""
    any_of = "|".join(map(re.escape, sorted(options, key=len, reverse=True)))
    not_in_a_number = r"(?<!\d[.,])", r"(?![.,]\d)"
    return re.compile(
        rf"(?:^|(?<=[{_MARKS}])){not_in_a_number[0]} ?(?:option )?(?P<alone>{any_of}){not_in_a_number[1]}"
        rf"(?= ?(?:[{_MARKS}]|- |$))|(?<!\w)(?<!\()(?P<label>{any_of})\)(?= \w)"
    )
