"""The words yes and no, where they stand as an answer, and their synonyms and slips."""

import re

from asktwice.data.names import one_edit

# The "no" of "no information" or "No Cost Involved" goes on to a noun. That of "No Ada did not" does not.
_WORD = (
    r"(?:(?P<yes>yes)\b(?![-'/]\w|\?| (?:is|would|answer|vote)\b)|no(?="
    r" ?(?:[^\w\s'/-]|-+(?: |$)|--|$)|"
    r" (?:because|since|as|but|and|he|she|they|it|there|the|in|based|i|not|only|just)\b|"
    r" (?-i:(?!One\b)[A-Z][a-z]+ (?:did|does|was|is|has|had|never|only|[a-z]+ed\b))))"
)
_ADVERB = (
    r"(?:definitely|certainly|clearly|absolutely|probably|likely|technically|still|simply|actually|indeed|"
    r"therefore)"
)
_LEADS_TO_IT = (
    rf"^\W*|[,;] ?|\.\.\.|…|\b(?:so|thus|hence|then|well|but|however|rather|context|{_ADVERB}) |"
    r"\bI(?:'d| would| will|'ll)?(?: have to| must)? "
    r"(?:say|think|guess|believe|answer|lean towards?|go with|choose|conclude) |"
    r"\b(?:it|that|guess|response)(?:'s| is| would be) (?:a (?:clear |definite |firm )?)?"
)
_DIRECT = re.compile(rf"(?:{_LEADS_TO_IT}){_WORD}", re.IGNORECASE)
_OPENING = re.compile(
    rf"\W*(?:(?:most |an? |that )?(?:{_ADVERB}|clear|definite|firm|resounding|simple),? |an? |that )?{_WORD}",
    re.IGNORECASE,
)
_LABELLED = re.compile(rf"(?P<label>.+?) ?(?:[:(→–—=]|->| - ) ?\W{{0,3}}{_WORD}", re.IGNORECASE)
_NAMED_AS_ANSWER = re.compile(
    r"\W*(?:(?P<yes>yes)|no)\W* is (?:my|the) (?:(?:final|correct|right) )?answer\W*$", re.IGNORECASE
)
_COURTESY = re.compile(
    r"\W*yes,? (?:I (?:can (?:help|answer)|understand|see)|(?:that's a )?good question)", re.I
)
_SYNONYM = re.compile(
    r"(?P<yes>y|yeah|yep|true|correct|affirmative|indeed|absolutely|definitely|i think so)|"
    r"n|nope|false|incorrect|negative|never|none|nobody|no one|not at all|i don't think so|"
    r"(?:(?:absolutely|certainly|definitely|probably|apparently) )?not"
)
_NOT_BY_THE_TEXT = re.compile(
    r"not (?:according to|based on|going by|as (?:stated|described|written)|in (?:this|that|the) |from (?:the|what) )"
)
_SHORT_FORMS = {"yes": ("y", "ya", "yah", "yeh", "yup"), "no": ("n", "nah")}
_NO_SLIPS = {
    "do", "go", "so", "to", "now", "nor", "nod", "yet", "yen", "eyes",
    "bo", "jo", "neo", "noa", "des", "les", "wes", "yves",
    "oo", "ho", "po", "ano",  # Yes in Tagalog, Nepali, Albanian and Czech.
}  # fmt: skip


def _answer(match: re.Match[str]) -> str:
    return "yes" if match["yes"] else "no"


def direct(sentence: str) -> list[str]:
    """Each yes or no that opens a sentence or a clause, or follows words such as "so" and "I would say"."""
    if named := _NAMED_AS_ANSWER.match(sentence):
        return [_answer(named)]
    return [] if _COURTESY.match(sentence) else [_answer(match) for match in _DIRECT.finditer(sentence)]


def opening(text: str) -> str | None:
    """The yes or no with which a text opens, as what follows "the answer is" does."""
    return _answer(match) if (match := _OPENING.match(text)) else None


def labelled(sentence: str) -> tuple[str, str] | None:
    """The label and the answer of an entry such as "Ada saw Cleo: yes", or None."""
    return (match["label"], _answer(match)) if (match := _LABELLED.match(sentence)) else None


def synonym(sentence: str) -> str | None:
    """The answer in a sentence such as "Nope", "True." or "Not according to the passage"."""
    words = re.split(r"[.!]|(?<=yeah),|(?<=nope),|(?<=yep),", sentence.strip().lower(), maxsplit=1)[0]
    if match := _SYNONYM.fullmatch(words):
        return _answer(match)
    return (
        "no" if _NOT_BY_THE_TEXT.match(words) and not re.search(r"\b(?:but|alone|words)\b", words) else None
    )


def mistyped(text: str) -> str | None:
    """The answer in a lone word with one typo, such as "yse" or "np". Real words such as "so" do not count."""
    typed = text.lower().strip(" .,!\n")
    word = re.sub(r"(\w)\1+", r"\1", typed)
    if not (word.isalnum() and word.isascii()) or {typed, word} & _NO_SLIPS:
        return None
    return next((one for one, forms in _SHORT_FORMS.items() if word in forms or one_edit(word, one)), None)
