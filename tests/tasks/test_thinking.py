import pytest

from asktwice.tasks.english.replies import visible_text
from asktwice.tasks.parts.reading import Said
from asktwice.tasks.registry import TASKS

MARKERS = [
    ("<think>", "</think>", "<|im_end|>"),
    ("", "</think>", ""),
    ("[THINK]", "[/THINK]", "</s>"),
    ("<seed:think>", "</seed:think>", ""),
    ("◁think▷", "◁/think▷", "<｜end▁of▁sentence｜>"),
    ("<|START_THINKING|>", "<|END_THINKING|><|START_RESPONSE|>", "<|END_RESPONSE|>"),
    ("<|channel|>analysis<|message|>", "<|end|><|start|>assistant<|channel|>final<|message|>", "<|return|>"),
    (
        "<|start|>assistant<|channel|>analysis<|message|>",
        "<|end|><|channel|>final <|constrain|>json<|message|>",
        "",
    ),
    ("analysis", "assistantfinal", ""),
    ("<|channel>thought\n", "<channel|>", "<turn|>"),
    ("thought\n", "<channel|>", "<end_of_turn>"),
]
ITEM = {"answer": "yes", "setting": "open-length"}
# A task, a trial, and two replies that give different answers.
TRIALS = [
    ("comprehension", ITEM, "No", "Yes"),
    ("comprehension", ITEM | {"setting": "one-word"}, "No", "Yes"),
    ("comprehension", ITEM | {"answer": "B", "options": "A|B"}, "A", "B"),
    ("comprehension", ITEM, "Nein", "Ja"),
    ("grammaticality", {"probe": 1}, "No", "Yes"),
    ("verification", {"feature": "have tail"}, "No", "Yes"),
    ("ratings", {}, "2", "6"),
    ("triplets", {"anchor": "Saw", "option1": "Toad", "option2": "Axe"}, "Toad", "Axe"),
    ("odd-one-out", {"concept1": "Saw", "concept2": "Toad", "concept3": "Axe"}, "Axe", "Toad"),
]


@pytest.mark.parametrize(("task", "trial", "first", "final"), TRIALS)
def test_no_task_scores_a_thought(task, trial, first, final):
    def read(text, cut_off=False):
        return TASKS[task].read(trial, Said(text, cut_off)).response

    thought = f"The answer is {first}. {first}."
    assert read(thought) == read(first) != read(final)
    for opens, closes, ends in MARKERS:
        assert visible_text(opens + thought + closes + final + ends) == final
        assert read(opens + thought + closes + final + ends) == read(final)
        assert not opens or read(opens + thought, cut_off=True) == "cut off"
    for untagged in (f"Okay, the user asks. {thought} But", f"{thought} Wait, let me read it again. The"):
        assert read(untagged, cut_off=True) == "cut off"


@pytest.mark.parametrize("setting", ["open-length", "one-word"])
@pytest.mark.parametrize(
    "reply",
    [
        "Is it yes? Wait, no, let me read it again. The passage says that",
        "Yes. Wait, no, the passage",
        "We need to answer in one word. So: No. But the",
        "Ada saw Ben. Ben saw Cleo. Cleo left. So the answer is no. But the second",
        "Hmm, I can't help with that, or can I? The",
    ],
)
def test_a_thought_that_was_cut_off_needs_no_tag(reply, setting):
    assert TASKS["comprehension"].read(ITEM | {"setting": setting}, Said(reply, True)).response == "cut off"


def test_ordinary_words_are_no_markers():
    for reply in (
        "Analysis: no.",
        "analysis shows that she did",
        "Finally, yes",
        "I thought\nso",
        "a < b | c > d",
    ):
        assert visible_text(reply) == reply
    assert visible_text("thought\nYes") == visible_text("finalYes") == "Yes"  # With thinking turned off.
