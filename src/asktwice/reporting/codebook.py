"""`codebook.md`: what each file of a report holds, and what each column means."""

import tomllib
from collections.abc import Callable, Collection, Mapping
from pathlib import Path

import pandas as pd

from asktwice.reporting.markup import plain
from asktwice.reporting.wording import listed

OF_THE_INPUTS = "A condition, a factor or another column of the inputs, as it was given."


def codebook(tables: Mapping[str, pd.DataFrame], others: Collection[str], place: Callable[[str], str]) -> str:
    """The codebook of these tables and other files, each of which was written under the name that `place` gives.

    A column that means the same in every table is explained once, at the end.
    """
    known = tomllib.loads(Path(__file__).with_name("codebook.toml").read_text(encoding="utf-8"))
    shared, filled = known["columns"], {name: table for name, table in tables.items() if len(table)}
    present = [name for name in known["files"] if any(other.startswith(name) for other in others)]
    blocks = [
        "# Codebook",
        known["opening"],
        _entries({place(name): known["files"][name] for name in present}),
    ]
    if empty := [f"`{place(name)}`" for name in tables if name not in filled]:
        blocks.append(
            f"These tables do not apply to this study, and have only their header: {listed(empty)}."
        )
    used: set[str] = set()
    for name, table in filled.items():
        entry = known["tables"][Path(name).stem]
        own = known["tables"].get(entry.get("like"), entry).get("columns", {})
        used |= set(table.columns) - set(own)
        meanings = {
            column: own.get(column, OF_THE_INPUTS)
            for column in table.columns
            if column in own or column not in shared
        }
        blocks += [f"## {place(name)}", entry["rows"], _entries(meanings)]
    blocks += [
        "## Columns of several tables",
        _entries({name: shared[name] for name in shared if name in used}),
    ]
    return "\n\n".join(filter(None, blocks)) + "\n"


def _entries(meanings: Mapping[str, str]) -> str:
    """A list with an entry for each meaning, under all the names that have it."""
    names: dict[str, list[str]] = {}
    for name, meaning in meanings.items():
        names.setdefault(meaning, []).append(f"**{plain(name)}**")
    return "\n".join(f"- {', '.join(some)}: {meaning}" for meaning, some in names.items())
