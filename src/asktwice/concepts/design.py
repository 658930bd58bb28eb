"""The 30 concepts of Study 2 (Table 1 of Suresh et al.) and the rating scale."""

import re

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

SCALE = {
    1: "extremely dissimilar",
    2: "very dissimilar",
    3: "likely dissimilar",
    4: "neutral",
    5: "likely similar",
    6: "very similar",
    7: "extremely similar",
}


def name_key(name: str) -> str:
    """A concept's name without case, spaces, hyphens or underscores."""
    return re.sub(r"[\s_\-]+", "", name).casefold()


_SPELLINGS = {name_key(concept): concept for concept in CONCEPTS} | {
    "boa": "Boa python",
    "grindingdisc": "Grinding disk",
    "vacuum": "Vacuum cleaner",
}


def paper_concept(name: str) -> str | None:
    """Which of the paper's concepts a whole name stands for, in any of the authors' spellings."""
    return _SPELLINGS.get(name_key(name))
