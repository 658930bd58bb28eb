"""A server's key and extra headers. They come from the environment, so that no command line or file holds them."""

import os
import re

from asktwice.respondents.exchange import RunStopped

KEY = "OPENAI_API_KEY"
HEADERS = "OPENAI_CUSTOM_HEADERS"  # Later versions of OpenAI's own clients read it too, in the same form.


def key() -> str:
    """The key, or "" if there is none."""
    found = os.environ.get(KEY, "").strip()
    if not (found.isascii() and found.isprintable()):
        raise RunStopped(f"{KEY} holds a character that no key has. Set it again.")
    return found


def headers() -> dict[str, str]:
    """The extra headers. Their names are in the client's own case, so that one can replace its Authorization."""
    found = {}
    for number, line in enumerate(os.environ.get(HEADERS, "").split("\n"), start=1):
        if header := re.fullmatch(r"([\w-]+) *: *([!-~][ -~]*)", line.strip(), re.ASCII):
            found[header[1].title()] = header[2]
        elif line.strip():
            raise RunStopped(
                f"{HEADERS}, line {number}: this is no header. Give one on each line, as Name: value, in ASCII."
            )
    return found
