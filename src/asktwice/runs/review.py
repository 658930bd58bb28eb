"""The review sheet of undecided replies, and the user's corrections, kept beside the raw replies."""

from contextlib import suppress
from pathlib import Path

import pandas as pd

from asktwice.data.spreadsheet.editing import read_edited, rewritten
from asktwice.errors import InputError, SourceUnavailable
from asktwice.runs import store
from asktwice.runs.judged import LABEL
from asktwice.runs.replies import Scorer, reply_text
from asktwice.runs.store import Manifest, Record
from asktwice.tasks.english.replies import UNDECIDED
from asktwice.tasks.parts.materials import item_texts
from asktwice.tasks.parts.reading import Reading

REVIEW, CORRECTIONS = "review.csv", "corrections.csv"
_COLUMNS = ["id", "task", "trial", "prompt", "reply", "correction"]
_JUDGES = f"{LABEL} reading"  # A further column, which asktwice fills while the run has a judge.
_LONGEST_CELL = 30_000  # Excel takes 32,767 characters.


Sheets = dict[str, pd.DataFrame]  # Every row and column of CORRECTIONS and of REVIEW, in that order.


def read_sheets(folder: Path) -> Sheets:
    """Both sheets of a run. One that does not exist has no rows."""
    return {name: _sheet(folder / name) for name in (CORRECTIONS, REVIEW)}


def corrections(
    folder: Path, sheets: Sheets, manifest: Manifest, records: dict[str, Record]
) -> dict[str, Reading]:
    """The user's readings by id: those of corrections.csv, and any filled into review.csv since."""
    scorer, replied = Scorer(manifest), store.answered(records)
    found: dict[str, Reading] = {}
    for name, whole in sheets.items():
        path, sheet = folder / name, whole.query("correction != ''")
        here: dict[str, Reading] = {}
        for row, key, correction in zip(sheet.index, sheet["id"], sheet["correction"], strict=True):
            place = f"{path}, row {row}"
            if key not in replied:
                raise InputError(
                    f"{place}: this run has no reply with the id {key!r}. Take it from scores.csv."
                )
            try:
                reading = scorer.answer(replied[key]).corrected(correction)
            except ValueError as accepted:
                raise InputError(
                    f"{place}: the correction is {correction!r}. Use one of: {accepted}."
                ) from None
            if here.setdefault(key, reading).response != reading.response:
                raise InputError(f"{place}: an earlier row corrects {key} differently. Keep one of them.")
        found |= here
    return found


def _sheet(path: Path) -> pd.DataFrame:
    if not path.exists():
        return pd.DataFrame(columns=["id", "correction"], dtype=object)
    sheet = read_edited(path, _COLUMNS)
    if missing := [name for name in ("id", "correction") if name not in sheet]:
        raise InputError(f"{path} has no column {missing[0]!r}. Put it back in the header.")
    return sheet.assign(id=sheet["id"].str.lower().where(sheet["correction"] != "", sheet["id"]))


def corrected_rows(sheets: Sheets) -> pd.DataFrame:
    """The rows of corrections.csv, then those filled into review.csv. If an id has two corrections, the last stays."""
    filled = sheets[REVIEW].query("correction != ''")
    rows = pd.concat([sheets[CORRECTIONS], filled], ignore_index=True).fillna("").drop_duplicates()
    overruled = (
        rows[rows["correction"] != ""].duplicated("id", keep="last").reindex(rows.index, fill_value=False)
    )
    return rows.assign(correction=rows["correction"].mask(overruled, ""))


def updated_sheets(
    folder: Path,
    sheets: Sheets,
    manifest: Manifest,
    records: dict[str, Record],
    read: dict[str, Reading],
    verdicts: dict[str, Record],
) -> tuple[dict[str, str], int]:
    """The new text of each sheet that changes, and how many replies are still undecided.

    Filled-in rows move to corrections.csv, and newly undecided replies join the review. Every other row stays as
    the user left it, unless it needs no review any more and has no note. A reply that a judge has read stays
    too, with that reading beside it, so that the user can overrule it.
    """
    corrected, review = corrected_rows(sheets), sheets[REVIEW].query("correction == ''")
    settled = set(corrected.loc[corrected["correction"] != "", "id"])
    undecided = {key for key, one in read.items() if one.status == UNDECIDED} - settled
    waiting = [key for key in read if key in undecided or (key in verdicts and key not in settled)]
    review = review.drop(columns=_JUDGES, errors="ignore")
    ids = review["id"].str.lower()
    has_note = (review.drop(columns=_COLUMNS, errors="ignore") != "").any(axis=1)
    review = review[ids.isin(waiting) | has_note | ~ids.isin(list(read))]
    present = set(ids)
    new = _review_rows(manifest, {key: records[key] for key in waiting if key not in present})
    columns = list(dict.fromkeys([*(review.columns if len(ids) else ()), *_COLUMNS, *review.columns]))
    review = pd.concat([review, new], ignore_index=True)[columns]
    if verdicts:
        readings = {key: verdict["reading"] or verdict["found"] for key, verdict in verdicts.items()}
        review[_JUDGES] = [readings.get(key.lower(), "") for key in review["id"]]
    texts = {
        name: rewritten(folder / name, table)
        for name, table in {CORRECTIONS: corrected, REVIEW: review}.items()
        if (len(table) or (folder / name).exists()) and _cells(table) != _cells(sheets[name])
    }
    return texts, len(undecided)


def _cells(table: pd.DataFrame) -> list[list[object]]:
    return [list(table), *table.to_numpy().tolist()]


def _review_rows(manifest: Manifest, undecided: dict[str, Record]) -> pd.DataFrame:
    texts: dict[str, str] = {}
    if any("prompt" not in record for record in undecided.values()):
        with suppress(SourceUnavailable):
            texts = unstored_texts(manifest)
    rows = [
        (
            key,
            record["task"],
            trial_label(record),
            record.get("prompt") or texts.get(record["trial"]["item"], ""),
            reply_text(record)[:_LONGEST_CELL],
            "",
        )
        for key, record in undecided.items()
    ]
    return pd.DataFrame(rows, columns=_COLUMNS)


def unstored_texts(manifest: Manifest) -> dict[str, str]:
    """The text of each item that the run stores only by its id, as it does the paper's."""
    lists = [
        pd.DataFrame(settings["items"]) for settings in manifest["tasks"].values() if "items" in settings
    ]
    return {
        item: text for items in lists if "prompt" not in items for item, text in item_texts(items).items()
    }


def trial_label(record: Record) -> str:
    """A trial in one cell, such as "q07 | one-word | 2"."""
    return " | ".join(map(str, record["trial"].values()))
