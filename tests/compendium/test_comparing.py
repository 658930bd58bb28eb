"""Rounding on another processor is no change, and a real change is always one."""

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from asktwice.compendium.comparing import file_differences, output_differences
from asktwice.compendium.running import update
from asktwice.concepts.figures import pairs_figure
from asktwice.data.tables import csv_text
from asktwice.display import drawings
from asktwice.display.saving import rounded
from asktwice.display.showing import picture, show
from asktwice.papers.suresh.figures import alignment_bars, coherence_figure

ROW = {
    "term": "agent = model", "trials": 240, "r2": 0.28, "estimate": -3.2514, "se": 0.5486, "z": -5.93, "df": 5.0,
    "p": 3.1e-9, "published": "0.224", "recomputed": "73.8%", "verdict": "close", "note": "It runs to 0.720.",
}  # fmt: skip


def differences(tmp_path, old, new):
    """What `make all` and nbval each find between two tables of one row."""
    tables = [pd.DataFrame([ROW | row]) for row in (old, new)]
    (tmp_path / "t.csv").write_text(csv_text(rounded(tables[0])))
    outputs = [[{"data": {"text/plain": one.text, "text/html": one.markup}}] for one in map(show, tables)]
    in_file = file_differences(tmp_path / "t.csv", csv_text(rounded(tables[1])).encode())
    return bool(in_file), bool(list(output_differences(*outputs)))


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ({}, {"estimate": -3.2515, "se": 0.5507, "z": -5.90, "p": 3.5e-9}),  # Two AMD processors gave these.
        ({"z": 15.45, "p": 7.3e-54}, {"z": 15.48, "p": 4.6e-54}),
        ({"p": 0.000999}, {"p": 0.001001}),
        ({"p": 0.1400}, {"p": 0.1394}),
        ({"df": 66.49}, {"df": 66.51}),
        ({"r2": -1e-17}, {"r2": 1e-17}),
        ({}, {"recomputed": "73.9%", "note": "It runs to 0.719."}),
    ],
)
def test_rounding_is_no_change(tmp_path, old, new):
    assert differences(tmp_path, old, new) == (False, False)


@pytest.mark.parametrize(
    "new",
    [
        {"r2": 0.29}, {"z": -5.93 * 1.05}, {"z": 5.93}, {"trials": 241}, {"verdict": "reproduced"}, {"df": 6.0},
        {"estimate": -3.35}, {"p": 0.01}, {"r2": float("nan")}, {"term": "agent = people"}, {"published": "0.225"},
        {"recomputed": "74.8%"}, {"note": "It runs to 0.730."}, {"another": 1},
    ],
)  # fmt: skip
def test_a_real_change_is_caught(tmp_path, new):
    assert differences(tmp_path, {}, new) == (True, True)


@given(st.integers(0, 980), st.floats(0.3, 40))
def test_no_value_sits_on_an_edge_and_none_hides_a_change(tmp_path_factory, thousandths, z):
    folder, edge = tmp_path_factory.getbasetemp(), (thousandths + 0.5) / 1000
    below, above = ({"r2": edge + step, "z": round(z, 2) + 0.005 + step} for step in (-1e-9, 1e-9))
    assert differences(folder, below, above) == (False, False)
    assert differences(folder, below, below | {"r2": edge + 0.01}) == (True, True)
    assert differences(folder, {"z": z + 0.3}, {"z": (z + 0.3) * 1.05}) == (True, True)


@pytest.mark.parametrize(
    "draw",
    [
        lambda table, title: coherence_figure(table.assign(refit=table["r2"], printed=""), ["refit"], title),
        lambda table, title: pairs_figure(table, {"r2": "r²"}, title),
        lambda table, title: alignment_bars(table, {"r2": "r²"}, title),
    ],
)
def test_a_figure_is_replaced_only_if_it_draws_something_else(tmp_path, draw):
    def offered(r2, title="A title"):
        table = pd.DataFrame({"respondent": ["m"], "method": "features", "other_method": "ratings", "r2": r2})
        figure = draw(table, title)
        (tmp_path / "new.png").write_bytes(picture(figure, {drawings.KEY: drawings.describe(figure)}).png)
        return update(tmp_path / "kept.png", tmp_path / "new.png")

    offered(0.7149)
    kept = (tmp_path / "kept.png").read_bytes()
    assert offered(0.7151) == "" and (tmp_path / "kept.png").read_bytes() == kept
    assert "CHANGED" in offered(0.7249) and (tmp_path / "kept.png").read_bytes() != kept
    assert "CHANGED" in offered(0.7249, "Another title")
