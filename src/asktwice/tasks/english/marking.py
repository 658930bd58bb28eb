"""Replace each option in a reply by a single character, its *mark*, so that one set of patterns serves any options.

The marks are rare ideographs, which regular expressions treat as letters. A phrase such as "the answer is" is replaced
by ANNOUNCED.
"""

import re
import unicodedata
from collections import Counter
from functools import lru_cache

from asktwice.data.options import PAIRS, meaning_the_same
from asktwice.tasks.english import replies

ANNOUNCED = "⇒"
ANCHOR = "\U00020000"  # What the options are compared with.
NO_CHOICE = "\U00020001"  # An option that is denied or only listed, or a spelling that two options share.
OPTION = "[\U00020002-\U0002a6df]"
PUNCTUATION = r"\n.,;:!¡()\[\]«»„「」。、،؛।–—"  # After NFKC, which makes full-width marks plain.
YES_AND_NO = tuple(sorted({word for pair in PAIRS for word in pair}))
# After these words, "a" is no article and "2" counts nothing.
LINKING = (
    r"(?:because|since|as|for|here|from|in|at|with|due|based|to|this|\w+ly|and|but|then|anyway|instead|today|it is|"
    r"weil)\b"
)

_VERBS = r"(?:is|are|was|would|will|seems|appears|has|does|did|stands|might|could|fits|or|nor|oder|und|ist|est|es)\b"
CHOOSE = r"(?:choos(?:e|ing)|chosen?|(?:pick|select)(?:ed|ing)?|(?:go|stick)(?:ing)? (?:with|for)|opt for|settle on)"
_ANNOUNCEMENT = re.compile(
    r"(?<!not the )(?<!incorrect )(?<!wrong )(?<!falsche )\b"
    r"(?:answer|(?:correct|right|final|selected|chosen|my)(?: \w+)? (?:option|choice|selection|letter|response)|"
    r"(?:my|my best|final) (?:option|choice|selection|pick|guess|decision|response|vote)|"
    r"(?:^|(?<=the ))(?:choice|selection|decision|conclusion|verdict)|"
    r"antwort|antwoord|réponse|respuesta|risposta|resposta|svar(?:et)?|odpowiedź|ответ)"
    r"(?: correcte?| correcta| here| therefore| (?:to|for|in|from) [^.\n:]{1,120}?(?= is\b|:))?"
    r"(?: (?:is|(?:would|will|should|must) be|ist|lautet|est|es|è|é|är|er|to)\b ?:?| ?[:–—-]|$)|"
    r"(?<!if )(?<!when )(?<!whether )\b(?:i|we|let's|let us|let me)(?:'ll|'d|'m|'ve)?"
    r"(?: (?:will|would|shall|should|must|am|ha(?:ve|d)|going|gonna|decided?|like|choose|to|go ahead|and|but|just|now|"
    r"therefore|always|still|(?:take|make) an? (?:\w+ )?(?:guess|choice|selection)|\w+ly)){0,6}"
    rf" (?:{CHOOSE}|say|answer(?: with)?|respond with|take|guess|vote for)\b|"
    r"答案[是为為]?:?|(?<![不果若])[选選][择擇]?(?![项項择擇])|答えは|(?:정답|답)은",
    re.MULTILINE,
)
_NOUN = re.compile(
    rf"\b(?:(?:an?|the) )?(?:(?:word|option|choice|letter|number) )?\(?(?={OPTION}|{ANCHOR}|{NO_CHOICE})"
)
_LETTER = r"[^\W\u2e80-\ud7ff]"  # Of a script that puts spaces between its words.
_SMALL_WORDS = {"can", "not", "the", "and", "nor", "for", "was", "did", "has", "are", "all", "one", "both"}


def plain(text: str) -> str:
    """The visible text without markup, case or differences of width."""
    return unicodedata.normalize("NFKC", replies.plain_text(text)).casefold()


def is_label(option: str) -> bool:
    """Whether an option is a letter or a number, which a reply may also use as an ordinary word."""
    return bool(re.fullmatch(r"[a-z]|\d+", option.casefold()))


class Marker:
    """Replaces any spelling of the options by their marks. `anchor` is a triplet's anchor, which is not an option."""

    def __init__(self, options: tuple[str, ...], anchor: str = "") -> None:
        marks = {option: chr(ord(NO_CHOICE) + place) for place, option in enumerate(options, start=1)}
        self.options = {mark: option for option, mark in marks.items()}
        names = [(plain(name).rstrip(".!"), mark) for name, mark in [*marks.items(), (anchor, ANCHOR)]]
        self.spellings = {
            word: marks[same] for word in YES_AND_NO if (same := meaning_the_same(word, options))
        }
        for found in (_parts(names), [(_without_article(name), mark) for name, mark in names], names):
            counts = Counter(spelling for spelling, _ in found)
            self.spellings |= {one: mark if counts[one] == 1 else NO_CHOICE for one, mark in found if one}

    def marked(self, text: str) -> str:
        """A plain text with its marks, and without the "the" or "option" before them."""
        text = re.sub(f"[{ANNOUNCED}{ANCHOR}-\U0002a6df]", " ", text)
        spellings = tuple(sorted(self.spellings, key=lambda one: (-len(one), one)))
        text = _any_of(spellings).sub(
            lambda match: self.spellings[spellings[(match.lastindex or 1) - 1]],
            _ANNOUNCEMENT.sub(ANNOUNCED, text),
        )
        return _NOUN.sub(lambda match: "(" * match[0].endswith("("), text)


def _without_article(name: str) -> str:
    return re.sub(r"^(?:an?|the) ", "", name)


def _parts(names: list[tuple[str, str]]) -> list[tuple[str, str]]:
    """Each word of a short name, as "boa" is of "Boa python"."""
    words = [(set(re.findall(r"[^\s_-]+", _without_article(name))), mark) for name, mark in names]
    return [(one, mark) for own, mark in words if len(own) < 4 for one in own - _SMALL_WORDS if len(one) > 2]


@lru_cache(maxsize=1024)
def _any_of(spellings: tuple[str, ...]) -> re.Pattern[str]:
    groups = "|".join(f"({_pattern(one)})" for one in spellings) or "(?!)"
    return re.compile(rf"(?<!{_LETTER})(?:{groups})(?!{_LETTER})")


def _pattern(spelling: str) -> str:
    if is_label(spelling):  # It is not in "a man", "2.5", "-2", "a.m." or "it's".
        return rf"(?<![a-z\d][.'])(?<!\d[,:])(?<!-){spelling}(?![.,:]\d|\.[a-z]\.|['-]\w| (?!{LINKING}|{_VERBS})\w)"
    words = r"[ _-]?".join(map(re.escape, re.findall(r"[^\s_-]+", spelling) or [spelling]))
    plural = "(?:e?s)?" * (len(spelling) > 2 and spelling not in YES_AND_NO)
    return words.replace("disk", "dis[ck]").replace("knife", "kni[fv]e") + plural
