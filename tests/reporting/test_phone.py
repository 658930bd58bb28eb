"""A page on a phone's screen, in Chromium. The report and the supplement share their template."""

import base64

import pandas as pd
import pytest
from selenium.webdriver.common.by import By
from support.browser import Browser

from asktwice.display.pages import figure_html, markdown_html, page
from asktwice.display.showing import picture, show
from asktwice.display.style import new_figure

WIDTH = 390
HINT = "return parseFloat(getComputedStyle(arguments[0], '::before').height)"


@pytest.fixture(scope="module")
def phone(tmp_path_factory):
    folder = tmp_path_factory.mktemp("phone")
    tables = {"narrow": pd.DataFrame({"a": [1]}), "wide": pd.DataFrame([range(1000, 1020)])}
    body = "".join(
        f'<div class="output" id="{name}">{show(table).markup}</div>' for name, table in tables.items()
    )
    body += markdown_html("\n".join(f"|{cell}" * 20 + "|" for cell in ("typed", "---", "1000")))
    figure = figure_html(base64.b64encode(picture(new_figure(9, 3)).png).decode(), "Empty")
    body += f'<div class="output">{figure}</div>{"<p>Text</p>" * 99}<h2 id="end">End</h2>{"<p>Text</p>" * 99}'
    (folder / "page.html").write_text(page("Title", {"": [("end", "The end")]}, body), encoding="utf-8")
    with Browser(folder) as browser:
        size = {"width": WIDTH, "height": 800, "deviceScaleFactor": 1, "mobile": True}
        browser.driver.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", size)
        browser.driver.get((folder / "page.html").as_uri())
        yield browser.driver


@pytest.mark.xdist_group("phone")
class TestOnAPhone:
    def test_only_a_wide_table_says_that_it_scrolls(self, phone):
        narrow, wide = (
            phone.execute_script(HINT, phone.find_element(By.ID, name)) for name in ("narrow", "wide")
        )
        assert (
            narrow == 0 < wide
            and phone.execute_script("return document.documentElement.scrollWidth") == WIDTH
        )

    def test_a_tap_enlarges_a_figure(self, phone):
        image = phone.find_element(By.TAG_NAME, "img")
        assert image.size["width"] < WIDTH
        image.click()
        assert image.size["width"] > 2 * WIDTH

    def test_the_contents_are_one_tap_away_and_closing_them_keeps_the_place(self, phone):
        phone.execute_script("scrollTo(0, 900)")
        contents = phone.find_element(By.ID, "contents")
        for link, moved in (("Close", False), ("The end", True)):
            phone.find_element(By.LINK_TEXT, "Contents").click()
            phone.find_element(By.LINK_TEXT, link).click()
            assert not contents.is_displayed() and (phone.execute_script("return scrollY") != 900) == moved
