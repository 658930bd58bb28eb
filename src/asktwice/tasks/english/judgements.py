"""From a model's raw reply to a rating, a choice or a verified feature.

Each function returns the value and READ, or no value and the reason: "undecided", "refused", "cut off" or
"empty". `cut_off` says that the reply ended at the token cap, and `reasoned` that the prompt asked for a
chain of thought, in which only the conclusion counts.
"""

import math
import re
from collections import Counter
from collections.abc import Iterator

from asktwice.data.responses import SCALE
from asktwice.tasks.english import replies
from asktwice.tasks.english.answers import answers_in
from asktwice.tasks.english.replies import READ
from asktwice.tasks.english.restated import Key
from asktwice.tasks.english.thinking import thinks_aloud
from asktwice.tasks.english.transcription import feature_key
from asktwice.tasks.english.voice import after_retraction, own_words

_LABELS = {label: point for point, label in SCALE.items()}
_LABEL = "|".join(_LABELS)
_NUMBER_WORDS = {word: n for n, word in enumerate(["one", "two", "three", "four", "five", "six", "seven"], 1)}
_SCALE_TALK = re.compile(
    r"\b1 ?(?:\([^)]{0,80}\) ?)?(?:to|-|–|and) ?7\b(?: ?\([^)]{0,80}\))?|(?:out of|/) ?7\b|\b7-point|"
    rf"\b[1-7] (?:as|being|means|is|=) (?:the )?(?:{_LABEL}|least|most|lowest|highest)"
)
# The start of a model's own name for a point of the scale, as in "6 Strongly Alike".
_DEGREE = (
    r"(?:(?:\w+ly|very|somewhat|quite|rather|not|neither) )*"
    r"(?:(?:dis)?similar|(?:a|un)like|different|(?:un)?related|identical|close|distant|neutral|moderate)"
    r"(?! (?!nor|in|to|because|as|since)[a-z])\b"
)
# A number that counts something ("4 legs") is no rating.
_NUMBER = re.compile(
    r"(?<![\w.])(?<!\d,)-?\d+(?:\.\d+)?(?![\w%]|[.,]\d)"
    rf"(?:(?=[ -]{_DEGREE})|(?!-[a-z]| (?!(?:on|because|as|since|for|in|which|and|or|to|is|would|seems|"
    r"extremely|very|likely|neutral)\b)[a-z]))"
)
_RANGE = re.compile(r" ?(?:-|–|/|to|or|and|out of) ?(?:a )?\d|, ?\d")
_SIMILAR = r"(?:(?:more|most) (?:\w+ )?(?:similar|related|like|alike)|clos(?:er|est))"

# In a marked reply the anchor is ⓪ and the options are ① and ②.
_ENTRY = re.compile(r"(?:^|[\n;,]|\bor |\band )[\W\d]*([①②])(?= ?[:(–—=]| - |[.!]?$)", re.MULTILINE)
_CLOSER = r"(?:more|most) (?:\w+ )?(?:similar|related|like)|clos(?:er|est)"
_VERDICT = re.compile(
    rf"(?<!and )(?<!or )([①②]) (?:is|are) (?:the )?(?:{_CLOSER})(?![^.]* to [①②])|"
    r"^(?:so|therefore|thus|overall),? ([①②])\.?$"
)
_TAKEN_BACK = re.compile(
    r"^\W*[①②][ :(–—-]+(?:no\b|not (?![⓪①②])|un(?:like|related)|dissimilar|less)|"
    r"\b(?:wait|actually|i mean|on second thought)\b\W*(?:\w+\W+){0,3}[①②]"
)
# In brackets after some other word, which is then the answer, or in a list with other words.
_IN_PASSING = re.compile(r"(?<=[^\W①②]) ?\([^)]*\)?|[①②] (?:and|or)\b(?! ⓪| not)|(?<=[^\W⓪]) (?:and|or) [①②]")


def score_rating(reply: str, *, cut_off: bool = False, reasoned: bool = False) -> tuple[float, str]:
    """A rating from 1 to 7, given as a number or as one of the scale's labels."""
    text = _SCALE_TALK.sub(" ", replies.statements(_unnumbered(replies.plain_text(reply))).lower())
    for part in where_to_look(text, cut_off, reasoned):
        if number := _NUMBER.search(part):
            if 1 <= float(number[0]) <= 7 and not _RANGE.match(part, number.end()):
                return float(number[0]), READ
            return math.nan, replies.UNDECIDED
        labels = set(re.findall(rf"(?<!not )(?<!n't )\b(?:{_LABEL})\b", part))
        if len(labels) == 1:
            return float(_LABELS[labels.pop()]), READ
        if (word := part.strip(" .!\n")) in _NUMBER_WORDS:
            return float(_NUMBER_WORDS[word]), READ
    return math.nan, replies.why_no_answer(reply, cut_off)


def score_choice(
    reply: str, anchor: str, option1: str, option2: str, *, cut_off: bool = False, reasoned: bool = False
) -> tuple[str | None, str]:
    """The option chosen, as spelt in the arguments."""
    if reply in (option1, option2):
        return reply, READ
    whole = marked_statements(reply, (anchor, option1, option2))
    text = re.sub(r"[①②] or [①②]|neither [①②] nor [①②]|(?:not|than(?: to)?|compared to) [⓪①②]", "", whole)
    for part in where_to_look(text, cut_off, reasoned):
        if (chosen := _chosen(part, cut_off)) and (chosen := _upheld(whole, chosen)):
            return (option1 if chosen == "①" else option2), READ
    return None, replies.why_no_answer(reply, cut_off)


def score_verification(reply: str, *, cut_off: bool = False, feature: str = "") -> tuple[float, str]:
    """1 for yes and 0 for no, by the reply's first answer, or by its restating `feature`."""
    text = replies.plain_text(reply)
    if len(said := answers_in(text, Key(), first_only=True, cut_off=cut_off)) == 1:
        return float("yes" in said), READ
    text = replies.statements(text)
    clause, *rest = re.split(r"[.,!\n]| (?:that|because|but) ", text.lower(), maxsplit=1)
    clause = re.sub("can'?(no)?t", "can not", clause)
    affirmed, denials = re.subn(r"(?: do(?:es)?)?(?: not|n't| no)\b", "", clause)
    restates = rf"(?:\S+ ){{1,3}}{re.escape(feature_key(feature))}"
    if feature and (rest or not cut_off) and re.fullmatch(restates, feature_key(affirmed)):
        return float(not denials), READ
    return math.nan, replies.why_no_answer(reply, cut_off)


def _unnumbered(text: str) -> str:
    """A text without the numbers of a list."""
    first = re.search(r"(?m)^1[.)] ", text)
    listed = first and (text[: first.start()].endswith(":\n") or re.search(r"\n2[.)]", text[first.end() :]))
    return re.sub(r"(?m)^\d+[.)]", "", text) if listed else text


def where_to_look(text: str, cut_off: bool, reasoned: bool) -> Iterator[str]:
    """The last stated conclusion; without one, the whole reply, or the end of a finished chain of thought.

    Only what the reply asserts counts, and nothing does if it was cut off while it deliberated.
    """
    if cut_off and thinks_aloud(text):
        return
    text = "\n".join(filter(None, own_words(after_retraction(text.split("\n")))))
    if stated := replies.conclusions(text):
        yield from replies.sentences(stated[0])[:1]
    elif not reasoned:
        yield text
    elif not cut_off:
        yield from replies.sentences(text)[-1:]


def _chosen(text: str, cut_off: bool) -> str | None:
    if opening := re.match(r"\W*([①②])(?: ?[.!\n(:–—-]| ?$|,? because|, (?![①②⓪]))", text):
        return opening[1]
    if re.search(rf"[①②] (?:is|are) {_SIMILAR}(?: in meaning)? to [①②]", text):
        return None  # It compares the options with each other.
    compared = {
        match[1] or match[2]
        for match in re.finditer(
            rf"(?<!and )([①②]) (?:is|are|would be|seems) (?:\w+ )?(?<!not ){_SIMILAR}|"
            rf"(?<!not ){_SIMILAR}[^①②.]{{0,200}} (?:is|to|would be):? ([①②])(?! and)",
            text,
        )
    }
    named = set(re.findall("[①②]", text))
    describes = re.search(r"\b(?:not|neither|both)\b|n't|[①②] (?:is|are) (?:an?|used) ", text)
    if not compared and not cut_off and not describes:
        compared = named
    return compared.pop() if len(compared) == 1 else None


def _upheld(text: str, mark: str) -> str:
    """The option that a reply settles on, given the one that it opens with or is alone in naming. In doubt, none."""
    if replies.conclusions(text):
        return mark
    if set(_ENTRY.findall(text)) == {"①", "②"}:
        # It goes through the options, so only a verdict at its end counts.
        last = _verdicts(text.rpartition("\n")[2])
        return last.pop() if len(last) == 1 else ""
    if verdicts := _verdicts(text):
        return mark if verdicts == {mark} else ""
    return "" if _TAKEN_BACK.search(text) or mark not in _IN_PASSING.sub("", text) else mark


def _verdicts(text: str) -> set[str]:
    return {match[1] or match[2] for match in _VERDICT.finditer(text)}


def marked_statements(reply: str, names: tuple[str, str, str]) -> str:
    """What a reply states, in lower case, with ⓪, ① and ② for three names and without their articles."""
    text = replies.statements(_marked(replies.plain_text(reply).lower(), names))
    return re.sub(r"\b(?:an?|the)(?: word)? (?=[⓪①②])", "", text)


def _marked(text: str, names: tuple[str, str, str]) -> str:
    """A text with a mark for each name, its plural, or a word of it that neither other name has."""
    words = [re.findall(r"[^\s_-]+", name.lower()) for name in names]
    counts = Counter(word for name in words for word in set(name))
    spellings = []
    for name, mark in zip(words, "⓪①②", strict=True):
        spellings.append((r"[ _-]?".join(map(re.escape, name)), mark))
        spellings += [(re.escape(w), mark) for w in name if counts[w] == 1 and len(w) > 2 and w != "can"]
    for spelling, mark in sorted(set(spellings), key=lambda pair: (-len(pair[0]), pair[0])):
        spelling = spelling.replace("disk", "dis[ck]").replace("knife", "kni[fv]e")
        text = re.sub(rf"(?<!\w){spelling}(?:e?s)?(?!\w)", mark, text)
    return text
