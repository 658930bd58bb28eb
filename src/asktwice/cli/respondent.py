"""The flags that say how a model is reached, which `run` and `score --judge` share."""

import argparse
import json
from functools import partial
from typing import Any

from asktwice.defaults import CONCURRENCY, DTYPES, RETRIES, TIMEOUT


def add_respondent_arguments(parser: argparse.ArgumentParser, *, temperature: str, cap: str) -> None:
    """Add the flags, with these words for their defaults. One that is not given is left out of the arguments."""

    def group(title: str) -> Any:
        return partial(parser.add_argument_group(title).add_argument, default=argparse.SUPPRESS)

    add = group("any model")
    add(
        "--temperature",
        type=_temperature,
        metavar="T|none",
        help=f"none sends a server no temperature (default: {temperature})",
    )
    add("--max-tokens", type=int, metavar="N", help=f"the most tokens in a reply (default: {cap})")
    add(
        "--template-args",
        type=_object,
        metavar="JSON",
        help='arguments for the chat template, such as {"enable_thinking": false}',
    )

    add = group("a local model")
    add("--revision", help="a branch, tag or commit on the Hugging Face hub")
    add(
        "--dtype",
        choices=DTYPES,
        help=f"the precision; auto is the model's own, and suits a GPU (default: {DTYPES[0]})",
    )
    add("--batch-size", type=int, metavar="N", help="requests at a time (default: what fits in memory)")

    add = group("a server")
    add("--base-url", metavar="URL", help="an OpenAI-compatible server, such as http://localhost:8000/v1")
    add(
        "--extra",
        type=_object,
        metavar="JSON",
        help='more request fields, such as {"reasoning_effort": "low"}',
    )
    add("--completions", action="store_true", help="send plain text to /completions, for a base model")
    add("--concurrency", type=int, metavar="N", help=f"requests at a time (default: {CONCURRENCY})")
    add("--timeout", type=float, metavar="SECONDS", help=f"the longest wait for a reply (default: {TIMEOUT})")
    add("--retries", type=int, metavar="N", help=f"how often to retry a failed request (default: {RETRIES})")


def _temperature(text: str) -> float | str | None:
    words: dict[str, str | None] = {"none": None, "default": "default"}
    try:
        return words[text.lower()] if text.lower() in words else float(text)
    except ValueError:
        raise argparse.ArgumentTypeError("give a number, or none") from None


def _object(text: str) -> dict[str, Any]:
    try:
        fields = json.loads(text)
    except ValueError:
        fields = None
    if not isinstance(fields, dict):
        raise argparse.ArgumentTypeError('give a JSON object, such as \'{"reasoning_effort": "low"}\'')
    return fields
