"""A model's distance from the mean of a group of people. This goes beyond the paper."""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from asktwice.comprehension.analysis import OUTCOMES
from asktwice.comprehension.design import Design
from asktwice.data.conditions import ITEM_SET
from asktwice.data.responses import MODEL, PEOPLE, UNSPECIFIED
from asktwice.stats.intervals import TAIL, unseen_shares
from asktwice.stats.resampling import stream

BOTH = "both"
_UNSEEN = 0.5  # Half a unit, as in Jeffreys' interval of a proportion.


class SettingCounts(NamedTuple):
    """The model's rate on each item, NaN where it has none, and the people's counts as people x items."""

    rates: np.ndarray
    hits: np.ndarray
    total: np.ndarray


def difference_interval(
    settings: Sequence[SettingCounts],
    random: np.random.Generator,
    draws: int,
    units: np.ndarray | None = None,
) -> dict[str, float]:
    """The model's `rate`, the `people_mean`, and their `difference` with its 95% interval and `p`.

    Items count equally. Each draw of a Bayesian bootstrap gives random weights to the items, or to the `units` that
    they belong to. Model and people get the same weights, and the people's mean also gets noise for the sampling of
    people.

    A pseudo-observation keeps the interval from collapsing when the model seldom errs. The model fails it for the
    lower bound, and passes it for the upper.
    """
    units = np.arange(len(settings[0].rates)) if units is None else units
    used = np.array([np.isfinite(one.rates) & one.total.any(axis=0) for one in settings])
    rates = np.array(
        [[np.nan_to_num(one.rates), one.hits.sum(0) / np.maximum(one.total.sum(0), 1)] for one in settings]
    )
    members = np.eye(size := int(units.max()) + 1)[units]
    sums, counts = (rates * used[:, None]).sum(axis=0) @ members, used.sum(axis=0) @ members
    model, people = (sums.sum(axis=1) / counts.sum()).round(12)
    found = {"rate": model, "people_mean": people, "difference": model - people}
    if size < 2:
        return found | dict.fromkeys(("low", "high", "p"), np.nan)
    weights = random.standard_exponential((draws, size))
    models, means = sums @ weights.T / (weights @ counts)
    variance, df = _added_by_people(settings, used, members)
    means += np.sqrt(variance) * random.standard_t(df, draws)
    unseen = unseen_shares(random, size, draws, _UNSEEN)
    lows = models * (1 - unseen) - means
    lows, highs, rank = np.sort(lows), np.sort(lows + unseen)[::-1], int(TAIL * draws)
    beyond = 2 * min(np.sum(lows <= 0), np.sum(highs >= 0))
    return found | {
        "low": max(lows[rank], -1),
        "high": min(highs[rank], 1),
        "p": np.clip(beyond, 1, draws) / draws,
    }


def _added_by_people(
    settings: Sequence[SettingCounts], used: np.ndarray, members: np.ndarray
) -> tuple[float, int]:
    """The variance that the sampling of people adds to their mean, and its degrees of freedom.

    The variance of single person-by-item cells is subtracted, because resampling the items already includes it.
    """
    variance, df = 0.0, 0
    for one, items in zip(settings, used, strict=True):
        shares = items / np.maximum(one.total.sum(axis=0), 1) / used.sum()
        mean = (one.hits @ shares).sum() / (one.total @ shares).sum()
        errors = (one.hits - mean * one.total) * shares @ members
        if (count := len(errors)) > 1:
            variance += np.square(errors.sum(axis=1)).sum() * count / (count - 1) - np.square(errors).sum()
            df += count - 1
    return max(variance, 0), max(df, 1)


def _percentile(settings: Sequence[SettingCounts]) -> float:
    """The percentage of people whom the model outscores, each on their own items and setting. Ties count half."""
    signs = []
    for rates, hits, total in settings:
        shared = np.isfinite(rates) & (total > 0)
        lead = (shared * (np.nan_to_num(rates) - hits / np.maximum(total, 1))).sum(axis=1)
        signs += list(np.sign(lead.round(9))[shared.any(axis=1)])
    return 50 * (float(np.mean(signs)) + 1)


def against_people(
    cells: pd.DataFrame, outcome: str, draws: int, seed: int, apart: bool = True
) -> list[dict[str, Any]]:
    """Compare the models in `cells`, pooled, with the people in them. The last row covers all shared settings.

    With `apart`, a row for each setting comes first.
    """
    named = cells["setting"].ne(UNSPECIFIED).all()
    setting, names = pd.factorize(cells["setting"] if named else np.full(len(cells), UNSPECIFIED), sort=True)
    item, person, unit = (
        pd.factorize(cells[name], sort=True)[0] for name in ("item", "respondent", ITEM_SET)
    )
    hits, total = cells["hits"].to_numpy(dtype=float), cells["total"].to_numpy(dtype=float)
    model, place = (cells["agent"] == MODEL).to_numpy(), setting * (item.max(initial=0) + 1) + item
    shared = np.isin(place, np.intersect1d(place[model], place[~model]))

    def compared(name: str, numbers: Sequence[int]) -> dict[str, Any]:
        items, firsts = np.unique(item[rows := shared & np.isin(setting, numbers)], return_index=True)
        parts = []
        for number in numbers:
            mine, theirs = (shared & (setting == number) & side for side in (model, ~model))
            right, asked = (
                np.bincount(items.searchsorted(item[mine]), one[mine], len(items)) for one in (hits, total)
            )
            who = np.unique(person[theirs], return_inverse=True)[1]
            counts = np.zeros((2, who.max() + 1, len(items)))
            for table, values in zip(counts, (hits, total), strict=True):
                np.add.at(table, (who, items.searchsorted(item[theirs])), values[theirs])
            parts.append(SettingCounts(right / np.where(asked > 0, asked, np.nan), *counts))
        units = np.unique(unit[rows][firsts], return_inverse=True)[1]
        sizes = {"setting": name, "items": len(items), "people": sum(len(part.hits) for part in parts)}
        interval = difference_interval(parts, stream(seed, outcome, name), draws, units)
        return sizes | interval | {"percentile": _percentile(parts)}

    numbers = np.unique(setting[shared]).tolist()
    singles = [compared(names[number], [number]) for number in numbers if apart or len(numbers) == 1]
    return singles + ([compared(BOTH, numbers)] if len(numbers) > 1 else [])


def _each_level(
    design: Design, groups: tuple[str, str], outcome: str, draws: int, seed: int
) -> Iterator[dict[str, Any]]:
    """The rows that compare one model with one group of people.

    If just one of the two has a condition in place of a setting, each level is first compared with the other side.
    """
    cells = design.cells(outcome, groups)
    if len(divided := [group for group in groups if group in design.levels_as_settings]) == 1:
        for level in design.levels_as_settings[divided[0]]:
            some = cells[(cells["group"] != divided[0]) | (cells["setting"] == level)]
            yield from against_people(some.assign(setting=level), outcome, draws, seed)
    yield from against_people(cells, outcome, draws, seed)


def main_rows(design: Design, table: pd.DataFrame) -> pd.DataFrame:
    """The rows of `versus_people` to report: normally the row for all settings together.

    Where a condition took the place of the setting, each of its levels is reported instead. The new columns `model`
    and `sample` name the two sides, with that level.
    """
    rows = []
    for _, pair in table.groupby(["outcome", "against", "respondent"], sort=False):
        records = pair.to_dict("records")
        sides = {"model": records[0]["respondent"], "sample": records[0]["against"]}
        levels = {side: design.levels_as_settings.get(name, []) for side, name in sides.items()}
        apart = [row for row in records if row["setting"] in (*levels["model"], *levels["sample"])]
        rows += [
            row
            | {
                side: name + f" ({row['setting']})" * (row["setting"] in levels[side])
                for side, name in sides.items()
            }
            for row in apart or records[-1:]
        ]
    return pd.DataFrame(rows, columns=[*table.columns, "model", "sample"])


def versus_people(design: Design, draws: int, seed: int) -> pd.DataFrame:
    """Each model, under each of its conditions, against each group of people."""
    models, people = (design.agents.index[design.agents == agent] for agent in (MODEL, PEOPLE))
    rows = [
        {"respondent": model, "against": group, "outcome": outcome, **row}
        for outcome in OUTCOMES
        for model in models
        for group in people
        for row in _each_level(design, (model, group), outcome, draws, seed)
    ]
    columns = ["respondent", "against", "outcome", "setting", "items", "people"]
    columns += ["rate", "people_mean", "difference", "low", "high", "percentile", "p"]
    return pd.DataFrame(rows, columns=columns)
