"""All the notebooks and the method pages as one linked HTML file."""

import re
from pathlib import Path

import nbformat

from asktwice.data import paths
from asktwice.data.writing import write_atomically
from asktwice.display.pages import cells_html, markdown_html, page

# The reading order, by the notebooks' numbers. Each notebook's last link follows it too.
PARTS = {
    "": (0,),
    "Study 1: comprehension": (1, 2, 6, 7, 10, 11, 12, 19),
    "Study 2: concepts": (3, 4, 5, 8, 9, 13, 14, 17, 18),
    "Both studies": (15, 16),
}
_APPENDICES = ("methods", "agreement", "beyond-the-papers", "method-sources", "scorecard")
_LOCAL_LINK = re.compile(r'<a href="(?!https?:|#)([^"#]*)[^"]*">(.*?)</a>', re.DOTALL)
_STORED = (
    "<p><strong>Not recomputed here, for want of a source. These are the committed outputs.</strong></p>"
)


def write_supplement(executed: list[Path], target: Path) -> None:
    """Write the chapters by study. A notebook that could not be run has its committed outputs, and says so."""
    numbered = {int(path.stem.partition("_")[0]): path for path in executed}
    parts = {part: [numbered.pop(n) for n in numbers if n in numbered] for part, numbers in PARTS.items()}
    parts["Further notebooks"] = list(numbered.values())
    sections = {path.stem: (part, _chapter(path)) for part, some in parts.items() for path in some}
    for name in _APPENDICES:
        text = (paths.project() / "docs" / f"{name}.md").read_text(encoding="utf-8")
        sections[name] = ("Appendices", markdown_html(text))

    def link(match: re.Match[str]) -> str:
        anchor = Path(match[1]).stem
        return f'<a href="#{anchor}">{match[2]}</a>' if anchor in sections else match[2]

    body = "\n".join(
        f'<section id="{name}"><p class="part">{part}</p>{_LOCAL_LINK.sub(link, text)}</section>'
        for name, (part, text) in sections.items()
    )
    contents: dict[str, list[tuple[str, str]]] = {}
    for name, (part, text) in sections.items():
        contents.setdefault(part, []).append((name, re.findall("<h1>(.*?)</h1>", text)[0]))
    write_atomically(target, page("asktwice: supplement", contents, body))


def _chapter(executed: Path) -> str:
    path = executed if executed.exists() else paths.project() / "notebooks" / executed.name
    return ("" if executed.exists() else _STORED) + cells_html(nbformat.read(path, as_version=4).cells)
