from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy.cluster.hierarchy import cophenet
from support.plain_r import rscript

from asktwice.concepts import analysis, baselines, trial_level
from asktwice.concepts.encoded import encode
from asktwice.concepts.like_for_like import like_for_like
from asktwice.concepts.multiverse import multiverse, multiverse_summary
from asktwice.concepts.structure import described
from asktwice.concepts.uncertainty import bootstrap, coherence_tests
from asktwice.simulation import concepts as simulated
from asktwice.stats.resampling import stream

SPACE, OTHER = (simulated.simulate_space(16, stream(seed)) for seed in (1, 2))
CATEGORIES = simulated.categories_of(SPACE)
# The people have one structure. The model's two tasks share the category split and nothing else.
FEATURES = simulated.simulate_features(SPACE, 4, 200, stream(3))
TRIPLETS = simulated.simulate_triplets(SPACE, 12, 400, stream(4))
RATINGS = simulated.simulate_ratings(SPACE, 12, stream(5), noise=0.5)
MODEL = [
    simulated.simulate_triplets(SPACE, 1, 3000, stream(6)),
    simulated.simulate_ratings(OTHER, 1, stream(7)),
]


@pytest.fixture(scope="module")
def structures():
    return [described(source, starts=5) for source in (FEATURES, TRIPLETS, RATINGS, *MODEL)]


def edited(source, **columns):
    return replace(source, table=source.table.assign(**columns))


def test_the_described_recipe_matches_plain_r(structures):
    r2, tree = rscript(
        """f <- as.matrix(f); size <- sqrt(rowSums(f))
        features <- as.matrix(dist(cmdscale(1 - f %*% t(f) / outer(size, size), 3)))
        ratings <- 7 - tapply(c(r$rating, r$rating), list(c(r$concept1, r$concept2), c(r$concept2, r$concept1)), mean)
        diag(ratings) <- 0
        out(1 - vegan::procrustes(features, ratings, symmetric = TRUE)$ss)
        out(cophenetic(hclust(as.dist(features))))""",
        f=FEATURES.table,
        r=RATINGS.table,
    )
    assert analysis.compare([(structures[0], structures[2])])["r2"].item() == pytest.approx(r2[0], abs=1e-9)
    assert cophenet(analysis.clusters(structures[0])) == pytest.approx(tree, abs=1e-6)


@pytest.mark.parametrize("source", [FEATURES, TRIPLETS, RATINGS])
def test_concepts_are_joined_by_name_and_not_by_row(source):
    shuffled = replace(source, table=source.table.sample(frac=1, random_state=0))
    pd.testing.assert_frame_equal(described(shuffled, starts=2).matrix, described(source, starts=2).matrix)


@pytest.mark.parametrize(
    ("source", "reason"),
    [
        (edited(RATINGS, rating=3.0), "every readable rating is 3"),
        (edited(RATINGS, rating=np.nan), "no reply is readable"),
        (edited(TRIPLETS, choice=None), "no reply is readable"),
        (edited(TRIPLETS, choice=TRIPLETS.table["option2"]), "every readable choice is the second option"),
        (replace(FEATURES, table=FEATURES.table * 0 + 1), "every pair is equally similar"),
        (replace(FEATURES, table=FEATURES.table * 0), "no concept has any feature"),
        (replace(FEATURES, table=FEATURES.table[:3]), "fewer than 4 concepts"),
    ],
)
def test_a_constant_respondent_is_undefined_with_the_reason(structures, source, reason):
    pairs = [(described(source), structures[0])]
    row = analysis.compare(pairs, 99).iloc[0]
    assert np.isnan(row["r2"]) and reason in row["note"]
    assert bootstrap(pairs, draws=3).intervals.empty


def test_a_draw_keeps_people_whole_and_pairs_rated():
    drawn = encode(TRIPLETS).resampled(stream(0))
    assert len(drawn.values) == 11 * 400 and set(np.bincount(drawn.units) % 400) == {0}
    ratings = encode(MODEL[1])
    for part in (ratings.resampled(stream(0)), *ratings.halves(stream(0))):
        assert sorted(part.units) == list(range(120))


def test_coherence_that_is_only_the_category_split_is_exposed(structures):
    pairs = analysis.coherence_pairs(structures)[2:]
    beyond = baselines.beyond_category(pairs, CATEGORIES, permutations=499).query("scope == 'all'")
    assert (beyond["p"] < 0.01).tolist() == [True, False]
    assert (analysis.compare(pairs, 499)["p"] < 0.01).all()
    tests = coherence_tests(bootstrap(pairs, CATEGORIES, draws=40)).set_index("scope")
    assert (
        tests["people_lead"]["all"] > 0
        and tests["p"]["all"] < 0.05
        and list(tests.index) == ["all", "a", "b"]
    )
    slopes = trial_level.rating_models(structures, CATEGORIES).query("term == 'triplet_distance'")
    assert (slopes["p"] < 0.01).tolist() == [True, False] and slopes["estimate"].iloc[0] < 0


def test_a_sources_draws_do_not_depend_on_what_else_is_drawn(structures):
    pairs = analysis.coherence_pairs(structures)
    assert np.array_equal(bootstrap(pairs, draws=5).draws[:, 2], bootstrap(pairs[2:3], draws=5).draws[:, 0])


def test_single_sittings_cohere_less(structures):
    whole = analysis.compare(analysis.coherence_pairs(structures))["r2"]
    sittings = like_for_like(structures, draws=20)
    assert len(sittings) == 4 and (sittings["r2"] < whole).all()


def test_the_multiverse_holds_the_main_analysis(structures):
    table = multiverse([TRIPLETS, RATINGS, *MODEL], starts=5)
    main = table.query("distance == 'mixed' and dimensions == 3 and statistic == 'Procrustes, matrices'")
    assert main["r2"].tolist() == pytest.approx(
        analysis.compare(analysis.coherence_pairs(structures))["r2"][2:].tolist()
    )
    summary = multiverse_summary(table, "Simulated people")
    assert summary["analyses"].tolist() == [24, 24] and summary["people_higher_in"][1] > 20
    assert table.query("respondent == 'Simulated people'")["r2"].round(9).nunique() == 24  # of 36 rows


def test_order_bias_is_measured_only_where_the_order_is_known():
    first = MODEL[0].table["option1"]
    biased = edited(MODEL[0], choice=first.where(first.index % 2 == 0, MODEL[0].table["choice"]))
    row = trial_level.option_order([biased]).iloc[0]
    assert row["low"] < 0.75 < row["high"] < 0.8
    assert trial_level.option_order([edited(biased, ordered=False)]).empty
