"""Fonts for the characters that matplotlib's own font lacks, found among those of the machine."""

from collections.abc import Iterator
from contextlib import suppress
from functools import cache

from matplotlib import font_manager
from matplotlib.figure import Figure
from matplotlib.ft2font import FT2Font
from matplotlib.text import Text

USUAL = "DejaVu Sans"


def fit_fonts(figure: Figure) -> set[str]:
    """Give each text of a figure the further fonts that it needs. Returns the characters for which there is none."""
    lacking: set[str] = set()
    for text in figure.findobj(Text):
        foreign = {
            one for one in text.get_text() if one.isprintable() and ord(one) not in _characters(_usual())
        }
        families = []
        for family, path in _machines_fonts() if foreign else ():
            if covered := {one for one in foreign if ord(one) in _characters(path)}:
                families.append(family)
                foreign -= covered
            if not foreign:
                break
        if families:
            text.set_fontfamily([USUAL, *families])
        lacking |= foreign
    return lacking


def has_further_fonts(figure: Figure) -> bool:
    """Whether `fit_fonts` gave any text a second font."""
    return any(len(text.get_fontfamily()) > 1 for text in figure.findobj(Text))


@cache
def _usual() -> str:
    return font_manager.findfont(USUAL)


@cache
def _characters(path: str) -> frozenset[int]:
    return frozenset(font_manager.get_font(path).get_charmap())


@cache
def _machines_fonts() -> list[tuple[str, str]]:
    """Each family and its regular face, sans-serif first. Matplotlib's list may be older than a font's installation."""
    families = sorted(set(_families()), key=lambda name: ("Sans" not in name, "Mono" in name, name))
    return [(name, font_manager.findfont(font_manager.FontProperties(family=[name]))) for name in families]


def _families() -> Iterator[str]:
    manager = font_manager.fontManager
    known = {entry.fname for entry in manager.ttflist}
    for path in font_manager.findSystemFonts():
        with suppress(RuntimeError, OSError):  # A damaged font, or one of bitmaps such as coloured emoji.
            if path not in known:
                manager.addfont(path)
            if (font := FT2Font(path)).scalable:
                yield font.family_name
