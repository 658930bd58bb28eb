"""Time limits, options and speed in simulated exports."""

import pandas as pd
import pytest
from support import simulated_exports as simulated
from support.simulated_exports import LATE, write_export

from asktwice.cli import main
from asktwice.data.names import pseudonym
from asktwice.errors import InputError
from asktwice.experiment.exports import list_participants, read_exports
from asktwice.experiment.time_limits import with_untimed_level
from asktwice.tasks.fresh.items import generate_items

ITEMS = simulated.comprehension_trials(generate_items(2))
CONCEPTS = ["Cat", "Dog", "Owl"]
PAIRS = simulated.rating_trials(CONCEPTS)
TIMED, UNTIMED = "Your participants (time_limit=5 s)", "Your participants (time_limit=none)"


def right(trial):
    return trial["answer"]


def late_on_yes(trial):
    return "yes" + LATE if trial["answer"] == "yes" else "no"


def test_one_person_can_sit_under_both_conditions(tmp_path):
    write_export(tmp_path / "free", "p", "comprehension", ITEMS, right)
    write_export(tmp_path / "timed", "p", "comprehension", ITEMS, late_on_yes, time_limit=5, day=2, rt=2000)
    found = read_exports(tmp_path)
    assert found.conditions == ("time_limit",) and found.exclusions.empty
    cells = found.trials.fillna(-1).groupby(
        ["group", "time_limit", "reply", "response", "accuracy", "lenient", "rt"]
    )
    assert cells["repetition"].agg(list).to_dict() == {
        (TIMED, "5 s", "no", "no", 1, 1, 2000): [1, 2, 3],
        (TIMED, "5 s", "yes", "timed out", -1, -1, -1): [1, 2, 3],
        (UNTIMED, "none", "no", "no", 1, 1, 3000): [1, 2, 3],
        (UNTIMED, "none", "yes", "yes", 1, 1, 3000): [1, 2, 3],
    }
    assert "ran out on 3 of 6 timed trials" in found.notes[0]
    assert list(list_participants(tmp_path)["time_limit"]) == ["none", "5 s"]

    apart = [read_exports(tmp_path / name) for name in ("free", "timed")]
    assert "time_limit" not in with_untimed_level(apart[:1])[0].trials
    joined = pd.concat([part.trials for part in with_untimed_level(apart)], ignore_index=True)
    pd.testing.assert_frame_equal(joined, found.trials, check_dtype=False)


def test_a_check_that_timed_out_is_neither_passed_nor_failed(tmp_path):
    people = {
        "slow": lambda trial: "no" + LATE if trial["answer"] == "yes" else "no",
        "away": lambda trial: trial["answer"] + LATE * (trial["kind"] == "check"),
        "wrong": lambda trial: "yes" + LATE * (trial["answer"] == "yes"),
    }
    for day, (name, choose) in enumerate(people.items(), 1):
        write_export(tmp_path, name, "comprehension", ITEMS, choose, time_limit=5, day=day)
    assert list(list_participants(tmp_path)["status"]) == [
        "included", "answered none of 6 attention checks in time", "failed 3 of 6 attention checks",
    ]  # fmt: skip


@pytest.mark.parametrize(
    ("task", "trials", "reply", "counted"),
    [
        ("ratings", PAIRS, lambda trial: "4", lambda table: table["rating"].count()),
        (
            "triplets",
            simulated.triplet_trials(CONCEPTS, 3),
            lambda t: t["concept1"],
            lambda t: t["choice"].count(),
        ),
        (
            "verification",
            simulated.verification_trials(CONCEPTS, ["can fly"]),
            lambda t: "no",
            lambda t: t.count().sum(),
        ),
        (
            "listing",
            simulated.listing_trials(CONCEPTS),
            lambda t: "has eyes",
            lambda table: table.sum().sum(),
        ),
    ],
)
def test_timed_and_untimed_judgements_are_two_groups(tmp_path, task, trials, reply, counted):
    write_export(tmp_path, "p", task, trials, reply)
    write_export(
        tmp_path, "p", task, trials, lambda t: LATE if t["number"] == 1 else reply(t), time_limit=5, day=2
    )
    found = read_exports(tmp_path)
    assert {one.respondent: counted(one.table) for one in found.judgements} == {UNTIMED: 3, TIMED: 2}
    assert "ran out on 1 of 3" in str(found.notes)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda table: table.drop(columns="timed_out"), "no column 'timed_out'"),
        (lambda table: table.assign(time_limit="soon"), "`time_limit` is 'soon'"),
        (lambda table: table.assign(time_limit=""), "`timed_out` is '1'"),
        (lambda table: table.assign(timed_out="2"), "`timed_out` is '2'"),
        (lambda table: table.assign(options="A|B"), "`answer` is .* one of 'A', 'B'"),
        (lambda table: table.assign(options="yes"), "`options` is 'yes'"),
    ],
)
def test_a_damaged_timed_export_is_refused(tmp_path, change, message):
    file = write_export(tmp_path, "p", "comprehension", ITEMS, late_on_yes, time_limit=5)
    change(pd.read_csv(file, dtype=str)).to_csv(file, index=False)
    with pytest.raises(InputError, match=message):
        read_exports(file)


def test_a_timed_export_survives_a_spreadsheet_and_pandas(tmp_path):
    file = write_export(tmp_path, "p", "comprehension", ITEMS, late_on_yes, time_limit=2.5)
    expected, table = read_exports(file).trials, pd.read_csv(file)
    assert set(expected["time_limit"]) == {"2.5 s"}
    pd.testing.assert_frame_equal(read_exports(table).trials, expected)
    table.to_csv(tmp_path / "resaved.csv", sep=";", decimal=",", index=False)
    pd.testing.assert_frame_equal(read_exports(tmp_path).trials, expected)


def test_exports_of_two_formats_in_one_file_are_refused_and_read_once_apart(tmp_path):
    files = [
        write_export(tmp_path / "apart", "p", "ratings", PAIRS, lambda t: 4, time_limit=n) for n in (5, "")
    ]
    for order in (files, files[::-1]):
        (tmp_path / "joined.txt").write_bytes(b"".join(file.read_bytes() for file in order))
        with pytest.raises(InputError, match=r"(row|line) 6"):
            read_exports(tmp_path / "joined.txt")
    assert len(read_exports(tmp_path / "apart").judgements) == 2


def test_a_fast_sitting_is_flagged_and_kept(tmp_path, capsys):
    exports = tmp_path / "exports"
    write_export(exports, "quick", "comprehension", ITEMS, right, rt=900)
    write_export(exports, "steady", "comprehension", ITEMS, right, day=2)
    write_export(exports, "pressed", "comprehension", ITEMS, right, rt=1200, time_limit=2, day=3)
    write_export(exports, "tapper", "ratings", PAIRS, lambda trial: 4, rt=550, day=4)
    assert main(["participants", str(exports), "--out", str(tmp_path / "pay.csv")]) == 0
    assert "2 of them are implausibly fast" in capsys.readouterr().out
    people = pd.read_csv(tmp_path / "pay.csv").fillna("")
    assert set(people["status"]) == {"included"}
    assert list(people["flag"]) == [
        "implausibly fast: 12 of 12 answers in under 1.5 s", "", "", "implausibly fast: 3 of 3 answers in under 0.8 s",
    ]  # fmt: skip
    found = read_exports(exports)
    assert found.trials["respondent"].nunique() == 3
    assert (
        f"1 of 3 sittings of the comprehension task were implausibly fast: '{pseudonym('quick')}'"
        in found.notes[0]
    )
