"""From a raw reply, whether a model's or a person's, to yes or no, and to the two codings of Dentella et al."""

import math
import re
from typing import NamedTuple

from asktwice.data.responses import MISSING, ONE_WORD, OPEN
from asktwice.tasks.english import replies, yes_or_no
from asktwice.tasks.english.claims import Kind, Statement, claims
from asktwice.tasks.english.replies import UNDECIDED
from asktwice.tasks.english.restated import Key, key_of, only_names, paper_keys, restated, without_passage
from asktwice.tasks.english.thinking import begins_to_think, thinks_aloud
from asktwice.tasks.english.voice import after_retraction, without_headings

OTHER = "other"  # A person's reply that gives no answer.

_BOTH = frozenset({"yes", "no"})
_BARE = re.compile(r"\s*([Yy]es|[Nn]o)\.?\s*")
_UNPUNCTUATED_NO = re.compile(  # As in "no john did".
    r"no (?!(?:idea|clue|way|answer|one)\b)\w+ (?:did|does|was|were|is)\b[\w' ]{0,40}\.?", re.IGNORECASE
)
_ANSWERS_WITHIN = 3  # Sentences. A cut-off reply that takes longer may be all thought.


class Score(NamedTuple):
    """The columns of the same names in a table of trials."""

    response: str
    accuracy: float
    lenient: float


def score_reply(
    reply: str,
    answer: str,
    *,
    setting: str = OPEN,
    prompt: str = "",
    fingerprint: str = "",
    cut_off: bool = False,
    person: bool = False,
) -> Score:
    """Score one reply against `answer`, "yes" or "no".

    A restated fact can be read only if the item is known: by its `prompt`, or by its `fingerprint` if it
    is one of the paper's. `cut_off` says that the reply ended at the token cap.

    People and models are read alike. The paper's lenient coding is for models only, so a `person`'s reply that
    gives no answer is OTHER, and wrong by both codings. Nor does it credit a reply in another language, whose
    errors cannot be seen.
    """
    if bare := _BARE.fullmatch(reply):  # The commonest reply says the same about any item.
        return coded(bare[1].lower(), answer, setting)
    key = paper_keys().get(fingerprint) or key_of(prompt)
    text = replies.plain_text(reply)
    said = answers_in(text, key, first_only=setting == ONE_WORD, cut_off=cut_off)
    if len(said) == 1:
        return coded(min(said), answer, setting)
    if person and reply.strip():
        return coded(OTHER, answer, setting)
    if said:  # It says both, so it holds a clear error.
        return Score(UNDECIDED, 0.0, 0.0)
    status = replies.why_no_answer(reply, cut_off)
    if status == UNDECIDED and not (replies.is_english(text) or only_names(text, key)):
        return Score(UNDECIDED, 0.0, 0.0)
    return coded(status, answer, setting)


def coded(response: str, answer: str, setting: str) -> Score:
    """Both codings of a response. The lenient one also credits an open reply that gives no answer."""
    if response in MISSING:
        return Score(response, math.nan, math.nan)
    right = response == answer
    return Score(response, float(right), float(right or (response == UNDECIDED and setting != ONE_WORD)))


def answers_in(text: str, key: Key, *, first_only: bool, cut_off: bool = False) -> frozenset[str]:
    """The answers that a plain text gives: none, one, or both."""
    parts = replies.utterances(without_headings(text if restated(text, key) else without_passage(text, key)))
    standing = after_retraction(parts)
    if cut_off and thinks_aloud(text) and (standing != parts or not yes_or_no.opening(text)):
        return frozenset()
    found = claims(parts, key, cut_off)
    answers = [claim for claim in found if claim.answer]
    if not answers:
        unpunctuated = _UNPUNCTUATED_NO.fullmatch(text) and not replies.hedges(text)
        return frozenset(filter(None, ["no" if unpunctuated else yes_or_no.mistyped(text)]))
    if cut_off and answers[0].sentence >= _ANSWERS_WITHIN:
        return frozenset()
    if first_only and not begins_to_think(text):
        return frozenset({answers[0].answer})
    if standing != parts:
        return _weighed(claims(standing, key, cut_off)) or _BOTH
    return _weighed(found)


def _weighed(found: list[Statement]) -> frozenset[str]:
    """The answers that count among a reply's statements: one, or both if it contradicts itself.

    The last conclusion takes precedence, then direct answers, then restated facts. An explanation that contradicts a
    direct answer is ignored, unless it follows a word such as "but" or "so".
    """
    conclusions = [at for at, claim in enumerate(found) if claim.kind == Kind.CONCLUSION]
    if conclusions and found[conclusions[-1]].answer:
        found = found[conclusions[-1] :]
    elif conclusions:  # What led up to a conclusion that cannot be read may be just what it rejects.
        last = found[conclusions[-1]]
        found = [one for one in found if one.sentence == 0 or one.sentence > last.sentence]
        if last.denies and any(one.answer == "yes" for one in found):
            return _BOTH
    found = [claim for claim in found if claim.answer]
    outright = [at for at, claim in enumerate(found) if claim.kind != Kind.FACT]
    if not outright:
        return frozenset(claim.answer for claim in found)
    # A direct answer outweighs the explanation after it. But a "yes" that follows a restated fact may only concede a
    # point, so the fact still counts unless that "yes" is `pointed`.
    first = outright[0]
    rivals = [] if found[first].pointed else found[:first]
    rivals += [claim for claim in found[first:] if claim.kind != Kind.FACT or claim.pointed]
    return frozenset(claim.answer for claim in rivals)
