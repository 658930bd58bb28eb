import numpy as np
import pandas as pd
import pytest
from support.plain_r import rscript

from asktwice.stats.intervals import exact_interval, mean_difference, r2_interval, unseen_shares, with_unseen


def test_they_match_r():
    a, b = np.random.default_rng(0).random(9), np.random.default_rng(1).random(14)
    exact, welch = rscript(
        """out(binom.test(7, 20)$conf.int); t <- t.test(a$x, b$x); out(t$conf.int, t$p.value)""",
        a=pd.DataFrame({"x": a}),
        b=pd.DataFrame({"x": b}),
    )
    assert exact_interval(7, 20) == pytest.approx(exact)
    assert [mean_difference(a, b)[key] for key in ("low", "high", "p")] == pytest.approx(welch)


@pytest.mark.parametrize("right", [0, 7, 39, 40])
def test_with_an_unseen_unit_all_or_none_scores_give_the_exact_interval(right):
    random = np.random.default_rng(0)
    rates = random.dirichlet(np.ones(40), 40_000)[:, :right].sum(axis=1)
    found = with_unseen(rates, unseen_shares(random, 40, len(rates)))
    assert found == pytest.approx(exact_interval(right, 40), abs=0.003)


def test_an_r2_interval_holds_its_estimate_however_biased_the_draws():
    low, high = r2_interval(0.8, np.random.default_rng(0).normal(0.6, 0.02, 200))
    assert 0.75 < low < 0.8 < high < 0.85
