"""Third-party data files, pinned by hash in `data/raw/sources.tsv` and never redistributed."""

import csv
import logging
import os
import shutil
import warnings
from collections import Counter
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

from asktwice.data import paths
from asktwice.errors import CorruptSource, SourceUnavailable

# In a notebook, pooch's import asks for a progress widget that we never show.
with warnings.catch_warnings():
    warnings.filterwarnings("ignore", "IProgress not found")
    import pooch


@dataclass(frozen=True)
class Source:
    """One row of the manifest. `file` is the path under a mirror or the download folder."""

    name: str
    file: str
    sha256: str
    url: str
    licence: str
    credit: str


@cache
def manifest() -> dict[str, Source]:
    """Every source, by name."""
    with (paths.raw() / "sources.tsv").open(encoding="utf-8", newline="") as lines:
        return {row["name"]: Source(**row) for row in csv.DictReader(lines, delimiter="\t")}


def credits() -> list[dict[str, str | int]]:
    """Who made the sources, under which licence, and how many files each gave."""
    files = Counter((source.credit, source.licence) for source in manifest().values())
    return [
        {"made by": credit, "licence": licence, "files": count} for (credit, licence), count in files.items()
    ]


def offline() -> bool:
    """Whether OFFLINE forbids the network."""
    return os.environ.get("OFFLINE", "").strip().lower() not in {"", "0", "false", "no"}


def fetch(source: str | Source) -> Path:
    """The path of a verified copy of a source, taken from the mirror if it is there, else downloaded."""
    source = manifest()[source] if isinstance(source, str) else source
    target = paths.downloads() / source.file
    if target.exists():
        _verify(target, source, "Delete it to fetch it again.")
        return target
    mirror = paths.mirror()
    if mirror and (mirror / source.file).exists():
        _verify(mirror / source.file, source, "Replace it, or remove it from the mirror.")
        _retrieve(source, target, lambda _url, to, _pooch: shutil.copyfile(mirror / source.file, to))
        return target
    way_out = f"Download {source.url} to {target}, or set DATA_MIRROR to a folder that holds {source.file}."
    if offline():
        raise SourceUnavailable(f"{source.file} is not on this machine, and OFFLINE is set. {way_out}")
    try:
        _retrieve(source, target, pooch.HTTPDownloader(timeout=30))
    except OSError as error:  # The errors of `requests` are OSErrors too.
        cause = type(error).__name__
        raise SourceUnavailable(f"{source.file} could not be downloaded ({cause}). {way_out}") from None
    except ValueError:
        raise CorruptSource(
            f"{source.file}: the file at {source.url} does not have the pinned SHA-256 {source.sha256}."
        ) from None
    return target


def fetch_many(wanted: Iterable[str | Source], at_once: int = 8) -> list[Path]:
    """`fetch` for each source in order, several at a time. The first failure in that order is raised."""
    wanted = list(wanted)
    distinct = list(dict.fromkeys(wanted))
    with ThreadPoolExecutor(at_once) as pool:
        found = dict(zip(distinct, pool.map(fetch, distinct), strict=True))
    return [found[source] for source in wanted]


def _retrieve(source: Source, target: Path, downloader: Callable[..., Any]) -> None:
    pooch.get_logger().setLevel(logging.WARNING)  # Its progress lines would end up in notebook outputs.
    target.parent.mkdir(parents=True, exist_ok=True)
    pooch.retrieve(source.url, source.sha256, fname=target.name, path=target.parent, downloader=downloader)


def _verify(path: Path, source: Source, way_out: str) -> None:
    found = pooch.file_hash(str(path))
    if found != source.sha256:
        raise CorruptSource(f"{path}: its SHA-256 is {found}, not the pinned {source.sha256}. {way_out}")
