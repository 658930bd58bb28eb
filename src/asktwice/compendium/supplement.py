"""All the notebooks and the method pages as one linked HTML file."""

import re
from pathlib import Path

import nbformat

from asktwice.data import paths
from asktwice.data.writing import write_atomically
from asktwice.display.pages import cells_html, markdown_html, page

# A chapter's number is its notebook's. Each part begins at one of them, and runs up to the next part.
PARTS = {
    0: "",
    1: "Reproducing the papers",
    6: "Replicating them with small open models",
    11: "Testing their conclusions",
    15: "Simulations and the scorecard",
    17: "Three further questions",
}
_APPENDICES = ("methods", "agreement", "beyond-the-papers", "method-sources", "scorecard")
_LOCAL_LINK = re.compile(r'<a href="(?!https?:|#)([^"#]*)[^"]*">(.*?)</a>', re.DOTALL)
# A folded table is for looking things up, so it is printed only if the reader has opened it.
_FOLDS = "<style>@media print { .output details:not([open])::details-content { display: none; } }</style>"
_STORED = (
    "<p><strong>Not recomputed here, for want of a source. These are the committed outputs.</strong></p>"
)


def write_supplement(executed: list[Path], target: Path) -> None:
    """Write the chapters in order. A notebook that could not be run has its committed outputs, and says so."""
    sections = {path.stem: (_part(path), _chapter(path)) for path in sorted(executed)}
    for name in _APPENDICES:
        text = (paths.project() / "docs" / f"{name}.md").read_text(encoding="utf-8")
        sections[name] = ("Appendices", markdown_html(text))

    def link(match: re.Match[str]) -> str:
        linked = Path(match[1])
        bound = linked.suffix in (".ipynb", ".md") and linked.stem in sections
        return f'<a href="#{linked.stem}">{match[2]}</a>' if bound else match[2]

    body = "\n".join(
        f'<section id="{name}"><p class="part">{part}</p>{_LOCAL_LINK.sub(link, text)}</section>'
        for name, (part, text) in sections.items()
    )
    contents: dict[str, list[tuple[str, str]]] = {}
    for name, (part, text) in sections.items():
        contents.setdefault(part, []).append((name, re.findall("<h1>(.*?)</h1>", text)[0]))
    write_atomically(target, page("asktwice: supplement", contents, _FOLDS + body))


def _part(notebook: Path) -> str:
    number = int(notebook.stem.partition("_")[0])
    return PARTS[max(first for first in PARTS if first <= number)]


def _chapter(executed: Path) -> str:
    path = executed if executed.exists() else paths.project() / "notebooks" / executed.name
    return ("" if executed.exists() else _STORED) + cells_html(nbformat.read(path, as_version=4).cells)
