"""A fit to pools of alike people is the fit that glmer makes to everyone."""

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit
from support.plain_r import rscript

from asktwice.stats import glmm
from asktwice.stats.glmm import fit_glmm
from asktwice.stats.pooling import pooled


@pytest.fixture(scope="module")
def trials():
    """Simulated people in two settings and on two lists of six items. One trial in fifty is missing."""
    random = np.random.default_rng(0)
    person, place, _ = np.indices((160, 6, 3)).reshape(3, -1)
    item, setting = 2 * place + person % 2, person // 2 % 2
    ease, slope, skill = (random.normal(0, 0.9, size) for size in (12, 12, 160))
    right = random.random(len(item)) < expit(0.8 + ease[item] + (0.5 + slope[item]) * setting + skill[person])
    labels = {"person": person, "item": item, "setting": setting}
    table = pd.DataFrame({name: [f"{name} {one}" for one in codes] for name, codes in labels.items()})
    return table.assign(accuracy=right.astype(int)).sample(frac=0.98, random_state=0)


@pytest.fixture
def sent(monkeypatch):
    """Lets a small study be pooled, and holds the tables that reach R."""
    tables, call_r = [], glmm.call_r
    monkeypatch.setattr(glmm, "POOLED_ABOVE", 100)
    monkeypatch.setattr(glmm, "call_r", lambda *given: tables.append(given[4]) or call_r(*given))
    return tables


def test_only_people_with_the_same_questions_and_total_are_pooled():
    answers = {
        "ann": [("x", 2, 3), ("y", 1, 3)],
        "bob": [("y", 3, 3), ("x", 0, 3)],
        "other total": [("x", 2, 3), ("y", 2, 3)],
        "other item": [("x", 2, 3), ("z", 1, 3)],
        "other repetitions": [("x", 2, 3), ("y", 1, 2)],
    }
    rows = [(item, person, right, asked) for person, own in answers.items() for item, right, asked in own]
    found = pooled(pd.DataFrame(rows, columns=["item", "person", "right_", "all_"]), "person")
    together = [("x", "ann", 2, 6, 2), ("y", "ann", 4, 6, 2)]
    assert set(found.itertuples(index=False)) == {*together, *((*row, 1) for row in rows[4:])}


@pytest.mark.parametrize(
    ("random", "options"),
    [
        ("(1 | item) + (1 | person)", {}),
        ("(1 | item) + (1 | person)", {"approximate": True}),
        ("(1 + setting | item) + (1 | person)", {"quick": True}),
    ],
)
def test_the_fit_is_that_of_plain_glmer_to_every_trial(trials, sent, random, options):
    formula = f"accuracy ~ setting + {random}"
    fit = fit_glmm(formula, trials, counts=True, **options)
    estimates, errors, spreads, (log_likelihood,) = rscript(
        f"""fit <- lme4::glmer({formula}, d, binomial, nAGQ = {int("approximate" not in options)},
          control = lme4::glmerControl("bobyqa", calc.derivs = {str(not options).upper()}))
        out(lme4::fixef(fit)); out(sqrt(diag(as.matrix(vcov(fit)))))
        out(sort(sqrt(unlist(lapply(lme4::VarCorr(fit), diag))))); out(logLik(fit))""",
        d=trials,
    )
    assert sent[0]["person"].nunique() < 100
    assert fit.coefficients["estimate"].to_numpy() == pytest.approx(estimates, abs=1e-3)
    assert fit.coefficients["se"].to_numpy() == pytest.approx(errors, rel=2e-3)
    assert np.sort(fit.random_effects["sd"]) == pytest.approx(spreads, abs=1e-3)
    assert fit.log_likelihood == pytest.approx(log_likelihood, abs=1e-3)
    assert (fit.observations, fit.notes) == (len(trials), (glmm.APPROXIMATE,) * ("approximate" in options))


def test_a_setting_in_which_everyone_is_right_is_left_out_as_without_pooling(trials, sent):
    perfect = trials.assign(accuracy=trials["accuracy"].mask(trials["setting"] == "setting 1", 1))
    formula = "accuracy ~ setting + (1 | item) + (1 | person)"
    fit, plain = (fit_glmm(formula, perfect, counts=counts) for counts in (True, False))
    assert "size_" in sent[0] and fit.notes == plain.notes
    assert fit.log_likelihood == pytest.approx(plain.log_likelihood, abs=1e-3)
    assert fit.coefficients["estimate"].to_numpy() == pytest.approx(
        plain.coefficients["estimate"].to_numpy(), abs=1e-3, nan_ok=True
    )


def test_people_who_have_a_slope_are_not_pooled(trials, sent):
    halves = trials.assign(half=(trials["item"] < "item 4").astype(str))
    fit_glmm(
        "accuracy ~ half + (1 | item) + (1 | person) + (1 | person:half)", halves, counts=True, quick=True
    )
    assert sent[0]["person"].nunique() == 160


def test_people_who_are_all_alike_show_no_variance(sent):
    person, item = np.indices((60, 4)).reshape(2, -1)
    rows = pd.DataFrame(
        {"person": person, "accuracy": (item > 0).astype(int), "item": (item + (person % 3 == 0)) % 4}
    )
    fit = fit_glmm("accuracy ~ 1 + (1 | item) + (1 | person)", rows, counts=True)
    assert fit.random_effects.set_index("group").loc["person", "sd"] == pytest.approx(0, abs=1e-3)
