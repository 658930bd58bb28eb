"""`asktwice experiment`."""

import argparse
import sys
from pathlib import Path

from asktwice.experiment import datapipe
from asktwice.experiment.building import write_experiment
from asktwice.tasks.registry import BROWSERS

_LINKS_SHOWN = 20
_TYPES = {"N": int, "SECONDS": float}
_OPTIONS = {
    "items": ("FILE", "your own items: columns item, prompt, answer and optionally item_set"),
    "concepts": ("FILE", "your own concepts: columns concept and optionally category"),
    "features_from": ("PATH", "the features to verify: from listing exports, a run, a table, or gpt3"),
    "top_features": ("N", "verify only the N most listed features"),
    "features_sheet": ("FILE", "where to keep the private sheet of listed features (default: beside DIR)"),
    "trials_per_person": ("N", "give each person at most N trials, plus any attention checks"),
    "repetitions": ("N", "how often a person gets each trial (default: 3 in comprehension, else 1)"),
    "settings": ("NAME", "give only open-length or only one-word (default: both)"),
    "time_limit": ("SECONDS", "the time allowed for each trial, which becomes a condition in the report"),
    "wording": ("FILE", "a TOML file that replaces instructions, questions or labels"),
    "results_url": ("URL", f"where to send the results: your server, or {datapipe.ADDRESS}"),
    "completion_url": ("URL", "the link on the last page, such as Prolific's completion URL"),
    "site_url": ("URL", "where you will host the site, or its JATOS study link; used to make the links"),
}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("task", metavar="TASK", help=f"one of {', '.join(BROWSERS)}")
    parser.add_argument("--out", type=Path, required=True, metavar="DIR", help="the folder to write")
    for name, (kind, purpose) in _OPTIONS.items():
        flag = "--" + name.replace("_", "-")
        parser.add_argument(flag, type=_TYPES.get(kind, str), metavar=kind, help=purpose)


def execute(args: argparse.Namespace) -> None:
    options = {name: getattr(args, name) for name in _OPTIONS}
    made = write_experiment(args.task, args.out, force=args.force, **options)
    print(f"Wrote the {args.task} experiment to {made.folder}.")
    print(f"Expected duration: about {max(1, round(made.minutes))} min for {made.trials} trials.")
    print("One link per cell:", *made.links[:_LINKS_SHOWN], sep="\n  ")
    if len(made.links) > _LINKS_SHOWN:
        print(f"  and {len(made.links) - _LINKS_SHOWN:,} more in {made.folder / 'links.csv'}")
    sys.stdout.flush()
    for warning in made.warnings:
        print(f"Warning: {warning}", file=sys.stderr)
