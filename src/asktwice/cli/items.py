"""`asktwice items`."""

import argparse
from pathlib import Path

from asktwice.comprehension.items import generate_items
from asktwice.tables import write_csv


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--n", type=int, default=40, help="how many items (default: 40)")
    parser.add_argument("--seed", type=int, default=1, help="another seed gives other items (default: 1)")
    parser.add_argument("--out", type=Path, required=True, metavar="FILE", help="the CSV file to write")


def execute(args: argparse.Namespace) -> None:
    items = generate_items(args.n, args.seed)
    write_csv(items, args.out)
    yes = int((items["answer"] == "yes").sum())
    print(f"Wrote {len(items)} items to {args.out}: {yes} yes, {len(items) - yes} no.")
