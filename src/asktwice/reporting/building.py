"""Running the report's notebook, and turning it into a page."""

import re
import tempfile
from collections.abc import Mapping
from os import PathLike
from pathlib import Path

from nbformat import NotebookNode

from asktwice.errors import InputError
from asktwice.execution import execute
from asktwice.loading import Paths, as_paths
from asktwice.pages import cells_html, page
from asktwice.tables import write_atomically

FILES = ("summary.csv", "tests.csv", "triplet_fit.csv", "coherence.csv", "report.html")
_FEWEST_DRAWS = 20


def report(
    inputs: Paths,
    out: str | PathLike[str],
    *,
    columns: Mapping[str, str] | None = None,
    agent: str | None = None,
    scale: tuple[float, float] | None = None,
    draws: int = 200,
    seed: int = 0,
) -> Path:
    """Analyse runs, files and exports beside the papers' people, and return the path of `report.html`.

    `columns`, `agent` and `scale` say how to read files (docs/files.md). `draws` is the number of bootstrap
    refits of Study 2. An earlier report in `out` is replaced only once this one is complete.
    """
    folder, paths = Path(out), as_paths(inputs)
    if draws < _FEWEST_DRAWS or seed < 0:
        raise InputError(
            f"draws must be at least {_FEWEST_DRAWS}, and seed at least 0; got {draws} and {seed}."
        )
    if folder.is_file():
        raise InputError(f"{folder} is a file. Give --out a folder.")
    if clash := [path for path in paths if path.resolve() in {(folder / name).resolve() for name in FILES}]:
        raise InputError(f"{clash[0]} would be overwritten by the report. Give --out another folder.")
    with tempfile.TemporaryDirectory() as scratch:
        parameters = {
            "inputs": [str(path) for path in paths],
            "columns": dict(columns or {}),
            "agent": agent,
            "scale": list(scale) if scale else None,
            "out": scratch,
            "draws": draws,
            "seed": seed,
        }
        notebook = execute(Path(__file__).with_name("report.ipynb"), parameters)
        Path(scratch, "report.html").write_text(_page(notebook), encoding="utf-8")
        for name in FILES:
            write_atomically(folder / name, Path(scratch, name).read_bytes())
    return folder / "report.html"


def _page(notebook: NotebookNode) -> str:
    """The notebook without its code, and without the sections that had nothing to show."""
    sections: list[list[NotebookNode]] = []
    for cell in notebook.cells:
        if cell.cell_type == "markdown":
            sections.append([cell])
        else:  # Warnings on stderr name paths of this machine, and are no result.
            cell.outputs = [output for output in cell.outputs if output.output_type != "stream"]
            sections[-1].append(cell)
    shown = [
        cells_html(cells, code=False) for cells in sections if any(cell.get("outputs") for cell in cells)
    ]
    contents = [(f"section-{i}", re.findall(r"<h\d>(.*?)</h\d>", text)[0]) for i, text in enumerate(shown)]
    body = "\n".join(
        f'<div id="{anchor}">{text}</div>' for (anchor, _), text in zip(contents, shown, strict=True)
    )
    return page("asktwice report", contents, body)
