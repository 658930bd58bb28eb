"""Which option a reply names, by rules that need little knowledge of its language.

A word next to an option could deny it, so an option counts only where it stands by itself between punctuation marks,
or after a phrase such as "the answer is".
"""

import re
import unicodedata
from collections.abc import Iterable, Sequence
from functools import lru_cache
from typing import NamedTuple

from asktwice.data.names import bare_prompt
from asktwice.data.options import PAIRS, YES_NO, in_english, meaning_the_same
from asktwice.tasks.english import replies
from asktwice.tasks.english.thinking import thinks_aloud
from asktwice.tasks.english.voice import after_retraction, own_words

_MARKS = r"\n.,;:!¡()\[\]«»„「」。、،؛।–—"  # After NFKC, which makes full-width marks plain.
_TRANSLATIONS = sorted({word for pair in PAIRS for word in pair} - set(YES_NO))
_ANNOUNCES = (
    r"(?<!not the )(?<!incorrect )(?<!wrong )(?<!falsche )\b(?:answer|(?:correct|right|best) (?:option|choice)|"
    r"antwort|antwoord|réponse|respuesta|risposta|resposta|svar(?:et)?|odpowiedź|ответ)(?: correcte?| correcta)?"
    r"(?: (?:is|would be|ist|lautet|est|es|è|é|är|er|to)\b ?:?| ?[:–—-])|\bi(?: would|'d)? (?:choose|pick|say|go with)|"
    r"答案[是为為]?:?|答えは|(?:정답|답)은"
)
_ENDS = rf" ?(?:[{_MARKS}]|- |$)| (?:because|since|weil|is (?:the )?(?:correct|right|answer))\b|です|입니다"
_DENIED_BEFORE = re.compile(r"(?:\b(?:not|nicht|niet|pas|no es|не)|n't|不是)(?: option)?[ :(「«]*$")
_DENIED_AFTER = re.compile(
    r"[)」»]* ?(?:では|じゃ|[:–—-] (?:no\b|incorrect|wrong|falsch))|"
    r"[^.,;\n]{0,60}?\b(?:is|ist|est|es) (?:incorrect|wrong|falsch|faux|not (?:correct|right|the answer))|"
    r"[)」»]* (?:is|ist) (?:not|nicht)\b"
)


class _Mention(NamedTuple):
    option: str
    announced: bool
    labels_an_entry: bool


def named_option(reply: str, options: Sequence[str], cut_off: bool = False, prompt: str = "") -> str | None:
    """The one option that a reply gives, or the last that it calls its answer. Otherwise None.

    Where the options are a yes and a no, those of any known language stand for them. Where the `prompt` lists the
    options as in "A) Al B) Bo", the text of an entry stands for its option.
    """
    visible = replies.visible_text(reply)
    if visible in options:  # Even one that looks like markup.
        return visible
    text, spellings = _plain(reply), _spellings(tuple(options))
    if cut_off and thinks_aloud(text):
        return None
    if not cut_off and (whole := (_entries(prompt, options) | spellings).get(text.rstrip(".!。"))):
        return whole
    asserted = own_words(after_retraction(replies.sentences(text)))
    # The last word of a cut-off reply may have been the start of another.
    text = "\n".join(one for one in asserted if not one.endswith("?") or "," in one) + "…" * cut_off
    mentions = list(_mentions(text, spellings))
    if announced := [one.option for one in mentions if one.announced]:
        return announced[-1] or None
    labels = {one.option for one in mentions if one.labels_an_entry}
    is_list = len(labels) > 1 or (cut_off and labels == {options[0]})
    named = {one.option for one in mentions if not (is_list and one.labels_an_entry)}
    if meaning_the_same("yes", options):  # As in "Ja, oder eher nein".
        named |= {spellings.get(word, "") for word in re.findall(r"\b\w+(?=[.!]?$)", text) if named} - {""}
    return named.pop() or None if len(named) == 1 else None


def answers_in_translation(reply: str) -> bool:
    """Whether another language's yes or no stands by itself. An English reply must open with it or announce it."""
    text = _plain(reply)
    found = _pattern(tuple(_TRANSLATIONS)).search(text)
    if not found:
        return False
    return (
        bool(found["announced"])
        or not re.search(r"\w", text[: found.start()])
        or not replies.is_english(text)
    )


def _plain(text: str) -> str:
    return unicodedata.normalize("NFKC", replies.plain_text(text)).casefold()


@lru_cache(maxsize=1024)
def _spellings(options: tuple[str, ...]) -> dict[str, str]:
    """The option that each plain spelling stands for, which is "" for a spelling that two of them share."""
    spellings = {
        _plain(word): same for word in (*YES_NO, *_TRANSLATIONS) if (same := meaning_the_same(word, options))
    }
    own = [_plain(option).rstrip(".!") for option in options]
    return spellings | {
        word: one if own.count(word) == 1 else "" for word, one in zip(own, options, strict=True) if word
    }


def _entries(prompt: str, options: Sequence[str]) -> dict[str, str]:
    """The option that each text stands for, in a prompt that lists each option once with a different text."""
    labels = "|".join(map(re.escape, options))
    _, *pieces = re.split(rf"(?:^|\s)\(?({labels})[).:]\s", bare_prompt(prompt))
    entries = {
        _plain(text).rstrip(".,;?"): label for label, text in zip(pieces[::2], pieces[1::2], strict=True)
    }
    return entries if sorted(entries.values()) == sorted(options) else {}


@lru_cache(maxsize=1024)
def _pattern(spellings: tuple[str, ...]) -> re.Pattern[str]:
    """A spelling after a mark or an announcement, or one that labels an entry anywhere, as B in "A) Al B) Bo"."""
    any_of = "|".join(map(re.escape, sorted(spellings, key=len, reverse=True))) or "(?!)"
    return re.compile(
        rf"(?:(?P<announced>{_ANNOUNCES})[\s(\[«„「]{{0,3}}|(?:^|(?<=[{_MARKS}]))(?<![a-z\d]\.)(?<!\d[,:])"
        rf"(?:[^\w{_MARKS}]{{1,2}} | )?(?:(?:so|it's|it is) )?|(?<= )(?=(?:{any_of})\) \w))(?:option |choice )?"
        rf"(?P<option>{any_of})(?![.,:]\d|\.[a-z]\.)(?={_ENDS})"
    )


def _mentions(text: str, spellings: dict[str, str]) -> Iterable[_Mention]:
    """Each option that stands by itself and is not denied. It is "" where another is offered beside it."""
    any_of = "|".join(map(re.escape, spellings))
    alternative = re.compile(rf"\)?(?:,|,? (?:or|and|oder|und)(?: \w+)?) \(?({any_of})(?={_ENDS})")
    for match in _pattern(tuple(spellings)).finditer(text):
        start, end = match.span("option")
        before, option = text[max(0, start - 20) : start], spellings[match["option"]]
        in_apposition = (
            before.endswith(", ") and text.startswith(",", end) and not in_english(match["option"])
        )
        if in_apposition or _DENIED_BEFORE.search(before) or _DENIED_AFTER.match(text, end):
            continue
        if (other := alternative.match(text, end)) and spellings[other[1]] != option:
            option = ""
        entry = re.match(
            r"\) \w|: \w" if len(match["option"]) > 1 else r"[).:]\s\w|\.\n", text[end : end + 3]
        )
        yield _Mention(option, bool(match["announced"]), bool(entry))
