"""What a paraphrase can quote of a comprehension item: any of its columns, and the two parts of its prompt."""

import re
from collections.abc import Mapping
from typing import Any

from asktwice.data.options import OPTIONS
from asktwice.data.placeholders import Placeholders, fill
from asktwice.errors import InputError
from asktwice.tasks.parts.kinds import item_answer

_TEXTS = ("prompt", "passage", "question")
_SENTENCE_END = re.compile(r"(?<=[.!?؟।])[\"'”»)]*\s+|(?<=[。！？])|\n")


def question_of(prompt: str) -> str:
    """The end of a prompt, from the start of its last question. Without a question mark, the whole prompt."""
    last = max(map(prompt.rfind, "?？؟"))
    starts = [end.end() for end in _SENTENCE_END.finditer(prompt) if end.end() <= last]
    return prompt[max(starts, default=0) :].strip()


def item_placeholders(item: Mapping[str, Any]) -> Placeholders:
    """The placeholders that a paraphrase can use, for items with these columns."""
    return Placeholders([{*item, *_TEXTS} - {"fingerprint", OPTIONS}], {OPTIONS})


def item_words(item: Mapping[str, Any], prompt: str) -> dict[str, str]:
    """The value of each placeholder for one item. Columns `passage` and `question` override the prompt's parts."""
    question = question_of(prompt)
    parts = {"passage": prompt.removesuffix(question).strip(), "question": question}
    columns = {name: "" if value is None else str(value) for name, value in item.items()}
    return parts | columns | {"prompt": prompt, OPTIONS: " / ".join(item_answer(item).options)}


def without_text(words: Mapping[str, str]) -> dict[str, str]:
    """The placeholders' values with the item's id in place of its text, which is not stored for the paper's items."""
    name = f"item {words['item']}"
    return {**words, **{part: f"[{name}]" if part == "prompt" else f"[{part} of {name}]" for part in _TEXTS}}


def check_wordings(paraphrases: Mapping[str, str], items: Mapping[str, Mapping[str, str]]) -> None:
    """Refuse a template that quotes an empty cell, or that asks two items in the same words."""
    for name, template in paraphrases.items():
        seen: dict[str, str] = {}
        for item, words in items.items():
            if empty := [
                column for column, text in words.items() if not text and f"{{{column}}}" in template
            ]:
                raise InputError(
                    f"The paraphrase {name!r} quotes {{{empty[0]}}}, which is empty for the item {item!r}. Fill in a "
                    "column of that name."
                )
            if (other := seen.setdefault(fill(template, words), item)) != item:
                raise InputError(
                    f"The paraphrase {name!r} asks the items {other!r} and {item!r} in the same words. Add the "
                    "placeholder of what tells them apart."
                )
