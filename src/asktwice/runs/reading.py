"""A run's folder as the tables that every analysis takes."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import partial
from os import PathLike
from pathlib import Path
from typing import Any

import pandas as pd

from asktwice.data.conditions import PARAPHRASE
from asktwice.data.responses import MODEL, Responses, combine
from asktwice.data.spreadsheet.values import each
from asktwice.errors import InputError
from asktwice.runs import judged, provenance, review, store
from asktwice.runs.materials import materials_of
from asktwice.runs.replies import Scorer, reply_text
from asktwice.runs.store import Manifest, Record
from asktwice.runs.thoughts import untangled
from asktwice.tasks.english.replies import UNDECIDED
from asktwice.tasks.parts.reading import Reading
from asktwice.tasks.registry import TASKS

READ_BY = "read_by"
RULES, JUDGE, USER = "rules", "judge", "user"


@dataclass(frozen=True)
class ScoredRun:
    """A run in memory. A user's correction overrules the rules, and a judge fills in where they are undecided."""

    folder: Path
    manifest: Manifest
    stored: dict[str, Record]  # The records exactly as they were stored.
    records: dict[str, Record]  # The same, with thinking told apart from the reply by `untangled`.
    readings: dict[str, Reading]
    corrected: frozenset[str]
    verdicts: dict[str, Record]  # A judge's lines about the replies that the rules leave undecided.
    sheets: review.Sheets

    def read_by(self, keys: Iterable[str]) -> dict[str, list[str]]:
        """The column `read_by` (rules, judge or user) for these replies. Empty if only the rules have read the run."""
        if not (self.corrected or self.verdicts):
            return {}
        whose = {key: JUDGE for key, verdict in self.verdicts.items() if verdict["found"] == judged.ANSWER}
        whose |= dict.fromkeys(self.corrected, USER)
        return {READ_BY: [whose.get(key, RULES) for key in keys]}

    def notes(self) -> tuple[str, ...]:
        """The caveats that a report must show about this run."""
        name = provenance.group_name(self.manifest)
        return (
            *provenance.notes(self.manifest, self.stored, len(self.corrected)),
            *judged.notes(name, self.verdicts, self.corrected),
        )

    def replies(self, task: str) -> pd.DataFrame:
        """A task's table of replies, in the order of its trials and not in that of their arrival."""
        records, scorer = store.answered(self.records, task), Scorer(self.manifest)
        if not records:
            return pd.DataFrame()
        name = provenance.respondent_name(self.manifest)
        readings = [self.readings[key] for key in records]
        columns: dict[str, list[Any]] = {
            "reply": list(map(reply_text, records.values())),
            "asked": [one.get("prompt") for one in records.values()],
            "vector": [one.get("vector") for one in records.values()],
            **{field: [one[place] for one in readings] for place, field in enumerate(Reading._fields)},
            "response": [one.response for one in readings],
            **self.read_by(records),
        }
        table = pd.DataFrame([scorer.trial(one) for one in records.values()]).assign(**columns)
        fields = sorted(next(iter(records.values()))["trial"], key=lambda field: field != "setting")
        table = table.sort_values(fields, ignore_index=True)
        wordings = table.get(PARAPHRASE, pd.Series("", table.index))
        return table.assign(
            respondent=name,
            agent=MODEL,
            group=each(wordings, partial(provenance.group_name, self.manifest)),
            rater=each(table.get("repetition", pd.Series(1, table.index)), "run {:02}".format),
        )

    def tabulated(self, task: str, replies: pd.DataFrame) -> Responses:
        """Turn a task's table of replies into `Responses`, with the run's conditions."""
        if replies.empty:
            return Responses()
        materials = materials_of(self.folder, self.manifest, self.records, TASKS[task])
        if READ_BY in replies:
            materials = replace(materials, carried=(*materials.carried, READ_BY))
        if PARAPHRASE in replies:
            materials = replace(materials, conditions=(PARAPHRASE,))
        responses, levels = TASKS[task].tabulate(replies, materials), self.manifest.get("conditions", {})
        # Probes have no column for conditions, so the name holds those, as in Study 2.
        if len(responses.probes):
            name = provenance.group_name(self.manifest)
            responses = replace(responses, probes=responses.probes.assign(respondent=name))
        if responses.trials.empty:
            return responses
        trials = responses.trials.copy()
        for name, level in levels.items():
            trials[name] = level
        return replace(responses, trials=trials, conditions=(*levels, *responses.conditions))


def is_run(path: str | PathLike[str]) -> bool:
    """Whether a path is a folder that `asktwice run` wrote."""
    return (Path(path) / store.MANIFEST).is_file()


def load_run(
    path: str | PathLike[str], with_judge: bool = True, stored: dict[str, Record] | None = None
) -> ScoredRun:
    """Read and score a run. `stored` are its records, from a caller that has just read them."""
    folder = Path(path)
    store.read_manifest(folder)
    stored = store.read_records(folder) if stored is None else stored
    records = untangled(stored)
    manifest = store.read_manifest(folder)  # A run in progress may have begun another task meanwhile.
    scorer = Scorer(manifest)
    readings = {key: scorer.read(record) for key, record in store.answered(records).items()}
    sheets = review.read_sheets(folder)  # After the long work, so that what was saved meanwhile is kept.
    corrections = review.corrections(folder, sheets, manifest, records)
    undecided = {key: records[key] for key, reading in readings.items() if reading.status == UNDECIDED}
    verdicts = judged.read_verdicts(folder, undecided) if with_judge else {}
    for key, verdict in verdicts.items():
        if verdict["found"] == judged.ANSWER:
            try:
                readings[key] = scorer.answer(records[key]).corrected(verdict["reading"] or "")
            except ValueError:
                raise InputError(
                    f"{folder / judged.JUDGED}: the reading of {key} is none of its options. Delete that line. "
                    f"Your own readings belong in {review.CORRECTIONS}."
                ) from None
    return ScoredRun(
        folder, manifest, stored, records, readings | corrections, frozenset(corrections), verdicts, sheets
    )


def read_run(path: str | PathLike[str]) -> Responses:
    """Score a run, finished or not, from its raw replies and any readings beside them. Nothing is written."""
    return responses_of(load_run(path))


def responses_of(run: ScoredRun) -> Responses:
    """A scored run as `Responses`, which every analysis takes."""
    about = Responses(
        categories={concept: kind for concept, kind in run.manifest.get("concepts", {}).items() if kind},
        provenance=provenance.properties(run.manifest, run.records, run.verdicts),
        notes=run.notes(),
    )
    return combine([about, *(run.tabulated(task, run.replies(task)) for task in TASKS)])
