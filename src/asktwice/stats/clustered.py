"""Tests and differences for proportions whose observations come in clusters, such as items and people.

They assume nothing about how an effect varies from cluster to cluster, which a GLMM with intercepts alone takes to be
not at all. A table of `cells` has `hits` out of `total`, and a column of labels for each variable and each kind of
cluster. A row whose cluster is missing belongs to none of that kind, as a model's row belongs to no person.
"""

from collections.abc import Sequence
from itertools import combinations

import numpy as np
import pandas as pd
from scipy import linalg, special, stats

from asktwice.stats.intervals import TAIL

Term = tuple[str, ...]  # The variables of a main effect or of an interaction.
_NEGLIGIBLE = 1e-7


def indicators(table: pd.DataFrame, terms: Sequence[Term]) -> np.ndarray:
    """A column of ones, and then a column for each combination of levels in each term."""
    codes = [table.groupby(list(term)).ngroup().to_numpy() for term in terms]
    return np.hstack([np.ones((len(table), 1)), *(np.eye(code.max() + 1)[code] for code in codes)])


def permutation_test(
    cells: pd.DataFrame,
    term: Term,
    others: Sequence[Term],
    clusters: Sequence[str],
    within: str | None,
    random: np.random.Generator,
    draws: int,
) -> float:
    """The p value of a term in a logistic regression that has the `others`, or NaN if they leave nothing of it.

    Each cluster's contribution to the term's score has its sign flipped at random. For two levels within items, that
    is swapping the levels within items. With two kinds of cluster a draw adds both, which errs towards caution.
    Given `within`, rows are set only against those with the same label in that column.
    """
    grouped = cells.groupby(list(dict.fromkeys(name for one in (term, *others) for name in one)))
    design = grouped[["hits", "total"]].sum().reset_index()
    place, total = grouped.ngroup().to_numpy(), design["total"].to_numpy(dtype=float)
    nuisance, tested = indicators(design, others), indicators(design, [term])
    if not _beyond(tested, _basis(nuisance)).shape[1]:
        return np.nan
    fitted = _fitted_rates(_basis(nuisance), design["hits"].to_numpy(dtype=float), total)
    # Where the others already predict all or none, nothing is left to explain.
    root = np.sqrt(total * fitted * (1 - fitted)) * (np.minimum(fitted, 1 - fitted) > _NEGLIGIBLE)
    explained = _basis(root[:, None] * nuisance)
    directions = _beyond(root[:, None] * tested, explained)
    if not directions.shape[1]:
        return 1.0
    weights = (directions / np.where(root > 0, root, np.inf)[:, None])[place]
    sizes = cells["total"].to_numpy(dtype=float)
    if within:
        weights = _centred(weights, np.maximum(sizes * (root**2 / total)[place], 1e-12), cells[within])
    contributions = pd.DataFrame(
        weights * (cells["hits"].to_numpy(dtype=float) - sizes * fitted[place])[:, None]
    )
    flipped = np.zeros((draws - 1, directions.shape[1]))
    for name in clusters:
        cluster = pd.factorize(cells[name], sort=True)[0]
        scores = contributions.groupby(cluster).sum().loc[0:].to_numpy()
        shares = _sums(cluster, place, sizes, len(design)) / total
        flipped += random.choice([-1.0, 1.0], (draws - 1, len(scores))) @ (
            scores * _unshrinking(shares, directions, explained)[:, None]
        )
    observed = np.square(contributions.sum()).sum()
    return float((1 + np.sum(np.square(flipped).sum(axis=1) >= observed * (1 - 1e-6) - 1e-12)) / draws)


def _centred(columns: np.ndarray, weights: np.ndarray, labels: pd.Series) -> np.ndarray:
    """The columns less their weighted means among the rows of each label."""
    weighted = pd.DataFrame(np.c_[columns, np.ones(len(columns))] * weights[:, None])
    sums = weighted.groupby(labels.to_numpy()).transform("sum").to_numpy()
    return columns - sums[:, :-1] / sums[:, -1:]


def _basis(columns: np.ndarray) -> np.ndarray:
    left, sizes, _ = linalg.svd(columns, full_matrices=False)
    return left[:, sizes > _NEGLIGIBLE]


def _beyond(columns: np.ndarray, basis: np.ndarray) -> np.ndarray:
    return _basis(columns - basis @ (basis.T @ columns))


def _fitted_rates(columns: np.ndarray, hits: np.ndarray, total: np.ndarray) -> np.ndarray:
    """A logistic regression, by Newton's method. It runs on long enough for a rate of 0 or 1 to be reached."""
    logits = np.zeros(len(hits))
    for _ in range(100):
        rates = special.expit(logits)
        root = np.sqrt(np.maximum(total * rates * (1 - rates), 1e-12))
        step = columns @ linalg.lstsq(root[:, None] * columns, (hits - total * rates) / root)[0]
        logits += step / max(np.abs(step).max() / 2, 1)
        if np.abs(special.expit(logits) - rates).max() < 1e-11:
            break
    return special.expit(logits)


def _sums(cluster: np.ndarray, place: np.ndarray, values: np.ndarray, width: int) -> np.ndarray:
    """The values summed by cluster and by place."""
    inside, count = cluster >= 0, cluster.max() + 1
    return np.bincount(cluster[inside] * width + place[inside], values[inside], count * width).reshape(
        count, width
    )


def _unshrinking(shares: np.ndarray, directions: np.ndarray, explained: np.ndarray) -> np.ndarray:
    """The factor that restores each cluster's score to its size before the other terms were fitted to it."""
    whole = shares @ np.square(directions).sum(axis=1)
    lost = np.square((shares[:, None, :] * explained.T) @ directions).sum(axis=(1, 2))
    return np.sqrt(whole / np.maximum(whole - lost, 1e-12))


def level_differences(
    cells: pd.DataFrame, variable: str, others: Sequence[str], clusters: Sequence[str], within: str | None
) -> pd.DataFrame:
    """Each two levels' rates and their `difference`, with `low`, `high`, `p`, and `p_holm` over all the pairs.

    Differences are adjusted for the `others`, and taken within the labels of the column `within`. Their variance
    comes from the clusters. In a balanced design this is the paired t test, or Welch's where the levels share none.
    """
    code, levels = pd.factorize(cells[variable], sort=True)
    total = cells["total"].to_numpy(dtype=float)
    columns = [np.eye(len(levels))[code], cells[["hits"]].to_numpy(dtype=float) / total[:, None]]
    table = np.hstack([*columns, indicators(cells, [(name,) for name in others])])
    table = _centred(table, total, cells[within]) if within else table
    table = table * np.sqrt(total)[:, None]
    explained = _basis(table[:, len(levels) + 1 :])
    table = table[:, : len(levels) + 1] - explained @ (explained.T @ table[:, : len(levels) + 1])
    x, y = table[:, :-1], table[:, -1]
    inverse = linalg.pinvh(x.T @ x, atol=_NEGLIGIBLE)
    effects = inverse @ x.T @ y
    first, second = np.array(list(combinations(range(len(levels)), 2))).T
    contrasts = np.eye(len(levels))[second] - np.eye(len(levels))[first]
    influence = pd.DataFrame((x * (y - x @ effects)[:, None]) @ inverse)
    parts = [part for name in clusters for part in _parts(influence, code, cells[name].to_numpy())]
    variances = np.array(
        [np.square(part @ contrasts.T).sum(axis=0) * len(part) / (len(part) - 1) for part in parts]
    )
    units = cells.groupby(code)[list(clusters)].nunique().min(axis=1).to_numpy()
    fewest = np.minimum(units[first], units[second])
    found = _t_tests(
        contrasts @ effects, variances.reshape(-1, len(first)), [len(p) - 1 for p in parts], fewest
    )
    known = np.abs(contrasts @ inverse @ x.T @ x - contrasts).max(axis=1) < 1e-6
    label = pd.factorize(cells[within])[0] if within else np.zeros(len(cells), int)
    hits, sizes = (
        _sums(code, label, cells[name].to_numpy(float), int(label.max()) + 1) for name in ("hits", "total")
    )
    met = sizes @ (sizes > 0).T
    rates = (
        hits @ (sizes > 0).T / np.where(met > 0, met, np.nan)
    )  # Each level's, on what it shares with each other.
    found = found.assign(level=levels[second], other_level=levels[first], rate=rates[second, first])
    found = found.assign(other_rate=rates[first, second])[known & (fewest > 1)]
    return found.assign(p_holm=holm(found["p"].to_numpy())).reset_index(drop=True)


def _parts(influence: pd.DataFrame, code: np.ndarray, labels: np.ndarray) -> list[np.ndarray]:
    """Each cluster's influence on the effects, in a part for each level's own clusters and one for the shared."""
    held = pd.Series(code).groupby(labels).agg(["min", "max"])
    kind = held["min"].where(held["min"] == held["max"], -1)
    return [part.to_numpy() for _, part in influence.groupby(labels).sum().groupby(kind) if len(part) > 1]


def _t_tests(
    difference: np.ndarray, variances: np.ndarray, dfs: Sequence[int], units: np.ndarray
) -> pd.DataFrame:
    """Where every unit shows the same difference, the sign test and the share of units that can go unseen stand in."""
    variance, difference = variances.sum(axis=0), difference.round(12) + 0.0
    varies = variance > 1e-14
    error = np.sqrt(np.where(varies, variance, 1))
    df = np.where(varies, variance**2 / np.maximum(1 / np.array(dfs, float) @ variances**2, 1e-40), 1)
    half = np.where(varies, stats.t.ppf(1 - TAIL, df) * error, 1 - TAIL ** (1 / units))
    signs = np.where(difference == 0, 1, 0.5 ** (units - 1.0))
    p = np.where(varies, 2 * stats.t.sf(np.abs(difference) / error, df), signs)
    low, high = np.maximum(difference - half, -1), np.minimum(difference + half, 1)
    return pd.DataFrame({"difference": difference, "low": low, "high": high, "p": p})


def holm(p: np.ndarray) -> np.ndarray:
    """Holm's correction of a family of p values."""
    order = np.argsort(p)
    corrected = np.maximum.accumulate(p[order] * np.arange(len(p), 0, -1))
    return np.minimum(corrected, 1)[np.argsort(order)]
