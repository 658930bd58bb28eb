"""Errors that a user can act on. Each message names the place, the cause and the way out."""

import shlex
from collections.abc import Iterator
from contextlib import contextmanager

# Python arguments that take a mapping, and the flag that is repeated for each entry on the command line.
_REPEATED_FLAGS = {"columns": "--column", "prompts": "--prompt", "conditions": "--condition"}
_flags = False


class AskTwiceError(Exception):
    """A problem that the command line reports in one message, without a traceback."""


class InputError(AskTwiceError, ValueError):
    """A file, table or option is wrong or ambiguous."""


class SourceUnavailable(AskTwiceError):
    """A third-party file is in neither the mirror nor the download folder, and cannot be downloaded."""


class CorruptSource(AskTwiceError):
    """A third-party file does not have its pinned hash."""


class RUnavailable(AskTwiceError):
    """R, lme4 or rpy2 is missing."""


class WriteFailed(AskTwiceError, OSError):
    """The system would not let a file be written."""

    @classmethod
    def at(cls, path: object, cause: OSError) -> "WriteFailed":
        """The error that names the file and the system's reason."""
        return cls(
            f"{path} could not be written ({cause.strerror or cause}). Check the path, its permissions and the "
            "free space, and close the file if it is open."
        )


@contextmanager
def naming_flags() -> Iterator[None]:
    """Within this context, `option` names command-line flags (--max-tokens) and not Python arguments (max_tokens)."""
    global _flags
    _flags = True
    try:
        yield
    finally:
        _flags = False


def option(name: str, *value: object) -> str:
    """An argument, and its value if one is given, as the user would type it.

    >>> option("max_tokens", 64), option("columns", {"item": "NAME"}), option("out")
    ('max_tokens=64', "columns={'item': 'NAME'}", '`out`')
    >>> with naming_flags():
    ...     option("max_tokens", 64), option("columns", {"item": "NAME"}), option("force", True)
    ('--max-tokens 64', '--column item=NAME', '--force')
    """
    if not _flags:
        return f"{name}={value[0]!r}" if value else f"`{name}`"
    flag = "--" + name.replace("_", "-")
    match value:
        case () | (True,) if name not in _REPEATED_FLAGS:
            return flag
        case ():
            return _REPEATED_FLAGS[name]
        case (dict() as entries,):
            return " ".join(f"{_REPEATED_FLAGS[name]} {key}={entry}" for key, entry in entries.items())
        case (tuple() as parts,):
            return " ".join([flag, *map(str, parts)])
    return f"{flag} {'none' if value[0] is None else value[0]}"


def json_option(name: str, text: str) -> str:
    """An argument whose value is this JSON text, quoted where it is meant for a shell.

    >>> with naming_flags():
    ...     print(json_option("extra", '{"top_k": 5}'))
    --extra '{"top_k": 5}'
    """
    return f"{option(name)} {shlex.quote(text) if _flags else text}"
