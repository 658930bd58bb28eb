"""A table of trials that asktwice wrote, such as a report's trials.csv, when it comes back as a user's file."""

import pandas as pd

from asktwice.data.conditions import RESERVED, samples
from asktwice.data.spreadsheet.columns import Columns

_SIGNS = {"respondent", "agent", "group", "fingerprint", "response"}


def is_own(source: Columns) -> bool:
    """Whether a table has the columns that only asktwice writes together."""
    return set(source.sheet.table.columns) >= _SIGNS and source.sheet.table.columns.is_unique


def own_conditions(source: Columns) -> list[str]:
    """The columns that are conditions, recognised by the "name=level" in the names of the groups."""
    table = source.sheet.table
    first = table.drop_duplicates("group")
    return [
        name
        for name in table.columns
        if name not in RESERVED
        and any(
            f"{name}={level}" in group
            for level, group in zip(first[name], first["group"], strict=True)
            if level
        )
    ]


def own_samples(source: Columns) -> pd.Series:
    """Each row's group without its levels of the conditions."""
    return samples(source.sheet.table, own_conditions(source)).astype(object)
