"""A report's dry run: how each input was read, with nothing analysed and nothing written."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence

import pandas as pd

from asktwice.data.responses import PEOPLE, Responses
from asktwice.data.spreadsheet.columns import Columns
from asktwice.data.spreadsheet.reading import Table, place_of
from asktwice.data.spreadsheet.sheet import listing, quoted
from asktwice.files.files import FileReader
from asktwice.loading import Inputs, joined, read_each
from asktwice.tasks.layouts.people import EVERY_TASK, people_and_factors


def preview(
    inputs: Inputs,
    *,
    columns: Mapping[str, str] | None,
    agent: str | None,
    scale: tuple[float, float] | None,
    factors: str | Sequence[str],
    people: Table | None,
) -> str:
    """The text of the dry run. The arguments are those of `report`, and the same inputs are refused."""
    known, _ = people_and_factors(people, factors)
    files = FileReader(columns, agent, scale, known)
    read = read_each(inputs, files, known)
    together = joined(read, files, known)
    blocks = []
    for number, (found, part) in enumerate(read, 1):
        place = f"input {number}" if isinstance(found, Responses) else place_of(found)
        lines = [
            *_contents(part),
            *(line for source in files.columns.get(place, ()) for line in _roles(source)),
            *_excluded(part.exclusions),
            *(f"Note: {note.removeprefix(place).lstrip(':, ')}" for note in part.notes),
        ]
        blocks.append([place, *lines])
    said = {note for _, part in read for note in part.notes}
    by_table = (
        together.exclusions[together.exclusions["task"] == EVERY_TASK] if len(together.exclusions) else None
    )
    if rest := [*_excluded(by_table), *(f"Note: {note}" for note in together.notes if note not in said)]:
        blocks.append(["All inputs", *rest])
    return "\n\n".join(
        [*("\n  ".join(block) for block in blocks), "This was a dry run, so nothing was written."]
    )


def _contents(part: Responses) -> Iterator[str]:
    """A line for each task of each model or group of people."""
    for (group, agent), trials in part.trials.groupby(["group", "agent"], sort=False):
        accuracy = (
            f"accuracy {trials['accuracy'].mean():.3f}" if trials["accuracy"].notna().any() else "none scored"
        )
        yield (
            f"Comprehension, from {_who(str(group), str(agent), trials['respondent'])}: {len(trials):,} trials of "
            f"{trials['item'].nunique():,} items, each up to {trials['repetition'].max()} time(s); setting "
            f"{', '.join(trials['setting'].unique())}; {accuracy}"
        )
    for one in part.judgements:
        table = one.table
        if one.concept_columns:
            concepts = pd.unique(table[one.concept_columns].to_numpy().ravel())
            size = f"{len(table):,} judgements of {len(concepts):,} concepts"
        else:
            concepts, size = table.index.to_numpy(), f"{table.shape[1]:,} columns for {len(table):,} concepts"
        raters = table["rater"] if one.concept_columns else None
        who = _who(one.respondent, one.agent, raters)
        yield f"{one.method.capitalize()}, from {who}: {size} ({listing(concepts, 3)})"
    if len(part.probes):
        yield f"Grammaticality: {len(part.probes):,} replies"


def _who(group: str, agent: str, respondents: pd.Series | None) -> str:
    if agent != PEOPLE:
        return f"the model {quoted(group)}"
    count = 0 if respondents is None else respondents.nunique()
    return f"{'people' if not count else '1 person' if count == 1 else f'{count:,} people'} ({group})"


def _roles(source: Columns) -> Iterator[str]:
    """What became of each column of one table."""
    yield f"Columns of the sheet {quoted(source.sheet.name)}:" if source.sheet.one_of_several else "Columns:"
    roles: dict[str, list[str]] = {}
    for role, name in source.used.items():
        roles.setdefault(name, []).append("condition" if role.startswith("condition ") else role)
    for name, its in roles.items():
        yield f"  {' and '.join(dict.fromkeys(its))}: {quoted(name)}"
    rest = [str(name) for name in source.sheet.table.columns if name not in roles]
    carried = [name for name in rest if name in source.carried]
    used = {*carried, *source.numbers}
    unused = [*(name for name in rest if name not in used), *source.ignored]
    for what, names in (("the matrix", source.numbers), ("carried along", carried), ("not used", unused)):
        if names:
            yield f"  {what}: {listing(names, 8 if what == 'the matrix' else 30)}"


def _excluded(exclusions: pd.DataFrame | None) -> Iterator[str]:
    for reason, count in Counter(() if exclusions is None else exclusions.get("reason", ())).items():
        yield f"Excluded: {count:,} ({reason})"
