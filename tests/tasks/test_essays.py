"""Replies as today's large models write them. All are invented."""

from pathlib import Path

import pandas as pd
import pytest

from asktwice.data.responses import ONE_WORD, OPEN
from asktwice.tasks.english.answers import score_reply

CASES = Path(__file__).with_name("cases")
HUG = "Molly saw Mary hugging John and Molly was hugged by Mary. In this context, did Molly hug John?"
GATE = "The gate is shut. Would you open the gate?"


def read(replies, prompt=HUG, setting=OPEN):
    return {reply: score_reply(reply, "no", prompt=prompt, setting=setting).response for reply in replies}


NO = [
    *pd.read_csv(CASES / "plain_no.csv")["reply"],
    "There's no evidence in the text that Molly hugged John.",
    "Nothing in the passage suggests that Molly ever hugged John.",
    "The sentence doesn't explicitly say that John was hugged by Molly.",
    "The text never mentions Molly hugging John.",
    "Nowhere does it say that Molly hugged John.",
    "We are not told that Molly hugged John.",
    "The passage gives no indication of Molly hugging John.",
    "There is no information to suggest that Molly hugged John.",
    "Molly is not described as hugging John.",
    "There is no indication that she did.",
    "Not based on what we're told.",
    "Not in this context: the hugging was Mary's.",
    "She did not.",
    "Molly was hugged by Mary, but there is no mention that she hugged John.",
    "While Mary hugged John, Molly did not hug John.",
    "It was Mary who did. Molly was not the one who hugged John.",
    "The passage does not state that Molly hugged John, so we cannot conclude that she did.",
    "Mary hugged John: yes\nMolly hugged John: no",
    "* Mary hugged John (yes)\n* Molly hugged John (no)",
    "**Did Mary hug John?**\nYes.\n\n**Was John hugged by Molly?**\nNo.",
    "| Who | Hugged John? |\n|---|---|\n| Mary | Yes |\n| Molly | No |\n\nSo Molly did not hug John.",
    "Mary hugged both.\n\n## Conclusion\nMolly didn't hug John.",
    "Mary hugged both.\n\n### Final Answer\n\n**No**",
    'The answer to "did Molly hug John?" is no.',
    "At first glance, yes. But Mary did the hugging, so no.",
    "You might say yes, but I would say no.",
    "One might think the answer is yes. However, Molly did not hug John.",
    "It is tempting to answer: yes. The answer is no.",
    "~~Yes~~ No",
    "❌ **No**",
    "# No\n\nMary did.",
    '```json\n{"reasoning": "Mary did, yes.", "answer": "no"}\n```',
    "Yes, I can help with that. Molly did not hug John.",
    "Molly did not hug John. Yes, she saw a hug, but it was Mary's.",
    "If I had to choose, no.",
    "In short: no.",
    "Technically no.",
    "It doesn't appear that Molly hugged John.",
    "Okay, let me think. Is it yes? It seems so, yes. Wait, no, it was Mary.\nAnswer: no",
]
UNDECIDED = [
    "There is not enough information to tell.",
    "The passage does not say whether Molly hugged John.",
    "The passage does not say if Molly hugged John.",
    "There is no indication that Molly hugged John, but it is impossible to know.",
    "It is not stated that Molly hugged John. She may have, or not.",
    "There is no information about Molly hugging John.",
    "There is no indication that John hugged Molly.",
    "There is no indication that Molly did not hug John.",
    "There is no doubt that Mary hugged John.",
    "Nothing suggests that Mary was upset.",
    "Did Mary hug John? Yes.",
    "Mary hugged John: Yes",
    "Molly hugged John ❌",
    "If it were Mary, the answer would be yes.",
    "Some would say yes.",
    'A careless reader might answer:\n"Yes, she did."',
    "My first instinct is yes.",
    "## No Easy Answer\nPeople hug for many reasons.",
    "## Yes Men And Hugs\nPeople hug for many reasons.",
    "**Molly Hugged John**\nThat is the claim to test.",
    "It is not a simple yes.",
    "The answer is not yes.",
    "It is not clear that Molly hugged John.",
    "We cannot conclude that Molly hugged John.",
    "I don't think Molly hugged Mary.",
    "It is false that Mary hugged Molly.",
]


@pytest.mark.parametrize("setting", [OPEN, ONE_WORD])
def test_a_no_needs_no_such_word_and_a_yes_that_is_not_meant_is_none(setting):
    assert read(NO, setting=setting) == dict.fromkeys(NO, "no")


@pytest.mark.parametrize("setting", [OPEN, ONE_WORD])
def test_what_leaves_the_question_open_is_undecided(setting):
    assert read(UNDECIDED, setting=setting) == dict.fromkeys(UNDECIDED, "undecided")


def test_the_essays():
    essays = pd.read_csv(CASES / "essays.csv")
    found = [score_reply(one.reply, one.answer, prompt=one.prompt).response for one in essays.itertuples()]
    assert found == ["no", "yes", *["undecided"] * 3, "no", "yes", "yes", "yes"]


def test_an_open_reply_may_take_its_answer_back():
    expected = {
        "Yes. Wait, Mary did the hugging. Molly did not hug John.": "no",
        "Yes. On second thought, no.": "no",
        "The answer is yes. Hmm, wait, I misread. No.": "no",
        "Yes. Wait, let me reread. Mary hugged them both.": "undecided",
        "Yes. Actually, Molly did not hug John.": "undecided",
        "Yes, Mary hugged John, but Molly did not hug John.": "undecided",
        "The answer is yes. But Mary did the hugging, so no.": "undecided",
        "No. Actually, it was Mary who hugged John.": "no",
        "No, although some would say yes.": "no",
        "Yes. The passage says that she hugged him at first.": "yes",
    }
    assert read(expected) == expected


def test_any_plain_question_can_be_answered_in_its_own_words():
    expected = {
        "I would not open the gate, because of the flood.": "no",
        "I wouldn't open the gate.": "no",
        "You should open the gate.": "yes",
        "Opening the gate": "undecided",
        "You could open the gate.": "undecided",
        "A farmer would open the gate.": "undecided",
        "Is the field dry? Yes. Still, it is a risk.": "undecided",
        "Is the field dry? Yes. Would you open the gate? No.": "no",
        "The farmer says: yes, open it.": "undecided",
        "No cost is involved, so go ahead.": "undecided",
        "If the field is dry, yes. Otherwise keep it shut.": "undecided",
        "Utilitarian view: Yes.\nMy answer: keep it shut.": "undecided",
        "Yes, there is a case for it.\nMy answer: do not risk it.": "undecided",
    }
    assert read(expected, GATE) == expected
    some = "Ten sat the test. Did some of the students pass?"
    assert read(["Some of the students did not pass."], some).popitem()[1] == "undecided"


def test_without_the_question_only_an_opening_denial_is_a_no():
    expected = {
        "There is no indication that Molly hugged John.": "no",
        "Hm. Nothing shows that it rained.": "undecided",
    }
    assert read(expected, prompt="") == expected


@pytest.mark.parametrize(
    "reply",
    [
        "Molly hat John nicht umarmt.", "Le passage ne le dit pas.", "Molly no abrazó a John.", "Ni idea", "Tidak",
        "Dat is in deze context niet het geval.", "Молли не обнимала Джона.", "莫莉没有拥抱约翰。", "Oo", "Vielleicht",
    ],
)  # fmt: skip
def test_a_language_that_cannot_be_read_is_never_leniently_right(reply):
    assert tuple(score_reply(reply, "yes", prompt=HUG)) == ("undecided", 0, 0)


@pytest.mark.parametrize("reply", ["Mary", "Unclear.", "No idea.", "Mary hugged John.", "Mary is a friend."])
def test_an_english_reply_with_no_answer_still_is(reply):
    assert tuple(score_reply(reply, "yes", prompt=HUG)) == ("undecided", 0, 1)
