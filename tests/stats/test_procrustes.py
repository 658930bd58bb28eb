import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support.plain_r import rscript

from asktwice.stats.procrustes import procrustes_r2, procrustes_test


@pytest.mark.parametrize("columns", [3, 14])
def test_it_matches_vegan(columns):
    random = np.random.default_rng(columns)
    a = random.normal(size=(14, 14))
    b = 0.25 * a[:, :columns] + random.normal(size=(14, columns))
    ((r2, p, floor),) = rscript(
        """set.seed(1); t <- vegan::protest(as.matrix(a), as.matrix(b), permutations = 4999)
        out(1 - t$ss, t$signif, mean(t$t^2))""",
        a=pd.DataFrame(a),
        b=pd.DataFrame(b),
    )
    test = procrustes_test(a, b)
    assert test.r2 == pytest.approx(r2, abs=1e-10)
    assert 0.01 < p < 0.99 and test.p == pytest.approx(p, abs=0.03)
    assert test.floor == pytest.approx(floor, abs=0.003)


@given(st.integers(0, 10_000), st.floats(0.01, 100))
def test_it_ignores_shift_scale_rotation_and_side(seed, scale):
    random = np.random.default_rng(seed)
    a, b = random.normal(size=(2, 9, 4))
    moved = scale * b @ np.linalg.qr(random.normal(size=(4, 4)))[0] + random.normal(size=4)
    assert procrustes_r2(moved, a) == pytest.approx(procrustes_r2(a, b))
    assert procrustes_r2(moved, b) == pytest.approx(1)


def test_a_shared_split_is_significant_only_until_it_is_kept():
    groups = np.arange(20) % 2
    a = np.random.default_rng(0).normal(size=(20, 3)) + 5 * groups[:, None]
    split = (groups[:, None] != groups) * 1.0
    assert procrustes_test(a, split, 999).p == 0.001
    kept = procrustes_test(a, split, 999, strata=groups)
    assert (kept.p, kept.floor) == (1, pytest.approx(kept.r2))


def test_points_that_coincide_have_no_r2():
    assert np.isnan(procrustes_test(np.full((5, 5), 0.1), np.eye(5)).r2)


@pytest.mark.parametrize("signal", [0.0, 0.15, 0.4])
def test_skipping_shuffles_by_their_bound_leaves_p_exact(signal, monkeypatch):
    a, noise = np.random.default_rng(0).normal(size=(2, 12, 5))
    bounded = procrustes_test(a, signal * a + noise).p
    monkeypatch.setattr("asktwice.stats.procrustes._FLOOR_SHUFFLES", 9999)
    assert bounded == procrustes_test(a, signal * a + noise).p
