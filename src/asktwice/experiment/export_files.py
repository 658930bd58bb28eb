"""Find the exported tables in a file, in an archive from JATOS or DataPipe, or in a folder of those."""

import re
import tempfile
import zipfile
import zlib
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import IO

from asktwice.data.spreadsheet import grid
from asktwice.data.spreadsheet.reading import read_sheets
from asktwice.data.spreadsheet.sheet import Sheet, header_key
from asktwice.data.spreadsheet.workbook import ZIP_START
from asktwice.errors import InputError
from asktwice.experiment.layout import COLUMNS

# What marks a file as an export: the version column or a sitting's id. The id makes sure that an export which lost its
# header is refused, and not silently skipped.
_SIGN = re.compile(rb"asktwice[ _.-]?format|\bs\d{8}T\d{6}Z-[0-9a-f]{8}\b", re.IGNORECASE)
_SNIFFED_BYTES = 65_536
_NEVER = {".js", ".html", ".ipynb", ".py", ".r", ".rmd", ".md", ".log"}
_DESCRIPTION = "dataset_description.json"  # DataPipe's metadata, which names an export's columns and values.
_DEEPEST = 2  # Archives within one another: a download from Zenodo holds those that DataPipe made.
_DAMAGE = (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError)


def files_under(path: Path) -> list[Path]:
    """A file itself, or the files in a folder and its subfolders, without hidden and lock files."""
    if not path.is_dir():
        return [path] if path.is_file() else []
    return sorted(one for one in path.rglob("*") if one.is_file() and _visible(one.relative_to(path)))


def holds_exports(file: Path) -> bool:
    """Whether a file looks like an export, or like an archive with one inside."""
    if _never_an_export(file):
        return False
    with file.open("rb") as opened:
        return _holds_sign(opened, depth=0)


def sheets_of(file: Path, depth: int = 0) -> list[Sheet]:
    """The tables of a file for which `holds_exports` is true, and which came out of `depth` archives."""
    with file.open("rb") as opened:
        packed = opened.read(4) == ZIP_START
    try:
        if packed and depth < _DEEPEST:
            with zipfile.ZipFile(file) as archive:
                if {"[Content_Types].xml", "mimetype"}.isdisjoint(archive.namelist()):  # Not xlsx or ods.
                    return list(_unpacked(file, archive, depth + 1))
    except _DAMAGE:
        raise InputError(f"{file}: the archive is damaged or has a password. Export it again.") from None
    return _tables(file)


def _tables(file: Path) -> list[Sheet]:
    sheets = read_sheets(file, COLUMNS)
    ours = [sheet for sheet in sheets if "sitting" in map(header_key, sheet.table.columns)]
    return ours or sheets[:1]


def _unpacked(file: Path, archive: zipfile.ZipFile, depth: int) -> Iterator[Sheet]:
    members = list(_signed_members(archive, depth))
    if sum(member.file_size for member in members) > grid.MAX_BYTES:
        raise grid.too_large(str(file), "bytes once unpacked", grid.MAX_BYTES)
    with tempfile.TemporaryDirectory() as scratch:
        copy = Path(scratch, "export")
        for member in members:
            place = f"{file}, {member.filename}"
            copy.write_bytes(archive.read(member))
            try:
                for sheet in sheets_of(copy, depth):
                    yield replace(sheet, place=sheet.place.replace(str(copy), place))
            except InputError as error:
                raise InputError(str(error).replace(str(copy), place)) from None


def _signed_members(archive: zipfile.ZipFile, depth: int) -> Iterator[zipfile.ZipInfo]:
    for member in archive.infolist():
        name = Path(member.filename)
        if not member.is_dir() and _visible(name) and not _never_an_export(name):
            with archive.open(member) as opened:
                if _holds_sign(opened, depth):
                    yield member


def _holds_sign(opened: IO[bytes], depth: int) -> bool:
    start = opened.read(_SNIFFED_BYTES)
    if not start.startswith(ZIP_START) or depth == _DEEPEST:
        return _signed(start)
    try:
        with zipfile.ZipFile(opened) as archive:
            return any(True for _ in _signed_members(archive, depth + 1))
    except _DAMAGE:
        return b"comp-result_" in start or _signed(start)  # The names of its files can still be seen.


def _never_an_export(file: Path) -> bool:
    return file.suffix.lower() in _NEVER or file.name == _DESCRIPTION


def _signed(start: bytes) -> bool:
    start = start.replace(b"\0", b"")  # UTF-16.
    return bool(_SIGN.search(start)) and not re.search(rb"pseudonym\W", start[:200])  # Not our own pay list.


def _visible(relative: Path) -> bool:
    return not any(part.startswith((".", "~$", "__MACOSX")) for part in relative.parts)
