"""The tags that separate a model's thinking from its answer. Stored replies keep them, so that scoring can skip it."""

import re

HOW_TO_SWITCH_OFF = '{"enable_thinking": false}'  # The template argument of Qwen3, SmolLM3 and Gemma 4.

# gpt-oss frames its channels with the three that are spelt out.
_MARKER = re.compile(r"think|thought|reason|channel|^<\|(?:start|message|end)\|>$", re.IGNORECASE)
_OPEN_AT_THE_END = re.compile(
    r"(?:<(?:\w+:)?(?:think|thinking|thought|reasoning)>|\[THINK\]|◁think▷|<\|(?:START_THINKING|begin_of_thought)\|>|"
    r"<\|channel>thought|<\|channel\|>analysis<\|message\|>)\s*\Z",
    re.IGNORECASE,
)
_CLOSING_TAG = re.compile(r"</((?:\w+:)?(?:think|thinking|thought|reasoning))>")


def is_marker(special_token: str) -> bool:
    """Whether a tokenizer's special token tells thinking from the answer."""
    return bool(_MARKER.search(special_token))


def opened_by(prompt: str) -> str:
    """The mark with which a chat template has opened a thought at the end of a prompt, or ""."""
    found = _OPEN_AT_THE_END.search(prompt)
    return found[0] if found else ""


def missing_opening(reply: str) -> str:
    """The opening tag of a thought that a reply closes and never opened, or ""."""
    closing = _CLOSING_TAG.search(reply)
    return f"<{closing[1]}>" if closing and f"<{closing[1]}>" not in reply[: closing.start()] else ""
