"""The catalogue counts rightly, its field tests are what they are called, and the stored one comes from this code."""

import pandas as pd
import pytest
from scipy import stats
from support.plain_r import rscript

from asktwice.comprehension.analysis import item_table, outcome_cells
from asktwice.simulation import catalogue, field_tests
from asktwice.simulation.__main__ import ENTRIES
from asktwice.simulation.catalogue import Entry, Estimated, simulate
from asktwice.simulation.plans import CONDITION, FACTOR, MODELS, VERSION, Scenario, simulate_study
from asktwice.simulation.stored import stored
from asktwice.stats.resampling import stream


@pytest.fixture(autouse=True)
def one_worker(monkeypatch):
    monkeypatch.setenv("ASKTWICE_WORKERS", "1")


def z_tests(random):
    """Tests of a normal value whose standard error is 1, by some who take it for more or for less."""
    for effect in (0, 2.8):
        z = random.normal(effect)
        for question, error in (("right", 1), ("liberal", 0.7), ("timid", 1.4)):
            for name, taken in (("ours", error), ("z", 1), ("rash z", 0.5)):
                p = 2 * stats.norm.sf(abs(z) / taken)
                yield catalogue.Tested(question, name, bool(effect), p, ours=name == "ours")
            yield Estimated(question, z - effect, z - effect - 1.96 * error, z - effect + 1.96 * error, 0)


def test_known_rates_are_recovered_and_each_miss_is_named():
    table = simulate(Entry("z tests", z_tests, 1000)).set_index("question")
    right = table.loc["right", ["false_positives", "power", "coverage"]].tolist()
    assert right == pytest.approx([0.05, 0.8, 0.95], abs=0.03)
    assert set(table["field_test"]) == {"z"}  # The rash one finds more, but does not hold its size.
    assert table["misses"].tolist() == ["", "false positives; covers too seldom", "power; covers too often"]


@pytest.mark.parametrize(
    "plan",
    [
        Scenario(MODELS, 1, 1500, models=2, own_sd=1, options=4, outcome="stability"),
        Scenario(FACTOR, 1, 3000, models=1),
        Scenario(VERSION, 1, 400, 2, people=400, repetitions=(1, 1), slope_sd=0.8),
        Scenario(CONDITION, 1, 1500, models=1, slope_sd=0.8),
    ],
    ids=lambda plan: plan.varied,
)
def test_a_plan_has_its_stated_rates(plan):
    found = cells_of(plan).groupby("level")[["hits", "total"]].sum()
    truth = [plan.rate(level, plan.effect) for level in (0, 1)]
    assert (found["hits"] / found["total"]).tolist() == pytest.approx(truth, abs=0.03)


def cells_of(plan):
    trials = simulate_study(plan, plan.effect, stream(0)).trials
    return outcome_cells(
        item_table(trials, ["item_set", "level", "arm"], min(plan.repetitions)), plan.outcome
    )


def test_the_anova_is_that_of_plain_r():
    cells = cells_of(Scenario(MODELS, 0.5, models=4))
    rows = pd.DataFrame({"rate": cells["hits"] / cells["total"]}).join(cells[["respondent", "item_set"]])
    (theirs,) = rscript("out(anova(lm(rate ~ factor(item_set) + respondent, rows))[2, 5])", rows=rows)
    assert field_tests.anova(cells) == pytest.approx(theirs)


def test_the_stored_catalogue_has_every_design_and_comes_from_this_code():
    table = stored("catalogue")
    designs = table[["study", "design", "studies"]].drop_duplicates()
    assert list(designs.itertuples(index=False)) == [
        (study, one.design, one.studies) for study, one in ENTRIES
    ]
    assert designs["studies"].min() >= 300
    (entry,) = (one for _, one in ENTRIES if one.design == "A model's rates, 12 items")
    stored_rows = table[table["design"] == entry.design]
    assert simulate(entry)["coverage"].tolist() == pytest.approx(stored_rows["coverage"].tolist(), abs=0.002)
