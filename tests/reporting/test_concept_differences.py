"""Which model coheres more, which is more like people, and what a condition changes. Every respondent is simulated."""

import re
from dataclasses import replace

import pandas as pd
import pytest
from support.plain_r import rscript

import asktwice
from asktwice.simulation import concepts as simulated
from asktwice.simulation.choices import simulate_choices
from asktwice.stats.resampling import stream

SPACE = simulated.simulate_space(24, stream(0), gap=1.0)


def respondent(name, noise=0.0, raters=1):
    random = stream(1, name)
    features = simulated.simulate_features(SPACE, raters, 150, random)
    ratings = simulated.simulate_ratings(
        SPACE + random.normal(0, noise, SPACE.shape), raters, random, noise=0.5
    )
    return [replace(one, respondent=name) for one in (features, ratings)]


def analysed(*respondents):
    return asktwice.analyse(
        asktwice.Responses(judgements=tuple(one for some in respondents for one in some)), draws=20
    )


def test_models_are_tested_alike_whoever_else_is_there():
    models, people = respondent("poor", 1) + respondent("good"), respondent("people", raters=8)
    alone, with_own, with_published = (
        asktwice.Concepts(own, beside=beside, draws=20).agreement_tests.query("between == 'models'")
        for own, beside in ((models, []), (models + people, []), (models, people + respondent("published")))
    )
    assert alone["measure"].tolist() == ["coherence"] and alone["high"].item() < 0
    for table in (with_own, with_published):
        table = table.query("other_respondent == 'good'").reset_index(drop=True)
        pd.testing.assert_frame_equal(table[:1], alone)
        aligned = table.set_index("methods").loc["ratings ~ ratings"]
        assert (aligned["measure"], aligned["aligned_with"]) == ("alignment", "people") and aligned[
            "high"
        ] < 0


def test_a_papers_people_do_not_change_the_correction_of_an_alignment_with_ones_own():
    own = respondent("poor", 0.3) + respondent("good") + respondent("people", raters=8)
    alone, beside = (
        asktwice.Concepts(own, beside=others, draws=20).agreement_tests.query(
            "between == 'models' and aligned_with == 'people'"
        )["p_holm"]
        for others in ([], respondent("published people", raters=8))
    )
    assert alone.min() < 0.5 and beside.tolist() == pytest.approx(alone.tolist())


def test_the_answers_and_the_draft_name_the_model_and_the_condition(tmp_path):
    on, off = "m (reasoning=on)", "m (reasoning=off)"
    results = analysed(respondent(off, 1), respondent(on), respondent("people", raters=8)[1:])
    assert set(results.agreement_tests["between"]) == {"conditions"}
    page = results.save(tmp_path).read_text(encoding="utf-8")
    draft = (tmp_path / "methods.md").read_text()
    for measure in ("coherence of features and ratings", "alignment of ratings with people"):
        sentence = f"The {measure} was higher for {on} than for {off}"
        assert sentence in page.partition("<h2")[0] and sentence in draft and sentence in repr(results)
    sizes = [
        f"{-value:.2f}".replace("0.", ".")
        for value in results.agreement_tests.loc[0, ["difference", "high", "low"]]
    ]
    assert "difference of {} (95% CI {} to {})".format(*sizes) in page
    assert "*p* < .010" in draft and "*p* = .010" not in draft
    assert "We tested 1 language model: m." in draft and "cosine distance" in draft and "Mantel, N." in draft


def test_many_models_get_a_few_sentences_and_holms_correction():
    results = analysed(*(respondent(f"model {n}", n / 12) for n in range(12)))
    table = results.agreement_tests
    assert len(table) == 66 and ((table["p"] < 0.05) == (table["low"] * table["high"] > 0)).all()
    assert table["p_holm"].tolist() == pytest.approx(rscript("out(p.adjust(d$p, 'holm'))", d=table[["p"]])[0])
    best, second, *_, last = results.agreement.sort_values("rho", ascending=False)["respondent"]
    (answer,) = (line for line in repr(results).splitlines() if line.startswith("- Coherence"))
    assert re.findall(r"model \d+", answer) == [best, second, last] and answer.count("95% CI") == 3


def test_a_chain_of_thought_is_a_condition():
    features, poor = respondent("m", 1)
    good = replace(respondent("m")[1], variant="chain of thought")
    sentence = "was higher for m with a chain of thought in ratings than for m without one"
    assert sentence in repr(analysed([features, poor, good]))


@pytest.mark.parametrize(
    ("column", "name"), [("condition", "condition"), ("condition_reasoning", "reasoning")]
)
def test_a_column_of_a_file_is_a_condition_if_its_levels_share_questions(column, name):
    table = simulate_choices(SPACE, 40, stream(2)).table.drop(columns="rater").assign(model="m")
    both = pd.concat([table.assign(**{column: level}) for level in ("on", "off")], ignore_index=True)
    sizes = {one.respondent: len(one.table) for one in asktwice.load(both).judgements}
    assert sizes == {f"m ({name}=on)": 40, f"m ({name}=off)": 40}
    assert len(asktwice.load(both, columns={"condition": ""}).judgements) == 1
    kinds = table.assign(**{column: ["near", "far"] * 20})
    pooled = asktwice.load(kinds)
    assert len(pooled.judgements) == 1 and f"columns={{'condition': '{column}'}}" in " ".join(pooled.notes)
    assert len(asktwice.load(kinds, columns={"condition": column}).judgements) == 2
