"""The authors' trials of seven LLMs and their own people. The layout is known only second-hand."""

from collections.abc import Callable, Mapping
from os import PathLike

import pandas as pd

from asktwice.compendium.osf.joining import with_shared_items
from asktwice.data.checks import are_checks, without_checks
from asktwice.data.names import bare_prompt, fingerprint
from asktwice.data.responses import MODEL, ONE_WORD, OPEN, PEOPLE, TRIAL_COLUMNS, Responses
from asktwice.data.spreadsheet.columns import ALL_NAMES, Columns, checked_mapping
from asktwice.data.spreadsheet.labels import label_key, labels
from asktwice.data.spreadsheet.reading import read_sheets
from asktwice.data.spreadsheet.sheet import header_key, quoted, rows_named
from asktwice.data.spreadsheet.values import TRUTH, each, first_row, number
from asktwice.errors import InputError
from asktwice.papers.dentella.readers import DENTELLA_PEOPLE
from asktwice.tasks.layouts.trial_scores import scores, zero_or_one
from asktwice.tasks.layouts.trials import number_repetitions, shown_prompts

# What a name holds, without case or punctuation. The first match counts.
_MODELS = {
    "bard": "Bard", "gpt35": "ChatGPT-3.5", "gpt3": "ChatGPT-3.5", "gpt4": "ChatGPT-4", "falcon": "Falcon",
    "gemini": "Gemini", "llama": "Llama2", "mixtral": "Mixtral", "mistral": "Mixtral",
}  # fmt: skip
_SETTINGS = {"1word": ONE_WORD, "oneword": ONE_WORD, "singleword": ONE_WORD, "open": OPEN}
_WAY_OUT = "Say which column is which with a mapping such as models.accuracy=NAME or people.item=NAME."

_Path = str | PathLike[str]


def read_authors(workbook: _Path, people_csv: _Path, columns: Mapping[str, str] | None = None) -> Responses:
    """The seven models' and the people's trials, by the authors' own coding, without attention checks.

    `columns` maps a role to a column for both files, or for one as "models.ROLE" or "people.ROLE".
    """
    notes: list[str] = []
    models = _read_sheets(workbook, _mapping(columns, "models"), _model_trials, notes)
    people = _read_sheets(people_csv, _mapping(columns, "people"), _people_trials, notes)
    if lacking := sorted(set(_MODELS.values()) - set(models["respondent"])):
        notes.append(f"{workbook}: it has no trials of {', '.join(lacking)}.")
    models, _ = without_checks(models, models["check"])
    people, exclusions = without_checks(people, people["check"])
    if people.empty:
        raise InputError(f"{people_csv}: everybody failed an attention check. {_WAY_OUT}")
    trials = with_shared_items(models, people, f"{workbook} and {people_csv}", notes)
    twice = trials.duplicated(["respondent", "setting", "item", "repetition"])
    if twice.any():
        trial = trials[twice].iloc[0]
        raise InputError(
            f"{trial['place']}, row {trial['row']}: the same trial is also in an earlier row or sheet. "
            "In a copy of the file, delete or hide one of them."
        )
    # The authors count by question, and two items can share a question, so their numbers run to 6.
    trials["repetition"] = trials.groupby(["respondent", "setting", "item"])["repetition"].rank().astype(int)
    texts = {name: str for name in TRIAL_COLUMNS if trials[name].dtype == object}
    return Responses(trials[TRIAL_COLUMNS].astype(texts), exclusions=exclusions, notes=tuple(notes))


def _mapping(columns: Mapping[str, str] | None, file: str) -> dict[str, str]:
    given = dict(columns or {})
    both = {role: name for role, name in given.items() if not role.startswith(("models.", "people."))}
    own = {role.removeprefix(f"{file}."): name for role, name in given.items() if role.startswith(f"{file}.")}
    return checked_mapping(both) | checked_mapping(own)


class _Mismatch(InputError):
    """A sheet lacks something that trials need. It may be a key or a summary."""


def _read_sheets(
    path: _Path, mapping: dict[str, str], read: Callable[[Columns], pd.DataFrame], notes: list[str]
) -> pd.DataFrame:
    parts, mismatches = [], []
    for sheet in read_sheets(path, [*ALL_NAMES, *mapping.values()]):
        source = Columns(sheet, mapping)
        try:
            parts.append(read(source).reset_index().assign(place=sheet.place))
            notes += [*sheet.notes, *source.notes]
        except _Mismatch as lack:
            worksheet = f" (sheet {sheet.name!r})" if sheet.name and sheet.name not in sheet.place else ""
            mismatches.append(f"{sheet.describe()}{worksheet}, and no {lack}.")
    if not parts:
        raise InputError("\n".join([f"{path} is not laid out as expected.", *mismatches, _WAY_OUT]))
    notes += [f"{mismatch} It was left out." for mismatch in mismatches]
    return pd.concat(parts, ignore_index=True)


def _model_trials(source: Columns) -> pd.DataFrame:
    trials = _items(source)
    if not source.has("accuracy"):
        raise _Mismatch("accuracy")
    role = "model" if source.has("model") and not source.is_mapped("respondent") else "respondent"
    written = source.take(role)
    names = _recognised(source, _MODELS, "model", [] if written is None else [written], written)
    trials = trials.assign(respondent=names, agent=MODEL, group=names, setting=_setting(source, None))
    return _finished(source, trials.join(_authors_coding(source)))


def _people_trials(source: Columns) -> pd.DataFrame:
    trials = _items(source)
    ids = source.take("participant" if source.is_mapped("participant") else "respondent")
    if ids is None:
        raise _Mismatch("participant")
    can_be_scored = source.has("answer") and source.has_any("reply", "response")
    if not (source.has("accuracy") or can_be_scored):
        raise _Mismatch("accuracy, nor a response with its correct answer")
    numbers = pd.factorize(labels(source, ids, "participant", private=True))[0] + 1
    trials = trials.assign(respondent=[f"p{n:03}" for n in numbers], agent=PEOPLE, group=DENTELLA_PEOPLE)
    trials["setting"] = _setting(source, ids)
    if source.has("accuracy"):
        return _finished(source, trials.join(_authors_coding(source)))
    source.note(
        "it has no accuracy, so the replies were coded by this project's rule and not by the authors'."
    )
    return _finished(source, trials.join(scores(source, trials)))


def _items(source: Columns) -> pd.DataFrame:
    """The columns that identify each row's item: its `id`, and its `prompt`, which may lack the question."""
    sheet = source.sheet
    ids, prompts = source.take("item"), each(shown_prompts(source), bare_prompt)
    if ids is None and source.mapping.get("item") != "":
        ids = sheet.column("trial_id")
    if sheet.table.empty or (ids is None and (prompts == "").all()):
        raise _Mismatch("rows" if sheet.table.empty else "item")
    items = pd.DataFrame({"id": "" if ids is None else each(ids, label_key), "prompt": prompts}, dtype=object)
    items["wording"] = each(items["prompt"], lambda text: text and fingerprint(text, ""))
    items["item"] = items["wording"] if _asks(items) else items["wording"] + "|" + items["id"]
    if row := first_row((items["id"] == "") & (items["prompt"] == "")):
        raise sheet.error(row, "the item is empty. In a copy of the file, fill it in or delete the row.")
    return items


def _asks(items: pd.DataFrame) -> bool:
    return bool(each(items["prompt"], lambda text: "?" in text, bool).all())


def _setting(source: Columns, participants: pd.Series | None) -> pd.Series:
    """Each row's setting. It is sought in the column that the user named or one with a usual name, then in the
    participants' ids, and last in the sheet's name.
    """
    named = source.is_mapped("setting") or source.sheet.column("setting") is not None
    sure = source.take("setting") if named else None
    usual = (sure, source.sheet.column("version"), source.sheet.column("condition"), participants)
    return _recognised(source, _SETTINGS, "setting", [one for one in usual if one is not None], sure)


def _recognised(
    source: Columns, names: dict[str, str], what: str, candidates: list[pd.Series], sure: pd.Series | None
) -> pd.Series:
    """Translate the first of `candidates` whose every cell contains a key of `names`.

    A candidate with an unknown value is passed over. In `sure`, the column that is known to hold `what`, such a
    value is an error.
    """

    def name_in(text: str) -> str:
        return next((name for part, name in names.items() if part in header_key(text)), "")

    for column in candidates:
        found = each(column, name_in)
        row = first_row(found == "")
        if row is None:
            return found
        if column is sure:
            raise source.sheet.error(
                row,
                f"the {what} {quoted(column[row])} is none of {', '.join(dict.fromkeys(names.values()))}. "
                f"In a copy of the file, rename it. Or: {_WAY_OUT}",
            )
    if name := name_in(source.sheet.name):
        return pd.Series(name, source.sheet.table.index, object)
    raise _Mismatch(what)


def _authors_coding(source: Columns) -> pd.DataFrame:
    """Take the authors' accuracy unchanged. Replies are not read again, so stability is derived from accuracy."""
    accuracy = zero_or_one(source, source.need("accuracy"))
    reply = source.take("reply" if source.has("reply") else "response")
    coding = pd.DataFrame({"accuracy": accuracy, "lenient": accuracy})
    response = each(accuracy.isna(), lambda blank: "empty" if blank else "")
    return coding.assign(reply="" if reply is None else reply, answer="", response=response)


def _finished(source: Columns, trials: pd.DataFrame) -> pd.DataFrame:
    """The trials with their repetitions numbered, and the attention checks marked in `check`."""
    about_the_door = each(trials["prompt"], lambda text: text.lower().startswith("the door is "), bool)
    checks = are_checks(trials) | about_the_door
    if not checks.any() and (column := source.take("attention_check")) is not None:
        checks = each(column, lambda cell: number(cell, TRUTH) == 1 or "attention" in cell.lower(), bool)
    if checks.all():
        raise _Mismatch("trial that is not an attention check")
    if checks.any():
        failed = without_checks(trials, checks)[1]
        source.note(
            f"{checks.sum():,} attention-check rows were left out, with the {len(failed)} people who failed one."
        )
    if (blank := trials["accuracy"].isna() & ~checks).any():
        source.note("trials without an accuracy are left out of every rate.", rows_named(trials.index[blank]))
    return trials.assign(check=checks, repetition=number_repetitions(source, trials[~checks]))
