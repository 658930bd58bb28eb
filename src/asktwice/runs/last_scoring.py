"""A cache of a large run's printed summary, for when `run` is repeated and has nothing left to ask.

Scoring many different replies takes minutes, and gives the same summary as long as the files and the code are
unchanged. Only the summary is cached: `score` and every report read the raw replies afresh.
"""

import hashlib
import json
import os
from collections.abc import Iterable
from pathlib import Path

from asktwice.data.writing import write_atomically
from asktwice.errors import option

LAST_SCORING = ".asktwice-scored.json"
FEWEST_REPLIES = 10_000  # Fewer are scored in a few seconds.
_PACKAGE = Path(__file__).parents[1]
_FOLDER = " {folder}/"  # A run gets shared, so the file names no path.


def remember(folder: Path, names: Iterable[str], summary: str) -> None:
    """Store a summary, with a hash of the run's files that have these names."""
    kept = {"state": _state(folder, names), "summary": summary.replace(f" {folder}{os.sep}", _FOLDER)}
    write_atomically(folder / LAST_SCORING, json.dumps(kept, indent=1) + "\n")


def recalled(folder: Path, names: Iterable[str]) -> str | None:
    """The stored summary if those files and asktwice's code are unchanged, and otherwise None."""
    try:
        kept = json.loads((folder / LAST_SCORING).read_bytes())
        state, summary = kept["state"], str(kept["summary"])
    except (OSError, ValueError, LookupError, TypeError):
        return None
    return summary.replace(_FOLDER, f" {folder}{os.sep}") if state == _state(folder, names) else None


def _state(folder: Path, names: Iterable[str]) -> str:
    """A hash of all that a summary depends on, including whether messages name flags or Python arguments."""
    code = sorted(path for path in _PACKAGE.rglob("*") if path.suffix in (".py", ".csv", ".toml"))
    files = [*code, *(folder / name for name in names)]
    digests = [hashlib.sha256(path.read_bytes()).hexdigest() if path.exists() else "" for path in files]
    return hashlib.sha256(json.dumps([str(folder), option("force"), digests]).encode()).hexdigest()
