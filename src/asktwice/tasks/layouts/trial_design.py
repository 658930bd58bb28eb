"""The columns of a user's trials that have no fixed role: conditions, response times, and all that is carried along."""

import re

import pandas as pd

from asktwice.data.checks import MARK
from asktwice.data.conditions import CALLED_A_CONDITION, ITEM_SET, MOST_LEVELS, RESERVED
from asktwice.data.responses import ONE_WORD, OPEN, PEOPLE, RT
from asktwice.data.spreadsheet.columns import CONDITION, KEEP, Columns, name_key, names_in
from asktwice.data.spreadsheet.sheet import header_key, listing, quoted, rows_named
from asktwice.data.spreadsheet.values import any_numbers, each, is_word, typed
from asktwice.errors import InputError, option
from asktwice.tasks.layouts.levels import take_levels
from asktwice.tasks.layouts.own_trials import is_own, own_conditions
from asktwice.tasks.layouts.private_columns import identifies

_CELL = ["respondent", "setting", "item"]
CARRIED = " went into the trials unchanged."  # A report drops this note if it tests all those columns.
_PRACTICE = re.compile(r"(?i)practi[cs]e\W*\d*")
_OUTCOMES = ("answer", "reply", "response", "accuracy", "lenient", "trial", RT)


def set_aside_prompt_labels(source: Columns) -> None:
    """Do not take a column `prompt` as the items' text if it holds only a few labels, such as "plain" and "cot"."""
    column, items = source.sheet.column("prompt"), source.find("item")
    if column is None or items is None or source.is_mapped("prompt") or column.name == items.name:
        return
    levels = [cell for cell in column.unique() if cell]
    short = 0 < len(levels) <= MOST_LEVELS and all(
        len(cell.split()) <= 3 and "?" not in cell for cell in levels
    )
    if short and items.groupby(column).nunique().min() > 1:
        source.set_aside.add("prompt")


def read_conditions(source: Columns, trials: pd.DataFrame) -> pd.DataFrame:
    """A column for each condition, whether the user named it or it was detected. Levels are text, or "" if empty."""
    named = names_in(source.mapping.get(CONDITION, ""))
    columns = [column[trials.index] for name in named if (column := source.sheet.column(name)) is not None]
    if absent := [name for name in named if source.sheet.column(name) is None]:
        source.note(f"it has no column {listing(absent)} for a condition.")
    if source.mapping.get(CONDITION) != "":
        columns = _with_evident_conditions(source, trials, columns)
    conditions = pd.DataFrame(index=trials.index)
    for column in columns:
        heading = name = str(column.name)
        if (called := CALLED_A_CONDITION.fullmatch(heading)) and called[1]:
            free = called[1].lower() not in RESERVED and source.sheet.column(called[1]) is None
            name = called[1] if free or called[1] == "prompt" else heading
        if name.lower() in RESERVED:
            raise InputError(
                f"{source.sheet.place}: a condition cannot be called {quoted(name)}, which is a column of the trials. "
                "Rename the column."
            )
        conditions[name] = take_levels(source, column, name, trials.index)
    return conditions


def _with_evident_conditions(
    source: Columns, trials: pd.DataFrame, named: list[pd.Series]
) -> list[pd.Series]:
    """The `named` conditions or, if there are none, the columns that are evidently conditions.

    A column qualifies in two ways. It may have a name such as `condition_prompt`, and the same items under several
    levels. Or each respondent may have each item equally often under each level. A column of that second kind might
    just number the repetitions, so it must also distinguish rows that share a `repetition` or, without that column,
    have words for levels. Otherwise it only gets a note.
    """
    roles = {column.name for role in _OUTCOMES if (column := source.find(role)) is not None}
    crossed = [
        column
        for column in _unused(source, trials.index)
        if column.name not in {*roles, *(one.name for one in named)}
        and 1 < column.nunique() <= MOST_LEVELS
        and column.groupby(trials["item"]).nunique().median() > 1
    ]
    found = list(named)
    if not named:
        if is_own(source):
            found = [source.sheet.table[name][trials.index] for name in own_conditions(source)]
        if _is_the_setting(source, trials):
            found.append(source.sheet.table[source.used["setting"]][trials.index])
        known = {column.name for column in found}
        for one in crossed:
            if CALLED_A_CONDITION.fullmatch(str(one.name)) and one.name not in known:
                found.append(one)
                _note_the_split(
                    source, f"{quoted(str(one.name))} is named as a condition and its levels share items"
                )
    cells = trials.groupby(_CELL, sort=False).ngroup()
    repetition = source.find("repetition")

    def tells_apart(column: pd.Series, *keys: pd.Series) -> bool:
        before = [cells, *keys, *found]
        return trials.groupby([*before, column]).ngroups > trials.groupby(before).ngroups

    for column in crossed:
        if not (tells_apart(column) and _is_balanced(column, cells, trials["respondent"])):
            continue
        name = str(column.name)
        if repetition is None:
            stems = {re.sub(r"[\W\d_]+", "", level) for level in column.unique() if level}
            evident = len(stems) > 1
        else:
            evident = tells_apart(column, repetition[trials.index])
        if evident and not named:
            found.append(column)
            _note_the_split(source, f"every item comes under each level of {quoted(name)}")
        else:
            source.note(
                f"{quoted(name)} differs between an item's rows, which were taken as its repetitions. If it is a "
                f"condition, pass {source.advice({CONDITION: [*(str(one.name) for one in found), name]})}."
            )
    return found


def _note_the_split(source: Columns, why: str) -> None:
    source.note(
        f"{why}, so that was taken as a condition, and each level is a group of its own. To pool the levels, pass "
        f"{option('columns', {CONDITION: ''})} or list the columns that are conditions in it."
    )


def _is_the_setting(source: Columns, trials: pd.DataFrame) -> bool:
    """Whether a column `condition` serves as the setting, with levels other than the paper's."""
    unasked = header_key(source.used.get("setting", "")) == CONDITION and not source.is_mapped("setting")
    return unasked and not trials["setting"].isin((OPEN, ONE_WORD)).any()


def _is_balanced(column: pd.Series, cells: pd.Series, respondents: pd.Series) -> bool:
    """Whether nearly every item comes equally often under each level that its respondent has."""
    counts = column.groupby([cells, column]).size().groupby(level=0).agg(["min", "max", "size"])
    levels = column.groupby(respondents).transform("nunique").groupby(cells).first()
    even = (counts["size"] == levels) & (counts["min"] == counts["max"])
    return bool(even[levels > 1].mean() >= 0.8)


def carried_columns(source: Columns, trials: pd.DataFrame) -> pd.DataFrame:
    """Response times, and every column that has no role. Whatever could identify a participant stays behind."""
    carried = {RT: times} if (times := _response_times(source, trials.index)) is not None else {}
    people = trials[trials["agent"] == PEOPLE]
    written = source.used.get("participant", source.used.get("respondent"))
    ids = people["respondent"] if written is None else source.sheet.table[written][people.index]
    names, private = [], []
    for column in _unused(source, trials.index):
        name = str(column.name)
        if is_own(source) and name in RESERVED:
            carried |= {name: column.astype(str)} if name == "item_id" else {}
        elif len(people) and identifies(column, ids, people["item"]) and not source.lister(KEEP)(name):
            private.append(name)
        elif header_key(name) != "stability" and (column != "").any():
            names.append(f"{name} (yours)" if name in {*RESERVED, "prompt", *trials} else name)
            carried[names[-1]] = typed(column)
            source.carried.append(name)
            if practice := each(column, _PRACTICE.fullmatch, bool).sum():
                source.note(
                    f"the {practice:,} row(s) marked as practice under {quoted(name)} count as trials."
                )
    if private:
        source.note(
            f"{listing(private)} may identify participants, and was left out. To carry it through, pass "
            f"{source.advice({KEEP: private})}."
        )
    if names := [name for name in names if name != ITEM_SET]:
        source.note(
            f"{listing(names)}{CARRIED} Such a column is tested where it is named in "
            f"{option('factors')} or {option('columns', {CONDITION: 'NAME'})}."
        )
    return pd.DataFrame(carried, trials.index)


def _response_times(source: Columns, rows: pd.Index) -> pd.Series | None:
    """The times as numbers. A column that is mostly text is carried like any other."""
    if (column := source.find(RT)) is None:
        return None
    words = each(column[rows], is_word, bool)
    if words.mean() > 0.5:
        return None
    if words.any():
        source.note(
            f"{words.sum():,} response time(s) are not numbers, and are missing.", rows_named(rows[words])
        )
    return pd.Series(any_numbers(source.need(RT)[rows].to_frame())[:, 0], rows)


def _unused(source: Columns, rows: pd.Index) -> list[pd.Series]:
    """The columns that no role has taken. One whose name came before is numbered."""
    taken = {"", "unnamed0", *map(name_key, source.used.values())}
    for role in ("answer", "reply", "accuracy", "repetition", MARK):
        if (column := source.find(role)) is not None:
            taken.add(name_key(str(column.name)))
    again = source.sheet.table.columns.duplicated()
    return [
        column[rows].rename(f"{name} {n + 1}" if again[n] else str(name))
        for n, (name, column) in enumerate(source.sheet.table.items())
        if name_key(str(name)) not in taken
    ]
