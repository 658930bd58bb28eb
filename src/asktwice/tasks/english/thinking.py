"""The thinking that a reasoning model writes before its reply, which is never scored."""

import re

_NAME = r"(?:\w{1,12}:)?(?:think|thinking|reasoning|thought)"
# gpt-oss and Gemma name their channels. A server that drops special tokens leaves the bare name, fused to the text.
_OPENS = (
    rf"<{_NAME}>|\[THINK\]|◁think▷|<\|(?:begin_of_thought|start_thinking)\|>|"
    r"<\|channel\|> ?(?:analysis|commentary)|<\|channel> ?thought|<unused94>|"
    r"(?-i:\A(?:assistant)?analysis(?=[^a-z\s:.,]|\Z)|\Athought\n(?!\W*+\w++\W*+\Z))"
)
_CLOSES = (
    rf"</{_NAME}>|\[/THINK\]|◁/think▷|<\|(?:end_of_thought|end_thinking)\|>|"
    r"<\|channel\|> ?final(?:[^\n]{0,40}?<\|message\|>)?|<channel\|>|<unused95>|"
    r"(?-i:assistant ?final|\Afinal(?=[A-Z\d*])|\Athought\n)"
)
_MARKER = re.compile(rf"(?P<opens>{_OPENS})|{_CLOSES}", re.IGNORECASE)
_SPECIAL_TOKEN = re.compile(
    r"<\|start\|>assistant|<[|｜][\w▁]{1,40}[|｜]?>|<\w{1,40}\|>|<(?:/?s|pad|bos|eos|end_of_turn)>"
)
_BEGINS_TO_THINK = re.compile(
    r"\W*+(?:ok(?:ay)?|alright|so|hm+|let me|let's (?:see|think)|(?:first,? )?(?:we|I) (?:need|have|must|should)|"
    r"(?:the )?user|thinking|thought)\b",
    re.IGNORECASE,
)
_STILL_THINKS = re.compile(
    r"\b(?:hm+|wait(?=[,.!:…—]| no\b| a (?:sec|min|mom))|but wait|on second thoughts?|"
    r"the user (?:is ask|ask|want|sa)\w+|let(?: me|'s) (?:just )?"
    r"(?:think|see|(?:double.|re-?)?check|re-?read|read|reconsider|verify|make sure|confirm))\b",
    re.IGNORECASE,
)


def after_thinking(reply: str) -> tuple[str, bool]:
    """A reply without its thinking and its special tokens, and whether it ended inside a thought.

    A template may open the thought in the prompt, so a closing marker with no opening one closes all before it.
    """
    reply = reply.strip()
    kept: list[str] = []
    start, thinking = 0, False
    for marker in _MARKER.finditer(reply):
        if not thinking:
            kept.append(reply[start : marker.start()])
            if not marker["opens"]:
                kept.clear()
        start, thinking = marker.end(), bool(marker["opens"])
    if not thinking:
        kept.append(reply[start:])
    return _SPECIAL_TOKEN.sub(" ", " ".join(kept)).strip(), thinking


def has_a_thought(reply: str) -> bool:
    """Whether a reply contains any thinking. An empty pair of tags does not count."""
    unmarked = _SPECIAL_TOKEN.sub(" ", _MARKER.sub(" ", reply.strip()))
    return len(unmarked.split()) > len(after_thinking(reply)[0].split())


def begins_to_think(text: str) -> bool:
    """Whether a text opens as thinking does: "Okay, the user asks"."""
    return bool(_BEGINS_TO_THINK.match(text))


def thinks_aloud(text: str) -> bool:
    """Whether a text deliberates. If it was also cut off, it is probably thinking whose tags were lost."""
    return begins_to_think(text) or bool(_STILL_THINKS.search(text))
