"""A table of participants, joined to their responses. Everyone is simulated."""

import pandas as pd
import pytest
from support import simulated_exports as simulated

import asktwice
from asktwice.cli import main
from asktwice.data.names import pseudonym
from asktwice.errors import InputError
from asktwice.reporting.draft import draft

IDS = [f"{number:02}3c9a1be2d4a70012ab34cd" for number in range(10)]
CONCEPTS = ["ant", "bee", "cow", "doe", "elk"]
# As Prolific exports it, with two columns of the researcher's.
PROLIFIC = pd.DataFrame(
    {
        "Submission id": [f"{number:02}ffff1be2d4a70012ab34cd" for number in range(10)],
        "Participant id": IDS,
        "Started at": [f"2025-01-01T12:0{number}:00Z" for number in range(10)],
        "Age": [20, 30, 40, 50, "CONSENT_REVOKED", 25, 99, 99, 99, 99],
        "Sex": ["Female", "female", "Male", "Male", "DATA_EXPIRED", "Female", *["Male"] * 4],
        "group": ["native"] * 3 + ["learner"] * 7,
        "exclude": ["", "no", "FALSE", "0", "", "", "Not fluent", "not fluent", f"same as {IDS[0]}", ""],
    }
)


@pytest.fixture(scope="module")
def exports(tmp_path_factory):
    """Everyone does three tasks. The last fails a check and does no more, and learners miss the no-items."""
    folder, trials = (
        tmp_path_factory.mktemp("exports"),
        simulated.comprehension_trials(asktwice.generate_items(8)),
    )
    for number, person in enumerate(IDS):

        def choose(trial, number=number):
            return trial["answer"] if number < 3 or (trial["kind"] == "check" and number < 9) else "yes"

        simulated.write_export(folder, person, "comprehension", trials, choose)
        if number < 9:
            simulated.write_export(
                folder, person, "ratings", simulated.rating_trials(CONCEPTS), lambda t: t["number"] % 7 + 1
            )
            lists = simulated.listing_trials(CONCEPTS)
            simulated.write_export(
                folder, person, "listing", lists, lambda t, n=number: "has wings" if n > 5 else "has legs"
            )
    return folder


def test_a_reason_removes_a_person_from_every_task_and_the_method_counts_them(exports):
    results = asktwice.analyse(exports, people=PROLIFIC, draws=20)
    kept, by_task = (
        set(map(pseudonym, IDS[:6])),
        {one.task: one.table for one in results.responses.judgements},
    )
    assert set(results.trials["respondent"]) == set(by_task["ratings"]["rater"]) == kept
    assert list(by_task["features"]) == ["have legs"]
    text = draft(results._data)
    assert "Of 10 people who took part, we excluded 2 as “Not fluent”, " in text
    assert "1 for failing an attention check" in text and "That left 6 participants" in text
    assert "20 to 50 years old (*M* = 33.0, *SD* = 12.0; no possible age was given for 1)" in text
    assert "their sex as Female (*n* = 3) or Male (*n* = 2), and 1 did not give it." in text


def test_a_column_is_a_factor_in_both_studies_and_no_id_reaches_the_report(exports, tmp_path):
    PROLIFIC.to_csv(tmp_path / "people.csv", index=False)
    flags = [
        "--people",
        tmp_path / "people.csv",
        "--factors",
        "Group",
        "--draws",
        20,
        "--out",
        tmp_path / "report",
    ]
    assert main(list(map(str, ["report", exports, *flags]))) == 0
    differences = pd.read_csv(tmp_path / "report/differences.csv").query("outcome == 'accuracy'")
    assert differences[["variable", "level", "difference"]].to_numpy().tolist() == [
        ["participant_group", "native", 0.5]
    ]
    groups = set(pd.read_csv(tmp_path / "report/reliability.csv")["respondent"])
    assert groups == {f"Your participants (participant_group={level})" for level in ("native", "learner")}
    written = b"".join(path.read_bytes() for path in (tmp_path / "report").rglob("*.*"))
    assert b"1be2d4a70012ab34cd" not in written and b"2025-01-01T12" not in written


def test_exports_named_one_by_one_are_read_as_their_folder(exports):
    whole, apart = asktwice.load(exports), asktwice.load(sorted(exports.iterdir()))
    assert apart.notes == whole.notes and apart.provenance.equals(whole.provenance)
    assert apart.trials.equals(whole.trials) and apart.exclusions.equals(whole.exclusions)


def test_what_is_amiss_in_the_table_is_said_and_short_ids_stay_private():
    ids = [f"p-{letter}" for letter in "abcdefg"]
    trials = pd.DataFrame(
        [(who, item, 1) for who in ids for item in "xy"], columns=["participant", "item", "accuracy"]
    )
    people = pd.DataFrame(
        {
            "participant": ids,
            "Reason for exclusion": ["same IP 10.1.2.3 as P-B", "nein", "not excluded", "", "", "", ""],
            "age": [20, 20, 30, 40, 30, 1999, "CONSENT_REVOKED"],
            "gender": ["f", "f", "f", "m", "m", "ask p-a", ""],
            "site": ["x", "x", "x", "y", "y", "y", "CONSENT_REVOKED"],
        }
    )
    results = asktwice.analyse(trials, people=people, factors="site", baselines=False)
    text, notes = draft(results._data), str(results.notes)
    assert results.responses.exclusions["reason"].tolist() == ["same IP [id] as [id]"] and "p-a" not in text
    assert "20 to 40 years old (*M* = 30.0, *SD* = 8.2; no possible age was given for 2)" in text
    assert (
        "CONSENT_REVOKED for 1 of" in notes and "no site for 1 of" in notes and "excludes nobody" not in notes
    )
    misspelt = people.rename(columns={"Reason for exclusion": "exlude"})
    assert "excludes nobody" in str(asktwice.analyse(trials, people=misspelt, baselines=False).notes)


def test_the_method_tells_sets_from_fillers_and_says_what_a_person_saw():
    rows = [
        (who, f"{number}-{(who + number) % 2}" if number < 6 else number, number if number < 6 else None, 1)
        for who in range(4)
        for number in range(8)
    ]
    trials = pd.DataFrame(rows, columns=["participant", "item", "item_set", "accuracy"])
    text = draft(asktwice.analyse(trials, baselines=False)._data)
    assert "14 items in 6 sets of matched versions, apart from 2 that stood alone." in text
    assert "Each participant saw 8 of the 14 items, never two of one set, once each." in text


def test_people_in_files_are_removed_before_anything_is_pooled():
    people = pd.DataFrame({"id": [1.0, 2.0, 4.0], "exclude": ["", "x", "x"]})
    rows = pd.DataFrame(
        {"participant": [1, 2, 3], "concept": "ant", "feature": ["is red", "is odd", "is red"]}
    )
    trials = pd.DataFrame({"participant": [1, 2, 3], "item": "a", "accuracy": [1, 0, 1]})
    results = asktwice.analyse([rows, trials], people=people, baselines=False)
    assert results.responses.judgements[0].table.to_dict() == {"is red": {"ant": 2}}
    assert results.trials["accuracy"].tolist() == [1, 1]
    assert results.responses.exclusions["reason"].tolist() == ["no reason given"]
    assert "no row for 1 of 3" in str(results.notes) and "excludes 1 of those, which had no effect" in str(
        results.notes
    )


@pytest.mark.parametrize(
    ("people", "factors", "message"),
    [
        (PROLIFIC.assign(**{"Participant id": range(10)}), "", "none of its 10 ids"),
        (PROLIFIC.drop(columns="Participant id"), "", "none is called 'participant'"),
        (
            pd.concat([PROLIFIC, PROLIFIC[:1].assign(Age=21)]),
            "",
            "row 11: row 1 has the same id and another 'Age'",
        ),
        (PROLIFIC, "Submission id", "could identify people"),
        (PROLIFIC, "gender", "The people have .*'Sex'"),
    ],
)
def test_refusals_name_no_id(exports, people, factors, message):
    with pytest.raises(InputError, match=message) as error:
        asktwice.analyse(exports, people=people, factors=factors)
    assert "1be2d4" not in str(error.value)
