"""What a server's response holds, in any of the dialects that call themselves OpenAI-compatible."""

import json
import math
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from typing import Any

import numpy as np

from asktwice.respondents.exchange import FILTERED, Reply, token_count

SPACE = " "  # As an extra option, this collects the probability that the first token is a lone space.
_LONGEST_SHOWN = 700  # Gemini gives its reason after some 400 characters of links.
_LONGEST_SEARCHED = 20_000
_MASK = r"\*{2,}|\.{3}|…"
_TELLING = 8  # A word that shares this many consecutive characters with a secret is hidden.


@dataclass(eq=False)
class Fault(Exception):
    """A failed attempt at a request. `status` is the HTTP status, or 0 if no response came."""

    words: str  # The server's message. It may quote a secret, so print or store only `shown`.
    status: int = 0
    body: str = ""
    retry_after: str = ""
    reached: bool = True

    @classmethod
    def of(cls, status: int, body: str, retry_after: str = "") -> "Fault":
        """The fault in a response. Some servers send an error with status 200, and its real status inside."""
        words, code = _complaint(body)
        if status == 200 and code in map(str, range(400, 600)):
            status = int(code)
        return cls(words[:_LONGEST_SEARCHED], status, body[:_LONGEST_SEARCHED], retry_after)

    def shown(self, secrets: Iterable[str]) -> str:
        """The fault in one line, without the secrets, whether they are quoted whole, in part or masked."""
        text = self.words
        for secret in secrets:
            text = _without(secret, text) if len(secret) > 3 else text
        text = " ".join("".join(one if one.isprintable() else " " for one in text).split())
        text = text[:_LONGEST_SHOWN].rstrip(".")
        return f"HTTP {self.status}: {text or 'no explanation'}" if self.status else text


def _without(secret: str, text: str) -> str:
    pieces = {secret[start : start + _TELLING] for start in range(len(secret) - _TELLING + 1)}

    def quotes(word: str) -> bool:
        start, *rest = re.split(_MASK, word)
        masked = bool(rest and start + rest[-1]) and secret.startswith(start) and secret.endswith(rest[-1])
        return masked or any(piece in word for piece in pieces)

    words = r"(?:[\w*…%+-]|\.{3})+"
    return re.sub(
        words, lambda word: "[secret]" if quotes(word[0]) else word[0], text.replace(secret, "[secret]")
    )


def _complaint(body: str) -> tuple[str, str]:
    """The message and code of a server's error, however it is nested. Without a message, the whole body serves."""
    try:
        error = json.loads(body)
    except ValueError:
        page = body[:_LONGEST_SEARCHED]
        return re.sub(r"(?is)<(script|style)\b.*?</\1>|<[^<>]*>", " ", page) if "</" in page else page, ""
    code, provider = "", ""
    while isinstance(error, list | dict) and error:
        if isinstance(error, list):
            error = error[0]
            continue
        code = str(error.get("code") or code)
        with suppress(LookupError, TypeError):  # OpenRouter passes its provider's error on.
            provider = ": " + _complaint(error["metadata"]["raw"])[0]
        if "msg" in error:  # A failed validation, which names the field apart.
            return f"{error.get('loc', '')} {error['msg']}", code
        # An `error` that is text may be only the name of the status, so it comes after a message.
        inner = [error.get(name) for name in ("message", "detail", "error", "choices")]
        error = next(filter(None, [*(one for one in inner if isinstance(one, dict)), *inner]), None)
    return (error if isinstance(error, str) else body) + provider, code


@contextmanager
def _well_formed(body: str) -> Iterator[None]:
    """Turn a failure to find the reply in `body` into a Fault."""
    try:
        yield
    except (ValueError, LookupError, TypeError, AttributeError):
        fault = Fault.of(200, body)
        fault.words = f"no reply in the response: {fault.words}" if fault.status == 200 else fault.words
        raise fault from None


def completion(text: str, options: Sequence[str]) -> Reply:
    """The reply of /chat/completions or /completions. `logprobs` is None where the server sent none."""
    with _well_formed(text):
        body = json.loads(text)
        choice = body["choices"][0]
        finish = str(choice.get("finish_reason") or "")
        # Gemini adds its reason to the finish, and then may send no message.
        filtered = finish if finish.startswith(f"{FILTERED}:") else None
        message = choice.get("message") or {"content": choice.get("text") if filtered else choice["text"]}
        if finish in ("error", "abort") or choice.get("error"):
            raise ValueError
        content = message.get("content")
        thoughts = (message.get("reasoning_content"), message.get("reasoning"))
        likeliest = _first_tokens(choice.get("logprobs") or {}) if options else []
        return Reply(
            text=_text(content),
            finish=finish or None,
            logprobs=_option_logprobs(likeliest, options) if likeliest else None,
            reasoning=next(filter(None, [*map(_text, thoughts), _thinking_parts(content)]), None),
            refusal=_text(message.get("refusal")) or (None if _text(content) else filtered),
            **_about(body),
        )


def embedding(text: str) -> Reply:
    """The reply of /embeddings."""
    with _well_formed(text):
        body = json.loads(text)
        numbers = body["data"][0]["embedding"]
        vector = [float(value) for value in numbers]
        if not (isinstance(numbers, list) and vector and all(map(math.isfinite, vector))):
            raise ValueError
        return Reply(vector=vector, **_about(body))


def _about(body: dict[str, Any]) -> dict[str, Any]:
    """Who answered and with how many tokens. An odd value here is no reason to lose a reply."""
    usage = body["usage"] if isinstance(body.get("usage"), dict) else {}
    details = usage.get("completion_tokens_details")
    thought = token_count(details.get("reasoning_tokens")) if isinstance(details, dict) else None
    read = token_count(usage.get("prompt_tokens", usage.get("input_tokens")))
    written = token_count(usage.get("completion_tokens", usage.get("output_tokens")))
    if not thought and read and written is not None:  # Some servers count thinking only in the total.
        thought = max((token_count(usage.get("total_tokens")) or 0) - read - written, 0)
    return {
        "prompt_tokens": read,
        "completion_tokens": written,
        "reasoning_tokens": thought or None,
        "served_by": body.get("model") or None,
        "provider": body.get("provider") or None,
        "system_fingerprint": body.get("system_fingerprint") or None,
    }


def _text(content: Any) -> str:
    """Text that comes whole or in parts."""
    if isinstance(content, list):
        return "".join(map(_text, content))
    if isinstance(content, dict):
        return _text(content.get("text")) if content.get("type", "text") in ("text", "output_text") else ""
    return "" if content is None else str(content)


def _thinking_parts(content: Any) -> str:
    parts = content if isinstance(content, list) else []
    return _text([part.get("thinking") for part in parts if isinstance(part, dict)])


def _first_tokens(logprobs: dict[str, Any]) -> list[tuple[str, float]]:
    """The likeliest first tokens and their log-probabilities, likeliest first."""
    if logprobs.get("content"):
        pairs = [(one["token"], one["logprob"]) for one in logprobs["content"][0].get("top_logprobs") or ()]
    else:
        pairs = list(((logprobs.get("top_logprobs") or [None])[0] or {}).items())
    possible = [(token, value) for token, value in pairs if value is not None and math.isfinite(value)]
    return sorted(possible, key=lambda pair: -pair[1])


def _option_logprobs(tokens: list[tuple[str, float]], options: Sequence[str]) -> dict[str, float]:
    """Each option's log-probability, summed over the first tokens that begin that option and no other.

    The result is empty if no token begins an option, or if the likeliest token that does so begins several.
    """
    found: dict[str, float] = {}
    for token, logprob in tokens:
        start = token.strip().lstrip("Ġ▁").lower()  # Some servers show a space as their tokenizer spells it.
        begun = [option for option in options if start and option.lower().startswith(start)]
        if token in (SPACE, "Ġ", "▁") and SPACE in options:
            begun = [SPACE]
        if len(begun) > 1 and not found.keys() - {SPACE}:
            return {}
        if len(begun) == 1:
            found[begun[0]] = float(np.logaddexp(found.get(begun[0], -np.inf), logprob))
    return found
