"""`--help` imports none of the work, so what it says of that work is checked here."""

import inspect
import re
import subprocess
import sys

import pytest

import asktwice
from asktwice.cli import main
from asktwice.tasks.registry import TASKS, TEMPLATES


@pytest.mark.parametrize("command", ["run", "score", "report"])
def test_help_imports_no_library(command):
    done = subprocess.run(
        [sys.executable, "-X", "importtime", "-m", "asktwice", command, "--help"],
        capture_output=True,
        text=True,
        check=True,
    )
    imported = set(re.findall(r"\| +(\w+)$", done.stderr, re.MULTILINE))
    assert "argparse" in imported and not imported & {"numpy", "pandas", "pydantic"}


def test_the_help_of_run_has_the_true_tasks_and_defaults(capsys, monkeypatch):
    monkeypatch.setenv("COLUMNS", "500")
    with pytest.raises(SystemExit):
        main(["run", "--help"])
    text, defaults = capsys.readouterr().out, inspect.signature(asktwice.run).parameters
    assert f"{', '.join(TASKS)}, features, all (default: {defaults['tasks'].default})" in text
    assert set(TEMPLATES) == {"open-length", "one-word", *TASKS} - {"comprehension"}
    for name in ("seed", "chat_length", "concurrency", "timeout", "retries"):
        assert re.search(rf"\n  --{name.replace('_', '-')} .*\(default: {defaults[name].default}\)", text)
