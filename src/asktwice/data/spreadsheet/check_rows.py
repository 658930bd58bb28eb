"""Which rows of a user's table are marked as attention checks or catch trials, in whatever column."""

import re

import pandas as pd

from asktwice.data.checks import MARK
from asktwice.data.spreadsheet.columns import Columns
from asktwice.data.spreadsheet.sheet import header_key, quoted, words_of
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
_BARE_WORD = re.compile(rf"(?:{_WORD})(?: \d+| \w)*")
_FLAG = re.compile(rf"(?:is )?(?:{_PHRASE}|{_WORD})")
_KIND_OF_TRIAL = re.compile(rf"type|kind|class|cond|sampl|phase|block|phenomenon|task|trial|role|tag|{_WORD}")
_OF_WORDS = re.compile(r"verb|noun|word|lemma")

_SAID = ("reply", "response", "choice", "loser", "answer", "respondent", "participant", "model")
_TEXTS = ("prompt", "question", "feature")
_NAMES = ("anchor", "option1", "option2", "concept", "concept1", "concept2", "concept3", "odd_one_out")
_MOST_KINDS = 4


def marked_checks(source: Columns, respondents: pd.Series | None = None) -> tuple[pd.Series, list[str]]:
    """Whether each row is a check, and the columns that say so.

    A column says so by a label such as "attention check" in its cells, or by such a heading over yes and no. One that
    marks all of a person's rows or none tells how the person did, and so marks no check.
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
    for column in [column for _, column in table.items()] if named is None else [named]:
        name = str(column.name)
        flag = name not in roles and (named is not None or bool(_FLAG.fullmatch(words_of(name))))
        marks = _labelled(source, column, roles.get(name, ""), trusted=named is not None)
        of_items = True
        if flag and not marks.any():
            marks = each(column, lambda cell: number(cell, TRUTH | {"x": 1.0}) == 1, bool)
            of_items = named is not None or _covers_items(source, marks)
        if not marks.any():
            continue
        throughout = (
            marks.all() if respondents is None else marks.groupby(respondents).all()[respondents[marks]].all()
        )
        if throughout or not of_items:
            source.note(f"{quoted(name)} does not mark whole items as checks, and was not used for that.")
        else:
            checks |= marks
            headings.append(name)
    return checks, headings


def _labelled(source: Columns, column: pd.Series, role: str, trusted: bool) -> pd.Series:
    """The cells that call their row a check. A lone "catch" does so only where it cannot be a word under study."""
    cells: list[str] = [] if role in _SAID else list(column.unique())
    words = {cell: words_of(cell) for cell in cells if "ch" in (low := cell.lower()) or "att" in low}
    pattern = _ANNOUNCED.search if role in _TEXTS else CHECK_LABEL.fullmatch
    labels = [cell for cell, text in words.items() if pattern(text)]
    bare = [cell for cell, text in words.items() if _BARE_WORD.fullmatch(text)]
    if bare and role in ("", "item"):
        name = str(column.name)
        kinds = len({re.sub(r"[\W\d_]+", "", cell) for cell in cells})
        if trusted or (
            not _OF_WORDS.search(header_key(name))
            and (kinds <= _MOST_KINDS or _KIND_OF_TRIAL.search(header_key(name)))
        ):
            labels += bare
        elif not labels:
            source.note(
                f"the rows with {quoted(bare[0])} under {quoted(name)} were kept. If they are attention checks, "
                f"pass {source.advice({MARK: name})}"
            )
    return column.isin(labels) if labels else pd.Series(False, column.index)


def _covers_items(source: Columns, marks: pd.Series) -> bool:
    shown = [column for role in ("item", *_TEXTS) if (column := source.find(role)) is not None]
    return not shown or marks.equals(marks.groupby(shown).transform("all"))
