"""Helpers for tables with a row for each choice or rating: raters, repeated trials, and how a choice is written."""

import itertools
import re
from collections.abc import Hashable, Mapping, Sequence, Set

import pandas as pd

from asktwice.data.names import concept_key
from asktwice.data.responses import PEOPLE
from asktwice.data.spreadsheet.columns import CONDITION, Columns
from asktwice.data.spreadsheet.labels import concept_names, label_key
from asktwice.data.spreadsheet.sheet import header_key, listing, quoted, rows_named
from asktwice.data.spreadsheet.values import each, first_row, is_missing, is_word
from asktwice.errors import InputError, option
from asktwice.tasks.layouts.levels import with_levels
from asktwice.tasks.layouts.respondents import who_answered

_ORDINALS = ("first", "second", "third")
_CHOICE_WORD = re.compile("cho[io]|answer|resp|select|pick|win|odd", re.IGNORECASE)


def raters(source: Columns, who: pd.DataFrame) -> pd.Series:
    """Each row's rater: the person, or the model's run."""
    runs = source.take("repetition")
    return who["respondent"].where(who["agent"] == PEOPLE, "1" if runs is None else each(runs, label_key))


def checked_replies(source: Columns, replies: pd.DataFrame, shown: Sequence[str], what: str) -> pd.DataFrame:
    """A table of replies with its `rater`, once repeated trials and missing values are refused or noted.

    `shown` are the columns that define a trial, and `what` is the word for its `value`.
    """
    rater = raters(source, replies)
    _check_repeats(source, replies[[*shown, "respondent", "group"]])
    if (missing := replies["value"].isna()).all():
        raise InputError(f"{source.sheet.place}: no row has a {what} that can be read. Check the export.")
    if missing.any():
        source.note(
            f"{missing.sum():,} row(s) have no {what} that can be read, and count as missing.",
            rows_named(replies.index[missing]),
        )
    return replies.assign(rater=rater)


def different_concepts(
    source: Columns, who: pd.DataFrame, *columns: pd.Series
) -> tuple[pd.DataFrame, list[pd.Series]]:
    """Drop the rows that show a concept twice, and return `who` and the concept columns in one spelling.

    Such a row is a catch trial or an accident of sampling.
    """
    keys = [each(column, concept_key) for column in columns]
    twice = pd.Series(False, who.index)
    # A cell of dashes has the same key as an empty cell, so test the cell itself.
    filled = [key.where(column != "") for key, column in zip(keys, columns, strict=True)]
    for one, other in itertools.combinations(filled, 2):
        twice |= one == other
    if twice.all():
        raise InputError(
            f"{source.sheet.place}: every row has a concept twice under {listing(str(one.name) for one in columns)}. "
            f"Name the columns of the concepts that were shown, with {option('columns', {'ROLE': 'NAME'})}."
        )
    if twice.any():
        source.note(
            f"{twice.sum():,} row(s) show a concept twice, and were left out.", rows_named(who.index[twice])
        )
        source.keep_rows(~twice)
    return with_levels(source, who[~twice], *keys), concept_names(
        source, *(column[~twice] for column in columns)
    )


def refuse_codes(
    source: Columns, shown: Mapping[str, pd.Series], choice: str, offered: Sequence[str]
) -> None:
    """Refuse a table where some concept columns hold names and others numeric codes, and point to the codes' names.

    `shown` has the column of each role, `offered` are the roles that can be chosen, and `choice` is the choice's role.
    """
    coded = {role: column for role, column in shown.items() if all(map(str.isdecimal, column.unique()))}
    if len(coded) in (0, len(shown)):
        return
    taken = {column.name for column in shown.values()}
    named = {}
    for role, codes in coded.items():
        fitting = [
            column
            for name, column in source.sheet.table.items()
            if name not in taken
            and codes.nunique() == column.nunique() == column.groupby(codes).nunique().sum()
            and all(map(is_word, column.unique()))
        ]
        if fitting:
            usual = set(map(header_key, source.usual[role]))
            named[role] = max(fitting, key=lambda column: header_key(str(column.name)) in usual)
            taken.add(named[role].name)
    if named:
        mapping = {role: str(column.name) for role, column in named.items()}
        mapping |= _better_choices(source, [named.get(role, shown[role]) for role in offered], choice, taken)
        raise InputError(
            f"{source.sheet.place}: {listing(str(coded[role].name) for role in named)} holds numbers where the other "
            f"concepts have names. To read the names, pass {source.advice(mapping)}."
        )


def choices(source: Columns, role: str, written: pd.Series | None, options: Sequence[pd.Series]) -> pd.Series:
    """Each choice as the option's name, from its name or, if the whole column gives those, its position."""
    if written is None:
        better = _better_choices(source, options, role)
        raise InputError(f"{source.lacks(role)}{_pointing_to(source, better)}")
    places = _places(written, options)
    blank = _is_blank(written) & (places == 0)
    words = _position_words(len(options))
    positions = each(written, lambda cell: words.get(header_key(concept_key(cell)), 0), int)
    if not ((places > 0) | blank).all() and (positions > 0).sum() > (places > 0).sum():
        places = positions
        source.note("its choices were read as positions: 1, A or left is the first option.")
    if row := first_row((places == 0) & ~blank):
        way_out = "Correct it or leave the cell empty."
        if (places > 0).mean() < 0.75 and (better := _better_choices(source, options, role, {written.name})):
            way_out = _pointing_to(source, better).strip()
        elif concept_key(written[row]) == "0":
            way_out = (
                "In every row, write the concept's name, or its position from 1 for the first option to "
                f"{len(options)}."
            )
        elif is_word(written[row]):
            way_out += (
                f" If these are a model's raw replies, pass {source.advice({'reply': str(written.name)})}."
            )
        names = " nor ".join(quoted(shown[row]) for shown in options)
        raise source.sheet.error(row, f"the choice {quoted(written[row])} is neither {names}. {way_out}")
    chosen = pd.Series(None, written.index, object)
    for place, shown in enumerate(options, start=1):
        chosen = chosen.mask(places == place, shown)
    return chosen


def _is_blank(written: pd.Series) -> pd.Series:
    return each(written, lambda cell: is_missing(cell) or cell.lower() == "n/a", bool)


def _places(written: pd.Series, options: Sequence[pd.Series]) -> pd.Series:
    """The position, from 1, of the option that each cell names, or 0."""
    keys = each(written, concept_key)
    places = pd.Series(0, written.index)
    for place, shown in enumerate(options, start=1):
        places = places.mask(keys == each(shown, concept_key), place)
    return places


def _better_choices(
    source: Columns, options: Sequence[pd.Series], role: str, taken: Set[Hashable] = frozenset()
) -> dict[str, str]:
    """Suggest a column for the choices, as {role: column}: the one that most often names an option of its row."""
    loser = source.find("loser")
    taken = {*taken, *(column.name for column in options), None if loser is None else loser.name}
    shares = {}
    for name, column in source.sheet.table.items():
        if name not in taken and (given := ~_is_blank(column)).mean() > 0.5:
            shares[str(name)] = (_places(column, options) > 0)[given].mean()
    best = max(shares, key=lambda name: (shares[name], bool(_CHOICE_WORD.search(name))), default="")
    if shares.get(best, 0) <= 0.5 or source.used.get(role) == best:
        return {}
    return {role if shares[best] == 1 else "reply": best}


def _pointing_to(source: Columns, mapping: dict[str, str]) -> str:
    if not mapping:
        return ""
    return f" {listing(mapping.values())} names the options: if it holds the choices, pass {source.advice(mapping)}."


def _position_words(count: int) -> dict[str, int]:
    words = {"left": 1, "right": count}
    if count == 3:
        words |= dict.fromkeys(("middle", "centre", "center"), 2)
    for place, letter, ordinal in zip(range(1, count + 1), "abc", _ORDINALS, strict=False):
        words |= dict.fromkeys((str(place), letter, ordinal, f"option{place}", f"option{letter}"), place)
    return words


def _check_repeats(source: Columns, trials: pd.DataFrame) -> None:
    """Designs sampled with replacement repeat trials, so a repeat is an error only if its number repeats."""
    asked = [column for _, column in trials.drop(columns=["respondent", "group"]).items()]
    columns = {"run": source.find("repetition"), "trial": source.take("trial")}
    numbers = {name: each(one, label_key) for name, one in columns.items() if one is not None}
    trials = trials.assign(**numbers)
    repeated = trials.duplicated()
    if numbers and (row := first_row(repeated)):
        raise source.sheet.error(
            row,
            f"the same trial is in row {first_row((trials == trials.loc[row]).all(axis=1))}, with the same "
            f"respondent and {' and '.join(numbers)} number. "
            + " ".join(
                [*who_answered(source, *asked), "Delete one, or number them apart in a column `trial`."]
            ),
        )
    if repeated.any():
        source.note(
            f"{repeated.sum():,} row(s) repeat a trial of the same respondent. They were kept as further "
            "judgements. Delete them if they are copies or, if a column tells them apart, name it with "
            + " ".join([f"{source.advice({CONDITION: 'NAME'})}.", *who_answered(source, *asked)]),
            rows_named(trials.index[repeated]),
        )
