"""The files of an experiment's folder. Only those that asktwice wrote are ever replaced."""

import json
from pathlib import Path
from typing import Any

from asktwice.errors import InputError
from asktwice.experiment.bundles import jspsych_files
from asktwice.tables import write_atomically

STUDY_FILE = "asktwice/study.js"
STUDY_PREFIX = "const STUDY = "

_WEB = Path(__file__).with_name("web")
_OURS = ("index.html", "links.csv", "asktwice", "jspsych")
_TO_EDIT = "[EDIT"


def check_folder(out: Path) -> None:
    """Refuse a place where writing would replace somebody else's files."""
    if out.exists() and not out.is_dir():
        raise InputError(f"{out} is a file. Give --out a folder.")
    taken = [name for name in _OURS if (out / name).exists()]
    if taken and not (out / STUDY_FILE).exists():
        raise InputError(
            f"{out / taken[0]} is not part of an asktwice experiment. Give --out another folder."
        )


def write_folder(out: Path, study: dict[str, Any]) -> None:
    """Write the page, its scripts and jsPsych, and a consent page unless there is one."""
    copies = {f"jspsych/{file.name}": file for file in jspsych_files()}
    copies |= {f"asktwice/{file.name}": file for file in _WEB.iterdir() if file.suffix in {".js", ".css"}}
    copies |= {"jspsych/LICENSE.txt": _WEB / "LICENSE-jspsych.txt", "index.html": _WEB / "index.html"}
    if not (out / "consent.html").exists():
        copies["consent.html"] = _WEB / "consent.html"
    write_atomically(out / STUDY_FILE, f"{STUDY_PREFIX}{json.dumps(study, indent=1)};\n")
    for name, source in copies.items():
        write_atomically(out / name, source.read_bytes())


def consent_is_a_template(out: Path) -> bool:
    """Whether the consent page still has gaps to fill."""
    return _TO_EDIT.encode() in (out / "consent.html").read_bytes()
