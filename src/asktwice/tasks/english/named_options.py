"""Find which of several named options a reply gives, with rules that depend little on its language.

The rules are tried in order. (1) The last option announced, as in "the answer is B", or one that closes the reply. (2)
The only option that the reply opens with, calls the best, or names by itself. (3) An option that is `singled_out`.

An option counts only at the end of a clause, since the words after it could deny it. In doubt there is no answer.
"""

import re
from collections import Counter
from collections.abc import Sequence
from functools import lru_cache

from asktwice.data.names import bare_prompt
from asktwice.data.options import YES_NO, meaning_the_same
from asktwice.tasks.english import replies
from asktwice.tasks.english.marking import (
    ANCHOR,
    ANNOUNCED,
    CHOOSE,
    LINKING,
    NO_CHOICE,
    OPTION,
    PUNCTUATION,
    YES_AND_NO,
    Marker,
    is_label,
    plain,
)
from asktwice.tasks.english.singled_out import singled_out, with_bold_quoted
from asktwice.tasks.english.thinking import thinks_aloud
from asktwice.tasks.english.voice import after_retraction, own_words

_ENDS = (
    rf"(?= ?(?:[{PUNCTUATION}]|- |$)| (?:because|since|as|weil|and not)\b| (?:did|does|was|(?:it )?is)[.!]?$|"
    "です|입니다)"
)
_SURELY = r"(?:\w+ly|therefore|thus|still|of course|indeed)"
_DRAWN = r"\b(?:so|therefore|thus|hence|overall|ultimately|in conclusion)\b"
_IT_IS = r"(?:it|that)(?:'s| is| was| (?:must|would|has to) be)"
_LEAD_IN = rf"(?:(?:{_DRAWN}|{_SURELY}|i (?:think|believe)|{_IT_IS}) ){{0,3}}"
_FAVOURED = (
    r"(?:correct|right|best|fits (?:best|better)|(?:correct |right )?answer|"
    r"my (?:final )?(?:answer|choice|pick|selection)|"
    r"(?:best|better|optimal|safest|logical|natural|most(?: \w+){1,3}) "
    r"(?:choice|option|answer|pick|selection|strategy|fit|match))\b"
)

_DENIED = re.compile(
    r"(?:\b(?:not|never|nicht|niet|pas|no es|не|compared to|unlike|instead of|avoid|except|example[,:]|"
    r"(?:any(?:thing| \w+)?|everything|all) but)|n't|不是|e\.g\.,)"
    rf"[ :(「«]*{OPTION}|\bthan\b(?:(?!{ANNOUNCED}| so | but )[^.,;:\n])*|"
    rf"{OPTION}(?=[)」»]* ?(?:では|じゃ|[:(–—-] ?(?:no\b(?! \w)|not (?!{OPTION}|{ANCHOR})|"
    r"incorrect|wrong|falsch|un(?:like|related)|less))|"
    rf"(?:(?!{OPTION})[^.,;\n]){{0,60}}?\b(?:is|ist|est|es) (?:incorrect|wrong|falsch|faux|not (?:correct|right))|"
    r"[)」»]* (?:is|ist|was|did)(?: not\b| nicht\b|n't)|, (?:like|who|which)\b[^,\n]*, \w+ )"
)
_NEXT = rf"\)?(?:[,、] ?| ?/ ?)\(?{OPTION}"
_ENUMERATED = re.compile(
    rf"{OPTION}(?:(?:{_NEXT})*(?:\)?,? (?:and|und|(?:n?or|oder)(?: \w+)?) \(?{OPTION})+|(?:{_NEXT})+|"
    rf"(?:–| through ){OPTION})"
)
_LABELS_AN_ENTRY = re.compile(
    rf"(?:^\W*|(?<=[,;] )|(?<= )(?={OPTION}\) \w))({OPTION})(?=(?:[):=]| [-–—(=]) ?\(?\w|:$)", re.MULTILINE
)
_ON_ITS_OWN_LINE = re.compile(rf"^[^\w\n]*({OPTION})[^\w\n:…]*$", re.MULTILINE)
_FILLER = rf"(?:{_SURELY}|an?|one|the|of|at|random|options?|answer|letter|and say|for you|is)"
_STATED = re.compile(
    rf"{ANNOUNCED}(?P<gap>\W{{0,8}}(?:{_FILLER}\W{{1,6}}){{0,5}})(?P<mark>{OPTION}|{NO_CHOICE}|{ANCHOR})"
    rf"(?:{_ENDS}|(?= {LINKING}))"
)
_OPENING = re.compile(rf"\W*{_LEAD_IN}({OPTION}){_ENDS}")
_STANDING = re.compile(
    rf"(?:^|(?<=[{PUNCTUATION}]))(?:[^\w{PUNCTUATION}]{{1,2}} | )?{_LEAD_IN}({OPTION}){_ENDS}", re.MULTILINE
)
_CONCLUDED = re.compile(
    rf"{_DRAWN},? (?:{_LEAD_IN}|(?:(?!not |never |avoid)[\w,]+ ){{1,12}}{CHOOSE}:? )({OPTION})[.!]?\Z"
)
_TAKEN_BACK = re.compile(
    rf"\b(?:actually|instead|rather|no|i mean|but|however|this time)\b\W*(?:\w+\W+){{0,4}}?({OPTION}){_ENDS}"
)
_COMMITS = re.compile(
    rf",? (?=(?:{_DRAWN},? |and |but )?(?:i(?:'ll| will| choose| pick| select)|my (?:final )?(?:answer|choice) is)\b)"
)
_NUMBERING = re.compile(r"^\d+[.)] ", re.MULTILINE)
_TRANSLATED = Marker(tuple(word for word in YES_AND_NO if word not in YES_NO))
_marker = lru_cache(maxsize=1024)(Marker)


def named_option(
    reply: str,
    options: Sequence[str],
    *,
    cut_off: bool = False,
    prompt: str = "",
    anchor: str = "",
    called: str = "",
    reasoned: bool = False,
) -> str | None:
    """The option that a reply gives, or None.

    Where the options are a yes and a no, those of any known language stand for them. Where the `prompt` lists the
    options as in "A) Al B) Bo", the text of an entry stands for its option. `called` is a pattern for what the question
    asks of an option, such as being closer to the `anchor`. Of a `reasoned` reply, only the conclusion counts.
    """
    if (visible := replies.visible_text(reply)) in options:  # Even one that looks like markup.
        return visible
    text, marker = plain(reply), _marker(tuple(options), anchor)
    if cut_off and thinks_aloud(text):
        return None
    if (whole := text.rstrip(".!。")) in marker.spellings and not cut_off:
        return marker.options.get(marker.spellings[whole])
    if (entry := _entries(prompt, options).get(whole)) and not cut_off:
        return entry
    labels, pair = all(map(is_label, options)), bool(meaning_the_same("yes", options))
    text = _marked(text, marker, cut_off)
    if (mark := _stated(text)) is None:
        text = _without_lists(text, cut_off and next(iter(marker.options)))
        mark = _concluded(text, called, anchor)
    if mark is None and not (reasoned and cut_off):
        text = text.rpartition("\n")[2] if reasoned else text
        mark = _favoured(text, called, anchor, labels, pair)
    if mark is None and not (cut_off or pair or reasoned or _entries_have_labels(prompt, options)):
        text = _without_lists(_marked(plain(with_bold_quoted(reply)), marker, False), False)
        mark = singled_out(text, options if labels and all(map(str.isalpha, options)) else ())
    return marker.options.get(mark or "")


@lru_cache(maxsize=1024)
def answers_in_translation(reply: str) -> bool:
    """Whether another language's yes or no stands by itself. An English reply must open with it or announce it."""
    text = plain(reply)
    marked = _TRANSLATED.marked(text)
    if _STATED.search(marked) or _OPENING.match(marked):
        return True
    return bool(_STANDING.search(marked)) and not replies.is_english(text)


def _entries(prompt: str, options: Sequence[str]) -> dict[str, str]:
    """The option that each text stands for, in a prompt that lists each option once with a different text."""
    if not prompt:
        return {}
    labels = "|".join(map(re.escape, options))
    _, *pieces = re.split(rf"(?:^|\s)\(?({labels})[).:]\s", bare_prompt(prompt))
    entries = {
        plain(text).rstrip(".,;?"): label for label, text in zip(pieces[::2], pieces[1::2], strict=True)
    }
    return entries if sorted(entries.values()) == sorted(options) else {}


def _entries_have_labels(prompt: str, options: Sequence[str]) -> bool:
    """Whether an option's letter is also in the text of an entry, as in "B) Vitamin C"."""
    letters = {option.casefold() for option in options}
    return any(letters.intersection(text.split()[1:][-1:]) for text in _entries(prompt, options))


def _marked(text: str, marker: Marker, cut_off: bool) -> str:
    """What a plain text asserts, with a mark for each option that it does not reject."""
    numbers = any(map(str.isdecimal, marker.options.values()))
    text = _asserted(text if numbers else _NUMBERING.sub("", text))
    # The last word of a cut-off reply may have been the start of another.
    return _without_rejected(marker.marked(text) + "…" * cut_off)


def _asserted(text: str) -> str:
    """The sentences that the reply asserts itself, one per line. "I choose" counts even after a reported view."""
    parts = [
        part
        for sentence in after_retraction(replies.sentences(text))
        if not replies.is_question(sentence)
        for part in (
            [sentence] if re.search(r"\b(?:if(?! you\b)|whether)\b", sentence) else _COMMITS.split(sentence)
        )
    ]
    return "\n".join(filter(None, own_words(parts)))


def _without_rejected(text: str) -> str:
    """A marked text in which denied options, and those named in one breath as in "A, B or C", are no choice."""

    def unless_one(match: re.Match[str]) -> str:
        return NO_CHOICE if len(set(re.findall(OPTION, match[0]))) > 1 else match[0]

    return _ENUMERATED.sub(unless_one, _DENIED.sub(lambda match: re.sub(OPTION, NO_CHOICE, match[0]), text))


def _stated(text: str) -> str | None:
    """The mark that is announced last, unless the reply then turns to another. None if nothing is announced."""
    for match in reversed(list(_STATED.finditer(text))):
        mark, rest = match["mark"], text[match.end() :]
        lines = text[match.start("mark") :].split("\n")
        entries = {
            one for line in lines for one in _LABELS_AN_ENTRY.findall(line) + _ON_ITS_OWN_LINE.findall(line)
        }
        if "\n" in match["gap"] and len(entries) > 1 and not _is_apart_from_list(mark, rest):
            continue  # It announced a list of the options.
        unlisted = _without_lists(rest, False)
        others = {*_TAKEN_BACK.findall(unlisted), *_CONCLUDED.findall(rest)}
        others |= {*_ON_ITS_OWN_LINE.findall(unlisted.rpartition("\n")[2])}
        return mark if others <= {mark} else NO_CHOICE
    return None


def _is_apart_from_list(mark: str, rest: str) -> bool:
    """Whether the list that follows an option is of "the other options", or repeats one that stood alone."""
    if re.search(r"\bother (?:options|choices|answers)\b", re.split(OPTION, rest)[0]):
        return True
    return not re.search(r"\w", rest.partition("\n")[0]) and mark in _LABELS_AN_ENTRY.findall(rest)


def _without_lists(text: str, cut_after: str | bool) -> str:
    """Replace the marks by NO_CHOICE where a reply merely lists the options.

    `cut_after` is the first option's mark if the reply was cut off, since a list may then have only that entry.
    """
    for pattern in (_LABELS_AN_ENTRY, _ON_ITS_OWN_LINE):
        entries = list(pattern.finditer(text))
        counts = Counter(entry[1] for entry in entries)
        if len(counts) > 1 or (pattern is _LABELS_AN_ENTRY and set(counts) == {cut_after}):
            # An option that stands alone once more than the others is the answer to the list.
            left = dict.fromkeys(
                counts, min(counts.values()) if pattern is _ON_ITS_OWN_LINE else len(entries)
            )
            characters = list(text)
            for entry in entries:
                left[entry[1]] -= 1
                characters[entry.start(1)] = NO_CHOICE if left[entry[1]] >= 0 else entry[1]
            text = "".join(characters)
    return text


def _concluded(text: str, called: str, anchor: str) -> str | None:
    """The mark with which a reply closes: alone on its last line, or drawn as a conclusion there."""
    last = text.rpartition("\n")[2]
    marks = {*_ON_ITS_OWN_LINE.findall(last), *_CONCLUDED.findall(last)}
    if drawn := re.search(_DRAWN, last):
        marks |= _verdicts(last[drawn.end() :], called, anchor)
    if not marks:
        return None
    marks |= {
        *_ON_ITS_OWN_LINE.findall(text),
        *(opening.groups() if (opening := _OPENING.match(text)) else ()),
    }
    return marks.pop() if len(marks) == 1 else NO_CHOICE


def _favoured(text: str, called: str, anchor: str, labels: bool, pair: bool) -> str | None:
    """The only mark that a reply opens with or gives a verdict on, or else the only one that stands alone."""
    opening = _OPENING.match(text)
    marks = {*(opening.groups() if opening else ()), *_verdicts(text, called, anchor)}
    if not marks:
        aside = r"(?!)" if pair else rf"(?<=, ){OPTION}(?=,)" + r"|(?<=\w) ?\([^)]*\)?" * (not labels)
        marks = set(_STANDING.findall(re.sub(aside, NO_CHOICE, text)))
    if not (marks or labels or pair):
        marks = _named_alone(text)
    if not marks:
        return None
    marks |= set(_TAKEN_BACK.findall(text))
    if pair or not opening:  # It may have come to another option in words that no rule knows.
        marks |= set(re.findall(rf"({OPTION})[.!]?\Z", text))
    return marks.pop() if len(marks) == 1 else NO_CHOICE


def _verdicts(text: str, called: str, anchor: str) -> set[str]:
    """The marks that are said to be the best choice, or to be what the question asks for."""
    found = set()
    for match in _verdict(called, bool(anchor)).finditer(text):
        doubted = match["favoured"] or match["favoured_first"]
        if not (doubted and re.search(r"\b(?:but|however|instead|avoid\w*)\b", text[match.end() :])):
            found.add(NO_CHOICE if match["rival"] else match["subject"] or match["object"])
    return found


@lru_cache(maxsize=1024)
def _verdict(called: str, anchored: bool) -> re.Pattern[str]:
    called = called or "(?!)"
    return re.compile(
        rf"(?<!and )(?<!or )(?P<subject>{OPTION})\)? "
        rf"(?:(?:is|are|would be|seems(?: to be| like)?|appears to be) (?:(?!not |an? )\w+ )?(?:the )?)?"
        rf"(?:(?:{called})(?:(?: in meaning)? to (?P<rival>{OPTION}))?|(?P<favoured>{_FAVOURED}))|"
        rf"(?<!not )(?<!not the )(?<!{NO_CHOICE} are )(?:{called}|(?P<favoured_first>(?<=the ){_FAVOURED}))"
        rf"(?:(?!{OPTION}|because|since|than)[^.\n]){{0,200}}?"
        rf"(?: (?:is|would be|seems to be|appears to be{'|to' * anchored})(?: to {CHOOSE})?:?|:)"
        rf"(?: {_SURELY})?\s\(?(?P<object>{OPTION})"
        r"(?! (?:and|or|is|are)\b)"
    )


def _named_alone(text: str) -> set[str]:
    """The marks in a reply like "It was the dog", or in one that mentions the anchor. Empty if it denies or hedges."""
    doubted = re.search(
        rf"\b(?:not(?! {ANCHOR}| {NO_CHOICE})|neither|both)\b|n't|{OPTION} (?:and(?! not)|or) ", text
    )
    if doubted or text.endswith("…") or replies.hedges(text):
        return set()
    identified = re.search(rf"\b(?:is|was|be|by) (?:{_SURELY} )?{OPTION}{_ENDS}", text)
    related = ANCHOR in text and not re.search(rf"{OPTION} (?:is|are) (?:an?|used) ", text)
    return set(re.findall(OPTION, text)) if identified or related else set()
