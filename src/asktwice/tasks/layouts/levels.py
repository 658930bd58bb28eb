"""The levels of conditions in a file. In judgements of concepts, each level's rows become a respondent of their own."""

from collections.abc import Iterator

import pandas as pd

from asktwice.data.conditions import CALLED_A_CONDITION, MOST_LEVELS, under_conditions
from asktwice.data.spreadsheet.columns import CONDITION, Columns, names_in
from asktwice.data.spreadsheet.labels import labels
from asktwice.data.spreadsheet.sheet import quoted
from asktwice.data.spreadsheet.values import each, is_missing
from asktwice.errors import option


def take_levels(source: Columns, column: pd.Series, name: str, rows: pd.Index) -> pd.Series:
    """Use a column as the condition `name`. Gives its level in each of these rows, and "" where a cell is empty."""
    stated = column[~each(column, is_missing, bool)]
    levels = labels(source, stated, CONDITION).reindex(rows, fill_value="")
    source.used[f"{CONDITION} {name}"] = str(column.name)
    return levels


def with_levels(source: Columns, who: pd.DataFrame, *asked: pd.Series) -> pd.DataFrame:
    """`who`, with the levels of any conditions added to each `group`. The columns `asked` identify a question."""
    if CONDITION in source.mapping:
        named = (source.sheet.column(name) for name in names_in(source.mapping[CONDITION]))
        columns = [column for column in named if column is not None]
    else:
        columns = list(_evident(source, who["group"], [column[who.index] for column in asked]))
    levels = {}
    for column in columns:
        heading = str(column.name)
        name = called[1] if (called := CALLED_A_CONDITION.fullmatch(heading)) and called[1] else heading
        levels[name] = take_levels(source, column, name, who.index)
    return who.assign(group=under_conditions(who[["group"]].assign(**levels), list(levels))["group"])


def _evident(source: Columns, groups: pd.Series, asked: list[pd.Series]) -> Iterator[pd.Series]:
    """The columns named like a condition whose levels share questions.

    If the levels share none, they may only be kinds of stimulus, such as related and unrelated pairs, so they are
    pooled.
    """
    for name, whole in source.sheet.table.items():
        if not CALLED_A_CONDITION.fullmatch(heading := str(name)) or heading in source.used.values():
            continue
        column = whole[groups.index]
        if not 1 < column.groupby(groups).nunique().max() <= MOST_LEVELS:
            continue
        several = column.groupby(groups).transform("nunique") > 1
        if column[several].groupby([groups, *asked]).nunique().median() > 1:
            source.note(
                f"the levels of {quoted(heading)} share questions, so each is a respondent of its own. To pool them, "
                f"pass {option('columns', {CONDITION: ''})}."
            )
            yield column
        else:
            advice = source.advice({CONDITION: heading})
            source.note(f"the levels of {quoted(heading)} were pooled. To compare them, pass {advice}.")
