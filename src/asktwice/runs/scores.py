"""Writing a run's scores beside its replies, and a compact copy to share."""

import gzip
import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from os import PathLike
from pathlib import Path
from typing import Any

import pandas as pd

from asktwice.comprehension.analysis import item_table
from asktwice.data.responses import gives_an_option
from asktwice.data.tables import csv_text
from asktwice.data.writing import Destination, Mark
from asktwice.errors import InputError, option
from asktwice.respondents.exchange import RunStopped
from asktwice.runs import judged, last_scoring, materials, provenance, review, store
from asktwice.runs.judging import judge_run
from asktwice.runs.reading import ScoredRun, load_run
from asktwice.runs.respondent import RespondentOptions
from asktwice.runs.store import Manifest, Record
from asktwice.runs.thoughts import untangled
from asktwice.tasks.english.replies import READ, sentences, visible_text
from asktwice.tasks.english.restated import key_of, without_passage
from asktwice.tasks.parts.features import SHEET
from asktwice.tasks.parts.reading import UNREAD
from asktwice.tasks.registry import TASKS

SCORES, COUNTS = "scores.csv", "counts.csv"
_COUNTS = ["task", "setting", "replies", READ, "right", "wrong", *UNREAD, "failed"]
_COUNTS += ["scored", "leniently right", "complete", "stable"]
_OF_A_COPY = (
    store.MANIFEST, store.REPLIES, store.PACKED_REPLIES, judged.JUDGED,
    COUNTS, f"{SCORES}.gz", review.CORRECTIONS, SHEET,
)  # fmt: skip
_READ_OR_WRITTEN = (*_OF_A_COPY, review.REVIEW, SCORES)
_RATES = {
    "strict": ("right", "scored"),
    "lenient": ("leniently right", "scored"),
    "stable": ("stable", "complete"),
}


def score(
    folder: str | PathLike[str],
    *,
    pack: str | PathLike[str] | None = None,
    judge: str | PathLike[str] | Callable[[str], str] | None = None,
    base_url: str | None = None,
    remove_judge: bool = False,
    force: bool = False,
    **asking: Any,
) -> str:
    """Score a run afresh, update its sheets, and return a summary to print.

    `pack` names a folder for a compressed copy that does not quote the paper's items. `force` replaces tables of
    scores, or files in that folder, that asktwice did not write or that were changed since, and keeps copies.

    `judge` is a model, as `run` takes one, that says which option each undecided reply gives. Its readings are stored
    as model-labelled, so the same call resumes, and `remove_judge` discards them: at once, or when a new `judge` has
    given its first reading. `base_url` and any further keywords, such as `temperature` or `max_tokens`, say how to ask
    it, as they do in `run`.

    >>> import asktwice
    >>> _ = asktwice.run(lambda prompt: "No.", "runs/contrary", items=asktwice.generate_items(8))  # doctest: +ELLIPSIS
    comprehension, ...
    >>> asktwice.score("runs/contrary").splitlines()[0]
    'comprehension, one-word: 24 replies (12 right, 12 wrong); strict 12/24; lenient 12/24; stable 8/8'
    """
    folder = Path(folder)
    store.read_manifest(folder)
    options = _judge(judge, asking | ({} if base_url is None else {"base_url": base_url}))
    with store.sole_writer(folder):
        in_the_copy = _at_risk_in_a_copy(folder, pack)
        if options or remove_judge:
            scores_destination(folder, force).check([SCORES, COUNTS], also=in_the_copy)
        failure = None
        if options:
            failure = judge_run(load_run(folder, with_judge=not remove_judge), options, remove_judge)
        elif remove_judge:
            judged.discard(folder)
        summary = write_scores(folder, force, also=in_the_copy)
        if failure:
            raise RunStopped(failure)
        if pack is not None:
            _pack(load_run(folder), Path(pack), force)
    return summary


def _judge(judge: Any, asking: dict[str, Any]) -> RespondentOptions | None:
    if unknown := asking.keys() - (RespondentOptions.model_fields.keys() - {"model"}):
        raise InputError(f"score has no option {option(min(unknown))}. Check its spelling.")
    if judge is None:
        if asking:
            raise InputError(f"{option(min(asking))} says how to ask a judge. Give {option('judge')} too.")
        return None
    if not (callable(judge) or (isinstance(judge, str | PathLike) and str(judge).strip())):
        raise InputError(f"{option('judge')} must be a name, a folder, a server's model id or a function.")
    return RespondentOptions(model=judge if callable(judge) else str(judge), **asking)


def scores_destination(folder: Path, force: bool) -> Destination:
    """The `Destination` through which scores.csv and counts.csv are written."""
    return Destination(folder, "score", force, Mark(store.MANIFEST))


def write_scores(
    folder: Path, force: bool, also: Iterable[Path] = (), stored: dict[str, Record] | None = None
) -> str:
    """Score a run and write its tables, for a caller that already holds the folder's lock. Returns the summary.

    `also` are other files that `force` would replace, to be named if writing is refused. `stored` are the run's
    records, if the caller has read them already.
    """
    run = load_run(folder, stored=stored)
    sheets, waiting = review.updated_sheets(
        folder, run.sheets, run.manifest, run.records, run.readings, run.verdicts
    )
    counts = _counts(run)
    scores_destination(folder, force).write(
        {SCORES: csv_text(_scores(run)), COUNTS: csv_text(counts)}, sheets, also
    )
    materials.save_transcription(folder, run.manifest, run.records)
    lines = [_in_words(row.dropna()) for _, row in counts.iterrows()]
    lines.append(f"Tokens: {provenance.token_use(run.records)}.")
    lines += [*materials.transcription_summary(folder, run.manifest, run.records), *run.notes()]
    if waiting:
        lines.append(f"Undecided replies that you can correct in {folder / review.REVIEW}: {waiting:,}.")
    summary = "\n".join(lines)
    if len(run.readings) >= last_scoring.FEWEST_REPLIES:
        last_scoring.remember(folder, _READ_OR_WRITTEN, summary)
    return summary


def scores_after_asking_nothing(folder: Path, force: bool, stored: dict[str, Record]) -> str:
    """The cached summary if nothing has changed since the last scoring, and otherwise `write_scores`."""
    return last_scoring.recalled(folder, _READ_OR_WRITTEN) or write_scores(folder, force, stored=stored)


def _scores(run: ScoredRun) -> pd.DataFrame:
    """A row for each reply of the tasks that have options."""
    of_each_task = {run.records[key]["task"]: run.records[key] for key in run.readings}
    scored = {task for task, record in of_each_task.items() if TASKS[task].answer(record["trial"]).options}
    keys = [key for key in run.readings if run.records[key]["task"] in scored]
    records, readings = [run.records[key] for key in keys], [run.readings[key] for key in keys]
    return pd.DataFrame(
        {
            "id": keys,
            "task": [record["task"] for record in records],
            "trial": list(map(review.trial_label, records)),
            "response": [one.response for one in readings],
            "accuracy": [one.accuracy for one in readings],
            "lenient": [one.lenient for one in readings],
            "corrected": [key in run.corrected for key in keys],
            **run.read_by(keys),
        }
    )


def _counts(run: ScoredRun) -> pd.DataFrame:
    rows = []
    failures = Counter(
        (r["task"], r["trial"].get("setting", "")) for r in run.records.values() if "error" in r
    )
    for task in run.manifest["tasks"]:
        if (table := run.replies(task)).empty:
            continue
        scored = run.tabulated(task, table).trials if "setting" in table else None
        for setting, part in table.groupby("setting") if "setting" in table else [("", table)]:
            row = {"task": task, "setting": setting, "replies": len(part)}
            row |= {status: (part["status"] == status).sum() for status in (READ, *UNREAD)}
            row["failed"] = failures[task, setting]
            rows.append(row | ({} if scored is None else _rates(scored[scored["setting"] == setting])))
    return pd.DataFrame(rows, columns=_COUNTS).astype(dict.fromkeys(_COUNTS[2:], "Int64"))


def _rates(trials: pd.DataFrame) -> dict[str, int]:
    """The numerators and denominators of the rates that a report gives for the same trials."""
    stability, right = item_table(trials)["stability"], int(trials["accuracy"].sum())
    return {
        "right": right,
        "wrong": int(gives_an_option(trials).sum()) - right,
        "scored": int(trials["accuracy"].count()),
        "leniently right": int(trials["lenient"].sum()),
        "complete": int(stability.count()),
        "stable": int(stability.sum()),
    }


def _in_words(row: pd.Series) -> str:
    kinds = [*(["right", "wrong"] if "right" in row else [READ]), *UNREAD]
    counted = ", ".join(f"{row[kind]:,} {kind}" for kind in kinds if row[kind])
    line = f"{row['task']}{row['setting'] and ', '}{row['setting']}: {row['replies']:,} replies ({counted})"
    rates = [f"{name} {row[top]}/{row[bottom]}" for name, (top, bottom) in _RATES.items() if top in row]
    return "; ".join([line, *rates])


def _pack(run: ScoredRun, target: Path, force: bool) -> None:
    if target.resolve() == run.folder.resolve():
        raise InputError(f"{target} is the run itself. Give {option('pack')} another folder.")
    prompts = review.unstored_texts(run.manifest)
    corrections = review.corrected_rows(run.sheets).query("correction != ''")[["id", "correction"]]
    scores = csv_text(_scores(run).drop(columns="id"))  # Hashes do not compress.
    listed = run.folder / SHEET
    texts = {key: prompts.get(record["trial"].get("item")) for key, record in run.stored.items()}
    records = {key: _unquoted(record, texts[key]) for key, record in run.stored.items()}
    as_read = untangled(records)
    verdicts = [
        _unquoted(verdict, texts[key]) | {"reply_hash": judged.reply_hash(as_read[key])}
        for key, verdict in run.verdicts.items()
    ]
    files = {
        store.MANIFEST: store.manifest_text(run.manifest),
        store.REPLIES: None,
        store.PACKED_REPLIES: store.packed(records.values()),
        judged.JUDGED: store.as_lines(verdicts) or None,
        COUNTS: csv_text(_counts(run)),
        f"{SCORES}.gz": gzip.compress(scores.encode(), mtime=0),
        review.CORRECTIONS: csv_text(corrections) if len(corrections) else None,
        SHEET: listed.read_bytes() if listed.exists() else None,
    }
    _copy_destination(target, run.manifest, run.stored, force).write(files)


def _copy_destination(
    target: Path, manifest: Manifest, stored: dict[str, Record], force: bool
) -> Destination:
    """The `Destination` of a packed copy, which only the same run may overwrite.

    A copy may be all that is left of a run. The run is identified by its model, its seed and its first reply.
    """
    first = next(iter(store.answered(stored).values()), None)
    identity = store.reply_id(manifest["model"], {"seed": manifest["seed"], "first": first})
    return Destination(target, f"score --pack {identity}", force)


def _at_risk_in_a_copy(folder: Path, target: str | PathLike[str] | None) -> Iterator[Path]:
    if target is not None:
        copy = _copy_destination(Path(target), store.read_manifest(folder), store.read_records(folder), False)
        yield from copy.at_risk(_OF_A_COPY)


def _unquoted(record: Record, prompt: str | None) -> Record:
    """A record with markers such as [passage] wherever it quotes `prompt`, which is one of the paper's items."""
    if not prompt:
        return record
    *passage, question = sentences(prompt)

    def unquoted(text: str) -> str:
        text = re.sub(
            re.escape(question), "[question]?", without_passage(text, key_of(prompt)), flags=re.IGNORECASE
        )
        # Thinking often quotes the passage sentence by sentence, so hide those too. In the reply itself such a sentence
        # may be the answer, and must stay.
        thinking, answer, rest = text.rpartition(visible_text(text)) if visible_text(text) else (text, "", "")
        for sentence in passage:
            thinking = re.sub(re.escape(sentence.rstrip(".")), "[sentence]", thinking, flags=re.IGNORECASE)
        return thinking + answer + rest

    return record | {
        field: unquoted(record[field])
        for field in ("text", "reasoning", "refusal", "error")
        if isinstance(record.get(field), str)
    }
