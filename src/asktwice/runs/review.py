"""The review sheet of undecided replies, and the user's corrections, kept beside the raw replies."""

from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

import pandas as pd

from asktwice.errors import InputError, SourceUnavailable
from asktwice.replies import UNDECIDED
from asktwice.runs import store
from asktwice.runs.plan import item_prompts
from asktwice.runs.scoring import Reading, Scorer, reply_text
from asktwice.runs.store import Manifest, Record
from asktwice.spreadsheet import read_sheet
from asktwice.tables import write_csv

REVIEW, CORRECTIONS = "review.csv", "corrections.csv"
_COLUMNS = ["id", "task", "trial", "prompt", "reply", "correction"]
_LONGEST_CELL = 30_000  # Excel takes 32,767 characters.


def corrections(folder: Path, manifest: Manifest, records: dict[str, Record]) -> dict[str, Reading]:
    """The user's readings by id: those of corrections.csv, and any filled into review.csv since."""
    scorer, replied = Scorer(manifest), store.answered(records)
    found: dict[str, Reading] = {}
    for path, sheet in _sheets(folder):
        here: dict[str, Reading] = {}
        for row, key, correction in zip(
            sheet.index, sheet["id"].str.lower(), sheet["correction"], strict=True
        ):
            place = f"{path}, row {row}"
            if key not in replied:
                raise InputError(
                    f"{place}: this run has no reply with the id {key!r}. Take it from scores.csv."
                )
            try:
                reading = scorer.corrected(replied[key], correction)
            except ValueError as accepted:
                raise InputError(
                    f"{place}: the correction is {correction!r}. Use one of: {accepted}."
                ) from None
            if here.setdefault(key, reading).response != reading.response:
                raise InputError(f"{place}: an earlier row corrects {key} differently. Keep one of them.")
        found |= here
    return found


def _sheets(folder: Path) -> Iterator[tuple[Path, pd.DataFrame]]:
    """Each sheet that exists, with only its corrected rows."""
    for path in (folder / CORRECTIONS, folder / REVIEW):
        if path.exists():
            sheet = read_sheet(path, _COLUMNS)
            if missing := [name for name in ("id", "correction") if name not in sheet]:
                raise InputError(f"{path} has no column {missing[0]!r}. Put it back in the header.")
            yield path, sheet[sheet["correction"] != ""]


def corrected_rows(folder: Path) -> pd.DataFrame:
    """The corrected rows of both sheets, with any columns that the user added."""
    sheets = [sheet.assign(id=sheet["id"].str.lower()) for _, sheet in _sheets(folder)]
    rows = pd.concat([pd.DataFrame(columns=["id", "correction"]), *sheets], ignore_index=True)
    return rows.drop_duplicates("id", keep="last")


def save_sheets(
    folder: Path, manifest: Manifest, records: dict[str, Record], read: dict[str, Reading]
) -> int:
    """Move filled-in rows to corrections.csv, then write the review sheet afresh. Returns its length."""
    kept = corrected_rows(folder)
    if len(kept):
        write_csv(kept, folder / CORRECTIONS)
    settled = set(kept["id"])
    undecided = {
        key: records[key] for key, one in read.items() if one.status == UNDECIDED and key not in settled
    }
    texts: dict[str, str] = {}
    if any("prompt" not in record for record in undecided.values()):
        with suppress(SourceUnavailable):
            texts = item_prompts(manifest["tasks"]["comprehension"])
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
    if rows or (folder / REVIEW).exists():
        write_csv(pd.DataFrame(rows, columns=_COLUMNS), folder / REVIEW)
    return len(rows)


def trial_label(record: Record) -> str:
    """A trial in one cell, such as "q07 | one-word | 2"."""
    return " | ".join(map(str, record["trial"].values()))
