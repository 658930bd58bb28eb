"""A run keeps the meaning that its items had when it began, though the rules for reading a table may have changed."""

import logging
from typing import Any

import pandas as pd

from asktwice.data.names import bare_prompt
from asktwice.data.options import OPTIONS
from asktwice.data.spreadsheet.reading import Table
from asktwice.data.spreadsheet.sheet import Sheet, header_key, quoted
from asktwice.data.spreadsheet.values import number
from asktwice.tasks.parts.answer_keys import truth_of
from asktwice.tasks.parts.items import item_columns, shown_prompts

StoredItems = list[dict[str, Any]]
_ROLES = ("item", "prompt", "answer")
_OPTIONS_AS_A_FACTOR = f"{OPTIONS} (yours)"

log = logging.getLogger(__name__)


def as_first_meant(settings: dict[str, Any]) -> dict[str, Any]:
    """Update a task's stored settings from the first release, and return any others unchanged.

    That release, whose tasks have no entry `settings`, asked only yes-or-no questions. A column `options` was then an
    ordinary factor, so it is renamed to keep it from being read as answer options.
    """
    if "items" not in settings or "settings" in settings:
        return settings
    items = [
        {_OPTIONS_AS_A_FACTOR if name == OPTIONS else name: cell for name, cell in item.items()}
        for item in settings["items"]
    ]
    return settings | {"items": items}


def items_as_begun(path: Table, stored: StoredItems) -> StoredItems | None:
    """The run's stored items if they were read from this same table, and otherwise None."""
    if not stored or "prompt" not in stored[0]:
        return None
    source = item_columns(path)
    if not _has_only_their_cells(source.sheet, pd.DataFrame(stored)):
        return None
    for item, today in zip(stored, map(bare_prompt, shown_prompts(source)), strict=True):
        if item["prompt"] != today:
            log.warning(
                f"{source.sheet.place}: the run goes on as it began, and so asks {quoted(item['prompt'])}, where a new "
                f"run would ask {quoted(today)}."
            )
            break
    return stored


def _has_only_their_cells(sheet: Sheet, items: pd.DataFrame) -> bool:
    """Whether the sheet holds exactly the stored items, allowing other headings for the id, text and answer."""
    known = {str(name): list(map(_comparable, column)) for name, column in items.items()}
    known.setdefault(OPTIONS, known.get(_OPTIONS_AS_A_FACTOR, []))
    found: set[str] = set()
    for name, column in sheet.table.items():
        cells = list(map(_comparable, column))
        roles = {role for role in _ROLES if cells == known[role]}
        if not (roles or cells == known.get(str(name)) or header_key(str(name)) in ("", "fingerprint")):
            return False
        found |= roles
    return found == set(_ROLES)


def _comparable(cell: Any) -> str:
    """A cell in a form that is equal for the text in the file and the number or boolean that was stored for it."""
    text = "" if pd.isna(cell) else bare_prompt(str(cell))
    value = number(text)
    return truth_of(text) or (text if value is None else f"{value:.12g}")
