"""What a report leaves for a paper: trials, tables, figures, a draft and an R script. All data are simulated."""

import os
import re
import subprocess
import sys
import warnings
from pathlib import Path

import mistune
import numpy as np
import pandas as pd
import pytest
from bs4 import BeautifulSoup
from fontTools.fontBuilder import FontBuilder
from fontTools.pens.ttGlyphPen import TTGlyphPen
from matplotlib import font_manager
from support.codebook import unexplained
from support.scripted_server import scripted_server, simulated_model
from support.simulated_design import simulate_design

import asktwice
from asktwice.cli import main
from asktwice.display import fonts
from asktwice.display.style import as_vectors, new_figure
from asktwice.reporting.codebook import OF_THE_INPUTS
from asktwice.reporting.markup import plain, verbatim
from asktwice.simulation.comprehension import Population
from asktwice.simulation.plans import VERSION, Scenario, simulate_study
from asktwice.stats.resampling import stream

ODD_MODEL, ODD_FACTOR = '=模型 "); stop("\\', "Verneinung (ü)"
pytestmark = pytest.mark.xdist_group("paper-files")


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """A report on two models under a condition and some people, with two factors and awkward names."""
    population, out = Population(0.8, 0.5, 0.5, 0.3), tmp_path_factory.mktemp("paper")
    trials = simulate_design(population, stream(0), models=[0.6, 0.75], people=12, negation=-1.3).trials
    trials = trials[trials["item"].astype(int) < 20].replace({"respondent": {"simulated model 1": ODD_MODEL}})
    trials = trials[(trials["respondent"] != ODD_MODEL) | (trials["repetition"] < 3)]
    table = pd.DataFrame(
        {
            **{name: trials[name] for name in ("respondent", "agent", "item", "repetition", "voice")},
            "prompt": "Simulated question " + trials["item"] + "?",
            "answer": "ja",
            "reply": trials["accuracy"].map({1: "Ja.", 0: "nein"}),
            "condition_style": trials["prompt_kind"].where(trials["agent"] == "model"),
            ODD_FACTOR: trials["negation"],
            "rt": 500 + trials.index,
            "lab": "north",
        }
    )
    table.loc[table.index[:8], "reply"] = ["", "Das kommt darauf an."] * 4
    table.to_csv(out / "trials.csv", index=False)
    with warnings.catch_warnings(action="ignore"):  # This machine may have no font for the model's name.
        assert (
            main(["report", str(out / "trials.csv"), "--factors", f"{ODD_FACTOR},voice", "--out", str(out)])
            == 0
        )
    return out


def assert_refitted(folder):
    """Run analysis.R, and hold its results to tests.csv, which is returned."""
    rscript = Path(sys.prefix, "bin/Rscript")
    subprocess.run([rscript, "analysis.R"], cwd=folder, check=True, env=os.environ | {"LC_ALL": "C.UTF-8"})
    ours, refitted = (
        pd.read_csv(folder / name).set_index(["comparison", "outcome", "term"]).sort_index()
        for name in ("tests.csv", "refitted.csv")
    )
    assert list(refitted.index) == list(ours.index)
    assert refitted["lead_test"].equals(ours["lead_test"]) and refitted["df"].equals(ours["df"])
    assert refitted["chi2"].tolist() == pytest.approx(ours["chi2"].tolist(), abs=0.02, nan_ok=True)
    # Two sets of 2,000 draws differ by their own error, which a bootstrap's doubled tail makes larger.
    errors = np.sqrt(2 * ours["p_lead"] * (2 - ours["p_lead"]) / 2000).mask(
        ours["lead_test"] == "mixed model", 0
    )
    untested = refitted["p_lead"].isna() & ours["p_lead"].isna()
    assert (((refitted["p_lead"] - ours["p_lead"]).abs() < 4 * errors + 0.002) | untested).all()
    return ours


def test_the_r_script_gives_every_test_again(folder):
    ours = assert_refitted(folder)
    assert set(ours["lead_test"]) == {"mixed model", "permutation", "bootstrap"}
    terms = set(ours.index.unique("term"))
    assert {"model:style", f"agent:{ODD_FACTOR}:voice", f"{ODD_FACTOR}:voice"} <= terms


@pytest.mark.parametrize(("models", "test"), [(6, "permutation"), (8, "mixed model")])
def test_the_r_script_samples_the_models_of_a_condition_between_them(tmp_path, models, test):
    plan = Scenario(VERSION, 0.4, 12, 2, models=models, model_sd=0.5, common_effect=0.3)
    asktwice.report(simulate_study(plan, plan.effect, stream(0)), tmp_path, factors="level")
    leads = assert_refitted(tmp_path).loc["among models", "accuracy"]["lead_test"]
    assert leads[["arm", "arm:level", "model:level"]].tolist() == [test, test, "permutation"]


def test_every_column_is_carried_through_and_the_input_is_not_replaced(folder):
    given, written = (pd.read_csv(folder / name) for name in ("trials.csv", "trials.new.csv"))
    for name in ("rt", "lab", "voice", ODD_FACTOR, "prompt"):
        assert written[name].tolist() == given[name].tolist()
    assert written["item_id"].tolist() == given["item"].tolist() and "accuracy" not in given
    assert not written["respondent"].str.contains("simulated person").any()


def page_of(folder):
    return BeautifulSoup((folder / "report.html").read_text(encoding="utf-8"), "html.parser").main


def test_the_page_has_a_dozen_tables_and_links_to_every_file_of_its_own(folder):
    page = page_of(folder)
    assert 8 <= len(page("table")) <= 13 and page.find(["h1", "h2", "table", "img"]).text == "Answers"
    linked = {folder / link["href"] for link in page("a")}
    assert all(path.is_file() for path in linked)
    assert linked >= {
        *folder.glob("tables/*"),
        *folder.glob("figures/*"),
        *folder.glob("*.md"),
        folder / "analysis.R",
    }
    assert not [path for path in linked if re.search(r"\d", path.name)]
    for kind, opening in (("svg", b"<?xml"), ("pdf", b"%PDF")):
        assert [path.read_bytes()[: len(opening)] for path in folder.glob(f"figures/*.{kind}")] == [
            opening
        ] * 3
    summary = pd.read_csv(folder / "summary.csv")
    assert summary["accuracy"].between(summary["accuracy_low"], summary["accuracy_high"]).all()


def test_the_codebook_leaves_only_the_inputs_own_columns_unexplained(folder):
    text = (folder / "codebook.md").read_text(encoding="utf-8")
    assert unexplained(folder, leave_out=("trials.csv", "refitted.csv")) == {
        "style",
        "voice",
        "lab",
        ODD_FACTOR,
    }
    assert "## trials.new.csv" in text and "## trials.csv" not in text and OF_THE_INPUTS in text
    assert (
        text.count("can be far too small") == 1 and "far too small" not in (folder / "tests.csv").read_text()
    )


def test_the_draft_says_who_saw_what_and_reports_each_test_with_its_size(folder):
    text = (folder / "methods.md").read_text(encoding="utf-8")
    row = (
        pd.read_csv(folder / "differences.csv")
        .query("comparison == 'among models' and variable == 'voice'")
        .iloc[0]
    )
    size = round(100 * row["difference"])
    assert (
        f"it was {row['rate']:.0%} for passive and {row['other_rate']:.0%} for active, a difference of {size} "
        in text
    )
    assert re.search(r"For the participants, accuracy .* with voice \(\*F\*\(1, [\d.]+\)", text)
    for phrase in (
        "2 language models", "12 participants", "was ja or nein", "(4 empty)", "in the unit of the input file",
        "The condition style (plain and terse) varied within models and within items",
        "voice (active and passive) varied within models, within participants, and between items",
        "Each model answered all 20 items 2 to 3 times each, under each level of style",
        f"accuracy ~ {ODD_FACTOR} * voice + (1 | item)", "outcome ~ model + style + model:style",
    ):  # fmt: skip
        assert phrase in text
    assert "Suresh" not in text and "χ²" not in text and "Your participants" not in text


def test_the_draft_has_a_reference_for_each_citation_and_no_other(folder):
    text, _, references = (folder / "methods.md").read_text(encoding="utf-8").partition("## References")
    cited = set(re.findall(r"([A-Z][\w-]+)(?: et al\.| & \w+)?,? \(?((?:19|20)\d\d)\b", text))
    assert len(cited) > 8 and cited == set(
        re.findall(r"^([\w-]+), .*?\((\d{4})\)\.", references, re.MULTILINE)
    )


def test_the_drafts_tables_round_as_the_pages_do(folder):
    def numbers(markup):
        return [
            re.findall(r"[\d.]+", " ".join(cell.text for cell in table("td"))) for table in markup("table")
        ]

    draft = BeautifulSoup(mistune.html((folder / "methods.md").read_text(encoding="utf-8")), "html.parser")
    assert len(numbers(draft)) >= 4 and all(table in numbers(page_of(folder)) for table in numbers(draft))


def test_the_draft_says_how_a_run_was_made_and_an_edited_one_is_kept(tmp_path, caplog):
    with scripted_server(simulated_model()) as server:
        options = {"system": "Be ```brief```.", "temperature": 0.3, "repetitions": 2, "settings": "one-word"}
        asktwice.run("m", tmp_path / "run", base_url=server.url, items=asktwice.generate_items(8), **options)
    results = asktwice.analyse(tmp_path / "run")
    draft = results.save(tmp_path / "report").with_name("methods.md")
    text = draft.read_text(encoding="utf-8")
    assert (
        verbatim(options["system"]) in text
        and "temperature 0.3" in text
        and "all 8 items 2 times each, in the one-word setting" in text
    )
    assert "left as it is" not in caplog.text
    draft.write_text("Edited.")
    results.save(tmp_path / "report")
    assert f"{draft} was left as it is. This report's is methods.new.md." in caplog.text
    assert (
        draft.read_text() == "Edited."
        and draft.with_name("methods.new.md").read_text(encoding="utf-8") == text
    )


@pytest.mark.parametrize(
    "text", ["*a* _b_ snake_case <i>x</i> [a](b)", "# a | `b` &amp; \\* ~~c~~", "1. first", "- a", "> a < b"]
)
def test_markdown_shows_text_unchanged(text):
    assert BeautifulSoup(mistune.html(plain(text)), "html.parser").text.strip() == text


def test_a_label_gets_the_machines_font_for_its_script(tmp_path, monkeypatch):
    letter, pen = "\U00013000", TTGlyphPen(None)  # A hieroglyph, drawn as a triangle in a font made here.
    pen.moveTo((0, 0)), pen.lineTo((500, 700)), pen.lineTo((900, 0)), pen.closePath()
    glyphs = {".notdef": TTGlyphPen(None).glyph(), "sign": pen.glyph()}
    font = FontBuilder(1000, isTTF=True)
    font.setupGlyphOrder(list(glyphs)), font.setupCharacterMap({ord(letter): "sign"}), font.setupGlyf(glyphs)
    (
        font.setupHorizontalMetrics(dict.fromkeys(glyphs, (1000, 0))),
        font.setupHorizontalHeader(ascent=800, descent=-200),
    )
    font.setupNameTable({"familyName": "Simulated Signs", "styleName": "Regular", "psName": "SimulatedSigns"})
    font.setupOS2(), font.setupPost(), font.save(tmp_path / "signs.ttf")
    (tmp_path / "damaged.ttf").write_text("not a font")
    monkeypatch.setattr(font_manager, "findSystemFonts", lambda: sorted(map(str, tmp_path.glob("*.ttf"))))
    monkeypatch.setattr(font_manager.fontManager, "ttflist", list(font_manager.fontManager.ttflist))
    monkeypatch.setattr(fonts, "_machines_fonts", fonts._machines_fonts.__wrapped__)
    figure = new_figure(3, 2)
    figure.subplots().set_yticks([0], [f"a {letter}"])
    with warnings.catch_warnings(action="error"):  # Matplotlib warns of every box that it draws.
        assert b"SimulatedSigns" in as_vectors(figure, "svg") and b"SimulatedSigns" in as_vectors(
            figure, "pdf"
        )
    assert fonts.fit_fonts(new_figure(3, 2, f"{letter} \U00013001")) == {"\U00013001"}
