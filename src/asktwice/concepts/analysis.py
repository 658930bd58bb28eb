"""Comparing structures: coherence within a respondent, and alignment with people."""

from collections.abc import Iterable, Sequence
from itertools import combinations
from typing import TypeVar

import numpy as np
import pandas as pd
from scipy.cluster import hierarchy
from scipy.spatial.distance import pdist, squareform

from asktwice.concepts.choices import picked_options
from asktwice.concepts.dissimilarities import MIN_CONCEPTS, Dissimilarities
from asktwice.concepts.encoded import encode
from asktwice.concepts.structure import RAW, STORED, Structure
from asktwice.concepts.undefined import AT_CHANCE
from asktwice.data.responses import CHAIN_OF_THOUGHT, FEATURES, PEOPLE, RATINGS, TRIPLETS, VECTORS, Judgements
from asktwice.stats.embedding import held_out_accuracies
from asktwice.stats.procrustes import procrustes_r2, procrustes_test
from asktwice.stats.resampling import run_draws

Pair = tuple[Structure, Structure]
_Sourced = TypeVar("_Sourced", Structure, Dissimilarities)
TASKS = (FEATURES, TRIPLETS, RATINGS)
PAIR_KEY = ["respondent", "method", "other_respondent", "other_method"]


def task_order(source: Judgements) -> tuple[int, bool, str, str]:
    """A key that sorts features, triplets, other choices, ratings and vectors, each before its variants."""
    return [*TASKS, VECTORS].index(source.kind), source.task != source.kind, source.task, source.variant


def in_order(structures: Iterable[_Sourced]) -> list[_Sourced]:
    """Respondents as they first appear, and each one's sources in `task_order`."""
    structures = list(structures)
    respondents = list(dict.fromkeys(one.source.respondent for one in structures))
    return sorted(
        structures, key=lambda one: (respondents.index(one.source.respondent), task_order(one.source))
    )


def all_pairs(structures: Iterable[_Sourced]) -> list[tuple[_Sourced, _Sourced]]:
    """Every two sources."""
    return list(combinations(in_order(structures), 2))


def coherence_pairs(structures: Iterable[_Sourced]) -> list[tuple[_Sourced, _Sourced]]:
    """Every two different tasks of one respondent."""
    own = [(a, b) for a, b in all_pairs(structures) if a.source.respondent == b.source.respondent]
    return [(a, b) for a, b in own if a.source.task != b.source.task]


def alignment_pairs(
    structures: Iterable[_Sourced], own: Sequence[Judgements] = ()
) -> list[tuple[_Sourced, _Sourced]]:
    """Pair every source with each source of another group of people.

    A source of the user's (`own`) comes first in its pair. A paper's models are not paired with the user's people.
    """
    pairs = [(b, a) if a.source.agent == PEOPLE else (a, b) for a, b in all_pairs(structures)]
    pairs = [
        (a, b) for a, b in pairs if b.source.agent == PEOPLE and a.source.respondent != b.source.respondent
    ]
    order = {id(one): i for i, one in enumerate(in_order(one for pair in pairs for one in pair))}
    names, kept = {source.respondent for source in own}, []
    for a, b in sorted(pairs, key=lambda pair: order[id(pair[0])]):
        if a.source.respondent in names or b.source.respondent not in names:
            kept.append((a, b))
        elif a.source.agent == PEOPLE:
            kept.append((b, a))
    return kept


def is_main(source: Judgements) -> bool:
    """Whether a source is verified features, or choices or ratings without chain of thought."""
    return source.kind in TASKS and not source.variant


def main_tasks(structures: Iterable[Structure]) -> list[Structure]:
    """The structures that take part in the central comparison, in order."""
    return [one for one in in_order(structures) if is_main(one.source)]


def pair_key(pair: Pair) -> dict[str, str]:
    """The columns that name a pair in every table."""
    a, b = (one.source for one in pair)
    return dict(zip(PAIR_KEY, (a.respondent, a.method, b.respondent, b.method), strict=True))


def shared_concepts(pair: Pair) -> list[str]:
    """The concepts that both structures place."""
    limits = [one.only for one in pair if one.only is not None]
    return sorted(set(pair[0].matrix.index).intersection(pair[1].matrix.index, *limits))


def points(structure: Structure, concepts: Sequence[str]) -> np.ndarray:
    """A structure's matrix cut down to these concepts. Each row is one point of the Procrustes analysis."""
    matrix = structure.matrix.loc[list(concepts)]
    return (matrix[list(concepts)] if _is_square(structure) else matrix).to_numpy()


def compare(pairs: Sequence[Pair], permutations: int = 0, *, seed: int = 0) -> pd.DataFrame:
    """Each pair's Procrustes `r2`; with `permutations`, also `p` and the shuffled-label `floor`."""

    def one(number: int) -> dict[str, object]:
        pair = pairs[number]
        concepts = shared_concepts(pair)
        notes = [f"Undefined for {s.label}: {s.undefined}." for s in pair if s.undefined]
        numbers = dict.fromkeys(["r2", "p", "floor"] if permutations else ["r2"], np.nan)
        if not notes and len(concepts) < MIN_CONCEPTS:
            notes = [f"Undefined: they share fewer than {MIN_CONCEPTS} concepts."]
        elif not notes:
            a, b = (points(structure, concepts) for structure in pair)
            numbers = (
                vars(procrustes_test(a, b, permutations, seed=seed))
                if permutations
                else {"r2": procrustes_r2(a, b)}
            )
        basis = STORED if STORED in {structure.basis for structure in pair} else RAW
        return {
            **pair_key(pair),
            **numbers,
            "concepts": len(concepts),
            "basis": basis,
            "note": " ".join(notes),
        }

    columns = [*PAIR_KEY, "r2", *(["p", "floor"] if permutations else []), "concepts", "basis", "note"]
    return pd.DataFrame(run_draws(one, len(pairs), local=True), columns=columns)


def within(table: pd.DataFrame) -> pd.DataFrame:
    """The rows that compare a respondent with itself, without the column that repeats its name."""
    own = table[table["respondent"] == table["other_respondent"]]
    return own.drop(columns="other_respondent").reset_index(drop=True)


def inventory(sources: Iterable[Judgements]) -> pd.DataFrame:
    """What each source holds: its raters or runs, its replies or cells, and how many were unreadable."""
    rows = []
    for source in sources:
        table = source.table
        answers = {TRIPLETS: "choice", RATINGS: "rating"}.get(source.kind)
        unreadable = table[answers].isna().to_numpy() if answers else table.isna().to_numpy()
        if source.options:
            unreadable = ~picked_options(source).any(axis=1)
        why = (
            table.loc[unreadable, "status"].value_counts().sort_index()
            if answers and "status" in table
            else {}
        )
        raters = table["rater"].nunique() if answers else None
        share = float(unreadable.mean()) if unreadable.size else np.nan
        reasons = "; ".join(f"{status}: {count}" for status, count in why.items())
        rows.append(
            (source.respondent, source.method, raters, unreadable.size, unreadable.sum(), share, reasons)
        )
    columns = ["respondent", "method", "raters_or_runs", "replies_or_cells", "unreadable", "share", "why"]
    return pd.DataFrame(rows, columns=columns).astype({"raters_or_runs": "Int64"})


def caveats(structures: Iterable[Structure]) -> list[str]:
    """A sentence for each structure that is undefined, had missing data filled in, or did not converge."""
    return [
        f"{one.label}: {f'undefined, as {one.undefined}' if one.undefined else one.caveat}."
        for one in structures
        if one.undefined or one.caveat
    ]


def triplet_fits(structures: Iterable[Structure], *, seed: int = 0) -> pd.DataFrame:
    """How well each embedding of triplets predicts held-out choices, over ten 90/10 splits."""
    chosen = [one for one in structures if one.source.kind == TRIPLETS]

    def one(number: int) -> tuple[object, ...]:
        structure = chosen[number]
        source, data = structure.source, encode(structure.source)
        name = source.respondent + (f" ({CHAIN_OF_THOUGHT})" if source.variant else "")
        task = source.method, 1 / len(source.options or {})
        note = f"Undefined: {structure.undefined}." if structure.undefined else structure.caveat
        if structure.undefined not in ("", AT_CHANCE):
            return name, np.nan, np.nan, np.nan, len(data.values), note, *task
        held = held_out_accuracies(data.values, len(data.concepts), seed=seed)
        return name, held.mean(), held.min(), held.max(), len(data.values), note, *task

    columns = [
        "respondent",
        "held_out_accuracy",
        "worst_split",
        "best_split",
        "triplets",
        "note",
        "method",
        "chance",
    ]
    return pd.DataFrame(run_draws(one, len(chosen), local=True), columns=columns)


def clusters(structure: Structure) -> np.ndarray:
    """Complete-linkage hierarchical clustering (the default of R's `hclust`), as a SciPy linkage."""
    matrix = structure.matrix.to_numpy()
    distances = squareform(matrix, checks=False) if _is_square(structure) else pdist(matrix)
    return hierarchy.linkage(distances.round(6), "complete")  # Rounded so that ties break alike everywhere.


def _is_square(structure: Structure) -> bool:
    return structure.matrix.columns.equals(structure.matrix.index)
