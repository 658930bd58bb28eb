"""Holding a report's codebook to the tables beside it."""

import re

import pandas as pd

from asktwice.reporting.codebook import OF_THE_INPUTS


def unexplained(folder, leave_out=()):
    """The columns that the codebook only calls the inputs' own. Every table with rows must be in it, whole."""
    parts = dict(
        part.split("\n", 1) for part in (folder / "codebook.md").read_text(encoding="utf-8").split("\n## ")
    )
    shared = parts["Columns of several tables"]
    for path in [*folder.glob("*.csv"), *folder.glob("tables/*.csv")]:
        if path.name not in leave_out and len(table := pd.read_csv(path)):
            text = parts[path.relative_to(folder).as_posix()] + shared
            assert [name for name in table if f"**{name}**" not in text] == [], path.name
    lines = [line for text in parts.values() for line in text.splitlines() if line.endswith(OF_THE_INPUTS)]
    return {name for line in lines for name in re.findall(r"\*\*(.*?)\*\*", line)}
