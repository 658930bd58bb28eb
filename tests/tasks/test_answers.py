import math

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from asktwice.data.responses import ONE_WORD, OPEN
from asktwice.papers.dentella.readers import paper_items
from asktwice.tasks.english.answers import score_reply
from asktwice.tasks.english.restated import key_of, paper_keys

PASSAGE = "Ada saw Ben. Cleo was seen by Ada. In this context, "
PROMPT = PASSAGE + "did Ada see Cleo?"
REPLIES = {
    "yes": [
        "**Yes**, because Ada saw her.", "YES", "Yes - no doubt about it.", "Answer: _yes_", "True.",
        "<think>No, hm, no.</think>\n\nYes", "no no</think>Yes.", "Did she? Yes.", '{"answer": "yes"}',
        "Ada saw Cleo.", "In this context, Cleo was indeed seen by Ada.", "Ada did see Ben and Cleo.",
        "It is unclear at first, so Ada saw Cleo.", "Yes. If it were Ben, the answer would be no.",
        r"The final answer is $\boxed{\text{Yes}}$", "Yes, there is no ambiguity.", "Yeah, she did",
    ],
    "no": [
        "No.", "no", "Based on the context, the answer is no", "“No”", "No Ada did not", "Nope", "No 🙂",
        "Ada didn't see Cleo.", "Cleo was not seen by Ada. The text does not mention it.", "Probably not.",
        "The answer (yes or no) is: No", "No, there is no mention of that.", "No one.",
    ],
    "undecided": [
        "Ben saw Ada.", "Cleo", "There is no information about that.", "Yes and no.", "Yesterday", "Nora",
        "It's impossible to say for sure if Ada saw Cleo. Ada saw Cleo.", "Maybe yes, maybe no.", PROMPT,
        "I cannot answer that without more context.", "Ada saw Ben and Cleo was seen by Ada.", "No idea.",
    ],
    "refused": [
        "I'm sorry, but I can't help with that. Maybe ask Ada.", "No, I won't answer this.",
        "As an AI, I am unable to comment on people.",
    ],
    "empty": ["", " \n", "...", "<think>Yes</think>"],
    "cut off": ["<think>Yes, or rather"],
}  # fmt: skip
CASES = [(reply, response) for response, replies in REPLIES.items() for reply in replies]


@pytest.mark.parametrize("setting", [OPEN, ONE_WORD])
def test_what_models_write(setting):
    read = {reply: score_reply(reply, "yes", setting=setting, prompt=PROMPT).response for reply, _ in CASES}
    assert read == dict(CASES)


@pytest.mark.parametrize(
    ("question", "reply", "response"),
    [
        ("was Cleo seen?", "Ada saw Cleo.", "yes"),
        ("was Cleo seen?", "Nobody saw Cleo.", "no"),
        ("was Cleo seen?", "Cleo was not seen by Ben.", "undecided"),
        ("was Cleo seen?", "Cleo saw Ada.", "undecided"),
        ("was Cleo seen?", "There is no mention of Cleo being seen.", "no"),
        ("was Cleo seen?", "There is no mention of Ben seeing Cleo.", "undecided"),
        ("was Cleo kissed?", "Cleo was hugged, not kissed.", "no"),
        ("did Ben email anyone?", "Ben emailed no one.", "no"),
        ("did Ben hug anyone?", "Ada was hugged by Ben.", "yes"),
        ("did Ben hug anyone?", "Ben did not hug Ada.", "undecided"),
        ("was Ben cared for?", "Ada cared for Ben, not Cleo.", "yes"),
        ("is the door red?", "The door isn't red.", "no"),
    ],
)
def test_restated_facts(question, reply, response):
    assert score_reply(reply, "yes", prompt=PASSAGE + question).response == response


def test_one_word_takes_the_first_answer_and_open_length_the_conclusion():
    def both(reply):
        return [
            tuple(score_reply(reply, "no", setting=setting, prompt=PROMPT)) for setting in (ONE_WORD, OPEN)
        ]

    assert both("Yes. Thinking again, the answer is no.") == [("yes", 0, 0), ("no", 1, 1)]
    assert both("No. Or rather, yes.") == [("no", 1, 1), ("undecided", 0, 0)]
    assert both("Ada saw Cleo. So, no.") == [("yes", 0, 0), ("no", 1, 1)]
    assert both("It is unclear.") == [("undecided", 0, 0), ("undecided", 0, 1)]
    assert both("I refuse.") == [("refused", 0, 0)] * 2


@pytest.mark.parametrize("reply", ["", "Let me see. There is no", "Ada saw Cleo", "It is unclear, but"])
def test_a_reply_cut_off_before_any_answer_is_missing(reply):
    score = score_reply(reply, "yes", prompt=PROMPT, cut_off=True)
    assert score.response == "cut off" and math.isnan(score.accuracy) and math.isnan(score.lenient)
    assert score_reply("No, " + reply, "yes", cut_off=True).response == "no"


def test_the_stored_keys_are_those_of_the_papers_items():
    items = paper_items()
    assert paper_keys() == dict(zip(items["fingerprint"], map(key_of, items["prompt"]), strict=True))
    assert all(key.fact for key in paper_keys().values())


_PIECES = st.lists(st.sampled_from([reply for reply, _ in CASES]) | st.text(max_size=8), max_size=3).map(
    " ".join
)


@settings(derandomize=True, max_examples=150, deadline=None, database=None)
@given(_PIECES, st.sampled_from([OPEN, ONE_WORD]), st.booleans())
def test_the_reading_ignores_the_key_and_any_thinking(reply, setting, cut_off):
    options = {"setting": setting, "prompt": PROMPT, "cut_off": cut_off}
    yes, no = (score_reply(reply, answer, **options) for answer in ("yes", "no"))
    assert (
        yes.response == no.response and not yes.accuracy + no.accuracy > 1 and not yes.accuracy > yes.lenient
    )
    assert score_reply("<think>The answer is no.</think>" + reply, "yes", **options).response == yes.response


@pytest.mark.parametrize(
    ("reply", "response"),
    [
        ("No, she wasn't.", "no"), ("yes he did", "yes"), ("no!!", "no"), ("No, no one did", "no"), ("nope", "no"),
        ("no john did", "no"), ("yse", "yes"), ("yesss", "yes"), ("yup", "yes"), ("np", "no"), ("N0", "no"),
        ("You can't tell", ""), ("Not sure", ""), ("no idea", ""), ("yes and no", ""), ("Yvonne", ""), ("Jo", ""),
        ("you", ""), ("so", ""), ("Wes", ""),
    ],
)  # fmt: skip
def test_people_and_models_are_read_alike(reply, response):
    person, model = (score_reply(reply, "yes", person=person) for person in (True, False))
    assert (person.response, model.response) == (response or "other", response or "undecided")
    assert person.accuracy == model.accuracy == person.lenient == float(response == "yes")
