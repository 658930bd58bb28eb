"""The paper's sequence of GLMMs, as functions of any table of trials.

Each function fits what the design supports, and says what it left out and why.
"""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from itertools import pairwise

import pandas as pd

from asktwice.comprehension.analysis import outcome_rows
from asktwice.data.responses import MODEL, OPEN, PEOPLE, UNSPECIFIED
from asktwice.errors import InputError
from asktwice.stats.glmm import INTERCEPT, MOST_COEFFICIENTS, MixedFit, fit_glmm, likelihood_ratio_test

TEST_COLUMNS = ["outcome", "term", "chi2", "df", "p", "note"]


@dataclass(frozen=True, eq=False)
class Sequence:
    """Nested GLMMs of one outcome, each named for the term that it adds to the one before."""

    outcome: str
    fits: dict[str, MixedFit] = field(default_factory=dict)
    left_out: tuple[str, ...] = ()

    @property
    def tests(self) -> pd.DataFrame:
        """The likelihood-ratio test of each added term."""
        rows = [
            {"outcome": self.outcome, "term": term, **likelihood_ratio_test(smaller, larger)}
            for (_, smaller), (term, larger) in pairwise(self.fits.items())
        ]
        return pd.DataFrame(rows, columns=TEST_COLUMNS)


def all_tests(sequences: Iterable[Sequence]) -> pd.DataFrame:
    """The tests of several sequences in one table."""
    tables = [sequence.tests for sequence in sequences if len(sequence.fits) > 1]
    return pd.concat(tables, ignore_index=True) if tables else pd.DataFrame(columns=TEST_COLUMNS)


def among_models(
    trials: pd.DataFrame, outcome: str, *, slopes: bool = False, counts: bool = False, quick: bool = False
) -> Sequence:
    """Intercept only, then model, setting, and model x setting, with item intercepts.

    `slopes` lets each model and setting have its own effect on each item. The models' slopes share one
    variance, since a full covariance matrix of seven models cannot be estimated from 40 items.
    """
    rows = glmm_rows(trials[trials["agent"] == MODEL], outcome)
    if reason := _too_little(rows, outcome, "models"):
        return Sequence(outcome, left_out=(reason,))
    factors = [name for name in ("model", "setting") if varies(rows, name)]
    steps = {INTERCEPT: "1"} | {name: " + ".join(factors[: i + 1]) for i, name in enumerate(factors)}
    if len(factors) == 2:
        steps["model:setting"] = "model * setting"
    random = "(1 + setting | item)" if slopes and "setting" in factors else "(1 | item)"
    random += " + (1 | item:model)" if slopes and "model" in factors else ""
    reasons = [_no_test(outcome, name, rows) for name in ("model", "setting") if name not in factors]
    return _fit(outcome, steps, random, rows, reasons, counts, quick=quick or slopes)


def each_baseline(trials: pd.DataFrame, outcome: str, *, counts: bool = False) -> dict[str, MixedFit]:
    """`outcome ~ model + (1 | item)` with each model as baseline in turn, the lowest rate first."""
    rows = glmm_rows(trials[trials["agent"] == MODEL], outcome)
    if _too_little(rows, outcome, "models"):
        return {}
    models = rows.groupby("model")[outcome].mean().sort_values(kind="stable").index
    if len(models) == 1:
        return {models[0]: fit_glmm(f"{outcome} ~ 1 + (1 | item)", rows, counts=counts)}
    formula = f"{outcome} ~ model + (1 | item)"
    return {model: fit_glmm(formula, rows, {"model": model}, counts=counts) for model in models}


def baseline_intercepts(fits: dict[str, MixedFit]) -> pd.DataFrame:
    """Each baseline's intercept, which tests that model against a rate of .5."""
    return pd.DataFrame(
        {"model": model, **fit.coefficient(INTERCEPT), "note": " ".join(fit.notes)}
        for model, fit in fits.items()
    )


def against_people(
    trials: pd.DataFrame, outcome: str, *, slopes: bool = False, counts: bool = False, quick: bool = False
) -> Sequence:
    """Setting, then agent, then agent x setting, with intercepts for items and units (people and models).

    Only items that both kinds of agent answered take part. `slopes` adds by-item slopes for agent.
    """
    if trials.loc[trials["agent"] == PEOPLE, "group"].nunique() > 1:
        raise InputError("Groups of people are never pooled. Pass the trials of one group at a time.")
    rows = glmm_rows(trials, outcome)
    rows = rows[rows.groupby("item")["agent"].transform("nunique") == 2]
    if reason := _too_little(rows, outcome, "models against people"):
        return Sequence(outcome, left_out=(reason,))
    reasons, base = [], ["setting"] if varies(rows, "setting") else []
    steps = {"setting" if base else INTERCEPT: "".join(base) or "1", "agent": " + ".join([*base, "agent"])}
    if base and rows.groupby("setting")["agent"].nunique().eq(2).sum() > 1:
        steps["agent:setting"] = "setting * agent"
    else:
        reasons.append(
            f"{outcome}: no test of agent x setting, as models and people do not share two settings."
        )
    random = "(1 + agent | item)" if slopes else "(1 | item)"
    if rows["unit"].nunique() > 2:
        random += " + (1 | unit)"
    else:
        reasons.append(f"{outcome}: no unit intercepts, as there is only one person and one model.")
    return _fit(outcome, steps, random, rows, reasons, counts, quick=quick or slopes)


def people_only(
    trials: pd.DataFrame, outcome: str, *, slopes: bool = False, counts: bool = False, quick: bool = False
) -> Sequence:
    """Intercept only, then setting, with intercepts for items and people. `slopes` adds by-item slopes."""
    rows = glmm_rows(trials[trials["agent"] == PEOPLE], outcome)
    if reason := _too_little(rows, outcome, "people"):
        return Sequence(outcome, left_out=(reason,))
    settings = varies(rows, "setting")
    steps = {INTERCEPT: "1"} | ({"setting": "setting"} if settings else {})
    random = "(1 + setting | item)" if slopes and settings else "(1 | item)"
    random += " + (1 | person)" if rows["person"].nunique() > 1 else ""
    reasons = [] if settings else [_no_test(outcome, "setting", rows)]
    return _fit(outcome, steps, random, rows, reasons, counts, quick=quick or slopes)


def own_formula(
    trials: pd.DataFrame, items: pd.DataFrame, formula: str, baseline: Mapping[str, str], counts: bool
) -> MixedFit:
    """Fit a formula that may name the columns of the trials and of their items, `model`, `person` and `unit`."""
    outcome = formula.partition("~")[0].strip()
    rows = glmm_rows(trials, outcome)
    if outcome == "accuracy":
        rows = rows.join(trials[trials.columns.difference(rows.columns)])
    else:
        rows = rows.merge(trials[["item", "fingerprint", "answer"]].drop_duplicates("item"))
    if len(items):
        rows = rows.merge(items[["fingerprint", *items.columns.difference(rows.columns)]], how="left")
    return fit_glmm(formula, rows.assign(person=rows["unit"]), {**_baseline(rows), **baseline}, counts=counts)


def _baseline(rows: pd.DataFrame) -> dict[str, str]:
    levels = {"setting": OPEN, "agent": PEOPLE}
    return {name: level for name, level in levels.items() if rows[name].eq(level).any()}


def glmm_rows(trials: pd.DataFrame, outcome: str, by: Iterable[str] = ()) -> pd.DataFrame:
    """An outcome's rows for a GLMM.

    The respondent's name is in both `model` and `person`. `unit` is the respondent under one combination of
    conditions.
    """
    rows = outcome_rows(trials, outcome, list(by))
    who = rows["respondent"]
    return rows.assign(model=who, person=who, unit=rows["group"] + " " + who)


def varies(rows: pd.DataFrame, factor: str) -> bool:
    """Whether a column has two or more levels. `setting` does not count as varying if some trials lack it."""
    return rows[factor].nunique() > 1 and not (factor == "setting" and rows[factor].eq(UNSPECIFIED).any())


def _no_test(outcome: str, factor: str, rows: pd.DataFrame) -> str:
    why = f"there is only one {factor}" if rows[factor].nunique() < 2 else "some trials have no setting"
    return f"{outcome}: no test of {factor}, as {why}."


def _too_little(rows: pd.DataFrame, outcome: str, who: str) -> str:
    if rows.empty or rows["item"].nunique() < 2:
        need = "scored replies" if outcome == "accuracy" else "repeated replies"
        return f"{outcome}: no GLMM of {who}, as fewer than two of their items have {need}."
    return ""


def _fit(
    outcome: str,
    steps: dict[str, str],
    random: str,
    rows: pd.DataFrame,
    reasons: list[str],
    counts: bool,
    quick: bool,
) -> Sequence:
    largest = [name for name in ("model", "agent", "setting") if name in list(steps.values())[-1]]
    size = rows.groupby(largest).ngroups if largest else 1
    options = {"counts": counts, "quick": quick, "approximate": size > MOST_COEFFICIENTS}
    fits = {
        term: fit_glmm(f"{outcome} ~ {fixed} + {random}", rows, _baseline(rows), **options)
        for term, fixed in steps.items()
    }
    return Sequence(outcome, fits, tuple(reasons))
