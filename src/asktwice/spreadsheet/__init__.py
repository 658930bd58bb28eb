"""The one place that reads users' CSV, TSV and xlsx files, as people really save them."""

from asktwice.spreadsheet.reading import read_sheet

__all__ = ["read_sheet"]
