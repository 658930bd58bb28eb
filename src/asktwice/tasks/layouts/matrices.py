"""Read a user's table with a row for each concept: features, vectors, or (through `scales`) a matrix of ratings."""

import re
from dataclasses import replace
from functools import partial

import numpy as np
import pandas as pd

from asktwice.data.names import concept_key, paper_concept
from asktwice.data.responses import FEATURES, PEOPLE, VECTORS, Judgements, Responses
from asktwice.data.spreadsheet.columns import Columns
from asktwice.data.spreadsheet.headers import are_values, missing_header
from asktwice.data.spreadsheet.labels import concept_names, labels
from asktwice.data.spreadsheet.matrix import DIMENSION, Matrix
from asktwice.data.spreadsheet.non_data import only_data
from asktwice.data.spreadsheet.sheet import header_key, listing, quoted, words_of
from asktwice.data.spreadsheet.values import MARKS, each, first_row, number, numbers
from asktwice.errors import InputError, option
from asktwice.tasks.layouts.judgement_rows import raters
from asktwice.tasks.layouts.levels import with_levels
from asktwice.tasks.layouts.scales import read_rating_matrix
from asktwice.tasks.parts.tabulating import by_group

MATRIX_WORDS = "matrix|vectors?|embeddings?"  # As `Layout.file_words`.
_MOST_REPEATED = 0.4  # A larger share of repeated concepts is no slip.
_THOUSANDS = re.compile(r"-?[1-9]\d{0,2},\d{3}")
_PREDICATE = re.compile(r"(is|are|has|have|can|made|used|lives?) ")


def checked_matrix(source: Columns, matrix: Matrix) -> Matrix:
    """Check a matrix's header and concepts, and return it without rows and columns of ids or totals."""
    _check_header(source, matrix)
    _refuse_repeats(source, matrix)
    if not matrix.is_square:  # Before a row of high ratings can be taken for a tally.
        _refuse_unlabelled_ratings(source, matrix.values)
    if matrix.unused:
        source.note(f"the column(s) {listing(matrix.unused)} are not part of the matrix, and were not used.")
    source.used["concept"] = str(matrix.concepts.name) or "concept"
    return only_data(source, matrix)


def read_matrix(source: Columns, who: pd.DataFrame, matrix: Matrix) -> Responses:
    """Ratings if the header repeats the concepts, else features or vectors."""
    sheet, cells = source.sheet, matrix.cells
    (concepts,) = concept_names(source, matrix.concepts)
    kinds, who = categories(source, concepts), who.assign(rater=raters(source, who))
    if matrix.is_square:
        return replace(read_rating_matrix(source, who, concepts, cells), categories=kinds)
    if row := first_row((cells == "").all(axis=1)):
        raise sheet.error(row, f"{quoted(concepts[row])} has no values. Fill them in, or delete the row.")
    _refuse_unclear_commas(source, cells)
    values = matrix.values if np.isfinite(matrix.values).all() else numbers(sheet, cells, "a number", MARKS)
    _refuse_unlabelled_ratings(source, values)
    task = _task(source, cells, values, f"{source.stem} {sheet.name}")
    check, other = (_checked_features, VECTORS) if task == FEATURES else (_checked_vectors, FEATURES)
    values = check(source, cells, values)
    source.note(
        f"it was read as {task}, {concepts.nunique():,} concepts by {cells.shape[1]:,} columns. "
        f"If it holds {other}, put that word in the file's name, or in a DataFrame's attrs['name']."
    )
    table = pd.DataFrame(values, cells.index, pd.Index(cells.columns, dtype=str))
    return Responses(judgements=_by_group(source, who, concepts, table, task), categories=kinds)


def read_feature_rows(source: Columns, rows: pd.DataFrame) -> Responses:
    """Features from `rows`, which say who gave which `concept` and `feature`. The other cells are absent."""
    column = source.take(source.first_of("value", "response"))
    rows = with_levels(source, rows, rows["concept"]).assign(value=1.0)
    if column is not None:
        cells = column.to_frame()
        values = numbers(source.sheet, cells, "a number", MARKS)
        rows["value"] = _checked_features(source, cells, values)[:, 0]
    elif source.mapping.get("value") != "":
        _refuse_unnamed_verdict(source)
        known = {"", *source.used.values(), getattr(source.find("category"), "name", "")}
        if unused := [str(name) for name in source.sheet.table if name not in known]:
            source.note(
                f"each row was read as one feature that its concept has, and {listing(unused)} was not used. If a "
                f"column says how many gave it, pass {option('columns', {'value': 'NAME'})}. Further features need "
                "rows of their own."
            )
    judgements = []
    for group, agent, part in by_group(rows):
        cells_at = part.groupby(["concept", "feature"], sort=False)["value"]
        table = (cells_at.sum() if column is None else cells_at.mean()).unstack(fill_value=0)
        judgements.append(Judgements(group, agent, FEATURES, table.rename_axis(columns=None)))
    return Responses(judgements=tuple(judgements))


def _refuse_unnamed_verdict(source: Columns) -> None:
    """Refuse a table with an unused column of yes and no. Ignoring it would read every row as "has the feature"."""
    for name, column in source.sheet.table.items():
        values = {number(cell, MARKS) for cell in column.unique() if cell}
        if name not in source.used.values() and values == {0, 1}:
            raise InputError(
                f"{source.sheet.place}: {quoted(str(name))} may say whether each concept has the "
                f"feature. If so, pass {source.advice({'value': str(name)})}. If every row is a feature that it "
                f"has, pass {option('columns', {'value': ''})}"
            )


def _check_header(source: Columns, matrix: Matrix) -> None:
    names = list(matrix.cells.columns)
    refusal = partial(source.sheet.error, source.sheet.header_row)
    if are_values(names) and not matrix.is_square:
        raise InputError(missing_header(source.sheet))
    if _is_transposed(matrix):
        raise refusal(
            "the concepts seem to be across the top. Transpose it, so that each has a row, and call the first "
            "column `concept`."
        )
    if "" in names:
        raise refusal("a column of numbers has no name. Name it, or delete it.")


def _is_transposed(matrix: Matrix) -> bool:
    sides = matrix.cells.columns, matrix.concepts.unique()
    heading = header_key(str(matrix.concepts.name))
    of_paper = [sum(paper_concept(name) is not None for name in side) for side in sides]
    across, down = (np.mean([bool(_PREDICATE.match(words_of(name))) for name in side]) for side in sides)
    if heading in {"feature", "features"} or of_paper[0] >= of_paper[1] + 10:
        return True
    return heading not in {"concept", "concepts"} and matrix.concepts.is_unique and bool(down > across + 0.3)


def has_a_row_for_each_concept(source: Columns, matrix: Matrix) -> bool:
    """Whether the names look like concepts: they are not questions, and seldom repeat within a respondent or run."""
    rows = _whose_concepts(source, matrix)
    are_names = each(matrix.concepts, lambda name: "?" not in name, bool).mean() > 0.5
    return bool(are_names and (rows.duplicated().mean() <= _MOST_REPEATED or _stacking_column(source, rows)))


def _whose_concepts(source: Columns, matrix: Matrix) -> pd.DataFrame:
    """Each row's concept, then its respondent and run as far as the table names them."""
    whose = [source.find(role) for role in ("participant", "respondent", "model", "repetition")]
    keys = [each(matrix.concepts, concept_key), *(column for column in whose if column is not None)]
    return pd.concat(keys, axis=1, ignore_index=True)


def _stacking_column(source: Columns, rows: pd.DataFrame) -> str:
    """The name of a column that divides the rows into several matrices, or ""."""
    stacking = (
        str(name)
        for name, column in source.sheet.table.items()
        if column.value_counts().min() > max(rows[0].nunique() / 2, 1)
        and not rows.assign(by=column).duplicated().any()
    )
    return next(stacking, "")


def _refuse_repeats(source: Columns, matrix: Matrix) -> None:
    """A concept may come again only for another respondent or run. Say which column may name those."""
    rows = _whose_concepts(source, matrix)
    again = rows.duplicated() & (matrix.concepts != "")
    if not (row := first_row(again)):
        return
    way_out = "Keep one row."
    if again.mean() > _MOST_REPEATED:
        if name := _stacking_column(source, rows):
            person, model, run = (
                source.advice({role: name}) for role in ("participant", "model", "repetition")
            )
            way_out = (
                f"If {quoted(name)} tells people apart, pass {person}; for models {model}; for runs {run}."
            )
        elif matrix.unused:
            named = option("columns", {"concept": "NAME", "feature": "NAME"})
            way_out = f"If each row is a concept and a feature, name their columns with {named}. If not, keep one row."
    earlier = first_row((rows == rows.loc[row]).all(axis=1))
    raise source.sheet.error(
        row, f"the concept {quoted(matrix.concepts[row])} is already in row {earlier}. {way_out}"
    )


def _refuse_unclear_commas(source: Columns, cells: pd.DataFrame) -> None:
    """1,234 is a decimal if some other comma can only be one, and otherwise may be a thousand."""
    commas = [cell for cell in cells.to_numpy().flat if "," in cell]
    if commas and all(map(_THOUSANDS.fullmatch, commas)):
        raise source.sheet.error(
            cells.index[(cells == commas[0]).any(axis=1)][0],
            f"the comma in {commas[0]} could mark decimals or thousands. Use a decimal point, and no other mark.",
        )


def _refuse_unlabelled_ratings(source: Columns, values: np.ndarray) -> None:
    if len(values) != values.shape[1] or len(values) < 4 or len(np.unique(values)) < 4:
        return
    mirrored = (values == values.T) | np.isnan(values) | np.isnan(values.T)
    if mirrored.all() or any(
        not np.triu(side, 1).any() and np.tril(side, -1).any() for side in (values, values.T)
    ):
        raise source.sheet.error(
            source.sheet.header_row,
            "the matrix is symmetric or a triangle, as ratings are, but this header does not repeat the concepts. "
            "Write each concept's name above its column.",
        )


def _task(source: Columns, cells: pd.DataFrame, values: np.ndarray, file_name: str) -> str:
    says_features = "feature" in file_name.lower()
    if says_features != bool(re.search("vector|embedding", file_name.lower())):
        return FEATURES if says_features else VECTORS
    known = values[~np.isnan(values)]
    if np.isin(known, (0, 1)).all():
        return FEATURES
    if all(map(DIMENSION.fullmatch, cells.columns)):
        return VECTORS
    if (known % 1 == 0).all():
        return FEATURES
    sparse = (known == 0).sum() + np.isnan(values).sum() >= values.size / 4
    return FEATURES if sparse and (known >= 0).all() else VECTORS


def _checked_features(source: Columns, cells: pd.DataFrame, values: np.ndarray) -> np.ndarray:
    if len(below := np.argwhere(values < 0)):
        row, column = below[0]
        raise source.sheet.error(
            cells.index[row],
            f"{quoted(cells.columns[column])} is {cells.iloc[row, column]}, but a feature cannot be below 0. "
            "Correct it or, if these are vectors, call the file NAME_vectors.",
        )
    if not (values > 0).any():
        raise InputError(f"{source.sheet.place}: no concept has any feature. Check the export.")
    empty = cells.to_numpy() == ""
    if empty.any() and not (values == 0).any():
        source.note("it has no 0, so its empty cells were read as the concept not having the feature.")
        values = np.where(empty, 0.0, values)
    if (unknown := np.isnan(values)).any():
        first = cells.index[unknown.any(axis=1)][0]
        source.note(
            f"{unknown.sum():,} cell(s) have no value and count as unreadable; the first is in row {first}."
        )
    return values


def _checked_vectors(source: Columns, cells: pd.DataFrame, values: np.ndarray) -> np.ndarray:
    if len(holes := np.argwhere(np.isnan(values))):
        row, column = holes[0]
        raise source.sheet.error(
            cells.index[row],
            f"the vector has no value under {quoted(cells.columns[column])}. Fill it in, or delete the row.",
        )
    if row := first_row(pd.Series(~values.any(axis=1), cells.index)):
        raise source.sheet.error(row, "the vector is all zeros, so it has no direction. Delete the row.")
    return values


def categories(source: Columns, concepts: pd.Series) -> dict[str, str]:
    """Each concept's category, where the table has a column for it."""
    column = source.take("category")
    if column is None or not (given := column != "").any():
        return {}
    return dict(zip(concepts[given], labels(source, column[given], "category"), strict=True))


def _by_group(
    source: Columns, who: pd.DataFrame, concepts: pd.Series, table: pd.DataFrame, task: str
) -> tuple[Judgements, ...]:
    """Several raters' features are averaged. Their vectors lie in spaces of their own, so each stays a source."""
    judgements = []
    for group, agent, rows in by_group(who):
        part = table.loc[rows.index].set_axis(pd.Index(concepts[rows.index], dtype=str, name="concept"))
        several = "people" if agent == PEOPLE else "runs"
        if rows["rater"].nunique() == 1:
            judgements.append(Judgements(group, agent, task, part))
        elif task == FEATURES:
            source.note(f"its {several} were averaged, so a concept has a feature if any of them gave it.")
            judgements.append(Judgements(group, agent, task, part.groupby(level=0, sort=False).mean()))
        else:
            source.note(
                f"it has the vectors of {rows['rater'].nunique():,} {several}, which are reported apart."
            )
            for rater, own in part.groupby(rows["rater"].to_numpy(), sort=False):
                name = f"{group} ({rater})" if agent == PEOPLE else f"{group} (run {rater})"
                judgements.append(Judgements(name, agent, task, own))
    return tuple(judgements)
