"""Answers from plain Rscript, which shares no code with the project."""

import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np


def rscript(code, **tables):
    """Run `code` with each table read from CSV under its name. Returns the numbers that it gives to `out`."""
    with TemporaryDirectory() as folder:
        lines = ['out <- function(...) cat(sprintf("%.14g", unlist(list(...))), "\\n")']
        for name, table in tables.items():
            table.to_csv(Path(folder, f"{name}.csv"), index=False)
            lines.append(f'{name} <- read.csv("{name}.csv")')
        Path(folder, "script.R").write_text("\n".join([*lines, code]))
        command = [Path(sys.prefix, "bin/Rscript"), "script.R"]
        done = subprocess.run(command, cwd=folder, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return [np.array(line.split(), dtype=float) for line in done.stdout.splitlines()]
