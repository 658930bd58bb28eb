"""Accuracy for a user's trials: their own coding where they give one, else ours from replies and a key."""

import pandas as pd

from asktwice.data.names import fold
from asktwice.data.options import OPTIONS, options_in
from asktwice.data.responses import MISSING, PEOPLE, gives_an_option
from asktwice.data.spreadsheet.columns import Columns
from asktwice.data.spreadsheet.sheet import header_key, listing, quoted, rows_named
from asktwice.data.spreadsheet.values import TRUTH, each, first_row, is_missing, number, numbers
from asktwice.errors import InputError, option
from asktwice.tasks.english.answers import OTHER
from asktwice.tasks.english.replies import EMPTY, UNDECIDED
from asktwice.tasks.parts.answer_keys import answer_keys
from asktwice.tasks.parts.reading import read_answer, with_readings

_RIGHT_OR_WRONG = TRUTH | {"correct": 1.0, "right": 1.0, "incorrect": 0.0, "wrong": 0.0}
_SCORES = ["response", "accuracy", "lenient"]


def scores(source: Columns, trials: pd.DataFrame) -> pd.DataFrame:
    """`answer`, `reply`, `response`, `accuracy` and `lenient` for trials whose design is known."""
    key, reply, ready = _key_reply_accuracy(source, trials["item"])
    table = pd.DataFrame("", trials.index, ["answer", OPTIONS, "reply", "response"], object)
    if key is not None:
        table[["answer", OPTIONS]] = answer_keys(source.sheet, key, source.take(OPTIONS))
    if reply is not None:
        table["reply"] = reply.mask(each(reply, is_missing, bool), "")
    if key is not None and reply is not None:
        table[_SCORES] = _from_replies(trials.join(table))
    if ready is not None:
        _use_ready_accuracy(source, table, zero_or_one(source, ready), trials["agent"] == PEOPLE)
    elif (other := table["response"] == OTHER).any():
        source.note(
            "people's replies that give none of the options count as wrong.", rows_named(table.index[other])
        )
    if ready is None and (table["reply"] != "").sum() > 5 and not gives_an_option(table).any():
        row = table.index[table["reply"] != ""][0]
        source.note(
            f"not one reply gives an option: {quoted(table['reply'][row][:40])} is none of "
            f"{listing(options_in(table[OPTIONS][row]))}. If the answers have other words, use those in the key.",
            rows_named(pd.Index([row])),
        )
    if (missing := table["accuracy"].isna()).all():
        raise InputError(f"{source.sheet.place}: every reply or accuracy is empty. Check the export.")
    if missing.any():
        source.note(
            f"{missing.sum():,} trial(s) have no reply or accuracy, and are left out of every rate.",
            rows_named(table.index[missing]),
        )
    if source.sheet.column("stability") is not None:
        source.note("its column `stability` was not used. Stability is always computed from the repetitions.")
    return table


def zero_or_one(source: Columns, column: pd.Series) -> pd.Series:
    """A coding of right and wrong as 1.0, 0.0 and NaN."""
    wanted = "0 or 1 (or TRUE or FALSE, or yes or no)"
    values = pd.Series(numbers(source.sheet, column.to_frame(), wanted, _RIGHT_OR_WRONG)[:, 0], column.index)
    if row := first_row(values.notna() & ~values.isin([0, 1])):
        raise source.sheet.error(
            row, f"{column.name} is {column[row]}, but it must be {wanted}. Give each reply a row of its own."
        )
    return values


def _key_reply_accuracy(
    source: Columns, items: pd.Series
) -> tuple[pd.Series | None, pd.Series | None, pd.Series | None]:
    """The three columns. `answer` and `correct` are each used for two things, which the cells tell apart."""
    key, ready, reply = source.take("answer"), source.take("accuracy"), source.take("reply")
    reply = source.take("response") if reply is None or source.is_mapped("response") else reply

    def is_called(role: str, name: str) -> bool:
        return not source.is_mapped(role) and header_key(source.used.get(role, "")) == name

    def could_be_key(column: pd.Series) -> bool:
        words = each(column, lambda cell: number(cell.rstrip(".!"), TRUTH))
        return bool(words.isin([0, 1]).all() and words.groupby(items).nunique().max() == 1)

    answer = source.sheet.column("answer")
    if (
        reply is None
        and key is not None
        and answer is not None
        and answer.name not in source.mapping.values()
    ):
        if answer.name != key.name:
            reply, source.used["reply"] = answer, str(answer.name)
        elif ready is not None and not could_be_key(key):
            key, reply, source.used["reply"] = None, key, source.used.pop("answer")
            source.note("`answer` is not one yes or no for each item, so it was taken as the reply.")
    if key is None and reply is not None and ready is not None and is_called("accuracy", "correct"):
        in_words = set(each(ready, fold)) <= {"yes", "no", "y", "n"}
        if in_words and could_be_key(ready):
            raise InputError(
                f"{source.sheet.place}: {quoted(str(ready.name))} could be the answer key or the accuracy. "
                f"Pass {option('columns', {'answer': ready.name})} or {option('columns', {'accuracy': ready.name})}."
            )
    if ready is None and (key is None or reply is None):
        raise InputError(
            f"{source.sheet.describe()}. Trials need either an accuracy (0 or 1), or a reply and its answer "
            f"key. Name them with {option('columns', {'accuracy': 'NAME'})}, or with "
            f"{option('columns', {'reply': 'NAME', 'answer': 'NAME'})}."
        )
    return key, reply, ready


def _from_replies(trials: pd.DataFrame) -> pd.DataFrame:
    truth = each(trials["reply"], lambda reply: number(reply, TRUTH))
    coded = (truth.isin([0, 1]) | (trials["reply"] == "")).groupby(trials["respondent"]).transform("all")
    coded &= trials[OPTIONS] == ""
    asked = trials[["agent", "reply", "answer", OPTIONS, "setting", "prompt"]].copy()
    asked.loc[coded, "reply"] = each(truth[coded], lambda value: {1: "yes", 0: "no"}.get(value, ""))
    return with_readings(asked, read_answer, ["answer", OPTIONS, "setting", "prompt"])[_SCORES]


def _use_ready_accuracy(source: Columns, table: pd.DataFrame, accuracy: pd.Series, people: pd.Series) -> None:
    if "accuracy" in table:
        differs = accuracy.notna() & (accuracy != table["accuracy"])
        if differs.any():
            source.note(
                f"its own accuracy was used, though scoring the replies gives another in {differs.sum():,} "
                f"row(s). To score the replies instead, pass {option('columns', {'accuracy': ''})}",
                rows_named(table.index[differs]),
            )
            unclear = each(people, lambda person: OTHER if person else UNDECIDED)
            table["response"] = table["response"].mask(differs, table["answer"].where(accuracy == 1, unclear))
    table["response"] = table["response"].mask(accuracy.isna() & ~table["response"].isin(MISSING), EMPTY)
    lenient = source.take("lenient")
    table["accuracy"] = table["lenient"] = accuracy
    if lenient is not None:
        table["lenient"] = zero_or_one(source, lenient).fillna(accuracy).mask(accuracy.isna())
