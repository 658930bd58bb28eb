"""A paper's claim, what we found, and the verdict that follows from the two."""

import math
import re
from dataclasses import dataclass

VERDICTS = ("reproduced", "close", "differs", "not comparable", "no data")
REPRODUCED, CLOSE, DIFFERS, NOT_COMPARABLE, NO_DATA = VERDICTS
TEXT, CELLS = "text", "figure and table cells"

# For each kind of statistic: (absolute, relative). They are explained in docs/scorecard.md.
TOLERANCES = {
    "count": (0.0, 0.0),
    "proportion": (0.02, 0.0),  # also r and r²
    "coefficient": (0.1, 0.0),
    "statistic": (0.0, 0.05),  # z and chi-square
    "p": (0.01, 0.0),
}
_PRINTED = re.compile(r"(?P<bound>[<>])?\s*(?P<number>-?[\d,]*\.?(?P<decimals>(?<=\.)\d+)?)(?P<percent>%)?")


@dataclass(frozen=True)
class Claim:
    """One checkable statement of a paper.

    `published` is the value as printed. `kind` is a key of TOLERANCES for a number, "word" for a name, or "verbal"
    for a sentence, whose printed value is "true".
    """

    id: str
    location: str
    claim: str
    published: str
    kind: str
    part: str = TEXT
    missing: str = ""  # why it can have no data


@dataclass(frozen=True)
class Found:
    """A recomputed value, what it rests on, and what a reader should know of it."""

    value: float | bool | str
    basis: str = "raw data"
    note: str = ""
    refit: float | bool | None = None  # with our triplet embedding for the authors'
    comparable: bool = True  # False where our own sample or choices decide whether it matches


@dataclass(frozen=True)
class Printed:
    """A printed number: its value, half its last digit, and "<" or ">" if it is only a bound."""

    value: float
    rounding: float
    bound: str
    decimals: int
    percent: bool


def parse_printed(text: str) -> Printed:
    """Read ".89", "26,680", "75%" or "< .001"."""
    match = _PRINTED.fullmatch(text)
    if not match:
        raise ValueError(f"{text!r} is not a printed number.")
    decimals, scale = len(match["decimals"] or ""), 100 if match["percent"] else 1
    value = float(match["number"].replace(",", "")) / scale
    return Printed(value, 0.5 * 10**-decimals / scale, match["bound"] or "", decimals, scale == 100)


def verdict(claim: Claim, value: float | bool | str | None) -> str:
    """`reproduced` at the printed precision, `close` within the tolerance, else `differs`, or `no data`."""
    if value is None:
        return NO_DATA
    if claim.kind in {"verbal", "word"}:
        return REPRODUCED if str(value).casefold() == claim.published.casefold() else DIFFERS
    printed, number = parse_printed(claim.published), float(value)
    gap = abs(number - printed.value)
    inside = {"<": number < printed.value, ">": number > printed.value, "": gap <= printed.rounding + 1e-12}
    if inside[printed.bound] and (claim.kind != "count" or gap == 0):
        return REPRODUCED
    absolute, relative = TOLERANCES[claim.kind]
    other_conclusion = claim.kind == "p" and (number < 0.05) != (printed.value < 0.05)
    return CLOSE if gap <= absolute + relative * abs(printed.value) and not other_conclusion else DIFFERS


def as_printed(claim: Claim, value: float | bool | str | None) -> str:
    """A value in the form of the printed one, with one more digit so that its rounding can be judged."""
    if value is None:
        return ""
    if claim.kind in {"verbal", "word"}:
        return str(value).lower() if claim.kind == "verbal" else str(value)
    printed, number = parse_printed(claim.published), float(value)
    if math.isnan(number):
        return "undefined"
    if claim.kind == "count":
        return f"{number:.0f}" if number.is_integer() else f"{number:.1f}"
    if claim.kind == "p" and number < 0.001:
        return "< .001"
    digits = printed.decimals + 1
    return f"{number * 100:.{digits}f}%" if printed.percent else f"{number:.{digits}f}"
