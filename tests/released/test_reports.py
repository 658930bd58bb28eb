"""A release's report can be replaced, and its tables keep their columns, rows, counts and plain rates.

Intervals, permutation tests, adjusted differences and whatever rests on the choice model may change value.
"""

import shutil

import pandas as pd
import pytest
from released.calls import evaluate, shape
from released.common import (
    RELEASES,
    STABILITY,
    assert_has_rows,
    assert_same_rows,
    command,
    contents,
    each_release,
    each_stored,
    read_json,
    read_rows,
    records,
)

import asktwice

PAPERS_TERMS = ["model", "setting", "model:setting", "agent", "agent:setting"]
PAIR = "respondent method other_respondent other_method"
# The columns whose values hold, in each released row. `trials` is held whole.
HELD = {
    "summary": "respondent setting group trials accuracy",
    "tests": "comparison outcome term",
    "differences": "comparison outcome variable level other_level",
    "cell_means": "group negation outcome n rate",
    "agreement": f"{PAIR} scope",
    "agreement_tests": "",
    "reliability": "respondent method",
    "choice_model": "respondent method",
    "bias": "",
    "choosers": "respondent method rater trials",
    "triplet_fit": "respondent method triplets chance",
    "coherence": PAIR,
}
ANALYSES = [
    pytest.param((release, path.stem.split("-")[0]), id=f"{release.name}-{path.stem.split('-')[0]}")
    for release in RELEASES
    for path in sorted(release.glob("tables/*-summary.csv"))
]


class Analysis:
    """Today's results for the inputs of one of a release's analyses. 7e01144 has one, of all runs and exports."""

    def __init__(self, release, name, folder):
        self.release, self.name, self.folder = release, name, folder
        recorded = release / f"analyses/{name}.json"
        self.recorded = (
            read_json(recorded) if recorded.exists() else {"inputs": ["runs", "exports"], "calls": []}
        )
        shutil.copytree(release, folder)
        inputs = [folder / path for path in self.recorded["inputs"]]
        self.results = asktwice.analyse(inputs, factors=self.recorded.get("factors", ()), draws=20)
        self.names = [path.stem.split("-")[1] for path in sorted(release.glob(f"tables/{name}-*.csv"))]

    def tables(self, name):
        """Return today's table and the released one."""
        return getattr(self.results, name), pd.read_csv(self.release / f"tables/{self.name}-{name}.csv")

    def values(self, name, keys, column):
        """Return today's values of a column and the released ones, each by the keys of its row."""
        return [
            {" / ".join(row[key] for key in keys.split()): row[column] for row in records(table)}
            for table in self.tables(name)
        ]


@pytest.fixture(autouse=True)
def one_worker(monkeypatch):
    monkeypatch.setenv("ASKTWICE_WORKERS", "1")


@pytest.fixture(scope="module", params=ANALYSES)
def analysis(request, tmp_path_factory):
    return Analysis(*request.param, tmp_path_factory.mktemp("analysis") / "copy")


@pytest.mark.xdist_group("released-report")
class TestTheTables:
    def test_they_begin_with_the_released_columns(self, analysis):
        """The columns of `trials` after the fixed ones depend on the inputs, and have no set place."""
        for name in analysis.names:
            found, released = (list(table) for table in analysis.tables(name))
            if name == "trials":
                found = [column for column in found if column in released]
            assert found[: len(released)] == released, name

    def test_they_have_the_released_rows(self, analysis):
        for name in analysis.names:
            found, released = analysis.tables(name)
            held = (
                list(released) if name == "trials" else [one for one in HELD[name].split() if one in released]
            )
            if name == "cell_means":
                released = released[released["outcome"] == "accuracy"]
            if name == "trials":
                assert len(found) == len(released), name
            if held:
                assert_has_rows(records(found[held]), records(released[held]))

    def test_stability_is_as_released_where_every_item_was_asked_in_full(self, analysis):
        found, released = (
            records(
                table.loc[table["respondent"].isin(["simulated-finished", "simulated-judged"])].filter(
                    ["respondent", "setting", *STABILITY]
                )
            )
            for table in analysis.tables("summary")
        )
        assert released
        assert_same_rows(found, released)

    def test_the_papers_tests_of_accuracy_are_the_released_ones(self, analysis):
        """7e01144 is held to its tests among models only."""
        comparisons = "among models" if analysis.release.name == "7e01144" else ""
        for column in ("chi2", "df", "p"):
            found, released = analysis.values("tests", "comparison outcome term", column)
            held = {
                key: value
                for key, value in released.items()
                if key.startswith(comparisons) and key.split(" / accuracy / ")[-1] in PAPERS_TERMS
            }
            assert held and {key: found[key] for key in held} == pytest.approx(held, abs=0.01)

    def test_sources_other_than_choices_agree_as_much(self, analysis):
        """An embedding of choices starts at random, so it may move with the order of the concepts."""
        statistics = {"coherence": (PAIR, "r2"), "agreement": (f"{PAIR} scope", "rho")}
        for name in statistics.keys() & analysis.names:
            found, released = analysis.values(name, *statistics[name])
            held = {
                key: value
                for key, value in released.items()
                if "triplets" not in key and "odd-one-out" not in key
            }
            assert {key: found[key] for key in held} == pytest.approx(held, abs=1e-4)

    def test_each_public_call_gives_the_released_kind_of_value(self, analysis):
        """7e01144 had only `report`, which is now `save`."""
        if not analysis.recorded["calls"]:
            page = analysis.results.save(analysis.folder / "report").read_text(encoding="utf-8")
            runs = [path.name for path in (analysis.release / "runs").iterdir()]
            assert [name for name in runs if f"simulated-{name}" not in page] == []
        for one in analysis.recorded["calls"]:
            found = shape(evaluate(one["call"], analysis.results))
            if isinstance(one["gives"], list):
                found = [column for column in found if column in one["gives"]]
            assert found == one["gives"], one["call"]


@each_release
def test_a_released_report_is_replaced(copy, release):
    pd.read_csv("files/simulated_trials.csv").assign(model="another").to_csv("another.csv", index=False)
    page = asktwice.report(
        inputs="another.csv", out="report", columns=None, agent=None, scale=None, draws=20, seed=0
    )
    assert page.samefile("report/report.html") and "another" in page.read_text(encoding="utf-8")
    assert [row["respondent"] for row in read_rows("report/summary.csv")] == ["another"]
    assert list(page.parent.rglob("*.new.*")) == []
    for path in filter(lambda path: path.is_file(), (release / "report").iterdir()):
        assert (page.parent / path.name).is_file()
        if path.suffix == ".csv":
            released = list(pd.read_csv(path))
            assert [one for one in pd.read_csv(page.parent / path.name) if one in released] == released


@each_release
def test_an_edit_to_a_released_report_survives_with_or_without_its_ledger(copy):
    summary = copy / "report/summary.csv"
    summary.write_bytes(edited := summary.read_bytes() + b"my own row\n")
    command("report", "files/simulated_trials.csv", "--draws", 20)
    assert edited in contents(copy).values()


@each_stored("report/methods.md")
def test_a_released_ledger_still_protects_what_was_edited(copy, name):
    draft, summary = copy / f"report/{name}.md", copy / "report/summary.csv"
    draft.write_text("My own draft")
    released = summary.read_bytes()
    summary.write_bytes(released + b"my own row\n")
    before, report = contents("report"), ["report", "files/simulated_trials.csv", "--draws", 20]
    assert command(*report) == 1 and contents("report") == before
    summary.write_bytes(released)
    assert command(*report) == 0
    assert draft.read_text() == "My own draft" and draft.with_stem(f"{name}.new").is_file()
