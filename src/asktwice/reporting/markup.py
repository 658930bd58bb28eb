"""Sentences and tables as Markdown that shows users' text unchanged."""

import re

import pandas as pd

from asktwice.data.names import PARTICIPANTS
from asktwice.papers.dentella.readers import DENTELLA_PEOPLE
from asktwice.papers.leuven.readers import LEUVEN_PEOPLE
from asktwice.reporting.baseline import SURESH_PEOPLE

PEOPLE_IN_WORDS = {
    PARTICIPANTS: "the participants",
    DENTELLA_PEOPLE: "the participants of Dentella et al. (2024)",
    SURESH_PEOPLE: "the participants of Suresh et al. (2023)",
    LEUVEN_PEOPLE: "the participants of De Deyne et al. (2008)",
}
_MARKUP = re.compile(
    r"[\\`*\[\]#|~$^]|[<&](?! )|^>|(?<![^\W_])_|_(?![^\W_])|^[-+](?!\d)|(?:(?<=^\d)|(?<=^\d\d))[.)](?!\S)"
)
_SYMBOL = re.compile(r"(?<![^ (])(?:p(?= [=<>] | values?\b)|F(?=\(\d)|t(?= test))")


def plain(text: object) -> str:
    """Text on one line, with nothing that Markdown would act on."""
    return _MARKUP.sub(r"\\\g<0>", " ".join(str(text).split()))


def prose(*sentences: str) -> str:
    """Sentences as a paragraph of a paper, with its statistics in italics and its groups of people in words."""
    text = " ".join(sentences)
    for name, words in PEOPLE_IN_WORDS.items():
        text = re.sub(rf"(^|\. ){re.escape(name)}", rf"\1T{words[1:]}", text).replace(name, words)
    return _italics(text)


def _italics(text: str) -> str:
    return _SYMBOL.sub(r"*\g<0>*", plain(text))


def verbatim(text: str) -> str:
    """A block that keeps every character, inside a fence that is longer than any in the text."""
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", text))])
    return f"{fence}text\n{text}\n{fence}"


def table(cells: pd.DataFrame) -> str:
    """A table of texts."""
    rows = [list(cells.columns), *cells.to_numpy()]
    header, *body = (
        [_italics(str(one).replace(PARTICIPANTS, "Participants")) for one in row] for row in rows
    )
    return "\n".join(f"| {' | '.join(row)} |" for row in [header, ["---"] * len(header), *body])
