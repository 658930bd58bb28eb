"""Bootstrap intervals for coherence and alignment, and tests between respondents. Beyond the paper."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np
import pandas as pd

from asktwice.concepts.agreement import DRAWS
from asktwice.concepts.analysis import PAIR_KEY, Pair, is_main, pair_key, shared_concepts
from asktwice.concepts.comparisons import ALL
from asktwice.concepts.dissimilarities import MIN_CONCEPTS
from asktwice.concepts.encoded import NOTHING, WITHIN_PAIRS, Encoded, encode
from asktwice.concepts.structure import Structure, direct_distances, reduced, row_distances
from asktwice.data.responses import PEOPLE, TRIPLETS
from asktwice.stats.embedding import fit_triplets
from asktwice.stats.intervals import fisher, fisher_spread, r2_interval, welch
from asktwice.stats.procrustes import procrustes_r2
from asktwice.stats.resampling import run_draws, stream

_FRESH_STARTS = 2
_ABOUT = ["agent", "task", "other_task", "main"]


def distances_of(
    data: Encoded, random: np.random.Generator, warm_start: np.ndarray | None = None
) -> np.ndarray:
    """The distances that some rows of data give. Triplets are refitted, and features are not yet reduced by MDS."""
    if data.kind != TRIPLETS:
        return direct_distances(data)
    starts = _FRESH_STARTS + (warm_start is None)
    fit = fit_triplets(
        data.values.reshape(-1, 3),
        len(data.concepts),
        starts=starts,
        tolerance=1e-6,
        seed=random,
        warm_start=warm_start,
    )
    return row_distances(fit.coordinates, "euclidean")


@dataclass(frozen=True, eq=False)
class _Source:
    """What a worker needs to draw one source."""

    label: str
    kind: str
    distances: np.ndarray
    data: Encoded | None  # None where nothing can be resampled
    warm_start: np.ndarray | None


@dataclass(frozen=True, eq=False)
class Bootstrap:
    """Draws of r² for pairs of sources, over all concepts and within categories."""

    rows: pd.DataFrame  # PAIR_KEY, _ABOUT, `scope`, `concepts`, `r2`, `df` and `resampled`
    draws: np.ndarray  # draws x rows

    @property
    def intervals(self) -> pd.DataFrame:
        """Each r² with its 95% interval, and what was resampled on each side."""
        bounds = [
            r2_interval(r2, draws, df)
            for r2, draws, df in zip(self.rows["r2"], self.draws.T, self.rows["df"], strict=True)
        ]
        low, high = np.reshape(bounds, (-1, 2)).T
        return self.rows[[*PAIR_KEY, "scope", "concepts", "r2"]].assign(
            low=low, high=high, resampled=self.rows["resampled"]
        )


def category_members(concepts: Sequence[str], categories: Mapping[str, str]) -> dict[str, list[str]]:
    """The concepts of each category that is large enough to analyse, if there are several categories."""
    members: dict[str, list[str]] = {}
    for concept in concepts:
        members.setdefault(categories.get(concept, ""), []).append(concept)
    members.pop("", None)
    return {
        name: some for name, some in sorted(members.items()) if len(some) >= MIN_CONCEPTS and len(members) > 1
    }


def positions(structure: Structure, concepts: Sequence[str]) -> tuple[int, ...]:
    """Where these concepts stand in a structure's matrix."""
    return tuple(structure.matrix.index.get_indexer(pd.Index(concepts)).tolist())


def cut(kind: str, distances: np.ndarray, at: Sequence[int], within: bool) -> np.ndarray:
    """A source's matrix for some concepts.

    Within a category, features get their own MDS: three dimensions for all concepts can flatten one category.
    """
    block = np.ix_(at, at)
    return reduced(kind, distances[block]) if within else reduced(kind, distances)[block]


def full_distances(structure: Structure, data: Encoded) -> np.ndarray:
    """The distances of a `described` structure as `distances_of` gives them."""
    return structure.matrix.to_numpy() if data.kind == TRIPLETS else direct_distances(data)


def bootstrap(
    pairs: Sequence[Pair], categories: Mapping[str, str] | None = None, *, draws: int = DRAWS, seed: int = 0
) -> Bootstrap:
    """Resample every source of these `described` pairs, and refit each triplet embedding in every draw.

    The concepts are never resampled, so an interval speaks of repeating the study on the same concepts. A
    respondent's own pairs are also compared within each category.
    """
    pairs = [pair for pair in pairs if len(shared_concepts(pair)) >= MIN_CONCEPTS]
    structures = list({id(one): one for pair in pairs for one in pair}.values())
    encoded = [encode(one.source) for one in structures]
    sources = [
        _Source(
            one.label,
            data.kind,
            full_distances(one, data),
            None if data.unit == NOTHING else data,
            one.fit.coordinates if one.fit else None,
        )
        for one, data in zip(structures, encoded, strict=True)
    ]
    rows = []
    cuts: list[list[_Cut]] = []
    for pair in pairs:
        sides, concepts = [structures.index(one) for one in pair], shared_concepts(pair)
        own = pair[0].source.respondent == pair[1].source.respondent
        df = min((encoded[side].size - 1 for side in sides if encoded[side].unit != NOTHING), default=np.nan)
        resampled = "; ".join(_in_words(encoded[side]) for side in sides)
        a, b = (one.source for one in pair)
        about = (a.agent, a.task, b.task, is_main(a) and is_main(b))
        for scope, some in (
            {ALL: concepts} | (category_members(concepts, categories or {}) if own else {})
        ).items():
            cuts.append([(side, positions(structures[side], some), scope != ALL) for side in sides])
            rows.append((*pair_key(pair).values(), *about, scope, len(some), df, resampled))
    table = pd.DataFrame(rows, columns=[*PAIR_KEY, *_ABOUT, "scope", "concepts", "df", "resampled"])
    table["r2"] = _compare(sources, [source.distances for source in sources], cuts)
    drawn = run_draws(partial(_draw, sources, cuts, seed), draws)
    return Bootstrap(table, np.reshape(drawn, (draws, len(table))))


def _in_words(data: Encoded) -> str:
    return data.unit if data.unit in {NOTHING, WITHIN_PAIRS} else f"{data.size} {data.unit}"


_Cut = tuple[int, tuple[int, ...], bool]  # a source's number, positions of concepts, and whether one category


def _draw(sources: list[_Source], cuts: list[list[_Cut]], seed: int, number: int) -> np.ndarray:
    distances = []
    for source in sources:
        random = stream(seed, source.label, number)
        data = source.data
        distances.append(
            distances_of(data.resampled(random), random, source.warm_start) if data else source.distances
        )
    return _compare(sources, distances, cuts)


def _compare(sources: list[_Source], distances: list[np.ndarray], cuts: list[list[_Cut]]) -> np.ndarray:
    needed = {side for sides in cuts for side in sides}
    matrices = {side: cut(sources[side[0]].kind, distances[side[0]], side[1], side[2]) for side in needed}
    return np.array([procrustes_r2(matrices[a], matrices[b]) for a, b in cuts], dtype=float)


def coherence_tests(drawn: Bootstrap) -> pd.DataFrame:
    """People's coherence against each model's, on the same two tasks and concepts: Welch on Fisher's scale."""
    rows = drawn.rows.assign(variance=[fisher_spread(draws) ** 2 for draws in drawn.draws.T])
    rows = rows[(rows["respondent"] == rows["other_respondent"]) & rows["r2"].notna()]
    people = rows[(rows["agent"] == PEOPLE) & rows["main"].astype(bool)]
    matched = rows[rows["agent"] != PEOPLE].merge(
        people, on=["task", "other_task", "scope"], suffixes=("", "_")
    )
    tests = []
    for row in matched[matched["concepts"] == matched["concepts_"]].to_dict("records"):
        gap = float(fisher(row["r2_"]) - fisher(row["r2"]))
        test = welch(gap, np.array([row["variance"], row["variance_"]]), np.array([row["df"], row["df_"]]))
        names = [row[name] for name in ("respondent", "method", "other_method", "scope", "respondent_")]
        tests.append((*names, row["r2"], row["r2_"], row["r2_"] - row["r2"], test["p"]))
    columns = [
        "respondent",
        "method",
        "other_method",
        "scope",
        "against",
        "r2",
        "people_r2",
        "people_lead",
        "p",
    ]
    return pd.DataFrame(tests, columns=columns)
