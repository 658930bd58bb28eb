"""The real Makefile and runner, on a copy of the project with three tiny notebooks."""

import os
import re
import shutil
import subprocess
import sys

import nbformat
import pandas as pd
import pytest
from support.making import make
from support.simulated_osf import mock_osf, write_real_people

from asktwice.compendium.execution import execute
from asktwice.compendium.tracking import files_used
from asktwice.data import paths
from asktwice.errors import InputError

ROOT = paths.project()
SAVE = "import pandas, asktwice.display.saving as s; s.save_table(pandas.DataFrame({'n': [%s]}), '%s')"


def write_notebook(path, *sources):
    cells = [nbformat.v4.new_markdown_cell(f"# {path.stem}\n[Next](02_b.ipynb), [away](../README.md)")]
    cells += [nbformat.v4.new_code_cell("size = 1", metadata={"tags": ["parameters"]})]
    notebook = nbformat.v4.new_notebook(cells=[*cells, *map(nbformat.v4.new_code_cell, sources)])
    notebook.metadata["kernelspec"] = {"name": "python3", "language": "python", "display_name": "Python 3"}
    nbformat.write(notebook, path)


@pytest.fixture
def project(tmp_path):
    folder = tmp_path / "a project"
    for name in ("src", "scripts", "docs"):
        shutil.copytree(ROOT / name, folder / name)
    for name in ("Makefile", "environment.yml", "data/raw/sources.tsv"):
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(ROOT / name, folder / name)
    (folder / "notebooks").mkdir()
    write_notebook(folder / "notebooks/01_a.ipynb", "from asktwice.data import names", SAVE % (1, "a"))
    write_notebook(folder / "notebooks/02_b.ipynb", SAVE % (2, "b"))
    return folder


def ran(output):
    return sorted(re.findall(r"(\w+): running", output))


def test_make_redoes_only_what_a_change_affects(project):
    assert ran(make(project, "-j2", "all")) == ["01_a", "02_b"]
    assert (project / "data/processed/b.csv").read_text() == "n\n2\n"
    assert ran(make(project, "all")) == []
    (project / "src/asktwice/data/names.py").touch()
    assert ran(make(project, "all")) == ["01_a"]
    (project / "data/raw/sources.tsv").touch()
    assert ran(make(project, "all")) == ["01_a"]
    (project / "data/processed/b.csv").unlink()
    assert ran(make(project, "supplement")) == ["02_b"]

    page = (project / "build/supplement.html").read_text()
    anchors, links = (
        set(re.findall(r' id="(.*?)"', page)),
        re.findall(r'(?:href|src)="(?!https:)(.*?)"', page),
    )
    unfolded = re.sub('<details class="code">.*?</details>', "", page, flags=re.DOTALL)
    assert "Reproducing the papers" in page and "size = 1" in page and "size = 1" not in unfolded
    assert "#02_b" in links and all(link[1:] in anchors for link in links)

    assert nbformat.read(project / "notebooks/02_b.ipynb", 4).cells[-1].outputs == []
    make(project, "refresh")
    assert (
        nbformat.read(project / "notebooks/02_b.ipynb", 4).cells[-1].outputs[0].data["text/plain"] == "n\n2"
    )
    assert ran(make(project, "all")) == []


def test_a_notebook_depends_on_the_data_files_that_its_modules_name(tmp_path):
    (tmp_path / "log").write_text(str(paths.PACKAGE / "stats/r_bridge.py"))
    assert [path.name for path in files_used(ROOT, tmp_path / "log")] == [
        "marginal.R",
        "mixed.R",
        "r_bridge.py",
    ]


def test_a_result_within_the_tolerances_is_left_alone_and_a_real_change_is_announced(project):
    kept = project / "data/processed/a.csv"
    kept.parent.mkdir()
    kept.write_text("n\n0.5001\n")
    write_notebook(project / "notebooks/01_a.ipynb", SAVE % (0.5, "a"))
    assert "No committed result changed" in make(project, "all") and kept.read_text() == "n\n0.5001\n"
    kept.write_text("n\n0.51\n")
    closing = make(project, "all").partition("changed beyond the tolerances")[2]
    assert "a.csv (row 2, n: '0.51' became '0.5')" in closing and kept.read_text() == "n\n0.5\n"


def test_a_failure_or_a_missing_source_changes_no_result_and_is_tried_again(project):
    kept, notebook = project / "data/processed/a.csv", project / "notebooks/01_a.ipynb"
    kept.parent.mkdir()
    kept.write_text("committed")
    write_notebook(notebook, SAVE % (1, "a"), "1 / 0")
    assert "ZeroDivisionError" in make(project, "all", status=2)
    assert not list(project.glob("build/executed/*.ipynb"))

    write_notebook(
        notebook, SAVE % (1, "a"), "from asktwice.data.sources import fetch; fetch('vectors/clip')"
    )
    nowhere = ["OFFLINE=1", "DATA_MIRROR=", "ASKTWICE_CACHE="]
    output = make(project, "all", *nowhere)
    assert re.search(
        r"02_b: done.*Not recomputed: 1 of 2.*01_a.*clip_embeddings.csv.*DATA_MIRROR", output, re.DOTALL
    )
    assert ran(make(project, "all", *nowhere, status=2, CI="true")) == ["01_a"]
    assert kept.read_text() == "committed"


def test_an_active_environment_is_used_only_if_it_has_the_pins(tmp_path):
    def active(pins):
        (tmp_path / "environment.yml").write_text(pins)
        env = os.environ | {"PATH": f"{sys.prefix}/bin:{os.environ['PATH']}"}
        command = ["sh", ROOT / "scripts/environment.sh", "active", "environment.yml"]
        return subprocess.run(command, cwd=tmp_path, env=env, capture_output=True, text=True).stdout.strip()

    pins = (ROOT / "environment.yml").read_text()
    assert active(pins) == sys.prefix
    assert active(pins + "  - r-absent=1.0\n") == active(pins.replace("python=3.12", "python=3.1")) == ""


def test_a_misspelt_parameter_is_refused(project):
    with pytest.raises(InputError, match="no parameter 'sise'"):
        execute(project / "notebooks/02_b.ipynb", {"sise": 2})


def test_make_osf_scores_the_real_people_beside_simulated_models_and_leaves_the_project_alone(tmp_path):
    committed = (ROOT / "data/processed/scorecard.csv").read_bytes()
    places = [f"OSF_DIR={tmp_path}/osf", f"OUT={tmp_path}/simulated"]
    refusal = make(ROOT, "osf", *places, "OFFLINE=1", status=2)
    # No traceback may pass through our code. ipykernel can print one of its own as it shuts down.
    assert "osf.io/dfgmr" in refusal and "compendium/__main__.py" not in refusal
    with mock_osf(*write_real_people(tmp_path)) as server:
        make(ROOT, "osf", *places, "OFFLINE=0", ASKTWICE_OSF_API=server.api)
    assert "--force" in make(ROOT, "osf", places[0], "OUT=notebooks", status=2)
    card = pd.read_csv(tmp_path / "simulated/data/processed/scorecard.csv", dtype=str).set_index("id")
    assert not card["note"].str.contains("only on OSF").any()
    assert (
        card["verdict"]["models"] == "reproduced" and card["verdict"]["accuracy/test/model/chi2"] == "differs"
    )
    assert card["recomputed"]["people"] == "412" and card["verdict"]["listing/features"] == "reproduced"
    assert (ROOT / "data/processed/scorecard.csv").read_bytes() == committed
