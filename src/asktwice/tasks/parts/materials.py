"""What a task asks about: comprehension items, concepts and features, the papers' or a user's own."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

import pandas as pd

from asktwice.data.names import concept_key, fold
from asktwice.data.spreadsheet.reading import Table, only_sheet
from asktwice.data.spreadsheet.sheet import Sheet, quoted
from asktwice.data.spreadsheet.values import each, first_row, required
from asktwice.errors import InputError, SourceUnavailable, option
from asktwice.papers.dentella.readers import paper_items
from asktwice.papers.leuven.readers import category_names

_PROMPT = ("prompt", "text", "item_text", "sentence", "question")
_REPLY = ("reply", "response", "answer")
_CONCEPT = ("concept", "concepts", "word", "name", "item")
_CATEGORY = ("category", "categories", "domain")


@dataclass(frozen=True, eq=False)
class Materials:
    """The materials of one task. Those that it does not take are empty."""

    # As from `read_items`, except that a run holds the paper's items without their `prompt`.
    items: pd.DataFrame = field(default_factory=pd.DataFrame)
    concepts: Mapping[str, str] = field(default_factory=dict)  # Each concept's category, or "".
    within_categories: bool = False  # Concepts are compared only with others of their category.
    features: Sequence[str] = ()
    # If given, each category's concepts are asked only about its own features.
    category_features: Mapping[str, Sequence[str]] = field(default_factory=dict)
    # A run's own lists, as a table of phrases with the user's corrections.
    listed: pd.DataFrame | None = None
    # The columns of the table of replies that are conditions, and any others that its trials keep.
    conditions: Sequence[str] = ()
    carried: Sequence[str] = ()


def downloaded_items() -> pd.DataFrame:
    """The paper's items with their text, which the project does not hold."""
    try:
        return paper_items()
    except SourceUnavailable as error:
        raise SourceUnavailable(f"{error} Or give {option('items')} your own, or generated ones.") from None


def item_texts(items: pd.DataFrame) -> dict[str, str]:
    """The text of each item, by id. That of the paper's items comes from their download."""
    if "prompt" in items:
        return dict(zip(items["item"], items["prompt"], strict=True))
    texts = downloaded_items().set_index("fingerprint")["prompt"]
    return dict(zip(items["item"], texts[items["fingerprint"]], strict=True))


def read_examples(path: Table) -> list[tuple[str, str]]:
    """Read few-shot examples from a table with the columns `prompt` and `reply`. Both stay as typed."""
    sheet = only_sheet(path, _PROMPT + _REPLY)
    prompts, replies = (
        required(sheet, needed_column(sheet, names, "prompt and reply"), names[0])
        for names in (_PROMPT, _REPLY)
    )
    return list(zip(prompts, replies, strict=True))


def leuven_names(concepts: Table | None) -> list[str]:
    """The categories that "leuven" or "leuven:bird,fruit" stands for. Any other value, or a file's name, gives none."""
    if not isinstance(concepts, str) or Path(concepts).is_file():
        return []
    name, _, wanted = concepts.partition(":")
    return category_names(wanted.split(",") if wanted.strip() else None) if fold(name) == "leuven" else []


def read_concepts(path: Table) -> dict[str, str]:
    """Read a file with the column `concept` and, if wanted, `category`. Returns concept -> category or "".

    Names stay as written, since they are what respondents will be shown.
    """
    if leuven_names(path):
        raise InputError(
            f"Only a model can be asked {option('concepts', path)}. For people, give a table of concepts."
        )
    sheet = only_sheet(path, _CONCEPT + _CATEGORY)
    concepts = required(sheet, needed_column(sheet, _CONCEPT, "concept and, if wanted, category"), "concept")
    concepts = each(concepts, lambda name: " ".join(name.split()))
    keys = each(concepts, concept_key)
    refuse_repeats(sheet, concepts, keys, "concept", "Keep one of them.")
    categories = first_column(sheet, _CATEGORY)
    if categories is None:
        return dict.fromkeys(concepts, "")
    spellings: dict[str, str] = {}
    categories = each(categories, lambda name: spellings.setdefault(fold(name), name))
    return dict(zip(concepts, categories, strict=True))


def first_column(sheet: Sheet, names: tuple[str, ...]) -> pd.Series | None:
    """The first column with one of these names."""
    return next((column for name in names if (column := sheet.column(name)) is not None), None)


def needed_column(sheet: Sheet, names: tuple[str, ...], header: str) -> pd.Series:
    """As `first_column`, but raise `InputError` if there is none. `header` describes the columns for the message."""
    column = first_column(sheet, names)
    if column is None:
        raise InputError(
            f"{sheet.describe()}, and none is called {names[0]!r}. Its first row must be a header with {header}."
        )
    if column.empty:
        raise InputError(f"{sheet.place}: there is nothing below the header. Add a row for each entry.")
    return column


def refuse_repeats(sheet: Sheet, shown: pd.Series, keys: pd.Series, what: str, way_out: str) -> None:
    """Stop at the first row whose key an earlier one has."""
    if row := first_row(keys.duplicated()):
        earlier = first_row(keys == keys[row])
        raise sheet.error(row, f"the {what} {quoted(shown[row])} is already in row {earlier}. {way_out}")
