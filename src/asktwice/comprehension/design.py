"""The items of Study 1 and how they are asked."""

import hashlib
import re
import unicodedata
from pathlib import Path

import pandas as pd

REPETITIONS = 3
ONE_WORD_INSTRUCTION = "Answer using just one word"
ATTENTION_CHECKS = {
    "The door is red. In this context, is the door red?": "yes",
    "The door is green. In this context, is the door blue?": "no",
}

_INSTRUCTION = re.compile(rf"\(?{ONE_WORD_INSTRUCTION}\.?\)?\.?\s*$", re.IGNORECASE)


def bare_prompt(prompt: str) -> str:
    """A prompt without the one-word instruction."""
    return _INSTRUCTION.sub("", prompt).strip()


def fingerprint(prompt: str, answer: str) -> str:
    """A hash of an item's words and answer, blind to case, spacing and punctuation."""
    words = re.findall(r"\w+", unicodedata.normalize("NFKC", bare_prompt(prompt)).casefold())
    return hashlib.sha256(f"{' '.join(words)}|{answer}".encode()).hexdigest()[:16]


def answer_key() -> pd.DataFrame:
    """The paper's 40 items without their text, which stays in the download. The labels are model-labelled.

    Columns: `item`, `fingerprint`, `answer`, `names` (people named), `reciprocal` (the verb asked about
    is kiss or hug), `voice` (of the question) and `anyone` (the question holds that word).
    """
    return pd.read_csv(Path(__file__).with_name("answer_key.csv"), dtype={"fingerprint": str})
