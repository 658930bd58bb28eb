"""Items with a column for each option. Only the column `options` is shown, so such a table is mostly refused."""

import re
from collections.abc import Mapping, Sequence

import pandas as pd

from asktwice.data.names import fold
from asktwice.data.options import OPTIONS
from asktwice.data.spreadsheet.sheet import Sheet, header_key, listing, quoted
from asktwice.data.spreadsheet.values import each, is_word
from asktwice.errors import InputError
from asktwice.tasks.parts.answer_keys import truth_of

_IN_A_PLACE = re.compile(r"(?:option|opt|choice|answer|alternative)([a-z]|\d)|([a-e]|left|right)")
_WRONG_ANSWER = re.compile(r"(?:(?:wrong|incorrect)(?:answer|option|choice)?|foil|distract[eo]r)\d?")


def option_columns(sheet: Sheet, taken: Sequence[object]) -> dict[str, pd.Series]:
    """The columns that hold one option each, by their label, such as the "b" of `option_b`."""
    if sheet.column(OPTIONS) is not None:
        return {}
    columns = {header_key(str(name)): column for name, column in sheet.table.items() if name not in taken}
    placed = {
        found[1] or found[2]: one for key, one in columns.items() if (found := _IN_A_PLACE.fullmatch(key))
    }
    wrong = {
        key: one
        for key, one in columns.items()
        if _WRONG_ANSWER.fullmatch(key) and each(one, is_word, bool).any()
    }
    return (placed if len(placed) > 1 else {}) | wrong


def refuse_unshown_options(
    sheet: Sheet, columns: Mapping[str, pd.Series], key: pd.Series, prompts: pd.Series, more: str
) -> None:
    """Stop unless the items can be asked and scored rightly without these columns. `more` ends the message."""
    if not columns or _are_needless(columns, key, prompts):
        return
    raise InputError(
        f"{sheet.place}: {listing(str(column.name) for column in columns.values())} seem(s) to hold the options for "
        f"the key under {quoted(str(key.name))}, and would not be shown. List each item's options in one column "
        f"`{OPTIONS}`, as in Gus|Tam, and write the right one out as its answer. {more}".strip()
    )


def _are_needless(columns: Mapping[str, pd.Series], key: pd.Series, prompts: pd.Series) -> bool:
    if all(map(truth_of, key)):  # Yes and no need no options, but 1 and 0 may be places.
        return not key.str.isdecimal().all() or all(
            one in columns and truth_of(columns[one].iloc[at]) == truth_of(one) for at, one in enumerate(key)
        )
    answers = set(map(fold, key))
    rows = zip(key, *columns.values(), strict=True)
    if all({fold(cell) for cell in row if cell} == answers for row in rows):
        return True  # Every item has the same options, which the key gives.
    return all(
        re.search(rf"(?i)\b{label}\W{{1,3}}{re.escape(cell)}", prompt)  # As in "(b) the cook".
        for label, column in columns.items()
        for cell, prompt in zip(column, prompts, strict=True)
        if cell
    )
