"""Recognise the exports of other programs, so that the error can point to a recipe in docs/other-tools.md."""

import os
import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from asktwice.data.spreadsheet.reading import Table, place_of
from asktwice.data.spreadsheet.sheet import Sheet
from asktwice.errors import InputError

_SAMPLE_BYTES = 65_536


@dataclass(frozen=True)
class Tool:
    """A program whose exports need reshaping."""

    name: str
    export: str  # What its file is.
    signs: tuple[str, ...]  # Patterns that are all found in the file's start, or in its column names.
    is_a_table: bool = True  # If it is not a table at all, the error from parsing it would only confuse.

    def refusal(self, path: Table, cause: InputError | None) -> InputError:
        """The error for a file of this tool. `cause` is the error that stopped its reading, if any."""
        return InputError(
            f"{place_of(path)}: this is {self.export}. asktwice reads a table with a row for each reply. The recipe "
            f'under "{self.name}" in docs/other-tools.md makes one in a few lines.'
            + (f"\n{cause}" if cause and self.is_a_table else "")
        )


TOOLS = (
    Tool(
        "PCIbex",
        "a results file of PCIbex, with a row for each event",
        ("# Columns below this comment",),
        is_a_table=False,
    ),
    Tool(
        "Qualtrics",
        "an export of Qualtrics, with one row for each person",
        (r"\bStartDate\b", r"\bResponseI[dD]\b"),
    ),
    Tool(
        "PsychoPy",
        "a data file of PsychoPy, with a row for each screen",
        (r"\bpsychopyVersion\b|\.thisRepN\b",),
    ),
    Tool(
        "jsPsych",
        "the log of another jsPsych study, with a row for each screen",
        ("trial_type", "trial_index"),
    ),
    Tool(
        "inspect_ai",
        "a log of inspect_ai",
        (r'^PK.*_journal/start\.json|"eval":\s*\{.*"task_id"|^version status eval\b',),
        is_a_table=False,
    ),
    Tool("lm-eval", "a file of lm-eval's samples", (r"\bdoc_id\b", r"\bfiltered_resps\b")),
)


def written_by(path: Table, sheets: Sequence[Sheet] = ()) -> Tool | None:
    """The program that wrote a file, by the columns of its `sheets` or, where it has none, by its first bytes."""
    text = " ".join(str(name) for sheet in sheets for name in (*sheet.table.columns, *sheet.asides))
    if (
        not sheets
        and not isinstance(path, pd.DataFrame)
        and Path(path).is_file()
        and os.access(path, os.R_OK)
    ):
        with Path(path).open("rb") as file:
            text = file.read(_SAMPLE_BYTES).decode("latin-1")
    return next(
        (tool for tool in TOOLS if all(re.search(sign, text, re.DOTALL) for sign in tool.signs)), None
    )
