"""One Chromium for all the tests that play an experiment, and a site for each."""

import pandas as pd
import pytest
from support.browser import Browser
from support.experiment_site import SMALL_CONCEPTS, Site

from asktwice.data.tables import write_csv
from asktwice.experiment.building import write_experiment
from asktwice.tasks.fresh.items import generate_items


@pytest.fixture(scope="session")
def chromium(tmp_path_factory):
    with Browser(tmp_path_factory.mktemp("downloads")) as browser:
        yield browser


@pytest.fixture
def browser(chromium, tmp_path):
    chromium.download_to(tmp_path / "exports")
    chromium.resize(1100, 700)
    yield chromium
    chromium.set_clock()
    log = chromium.driver.get_log("browser")
    assert [entry["message"] for entry in log if entry["source"] == "javascript"] == []


@pytest.fixture
def site(tmp_path):
    with Site(tmp_path / "site") as site:
        yield site


@pytest.fixture
def build(tmp_path, site, browser):
    """Writes an experiment on small materials into the site, and returns its address."""

    def build(task, concepts=SMALL_CONCEPTS, items=None, **options):
        if task == "comprehension":
            write_csv(generate_items(4) if items is None else items, tmp_path / "materials.csv")
        elif concepts:
            write_csv(
                pd.DataFrame(concepts.items(), columns=["concept", "category"]), tmp_path / "materials.csv"
            )
        if concepts:
            options["items" if task == "comprehension" else "concepts"] = tmp_path / "materials.csv"
        write_experiment(task, tmp_path / "site" / task, **options)
        return f"{site.url}{task}/index.html?"

    yield build
    storage = {"origin": site.url.rstrip("/"), "storageTypes": "all"}  # A later site may get this port.
    browser.driver.execute_cdp_cmd("Storage.clearDataForOrigin", storage)
