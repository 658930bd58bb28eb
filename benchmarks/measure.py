"""Running one side of a benchmark in a process of its own."""

import json
import os
import subprocess
import sys
import time
from pathlib import Path
from typing import Any, NamedTuple

HERE = Path(__file__).resolve().parent
ONE_THREAD = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"), "1")


class Finished(NamedTuple):
    """What a process printed and used. `cpu` counts its children too, and `peak_mb` is that of the largest of them."""

    printed: str
    clock: float
    cpu: float
    peak_mb: int


def finished(*command: str | Path, cores: int = 1, **variables: str) -> Finished:
    """Run a command to its end, with these further environment variables."""
    settings = os.environ | ONE_THREAD | {"ASKTWICE_WORKERS": str(cores), **variables}
    began = time.perf_counter()
    process = subprocess.Popen(
        [str(part) for part in command], stdout=subprocess.PIPE, env=settings, text=True
    )
    assert process.stdout
    printed = process.stdout.read()
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"This side of the benchmark failed: {' '.join(map(str, command))}")
    megabyte = 2**20 if sys.platform == "darwin" else 2**10
    cpu = usage.ru_utime + usage.ru_stime
    return Finished(printed, time.perf_counter() - began, cpu, round(usage.ru_maxrss / megabyte))


def measure(*command: str | Path, cores: int = 1) -> dict[str, Any]:
    """The JSON on the command's last line, with its `peak_mb`."""
    done = finished(*command, cores=cores)
    return json.loads(done.printed.splitlines()[-1]) | {"peak_mb": done.peak_mb}
