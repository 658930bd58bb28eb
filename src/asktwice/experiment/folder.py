"""The files of an experiment's folder."""

import html
import json
from pathlib import Path
from typing import Any

from asktwice.data.placeholders import fill
from asktwice.data.writing import Destination, Mark
from asktwice.experiment.bundles import jspsych_files
from asktwice.experiment.wording import Wording

STUDY_FILE = "asktwice/study.js"
STUDY_PREFIX = "const STUDY = "

_WEB = Path(__file__).with_name("web")
_TO_EDIT = "[EDIT"


def destination(out: Path, force: bool) -> Destination:
    """The `Destination` of a site. A site from a release that kept no ledger is recognised by its study.js."""
    return Destination(out, "experiment", force, Mark(STUDY_FILE))


def site_files(study: dict[str, Any], wording: Wording) -> dict[str, str | bytes]:
    """The page, its scripts and jsPsych, by name."""
    copies = {f"jspsych/{file.name}": file for file in jspsych_files()}
    copies |= {f"asktwice/{file.name}": file for file in _WEB.iterdir() if file.suffix in {".js", ".css"}}
    copies |= {"jspsych/LICENSE.txt": _WEB / "LICENSE-jspsych.txt"}
    described = f"{STUDY_PREFIX}{json.dumps(study, indent=1)};\n"
    copied = {name: source.read_bytes() for name, source in copies.items()}
    return {STUDY_FILE: described, **copied, "index.html": _page(wording)}


def _page(wording: Wording) -> str:
    """The page, which holds what must be readable when no script runs."""
    problem = wording["problem"]
    texts = {
        "language": wording.language,
        "direction": wording.direction,
        "title": wording["title"],
        "no_javascript": wording.unless_english("no_javascript", fill(problem, {"problem": "JavaScript"})),
    }
    marked_up = {name: html.escape(text) for name, text in texts.items()}
    marked_up["problem"] = fill(html.escape(problem), {"problem": '<bdi dir="ltr"></bdi>'})
    return fill((_WEB / "index.html").read_text(encoding="utf-8"), marked_up)


def missing_consent(out: Path) -> dict[str, str | bytes]:
    """The template of the consent page, unless the folder has that page."""
    return {} if (out / "consent.html").exists() else {"consent.html": (_WEB / "consent.html").read_bytes()}


def consent_is_a_template(out: Path) -> bool:
    """Whether the consent page still has gaps to fill."""
    return _TO_EDIT.encode() in (out / "consent.html").read_bytes()
