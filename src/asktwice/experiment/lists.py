"""Dividing comprehension items into the lists that participants get."""

from collections import Counter
from itertools import combinations
from typing import NamedTuple

import pandas as pd
from scipy.optimize import linear_sum_assignment

from asktwice.data.conditions import ITEM_SET, MOST_LEVELS, levels_of
from asktwice.data.options import OPTIONS
from asktwice.errors import InputError

LIST, CELL = "list", " cell"  # No user's heading begins with a space.
OWN = ("item", "prompt", "answer", OPTIONS)
_MOST_VERSIONS = 16


class Lists(NamedTuple):
    """The items, with a row for each `list` that an item is in. In a Latin square, CELL is its cell of the design."""

    rows: pd.DataFrame
    warnings: list[str]


def further_columns(items: pd.DataFrame) -> list[str]:
    """The columns that describe the items, which an export carries along."""
    return [name for name in items.columns if name not in {*OWN, "fingerprint", LIST}]


def item_lists(items: pd.DataFrame) -> Lists:
    """A Latin square of the items' sets, if they have sets and no lists of their own. Otherwise the `plain_lists`."""
    sets = sets_of(items)
    versions = int(sets.value_counts().max())
    if LIST not in items and 1 < versions <= _MOST_VERSIONS and sets.nunique() > 1:
        return _latin_square(items, sets, versions)
    rows = plain_lists(items)
    twice = rows["item"][pd.concat([sets, rows[LIST]], axis=1).duplicated()]
    if twice.empty:
        return Lists(rows, [])
    way_out = (
        f"A Latin square needs two or more sets of at most {_MOST_VERSIONS} versions, and no column `{LIST}`."
    )
    return Lists(
        rows, [f"People will see several versions of one set, as with the item {twice.iloc[0]!r}. {way_out}"]
    )


def plain_lists(items: pd.DataFrame) -> pd.DataFrame:
    """The items with the user's own lists, or else split into two lists that are balanced for answers and factors."""
    if LIST in items:
        return items.assign(**{LIST: _own_lists(items)})
    factors = sorted(further_columns(items), key=lambda name: items[name].nunique())
    order = items.sort_values(["answer", *factors]).index
    return items.assign(**{LIST: pd.Series([str(1 + rank % 2) for rank in range(len(order))], order)})


def sets_of(items: pd.DataFrame) -> pd.Series:
    """Each item's set. An item without one is a set of its own."""
    alone = "item " + items["item"].astype(str)
    return ("set " + levels_of(items[ITEM_SET])).fillna(alone) if ITEM_SET in items else alone


def _own_lists(items: pd.DataFrame) -> pd.Series:
    lists = items[LIST].astype(str).where(items[LIST].notna(), "").str.removesuffix(".0")
    if (lists == "").any():
        item = items["item"][lists == ""].iloc[0]
        raise InputError(f"The item {item!r} has no list. Give it one, or delete the `{LIST}` column.")
    return lists


def _latin_square(items: pd.DataFrame, sets: pd.Series, count: int) -> Lists:
    """Deal the versions of each set to `count` lists, so that every list has about equally many of each cell.

    Sets are dealt one at a time, by solving an assignment problem whose cost is how many items of that cell a list
    already has. Ties are broken by balancing the answers and other factors. A smaller set is dealt repeatedly if its
    size divides `count`, which puts a filler in every list.
    """
    names = [name for name in [*further_columns(items), "answer"] if name != ITEM_SET]
    labels = pd.DataFrame({name: levels_of(items[name]).fillna("") for name in names})
    labels = labels.loc[:, labels.nunique() <= MOST_LEVELS]
    cells = _cells(labels, sets, count)
    traits = {
        row: [*own.items(), *((cell, *one) for one in own.items())]
        for row, cell, own in zip(labels.index, cells, labels.to_dict("records"), strict=True)
    }
    held: list[Counter[object]] = [Counter() for _ in range(count)]
    placed = []
    order = labels.assign(**{CELL: cells}).sort_values([*labels.columns[::-1], CELL], kind="stable").index
    for _, own in sets[order].groupby(sets[order], sort=False):
        rows = list(own.index) * (1 if count % len(own) else count // len(own))
        costs = [
            [10**6 * has[cells[row]] + sum(has[one] for one in traits[row]) for has in held] for row in rows
        ]
        for version, number in zip(*linear_sum_assignment(costs), strict=True):
            held[number].update([cells[rows[version]], *traits[rows[version]]])
            placed.append((rows[version], str(number + 1)))
    index, lists = zip(*sorted(placed), strict=True)
    table = items.assign(**{CELL: cells}).loc[list(index)].assign(**{LIST: list(lists)})
    return Lists(table.reset_index(drop=True), _imbalance(table[table[CELL] != ""], count))


def _cells(labels: pd.DataFrame, sets: pd.Series, count: int) -> pd.Series:
    """Each item's cell of the design, as a number in text, or "" for a filler.

    The cells are the combinations of the fewest columns that tell apart the versions within every set.
    """
    several = sets.duplicated(keep=False)
    labels, sets = labels[several], sets[several]
    varied = [name for name in labels if labels[name].groupby(sets).nunique().max() > 1]
    subsets = [list(some) for size in range(1, 5) for some in combinations(varied, size)]
    for some in sorted(subsets, key=lambda some: "answer" in some):
        if (
            len(labels[some].drop_duplicates()) == count
            and not labels[some].assign(**{CELL: sets}).duplicated().any()
        ):
            varied = some
            break
    cells = labels.groupby(varied).ngroup() if varied else sets.groupby(sets).cumcount()
    return cells.astype(str).reindex(several.index, fill_value="")


def _imbalance(versions: pd.DataFrame, count: int) -> list[str]:
    sizes = pd.crosstab(versions[LIST].to_numpy(), versions[CELL].to_numpy()).to_numpy()
    if (sizes == sizes[0]).all():
        return []
    return [
        f"The {count} lists of the Latin square have {sizes.min()} to {sizes.max()} items of each cell. They are even "
        f"if each set has one version of every cell, and the number of sets is a multiple of {count}. "
        f"To divide the items yourself, give them a column `{LIST}`."
    ]
