"""Intervals for accuracy and stability, and a model's distance from people. These go beyond the paper."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from asktwice.comprehension.analysis import OUTCOMES, item_table
from asktwice.data.responses import MODEL, PEOPLE, UNSPECIFIED
from asktwice.stats.intervals import TAIL, expanded_tail, mean_difference, unseen_shares, with_unseen
from asktwice.stats.resampling import stream

DRAWS = 2000
BOTH = "both"
Counts = tuple[np.ndarray, np.ndarray]  # successes and observations, each respondents x items


def outcome_cells(table: pd.DataFrame, outcome: str) -> pd.DataFrame:
    """The rows of an `item_table` that have the outcome, as `hits` out of `total`."""
    hits, total = (table["right"], table["trials"]) if outcome == "accuracy" else (table["stability"], 1)
    table = table.assign(hits=hits, total=total)
    return table[table["hits"].notna() & (table["total"] > 0)]


def _counts(
    rows: np.ndarray, items: np.ndarray, hits: np.ndarray, total: np.ndarray, width: int = 0
) -> Counts:
    rows = np.unique(rows, return_inverse=True)[1]
    items = items if width else np.unique(items, return_inverse=True)[1]
    shape = (rows.max() + 1, width or items.max() + 1)
    cell, size = rows * shape[1] + items, shape[0] * shape[1]
    return np.bincount(cell, hits, size).reshape(shape), np.bincount(cell, total, size).reshape(shape)


def rate_interval(
    counts: Counts, random: np.random.Generator, draws: int = DRAWS
) -> tuple[float, float, float]:
    """A rate and its 95% interval, from random weights for items, and for respondents where there are several."""
    hits, total = counts
    rate, (respondents, size) = float(hits.sum() / total.sum()), hits.shape
    if size < 2:
        return rate, np.nan, np.nan
    items = random.standard_exponential((draws, size))
    if respondents == 1:  # In a fixed order, two respondents with the same scores get the same interval.
        order = np.lexsort((hits[0], total[0]))
        rates = items @ hits[0, order] / (items @ total[0, order])
        return rate, *with_unseen(rates, unseen_shares(random, size, draws))
    rows = random.standard_exponential((draws, respondents))
    rates = ((rows @ hits) * items).sum(axis=1) / ((rows @ total) * items).sum(axis=1)
    # Weighting both ways counts the noise of single replies twice, so half an unseen unit is caution enough.
    return rate, *with_unseen(rates, unseen_shares(random, min(hits.shape), draws, unseen=0.5))


def rate_intervals(
    trials: pd.DataFrame, by: Sequence[str] = ("group", "setting"), *, draws: int = DRAWS, seed: int = 0
) -> pd.DataFrame:
    """Each outcome's `rate` out of `n`, with `low` and `high`, for every combination of `by`."""
    rows, table = [], item_table(trials)
    for outcome in OUTCOMES:
        cells = outcome_cells(table, outcome)
        codes = [cells.groupby(["group", "respondent"]).ngroup(), cells.groupby("item").ngroup()]
        who, item, hits, total = [column.to_numpy() for column in (*codes, cells["hits"], cells["total"])]
        for key, at in cells.groupby(list(by)).indices.items():
            names = key if isinstance(key, tuple) else (key,)
            counts = _counts(who[at], item[at], hits[at], total[at])
            interval = rate_interval(counts, stream(seed, outcome), draws)
            rows.append((*names, outcome, int(counts[1].sum()), *interval))
    return pd.DataFrame(rows, columns=[*by, "outcome", "n", "rate", "low", "high"])


def difference_interval(
    settings: Sequence[tuple[np.ndarray, Counts]], random: np.random.Generator, draws: int = DRAWS
) -> tuple[float, float, float, float]:
    """The model's mean, the people's, and the 95% interval of the model's minus the people's.

    Each setting gives the model's rate on each item (NaN where it has none) and the people's counts. Items
    weigh equally. A draw gives random weights to items, the same for model and people, and to people within each
    setting. An unseen item, which the model fails or masters, keeps the interval honest when the model seldom errs.
    """

    def weights(count: int) -> np.ndarray:
        return np.vstack([np.ones(count), random.standard_exponential((draws, count))])

    items = weights(size := len(settings[0][0]))
    sums = np.zeros((4, draws + 1))  # The first column is the data as they are.
    for rates, (hits, total) in settings:
        drawn, used = weights(len(hits)), items * (np.isfinite(rates) & total.any(axis=0))
        drawn /= drawn.mean(axis=1, keepdims=True)
        # Shares of an item's real trials. Its weighted trials would cancel the weight of an item's only person.
        shares = [drawn @ (part / np.maximum(total.sum(axis=0), 1)) for part in (hits, total)]
        sums += [(used * values).sum(axis=1) for values in (np.nan_to_num(rates), 1, *shares)]
    model, people = (sums[::2] / sums[1::2]).round(12)
    persons = sum(len(hits) for _, (hits, _) in settings)
    if (fewest := min(size, persons) if persons > 1 else size) < 2:
        return float(model[0]), float(people[0]), np.nan, np.nan
    # The unseen item covers for few items. Few people need wider percentiles.
    tail = expanded_tail(fewest) if fewest < size else TAIL
    low, high = with_unseen(model[1:], unseen_shares(random, size, draws), tail, less=people[1:])
    return float(model[0]), float(people[0]), low, high


def _percentile(settings: Sequence[tuple[np.ndarray, Counts]]) -> float:
    """The share of people whom the model beats on their own items and setting, with ties as half."""
    signs = []
    for rates, (hits, total) in settings:
        shared = np.isfinite(rates) & (total > 0)
        lead = (shared * (np.nan_to_num(rates) - hits / np.maximum(total, 1))).sum(axis=1)
        signs += list(np.sign(lead.round(9))[shared.any(axis=1)])
    return 50 * (float(np.mean(signs)) + 1)


def versus_people(trials: pd.DataFrame, *, draws: int = DRAWS, seed: int = 0) -> pd.DataFrame:
    """Each model against each group of people, on the items and settings that they share."""
    rows, table = [], item_table(trials)
    for outcome in OUTCOMES:
        cells = outcome_cells(table, outcome)
        for name, model in cells[cells["agent"] == MODEL].groupby("group"):
            for group, people in cells[cells["agent"] == PEOPLE].groupby("group"):
                for setting, parts in _matched(model, people).items():
                    random = stream(seed, outcome, setting)
                    mine, theirs, low, high = difference_interval(parts, random, draws)
                    size = (len(parts[0][0]), sum(len(hits) for _, (hits, _) in parts))
                    numbers = (mine, theirs, mine - theirs, low, high, _percentile(parts))
                    rows.append((name, group, outcome, setting, *size, *numbers))
    columns = ["respondent", "against", "outcome", "setting", "items", "people"]
    columns += ["rate", "people_mean", "difference", "low", "high", "percentile"]
    return pd.DataFrame(rows, columns=columns)


def _matched(model: pd.DataFrame, people: pd.DataFrame) -> dict[str, list[tuple[np.ndarray, Counts]]]:
    """The data for each shared setting, and for all of them together."""
    if UNSPECIFIED in {*model["setting"], *people["setting"]}:
        model, people = model.assign(setting=UNSPECIFIED), people.assign(setting=UNSPECIFIED)
    people = people.merge(model[["setting", "item"]].drop_duplicates())

    def parts(rows: pd.DataFrame) -> list[tuple[np.ndarray, Counts]]:
        items, found = pd.Index(sorted(set(rows["item"]))), []
        for setting, some in rows.groupby("setting"):
            own = model[model["setting"] == setting].groupby("item")[["hits", "total"]].sum().reindex(items)
            who = pd.factorize(some["respondent"], sort=True)[0]
            where = items.get_indexer(pd.Index(some["item"]))
            counts = _counts(who, where, some["hits"].to_numpy(), some["total"].to_numpy(), len(items))
            found.append(((own["hits"] / own["total"]).to_numpy(), counts))
        return found

    matched = {str(setting): parts(rows) for setting, rows in people.groupby("setting")}
    return matched | ({BOTH: parts(people)} if len(matched) > 1 else {})


def between_item_sets(first: pd.DataFrame, second: pd.DataFrame, names: tuple[str, str]) -> pd.DataFrame:
    """Each respondent's outcomes on two sets of items, and the second minus the first, by Welch over items."""
    rows = []
    for outcome in OUTCOMES:
        cells = (outcome_cells(item_table(trials), outcome) for trials in (first, second))
        sums = [table.groupby(["respondent", "item"])[["hits", "total"]].sum() for table in cells]
        rates = [table["hits"] / table["total"] for table in sums]
        for respondent in sorted(set(rates[0].index.unique(0)) & set(rates[1].index.unique(0))):
            a, b = (rate[respondent].to_numpy() for rate in rates)
            row = {"respondent": respondent, "outcome": outcome}
            for name, values in zip(names, (a, b), strict=True):
                row |= {f"{name}_items": len(values), name: values.mean()}
            rows.append(row | mean_difference(b, a))
    return pd.DataFrame(rows)
