import re
from dataclasses import replace

import pandas as pd
import pytest

from asktwice.compendium.headlines import headlines
from asktwice.data import paths
from asktwice.papers.dentella import published as study1
from asktwice.papers.scorecard.audit import audit_p_values, audit_statements
from asktwice.papers.scorecard.claims import Found
from asktwice.papers.scorecard.table import behind_the_cells, counts, judge, scorecard
from asktwice.papers.suresh import published as study2


@pytest.fixture(scope="module")
def card():
    return pd.read_csv(paths.project() / "data/processed/scorecard.csv", dtype=str, keep_default_na=False)


def test_every_claim_has_one_row_and_every_miss_a_reason(card):
    claims = (*study1.CLAIMS, *study2.CLAIMS, *study2.figure_claims())
    assert sorted(card["id"]) == sorted(claim.id for claim in claims)
    reasons = card.loc[card["verdict"] != "reproduced", "note"]
    assert not reasons.eq("").any() and not reasons.str.contains("has not been run|found no cause").any()
    assert card["verdict"].tolist() == scorecard()["verdict"].tolist()


def test_the_llm_claims_have_no_data_and_stored_embeddings_have_a_refit(card):
    ids = {claim.id for claim in study1.CLAIMS if claim.missing == study1.NO_MODELS}
    assert len(ids) > 100 and set(card.loc[card["id"].isin(ids), "verdict"]) == {"no data"}
    assert card.loc[card["basis"] == "authors' stored embedding", "refit"].ne("").all()


def test_the_verdict_follows_the_value():
    verdicts = [judge(1, {"accuracy/people": Found(value)})["verdict"].item() for value in (0.893, 0.88, 0.5)]
    assert verdicts == ["reproduced", "close", "differs"]


def test_the_readme_shows_the_counts(card):
    readme = (paths.project() / "README.md").read_text(encoding="utf-8")
    rows = re.findall(
        r"^\| Study (\d).*?\| (\d+) \| (\d+) \| (\d+) \| (\d+) \| (\d+) \|$", readme, re.MULTILINE
    )
    expected = counts(card)[["study", "reproduced", "close", "differs", "not comparable", "no data"]].astype(
        str
    )
    assert [list(row) for row in rows] == expected.to_numpy().tolist()


def test_the_readme_says_what_the_tables_say(card):
    readme = " ".join((paths.project() / "README.md").read_text(encoding="utf-8").split())
    sentences = [
        f"**{one.claim}** {one.evidence} ([{one.chapter}](notebooks/{one.notebook}.ipynb))"
        for one in headlines()
    ]
    assert [one for one in [*sentences, *behind_the_cells(card)] if one not in readme] == []


def test_neither_another_sample_nor_an_arranged_match_gets_a_verdict(card):
    assert set(card.loc[card["verdict"] == "not comparable", "id"]) == {
        "people", "people/open-length", "people/one-word", "even lists", "replies", "excluded", "ceiling",
        "triplets/each",
    }  # fmt: skip
    row = card.set_index("id").loc["reliability/features"]
    assert row["verdict"] == "reproduced" and "between two raters" in row["note"]


def test_the_audit():
    assert audit_p_values()["consistent"].value_counts().to_dict() == {
        "yes": 27,
        "yes, allowing for rounding": 2,
    }
    misprinted = (replace(study1.TESTS[0], p=".090"), replace(study1.TESTS[1], statistic="20.28"))
    assert audit_p_values(misprinted)["consistent"].tolist() == ["no", "no"]
    assert audit_statements()["consistent"].tolist() == ["yes", "yes", "no", "no", "no"]
