"""Which rows of a user's table are marked as attention checks or catch trials, in whatever column."""

import re
from collections.abc import Callable

import pandas as pd

from asktwice.data.checks import MARK
from asktwice.data.spreadsheet.columns import CONDITION, Columns
from asktwice.data.spreadsheet.sheet import quoted, rows_named, words_of
from asktwice.data.spreadsheet.values import TRUTH, each, number

_PHRASE = (
    r"(?:attention(?:al)?|attn|att|sanity|vigilance|quality) ?(?:check|trial|item|question)s?|"
    r"(?:catch|check) ?(?:trial|item|question)s?"
)
_WORD = r"check|catch|attention|attn"
# These patterns are for text as `words_of` gives it.
CHECK_LABEL = re.compile(
    rf"(?!.*\b(?:no|non|not|pass\w*|fail\w*)\b)(?:\w+ ){{0,2}}(?:{_PHRASE})(?: \w+){{0,2}}"
)
_ANNOUNCED = re.compile(rf"^(?:{_PHRASE})\b|\bthis is an? (?:{_PHRASE})\b")
_BARE_WORD = re.compile(rf"(?:{_WORD})(?: \w)*")
_NUMBERED_WORD = re.compile(rf"(?:{_WORD}) \d+(?: \w)*")
_FLAG = re.compile(rf"(?:is )?(?:{_PHRASE}|catch)|is (?:{_WORD})")
# A column holds kinds of trial if its heading says so, or one of its cells is such a kind.
_ABOUT_TRIALS = re.compile(rf"trial|sampl|{_WORD}")
_KIND_OF_TRIAL = re.compile(
    r"test|filler|practice|critical|target|main|exp|experiment(?:al)?|normal|regular|trial"
)
_ABOUT_CONDITIONS = re.compile("cond|phase|block")

_SAID = ("reply", "response", "choice", "loser", "answer", "respondent", "participant", "model")
_TEXTS = ("prompt", "question", "feature")
_NAMES = ("anchor", "option1", "option2", "concept", "concept1", "concept2", "concept3", "odd_one_out")


def marked_checks(
    source: Columns, way_out: Callable[[str], str], respondents: pd.Series | None = None
) -> tuple[pd.Series, list[str]]:
    """Whether each row is an attention check, and the headings of the columns that say so.

    A row with an ambiguous mark stays a trial, and gets a note. `way_out` takes a column's name and returns the advice
    for that note, on how to have the column treated as marking checks.
    """
    table = source.sheet.table
    checks = pd.Series(False, table.index)
    headings: list[str] = []
    if source.mapping.get(MARK) == "":
        return checks, headings
    named = source.take(MARK) if source.is_mapped(MARK) else None
    roles = {
        str(column.name): role
        for role in (*_NAMES, "item", *_TEXTS, *_SAID)
        if (column := source.find(role)) is not None
    }
    doubts = []
    for column in [column for _, column in table.items()] if named is None else [named]:
        name = str(column.name)
        if named is None and source.lister(CONDITION)(name):
            continue
        marks, doubtful = _marks(source, column, roles.get(name, ""), trusted=named is not None)
        if marks.any() and _covers_people(marks, respondents):
            source.note(f"{quoted(name)} marks all of a respondent's rows or none, so it marks no checks.")
        elif marks.any():
            checks |= marks
            headings.append(name)
        doubts.append((column, doubtful))
    for column, doubtful in doubts:
        kept, name = doubtful & ~checks, str(column.name)
        if kept.any() and not _covers_people(doubtful, respondents):
            source.note(
                f"{kept.sum():,} row(s) with {quoted(column[kept].iloc[0])} under {quoted(name)} were kept. "
                f"If they are attention checks, {way_out(name)}.",
                rows_named(table.index[kept]),
            )
    return checks, headings


def _marks(source: Columns, column: pd.Series, role: str, trusted: bool) -> tuple[pd.Series, pd.Series]:
    """Two masks: the rows that a column clearly marks as checks, and those that it possibly does.

    In a column of trial types, a single word such as "catch" is enough. Elsewhere that could be a verb under study. So
    any other column must use a phrase such as "attention check", in its cells or as a heading over yes and no, and must
    mark every row of an item.
    """
    heading = words_of(str(column.name))
    cells: list[str] = [] if role in _SAID else list(column.unique())
    words = {cell: words_of(cell) for cell in cells if "ch" in (low := cell.lower()) or "att" in low}

    def having(matches: Callable[[str], object]) -> pd.Series:
        found = [cell for cell, text in words.items() if matches(text)]
        return column.isin(found) if found else pd.Series(False, column.index)

    sure = having(_ANNOUNCED.search if role in _TEXTS else CHECK_LABEL.fullmatch)
    maybe = having(lambda text: role in ("", "item") and _BARE_WORD.fullmatch(text))
    numbered = having(lambda text: role in ("", "item") and _NUMBERED_WORD.fullmatch(text))
    if (sure | maybe | numbered).any():
        sure, maybe = (sure, maybe | numbered) if role else (sure | numbered, maybe)
        if not (role or trusted) and (meant := _words_for_a_check(heading, cells)):
            bare = maybe & having(lambda text: text.split()[0] in meant)
            sure |= bare & _spares_an_item(source, bare)
            return sure, maybe & ~sure
    elif not role and (trusted or _FLAG.fullmatch(heading) or _BARE_WORD.fullmatch(heading)):
        ticked = each(column, lambda cell: number(cell, TRUTH | {"x": 1.0}) == 1, bool)
        sure, maybe = (ticked, maybe) if _FLAG.fullmatch(heading) else (sure, ticked)
    if trusted:
        return sure | maybe, pd.Series(False, column.index)
    return (sure, maybe & ~sure) if _covers_items(source, sure) else (sure & False, sure | maybe)


def _words_for_a_check(heading: str, cells: list[str]) -> tuple[str, ...]:
    """The lone words that mean a check in this column. Among conditions, "attention" or "check" may be under study."""
    if _ABOUT_TRIALS.search(heading) or any(_KIND_OF_TRIAL.fullmatch(cell.lower()) for cell in cells):
        return ("catch", "check", "attention", "attn")
    return ("catch",) if _ABOUT_CONDITIONS.search(heading) else ()


def _covers_people(marks: pd.Series, respondents: pd.Series | None) -> bool:
    """Whether each marked person has all their rows marked. Such a column records who passed, not which are checks."""
    return bool(
        marks.all() if respondents is None else marks.groupby(respondents).all()[respondents[marks]].all()
    )


def _shown(source: Columns) -> list[pd.Series]:
    return [column for role in ("item", *_TEXTS, *_NAMES) if (column := source.find(role)) is not None]


def _covers_items(source: Columns, marks: pd.Series) -> bool:
    """Whether a question that is marked in one row is marked in all of its rows."""
    shown = _shown(source) if marks.any() else []
    return not shown or marks.equals(marks.groupby(shown).transform("all"))


def _spares_an_item(source: Columns, marks: pd.Series) -> bool:
    """Whether some question is never marked. A level under which all are asked is a condition or a phase."""
    shown = _shown(source)
    return not shown or not marks.groupby(shown).any().all()
