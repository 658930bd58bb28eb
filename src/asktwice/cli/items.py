"""`asktwice items`."""

import argparse
import re
from pathlib import Path

from asktwice.data.conditions import ITEM_SET
from asktwice.data.tables import csv_text
from asktwice.data.writing import Destination, write_atomically
from asktwice.tasks.fresh.items import MOST_ITEMS, generate_items


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--n", type=int, default=40, help="how many items (default: 40)")
    parser.add_argument("--seed", type=int, default=1, help="another seed gives other items (default: 1)")
    parser.add_argument("--out", type=Path, required=True, metavar="FILE", help="the CSV file to write")


def execute(args: argparse.Namespace) -> None:
    items = generate_items(args.n, args.seed)
    if args.out.is_file() and _is_generated(args.out):  # That proves it unedited, so it needs no ledger.
        write_atomically(args.out, csv_text(items))
    else:
        destination = Destination(args.out.parent, "items", args.force, one_file=True, keeps_ledger=False)
        destination.write({args.out.name: csv_text(items)})
    yes = int((items["answer"] == "yes").sum())
    print(f"Wrote {len(items)} items to {args.out}: {yes} yes, {len(items) - yes} no.")


def _is_generated(path: Path) -> bool:
    """Whether a file is exactly what this command writes for the seed and the number of items that it shows."""
    text = path.read_text(encoding="utf-8", errors="replace")
    first, count = re.match(r"item,.*\ns(-?\d{1,100})-", text), text.count("\n") - 1
    if not (first and 0 < count <= MOST_ITEMS):
        return False
    items = generate_items(count, int(first[1]))
    # The first two releases had no sets.
    return text in (csv_text(items), csv_text(items.drop(columns=ITEM_SET)))
