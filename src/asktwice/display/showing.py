"""Tables, sentences and figures as the outputs of a notebook."""

import html
import io
import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import pandas as pd

if TYPE_CHECKING:
    from matplotlib.figure import Figure

DIGITS = {"z": 2, "t": 2, "chi2": 2, "percentile": 0, "df": 1}
_UNDEFINED = {"rho", "r2", "published", "refit", "described", "estimate", "chi2", "held_out_accuracy"}


def format_p(p: float, floor: float = 0.0) -> str:
    """A p value as papers print it. One at the `floor` of its shuffles is only a bound, and is printed as one."""
    if p < 0.001 or math.isclose(p, floor):
        return "< " + f"{max(math.ceil(round(1000 * p, 6)), 1) / 1000:.3f}".removeprefix("0")
    return f"{p:.3f}".removeprefix("0")


def with_floor(table: pd.DataFrame, shuffles: int) -> pd.DataFrame:
    """The table, marked with the smallest `p` that so many shuffles can give. Its rows and columns keep the mark."""
    table.attrs["p_floor"] = 1 / (shuffles + 1)
    return table


def p_floor(table: pd.DataFrame) -> float:
    """That mark, or 0 for a table that has none."""
    return table.attrs.get("p_floor", 0.0)


def is_p(column: str) -> bool:
    return column == "p" or column.startswith("p_")


def _text(value: Any, column: str, floor: float) -> str:
    if pd.isna(value):
        return "undefined" if column in _UNDEFINED else "–"
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, float) and math.isfinite(value):
        # A count of parameters is whole, and Satterthwaite's degrees of freedom are not.
        digits = 0 if column == "df" and value.is_integer() else DIGITS.get(column, 3)
        return format_p(value, floor) if is_p(column) else f"{round(value, digits) + 0.0:.{digits}f}"
    return str(value)


@dataclass(frozen=True, eq=False)
class Shown:
    """A notebook output that is whole in both its plain and its HTML form, so that nbval sees every cell."""

    text: str
    markup: str

    def __repr__(self) -> str:
        return self.text

    def _repr_html_(self) -> str:
        return self.markup


def show(table: pd.DataFrame | pd.Series, *, fold: str = "") -> Shown:
    """A table at the papers' precision, without columns of blank notes. `fold` hides it behind that line."""
    if isinstance(table, pd.Series):
        table = pd.DataFrame({"quantity": table.index, "value": table.to_numpy(dtype=object)})
    if table.empty:
        return say("None.")
    columns = [(str(name), values.tolist()) for name, values in table.items() if not values.eq("").all()]
    names = [name.replace("_", " ").replace("r2", "r²").replace("chi2", "χ²") for name, _ in columns]
    sides = ["left" if any(isinstance(value, str) for value in values) else "right" for _, values in columns]
    rows = list(
        zip(
            *([_text(value, name, p_floor(table)) for value in values] for name, values in columns),
            strict=True,
        )
    )

    def line(cells: Any, tag: str) -> str:
        pairs = zip(sides, cells, strict=True)
        return "".join(f'<{tag} style="text-align:{side}">{_escape(cell)}</{tag}>' for side, cell in pairs)

    body = "\n".join(f"<tr>{line(row, 'td')}</tr>" for row in rows)
    markup = f"<table>\n<thead><tr>{line(names, 'th')}</tr></thead>\n<tbody>\n{body}\n</tbody></table>"
    if fold:
        markup = f"<details><summary>{_escape(fold)} ({len(rows)} rows)</summary>\n{markup}</details>"
    return Shown("\n".join(" | ".join(row) for row in [names, *rows]), markup)


def say(*sentences: str) -> Shown:
    """Computed sentences, a paragraph each."""
    return Shown("\n".join(sentences), "\n".join(f"<p>{_escape(sentence)}</p>" for sentence in sentences))


def bullets(sections: Mapping[str, Sequence[str]]) -> Shown:
    """Computed sentences, listed under headings."""
    text, lists = [], []
    for heading, lines in sections.items():
        text += [heading, *(f"- {line}" for line in lines)]
        entries = "".join(f"<li>{_escape(line)}</li>" for line in lines)
        lists.append(f"<h3>{_escape(heading)}</h3><ul>{entries}</ul>")
    return Shown("\n".join(text), "\n".join(lists))


def _escape(text: str) -> str:
    return html.escape(text, quote=False).replace("$", "<span>$</span>")  # Or Jupyter would typeset it.


@dataclass(frozen=True)
class Picture:
    """A rendered figure."""

    png: bytes
    description: str

    def __repr__(self) -> str:
        return f"Figure: {self.description}"

    def _repr_png_(self) -> tuple[bytes, dict[str, str]]:
        return self.png, {"alt": self.description}


def picture(figure: "Figure", metadata: Mapping[str, str] | None = None) -> Picture:
    """Render a figure, with its title as the alternative text."""
    buffer = io.BytesIO()
    figure.savefig(buffer, format="png", metadata={"Software": None, **(metadata or {})})
    return Picture(buffer.getvalue(), " ".join(figure.get_suptitle().split()))
