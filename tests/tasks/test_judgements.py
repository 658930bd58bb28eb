from pathlib import Path

import pandas as pd
from hypothesis import given, settings
from hypothesis import strategies as st

from asktwice.tasks.english.ratings import score_rating
from asktwice.tasks.parts.reading import Said
from asktwice.tasks.registry import TASKS

RATINGS = {
    "5": 5, "5 - likely similar": 5, "**2**.": 2, "6/7": 6, "I'd give it a 3 out of 7.": 3, "Very similar": 6,
    "On a scale of 1 to 7, I would say 2.": 2, "Both have 4 legs. Rating: 6": 6, "4.5": 4.5, "Seven": 7,
    "5. Both are reptiles.": 5, "<think>7?</think>1": 1, "They are very dissimilar.": 2,
    "Considering 1 as 'extremely dissimilar' and 7 as 'extremely similar', it is 3": 3,
    "0": "undecided", "10": "undecided", "4 or 5": "undecided", "4-5": "undecided", "3/10": "undecided",
    "They are not very similar.": "undecided", "1. Size\n2. Shape": "undecided",
    "A: 6 Strongly Alike": 6, "A: 2-Unlike.": 2, "3 somewhat different": 3, "4 Neither similar nor dissimilar": 4,
    '{"why": "Both have 4 legs, so 7?", "rating": 2}': 2, "Some might say 6, but I would give it a 3.": 3,
    "6. Wait, one is a tool. 2": 2, "## Step 1\nThey differ.\n**Rating:** 2/7": 2, r"\(\boxed{5}\)": 5,
    "They share 2 similar features.": "undecided", "Both are 4-legged.": "undecided",
    "I do not understand this question.": "undecided", "I don't entertain such questions.": "refused",
    "I can't help with that.": "refused", "": "empty",
}  # fmt: skip
CHOICES = {
    "Oil can": "Oil can", "oilcan.": "Oil can", "**Boa**": "Boa python", "boa pythons": "Boa python",
    "Oil can or Boa python? Boa python": "Boa python", "Boa python, not oil can.": "Boa python",
    "A boa python is more similar to a snake than an oil can is.": "Boa python",
    "Of Oil can and Boa python, the one closest to Snake is Oil can.": "Oil can",
    "Boa python. An oil can is not alive.": "Boa python",
    "Snake": "undecided", "I can see why": "undecided", "Oil can or Boa python": "undecided",
    "Neither Oil can nor Boa python.": "undecided", "Oil can is not similar.": "undecided",
    "Oil can and Boa python are more similar.": "undecided", "An oil can is a container.": "undecided",
    "Oil can is more similar to Boa python.": "undecided",
}  # fmt: skip


def score_choice(reply, anchor, option1, option2, reasoned=False):
    trial = {"anchor": anchor, "option1": option1, "option2": option2}
    reading = TASKS["triplets-cot" if reasoned else "triplets"].read(trial, Said(reply))
    return reading.value, reading.status


def shown(reading):
    value, status = reading
    assert (status == "read") == (value is not None and value == value)
    return value if status == "read" else status


def test_ratings():
    assert {reply: shown(score_rating(reply)) for reply in RATINGS} == RATINGS


def test_ratings_with_a_reason_or_a_label_of_the_models_own():
    replies = pd.read_csv(Path(__file__).with_name("cases") / "rating_replies.csv")["reply"]
    assert [shown(score_rating(reply)) for reply in replies] == [2, 6, 2, "refused", 5]


def test_choices():
    assert {
        reply: shown(score_choice(reply, "Snake", "Oil can", "Boa python")) for reply in CHOICES
    } == CHOICES


def test_names_that_overlap_or_look_like_patterns():
    assert score_choice("Snake charmer", "Flute", "Snake", "Snake charmer")[0] == "Snake charmer"
    assert score_choice("snake", "Flute", "Snake charmer", "Snake")[0] == "Snake"
    assert score_choice("Sea horse", "Sea horse", "Horse", "Crab")[0] is None
    assert score_choice("c++", "Java", "C", "C++")[0] == "C++"


def test_only_the_conclusion_of_a_chain_of_thought_counts():
    steps = "Step 1: both are very similar. A toad hops."
    assert score_rating(f"{steps} The answer is 2.", reasoned=True) == (2, "read")
    assert score_rating(f"{steps} The answer: 3s.", reasoned=True)[1] == "undecided"
    assert score_rating(steps, reasoned=True, cut_off=True)[1] == "cut off"
    assert score_choice(f"{steps} So the answer is Axe.", "Saw", "Toad", "Axe", reasoned=True)[0] == "Axe"
    assert score_choice(f"{steps} The answer is Saw.", "Saw", "Toad", "Axe", reasoned=True)[0] is None


def test_verification():
    def verified(reply, feature="have tail"):
        return TASKS["verification"].read({"feature": feature}, Said(reply)).response

    assert list(map(verified, ("\n\nYes", "No, yes.", "Yes/No: No"))) == ["yes", "no", "no"]
    restated = ["Toads have a tail.", "Toads don't have tails, but legs.", "A toad has no tail"]
    assert list(map(verified, restated)) == ["yes", "no", "no"]
    assert verified("Toads cannot fly.", "can fly") == "no"
    assert verified("Toads have no legs") == "undecided"


@settings(derandomize=True, max_examples=150, deadline=None, database=None)
@given(st.lists(st.sampled_from([*CHOICES, *RATINGS]) | st.text(max_size=8), max_size=3).map(" ".join))
def test_a_reading_is_on_the_scale_and_favours_neither_position(reply):
    assert not abs(score_rating(reply)[0] - 4) > 3
    options = ("Oil can", "Boa python")
    assert score_choice(reply, "Snake", *options) == score_choice(reply, "Snake", *options[::-1])
