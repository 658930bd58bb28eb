"""Every place at which a reply answers the question that was asked, and in what way."""

import re
from collections.abc import Iterator, Sequence
from enum import Enum
from typing import NamedTuple

from asktwice.tasks.english import replies, yes_or_no
from asktwice.tasks.english.restated import Key, asks_the_same, denies_evidence, restated
from asktwice.tasks.english.voice import own_words

_BULLET = re.compile(r"^(?:[-•>+] ?|\d+[.)](?: |$))+")
_DRAWN = r"(?:so|therefore|thus|hence|meaning|which means|in (?:short|summary|conclusion))"
_CONTRARY = r"(?:but|however|yet|actually|or rather)"
_CLAUSE = re.compile(
    rf"(?:^|[,;] (?:and )?| and | ?[–—] ?)(?:(?P<drawn>{_DRAWN})|(?P<contrary>{_CONTRARY})),? |; |, and |"
    r"^(?:while|although|though|since|because|as) [^,]*, ",
    re.IGNORECASE,
)
_SUBJECT = re.compile(
    r"(?:(?:While|Although|Though) )?(?!There|This|That|It |Nothing)([A-Z]\w+) (?:was|is|did|\w+ed)\b"
)
_ELLIPSIS = re.compile(r"(?:he|she|they) (?:did|does|do|was|were|is|are)( not)?\W*", re.IGNORECASE)
_OPEN_QUESTION = re.compile(
    r"\W*(?:(?:so|and|but),? )?(?:why|what|who|how|which|where|when)\b", re.IGNORECASE
)
# A clause about the answer that names nobody, as in "There is no doubt about it: yes", asks no other question.
_REMARK = re.compile(r"(?:I|There|It|That|This|Without|No) (?:[^A-Z?]|I\b)+")
_CONCESSION = re.compile(r"yes\b.*, (?:but|yet)\b", re.IGNORECASE)


class Kind(Enum):
    """How an answer is given."""

    CONCLUSION = "the answer is no"
    DIRECT = "No, she did not."
    FACT = "Ada did not see Cleo."


class Statement(NamedTuple):
    """One answer found in a reply, in the sentence with the index `sentence`.

    `answer` is "" for a conclusion that cannot be read. `pointed` is true if the answer stands alone or follows a word
    such as "so" or "but", which shows that it is more than a passing remark. `denies` marks a conclusion with a
    negation.
    """

    answer: str
    kind: Kind
    sentence: int
    pointed: bool = True
    denies: bool = False


def claims(parts: Sequence[str], key: Key, cut_off: bool) -> list[Statement]:
    """The answers in a reply's sentences, in order. A yes or no to some other question is not among them."""
    parts = [part for part in (_BULLET.sub("", part) for part in parts) if part]
    own = own_words(parts)
    if cut_off and own:  # A last "no" may have gone on, as in "so no".
        own[-1] = re.sub(r"(?i)(?<=[\w,] )(?<!answer is )no$", "", own[-1])
    questions = sum(replies.is_question(part) or bool(yes_or_no.labelled(part)) for part in parts)
    left_open = any(map(replies.leaves_open, parts))

    def is_asked(question: str) -> bool:
        return asks_the_same(question, key) or (questions == 1 and not key.wording)

    def is_a_remark(label: str) -> bool:
        return questions == 1 and bool(_REMARK.fullmatch(label))

    found: list[Statement] = []
    at, hedged, announced, elsewhere = 0, False, False, False
    for place, (whole, part) in enumerate(zip(parts, own, strict=True)):
        if replies.is_question(whole):
            elsewhere = not _OPEN_QUESTION.match(whole) and not is_asked(whole)
            continue
        unfinished = cut_off and place == len(parts) - 1 and not whole.endswith((".", "!"))
        *before, stated = replies.CONCLUSION.split(part)
        new = [] if unfinished else list(_facts(stated, key, at, hedged, left_open))
        entry = yes_or_no.labelled(part)
        if elsewhere:
            pass
        elif before and not stated.strip():
            new = list(_direct(before[0], at))
        elif before or announced:
            new = [*_direct("".join(before[:1]), at), _conclusion(stated, new, at)]
        elif entry and not yes_or_no.direct(entry[0]):
            new = (
                [Statement(entry[1], Kind.DIRECT, at)] if is_asked(entry[0]) or is_a_remark(entry[0]) else []
            )
        else:
            new = [*_direct(part, at), *new]
        found += new
        announced, elsewhere = bool(before) and not stated.strip(), False
        hedged = hedged or replies.hedges(whole)
        at += not announced
    return found


def _conclusion(stated: str, facts: list[Statement], at: int) -> Statement:
    answers = {yes_or_no.opening(stated) or yes_or_no.synonym(stated.strip(" :"))} - {None}
    answers = answers or {*yes_or_no.direct(stated)} or {fact.answer for fact in facts}
    denies = bool(re.search(r"(?i)\b(?:not|never)\b|n't", stated))
    return Statement((answers.pop() or "") if len(answers) == 1 else "", Kind.CONCLUSION, at, denies=denies)


def _direct(sentence: str, at: int) -> Iterator[Statement]:
    if at and _CONCESSION.match(sentence):
        return
    answers = yes_or_no.direct(sentence)
    pointed = len(sentence.split()) == 1 or not yes_or_no.opening(sentence)
    yield from (Statement(answer, Kind.DIRECT, at, pointed) for answer in answers)
    if not answers and not at and (answer := yes_or_no.synonym(sentence)):
        yield Statement(answer, Kind.FACT, at)


def _facts(sentence: str, key: Key, at: int, hedged: bool, left_open: bool) -> Iterator[Statement]:
    """The answers that a sentence gives by stating or denying the fact asked about.

    A denial counts anywhere in the sentence. An affirmation counts only if it is the whole sentence or follows a word
    such as "so", since it may just retell the passage. After a hedge, only a clause that follows such a word counts.
    "There is no indication that..." is a no, unless the reply also says that the question is open.
    """
    sentence = sentence.strip()
    subject = _SUBJECT.match(sentence)
    pieces = _CLAUSE.split(sentence)
    clauses = [
        (None, None, sentence),
        *zip([None, *pieces[1::3]], [None, *pieces[2::3]], pieces[::3], strict=True),
    ]
    for drawn, contrary, clause in dict.fromkeys(clauses):
        named = re.sub(r"\b(?:he|she)\b", subject[1], clause) if subject else clause
        answer = restated(named, key)
        if (drawn or (not at and clause == sentence)) and (
            short := _ELLIPSIS.fullmatch(replies.spelt_out(clause))
        ):
            answer = "no" if short[1] else "yes"
        whole = clause == sentence or (len(pieces) == 4 and not pieces[0])
        if answer and (drawn or (not hedged and (whole or answer == "no"))):
            yield Statement(answer, Kind.FACT, at, bool(drawn or contrary))
        elif not left_open and denies_evidence(named, key, opens=not at and sentence.startswith(clause)):
            yield Statement("no", Kind.FACT, at, bool(drawn or contrary))
