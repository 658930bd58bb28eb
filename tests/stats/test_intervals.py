import numpy as np
import pandas as pd
import pytest
from support.plain_r import rscript

from asktwice.stats.intervals import clustered_interval, exact_interval, mean_difference, r2_interval


def test_they_match_r():
    a, b = np.random.default_rng(0).random(9), np.random.default_rng(1).random(14)
    exact, welch, wilson = rscript(
        """out(binom.test(7, 20)$conf.int); t <- t.test(a$x, b$x); out(t$conf.int, t$p.value)
        out(prop.test(3000, 10000, correct = FALSE)$conf.int)""",
        a=pd.DataFrame({"x": a}),
        b=pd.DataFrame({"x": b}),
    )
    assert exact_interval(7, 20) == pytest.approx(exact)
    assert [mean_difference(a, b)[key] for key in ("low", "high", "p")] == pytest.approx(welch)
    assert clustered_interval(0.3, 0.21 / 10_000, 10_000, 10_000) == pytest.approx(wilson, abs=1e-5)


def test_a_perfect_rate_keeps_a_width():
    low, high = clustered_interval(1.0, 0.0, 40, 120)
    assert 0.88 < low < 0.93 and high == pytest.approx(1)


def test_an_r2_interval_holds_its_estimate_however_biased_the_draws():
    low, high = r2_interval(0.8, np.random.default_rng(0).normal(0.6, 0.02, 200))
    assert 0.75 < low < 0.8 < high < 0.85
