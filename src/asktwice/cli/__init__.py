"""The `asktwice` command. Each subcommand is a module with `add_arguments(parser)` and `execute(args)`.

Those with many flags import their work only in `execute`, so that `--help` is quick.
"""

import argparse
import atexit
import gc
import sys
from collections.abc import Sequence
from importlib import import_module

from asktwice.errors import AskTwiceError, naming_flags

_COMMANDS = {
    "run": "ask a model, and keep its replies in a folder",
    "score": "score a run's replies again, applying your corrections",
    "report": "analyse runs, files and experiment exports",
    "items": "write fresh comprehension items",
    "experiment": "write a browser experiment for people",
    "participants": "list who took part in an experiment, for paying them",
}


def main(argv: Sequence[str] | None = None) -> int:
    """Run one subcommand and return its exit status."""
    # pandas and matplotlib make many objects that live to the end. Searching them for cycles, as they are imported
    # and again at exit, would take a fifth of a small report's time.
    gc.set_threshold(50_000)
    atexit.register(gc.freeze)
    argv = list(sys.argv[1:] if argv is None else argv)
    parser = argparse.ArgumentParser(
        prog="asktwice", description="Do language models answer like people when asked again?"
    )
    commands = parser.add_subparsers(dest="command", required=True)
    for name, purpose in _COMMANDS.items():
        command = commands.add_parser(name, help=purpose, description=purpose.capitalize() + ".")
        if argv[:1] == [name]:  # Only the chosen command pays for its imports.
            module = import_module(f"asktwice.cli.{name}")
            module.add_arguments(command)
            command.add_argument(
                "--force",
                action="store_true",
                help="also replace files that you wrote or edited, keeping a copy of each",
            )
            command.set_defaults(execute=module.execute)
    args = parser.parse_args(argv)
    try:
        with naming_flags():
            return args.execute(args) or 0
    except (AskTwiceError, OSError) as error:
        print(f"asktwice: {error}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        print("asktwice: interrupted.", file=sys.stderr)
        return 130
