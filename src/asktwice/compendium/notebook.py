"""What the compendium's notebooks use to show a result, and to save it under `data/processed` or `figures`."""

from functools import cache
from typing import Any

from IPython import get_ipython

from asktwice.compendium.parameters import Guard
from asktwice.display import saving
from asktwice.display.saving import save_figure, save_table, saved_table, write_figure, write_table
from asktwice.display.showing import say, show

__all__ = [
    "begin",
    "save_figure",
    "save_table",
    "saved_table",
    "say",
    "show",
    "write_figure",
    "write_table",
]


def begin(notebook: str) -> None:
    """Show progress under slow cells, and save results under `build/changed/` if a parameter is changed.

    `notebook` is the file's name without its extension. Outside Jupyter this does nothing.
    """
    if shell := get_ipython():
        shell.extension_manager.load_extension("asktwice.compendium.progress")
        _guard(shell, notebook).check_again()


@cache  # A cell may be run many times, and the kernel needs one guard.
def _guard(shell: Any, notebook: str) -> Guard:
    guard = Guard(notebook, shell.user_ns)
    shell.events.register("post_run_cell", guard.check)
    saving.before_writing.append(guard.check)  # One cell may both set a parameter and save a result.
    return guard
