"""How the page and the draft print numbers and lists. They share these functions, so they round alike."""

import re
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import pandas as pd

from asktwice.data.conditions import without_levels
from asktwice.display.showing import format_p

Row = Mapping[Any, Any]
UNKNOWN = "–"
_TEST = r"(?:F\([\d., ]+\) = [\d.]+, )?p [=<>] [\d.]+"


def listed(parts: Iterable[str]) -> str:
    """Phrases joined by commas and a last "and"."""
    *first, last = list(parts) or [""]
    return f"{', '.join(first)}{',' if len(first) > 1 else ''} and {last}" if first else last


def some_of(names: Iterable[str], most: int = 3) -> str:
    """The names as a list, of which all but the first `most` are only counted."""
    names = list(names)
    return listed(names if len(names) <= most + 1 else [*names[:most], f"{len(names) - most:,} more"])


def by_model(names: Sequence[str], everyone: Iterable[str]) -> list[str]:
    """Some of `everyone`, where a model that is among them under all its conditions is named once, without those."""
    others = {without_levels(name) for name in everyone if name not in names}
    return list(
        dict.fromkeys(name if without_levels(name) in others else without_levels(name) for name in names)
    )


def other_first(row: Row) -> Row:
    """The same `difference` with its second side first. That side's keys begin with `other_`."""
    keys = [key for key in row if f"other_{key}" in row]
    swapped = {key: row[f"other_{key}"] for key in keys} | {f"other_{key}": row[key] for key in keys}
    return {**row, **swapped, "difference": -row["difference"], "low": -row["high"], "high": -row["low"]}


def counted(number: int, noun: str) -> str:
    """A count with its noun."""
    return f"{number:,} {noun}{'s' if number != 1 else ''}"


def span(counts: pd.Series) -> str:
    """The least and the most of some counts, or the one number if they are equal."""
    return " to ".join(f"{count:,}" for count in dict.fromkeys([counts.min(), counts.max()]))


def percent(share: float) -> str:
    """A rate, such as "65%"."""
    return UNKNOWN if pd.isna(share) else f"{share:.0%}"


def decimals(value: float) -> str:
    """A correlation or another statistic to two decimals, such as "−.08"."""
    if pd.isna(value):
        return UNKNOWN
    digits = f"{abs(value):.2f}".removeprefix("0")
    return f"−{digits}" if round(value, 2) < 0 else digits


def p_value(p: float, floor: float = 0.0) -> str:
    """Such as "p = .032" or "p < .001". `floor` is the smallest p that its shuffles can give."""
    if pd.isna(p):
        return UNKNOWN
    text = "> .999" if p > 0.999 else format_p(p, floor)
    return f"p {text}" if text[0] in "<>" else f"p = {text}"


def without_tests(sentence: str) -> str:
    """A sentence without the p values and F statistics in its brackets."""
    return re.sub(rf" \({_TEST}\)|, {_TEST}(?=\))", "", sentence)


def rate(row: Row, name: str = "rate", prefix: str = "") -> str:
    """A rate in a table, such as "65% (57 to 71)"."""
    return percent(row[name]) + _brackets(_span(row, prefix))


def gap(row: Row) -> str:
    """A `difference` between two rates in a table, such as "+17 (12 to 21)"."""
    return _signed(row["difference"]) + _brackets(_span(row))


def correlation(row: Row, name: str = "rho") -> str:
    """A correlation in a table, or a difference between two, such as ".68 (.56 to .78)"."""
    return decimals(row[name]) + _brackets(_decimal_span(row))


def rate_interval(row: Row, prefix: str = "", *also: str) -> str:
    """What follows a rate in a sentence, such as " (95% CI 57 to 71)"."""
    return _brackets(_as_interval(_span(row, prefix)), *also)


def correlation_interval(row: Row, *also: str) -> str:
    """What follows a correlation in a sentence, such as " (95% CI .56 to .78, p = .003)"."""
    return _brackets(_as_interval(_decimal_span(row)), *also)


def points(row: Row, *also: str, whose: str = "") -> str:
    """A `difference` between two rates in a sentence, such as "+17 points (95% CI 12 to 21)"."""
    size = _signed(row["difference"])
    words = f"{size} point" if size[1:] == "1" else f"{size} points"
    return (f"{words} for {whose}" if whose else words) + rate_interval(row, "", *also)


def _signed(difference: float) -> str:
    return f"{100 * difference:+z.0f}".replace("-", "−").replace("+0", "0")


def _span(row: Row, prefix: str = "") -> str:
    low, high = row[f"{prefix}low"], row[f"{prefix}high"]
    return "" if pd.isna(low) else f"{_bound(low)} to {_bound(high)}"


def _bound(share: float) -> str:
    """In whole points, unless that would hide on which side of 0 it lies."""
    value = round(100 * share, 2)
    return (f"{value:.1g}" if 0 < abs(value) <= 0.5 else f"{value:z.0f}").replace("-", "−")


def _decimal_span(row: Row) -> str:
    return "" if pd.isna(row["low"]) else f"{decimals(row['low'])} to {decimals(row['high'])}"


def _as_interval(span: str) -> str:
    return f"95% CI {span}" if span else ""


def _brackets(*parts: str) -> str:
    return f" ({', '.join(filter(None, parts))})" if any(parts) else ""
