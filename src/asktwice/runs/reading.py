"""A run's folder as the tables that every analysis takes."""

from dataclasses import dataclass, replace
from os import PathLike
from pathlib import Path

import pandas as pd

from asktwice.data.responses import MODEL, Responses, combine
from asktwice.runs import provenance, review, store
from asktwice.runs.materials import materials_of
from asktwice.runs.replies import Scorer, reply_text
from asktwice.runs.store import Manifest, Record
from asktwice.tasks.parts.reading import Reading
from asktwice.tasks.registry import TASKS


@dataclass(frozen=True)
class ScoredRun:
    """A run in memory. `readings` has every reply's reading by id, with the user's corrections applied."""

    folder: Path
    manifest: Manifest
    records: dict[str, Record]
    readings: dict[str, Reading]
    corrected: frozenset[str]

    def replies(self, task: str) -> pd.DataFrame:
        """A task's table of replies, in the order of its trials and not in that of their arrival."""
        records, scorer = store.answered(self.records, task), Scorer(self.manifest)
        if not records:
            return pd.DataFrame()
        name = provenance.respondent_name(self.manifest)
        table = pd.DataFrame(
            {
                **scorer.trial(one),
                "reply": reply_text(one),
                "asked": one.get("prompt"),
                "vector": one.get("vector"),
            }
            | self.readings[key].columns()
            for key, one in records.items()
        )
        fields = sorted(next(iter(records.values()))["trial"], key=lambda field: field != "setting")
        table = table.sort_values(fields, ignore_index=True)
        return table.assign(
            respondent=name, agent=MODEL, group=provenance.group_name(self.manifest), rater="run 01"
        )

    def tabulated(self, task: str) -> Responses:
        """What a task makes of its replies."""
        if (replies := self.replies(task)).empty:
            return Responses()
        materials = materials_of(self.folder, self.manifest, self.records, TASKS[task])
        responses, levels = TASKS[task].tabulate(replies, materials), self.manifest.get("conditions", {})
        if responses.trials.empty:
            return responses
        return replace(responses, trials=responses.trials.assign(**levels), conditions=tuple(levels))


def is_run(path: str | PathLike[str]) -> bool:
    """Whether a path is a folder that `asktwice run` wrote."""
    return (Path(path) / store.MANIFEST).is_file()


def load_run(path: str | PathLike[str]) -> ScoredRun:
    """Read and score a run."""
    folder = Path(path)
    store.read_manifest(folder)
    records = store.read_records(folder)
    manifest = store.read_manifest(folder)  # A run in progress may have begun another task meanwhile.
    scorer, corrections = Scorer(manifest), review.corrections(folder, manifest, records)
    readings = {key: scorer.read(record) for key, record in store.answered(records).items()}
    return ScoredRun(folder, manifest, records, readings | corrections, frozenset(corrections))


def read_run(path: str | PathLike[str]) -> Responses:
    """Score a run, finished or not, from its raw replies and the user's corrections. Nothing is written."""
    return responses_of(load_run(path))


def responses_of(run: ScoredRun) -> Responses:
    """The shared tables of a scored run."""
    about = Responses(
        categories={concept: kind for concept, kind in run.manifest.get("concepts", {}).items() if kind},
        provenance=provenance.properties(run.manifest, run.records),
        notes=tuple(provenance.notes(run.manifest, run.records, len(run.corrected))),
    )
    return combine([about, *map(run.tabulated, TASKS)])
