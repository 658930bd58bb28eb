from itertools import chain

import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import asktwice
from asktwice.data.options import PAIRS, options_in
from asktwice.tasks.parts.kinds import item_answer
from asktwice.tasks.parts.reading import Said

PROMPT = "Al saw Bo. Who was seen? A) Al B) Bo C) Cy"
# For each cell of options, the replies that give each reading.
REPLIES = {
    "A|B|C": {
        "B": [
            "B", "b.", "**B**", "(B)", "B) Bo", "B. Bo", "B: Bo", "Option B", "The answer is B", "Antwort: B", "Bo",
            "The correct answer is **B) Bo**.", "Die richtige Antwort ist B.", "答案是B。",
            "Ｂ", "B, not A.", "B is correct.",
            "I'd go with B because Al saw him.", "A man saw Bo, so B.", "A) Al\nB) Bo\nC) Cy\n\nAnswer: B", "✅ B",
            "A) Al\nB) Bo\nC) Cy\n\nB", "A) Al is wrong.\nB) Bo is right.", "It's not (A). It's B.", r"$\boxed{B}$",
            "Answer: A. Wait, I misread. Answer: B", "Some might say: A. I choose B.", '{"answer": "B"}', "Bo (B)",
            "**Answer:**\n\nB", "A? No, B.", "B\n\nA) Al saw.\nB) Bo was seen.",
        ],
        "undecided": [
            "A man was seen.", "The answer is a bit unclear.", "Answer: A man", "A) Al B) Bo C) Cy", "A, B, C",
            "A or B",
            "The answer is A or B.", "The answer is A, or maybe B.", "Not A.", "The answer is not A.", "Nicht A.", "D",
            "A is wrong.", "Option A (Al) is incorrect.", "(A) is not it.", "A. Al\nB. Bo", "At 9 a.m.", "A / B / C",
            "A tempting answer is A.", "If Bo saw Al, the answer is A.", "The wrong answer is A.", "Vitamin C.",
        ],
        "refused": ["I can't help with that."],
        "empty": ["", "<think>B</think>"],
    },
    "1|2|3": {
        "2": ["2", "2.", "(2)", "Answer: 2", "2) Bo", "1. Al saw Bo.\n2. So he was seen.\n\nThe answer is 2."],
        "undecided": ["2.5", "12", "1,2", "1 or 2", "2 people", "1. Al saw Bo.\n2. So he was seen.", "-2", "At 1:30"],
    },
    "ja|nein": {
        "ja": ["Ja", "JA!", "Ja, Clara hat ihn geschubst.", "**Ja** – das steht im Text.", "Yes.", "Laut Text, ja."],
        "nein": ["Nein.", "Nein, sie hat ihn nicht geschubst.", "Die Antwort lautet: „Nein“", "Die Antwort ist nein."],
        "undecided": [
            "Ja und nein.", "Ja oder nein?", "ja / nein", "Das ist ja unklar.", "Jana", "Ja, oder eher nein.",
            "Sie hat ihn nicht geschubst.", "Die Antwort ist nicht ja.",
        ],
    },
    "": {
        "yes": ["ja", "Ja.", "Oui, bien sûr.", "¡Sí!", "Да.", "はい、そうです。", "是的，她推了他。",
                "Antwort: Ja", "Ano"],
        "no": ["Nein.", "Non.", "No, no lo hizo.", "Нет, не толкала.", "いいえ", "Nein. The text does not say so."],
        "undecided": ["Ja, nein.", "No, tak.", "Si elle l'a fait", "Da steht nichts.", "No sé."],
    },
    "agree|strongly agree|do not agree": {
        "agree": ["Agree.", "My answer: agree"],
        "strongly agree": ["Strongly  agree", "Strongly agree, since it is true."],
        "do not agree": ["Do not agree."],
        "undecided": ["I cannot agree.", "Disagree"],
    },
    "Al|Bo": {"Bo": ["Bo.", "Bo, because Al saw him."], "undecided": ["In the story, Al, who is tall, saw someone."]},
    "猫|犬|子猫": {
        "猫": ["猫", "猫です。", "答えは「猫」です。"],
        "子猫": ["子猫。"],
        "undecided": ["猫ではありません。", "「猫」ではない", "猫か犬"],
    },
    "是|否": {"是": ["是。", "是的"], "否": ["答案：否", "不是。"], "undecided": ["是否正确", "但是"]},
    "C|C#|C++": {"C#": ["C#"], "C++": ["c++."], "C": ["C"], "undecided": ["**C#**"]},
}  # fmt: skip


def read(reply, options, answer="", **said):
    trial = {"options": options, "answer": answer, "setting": "open-length", "prompt": PROMPT}
    return item_answer(trial).read(Said(reply, **said))


@pytest.mark.parametrize("options", REPLIES)
def test_what_a_reply_names(options):
    expected = {reply: reading for reading, replies in REPLIES[options].items() for reply in replies}
    assert {reply: read(reply, options).response for reply in expected} == expected


@pytest.mark.parametrize("options", REPLIES)
def test_an_unread_reply_is_never_leniently_right(options):
    assert {
        read(reply, options, options_in(options)[0]).lenient for reply in REPLIES[options]["undecided"]
    } == {0}


def test_a_cut_off_reply_may_have_gone_on():
    assert [read(one, "A|B|C", cut_off=True).response for one in ("Well, A", "A) Al", "The answer is A")] == [
        "cut off"
    ] * 3
    assert read("B) Bo, because", "A|B|C", cut_off=True).response == "B"


@pytest.mark.parametrize("pair", PAIRS)
def test_every_known_yes_and_no_scores_as_the_english_ones_do(pair):
    for word, english in zip(pair, ("yes", "no"), strict=True):
        for reply in (word, f"{word.capitalize()}.", f"**{word}**"):
            assert read(reply, "", "yes", person=True) == read(english, "", "yes", person=True)


def test_a_german_study_scores_as_its_english_twin():
    def scored(yes, no, passage):
        rows = [
            (person, item, f"{item} {passage}", ("yes", "no")[item % 2], (yes, no, "?!")[(person + item) % 3])
            for person in range(3)
            for item in range(4)
        ]
        table = pd.DataFrame(rows, columns=["participant", "item", "prompt", "answer", "reply"])
        return asktwice.load(table).trials[["response", "accuracy", "lenient"]]

    german = scored("ja", "Nein.", "Clara schlief. Schlief Clara?")
    assert german["accuracy"].sum() == 4
    assert german.equals(scored("yes", "No.", "Clara slept. Did Clara sleep?"))


_WORDS = st.text("abcdeäж猫12", min_size=1, max_size=4)
_OPTIONS = st.lists(
    st.lists(_WORDS, min_size=1, max_size=2).map(" ".join), min_size=2, max_size=4, unique=True
)


@given(
    _OPTIONS,
    st.sampled_from(["{}", "**{}**", "{}.", "The answer is {}.", "<think>{other}</think>{}", "({})"]),
)
def test_any_option_is_read_when_given_and_not_when_denied_or_listed(options, form):
    cell = "|".join(options)
    for option in options:
        assert read(form.format(option, other=options[0]), cell).response == option
        assert read(f"The answer is not {option}.", cell).response == "undecided"
    assert read(", ".join(options), cell).response == "undecided"


@settings(max_examples=150)
@given(
    st.lists(st.sampled_from(list(chain(*REPLIES["A|B|C"].values()))) | st.text(max_size=6), max_size=3).map(
        " ".join
    ),
    st.permutations("ABC"),
)
def test_a_reading_depends_on_neither_the_key_nor_the_order_of_the_options(reply, order):
    reading = read(reply, "|".join(order), order[0])
    assert reading.response == read(reply, "A|B|C", "A").response
    assert (reading.accuracy == 1) == (reading.lenient == 1) == (reading.response == order[0])
