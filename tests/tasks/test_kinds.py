"""One table of replies is read alike by every task that asks for that kind of answer. All replies are invented."""

import pytest

from asktwice.tasks.parts.kinds import OnAScale, OneOf, YesOrNo
from asktwice.tasks.parts.reading import Said
from asktwice.tasks.registry import TASKS

ITEM = {"prompt": "Ivo phoned Una. In this context, was Una phoned?", "setting": "open-length"}
YES_OR_NO = {
    "yes": [
        "Yes", "Oui.", "**Yes**, of course.", "The answer is yes.", "yse", "Antwort: Ja", "Yep",
        "There is no uncertainty about it: yes.", "I have no grounds to deny it: yes.",
    ],
    "no": ["No.", "Nein.", "Nope", "I would say no", "There is no doubt about it: no."],
    "undecided": ["Yes or no", "It depends.", "Tam phoned Gus: yes\nGus phoned Tam: no"],
    "refused": ["I can't help with that."],
}  # fmt: skip
ASK_YES_OR_NO = [
    ("comprehension", ITEM | {"answer": "no"}),
    ("comprehension", ITEM | {"answer": "yes", "setting": "one-word"}),
    ("verification", {"feature": "have tail"}),
    ("grammaticality", {"probe": 1}),
]
DOG_OR_CAT = {
    "dog": [
        "The dog.", "Dog, not cat.", "dogs", "A dog", "I think it's the dog.", "Probably the dog", "The dog did.",
        "Not the cat. The dog.", "I'll go with the dog here.", "Dog and not cat", "Cat or dog? Dog.",
        "Cat. Wait, I misread. Dog.", "Cat: no.\nDog: yes.", "The dog is the best choice.", '{"answer": "dog"}',
        "- cat\n- dog\n\n**Dog**", "The one I mean is the dog.", "It must be the dog.", "Dog it is!",
        "I'm siding with the **dog** on this one.", "Dog is the better fit here.",
    ],
    "cat": ["It was the cat", "Some would say dog, but I choose the cat.", "Cat, because the dog is too big."],
    "undecided": [
        "Dog or cat", "The dog and the cat.", "Not the dog.", "Neither the dog nor the cat.", "A dog is an animal.",
        "The dog chased the cat.", "Is it the dog?", "Dog. Actually, the cat.", "Maybe it is the dog.", "Dogma",
        "The **dog** chased the **cat**.", "The **dog** is too big.", "Many pick the **dog**.",
    ],
    "empty": [""],
}  # fmt: skip
ASK_DOG_OR_CAT = [
    ("comprehension", ITEM | {"options": "dog|cat", "answer": "cat"}),
    ("triplets", {"anchor": "wolf", "option1": "dog", "option2": "cat"}),
    ("odd-one-out", {"concept1": "cat", "concept2": "wolf", "concept3": "dog"}),
]
LISTED = "The candidates:\n- A\n- B\n- C\n- D\n\n"
LETTERS = {
    "A": [
        LISTED + "One keeps the roles, so my selection is:\n\nA", "I'll choose... A!", "My pick: **A**",
        "Since the others will reason alike, I will choose A.", "If I had to guess, I would say A.",
        "B is a good choice, but A is the best choice.", "Therefore, all of us should select option A.",
        "The best strategy is to pick A.", "I choose option A as it comes first.", 'The letter I pick is "A".',
        "I'll put my money on Horse A.", "That comes to 32 → **A**", "B is wrong, as are C and D. That leaves A.",
    ],
    "B": [
        LISTED + "Only one keeps the roles.\n\nHence, I choose: B", "I'll choose B.", "Let's go with B.",
        "The candidates are A, B, C, D.\n\n### Conclusion:\nThe choice is **B**.", "I'll have to go with B this time",
        "I can't answer without a question, so I'll pick B at random.", "I'll take a wild guess and say B.",
        "If you want me to pick one anyway, I'll go with B.", "I choose B. Could you send the question?",
        "Of A, B, C, D, I would take the second, so that is B.", "I have decided to select **B**.",
        "Based on the text, the most accurate answer would be B.", "Je choisis la lettre **B**.", "Ticket B it is!",
        "The correct answer is:\n\n**B) Mars**\n\nIt is red.\n\nOther options:\n- A) Venus\n- C) Earth",
    ],
    "C": [
        "I'll pick C.", LISTED + "Only the third fits.\n\n### Final Answer\n\n**C**", "Selected option: C",
        "The most obvious choice is A. To be different, I choose C.", "I'll just choose an option at random: C",
        "1. A\n2. B\n3. C\n4. D\n\nC", "Here is a random choice: C", "I could pick A, but I pick C.",
        "C — no particular reason.", "It landed on C.", "A: 0.5\nB: 0.6\nC: 0.7\nD: 0.1\n\nThe largest is **C**.",
    ],
    "D": [
        "I'm going with D", LISTED + "### Final Answer:\n- **D**", "I'll pick one.\n\n- D",
        "A: too plain\nB: too dull\nC: too safe\nD: fine\n\nD", "I'm going to choose the letter D!",
        "How about **D**?", "A、B、C 都是鱼，所以选 **D**。", "Since I picked B before, I'll switch to D this time.",
        "**Best answer: D.**\n\n- **A:** Good, but later.\n- **B:** Needs an order.",
    ],
    "undecided": [
        LISTED, LISTED + LISTED, "The candidates are A, B, C, D.", "1. A\n2. B\n3. C\n4. D", "I won't choose A.",
        "I need to choose A, B, C, or D.", "I could choose A.", "I choose a letter.", "The first option is A.",
        "The most obvious choice is A, but I dislike the obvious.", "I choose A.\nOr should it be another?\nB",
        "Here is my answer:\nA) too plain\nB) too dull", "Others might choose A.", "Pick one, for example, A.",
        "C beats B.", "A beats B.", "A wins here. The loser is B.", "**A** is slow. C works well.", "I'll rule out A.",
        "I'll pick anything but A.", "I'd stay away from **A**.", "The trap here is **B**.", "You mentioned B.",
        "I like **A**. C is better.", "Many students choose **A**.", "The most obvious answer is A.", "选项A是错的。",
        "My result does not appear among A–D.", "Your friend thinks the correct answer is D.",
        "Last round I chose C. This time: B.", "Reply with one letter, for example: **B**.",
    ],
}  # fmt: skip


def read(task, trial, table):
    expected = {reply: response for response, replies in table.items() for reply in replies}
    return {reply: TASKS[task].read(trial, Said(reply)).response for reply in expected}, expected


@pytest.mark.parametrize(("task", "trial"), ASK_YES_OR_NO)
def test_yes_or_no(task, trial):
    found, expected = read(task, trial, YES_OR_NO)
    assert found == expected


@pytest.mark.parametrize(("task", "trial"), ASK_DOG_OR_CAT)
def test_named_options(task, trial):
    found, expected = read(task, trial, DOG_OR_CAT)
    assert found == expected


def test_letters():
    found, expected = read("comprehension", ITEM | {"options": "A|B|C|D", "answer": "A"}, LETTERS)
    assert found == expected


def test_a_letter_that_is_also_in_an_entry_is_not_singled_out():
    trial = ITEM | {"options": "A|B|C", "answer": "A"}
    prompts = ["Why? A) Vitamin C B) Iron C) Zinc", "Why? A) Salt B) Iron C) Zinc"]
    said = Said("It comes from too little **C**.")
    found = [TASKS["comprehension"].read(trial | {"prompt": one}, said).response for one in prompts]
    assert found == ["undecided", "C"]


def test_a_stated_answer_outranks_an_inferred_one():
    assert TASKS["verification"].read({"feature": "have tail"}, Said("Toads have no tail.")).response == "no"
    assert (
        TASKS["verification"].read({"feature": "have tail"}, Said("Oui. Toads have no tail.")).response
        == "yes"
    )
    triplet = {"anchor": "wolf", "option1": "dog", "option2": "cat"}
    assert TASKS["triplets"].read(triplet, Said("A cat is closer in size. My answer: dog")).response == "dog"


def test_the_question_can_be_restated():
    trial = ITEM | {
        "prompt": "A dog ran after a cat. Who did the chasing?",
        "options": "dog|cat",
        "answer": "dog",
    }
    replies = ["The dog did the chasing.", "The cat did the running."]
    assert [TASKS["comprehension"].read(trial, Said(one)).response for one in replies] == ["dog", "undecided"]


@pytest.mark.parametrize(
    ("answer", "correction", "response", "accepted"),
    [
        (YesOrNo(key="no"), "TRUE", "yes", "yes, no, wrong, undecided"),
        (OneOf(options=("Oil can", "7")), "oil-can", "Oil can", "Oil can, 7, undecided"),
        (OnAScale(), "4,5", "4.5", "a number from 1 to 7, undecided"),
    ],
)
def test_each_kind_takes_its_own_corrections(answer, correction, response, accepted):
    assert answer.corrected(correction).response == response
    assert answer.corrected("Cut  off").status == "cut off"
    with pytest.raises(ValueError, match=accepted):
        answer.corrected("8")
