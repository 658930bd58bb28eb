import html
import re
import subprocess
import sys

import pandas as pd
import pytest
from support.codebook import unexplained
from support.plain_r import rscript
from support.scripted_server import scripted_server, simulated_model
from support.simulated_trials import simulated

import asktwice
from asktwice.cli import main
from asktwice.data import paths
from asktwice.data.names import CATEGORIES
from asktwice.data.responses import Responses, combine
from asktwice.data.tables import csv_text
from asktwice.errors import InputError
from asktwice.papers.suresh.readers import read_judgements
from asktwice.reporting.answers import answers
from asktwice.reporting.baseline import SURESH_PEOPLE, compared

RUN = paths.bundled_runs() / "comprehension-flan-t5-large"
HOSTILE = {"a": "=1+1", "b": "<script>alert(1)</script>", "c": 'a) + system("x") $\\frac{$'}


def words(page):
    return html.unescape(re.sub(r"<[^>]*>", "", page.read_text(encoding="utf-8").partition("<main>")[2]))


def test_a_file_of_trials_gives_the_tests_of_plain_r_and_names_stay_text(tmp_path):
    trials = simulated({"a": -0.5, "b": 0.3, "c": 1.0}, items=12, one_word=0.6)
    table = trials[["respondent", "setting", "item", "accuracy"]].replace({"respondent": HOSTILE})
    table.rename(columns={"respondent": "model", "item": "stimulus_code"}).to_csv(
        tmp_path / "t.csv", index=False
    )
    out = tmp_path / "the {report}"
    assert main(["report", str(tmp_path / "t.csv"), "--column", "item=stimulus_code", "--out", str(out)]) == 0

    ((chi2,),) = rscript(
        """fit <- function(f) lme4::glmer(f, d, binomial)
        out(anova(fit(accuracy ~ 1 + (1 | item)), fit(accuracy ~ respondent + (1 | item)))$Chisq[2])""",
        d=trials,
    )
    tests = pd.read_csv(out / "tests.csv")
    assert list(tests.columns[:5]) == ["outcome", "term", "chi2", "df", "p"]
    assert tests.iloc[0, :4].tolist() == ["accuracy", "model", pytest.approx(chi2, abs=0.01), 2]
    summary = pd.read_csv(out / "summary.csv").set_index(["respondent", "setting"])
    own = trials.query("respondent == 'a' and setting == 'one-word'")
    stable = (own.groupby("item")["response"].nunique() == 1).mean()
    assert summary.loc["'=1+1", "one-word"].tolist()[:3] == pytest.approx(
        [36, own["accuracy"].mean(), stable], abs=1e-4
    )

    page = (out / "report.html").read_text(encoding="utf-8")
    assert "<script" not in page and not re.findall(r'src="(?!data:)|href="(?![\w/.#-]+")', page)
    text = words(out / "report.html")
    assert text.strip().startswith("Answers") and all(name in text for name in HOSTILE.values())
    assert "baseline of Study 1 is left out" in text and "Coherence" not in text
    assert pd.read_csv(out / "triplet_fit.csv").empty and pd.read_csv(out / "coherence.csv").empty


@pytest.mark.parametrize(
    ("settings", "compares"), [(["one-word"], False), (["one-word", "open-length"], True)]
)
def test_r_and_a_second_figure_are_only_for_a_design_that_compares_something(tmp_path, settings, compares):
    trials = simulated({"a": 0.3}, items=12).query("setting in @settings")
    trials[["respondent", "setting", "item", "accuracy"]].to_csv(tmp_path / "t.csv", index=False)
    code = "import sys, asktwice.cli; asktwice.cli.main(); print('rpy2' in sys.modules)"
    command = [sys.executable, "-c", code, "report", "t.csv", "--agent", "model"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=True)
    assert done.stdout.splitlines()[-1] == str(compares)
    assert (tmp_path / "report/figures/rates-by-setting.svg").exists() == compares
    assert ("Tests of each term" in words(tmp_path / "report/report.html")) == compares


def test_a_run_of_every_task_is_set_beside_the_papers_people(tmp_path):
    some = {name: CATEGORIES[name] for name in list(CATEGORIES)[10:20]}
    pd.DataFrame(some.items(), columns=["concept", "category"]).to_csv(tmp_path / "concepts.csv", index=False)
    with scripted_server(simulated_model()) as server:
        options = {"base_url": server.url, "name": "simulated"}
        asktwice.run(
            "m", tmp_path / "runs/a", tasks="comprehension,grammaticality", limit=3, temperature=0, **options
        )
        tasks = "features,triplets,ratings,vectors"
        asktwice.run(
            "m", tmp_path / "runs/b", tasks=tasks, concepts=tmp_path / "concepts.csv", triplets=150, **options
        )
    text = words(asktwice.report(tmp_path / "runs", tmp_path / "report", draws=20))
    for phrase in (
        "On the 3 items that they shared", "1 by construction", "Grammaticality probes",
        f"For {SURESH_PEOPLE} it was", "Only 10 of the paper's 30 concepts", "Sample replies",
    ):  # fmt: skip
        assert phrase in text
    assert unexplained(tmp_path / "report") <= set(asktwice.paper_data("dentella").items)
    coherence = pd.read_csv(tmp_path / "report/coherence.csv").set_index(
        ["respondent", "method", "other_respondent", "other_method"]
    )
    assert set(coherence["concepts"].dropna()) == {0, 10}  # FLAN-T5-XXL's ratings have no structure.
    row = coherence.loc["simulated", "ratings", SURESH_PEOPLE, "ratings"]
    assert row["floor"] < row["low"] < row["r2"] < row["high"]
    fits = pd.read_csv(tmp_path / "report/triplet_fit.csv").set_index("respondent")["held_out_accuracy"]
    assert fits["simulated"] > 0.6 and fits[SURESH_PEOPLE] == pytest.approx(0.74, abs=0.01)


def test_one_model_is_never_pooled_and_participants_stay_apart():
    run = asktwice.load(RUN)
    copy = run.trials.assign(
        agent="people", group="Your participants", respondent="P-" + run.trials["setting"]
    )
    data = compared(combine([run, Responses(copy)]), 20, 0, True)
    study = data.comprehension
    assert set(study.trials["group"]) == {"flan-t5-large", "Your participants", "People (Dentella et al.)"}
    both = study.versus_people.query("outcome == 'accuracy' and setting == 'both'").set_index("against")
    assert both["people"].to_dict() == {"People (Dentella et al.)": 412, "Your participants": 2}
    assert both["difference"]["Your participants"] == 0 and both["high"]["People (Dentella et al.)"] < 0


def test_a_users_model_with_a_papers_name_stays_apart():
    data = compared(Responses(judgements=(read_judgements("FLAN-UL2", "ratings"),)), 20, 0, True)
    assert data.own.judgements[0].respondent == "FLAN-UL2 (yours)"


def test_without_the_baselines_the_rest_is_reported(no_sources, tmp_path):
    data = compared(asktwice.load([RUN, paths.bundled_runs() / "concepts-flan-t5-base"]), 20, 0, True)
    assert str(tmp_path) not in str(data.notes)
    assert [note[:36] for note in data.notes[:2]] == [
        f"The baseline of Study {n} is left out," for n in (1, 2)
    ]
    said = str(answers(data))
    assert "trials correctly" in said and "triplets and ratings was ρ = " in said and "People (" not in said


def test_results_are_lazy_and_hold_the_tables_that_they_save(tmp_path, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr("asktwice.stats.glmm.call_r", None)  # The answers and the summary fit no GLMM.
        results = asktwice.analyse(RUN, baselines=False)
        assert "trials correctly" in repr(results) and "<li>" in results._repr_html_()
        assert set(results.summary["group"]) == {"flan-t5-large"} and "People" not in repr(results)
    page = results.save(tmp_path)
    for name in ("summary", "tests", "triplet_fit", "coherence"):
        assert page.with_name(f"{name}.csv").read_text(encoding="utf-8") == csv_text(getattr(results, name))
    page.write_text("edited")
    with pytest.raises(InputError, match="has been changed"):
        results.save(tmp_path)
    assert "Answers" in results.save(tmp_path, force=True).read_text(encoding="utf-8")


def test_the_destination_is_checked_before_anything_is_read(tmp_path):
    (tmp_path / "tests.csv").write_text("mine")
    with pytest.raises(InputError, match="not written by this command"):
        asktwice.report(tmp_path / "absent.csv", tmp_path)


def test_bad_input_is_one_clear_message_and_an_earlier_report_survives(tmp_path, capsys):
    (tmp_path / "r.csv").write_text("participant,concept1,concept2,rating\nann,cat,dog,9\n")
    (tmp_path / "report.html").write_text("earlier")
    assert main(["report", str(tmp_path / "r.csv"), "--out", str(tmp_path), "--force"]) == 1
    message = capsys.readouterr().err
    assert "r.csv, row 2" in message and "Traceback" not in message
    assert (tmp_path / "report.html").read_text() == "earlier"
    with pytest.raises(InputError, match="would be overwritten"):
        asktwice.report(tmp_path / "summary.csv", tmp_path)
