"""Running one side of a benchmark in a process of its own."""

import json
import os
import subprocess
import sys
from pathlib import Path
from typing import Any

HERE = Path(__file__).resolve().parent
ONE_THREAD = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"), "1")


def measure(*command: str | Path, cores: int = 1) -> dict[str, Any]:
    """The JSON on the command's last line, with `peak_mb`, the most memory that it or any one child held."""
    settings = os.environ | ONE_THREAD | {"ASKTWICE_WORKERS": str(cores)}
    process = subprocess.Popen(
        [str(part) for part in command], stdout=subprocess.PIPE, env=settings, text=True
    )
    assert process.stdout
    printed = process.stdout.read()
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"This side of the benchmark failed: {' '.join(map(str, command))}")
    megabyte = 2**20 if sys.platform == "darwin" else 2**10
    return json.loads(printed.splitlines()[-1]) | {"peak_mb": round(usage.ru_maxrss / megabyte)}
