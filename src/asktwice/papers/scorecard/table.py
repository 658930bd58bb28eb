"""Judging claims, and gathering each notebook's verdicts into the scorecard."""

from collections.abc import Iterable, Mapping

import pandas as pd

from asktwice.concepts.structure import STORED
from asktwice.data.tables import unguard
from asktwice.display.saving import saved_tables, write_table
from asktwice.display.showing import Shown, show
from asktwice.papers.dentella import published as study1
from asktwice.papers.scorecard.claims import (
    CELLS,
    DIFFERS,
    NO_DATA,
    NOT_COMPARABLE,
    REPRODUCED,
    TEXT,
    VERDICTS,
    Claim,
    Found,
    as_printed,
    verdict,
)
from asktwice.papers.suresh import published as study2

COLUMNS = [
    "study",
    "part",
    "claim",
    "location",
    "published",
    "recomputed",
    "verdict",
    "basis",
    "refit",
    "note",
    "id",
]
_CLAIMS = {1: study1.CLAIMS, 2: study2.CLAIMS}


def judge(study: int, found: Mapping[str, Found], extra: Iterable[Claim] = ()) -> pd.DataFrame:
    """Scorecard rows for the claims that have a value in `found`."""
    rows = [_row(study, claim, found[claim.id]) for claim in (*_CLAIMS[study], *extra) if claim.id in found]
    return pd.DataFrame(rows, columns=COLUMNS)


def _row(study: int, claim: Claim, found: Found | None) -> list[object]:
    value = found.value if found else None
    result = NOT_COMPARABLE if found and not found.comparable else verdict(claim, value)
    note = found.note if found else claim.missing or "The notebook that recomputes this has not been run."
    if result != REPRODUCED and not note:
        note = "We found no cause for the difference."
    basis, refit = (found.basis, as_printed(claim, found.refit)) if found else ("none", "")
    described = [study, claim.part, claim.claim, claim.location, claim.published]
    return [*described, as_printed(claim, value), result, basis, refit, note, claim.id]


def save_claims(rows: pd.DataFrame, name: str) -> Shown:
    """Keep a notebook's rows for the scorecard, and show those from the paper's text."""
    write_table(rows, f"claims/{name}")
    return show_claims(rows[rows["part"] == TEXT])


def show_claims(rows: pd.DataFrame, *, fold: str = "") -> Shown:
    """Scorecard rows for a reader, without the columns that only a program needs. A repeated note is given once."""
    notes = rows["note"]
    repeated = notes.ne("") & notes.eq(notes.mask(notes.eq("")).ffill().shift())
    rows = rows.assign(note=notes.mask(repeated, "As above.")).drop(columns=["study", "part", "id"])
    return show(rows.rename(columns={"published": "printed", "refit": "refitted"}), fold=fold)


def scorecard() -> pd.DataFrame:
    """The saved verdicts in the papers' order, and `no data` for every other claim."""
    files = saved_tables("claims/*.csv")
    saved = [pd.read_csv(file, dtype=str, keep_default_na=False).map(unguard) for file in files]
    blank = [_row(study, claim, None) for study, claims in _CLAIMS.items() for claim in claims]
    rows = pd.concat([pd.DataFrame(blank, columns=COLUMNS), *saved]).astype({"study": int})
    rows = rows.groupby(["study", "id"], sort=False, as_index=False).last()[COLUMNS]
    return rows.sort_values(["part", "study"], ascending=[False, True], kind="stable", ignore_index=True)


def counts(card: pd.DataFrame) -> pd.DataFrame:
    """Verdicts by study, with the text's claims apart from figure and table cells."""
    table = pd.crosstab([card["study"], card["part"]], card["verdict"])
    table = table.reindex(columns=list(VERDICTS), fill_value=0)
    table = table.assign(total=table.sum(axis=1)).rename_axis(columns=None).reset_index()
    return table.sort_values(["part", "study"], ascending=[False, True], ignore_index=True)


def select(card: pd.DataFrame, *, cells: bool = False, verdicts: Iterable[str] = VERDICTS) -> pd.DataFrame:
    """The text's rows, or the cells', that have one of these verdicts."""
    return card[(card["part"] == (CELLS if cells else TEXT)) & card["verdict"].isin(list(verdicts))]


def behind_the_cells(card: pd.DataFrame) -> list[str]:
    """Two caveats on the counts of cells: how many rest on the authors' embeddings, and why most misses miss."""
    reproduced, differing = (select(card, cells=True, verdicts=[one]) for one in (REPRODUCED, DIFFERS))
    stored = (reproduced["basis"] == STORED).sum()
    parsed = differing["id"].str.contains("FLAN-UL2: ratings (chain of thought)", regex=False).sum()
    return [
        f"Of the {len(reproduced)} cells that reproduce, {stored} use the triplet embeddings that the authors "
        "stored, and not our refits.",
        f"Of the {len(differing)} cells that differ, {parsed} come from our own parsing of FLAN-UL2's "
        "chain-of-thought ratings.",
    ]


def without_data(card: pd.DataFrame) -> pd.DataFrame:
    """How many claims have no data, by reason."""
    rows = card[card["verdict"] == NO_DATA]
    return rows.groupby(["study", "note"], as_index=False).agg(claims=("id", "size"))
