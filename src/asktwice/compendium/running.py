"""Running one notebook so that a failure, an interruption or a missing source changes nothing."""

import os
import tempfile
import time
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import nbformat

from asktwice.compendium.comparing import file_differences
from asktwice.compendium.execution import execute, parameters_of
from asktwice.compendium.parameters import changed, notice
from asktwice.compendium.tracking import files_used, make_rules
from asktwice.data import paths
from asktwice.data.writing import Destination, Mark, write_atomically
from asktwice.errors import SourceUnavailable

_OSF_CLAIMS = "data/processed/claims/06_models.csv"  # Only `make osf` writes this file.


def run_notebook(notebook: Path, target: Path) -> None:
    """Execute `notebook`, update the project's tables and figures, and only then write `target`.

    Where a source is missing, the reason is left beside `target` for `summary`. Under CI that is an error.
    A notebook that was saved with a changed parameter writes to a folder of its own, and updates nothing.
    """
    print(f"{notebook.stem}: running", flush=True)
    began, root, reason = time.monotonic(), paths.project(), target.with_suffix(".missing")
    for stale in (target, reason):
        stale.unlink(missing_ok=True)
    if edits := changed(notebook.stem, parameters_of(notebook)):
        print(f"{notebook.stem}: {notice(notebook.stem, edits)}", flush=True)
    with tempfile.TemporaryDirectory() as folder:
        scratch, log = Path(folder, "output"), Path(folder, "modules.txt")
        closing = f"from asktwice.compendium.tracking import list_modules; list_modules({str(log)!r})"
        opening = _writing_to("" if edits else scratch)  # Given no folder, the notebook picks its own.
        try:
            done = execute(notebook, {}, opening=opening, closing=closing)
        except SourceUnavailable as error:
            if os.environ.get("CI", "").lower() not in {"", "0", "false"}:
                raise
            write_atomically(reason, str(error))
            print(f"{notebook.stem}: skipped, as a source is missing", flush=True)
            return
        written = sorted(path.relative_to(scratch) for path in scratch.rglob("*") if path.is_file())
        changes = [change for path in written if (change := update(path, scratch / path))]
        needs = [*files_used(root, log), *written]
    write_atomically(target.with_suffix(".d"), make_rules(target, needs))
    write_atomically(target, nbformat.writes(done) + "\n")
    for change in changes:
        print(f"{notebook.stem}: {change}", flush=True)
    write_atomically(target.with_suffix(".changed"), "".join(f"{change}\n" for change in changes))
    print(f"{notebook.stem}: done in {time.monotonic() - began:.0f} s", flush=True)


def run_apart(notebooks: list[Path], parameters: Mapping[str, Any], out: Path, force: bool) -> None:
    """Execute notebooks in turn, all but the last with `parameters`, and keep them and their results in `out`."""
    destination = Destination(out, "make osf", force, Mark(_OSF_CLAIMS))
    results = destination.at_risk_among(["data/processed/**/*", "figures/*"])
    destination.check((notebook.name for notebook in notebooks), also=results)
    with tempfile.TemporaryDirectory() as folder:
        scratch = Path(folder)
        for notebook in notebooks:
            print(f"{notebook.stem}: running", flush=True)
            given = {} if notebook == notebooks[-1] else parameters
            done = execute(notebook, given, opening=_writing_to(scratch))
            write_atomically(scratch / notebook.name, nbformat.writes(done) + "\n")
        written = (path for path in scratch.rglob("*") if path.is_file())
        destination.write({path.relative_to(scratch).as_posix(): path.read_bytes() for path in written})


def _writing_to(folder: Path | str) -> str:
    return f"import os; os.environ[{paths.OUTPUT!r}] = {str(folder)!r}"


def update(path: Path, recomputed: Path) -> str:
    """Replace a result only if the recomputed one really differs. Returns a sentence on the change, or ""."""
    content, existed = recomputed.read_bytes(), path.exists()
    differences = file_differences(path, content)
    if differences:
        write_atomically(path, content)
    if not (differences and existed):
        return ""
    more = f", and {len(differences) - 1} more" if len(differences) > 1 else ""
    return f"CHANGED {path} ({differences[0]}{more})"


def summary(targets: list[Path]) -> str:
    """Which results changed since the last summary, what was not recomputed, and how to get what it needs."""
    changes = []
    for record in (path for target in targets if (path := target.with_suffix(".changed")).exists()):
        changes += [f"  {line}" for line in record.read_text(encoding="utf-8").splitlines()]
        record.unlink()
    heading = "These results changed beyond the tolerances:" if changes else "No committed result changed."
    return "\n".join([heading, *changes, _progress(targets)])


def _progress(targets: list[Path]) -> str:
    missing = [target.with_suffix(".missing") for target in targets if not target.exists()]
    reasons = {path.stem: path.read_text(encoding="utf-8") for path in missing}
    if not reasons:
        return f"All {len(targets)} notebooks are up to date. Read data/processed/scorecard.csv, or `make supplement`."
    lines = [f"Not recomputed: {len(reasons)} of {len(targets)} notebooks, for want of a source."]
    for reason in dict.fromkeys(reasons.values()):
        lines += ["", *(f"  {name}" for name, why in reasons.items() if why == reason), f"    {reason}"]
    lines += ["", "Their committed results, and their rows of the scorecard, are untouched."]
    lines.append("data/raw/sources.tsv lists every source. Then run `make all` again.")
    return "\n".join(lines)
