"""When two names mean the same thing: one rule each for concepts, for items and for participants."""

import hashlib
import re
import unicodedata

from asktwice.data.options import in_english

# The concepts of Suresh et al. (2023, Table 1), in the spelling that every table gives them.
_REPTILES = (
    "Alligator", "Blindworm", "Boa python", "Caiman", "Chameleon", "Cobra", "Crocodile", "Dinosaur",
    "Gecko", "Lizard", "Salamander", "Snake", "Toad", "Tortoise", "Turtle",
)  # fmt: skip
_TOOLS = (
    "Anvil", "Axe", "Chisel", "Grinding disk", "Hammer", "Knife", "Lawn mower", "Nail", "Oil can",
    "Paint brush", "Saw", "Screwdriver", "Shovel", "Spanner", "Vacuum cleaner",
)  # fmt: skip
CATEGORIES = dict.fromkeys(_REPTILES, "reptile") | dict.fromkeys(_TOOLS, "tool")
CONCEPTS = tuple(CATEGORIES)
ONE_WORD_INSTRUCTION = "Answer using just one word"
PARTICIPANTS = "Your participants"  # The group of the people in a user's own files and exports.
PSEUDONYM = re.compile(r"P-[0-9a-f]{10}")

_INSTRUCTION = re.compile(rf"\(?{ONE_WORD_INSTRUCTION}\.?\)?\.?\s*$", re.IGNORECASE)
_JOINERS = re.compile(r"(?<!\d)[\s_.\-]+|[\s_.\-]+(?!\d)")  # Between digits they matter: 1.11 is not 11.1.
_WHOLE_NUMBER = re.compile(r"^(\d+)[.,]0+$")
# Other names that the paper's own files use for its concepts.
_ALIASES = {"boa": "boapython", "grindingdisc": "grindingdisk", "vacuum": "vacuumcleaner"}


def fold(text: str) -> str:
    """Text without differences of case, spacing or character width."""
    return " ".join(unicodedata.normalize("NFKC", text).casefold().split())


def tidy_label(name: str) -> str:
    """A name with single spaces, and without the decimals that a spreadsheet adds to an id such as 12."""
    return _WHOLE_NUMBER.sub(r"\1", " ".join(name.split()))


def without_joiners(name: str) -> str:
    """A name without its case, or the spaces, hyphens, underscores and full stops between its words."""
    return _JOINERS.sub("", tidy_label(fold(name)))


def concept_key(name: str) -> str:
    """A normalised name. Two names are the same concept, in any input, if their keys are equal."""
    key = without_joiners(name)
    return _ALIASES.get(key, key)


_PAPER_CONCEPTS = {concept_key(concept): concept for concept in CONCEPTS}


def paper_concept(name: str) -> str | None:
    """Which of the paper's concepts a whole name stands for, in any of the authors' spellings."""
    return _PAPER_CONCEPTS.get(concept_key(name))


class Spelling:
    """Gives every concept one spelling: the paper's if it is one of the paper's, or else the first one met."""

    def __init__(self) -> None:
        self._spellings = dict(_PAPER_CONCEPTS)

    def __call__(self, name: str) -> str:
        return self._spellings.setdefault(concept_key(name), name)


def bare_prompt(prompt: str) -> str:
    """A prompt without the one-word instruction."""
    return _INSTRUCTION.sub("", prompt).strip()


def fingerprint(prompt: str, answer: str) -> str:
    """A hash of an item's words and answer, blind to case, spacing, punctuation and the language of a yes or no."""
    words = re.findall(r"\w+", unicodedata.normalize("NFKC", bare_prompt(prompt)).casefold())
    return hashlib.sha256(f"{' '.join(words)}|{in_english(answer) or fold(answer)}".encode()).hexdigest()[:16]


def pseudonym(participant: str) -> str:
    """A name such as "P-3fa2c91b07" that is the same for one id in every file, whatever its case.

    It is a hash with no secret, so whoever holds the list of ids can tell who is who, and nobody else can
    unless the ids are guessable (1, 2, 3, or names).
    """
    text = " ".join(participant.casefold().split())
    return "P-" + hashlib.sha256(f"asktwice participant|{text}".encode()).hexdigest()[:10]


def one_edit(a: str, b: str) -> bool:
    """Whether one insertion, deletion, substitution or swap of neighbours turns `a` into `b`."""
    while a and b and a[0] == b[0]:
        a, b = a[1:], b[1:]
    return a[1:] == b or a == b[1:] or a[1:] == b[1:] or a[1:2] + a[:1] + a[2:] == b
