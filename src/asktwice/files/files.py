"""Reading a user's file of responses, whose kind is told from its columns."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

from asktwice.data.checks import MARK
from asktwice.data.responses import Responses, combine
from asktwice.data.spreadsheet.check_rows import marked_checks
from asktwice.data.spreadsheet.columns import (
    IGNORE,
    LIST_ROLES,
    USUAL_NAMES,
    Columns,
    Scale,
    checked_mapping,
    name_key,
    names_in,
)
from asktwice.data.spreadsheet.headers import refuse_second_header
from asktwice.data.spreadsheet.matrix import Matrix
from asktwice.data.spreadsheet.reading import Table, name_of, place_of, read_sheets
from asktwice.data.spreadsheet.sheet import Sheet, listing, quoted, rows_named
from asktwice.errors import InputError, option
from asktwice.files.kinds import kind_of, no_layout
from asktwice.files.other_tools import written_by
from asktwice.files.who import checked_agent, identify
from asktwice.tasks.layouts.matrices import checked_matrix, read_matrix
from asktwice.tasks.layouts.people import People
from asktwice.tasks.registry import LAYOUTS
from asktwice.tasks.task import Layout

_ROLES = {**USUAL_NAMES, **{role: names for layout in LAYOUTS for role, names in layout.roles.items()}}


class FileReader:
    """Reads users' files with one set of options, and tracks which options had an effect.

    `columns` maps a role to the column that plays it, as in {"item": "sentence"}. If a file has no such column the
    usual names apply, and an empty name leaves the role without a column. `agent` ("people" or "model") applies where a
    file does not say who answered. `scale` is the ratings for the least and the most similar pair, if not (1, 7).
    `people` is the table of participants, with their exclusions and factors.
    """

    def __init__(
        self,
        columns: Mapping[str, str] | None = None,
        agent: str | None = None,
        scale: Scale | None = None,
        people: People | None = None,
    ) -> None:
        if scale is not None and (len(scale) != 2 or not np.isfinite(scale).all() or scale[0] == scale[1]):
            raise InputError(
                f"{option('scale')} is {scale}, but it needs two different numbers, such as 0 and 6."
            )
        self._mapping, self._agent, self._scale = (
            checked_mapping(columns, _ROLES),
            checked_agent(agent),
            scale,
        )
        self._people, self._followed = people or People(), set[str]()
        # For each file that was read, by its name in messages: how the columns of each table were used.
        self.columns: dict[str, list[Columns]] = {}

    def read(self, path: Table) -> Responses:
        """The responses of any task in a text file, a workbook or a DataFrame.

        Whatever was assumed or left out is in the result's `notes`. Raises `InputError`.
        """
        name = name_of(path)
        stem = name if isinstance(path, pd.DataFrame) else Path(name).stem
        expected = [*(one for names in _ROLES.values() for one in names), *self._mapping.values()]
        try:
            sheets = read_sheets(path, expected)
        except InputError as error:
            raise tool.refusal(path, error) if (tool := written_by(path)) else error from None
        sources, tool = [self._source(sheet, stem) for sheet in sheets], written_by(path, sheets)
        if all(source.sheet.table.empty for source in sources):
            raise InputError(f"{place_of(path)}: there is nothing below the header. Check the export.")
        try:
            parts = self._parts(sources, name, of_another_tool=tool is not None)
        except InputError as error:
            # Someone who has begun to reshape it, or to name its columns, needs to hear what is still amiss.
            begun = any(source.used or any(map(source.is_mapped, source.mapping)) for source in sources)
            raise tool.refusal(path, error if begun else None) if tool else error from None
        _refuse_overlap(sources, parts)
        for source in sources:
            self._followed |= source.followed | set(map(name_key, source.used.values()))
        self.columns[place_of(path)] = sources
        return combine(parts)

    def idle_options(self) -> Iterator[str]:
        """A note for each option that has had no effect on any file."""
        if self._scale is not None and "scale" not in self._followed:
            yield f"{option('scale')} had no effect, as it applies only to the ratings in a file or DataFrame."
        if self._agent and "agent" not in self._followed:
            yield f"{option('agent', self._agent)} had no effect, as every input says who answered."
        for role, entry in self._mapping.items():
            for name in names_in(entry) if role in LIST_ROLES else filter(None, [entry]):
                if name_key(name) not in self._followed:
                    yield f"{option('columns', {role: name})} had no effect, as no input has or needs it."

    def _source(self, sheet: Sheet, stem: str) -> Columns:
        source = Columns(sheet, self._mapping, _ROLES, self._scale, stem)
        if any(unwanted := list(map(source.lister(IGNORE), sheet.table.columns))):
            source.ignored = list(sheet.table.columns[unwanted])
            source.sheet = replace(sheet, table=sheet.table.loc[:, ~np.array(unwanted)])
        return source

    def _parts(self, sources: list[Columns], file: str, of_another_tool: bool) -> list[Responses]:
        kinds = [None if one.sheet.table.empty else kind_of(one, of_another_tool) for one in sources]
        if not any(kinds):
            raise no_layout(sources)
        parts = []
        for source, kind in zip(sources, kinds, strict=True):
            if kind is None:
                note = f"{source.sheet.describe()}. It holds no responses, and was left out."
                parts.append(Responses(notes=(note,)))
                continue
            if sum(map(bool, kinds)) > 1:
                source.sheet = replace(source.sheet, one_of_several=True)
            parts.append(_read(source, kind, file, self._agent, self._people))
        return parts


def read_file(
    path: Table,
    columns: Mapping[str, str] | None = None,
    *,
    agent: str | None = None,
    scale: Scale | None = None,
) -> Responses:
    """Read one file, with the options of a `FileReader`."""
    return FileReader(columns, agent, scale).read(path)


def _read(source: Columns, kind: Layout | Matrix, file: str, agent: str | None, people: People) -> Responses:
    refuse_second_header(source.sheet)
    if isinstance(kind, Matrix):
        lists = {role: entry for role, entry in source.mapping.items() if role in LIST_ROLES}
        source.mapping, source.is_matrix = lists | kind.roles, True
        kind = checked_matrix(source, kind)
        source.numbers = list(kind.cells.columns)
    else:
        _keep_only_trials(source, kind)
    who = identify(source, agent)
    if (excluded := people.excluded(who)).all():
        return Responses()
    source.keep_rows(~excluded)
    who = who[~excluded]
    if isinstance(kind, Matrix):
        kept = ~kind.cells.index.isin(excluded.index[excluded])
        matrix = replace(kind, concepts=kind.concepts[kept], cells=kind.cells[kept])
        responses = read_matrix(source, people.grouped(who), matrix)
    else:
        who = _without_checks(source, who)
        responses = kind.read(source, people.grouped(who) if kind.of_concepts else who)
    facts = {"file": f"{file}, sheet {source.sheet.name}" if source.sheet.one_of_several else file}
    usual = {"respondent": "participant"}  # A file that has this column may name its models in another.
    if renamed := [
        f"{role} = {name}" for role, name in source.used.items() if name not in (role, usual.get(role))
    ]:
        facts["columns"] = ", ".join(renamed)
    groups = [one.respondent for one in responses.judgements] or who["group"].unique()
    provenance = [(group, *fact) for group in groups for fact in facts.items()]
    return replace(
        responses,
        provenance=pd.DataFrame(provenance, columns=["respondent", "property", "value"]),
        notes=(*source.sheet.notes, *source.notes, *responses.notes),
    )


def _keep_only_trials(source: Columns, layout: Layout) -> None:
    """Drop rows that have neither a stimulus nor an answer, such as a log's rows for instruction screens."""
    columns = [
        column for roles in layout.needs for role in roles if (column := source.find(role)) is not None
    ]
    if len(columns) < len(layout.needs) or not columns:
        return
    other = pd.concat([column == "" for column in columns], axis=1).all(axis=1)
    if other.any() and not other.all():
        source.note(
            f"{other.sum():,} row(s) with nothing under {listing(dict.fromkeys(str(one.name) for one in columns))} are "
            "no trials, and were left out.",
            rows_named(other.index[other]),
        )
        source.keep_rows(~other)


def _without_checks(source: Columns, who: pd.DataFrame) -> pd.DataFrame:
    """Remove the rows marked as attention checks. This comes first, since a check need not be a valid trial."""
    checks, headings = marked_checks(
        source, lambda name: f"pass {source.advice({MARK: name})}", who["respondent"]
    )
    if checks.any():
        source.note(
            f"{checks.sum():,} attention-check row(s), marked under {listing(headings)}, were left out. "
            f"If they are ordinary trials, pass {option('columns', {MARK: ''})}",
            rows_named(who.index[checks]),
        )
        source.checks = replace(source.sheet, table=source.sheet.table[checks]), who[checks]
        source.keep_rows(~checks)
    return who[~checks]


def _refuse_overlap(sources: list[Columns], parts: list[Responses]) -> None:
    """A workbook often holds its raw data and a cleaned copy, which must not count twice."""
    if len(parts) == 1:
        return
    seen: dict[tuple[str, ...], str] = {}
    for source, part in zip(sources, parts, strict=True):
        trials = part.trials[["respondent", "setting", "item", "repetition"]]
        keys = set(trials.itertuples(index=False, name=None))
        for one in part.judgements:
            raters = one.table["rater"].unique() if "rater" in one.table else [""]
            keys |= {(one.respondent, one.task, rater) for rater in raters}
        for key in keys:
            if (other := seen.setdefault(key, source.sheet.name)) != source.sheet.name:
                raise InputError(
                    f"{source.sheet.place}: it has the same respondent and trials as the sheet {quoted(other)}. "
                    "Delete or hide one of them."
                )
