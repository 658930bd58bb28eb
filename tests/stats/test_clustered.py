from itertools import product

import numpy as np
import pandas as pd
import pytest
from support.plain_r import rscript

from asktwice.stats.clustered import level_differences, permutation_test


def simulated_cells(levels="abc", items=12, seed=0):
    random = np.random.default_rng(seed)
    cells = pd.DataFrame(product(levels, range(items)), columns=["level", "item"])
    rates = random.uniform(0.2, 0.7, items)[cells["item"]] + 0.1 * pd.factorize(cells["level"])[0]
    return cells.assign(hits=random.binomial(6, rates), total=6)


def test_within_items_the_differences_are_rs_paired_t_tests_with_holms_correction():
    cells = simulated_cells()
    corrected, interval = rscript(
        """rate <- d$hits / d$total
        out(na.omit(c(pairwise.t.test(rate, d$level, paired = TRUE, p.adjust.method = "holm")$p.value)))
        out(t.test(rate[d$level == "b"], rate[d$level == "a"], paired = TRUE)$conf.int)""",
        d=cells,
    )
    found = level_differences(cells, "level", [], ["item"], "item")
    assert found["p_holm"].tolist() == pytest.approx(corrected)
    assert found.loc[0, ["low", "high"]].tolist() == pytest.approx(interval)


def test_between_items_the_difference_is_rs_welch_test():
    cells = simulated_cells("ab").iloc[:19].assign(item=range(19))
    (welch,) = rscript(
        't <- with(d, t.test(hits[level == "b"] / 6, hits[level == "a"] / 6)); out(t$conf.int, t$p.value)',
        d=cells,
    )
    found = level_differences(cells, "level", [], ["item"], None)
    assert found.loc[0, ["low", "high", "p"]].tolist() == pytest.approx(welch)


def test_two_perfect_models_keep_an_interval_and_models_without_shared_items_get_none():
    perfect = level_differences(simulated_cells("ab", 40).assign(hits=6), "level", [], ["item"], "item")
    assert perfect.loc[0, ["low", "high", "p"]].tolist() == pytest.approx([-0.088, 0.088, 1], abs=1e-3)
    apart = simulated_cells().assign(item=lambda cells: cells["item"] + 100 * (cells["level"] == "c"))
    assert level_differences(apart, "level", [], ["item"], "item")["level"].tolist() == ["b"]


def test_for_two_levels_the_test_is_that_of_swapping_them_within_items():
    cells = simulated_cells("ab", 10, seed=3)
    gains = np.diff(cells["hits"].to_numpy().reshape(2, -1), axis=0)[0]
    exact = np.mean(np.abs(np.array(list(product([-1, 1], repeat=10))) @ gains) >= abs(gains.sum()))
    found = permutation_test(cells, ("level",), [], ["item"], "item", np.random.default_rng(0), 40_000)
    assert 0.02 < exact < 0.9 and found == pytest.approx(exact, abs=0.01)


def test_a_term_that_the_others_hide_has_no_test_and_a_constant_outcome_no_effect():
    cells, random = simulated_cells().assign(twin=lambda cells: cells["level"]), np.random.default_rng(0)
    assert np.isnan(permutation_test(cells, ("level",), [("twin",)], ["item"], "item", random, 100))
    assert permutation_test(cells.assign(hits=6), ("level",), [], ["item"], "item", random, 100) == 1


def test_people_who_differ_are_no_effect_of_the_condition_that_they_were_given():
    def p_values(seed):
        random = np.random.default_rng(seed)
        cells = pd.DataFrame(product(range(16), range(20)), columns=["person", "item"])
        hits = random.binomial(3, random.uniform(0.2, 0.95, 16)[cells["person"]])
        cells = cells.assign(level=cells["person"] % 2, hits=hits, total=3)
        return [
            permutation_test(cells, ("level",), [], kinds, "item", random, 200)
            for kinds in (["item"], ["item", "person"])
        ]

    by_items, by_both = (np.array([p_values(seed) for seed in range(80)]) <= 0.05).mean(axis=0)
    assert by_both < 0.1 and by_items > 0.3


def test_items_that_one_level_lacks_are_no_effect_and_one_person_is_no_sample():
    cells = simulated_cells("ab", 40).assign(
        hits=lambda cells: np.where(cells["item"] < 20, 6 - cells["item"] % 2, 0)
    )
    cells = cells[(cells["level"] == "a") | (cells["item"] < 20)]
    assert permutation_test(cells, ("level",), [], ["item"], "item", np.random.default_rng(0), 200) == 1
    (row,) = level_differences(cells, "level", [], ["item"], "item").to_dict("records")
    assert row["rate"] == row["other_rate"] == pytest.approx(11 / 12) and row["difference"] == 0
    assert level_differences(
        cells.assign(person=cells["level"]), "level", [], ["item", "person"], "item"
    ).empty
