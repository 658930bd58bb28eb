"""Recording which of the project's files a notebook reads, so that make redoes only what a change affects."""

import importlib.util
import os
import sys
from pathlib import Path
from typing import Any

_WATCHED = ("src/asktwice", "data/raw", "data/processed")
_IGNORED = ("data/raw/downloads",)  # The manifest's hashes stand for these.


def record(root: str, log: str) -> None:
    """From now on, append to `log` every file or data folder under `root` that this process opens."""
    lines = Path(log).open("a", buffering=1, encoding="utf-8")  # noqa: SIM115 (open until the kernel ends)
    for module in ("asktwice", "asktwice.compendium.tracking"):
        print(sys.modules[module].__file__, file=lines)

    def hook(event: str, arguments: tuple[Any, ...]) -> None:
        if event in {"open", "os.scandir"} and isinstance(arguments[0], str | os.PathLike):
            path = os.fspath(arguments[0])
            if isinstance(path, str) and path.startswith(root):
                print(path, file=lines)

    sys.addaudithook(hook)


def files_read(root: Path, log: Path) -> list[Path]:
    """The recorded sources and data, relative to `root`."""
    found = set()
    for line in log.read_text(encoding="utf-8").splitlines():
        path = Path(importlib.util.source_from_cache(line) if line.endswith(".pyc") else line)
        if path.exists() and path.is_relative_to(root) and "__pycache__" not in path.parts:
            found.add(path.relative_to(root))
    return sorted(
        p for p in found if p.as_posix().startswith(_WATCHED) and not p.as_posix().startswith(_IGNORED)
    )


def make_rules(target: Path, needs: list[Path]) -> str:
    """Rules that remake `target` when one of `needs` changes or disappears."""
    names = " ".join(str(path).replace(" ", r"\ ") for path in needs)
    return f"{target}: {names}\n{names}:\n"
