"""Safe writing: a file that a user may have edited is never replaced without keeping a copy.

Each output folder has a hidden ledger, which records the hash of every file and the command that wrote it. A file that
still has that hash is simply replaced. Replacing any other needs `force`, and keeps a copy. Outputs of the first
release have no ledger, so they are copied and replaced without `force`. A command writes all its files or none.
"""

import hashlib
import json
import os
import re
import shutil
import sys
import tempfile
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import NamedTuple

from asktwice.errors import InputError, WriteFailed, option

LEDGER, COPIES = ".asktwice-written.json", ".asktwice-replaced"
Content = str | bytes | None  # None removes the file.
_CHANGED, _FOREIGN = "has been changed since asktwice wrote it", "was not written by this command"


class Mark(NamedTuple):
    """How to recognise a command's output that has no ledger: the name of one file, and a pattern found in it."""

    name: str
    pattern: bytes = b""


@dataclass(frozen=True)
class Destination:
    """A folder that a command writes into. `force` replaces files whoever wrote them."""

    folder: Path
    command: str
    force: bool = False
    mark: Mark | None = None
    one_file: bool = False  # The output is a file in the folder, and not the folder itself.
    keeps_ledger: bool = True

    def at_risk(self, names: Iterable[str], contents: Mapping[str, Content] | None = None) -> dict[Path, str]:
        """Those of these files that may hold a user's work, each with the reason.

        A file is safe if it is as this command wrote it, or already has its content. Line endings do not count,
        since git changes them on Windows.
        """
        ledger, found = self._ledger(), {}
        for name in names:
            if not (path := self.folder / name).is_file():
                continue
            entry, digests = ledger.get(name), _digests(path)
            if (new := _bytes((contents or {}).get(name))) is not None and _digest(new) in digests:
                continue
            if entry and entry["sha256"] not in digests:
                found[path] = _CHANGED
            elif not (entry and entry["by"] == self.command):
                found[path] = _FOREIGN
        return found

    def at_risk_among(self, patterns: Iterable[str]) -> Iterator[Path]:
        """The files at risk whose names match these glob patterns."""
        paths = [path for pattern in patterns for path in sorted(self.folder.glob(pattern))]
        yield from self.at_risk(path.relative_to(self.folder).as_posix() for path in paths)

    def refused(self, at_risk: Mapping[Path, str]) -> dict[Path, str]:
        """Those of the files at risk that cannot be replaced without `force`."""
        if self.force or not at_risk:
            return {}
        older = self._is_older_than_its_ledger()
        return {path: why for path, why in at_risk.items() if why == _CHANGED or not older}

    def check(
        self, names: Iterable[str], contents: Mapping[str, Content] | None = None, also: Iterable[Path] = ()
    ) -> list[Path]:
        """Return the files that need a copy, or refuse and name every file that `force` would replace.

        `also` are the files at risk in the rest of the command's work. It is read only for a refusal.
        """
        names = list(names)
        for name in names:
            _check_place(self.folder / name)
        at_risk = self.at_risk(names, contents)
        if refused := self.refused(at_risk):
            reasons = "; ".join(f"{path} {why}" for path, why in refused.items())
            others = ", ".join(str(path) for path in dict.fromkeys([*at_risk, *also]) if path not in refused)
            them = "it" if len(refused) == 1 else "them"
            raise InputError(
                f"{reasons}, so nothing was written. Move {them} away, or pass {option('force', True)} to replace "
                f"{them} and keep a copy." + (f" That may also replace {others}." if others else "")
            )
        return list(at_risk)

    def write(
        self,
        files: Mapping[str, Content],
        shared: Mapping[str, Content] | None = None,
        also: Iterable[Path] = (),
    ) -> None:
        """Write files by name. `shared` are sheets for the user to edit, whose edits the caller has kept."""
        if at_risk := self.check(files, files, also):
            keep_copies(at_risk[0] if self.one_file else self.folder, at_risk)
        everything = {self.folder / name: content for name, content in {**files, **(shared or {})}.items()}
        if self.keeps_ledger:
            entries = {name: entry for name, entry in self._ledger().items() if name not in files}
            for name, content in files.items():
                if (data := _bytes(content)) is not None:
                    entries[name] = {"by": self.command, "sha256": _digest(data)}
            ledger = {"format": 1, "files": entries}
            everything[self.folder / LEDGER] = json.dumps(ledger, indent=1, sort_keys=True) + "\n"
        write_files(everything)

    def leftovers(self, names: Iterable[str]) -> list[str]:
        """The other files that this command once wrote inside the folder, and that nobody has changed since."""
        ours = {
            name: entry["sha256"] for name, entry in self._ledger().items() if entry["by"] == self.command
        }
        paths = {name: self.folder / name for name in sorted(ours.keys() - set(names))}
        inside = {
            name: path for name, path in paths.items() if path.resolve().is_relative_to(self.folder.resolve())
        }
        return [name for name, path in inside.items() if path.is_file() and ours[name] in _digests(path)]

    def _is_older_than_its_ledger(self) -> bool:
        """Whether this command wrote the output before ledgers existed, so that edits to it cannot be detected."""
        if self.mark is None or self._ledger().get(self.mark.name, {}).get("by") == self.command:
            return False
        path = self.folder / self.mark.name
        return path.is_file() and bool(re.search(self.mark.pattern, path.read_bytes()))

    def _ledger(self) -> dict[str, dict[str, str]]:
        """The ledger's entries by file name. A missing or damaged ledger counts as empty."""
        try:
            files = json.loads((self.folder / LEDGER).read_bytes())["files"]
            return {name: {"by": entry["by"], "sha256": entry["sha256"]} for name, entry in files.items()}
        except (OSError, ValueError, LookupError, TypeError, AttributeError):
            return {}


def _check_place(path: Path) -> None:
    """Refuse a path at which no file can be."""
    if blocking := next((folder for folder in path.parents if folder.is_file()), None):
        raise InputError(f"{blocking} is a file, but a folder is needed there. Give another {option('out')}.")
    if path.exists() and not path.is_file():
        raise InputError(f"{path} is a folder or a device, not a file. Give another {option('out')}.")


def keep_copies(output: Path, files: Sequence[Path]) -> None:
    """Copy files of an output, which is their folder or the one file, into a new folder, and say where that is.

    An output gets uploaded and shared, so the copies go beside it and not into it. Their folder is hidden, so no
    reader of inputs enters it. Git ignores it, and only its owner can open it.
    """
    whole = output.resolve() if output.is_dir() else output.absolute()
    beside = whole.parent if os.access(whole.parent, os.W_OK) else Path.home()
    try:
        kept = Path(tempfile.mkdtemp(prefix=f"{COPIES}-{datetime.now():%Y%m%d-%H%M%S}-", dir=beside))
    except OSError as error:
        raise WriteFailed.at(beside / COPIES, error) from None
    try:
        (kept / ".gitignore").write_bytes(b"*\n")
        for path in files:
            copy = kept / whole.name / path.relative_to(output)
            copy.parent.mkdir(parents=True, exist_ok=True)
            shutil.copy2(path, copy)
    except OSError as error:
        shutil.rmtree(kept, ignore_errors=True)
        raise WriteFailed.at(kept, error) from None
    print(f"Kept a copy of {', '.join(map(str, files))} in {kept}.", file=sys.stderr)


def write_atomically(path: Path, content: str | bytes) -> None:
    """Write one file, whoever wrote it before, so that it is never half written."""
    write_files({path: content})


def write_files(files: Mapping[Path, Content]) -> None:
    """Write all the files under temporary names, then rename them. A failure leaves no temporary file or new folder."""
    drafts: dict[Path, Path] = {}
    new_folders = {folder for path in files for folder in path.parents if not folder.exists()}
    try:
        for path, content in files.items():
            if (data := _bytes(content)) is not None:
                path.parent.mkdir(parents=True, exist_ok=True)
                drafts[path] = path.with_name(f".asktwice-{os.getpid()}-{len(drafts)}.tmp")
                drafts[path].write_bytes(data)
        for path in files:
            if path in drafts:
                drafts[path].replace(path)
            else:
                path.unlink(missing_ok=True)
    except OSError as error:
        raise WriteFailed.at(path, error) from None
    finally:
        for draft in drafts.values():
            with suppress(OSError):
                draft.unlink()
        for folder in sorted(new_folders, reverse=True):
            with suppress(OSError):  # Only a folder that is still empty can be removed.
                folder.rmdir()


def _bytes(content: Content) -> bytes | None:
    return content.encode("utf-8") if isinstance(content, str) else content


def _digest(data: bytes) -> str:
    return hashlib.sha256(data.replace(b"\r\n", b"\n")).hexdigest()


def _digests(path: Path) -> set[str]:
    """A file's hash, and the hash with its line endings as they are, which earlier ledgers hold."""
    data = path.read_bytes()
    return {_digest(data), hashlib.sha256(data).hexdigest()}
