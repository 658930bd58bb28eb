"""Where things live, in a checkout and in an installed package."""

import os
from pathlib import Path

import platformdirs

PACKAGE = Path(__file__).resolve().parents[1]
_ABOVE = PACKAGE.parents[1]
CHECKOUT: Path | None = _ABOVE if (_ABOVE / "data/raw/sources.tsv").exists() else None
OUTPUT = "ASKTWICE_OUTPUT"


def raw() -> Path:
    """The folder with the manifest of sources and the bundled runs."""
    return CHECKOUT / "data/raw" if CHECKOUT else PACKAGE / "_data"


def bundled_runs() -> Path:
    """The project's own runs of small open models, one folder each."""
    return raw() / "runs"


def downloads() -> Path:
    """Where third-party files are kept: ASKTWICE_CACHE, else the checkout, else the user's cache."""
    if chosen := os.environ.get("ASKTWICE_CACHE"):
        return Path(chosen)
    return CHECKOUT / "data/raw/downloads" if CHECKOUT else platformdirs.user_cache_path("asktwice")


def mirror() -> Path | None:
    """The local mirror of the sources. An empty DATA_MIRROR turns the default one off."""
    chosen = os.environ.get("DATA_MIRROR")
    if chosen is not None:
        return Path(chosen).expanduser() if chosen else None
    beside = CHECKOUT.parent / "shared/data" if CHECKOUT else None
    return beside if beside and beside.is_dir() else None


def project() -> Path:
    """The folder that holds the committed `data/processed` and `figures`."""
    return CHECKOUT or Path.cwd()


def output() -> Path:
    """The folder under which notebooks write: the one that ASKTWICE_OUTPUT names, or else the project."""
    chosen = os.environ.get(OUTPUT)
    return Path(chosen) if chosen else project()


def simulations() -> Path:
    """The stored results of `make simulations`."""
    return CHECKOUT / "data/processed/simulations" if CHECKOUT else raw() / "simulations"
