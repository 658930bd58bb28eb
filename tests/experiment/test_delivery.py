"""What counts as a delivery, to a lab's own server and to a stand-in for DataPipe."""

import json
from urllib.error import HTTPError
from urllib.request import Request, urlopen

import pandas as pd
import pytest
from support.simulated_datapipe import EXPERIMENT, DataPipe

from asktwice.cli import main
from asktwice.experiment.building import write_experiment
from asktwice.experiment.exports import list_participants, read_exports

pytestmark = pytest.mark.xdist_group("browser")

PAIR = {"Cat": "", "Crème brûlée": ""}


@pytest.fixture
def pipe(tmp_path):
    with DataPipe(tmp_path / "storage") as pipe:
        yield pipe


def rate(browser, link):
    """Play a sitting, and return the page on which it ends."""
    browser.begin(link)
    browser.answer(lambda trial: 6)
    return browser.wait("done", "not-sent")


def retry(browser):
    browser.press("retry")
    return browser.wait("done", "not-sent")


def ratings(path):
    return read_exports(path).judgements[0].table["rating"].tolist()


def test_a_redirect_is_no_delivery_and_the_answers_wait_for_the_right_address(browser, build, site):
    site.redirect = 301
    page = rate(browser, build("ratings", PAIR, results_url="/moved"))
    assert page["name"] == "not-sent" and f"HTTP redirect: {site.url}" in page["screen"]
    for site.redirect in (302, 303):
        assert retry(browser)["name"] == "not-sent"
    assert site.posted == []
    build("ratings", PAIR, results_url="/results")
    browser.driver.execute_cdp_cmd("Network.clearBrowserCache", {})
    browser.driver.refresh()
    assert "have been sent" in browser.wait("done", "not-sent")["screen"]
    assert len(site.posted) == 1


def test_a_redirect_that_keeps_the_body_still_passes_it_on(browser, build, site, tmp_path):
    site.redirect = 307
    assert rate(browser, build("ratings", PAIR, results_url="/moved"))["name"] == "not-sent"
    (tmp_path / "posted.txt").write_bytes(b"".join(site.posted))
    assert ratings(tmp_path / "posted.txt") == [6]


def test_what_datapipe_stores_reaches_the_report(browser, build, pipe, tmp_path):
    link = build("comprehension", results_url=pipe.url, repetitions=1)
    typed = {"yes": 'Yes, "naïvely"; sure', "no": "No, never"}
    for pipe.stored_status, person in [(201, "ann"), (202, "bo")]:
        browser.begin(f"{link}list=1&setting=open-length&participant={person}")
        browser.answer(lambda trial: typed[trial["answer"]])
        assert "have been sent" in browser.wait("done", "not-sent")["screen"]
    assert pipe.preflights and len(pipe.files) == 2
    assert sorted(list_participants(pipe.folder)["participant"]) == ["ann", "bo"]
    assert sorted(read_exports(pipe.folder).trials["reply"]) == sorted([*typed.values()] * 2)
    assert main(["report", str(pipe.folder), "--out", str(tmp_path / "report")]) == 0
    assert set(pd.read_csv(tmp_path / "report/summary.csv")["accuracy"]) == {1}


@pytest.mark.parametrize("code", ["FILE_EXISTS", "OSF_FILE_EXISTS"])
def test_a_retry_after_a_lost_answer_from_datapipe_is_a_delivery(browser, build, pipe, code):
    pipe.stored_status, pipe.name_taken = 504, code
    page = rate(browser, build("ratings", PAIR, results_url=pipe.url))
    assert "have been sent" in page["screen"]
    assert [file.name for file in pipe.files] == [f"ratings-{page['sitting']}.csv"]
    assert ratings(pipe.folder) == [6]
    browser.driver.get_log("browser")  # The 504 has no CORS header, which Chromium reports.


def test_a_refusal_by_datapipe_is_named_and_loses_nothing(browser, build, pipe):
    pipe.finalized, pipe.active, pipe.most_sessions, pipe.required = True, False, 0, ["trial_index"]
    page = rate(browser, build("ratings", PAIR, results_url=pipe.url))
    for code, setting, mended in [
        ("EXPERIMENT_FINALIZED", "finalized", False),
        ("DATA_COLLECTION_NOT_ACTIVE", "active", True),
        ("SESSION_LIMIT_REACHED", "most_sessions", 1),
        ("INVALID_DATA", "required", ["trial_type"]),
    ]:
        assert page["name"] == "not-sent" and f"HTTP 400 {code}" in page["screen"] and not pipe.files
        setattr(pipe, setting, mended)
        page = retry(browser)
    assert "have been sent" in page["screen"] and ratings(pipe.folder) == [6]


def test_a_mistyped_experiment_ends_in_a_download(browser, build, pipe):
    page = rate(browser, build("ratings", PAIR, results_url=pipe.url + "x"))
    assert "EXPERIMENT_NOT_FOUND" in page["screen"]
    browser.press("download")
    assert ratings(browser.downloaded(page["sitting"])) == [6]


@pytest.mark.parametrize(
    ("kind", "data", "code"),
    [
        ("text/plain", "trial_type\nx\n", "MISSING_PARAMETER"),
        ("application/json", "kind\nx\n", "INVALID_DATA"),
        ("application/json", "trial_type\nx,y\n", "INVALID_DATA"),
    ],
)
def test_the_stand_in_refuses_what_datapipe_does(pipe, kind, data, code):
    body = json.dumps({"experimentID": EXPERIMENT, "filename": "a.csv", "data": data}).encode()
    with pytest.raises(HTTPError) as refused:
        urlopen(Request(pipe.url, body, {"Content-Type": kind}))
    with refused.value as answer:
        assert (answer.code, json.load(answer)["error"]) == (400, code)


@pytest.mark.parametrize(
    ("url", "piped"),
    [
        ("https://pipe.jspsych.org/api/data/?experimentID=Ab3dEf6hIj9L", True),
        ("https://lab.example/api/data?experimentID=Ab3dEf6hIj9L", True),
        ("https://lab.example/api/data/", False),
        ("https://lab.example/save?experimentID=7", False),
    ],
)
def test_only_an_address_in_datapipes_form_changes_what_is_sent(tmp_path, url, piped):
    def study(results_url):
        write_experiment("ratings", tmp_path, results_url=results_url)
        text = (tmp_path / "asktwice/study.js").read_text()
        return json.loads(text[text.index("{") : text.rindex("}") + 1])

    found, plain = study(url), study(None)
    assert (bool(found["datapipe"]), "trial_type" in found["columns"]) == (piped, piped)
    assert found["id"] == plain["id"]  # A study can move to DataPipe with sittings under way.
