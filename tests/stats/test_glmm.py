import numpy as np
import pandas as pd
import pytest
from support.plain_r import rscript
from support.simulated_trials import simulated

from asktwice.errors import InputError
from asktwice.stats.glmm import fit_glmm, fit_lmm, likelihood_ratio_test

FORMULA = "accuracy ~ respondent * setting + (1 | item)"


@pytest.fixture(scope="module")
def trials():
    return simulated({"a": -0.5, "b": 0.3, "c": 1.0}, one_word=0.6)


def numbers(fit):
    return fit.coefficients[["estimate", "se"]].to_numpy()


def test_a_large_fit_keeps_the_hessian_that_lme4_now_skips():
    rows = simulated({"a": 0.0, "b": 1.0}, items=840).sort_values(["item", "respondent", "accuracy"])
    assert len(rows) > 10_000
    with_hessian, without = rscript(
        """library(lme4)
        se <- function(...) sqrt(diag(vcov(glmer(accuracy ~ respondent + (1 | item), d, binomial, ...))))
        out(se(control = glmerControl(calc.derivs = TRUE, check.conv.nobsmax = Inf))); out(se())""",
        d=rows,
    )
    se = fit_glmm("accuracy ~ respondent + (1 | item)", rows).coefficients["se"]
    assert se.to_numpy() == pytest.approx(with_hessian, abs=1e-6)
    assert np.abs(with_hessian - without).max() > 1e-5


def test_a_fit_too_large_for_finite_differences_has_lme4s_default_errors():
    rows = pd.concat([simulated({"a": 0.0, "b": 1.0}, items=10)] * 251)
    (default,) = rscript(
        "out(sqrt(diag(as.matrix(vcov(lme4::glmer(accuracy ~ respondent + (1 | item), d, binomial))))))",
        d=rows,
    )
    se = fit_glmm("accuracy ~ respondent + (1 | item)", rows).coefficients["se"]
    assert len(rows) > 30_000 and se.to_numpy() == pytest.approx(default, rel=1e-4)


def test_row_order_does_not_matter(trials):
    shuffled = trials.sample(frac=1, random_state=1)
    assert np.array_equal(numbers(fit_glmm(FORMULA, trials)), numbers(fit_glmm(FORMULA, shuffled)))


@pytest.mark.parametrize("quick", [False, True])
def test_counts_give_the_trial_level_fit(trials, quick):
    slow, fast = fit_glmm(FORMULA, trials), fit_glmm(FORMULA, trials, counts=True, quick=quick)
    assert numbers(fast)[:, 0] == pytest.approx(numbers(slow)[:, 0], abs=1e-3)
    assert fast.log_likelihood == pytest.approx(slow.log_likelihood, abs=1e-4)
    assert (fast.observations, fast.parameters) == (540, 7)


def test_a_respondent_who_is_always_right(trials):
    perfect = trials.assign(accuracy=trials["accuracy"].mask(trials["respondent"] == "c", 1.0))
    formula = "accuracy ~ respondent + (1 | item)"
    fit, rest = fit_glmm(formula, perfect), fit_glmm(formula, perfect[perfect["respondent"] != "c"])
    assert np.isnan(fit.coefficient("respondent = c")["estimate"])
    assert numbers(fit)[:2] == pytest.approx(numbers(rest), abs=1e-4)
    assert f"{0.025 ** (1 / 180):.3f} to 1.000" in fit.notes[0] and fit.notes[0].startswith(
        "c: accuracy is 1"
    )
    assert np.isnan(numbers(fit_glmm(formula, perfect, {"respondent": "c"}))).all()
    # Plain glmer runs the coefficient up until the likelihood stops changing, which gives the same test.
    ((chi2,),) = rscript(
        """fit <- function(f) logLik(lme4::glmer(f, d, binomial))
        out(2 * (fit(accuracy ~ respondent + (1 | item)) - fit(accuracy ~ 1 + (1 | item))))""",
        d=perfect,
    )
    test = likelihood_ratio_test(fit_glmm("accuracy ~ 1 + (1 | item)", perfect), fit)
    assert (test["chi2"], test["df"]) == (pytest.approx(chi2, abs=1e-2), 2)


def test_trouble_comes_back_as_notes(trials):
    constant = fit_glmm(FORMULA, trials.assign(accuracy=1.0))
    assert constant.coefficients.empty and "Everyone: accuracy is 1" in constant.notes[0]
    same_items = trials.assign(accuracy=(trials["repetition"] > 1) * 1.0)
    assert "Singular fit" in fit_glmm(FORMULA, same_items).notes[0]
    failed = fit_glmm(FORMULA, trials.assign(item="only"))
    assert "could not be fitted" in failed.notes[0]
    test = likelihood_ratio_test(failed, failed)
    assert np.isnan(test["p"]) and "could not be fitted" in test["note"]


def test_a_convergence_warning_is_kept(trials):
    badly_scaled = trials.assign(x=np.random.default_rng(0).normal(5e3, 1e3, len(trials)))
    fit = fit_glmm("accuracy ~ x + (1 | item)", badly_scaled)
    assert any("may not have converged" in note for note in fit.notes) and fit.messages


def test_names_stay_text(trials, tmp_path):
    names = {"a": f'a) + system("touch {tmp_path}/hit")', "b": "b:`é`\n", "c": "NA"}
    fit = fit_glmm(FORMULA, trials.replace({"respondent": names}), {"respondent": names["a"]})
    assert fit.coefficient(f"respondent = {names['b']}")["estimate"] == pytest.approx(
        fit_glmm(FORMULA, trials).coefficient("respondent = b")["estimate"], abs=1e-3
    )
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    ("formula", "baseline", "message"),
    [
        ("accuracy ~ colour + (1 | item)", {}, "no column 'colour'"),
        ("repetition ~ 1 + (1 | item)", {}, "must be 0 or 1"),
        ("accuracy ~ setting", {}, "write it like"),
        (FORMULA, {"respondent": "z"}, "baseline 'z'"),
    ],
)
def test_mistakes_are_named(trials, formula, baseline, message):
    with pytest.raises(InputError, match=message):
        fit_glmm(formula, trials, baseline)


def test_lmer_matches_lmertest():
    random = np.random.default_rng(0)
    rows = pd.DataFrame({"x": random.normal(size=120), "rater": [f"r{i % 8}" for i in range(120)]})
    rows["y"] = 0.2 * rows["x"] + np.tile(random.normal(size=8), 15) + random.normal(size=120)
    (expected,) = rscript("out(coef(summary(lmerTest::lmer(y ~ x + (1 | rater), d)))[2, ])", d=rows)
    assert fit_lmm("y ~ x + (1 | rater)", rows).coefficient("x").to_numpy() == pytest.approx(
        expected, rel=1e-3
    )
