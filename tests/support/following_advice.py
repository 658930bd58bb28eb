"""A user who is refused, does what the message says, and tries again."""

import argparse
import io
import re
import shlex
from dataclasses import dataclass, field
from pathlib import Path

import pandas as pd

from asktwice.cli.report import add_arguments
from asktwice.data.responses import Responses
from asktwice.data.spreadsheet.columns import column_mapping
from asktwice.errors import naming_flags
from asktwice.loading import load

_FLAG = r"--column \w+=[\w,]*(?<!,)|--scale -?[\d.]*\d -?[\d.]*\d"
_ADVISED = re.compile(rf"(?:{_FLAG})(?: (?:{_FLAG}))*")


@dataclass
class Attempt:
    """The files in a folder, and the flags that go with them."""

    folder: Path
    inputs: list = field(default_factory=list)
    flags: str = ""
    read: object = None  # A reader of materials, in place of `load`.

    def save(self, content, name):
        """Add a file: text, bytes, or a workbook from the text of each sheet."""
        path = self.folder / name
        path.parent.mkdir(exist_ok=True)
        if isinstance(content, dict):
            with pd.ExcelWriter(path) as book:
                for sheet, text in content.items():
                    pd.read_csv(io.StringIO(text)).to_excel(book, sheet_name=sheet, index=False)
        else:
            path.write_bytes(content.encode() if isinstance(content, str) else content)
        self.inputs.append(path)

    def outcome(self):
        """What is read, as short text. Raises `InputError` with the words of the command line."""
        parser = argparse.ArgumentParser()
        add_arguments(parser)
        args = parser.parse_args(["input", *shlex.split(self.flags)])
        with naming_flags():
            if self.read:
                return digest(self.read(self))
            return digest(
                load(self.inputs, columns=column_mapping(args.column), agent=args.agent, scale=args.scale)
            )


def digest(found):
    """Each source with its rows. Trials are group, item, repetition and accuracy."""
    if isinstance(found, dict):
        return " ".join(found)
    if not isinstance(found, Responses):
        return _rows(found.drop(columns="fingerprint"))
    parts = [_rows(found.trials[["group", "item_id", "repetition", "accuracy"]])] if len(found.trials) else []
    for one in found.judgements:
        table = one.table.drop(columns=["rater", "reply", "status", "ordered"], errors="ignore")
        parts.append(f"{one.label}: {_rows(table if one.concept_columns else table.reset_index())}")
    return " | ".join(parts)


def _rows(table):
    rows = table.astype(object).where(table.notna(), "?").to_numpy()
    return "; ".join(
        " ".join(f"{cell:g}" if isinstance(cell, float) else str(cell) for cell in row) for row in rows
    )


def advised(number=0, *names):
    """Add the flags of the message's first piece of advice, or of another. `names` fill in its NAMEs."""

    def step(attempt, message):
        flags = _ADVISED.findall(message)[number]
        for name in names:
            flags = re.sub("(ROLE=)?NAME", name, flags, count=1)
        attempt.flags += f" {flags}"

    return step


def passing(flags):
    """Use these flags in place of the earlier ones."""
    return lambda attempt, message: setattr(attempt, "flags", flags)


def edit(old, new=""):
    """Change the text of the last file."""

    def step(attempt, message):
        text = attempt.inputs[-1].read_text(encoding="utf-8")
        assert old in text
        attempt.inputs[-1].write_text(text.replace(old, new), encoding="utf-8")

    return step


def saved(*contents, name="m.csv"):
    """Give other files in place of the earlier inputs."""

    def step(attempt, message):
        attempt.inputs.clear()
        for number, content in enumerate(contents):
            attempt.save(content, f"{number}/{name}")

    return step


def given(choose):
    """Give the inputs that `choose` makes of the attempt."""
    return lambda attempt, message: setattr(attempt, "inputs", choose(attempt))
