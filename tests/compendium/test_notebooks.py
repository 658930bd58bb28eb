import ast
import re
import shutil
import subprocess
import sys

import nbformat
import pytest
from bs4 import BeautifulSoup

import asktwice
from asktwice.compendium.headlines import headlines
from asktwice.compendium.supplement import write_supplement
from asktwice.data import paths

FOLDER = paths.project() / "notebooks"
NOTEBOOKS = sorted(FOLDER.glob("[0-9]*.ipynb"))
TUTORIAL = FOLDER / "tutorial.ipynb"
# These hold what is particular to the papers, but need the readers of runs or the saved tables.
ABOUT_THE_PAPERS = {f"asktwice.compendium.{name}" for name in ("exhibits", "headlines", "replication")}


def changing(old, new):
    def change(notebook):
        assert old in nbformat.writes(notebook)
        for cell in notebook.cells:
            for output in cell.get("outputs", []):
                output.data = {kind: text.replace(old, new) for kind, text in output.data.items()}

    return change


def emptied(notebook):
    for cell in notebook.cells:
        if cell.cell_type == "code":
            cell.outputs = []


def stripped(notebook):
    emptied(notebook)
    for cell in notebook.cells:
        if cell.cell_type == "code":
            cell.execution_count = None


def test_nbval_fails_when_a_statistic_is_altered_or_outputs_are_stripped(tmp_path):
    shutil.copy(FOLDER / "conftest.py", tmp_path)
    changes = {
        "rounded": changing("0.0873", "0.0874"),
        "altered": changing("0.0873", "0.0973"),
        "counted": changing("27", "28"),
        "flipped": changing("yes, allowing for rounding", "no"),
        "emptied": emptied,
        "stripped": stripped,
    }
    for name, change in changes.items():
        notebook = nbformat.read(FOLDER / "02_audit.ipynb", 4)
        change(notebook)
        nbformat.write(notebook, tmp_path / f"{name}.ipynb")
    table = paths.project() / "data/processed/audit_p_values.csv"
    written = table.stat().st_mtime_ns
    command = [sys.executable, "-m", "pytest", "--nbval", "--nbval-current-env", "-rA", "--tb=no", "."]
    output = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True).stdout
    assert set(re.findall(r"FAILED (\w+)", output)) == set(changes) - {"rounded"}
    assert "PASSED rounded" in output and table.stat().st_mtime_ns == written


@pytest.mark.parametrize("path", NOTEBOOKS, ids=lambda path: path.stem)
def test_a_notebook_keeps_the_house_style(path):
    cells = nbformat.read(path, 4).cells
    code = [cell for cell in cells if cell.cell_type == "code"]
    assert not any(
        isinstance(node, ast.FunctionDef) for cell in code for node in ast.walk(ast.parse(cell.source))
    )
    (parameters,) = [cell for cell in code if "parameters" in cell.metadata.get("tags", [])]
    assert all(isinstance(line.value, ast.Constant) for line in ast.parse(parameters.source).body)
    assert not [
        output for cell in code for output in cell.outputs if output.output_type in {"stream", "error"}
    ]
    assert str(paths.project()) not in path.read_text(encoding="utf-8")
    assert cells[0].source.split("\n\n")[2].startswith("**Answer.**")
    shown = [output.data["text/plain"] for cell in code for output in cell.outputs]
    assert all(re.search("(Dentella|Suresh) et al", text) for text in shown if text.startswith("Figure: "))
    assert not re.search(r"(?<!paper's )\bGPT-3", " ".join([*shown, *(cell.source for cell in cells)]))
    following = NOTEBOOKS[(NOTEBOOKS.index(path) + 1) % len(NOTEBOOKS)]
    assert f"({following.name})" in cells[-1].source


@pytest.mark.parametrize("path", [*NOTEBOOKS, TUTORIAL], ids=lambda path: path.stem)
def test_a_notebook_uses_public_names_for_all_that_is_not_about_the_papers(path):
    code = [cell.source for cell in nbformat.read(path, 4).cells if cell.cell_type == "code"]
    nodes = list(ast.walk(ast.parse(re.sub("(?m)^%load_ext .*", "", "\n".join(code)))))
    modules = {node.module for node in nodes if isinstance(node, ast.ImportFrom)}
    modules |= {alias.name for node in nodes if isinstance(node, ast.Import) for alias in node.names}
    inner = {name for name in modules if name.startswith("asktwice.")}
    if path != TUTORIAL:
        inner -= {"asktwice.compendium.notebook", "asktwice.simulation.stored", *ABOUT_THE_PAPERS}
        inner = {name for name in inner if not name.startswith("asktwice.papers.")}
    attributes = [node for node in nodes if isinstance(node, ast.Attribute)]
    assert inner == set()
    assert {node.attr for node in attributes if ast.unparse(node.value) == "asktwice"} <= set(
        asktwice.__all__
    )
    assert [node.attr for node in attributes if node.attr.startswith("_")] == []


def test_the_tutorial_shows_no_path_or_progress():
    outputs = [output for cell in nbformat.read(TUTORIAL, 4).cells for output in cell.get("outputs", [])]
    assert {output.output_type for output in outputs} == {"execute_result"}
    assert any("image/png" in output.data for output in outputs)
    assert not re.search(r"/tmp|Path\(", " ".join(output.data["text/plain"] for output in outputs))


def test_the_supplement_runs_in_order_and_each_finding_links_to_its_chapter(tmp_path):
    write_supplement(NOTEBOOKS[::-1], tmp_path / "supplement.html")
    page = BeautifulSoup((tmp_path / "supplement.html").read_text(encoding="utf-8"), "html.parser")
    numbers = [heading.text.partition(".")[0] for heading in page.select("section h1")]
    assert numbers[1 : len(NOTEBOOKS)] == [str(number) for number in range(1, len(NOTEBOOKS))]
    links = page.find(id="00_overview").select(".output li a")
    assert [link["href"] for link in links] == [f"#{one.notebook}" for one in headlines()]
    for link in page.select("section a[href^='#']"):
        title = page.find(id=link["href"][1:]).h1.text
        assert not link.text.endswith((".csv", ".png"))
        if number := re.match(r"(?i)chapter (\d+)|(\d+)\. ", link.text):
            assert title.startswith(f"{number[1] or number[2]}. ")


def test_every_link_to_a_file_leads_somewhere():
    root = paths.project()
    for path in [*NOTEBOOKS, TUTORIAL, root / "README.md", *root.glob("docs/*.md")]:
        for link in re.findall(r"\]\((?!https?:|#)([^)#\s]+)", path.read_text(encoding="utf-8")):
            assert (path.parent / link).exists(), f"{path.name}: {link}"
