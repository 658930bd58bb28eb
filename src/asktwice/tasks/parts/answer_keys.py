"""An answer key and its options, from a user's table of items or of trials."""

import pandas as pd

from asktwice.data.names import fold, one_edit, tidy_label
from asktwice.data.options import (
    BETWEEN,
    OPTIONS,
    PAIRS,
    YES_NO,
    in_english,
    meaning_the_same,
    options_cell,
    options_in,
)
from asktwice.data.responses import MISSING, NO_ANSWER
from asktwice.data.spreadsheet.sheet import Sheet, listing, quoted
from asktwice.data.spreadsheet.values import TRUTH, each, first_row, is_missing, number
from asktwice.errors import InputError

_SAY_WHICH = f"Correct it, or list each item's answers in a column `{OPTIONS}`, as in A|B|C."


def answer_keys(sheet: Sheet, key: pd.Series, stated: pd.Series | None) -> pd.DataFrame:
    """Each row's `answer`, spelt as among its `options`.

    A row's options are those in `stated`, or else the distinct answers of the rows that state none. A key of TRUE
    and FALSE, or of 1 and 0, is one of yes and no.
    """
    if row := first_row(each(key, is_missing, bool)):
        raise sheet.error(row, f"the answer (column {key.name!r}) is empty. Fill it in.")
    if stated is None or (_is_yes_or_no(key) and not each(stated, lambda cell: BETWEEN in cell, bool).any()):
        stated = pd.Series("", key.index, object)  # Such as "yes/no", which adds nothing to that key.
    unstated = each(stated, is_missing, bool)
    if unstated.any():
        stated = stated.mask(unstated, BETWEEN.join(_distinct_answers(sheet, key[unstated])))
    cases = pd.DataFrame({"key": key, "cell": stated})
    found = {
        (answer, cell): _among(sheet, row, answer, options_in(options_cell(options_in(cell))))
        for row, answer, cell in cases.drop_duplicates().itertuples()
    }
    rows = [found[case] for case in zip(key, stated, strict=True)]
    return pd.DataFrame(rows, key.index, ["answer", OPTIONS], object)


def is_a_key(sheet: Sheet, column: pd.Series, stated: pd.Series | None) -> bool:
    """Whether `answer_keys` can read a column."""
    try:
        answer_keys(sheet, column, stated)
    except InputError:
        return False
    return True


def truth_of(cell: str) -> str | None:
    """The "yes" or "no" for which a cell stands, as TRUE and 0 do."""
    return {1.0: "yes", 0.0: "no", None: None}.get(number(cell.rstrip(".!"), TRUTH))


def _is_yes_or_no(key: pd.Series) -> bool:
    return all(map(truth_of, key.unique()))


def _spelling(cell: str) -> str:
    return fold(tidy_label(cell)).rstrip(".!")


def _distinct_answers(sheet: Sheet, key: pd.Series) -> tuple[str, ...]:
    if _is_yes_or_no(key):
        return YES_NO
    spellings = each(key, _spelling)
    first = key[~spellings.duplicated()]
    answers = [tidy_label(cell).rstrip(".!") for cell in first]
    for pair in PAIRS[1:]:
        if set(spellings) <= set(pair):
            return tuple(dict(zip(map(fold, answers), answers, strict=True)).get(word, word) for word in pair)
    # One stray word in a key of yes and no is more often a slip than a third option.
    known = each(
        first, lambda cell: bool(in_english(_spelling(cell))) or fold(cell) in ("true", "false"), bool
    )
    if known.any() or len(answers) == 1:
        row = first_row(~known) or int(first.index[-1])
        wanted = (
            "It must be a yes or a no in the language of the others"
            if known.any()
            else "No item has another answer"
        )
        raise sheet.error(
            row, f"the answer (column {key.name!r}) is {quoted(key[row])}. {wanted}. {_SAY_WHICH}"
        )
    if slip := _slip(spellings):
        row = first_row(spellings == slip) or 0
        others = listing(one for one in answers if fold(one) != slip)
        raise sheet.error(
            row,
            f"the answer (column {key.name!r}) is {quoted(key[row])}, and the others are {others}. {_SAY_WHICH}",
        )
    return tuple(sorted(answers, key=lambda one: (number(one) or 0, fold(one))))


def _slip(spellings: pd.Series) -> str:
    """A likely typo in a key, or "": a rare answer one letter from a common one, or a rare V among A and B."""
    counts = spellings.value_counts()
    common = list(counts.index[3 * counts > counts.max()])
    signs = sorted(ord(one) for one in counts.index if len(one) == 1)
    for rare in counts.index.difference(common):
        if len(rare) == 1:
            if (
                len(signs) == len(counts) > 2
                and min(abs(ord(rare) - one) for one in signs if one != ord(rare)) > 1
            ):
                return rare
        elif any(one_edit(rare, one) for one in common) and not any(map(str.isdigit, rare)):
            return rare
    return ""


def _among(sheet: Sheet, row: int, answer: str, options: tuple[str, ...]) -> tuple[str, str]:
    spellings = {_spelling(one): one for one in options}
    shown = quoted(BETWEEN.join(options))
    if len(options) < 2 or "" in spellings or len(spellings) < len(options):
        raise sheet.error(row, f"the options are {shown}. Give two or more different ones, as in A|B|C.")
    if taken := [one for one in options if fold(one) in (*NO_ANSWER, *MISSING)]:
        raise sheet.error(
            row,
            f"the option {quoted(taken[0])} is asktwice's word for a reply without an answer. Use another word.",
        )
    truth = truth_of(answer)
    # A spreadsheet may have made TRUE of "true", and a key may be in English where the options are not.
    same = [one for one in options if truth and truth_of(one) == truth] if all(map(truth_of, options)) else []
    found = (
        spellings.get(_spelling(answer)) or meaning_the_same(truth or answer, options) or "".join(same[:1])
    )
    if not found:
        raise sheet.error(
            row, f"the answer is {quoted(answer)}, but the options are {listing(options)}. Correct it."
        )
    return found, options_cell(options)
