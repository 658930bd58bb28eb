"""The paper's values stand beside the right rows of ours, and are never called by a recipe's name."""

import re

import nbformat
import pandas as pd
import pytest

from asktwice.data import paths
from asktwice.display.saving import saved_table
from asktwice.papers.scorecard import printed
from asktwice.papers.scorecard.table import scorecard, show_claims

NOTEBOOKS = sorted(paths.project().glob("notebooks/[0-9]*.ipynb"))


def test_an_r2_is_found_in_either_order_and_only_for_the_papers_sources():
    pairs = pd.DataFrame(
        [
            ("People", "ratings", "People", "triplets"),
            ("davinci-002", "ratings", "People", "triplets"),  # The text has 14%.
            ("davinci-002", "features", "davinci-002", "ratings"),
            ("mine", "features", "People", "features"),
        ],
        columns=["respondent", "method", "other_respondent", "other_method"],
    )
    assert printed.with_printed_r2(pairs)["printed"].tolist() == ["0.72", "0.20", "0.47", ""]


def test_a_reader_sees_the_printed_r2_and_then_ours_by_each_recipe():
    table = printed.beside_r2(saved_table("coherence"))
    assert list(table)[3:7] == ["printed", "ours, as analysed", "ours, refitted", "ours, as described"]
    known = table[table["printed"] != ""]
    assert len(known) == 9
    assert (known["printed"].astype(float) - known["ours, as analysed"]).abs().max() < 0.0051
    assert set(table.drop(known.index)["ours, as analysed"]) == {"undefined"}


def test_a_printed_test_stands_only_in_the_row_with_the_papers_choices():
    table = printed.beside_tests(saved_table("agent_tests_other_choices"))
    rows = table[table.iloc[:, -1] != ""]
    assert len(rows) == 4 and set(rows["by_item"]) == {"intercepts"}
    assert (rows["coding"].iloc[0], rows.iloc[0, -1]) == ("lenient", "χ²(1) = 23.356, p < .001")


@pytest.mark.parametrize(
    ("beside", "table", "expected"),
    [
        (printed.beside_reliability, "people_reliability", {1: ".81", 4: ".81", 7: ".98", 9: "75%"}),
        (printed.beside_held_out, "triplet_fits", {0: "75%", 1: "78%"}),
        (printed.beside_held_out, "choice_model", {0: "75%", 1: "78%"}),
        (printed.beside_rates, "rate_intervals", {0: "0.89", 7: "0.87"}),
    ],
)
def test_only_the_rows_that_the_paper_reports_get_a_value(beside, table, expected):
    values = beside(saved_table(table))["printed"]
    assert values[values != ""].to_dict() == expected


def test_a_note_is_left_out_only_where_it_repeats_the_last_one():
    rows = scorecard().head(5).assign(note=["a", "", "a", "b", "a"])
    notes = [line.rpartition("|")[2].strip() for line in show_claims(rows).text.splitlines()]
    assert notes == ["note", "a", "", "As above.", "b", "a"]


@pytest.mark.parametrize("path", NOTEBOOKS, ids=lambda path: path.stem)
def test_no_reader_meets_the_word_published(path):
    cells = nbformat.read(path, 4).cells
    texts = [re.sub("`.*?`", "", cell.source) for cell in cells if cell.cell_type == "markdown"]
    texts += [output.data["text/plain"] for cell in cells for output in cell.get("outputs", [])]
    assert [text for text in texts if "published" in text.lower()] == []
