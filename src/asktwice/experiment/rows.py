"""Validate the rows of one exported table, and undo what a spreadsheet may have done to their spelling."""

import json
import math
import re
from collections.abc import Iterator
from typing import Any

from asktwice.data.names import concept_key, fold
from asktwice.data.options import OPTIONS
from asktwice.data.spreadsheet.sheet import Sheet, header_key, listing, quoted
from asktwice.data.spreadsheet.values import TRUTH, number
from asktwice.errors import InputError
from asktwice.experiment import layout
from asktwice.tasks.parts.kinds import Answer
from asktwice.tasks.parts.reading import Trial
from asktwice.tasks.registry import BROWSERS, TASKS

Row = dict[str, Any]  # The columns of the format, and `place`.

_ALWAYS = ["asktwice_format", "study", "task", "sitting", "trials", "trial", "kind", "reply"]
_REFERENCE = re.compile(r"s(\d{8})t(\d{6})z-([0-9a-f]{8})")
_ROUNDED = re.compile(r"\d([.,]\d+)?E\+\d+", re.IGNORECASE)
_THOUSANDS = re.compile(r"[ ,.'](?=\d{3}\b)")  # Times are whole milliseconds.
_ORIGINAL = "Use the file as the experiment wrote it."
_ANOTHER = "an export with other columns starts here. Put it in a file of its own."


def rows_of(sheet: Sheet) -> Iterator[Row]:
    """Each row, with its numbers as numbers, `timed_out` as a bool and `details` as a dict."""
    found = {name: sheet.column(name) for name in layout.COLUMNS}
    if any(header_key(text).startswith(header_key("asktwice_format")) for text in sheet.asides):
        raise sheet.error(sheet.header_row, _ANOTHER)  # The export above it was taken for a title.
    needed = list(_ALWAYS)
    if (versions := found["asktwice_format"]) is not None:
        for line, version in versions.drop_duplicates().items():
            needed += layout.SINCE_2 if _version(f"{sheet.place}, row {line}", version) > 1 else []
    if missing := [name for name in needed if found[name] is None]:
        # The columns are not listed: without a header, they would be somebody's id and answers.
        raise InputError(f"{sheet.place}: the export has no column {missing[0]!r}. {_ORIGINAL}")
    columns = [[""] * len(sheet.table) if one is None else one.tolist() for one in found.values()]
    has_times = found["rt"] is not None and (found["rt"] != "").any()
    for line, *cells in zip(sheet.table.index, *columns, strict=True):
        row: Row = dict(zip(layout.COLUMNS, cells, strict=True))
        row["place"] = f"{sheet.place}, row {line}"
        lacks_time = has_times and not row["rt"]
        _check_sitting(row)
        if row["kind"] != layout.CONSENT:
            # The time comes last, so a row that lacks it was cut off. Its sitting is listed as unfinished.
            if lacks_time and (not row["reply"] or line == sheet.table.index[-1]):
                continue
            _check_trial(row)
        yield row


def trial_of(row: Row) -> Trial:
    """A row's trial, under the names that its task gives the fields."""
    fields = {field: row[name] for name, field in BROWSERS[row["task"]].columns.items()}
    return {"setting": row["setting"], OPTIONS: row[OPTIONS], **fields}


def _version(place: str, text: str) -> float:
    version = number(text)
    if version is not None and version > layout.FORMATS[-1]:
        raise InputError(
            f"{place}: the export has format {text}, and this asktwice reads up to {layout.FORMATS[-1]}. "
            "Upgrade asktwice."
        )
    if header_key(text) == header_key("asktwice_format"):
        raise InputError(f"{place}: {_ANOTHER}")
    if version is None or version not in layout.FORMATS:
        raise InputError(f"{place}: {quoted(text)} is not a version of the export format. {_ORIGINAL}")
    return version


def _wrong(row: Row, column: str, wanted: str, way_out: str = _ORIGINAL) -> InputError:
    found = quoted(str(row[column])) if row[column] != "" else "empty"
    return InputError(f"{row['place']}: `{column}` is {found}, but must be {wanted}. {way_out}")


def _whole(row: Row, column: str, least: int, most: int) -> int:
    value = number(row[column])
    if value is None or not least <= value <= most or value % 1:
        raise _wrong(row, column, f"a whole number from {least} to {most:,}")
    return int(value)


def _check_sitting(row: Row) -> None:
    for column in ("study", "task", "sitting", "setting", "kind"):
        row[column] = fold(row[column])
    if row["task"] not in BROWSERS:
        raise _wrong(row, "task", "one of " + ", ".join(BROWSERS))
    if not row["sitting"]:
        raise _wrong(row, "sitting", "the sitting's reference")
    row["sitting"] = _REFERENCE.sub(r"s\1T\2Z-\3", row["sitting"])  # As the last page showed it.
    if _ROUNDED.fullmatch(row["participant"]):
        raise InputError(f"{row['place']}: a spreadsheet has rounded the participant's id. {_ORIGINAL}")
    if (settings := BROWSERS[row["task"]].settings) and row["setting"] not in settings:
        raise _wrong(row, "setting", " or ".join(settings))
    row["trials"] = _whole(row, "trials", 1, 1_000_000)
    row["trial"] = _whole(row, "trial", 0, row["trials"])
    kinds = [layout.TRIAL] if row["trial"] else [layout.CONSENT]
    if row["trial"] and BROWSERS[row["task"]].checked:
        kinds.append(layout.CHECK)
    if row["kind"] not in kinds:
        raise _wrong(row, "kind", " or ".join(kinds))
    if (value := number(row["list"])) is not None and value % 1 == 0:
        row["list"] = str(int(value))
    row["rt"] = math.nan if (rt := number(_THOUSANDS.sub("", row["rt"]))) is None else rt
    _check_time_limit(row)
    try:
        details = json.loads(row["details"] or "{}")
    except (ValueError, RecursionError):
        details = None
    if not isinstance(details, dict) or any(isinstance(one, dict | list) for one in details.values()):
        raise _wrong(row, "details", "empty, or a JSON object of plain values")
    row["details"] = details


def _check_time_limit(row: Row) -> None:
    limit = number(row[layout.TIME_LIMIT]) if row[layout.TIME_LIMIT] else None
    if row[layout.TIME_LIMIT] and not (limit and limit > 0):
        raise _wrong(row, layout.TIME_LIMIT, "empty, or a number of seconds")
    late = number(row[layout.LATE] or "0", TRUTH)
    if late not in ((0, 1) if limit else (0,)):
        raise _wrong(row, layout.LATE, f"empty, or 1 in a sitting with a `{layout.TIME_LIMIT}`")
    row[layout.TIME_LIMIT], row[layout.LATE] = limit, bool(late)


def _check_trial(row: Row) -> None:
    task, browser = TASKS[row["task"]], BROWSERS[row["task"]]
    for column in browser.columns:
        if not row[column]:
            raise _wrong(row, column, f"filled in for the {task.name} task")
    shown = [concept_key(row[column]) for column in browser.concept_columns]
    if len(set(shown)) < len(shown):
        raise InputError(f"{row['place']}: one concept stands twice in this trial. {_ORIGINAL}")
    answer = task.answer(trial_of(row))
    if answer.key:
        if len(set(answer.options) - {""}) < max(2, len(answer.options)):
            raise _wrong(row, OPTIONS, "empty, or different answers as in A|B|C")
        row["answer"] = _one_of(row, "answer", answer, _ORIGINAL)
    if row["reply"] and not browser.typed:
        row["reply"] = _one_of(row, "reply", answer, "Correct it or leave the cell empty.")


def _one_of(row: Row, column: str, answer: Answer, way_out: str) -> str:
    if (response := answer.picked(row[column])) is None:
        raise _wrong(row, column, f"one of {listing(answer.options)}", way_out)
    return response
