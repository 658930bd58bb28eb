"""`asktwice report`."""

import argparse
from typing import Any


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """The flags are the arguments of `report`."""
    parser.allow_abbrev = False
    add = parser.add_argument
    add(
        "inputs",
        nargs="+",
        metavar="INPUT",
        help="a run, a folder of runs or of exports, or a CSV, TSV, xlsx or JSON Lines file",
    )
    add(
        "--out",
        default="report",
        metavar="DIR",
        help="where report.html and its tables go (default: %(default)s)",
    )
    add(
        "--column",
        action="append",
        default=[],
        metavar="ROLE=NAME",
        help="say which of your columns plays a role, as in item=sentence",
    )
    add(
        "--factors",
        action="append",
        default=[],
        metavar="A,B",
        help="columns to test as factors, from the items, the trials or --people",
    )
    add(
        "--people",
        metavar="FILE",
        help="a table of participants: column participant, and optionally exclude, age, gender and factors",
    )
    add("--agent", choices=["people", "model"], help="who answered, where a file does not say")
    add(
        "--scale",
        nargs=2,
        type=float,
        metavar=("LEAST", "MOST"),
        help="your files' ratings for the least and the most similar pair (default: 1 7)",
    )
    add(
        "--draws",
        type=int,
        default=200,
        metavar="N",
        help="bootstrap samples for the tasks about concepts (default: %(default)s)",
    )
    add("--seed", type=int, default=0, help="the random seed for resampling (default: %(default)s)")
    add("--dry-run", action="store_true", help="show how each input is read, and stop")


def execute(args: argparse.Namespace) -> None:
    """Write the report. The analyses take seconds to import, so neither `--help` nor a dry run waits for them."""
    from asktwice.data.spreadsheet.columns import column_mapping

    reading: dict[str, Any] = {
        "columns": column_mapping(args.column),
        "agent": args.agent,
        "scale": tuple(args.scale) if args.scale else None,
        "factors": ",".join(args.factors),
        "people": args.people,
    }
    if args.dry_run:
        from asktwice.reporting.preview import preview

        print(preview(args.inputs, **reading))
        return
    from asktwice.reporting.building import report

    page = report(args.inputs, args.out, draws=args.draws, seed=args.seed, force=args.force, **reading)
    print(f"Wrote {page} with its tables, figures and draft.")
