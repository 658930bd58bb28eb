"""Telling what a table holds from its columns, and saying what it lacks where it fits no layout."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence

from asktwice.data.spreadsheet.columns import Columns
from asktwice.data.spreadsheet.headers import is_headless, missing_header
from asktwice.data.spreadsheet.matrix import Matrix, as_matrix
from asktwice.errors import InputError, option
from asktwice.tasks.layouts.matrices import has_a_row_for_each_concept
from asktwice.tasks.layouts.respondents import who_answered
from asktwice.tasks.registry import LAYOUTS
from asktwice.tasks.task import Layout

_KINDS = "\n".join(
    [
        *(f"  {layout.summary}" for layout in reversed(LAYOUTS)),
        "  a matrix: a column `concept`, then columns of numbers",
    ]
)
_MOST_SHOWN = 3  # No task shows more concepts in one trial.


def kind_of(source: Columns, of_another_tool: bool) -> Layout | Matrix | None:
    """The layout or matrix that a table's columns suggest, or None.

    A layout is returned even if it lacks a column, so that its reader can name that column. A table with a column for
    each question is refused here. Almost any table has some text and two numeric columns, so it counts as a matrix only
    if a column is named for concepts or has a different concept in each row.
    """
    matrix = as_matrix(source)
    if matrix and matrix.is_certain:
        return matrix
    if (
        matrix
        and not matrix.roles["concept"]
        and (of_another_tool or not has_a_row_for_each_concept(source, matrix))
    ):
        matrix = None
    layout = next((layout for layout in LAYOUTS if layout.fits(source)), None)
    if layout and layout.of_concepts and _missing_roles(source, layout) and _is_wide(source):
        raise no_layout([source])  # A questionnaire's `item1` and `item2` are no pair of concepts.
    return layout or matrix


def no_layout(sources: Sequence[Columns]) -> InputError:
    """The error for a file in which no table is of a known kind."""
    for sheet in (source.sheet for source in sources if not source.sheet.table.empty):
        if sheet.header_row and is_headless(sheet):
            return InputError(f"{missing_header(sheet)} These kinds can be read:\n{_KINDS}")
    lines = [line for source in sources for line in (f"{source.sheet.describe()}.", *_lacking(source))]
    lines += ["None is a kind that can be read:", _KINDS]
    lines.append(f"Rename the columns, or say which is which, with {option('columns', {'ROLE': 'NAME'})}.")
    return InputError("\n".join(lines))


def _lacking(source: Columns) -> Iterator[str]:
    """What the table lacks for each kind of which it has some column, the nearest kind first."""
    if _is_wide(source):
        yield "If each numbered column is a question, first give each reply its own row, as pandas' `melt` does."
    lacking = {
        layout.summary.partition(":")[0]: _missing_roles(source, layout)
        for layout in reversed(LAYOUTS)
        if any(source.has_any(*roles) for roles in layout.needs)
    }
    for kind, roles in sorted(lacking.items(), key=lambda entry: len(entry[1])):
        if roles:
            named = option("columns", dict.fromkeys(roles, "NAME"))
            yield f"If it holds {kind}, it lacks the {' and the '.join(roles)}: pass {named}."
    if lacking:
        yield from who_answered(source)


def _missing_roles(source: Columns, layout: Layout) -> list[str]:
    return [roles[0] for roles in layout.needs if not source.has_any(*roles)]


def _is_wide(source: Columns) -> bool:
    """Whether it has a column for each question, such as Q1 to Q20: more numbered headings than one trial needs."""
    stems = Counter(re.sub(r"\d+", "0", str(name)) for name in source.sheet.table)
    return max(stems.values(), default=0) > _MOST_SHOWN
