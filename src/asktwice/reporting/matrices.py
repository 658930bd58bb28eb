"""The matrices of a user's sources, as files of a report."""

import pandas as pd

from asktwice.data.responses import FEATURES
from asktwice.data.tables import csv_text
from asktwice.reporting.baseline import Compared
from asktwice.reporting.exhibits import file_name
from asktwice.tasks.parts.features import shareable


def matrix_files(data: Compared) -> dict[str, str]:
    """Each source's dissimilarities, embedding and features as CSV, by file name. The papers' data are not copied."""
    study = data.concepts
    files: dict[str, str] = {}
    names: list[str] = []
    for source in data.own.judgements:
        key, tables = (source.respondent, source.method), {}
        if key not in study.undefined:
            tables = {"dissimilarities": study.dissimilarities(*key), "embeddings": study.embedding(*key)}
        if source.kind == FEATURES:
            tables["features"] = shareable(source).table
        name = "_".join(map(file_name, key))
        names.append(name)
        # Two names may differ only in punctuation.
        suffix = f"_{names.count(name)}" if names.count(name) > 1 else ""
        files |= {f"{folder}/{name}{suffix}.csv": _as_text(table) for folder, table in tables.items()}
    return files


def _as_text(table: pd.DataFrame) -> str:
    return csv_text(table.reset_index(names="concept", allow_duplicates=True))
