"""Turn a lower-case phrase about a concept into features, each starting with a plural verb: "have tail"."""

import re
from collections.abc import Iterator

from asktwice.tasks.english import lexicon
from asktwice.tasks.english.inflection import english
from asktwice.tasks.english.lexicon import PARTICIPLES, PREPOSITIONS, VERBS, is_adjective, is_noun

_AND = re.compile(r",? (?:and/or|and|or) |, |(?<=[a-z]{2})/(?=[a-z]{2})")
_ASIDE = re.compile(
    r",? (?:that|which|who|where|when|while|because|such as|including|depending|allowing|making|but|although|due to|"
    r"so|as well as)\b.*|, (?:\w+ing|like|with|especially|from)\b.*"
)
_NOUN_PHRASE_END = re.compile(rf" (?:{PREPOSITIONS}|{PARTICIPLES}|called|\w+ed(?= (?:{PREPOSITIONS})\b))\b.*")
_VERB = rf"(?:has|have|is|are|can|(?:{VERBS})s?|flies)"
_NEXT_CLAUSE = re.compile(
    rf"(?:,? (?:and|but)|,) (?:it |they )?(?=(?:has|have|is|are|can|(?:{VERBS})(?:s| on| in)) )"
)
_REWORDINGS = {
    r"^(?:(?:is|are) )?(?:covered (?:in|with|by)|equipped with)\b": "have",
    r"^(?:(?:is|are) (?:known|characterized) (?:for|by)(?= (?:its|their|an?) )|consists? of)\b": "have",
    r"^(?:(?:can|may) have|possess(?:es)?|features?|includes?)\b": "have",
    r"^do(?:es)?(?: not|n't) have(?: an?y?)?\b": "have no",
    r"^(?:(?:is|are) able|ha(?:s|ve) (?:\w+ ){1,2}ability) to\b": "can",
    rf"^(?=(?:{PARTICIPLES}) )": "are ",
    rf"^({VERBS})s?$": r"can \1",
}


def opens_with_a_verb(text: str) -> bool:
    """Whether a phrase is a clause that lacks only its subject, such as "lives in swamps" or "used for cutting"."""
    return bool(
        re.match(
            rf"(?:{_VERB}|covered|equipped|does not|{PARTICIPLES}) |(?!uses?$|needs$)(?:{VERBS})s?$", text
        )
    )


def of_a_clause(text: str, *, any_verb: bool = False) -> Iterator[str]:
    """The features of "has a tail and can swim". With `any_verb`, a first word that ends in s is a verb."""
    for clause in _NEXT_CLAUSE.split(text):
        for wording, ours in _REWORDINGS.items():
            clause = re.sub(wording, ours, clause)
        verb, _, rest = clause.partition(" ")
        if verb in ("has", "have"):
            yield from have(rest)
        elif verb in ("is", "are"):
            yield from are(rest)
        elif verb == "can":
            yield from _can(_ASIDE.sub("", rest))
        elif re.fullmatch(_VERB, verb) or (
            any_verb and re.fullmatch(r"(?!was|does|varies)[a-z]+[^su]s", verb)
        ):
            base = re.sub(r"(?<=[^aeiou])ies$", "y", verb) if len(verb) > 4 else verb
            yield from _each_object(re.sub(r"(?:(?<=ss|sh|ch|zz)|(?<=[xo]))es$|(?<!s)s$", "", base), rest)


def qualities(text: str) -> list[str]:
    """The adjectives with which a phrase such as "long and bushy" or "loyal to people" opens, if it has no noun."""
    found: list[str] = []
    for part in _AND.split(first_noun_phrase(text)):
        if not is_adjective(part) or " " in part:
            return [] if " " in part or not found else found
        found.append(part)
    return found


def first_noun_phrase(text: str) -> str:
    """A phrase up to its first preposition or aside."""
    return _NOUN_PHRASE_END.sub("", _ASIDE.sub("", text))


def names_a_kind(text: str) -> bool:
    """Whether a phrase such as "social animals that live in packs" says what kind of thing a concept is."""
    return first_noun_phrase(text).rpartition(" ")[2].removesuffix("s") in lexicon.KINDS


def of_a_part(part: str, description: str) -> Iterator[str]:
    """The features of "its claws are sharp"."""
    yield from have(part)
    if " " not in part and (lexicon.is_part(part) or lexicon.is_attribute(part)):
        alone = not _NOUN_PHRASE_END.search(description)
        yield from (
            f"have {one} {part}" for one in qualities(description) if alone and one not in lexicon.VAGUE
        )


def have(text: str, *, sure: bool = True) -> Iterator[str]:
    """The features of what follows "has". Unless it is `sure` that the verb is "has", only plain parts count."""
    text = _ASIDE.sub("", text)
    if sense := re.match(r"(?:an? )?(?:(\w+) )?(sense of \w+)$", text):
        yield from (" ".join(filter(None, ["have", quality, sense[2]])) for quality in (None, sense[1]))
        return
    for modifiers, noun in _noun_phrases(text.replace(" with ", " and ")):
        head = noun.rpartition(" ")[2]
        # Without a modifier, two words may be a verb and its object, as in "chases mice".
        verbal = " " in noun and not modifiers and (text != noun or "s " in noun)
        if not sure and (verbal or lexicon.is_heading(noun) or names_a_kind(noun)):
            continue
        if "no" in modifiers:
            yield " ".join(["have", *modifiers, noun])
        elif lexicon.is_attribute(head) or not lexicon.is_heading(head) or " " in noun or modifiers:
            if " " in noun or not lexicon.is_heading(head):
                yield f"have {noun}"
            yield from (f"have {one} {noun}" for one in modifiers)


def are(text: str, *, sure: bool = True) -> Iterator[str]:
    """The features of what follows "is". Unless it is `sure` that the verb is "is", only adjectives and kinds count."""
    text, *relative = re.split(r",? (?:that|which) ", text, maxsplit=1)
    text = re.sub(r" in (?:shape|colou?r|size|texture|nature)\b", "", _ASIDE.sub("", text))
    phrase = _NOUN_PHRASE_END.sub("", text)
    parts, rest = _AND.split(phrase), text[len(phrase) :]
    if re.match(rf"(?:{PARTICIPLES}|not|\w+(?:ed|en)(?= (?:{PREPOSITIONS})\b)) ", text):
        yield from _each_object("are", text)
        return
    if " " not in "".join(parts) and not names_a_kind(text):
        *adjectives, last = (part if _is_predicate(part, sure) else "" for part in parts)
        yield from (f"are {one}" for one in adjectives if one)
        if last and rest and not (rest.startswith(" with ") and last in lexicon.PLAIN_ADJECTIVES):
            yield from _each_object("are", last + rest)
            return
        elif last:
            yield f"are {last}"
    elif not rest.startswith(" of "):
        yield from _kinds(phrase)
        if use := re.match(r" (?:used|made|found) .+", rest):
            yield from _each_object("are", use[0].strip())
        if relative and opens_with_a_verb(relative[0]):
            yield from of_a_clause(relative[0])
    elif re.match(r"an? (?:member|part|symbol|source) of ", text):
        yield from _each_object("are", re.sub(r"an? (\w+)", r"\1s", text, count=1))
    if rest.startswith(" with ") and not phrase.endswith(
        ("friendly", "gentle", "loyal", "affectionate", "social")
    ):
        yield from have(rest.removeprefix(" with "))


def _is_predicate(word: str, sure: bool) -> bool:
    if not sure:
        return is_adjective(word) and word not in lexicon.VAGUE
    return bool(re.fullmatch(r"[^\W\d][\w-]+", word)) and word not in lexicon.FUNCTION_WORDS | {"an", "the"}


def _kinds(text: str) -> Iterator[str]:
    """The features of "a large cat"."""
    for modifiers, noun in _noun_phrases(text):
        *compound, head = noun.split()
        if head == "species" or lexicon.is_attribute(noun) or "no" in modifiers:
            continue
        counted = not head.endswith(("s", "equipment", "furniture")) and re.match("an? ", text)
        kind = " ".join([*compound, english().plural_noun(head) if counted else head])
        yield f"are {kind}"
        yield from (f"are {one}" if lexicon.stands_alone(one) else f"are {one} {kind}" for one in modifiers)


def _can(text: str) -> Iterator[str]:
    first, *others = _AND.split(text)
    if others and all(re.match(rf"(?:{VERBS})\b", one) for one in others):
        yield from (f"can {action}" for action in (first, *others) if _is_whole(action))
    elif (
        first.startswith("be ")
        and others
        and all(re.match(rf"\w+ed (?:{PREPOSITIONS}) ", one) for one in others)
    ):
        yield from (f"can be {action}" for action in (first[3:], *others) if _is_whole(action))
    elif text and not re.match(r"(?:vary|differ|range)\b", text):
        verb, _, rest = text.partition(" ")
        yield from _each_object(f"can {verb}", rest) if rest else [f"can {verb}"] * (verb != "be")


def _each_object(verb: str, rest: str) -> Iterator[str]:
    """The verb, and any preposition, with each of a list of objects. Objects that may share a word stay together."""
    rest = _ASIDE.sub("", rest).strip(" ,")
    first, *others = _AND.split(rest)
    lead, _, item = first.rpartition(" ")
    single = not lead or bool(re.search(rf"\b(?:{PREPOSITIONS})$", lead))
    alike = all(" " not in one for one in others) or (
        item.endswith("s")
        and all(len(one.split()) <= 2 and is_noun(one.rpartition(" ")[2]) for one in others)
    )
    if others and single and alike:
        phrases = [f"{lead} {one}".strip() for one in (item, *others)]
    elif "," not in rest and len(rest.split()) < 7:
        phrases = [rest]
    else:
        phrases = [first] * (is_noun(item) and bool(others))
    yield from (f"{verb} {phrase}" for phrase in phrases if _is_whole(phrase))


def _is_whole(phrase: str) -> bool:
    """Whether a phrase is complete: it does not end in a word like "the", or contain one like "this"."""
    words = phrase.split() or ["a"]
    dangles = words[-1] in lexicon.FUNCTION_WORDS | lexicon.VAGUE | {"a", "an", "the", "and", "or"}
    return not dangles and not re.search(r"[():\"]|\b(?:this|these|them|is|are)\b", phrase)


def _noun_phrases(text: str) -> Iterator[tuple[list[str], str]]:
    """The modifiers and the noun, which may be a compound, of each entry in a list. A lone adjective joins the next."""
    waiting: list[str] = []
    for part in _AND.split(text):
        words = re.sub(r"^(?:an?|the|its|their) ", "", _NOUN_PHRASE_END.sub("", part)).split()
        while words and (len(words) > 1 or words[0] != "light" or part != text) and _modifies(words[0]):
            waiting.append(words.pop(0))
        if words:
            known = all(is_noun(word) or is_adjective(word) or word.endswith("ing") for word in words[:-1])
            if not (known and is_noun(words[-1]) and len(words) <= 2) or re.search(r"\w of ", part):
                return
            if waiting[-1:] == ["light"] and not part.startswith("light "):  # "A light source" is not light.
                words.insert(0, waiting.pop())
            yield [one for one in waiting if one not in lexicon.VAGUE], " ".join(words)
            waiting = []
        if _NOUN_PHRASE_END.search(part):
            return  # What follows belongs to the preposition, as in "for cutting and shaping".


def _modifies(word: str) -> bool:
    return is_adjective(word) or word in lexicon.NUMBERS or word.isdigit() or word == "no"
