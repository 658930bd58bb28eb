"""Running one notebook so that a failure, an interruption or a missing source changes nothing."""

import io
import os
import tempfile
import time
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import nbformat

from asktwice import paths
from asktwice.compendium.tracking import files_read, make_rules
from asktwice.errors import SourceUnavailable
from asktwice.execution import execute
from asktwice.tables import write_atomically


def run_notebook(notebook: Path, target: Path, parameters: Mapping[str, Any], results: Path) -> None:
    """Execute `notebook`, move its tables and figures under `results`, and only then write `target`.

    Where a source is missing, the reason is left beside `target` for `summary`. Under CI that is an error.
    """
    print(f"{notebook.stem}: running", flush=True)
    began, root, reason = time.monotonic(), paths.project(), target.with_suffix(".missing")
    for stale in (target, reason):
        stale.unlink(missing_ok=True)
    with tempfile.TemporaryDirectory() as folder:
        scratch, log = Path(folder, "output"), Path(folder, "read.txt")
        earlier = results.resolve() / "data/processed/claims"
        for path in earlier.glob("*.csv") if results.resolve() != root else ():  # Results kept elsewhere.
            write_atomically(scratch / "data/processed/claims" / path.name, path.read_bytes())
        setup = [
            f"import os; os.environ['ASKTWICE_OUTPUT'] = {str(scratch)!r}",
            f"from asktwice.compendium.tracking import record; record({str(root)!r}, {str(log)!r})",
        ]
        try:
            done = execute(notebook, parameters, setup=setup)
        except SourceUnavailable as error:
            if os.environ.get("CI", "").lower() not in {"", "0", "false"} or parameters:
                raise
            write_atomically(reason, str(error))
            print(f"{notebook.stem}: skipped, as a source is missing", flush=True)
            return
        written = sorted(path.relative_to(scratch) for path in scratch.rglob("*") if path.is_file())
        for path in written:
            update(results / path, (scratch / path).read_bytes())
        needs = [*files_read(root, log), *(results / path for path in written)]
    write_atomically(target.with_suffix(".d"), make_rules(target, needs))
    write_atomically(target, nbformat.writes(done) + "\n")
    print(f"{notebook.stem}: done in {time.monotonic() - began:.0f} s", flush=True)


def update(path: Path, content: bytes) -> None:
    """Write a file unless it is already the same. Pictures are compared by pixel, as compression varies."""
    if path.exists() and (
        path.read_bytes() == content or (path.suffix == ".png" and _same_pixels(path, content))
    ):
        return
    write_atomically(path, content)


def _same_pixels(path: Path, content: bytes) -> bool:
    from PIL import Image, UnidentifiedImageError

    try:
        with Image.open(path) as old, Image.open(io.BytesIO(content)) as new:
            return old.size == new.size and old.tobytes() == new.tobytes()
    except (UnidentifiedImageError, OSError):
        return False


def summary(targets: list[Path]) -> str:
    """What was not recomputed, and how to get what it needs."""
    reasons = {
        t.stem: t.with_suffix(".missing").read_text(encoding="utf-8") for t in targets if not t.exists()
    }
    if not reasons:
        return f"All {len(targets)} notebooks are up to date. Read data/processed/scorecard.csv, or `make supplement`."
    lines = [f"Not recomputed: {len(reasons)} of {len(targets)} notebooks, for want of a source."]
    for reason in dict.fromkeys(reasons.values()):
        lines += ["", *(f"  {name}" for name, why in reasons.items() if why == reason), f"    {reason}"]
    closing = "Their committed results, and their rows of the scorecard, are untouched."
    return "\n".join(
        [*lines, "", closing, "data/raw/sources.tsv lists every source. Then run `make all` again."]
    )
