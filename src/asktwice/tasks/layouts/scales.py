"""A user's similarity ratings on any scale, and as a square matrix."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from asktwice.data.names import concept_key
from asktwice.data.responses import RATINGS, SCALE, Responses
from asktwice.data.spreadsheet.columns import IGNORE, Columns
from asktwice.data.spreadsheet.labels import concept_names
from asktwice.data.spreadsheet.sheet import listing, quoted
from asktwice.data.spreadsheet.values import any_numbers, each, numbers
from asktwice.errors import InputError, option
from asktwice.tasks.parts.tabulating import row_by_row

_PAPER_SCALE = (min(SCALE), max(SCALE))
_LABELS = {label: float(point) for point, label in SCALE.items()}
_LABELS |= {
    f"{point}{joint}{label}": float(point) for point, label in SCALE.items() for joint in (" - ", ": ")
}


def read_rating_matrix(
    source: Columns, who: pd.DataFrame, concepts: pd.Series, cells: pd.DataFrame
) -> Responses:
    """Ratings with the same concepts down and across. An empty cell is a pair that was not rated."""
    sheet = source.sheet
    spelling = {concept_key(name): name for name in concepts}
    keys = pd.Index([concept_key(name) for name in cells.columns])
    strangers = [name for name, key in zip(cells.columns, keys, strict=True) if key not in spelling]
    lone = concepts[~each(concepts, concept_key).isin(keys)]
    # A triangle may leave out its empty first row and last column, but nothing else.
    if strangers or len(lone):
        if not _is_bare_triangle(cells, concepts, keys):
            raise sheet.error(
                lone.index[0] if len(lone) else sheet.header_row,
                f"a matrix of ratings needs the same concepts down and across, but only the rows have "
                f"{listing(lone) or 'nothing'} and only the header has {listing(strangers) or 'nothing'}. "
                "Spell each one way, or leave out what is no concept with "
                f"{source.advice({IGNORE: [*lone.unique(), *strangers]})}.",
            )
        header = pd.Series(strangers, [sheet.header_row] * len(strangers), object)
        spelling |= dict(zip(map(concept_key, strangers), concept_names(source, header)[0], strict=True))
    if keys.has_duplicates:
        twice = cells.columns[keys.duplicated()][0]
        raise sheet.error(sheet.header_row, f"the concept {quoted(twice)} heads two columns. Keep one.")

    down, across = concepts.to_numpy(object), np.array([spelling[key] for key in keys], dtype=object)
    diagonal = down[:, None] == across
    rows, columns = np.indices(cells.shape).reshape(2, -1)
    pairs = who.iloc[rows].assign(concept1=down[rows], concept2=across[columns], ordered=False)
    fillers = filler_triangle(source, pairs, any_numbers(cells, _LABELS).ravel()).reshape(cells.shape)
    cells = cells.mask(fillers, "")
    _refuse_distances(source, cells, diagonal)
    pairs["value"] = on_scale(source, cells.mask(diagonal, "")).ravel()
    if (pairs := pairs[pairs["value"].notna()]).empty:
        raise InputError(f"{sheet.place}: no pair of concepts has a rating. Check the export.")
    source.note(f"it was read as a matrix of {len(pairs):,} ratings. The diagonal is not used.")
    return row_by_row(pairs, RATINGS, ["concept1", "concept2"])


def filler_triangle(source: Columns, pairs: pd.DataFrame, values: np.ndarray) -> np.ndarray:
    """A mask of the values that are only padding, such as zeros in the unrated half of a matrix and its diagonal.

    `pairs` has the `respondent`, `rater`, `concept1` and `concept2` of each value, in the order of the file.
    """
    low, high = sorted(source.scale or _PAPER_SCALE)
    fillers = np.zeros(len(pairs), dtype=bool)
    names = pairs[["concept1", "concept2"]].to_numpy()
    for own in pairs.groupby(["respondent", "rater"], sort=False).indices.values():
        codes, concepts = pd.factorize(names[own].ravel(order="F"))
        down, across = codes.reshape(2, -1)
        half = len(concepts) * (len(concepts) - 1) / 2
        known = ~np.isnan(values[own])
        for side, name in ((down > across, "lower"), (down < across, "upper")):
            filled, rated = values[own][known & side], values[own][known & ~side & (down != across)]
            if (
                half < 3
                or len(filled) < 0.9 * half
                or np.ptp(filled)
                or (rated != filled[0]).sum() <= half / 2
            ):
                continue
            if filled[0] == 0 or not low <= filled[0] <= high:
                fillers[own] = (side | (down == across)) & (values[own] == filled[0])
            elif half >= 6:
                raise source.sheet.error(
                    pairs.index[own][side][0],
                    f"every rating in the {name} triangle is {filled[0]:g}, unlike those of the same pairs in the "
                    "other. If it is only a filler, empty those cells.",
                )
    if fillers.any():
        source.note(
            f"one triangle holds only {values[fillers][0]:g}, which was taken as a filler and left out. If the other "
            f"holds distances, give {option('scale')} its largest value first."
        )
    return fillers


def _is_bare_triangle(cells: pd.DataFrame, concepts: pd.Series, across: pd.Index) -> bool:
    down = list(map(concept_key, concepts))
    filled = cells.to_numpy() != ""
    lower = down[:-1] == list(across[1:]) and not np.triu(filled, 1).any()
    return lower or (down[1:] == list(across[:-1]) and not np.tril(filled, -1).any())


def _refuse_distances(source: Columns, cells: pd.DataFrame, diagonal: np.ndarray) -> None:
    """Refuse a matrix in which each concept is least similar to itself, since its cells are probably distances."""
    least, most = source.scale or _PAPER_SCALE
    values = numbers(source.sheet, cells, "a rating", _LABELS) * np.sign(most - least)
    own, others = values[diagonal], values[~diagonal & ~np.isnan(values)]
    if len(own) and len(others) and (own <= others.min()).all() and others.min() < others.max():
        given = np.append(values * np.sign(most - least), (least, most))
        ends = (np.nanmax(given), np.nanmin(given)) if least < most else (np.nanmin(given), np.nanmax(given))
        raise source.sheet.error(
            cells.index[diagonal.any(axis=1)][0],
            "each concept has the least similar rating of all with itself, so these may be distances. If so, "
            f"give the rating for the least and then the most similar pair, as in {_scale_option(ends)}. If the "
            "diagonal is only a filler, empty it.",
        )


def on_scale(source: Columns, cells: pd.DataFrame) -> np.ndarray:
    """Ratings on the paper's scale of 1 to 7."""
    least, most = source.scale or _PAPER_SCALE
    low, high = sorted((least, most))
    values = numbers(source.sheet, cells, "a rating", None if source.scale else _LABELS)
    if len(off := np.argwhere((values < low) | (values > high))):
        row, column = off[0]
        ends = sorted((np.nanmin(values), np.nanmax(values)), reverse=least > most)
        # A few strays are slips or codes for "missing", and a scale stretched to hold them would be wrong.
        stretched = len(off) > 0.05 * np.isfinite(values).sum() and ends[0] != ends[1]
        other = f"as in {_scale_option(ends)}" if stretched else f"with {option('scale')}"
        under = f" under {quoted(cells.columns[column])}" if cells.shape[1] > 1 else ""
        raise source.sheet.error(
            cells.index[row],
            f"the rating{under} is {cells.iloc[row, column]}, but the scale runs from {low:g} to {high:g}. "
            f"{len(off):,} rating(s) are off it. Correct each or leave the cell empty. For another scale, give its "
            f"ends, {other}.",
        )
    if source.scale is None and (values > 0).sum() >= 20 and np.nanmax(values) <= 5:
        source.note(
            f"no rating is above 5, and the scale was taken as 1 to 7. If not, pass {option('scale')}."
        )
    return moved(source, values)


def moved(source: Columns, values: np.ndarray) -> np.ndarray:
    """Ratings that lie on the user's scale, moved linearly onto the paper's."""
    source.followed.add("scale")
    least, most = source.scale or _PAPER_SCALE
    if (least, most) == _PAPER_SCALE:
        return values
    source.note(f"its ratings were moved from the scale {least:g} to {most:g} onto 1 to 7.")
    return 1 + 6 * (values - least) / (most - least)


def _scale_option(ends: Sequence[float]) -> str:
    return option("scale", tuple(int(end) if end % 1 == 0 else float(end) for end in ends))
