"""Asking for the respondents' column. Without it, many people look like one model that was asked again and again."""

import re

import pandas as pd

from asktwice.data.spreadsheet.columns import Columns
from asktwice.data.spreadsheet.sheet import quoted, words_of
from asktwice.errors import option

_OF_RESPONDENTS = re.compile(
    r"(?:\w+ )?(?:person|people|part|subj|user|worker|rater|resp|sess)\w*(?: \w+)?|u?u?id|who"
)


def who_answered(source: Columns, *asked: pd.Series) -> list[str]:
    """Advice to name the respondents' column, as a list of one sentence. It is empty if the table has that column.

    The columns `asked` identify a question. The advice suggests a column whose heading resembles a respondent's id,
    provided that no question comes twice under one of its values.
    """
    if source.has_any("participant", "respondent", "model"):
        return []
    likely = (
        str(name)
        for name, column in source.sheet.table.items()
        if name not in source.used.values()
        and _OF_RESPONDENTS.fullmatch(words_of(str(name)))
        and not (asked and pd.concat([column[asked[0].index], *asked], axis=1).duplicated().any())
    )
    name = next(likely, "")
    person, model = (
        source.advice({role: name}) if name else option("columns", {role: "NAME"})
        for role in ("participant", "model")
    )
    return [
        f"No column is known to say who answered. If {quoted(name) if name else 'one'} does, pass {person} for people, "
        f"or {model} for models."
    ]
