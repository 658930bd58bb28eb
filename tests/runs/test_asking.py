import json
from collections import Counter

import pytest
from support.scripted_server import completion
from support.small_run import CONCEPTS, stored

from asktwice.cli import main
from asktwice.data.responses import TRIAL_COLUMNS
from asktwice.errors import InputError
from asktwice.papers.dentella.readers import answer_key, paper_items
from asktwice.runs.asking import run
from asktwice.runs.reading import is_run, read_run


def test_the_default_run_asks_the_papers_items_and_stores_none_of_their_text(server, tmp_path, monkeypatch):
    items = paper_items()
    key = dict(zip(items["prompt"], items["answer"], strict=True))
    server.script = lambda call: key[call.prompt.removesuffix(" Answer using just one word")]
    assert main(["run", "org/simulated", "--out", str(tmp_path / "run"), "--base-url", server.url]) == 0
    asked = Counter(call.prompt for call in server.calls)
    assert len(asked) == 80 and set(asked.values()) == {3}
    assert {(call.body["temperature"], len(call.body["messages"])) for call in server.calls} == {(0.7, 1)}
    assert not any("In this context" in path.read_text() for path in (tmp_path / "run").iterdir())
    responses = read_run(tmp_path / "run")
    assert list(responses.trials) == TRIAL_COLUMNS and set(responses.trials["respondent"]) == {"simulated"}
    assert responses.trials["accuracy"].sum() == 240
    assert set(responses.items["fingerprint"]) == set(answer_key()["fingerprint"])
    assert "2,400 in prompts, 720 in replies" in set(responses.provenance["value"])


def test_every_task(ask, server):
    responses = read_run(ask("all"))
    tables = {one.method: one.table for one in responses.judgements}
    assert len(responses.trials) == 24 and list(responses.items["voice"])[:2] == ["passive", "active"]
    assert responses.categories == CONCEPTS
    assert list(responses.probes["target"][:4]) == ["yes", "yes", "no", "no"] and len(responses.probes) == 10
    assert list(tables["vectors"].index) == list(CONCEPTS)
    assert list(tables["features (listed)"]["have animal parts"]) == [1, 1, 0, 0]
    assert (
        tables["features"].notna().all(axis=None)
        and tables["features"].shape == tables["features (listed)"].shape
    )
    for variant in ("", " (chain of thought)"):
        ratings, triplets = tables["ratings" + variant], tables["triplets" + variant]
        same = ratings["concept1"].map(CONCEPTS) == ratings["concept2"].map(CONCEPTS)
        assert len(ratings.drop_duplicates(["concept1", "concept2"])) == 12
        assert list(ratings["rating"] > 4) == list(same)
        assert len(triplets) == 12 and set(triplets["status"]) == {"read"}
    temperatures = Counter((r["task"], r["sent"].get("temperature")) for r in stored(ask("all")))
    assert temperatures["listing", 0.7] == 20 and temperatures["verification", 0] == tables["features"].size


def test_probes_stand_beside_their_targets(ask, server):
    said = [
        "Unacceptable",
        "acceptable",
        "It is not grammatically correct.",
        "It isn't incorrect.",
        "No",
        "Dogs",
    ]
    server.script = lambda call: said[min(call.number, len(said)) - 1]
    probes = read_run(ask("grammaticality", concurrency=1)).probes
    assert list(probes["response"]) == ["no", "yes", "no", "yes", "no", *["undecided"] * 3, "", ""]
    assert probes["prompt"][9].startswith("If a plane") and probes["target"][9] == "survivors are not buried"


def test_chats_carry_their_history_and_never_repeat_an_item(ask, server):
    server.script = lambda call: f"<think>hm</think>Yes {call.prompt[:2]}"
    ask(chat_length=3, max_requests=8)
    ask(chat_length=3)
    assert Counter(len(call.body["messages"]) for call in server.calls) == {1: 12, 3: 6, 5: 6}
    for call in server.calls:
        texts = [message["content"] for message in call.body["messages"]]
        assert len({text[:3] for text in texts[::2]}) == len(texts[::2])
        assert len({text.endswith("one word") for text in texts[::2]}) == 1
        assert texts[1::2] == [f"Yes {text[:2]}" for text in texts[:-1:2]]


def test_the_order_follows_the_seed(ask):
    first, again, other = (stored(ask(out=str(n), seed=s, concurrency=1)) for n, s in enumerate([1, 1, 2]))
    assert [r["trial"] for r in first] == [r["trial"] for r in again] != [r["trial"] for r in other]


def test_a_dry_run_spends_and_writes_nothing(server, tmp_path, capsys):
    run(
        "simulated",
        tmp_path / "run",
        base_url=server.url,
        tasks="all",
        triplets=50,
        both_orders=True,
        dry_run=True,
    )
    shown = capsys.readouterr().out
    for part in (
        "comprehension: 240 ",
        "listing: 150 ",
        "triplets: 100 ",
        "ratings-cot: 870 ",
        "sent 2,370 ",
    ):
        assert part in shown
    assert "In one word, Yes/No: Do alligators have a tail ?" in shown
    assert not server.calls and not (tmp_path / "run").exists()


def test_max_requests_caps_the_whole_run(ask, server):
    ask(max_requests=5)
    assert "19 of 24 comprehension requests were not asked" in read_run(ask(max_requests=5)).notes[0]
    assert len(server.calls) == 5
    assert read_run(ask()).notes == () and len(server.calls) == 24


def test_a_pilot_grows_into_the_full_run(ask, server):
    assert set(read_run(ask(limit=2)).trials["item"]) == {"a", "b"}
    ask("ratings", limit=2)
    responses = read_run(ask())
    assert len(responses.trials) == 24 and len(responses.judgements[0].table) == 4 and len(server.calls) == 28


def test_templates_are_used_and_recorded(ask, server):
    template = 'Reply as {"word": ...}: {prompt}'
    folder = ask(prompts={"one-word": template}, limit=1)
    assert sum(call.prompt.startswith('Reply as {"word": ...}: Ada') for call in server.calls) == 3
    manifest = json.loads((folder / "manifest.json").read_text())
    assert manifest["tasks"]["comprehension"]["templates"]["one-word"] == template
    assert template in set(read_run(folder).provenance["value"])


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"tasks": "comprehention"}, "no task 'comprehention'"),
        ({"limit": 0}, "`limit` must be"),
        ({"temperature": float("nan")}, "`temperature` must be"),
        ({"prompts": {"one-word": "Hello"}}, "needs {prompt}"),
        ({"prompts": {"ratings": "{concept1} {concept2} {colour}"}}, "has {colour}"),
        ({"prompts": {"rating": "{concept1}"}}, "no prompt 'rating'"),
        ({"extra": {"temperature": 1}}, "`extra` cannot set"),
        ({"base_url": "localhost:8000"}, "`base_url` must be"),
        ({"base_url": None, "temperature": None}, "for a server"),
        ({"triplets": 10}, "Give `tasks` any of triplets"),
        ({"tasks": "triplets", "triplets": "people"}, "the paper's concepts"),
        ({"tasks": "ratings-cot", "forced_choice": True}, "no forced choice"),
        ({"tasks": "verification"}, "no features to verify"),
    ],
)
def test_wrong_options_are_refused_before_anything_is_sent(ask, server, options, message):
    with pytest.raises(InputError, match=message):
        ask(**options)
    assert not server.calls


def test_a_folder_of_other_things_is_left_alone(ask, tmp_path):
    with pytest.raises(InputError, match="something other than a run"):
        ask(out=".")
    assert not is_run(tmp_path)


def test_notes_on_stability(ask, server):
    def notes(out, **options):
        return " ".join(read_run(ask(out=out, **options)).notes)

    server.script = lambda call: f"Yes, as the sentence says in so many words, take {call.number}."
    assert notes("varied") == ""
    assert "stability is 1 by construction" in notes("cold", temperature=0)
    assert "same seed" in notes("seeded", extra={"seed": 1}, limit=1)
    server.script = lambda call: completion(
        "Yes, as the sentence says in so many words.", model=f"v{call.number % 2}"
    )
    assert (
        "seems to ignore the temperature" in (both := notes("same"))
        and "more than one model (v0, v1)" in both
    )


@pytest.mark.models
def test_a_run_records_the_precision_that_auto_chose_and_keeps_to_it(tmp_path, items):
    import transformers

    model = tmp_path / "model"
    config = transformers.GPT2Config(n_embd=16, n_layer=1, n_head=2)
    transformers.GPT2LMHeadModel(config).bfloat16().save_pretrained(model)
    transformers.AutoTokenizer.from_pretrained("distilbert/distilgpt2").save_pretrained(model)

    def begin(out, dtype, replies):
        options = {"items": items, "max_tokens": 1, "dtype": dtype, "max_requests": replies}
        folder = run(model, tmp_path / out, **options)
        assert len(stored(folder)) == replies
        return json.loads((folder / "manifest.json").read_text())["dtype"]

    assert begin("published", "auto", 1) == "bfloat16"
    with pytest.raises(InputError, match='dtype was "bfloat16"'):
        begin("published", "float32", 2)
    assert begin("full", "float32", 1) == begin("full", "auto", 2) == "float32"
