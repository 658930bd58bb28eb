"""One look for every figure: a colour-blind-safe palette (Paul Tol's), and one colour per respondent."""

import io
import textwrap
import zlib
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from itertools import count
from typing import Any

import matplotlib as mpl
from matplotlib.axes import Axes
from matplotlib.backend_bases import RendererBase
from matplotlib.figure import Figure

from asktwice.data.conditions import without_levels
from asktwice.display.fonts import fit_fonts, has_further_fonts

VECTOR_FORMATS = {
    "svg": {"Date": None},
    "pdf": {"CreationDate": None},
}  # Undated, so that equal figures are equal files.
INK, GREY = "#222222", "#999999"
_PALETTE = ("#332288", "#CC6677", "#117733", "#DDAA33", "#88CCEE", "#882255", "#44AA99", "#AA4499", "#999933")
_OTHERS = ("#EE7733", "#0077BB", "#CC3311", "#009988", "#EE3377", "#33BBEE")
_CATEGORIES = ("#CC3311", "#0077BB", "#117733", "#AA4499", "#997700", "#332288")
_FAMILIES = (
    ("davinci-002", "davinci-003", "FLAN-T5-XXL", "FLAN-UL2", "word2vec", "CLIP"),
    ("Bard", "ChatGPT-3.5", "ChatGPT-4", "Falcon", "Gemini", "Llama2", "Mixtral"),
)
_SMALL = (
    "flan-t5-small", "SmolLM2-135M-Instruct", "flan-t5-base",
    "SmolLM2-360M-Instruct", "flan-t5-large", "SmolLM2-1.7B-Instruct",
)  # fmt: skip
_COLOURS = {name: _PALETTE[i] for family in _FAMILIES for i, name in enumerate(family)}
_COLOURS |= dict(zip(_SMALL, _OTHERS, strict=True)) | {
    "Your participants": "#666666",
    "Models": "#AA4499",
    "GPT-4": "#CC6677",
}
_ASSIGNED: ContextVar[Mapping[str, str]] = ContextVar("colours", default=_COLOURS)
_SETTINGS: dict[Any, Any] = {
    "font.size": 9,
    "axes.titlesize": 10,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.axisbelow": True,
    "legend.frameon": False,
    "text.parse_math": False,  # A dollar sign in a name is text.
}


def colour(respondent: str) -> str:
    """The colour of a model or a sample of people, which is the same in every figure and under every condition."""
    name = without_levels(respondent)
    if name.startswith("People"):
        return INK
    return _ASSIGNED.get().get(name, _PALETTE[zlib.crc32(name.encode()) % len(_PALETTE)])


@contextmanager
def distinct_colours(respondents: Iterable[str]) -> Iterator[None]:
    """For the figures of one report, move a respondent whose `colour` is taken to one that is free, while any is."""
    assigned: dict[str, str] = {}
    for name in sorted(set(map(without_levels, respondents)), key=lambda name: (name not in _COLOURS, name)):
        free = (one for one in (colour(name), *_PALETTE, *_OTHERS) if one not in assigned.values())
        assigned[name] = next(free, colour(name))
    token = _ASSIGNED.set(_COLOURS | assigned)
    try:
        yield
    finally:
        _ASSIGNED.reset(token)


def series_colour(number: int) -> str:
    """A colour for each of the lines of one figure, where telling them apart matters more than a steady colour."""
    return _PALETTE[number % len(_PALETTE)]


def category_colours(categories: Iterable[str]) -> dict[str, str]:
    """A colour for each category, or none at all if there are more than a reader could tell apart."""
    kinds = sorted(set(categories) - {""})
    return dict(zip(kinds, _CATEGORIES, strict=False)) if len(kinds) <= len(_CATEGORIES) else {}


@contextmanager
def styled() -> Iterator[None]:
    """Apply the project's style while a figure is built or drawn, and then restore the user's settings."""
    with mpl.rc_context(_SETTINGS):
        yield


class StyledFigure(Figure):
    """A figure that keeps its style whenever it is drawn, and that a notebook shows without pyplot."""

    def draw(self, renderer: RendererBase) -> None:
        fit_fonts(self)
        with styled():  # Matplotlib makes the ticks only now.
            super().draw(renderer)

    def _repr_png_(self) -> bytes:
        buffer = io.BytesIO()
        self.savefig(buffer, format="png", metadata={"Software": None})
        return buffer.getvalue()


def new_figure(width: float, height: float, title: str = "") -> Figure:
    """An empty figure of this size in inches. The function that fills it must be `styled`."""
    figure = StyledFigure(figsize=(width, height), dpi=110, layout="constrained")
    if title:
        figure.suptitle(wrapped(title, int(12.5 * width)))  # About that many letters fit in an inch.
    return figure


def as_vectors(figure: Figure, kind: str) -> bytes:
    """A figure that has been drawn once, as the content of a file in one of the VECTOR_FORMATS."""
    buffer = io.BytesIO()
    figure.set_layout_engine("none")  # It keeps the layout that it has.
    # Journals ask for TrueType. Another script's font may be of a kind that only Type 3 can embed.
    with mpl.rc_context({"svg.hashsalt": "asktwice", "pdf.fonttype": 3 if has_further_fonts(figure) else 42}):
        figure.savefig(buffer, format=kind, metadata=VECTOR_FORMATS[kind])
    return buffer.getvalue()


def short(name: str, width: int = 48) -> str:
    """A label cut in its middle to fit, since names tend to differ at either end."""
    return name if len(name) <= width else f"{name[: width // 2]}…{name[1 + width // 2 - width :]}"


def shortened(names: Iterable[str], width: int = 48) -> list[str]:
    """The labels of one figure, each made `short`. Those that would then read alike stay as long as they need to."""
    names = list(names)
    labels: dict[str, str] = {}
    for allowed in count(width, 4):
        cut = {name: short(name, allowed) for name in names if name not in labels}
        if not cut:
            break
        taken = Counter([*labels.values(), *cut.values()])
        labels |= {name: label for name, label in cut.items() if taken[label] == 1 or label == name}
    return [labels[name] for name in names]


def wrapped(text: str, width: int) -> str:
    """A title broken into lines."""
    return textwrap.fill(text, width)


def label_rows(axes: Axes, labels: list[str]) -> None:
    """Make the y axis a list of rows, the first on top, with a faint line along each."""
    axes.set_yticks(range(len(labels)), shortened(labels, 64))
    axes.set_ylim(len(labels) - 0.4, -0.6)
    axes.tick_params(axis="y", length=0)
    axes.grid(axis="y", color="#EEEEEE")


def chance_line(axes: Axes, at: float) -> None:
    """A dashed vertical line at the chance level."""
    axes.axvline(at, color=GREY, linestyle="--", linewidth=1, zorder=1, label="a fair coin")
