"""Accuracy and stability, from any table of trials."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from scipy import special

from asktwice.data.options import option_counts
from asktwice.data.responses import MODEL, PEOPLE, RT, TIMED_OUT, gives_an_option
from asktwice.errors import InputError

OUTCOMES = ("accuracy", "stability")
CELL = ["agent", "group", "respondent", "setting", "item"]


def with_coding(trials: pd.DataFrame, coding: str) -> pd.DataFrame:
    """The trials with `accuracy` by the "strict" or the "lenient" coding."""
    if coding not in {"strict", "lenient"}:
        raise InputError(f"There is no coding {coding!r}. Choose strict or lenient.")
    return trials.assign(accuracy=trials["lenient"]) if coding == "lenient" else trials


def item_table(trials: pd.DataFrame, by: Sequence[str] = (), repetitions: int = 0) -> pd.DataFrame:
    """A row per respondent, setting, item and level of `by`: replies `asked`, `trials` scored, `right` and `stability`.

    An item is stable if every repetition got the same option. Stability is missing for an item that was asked once
    or has a missing reply. If the data give only accuracy and no response, an item is stable when its repetitions
    are all right or all wrong.

    Ten replies are less likely to agree than three, so respondents must be compared at the same number of
    `repetitions`. If that is given, stability is the share of all subsets of that many replies that agree, and is
    missing for an item with fewer replies.
    """
    response = trials["response"]
    # Number the distinct answers. A reply that gives no answer gets -1, and agrees with no other reply.
    given = response.where(gives_an_option(trials), trials["accuracy"].astype(str).where(response == ""))
    answer = pd.factorize(given.where(trials["accuracy"].notna()))[0]
    grouped = trials.groupby(list(dict.fromkeys([*CELL, *by])), as_index=False)
    table = grouped.agg(asked=("accuracy", "size"), trials=("accuracy", "count"), right=("accuracy", "sum"))
    cell, width = grouped.ngroup().fillna(-1).to_numpy(dtype=int), answer.max(initial=0) + 1
    places, alike = np.unique((cell * width + answer)[(cell >= 0) & (answer >= 0)], return_counts=True)
    size = np.full(len(table), repetitions) if repetitions else table["asked"].to_numpy()
    agreeing = np.bincount(places // width, special.comb(alike, size[places // width]), len(table))
    subsets = special.comb(table["trials"].to_numpy(), size)
    table["stability"] = (agreeing / np.where((size > 1) & (subsets > 0), subsets, np.nan)).round(12)
    return table


def usual_repetitions(table: pd.DataFrame, by: Sequence[str] = ()) -> pd.Series:
    """The median number of repetitions of the repeated items, for each group, setting and level of `by`."""
    return table[table["asked"] > 1].groupby(["group", "setting", *by])["asked"].median().astype(int)


def common_repetitions(table: pd.DataFrame, by: Sequence[str] = ()) -> int:
    """The smallest of the `usual_repetitions`, at which stability is compared. It is 0 if nothing was repeated."""
    return int(min(usual_repetitions(table, by), default=0))


def outcome_cells(table: pd.DataFrame, outcome: str) -> pd.DataFrame:
    """The rows of an `item_table` that have the outcome, as `hits` out of `total`.

    The respondent's name is copied to the column `model`, and for people to the column `person` as well.
    """
    hits, total = (table["right"], table["trials"]) if outcome == "accuracy" else (table["stability"], 1)
    who = table["respondent"]
    table = table.assign(hits=hits, total=total, model=who, person=who.where(table["agent"] == PEOPLE))
    return table[table["hits"].notna() & (table["total"] > 0)]


def outcome_rows(trials: pd.DataFrame, outcome: str, by: Sequence[str] = ()) -> pd.DataFrame:
    """The rows on which an outcome is analysed: trials for accuracy, items for stability."""
    if outcome not in OUTCOMES:
        raise InputError(f"There is no outcome {outcome!r}. Choose accuracy or stability.")
    rows = trials if outcome == "accuracy" else item_table(trials, by)
    return rows[list(dict.fromkeys([*CELL, *by, outcome]))].dropna().astype({outcome: float})


def summarise(trials: pd.DataFrame, by: Sequence[str] = ("group", "setting")) -> pd.DataFrame:
    """Rates with their denominators: accuracy over scored `trials`, and stability over `items`."""
    keys = list(by)
    rates = trials.groupby(keys).agg(
        respondents=("respondent", "nunique"),
        trials=("accuracy", "count"),
        accuracy=("accuracy", "mean"),
        lenient=("lenient", "mean"),
    )
    stability = item_table(trials).groupby(keys)["stability"].agg(items="count", stability="mean")
    return rates.join(stability).reset_index()


def reply_kinds(trials: pd.DataFrame) -> pd.DataFrame:
    """How many replies were right, wrong, or no answer of each kind, by group and setting."""
    answered = gives_an_option(trials) | (trials["response"] == "")
    kind = trials["response"].mask(answered, trials["accuracy"].map({1: "right", 0: "wrong"}))
    counts = pd.crosstab([trials["group"], trials["setting"]], kind).rename_axis(columns=None)
    columns = ["right", "wrong", "undecided", "refused", "cut off", "empty"]
    counts = counts.reindex(columns=[*columns, *counts.columns.difference(columns)], fill_value=0)
    return counts.assign(replies=counts.sum(axis=1)).reset_index()


def response_times(trials: pd.DataFrame) -> pd.DataFrame:
    """Response times of the scored replies, and the number of time-outs, for each timed group and setting."""
    columns = ["group", "setting", "replies", "median", "lower_quartile", "upper_quartile", "median_right"]
    columns += ["median_wrong", "timed_out", "accuracy", "accuracy_with_time_outs"]
    rows = []
    for key, own in trials.groupby(["group", "setting"]) if RT in trials else ():
        accuracy, late = own["accuracy"], int((own["response"] == TIMED_OUT).sum())
        times = own[RT].astype(float).where(accuracy.notna())
        if times.count() or late:
            medians = (times[accuracy == value].median() for value in (1, 0))
            rates = accuracy.mean(), accuracy.sum() / (accuracy.count() + late)
            rows.append((*key, times.count(), *times.quantile([0.5, 0.25, 0.75]), *medians, late, *rates))
    return pd.DataFrame(rows, columns=columns)


def chance_levels(trials: pd.DataFrame) -> dict[str, float]:
    """The accuracy and stability of guessing among each item's options.

    Stability is for the smallest median number of repetitions of any group.
    """
    each = 1 / option_counts(trials)
    usual = trials.groupby(CELL).size().groupby("group").median()
    repetitions = min(usual[usual > 1], default=2)
    return {"accuracy": float(each.mean()), "stability": float((each ** (repetitions - 1)).mean())}


def at_ceiling(trials: pd.DataFrame) -> int:
    """How many respondents were right on every scored trial."""
    return int((trials.groupby(["group", "respondent"])["accuracy"].mean() == 1).sum())


def item_accuracy(trials: pd.DataFrame, items: pd.DataFrame) -> pd.DataFrame:
    """Each item's labels, without its text, and the accuracy on it."""
    scores = trials.groupby("item")["accuracy"].agg(trials="count", accuracy="mean").reset_index()
    if items.empty:
        return scores
    labels = items.drop(columns=["item", "prompt"], errors="ignore").set_index("fingerprint")
    known = trials[["item", "fingerprint"]].drop_duplicates("item").join(labels, on="fingerprint")
    return known.drop(columns="fingerprint").merge(scores, on="item").sort_values("item", ignore_index=True)


def best_against_best(trials: pd.DataFrame) -> pd.DataFrame:
    """The most accurate model, beside each group's people at ceiling and the whole group."""
    each = summarise(trials, ["agent", "group"])
    best = each[each["agent"] == MODEL].astype({"accuracy": float}).nlargest(1, "accuracy")["group"]
    people = trials[trials["agent"] == PEOPLE]
    perfect = people.groupby(["group", "respondent"])["accuracy"].transform("mean") == 1
    model = trials[(trials["agent"] == MODEL) & trials["group"].isin(best)]
    parts = [
        model.assign(group="Best model: " + model["group"]),
        people[perfect].assign(group=people.loc[perfect, "group"] + ", at ceiling"),
        people,
    ]
    return summarise(pd.concat(parts), ["group"])
