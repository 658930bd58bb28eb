"""The last resort for named options: one that is in bold, follows "I'll", or is the only letter in the reply.

There are too many ways to say "I choose" to list them. So these rules accept such an option unless something in the
reply casts doubt on it.
"""

import re
from collections.abc import Sequence

from asktwice.tasks.english import replies
from asktwice.tasks.english.marking import ANNOUNCED, LINKING, OPTION, PUNCTUATION

_BOLD = re.compile(r"\*\*([^*\n]{1,80}?)([.!]?)\*\*")
_ENDS = rf"(?=\W*$| ?[{PUNCTUATION}]| -| {LINKING})"
_IN_BOLD = re.compile(rf"«(?:\w+ )?\(?{OPTION}(?= ?[{PUNCTUATION}]| -)")
_INTENDED = re.compile(
    rf"(?:\bi(?:'ll|'d| will| would|'m going to)|{ANNOUNCED})(?: [a-z']+){{1,8}} {OPTION}{_ENDS}",
    re.MULTILINE,
)
_ENDS_ITS_CLAUSE = re.compile(OPTION + _ENDS, re.MULTILINE)
_NEW_CLAUSE = re.compile(r"\b(?:but|so|then|therefore)\b|, (?=i\b)")
_DOUBT = re.compile(
    r"n't|\b(?:not?|never|neither|either|cannot|could|might|may(?:be)?|perhaps|possibl\w+|if|unless|whether|while|"
    r"although|some|others?|many|people|example|such as|unlike|than|except|without|against|obvious|tempt\w+|"
    r"(?:first|second|third|last|next) option|start|begin|consider|check|look at|examine|evaluate|explain|"
    r"wrong|incorrect|false|mistake|distractor|trap|worse|worst|weak\w*|least|less|unlikely|eliminat\w+|"
    r"(?:rul|cross|count)\w* (?:out|off)|(?<=» )out|avoid\w*|skip\w*|pass on|away from|clear of|reject\w*|exclud\w+|"
    r"discard\w*|ignor\w+|forget|drop\w*|remov\w+|you (?:\w+ed|chose|said)|thanks?|"
    r"nicht|kein\w*|pas|non|não|niet|не)\b|[不ずな]"
)
_TURNS = re.compile(
    r"\b(?:but|however|instead|actually|though|rather|wait|too|wrong|incorrect|better|prefer)\b"
)


def with_bold_quoted(reply: str) -> str:
    """The visible text with bold replaced by «», which survives `plain_text`. "How about B?" becomes a statement."""
    text = _BOLD.sub(r"«\1»\2", re.sub("[«»]", " ", replies.visible_text(reply)))
    return re.sub(r"(?i)\b(how about [^?\n]{1,20})\?", r"\1.", text)


def singled_out(text: str, letters: Sequence[str]) -> str | None:
    """The mark of the option that a reply singles out, or None.

    `text` has been through `with_bold_quoted` and marked, with denied and listed options removed. `letters` are the
    options if they are all single letters, and otherwise empty.
    """
    found = list(_IN_BOLD.finditer(text))
    if letters and not found:
        found = list(_INTENDED.finditer(text)) or _only_letter(text, letters)
    if len({match[0][-1] for match in found}) != 1 or replies.hedges(text):
        return None
    mark, end = found[-1][0][-1], found[-1].end()
    lead, rest = text[: end - 1].rpartition("\n")[2], text[end:]
    clause = _NEW_CLAUSE.split(lead)[-1] + mark + re.split(r"[,;:\n]| because ", rest)[0]
    if _DOUBT.search(clause) or _TURNS.search(rest) or set(_ENDS_ITS_CLAUSE.findall(rest)) - {mark}:
        return None
    # An option that is the subject of its sentence may be about to be rejected.
    is_subject = not re.search(r"\w", lead) and re.match(r"[^»\n]*» (?!is (?:the|my)\b)\w", rest)
    return None if is_subject else mark


def _only_letter(text: str, letters: Sequence[str]) -> list[re.Match[str]]:
    """The matches of the only option letter that a text names. Empty if another occurs unmarked, as in "A beats B"."""
    others = "|".join(letter.casefold() for letter in letters if letter.casefold() not in "ai") or "(?!)"
    unmarked = rf"(?<![\w'.])(?:{others})(?![\w'])|\b(?:option|choice) a\b|^a \w+s\b"
    is_a_name = re.fullmatch(r"\w+ .\W*", text)  # "Vitamin C."
    if is_a_name or re.search(unmarked, text, re.MULTILINE) or len(set(re.findall(OPTION, text))) > 1:
        return []
    return list(_ENDS_ITS_CLAUSE.finditer(text))
