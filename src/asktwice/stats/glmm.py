"""Mixed models in lme4, returned as tidy tables with every warning kept as data."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from scipy import special

from asktwice.errors import InputError
from asktwice.stats.intervals import exact_interval
from asktwice.stats.pooling import pooled
from asktwice.stats.r_bridge import call_r

INTERCEPT = "intercept"
MOST_COEFFICIENTS = 20  # Beyond this the exact fit takes minutes, and callers ask for the approximate one.
POOLED_ABOVE = 10_000  # Rows of counts. Up to the size of the paper's study, a fit is a plain call of glmer.
ALIASED = "The design cannot tell this term from the others."
APPROXIMATE = "Fitted with nAGQ = 0, to save time."
_RANDOM = re.compile(r"\([^()|]*\|[^()]*\)")
_INTERCEPT_OF = re.compile(r"\(\s*1\s*\|\s*(\w+)\s*\)")
_NAME = re.compile(r"[A-Za-z_]\w*")
# lme4's own words hold gradients that differ between machines; they are kept in `MixedFit.messages`.
_SINGULAR = "Singular fit: a random effect's variance is estimated at its bound."
_DOUBTFUL = "lme4 warns that the fit may not have converged. Treat it with care."
_PLAIN_WORDS = {"singular": _SINGULAR}
_PLAIN_WORDS |= dict.fromkeys(("hessian", "converge", "unidentifiable", "scaled gradient"), _DOUBTFUL)


@dataclass(frozen=True, eq=False)
class MixedFit:
    """One fitted model. A fit that failed has no coefficients, and `notes` says why."""

    formula: str
    coefficients: pd.DataFrame  # term, estimate, se, then z and p (Wald), or df, t and p (Satterthwaite)
    random_effects: pd.DataFrame  # group, effect, sd
    log_likelihood: float
    parameters: int
    observations: int
    notes: tuple[str, ...]  # in plain words
    messages: tuple[str, ...]  # as R gave them

    @property
    def table(self) -> pd.DataFrame:
        """The coefficients with a column `note`, which holds the fit's notes in its first row."""
        return coefficient_table({"": self}).drop(columns="outcome")

    def coefficient(self, term: str) -> pd.Series:
        """The row of one term, such as "intercept" or "setting = one-word"; all NaN if there is none."""
        return self.coefficients.set_index("term").reindex([term]).iloc[0]


def fit_glmm(
    formula: str,
    data: pd.DataFrame,
    baseline: Mapping[str, str] | None = None,
    *,
    counts: bool = False,
    quick: bool = False,
    approximate: bool = False,
) -> MixedFit:
    """Fit a logistic `glmer` to a 0/1 outcome, leaving out rows where the outcome is missing.

    baseline     each factor's reference level; by default the first in sorted order
    counts       sum identical rows into binomial counts, and in a large study pool people as `pooling.py` describes.
                 The estimates are the same, and the fit is faster
    quick        for thousands of refits: a looser optimiser and no Hessian. There is then no gradient check, and the
                 standard errors differ slightly
    approximate  use lme4's faster and less exact nAGQ = 0
    """
    outcome, fixed, random = _split(formula)
    rows = _model_rows(formula, data)
    if not rows[outcome].isin([0, 1]).all():
        raise InputError(f"{formula}: {outcome} must be 0 or 1.")
    observations, predictors = len(rows), list(rows.columns[1:])
    if counts:
        rows = rows.groupby(predictors)[outcome].agg(right_="sum", all_="size").reset_index()
    else:
        rows = rows.assign(right_=rows[outcome], all_=1)
    group = _to_pool(rows, fixed, random) if counts and len(rows) > POOLED_ABOVE else ""
    rows = pooled(rows, group) if group else rows
    finite, notes = _separation(rows, outcome, fixed)
    sent, labels = _encode(rows, baseline or {})
    if finite.any():
        response = "cbind(right_, all_ - right_)" if counts else outcome
        result = call_r(
            "fit_binomial", response, fixed, random, sent.assign(finite_=finite), quick, approximate, group
        )
        notes += [APPROXIMATE] if approximate else []
    else:
        result = {"error": ["nothing varies within its cells"], "said": []}
    if counts and "error" not in result:  # Without the binomial coefficients it is the trials' likelihood.
        result["log_likelihood"][0] -= _log_binomial(rows["all_"], rows["right_"]).sum()
    fit = _tidy(formula, result, labels, observations, notes)
    z = fit.coefficients["estimate"] / fit.coefficients["se"]
    fit.coefficients[["z", "p"]] = np.column_stack([z, 2 * special.ndtr(-z.abs())])
    return fit


def fit_lmm(formula: str, data: pd.DataFrame) -> MixedFit:
    """Fit `lmer` by REML, with lmerTest's Satterthwaite tests."""
    sent, labels = _encode(_model_rows(formula, data), {})
    result = call_r("fit_linear", formula, sent)
    fit = _tidy(formula, result, labels, len(sent), [])
    t, df = fit.coefficients["estimate"] / fit.coefficients["se"], np.array(result.get("df", []))
    fit.coefficients[["df", "t", "p"]] = np.column_stack([df, t, 2 * special.stdtr(df, -t.abs())])
    return fit


def likelihood_ratio_test(smaller: MixedFit, larger: MixedFit) -> dict[str, Any]:
    """`chi2`, `df` and `p` of two nested GLMMs on the same rows, with the notes of both fits."""
    if smaller.observations != larger.observations:
        raise InputError(f"{smaller.formula} and {larger.formula} were fitted to different rows.")
    gain, df = larger.log_likelihood - smaller.log_likelihood, larger.parameters - smaller.parameters
    notes = [*smaller.notes, *larger.notes]
    if np.isnan(gain) or df < 1:
        notes += [] if np.isnan(gain) else [ALIASED]
        test = {"chi2": np.nan, "df": np.nan, "p": np.nan}
    else:
        notes += ["The larger model fits worse, so it did not reach its optimum."] if gain < -1e-3 else []
        test = {"chi2": max(2 * gain, 0.0), "df": df, "p": float(special.chdtrc(df, max(2 * gain, 0.0)))}
    return test | {"note": " ".join(dict.fromkeys(notes))}


def coefficient_table(fits: Mapping[str, MixedFit]) -> pd.DataFrame:
    """Several fits' coefficients in one table. Each fit's notes stand on its first row, or on a row alone."""
    rows = [
        {"outcome": outcome, **row, "note": "" if number else " ".join(fit.notes)}
        for outcome, fit in fits.items()
        for number, row in enumerate(fit.coefficients.to_dict("records") or [{"term": ""}])
    ]
    return pd.DataFrame(rows, columns=["outcome", "term", "estimate", "se", "z", "p", "note"])


def _split(formula: str) -> tuple[str, str, str]:
    """The outcome, the fixed part and the random part."""
    outcome, _, predictors = formula.partition("~")
    random = _RANDOM.findall(predictors)
    fixed = " + ".join(term.strip() for term in _RANDOM.sub("", predictors).split("+") if term.strip())
    if not random or "(" in fixed:
        raise InputError(f"{formula}: write it like `accuracy ~ model * setting + (1 | item)`.")
    return outcome.strip(), fixed or "1", " + ".join(random)


def _to_pool(rows: pd.DataFrame, fixed: str, random: str) -> str:
    """The grouping factor whose levels can be pooled, or "".

    It must enter the model only as a random intercept. Of several, the one with the most levels is taken.
    """
    names = _NAME.findall(f"{fixed} {random}")
    groups = [name for name in _INTERCEPT_OF.findall(random) if names.count(name) == 1]
    return max(groups, key=lambda name: rows[name].nunique(), default="")


def _log_binomial(n: pd.Series, k: pd.Series) -> np.ndarray:
    return special.gammaln(n + 1) - special.gammaln(k + 1) - special.gammaln(n - k + 1)


def _model_rows(formula: str, data: pd.DataFrame) -> pd.DataFrame:
    """The formula's columns, outcome first, sorted because row order moves lme4's numerical Hessian."""
    names = list(dict.fromkeys(_NAME.findall(formula)))
    if absent := [name for name in names if name not in data]:
        raise InputError(f"{formula}: the table has no column {absent[0]!r}.")
    rows = data[names].dropna(subset=names[0]).astype({names[0]: float})
    if blank := [name for name in names if rows[name].isna().any()]:
        raise InputError(f"{formula}: {blank[0]} is missing in some rows.")
    return rows.sort_values(names[::-1], ignore_index=True)


def _encode(rows: pd.DataFrame, baseline: Mapping[str, str]) -> tuple[pd.DataFrame, dict[str, str]]:
    """Replace text by numbered levels, so that no user's text reaches R. Also map R's coefficient names to ours."""
    sent: dict[str, pd.Series] = {}
    labels = {"(Intercept)": INTERCEPT}
    for name in rows.columns:
        if pd.api.types.is_numeric_dtype(rows[name]):
            sent[name] = rows[name].astype(float)
            continue
        levels = sorted(rows[name].unique(), key=lambda level: (level != baseline.get(name), level))
        if name in baseline and levels and levels[0] != baseline[name]:
            raise InputError(f"The baseline {baseline[name]!r} is not among the levels of {name}.")
        codes = [f"_{number}" for number in range(len(levels))]
        sent[name] = rows[name].map(dict(zip(levels, codes, strict=True))).astype(pd.CategoricalDtype(codes))
        labels |= {name + code: f"{name} = {level}" for code, level in zip(codes, levels, strict=True)}
    return pd.DataFrame(sent), labels


def _separation(rows: pd.DataFrame, outcome: str, fixed: str) -> tuple[np.ndarray, list[str]]:
    """Detect complete separation: cells of the fixed effects in which the outcome is all 0 or all 1.

    Returns a mask of the rows outside such cells, and a note on each cell.
    """
    terms = [_NAME.findall(term) for term in fixed.split("+")]
    terms = [[name for name in term if not pd.api.types.is_numeric_dtype(rows[name])] for term in terms]
    cells = [[], *([name] for term in terms for name in term), *(term for term in terms if len(term) > 1)]
    finite, before = np.ones(len(rows), dtype=bool), -1
    notes: list[str] = []
    while before != len(notes):
        before = len(notes)
        for factors in cells:
            for levels, cell in rows[finite].groupby(factors or (lambda _: 0)):
                right, total = int(cell["right_"].sum()), int(cell["all_"].sum())
                if right in (0, total):
                    finite[cell.index] = False
                    low, high = exact_interval(right, total)
                    who = ", ".join(map(str, levels)) if factors else "Everyone"
                    notes.append(
                        f"{who}: {outcome} is {int(right > 0)} in all {total} rows, so it has no finite "
                        "coefficient (exact 95% interval of the rate, taking rows as independent: "
                        f"{low:.3f} to {high:.3f})."
                    )
    return finite, notes


def _tidy(
    formula: str, result: dict[str, list[Any]], labels: dict[str, str], observations: int, notes: list[str]
) -> MixedFit:
    said = [" ".join(message.split()) for message in result["said"]]
    for message in [*said, *(["singular"] if result.get("singular", [False])[0] else [])]:
        known = [words for sign, words in _PLAIN_WORDS.items() if sign in message.lower()]
        notes.append(known[0] if known else f"R says: {message}")
    notes += [f"The model could not be fitted: {' '.join(e.split())}." for e in result.get("error", [])]
    parts = [term.split(":") for term in result.get("term", [])]
    terms = [" × ".join(labels.get(part, part) for part in term) for term in parts]
    numbers = {name: np.array(result.get(name, []), dtype=float) for name in ("estimate", "se")}
    return MixedFit(
        formula=formula,
        coefficients=pd.DataFrame({"term": terms, **numbers}),
        random_effects=pd.DataFrame({name: result.get(name, []) for name in ("group", "effect", "sd")}),
        log_likelihood=result.get("log_likelihood", [np.nan])[0],
        parameters=int(result.get("parameters", [0])[0]),
        observations=observations,
        notes=tuple(dict.fromkeys(notes)),
        messages=tuple(said),
    )
