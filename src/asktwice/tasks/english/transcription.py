"""From a written list of features to predicates, by the rules of Suresh et al. (section 4.1.1).

Phrases are broken into predicates ("is covered in stripes" is "have stripes"), a modifier is a feature of
its own ("has a long neck" is "have neck" and "have long neck"), wordings of one property are merged, and
synonyms are not. The authors did this by hand. Every feature costs a request for every concept, so a phrase that
the patterns cannot be sure of gives none, and is left for review.

This module finds the phrases of a list and what each is about. `predicates` makes the features.
"""

import re
from collections.abc import Iterator

from asktwice.tasks.english import lexicon, predicates
from asktwice.tasks.english.inflection import concept_words
from asktwice.tasks.english.replies import visible_text
from asktwice.tasks.english.thinking import thinks_aloud

_MOST_WORDS, _LONGEST_PHRASE = 8, 400
_BULLET = re.compile(r"(?:[-•–+]|\* |\d+[.)]) ?")
_SENTENCE_END = re.compile(r";|(?<=[.!?]) (?<!e\.g\. )|, (?:and )?(?=(?:it|its|they|some species)\b)")
_LABEL_END = re.compile(r": | [–—-] |—")
_CHATTER = re.compile(r"(?:here|sure|list|note|these are|i|you|we|let|overall|would|certainly|of course)\b")
_ABSENT = re.compile(r"\b(?:no|none|not|absent|lacks?|lacking|without|n/a)\b|n't")
_FINITE = re.compile(r"\b(?:is|are|was|were|has|have|had|can|will|may|should|you|it|they|allows?)\b|^the ")


def transcribe(reply: str, concept: str, *, cut_off: bool = False) -> list[tuple[str, str]]:
    """Each phrase of a reply with each of its features. A phrase that gave none comes with ""."""
    text = visible_text(reply)
    phrases = list(_phrases(text))
    if cut_off and thinks_aloud(text) and not re.search(r"(?m)^(?:[-*]|1\.) ", text):
        return []  # It never reached its list.
    if cut_off and not text.endswith((".", ",")):
        phrases = phrases[:-1]
    names = "|".join(re.escape(name) for name in (concept_words(concept)["plural"], concept.lower()))
    found = []
    for phrase, section in phrases:
        readable = section is not None and len(phrase) <= _LONGEST_PHRASE
        features = _features(phrase.lower().replace("’", "'"), section or "", names) if readable else ()
        kept = dict.fromkeys(one for one in features if 1 < len(one.split()) <= _MOST_WORDS)
        found += [(phrase, feature) for feature in kept] or [(phrase, "")]
    return list(dict.fromkeys(found))


def feature_key(feature: str) -> str:
    """A feature without case, articles or plural endings. Wordings with the same key are one feature."""
    words = [word for word in re.findall(r"[^\W_]+", feature.casefold()) if word not in ("a", "an", "the")]
    plural_verbs = {"has": "have", "is": "are"}
    return " ".join(plural_verbs.get(word, re.sub(r"(?<=\w[^s])s$", "", word)) for word in words)


def _phrases(text: str) -> Iterator[tuple[str, str | None]]:
    """Each phrase, with the heading or the label that it stands under. A heading itself has None."""
    section, parent, margin = "", "", 0
    lines = text.splitlines()
    for raw, following in zip(lines, [*lines[1:], ""], strict=False):
        line = " ".join(raw.split())
        indent = len(raw) - len(raw.lstrip())
        is_heading = line.startswith("#") or bool(re.fullmatch(r"\*\*[^*]+\*\*|[|: -]+", line))
        is_heading |= line.startswith("|") and bool(re.fullmatch(r"[|: -]+", following.strip()))
        if line.startswith("|"):
            line = ": ".join(cell.strip() for cell in line.strip("|").split("|"))
        line = re.sub(r"[*`#]", "", line[bullet.end() :] if (bullet := _BULLET.match(line)) else line).strip()
        if not re.search(r"\w", line):
            continue
        label = _bare_label(_LABEL_END.split(line)[0])
        first, *others = (one.strip() for one in _SENTENCE_END.split(line))
        if is_heading or (line.endswith(":") and not bullet):
            *before, heading = [line] if is_heading else [first, *others]
            yield from ((one, "") for one in before if one)
            section, parent = _bare_label(_LABEL_END.split(heading)[0]), ""
            yield heading, None
            continue
        under = parent if indent > margin and parent else section
        if indent <= margin or not parent:
            parent, margin = label, indent
        if first:
            yield first, under
        under = label if _LABEL_END.search(first) else under
        yield from ((one, under) for one in others if one)


def _bare_label(label: str) -> str:
    return " ".join(re.findall(r"[\w'&-]+", re.sub(r"\([^()]*\)", "", label[:_LONGEST_PHRASE].lower())))


def _features(phrase: str, section: str, names: str) -> Iterator[str]:
    """The features of "Label: description" or of a phrase alone. `names` matches the concept's names."""
    if phrase.endswith("?") or _CHATTER.match(phrase):
        return
    phrase = re.sub(r" ?\([^()]*\)", "", phrase)
    *labels, described = _LABEL_END.split(phrase + " ")
    text = re.sub(r"^\W+|[^\w%]+$", "", lexicon.FILLER.sub("", described))
    text = re.sub(r"^it's ", "it is ", re.sub(r"^they're ", "they are ", text))
    topic = _bare_label(labels[-1]) if labels else section
    if labels and not _ABSENT.search(text) and not re.search(r"[,.]", labels[-1]):
        yield from _entry(topic, section, names)
    # Under "Tail", a description with no subject of its own is of the tail.
    part = topic if lexicon.is_part(topic) and not re.search(rf"\b(?:{names})\b", topic) else ""
    subject = rf"(?:(?:an?|the|most|many|all|some) )?(?:{names})"
    if owned := re.match(rf"(?:its|their|{subject}'s?) (.+?) (?:is|are) (.+)", text):
        yield from predicates.of_a_part(owned[1], owned[2])
    elif said := re.match(rf"({subject}|it|they) (.+)", text):
        if not (part and said[1] in ("it", "they")) or re.match(r"can (?!be)|ha(?:s|ve) ", said[2]):
            yield from predicates.of_a_clause(said[2], any_verb=said[1] == "it" and not topic.endswith("s"))
    elif predicates.opens_with_a_verb(text):
        if not part or re.match(r"ha(?:s|ve) |covered ", text):
            yield from predicates.of_a_clause(text)
    elif part and predicates.qualities(text):
        yield from predicates.of_a_part(part, text)
    elif not _FINITE.search(re.split(" (?:that|which) ", text)[0]):
        yield from _entry(text, topic, names)


def _entry(text: str, topic: str, names: str) -> Iterator[str]:
    """An entry with no verb, such as "Long, flat snout" or "Cold-blooded". Under "Diet", "Insects" is no part."""
    if re.search(rf"\b(?:{names})\b", text):
        return
    if predicates.qualities(text) or (predicates.names_a_kind(text) and "diet" not in topic):
        if not topic or not lexicon.is_heading(topic) or lexicon.DESCRIBES_THE_WHOLE.search(topic):
            yield from predicates.are(text, sure=False)
    elif not topic or lexicon.is_part(topic) or lexicon.LISTS_PARTS.search(topic):
        yield from predicates.have(text, sure=False)
