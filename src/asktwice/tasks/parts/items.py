"""A user's comprehension items, and the one rule for an item's text in a table of items or of trials."""

import logging
import re
from collections.abc import Sequence

import pandas as pd

from asktwice.data.checks import MARK, are_checks
from asktwice.data.names import bare_prompt, fingerprint, fold
from asktwice.data.options import OPTIONS, options_in
from asktwice.data.spreadsheet.check_rows import marked_checks
from asktwice.data.spreadsheet.columns import USUAL_NAMES, Columns
from asktwice.data.spreadsheet.headers import refuse_second_header
from asktwice.data.spreadsheet.reading import Table, only_sheet
from asktwice.data.spreadsheet.sheet import Sheet, header_key, listing, quoted, rows_named
from asktwice.data.spreadsheet.values import each, is_word, required, typed
from asktwice.tasks.parts.answer_keys import answer_keys, truth_of
from asktwice.tasks.parts.item_words import question_of
from asktwice.tasks.parts.materials import needed_column, refuse_repeats
from asktwice.tasks.parts.option_columns import option_columns, refuse_unshown_options

_HEADER = "item, prompt and answer"
# Items have no replies, so `answer` can only be the key, and `id` only the item's.
_NAMES = {
    "item": ("item", "test_item", "item_id", "id", *USUAL_NAMES["item"]),
    "prompt": ("prompt", "text", "item_text", "sentence"),
    "question": USUAL_NAMES["question"],
    "answer": ("answer", "correct_answer", "key", "target", "expected", *USUAL_NAMES["answer"], "correct"),
}
_EXPECTED = [name for names in _NAMES.values() for name in names]
# Under these names a column may as well hold numbers or labels, so it is the text only if it holds sentences.
_PASSAGES = ("passage", "story", "context", "premise", "sentence_text", "stimulus")
_PART_OF_THE_TEXT = re.compile("(?i)passage|story|context|premise|probe|region")

log = logging.getLogger(__name__)


def shown_prompts(source: Columns) -> pd.Series:
    """Each row's text as it was shown, or "" where the table has none.

    A question is joined to its passage, unless it repeats the passage or the passage has a question already.
    """
    text = source.take("prompt")
    if text is None and source.mapping.get("prompt") != "":
        text = _passage(source)
    whole = text is not None and bool(each(text, lambda cell: "?" in cell, bool).all())
    question = None if whole and not source.is_mapped("question") else source.take("question")
    if text is not None and question is not None:
        joined = [q if q.startswith(t) else f"{t} {q}".strip() for t, q in zip(text, question, strict=True)]
        return pd.Series(joined, text.index, object, text.name)
    if text is None and question is None:
        item = source.find("item")
        if item is not None and each(item, lambda cell: len(cell.split()) > 3, bool).all():
            return item
    found = question if text is None else text
    return pd.Series("", source.sheet.table.index, object) if found is None else found


def _passage(source: Columns) -> pd.Series | None:
    if not source.has("question"):
        return None
    columns = (source.sheet.column(name) for name in _PASSAGES)
    passage = next((column for column in columns if column is not None and _holds_sentences(column)), None)
    if passage is not None:
        source.used["passage"] = str(passage.name)
    return passage


def _holds_sentences(column: pd.Series) -> bool:
    """Whether most of a column's cells end as a sentence does, or have too many words for a label."""
    cells = [cell for cell in column.unique() if cell]
    are_sentences = [
        len(cell.split()) > 5 or bool(re.search(r"(?:\s.*[.!?؟।]|[。！？])\W?$", cell)) for cell in cells
    ]
    return sum(are_sentences) > len(cells) / 2


def item_columns(path: Table) -> Columns:
    """A table of items, with its columns by role."""
    return Columns(only_sheet(path, _EXPECTED), {}, {**USUAL_NAMES, **_NAMES})


def read_items(path: Table, quoted_in: str = "") -> pd.DataFrame:
    """Read a file with the columns `item`, `prompt` and `answer`.

    Returns those, then `fingerprint`, then `options` unless they are all yes and no, then the file's other columns,
    as numbers or booleans where every cell is one. Prompts lose any one-word instruction, since the setting adds it.
    A column whose {placeholder} is `quoted_in` some templates stays as it was typed. Any other text
    that the prompts leave out is named in the log.
    """
    source = item_columns(path)
    sheet = source.sheet
    refuse_second_header(sheet)
    item = needed_column(sheet, _NAMES["item"], _HEADER)
    needed_column(sheet, (*_NAMES["prompt"], *_NAMES["question"]), _HEADER)
    answer, prompt = _key(sheet), shown_prompts(source)
    _check_passages(source)
    taken = [
        item.name,
        answer.name,
        source.used.get("prompt", "" if "passage" in source.used else prompt.name),
    ]
    apart = option_columns(sheet, taken)
    unsent = _unsent_text(source, prompt, [*taken, OPTIONS, *(one.name for one in apart.values())], quoted_in)
    refuse_unshown_options(sheet, apart, answer, prompt, unsent)
    keys = answer_keys(sheet, answer, sheet.column(OPTIONS))
    if sheet.column(OPTIONS) is None and (inferred := keys[OPTIONS].iloc[0]):
        log.warning(
            f"{sheet.place}: every item's options are the answers under {quoted(str(answer.name))}: "
            f"{listing(options_in(inferred))}. For others, list each item's in a column `{OPTIONS}`, as in A|B|C."
        )
    items = pd.DataFrame(
        {
            "item": required(sheet, item, "item"),
            "prompt": required(sheet, each(prompt, bare_prompt), "prompt"),
            "answer": keys["answer"],
        }
    )
    refuse_repeats(sheet, item, each(item, fold), "item", "Give each item an id of its own.")
    wording = each(items["prompt"], lambda text: fingerprint(text, ""))
    refuse_repeats(
        sheet, prompt, wording, "prompt", f"{unsent}Keep one: repetitions are added when it is asked."
    )
    if unsent:
        log.warning(f"{sheet.place}: {unsent.strip()}")
    items["fingerprint"] = list(map(fingerprint, items["prompt"], items["answer"]))
    if keys[OPTIONS].any():
        items[OPTIONS] = keys[OPTIONS]
    items = items.astype(str)
    own = {"", OPTIONS, *(header_key(str(name)) for name in (*taken, *items))}
    for name in sheet.table.columns:
        if header_key(name) not in own and (column := sheet.column(name)) is not None:
            items[name] = column.astype(str) if f"{{{name}}}" in quoted_in else typed(column)
    return _with_checks(source, items).reset_index(drop=True)


def _key(sheet: Sheet) -> pd.Series:
    """The column of the answer key. `target` often holds the word under study, so it comes last unless it is yes/no."""
    target, names = sheet.column("target"), _NAMES["answer"]
    if target is not None and not all(map(truth_of, target)):
        names = (*(name for name in names if name != "target"), "target")
    return needed_column(sheet, names, _HEADER)


def _unsent_text(source: Columns, prompts: pd.Series, taken: Sequence[object], quoted_in: str) -> str:
    """A warning about columns of text that no respondent would see, or "".

    If the prompts are bare questions, any column of words may be the missing passage.
    """
    bare = not {"prompt", "passage"} & source.used.keys() and prompts.equals(each(prompts, question_of))
    names = [
        name
        for name, column in source.sheet.table.items()
        if name not in taken
        and f"{{{name}}}" not in quoted_in
        and (
            _holds_sentences(column)
            or ((bare or _PART_OF_THE_TEXT.search(str(name))) and each(column, is_word, bool).any())
        )
        and not _are_within(column, prompts)
    ]
    if not names:
        return ""
    return (
        f"The text under {listing(names)} is not part of what is asked, as in {quoted(prompts.iloc[0])}. To send it, "
        "put the whole passage under `prompt` and its question under `question`. "
    )


def _are_within(column: pd.Series, prompts: pd.Series) -> bool:
    return all(cell in prompt for cell, prompt in zip(column, prompts, strict=True))


def _check_passages(source: Columns) -> None:
    """Refuse an empty prompt, and warn of an empty passage. Merged cells in a spreadsheet cause both."""
    if "prompt" in source.used:
        required(source.sheet, source.need("prompt"), "prompt")
    elif "passage" in source.used and (empty := source.sheet.table[source.used["passage"]] == "").any():
        log.warning(
            f"{source.sheet.place}, {rows_named(empty.index[empty])}: the question is asked with no passage. If it "
            "shares the one above, repeat that in its row."
        )


def _with_checks(source: Columns, items: pd.DataFrame) -> pd.DataFrame:
    checks, headings = marked_checks(source, lambda name: f"mark them with yes in a column `{MARK}`")
    for note in source.notes:
        log.warning(note)
    if not (checks & ~are_checks(items)).any():
        return items
    log.warning(
        f"{source.sheet.place}: {checks.sum()} item(s) are attention checks, as marked under {listing(headings)}."
    )
    return items.assign(**{MARK: checks})
