import pytest

from asktwice.errors import InputError
from asktwice.runs import store
from asktwice.runs.materials import transcription_summary
from asktwice.runs.reading import read_run


def matrices(folder):
    return {one.variant: one.table for one in read_run(folder).judgements}


@pytest.fixture
def denier(server):
    """It lists a few features, and then affirms only that things can swim."""

    def script(call):
        if call.prompt.startswith("List"):
            return "- Has a tail\n- Can swim" if "Otter" in call.prompt else "They have tails.\n\x00\ud83d."
        return "Hmm" if "spoons" in call.prompt else "Yes" if "swim" in call.prompt else "No"

    server.script = script
    return server


def test_verified_features_are_the_listed_cells_and_the_affirmed_ones(ask, denier):
    tables = matrices(ask("features"))
    assert list(tables["listed"].sum()) == [4, 1]  # "tail" and "tails" are one feature.
    assert tables[""].fillna(-1).to_numpy().tolist() == [[1, 1], [1, 1], [1, -1], [1, 1]]
    assert "In one word, Yes/No: Can wolves swim ?" in [call.prompt for call in denier.calls]


def test_the_summary_counts_the_phrases_that_gave_features_and_those_left_for_review(ask, server):
    def summary(folder):
        return transcription_summary(folder, store.read_manifest(folder), store.read_records(folder))

    server.script = lambda call: "- Has a long tail\n- **Size:** Varies widely\n- Can swim"
    folder = ask("listing", limit=1)
    left = f"and are left for review in {folder / 'features.csv'}."
    assert summary(folder) == [f"Listed phrases: 10 gave 3 different feature(s); 5 gave none, {left}"]
    (folder / "features.csv").write_text("concept,phrase,feature\nOtter,Size,are small\n")
    assert summary(folder) == [f"Listed phrases: 1 gave 1 different feature(s); 0 gave none, {left}"]
    assert summary(ask("ratings", out="rated", limit=1)) == []


def test_a_borrowed_list_lends_no_cells(ask, denier):
    lender = ask("listing", out="lender", name="lender")
    responses = read_run(ask("features", features_from=lender, top_features=1))
    (verified,) = responses.judgements
    assert verified.table.fillna(-1).to_numpy().tolist() == [[0], [0], [-1], [0]]
    assert "lender listed" in responses.notes[0]


def test_gpt3s_features_can_be_borrowed(ask, capsys):
    ask("features", features_from="gpt3", dry_run=True)
    assert f"verification: {4 * 580:,} requests" in capsys.readouterr().out


def test_the_users_transcription_is_kept_and_only_new_cells_are_asked(ask, denier):
    folder = ask("features", limit=2)
    (folder / "features.csv").write_text("concept;feature\notter;can swim\nWOLF ;can howl\n")
    tables = matrices(ask("features"))
    assert list(tables["listed"].loc["Otter"]) == [0, 0, 1]
    assert list(tables[""]) == ["have tails", "can howl", "can swim"]
    assert sum("otters swim" in call.prompt for call in denier.calls) == 1
    (folder / "features.csv").write_text("concept,feature\nOtter,can swim\nOter,can dive\n")
    with pytest.raises(InputError, match="row 3: 'Oter'"):
        read_run(folder)
