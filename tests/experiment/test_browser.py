"""Experiments played in headless Chromium, and what the browser produced read back."""

import csv
import itertools
import shutil
from collections import Counter
from math import comb

import pandas as pd
import pytest
from selenium.webdriver import Keys
from selenium.webdriver.support.wait import WebDriverWait
from support.experiment_site import SMALL_CONCEPTS as CONCEPTS
from support.experiment_site import Site

from asktwice.data.names import fingerprint, pseudonym
from asktwice.data.responses import LISTED
from asktwice.experiment.exports import list_participants, read_exports
from asktwice.tasks.fresh.items import generate_items

pytestmark = pytest.mark.xdist_group("browser")

HOSTILE = ["=1+1", "</script><img src=x onerror=window.hit=1>", 'a) + system("x"), {anchor}', "__proto__"]
PROLIFIC = "5f3c9a1be2d4a70012ab34cd"


def rating(trial):
    return 1 + (len(trial["concept1"]) + 2 * len(trial["concept2"]) + trial["number"]) % 7


def as_ratings(trials):
    return [[trial["concept1"], trial["concept2"], float(trial["reply"])] for trial in trials]


def read_ratings(path):
    (judgements,) = read_exports(path).judgements
    return judgements.table[["concept1", "concept2", "rating"]].to_numpy().tolist()


def saved(tmp_path, body):
    (tmp_path / "posted.txt").write_bytes(body)
    return tmp_path / "posted.txt"


def test_comprehension_in_both_settings_and_lists(browser, build, site):
    link, items = build("comprehension", completion_url=site.url + "paid?cc=A&b=1"), generate_items(4)
    browser.begin(f"{link}list=1&setting=one-word&PROLIFIC_PID={PROLIFIC}")
    browser.wait("trial")
    browser.type(" ", Keys.ENTER)  # Refused, so the next reply still goes to the first trial.
    first = browser.answer(lambda trial: trial["answer"].upper())
    assert [trial["number"] for trial in first] == list(range(1, 13))
    assert all(
        trial["screen"].startswith(f"{trial['prompt']} (Answer using just one word)") for trial in first
    )
    assert set(Counter(trial["prompt"] for trial in first).values()) == {3}
    assert browser.find("[data-action=complete]")[0].get_attribute("href") == site.url + "paid?cc=A&b=1"
    browser.downloaded(browser.wait("done")["sitting"])

    def contrary(trial):
        assert "one word" not in trial["screen"]
        return trial["answer"] if trial["kind"] == "check" else "No, I think not."

    browser.play(f"{link}list=2&setting=open-length&participant=second", contrary, keyboard=False)
    browser.play(f"{link}participant=careless", lambda trial: "yes")

    found = read_exports(browser.downloads)
    summary = found.trials.groupby(["respondent", "setting"])["accuracy"].agg(["size", "mean"])
    assert summary.T.to_dict("list") == {
        (pseudonym(PROLIFIC), "one-word"): [6, 1.0],
        (pseudonym("second"), "open-length"): [6, 0.5],
    }
    assert set(found.trials["fingerprint"]) == set(map(fingerprint, items["prompt"], items["answer"]))
    factors = ["prompt", "answer", "names", "reciprocal", "voice", "anyone"]
    assert sorted(found.items[factors].to_numpy().tolist()) == sorted(items[factors].to_numpy().tolist())
    assert found.exclusions.to_numpy().tolist() == [
        [pseudonym("careless"), "comprehension", "failed 3 of 6 attention checks"]
    ]


@pytest.mark.parametrize("keyboard", [True, False])
def test_triplets(browser, build, keyboard):
    browser.begin(build("triplets", trials_per_person=8))
    trials = browser.answer(lambda trial: trial[f"concept{1 + trial['number'] % 2}"], keyboard=keyboard)
    for trial in trials:
        words = [line for line in trial["screen"].splitlines() if line in CONCEPTS]
        assert words == [trial["anchor"], trial["concept1"], trial["concept2"]]
    found = read_exports(browser.downloaded(browser.wait("done")["sitting"]))
    assert len(trials) == 8
    assert found.judgements[0].table.drop(columns="rater").to_numpy().tolist() == [
        [trial[name] for name in ("anchor", "concept1", "concept2", "reply")] for trial in trials
    ]
    assert found.categories == CONCEPTS


@pytest.mark.parametrize("keyboard", [True, False])
def test_odd_one_out(browser, build, keyboard):
    browser.begin(build("odd-one-out"))
    trials = browser.answer(lambda trial: trial[f"concept{1 + trial['number'] % 3}"], keyboard=keyboard)
    shown = [[trial[f"concept{n}"] for n in "123"] for trial in trials]
    assert [[line for line in trial["screen"].splitlines() if line in CONCEPTS] for trial in trials] == shown
    assert sorted(map(sorted, shown)) == list(map(list, itertools.combinations(sorted(CONCEPTS), 3)))
    (found,) = read_exports(browser.downloaded(browser.wait("done")["sitting"])).judgements
    assert found.table.drop(columns="rater").to_numpy().tolist() == [
        [*three, trial["reply"]] for three, trial in zip(shown, trials, strict=True)
    ]


def test_ratings_run_from_disk_by_keyboard_alone(browser, build, tmp_path):
    build("ratings", concepts=CONCEPTS | {"Owl": "animal"})
    browser.driver.get((tmp_path / "site/ratings/index.html").as_uri() + "?participant=disk")
    browser.wait("consent")
    browser.driver.switch_to.frame(0)
    assert browser.find("h1")[0].text == "Consent to take part"
    browser.driver.switch_to.default_content()
    browser.type(Keys.ENTER)
    assert browser.find("[data-screen=consent]")
    for _ in range(3):
        if browser.driver.switch_to.active_element.text != "I agree to take part":
            browser.type(Keys.TAB)
    browser.type(Keys.ENTER)
    browser.wait("instructions")
    browser.type(Keys.TAB, Keys.ENTER)
    trials = browser.answer(lambda trial: 1 + trial["number"] % 7)
    assert "1\nExtremely dissimilar" in trials[0]["screen"]
    assert {trial["reply"] for trial in trials} == set("1234567")
    assert read_ratings(browser.downloaded(browser.wait("done")["sitting"])) == as_ratings(trials)


def test_from_listed_features_to_verification(browser, build, tmp_path):
    lists = {
        "Cat": "has fur\nIt has a tail",
        "Dog": "has a tail",
        "Saw": "is made of metal",
        "Crème brûlée": "",
    }
    browser.begin(build("listing"))
    browser.wait("trial")
    browser.type("half a thou")
    browser.driver.refresh()
    browser.wait("instructions")
    browser.press("resume")
    browser.wait("trial")
    assert browser.find("#line1")[0].get_attribute("value") == "half a thou"
    browser.type(Keys.END, Keys.BACKSPACE * 11)
    browser.answer(lambda trial: lists[trial["concept1"]])
    browser.downloaded(browser.wait("done")["sitting"])

    link = build("verification", concepts=None, features_from=browser.downloads, top_features=1)
    browser.begin(link)
    trials = browser.answer(lambda trial: "yes" if CONCEPTS[trial["concept1"]] == "animal" else "no")
    assert "Do cats have a tail?" in {trial["screen"].splitlines()[0] for trial in trials}
    browser.downloaded(browser.wait("done")["sitting"])
    listed, verified = read_exports(browser.downloads).judgements
    assert (listed.variant, verified.variant) == (LISTED, "")
    assert listed.table.sum().to_dict() == {"are made of metal": 1, "have fur": 1, "have tail": 2}
    assert verified.table.to_dict() == {"have tail": {"Cat": 1, "Dog": 1, "Saw": 0, "Crème brûlée": 0}}


def test_a_tick_for_an_unknown_word_survives_a_reload_and_so_does_its_removal(browser, build):
    browser.begin(build("listing"))
    for ticked in (True, False, True):
        browser.wait("trial")
        browser.find("[name=unknown]")[0].click()
        browser.driver.refresh()
        browser.wait("instructions")
        browser.press("resume")
        browser.wait("trial")
        assert browser.find("[name=unknown]")[0].is_selected() == ticked
    browser.find("[type=submit]")[0].click()
    browser.wait("trial", after=1)
    assert browser.stored()["trials"][0]["reply"] == ""
    assert not browser.find("[name=unknown]")[0].is_selected()


def test_a_reload_and_a_failed_upload_lose_nothing(browser, build, site, tmp_path):
    with Site(tmp_path) as elsewhere:
        link = build("ratings", results_url=elsewhere.url + "results") + "participant=p1"
        browser.begin(link)
        trials = browser.answer(rating, most=2)
        waiting = browser.wait("trial")
        browser.driver.refresh()
        assert "2 of 6" in browser.wait("instructions")["screen"]
        browser.press("resume")
        assert browser.wait("trial") == waiting
        assert browser.find("#jspsych-progressbar-container")[0].text == "2 of 6 done"
        assert "33.3" in browser.find("#jspsych-progressbar-inner")[0].get_attribute("style")
        elsewhere.failing = True
        trials += browser.answer(rating)
        browser.driver.refresh()
        browser.wait("not-sent")
        browser.press("download")
        last = browser.wait("done")
        assert "have been sent" not in last["screen"]
        assert read_ratings(browser.downloaded(last["sitting"])) == as_ratings(trials)

        elsewhere.failing = False
        browser.press("retry")
        elsewhere.wait_until(lambda: elsewhere.posted)
        assert "have been sent" in browser.wait("done")["screen"]
        browser.driver.refresh()
        browser.wait("done")
        (body,) = elsewhere.posted
    shutil.move(saved(tmp_path, body), browser.downloads)
    assert read_ratings(browser.downloads) == as_ratings(trials)
    assert "6 copies" in read_exports(browser.downloads).notes[0]


def test_jatos_gets_finished_and_unfinished_sittings(browser, build, site, tmp_path):
    link = build("comprehension", results_url=site.url + "unused", completion_url=site.url + "paid")
    site.jatos = {"PROLIFIC_PID": "leaver", "list": "1", "setting": "one-word"}
    browser.begin(link)
    browser.answer(lambda trial: trial["answer"], most=10)
    site.wait_until(lambda: len(site.posted) == 2)  # An update that had to queue would hold any later answer.
    browser.answer(lambda trial: trial["answer"], most=1)
    leaver = site.posted[-1]

    site.jatos, site.failing = {"PROLIFIC_PID": PROLIFIC, "list": "2", "setting": "one-word"}, True
    browser.begin(link)
    browser.answer(lambda trial: trial["answer"])
    browser.wait("not-sent")
    assert site.ended == []
    site.failing = False
    browser.press("retry")
    site.wait_until(lambda: site.ended)
    assert site.ended == [b"stayed"]
    plain_text = saved(tmp_path, leaver + b"\n" + site.posted[-1] + b"\n")
    assert list_participants(plain_text)[["participant", "list", "status"]].sort_values(
        "list"
    ).values.tolist() == [
        ["leaver", "1", "unfinished: 10 of 12 trials"],
        [PROLIFIC, "2", "included"],
    ]
    assert read_exports(plain_text).trials["accuracy"].tolist() == [1.0] * 6


def test_hostile_text_stays_text(browser, build):
    markup = "<b onmouseover='x'>\"bold\"</b>"
    wording = {"title": markup, "triplets_question": markup + " {anchor}", "next": markup}
    link = build("triplets", dict.fromkeys(HOSTILE, "@kind"), trials_per_person=12, wording=wording)
    browser.begin(link + "participant=%3Dcmd()")

    def choose(trial):
        assert not browser.find("#page img, #page b")
        assert f"{markup} {trial['anchor']}" in trial["screen"] and trial["concept1"] in trial["screen"]
        return trial["concept1"]

    browser.answer(choose)
    browser.downloaded(browser.wait("done")["sitting"])
    items = pd.DataFrame({"item": ["=A1"], "prompt": [f"{HOSTILE[1]} {{prompt}}\n+2; ok?"], "answer": ["no"]})
    typed = '=HYPERLINK("x","é; y")'
    browser.begin(build("comprehension", items=items, wording=wording) + "setting=open-length")
    browser.wait("trial")
    assert browser.find("[type=submit]")[0].get_attribute("value") == markup
    trials = browser.answer(lambda trial: trial["answer"] if trial["kind"] == "check" else typed)
    assert all(trial["prompt"] in trial["screen"] for trial in trials)
    assert browser.driver.execute_script("return window.hit") is None
    browser.downloaded(browser.wait("done")["sitting"])

    for file in browser.downloads.iterdir():
        with file.open(encoding="utf-8-sig", newline="") as lines:
            assert not [cell for row in csv.reader(lines) for cell in row if cell.startswith(tuple("=+-@"))]
    found = read_exports(browser.downloads)
    assert set(found.judgements[0].table["anchor"]) == set(HOSTILE)
    assert found.categories == dict.fromkeys(HOSTILE, "@kind")
    assert found.trials[["item", "reply"]].to_numpy().tolist() == [["=A1", typed]] * 3
    assert found.items["prompt"].tolist() == items["prompt"].tolist()
    assert markup in found.provenance["value"].tolist()
    assert "=cmd()" in list_participants(browser.downloads)["participant"].tolist()


def test_consent_is_the_researchers_and_can_be_refused(browser, build, site, tmp_path):
    link = build("ratings", results_url="results")
    (tmp_path / "site/ratings/consent.html").write_text("<p>Approved as <em>Nº 12</em></p>", encoding="utf-8")
    browser.driver.get(link)
    assert "Approved as Nº 12" in browser.wait("consent")["screen"]
    browser.press("decline")
    assert "return your submission" in browser.wait("declined")["screen"]
    assert browser.driver.execute_script("return localStorage.length") == 0
    assert site.posted == []
    fetched = browser.driver.execute_script(
        "return performance.getEntriesByType('resource').map(r => r.name)"
    )
    assert len(fetched) > 5 and all(address.startswith(site.url) for address in fetched)
    browser.driver.get(link + "list=7")
    assert "list=7" in browser.wait("problem")["screen"]


def test_a_shared_computer_keeps_people_apart(browser, build):
    link = build("ratings") + "PROLIFIC_PID={{%PROLIFIC_PID%}}"
    browser.begin(link)
    browser.answer(rating, most=1)
    browser.driver.refresh()
    abandoned = browser.wait("instructions")["sitting"]
    browser.press("new_person")
    browser.downloaded(abandoned)
    browser.play(link, rating)
    browser.press("new_person")
    browser.play(link, rating)
    people = list_participants(browser.downloads)
    assert sorted(people["status"]) == ["included", "included", "unfinished: 1 of 6 trials"]
    assert people["pseudonym"].nunique() == 3


def test_a_held_key_and_a_second_tab_answer_nothing(browser, build):
    link = build("ratings")
    browser.begin(link)
    browser.wait("trial")
    browser.driver.execute_script(
        'document.dispatchEvent(new KeyboardEvent("keydown", { key: "1", repeat: true }))'
    )
    browser.answer(lambda trial: 5, most=1)
    assert [trial.get("reply") for trial in browser.stored()["trials"][:2]] == ["5", None]

    first_tab = browser.driver.current_window_handle
    browser.driver.switch_to.new_window("tab")
    browser.driver.get(link)
    browser.wait("instructions")
    browser.press("resume")
    browser.answer(rating, most=1)
    browser.driver.close()
    browser.driver.switch_to.window(first_tab)
    assert "another tab" in browser.wait("other-tab")["screen"]


def test_lists_cover_the_materials_once(browser, build, tmp_path):
    concepts = dict.fromkeys((f"thing {letter}" for letter in "abcdefghijklm"), "")
    (tmp_path / "features.csv").write_text("feature\nhave legs\nare red\ncan swim\n")

    def plans(task, **options):
        browser.driver.get(build(task, concepts, **options))
        return browser.driver.execute_script("return STUDY.lists.map(planTrials)")

    lists = plans("ratings", trials_per_person=10)
    assert sorted(map(len, lists)) == [9, 9, 10, 10, 10, 10, 10, 10]
    pairs = [(trial["concept1"], trial["concept2"]) for one in lists for trial in one]
    assert sorted(tuple(sorted(pair)) for pair in pairs) == list(itertools.combinations(concepts, 2))

    lists = plans("verification", features_from=tmp_path / "features.csv", trials_per_person=20)
    cells = sorted((trial["concept1"], trial["feature"]) for one in lists for trial in one)
    assert cells == list(itertools.product(concepts, ["are red", "can swim", "have legs"]))
    assert sorted(trial["concept1"] for one in plans("listing") for trial in one) == list(concepts)

    (trials,) = plans("triplets", trials_per_person=5000)
    triplets = {(t["anchor"], frozenset({t["concept1"], t["concept2"]} - {t["anchor"]})) for t in trials}
    assert len(trials) == len(triplets) == 13 * comb(12, 2)
    assert {len(options) for _, options in triplets} == {2}
    assert 0.4 < sum(trial["concept1"] < trial["concept2"] for trial in trials) / len(trials) < 0.6

    for one in plans("comprehension", items=generate_items(40), trials_per_person=12):
        assert Counter((trial["kind"], trial["answer"]) for trial in one) == {
            ("trial", "yes"): 6, ("trial", "no"): 6, ("check", "yes"): 3, ("check", "no"): 3,
        }  # fmt: skip


def test_a_second_jatos_run_gets_its_own_answers(browser, build, site, tmp_path):
    link = build("ratings", completion_url=site.url + "paid")
    for run, given in zip("abcd", [{"PROLIFIC_PID": PROLIFIC}] * 2 + [{}] * 2, strict=True):
        site.run, site.jatos = run, given
        browser.begin(link)
        trials = browser.answer(rating)
        site.wait_until(lambda: site.run in site.ended_runs)
        assert read_ratings(saved(tmp_path, site.posted[-1])) == as_ratings(trials)
        assert not browser.find("[data-action=new_person]")  # The run that has ended would refuse them.


def test_an_unfinished_sitting_goes_on_in_a_new_jatos_run(browser, build, site, tmp_path):
    link, site.jatos = build("ratings"), {"PROLIFIC_PID": PROLIFIC}
    browser.begin(link)
    trials = browser.answer(rating, most=2)
    site.run = "second"
    browser.driver.get(link)
    browser.wait("instructions")
    browser.press("resume")
    trials += browser.answer(rating)
    site.wait_until(lambda: site.ended)
    assert site.ended_runs == ["second"]
    assert read_ratings(saved(tmp_path, site.posted[-1])) == as_ratings(trials)


@pytest.mark.parametrize("jatos", [None, {}])
def test_a_hung_upload_offers_the_download_at_once_and_goes_on(browser, build, site, tmp_path, jatos):
    site.jatos = jatos
    browser.begin(build("ratings", results_url="/results", completion_url=site.url + "paid"))
    site.answering.clear()
    trials = browser.answer(rating, ends=["sending"])
    browser.press("download")
    last = browser.wait("done")
    assert "send that file" in last["screen"] and browser.find("[data-action=complete]")
    assert read_ratings(browser.downloaded(last["sitting"])) == as_ratings(trials)
    site.answering.set()
    WebDriverWait(browser, 60, 0.05).until(lambda _: "have been sent" in browser.wait("done")["screen"])
    assert read_ratings(saved(tmp_path, site.posted[-1])) == as_ratings(trials)
    if jatos is not None:  # The page would report an error if the site closed before the run had ended.
        site.wait_until(lambda: site.ended)
