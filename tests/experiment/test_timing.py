"""The guard against early presses, and time limits, played in Chromium on a clock that the test moves."""

import pytest
from selenium.webdriver import Keys

from asktwice.experiment.exports import read_exports

pytestmark = pytest.mark.xdist_group("browser")


def replies(browser):
    state = browser.stored()
    return [trial["reply"] for trial in state["trials"][: state["answered"]]]


def test_a_second_tap_answers_nothing_until_the_next_trial_has_been_seen(browser, build):
    browser.begin(build("ratings", trials_per_person=2))
    browser.wait("trial")
    browser.set_clock(hold=True)
    browser.find(".choice")[4].click()
    browser.pass_time(300)
    browser.wait("trial", after=1)
    browser.find(".choice")[4].click()
    browser.pass_time(440)
    browser.type("5")
    assert replies(browser) == ["5"]
    browser.pass_time(20)  # Now past the blank of 250 ms and the guard of 500.
    browser.type("2")
    browser.pass_time(300)
    browser.wait("done")
    browser.press("new_person")  # The last page is guarded too.
    assert replies(browser) == ["5", "2"]


def test_no_page_takes_the_second_press_of_a_double_one(browser, build):
    browser.driver.get(build("listing"))
    browser.wait("consent")
    browser.set_clock(hold=True)
    for action, screen, second in [
        ("decline", "declined", "back"),
        ("back", "consent", "agree"),
        ("agree", "instructions", "start"),
    ]:
        browser.press(action)
        browser.wait(screen)
        browser.pass_time(490)
        browser.press(second)
        browser.find(f"[data-action={second}]")[0].send_keys(Keys.ENTER)
        browser.pass_time(20)
        assert browser.find(f"[data-screen={screen}]")
    browser.press("start")
    browser.wait("trial")
    browser.find(".unknown")[0].click()
    assert not browser.find("[name=unknown]")[0].is_selected()


def test_the_guard_loses_no_letter(browser, build):
    browser.begin(build("comprehension"))
    browser.wait("trial")
    browser.set_clock(hold=True)
    browser.type("yes", Keys.ENTER)
    browser.pass_time(300)
    browser.wait("trial", after=1)
    browser.type("no", Keys.ENTER)
    assert replies(browser) == ["yes"]
    browser.pass_time(500)
    browser.type(Keys.ENTER)
    assert replies(browser) == ["yes", "no"]


def test_time_runs_only_while_the_trial_is_shown_and_a_reload_adds_none(browser, build):
    browser.driver.get(build("comprehension", time_limit=5) + "list=1&setting=one-word&participant=p")
    browser.set_clock(stopped=True)
    browser.wait("consent")
    browser.press("agree")
    told = browser.wait("instructions")["screen"]
    assert "You have 5 seconds" in told and "own pace" not in told
    browser.press("start")

    def come_back_after(ms):
        browser.driver.refresh()
        browser.wait("instructions")
        browser.pass_time(ms)
        browser.press("resume")

    assert browser.wait("trial")["screen"].startswith("5 s")
    browser.type("ye")
    browser.pass_time(1000)
    come_back_after(60_000)
    assert browser.wait("trial", "timed-out")["screen"].startswith("4 s")
    browser.pass_time(2000)
    come_back_after(3000)
    assert browser.wait("trial")["screen"].startswith("2 s")
    assert browser.find(".clock progress")[0].get_property("value") == pytest.approx(0.4)
    browser.pass_time(2000)
    browser.wait("timed-out")
    browser.type("s it is")  # The rest of the answer goes nowhere.
    browser.pass_time(60_000)
    browser.type(Keys.ENTER)
    assert browser.wait("trial")["number"] == 2 and browser.find("#line1")[0].get_property("value") == ""
    come_back_after(60_000)
    assert browser.wait("trial")["number"] == 2
    browser.pass_time(5000)
    browser.wait("timed-out")
    browser.type(Keys.ENTER)

    def in_time(trial):
        browser.pass_time(1700)
        return trial["answer"]

    browser.answer(in_time)
    trials = browser.stored()["trials"]
    assert [(one["reply"], one["rt"], one["timed_out"]) for one in trials[:2]] == [
        ("ye", 5000, 1),
        ("", 5000, 1),
    ]
    found = read_exports(browser.downloaded(browser.wait("done")["sitting"])).trials
    late = [one["reply"] for one in trials[:2] if one["kind"] == "trial"]
    assert list(found["reply"][found["response"] == "timed out"]) == late
    assert found[["accuracy", "rt"]].dropna().to_numpy().tolist() == [[1, 1700]] * (6 - len(late))
    assert set(found["group"]) == {"Your participants (time_limit=5 s)"}


def take_up_in_a_second_tab(browser, link):
    """Leave a trial open in one tab and resume in another. Returns the first tab, whose date stands still.

    A tab saves the time spent as it is hidden. If that had changed, a late save would stop the second tab instead.
    """
    browser.driver.get(link)
    browser.set_clock(stopped=True)
    browser.begin(link)
    browser.wait("trial")
    first_tab = browser.driver.current_window_handle
    browser.driver.switch_to.new_window("tab")
    browser.driver.get(link)
    browser.wait("instructions")
    browser.press("resume")
    return first_tab


def test_a_trial_taken_up_in_a_second_tab_stops_in_the_first(browser, build):
    first_tab = take_up_in_a_second_tab(browser, build("ratings", time_limit=600))
    browser.wait("trial")
    second_tab = browser.driver.current_window_handle
    browser.driver.switch_to.window(first_tab)
    assert browser.wait("other-tab")["name"] == "other-tab"
    browser.driver.switch_to.window(second_tab)
    browser.driver.close()
    browser.driver.switch_to.window(first_tab)


def test_buttons_time_out_and_a_tab_left_behind_does_not(browser, build):
    first_tab = take_up_in_a_second_tab(browser, build("triplets", trials_per_person=3, time_limit=600))
    (answered,) = browser.answer(lambda trial: trial["concept1"], most=1)
    browser.driver.close()
    browser.driver.switch_to.window(first_tab)
    browser.wait("other-tab")
    browser.pass_time(700_000)
    browser.driver.execute_async_script("setInterval(arguments[0], 2 * TICK_MS)")
    browser.driver.refresh()
    assert replies(browser) == [answered["reply"]]
    browser.wait("instructions")
    browser.press("resume")
    assert browser.wait("trial")["number"] == 2
    browser.pass_time(600_000)
    browser.wait("timed-out")
    browser.find(".choice")[0].click()
    browser.wait("trial")
    browser.pass_time(600_000)
    (found,) = read_exports(browser.downloaded(browser.wait("done")["sitting"])).judgements
    assert (
        list(found.table["status"]) == ["read", "timed out", "timed out"]
        and found.table["choice"].count() == 1
    )
