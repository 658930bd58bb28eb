"""From a raw reply to a rating."""

import math
import re
from functools import lru_cache

from asktwice.data.responses import SCALE
from asktwice.tasks.english import replies
from asktwice.tasks.english.replies import READ, UNDECIDED
from asktwice.tasks.english.thinking import thinks_aloud
from asktwice.tasks.english.voice import after_retraction, own_words

_LABELS = {label: point for point, label in SCALE.items()}
_LABEL = "|".join(_LABELS)
_NUMBER_WORDS = ("zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten")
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
_ANY_NUMBER = re.compile(r"(?:(?<!\w)-)?(?<![\w.])\d+(?:\.\d+)?")


@lru_cache(maxsize=1024)
def score_rating(
    reply: str, *, cut_off: bool = False, reasoned: bool = False, ends: tuple[float, float] = (1, 7)
) -> tuple[float, str]:
    """A rating and READ, or NaN and the reason. On the paper's scale, one of its labels will do.

    `cut_off` says that the reply ended at the token cap, and `reasoned` that the prompt asked for a chain of thought.
    """
    text, (low, high) = _unnumbered(replies.plain_text(reply)), ends
    written: dict[float, float] = {}

    def moved(match: re.Match[str]) -> str:
        """Once each number is moved onto 1 to 7, "9 out of 10" reads as "6.4 out of 7" does."""
        written[point := round(1 + 6 * (float(match[0]) - low) / (high - low), 4)] = float(match[0])
        return f"{point:g}"

    text = text if ends == (1, 7) else _ANY_NUMBER.sub(moved, text)
    part = _conclusion(_SCALE_TALK.sub(" ", replies.statements(text).lower()), cut_off, reasoned)
    if number := _NUMBER.search(part):
        if 1 <= float(number[0]) <= 7 and not _RANGE.match(part, number.end()):
            return written.get(float(number[0]), float(number[0])), READ
        return math.nan, UNDECIDED
    labels = set(re.findall(rf"(?<!not )(?<!n't )\b(?:{_LABEL})\b", part))
    if len(labels) == 1 and ends == (1, 7):
        return float(_LABELS[labels.pop()]), READ
    if (word := part.strip(" .!\n")) in _NUMBER_WORDS and low <= _NUMBER_WORDS.index(word) <= high:
        return float(_NUMBER_WORDS.index(word)), READ
    return math.nan, replies.why_no_answer(reply, cut_off)


def _unnumbered(text: str) -> str:
    """A text without the numbers of a list."""
    first = re.search(r"(?m)^1[.)] ", text)
    listed = first and (text[: first.start()].endswith(":\n") or re.search(r"\n2[.)]", text[first.end() :]))
    return re.sub(r"(?m)^\d+[.)]", "", text) if listed else text


def _conclusion(text: str, cut_off: bool, reasoned: bool) -> str:
    """The last stated conclusion; without one, the whole reply, or the end of a finished chain of thought.

    Only what the reply asserts counts, and nothing does if it was cut off while it deliberated.
    """
    if cut_off and thinks_aloud(text):
        return ""
    text = "\n".join(filter(None, own_words(after_retraction(text.split("\n")))))
    if stated := replies.conclusions(text):
        return "".join(replies.sentences(stated[0])[:1])
    return text if not reasoned else "" if cut_off else "".join(replies.sentences(text)[-1:])
