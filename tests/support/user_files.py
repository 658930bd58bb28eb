"""Small made-up files for the tests of the readers."""

from pathlib import Path
from textwrap import dedent

CASES = Path(__file__).parents[1] / "files/cases"  # Invented files with the faults of real ones.


def write(folder, text, name="data.csv"):
    """Write an indented block of text as a file."""
    path = folder / name
    path.write_text(dedent(text).lstrip("\n"), encoding="utf-8")
    return path


def noted(responses, text):
    """Whether any note holds this text."""
    return any(text in note for note in responses.notes)
