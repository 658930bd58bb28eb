"""Executed notebooks as one HTML page that needs no other file, script or network."""

import html
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import jinja2
import mistune

if TYPE_CHECKING:
    from nbformat import NotebookNode


def markdown_html(text: str) -> str:
    """Our own Markdown as HTML, with each table in a box that scrolls. Users' text never passes through here."""
    markup = str(mistune.html(text))
    return markup.replace("<table>", '<div class="output"><table>').replace("</table>", "</table></div>")


def cells_html(cells: Sequence["NotebookNode"]) -> str:
    """Cells as HTML, with their code folded. Cells that show nothing join the next one's fold."""
    parts, waiting = [], []
    for cell in cells:
        if cell.cell_type == "markdown":
            parts.append(markdown_html(cell.source))
            continue
        waiting.append(cell.source)
        if cell.outputs:
            parts += [f'<div class="output">{_output_html(output)}</div>' for output in cell.outputs]
            source = html.escape("\n\n".join(waiting))
            parts.append(f'<details class="code"><summary>Code</summary><pre>{source}</pre></details>')
            waiting = []
    return "\n".join(parts)


def figure_html(png: str, description: str) -> str:
    """A figure that holds its own pixels, given in base64. A tap on it ticks the box that enlarges it."""
    image = f'<img alt="{html.escape(description)}" src="data:image/png;base64,{png}">'
    return f'<label class="figure"><span><input type="checkbox"> Enlarge</span>{image}</label>'


def _output_html(output: "NotebookNode") -> str:
    data = output.get("data", {})
    if "image/png" in data:
        return figure_html(data["image/png"].strip(), output.metadata.get("image/png", {}).get("alt", ""))
    if "text/html" in data:
        return data["text/html"]
    return f"<pre>{html.escape(output.get('text') or data.get('text/plain', ''))}</pre>"


def page(title: str, contents: Mapping[str, Sequence[tuple[str, str]]], body: str) -> str:
    """A whole page. Under each heading, `contents` pairs anchors in `body` with their labels, as HTML."""
    template = Path(__file__).with_name("page.html").read_text(encoding="utf-8")
    return jinja2.Template(template, autoescape=True).render(title=title, contents=contents, body=body)
