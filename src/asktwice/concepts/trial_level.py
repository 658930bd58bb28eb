"""What single trials show and averages hide: order bias, and a mixed model of ratings. Beyond the paper."""

from collections.abc import Iterable, Mapping

import numpy as np
import pandas as pd
from scipy import sparse, special

from asktwice.concepts.analysis import main_tasks
from asktwice.concepts.choices import are_people, encode_choices
from asktwice.concepts.structure import Structure
from asktwice.data.responses import PEOPLE, RATINGS, TRIPLETS, Judgements
from asktwice.stats.glmm import MixedFit, fit_lmm
from asktwice.stats.intervals import TAIL, exact_interval


def option_order(sources: Iterable[Judgements]) -> pd.DataFrame:
    """How often the first option of a triplet wins. The interval is over people if several, else exact."""
    rows = []
    for source in sources:
        if source.options and (ordered := (trials := encode_choices(source)).choices.ordered).any():
            first = pd.Series(trials.choices.places[ordered, 0] == 0)
            rates = first.groupby(trials.raters[ordered]).mean()
            if are_people(source, trials.raters) and len(rates) > 2:
                half = special.stdtrit(len(rates) - 1, 1 - TAIL) * rates.sem()
                low, high = max(first.mean() - half, 0), min(first.mean() + half, 1)
            else:
                low, high = exact_interval(int(first.sum()), len(first))
            rows.append((source.respondent, source.method, len(first), first.mean(), low, high))
    return pd.DataFrame(rows, columns=["respondent", "method", "choices", "first_option", "low", "high"])


def rating_order(sources: Iterable[Judgements]) -> pd.DataFrame:
    """How well the mean rating of "A and B" agrees with that of "B and A"."""
    rows = []
    for source in (source for source in sources if source.task == RATINGS):
        table = source.table
        table = table[table["ordered"].fillna(True).astype(bool)] if "ordered" in table else table
        means = table.groupby(["concept1", "concept2"], as_index=False)[["rating"]].mean().dropna()
        both = means[means["concept1"] < means["concept2"]].merge(
            means, left_on=["concept1", "concept2"], right_on=["concept2", "concept1"]
        )
        if len(both) > 2:
            a, b = both["rating_x"], both["rating_y"]
            r = a.corr(b) if a.nunique() > 1 and b.nunique() > 1 else np.nan
            rows.append((source.respondent, source.method, len(both), r, (a - b).abs().mean()))
    return pd.DataFrame(rows, columns=["respondent", "method", "pairs", "r_between_orders", "mean_gap"])


def fit_ratings(
    ratings: Judgements, triplets: Structure | None, categories: Mapping[str, str]
) -> MixedFit | None:
    """An `lmer` of single ratings on `same_category` and on `triplet_distance`, whichever are known.

    The distance comes from the respondent's own triplets. It is residualised by `_own_part` and standardised, so
    its slope measures coherence beyond the category split. A model's runs are not raters, so they are averaged
    first.
    """
    rows = ratings.table.dropna(subset="rating").query("concept1 != concept2")
    if ratings.agent != PEOPLE:
        rows = rows.groupby(["concept1", "concept2"], as_index=False)[["rating"]].mean().assign(rater="")
    a, b = rows["concept1"], rows["concept2"]
    rows = rows.assign(pair=a.where(a < b, b) + " / " + b.where(a < b, a), same_category=0.0)
    fixed = []
    if all(categories.get(concept) for concept in {*a, *b}):
        rows["same_category"] = (a.map(dict(categories)) == b.map(dict(categories))).astype(float)
        fixed += ["same_category"] if rows["same_category"].nunique() > 1 else []
    if triplets and {*a, *b} <= set(triplets.matrix.index):
        at = [triplets.matrix.index.get_indexer(pd.Index(side)) for side in (a, b)]
        own = _own_part(
            triplets.matrix.to_numpy()[at[0], at[1]], at, rows["same_category"].to_numpy(dtype=int)
        )
        rows["triplet_distance"] = (own / max(own.std(), 1e-9)).round(6)
        fixed.append("triplet_distance")
    if not fixed:
        return None
    random = ["(1 | concept1)", "(1 | concept2)"]
    random += ["(1 | pair)"] if rows["pair"].duplicated().any() else []
    if rows["rater"].nunique() > 2:
        random += [f"({term} | rater)" for term in ("1", *(f"0 + {name}" for name in fixed))]
    return fit_lmm(f"rating ~ {' + '.join(fixed + random)}", rows)


def _own_part(distances: np.ndarray, concepts: list[np.ndarray], same: np.ndarray) -> np.ndarray:
    """The residuals of the distances, after regressing out each concept's mean distance within and between categories.

    Pairs that share a concept are not independent, and a test of the raw distance rejects far too often.
    """
    rows, columns = np.tile(np.arange(len(same)), 2), np.concatenate([2 * side + same for side in concepts])
    design = sparse.csr_array((np.ones(len(rows)), (rows, columns)))
    return distances - design @ sparse.linalg.lsqr(design, distances, atol=1e-14, btol=1e-14)[0]


def rating_models(structures: Iterable[Structure], categories: Mapping[str, str]) -> pd.DataFrame:
    """`fit_ratings` for each respondent: its slopes, with lmerTest's Satterthwaite tests."""
    main: dict[tuple[str, str], Structure] = {}
    for one in main_tasks(structures):  # Of several tasks of choices, the first gives the distances.
        main.setdefault((one.source.respondent, one.source.kind), one)
    rows = []
    for (respondent, kind), ratings in main.items():
        if kind != RATINGS:
            continue
        fit = (
            None
            if ratings.undefined
            else fit_ratings(ratings.source, main.get((respondent, TRIPLETS)), categories)
        )
        why = ratings.undefined or "it has neither categories nor triplets on the same concepts"
        note = " ".join(fit.notes) if fit else f"Not fitted: {why}."
        slopes = fit.coefficients.iloc[1:].to_dict("records") if fit else []
        rows += [{"respondent": respondent, **slope, "note": note} for slope in slopes or [{"term": ""}]]
    return pd.DataFrame(rows, columns=["respondent", "term", "estimate", "se", "df", "t", "p", "note"])
