"""Listed features, and the one rule by which they are counted and ranked.

A *table of phrases* has a row for each phrase of a list and each feature that the phrase gives: `concept`, `run`
(which list it was: a model's run or a person), `phrase` and `feature`, which is "" where no rule fitted. A row
that stands for several lists has their number in `lists`.
"""

import re
from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path

import pandas as pd

from asktwice.data.responses import FEATURES, LISTED, Judgements
from asktwice.data.spreadsheet.editing import read_edited
from asktwice.data.spreadsheet.reading import Table, place_of
from asktwice.data.spreadsheet.values import number
from asktwice.errors import InputError
from asktwice.papers.leuven.readers import people_features
from asktwice.papers.suresh.readers import GPT3, read_judgements
from asktwice.tasks.english.transcription import feature_key, transcribe
from asktwice.tasks.parts.reading import Said

SHEET = "features.csv"
PHRASE_COLUMNS = ["concept", "run", "phrase", "feature"]
SHEET_COLUMNS = ["concept", "category", "listed", "phrase", "feature"]
# An email or web address, a phone or other long number, or a house number with its street.
_CONTACT = re.compile(
    r"@|://|\w\.[a-z]{2}|(?:\d[ ()./-]{0,2}){7}|\d\w? (?:\w+ ){1,3}(?:street|road|avenue|lane)\b"
)


def transcribed(lists: Iterable[tuple[str, str, Said]]) -> pd.DataFrame:
    """The table of phrases for some (concept, run, reply). A person writes one phrase in each box."""
    rows = []
    for concept, run, said in lists:
        if said.person:
            lines = filter(str.strip, said.text.lower().splitlines())
            found = [pair for line in lines for pair in transcribe(line, concept) or [(line, "")]]
        else:
            found = transcribe(said.text, concept, cut_off=said.cut_off)
        rows += [(concept, run, phrase, feature) for phrase, feature in found]
    return pd.DataFrame(rows, columns=PHRASE_COLUMNS, dtype=object)


def kept_and_left(phrases: pd.DataFrame) -> tuple[int, int]:
    """How many phrases of a table gave a feature, and how many gave none."""
    gave = (phrases["feature"] != "").groupby([phrases[name] for name in ("concept", "run", "phrase")]).any()
    return int(gave.sum()), int((~gave).sum())


def listed_counts(phrases: pd.DataFrame) -> pd.DataFrame:
    """Concepts x features: in how many lists a concept got a feature, with the features ranked.

    A list counts once for a feature, however many of its phrases give it. Wordings that differ only in case,
    articles or number are one feature, under the first wording.
    """
    rows = phrases[phrases["feature"] != ""]
    if rows.empty:
        return pd.DataFrame()
    keys = rows["feature"].map(lambda name: feature_key(name) or name)
    rows = rows.assign(feature=rows["feature"].groupby(keys).transform("first"))
    if "lists" not in rows:
        rows["lists"] = 1
    once = rows.drop_duplicates(["concept", "run", "feature"])
    counts = once.groupby(["concept", "feature"])["lists"].sum().unstack(fill_value=0)
    return _ranked(counts.rename_axis(index=None, columns=None))


def private_features(counts: pd.DataFrame, phrases: pd.DataFrame) -> frozenset[str]:
    """The columns of `counts` that a report must not quote: phrases kept as typed, and possible contact details."""
    return frozenset(counts.columns) - {one for one in set(phrases["feature"]) if not _CONTACT.search(one)}


def shareable(source: Judgements) -> Judgements:
    """A source with a number in place of the name of each of its `private` features."""
    hidden = [name for name in source.table.columns if name in source.private]
    numbers = {name: f"[phrase {number}]" for number, name in enumerate(hidden, 1)}
    return replace(source, table=source.table.rename(columns=numbers), private=frozenset())


def most_listed(phrases: pd.DataFrame | None, top: int | None) -> list[str]:
    """The `top` most listed features in a table of phrases. If `phrases` is None, those of the paper's davinci-002."""
    counts = (
        _ranked(read_judgements(GPT3, FEATURES, LISTED).table) if phrases is None else listed_counts(phrases)
    )
    return list(counts.columns[:top])


def leuven_features(categories: Sequence[str], top: int | None) -> dict[str, list[str]]:
    """Each Leuven category's `top` features, ranked by how often its four raters affirmed them."""
    return {name: list(_ranked(table).columns[:top]) for name, table in people_features(categories).items()}


def _ranked(counts: pd.DataFrame) -> pd.DataFrame:
    """The most listed first, and those listed equally often in alphabetical order."""
    return counts[counts.sum().sort_index().sort_values(ascending=False, kind="stable").index]


def names_gpt3(source: Table | None) -> bool:
    """Whether `features_from` asks for the features that davinci-002 listed for the paper."""
    return not isinstance(source, pd.DataFrame) and str(source).lower() in ("gpt3", "gpt-3")


def read_features(source: Table) -> pd.DataFrame:
    """A table with a `feature` column, or the features.csv in a folder, with every one of SHEET_COLUMNS."""
    if not isinstance(source, pd.DataFrame) and Path(source).is_dir():
        source = Path(source) / SHEET
    sheet, place = read_edited(source, [*SHEET_COLUMNS, "run"]), place_of(source)
    if "feature" not in sheet:
        raise InputError(f"{place} has no column `feature`. Add it, with entries such as 'have a tail'.")
    sheet = sheet.assign(**{name: "" for name in SHEET_COLUMNS if name not in sheet})
    counts = [number(cell or "1") for cell in sheet["listed"]]
    for row, count in zip(sheet.index, counts, strict=True):
        if count is None or not count >= 0:
            raise InputError(f"{place}, row {row}: `listed` is not a count. Correct it or leave it empty.")
        if count and sheet.at[row, "listed"] and not (sheet.at[row, "feature"] or sheet.at[row, "phrase"]):
            raise InputError(
                f"{place}, row {row}: it has a count but no feature. Add one, or delete the row."
            )
    return sheet.assign(listed=[round(count or 0) for count in counts])


def as_phrases(sheet: pd.DataFrame) -> pd.DataFrame:
    """A sheet of features as a table of phrases. Without a column `run`, each row counts as a separate list."""
    runs = sheet["run"] if "run" in sheet else [f"row {row}" for row in range(len(sheet))]
    return sheet[["concept", "phrase", "feature"]].assign(run=runs, lists=sheet["listed"])
