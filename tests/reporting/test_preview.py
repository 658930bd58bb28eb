"""A report's dry run says how each input was read."""

import subprocess
import sys
from pathlib import Path

import pandas as pd
from support.user_files import CASES

import asktwice
from asktwice.cli import main

RELEASED = Path(__file__).parents[1] / "released/dc42daf"


def test_it_shows_the_kind_the_roles_who_answered_and_what_was_left_out(tmp_path, capsys):
    inputs = [
        CASES / "psychopy.csv",
        CASES / "id_vectors.csv",
        RELEASED / "runs/base",
        RELEASED / "exports/options",
    ]
    flags = ["--column", "item=word", "--column", "reply=judge.keys", "--column", "rating=liking"]
    assert main(["report", *map(str, inputs), *flags, "--dry-run", "--out", str(tmp_path / "report")]) == 0
    file, vectors, run, exports, together, _ = capsys.readouterr().out.split("\n\n")
    assert "Comprehension, from 1 person (Your participants): 4 trials of 4 items" in file
    assert all(line in file for line in ("item: 'word'", "answer: 'expected'", "not used: 'welcome.keys'"))
    assert "carried along: 'judge.rt'" in file and "rows 2, 3: 2 row(s)" in file
    assert (
        "Vectors, from the model" in vectors
        and "3 columns for 12 concepts" in vectors
        and "not used: 'id'" in vectors
    )
    assert "Odd-one-out, from the model" in run and "Comprehension, from" in exports
    assert "--column rating=liking had no effect" in together
    assert not (tmp_path / "report").exists()


def test_every_column_is_accounted_for_and_no_id_is_shown(tmp_path, capsys):
    table = pd.read_csv(CASES / "people_under_id.csv").assign(email="a@example.org", junk=1)
    people = pd.DataFrame({"id": ["u00"], "exclude": ["ill"]})
    asktwice.report(
        table, tmp_path, columns={"participant": "id", "ignore": "junk"}, people=people, dry_run=True
    )
    said = capsys.readouterr().out
    assert all(repr(name) in said.partition("Note:")[0] for name in table)
    assert "15 people" in said and "Excluded: 1 (ill)" in said and "u0" not in said
    assert not list(tmp_path.iterdir())


def test_it_imports_no_analysis():
    code = "import sys, asktwice.cli; asktwice.cli.main(); print({'matplotlib', 'numba'} & set(sys.modules))"
    done = subprocess.run(
        [sys.executable, "-c", code, "report", CASES / "days.csv", "--dry-run"],
        capture_output=True,
        text=True,
        check=True,
    )
    assert done.stdout.endswith("nothing was written.\nset()\n")
