"""What a report says and writes about concepts. Every respondent here is simulated."""

import json
import re
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from scipy.spatial.distance import squareform

import asktwice
from asktwice.data import sources as downloads
from asktwice.data.names import concept_key
from asktwice.simulation import concepts as simulated
from asktwice.stats.resampling import stream

SPACE = simulated.simulate_space(20, stream(0))
LISTS = pd.DataFrame(
    [(f"p{n}", concept, text) for n in range(2) for concept, text in {
        "otter": "has fur\ncan swim", "seal": "can swim\nhas flippers", "wolf": "has fur\nhas a tail",
        "spoon": "is made of metal\n=1+1",
    }.items()],
    columns=["participant", "concept", "reply"],
)  # fmt: skip


def test_the_tables_follow_from_the_matrices_that_are_written(tmp_path):
    ratings = simulated.simulate_ratings(SPACE, 1, stream(1))
    sparse = replace(ratings, table=ratings.table.sample(frac=0.4, random_state=0))
    given = asktwice.Responses(judgements=(simulated.simulate_triplets(SPACE, 1, 900, stream(2)), sparse))
    page = asktwice.report(given, tmp_path, draws=20).read_text(encoding="utf-8")
    first, second = (
        squareform(
            pd.read_csv(tmp_path / f"dissimilarities/simulated-model_{task}.csv", index_col=0), checks=False
        )
        for task in ("triplets", "ratings")
    )
    (row,) = pd.read_csv(tmp_path / "agreement.csv").to_dict("records")
    assert " ".join(row).startswith(
        "respondent method other_respondent other_method scope rho low high p ceiling"
    )
    assert np.isnan(second).any() and row["pairs"] == np.isfinite(second).sum()
    assert row["rho"] == pytest.approx(stats.spearmanr(first, second, nan_policy="omit")[0], abs=1e-4)
    assert f"ρ = {row['rho']:.2f}".replace("0.", ".") in page and "Procrustes" not in page
    assert pd.read_csv(tmp_path / "coherence.csv")["ceiling"].isna().all()
    dimensions = pd.read_csv(tmp_path / "choice_model.csv")["dimensions"].item()
    assert pd.read_csv(tmp_path / "embeddings/simulated-model_triplets.csv").shape == (20, dimensions + 1)


def test_listed_features_are_shown_and_a_later_report_removes_only_its_own_matrices(tmp_path):
    page = asktwice.report(LISTS, tmp_path, draws=20).read_text(encoding="utf-8")
    written = tmp_path / "features/your-participants_features-listed.csv"
    table = pd.read_csv(written, index_col=0)
    assert (
        "can swim (2)" in page
        and table.loc["otter", "have fur"] == 2
        and table.loc["spoon", "[phrase 1]"] == 2
    )
    written.write_text("edited by the user")
    asktwice.report(LISTS.rename(columns={"participant": "run"}).assign(model="../m"), tmp_path, draws=20)
    assert sorted(path.name for path in tmp_path.glob("[de]*/*")) == ["m_features-listed.csv"] * 2
    assert written.read_text() == "edited by the user"


def test_a_participant_at_chance_is_counted_in_the_caveats():
    people = simulated.simulate_triplets(SPACE, 6, 200, stream(3))
    table, careless = people.table.copy(), people.table["rater"] == people.table["rater"].iloc[0]
    table.loc[careless, "choice"] = table.loc[careless, "option1"]
    results = asktwice.analyse(asktwice.Responses(judgements=(replace(people, table=table),)), draws=20)
    assert "1 of the 6 people chose at chance" in repr(results)
    assert results.choosers.query("at_chance")["rater"].tolist() == [table["rater"].iloc[0]]


@pytest.mark.parametrize(("count", "fewest"), [(30, 30), (72, 72), (300, 150)])
def test_a_map_is_labelled_at_any_size_and_no_labels_overlap(count, fewest):
    space = simulated.simulate_space(count, stream(4))
    source = simulated.simulate_ratings(space, 1, stream(5))
    figure = asktwice.Concepts(source).structure_figure(source.respondent, "ratings")
    figure.draw_without_rendering()
    heat, plane = figure.axes[:2]
    assert len(plane.texts) >= fewest and len(heat.get_yticklabels()) >= min(count, 75)
    boxes = [text.get_window_extent().padded(-1) for text in plane.texts]
    assert max(box.count_overlaps(boxes) for box in boxes) == 1


def test_a_model_on_leuven_is_asked_within_categories_and_set_beside_people_and_gpt4(tmp_path):
    norms = asktwice.paper_data("leuven")
    features, ratings = (source.table for source in norms.judgements[:2])
    means = ratings.groupby(["concept1", "concept2"])["rating"].mean()
    means = {frozenset(map(concept_key, pair)): rating for pair, rating in means.items()}
    features = features.rename(index=concept_key, columns=lambda name: " ".join(name.split()))

    def like_people(prompt):
        if asked := re.search("feature '(.*)' apply to '(.*)'", prompt):
            return "yes" if features[asked[1]][concept_key(asked[2])] else "no"
        pair = re.search("How similar is (.*) and (.*)[?]", prompt).groups()
        return f"{means[frozenset(map(concept_key, pair))]:.2f}"

    options = {"tasks": "features,ratings", "concepts": "leuven:Fish, reptile", "name": "GPT-4"}
    asktwice.run(like_people, tmp_path, max_requests=100, **options)
    asktwice.run(like_people, tmp_path, **options)
    planned = json.loads((tmp_path / "manifest.json").read_text())["planned"]
    assert planned == {"verification": 23 * 156 + 20 * 179, "ratings": 23 * 22 + 20 * 19}
    table = asktwice.analyse(tmp_path, draws=20).agreement.query("scope == 'fish'")
    own = table.query("respondent == other_respondent").set_index("respondent")["rho"]
    assert list(own.index) == ["GPT-4", "People (Leuven)", "GPT-4 (published)"]
    assert own["GPT-4"] == pytest.approx(own["People (Leuven)"], abs=0.02)
    same = table.query("respondent == 'GPT-4' and method == other_method")
    assert same["rho"].min() > 0.98 and same["ceiling"].isna().tolist() == [True, False]


def test_leuven_is_fetched_only_for_its_own_categories(monkeypatch, tmp_path):
    fetched, fetch = [], downloads.fetch
    monkeypatch.setattr(downloads, "fetch", lambda name: fetched.append(name) or fetch(name))
    source = simulated.simulate_ratings(SPACE, 1, stream(1))
    asktwice.analyse(asktwice.Responses(judgements=(source,), categories=simulated.categories_of(SPACE)))
    assert fetched == []
    asktwice.run(str, tmp_path, tasks="ratings", concepts="leuven:bird", dry_run=True)
    assert set(fetched) == {"leuven/bird/features"}
    with pytest.raises(asktwice.InputError, match=r"no category 'birds'.*among bird"):
        asktwice.run(str, tmp_path, tasks="ratings", concepts="leuven:birds")


def test_constant_and_unreadable_replies_are_findings_and_not_failures(tmp_path):
    options = {
        "concepts": pd.DataFrame({"concept": list("ABCDE")}),
        "features_from": pd.DataFrame({"feature": ["can swim", "are red"]}),
    }
    replies = iter(["yes", "no", "I cannot say"] * 4)
    asktwice.run(
        lambda p: "4" if "similar" in p else next(replies),
        tmp_path / "run",
        tasks="verification,ratings",
        **options,
    )
    page = asktwice.report(tmp_path / "run", tmp_path / "report", draws=20).read_text(encoding="utf-8")
    assert (
        "every readable rating is 4" in page
        and "3 answers are missing or unreadable, and are left out, or for a feature count as no" in page
    )
    assert pd.read_csv(tmp_path / "report/agreement.csv")["rho"].isna().all()
