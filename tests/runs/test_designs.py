"""A researcher's own prompting and conditions."""

import json

import pandas as pd
import pytest
from support.scripted_server import completion
from support.small_run import stored

import asktwice
from asktwice.cli import main
from asktwice.errors import InputError
from asktwice.runs.reading import read_run

EXAMPLES = "prompt,reply\nIs snow white?,Yes\nWhat is 1 / 2?,0.50\n"
GERMAN = pd.DataFrame(
    {
        "item": ["a", "b"],
        "prompt": ["Ada sah Ben. Sah Ada Ben?", "Jo rief Kai. Rief Kai Jo?"],
        "answer": ["ja", "nein"],
    }
)


@pytest.fixture
def command(server, items, tmp_path):
    (tmp_path / "examples.csv").write_text(EXAMPLES)
    start = ["run", "simulated", "--out", tmp_path / "run", "--base-url", server.url, "--items", items]
    return lambda *flags: main(list(map(str, [*start, *flags])))


@pytest.fixture
def prompting(tmp_path):
    arguments = '{"enable_thinking": false}'
    return ["--system", "Be brief.", "--examples", tmp_path / "examples.csv", "--template-args", arguments]


def test_every_flag_of_prompting_is_sent_and_recorded(command, prompting, server, tmp_path):
    flags = [*prompting, "--repetitions", 5, "--settings", "one-word", "--chat-length", 2]
    assert command(*flags, "--max-requests", 7) == 0 == command(*flags)
    start = ["Be brief.", "Is snow white?", "Yes", "What is 1 / 2?", "0.50"]
    for call in server.calls:
        assert [message["content"] for message in call.body["messages"][:5]] == start
        assert [message["role"] for message in call.body["messages"][:3]] == ["system", "user", "assistant"]
        assert call.body["chat_template_kwargs"] == {"enable_thinking": False}
    assert sorted(len(call.body["messages"]) for call in server.calls) == [6] * 10 + [8] * 10
    responses = read_run(tmp_path / "run")
    assert set(responses.trials["setting"]) == {"one-word"} and responses.trials["repetition"].max() == 5
    recorded = dict(responses.provenance[["property", "value"]].to_numpy())
    assert (recorded["system prompt"], recorded["template arguments"]) == ("Be brief.", prompting[-1])
    assert json.loads(recorded["comprehension, one prompt in full"]) == server.calls[0].body["messages"]


def test_resuming_without_a_flag_is_refused(command, prompting, capsys, server):
    assert command(*prompting, "--max-requests", 1) == 0 and command(*prompting[2:]) == 1
    assert (
        'system was "Be brief.", and is now the default' in capsys.readouterr().err and len(server.calls) == 1
    )


def test_a_dry_run_shows_what_goes_with_every_prompt(command, prompting, capsys, server):
    assert command(*prompting, "--condition", "shots=2", "--dry-run") == 0
    shown = capsys.readouterr().out
    for part in (
        "System prompt: Be brief.",
        "Example 2: What is 1 / 2?\n    Reply: 0.50",
        prompting[-1],
        "(shots=2)",
    ):
        assert part in shown
    assert command(*prompting[:4], "--completions", "--dry-run") == 0
    assert (
        "    Be brief.\n\n    Q: Is snow white?\n    A: Yes\n" in capsys.readouterr().out and not server.calls
    )


def test_the_rendered_prompt_quotes_no_item_of_the_paper(ask):
    manifest = (ask(items=None, system="Be brief.", max_requests=1) / "manifest.json").read_text()
    assert "[item q" in manifest and "In this context" not in manifest


def test_an_items_options_are_in_its_prompt_and_its_forced_choice(ask, server):
    server.script = lambda call: completion("Nein.", logprobs={"Ne": -0.5, "Ja": -1.5, "No": -2.0})
    written, forced = ask(items=GERMAN), ask(items=GERMAN, forced_choice=True, temperature=0, out="forced")
    assert all("(ja / nein)" in call.prompt for call in server.calls)
    assert stored(forced)[0]["logprobs"] == {"nein": -0.5, "ja": -1.5}
    for folder in (written, forced):
        assert read_run(folder).trials.groupby("item")["accuracy"].mean().to_dict() == {"a": 0, "b": 1}


def test_conditions_give_one_model_in_study_1_and_labelled_respondents_elsewhere(ask, items):
    tasks = "comprehension,grammaticality,ratings,vectors"
    folders = [
        ask(tasks, items=items, limit=2, conditions={"reasoning": level}, out=level)
        for level in ("on", "off")
    ]
    responses, names = asktwice.load(folders), {"simulated (reasoning=on)", "simulated (reasoning=off)"}
    assert set(responses.trials["respondent"]) == {"simulated"} and responses.conditions == ("reasoning",)
    assert set(responses.trials["reasoning"]) == {"on", "off"} and set(responses.trials["group"]) == names
    assert {one.respondent for one in responses.judgements} == names and len(responses.judgements) == 4
    assert set(responses.probes["respondent"]) == names and "appears twice" not in str(responses.notes)


def test_a_run_can_gain_a_condition_but_never_changes_its_level(ask, server):
    ask(limit=1, conditions={" lab ": "on "})
    with pytest.raises(InputError, match='the condition lab was "on", and is now "off"'):
        ask(conditions={"lab": "off"})
    assert len(server.calls) == 6
    ask(limit=1, conditions={"prompt style": "plain"})
    assert set(read_run(ask(limit=1)).trials["group"]) == {"simulated (lab=on, prompt style=plain)"}


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ("--condition a=on --condition a=off", "gives a two levels, on and off"),
        ("--condition a=on --condition A=off", "one name in two spellings"),
        ("--condition a=", "--condition must be names and their levels"),
        ("--condition Setting=x", "cannot be called 'setting'"),
        ("--condition voice=loud", "already have a column 'voice'"),
        ("--settings short", "--settings has 'short'"),
        ("--repetitions 0", "--repetitions must be"),
        ('--template-args {"enable_thinking":"false"}', "takes as true"),
        ('--template-args {"a":1} --completions', "uses no chat template"),
        ('--template-args {"a":1} --extra {"chat_template_kwargs":{}}', "Take that out of --extra"),
    ],
)
def test_a_wrong_design_is_refused_before_anything_is_sent(command, server, capsys, flags, message):
    assert command(*flags.split()) == 1
    assert message in capsys.readouterr().err and not server.calls
