"""Every released make target, notebook parameter, figure, table and column is still there.

A later release may add to any list here, and may take nothing away.
"""

import ast
import json
import re
from pathlib import Path

import pandas as pd
import pytest
from released.common import each_release, missing, read_json
from support.making import make

import asktwice

ROOT = Path(asktwice.__file__).parents[2]
NOTEBOOKS = {
    "00_overview": "",
    "01_people": "coding draws seed",
    "02_audit": "",
    "03_concept_data": "seed quoted_concepts",
    "04_concept_structure": "seed",
    "05_coherence": "permutations seed",
    "06_models": "model_trials coding osf_folder columns draws seed",
    "07_models_and_people": "model_trials coding osf_folder columns draws seed",
    "08_model_concepts": "model_trials draws permutations seed",
    "09_model_alignment": "model_trials draws permutations seed",
    "10_fresh_items": "public_trials fresh_trials draws seed",
    "11_behind_the_rates": "model_trials draws seed",
    "12_other_analyses": "model_trials",
    "13_coherence_uncertainty": "draws permutations seed",
    "14_coherence_multiverse": "draws permutations seed",
    "15_simulations": "target_power",
    "16_scorecard": "",
    "17_response_bias": "draws seed",
    "18_leuven": "draws seed",
    "19_reasoning": "runs draws seed",
}
RETIRED = {
    "data/processed/split_halves.csv",
    *(
        f"data/processed/simulations/{name}_checks.csv"
        for name in ("agreement", "comprehension", "concepts", "design", "unrelated")
    ),
}


def released_outputs(release):
    """Each table of a release's notebooks with its columns, and each figure with none."""
    return read_json(release.parent / f"outputs/{release.name}.json")


@pytest.mark.parametrize(
    ("given", "signs"),
    [
        ("all", "build/executed/"),
        ("supplement", "build/supplement.html"),
        ("lab", "jupyter"),
        ("test", "ruff mypy pytest nbval"),
        ("refresh", "refresh"),
        ("run MODEL=simulated/absent", ".conda-models"),
        ("report", "runs report"),
        ("osf", "build/osf data/raw/osf"),
        ("simulations", "simulation"),
        ("bench ARGS=chosen", "benchmarks chosen"),
        ("clean", "build"),
    ],
)
def test_a_costly_make_target_still_has_its_recipe(given, signs):
    assert missing(signs, make(ROOT, "-n", *given.split())) == []


@pytest.mark.parametrize("variable", ["OUT", "OSF_DIR", "COLUMN", "ARGS"])
def test_make_osf_reads_its_variables(variable):
    """Either make puts the value into the recipe, or the recipe leaves the variable to the shell."""
    assert re.search(rf"chosen-value|\$\{{?{variable}\b", make(ROOT, "-n", "osf", f"{variable}=chosen-value"))


def test_make_alone_lists_the_targets():
    targets = "help all test supplement lab refresh run report osf simulations bench clean"
    assert missing(targets, make(ROOT).split()) == missing(targets, make(ROOT, "help").split()) == []


@pytest.mark.parametrize("name", NOTEBOOKS)
def test_a_notebook_keeps_its_name_and_parameters(name):
    cells = json.loads((ROOT / f"notebooks/{name}.ipynb").read_text(encoding="utf-8"))["cells"]
    (source,) = [
        "".join(cell["source"]) for cell in cells if "parameters" in cell["metadata"].get("tags", [])
    ]
    names = [node for node in ast.walk(ast.parse(source)) if isinstance(node, ast.Name)]
    assert missing(NOTEBOOKS[name], [node.id for node in names if isinstance(node.ctx, ast.Store)]) == []


def test_the_scorecard_keeps_its_columns():
    columns = "study part claim location published recomputed verdict basis refit note id"
    assert missing(columns, pd.read_csv(ROOT / "data/processed/scorecard.csv").columns) == []


def in_the_manual():
    """The names in the first column of the manual's table of outputs that have gone."""
    section = (
        (ROOT / "docs/scorecard.md")
        .read_text(encoding="utf-8")
        .partition("## Outputs of earlier releases")[2]
    )
    return [name for cell in re.findall(r"(?m)^\|([^|]*)", section) for name in re.findall(r"`(.+?)`", cell)]


@each_release
def test_only_the_outputs_that_the_manual_retires_are_gone(release):
    gone = {name for name in released_outputs(release) if not (ROOT / name).exists()}
    assert gone == RETIRED & released_outputs(release).keys()
    assert {name.removeprefix("data/processed/") for name in gone} <= set(in_the_manual())


@each_release
def test_each_table_of_the_notebooks_begins_with_its_released_columns(release):
    released = {name: columns for name, columns in released_outputs(release).items() if name not in RETIRED}
    if release.name == "7e01144":  # dc42daf put a column in the middle, so that no order can suit both.
        released["data/processed/scorecard_counts.csv"].insert(5, "not comparable")
    found = {
        name: list(pd.read_csv(ROOT / name, nrows=0))[: len(columns)] if columns else []
        for name, columns in released.items()
    }
    assert found == released


@each_release
def test_a_notebook_still_writes_each_released_output(release):
    """`make all` deletes nothing, so a file would stay, and go stale, after its cell had been removed."""
    cells = [cell for path in (ROOT / "notebooks").glob("[0-9]*.ipynb") for cell in read_json(path)["cells"]]
    written = set(re.findall(r'(\w+)"', "\n".join("".join(cell["source"]) for cell in cells)))
    names = [Path(name) for name in released_outputs(release).keys() - RETIRED]
    assert [name for name in names if name.parent.name != "simulations" and name.stem not in written] == []
