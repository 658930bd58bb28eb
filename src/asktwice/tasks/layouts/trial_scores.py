"""Accuracy for a user's trials: their own coding where they give one, else ours from replies and a key."""

import math
import re
from functools import lru_cache

import pandas as pd

from asktwice.data.names import fold, tidy_label
from asktwice.data.options import BETWEEN, OPTIONS, in_english, options_cell, options_in
from asktwice.data.responses import MISSING, PEOPLE, gives_an_option
from asktwice.data.spreadsheet.columns import Columns
from asktwice.data.spreadsheet.sheet import header_key, listing, quoted, rows_named, words_of
from asktwice.data.spreadsheet.values import TRUTH, any_numbers, each, first_row, is_missing, number, numbers
from asktwice.errors import InputError, option
from asktwice.tasks.english.answers import OTHER
from asktwice.tasks.english.replies import EMPTY, UNDECIDED
from asktwice.tasks.layouts.own_trials import is_own
from asktwice.tasks.parts.answer_keys import answer_keys, is_a_key, truth_of
from asktwice.tasks.parts.kinds import YesOrNo, item_answer
from asktwice.tasks.parts.reading import Said, with_readings

_RIGHT_OR_WRONG = TRUTH | {"correct": 1.0, "right": 1.0, "incorrect": 0.0, "wrong": 0.0}
_SEVERAL_REPLIES = re.compile(r"""\[\s*["'].*["']\s*,\s*["'].*\]""", re.DOTALL)
_SCORES = ["response", "accuracy", "lenient"]


def scores(source: Columns, trials: pd.DataFrame) -> pd.DataFrame:
    """`answer`, `reply`, `response`, `accuracy` and `lenient` for trials whose design is known."""
    key, reply, ready = _key_reply_accuracy(source, trials["item"])
    table = pd.DataFrame("", trials.index, ["answer", OPTIONS, "reply", "response"], object)
    if key is not None:
        key = key.mask(each(key, is_missing, bool), None)
        key = key.fillna(key.groupby(trials["item"]).transform("first")).fillna("")
        key = key if ready is None else key[key != ""]  # A ready accuracy needs no key.
        stated = source.take(OPTIONS)
        keys = answer_keys(source.sheet, key, None if stated is None else stated[key.index])
        table.loc[key.index, ["answer", OPTIONS]] = keys
        if stated is None and keys[OPTIONS].any():
            source.note(
                f"the options are the answers in its key: {listing(options_in(keys[OPTIONS].iloc[0]))}."
            )
    elif (stated := source.find(OPTIONS)) is not None and stated.str.contains(BETWEEN, regex=False).any():
        table[OPTIONS] = each(source.need(OPTIONS), lambda cell: options_cell(options_in(cell)))
    if reply is not None:
        table["reply"] = reply.mask(each(reply, is_missing, bool), "")
    if ready is not None and is_own(source):
        table["response"] = source.sheet.table["response"]
    elif reply is not None and (keyed := table["answer"] != "").any():
        table = table.drop(columns="response").join(_from_replies(trials.join(table)[keyed]))
        table["response"] = table["response"].fillna("")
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


def marked_check_scores(source: Columns) -> pd.DataFrame | None:
    """The `respondent`, `agent` and `accuracy` of each row that was marked as a check. Call `scores` first.

    A check may ask for any word, and one that cannot be scored excludes nobody.
    """
    if source.checks is None:
        return None
    sheet, who = source.checks
    ready, key, reply, response = (
        sheet.column(source.used[role]) if role in source.used else None
        for role in ("accuracy", "answer", "reply", "response")
    )
    reply = reply if response is None else response
    accuracy = [math.nan] * len(who)
    if ready is not None:
        accuracy = list(any_numbers(ready.to_frame(), _RIGHT_OR_WRONG)[:, 0])
    elif key is not None and reply is not None:
        accuracy = list(map(_check_score, key, reply))
    return who[["respondent", "agent"]].assign(accuracy=accuracy)


@lru_cache(maxsize=2**12)
def _check_score(key: str, reply: str) -> float:
    if is_missing(key) or is_missing(reply):
        return math.nan
    if answer := truth_of(key) or in_english(key):
        said = Said(truth_of(reply) or reply, person=True)
        return YesOrNo(key=answer).read(said).accuracy
    return float(f" {words_of(fold(tidy_label(key)))} " in f" {words_of(fold(tidy_label(reply)))} ")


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
    """The columns of the answer key, the reply and the accuracy, each None if absent.

    Users call both the key and the reply `answer`, and both the key and the accuracy `correct`, so the cells decide.
    """
    key, ready, reply = source.take("answer"), source.take("accuracy"), source.take("reply")
    reply = source.take("response") if reply is None or source.is_mapped("response") else reply

    def is_called(role: str, name: str) -> bool:
        return not source.is_mapped(role) and header_key(source.used.get(role, "")) == name

    def could_be_key(column: pd.Series, accuracy: pd.Series | None = None) -> bool:
        """Whether a column has one answer per item, and so may be the key.

        Replies can be constant too. So for answers other than yes and no, some item must also vary in `accuracy`, if
        that is given.
        """
        truths = each(column, truth_of)
        if truths.notna().all():
            return truths.groupby(items).nunique().max() == 1
        if each(column, fold).groupby(items).nunique().max() > 1 or not is_a_key(
            source.sheet, column, source.find(OPTIONS)
        ):
            return False
        return accuracy is None or bool((accuracy[accuracy != ""].groupby(items).nunique() > 1).any())

    answer = source.sheet.column("answer")
    if (
        reply is None
        and key is not None
        and answer is not None
        and answer.name not in source.mapping.values()
    ):
        if answer.name != key.name:
            reply, source.used["reply"] = answer, str(answer.name)
        elif ready is not None and not could_be_key(key, ready):
            key, reply, source.used["reply"] = None, key, source.used.pop("answer")
            source.note(
                "nothing shows that `answer` is the key, so it was taken as the reply. If it is the key, pass "
                f"{source.advice({'answer': str(answer.name)})}."
            )
    if key is None and reply is not None and ready is not None and is_called("accuracy", "correct"):
        in_words = set(each(ready, fold)) <= {"yes", "no", "y", "n"}
        codes = {number(cell, _RIGHT_OR_WRONG) for cell in ready.unique() if not is_missing(cell)}
        if codes - {0, 1} and not codes <= {0, 0.5, 1} and could_be_key(ready):  # Such as A and B, or 1 to 3.
            key, ready, source.used["answer"] = ready, None, source.used.pop("accuracy")
        elif in_words and could_be_key(ready):
            raise InputError(
                f"{source.sheet.place}: {quoted(str(ready.name))} could be the answer key or the accuracy. "
                f"Pass {source.advice({'answer': str(ready.name)})} or {source.advice({'accuracy': str(ready.name)})}."
            )
        elif (
            could_be_key(ready)
            and (reply.groupby(items).nunique() > 1).any()
            and all(map(truth_of, reply.unique()))
        ):
            source.note(
                f"{quoted(str(ready.name))} was taken as the accuracy, though different replies to an item have the "
                f"same value there. If it is the answer key, pass {source.advice({'answer': str(ready.name)})}."
            )
    if ready is None and reply is not None and each(reply, _SEVERAL_REPLIES.fullmatch, bool).mean() > 0.5:
        raise InputError(
            f"{source.sheet.place}: the cells under {quoted(str(reply.name))} are lists of replies. Give each reply a "
            "row of its own, as pandas' `explode` does."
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
    asked["reply"] = asked["reply"].mask(trials[OPTIONS] != "", each(trials["reply"], _whole))
    asked.loc[coded, "reply"] = each(truth[coded], lambda value: {1: "yes", 0: "no"}.get(value, ""))
    fields = ["answer", OPTIONS, "setting", "prompt"]
    return with_readings(asked, lambda trial, said: item_answer(trial).read(said), fields)[_SCORES]


def _whole(reply: str) -> str:
    """A spreadsheet may have made 2.0 of the option 2."""
    return reply if number(reply) is None else tidy_label(reply)


def _use_ready_accuracy(source: Columns, table: pd.DataFrame, accuracy: pd.Series, people: pd.Series) -> None:
    if "accuracy" in table:
        differs = accuracy.notna() & (accuracy != table["accuracy"]) & (table["answer"] != "")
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
