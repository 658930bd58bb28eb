"""Which of a server's faults are worth another try, which fail one request, and which stop the run."""

import random
import re
import time
from collections.abc import Iterable
from contextlib import suppress
from email.utils import parsedate_to_datetime

import tenacity

from asktwice.errors import json_option, option
from asktwice.respondents.bodies import Fault
from asktwice.respondents.credentials import HEADERS

_FIRST_PAUSE, _LONGEST_PAUSE, _LONGEST_RETRY_AFTER = 0.5, 60.0, 600.0
_SECONDS = {"h": 3600, "m": 60, "s": 1, "ms": 0.001}
_SPAN = r"(\d+(?:\.\d+)?) ?(ms|h|m|s)"
_DELAY = rf"(?:(?:retry|try again) (?:in|after) |retry_?delay\W+)((?:{_SPAN}[a-z]* ?)+)"

_NO_QUOTA = (
    r"insufficient[_ ](?:quota|credit|balance|funds)|credit balance|credits are depleted|billing_hard_limit|"
    r"key limit exceeded|\blimit: 0(?!\.?\d)"
)
_DAILY_QUOTA = r"\wPerDay|-per-day"  # Gemini advises a delay of seconds for this too.
_KEY = r"api[_ -]?key|\bkey\b|(?:access|auth\w*|bearer|invalid) token|credential|authenticat"
_WRONG_KEY = r"api[_ -]?key (?:not valid|expired)|(?:invalid|incorrect|valid) api[_ -]?key"
_UNKNOWN_MODEL = (
    r"model_not_found|(?:unknown|invalid) model|model\b.{0,120}(?:not exist|not found)|valid model"
)
_FLAGGED = (
    r"content[_ ]?(?:filter|policy|management)|invalid_prompt|flagged|moderation|guardrail|content violates"
)
_TOO_LONG = r"context[_ ](?:length|size|window)"
_NO_CHAT = (
    r"\b(?:no|default|missing|provide an?|have an?|without an?) chat[_ ]template\b|not a chat model|"
    r"template (?:is )?not (?:set|found|defined)"
)
_NO_VECTORS = r"(?:not support|n't support|unsupported).{0,40}embedding|embeddings? (?:\w+ ){0,2}not support"
_CAP_TOO_HIGH = r"max_(?:completion_)?tokens\W? is too large"
_NO_ROUTE = r"no endpoints found that can handle the requested parameters"
_NEEDS_HEADER = r"\w-\w+\W? header"
_REFUSED = (400, 403, 422)
REFUSES_A_FIELD = (*_REFUSED, 500)  # Some proxies pass a refusal on as their own failure.


def _says(fault: Fault, pattern: str) -> bool:
    return bool(re.search(pattern, f"{fault.words}\n{fault.body}", re.IGNORECASE))


def _no_quota(fault: Fault) -> bool:
    if fault.status == 402 or _says(fault, _NO_QUOTA):
        return True
    # Some servers word a limit per minute in the same way, but then say when to try again.
    passing = _retry_after(fault) or _says(fault, "retry|PerMinute")
    return _says(fault, "exceeded your current quota") and not passing


def is_flagged(fault: Fault) -> bool:
    """Whether content moderation rejected this prompt. That is no sign that the server is failing."""
    return 400 <= fault.status < 500 and _says(fault, _FLAGGED)


def may_pass(fault: BaseException, has_answered: bool) -> bool:
    """Whether a fault may be temporary, and so worth a retry. An address that has never answered is taken as wrong."""
    if not isinstance(fault, Fault):
        return False
    if not fault.status:
        return has_answered or fault.reached
    busy = fault.status in (200, 408, 409, 429) or (fault.status >= 500 and fault.status != 501)
    return busy and not (_no_quota(fault) or _says(fault, f"{_DAILY_QUOTA}|{_NO_CHAT}|{_NO_VECTORS}"))


def patience(state: tenacity.RetryCallState) -> float:
    """Seconds until the next try: doubling, with jitter, and no sooner than the server asks."""
    backoff = min(_FIRST_PAUSE * 2 ** min(state.attempt_number - 1, 10), _LONGEST_PAUSE)
    fault = state.outcome.exception() if state.outcome else None
    asked = _retry_after(fault) if isinstance(fault, Fault) else 0.0
    return max(backoff * random.uniform(0.75, 1.25), min(asked, _LONGEST_RETRY_AFTER))


def _retry_after(fault: Fault) -> float:
    """The delay that a server asks for, in its header or else in words such as "retry in 1m30s"."""
    with suppress(ValueError):
        return float(fault.retry_after)
    with suppress(ValueError):
        return parsedate_to_datetime(fault.retry_after).timestamp() - time.time()
    delay = re.search(_DELAY, fault.body.lower())
    return sum(float(count) * _SECONDS[unit] for count, unit in re.findall(_SPAN, delay[1] if delay else ""))


def refuses_max_tokens(fault: Fault) -> bool:
    """Whether the server wants the cap under its newer name, as those of reasoning models do."""
    unsupported = r"max_completion_tokens|(?:unsupported|unknown|unrecognized) \w+:? .?max_tokens"
    too_many = _says(fault, f"{_TOO_LONG}|{_CAP_TOO_HIGH}")
    return fault.status in (400, 422) and _says(fault, unsupported) and not too_many


def is_cut_off(fault: Fault) -> bool:
    """Whether this is how GPT-5 says that a reply reached its cap."""
    return fault.status == 400 and _says(fault, "model output limit was reached")


def gives_no_reason(fault: Fault, fields: Iterable[str]) -> bool:
    """Whether a request was refused for no known cause, and without naming any of its fields."""
    reasons = (_FLAGGED, _TOO_LONG, _UNKNOWN_MODEL, _NO_CHAT, _NEEDS_HEADER, r"\bsystem\b|is a chat model")
    explained = _no_quota(fault) or _refuses_key(fault) or _says(fault, "|".join(reasons))
    names_one = any(re.search(rf"\b{re.escape(name)}\b", fault.words) for name in fields)
    return _says(fault, _NO_ROUTE) or (fault.status in (400, 422) and not (explained or names_one))


def fewer_logprobs(fault: Fault, asked: int) -> int | None:
    """The lower limit on the likeliest tokens that a refusal names, if it leaves two to compare."""
    if fault.status not in _REFUSED or not _says(fault, "logprobs"):
        return None
    numbers = map(int, re.findall(r"(?<![\w.-])\d{1,2}(?![\w-]|\.\d)", fault.words))
    return max((number for number in numbers if 2 <= number < asked), default=None)


def gives_no_vectors(fault: Fault) -> bool:
    """Whether the server makes no embeddings with this model, whatever the text."""
    if _no_quota(fault) or is_flagged(fault) or _refuses_key(fault):
        return False
    return fault.status in (*_REFUSED, 404, 405, 501) or _says(fault, _NO_VECTORS)


def _refuses_key(fault: Fault) -> bool:
    return fault.status == 401 or _says(fault, _KEY if fault.status == 403 else _WRONG_KEY)


def reason_to_stop(fault: Fault, cause: str, model: str, *, has_answered: bool, chat: bool) -> str | None:
    """A message if every other request would fail in the same way, or else None. `cause` is safe to print."""
    if _no_quota(fault):
        return (
            f"The account has no quota left for {model} ({cause}). Add credit, and the same command resumes."
        )
    if fault.status == 429 and _says(fault, _DAILY_QUOTA):
        return f"The account has no quota left for today ({cause}). Tomorrow, the same command resumes."
    if not has_answered and _says(fault, _CAP_TOO_HIGH):  # Later on, one long prompt is the likelier cause.
        return f"The server refused the token cap ({cause}). Give a lower {option('max_tokens')}."
    if is_flagged(fault) or _says(fault, _TOO_LONG):
        return None
    if advice := _refused_setting(fault, cause, model, chat):
        return advice
    if fault.status in (400, 401, 403) and re.search(_NEEDS_HEADER, fault.words):
        return f"The server wants a header ({cause}). Set {HEADERS} to its name and value, as Name: value."
    if _says(fault, _NO_ROUTE):
        return f"No provider takes these settings ({cause}). Check {option('extra')} and {option('temperature')}."
    if _refuses_key(fault):
        return f"The server refused the key ({cause}). Set OPENAI_API_KEY to one that may use {model}."
    if fault.status == 404 or (fault.status in (400, 422) and _says(fault, _UNKNOWN_MODEL)):
        endpoint = "" if chat else f" It may also have no use for {option('completions')}."
        return (
            f"The server does not know the model {model} ({cause}). Check its name, and "
            f"{option('base_url')}.{endpoint}"
        )
    if has_answered or may_pass(fault, has_answered):
        return None
    if not fault.reached:
        return f"Cannot connect to the server ({cause}). Check {option('base_url')}, and that it is running."
    if fault.status == 403:
        return (
            f"The server forbade the first request ({cause}). Check {option('base_url')}, and that the account of "
            f"OPENAI_API_KEY may use {model} from here."
        )
    return (
        f"The server refused the first request ({cause}). Check {option('base_url')}, "
        f"{option('max_tokens')} and {option('extra')}."
    )


def _refused_setting(fault: Fault, cause: str, model: str, chat: bool) -> str | None:
    """Advice where the server's words name one of the user's settings."""
    if chat and _says(fault, _NO_CHAT):
        return f"{model} has no chat template ({cause}). Ask a base model with {option('completions', True)}."
    if not chat and _says(fault, "is a chat model"):
        return f"{model} takes only chats ({cause}). Leave out {option('completions')}."
    if fault.status not in _REFUSED:
        return None
    for pattern, what, way_out in (
        ("logprobs", "log-probabilities", f"Leave out {option('forced_choice')}"),
        ("chat_template_kwargs", "template arguments",
         f"Leave out {option('template_args')}. OpenAI and Gemini switch thinking off with "
         + json_option("extra", '{"reasoning_effort": "none"}')),
        (r"system (?:role|message|prompt)|developer instruction|support 'system'", "the system prompt",
         f"Leave out {option('system')}"),
        ("temperature", "the temperature", f"Give {option('temperature', None)} to send none"),
    ):  # fmt: skip
        if re.search(pattern, fault.words, re.IGNORECASE):
            return f"The server refused {what} ({cause}). {way_out}."
    return None
