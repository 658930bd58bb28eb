"""Fixtures for small runs against the scripted server."""

import json

import pytest
from support.scripted_server import scripted_server, simulated_model

from asktwice.runs.asking import run

ITEMS = """item,prompt,answer,voice
a,"Ada thanked Ben and Cleo was thanked by Ada. In this context, was Cleo thanked?",yes,passive
b,"Dev praised Eve and Finn was praised by Dev. In this context, did Eve praise anyone?",no,active
c,"Gus met Hana and Ivo was warned by Hana. In this context, did Hana warn Ivo?",yes,active
d,"Jo fed Kai and Lena was fed by Jo. In this context, was Jo fed?",no,passive
"""
CONCEPTS = {"Otter": "animal", "Wolf": "animal", "Spoon": "utensil", "Egg cup": "utensil"}


@pytest.fixture
def server(monkeypatch):
    monkeypatch.delenv("OPENAI_API_KEY", raising=False)
    monkeypatch.setattr("asktwice.respondents.faults._FIRST_PAUSE", 0.001)
    with scripted_server(simulated_model(CONCEPTS)) as server:
        yield server


@pytest.fixture
def items(tmp_path):
    (tmp_path / "items.csv").write_text(ITEMS)
    return tmp_path / "items.csv"


@pytest.fixture
def concepts(tmp_path):
    rows = "".join(f"{concept},{kind}\n" for concept, kind in CONCEPTS.items())
    (tmp_path / "concepts.csv").write_text("concept,category\n" + rows)
    return tmp_path / "concepts.csv"


@pytest.fixture
def ask(server, items, concepts, tmp_path):
    """`run` on the small materials (24 comprehension requests), into tmp_path/run unless told otherwise."""

    def ask(tasks="comprehension", *, model="simulated", out="run", **options):
        materials = {"items": items} if tasks in ("comprehension", "all") else {}
        materials |= {} if tasks in ("comprehension", "grammaticality") else {"concepts": concepts}
        return run(model, tmp_path / out, tasks=tasks, **{"base_url": server.url, **materials, **options})

    return ask


def stored(folder):
    """The lines of a run's replies, parsed without the package's reader."""
    return [json.loads(line) for line in (folder / "replies.jsonl").read_text().splitlines()]
