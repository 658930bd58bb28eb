"""The columns of a user's trials that have no fixed role: conditions, response times, and all that is carried along."""

import re

import pandas as pd

from asktwice.data.checks import MARK
from asktwice.data.conditions import RESERVED
from asktwice.data.responses import ONE_WORD, OPEN, RT
from asktwice.data.spreadsheet.columns import USUAL_NAMES, Columns
from asktwice.data.spreadsheet.labels import labels
from asktwice.data.spreadsheet.sheet import header_key, listing, quoted
from asktwice.data.spreadsheet.values import each, is_missing, number, typed
from asktwice.errors import InputError, option

_CELL = ["respondent", "setting", "item"]
_MOST_LEVELS = 12
_CALLED_A_CONDITION = re.compile(r"condition(?:[ _.:-]+(\D.*))?", re.IGNORECASE)
_OURS = {*RESERVED, "prompt"}


def read_conditions(source: Columns, trials: pd.DataFrame) -> pd.DataFrame:
    """A column for each condition: those that the user names, or else those that show themselves to be one.

    A column shows it by a name such as `condition` or `condition_prompt`, if its levels share items, or by telling
    apart rows that would otherwise be the same trial.
    """
    if (named := source.mapping.get("condition")) is not None:
        names = [named] if source.sheet.column(named) is not None else [n.strip() for n in named.split(",")]
        columns = [
            column for name in filter(None, names) if (column := source.sheet.column(name)) is not None
        ]
        if absent := [name for name in names if name and source.sheet.column(name) is None]:
            source.note(f"it has no column {quoted(absent[0])} for a condition.")
    else:
        columns = _evident_conditions(source, trials)
    conditions = pd.DataFrame(index=trials.index)
    for column in columns:
        heading = str(column.name)
        name = (called[1] if (called := _CALLED_A_CONDITION.fullmatch(heading)) else "") or heading
        if name in _OURS:
            raise InputError(
                f"{source.sheet.place}: a condition cannot be called {quoted(name)}. Rename the column."
            )
        stated = column[trials.index][~each(column[trials.index], is_missing, bool)]
        conditions[name] = labels(source, stated, "condition").reindex(trials.index, fill_value="")
        source.used[f"condition {name}"] = heading
    return conditions


def _evident_conditions(source: Columns, trials: pd.DataFrame) -> list[pd.Series]:
    free = [column[trials.index] for column in _unused(source)]
    as_setting = header_key(source.used.get("setting", "")) == "condition" and not source.is_mapped("setting")
    if as_setting and not trials["setting"].isin((OPEN, ONE_WORD)).any():
        return [source.need("setting")]
    crossed = [
        column
        for column in free
        if 1 < column.nunique() <= _MOST_LEVELS and column.groupby(trials["item"]).nunique().median() > 1
    ]
    found = [column for column in crossed if _CALLED_A_CONDITION.fullmatch(str(column.name))]
    repetition = source.find("repetition")
    keys = [trials[name] for name in _CELL] + ([] if repetition is None else [repetition[trials.index]])

    def distinct(columns: list[pd.Series]) -> int:
        return trials.groupby([*keys, *columns]).ngroups

    for column in crossed:
        if distinct([*found, column]) < 1.25 * distinct(found):  # A stray copy of a row makes no condition.
            continue
        name = str(column.name)
        if repetition is None:
            source.note(
                f"{quoted(name)} differs between an item's rows, which were taken as its repetitions. If it is a "
                f"condition, pass {option('columns', {'condition': name})}"
            )
        else:
            found.append(column)
            source.note(f"{quoted(name)} tells apart rows of the same trial, so it was taken as a condition.")
    return found


def carried_columns(source: Columns, rows: pd.Index) -> pd.DataFrame:
    """Response times, and every column that has no role. Further ids of participants stay behind."""
    carried = pd.DataFrame(index=rows)
    if (times := source.find(RT)) is not None and None not in set(each(times[rows], number)):
        carried[RT] = each(source.need(RT)[rows], number, float)
    private = {header_key(name) for name in USUAL_NAMES["respondent"]}
    names = []
    for column in _unused(source):
        name = str(column.name)
        if header_key(name) in private:
            source.note(f"{quoted(name)} may identify participants, and was left out.")
        elif header_key(name) != "stability":
            carried[f"{name} (yours)" if name in _OURS else name] = typed(column[rows])
            names.append(name)
    if names:
        source.note(
            f"{listing(names)} are carried through to trials.csv. To test any as factors, pass {option('factors')}."
        )
    return carried


def _unused(source: Columns) -> list[pd.Series]:
    taken = {"", *map(header_key, source.used.values())}
    for role in ("answer", "reply", "accuracy", "repetition", MARK):
        if (column := source.find(role)) is not None:
            taken.add(header_key(str(column.name)))
    table = source.sheet.table
    once = table.loc[:, ~table.columns.duplicated()]
    return [once[name] for name in once if header_key(str(name)) not in taken]
