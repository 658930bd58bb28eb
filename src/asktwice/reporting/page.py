"""The report's page, and a file for each table and figure on it."""

import base64
import html
import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from urllib.parse import quote

import pandas as pd

from asktwice.display.fonts import fit_fonts
from asktwice.display.pages import figure_html, markdown_html, page
from asktwice.display.showing import bullets, picture, say, show
from asktwice.display.style import VECTOR_FORMATS, as_vectors
from asktwice.reporting.answers import Answers
from asktwice.reporting.baseline import Compared
from asktwice.reporting.exhibits import Chart, Exhibit, Table
from asktwice.reporting.folder import TITLE
from asktwice.reporting.sections import Section

CAVEATS = "Read this with the answers"
_MOST_ROWS, _MOST_UNFOLDED = 200, 16
_CLEARLY = (
    '"Clearly" means p ≤ .05. That p is corrected where several pairs are compared, and the interval is not. Nothing '
    "is corrected for the number of terms, so among many interactions one may be clear by chance."
)
_NUMBERS = re.compile(r"(?:[-+−\d.,%()=<>† pF]|to)+")


@dataclass
class Page:
    """A page being put together. `place` says under which name a file can be written."""

    place: Callable[[str], str]
    tables: dict[str, pd.DataFrame] = field(default_factory=dict)  # By the name that the codebook knows.
    figures: dict[str, bytes] = field(default_factory=dict)
    _parts: dict[tuple[str, str], str] = field(default_factory=dict)  # By anchor and heading.

    def add(self, section: Section, data: Compared) -> None:
        """Add a section, unless it has nothing to show."""
        if shown := [self._markup(exhibit) for shows in section.shows for exhibit in shows(data)]:
            self._parts[section.key, section.heading] = markdown_html(section.introduction) + "\n".join(shown)

    def html(self, answers: Answers, caveats: Sequence[str], links: Mapping[str, str]) -> str:
        """The whole page. It opens with the answers, and `links` has the words for each file that is named there."""
        files = " · ".join(f"{html.escape(words)}: {_link(name)}" for name, words in links.items())
        parts = ['<h1 id="answers">Answers</h1>', f'<div class="answers">{bullets(answers).markup}</div>']
        if "clear" in str(answers):
            parts.append(_note(html.escape(_CLEARLY)))
        if caveats:
            parts.append(f'<div class="answers">{bullets({CAVEATS: caveats}).markup}</div>')
        parts.append(f"<p>{files}</p>")
        parts += [f'<h2 id="{key}">{heading}</h2>\n{body}' for (key, heading), body in self._parts.items()]
        return page(TITLE, {"": [("answers", "Answers"), *self._parts]}, "\n".join(parts))

    def _markup(self, exhibit: Exhibit) -> str:
        if isinstance(exhibit, str):
            return say(exhibit).markup
        return self._chart(exhibit) if isinstance(exhibit, Chart) else self._table(exhibit)

    def _chart(self, chart: Chart) -> str:
        drawn, stem = picture(chart.figure), f"figures/{chart.name}"
        while self.place(f"{stem}.svg") in self.figures:  # Two names may differ only in punctuation.
            stem += "-again"
        files = {self.place(f"{stem}.{kind}"): as_vectors(chart.figure, kind) for kind in VECTOR_FORMATS}
        self.figures |= files
        lacking = "".join(sorted(fit_fonts(chart.figure)))[:12]
        advice = f"This machine has no font for {lacking}. Install one, such as Noto Sans." if lacking else ""
        image = figure_html(base64.b64encode(drawn.png).decode(), drawn.description)
        return f'<div class="output">{image}</div>' + _note(*map(_link, files), html.escape(advice))

    def _table(self, table: Table) -> str:
        if table.data is not None:
            self.tables[table.file] = table.data
        rows, title = len(table.cells), html.escape(table.title)
        cut = f"The file has all {rows:,} rows." if rows > _MOST_ROWS else ""
        shown = show(table.cells.head(_MOST_ROWS).map(_unbroken))
        body = f'<div class="output">{shown.markup}</div>' + _note(cut, html.escape(table.note))
        if rows > _MOST_UNFOLDED:
            body = f"<details><summary>Show its {rows:,} rows</summary>{body}</details>"
        return f'<p class="caption"><strong>{title}</strong> {_link(self.place(table.file))}</p>\n{body}'


def _unbroken(cell: str) -> str:
    """Numbers stay on one line."""
    return cell.replace(" ", "\N{NO-BREAK SPACE}") if _NUMBERS.fullmatch(cell) else cell


def _note(*markup: str) -> str:
    return f'\n<p class="note">{" ".join(filter(None, markup))}</p>' if any(markup) else ""


def _link(name: str) -> str:
    return f'<a href="{quote(name)}">{html.escape(name)}</a>'
