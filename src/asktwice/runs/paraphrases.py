"""A user's table of paraphrases, and which task each of its templates rewords."""

import logging
from collections.abc import Mapping
from itertools import combinations
from typing import NamedTuple

from asktwice.data.conditions import PARAPHRASE
from asktwice.data.names import fold, tidy_label
from asktwice.data.placeholders import Placeholders
from asktwice.data.spreadsheet.headers import refuse_second_header
from asktwice.data.spreadsheet.reading import Table, only_sheet
from asktwice.data.spreadsheet.sheet import quoted
from asktwice.data.spreadsheet.values import required
from asktwice.errors import InputError, option
from asktwice.tasks.parts.materials import needed_column
from asktwice.tasks.registry import TASKS

log = logging.getLogger(__name__)
_COLUMNS = (PARAPHRASE, "template")


class Paraphrase(NamedTuple):
    """One row of the table."""

    place: str
    name: str
    template: str


def read_paraphrases(path: Table) -> list[Paraphrase]:
    """Read a table with the columns `paraphrase` and `template`. Names that differ only in case are one name."""
    sheet = only_sheet(path, _COLUMNS)
    refuse_second_header(sheet)
    names, templates = (
        required(sheet, needed_column(sheet, (name,), " and ".join(_COLUMNS)), name) for name in _COLUMNS
    )
    found, spellings = [], dict[str, str]()
    for row, name, template in zip(names.index, map(tidy_label, names), templates, strict=True):
        if set(name) & set("()"):
            raise sheet.error(
                row, f"the name {quoted(name)} has brackets, which reports put around it. Remove them."
            )
        name = spellings.setdefault(fold(name), name)
        found.append(Paraphrase(f"{sheet.place}, row {row}", name, template.replace("\r\n", "\n")))
    return found


def by_task(paraphrases: list[Paraphrase], tasks: Mapping[str, Placeholders]) -> dict[str, dict[str, str]]:
    """For each task, its templates by name. A template goes to every task whose placeholders it uses."""
    found: dict[str, dict[str, str]] = {task: {} for task in tasks}
    for place, name, template in paraphrases:
        faults = {task: rule.fault(template) for task, rule in tasks.items()}
        if all(faults.values()):
            raise InputError(
                " ".join([f"{place}:", *(f"For {task}, the template {why}" for task, why in faults.items())])
            )
        for own in (found[task] for task, why in faults.items() if not why):
            if name in own or template in own.values():
                what = f"name {quoted(name)}" if name in own else "template"
                raise InputError(f"{place}: an earlier row has the same {what}. Keep one, or change it.")
            own[name] = template
        if "{answer}" in template:
            log.warning("%s: the template shows the model the answer key.", place)
    for task, own in found.items():
        if not own:
            raise InputError(
                f"No template in {option('paraphrases')} has the placeholders of {task}. Add its wordings under the "
                "same names, or ask it with another command."
            )
    of_concepts = [set(own) for task, own in found.items() if "concepts" in TASKS[task].takes]
    if len(of_concepts) > 1 and not any(one & other for one, other in combinations(of_concepts, 2)):
        log.warning(
            "No two tasks have a wording of the same name, so a report will not measure their coherence."
        )
    return found
