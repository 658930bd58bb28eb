"""The features that people listed, as a sheet that the researcher corrects before others verify them.

The sheet holds what participants typed, so it is kept out of the folder that gets published.
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from os import PathLike
from pathlib import Path

import pandas as pd

from asktwice.data.spreadsheet.editing import rewritten
from asktwice.data.spreadsheet.reading import Table, place_of
from asktwice.data.writing import Content
from asktwice.errors import InputError, option
from asktwice.experiment.rows import trial_of
from asktwice.experiment.sittings import read_sittings
from asktwice.tasks.parts.features import SHEET, SHEET_COLUMNS, as_phrases, read_features, transcribed
from asktwice.tasks.parts.reading import Said
from asktwice.tasks.registry import LISTER

_PHRASE = ["concept", "phrase"]
# The column with the features that the rules gave a phrase. A `feature` that differs from it is the researcher's
# correction. It is empty in rows that the researcher added.
_AUTOMATIC = "automatic"
_COLUMNS = [*SHEET_COLUMNS, _AUTOMATIC]


@dataclass(frozen=True, eq=False)
class Listed:
    """What people listed, with the researcher's corrections."""

    sheet: pd.DataFrame  # A row for each phrase and feature.
    phrases: pd.DataFrame  # The table of phrases, which says who listed each.
    path: Path  # Where the sheet belongs.
    earlier: Path  # Where its corrections were read, if it exists.

    def files(self) -> dict[str, Content]:
        """The files to write, by absolute path: the sheet, and None to remove it from an earlier location."""
        return {str(self.earlier): None, str(self.path): rewritten(self.earlier, self.sheet)}

    def warnings(self) -> Iterator[str]:
        """What the researcher must do with the sheet."""
        used = in_use(self.sheet)
        unfitted = int(((used["feature"] == "") & (used["phrase"] != "")).sum())
        yield (
            f"The features were transcribed by automatic rules, and {unfitted:,} phrases have none. Correct "
            f"the `feature` column of {self.path}, then run this command again. That file holds what "
            f"participants typed: do not upload it. {option('features_sheet')} puts it elsewhere."
        )
        if idle := len(self.sheet) - len(used):
            yield (
                f"{idle:,} rows that you edited in {self.path} are about phrases that no export has now. They have "
                "`listed` 0 and are not verified. Delete them if their author has withdrawn."
            )


def listed_in_exports(exports: Table, site: Path, place: str | PathLike[str] | None) -> Listed:
    """Transcribe the features in listing exports, keeping the researcher's corrections in the sheet at `place`."""
    site = site.resolve()
    path = Path(place or site.parent / f"{site.name}-{SHEET}").resolve()
    if path.is_relative_to(site) or path.is_dir() or path.suffix.lower() != ".csv":
        raise InputError(
            f"{path} cannot hold what participants typed. Give {option('features_sheet')} a .csv file outside {site}."
        )
    # An earlier release kept the sheet inside the site, from where it is moved.
    earlier = site / SHEET if (site / SHEET).is_file() and not path.exists() else path
    sheet, phrases = _transcribed(exports)
    if earlier.exists():
        sheet = _with_corrections(sheet, read_features(earlier))
    # A row that the researcher added matches nobody's phrase, so its count is its own `listed`.
    whose = as_phrases(in_use(sheet)).merge(
        phrases[[*_PHRASE, "run"]], "left", on=_PHRASE, suffixes=("", " of")
    )
    matched = whose["run of"].notna()
    whose = whose.assign(
        run=whose["run of"].where(matched, whose["run"]), lists=whose["lists"].mask(matched, 1)
    )
    return Listed(sheet, whose, path, earlier)


def in_use(sheet: pd.DataFrame) -> pd.DataFrame:
    """A sheet of features without the corrections to phrases that nobody lists any more."""
    return sheet[(sheet["listed"] > 0) | (sheet[_AUTOMATIC] == "")] if _AUTOMATIC in sheet else sheet


def _transcribed(exports: Table) -> tuple[pd.DataFrame, pd.DataFrame]:
    kept = [one for one in read_sittings(exports)[0] if one.task == LISTER.name and not one.excluded]
    if not kept:
        raise InputError(
            f"{place_of(exports)} has no finished sitting of the {LISTER.name} task. Give that task's exports."
        )
    rows = [(one.name, row) for one in kept for row in one.answered]
    lists = [(trial_of(row)["concept"], name, Said(row["reply"], person=True)) for name, row in rows]
    phrases = transcribed(lists)
    sheet = phrases.groupby([*_PHRASE, "feature"])["run"].nunique().reset_index(name="listed")
    sheet[_AUTOMATIC] = _features_of_phrase(sheet)
    unlisted = sorted({concept for concept, _, _ in lists} - set(sheet["concept"]))
    blanks = pd.DataFrame({"concept": unlisted, "listed": 0, "phrase": "", "feature": "", _AUTOMATIC: ""})
    sheet = pd.concat([sheet, blanks], ignore_index=True)
    categories = {concept: kind for _, row in rows for concept, kind in row["details"].items()}
    return sheet.assign(category=[categories.get(name, "") for name in sheet["concept"]])[_COLUMNS], phrases


def _with_corrections(sheet: pd.DataFrame, edited: pd.DataFrame) -> pd.DataFrame:
    """Merge a new transcription into the sheet that the researcher has edited.

    A phrase that is still in the exports keeps its edited rows. One that is gone, as after a withdrawal, loses them,
    unless they were corrected or annotated: those stay, with `listed` 0. Added rows stay, and new phrases go last.
    """
    if _AUTOMATIC not in edited:
        edited[_AUTOMATIC] = [
            _joined(transcribed([(concept, "", Said(phrase, person=True))])["feature"]) if phrase else ""
            for concept, phrase in _keys(edited)
        ]
    counts = dict(zip(_keys(sheet), sheet["listed"], strict=True))
    listed = pd.Series([key in counts for key in _keys(edited)], edited.index, bool)
    added = edited[_AUTOMATIC] == ""
    corrected = edited[_AUTOMATIC].mask(added, _joined([])) != _features_of_phrase(edited)
    annotated = (edited.drop(columns=_COLUMNS) != "").any(axis=1)
    own_counts = edited["listed"].where(added, 0)
    edited["listed"] = [counts.get(key, own) for key, own in zip(_keys(edited), own_counts, strict=True)]
    kept = edited[listed | corrected | annotated | (added & (edited["phrase"] != ""))]
    seen = set(_keys(kept))
    return pd.concat([kept, sheet[[key not in seen for key in _keys(sheet)]]], ignore_index=True).fillna("")


def _keys(sheet: pd.DataFrame) -> list[tuple[str, str]]:
    return list(zip(sheet["concept"], sheet["phrase"], strict=True))


def _features_of_phrase(sheet: pd.DataFrame) -> pd.Series:
    return sheet.groupby(_PHRASE)["feature"].transform(_joined)


def _joined(features: Iterable[str]) -> str:
    return " + ".join(sorted(set(features) - {""})) or "(nothing)"
