"""A run's folder: a versioned manifest and append-only replies. docs/run-format.md describes it."""

import gzip
import hashlib
import json
import os
import time
import zlib
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import filelock
from pydantic import BaseModel, ValidationError
from pydantic_core import from_json

from asktwice.data.writing import write_atomically
from asktwice.errors import InputError, WriteFailed, option
from asktwice.tasks.parts.begun_items import as_first_meant
from asktwice.tasks.registry import TASKS

FORMAT = 2  # The newest that can be read.
MANIFEST, REPLIES, PACKED_REPLIES = "manifest.json", "replies.jsonl", "replies.jsonl.gz"
GENERATED, FORCED_CHOICE = "generated", "forced choice"
LOCAL, SERVER, FUNCTION = "local", "server", "function"

Manifest = dict[str, Any]
Record = dict[str, Any]

_sorted_json = json.JSONEncoder(sort_keys=True, check_circular=False).encode


class _Versioned(BaseModel):
    format: int


class _Required(_Versioned):
    """What every manifest holds."""

    name: str
    model: str
    backend: str
    mode: str
    seed: int
    tasks: dict[str, dict[str, Any]]


def reply_id(task: str, trial: Mapping[str, Any]) -> str:
    """The name of one request. It starts with a letter, so that no spreadsheet takes it for a number."""
    return "r" + hashlib.sha256(_sorted_json([task, trial]).encode()).hexdigest()[:15]


def read_manifest(folder: Path) -> Manifest:
    """A run's manifest, if this version of asktwice can read it."""
    path = folder / MANIFEST
    if not path.is_file():
        raise InputError(f"{folder} is not a run: it has no {MANIFEST}. Give the {option('out')} of a run.")
    text = path.read_text(encoding="utf-8-sig", errors="replace")
    try:
        if (version := _Versioned.model_validate_json(text).format) > FORMAT:
            raise InputError(
                f"{path} has format {version}, and this asktwice reads up to {FORMAT}. Upgrade asktwice."
            )
        if unknown := set(_Required.model_validate_json(text).tasks) - set(TASKS):
            raise InputError(
                f"{path} has the task {min(unknown)!r}, which this asktwice lacks. Upgrade asktwice."
            )
    except ValidationError:
        raise InputError(f"{path} is damaged, or is not a run's manifest. Restore it from a copy.") from None
    manifest = json.loads(text)
    return manifest | {"tasks": {name: as_first_meant(one) for name, one in manifest["tasks"].items()}}


def write_manifest(folder: Path, manifest: Manifest) -> None:
    """Replace the manifest in one step."""
    write_atomically(folder / MANIFEST, manifest_text(manifest))


def manifest_text(manifest: Manifest) -> str:
    """The manifest as it is stored."""
    return json.dumps(manifest, indent=1) + "\n"


def read_records(folder: Path) -> dict[str, Record]:
    """By id and in the order stored: each request's reply, or its last failure if it has no reply."""
    records: dict[str, Record] = {}
    for path in (folder / PACKED_REPLIES, folder / REPLIES):
        for number, record in lines(path):
            try:
                key = reply_id(record["task"], record["trial"])
            except (KeyError, TypeError):
                raise InputError(
                    f"{path}, line {number}: this is not a stored reply. Delete the line, and resuming the run "
                    "will ask that request again."
                ) from None
            if key not in records or "error" in records[key]:
                records.pop(key, None)
                records[key] = record
    return records


def lines(path: Path) -> Iterator[tuple[int, Any]]:
    """The number and the value of each whole line of a file of JSON lines. A damaged line's value is None."""
    # Skip what follows the last newline: it is empty, or a line that was interrupted.
    for number, line in enumerate(_content(path).split(b"\n")[:-1], start=1):
        if line.strip():
            yield number, _parsed(line)


def _parsed(line: bytes) -> Any:
    try:
        return from_json(line)  # It is several times faster, and shares repeated strings.
    except ValueError:
        try:
            # Unlike from_json, this accepts a reply that ends in half of a surrogate pair.
            return json.loads(line)
        except ValueError:
            return None


def _content(path: Path) -> bytes:
    if not path.exists():
        return b""
    try:
        return gzip.decompress(path.read_bytes()) if path.suffix == ".gz" else path.read_bytes()
    except (gzip.BadGzipFile, EOFError, zlib.error):
        raise InputError(f"{path} is damaged. Restore it from a copy.") from None


def answered(records: dict[str, Record], task: str | None = None) -> dict[str, Record]:
    """The records that hold a reply, of one task or of all."""
    others = [key for key, r in records.items() if "error" in r or (task and r["task"] != task)]
    found = records.copy()  # Most records are wanted, and a copy takes a fraction of the time of adding each.
    for key in others:
        del found[key]
    return found


def begun_tasks(records: dict[str, Record]) -> set[str]:
    """The tasks that have a reply, and whose settings are therefore fixed."""
    return {record["task"] for record in answered(records).values()}


def state(folder: Path) -> list[tuple[int, int]]:
    """The size and modification time of each file of replies, to tell whether they need reading again."""
    found = (path.stat() for name in (PACKED_REPLIES, REPLIES) if (path := folder / name).exists())
    return [(one.st_size, one.st_mtime_ns) for one in found]


@contextmanager
def sole_writer(folder: Path) -> Iterator[None]:
    """Hold the folder's lock. The system frees it when the process ends, however it ends."""
    folder.mkdir(parents=True, exist_ok=True)
    lock = filelock.FileLock(folder / ".lock")
    try:
        lock.acquire(timeout=0)
    except filelock.Timeout:
        raise InputError(
            f"{folder} is being written by another asktwice process. Wait for it, or give another {option('out')}."
        ) from None
    try:
        yield
    finally:
        lock.release()


@contextmanager
def appending(path: Path) -> Iterator[Callable[[Record], None]]:
    """A function that adds one record to a file of JSON lines. Hold `sole_writer` first."""
    whole = _content(path).rfind(b"\n") + 1
    with path.open("ab", buffering=0) as file:
        file.truncate(whole)
        synced = time.monotonic()

        def append(record: Record) -> None:
            nonlocal synced
            line = _line(record)
            try:
                while line:  # A full disk takes part of a line, and fails on the rest.
                    line = line[file.write(line) :]
            except OSError as error:
                raise WriteFailed.at(path, error) from None
            if time.monotonic() - synced > 1:  # A kill loses nothing, and a power cut about a second.
                os.fsync(file.fileno())
                synced = time.monotonic()

        yield append
        os.fsync(file.fileno())


def packed(records: Iterable[Record]) -> bytes:
    """Records in the compressed form. The same records always give the same bytes."""
    return gzip.compress(as_lines(records), mtime=0)


def as_lines(records: Iterable[Record]) -> bytes:
    """Records as a file of JSON lines."""
    return b"".join(map(_line, records))


def _line(record: Record) -> bytes:
    return json.dumps(record, separators=(",", ":")).encode() + b"\n"
