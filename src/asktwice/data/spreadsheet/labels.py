"""One spelling for each name in a table. Case and spacing are forgiven; any other near miss is reported."""

import difflib
import re
from collections.abc import Callable

import numpy as np
import pandas as pd

from asktwice.data.names import concept_key, fold, paper_concept, tidy_label, without_joiners
from asktwice.data.spreadsheet.columns import KEEP, Columns
from asktwice.data.spreadsheet.sheet import listing, quoted
from asktwice.data.spreadsheet.values import number, required

_LOST = re.compile(r"#(REF!|N/A|VALUE!|NAME\?|DIV/0!|NUM!|NULL!)|NA|NaN|<NA>|\d([.,]\d+)?E\+(1[1-9]|[2-9]\d)")
_LONG_LIST = 100  # Among more names, some are a letter apart by chance.


def label_key(name: str) -> str:
    """A normalised name that ignores case and spacing, and the ".0" that a spreadsheet adds to an id such as 12."""
    return tidy_label(fold(name))


def labels(source: Columns, column: pd.Series, what: str, private: bool = False) -> pd.Series:
    """A column of names, none empty, each in its commonest spelling. No note quotes `private` names."""
    return _unify(source, [column], what, label_key, private)[0]


def feature_names(source: Columns, column: pd.Series) -> pd.Series:
    """A column of features. They are free phrases, in which "heat-resistant" is "heat resistant"."""
    return _unify(source, [column], "feature", without_joiners, private=False)[0]


def concept_names(source: Columns, *columns: pd.Series) -> list[pd.Series]:
    """Columns of concepts in one spelling throughout, which is the paper's for the paper's concepts."""
    return _unify(source, list(columns), "concept", concept_key, private=False)


def _unify(
    source: Columns, columns: list[pd.Series], what: str, key: Callable[[str], str], private: bool
) -> list[pd.Series]:
    for column in columns:
        required(source.sheet, column, what)
    codes, written = pd.factorize(np.concatenate([column.to_numpy(object) for column in columns]))
    rows = np.concatenate([column.index for column in columns])
    names = pd.DataFrame({"written": written, "key": list(map(key, written))}, dtype=object)
    names["count"] = np.bincount(codes, minlength=len(names))
    names["row"] = pd.Series(rows).groupby(codes).min()
    commonest = names.sort_values(["count", "row"], ascending=[False, True]).groupby("key", sort=False)
    kept = commonest.agg(written=("written", "first"), count=("count", "sum"), row=("row", "min"))
    _refuse_near_twins(source, kept, what)
    if what in {"concept", "setting", "respondent"} and not private:
        _report_typos(source, kept, what)
    spelling = {
        one: (what == "concept" and paper_concept(one)) or tidy_label(name)
        for one, name in kept["written"].items()
        if isinstance(one, str)
    }
    strays = names.loc[~names["written"].isin(kept["written"]), "written"]
    if len(strays):
        shown = "" if private else f": {listing(strays)}"
        source.note(f"{len(strays)} stray spelling(s) of a {what} were read as the commoner one{shown}.")
    unified = np.array([spelling[one] for one in names["key"]], dtype=object)[codes]
    parts = np.split(unified, np.cumsum([len(column) for column in columns])[:-1])
    return [pd.Series(part, one.index, object, one.name) for part, one in zip(parts, columns, strict=True)]


def _refuse_near_twins(source: Columns, names: pd.DataFrame, what: str) -> None:
    seen: dict[str, tuple[str, int]] = {}
    for key, name, row in zip(names.index, names["written"], names["row"], strict=True):
        if _LOST.fullmatch(name):
            raise source.sheet.error(
                row,
                f"the {what} is {name}, which programs write for a lost or rounded value. Write its name.",
            )
        twin, twin_row = seen.setdefault(without_joiners(key) if number(key) is None else key, (name, row))
        if twin != name:
            raise source.sheet.error(
                row,
                f"the {what} {quoted(name)} is spelt {quoted(twin)} in row {twin_row}. "
                "Use one spelling, or names that differ by more than punctuation.",
            )


def _report_typos(source: Columns, names: pd.DataFrame, what: str) -> None:
    """Note or refuse a rare name that closely resembles a common one. Two common names, like house and horse, pass.

    Among over 100 names some are alike by chance, so the rarest are only listed. A concept is refused only if it has at
    most a tenth of the usual number of rows, and no unrelated name is as rare.
    """
    usual, is_meant = names["count"].median(), source.lister(KEEP)
    common = list(names.index[names["count"] >= usual])
    rare = names[names["count"] <= usual / 2].sort_values("count")
    scarce = rare["count"] <= usual / 10
    if len(names) > _LONG_LIST:
        if scarce.any():
            source.note(
                f"{scarce.sum():,} {what}(s) have at most a tenth of the usual number of rows: "
                f"{listing(rare['written'][scarce])}."
            )
        return
    twins = {key: twin for key in rare.index if (twin := _close_to(key, common))}
    for key, twin in twins.items():
        name, count, row = (rare[field][key] for field in ("written", "count", "row"))
        if is_meant(name):
            continue
        doubt = f"{quoted(name)} ({count} in all) looks like {quoted(names['written'][twin])} ({names['count'][twin]})"
        if what == "concept" and scarce[key] and set(rare.index[scarce]) <= set(twins):
            raise source.sheet.error(
                row,
                f"the concept {doubt} spelt another way. Correct it or, if it is another concept, "
                f"pass {source.advice({KEEP: name})}.",
            )
        source.note(f"the {what} {doubt}, but was kept apart. Correct it if it is a slip.", f"row {row}")


def _close_to(key: str, common: list[str]) -> str:
    close = [] if paper_concept(key) else difflib.get_close_matches(key, common, 1, cutoff=0.8)
    return close[0] if close and re.findall(r"\d+", key) == re.findall(r"\d+", close[0]) else ""
