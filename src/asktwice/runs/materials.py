"""A run's materials: those in its manifest, and the features that it listed, in a sheet that the user can correct."""

from dataclasses import replace
from pathlib import Path

import pandas as pd

from asktwice.data.names import concept_key
from asktwice.data.spreadsheet.editing import read_edited, rewritten
from asktwice.data.spreadsheet.reading import Table, name_of, place_of
from asktwice.data.writing import write_atomically
from asktwice.errors import InputError, option
from asktwice.papers.suresh.readers import GPT3
from asktwice.runs import store
from asktwice.runs.replies import said
from asktwice.runs.store import Manifest, Record
from asktwice.tasks.parts import features
from asktwice.tasks.parts.features import PHRASE_COLUMNS, SHEET
from asktwice.tasks.parts.materials import Materials
from asktwice.tasks.registry import LISTER
from asktwice.tasks.task import Task


def materials_of(folder: Path, manifest: Manifest, records: dict[str, Record], task: Task) -> Materials:
    """What a run asks one of its tasks about."""
    settings = manifest["tasks"][task.name]
    items, concepts = pd.DataFrame(settings.get("items")), manifest.get("concepts", {})
    materials = Materials(items, concepts, within_categories=manifest.get("within_categories", False))
    if by_category := settings.get("category_features"):
        every = dict.fromkeys(feature for some in by_category.values() for feature in some)
        return replace(materials, features=list(every), category_features=by_category)
    if settings.get("features_from"):
        # Borrow only the features to ask about. Borrowing which concepts have them would copy the other respondent's
        # structure into this model's matrix.
        return replace(materials, features=settings["features"])
    if task.lists_features or "features_from" in task.takes:
        listed = transcription(folder, manifest, records)[PHRASE_COLUMNS]
        return replace(
            materials, listed=listed, features=features.most_listed(listed, settings.get("top_features"))
        )
    return materials


def transcription(folder: Path, manifest: Manifest, records: dict[str, Record]) -> pd.DataFrame:
    """The rows of features.csv, followed by those of any lists that came after it was last written."""
    sheet, done = pd.DataFrame(columns=PHRASE_COLUMNS), 0
    if (folder / SHEET).exists():
        sheet, done = _read(folder / SHEET, manifest), manifest.get("lists_transcribed", 0)
    present = set(zip(sheet["concept"], sheet["run"], strict=True))
    lists = [
        (record["trial"]["concept"], str(record["trial"]["run"]), said(record))
        for record in list(store.answered(records, LISTER.name).values())[done:]
    ]
    new = features.transcribed(sorted(one for one in lists if one[:2] not in present))
    return pd.concat([sheet, new], ignore_index=True).fillna("")


def save_transcription(folder: Path, manifest: Manifest, records: dict[str, Record]) -> None:
    """Add new lists to features.csv. The rows already there are the user's, and stay as they are."""
    lists = len(store.answered(records, LISTER.name))
    if lists and (lists != manifest.get("lists_transcribed") or not (folder / SHEET).exists()):
        write_atomically(folder / SHEET, rewritten(folder / SHEET, transcription(folder, manifest, records)))
        manifest["lists_transcribed"] = lists
        store.write_manifest(folder, manifest)


def transcription_summary(folder: Path, manifest: Manifest, records: dict[str, Record]) -> list[str]:
    """A line that says how many listed phrases gave features and how many are left, or none if nothing was listed."""
    if not store.answered(records, LISTER.name):
        return []
    phrases = transcription(folder, manifest, records)[PHRASE_COLUMNS]
    kept, left = features.kept_and_left(phrases)
    return [
        f"Listed phrases: {kept:,} gave {len(features.most_listed(phrases, None)):,} different feature(s); "
        f"{left:,} gave none, and are left for review in {folder / SHEET}."
    ]


def _read(path: Path, manifest: Manifest) -> pd.DataFrame:
    sheet = read_edited(path, PHRASE_COLUMNS)
    if missing := [name for name in ("concept", "feature") if name not in sheet]:
        raise InputError(
            f"{path} has no column {missing[0]!r}. Put it back, or delete the file to start over."
        )
    spellings = {concept_key(concept): concept for concept in manifest["concepts"]}
    for row, concept in sheet["concept"].items():
        if concept_key(concept) not in spellings:
            raise InputError(f"{path}, row {row}: {concept!r} is not one of the run's concepts. Correct it.")
    sheet["concept"] = [spellings[concept_key(concept)] for concept in sheet["concept"]]
    return sheet.assign(**{name: "" for name in PHRASE_COLUMNS if name not in sheet})


def borrowed_features(source: Table, top: int | None) -> tuple[str, list[str]]:
    """Read the features of "gpt3", a run or a table. Returns the source's name and the features, most listed first."""
    if features.names_gpt3(source):
        return GPT3, features.most_listed(None, top)
    if isinstance(source, pd.DataFrame) or Path(source).is_file():
        lender, phrases = (
            f"the table {name_of(source)!r}",
            features.as_phrases(features.read_features(source)),
        )
    else:
        folder = Path(source)
        manifest = store.read_manifest(folder)
        lender, phrases = (
            manifest["name"],
            transcription(folder, manifest, store.read_records(folder))[PHRASE_COLUMNS],
        )
    if not (listed := features.most_listed(phrases, top)):
        raise InputError(
            f"{place_of(source)} has no listed features. Run {option('tasks', LISTER.name)} there, or borrow "
            "from gpt3."
        )
    return lender, listed
