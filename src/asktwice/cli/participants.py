"""`asktwice participants`."""

import argparse
from pathlib import Path

from asktwice.data.tables import csv_text
from asktwice.data.writing import Destination, Mark
from asktwice.experiment.exports import list_participants

_HEADER = (
    rb"\Aparticipant,pseudonym,task,list,setting,sitting,trials,answered,minutes,status"
    rb"(,flag(,time_limit)?)?\r?\n"
)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("exports", type=Path, help="a folder of participants' result files, or one such file")
    parser.add_argument("--out", type=Path, metavar="FILE", help="write a CSV file instead of printing")


def execute(args: argparse.Namespace) -> None:
    people = list_participants(args.exports)
    if args.out is None:
        needless = {"sitting": people["participant"].all(), "flag": not people["flag"].any()}
        print(people.drop(columns=[name for name, drop in needless.items() if drop]).to_string(index=False))
        return
    mark = Mark(args.out.name, _HEADER)
    destination = Destination(args.out.parent, "participants", args.force, mark, one_file=True)
    destination.write({args.out.name: csv_text(people)})
    print(f"Wrote {len(people)} sittings to {args.out}. It holds real ids: keep it private.")
    if flagged := int(people["flag"].ne("").sum()):
        print(f"{flagged} of them are implausibly fast: see the column `flag`.")
