"""When a recomputed table says the same as a committed one. nbval and `make all` both ask this module.

Processors round differently, and lme4's numerical Hessian carries that into the third digit of z. So a number
with decimals may move within the tolerance of its column. Words and whole numbers may not move at all.
docs/install.md gives the tolerances with the largest differences that we have seen.
"""

import math
import re
from collections.abc import Iterator, Sequence
from itertools import zip_longest

from scipy import stats

# Each kind's absolute and relative tolerance; the larger applies. The absolute one is at least a unit of the
# last digit that is shown, because a value on the edge between two roundings may fall either way.
TOLERANCES = {
    "proportion": (0.002, 0.0),
    "coefficient": (0.002, 0.01),
    "standard error": (0.002, 0.02),  # It comes from the same Hessian as z.
    "test statistic": (0.01, 0.02),
    "degrees of freedom": (0.1, 0.001),
}
_KINDS = {
    **dict.fromkeys(("estimate", "people only"), "coefficient"),
    "se": "standard error",
    **dict.fromkeys(("z", "t", "chi2", "χ²"), "test statistic"),
    "df": "degrees of freedom",
}
_SMALLEST_P = 0.001
_DECIMAL = re.compile(r"(?<![\w.])(-?\d*\.\d+(?:e[+-]?\d+)?%?|-?\d+e[+-]\d+)(?!\w|\.\d)")


def table_differences(old: Sequence[Sequence[str]], new: Sequence[Sequence[str]]) -> Iterator[str]:
    """A sentence for each cell in which two tables really differ. Each table starts with its header."""
    if len(old) != len(new):
        yield f"{len(old) - 1} rows became {len(new) - 1}"
        return
    header = [name.replace("_", " ") for name in old[0]] if old else []
    for number, (before, after) in enumerate(zip(old, new, strict=True), 1):
        for column, a, b in zip_longest(header, before, after, fillvalue=""):
            if a != b and (_is_quoted(column, header) or not cells_agree(a, b, column)):
                yield f"row {number}, {column}: {a!r} became {b!r}"


def cells_agree(old: str, new: str, column: str = "") -> bool:
    """Whether two cells have the same words and whole numbers, and decimals within the column's tolerance."""
    if column == "p" or column.startswith("p "):
        old, new = (cell.replace("< .001", "0.0005") for cell in (old, new))
    before, after = _DECIMAL.split(old), _DECIMAL.split(new)
    if before[::2] != after[::2]:
        return False
    numbers = zip(map(_value, before[1::2]), map(_value, after[1::2]), strict=True)
    return all(_numbers_agree(a, b, column) for a, b in numbers)


def _is_quoted(column: str, header: list[str]) -> bool:
    """Whether a column holds numbers as a paper prints them, which no processor can change."""
    return (
        column.startswith("printed")
        or column == "statistic"
        or (column == "published" and "verdict" in header)
    )


def _value(text: str) -> float:
    return float(text[:-1]) / 100 if text.endswith("%") else float(text)


def _numbers_agree(a: float, b: float, column: str) -> bool:
    if column == "p" or column.startswith("p "):
        # A p value follows its statistic, so it is compared as the z that would give it.
        z = stats.norm.isf([a / 2, b / 2])
        return _within(a, b, _SMALLEST_P, 0) or _numbers_agree(z[0], z[1], "z")
    return _within(a, b, *TOLERANCES[_KINDS.get(column, "proportion")])


def _within(a: float, b: float, absolute: float, relative: float) -> bool:
    return math.isclose(a, b, abs_tol=absolute + 1e-12, rel_tol=relative)
