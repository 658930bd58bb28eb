"""`asktwice score`."""

import argparse

from asktwice.cli.respondent import add_respondent_arguments
from asktwice.defaults import JUDGE_MAX_TOKENS


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """The run, where to put a copy of it, and any judge."""
    parser.epilog = "The model and server flags apply to --judge. A server's key comes from OPENAI_API_KEY."
    parser.add_argument("run", help="a folder that `asktwice run` wrote")
    parser.add_argument("--pack", metavar="DIR", help="also write a compressed copy, to share or to commit")
    parser.add_argument("--judge", metavar="MODEL", help="have this model read the undecided replies")
    parser.add_argument(
        "--remove-judge", action="store_true", help="discard a judge's readings, keeping a copy"
    )
    add_respondent_arguments(parser, temperature="0", cap=str(JUDGE_MAX_TOKENS))


def execute(args: argparse.Namespace) -> None:
    """Score the run and print the counts."""
    from asktwice.runs.respondent import RespondentOptions
    from asktwice.runs.scores import score

    asking = {name: value for name, value in vars(args).items() if name in RespondentOptions.model_fields}
    print(
        score(
            args.run,
            pack=args.pack,
            judge=args.judge,
            remove_judge=args.remove_judge,
            force=args.force,
            **asking,
        )
    )
