"""A table with a row for each participant, such as Prolific's demographics: who is excluded, and what is known of them.

Only the columns that are asked for leave this module, and ids leave it as pseudonyms.
"""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import partial

import pandas as pd

from asktwice.data.conditions import RESERVED, levels_of, under_conditions
from asktwice.data.names import PSEUDONYM, fold, pseudonym, tidy_label
from asktwice.data.options import PAIRS
from asktwice.data.responses import PEOPLE
from asktwice.data.spreadsheet.columns import PERSON_NAMES
from asktwice.data.spreadsheet.headers import refuse_second_header
from asktwice.data.spreadsheet.reading import Table, only_sheet
from asktwice.data.spreadsheet.sheet import Sheet, quoted
from asktwice.data.spreadsheet.values import MARKS, each, first_row, is_missing, number, required
from asktwice.errors import InputError, option
from asktwice.tasks.layouts.private_columns import identifies
from asktwice.tasks.parts.materials import first_column, needed_column

EVERY_TASK = "all"  # The `task` of an exclusion that this table asks for.
AGE, GENDER, SEX = "age", "gender", "sex"
_IDS = (*PERSON_NAMES, "respondent", "pseudonym", "id")
_EXCLUDE = ("exclude", "excluded", "exclusion", "exclusion_reason")
_REVOKED = "CONSENT_REVOKED"
_WITHHELD = {_REVOKED, "DATA_EXPIRED", "N/A"}  # Prolific's.
_KEPT = (*(no for _, no in PAIRS), "include", "included", "keep", "ok", "not excluded")
_ID_LIKE = r"\b[0-9a-f]{24}\b|\S+@\S+\.\w+|\b\d{1,3}(?:\.\d{1,3}){3}\b"
_NOT_GIVEN = "not given"


@dataclass(frozen=True, eq=False)
class People:
    """The table of participants. `reasons` for exclusion, `factors` and `demographics` are indexed by pseudonym."""

    place: str = ""
    headings: Sequence[str] = ()
    reasons: pd.Series = field(default_factory=pd.Series)
    revoked: frozenset[str] = frozenset()  # Those who withdrew their consent on Prolific.
    factors: pd.DataFrame = field(default_factory=pd.DataFrame)
    demographics: pd.DataFrame = field(default_factory=pd.DataFrame)
    # Everyone who was found in the data, as recorded by `excluded`.
    met: set[str] = field(default_factory=set)

    def excluded(self, who: pd.DataFrame) -> pd.Series:
        """Whether each row is that of an excluded person."""
        people = who["agent"] == PEOPLE
        self.met.update(who["respondent"][people].unique())
        return people & who["respondent"].isin(self.reasons.index)

    def grouped(self, who: pd.DataFrame) -> pd.DataFrame:
        """The rows with each person's `group` named after their levels of the factors."""
        levels = self.factors.reindex(who["respondent"]).set_axis(who.index).fillna(_NOT_GIVEN)
        levels = levels.assign(group=who["group"])
        return who.assign(group=under_conditions(levels, list(self.factors.columns))["group"])

    def joined(self, trials: pd.DataFrame) -> pd.DataFrame:
        """The trials with a column for each factor."""
        levels = self.factors.reindex(trials["respondent"]).set_axis(trials.index)
        return trials.assign(
            **{name: levels[name].fillna(trials.get(name, levels[name])) for name in levels.columns}
        )

    def exclusions(self, earlier: pd.DataFrame) -> pd.DataFrame:
        """Add this table's exclusions to the `earlier` ones. A person whom it excludes gets just one row."""
        reasons = self.reasons[self.reasons.index.isin(list(self.met))]
        if reasons.empty:
            return earlier
        own = pd.DataFrame({"respondent": reasons.index, "task": EVERY_TASK, "reason": reasons.to_numpy()})
        return pd.concat(
            [own, earlier[~earlier["respondent"].isin(reasons.index)] if len(earlier) else None],
            ignore_index=True,
        )

    def notes(self) -> Iterator[str]:
        """Notes on mismatches between this table and the data. Raises `InputError` if they share no participant."""
        known = set(self.factors.index)
        if not known & self.met:
            raise InputError(
                f"{self.place}: none of its {len(known):,} ids is that of one of the inputs' {len(self.met):,} "
                "participants. Give the ids that they took part under in a column `participant`."
            )
        if lacking := len(self.met - known):
            yield f"The table of people has no row for {lacking:,} of {len(self.met):,} participants, who are included."
        if unused := known - self.met:
            marked = len(unused.intersection(self.reasons.index))
            yield (
                f"The inputs have no data for {len(unused):,} of the {len(known):,} ids in the table of people"
                + (
                    f". It excludes {marked:,} of those, which had no effect: check their spelling."
                    if marked
                    else "."
                )
            )
        included = sorted(self.met.difference(self.reasons.index))
        if not any(map(_is_about_exclusion, self.headings)):
            yield "The table of people has no column `exclude`, so it excludes nobody."
        if revoked := len(self.revoked.intersection(included)):
            yield (
                f"The table of people has {_REVOKED} for {revoked:,} of the participants, and does not exclude them. "
                "To leave them out, give a reason under `exclude`."
            )
        for name, count in self.factors.reindex(included).isna().sum().loc[lambda n: n > 0].items():
            yield (
                f"The table of people has no {name} for {count:,} of the participants. They are left out of the tests "
                f"of factors, and in Study 2 they are the group {name}={_NOT_GIVEN}."
            )


def people_and_factors(path: Table | None, factors: str | Sequence[str]) -> tuple[People, list[str]]:
    """Call `read_people` with a report's arguments. `path` may be None, and `factors` a comma-separated string."""
    names = [
        name.strip() for name in (factors.split(",") if isinstance(factors, str) else factors) if name.strip()
    ]
    return (People(), names) if path is None else read_people(path, names)


def read_people(path: Table, factors: Sequence[str]) -> tuple[People, list[str]]:
    """Read the table of participants. Also returns those `factors` that it lacks, which must come from elsewhere."""
    sheet = only_sheet(path, (*_IDS, *_EXCLUDE, AGE, GENDER, SEX))
    refuse_second_header(sheet)
    written = required(
        sheet, needed_column(sheet, _IDS, "participant, and any of exclude, age and gender"), "id"
    )
    names = each(written, lambda cell: cell if PSEUDONYM.fullmatch(cell) else pseudonym(tidy_label(cell)))
    named = {name: column for name in factors if (column := sheet.column(name)) is not None}
    for name, column in named.items():
        if column.name == written.name or identifies(column, written, written):
            raise InputError(
                f"{option('factors')}: {name!r} of {sheet.place} could identify people. Group its values."
            )
    chosen = {
        f"participant_{one.name}" if fold(str(one.name)) in RESERVED else str(one.name): one
        for one in named.values()
    }
    hidden = _hiding(written)
    known = {
        name: each(column, hidden)
        for name in (AGE, GENDER, SEX)
        if (column := sheet.column(name)) is not None
    }
    people = People(
        sheet.place,
        [name for name in sheet.table.columns if name != written.name],
        _reasons(sheet, hidden, names),
        frozenset(names[sheet.table.isin([_REVOKED]).any(axis=1)]),
        _by_person(sheet, chosen, names),
        _by_person(sheet, known, names),
    )
    return people, [name for name in factors if name not in named]


def _hiding(ids: pd.Series) -> Callable[[str], str]:
    """A function that replaces ids and addresses in a text by "[id]". Short ids such as 12 or A are left alone."""
    telling = sorted({one for one in ids if len(one) > (5 if one.isdecimal() else 2)}, key=len, reverse=True)
    private = re.compile(
        "|".join([*(rf"(?<!\w){re.escape(one)}(?!\w)" for one in telling), _ID_LIKE]), re.IGNORECASE
    )
    return partial(private.sub, "[id]")


def _is_about_exclusion(heading: str) -> bool:
    return "exclu" in fold(heading)


def _reasons(sheet: Sheet, hidden: Callable[[str], str], names: pd.Series) -> pd.Series:
    """Each excluded person's reason. A blank, "no" or 0 excludes nobody, and a bare "yes" is "no reason given"."""
    column = first_column(sheet, (*_EXCLUDE, *filter(_is_about_exclusion, sheet.table.columns)))
    if column is None:
        return pd.Series(dtype=str)

    def reason(cell: str) -> str:
        mark = number(cell, dict.fromkeys(_KEPT, 0.0) | MARKS)
        return hidden(cell) if mark is None else "no reason given" if mark > 0 else ""

    return levels_of(each(column, reason)).groupby(names).first().dropna()


def _by_person(sheet: Sheet, columns: dict[str, pd.Series], names: pd.Series) -> pd.DataFrame:
    """A row for each person. One who has several rows must have the same values in all."""
    table = pd.DataFrame(index=pd.Index(names.unique()))
    for heading, column in columns.items():
        levels = levels_of(
            column.mask(each(column, lambda cell: is_missing(cell) or cell in _WITHHELD, bool), "")
        )
        if row := first_row(levels.notna() & (levels != levels.groupby(names).transform("first"))):
            earlier = first_row((names == names[row]) & levels.notna())
            raise sheet.error(
                row, f"row {earlier} has the same id and another {quoted(str(column.name))}. Keep one."
            )
        table[heading] = levels.groupby(names).first()
    return table
