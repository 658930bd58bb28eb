"""The package as users get it: from a wheel and from a git address, installed outside the checkout.

A step that every installation must pass is a test that takes the `installed` fixture.
"""

import ast
import json
import os
import re
import shutil
import site
import subprocess
import sys
import tarfile
import tomllib
import venv
import zipfile
from dataclasses import dataclass
from pathlib import Path

import pytest
from support.experiment_site import Site
from support.scripted_server import scripted_server

from asktwice.data import paths, sources
from asktwice.errors import SourceUnavailable
from asktwice.runs.reading import read_run

pytestmark = pytest.mark.xdist_group("install")

ROOT = Path(__file__).resolve().parents[1]
PIP = [sys.executable, "-m", "pip", "--disable-pip-version-check", "-q"]
LOCALLY = ["--no-deps", "--no-build-isolation", "--no-index", "--no-cache-dir"]
SETTINGS = ("DATA_MIRROR", "OFFLINE", "ASKTWICE_CACHE", "ASKTWICE_OUTPUT", "PYTHONPATH", "OPENAI_API_KEY")


def run(*command, cwd=None, env=None, status=0):
    done = subprocess.run(list(map(str, command)), cwd=cwd, env=env, capture_output=True, text=True)
    assert done.returncode == status, done.stdout + done.stderr
    return done.stdout + done.stderr


@dataclass
class Installation:
    """A user's home, and a virtual environment that borrows all but asktwice from this one."""

    prefix: Path
    home: Path

    @classmethod
    def empty(cls, folder):
        venv.create(folder / "venv", symlinks=True)
        (packages,) = folder.glob("venv/lib/python*/site-packages")
        # A path in a .pth file comes last, and its own .pth files, such as the checkout's, are not read.
        (packages / "borrowed.pth").write_text("\n".join(site.getsitepackages()))
        (folder / "home").mkdir()
        return cls(folder / "venv", folder / "home")

    def install(self, *what, env=None):
        run(
            *PIP,
            "--python",
            self.prefix / "bin/python",
            "install",
            "--ignore-installed",
            *LOCALLY,
            *what,
            env=env,
        )
        return self

    def __call__(self, program, *arguments, status=0, **variables):
        """Run one of its programs in the user's home, with no node, npm or R on PATH."""
        env = {name: value for name, value in os.environ.items() if name not in SETTINGS}
        env |= {"HOME": self.home, "XDG_CACHE_HOME": self.home / ".cache", "PATH": self.prefix / "bin"}
        env = {name: str(value) for name, value in (env | variables).items()}
        return run(self.prefix / "bin" / program, *arguments, cwd=self.home, env=env, status=status)


@pytest.fixture(scope="module")
def repository(tmp_path_factory):
    """A new git repository of the project's files as they are now, without the ignored ones."""
    folder = tmp_path_factory.mktemp("repository")
    names = run("git", "ls-files", "-z", "--cached", "--others", "--exclude-standard", cwd=ROOT).split("\0")
    for name in names:
        if (ROOT / name).is_file():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(ROOT / name, folder / name)
    git = ["git", "-c", "user.name=Test", "-c", "user.email=test@example.org", "-c", "commit.gpgsign=false"]
    for step in (["init", "-q", "--template="], ["add", "."], ["commit", "-q", "-m", "Snapshot"]):
        run(*git, *step, cwd=folder)
    return folder


@pytest.fixture(scope="module")
def sdist(repository, tmp_path_factory):
    folder = tmp_path_factory.mktemp("sdist")
    run(sys.executable, "-m", "hatchling", "build", "-t", "sdist", "-d", folder, cwd=repository)
    return next(folder.iterdir())


@pytest.fixture(scope="module")
def wheel(sdist, tmp_path_factory):
    """Built from the sdist, so that a file missing from either is missed here."""
    folder = tmp_path_factory.mktemp("wheel")
    run(*PIP, "wheel", *LOCALLY, "-w", folder, sdist)
    return next(folder.iterdir())


@pytest.fixture(scope="module")
def from_wheel(wheel, tmp_path_factory):
    return Installation.empty(tmp_path_factory.mktemp("from_wheel")).install(wheel)


@pytest.fixture(scope="module")
def from_git(repository, tmp_path_factory):
    return Installation.empty(tmp_path_factory.mktemp("from_git")).install(f"git+{repository.as_uri()}")


@pytest.fixture(params=["from_wheel", "from_git"])
def installed(request):
    return request.getfixturevalue(request.param)


@pytest.fixture
def run_folder(installed):
    """A run that the installation made on four fresh items, of a simulated model that always says yes."""
    if not (installed.home / "runs/mine").exists():
        installed("asktwice", "items", "--n", "4", "--out", "four.csv")
        with scripted_server(lambda call: "Yes.") as server:
            options = ["--base-url", server.url, "--items", "four.csv", "--out", "runs/mine"]
            installed("asktwice", "run", "simulated", *options)
    return installed.home / "runs/mine"


def test_the_installed_copy_is_used_and_is_whole(installed, repository):
    where = installed("python", "-c", "from asktwice.data import paths; print(paths.PACKAGE, paths.CHECKOUT)")
    package, checkout = where.strip().rsplit(" ", 1)
    assert Path(package).is_relative_to(installed.prefix.resolve()) and checkout == "None"
    wanted = {
        Path(package, target, file.relative_to(repository / source)): file
        for source, target, pattern in [
            ("src/asktwice", "", "**/*"),
            ("data/raw", "_data", "sources.tsv"),
            ("data/raw", "_data", "fresh_items.csv"),
            ("data/raw", "_data", "runs/**/*"),
            ("data/processed", "_data", "simulations/*.csv"),
        ]
        for file in (repository / source).glob(pattern)
        if file.is_file() and "__pycache__" not in file.parts and not file.name.startswith(".")
    }
    assert len(wanted) > 50
    assert [
        copy for copy, file in wanted.items() if not copy.exists() or copy.read_bytes() != file.read_bytes()
    ] == []


def test_items_and_an_experiment_need_no_network_and_no_node(installed):
    installed("asktwice", "items", "--n", "80", "--out", "items.csv", OFFLINE=1)
    assert (installed.home / "items.csv").read_text() == (paths.raw() / "fresh_items.csv").read_text()
    installed("asktwice", "experiment", "comprehension", "--items", "items.csv", "--out", "site", OFFLINE=1)
    assert "initJsPsych" in (installed.home / "site/jspsych/jspsych.js").read_text(encoding="utf-8")
    assert "MIT" in (installed.home / "site/jspsych/LICENSE.txt").read_text(encoding="utf-8")


def test_a_model_can_be_run(run_folder):
    trials = read_run(run_folder).trials
    assert (len(trials), trials["accuracy"].mean()) == (24, 0.5)


def test_a_report_needs_no_r(installed, run_folder):
    ratings = [
        "model,concept1,concept2,rating",
        *(f"m,c{a},c{b},{1 + (a + b) % 5}" for a in range(5) for b in range(a)),
    ]
    (installed.home / "ratings.csv").write_text("\n".join(ratings))
    installed("asktwice", "report", run_folder, "ratings.csv", "--draws", "20", OFFLINE=1, R_HOME="")
    page = (installed.home / "report/report.html").read_text(encoding="utf-8")
    assert "50% of 24 trials correctly" in page and "structure-m-ratings.svg" in page
    assert "No GLMM was fitted" in page and "install.packages" in page


def test_downloads_go_to_the_users_cache_unless_offline(from_wheel, tmp_path):
    (tmp_path / "table.csv").write_text("abc")
    digest = "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad"
    with Site(tmp_path) as server:
        source = ["name", "some/table.csv", digest, server.url + "table.csv", "", ""]
        fetch = ["python", "-c", f"from asktwice.data.sources import *; print(fetch(Source(*{source})))"]
        assert "OFFLINE is set" in from_wheel(*fetch, status=1, OFFLINE=1)
        cached = Path(from_wheel(*fetch).strip())
    assert cached.is_relative_to(from_wheel.home) and cached.parts[-3:] == ("asktwice", "some", "table.csv")
    assert from_wheel(*fetch, OFFLINE=1).strip() == str(cached)


def test_a_mirror_serves_the_papers_items_offline(from_git):
    command = ["asktwice", "experiment", "comprehension", "--out", "paper"]
    refusal = from_git(*command, status=1, OFFLINE=1)
    assert "DATA_MIRROR" in refusal and "Traceback" not in refusal
    try:
        sources.fetch("comprehension/people")
    except SourceUnavailable as error:
        pytest.skip(str(error))
    assert "66 trials" in from_git(*command, OFFLINE=1, DATA_MIRROR=paths.downloads())
    assert list(from_git.home.glob("**/asktwice/Psych-201/*/prompts.jsonl.zip"))


def test_an_editable_install_needs_no_node(repository, tmp_path):
    installation = Installation.empty(tmp_path).install(
        "-e", repository, env={"PATH": "", "HOME": str(tmp_path)}
    )
    assert installation(
        "python", "-c", "from asktwice.data import paths; print(paths.CHECKOUT)"
    ).strip() == str(repository.resolve())


def test_jspsych_is_in_the_wheel_alone_and_no_download_is_anywhere(repository, sdist, wheel):
    with tarfile.open(sdist) as packed, zipfile.ZipFile(wheel) as zipped:
        in_sdist, in_wheel = packed.getnames(), zipped.namelist()
    assert "asktwice/_data/jspsych/jspsych.js" in in_wheel
    assert not [name for name in in_sdist + in_wheel if re.search("/downloads/|node_modules", name)]
    assert not [
        file for file in repository.rglob("*.js") if "jsPsychModule" in file.read_text(encoding="utf-8")
    ]
    locked = json.loads((ROOT / "package-lock.json").read_text())["packages"]
    assert all("integrity" in entry and "resolved" not in entry for name, entry in locked.items() if name)
    for name, version in json.loads((ROOT / "package.json").read_text())["dependencies"].items():
        assert locked[f"node_modules/{name}"]["version"] == version


def test_every_import_is_a_declared_dependency():
    """The installations above borrow their dependencies, so they cannot show this."""
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    requirements = project["dependencies"] + [
        one for extra in project["optional-dependencies"].values() for one in extra
    ]
    declared = {re.match(r"[\w-]+", one)[0].replace("-", "_").lower() for one in requirements}
    programs = [file.read_text(encoding="utf-8") for file in (ROOT / "src").rglob("*.py")]
    for notebook in (ROOT / "src").rglob("*.ipynb"):
        cells = json.loads(notebook.read_text(encoding="utf-8"))["cells"]
        programs += [re.sub(r"(?m)^%.*", "", "".join(c["source"])) for c in cells if c["cell_type"] == "code"]
    imported = set()
    for node in (node for program in programs for node in ast.walk(ast.parse(program))):
        if isinstance(node, ast.Import):
            imported |= {alias.name for alias in node.names}
        elif isinstance(node, ast.ImportFrom) and not node.level:
            imported.add(node.module)
    third_party = {name.split(".")[0] for name in imported} - {"asktwice", *sys.stdlib_module_names}
    assert "pandas" in third_party
    distributions = {"PIL": "pillow", "bs4": "beautifulsoup4"}
    assert {distributions.get(name, name.lower()) for name in third_party} - declared == set()
