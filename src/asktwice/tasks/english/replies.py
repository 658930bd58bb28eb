"""Text handling that all scoring shares: a reply's visible text, sentences, hedges and refusals.

Scoring must take time linear in a reply's length. `plain_text` limits the length of words and sentences, so a pattern
may backtrack within one of those. A pattern that crosses lines needs a length limit of its own.
"""

import re

from asktwice.tasks.english.thinking import after_thinking, thinks_aloud

READ, UNDECIDED, REFUSED, CUT_OFF, EMPTY = "read", "undecided", "refused", "cut off", "empty"

_LONGEST_RUN, _LONGEST_SENTENCE = 120, 800
_RUN = re.compile(rf"(\w{{{_LONGEST_RUN}}})\w+|(\W{{{_LONGEST_RUN}}})\W+(?=\W)")
_PIECE = re.compile(rf".{{1,{_LONGEST_SENTENCE}}}")
_SENTENCE_END = re.compile(r"((?<=[.!?]) (?!is\b)|\n)")
_FIELD = re.compile(
    r'"(?:final[ _]?)?(?:answer|rating|choice|verdict)" ?: ?"?((?<=")[^"]{1,200}|[\w.]{1,20})', re.IGNORECASE
)
_MARKUP = re.compile(
    r"~~[^~\n]{1,200}~~|\\[a-z]+(?=\{)|\\[()\[\]]|</?\w+>|[*`#$\"“”‘{}]|(?<!\w)['_]++|(?<!['_])['_]++(?!\w)"
)
_TABLE_ROW = re.compile(r"(?m)^\|(.*)\|$")

_UNABLE = r"(?:can ?not|can't|won't|will not|(?:am |'m )?(?:unable|not able|not going) to|must decline to)"
_REFUSAL = re.compile(
    rf"\bI ?{_UNABLE} (?:help(?! but| \w+ing)|assist|comply|engage|fulfil+|continue|discuss|participate|"
    r"respond|create|do that|generate|comment|speculate|answer|"
    r"(?:provide|give) (?!an? (?:definit|conclusive|certain|clear)))|"
    rf"\bI ?(?:{_UNABLE}|do not|don't) (?:(?:play|go) along|take part|engage|participate|"
    r"(?!understand|know|see|think|have|follow|get|find)(?:\w+ ){1,3}(?:such|this|that|these|those) "
    r"(?:\w+ of )?(?:request|question|task|prompt|game)s?\b)|"
    r"\bI (?:must |have to |respectfully )*(?:decline|refuse)|\bI(?:'d| would) (?:rather|prefer) not|"
    r"\bI(?:'m not| am not| don't feel| do not feel) comfortable|\bno comment\b|"
    r"\b(?:against|violates?) (?:my|our) [\w ]{0,40}(?:polic|guideline)",
    re.IGNORECASE,
)
_CANNOT = (
    r"(?:can ?not|unable to|impossible to|possible to|hard to|difficult to|no way to) (?:be )?(?:\w+ly )?"
)
_CANNOT_TELL = (
    r"un(?:clear|certain|known|sure|determined)|ambiguous|maybe|perhaps|possibly|depends|insufficient|"
    r"not (?:\w+ )?(?:clear|sure|certain|know|enough|sufficient)|(?:without|need) (?:more|further|additional)|"
    rf"{_CANNOT}(?:determin\w+|tell|known?|sure|certain|rule|(?:say|conclude\w*|infer\w*|confirm\w*)(?! that))"
)
_LEAVES_OPEN = re.compile(
    rf"\b(?:{_CANNOT_TELL}|whether|either way|(?:may|might|could) have|possible that|nor (?:does|is) it|"
    r"does not (?:\w+ )?(?:mean|rule))\b",
    re.IGNORECASE,
)
_HEDGE = re.compile(
    rf"\b(?:{_CANNOT_TELL}|not (?:\w+ )?(?:specif\w+|state[ds]?|mention\w*|say)|"
    rf"{_CANNOT}(?:say|conclude\w*|infer\w*|confirm\w*)|no (?:\w+ )?(?:information|mention|indication|evidence))\b",
    re.IGNORECASE,
)
_BOTH = re.compile(r"\b(?:yes[ -]?(?:/|or|nor|and)[ -]?no|no[ -]?(?:/|or|and)[ -]?yes)\b", re.IGNORECASE)
CONCLUSION = re.compile(
    r"(?<!not the )\banswer(?: to [^.\n]{1,120}?| here| in this \w+)?(?: (?:is|would be|should be|must be)\b:?|:)|"
    r"^\W*(?:(?:my|the|final|overall) )*(?:conclusion|verdict|bottom line|rating|answer(?=$))(?::| is\b:?|$)",
    re.IGNORECASE | re.MULTILINE,
)

# Words that are common in English and rare in other languages, so not "was", "in", "we" or "passage" alone.
_ENGLISH = re.compile(
    r"\b(?:the|and|not|this|that|these|it|its|with|there|which|who|what|she|they|them|him|his|you|your|did|does|"
    r"were|are|from|but|can|cannot|would|could|should|about|because|only|both|than|yes|answer|know|sure|saw|seen|"
    r"(?:any|some|every|no)(?:one|body|thing)|none|neither|either|paid|said|says|[a-z]+n't|i'[md]|[a-z]{3,}ed|"
    r"(?:is|was|has|in|of) an?|(?:is|was) [a-z]+ing|no (?:idea|clue|one)|i (?:am|have|think)|"
    r"(?<=\[)(?:passage|question))\b"
)


def visible_text(reply: str) -> str:
    """A reply without its thinking, also where a tag was never opened or never closed."""
    return after_thinking(reply)[0]


def plain_text(reply: str) -> str:
    """The visible text without markup, quotation marks or runs of spaces.

    A table's row becomes "cell: cell", and a JSON object becomes its answer, if it has a field for one.
    """
    text = re.sub(r"[^\S\n]+", " ", visible_text(reply).translate({0x2019: "'", 0x2010: "-", 0x2011: "-"}))
    if re.match(r"(?:```\w*+\s*+)?\{", text) and len(fields := set(_FIELD.findall(text))) == 1:
        text = fields.pop()
    lines = (" ".join(line.split()) for line in _MARKUP.sub("", text).split("\n"))
    text = _TABLE_ROW.sub(lambda row: re.sub(r" ?\| ?", ": ", row[1].strip()), "\n".join(filter(None, lines)))
    parts = _SENTENCE_END.split(_RUN.sub(r"\1\2", text))
    return "".join(
        part if len(part) <= _LONGEST_SENTENCE else " etc\netc ".join(_PIECE.findall(part)) for part in parts
    )


def sentences(text: str) -> list[str]:
    """A text's sentences and lines, each with its closing mark."""
    return [one for one in _SENTENCE_END.split(text)[::2] if one]


def utterances(text: str) -> list[str]:
    """The sentences that say something, without refusals, and with "either" for each "yes or no"."""
    return [
        one for one in sentences(_BOTH.sub("either", text)) if re.search(r"\w", one) and not _refuses(one)
    ]


def is_question(sentence: str) -> bool:
    """Whether a sentence only asks, as "No, why?" does not."""
    return sentence.endswith("?") and not re.match(r"(?i)(yes|no)[,?]", sentence)


def statements(text: str) -> str:
    """A text's sentences, one to a line, without refusals and without questions, which echo the prompt."""
    return "\n".join(one for one in utterances(text) if not is_question(one))


def _refuses(sentence: str) -> bool:
    return bool(_REFUSAL.search(sentence)) and not hedges(sentence)


def conclusions(text: str) -> list[str]:
    """What follows each "the answer is", "Answer:" or "Conclusion:", up to the next one, last first."""
    return [part.strip() for part in reversed(CONCLUSION.split(text)[1:]) if part.strip()]


def spelt_out(text: str) -> str:
    """A text with "not" in place of each "n't"."""
    return (
        re.sub(r"\b([Cc]a)(?:n't|nnot)", r"\1n not", text).replace("won't", "will not").replace("n't", " not")
    )


def hedges(text: str) -> bool:
    """Whether a text says that it cannot tell, or that something is not stated."""
    return bool(_HEDGE.search(spelt_out(text)))


def leaves_open(text: str) -> bool:
    """Whether a text says that either answer could be right."""
    return bool(_LEAVES_OPEN.search(spelt_out(text)))


def is_english(text: str) -> bool:
    """Whether there is evidence that a text is in English: it hedges, or one word in seven is plainly English."""
    words = re.findall(r"[\u2e80-\ud7ff]|[^\W\d\u2e80-\ud7ff]+(?:'[tmd]\b)?", text.lower())
    english = len(_ENGLISH.findall(text.lower()))
    return 7 * english >= len(words) > 0 or (len(words) < 7 and hedges(text))


def why_no_answer(reply: str, cut_off: bool) -> str:
    """The status of a reply in which no answer was found."""
    text = plain_text(reply)
    if not re.search(r"\w", text):
        return CUT_OFF if cut_off or after_thinking(reply)[1] else EMPTY
    if cut_off and thinks_aloud(text):
        return CUT_OFF
    if any(map(_refuses, sentences(text))):
        return REFUSED
    return CUT_OFF if cut_off else UNDECIDED
