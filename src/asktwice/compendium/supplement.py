"""All the notebooks and the method pages as one linked HTML file."""

import re
from pathlib import Path

import nbformat

from asktwice import paths
from asktwice.pages import cells_html, markdown_html, page
from asktwice.tables import write_atomically

_APPENDICES = ("methods", "beyond-the-papers", "scorecard")
_LOCAL_LINK = re.compile(r'<a href="(?!https?:|#)([^"#]*)[^"]*">(.*?)</a>', re.DOTALL)
_STORED = (
    "<p><strong>Not recomputed here, for want of a source. These are the committed outputs.</strong></p>"
)


def write_supplement(executed: list[Path], target: Path) -> None:
    """A notebook that could not be run appears with its committed outputs, and says so."""
    sections = {}
    for path in executed:
        notebook = nbformat.read(
            path if path.exists() else paths.project() / "notebooks" / path.name, as_version=4
        )
        sections[path.stem] = ("" if path.exists() else _STORED) + cells_html(notebook.cells, code=True)
    for name in _APPENDICES:
        text = (paths.project() / "docs" / f"{name}.md").read_text(encoding="utf-8")
        sections[name] = markdown_html(text.replace("# ", "# Appendix: ", 1))

    def link(match: re.Match[str]) -> str:
        anchor = Path(match[1]).stem
        return f'<a href="#{anchor}">{match[2]}</a>' if anchor in sections else match[2]

    body = "\n".join(
        f'<section id="{name}">{_LOCAL_LINK.sub(link, text)}</section>' for name, text in sections.items()
    )
    contents = [(name, re.findall("<h1>(.*?)</h1>", text)[0]) for name, text in sections.items()]
    write_atomically(target, page("asktwice: supplement", contents, body))
