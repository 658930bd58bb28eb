"""Replies that repeat one thing without end. Nothing is timed: the bounds that keep reading linear are checked."""

import re

import pytest

from asktwice.tasks.english.replies import plain_text, sentences
from asktwice.tasks.english.transcription import transcribe
from asktwice.tasks.parts.kinds import YesOrNo
from asktwice.tasks.parts.reading import Said

UNITS = [
    "_",
    "'",
    ".",
    " ",
    "\n",
    "(",
    "1",
    "猫",
    "a ",
    "a, ",
    "closer ",
    "against my ",
    "<a",
    "| a ",
    ". ! ",
]


@pytest.mark.parametrize("unit", UNITS)
def test_no_pattern_meets_a_long_word_or_a_long_sentence(unit):
    text = plain_text("a" + unit * 32_000 + "a")
    assert max(map(len, re.findall(r"\w+|\W+", text))) < 130
    assert max(map(len, sentences(text))) < 820


def test_an_answer_survives_the_noise_after_it_and_none_is_made_by_a_break():
    def read(reply):
        return YesOrNo(key="no").read(Said(reply)).response

    assert read("a" + "_" * 32_000 + "a") == "undecided"
    assert read("No. " + "and so on " * 500) == "no"
    assert {read("x" * shift + " there is no way" * 120) for shift in range(16)} == {"undecided"}


def test_an_endless_phrase_is_left_for_review():
    phrase = "It has " + "a, " * 10_000 + "tail"
    assert transcribe(phrase, "Dog") == [(phrase, "")]
