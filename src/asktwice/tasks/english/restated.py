"""Replies that state a fact and say neither yes nor no: "Lucy was deceived by Mary".

A question and a statement are both reduced to who did what to whom, or failing that to their content words, and
compared by hash. The hashes of the paper's items are in restated_key.csv, so their replies score the same with or
without the items' text.
"""

import csv
import hashlib
import itertools
import re
from functools import cache, lru_cache
from pathlib import Path
from typing import NamedTuple

from asktwice.data.names import bare_prompt
from asktwice.tasks.english.replies import sentences, spelt_out

PASSAGE = "[passage]"

_LONGEST = 300  # Characters. A longer sentence says more than the fact.
_ANYONE = {"anyone", "anybody", "someone", "somebody"}
_NOBODY = {"nobody"}
_IRREGULAR = {
    "saw": "see", "seen": "see", "paid": "pay", "met": "meet", "told": "tell", "taught": "teach",
    "heard": "hear", "found": "find", "caught": "catch", "held": "hold", "fed": "feed", "led": "lead",
    "left": "leave", "chose": "choose", "chosen": "choose", "drew": "draw", "drawn": "draw",
}  # fmt: skip
_NAME = r"(?:the )?(?:\w+'s )?(?!(?:and|by|not|did|was|in)\b)\w+"
_NAMES = rf"{_NAME}(?:(?:,? and|,) {_NAME})*"
_VERB = r"(?!(?:was|were|is|are|not|and)\b)(?P<verb>\w+)(?: (?:at|to|for|with))?"
_TAIL = (
    r"(?:,? (?:because|as|since|according|based|in|at all|at any point|too|either|here|anywhere)\b.*|"
    r", (?:(?:but )?not|only|just|rather) .*)?"
)
_PASSIVE = re.compile(
    rf"(?P<patient>{_NAMES}) (?:was|were|is|are|got|has|had)(?P<not> not| never)?(?: been| being)? "
    rf"{_VERB}(?: by (?P<agent>{_NAMES}))?{_TAIL}"
)
_ACTIVE = re.compile(
    rf"(?P<agent>{_NAMES})(?: (?:did|does|do|has|had))?(?P<not> not| never)? "
    rf"{_VERB} (?P<patient>{_NAMES}){_TAIL}"
)
_LEAD_IN = re.compile(
    r"^(?:(?:in|based on|according to|from|given) [^,]*, |(?:however|instead|in fact),? |"
    r"I (?:would say|think|believe)(?: that)? |(?:the|this) (?:passage|text|sentence|context) (?:states|says) that |"
    r"(?:(?!\b(?:not?|nothing)\b)[^,])*?\b(?:means|conclude\w*|infer\w*|clear|seems|appears) that )++",
    re.IGNORECASE,
)
_CONTRAST = re.compile(
    rf"^({_NAME} (?:was|were)) \w+(?: by {_NAME})?,? (?:but )?not (\w+ed)$"
)  # "Hugged, not kissed".
_EMPHASIS = re.compile(
    r" (?:indeed|actually|also|directly|definitely|clearly|explicitly|in fact|both|ever)\b"
)
_BE = {"is", "are", "was", "were", "am", "be", "been", "being"}
_AUXILIARIES = _BE | {"do", "does", "did", "has", "have", "had", "will", "would", "should", "can"}
_NEGATIONS = {"not", "never", "no"}
_EMPTY_WORDS = _AUXILIARIES | _NEGATIONS | {"a", "an", "the", "i", "you", "we", "any"}
# A question or a label made of these words can only mean the question that was asked.
_ABOUT_THE_ASKING = re.compile(
    "question|answer|response|reply|result|output|assistant|short|one|word|in|on|to|of|from|so|this|that|it|he|she|"
    "they|based|given|according|context|passage|text|sentence|information|provided|either|my|final|here's|simply|"
    "put|summary|overall|true|tl|dr|q"
)

_SOURCE = (
    r"(?:the|this) (?:\w+ )?(?:passage|text|sentences?|context|statements?|information|story|scenario|prompt)"
)
_WHERE = rf"(?: (?:anywhere|here|given|provided|(?:in|from) {_SOURCE}))*"
_SHOW = r"(?:stat|sa[yi]|mention|indicat|suggest|show|impl[yi]|describ|support|confirm|specif[yi])(?:e?[sd]|e|n|ing)?"
_NO_EVIDENCE = re.compile(
    rf"(?:(?:there (?:is|was|are)|(?:{_SOURCE}|it) \w+s|(?:i|we) (?:see|have|find)) )?no (?:\w+ )?"
    rf"(?:indication|evidence|mention|sign|suggestion|statement|record|reference|information){_WHERE}"
    rf" (?:(?:to |that )?{_SHOW}(?: that)?|that|of|to) |"
    rf"(?:{_SOURCE}{_WHERE}|it) (?:do(?:es)? not|did not|never) {_SHOW}{_WHERE}(?: that)? |"
    r"(?:it does not (?:appear|seem)|i do not (?:think|believe))(?: that)? |"
    rf"(?:it is|we are) (?:not|never|nowhere) (?:{_SHOW}|told|true|the case){_WHERE} that |"
    rf"(?:there is )?nothing{_WHERE} (?:to |that )?{_SHOW}(?: that)? |"
    rf"nowhere{_WHERE} (?:does|is) (?:it|{_SOURCE}) {_SHOW}(?: that)? |"
    rf"(?P<subject>{_NAME} )(?:is|was) (?:not|never) {_SHOW} (?:as|to have|to) "
)
_THAT = re.compile(r"(?:that|this|so|(?:that|this) happen\w+|(?:he|she|they) (?:did|was|were)(?: so)?)")


class Key(NamedTuple):
    """What the scorer needs to know of an item: hashes of the fact asked about, its wording, passage and names."""

    fact: str = ""
    passage: str = ""
    passage_words: int = 0
    wording: str = ""
    names: str = ""


@lru_cache(maxsize=4096)
def key_of(prompt: str) -> Key:
    """The key of an item whose last sentence is its question."""
    *passage, question = sentences(bare_prompt(prompt)) or [""]
    words = re.findall(r"\w+", " ".join(passage).lower())
    fact, wording = _asked(question)
    # Only in an English item are the capitalised words known to be names.
    names = {_hash(name.lower())[:6] for name in re.findall(r"\b[A-Z]\w+", prompt)} if wording else set()
    return Key(fact, _hash(*words), len(words), wording, " ".join(sorted(names)))


def _asked(question: str) -> tuple[str, str]:
    """The hashes of a yes-or-no question's fact and of its wording. Each is "" if it cannot be told."""
    text = _bare(question[-_LONGEST:])
    inverted = re.fullmatch(rf"(did|does|do|was|were|is|are) ({_NAME}) (.+)", text)
    stated = _parse(f"{inverted[2]} {inverted[1]} {inverted[3]}") if inverted else None
    fact = ""
    if stated and not stated.negated and len(stated.agents) == len(stated.patients) == 1:
        fact = _hash(stated.agents[0], stated.verb, stated.patients[0])
    words = text.split() or [""]
    # "Some did not" is no answer to "Did some?", and a yes to a negative question can mean either.
    plain = words[0] in _AUXILIARIES and not {*_NEGATIONS, "some", "or"} & set(words)
    return fact, _wording(text)[0] if plain else ""


def _wording(text: str) -> tuple[str, int]:
    """A hash of a clause's content words in order, and its number of negations."""
    words = re.findall(r"\w+", re.split(r",? (?:because|since|according to|based on) |, as ", text)[0])
    content = [_stem(word) for word in words if word not in _EMPTY_WORDS]
    voice = "be" if _BE & set(words) else "do"
    return _hash(voice, *content), sum(word in _NEGATIONS for word in words)


@cache
def paper_keys() -> dict[str, Key]:
    """The keys of the paper's items, by fingerprint."""
    with Path(__file__).with_name("restated_key.csv").open(encoding="utf-8", newline="") as lines:
        rows = list(csv.DictReader(lines))
    return {
        row["fingerprint"]: Key(
            row["fact"], row["passage"], int(row["passage_words"]), row["wording"], row["names"]
        )
        for row in rows
    }


def only_names(text: str, key: Key) -> bool:
    """Whether a text has no words but names from the item."""
    return all(_hash(word)[:6] in key.names for word in set(re.findall(r"[^\W\d]\w*", text.lower())))


def without_passage(text: str, key: Key) -> str:
    """A text with PASSAGE in place of each word-for-word copy of the item's passage."""
    words, size = list(re.finditer(r"\w+", text)), key.passage_words
    lowered = [word[0].lower() for word in words]
    kept, start, copied_to = [], 0, 0
    while size and start + size <= len(words):
        copied = _hash(*lowered[start : start + size]) == key.passage
        if copied:
            kept.append(text[copied_to : words[start].start()])
            copied_to = words[start + size - 1].end()
        start += size if copied else 1
    return PASSAGE.join([*kept, text[copied_to:]])


def restated(sentence: str, key: Key) -> str | None:
    """The answer "yes" if a sentence states the fact asked about, "no" if it denies it, else None.

    The fact must fill the sentence. A model that merely retells the passage would otherwise seem to answer
    the items whose answer is yes, and only those.
    """
    if len(sentence) > _LONGEST or sentence.endswith(("?", ":")) or "\n" in sentence:
        return None
    text = _bare(sentence)
    for version in (text, _CONTRAST.sub(r"\1 not \2", text)):
        if (stated := _parse(version)) and _is_the_fact(stated, key):
            return "no" if stated.negated else "yes"
    wording, negations = _wording(text)
    # "Opening the gate" names the fact and does not state it, and a mark such as ❌ may deny it.
    if wording == key.wording and negations < 2 and re.fullmatch(r"(?!\w+ing\b)[\w ,'-]+", text):
        return None if text.split()[0] in _AUXILIARIES and not negations else "no" if negations else "yes"
    return None


def denies_evidence(sentence: str, key: Key, *, opens: bool) -> bool:
    """Whether a sentence denies any evidence for the fact asked about: "There is no indication that Ada saw Cleo".

    `opens` says that it is the reply's first sentence. It may then refer to the fact as "that". If the question is
    unknown, such an opening is assumed to be about the question.
    """
    text = _bare(sentence) if len(sentence) <= _LONGEST else ""
    if not (denial := _NO_EVIDENCE.match(text)):
        return False
    claim = (denial["subject"] or "") + text[denial.end() :]
    claim = re.sub(r"(?<!was )\b(?:having been|have been|being|be)\b", "was", claim).replace(
        " having ", " had "
    )
    wording, negations = _wording(claim)
    if negations or re.match(r"(?:if|whether|who|what|why|how|anything)\b", claim):
        return False
    stated = _parse(claim)
    if stated and not stated.negated and _is_the_fact(stated._replace(negated=True), key):
        return True
    return wording == key.wording or (opens and (not key.wording or bool(_THAT.fullmatch(claim))))


def asks_the_same(question: str, key: Key) -> bool:
    """Whether a question in a reply, or the label of an entry, is the question that was asked."""
    text = re.sub(r"(?i)^(?:(?:so|now|and|but|finally|question|q)[,:]? )+", "", question)[:_LONGEST]
    words = set(re.findall(r"[\w']+", text.lower())) - _EMPTY_WORDS
    if all(map(_ABOUT_THE_ASKING.fullmatch, words)) or "to answer " in text.lower():
        return True
    fact, wording = _asked(text)
    same = (fact and fact == key.fact) or (wording and wording == key.wording)
    return bool(same) or restated(text.rstrip("?"), key) == "yes"


class _Statement(NamedTuple):
    agents: list[str]
    verb: str
    patients: list[str]
    negated: bool


def _is_the_fact(stated: _Statement, key: Key) -> bool:
    agents, patients = stated.agents, stated.patients
    if not stated.negated:  # "By John" shows that she was kissed, but "not by John" leaves it open.
        agents, patients = [*agents, "*"], [*patients, "*"]
    return key.fact in {_hash(a, stated.verb, p) for a, p in itertools.product(set(agents), set(patients))}


def _bare(sentence: str) -> str:
    text = re.sub(r"\b(there|it)'s", r"\1 is", spelt_out(sentence.lower().strip(" .!?-")))
    text = re.sub(r"\b(?:was|is)( not)? the one who\b", r"did\1", text)
    text = re.sub(r"\b(any|some|no)[ -](?:one|body)(?: else)?\b", r"\1body", text)
    return _LEAD_IN.sub("", _EMPHASIS.sub("", text))


def _parse(text: str) -> _Statement | None:
    match = _PASSIVE.fullmatch(text) or _ACTIVE.fullmatch(text)
    if not match:
        return None
    names = [re.split(r",? and |, ", match[role] or "anyone") for role in ("agent", "patient")]
    negated = bool(match["not"]) or any(name in _NOBODY for side in names for name in side)
    agents, patients = (["*" if name in _ANYONE | _NOBODY else name for name in side] for side in names)
    return _Statement(agents, _stem(match["verb"]), patients, negated)


def _stem(verb: str) -> str:
    stem = re.sub(r"(?<=\w\w)(?:ed|ing|es|s)$", "", _IRREGULAR.get(verb, verb))
    return re.sub(r"(.)\1$", r"\1", stem.rstrip("eyi"))


def _hash(*words: str) -> str:
    return "h" + hashlib.sha256(" ".join(words).encode()).hexdigest()[:12]
