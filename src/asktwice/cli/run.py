"""`asktwice run`."""

import argparse
from collections.abc import Callable

from asktwice.cli.respondent import add_respondent_arguments
from asktwice.errors import InputError

# Those of the registry, which takes a second to import.
_TASKS = (
    "comprehension, grammaticality, listing, verification, triplets, ratings, triplets-cot, ratings-cot, odd-one-out, "
    "vectors"
)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """The flags are the arguments of `run`, whose own default holds for any that is not given."""
    parser.allow_abbrev, parser.argument_default = False, argparse.SUPPRESS
    parser.epilog = (
        "The same command resumes an interrupted run. A server's key comes from OPENAI_API_KEY, and any extra "
        "headers from OPENAI_CUSTOM_HEADERS."
    )
    parser.add_argument("model", help="a Hugging Face name or folder, or a model on the server at --base-url")
    parser.add_argument("--out", required=True, metavar="DIR", help="the run's folder")
    parser.add_argument("--name", help="the name to report it under (default: the model's short name)")

    parser.add_argument("--condition", dest="conditions", type=_pair("reasoning=on"), action="append",
                        metavar="NAME=LEVEL", help="label the run for the report; this changes no prompt")  # fmt: skip

    add = parser.add_argument_group("what to ask").add_argument
    add("--tasks", help=f"comma-separated: {_TASKS}, features, all (default: comprehension)")
    add("--items", metavar="FILE", help="your own items, with columns item, prompt, answer")
    add(
        "--concepts",
        metavar="FILE|leuven",
        help="your own concepts, with columns concept and optionally category; or the Leuven norms, "
        "all (leuven) or by category (leuven:bird,fruit)",
    )
    add("--prompt", dest="prompts", type=_pair("'one-word={prompt} Say yes or no.'"), action="append",
        metavar="NAME=TEXT", help="replace the prompt of a setting (open-length, one-word) or of a task")  # fmt: skip
    add("--settings", metavar="NAME", help="ask only open-length or only one-word (default: both)")
    add("--paraphrases", metavar="FILE", help="ask each trial in every wording: columns paraphrase, template")
    add(
        "--repetitions",
        type=int,
        metavar="N",
        help="how often to ask each trial (default: 3 in comprehension, else 1)",
    )
    add("--chat-length", type=int, metavar="N", help="comprehension questions in one chat (default: 1)")
    add(
        "--triplets",
        type=_triplets,
        metavar="N|people",
        help="ask N random triplets, or those that the paper's people saw",
    )
    add("--both-orders", action="store_true", help="ask each triplet with its options in both orders")
    add(
        "--features-from",
        metavar="gpt3|RUN|FILE",
        help="verify the features of davinci-002 (gpt3), of another run, or of a table",
    )
    add("--top-features", type=int, metavar="N", help="verify only the N most listed features")

    add = parser.add_argument_group("how to ask").add_argument
    add("--system", metavar="TEXT", help="a system prompt")
    add("--examples", metavar="FILE", help="few-shot examples, with columns prompt and reply")
    add("--seed", type=int, help="the random seed; it is not sent to a server (default: 0)")
    add("--forced-choice", action="store_true", help="choose among the options by log-probability")
    add_respondent_arguments(parser, temperature="0.7 or 0, by task", cap="512 or 32, by task")

    add = parser.add_argument_group("how much to spend").add_argument
    add("--dry-run", action="store_true", help="show the number of requests and sample prompts, and stop")
    add(
        "--limit",
        type=int,
        metavar="N",
        help="a pilot: ask only N items, triplets, pairs or concepts in each task",
    )
    add("--max-requests", type=int, metavar="N", help="stop once the folder holds N replies")


def execute(args: argparse.Namespace) -> None:
    """Run the model."""
    from asktwice.runs.asking import run

    given = {name: value for name, value in vars(args).items() if name not in ("command", "execute")}
    conditions: dict[str, str] = {}
    for name, level in given.get("conditions", ()):
        if conditions.setdefault(name, level) != level:
            raise InputError(
                f"--condition gives {name} two levels, {conditions[name]} and {level}. A run has one, so give "
                "the other a run of its own, with another --out."
            )
    given.update(prompts=dict(given.get("prompts", ())), conditions=conditions)
    run(**given)


def _triplets(text: str) -> int | str:
    if text != "people" and not text.isdecimal():
        raise argparse.ArgumentTypeError("give a number, or people")
    return text if text == "people" else int(text)


def _pair(example: str) -> Callable[[str], tuple[str, str]]:
    def parse(text: str) -> tuple[str, str]:
        name, equals, value = text.partition("=")
        if not equals:
            raise argparse.ArgumentTypeError(f"give NAME=TEXT, such as {example}")
        return name.strip(), value

    return parse
