"""Which columns of a user's table could tell who a participant is, and so must not reach a report."""

import re

import numpy as np
import pandas as pd

from asktwice.data.spreadsheet.columns import USUAL_NAMES
from asktwice.data.spreadsheet.sheet import header_key, words_of
from asktwice.data.spreadsheet.values import any_numbers, number

_OF_RESPONDENTS = set(map(header_key, USUAL_NAMES["respondent"]))
_PERSONAL_HEADING = re.compile(
    r"(?:participant|subject|subj|worker|user|person|respondent|session|assignment|submission|response|student|sona)"
    r" ?(?:id|code|name|number|nr)|(?:first|last|full|sur|family) ?name|name|initials|"
    r".*\b(?:prolific|mturk|e ?mail|ip|ip ?address|phone|latitude|longitude|birth\w*|dob|postcode|zip)\b.*"
)
# A Prolific id, an email address or an IP address.
_PERSONAL_CELL = re.compile(
    r"(?<![0-9a-f])[0-9a-f]{24}(?![0-9a-f])|\w@\w[\w-]*\.\w|^\d{1,3}(?:\.\d{1,3}){3}$"
)
_LONG_ID = 6  # No cell holds so many of an id's characters by chance.
_FEWEST_PEOPLE = 6  # Among fewer, a condition can have a level for each.


def identifies(column: pd.Series, ids: pd.Series, items: pd.Series) -> bool:
    """Whether a column could identify a participant: by its heading, by holding an id, or by being unique to each.

    `ids` and `items` are the participant's id as written and the item, for the rows that people gave.
    """
    name = str(column.name)
    if header_key(name) in _OF_RESPONDENTS:
        return True
    column = column[ids.index]
    pairs = pd.DataFrame({"id": ids, "cell": column})[column != ""].drop_duplicates()
    people, cells = pairs["id"].nunique(), pairs["cell"].unique()
    of_items = len(cells) > 1 and items.nunique() < len(items) and column.groupby(items).nunique().max() == 1
    if pairs.empty or (of_items and people < len(pairs)):
        return False
    if _PERSONAL_HEADING.fullmatch(words_of(name)):
        return True
    numeric = np.isfinite(any_numbers(pd.DataFrame(cells, dtype=object))).all()
    if numeric and len(cells) > people:
        return False  # A measure of each trial.
    if any(map(_PERSONAL_CELL.search, cells)):
        return True
    lowered = [(one.casefold(), cell.casefold()) for one, cell in pairs.to_numpy()]
    if any(len(one) >= _LONG_ID and one in cell for one, cell in lowered):
        return True
    if all(f" {words_of(one)} " in f" {words_of(cell)} " for one, cell in lowered):
        return people > 1 or number(lowered[0][0]) is None
    is_measure = numeric and all(len(cell) < _LONG_ID or "." in cell for cell in cells)
    return _FEWEST_PEOPLE <= people == len(pairs) == len(cells) and not is_measure
