"""What goes to a respondent, and what comes back."""

from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from asktwice.errors import AskTwiceError

STOP, LENGTH, FILTERED = "stop", "length", "content_filter"
NEXT_QUESTION = ("\nQ:", "\nQuestion:")  # Where a base model has answered, and begins to invent an example.

Tokens = tuple[int, ...]


class RunStopped(AskTwiceError):
    """Asking cannot usefully go on. Every reply received so far is kept."""


class NoEmbeddings(RunStopped):
    """The server has no vectors for this model."""


@dataclass(frozen=True)
class Request:
    """One prompt. `examples` and then `history`, the earlier turns of its chat, are prompts with their replies."""

    prompt: str
    max_tokens: int = 1
    temperature: float | None = 0.0  # None sends a server no temperature.
    seed: int = 0
    history: tuple[tuple[str, str], ...] = ()
    options: tuple[str, ...] = ()  # If given, weigh these by log-probability and generate nothing.
    embed: bool = False
    system: str | None = None
    examples: tuple[tuple[str, str], ...] = ()

    def messages(self) -> list[dict[str, str]]:
        """The chat so far, in the form that chat templates and servers take."""
        turns = [*(text for pair in (*self.examples, *self.history) for text in pair), self.prompt]
        chat = [{"role": ("user", "assistant")[i % 2], "content": text} for i, text in enumerate(turns)]
        return [{"role": "system", "content": self.system}, *chat] if self.system else chat

    def plain_text(self) -> str:
        """The chat so far for a model that has no chat format: each turn on a line of its own.

        With examples, the turns are labelled, so that the model knows when to answer and its reply has an end.
        """
        if not self.examples:
            return "\n".join(message["content"] for message in self.messages())
        earlier = [f"Q: {prompt}\nA: {reply}" for prompt, reply in (*self.examples, *self.history)]
        return "\n\n".join(filter(None, [self.system, *earlier, f"Q: {self.prompt}\nA:"]))


@dataclass(frozen=True)
class Reply:
    """One reply as received. A failed request has only `error`."""

    text: str | None = None
    finish: str | None = None
    prompt_tokens: int | None = None
    completion_tokens: int | None = None
    logprobs: dict[str, float] | None = None
    vector: list[float] | None = None
    reasoning: str | None = None
    refusal: str | None = None
    reasoning_tokens: int | None = None  # Some servers report only this count, and not the thinking itself.
    served_by: str | None = None  # The model that a server says it used.
    provider: str | None = None  # To whom a router passed the request.
    system_fingerprint: str | None = None  # A server's name for its own configuration.
    sent: dict[str, Any] | None = None  # The fields of a server request, other than the model and the text.
    error: str | None = None


def token_count(value: Any) -> int | None:
    """A number of tokens as a server gave it, even as text. None for anything that is no count."""
    if value is None or type(value) is int:  # As nearly all are, and a large run has two for every reply.
        return value if value is None or value >= 0 else None
    with suppress(TypeError, ValueError, OverflowError):
        if not isinstance(value, bool) and (count := int(float(value))) >= 0:
            return count
    return None
