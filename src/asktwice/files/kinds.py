"""Telling what a table holds from its columns, and saying what it lacks where it fits no layout."""

from collections.abc import Iterator, Sequence

from asktwice.data.spreadsheet.columns import Columns
from asktwice.data.spreadsheet.headers import is_headless, missing_header
from asktwice.data.spreadsheet.matrix import Matrix, as_matrix
from asktwice.data.spreadsheet.sheet import quoted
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


def kind_of(source: Columns, of_another_tool: bool) -> Layout | Matrix | None:
    """The layout that the columns point to. If one is lacking, its reader says which.

    Almost any table has some text and two columns of numbers. So it is a matrix only if a column is named as the
    concepts', or has the names of one concept after another.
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
    return next((layout for layout in LAYOUTS if layout.fits(source)), matrix)


def no_layout(sources: Sequence[Columns]) -> InputError:
    """The refusal of a file in which no table is of any kind."""
    for sheet in (source.sheet for source in sources if not source.sheet.table.empty):
        if sheet.header_row and is_headless(sheet):
            return InputError(f"{missing_header(sheet)} These kinds can be read:\n{_KINDS}")
    lines = [" ".join([f"{source.sheet.describe()}.", *_lacking(source)]) for source in sources]
    lines += ["None is a kind that can be read:", _KINDS]
    lines.append(f"Rename the columns, or say which is which, with {option('columns', {'ROLE': 'NAME'})}.")
    return InputError("\n".join(lines))


def _lacking(source: Columns) -> Iterator[str]:
    """What the table needs to be of the kind for which it has the largest share of the columns."""

    def share(layout: Layout) -> float:
        return sum(source.has_any(*roles) for roles in layout.needs) / max(len(layout.needs), 1)

    nearest = max(reversed(LAYOUTS), key=share)
    lacking = [roles[0] for roles in nearest.needs if not source.has_any(*roles)]
    if not share(nearest) or not lacking:
        return
    found = (source.first_of(*roles) for roles in nearest.needs)
    named = {role: quoted(str(column.name)) for role in found if (column := source.find(role)) is not None}
    yield (
        f"To be read as {nearest.summary.partition(':')[0]}, it has "
        f"{' and '.join(f'the {role} ({name})' for role, name in named.items())}, and lacks the "
        f"{' and the '.join(lacking)}: pass {option('columns', dict.fromkeys(lacking, 'NAME'))}."
    )
    yield from who_answered(source)
