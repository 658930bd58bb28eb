"""The report's page, and a file for each table and figure on it."""

import html
import re
from collections.abc import Callable
from dataclasses import dataclass, field

from asktwice.data.tables import csv_text
from asktwice.display.fonts import fit_fonts
from asktwice.display.pages import markdown_html, page
from asktwice.display.showing import Picture, Shown, show
from asktwice.display.style import VECTOR_FORMATS, as_vectors
from asktwice.reporting.baseline import Compared
from asktwice.reporting.folder import TITLE
from asktwice.reporting.sections import SECTIONS, Section

_MOST_ROWS = 200


@dataclass
class Page:
    """A page being put together. `place` says under which name a file can be written."""

    place: Callable[[str], str]
    files: dict[str, str | bytes] = field(default_factory=dict)
    _contents: list[tuple[str, str]] = field(default_factory=list)
    _parts: list[str] = field(default_factory=list)
    _names: list[str] = field(default_factory=list)

    def add(self, section: Section, data: Compared) -> None:
        """Add a section, unless it has nothing to show. All but the first are folded."""
        if not (outputs := section.shows(data)):
            return
        shown = "\n".join(f'<div class="output">{self._markup(section.key, one)}</div>' for one in outputs)
        body = f'<div id="{section.key}">{markdown_html(section.introduction)}\n{shown}</div>'
        if section is SECTIONS[0]:
            self._parts.append(f'<div class="first"><h1>{section.heading}</h1>\n{body}</div>')
        else:
            unfolded = " open" * (len(outputs) <= section.unfolded_up_to)
            self._parts.append(
                f"<details{unfolded}><summary><h2>{section.heading}</h2></summary>\n{body}</details>"
            )
        self._contents.append((section.key, section.heading))

    def html(self) -> str:
        """The whole page."""
        return page(TITLE, {"": self._contents}, "\n".join(self._parts))

    def _markup(self, key: str, output: Shown | Picture) -> str:
        if isinstance(output, Picture) and output.figure is not None:
            stem = self._stem("figures", key)
            names = [self._keep(f"{stem}.{kind}", as_vectors(output.figure, kind)) for kind in VECTOR_FORMATS]
            lacking = "".join(sorted(fit_fonts(output.figure)))[:12]
            advice = (
                f". This machine has no font for {lacking}: install one, such as Noto Sans" if lacking else ""
            )
            return output.markup + _caption(", ".join(names) + advice)
        if isinstance(output, Shown) and output.table is not None:
            table, label = (
                output.table,
                "-".join(re.findall("[a-z0-9]+", output.fold.lower()))[:60].rstrip("-"),
            )
            stem = self._stem("tables", f"{key}-{label}" if label else key)
            name = self._keep(f"{stem}.csv", csv_text(table))
            if len(table) <= _MOST_ROWS:
                return output.markup + _caption(name)
            first = show(table.head(_MOST_ROWS), fold=output.fold or "The start of the table")
            return first.markup + _caption(f"{name} has all {len(table):,} rows")
        return output.markup

    def _stem(self, folder: str, name: str) -> str:
        self._names.append(stem := f"{folder}/{name}")
        return stem if (count := self._names.count(stem)) == 1 else f"{stem}-{count}"

    def _keep(self, name: str, content: str | bytes) -> str:
        self.files[name := self.place(name)] = content
        return name


def _caption(text: str) -> str:
    return f'<p class="file">{html.escape(text)}</p>'
