"""What a visitor's run writes and shows, in real kernels, on a copy of the project."""

import shutil

import nbformat
import pytest
from jupyter_client.kernelspec import KernelSpecManager
from jupyter_client.manager import KernelManager
from support.making import make

from asktwice.compendium.execution import execute, parameters_of
from asktwice.compendium.parameters import DEFAULTS
from asktwice.data import paths

ROOT = paths.project()
NOTEBOOK = "notebooks/15_simulations.ipynb"
TABLE, APART = "data/processed/items_needed.csv", "build/changed/15_simulations"
BEGIN = "import pandas as pd; from asktwice.compendium.notebook import *; begin('15_simulations')"
SAVE = "write_table(pd.DataFrame({'target': [target_power]}), 'items_needed')"


@pytest.fixture
def project(tmp_path, monkeypatch):
    for name in ("src", "scripts", "data/processed/simulations"):
        shutil.copytree(ROOT / name, tmp_path / name)
    for name in ("Makefile", "environment.yml", "data/raw/sources.tsv", NOTEBOOK):
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(ROOT / name, tmp_path / name)
    (tmp_path / TABLE).write_text("committed")
    monkeypatch.setenv("PYTHONPATH", str(tmp_path / "src"))
    monkeypatch.delenv(paths.OUTPUT, raising=False)
    return tmp_path


@pytest.fixture
def run(project):
    """Runs a cell as JupyterLab does, and returns the text of all that it displays."""
    manager = KernelManager(kernel_name="python3", kernel_spec_manager=KernelSpecManager(kernel_dirs=[]))
    manager.start_kernel(cwd=project / "notebooks")
    client = manager.client()
    client.start_channels()
    client.wait_for_ready(timeout=120)

    def cell(code, watched=True):
        messages = []
        reply = client.execute_interactive(
            code, allow_stdin=watched, output_hook=messages.append, timeout=120
        )
        assert reply["content"]["status"] == "ok", reply["content"]
        return [one["content"]["data"]["text/plain"] for one in messages if "data" in one["content"]]

    yield cell
    client.stop_channels()
    manager.shutdown_kernel(now=True)


def notices(texts):
    return [text for text in texts if APART in text]


def shown(notebook):
    return [output.data["text/plain"] for cell in notebook.cells for output in cell.get("outputs", [])]


@pytest.mark.parametrize("path", sorted(ROOT.glob("notebooks/[0-9]*.ipynb")), ids=lambda path: path.stem)
def test_each_notebook_is_guarded_with_its_own_defaults(path):
    assert parameters_of(path) == DEFAULTS.get(path.stem, {})
    _, imports, *_ = (cell.source for cell in nbformat.read(path, 4).cells if cell.cell_type == "code")
    assert f'begin("{path.stem}")' in imports


def test_a_parameter_injected_by_papermill_sends_results_elsewhere(project):
    done = execute(project / NOTEBOOK, {"target_power": 0.5})
    (notice,) = notices(shown(done))
    assert "target_power = 0.5" in notice
    assert (project / TABLE).read_text() == "committed" and not (project / "figures").exists()
    assert (project / APART / TABLE).read_text() != (ROOT / TABLE).read_text()
    assert (project / APART / "figures/power.png").exists()


def test_a_default_that_is_injected_still_writes_into_the_project(project):
    assert notices(shown(execute(project / NOTEBOOK, {"target_power": 0.8}))) == []
    assert (project / TABLE).read_text() == (ROOT / TABLE).read_text()


def test_a_folder_that_the_user_names_is_used(project, monkeypatch):
    monkeypatch.setenv(paths.OUTPUT, str(project / "mine"))
    execute(project / NOTEBOOK, {"target_power": 0.5})
    assert (project / "mine" / TABLE).exists() and not (project / "build").exists()
    assert (project / TABLE).read_text() == "committed"


def test_make_keeps_apart_a_notebook_that_was_saved_with_another_value(project):
    path = project / NOTEBOOK
    path.write_text(path.read_text("utf-8").replace("target_power = 0.8", "target_power = 0.5"), "utf-8")
    assert APART in make(project, "all")
    assert (project / TABLE).read_text() == "committed" and (project / APART / TABLE).exists()


def test_a_value_edited_between_cells_keeps_results_apart_until_a_restart(project, run):
    assert notices([*run("target_power = 0.8"), *run(BEGIN), *run(SAVE)]) == []
    assert len(notices(run("target_power = 0.5"))) == 1
    assert notices([*run("target_power = 0.8"), *run(SAVE.replace("[target_power]", "[0.5]"))]) == []
    assert (project / TABLE).read_text() == "target\n0.8\n"
    assert (project / APART / TABLE).read_text() == "target\n0.5\n"
    assert len(notices(run(BEGIN))) == 1
    # Another notebook, such as the scorecard, has a kernel of its own and reads the committed tables.
    reading = nbformat.v4.new_code_cell(f"{BEGIN}; print(saved_table('items_needed')['target'][0])")
    other = nbformat.v4.new_notebook(cells=[reading], metadata=nbformat.read(project / NOTEBOOK, 4).metadata)
    nbformat.write(other, project / "other.ipynb")
    assert execute(project / "other.ipynb", {}).cells[0].outputs[0].text == "0.8\n"


def test_a_value_set_in_the_cell_that_saves_is_noticed(project, run):
    run(f"target_power = 0.8; {BEGIN}")
    assert len(notices(run(f"target_power = 0.6; {SAVE}"))) == 1
    assert (project / TABLE).read_text() == "committed"


def test_a_slow_cell_shows_progress_only_to_someone_watching(run):
    run(f"{BEGIN}; import time, os; from asktwice.stats.resampling import run_draws")
    run("os.environ['ASKTWICE_WORKERS'] = '1'")
    slow = "_ = run_draws(lambda number: time.sleep(0.1), 40)"
    *working, last = run(slow)
    done = [int(text.split("with ")[1].split()[0]) for text in working if "of this step's 40" in text]
    assert len(done) > 1 and 0 < done[0] < done[-1] and last == ""
    assert run("time.sleep(3)")[0].startswith("Working for")
    assert run("1 + 1") == ["2"] and run(slow, watched=False) == []
