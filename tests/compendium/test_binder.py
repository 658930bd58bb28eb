"""postBuild, the rehearsal's check of the notebooks, `make lab`, and which target installs which packages."""

import os
import re
import shutil
import signal
import subprocess
import sys
import venv

import nbformat
import pytest
from selenium.webdriver.support.wait import WebDriverWait
from support.browser import Browser

from asktwice.data import paths

ROOT = paths.project()
HOLD = "import time; held = b'x' * 350_000_000; time.sleep(120)"


@pytest.fixture
def project(tmp_path):
    folder = tmp_path / "a project"
    shutil.copytree(ROOT / "scripts", folder / "scripts")
    for name in ("Makefile", "environment.yml", "postBuild"):
        shutil.copy(ROOT / name, folder)
    for name in ("notebooks", "docs"):
        (folder / name).mkdir()
    (folder / "docs/page.md").write_text("# A page\n\n## A part\n")
    write_notebook(folder, "00_overview", "pass")
    return folder


def write_notebook(project, name, code):
    cells = [
        nbformat.v4.new_markdown_cell("[Read on](../docs/page.md#a-part)"),
        nbformat.v4.new_code_cell(code),
    ]
    metadata = {"kernelspec": {"name": "python3", "language": "python", "display_name": "Python 3"}}
    nbformat.write(
        nbformat.v4.new_notebook(cells=cells, metadata=metadata), project / f"notebooks/{name}.ipynb"
    )


def settings_from_post_build(project):
    """Run postBuild in an empty environment, with a pip that does nothing, and return its Jupyter settings."""
    prefix = project.parent / "binder"
    venv.create(prefix, symlinks=True)
    (project / "pip.py").touch()
    subprocess.run(["bash", "postBuild"], cwd=project, env={"PATH": f"{prefix}/bin:{os.defpath}"}, check=True)
    return prefix / "etc/jupyter"


def visit(project, settings, *arguments):
    env = {name: value for name, value in os.environ.items() if not name.startswith(("ASKTWICE_", "JUPYTER"))}
    env |= {"JUPYTER_CONFIG_PATH": str(settings)}
    command = [sys.executable, "scripts/visit_notebooks.py", *arguments]
    return subprocess.run(command, cwd=project, env=env, capture_output=True, text=True)


def test_the_rehearsal_names_each_notebook_that_fails_and_goes_on(project):
    # Either worker fits within the limit beside the server and the kernel. Together they do not.
    workers = f"for worker in [s.Popen([sys.executable, '-c', {HOLD!r}]) for _ in 'ab']: worker.wait()"
    write_notebook(project, "01_large", f"import subprocess as s, sys\n{workers}")
    write_notebook(project, "02_wrong", "1 / 0")
    write_notebook(project, "03_dies", "import os; os._exit(1)")
    write_notebook(project, "04_one_worker", "import os; assert os.environ['ASKTWICE_WORKERS'] == '1'")
    done = visit(project, settings_from_post_build(project), "--megabytes", "700")
    verdicts = re.findall(r"MB +\d+ s  (ok|FAILED: \S+ \S+ \S+)", done.stdout)
    assert verdicts == [
        "ok",
        "FAILED: over 700 MB",
        "FAILED: ZeroDivisionError: division by",
        "FAILED: the kernel died",
        "ok",
    ], done.stdout + done.stderr
    assert done.returncode == 1 and "2 of 5 notebooks" in done.stdout


def test_the_rehearsal_fails_if_the_overview_is_not_the_first_page(project):
    settings = settings_from_post_build(project)
    (settings / "jupyter_lab_config.json").unlink()
    done = visit(project, settings)
    assert done.returncode == 1 and "not at notebooks/00_overview.ipynb" in done.stderr


def test_a_link_to_the_docs_opens_as_a_page_with_make_lab(project, tmp_path):
    home = tmp_path / "home"
    (home / ".jupyter").mkdir(parents=True)
    (home / ".jupyter/jupyter_lab_config.py").write_text(
        "c.LabApp.open_browser = False\n"
        "c.LabApp.news_url = None\n"
        "c.LabApp.check_for_updates_class = 'jupyterlab.NeverCheckForUpdate'\n"
        "c.LabApp.extension_manager = 'readonly'\n"
    )
    command = ["make", "READY=", f"PREFIX={sys.prefix}", "lab"]
    env = {"PATH": os.environ["PATH"], "HOME": str(home)}
    with subprocess.Popen(
        command, cwd=project, env=env, stderr=subprocess.PIPE, text=True, start_new_session=True
    ) as lab:
        try:
            url = next(found[0] for line in lab.stderr if (found := re.search(r"http://127\S+", line)))
            with Browser(tmp_path / "downloads") as browser:
                wait = WebDriverWait(browser.driver, 120).until
                browser.driver.get(url)
                wait(lambda _: browser.find(".jp-Notebook a[href*='page.md']"))
                wait(lambda _: not browser.find("#jupyterlab-splash"))
                browser.find(".jp-Notebook a[href*='page.md']")[0].click()
                wait(lambda _: browser.find(".jp-MarkdownViewer h1, .jp-FileEditor"))
                assert browser.find(".jp-MarkdownViewer h1") and not browser.find(".jp-FileEditor")
        finally:
            os.killpg(lab.pid, signal.SIGTERM)
            lab.communicate()


def test_only_the_tests_install_what_only_they_need(project):
    for name in ("environment-test.yml", "environment-models.yml"):
        shutil.copy(ROOT / name, project)
    (project / "data/raw").mkdir(parents=True)
    (project / "data/raw/sources.tsv").touch()

    def plan(*goals):
        env = {"PATH": os.defpath}  # No environment is active.
        return subprocess.check_output([shutil.which("make"), "-n", *goals], cwd=project, env=env, text=True)

    for_users = plan("all", "lab", "run", "MODEL=local")
    assert "create .conda environment.yml" in for_users and "environment-test.yml" not in for_users
    assert re.findall(r"add (\S+) .*environment-test.yml", plan("test")) == [".conda", ".conda-models"]
