"""The tutorial as written, with a simulated model, and simulated participants in a real browser."""

import os
import re
import subprocess
import sys

import pandas as pd
import pytest
from support.browser import Browser
from support.experiment_site import Site
from support.scripted_server import scripted_server, simulated_model

import asktwice
from asktwice.data import paths
from asktwice.data.tables import write_csv

pytestmark = pytest.mark.xdist_group("tutorial")


def shell(folder, blocks, **variables):
    """Run some of the tutorial's blocks of commands."""
    every = re.findall(r"```sh\n(.*?)```", (paths.project() / "docs/tutorial.md").read_text(), re.DOTALL)
    assert len(every) == 8
    env = os.environ | {"PATH": f"{sys.prefix}/bin:{os.environ['PATH']}"} | variables
    script = f'asktwice() {{ "{sys.executable}" -m asktwice "$@"; }}\n{"".join(every[blocks])}'
    done = subprocess.run(["sh", "-ec", script], cwd=folder, env=env, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done.stdout


def test_from_items_to_a_deposit(tmp_path):
    with scripted_server(simulated_model()) as server:
        printed = shell(tmp_path, slice(4), MODEL="simulated", SERVER=server.url)
    assert "would be sent 96 requests" in printed
    assert "among people negation" in printed and "list=4&setting=one-word" in printed
    with Site(tmp_path / "site") as site, Browser(tmp_path / "exports") as browser:
        for number, person in enumerate(("p-ann", "p-bo", "p-cy"), start=1):
            browser.play(
                f"{site.url}index.html?list={number}&participant={person}", lambda trial: trial["answer"]
            )
    shell(tmp_path, slice(4, 6))
    deposit = tmp_path / "deposit"
    groups = {"simulated (instruction=none)", "simulated (instruction=careful)", "Your participants"}
    assert set(pd.read_csv(deposit / "report/trials.csv")["group"]) == groups
    method = (deposit / "report/methods.md").read_text(encoding="utf-8")
    assert "32 items" in method and "not a native speaker" in method
    assert len(asktwice.load(deposit / "runs/careful").trials) == 96
    assert not [file for file in deposit.rglob("*.*") if b"p-ann" in file.read_bytes()]


def test_from_concepts_to_a_report(tmp_path):
    kind = dict.fromkeys(["apple", "banana", "cherry", "lemon"], "fruit")
    kind |= dict.fromkeys(["bicycle", "bus", "train", "truck"], "vehicle")
    with scripted_server(simulated_model(kind)) as server:
        shell(tmp_path, slice(6, 7), MODEL="simulated", SERVER=server.url)

    def rate(trial):
        return 1 + trial["number"] % 2 + 4 * (kind[trial["concept1"]] == kind[trial["concept2"]])

    with Site(tmp_path / "rating-site") as site, Browser(tmp_path / "rating-exports") as browser:
        for person in ("secret-ann", "secret-bo"):
            browser.play(f"{site.url}index.html?participant={person}", rate)
    shell(tmp_path, slice(7, 8))

    report = tmp_path / "concept-report"
    table = pd.read_csv(report / "coherence.csv").set_index(
        ["respondent", "method", "other_respondent", "other_method"]
    )
    assert table["r2"]["simulated", "ratings", "Your participants", "ratings"] > 0.5
    assert set(table.index.unique("other_respondent")) == {"simulated", "Your participants"}
    assert "baseline of Study 2 is left out" in (report / "report.html").read_text()
    assert not [file for file in report.rglob("*.*") if b"secret-" in file.read_bytes()]


def test_the_other_tasks_reach_the_report_from_the_browser(tmp_path):
    kind = {"Cat": "fur", "Dog": "fur", "Hen": "feathers", "Owl": "feathers"}
    write_csv(pd.DataFrame({"concept": list(kind)}), tmp_path / "concepts.csv")
    write_csv(asktwice.generate_items(8), tmp_path / "items.csv")
    concepts, exports = {"concepts": tmp_path / "concepts.csv"}, tmp_path / "exports"
    with Site(tmp_path / "site") as site, Browser(exports) as browser:

        def play(task, query, choose, **materials):
            if materials:
                asktwice.write_experiment(task, tmp_path / "site" / task, **materials)
            browser.play(f"{site.url}{task}/index.html?{query}", choose)

        cell = "list=1&setting=one-word&participant="
        play(
            "comprehension", cell + "secret-ann", lambda trial: trial["answer"], items=tmp_path / "items.csv"
        )
        play("comprehension", cell + "secret-bo", lambda trial: "yes")
        play("listing", "participant=secret-ann", lambda trial: f"has {kind[trial['concept1']]}", **concepts)
        play(
            "verification",
            "participant=secret-ann",
            lambda trial: "yes" if kind[trial["concept1"]] in trial["feature"] else "no",
            features_from=exports,
            **concepts,
        )
    page = asktwice.report(exports, tmp_path / "report", draws=20).read_text()
    assert pd.read_csv(tmp_path / "report/summary.csv")[
        ["trials", "accuracy", "stability"]
    ].to_numpy().tolist() == [[12, 1, 1]]
    assert "attention check" in page and "features (listed)" in page and "secret-" not in page
