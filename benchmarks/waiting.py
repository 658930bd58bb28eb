"""What a user waits for, in an earlier release and in today's code. Each figure is that of a whole process."""

import compileall
import shutil
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path
from statistics import median
from typing import Any

from measure import HERE, finished
from scale import comprehension_files

RELEASE = "dc42daf"
SMALLEST = "model,item,accuracy\nsimulated,a,1\nsimulated,a,1\nsimulated,b,1\nsimulated,b,0\n"


def waiting_rows(scratch: Path) -> Iterator[dict[str, Any]]:
    sources = {"before": _released_source(scratch), "after": HERE.parent / "src"}
    for source in sources.values():
        compileall.compile_dir(source, quiet=1)  # As installing does.
    out = scratch / "report"

    def row(
        name: str, target: float, *arguments: str | Path, times: int = 1, by: str = "cpu"
    ) -> dict[str, Any]:
        """The median seconds of each side. The sides take turns, so that both meet the same noise."""
        runs: dict[str, list[Any]] = {side: [] for side in sources}
        for side in [*sources] * times:
            runs[side].append(finished(sys.executable, *arguments, cores=2, PYTHONPATH=str(sources[side])))
            shutil.rmtree(out, ignore_errors=True)
        seconds = {side: median(getattr(one, by) for one in own) for side, own in runs.items()}
        return {
            "benchmark": name,
            "seconds_by": by,
            **{side: round(value, 2) for side, value in seconds.items()},
            "share": round(seconds["after"] / seconds["before"], 3),
            "target": round(target, 3),
            **{f"{side}_peak_mb": own[-1].peak_mb for side, own in runs.items()},
        }

    for command in ("report", "run"):
        yield row(f"{command} --help", 1 / 10, "-m", "asktwice", command, "--help", times=3)

    report = ["-m", "asktwice", "report", "--out", out]
    (scratch / "smallest.csv").write_text(SMALLEST)
    yield row("the smallest report", 1 / 3, *report, scratch / "smallest.csv", times=3)

    ask = [HERE / "sides/resuming.py", scratch / "run"]
    finished(sys.executable, *ask, "start", PYTHONPATH=str(sources["before"]))
    yield row("resuming 200,000 simulated replies with nothing left to ask", 1 / 5, *ask, "resume")

    people = comprehension_files(10, scratch)
    yield row("report, 4,000 people, simulated", 1 / 4, *report, *people, "--agent", "people", by="clock")


def _released_source(scratch: Path) -> Path:
    """The release's package, beside the data that it reads, from this repository's history."""
    archive = scratch / "release.zip"
    subprocess.run(["git", "archive", "--output", archive, RELEASE], cwd=HERE.parent, check=True)
    shutil.unpack_archive(archive, scratch / "release")
    return scratch / "release/src"
