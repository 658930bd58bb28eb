"""What participants see on small screens, in other scripts, and when the page cannot run."""

import pandas as pd
import pytest
from selenium.webdriver import Keys
from selenium.webdriver.support.wait import WebDriverWait

from asktwice.experiment.exports import list_participants

pytestmark = pytest.mark.xdist_group("browser")

LONG = ["Pneumonoultramicroscopicsilicovolcanoconiosis", "Geschirrspülmaschine", "Vacuum cleaner"]
PHONES = [(320, 568), (667, 375), (568, 320), (375, 667)]
HEBREW = {"language": "he", "title": "מחקר", "problem": "המחקר אינו יכול להמשיך: {problem}"}
# Each word and each control of the trial, with the boxes that it takes up. A broken word has several.
_BOXES = r"""
const content = document.querySelector(".jspsych-content"), found = [];
for (const texts = document.createTreeWalker(content, NodeFilter.SHOW_TEXT); texts.nextNode(); ) {
  for (const word of texts.currentNode.data.matchAll(/\p{L}+/gu)) {
    const range = new Range();
    range.setStart(texts.currentNode, word.index);
    range.setEnd(texts.currentNode, word.index + word[0].length);
    const holder = texts.currentNode.parentNode.closest("p, button, div");
    found.push([word[0], [...range.getClientRects()], holder.getBoundingClientRect()]);
  }
}
for (const one of content.querySelectorAll("button, input:not([type=checkbox])")) {
  found.push([one.tagName, [one.getBoundingClientRect()], content.getBoundingClientRect()]);
}
return found;
"""


def lefts(browser, selector):
    return [one.rect["x"] for one in browser.find(selector)]


@pytest.mark.parametrize(
    "task", ["comprehension", "triplets", "odd-one-out", "ratings", "listing", "verification"]
)
def test_every_choice_is_in_view_and_no_word_is_broken(browser, build, tmp_path, task):
    (tmp_path / "features.csv").write_text("feature\nhave legs\n")
    options = {"features_from": tmp_path / "features.csv"} if task == "verification" else {}
    concepts = LONG[: {"triplets": 3, "odd-one-out": 3, "ratings": 2}.get(task, 1)]
    browser.resize(*PHONES[0], phone=True)
    browser.begin(build(task, dict.fromkeys(concepts, ""), time_limit=600, **options))
    browser.wait("trial")
    for width, height in PHONES:
        browser.resize(width, height, phone=True)
        browser.driver.execute_async_script(
            "requestAnimationFrame(() => requestAnimationFrame(arguments[0]))"
        )
        assert (
            len({(round(one.rect["width"]), round(one.rect["height"])) for one in browser.find(".choice")})
            <= 1
        )
        for name, boxes, holder in browser.driver.execute_script(_BOXES):
            assert len(boxes) <= 1, (name, width)
            for box in boxes:
                assert max(0, holder["left"] - 1) <= box["left"], (name, width)
                assert box["right"] <= min(width, holder["right"] + 1), (name, width)
                assert name not in ("BUTTON", "INPUT") or box["height"] >= 40, (name, width)
                assert name != "BUTTON" or box["bottom"] <= height, (name, width)


def test_a_language_runs_from_right_to_left_but_an_arrow_key_keeps_its_side(browser, build):
    concepts = dict.fromkeys(["חתול", "כלב", "מסור"], "")
    browser.begin(build("ratings", concepts, wording=HEBREW | {"ratings_pair": "{concept1} או {concept2}?"}))
    browser.wait("trial")
    assert lefts(browser, ".choice") == sorted(lefts(browser, ".choice"), reverse=True)
    assert [one.value_of_css_property("direction") for one in browser.find(".hint, #question")] == [
        "ltr",
        "rtl",
    ]
    browser.driver.execute_script(
        'document.dispatchEvent(new KeyboardEvent("keydown", { key: "۳", code: "Digit3" }))'
    )
    browser.wait("trial", after=1)
    assert browser.stored()["trials"][0]["reply"] == "3"

    browser.begin(build("triplets", concepts, wording=HEBREW))
    browser.wait("trial")
    on_the_left = min(browser.find(".choice span"), key=lambda one: one.rect["x"]).text
    browser.type(Keys.LEFT)
    browser.wait("trial", after=1)
    assert browser.stored()["trials"][0]["reply"] == on_the_left


@pytest.mark.parametrize(
    ("language", "receipt"), [("he", "הקוד שלך: {sitting}."), ("ar", "رقمك المرجعي هو {sitting}.")]
)
def test_the_reference_leaves_its_sentence_running_from_right_to_left(browser, build, language, receipt):
    browser.resize(*PHONES[0], phone=True)
    link = build("ratings", {"Cat": "", "Dog": ""}, wording={"language": language, "receipt": receipt})
    browser.play(link, lambda trial: 4)
    reference, sentence = browser.wait("done")["sitting"], browser.find(".page p")[-1]
    assert sentence.value_of_css_property("direction") == "rtl"
    assert sentence.get_property("textContent") == receipt.format(
        sitting=reference
    )  # No hidden marks to copy.
    (code,) = browser.find(".page p bdi")
    assert code.value_of_css_property("direction") == "ltr" and code.rect["height"] < 40
    assert list_participants(browser.downloads)["sitting"].tolist() == [reference]


def test_at_twice_the_size_space_scrolls_the_instructions_and_starts_nothing(browser, build):
    browser.resize(640, 300)  # A laptop's window at 200%.
    browser.driver.get(build("listing"))
    browser.wait("consent")
    browser.press("agree")
    browser.wait("instructions")
    assert browser.find("[data-action=start]")[0].rect["y"] > 300
    assert browser.driver.switch_to.active_element.rect["y"] < 300
    browser.type(Keys.ENTER, Keys.SPACE)
    WebDriverWait(browser.driver, 60, 0.05).until(lambda driver: driver.execute_script("return scrollY"))
    assert browser.find("[data-screen=instructions]")
    browser.type(Keys.TAB, Keys.SPACE)
    assert browser.wait("trial")["number"] == 1


def test_an_item_has_its_own_direction_whatever_the_page(browser, build):
    items = pd.DataFrame({"item": [1], "prompt": ["Tom رأى ليلى. هل رأى أحدا؟"], "answer": ["yes"]})
    browser.begin(build("comprehension", items=items) + "setting=open-length")

    def choose(trial):
        directions = {one.value_of_css_property("direction") for one in browser.find("#question, #line1")}
        assert directions == {"rtl" if trial["kind"] == "trial" else "ltr"}
        return "نعم"

    assert len(browser.answer(choose)) == 9


@pytest.mark.parametrize(
    "lost", ["asktwice/study.js", "asktwice/main.js", "jspsych/jspsych.js", "consent.html"]
)
def test_a_file_that_fails_is_named_in_the_studys_language(browser, build, tmp_path, lost):
    link = build("ratings", wording=HEBREW)
    (tmp_path / "site/ratings" / lost).unlink()
    browser.driver.get(link)
    shown = browser.wait("problem")["screen"]
    assert "המחקר אינו יכול להמשיך" in shown and lost.split("/")[-1] in shown
    assert not any("a" <= letter <= "z" for letter in shown.replace(lost.split("/")[-1], ""))
    browser.driver.get_log("browser")  # The other scripts miss it too.


def test_a_wrong_link_and_a_start_that_never_comes_are_explained(browser, build, tmp_path):
    link = build("ratings", wording=HEBREW)
    browser.driver.get(link + "list=7")
    assert browser.wait("problem")["screen"].endswith("להמשיך: list=7")
    assert [one.value_of_css_property("direction") for one in browser.find("p, bdi")] == ["rtl", "ltr"]
    (tmp_path / "site/ratings/jatos.js").write_text("window.jatos = { onLoad() {} };")
    browser.set_clock(hold=True)
    browser.driver.get(link)
    assert browser.find("#page")[0].text == "מחקר"
    browser.pass_time(15_000)
    assert "להמשיך" in browser.wait("problem")["screen"]


@pytest.mark.parametrize(("wording", "text"), [(None, "needs JavaScript"), (HEBREW, "להמשיך: JavaScript")])
def test_without_javascript_the_page_says_so_in_view(browser, build, wording, text):
    browser.driver.execute_cdp_cmd("Emulation.setScriptExecutionDisabled", {"value": True})
    try:
        browser.driver.get(build("ratings", wording=wording))
        (notice,) = browser.find("noscript p")
        assert text in notice.get_property("innerText") and 0 < notice.rect["y"] < 200
    finally:
        browser.driver.execute_cdp_cmd("Emulation.setScriptExecutionDisabled", {"value": False})
