"""A report shows what the rules made of people's lists, and never their own words. The people are simulated."""

import pandas as pd
import pytest
from support import simulated_exports as simulated

import asktwice

FEATURES = {
    "otter": "has fur\ncan swim", "seal": "can swim\nhas flippers", "wolf": "has fur\nhas a tail",
    "spoon": "is made of metal\nhas a handle", "fork": "has a handle\nhas prongs",
}  # fmt: skip
# What was typed, and a part of it that must not be found. The rules transcribe the last three.
PRIVATE = {
    "Ring me on 07700 900123": "900123",
    "reminds me of my ex Wilhelmina": "wilhelmina",
    "can call 555-0100": "555-0100",
    "can reach jo@example.org": "jo@example",
    "lives at 12 Elm Street": "elm street",
}


def typed(concept):
    return f"{FEATURES[concept]}\n{dict(zip(FEATURES, PRIVATE, strict=True))[concept]}"


@pytest.fixture(params=["exports", "lists.csv"])
def lists(request, tmp_path):
    path, people = tmp_path / request.param, ["p1", "p2"]
    if path.suffix:
        rows = [(person, concept, typed(concept)) for person in people for concept in FEATURES]
        pd.DataFrame(rows, columns=["participant", "concept", "reply"]).to_csv(path, index=False)
    else:
        for person in people:
            trials = simulated.listing_trials(list(FEATURES))
            simulated.write_export(path, person, "listing", trials, lambda trial: typed(trial["concept1"]))
    return path


def test_a_report_quotes_no_raw_phrase_and_no_contact_details(lists, tmp_path):
    results = asktwice.analyse(lists, draws=20)
    page = results.save(tmp_path / "report")
    files = [path for path in page.parent.rglob("*") if path.is_file()]
    text = " ".join([repr(results), *(path.read_bytes().decode(errors="replace") for path in files)]).lower()
    assert "can swim (2)" in text and [part for part in PRIVATE.values() if part in text] == []
    as_typed = " ".join(results.concepts.features("Your participants", "features (listed)"))
    assert [part for part in PRIVATE.values() if part not in as_typed] == []
