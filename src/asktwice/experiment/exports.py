"""Participants' exports as responses, with every id replaced by a pseudonym."""

import math
import statistics
from collections.abc import Iterator, Sequence
from functools import partial
from itertools import compress
from pathlib import Path

import pandas as pd

from asktwice.data.checks import MARK
from asktwice.data.conditions import under_conditions
from asktwice.data.names import PARTICIPANTS, Spelling
from asktwice.data.options import OPTIONS
from asktwice.data.responses import PEOPLE, RT, TIMED_OUT, Responses, combine
from asktwice.data.spreadsheet.reading import Table
from asktwice.data.spreadsheet.sheet import listing
from asktwice.data.spreadsheet.values import each
from asktwice.errors import option
from asktwice.experiment.export_files import files_under, holds_exports
from asktwice.experiment.layout import LATE, TIME_LIMIT
from asktwice.experiment.rows import trial_of
from asktwice.experiment.sittings import Sitting, marked_as_check, read_sittings
from asktwice.experiment.time_limits import SITTINGS_KEPT, level
from asktwice.tasks.layouts.people import People
from asktwice.tasks.parts.materials import Materials
from asktwice.tasks.parts.reading import Reading, Said, Trial, with_readings
from asktwice.tasks.registry import BROWSERS, TASKS
from asktwice.tasks.task import Task


def is_exports(path: Table) -> bool:
    """Whether `path` is an export of an asktwice experiment, or a folder or archive that holds any."""
    if isinstance(path, pd.DataFrame):
        return "asktwice_format" in path
    return any(map(holds_exports, files_under(Path(path))))


def read_exports(path: Table, people: People | None = None, more: Sequence[Path] = ()) -> Responses:
    """Read one export, a JATOS results file, or a folder of those, and `more` such files, of any mix of tasks.

    Copies of a sitting are merged. Unfinished sittings, failed attention checks and second sittings are
    left out and listed in `exclusions`, as are those whom `people` excludes. A task with a timed sitting gets the
    condition `time_limit`. Raises `InputError`.
    """
    (sittings, notes), people = read_sittings(path, more), people or People()
    who = pd.DataFrame({"respondent": [one.name for one in sittings], "agent": PEOPLE})
    for sitting in compress(sittings, people.excluded(who)):
        sitting.excluded = people.reasons[sitting.name]
    excluded = [(one.name, one.task, one.excluded) for one in sittings if one.excluded]
    spelling, parts, provenance = Spelling(), [], []
    for task in BROWSERS:
        if not (begun := [one for one in sittings if one.task == task]):
            continue
        provenance += [(PARTICIPANTS, f"{task}: {name}", value) for name, value in _facts(begun)]
        if kept := [one for one in begun if not one.excluded]:
            parts.append(_tabulated(TASKS[task], kept, spelling, people))
            notes += _notes(task, kept)
        else:
            notes.append(f"Every sitting of the {task} task was excluded, so it has no results.")
    about = Responses(
        exclusions=pd.DataFrame(excluded, columns=["respondent", "task", "reason"]),
        provenance=pd.DataFrame(provenance, columns=["respondent", "property", "value"]),
        notes=tuple(notes),
    )
    return combine([about, *parts])


def list_participants(path: Table) -> pd.DataFrame:
    """A row for each sitting, with the real id beside its pseudonym, for paying people. Keep it private."""
    sittings, _ = read_sittings(path)
    timed = any(one.time_limit for one in sittings)
    return pd.DataFrame(
        {
            "participant": one.head["participant"],
            "pseudonym": one.name,
            **{name: one.head[name] for name in ("task", "list", "setting", "sitting", "trials")},
            "answered": len(one.answered),
            "minutes": round(one.minutes, 1),
            "status": one.excluded or "included",
            "flag": one.flag,
            **({TIME_LIMIT: level(one.time_limit)} if timed else {}),
        }
        for one in sittings
    )


def _notes(task: str, kept: list[Sitting]) -> Iterator[str]:
    if fast := [one.name for one in kept if one.flag]:
        yield (
            f"{len(fast):,} of {len(kept):,} sittings of the {task} task were implausibly fast: "
            f"{listing(dict.fromkeys(fast))}. They are included. `asktwice participants` says how fast. To leave "
            f"them out, give a reason under `exclude` in the table for {option('people')}."
        )
    late = [row[LATE] for one in kept if one.time_limit for row in one.answered if not marked_as_check(row)]
    if any(late):
        fate = (
            "What had been typed by then counts." if TASKS[task].lists_features else "They count as missing."
        )
        yield f"The time ran out on {sum(late):,} of {len(late):,} timed trials of the {task} task. {fate}"


def _facts(sittings: list[Sitting]) -> list[tuple[str, str]]:
    kept = [one for one in sittings if not one.excluded]
    facts = [(SITTINGS_KEPT, f"{len(kept)} of {len(sittings)}")]
    if kept:
        facts.append(("median minutes on trials", f"{statistics.median(one.minutes for one in kept):.1f}"))
    changed = (entry for one in kept if 0 in one.rows for entry in one.rows[0]["details"].items())
    return facts + [(f"wording of {name}", str(text)) for name, text in dict.fromkeys(changed)]


def _reading(task: Task, trial: Trial, said: Said) -> Reading:
    """Text that was not sent in time is no answer, whatever it says."""
    return task.answer(trial).reading(TIMED_OUT) if trial[LATE] else task.read(trial, said)


def _tabulated(task: Task, sittings: list[Sitting], spelling: Spelling, people: People) -> Responses:
    """Turn one task's sittings into `Responses`. The materials are recovered from the exported rows."""
    browser = BROWSERS[task.name]
    replies = pd.DataFrame(
        {**trial_of(row), "rater": name, MARK: marked_as_check(row)}
        | {column: row[column] for column in ("item", "details", "reply", OPTIONS, LATE)}
        | {RT: math.nan if row[LATE] else row["rt"], TIME_LIMIT: limit}
        for one in sittings
        for name, limit in [(one.name, level(one.time_limit))]
        for row in one.answered
    )
    conditions = [TIME_LIMIT] if any(one.time_limit for one in sittings) else []
    replies = replies.assign(respondent=replies["rater"], agent=PEOPLE, group=PARTICIPANTS)
    replies = under_conditions(replies, conditions)
    named = [browser.columns[column] for column in browser.concept_columns]
    replies = people.grouped(replies) if named else replies
    for field in named:
        spelt = each(replies[field], spelling)
        if not browser.typed:  # A reply that is one of the concepts is respelt with it.
            replies["reply"] = replies["reply"].mask(replies["reply"] == replies[field], spelt)
        replies[field] = spelt
    fields = ["setting", *browser.columns.values(), OPTIONS, LATE]
    replies = with_readings(replies, partial(_reading, task), fields)
    if not browser.typed:  # The press of a button has no raw text, and goes missing only by a time-out.
        replies = replies.drop(columns=["reply"] if conditions else ["reply", "status"])
    details = list(replies["details"]) if named else []
    categories = {spelling(name): str(kind) for one in details for name, kind in one.items()}
    concepts = dict.fromkeys(sorted({name for field in named for name in replies[field]}), "")
    features = sorted(set(replies.get("feature", ())))
    materials = Materials(concepts=concepts | categories, features=features, conditions=conditions)
    return combine([task.tabulate(replies, materials), Responses(categories=categories)])
