"""Every command replaces only what it wrote itself, and a failed write leaves everything as it was."""

import re
import resource
import shutil
import subprocess
import sys
from pathlib import Path

import pandas as pd
import pytest
from support import simulated_exports as simulated
from support.small_run import ask, concepts, items, server  # noqa: F401

import asktwice
from asktwice.cli import main
from asktwice.compendium.running import run_apart
from asktwice.data import paths
from asktwice.data.writing import COPIES, LEDGER, write_files
from asktwice.errors import InputError, WriteFailed

# ruff: noqa: F811 (the fixtures are imported)

COMMANDS = {
    "out/items.csv": "items --n 8 --out out/items.csv",
    "out/pay.csv": "participants exports --out out/pay.csv",
    "out/index.html": "experiment ratings --out out",
    "out/summary.csv": "report exports --out out --draws 20",
    "out/counts.csv": "score run --pack out",
    "run/scores.csv": "score run",
}


def contents(folder):
    return {path: path.read_bytes() for path in Path(folder).rglob("*") if path.is_file()}


def copies(folder):
    kept = (path for path in Path(folder).glob(f"**/{COPIES}-*/**/[!.]*") if path.is_file())
    return {path.name: path.read_text() for path in kept}


def add_a_line(*names):
    for name in names:
        Path(name).write_text(Path(name).read_text() + "PAID\n")


@pytest.fixture
def here(ask, server, tmp_path, monkeypatch):
    """A working folder with a run whose open replies are undecided, and an export."""
    server.script = lambda call: "No" if "one word" in call.prompt else "Hmm"
    ask(limit=2)
    simulated.write_export(tmp_path / "exports", "p", "ratings", simulated.rating_trials("ab"), lambda t: 4)
    monkeypatch.chdir(tmp_path)
    return tmp_path


@pytest.mark.parametrize(("name", "command"), COMMANDS.items())
def test_the_users_file_is_replaced_only_by_force_and_a_command_can_be_repeated(here, capsys, name, command):
    def refused():
        before = contents(here)
        assert main(command.split()) == 1
        message = capsys.readouterr().err
        assert name in message and "--force" in message and contents(here) == before

    Path(name).parent.mkdir(exist_ok=True)
    Path(name).write_text("my own work\n")
    refused()
    assert main([*command.split(), "--force"]) == 0 and "my own" not in Path(name).read_text()
    assert copies(here) == {Path(name).name: "my own work\n"}
    assert main(command.split()) == 0 and len(copies(here)) == 1
    Path(name).write_text(Path(name).read_text() + "a line that I added\n")
    refused()


@pytest.mark.parametrize("name", ["out/pay.csv", "out/index.html", "out/summary.csv", "run/scores.csv"])
def test_without_a_ledger_an_edit_survives_in_a_copy_outside_the_output(here, capsys, name):
    command, path = COMMANDS[name].split(), Path(name)
    assert main(command) == 0
    written = path.read_text()
    path.with_name(LEDGER).unlink()
    add_a_line(name)
    assert main(command) == 0 and path.read_text() == written
    assert copies(here)[path.name] == written + "PAID\n" and list(here.glob("out/*/*.new.*")) == []
    (kept,) = here.glob(f"**/{COPIES}-*")
    assert re.search(rf"Kept a copy of .*{name}.* in {kept}", capsys.readouterr().err)
    assert kept.parent == (here / "out" if path.name == "pay.csv" else here)


@pytest.mark.parametrize(("name", "command"), COMMANDS.items())
def test_a_clone_with_the_line_endings_of_windows_is_not_edited(here, name, command):
    assert main(command.split()) == 0
    folder, git = Path(name).parent, ["git", "-c", "user.name=a", "-c", "user.email=a@example.org"]
    git += ["-c", "maintenance.auto=false"]  # It would go on in the background while the folder is deleted.
    for step in ("init -q", "add -f .", "commit -qm outputs", "clone -q -c core.autocrlf=true . ../clone"):
        subprocess.run([*git, *step.split()], cwd=folder, check=True)
    shutil.rmtree(folder)
    Path("clone").rename(folder)
    assert b"\r\n" in Path(name).read_bytes()
    simulated.write_export(here / "exports", "q", "ratings", simulated.rating_trials("ab"), lambda t: 2)
    assert main(command.split()) == 0 and copies(here) == {}


@pytest.mark.parametrize(
    ("command", "edited"),
    [
        (
            COMMANDS["out/summary.csv"],
            "out/summary.csv out/tests.csv out/methods.md out/tables/concept-sources.csv",
        ),
        (COMMANDS["out/index.html"], "out/index.html out/links.csv out/asktwice/style.css"),
        (COMMANDS["out/counts.csv"], "run/scores.csv run/counts.csv out/counts.csv out/manifest.json"),
    ],
)
def test_a_refusal_names_every_file_that_force_then_replaces(here, capsys, command, edited):
    assert main(command.split()) == 0
    add_a_line(*edited.split())
    before = contents(here)
    assert main(command.split()) == 1
    message = capsys.readouterr().err
    assert main([*command.split(), "--force"]) == 0
    replaced = [path for path, text in before.items() if path.name != LEDGER and path.read_bytes() != text]
    assert {str(path.relative_to(here)) for path in replaced} >= set(edited.split())
    assert [name for name in edited.split() if name not in message] == []
    kept = {path.read_bytes() for path in here.glob(f"{COPIES}-*/**/[!.]*") if path.is_file()}
    assert kept == {before[here / name] for name in edited.split()}


def test_copies_are_never_read_as_inputs_or_overwritten(here):
    Path("runs").mkdir()
    shutil.move("run", "runs")
    export = next(Path("exports").iterdir())
    shutil.copy(export, "exports/twin.csv")
    assert main(["participants", "exports", "--out", "exports/twin.csv", "--force"]) == 0
    export.unlink()
    simulated.write_export(here / "exports", "q", "ratings", simulated.rating_trials("ab"), lambda t: 2)
    for edit in ("first", "second"):
        Path("runs/run/counts.csv").write_text(edit)
        assert main(["score", "runs/run", "--force"]) == 0
    assert {path.read_text() for path in here.glob(f"runs/{COPIES}-*/run/*")} == {"first", "second"}
    loaded = asktwice.load(["runs", "exports"])
    assert len(loaded.trials) == 12 and set(loaded.judgements[0].table["rating"]) == {2}


def test_nothing_is_replaced_if_its_copy_cannot_be_made(here, monkeypatch, capsys):
    def full(*paths):
        raise OSError(28, "No space left on device")

    add_a_line("run/counts.csv")
    before = sorted(here.rglob("*")), contents(here)
    monkeypatch.setattr("shutil.copy2", full)
    assert main(["score", "run", "--force"]) == 1 and "No space left" in capsys.readouterr().err
    assert (sorted(here.rglob("*")), contents(here)) == before


def test_what_another_command_wrote_is_not_replaced(here):
    before = contents(here)
    for name in ("run/replies.jsonl", "run/manifest.json", "run/scores.csv", "items.csv"):
        assert main(["items", "--out", name]) == main(["participants", "exports", "--out", name]) == 1
    assert main(["score", "run", "--pack", "run", "--force"]) == 1
    assert contents(here) == before


def test_other_items_replace_generated_ones_and_leave_no_ledger(tmp_path):
    for seed in "12":
        assert main(["items", "--n", f"{seed}0", "--seed", seed, "--out", str(tmp_path / "i.csv")]) == 0
    assert len(pd.read_csv(tmp_path / "i.csv")) == 20 and len(contents(tmp_path)) == 1


@pytest.mark.parametrize("release", ["7e01144", "dc42daf"])
def test_released_items_are_replaced_unless_they_were_edited(tmp_path, release):
    text = (paths.project() / f"tests/released/{release}/tables/items-8-5.csv").read_text()
    for content, status, rows in ((text, 0, 16), (text.replace("In this context", "Here"), 1, 8)):
        (path := tmp_path / "items.csv").write_text(content)
        assert main(["items", "--n", "16", "--out", str(path)]) == status and len(pd.read_csv(path)) == rows


def test_make_osf_names_the_results_that_force_would_replace_before_it_runs_anything(tmp_path):
    for name in ("06_models.ipynb", "figures/mine.png", "data/processed/scorecard.csv"):
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text("mine")
    with pytest.raises(
        InputError, match=r"06_models\.ipynb was not .* also replace .*scorecard\.csv, .*mine\.png"
    ):
        run_apart([Path("absent/06_models.ipynb")], {}, tmp_path, force=False)


def test_a_copy_is_replaced_by_its_own_run_grown_and_by_no_other(here, ask):
    assert main(["score", "run", "--pack", "copy"]) == 0
    ask(limit=3)
    assert main(["score", "run", "--pack", "copy"]) == 0
    ask(limit=1, out="other", model="another")
    assert main(["score", "other", "--pack", "copy"]) == main(["score", "other", "--pack", "run"]) == 1


def test_a_run_asks_nothing_if_it_could_not_write_its_scores(here, ask, server):
    (here / "run/counts.csv").write_text("mine")
    with pytest.raises(InputError, match=r"counts\.csv has been changed"):
        ask()
    assert len(server.calls) == 12
    ask(force=True)
    assert len(server.calls) == 24


def test_a_damaged_ledger_stops_nothing(here):
    (here / "run" / LEDGER).write_text("[")
    assert main(["score", "run"]) == 0


def test_every_cell_of_a_half_finished_review_survives(here, ask):
    review = pd.read_csv("run/review.csv", dtype=str).assign(note=list("abcdef"), **{"": list("uvwxyz")})
    review.loc[0, "correction"], review.loc[1, "reply"] = "yes", "Hmm (sic)"
    review.loc[6, ["id", "note"]] = ["Ask Ann", "about row 3"]
    Path("run/review.csv").write_text("My first pass\n" + review.to_csv(index=False, sep=";"))
    Path("run/corrections.csv").write_text(
        f"id,correction,why\n{review['id'][2]},no,sure\n{review['id'][3]},,later\n"
    )
    ask(limit=3)
    assert main(["score", "run"]) == 0
    title, _, _ = Path("run/review.csv").read_text().partition("\n")
    left, done = pd.read_csv("run/review.csv", skiprows=1), pd.read_csv("run/corrections.csv")
    assert title == "# My first pass" and left["reply"][0] == "Hmm (sic)" and len(left) == 9
    assert left["note"].dropna().tolist() == [*"bcdef", "about row 3"]
    assert left["column 8"].dropna().tolist() == list("vwxyz")
    assert done[["correction", "why", "note"]].fillna("").to_numpy().tolist() == [
        ["no", "sure", ""], ["", "later", ""], ["yes", "", "a"],
    ]  # fmt: skip


def test_a_failed_write_names_the_file_and_leaves_no_debris(tmp_path):
    def small_disk():
        resource.setrlimit(resource.RLIMIT_FSIZE, (20_000, 20_000))

    assert main(["experiment", "ratings", "--out", str(tmp_path / "site")]) == 0
    shutil.rmtree(tmp_path / "site/jspsych")
    before = sorted(tmp_path.rglob("*")), contents(tmp_path)
    for command, name in (
        ("items --n 900 --out a/b/i.csv", "i.csv"),
        ("experiment triplets --out site", "jspsych.js"),
    ):
        program = [sys.executable, "-B", "-m", "asktwice", *command.split()]
        done = subprocess.run(program, cwd=tmp_path, preexec_fn=small_disk, capture_output=True, text=True)
        assert done.returncode == 1 and f"{name} could not be written" in done.stderr
        assert (sorted(tmp_path.rglob("*")), contents(tmp_path)) == before


def test_a_failed_write_is_still_an_os_error(tmp_path):
    (tmp_path / "file").touch()
    with pytest.raises(OSError, match="file/x could not be written") as caught:
        write_files({tmp_path / "fine": "text", tmp_path / "file/x": "text"})
    assert isinstance(caught.value, WriteFailed) and list(tmp_path.iterdir()) == [tmp_path / "file"]
