"""Running a notebook with papermill in this Python. An unknown parameter is an error, where papermill only warns."""

import logging
import sys
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import nbformat
import papermill
from jupyter_client.kernelspec import KernelSpecManager
from jupyter_client.manager import AsyncKernelManager
from papermill.exceptions import PapermillExecutionError

from asktwice import errors


class _OwnKernel(AsyncKernelManager):
    """The kernel `python3` of this interpreter, whatever kernels of that name the user has installed."""

    def __init__(self, **settings: Any) -> None:
        super().__init__(**settings, kernel_spec_manager=KernelSpecManager(kernel_dirs=[]))


def parameters_of(path: Path) -> dict[str, Any]:
    """The values in a notebook's parameters cell."""
    values: dict[str, Any] = {}
    for cell in nbformat.read(path, as_version=4).cells:
        if "parameters" in cell.metadata.get("tags", []):
            exec(cell.source, {}, values)  # It holds only literals.
    return values


def execute(
    path: Path, parameters: Mapping[str, Any], *, opening: str = "", closing: str = ""
) -> nbformat.NotebookNode:
    """The executed notebook, without times or paths in its metadata.

    `opening` and `closing` are code that runs before and after its cells, and is not kept.
    One of our own errors in a cell is raised again here, as itself.
    """
    notebook = nbformat.read(path, as_version=4)
    known = parameters_of(path)
    if unknown := sorted(set(parameters) - set(known)):
        raise errors.InputError(
            f"{path.name} has no parameter {unknown[0]!r}. It has: {', '.join(known) or 'none'}."
        )
    first, last = (
        nbformat.v4.new_code_cell(code, metadata={"tags": ["setup"]}) for code in (opening, closing)
    )
    notebook.cells = [first, *notebook.cells, last]
    logging.getLogger("papermill").setLevel(logging.ERROR)
    try:
        done = papermill.execute_notebook(
            notebook,
            None,
            parameters=dict(parameters),
            kernel_name="python3",
            kernel_manager_class=_OwnKernel,
            extra_arguments=["--log-level=CRITICAL"],
            progress_bar={"desc": path.stem, "leave": False} if sys.stderr.isatty() else False,
        )
    except PapermillExecutionError as failure:
        if not hasattr(errors, failure.ename):
            raise
        raise getattr(errors, failure.ename)(failure.evalue) from None
    return _tidy(done)


def _tidy(notebook: nbformat.NotebookNode) -> nbformat.NotebookNode:
    notebook.cells = [cell for cell in notebook.cells if "setup" not in cell.metadata.get("tags", [])]
    for cell in notebook.cells:
        cell.metadata = {"tags": tags} if (tags := cell.metadata.get("tags")) else {}
    for count, cell in enumerate((cell for cell in notebook.cells if cell.cell_type == "code"), 1):
        for counted in (cell, *(output for output in cell.outputs if "execution_count" in output)):
            counted.execution_count = count
    notebook.metadata = {
        "kernelspec": {"display_name": "Python 3", "language": "python", "name": "python3"},
        "language_info": {"name": "python"},
    }
    return notebook
