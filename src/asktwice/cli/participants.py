"""`asktwice participants`."""

import argparse
from pathlib import Path

from asktwice.errors import InputError
from asktwice.experiment.exports import is_exports, list_participants
from asktwice.tables import write_csv


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("exports", type=Path, help="a folder of an experiment's exports, or one such file")
    parser.add_argument("--out", type=Path, metavar="FILE", help="write a CSV file instead of printing")


def execute(args: argparse.Namespace) -> None:
    people = list_participants(args.exports)
    if args.out is None:
        print(people.drop(columns=["sitting"] if people["participant"].all() else []).to_string(index=False))
        return
    if args.out.is_file() and is_exports(args.out):
        raise InputError(f"{args.out} holds participants' answers. Give --out another file.")
    write_csv(people, args.out)
    print(f"Wrote {len(people)} sittings to {args.out}. It holds real ids: keep it private.")
