"""Reading exports. These are simulated; test_browser.py reads the browser's own."""

import csv
import dataclasses
import io
import shutil
import zipfile

import openpyxl
import pandas as pd
import pytest
from support import simulated_exports as simulated
from support.simulated_exports import write_export

from asktwice.cli import main
from asktwice.data.names import pseudonym
from asktwice.data.responses import TRIAL_COLUMNS
from asktwice.errors import InputError
from asktwice.experiment.exports import is_exports, list_participants, read_exports
from asktwice.tasks.fresh.items import generate_items

CONCEPTS = {"Cat": "animal", "Dog": "animal", "Crêpe": "food"}
ITEMS = simulated.comprehension_trials(generate_items(2))
PAIRS = simulated.rating_trials(CONCEPTS)


def right(trial):
    return trial["answer"]


def by_number(trial):
    return trial["number"]


@pytest.fixture
def study(tmp_path):
    folder = tmp_path / "exports"
    write_export(folder, "alice77", "comprehension", ITEMS, right, setting="one-word")
    write_export(folder, "bob88", "comprehension", ITEMS, lambda trial: "no", day=2)
    write_export(folder, "carol99", "comprehension", ITEMS, right, answered=5, day=3)
    write_export(folder, "alice77", "ratings", PAIRS, by_number, day=4)
    write_export(
        folder, "", "triplets", simulated.triplet_trials(CONCEPTS, 3), lambda t: t["concept2"], day=5
    )
    listing = simulated.listing_trials(CONCEPTS)
    write_export(folder, "bob88", "listing", listing, lambda trial: "has a long tail\n=1+1", day=6)
    verifying = simulated.verification_trials(CONCEPTS, ["have tail"])
    write_export(folder, "bob88", "verification", verifying, lambda trial: "yes", day=7)
    return folder


def contents(responses):
    """Everything but the notes, as text."""
    parts = [getattr(responses, field.name) for field in dataclasses.fields(responses)]
    tables = [part for part in parts if isinstance(part, pd.DataFrame)] + [
        j.table for j in responses.judgements
    ]
    return "".join(table.to_csv() for table in tables) + repr(responses.categories)


def cells(file):
    return list(csv.reader(io.StringIO(file.read_text(encoding="utf-8"), newline="")))


def edit(file, row, column, value):
    rows = cells(file)
    rows[row - 1][rows[0].index(column)] = value
    with file.open("w", encoding="utf-8", newline="") as opened:
        csv.writer(opened).writerows(rows)


def test_a_folder_of_every_task(study):
    found = read_exports(study)
    assert list(found.trials) == [*TRIAL_COLUMNS, "rt"] and found.conditions == ()
    assert set(found.trials["rt"]) == {3000}
    assert found.trials[["respondent", "agent", "group", "setting"]].drop_duplicates().values.tolist() == [
        [pseudonym("alice77"), "people", "Your participants", "one-word"]
    ]
    assert found.trials.groupby("item")["repetition"].agg(list).tolist() == [[1, 2, 3]] * 2
    assert found.exclusions.values.tolist() == [
        [pseudonym("bob88"), "comprehension", "failed 3 of 6 attention checks"],
        [pseudonym("carol99"), "comprehension", "unfinished: 5 of 12 trials"],
    ]
    tables = {one.label.removeprefix("Your participants: "): one.table for one in found.judgements}
    assert list(tables) == ["triplets", "ratings", "features (listed)", "features"]
    assert tables["ratings"]["rating"].tolist() == [1, 2, 3]
    assert tables["triplets"]["choice"].equals(tables["triplets"]["option2"])
    assert tables["features (listed)"].loc["Cat"].to_dict() == {
        "=1+1": 1,
        "have long tail": 1,
        "have tail": 1,
    }
    assert found.categories == CONCEPTS
    assert ["Your participants", "comprehension: sittings kept", "1 of 3"] in found.provenance.values.tolist()


def test_ids_reach_the_researcher_and_nobody_else(study, capsys):
    (study / "alice77 notes.bob88").write_text("Paid twice.")
    next(study.glob("*ratings*")).rename(study / "carol99.csv")
    found = read_exports(study)
    assert any("not read (1 other)" in note for note in found.notes)
    assert not [
        raw
        for raw in ("alice77", "bob88", "carol99", "T120000Z")
        if raw in contents(found) + str(found.notes)
    ]

    assert main(["participants", str(study), "--out", str(study / "pay.csv")]) == 0
    people = pd.read_csv(study / "pay.csv").query("task == 'comprehension'")
    assert people[["participant", "pseudonym", "answered", "minutes"]].values.tolist() == [
        ["alice77", pseudonym("alice77"), 12, 0.6],
        ["bob88", pseudonym("bob88"), 12, 0.6],
        ["carol99", pseudonym("carol99"), 5, 0.2],
    ]
    assert contents(read_exports(study)) == contents(found)
    assert main(["participants", str(study), "--out", str(study / "carol99.csv")]) == 1
    assert "--force" in capsys.readouterr().err


def resave(file, form):
    rows = [
        [{"yes": "Yes", "no": "NO ", "3000": "3 000"}.get(cell, cell) for cell in row] for row in cells(file)
    ]
    if form == "xlsx":
        book = openpyxl.Workbook()
        for row in rows:
            book.active.append([int(cell) if cell.isdigit() else cell or None for cell in row])
        file.unlink()
        return book.save(file.with_suffix(".xlsx"))
    if form == "sorted":
        rows = [[cell.upper() for cell in rows[0]][::-1], *(row[::-1] for row in rows[:0:-1])]
    delimiter, encoding = {"semicolons": (";", "cp1252"), "unicode text": ("\t", "utf-16")}.get(
        form, (",", "utf-8-sig")
    )
    with file.open("w", encoding=encoding, newline="") as opened:
        csv.writer(opened, delimiter=delimiter).writerows([["Pilot, week 1"], [], *rows, [""] * 3])


@pytest.mark.parametrize("form", ["xlsx", "semicolons", "unicode text", "sorted"])
def test_a_resaved_copy_reads_the_same_and_merges(study, tmp_path, form):
    clean = contents(read_exports(study)).lower()
    for file in shutil.copytree(study, tmp_path / "resaved").iterdir():
        resave(file, form)
    assert contents(read_exports(tmp_path / "resaved")).lower() == clean
    assert contents(read_exports(tmp_path)).lower() == clean


def test_jatos_archives_and_plain_text(study, tmp_path):
    clean, bodies = contents(read_exports(study)), [file.read_bytes() for file in sorted(study.iterdir())]
    bodies.append(b"".join(bodies[0].splitlines(keepends=True)[:4]))  # A reload leaves an earlier result.
    with zipfile.ZipFile(tmp_path / "results.jrzip", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("metadata.json", '{"data": []}')
        archive.writestr("study_result_0/comp-result_0/data.txt", "")
        for number, body in enumerate(bodies, 1):
            archive.writestr(f"study_result_{number}/comp-result_{number}/data.txt", body)
    shutil.unpack_archive(tmp_path / "results.jrzip", tmp_path / "unpacked", "zip")
    (tmp_path / "results.txt").write_bytes(b"\n".join(bodies))
    (tmp_path / "joined").write_bytes(b"".join(b"\xef\xbb\xbf" + body for body in bodies))
    for name in ("results.jrzip", "unpacked", "results.txt", "joined"):
        assert is_exports(tmp_path / name)
        assert contents(read_exports(tmp_path / name)) == clean
    (tmp_path / "cut.zip").write_bytes((tmp_path / "results.jrzip").read_bytes()[:900])
    with pytest.raises(InputError, match=r"cut\.zip: the archive is damaged"):
        read_exports(tmp_path / "cut.zip")


def test_what_datapipe_stored_reads_as_a_folder_or_as_archives_in_an_archive(study, tmp_path):
    clean, stored = contents(read_exports(study)), tmp_path / "stored"
    # With metadata, DataPipe keeps each file twice, and describes its columns and their values.
    shutil.copytree(study, stored / "data/raw")
    for number, file in enumerate(study.iterdir()):
        shutil.copy(file, stored / f"data/subject-{number}_data.csv")
    (stored / "data/subject-0_measure-details_data.csv").write_text("trial_index,details.Cat\n,animal\n")
    (stored / "dataset_description.json").write_text('{"variableMeasured": [{"name": "asktwice_format"}]}')
    # On Zenodo it packs the older files, and the download of a whole record packs those again.
    record = tmp_path / "record"
    shutil.copytree(study, record)
    with zipfile.ZipFile(record / "datapipe-batch-0001.zip", "w", zipfile.ZIP_DEFLATED) as batch:
        for number, file in enumerate(sorted(record.glob("*.csv"))[2:]):
            batch.write(file, f"data/subject-{number}_data.csv")
            file.unlink()
    for folder in (stored, record):
        assert contents(read_exports(folder)) == clean
        assert contents(read_exports(shutil.make_archive(folder, "zip", folder))) == clean

    with zipfile.ZipFile(record / "datapipe-batch-0001.zip", "a") as batch:
        batch.writestr("wrong.csv", next(study.glob("*ratings*")).read_text().replace("consent", "other"))
    with pytest.raises(InputError, match=r"record\.zip, datapipe-batch-0001\.zip, wrong\.csv, row 2"):
        read_exports(shutil.make_archive(record, "zip", record))


def test_the_list_has_the_reference_as_it_was_shown_and_a_copy_in_another_case_merges(tmp_path):
    file = write_export(tmp_path, "", "ratings", PAIRS, by_number)
    reference = cells(file)[1][cells(file)[0].index("sitting")]
    (tmp_path / "a copy.csv").write_text(file.read_text().replace(reference, reference.upper()))
    assert list_participants(tmp_path)[["sitting", "pseudonym"]].values.tolist() == [
        [reference, pseudonym(reference.lower())]
    ]


def test_other_things_are_not_exports(tmp_path):
    (tmp_path / "ratings.csv").write_text("participant,concept1,concept2,rating\np1,cat,dog,5\n")
    openpyxl.Workbook().save(tmp_path / "book.xlsx")
    assert not any(map(is_exports, [tmp_path, *tmp_path.iterdir(), tmp_path / "absent"]))
    with pytest.raises(InputError, match="holds no export"):
        read_exports(tmp_path)
    with pytest.raises(InputError, match="no such file"):
        read_exports(tmp_path / "absent")


def test_who_counts_when_somebody_comes_back(tmp_path):
    write_export(tmp_path, "gave up", "comprehension", ITEMS, right, answered=0)
    write_export(tmp_path, "gave up", "comprehension", ITEMS, right, day=2)
    write_export(tmp_path, "failed", "comprehension", ITEMS, lambda trial: "maybe", day=3)
    write_export(tmp_path, "failed", "comprehension", ITEMS, right, list_="2", day=4)
    for day, list_ in enumerate("121", 5):
        write_export(tmp_path, "rater", "ratings", PAIRS, by_number, list_=list_, day=day)
    assert [status.split()[0] for status in list_participants(tmp_path)["status"]] == [
        "unfinished:", "included", "failed", "took", "included", "included", "took",
    ]  # fmt: skip


def test_a_task_with_nobody_left_says_so(tmp_path):
    found = read_exports(write_export(tmp_path, "p", "ratings", PAIRS, by_number, answered=1))
    assert (found.judgements, len(found.exclusions)) == ((), 1)
    assert "Every sitting of the ratings task was excluded" in found.notes[0]


def test_verification_gives_shares_and_leaves_gaps_open(tmp_path):
    trials = simulated.verification_trials(["Cat", "Saw"], ["have teeth", "are red"])
    write_export(tmp_path, "a", "verification", trials[:3], lambda trial: "yes")
    write_export(tmp_path, "b", "verification", trials[:1], lambda trial: "no")
    found = read_exports(tmp_path)
    assert found.judgements[0].table.fillna(-1).to_dict() == {
        "are red": {"Cat": 1, "Saw": -1},
        "have teeth": {"Cat": 0.5, "Saw": 1},
    }
    assert "Nobody verified 1 of the 4" in found.notes[0]


def test_a_listing_of_unknown_words_has_no_matrix(tmp_path):
    found = read_exports(
        write_export(tmp_path, "a", "listing", simulated.listing_trials(["Zorb"]), lambda t: "")
    )
    assert found.judgements == ()
    assert "Nobody listed a feature of Zorb" in found.notes[-1]


@pytest.mark.parametrize(
    ("task", "column", "value", "message"),
    [
        ("ratings", "reply", "9", "`reply` is '9', but must be one of '1', '2', .* '7'"),
        ("ratings", "asktwice_format", "3", "has format 3.*Upgrade"),
        ("ratings", "trial", "1", "`concept2` differs from .*row 3"),
        ("ratings", "trial", "4", "whole number from 0 to 3"),
        ("ratings", "participant", "5.1E+23", "rounded the participant's id"),
        ("ratings", "participant", "someone else", "`participant` differs"),
        ("ratings", "concept2", "cat", "one concept stands twice"),
        ("ratings", "kind", "check", "`kind` is 'check'"),
        ("ratings", "details", "{", "JSON object"),
        ("triplets", "reply", "Owl", "`reply` is 'Owl', but must be"),
        ("verification", "reply", "perhaps", "one of 'Yes', 'No'"),
        ("verification", "feature", "", "`feature` is empty"),
    ],
)
def test_a_wrong_cell_is_named(study, task, column, value, message):
    (file,) = study.glob(f"*{task}*")
    edit(file, 4, column, value)
    with pytest.raises(InputError, match=rf"{file.name}, row 4: .*{message}"):
        read_exports(study)


def test_an_export_without_its_header_is_refused_not_skipped(study):
    (file,) = study.glob("*ratings*")
    file.write_bytes(file.read_bytes().split(b"\n", 1)[1])
    with pytest.raises(InputError, match=rf"{file.name}: the export has no column"):
        read_exports(study)


def test_an_upload_that_was_cut_off_is_unfinished(tmp_path):
    file = write_export(tmp_path, "p", "ratings", PAIRS, by_number)
    whole = file.read_bytes()
    for end in range(whole.rindex(b"\n", 0, -1), len(whole) - len(b"000\n")):
        file.write_bytes(whole[:end])
        try:
            assert read_exports(file).judgements == (), whole[:end]
        except InputError as error:
            assert "row 5" in str(error) or "line 5" in str(error)
