"""Which column of a user's table plays which role, by its usual names or by the user's mapping."""

import re
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field, replace

import numpy as np
import pandas as pd

from asktwice.data.spreadsheet.sheet import Sheet, header_key, listing, quoted
from asktwice.errors import InputError, option

PERSON_NAMES = (
    "participant", "participant_id", "subject", "subject_id", "subj", "person", "prolific_pid",
    "prolific_id", "pid", "puid", "worker", "worker_id", "annotator",
)  # fmt: skip
MODEL_NAMES = ("model", "model_name", "model_id", "llm")

# Each role's usual names. Where a table has several, the earliest is taken.
Roles = Mapping[str, tuple[str, ...]]
Scale = tuple[float, float]  # The ratings for the least and the most similar pair.

CONDITION, IGNORE, KEEP = "condition", "ignore", "keep"
LIST_ROLES = (CONDITION, IGNORE, KEEP)  # Each takes several names, with commas between them.

USUAL_NAMES: Roles = {
    "respondent": ("respondent", "respondent_id", *PERSON_NAMES, "rater", "rater_id", "unit"),
    "model": MODEL_NAMES,
    "agent": ("agent", "agent_type", "respondent_type"),
    "group": (),  # A column of that name is as often a counterbalancing list, so it must be asked for.
    "setting": ("setting", "condition", "version"),
    CONDITION: (),  # Without a mapping, the cells show which columns are conditions.
    IGNORE: (),  # Columns, and rows of a matrix, that are no data.
    KEEP: (),  # Those that are data, though they do not look it.
    "rt": ("rt", "rt_ms", "response_time", "reaction_time"),
    "item": ("item", "test_item", "item_id", "item_number", "question_id", "stimulus_id", "sentence_id"),
    "prompt": ("prompt", "item_text", "sentence", "sentence_text", "stimulus", "text"),
    "question": ("question", "question_text", "sentence_question_full"),
    "repetition": ("repetition", "rep", "repeat", "attempt", "run"),
    "trial": ("trial", "trial_index", "trial_number"),
    "answer": ("correct_answer", "answer_key", "correct_response", "corr_ans", "key", "target", "target_answer",
               "expected", "expected_answer", "gold", "ground_truth", "answer"),
    "reply": ("reply", "raw_reply", "raw_response", "completion", "output", "model_output"),
    "response": ("response", "model_response", "model_answer", "response_text", "response_clean"),
    "accuracy": ("accuracy", "is_correct", "correct", "acc", "accurate"),
    "lenient": ("lenient", "lenient_accuracy"),
    "attention_check": ("attention_check", "is_attention_check"),
    "anchor": ("anchor", "head", "reference", "cue", "target", "center", "centre"),
    "option1": ("option1", "option_a", "left", "choice1", "choice_a", "concept1", "word1"),
    "option2": ("option2", "option_b", "right", "choice2", "choice_b", "concept2", "word2"),
    "options": ("options",),
    "choice": ("choice", "winner", "chosen", "selected", "answer"),
    "loser": ("loser",),
    "concept1": ("concept1", "concept_a", "word1", "word_a", "item1", "item_a", "stimulus1", "left"),
    "concept2": ("concept2", "concept_b", "word2", "word_b", "item2", "item_b", "stimulus2", "right"),
    "rating": ("rating", "similarity", "similarity_rating", "sim", "score"),
    "concept": ("concept", "concepts", "word", "name", "item", "object", "label", "exemplar"),
    "category": ("category", "domain"),
    "feature": ("feature", "property"),
    "value": ("value", "has_feature", "yes/no", "verified", "count", "frequency"),
}  # fmt: skip
ALL_NAMES = tuple(name for names in USUAL_NAMES.values() for name in names)

_TEXT_ROLES = {"item", "prompt"}  # One column may be both.
_NO_CLAIM = (KEEP, "attention_check")  # A column that is named for one of these keeps any other role.


def column_mapping(entries: list[str]) -> dict[str, str]:
    """Read entries of the form ROLE=COLUMN."""
    if wrong := [entry for entry in entries if "=" not in entry]:
        raise InputError(f"{wrong[0]!r} is not a column mapping. Write ROLE=COLUMN, such as item=sentence.")
    mapping: dict[str, str] = {}
    for entry in entries:
        role, _, name = map(str.strip, entry.partition("="))
        _add(mapping, role, name)
    return mapping


def checked_mapping(columns: Mapping[str, str] | None, usual: Roles = USUAL_NAMES) -> dict[str, str]:
    """The user's mapping with its roles in their own spelling. `participant` is a role as well."""
    roles = {header_key(role): role for role in (*usual, "participant")}
    for role, names in usual.items():
        for name in names:
            roles.setdefault(header_key(name), "participant" if name in PERSON_NAMES else role)
    mapping: dict[str, str] = {}
    for given, name in (columns or {}).items():
        if header_key(given) not in roles:
            raise InputError(
                f"{option('columns', {given: name})}: {given!r} is not a role. Write "
                f"{option('columns', {'ROLE': 'NAME'})}, where NAME is the column in your table and ROLE is one "
                f"of {', '.join(['participant', *usual])}."
            )
        _add(mapping, roles[header_key(given)], name.strip())
    return mapping


def _add(mapping: dict[str, str], role: str, name: str) -> None:
    if mapping.setdefault(role, name) == name:
        return
    if header_key(role) not in LIST_ROLES:
        raise InputError(f"{option('columns')} names two columns for the {role}. Keep one.")
    mapping[role] += f",{name}"


def names_in(entry: str) -> list[str]:
    """The names that a mapping gives for one of the LIST_ROLES."""
    return list(dict.fromkeys(filter(None, map(str.strip, entry.split(",")))))


def name_key(name: str) -> str:
    """A normalised name, for matching a name in the user's mapping with a column or row."""
    return header_key(name) or name


@dataclass(eq=False)
class Columns:
    """A sheet being read: which column plays each role, such as "item" or "reply", and the notes for the report."""

    sheet: Sheet
    mapping: Mapping[str, str]
    usual: Roles = field(default_factory=lambda: USUAL_NAMES)
    scale: Scale | None = None  # Of its ratings, if the user gave one.
    stem: str = ""  # The name of its file, without the ending.
    notes: list[str] = field(default_factory=list)
    used: dict[str, str] = field(default_factory=dict)  # role -> column, for each role taken
    is_matrix: bool = False
    ignored: list[str] = field(default_factory=list)  # The columns that the user had taken out of the sheet.
    carried: list[str] = field(default_factory=list)  # The columns without a role that the trials keep.
    numbers: list[str] = field(default_factory=list)  # The columns that are the cells of that matrix.
    # The options, and the names listed under LIST_ROLES, that had an effect. The rest get a note.
    followed: set[str] = field(default_factory=set)
    # The keys of columns that are not what their names suggest.
    set_aside: set[str] = field(default_factory=set)
    # The rows taken out as attention checks, and who gave them.
    checks: tuple[Sheet, pd.DataFrame] | None = None

    def find(self, role: str) -> pd.Series | None:
        """The column that plays a role: the mapped one if this sheet has it, else one of a usual name."""
        if self.mapping.get(role) == "":
            return None
        if self.is_mapped(role):
            return self.sheet.column(self.mapping[role])
        spoken_for = self.set_aside | {
            header_key(name)
            for other, entry in self.mapping.items()
            if {role, other} != _TEXT_ROLES and other not in _NO_CLAIM
            for name in (names_in(entry) if other in LIST_ROLES else [entry])
        }
        names = (name for name in self.usual.get(role, ()) if header_key(name) not in spoken_for)
        return next((column for name in names if (column := self.sheet.column(name)) is not None), None)

    def take(self, role: str) -> pd.Series | None:
        """As `find`, and record the choice. A mapping that this sheet cannot follow is noted."""
        column = self.find(role)
        if column is not None:
            self.used[role] = str(column.name)
        if self.mapping.get(role) and not self.is_mapped(role):
            instead = "" if column is None else f"; {quoted(str(column.name))} was used"
            self.note(f"it has no column {quoted(self.mapping[role])} for the {role}{instead}.")
        return column

    def need(self, role: str) -> pd.Series:
        """As `take`, for a role that must be there."""
        column = self.take(role)
        if column is None:
            raise self.lacks(role)
        return column

    def has(self, *roles: str) -> bool:
        """Whether every one of these roles has a column."""
        return all(self.find(role) is not None for role in roles)

    def has_any(self, *roles: str) -> bool:
        """Whether one of these roles has a column."""
        return any(map(self.has, roles))

    def first_of(self, *roles: str) -> str:
        """The first of these roles that has a column, or else the first, so that `need` asks for that one."""
        return next(filter(self.has, roles), roles[0])

    def has_raw_replies(self, *read_roles: str) -> bool:
        """Whether to score the column of raw replies: if the user named it, or if none of `read_roles` has a column."""
        return self.has("reply") and (self.is_mapped("reply") or not self.has_any(*read_roles))

    def is_mapped(self, role: str) -> bool:
        """Whether the user named a column for this role, and this sheet has it."""
        return bool(self.mapping.get(role)) and self.sheet.column(self.mapping[role]) is not None

    def lister(self, role: str) -> Callable[[str], bool]:
        """A function that says whether the user listed a name under `role`. Each match is recorded in `followed`."""
        keys = set(map(name_key, names_in(self.mapping.get(role, ""))))

        def is_listed(name: str) -> bool:
            if found := bool(keys) and name_key(name) in keys:
                self.followed.add(name_key(name))
            return found

        return is_listed

    def keep_rows(self, kept: pd.Series | np.ndarray) -> None:
        """Go on with only these rows."""
        if not kept.all():
            self.sheet = replace(self.sheet, table=self.sheet.table[kept])

    def advice(self, entries: Mapping[str, str | Iterable[str]]) -> str:
        """The `--column` option to suggest for these roles. It keeps names already listed, and needs no quoting."""
        mapping = {}
        for role, given in entries.items():
            earlier = names_in(self.mapping.get(role, "")) if role in LIST_ROLES else []
            names = {
                name_key(name): name for name in (*earlier, *([given] if isinstance(given, str) else given))
            }
            mapping[role] = ",".join(
                re.sub(r"\W+", "_", name) if header_key(name) else name for name in names.values()
            )
        return option("columns", mapping)

    def lacks(self, role: str) -> InputError:
        """The error for a role without a column."""
        named = self.mapping.get(role)
        asked = f", though {option('columns')} names {quoted(named)}" if named else ""
        return InputError(
            f"{self.sheet.describe()}, and none is the {role}{asked}. Call it one of "
            f"{listing(self.usual[role][:4])}, or name it with {option('columns', {role: 'NAME'})}."
        )

    def note(self, text: str, where: str = "") -> None:
        """Keep a sentence about this sheet, or about the rows in `where`, for the report."""
        self.notes.append(f"{self.sheet.place}{', ' if where else ''}{where}: {text}")
