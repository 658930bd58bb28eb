"""The answers that a comprehension item allows.

Tables hold them in a column `options`, as in "ja|nein" or "A|B|C". Where that is empty or absent, they are yes and no.
"""

import unicodedata
from collections.abc import Sequence

import pandas as pd

OPTIONS, BETWEEN = "options", "|"
YES_NO = ("yes", "no")
# Yes and no in other languages. A word that is yes in one of these is no in none of them.
PAIRS = (
    YES_NO, ("ja", "nein"), ("ja", "nee"), ("ja", "nej"), ("ja", "nei"), ("oui", "non"), ("sí", "no"), ("sì", "no"),
    ("si", "no"), ("sim", "não"), ("tak", "nie"), ("ano", "ne"), ("da", "nu"), ("igen", "nem"), ("kyllä", "ei"),
    ("evet", "hayır"), ("да", "нет"), ("так", "ні"), ("ναι", "όχι"), ("כן", "לא"), ("نعم", "لا"), ("हाँ", "नहीं"),
    ("はい", "いいえ"), ("是", "否"), ("是的", "不是"), ("네", "아니요"), ("예", "아니오"),
)  # fmt: skip
_IN_ENGLISH = {word: english for pair in PAIRS for word, english in zip(pair, YES_NO, strict=True)}


def in_english(word: str) -> str | None:
    """ "yes" or "no", for a word that means so in one of the known languages."""
    return _IN_ENGLISH.get(unicodedata.normalize("NFKC", word).lower())


def options_in(cell: object) -> tuple[str, ...]:
    """The options that a cell of the column `options` stands for."""
    if not isinstance(cell, str) or not cell:
        return YES_NO
    return tuple(" ".join(part.split()) for part in cell.split(BETWEEN))


def options_cell(options: Sequence[str]) -> str:
    """The cell that stands for these options."""
    return "" if {one.lower() for one in options} == set(YES_NO) else BETWEEN.join(options)


def meaning_the_same(word: str, options: Sequence[str]) -> str | None:
    """The option that is a word's yes or no in another language, if the options are a yes and a no."""
    meanings = {in_english(one): one for one in options}
    return meanings.get(in_english(word)) if set(meanings) == set(YES_NO) and len(options) == 2 else None


def option_counts(table: pd.DataFrame) -> pd.Series:
    """How many options each row's item has."""
    cells = table[OPTIONS] if OPTIONS in table else pd.Series("", table.index, object)
    return cells.map({cell: len(options_in(cell)) for cell in cells.dropna().unique()}).fillna(2).astype(int)
