"""Conditions: the circumstances under which one respondent can answer the same item, such as reasoning on or off.

Each condition is a column of the trials, and `Responses.conditions` names those columns. A `group` is a model or a
sample of people under one level of each, as in "SmolLM3-3B (reasoning=on)", so that no rate and no stability mixes
two levels. The `respondent` keeps its name, which is what lets a test compare the levels within it.
"""

import re
from collections.abc import Mapping, Sequence

import pandas as pd

from asktwice.data.checks import MARK
from asktwice.data.names import fold, tidy_label
from asktwice.data.options import OPTIONS
from asktwice.data.responses import RT, TRIAL_COLUMNS

ITEM_SET = "item_set"  # Items that are versions of one another share its value.
PARAPHRASE = "paraphrase"  # The condition whose levels are wordings of one question.
MOST_LEVELS = 12  # A column with more values is a measurement or an id.
# Headings that mark a condition. The regex group captures its name, as in `condition_prompt`.
CALLED_A_CONDITION = re.compile(rf"condition(?:[ _.:-]*\d+|[ _.:-]+(\D.*))?|{PARAPHRASE}", re.IGNORECASE)
# The names that tables of replies and of trials use themselves.
RESERVED = {
    *TRIAL_COLUMNS, OPTIONS, RT, MARK, "stability", "model", "item_id", "read_by",
    "wording", "rater", "status", "value", "self",
}  # fmt: skip


def levels_of(column: pd.Series) -> pd.Series:
    """A column as text labels. Spellings that differ only in case or spacing are one level, and a blank is missing."""
    first: dict[str, str] = {}
    texts = {value: tidy_label(str(value)) for value in column.dropna().unique()}
    labels = {
        value: first.setdefault(fold(text), text) for value, text in texts.items() if text not in ("", "NA")
    }
    return column.map(labels).astype(str)


def labelled(name: str, levels: Mapping[str, object]) -> str:
    """A name followed by its non-empty levels, as in "SmolLM3-3B (reasoning=on)"."""
    stated = [f"{key}={level}" for key, level in sorted(levels.items()) if isinstance(level, str) and level]
    return f"{name} ({', '.join(stated)})" if stated else name


def without_levels(name: str) -> str:
    """The model or the sample of people in a name such as "SmolLM3-3B (reasoning=on)"."""
    return re.sub(r" \([^()=,]+=[^()]+\)", "", name)


def apart_from_wording(name: str) -> tuple[str, str]:
    """Split a `labelled` name into the name without its paraphrase, and that paraphrase or ""."""
    if not (found := re.search(rf"(?i)(?:(?<=\()|, ){PARAPHRASE}=([^()]*?)(?=, [^,=()]+=|\))", name)):
        return name, ""
    rest = name[: found.start()] + name[found.end() :]
    return rest.replace("(, ", "(").replace(" ()", ""), found[1]


def under_conditions(trials: pd.DataFrame, conditions: Sequence[str]) -> pd.DataFrame:
    """The trials with each `group` named after its levels of these columns."""
    if not conditions:
        return trials
    suffixes = _suffixes(trials, conditions)
    return trials.assign(group=(trials["group"].astype(object) + suffixes).astype(str))


def samples(trials: pd.DataFrame, conditions: Sequence[str]) -> pd.Series:
    """Each trial's `group` without its levels: the model, or the sample of people under all conditions."""
    pairs = zip(trials["group"], _suffixes(trials, conditions), strict=True)
    return pd.Series([group.removesuffix(suffix) for group, suffix in pairs], trials.index, str)


def _suffixes(trials: pd.DataFrame, conditions: Sequence[str]) -> pd.Series:
    if not (names := [name for name in conditions if name in trials]):
        return pd.Series("", trials.index, object)
    rows = list(trials[names].fillna("").itertuples(index=False, name=None))
    suffixes = {row: labelled("", dict(zip(names, row, strict=True))) for row in set(rows)}
    return pd.Series([suffixes[row] for row in rows], trials.index, object)
