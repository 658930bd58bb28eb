"""Writing a run's scores beside its replies, and a compact copy to share."""

import gzip
import re
from os import PathLike
from pathlib import Path

import pandas as pd

from asktwice.comprehension.design import REPETITIONS
from asktwice.comprehension.restated import key_of, without_passage
from asktwice.concepts.scoring import READ
from asktwice.errors import InputError
from asktwice.replies import sentences
from asktwice.runs import features, provenance, review, store
from asktwice.runs.plan import item_prompts
from asktwice.runs.reading import ScoredRun, load_run
from asktwice.runs.scoring import UNREAD
from asktwice.runs.store import Record
from asktwice.tables import write_atomically, write_csv

SCORES, COUNTS = "scores.csv", "counts.csv"
_COUNTS = ["task", "setting", "replies", READ, "right", "wrong", *UNREAD, "failed"]
_RATES = {
    "strict": ("right", "scored"),
    "lenient": ("leniently right", "scored"),
    "stable": ("stable", "complete"),
}


def score(folder: str | PathLike[str], *, pack: str | PathLike[str] | None = None) -> str:
    """Score a run afresh, update its sheets, and return a summary to print.

    `pack` names a new folder for a compressed copy that does not quote the paper's items.
    """
    folder = Path(folder)
    store.read_manifest(folder)
    with store.sole_writer(folder):
        summary = write_scores(folder)
        if pack is not None:
            _pack(load_run(folder), Path(pack))
    return summary


def write_scores(folder: Path) -> str:
    """`score`, for a caller that holds the folder's lock."""
    run = load_run(folder)
    features.save_transcription(folder, run.manifest, run.records)
    waiting = review.save_sheets(folder, run.manifest, run.records, run.readings)
    counts = _counts(run)
    write_csv(_scores(run), folder / SCORES)
    write_csv(counts, folder / COUNTS)
    lines = [_in_words(row.dropna()) for _, row in counts.iterrows()]
    lines.append(f"Tokens: {provenance.token_use(run.records)}.")
    lines += provenance.notes(run.manifest, run.records, len(run.corrected))
    if waiting:
        lines.append(f"Undecided replies that you can correct in {folder / review.REVIEW}: {waiting:,}.")
    return "\n".join(lines)


def _scores(run: ScoredRun) -> pd.DataFrame:
    rows = [
        (
            key,
            record["task"],
            review.trial_label(record),
            one.response,
            one.accuracy,
            one.lenient,
            key in run.corrected,
        )
        for key, one in run.readings.items()
        if (record := run.records[key])["task"] not in ("listing", "vectors")
    ]
    return pd.DataFrame(rows, columns=["id", "task", "trial", "response", "accuracy", "lenient", "corrected"])


def _counts(run: ScoredRun) -> pd.DataFrame:
    rows = []
    failures = [(r["task"], r["trial"].get("setting", "")) for r in run.records.values() if "error" in r]
    for task in run.manifest["tasks"]:
        table = run.table(task)
        if table.empty:
            continue
        for setting, part in table.groupby("setting") if "setting" in table else [("", table)]:
            row = {"task": task, "setting": setting, "replies": len(part)}
            row |= {status: (part["status"] == status).sum() for status in (READ, *UNREAD)}
            row["failed"] = failures.count((task, setting))
            rows.append(row | (_rates(part) if task == "comprehension" else {}))
    columns = [*_COUNTS, "scored", "leniently right", "complete", "stable"]
    return pd.DataFrame(rows, columns=columns).astype(dict.fromkeys(columns[2:], "Int64"))


def _rates(trials: pd.DataFrame) -> dict[str, int]:
    scored = trials.dropna(subset="accuracy")
    complete = [list(said) for _, said in scored.groupby("item")["response"] if len(said) == REPETITIONS]
    right = int(scored["accuracy"].sum())
    return {
        "right": right,
        "wrong": int((scored["status"] == READ).sum()) - right,
        "scored": len(scored),
        "leniently right": int(scored["lenient"].sum()),
        "complete": len(complete),
        "stable": sum(set(said) in ({"yes"}, {"no"}) for said in complete),
    }


def _in_words(row: pd.Series) -> str:
    kinds = [*(["right", "wrong"] if "right" in row else [READ]), *UNREAD]
    counted = ", ".join(f"{row[kind]:,} {kind}" for kind in kinds if row[kind])
    line = f"{row['task']}{row['setting'] and ', '}{row['setting']}: {row['replies']:,} replies ({counted})"
    rates = [f"{name} {row[top]}/{row[bottom]}" for name, (top, bottom) in _RATES.items() if top in row]
    return "; ".join([line, *rates])


def _pack(run: ScoredRun, target: Path) -> None:
    if target.exists() and any(target.iterdir()):
        raise InputError(f"{target} is not empty. Give --pack a new folder.")
    settings = run.manifest["tasks"].get("comprehension")
    prompts = item_prompts(settings) if settings and "prompt" not in settings["items"][0] else {}
    store.write_packed(target, (_unquoted(record, prompts) for record in run.records.values()))
    write_csv(_counts(run), target / COUNTS)
    write_csv(_scores(run).drop(columns="id"), target / SCORES)  # Hashes do not compress.
    write_atomically(target / f"{SCORES}.gz", gzip.compress((target / SCORES).read_bytes(), mtime=0))
    (target / SCORES).unlink()
    if run.corrected:
        write_csv(review.corrected_rows(run.folder)[["id", "correction"]], target / review.CORRECTIONS)
    if (run.folder / features.SHEET).exists():
        write_atomically(target / features.SHEET, (run.folder / features.SHEET).read_bytes())
    store.write_manifest(target, run.manifest)


def _unquoted(record: Record, prompts: dict[str, str]) -> Record:
    """A record with markers where the model copied the passage or the question of a paper's item."""
    if not (prompt := prompts.get(record["trial"].get("item"))):
        return record
    key, question = key_of(prompt), re.escape(sentences(prompt)[-1])
    return record | {
        field: re.sub(question, "[question]?", without_passage(record[field], key), flags=re.IGNORECASE)
        for field in ("text", "reasoning")
        if isinstance(record.get(field), str)
    }
