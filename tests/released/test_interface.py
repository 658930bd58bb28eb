"""Every released flag, argument, attribute, make target, notebook parameter and column still works.

A later release may add to any list here, and may take nothing away.
"""

import ast
import inspect
import json
import os
import re
import shutil
import subprocess
import sys
import time
from pathlib import Path

import pandas as pd
import pytest
from released.common import assert_same_rows, command, read_rows, simulated_reply
from support.making import make
from support.scripted_server import fault

import asktwice
from asktwice.simulation.comprehension import Population
from asktwice.simulation.power import simulate_power
from asktwice.simulation.stored import stored

RELEASE = Path(__file__).with_name("7e01144")
ROOT = Path(asktwice.__file__).parents[2]
ITEMS, CONCEPTS, FEATURES = (RELEASE / f"materials/{name}.csv" for name in ("items", "concepts", "features"))
REQUIRED = inspect.Parameter.empty

# Each function has the arguments that may be given by position, in order, and then its keywords.
SIGNATURES = {
    "generate_items": ({"n": REQUIRED, "seed": 1}, {}),
    "load": ({"inputs": REQUIRED}, {"columns": None, "agent": None, "scale": None}),
    "report": (
        {"inputs": REQUIRED, "out": REQUIRED},
        {"columns": None, "agent": None, "scale": None, "draws": 200, "seed": 0},
    ),
    "run": (
        {"model": REQUIRED, "out": REQUIRED},
        {
            "tasks": "comprehension", "name": None, "base_url": None, "revision": None, "dtype": "float32",
            "forced_choice": False, "seed": 0, "temperature": "default", "max_tokens": None, "extra": None,
            "items": None, "concepts": None, "prompts": None, "chat_length": 1, "triplets": None,
            "both_orders": False, "features_from": None, "top_features": None, "limit": None,
            "max_requests": None, "batch_size": 32, "concurrency": 8, "timeout": 300, "retries": 6,
            "dry_run": False,
        },
    ),
    "score": ({"folder": REQUIRED}, {"pack": None}),
    "write_experiment": (
        {"task": REQUIRED, "out": REQUIRED},
        dict.fromkeys([
            "items", "concepts", "features_from", "top_features", "trials_per_person", "wording",
            "results_url", "completion_url", "site_url",
        ]),
    ),
    "Population": (dict.fromkeys(["accuracy", "item_sd", "person_sd", "own_sd"], REQUIRED), {}),
    "simulate_power": (
        dict.fromkeys(["population", "differences", "items", "people"], REQUIRED),
        {"test": "interval", "studies": 1000, "seed": 0},
    ),
    "stored": ({"name": REQUIRED}, {}),
}  # fmt: skip
NOTEBOOKS = {
    "00_overview": "",
    "01_people": "coding draws seed",
    "02_audit": "",
    "03_concept_data": "seed",
    "04_concept_structure": "seed",
    "05_coherence": "permutations seed",
    "06_models": "model_trials coding osf_folder columns draws seed",
    "07_models_and_people": "model_trials coding osf_folder columns draws seed",
    "08_model_concepts": "model_trials draws permutations seed",
    "09_model_alignment": "model_trials draws permutations seed",
    "10_fresh_items": "public_trials fresh_trials draws seed",
    "11_behind_the_rates": "model_trials draws seed",
    "12_other_analyses": "model_trials",
    "13_coherence_uncertainty": "draws permutations seed",
    "14_coherence_multiverse": "draws seed",
    "15_simulations": "target_power",
    "16_scorecard": "",
}
WORDING = """
    language title comprehension_instructions one_word_instructions open_question one_word_question check_yes
    check_no triplets_instructions triplets_question ratings_instructions ratings_question ratings_pair scale
    listing_instructions listing_question feature_line unknown_word verification_instructions
    verification_question yes no agree decline declined back pace welcome_back start resume new_person next
    progress empty_answer sending not_sent retry download thanks sent downloaded receipt complete other_tab
    problem
"""
PLACEHOLDERS = {
    "open_question": "{prompt}",
    "one_word_question": "{prompt}",
    "triplets_question": "{anchor} {concept1} {concept2}",
    "ratings_instructions": "{trials} {answered} {minutes}",
    "ratings_question": "{concept1} {concept2}",
    "ratings_pair": "{concept1} {concept2}",
    "listing_question": "{concept}",
    "feature_line": "{number}",
    "verification_question": "{article} {concept} {feature} {auxiliary} {plural} {predicate}",
    "progress": "{answered} {trials}",
    "receipt": "{sitting}",
    "problem": "{problem}",
}
TEMPLATES = {
    "open-length": "{prompt}",
    "one-word": "{prompt}",
    "grammaticality": "{sentence}",
    "listing": "features of {article} {concept} {plural}",
    "verification": "{article} {concept} {feature} {auxiliary} {plural} {predicate}",
    "triplets": "{option1} {option2} {anchor}",
    "ratings": "{concept1} {concept2}",
    "triplets-cot": "{option1} {option2} {anchor}",
    "ratings-cot": "{concept1} {concept2}",
    "vectors": "{article} {concept} {plural}",
}


@pytest.fixture(autouse=True)
def in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def missing(names, found):
    """Return those of the names, which are separated by spaces, that are not among those found."""
    return [name for name in names.split() if name not in found]


def manifest(folder="run"):
    return json.loads(Path(folder, "manifest.json").read_text(encoding="utf-8"))


def replies(folder="run"):
    return [
        json.loads(line) for line in Path(folder, "replies.jsonl").read_text(encoding="utf-8").splitlines()
    ]


def site_text(folder="site"):
    return "".join(path.read_text(encoding="utf-8") for path in Path(folder).rglob("*") if path.is_file())


def as_flags(arguments):
    """Spell keyword arguments as the flags of the same name."""
    for name, value in arguments.items():
        flag = "--" + name.replace("_", "-")
        if name == "prompts":
            yield from (part for pair in value.items() for part in ("--prompt", "=".join(pair)))
        elif value is True:
            yield flag
        else:
            yield from (flag, json.dumps(value) if name == "extra" else "none" if value is None else value)


@pytest.fixture(params=["flags", "keywords"])
def call(request):
    """Call `run` or `write_experiment` in one of the two ways, and raise AskTwiceError if it fails."""

    def call(function, first, **arguments):
        name, subcommand = {"run": ("model", "run"), "write_experiment": ("task", "experiment")}[function]
        if request.param == "keywords":
            getattr(asktwice, function)(**{name: first}, **arguments)
        elif status := command(subcommand, first, *as_flags(arguments)):
            assert status == 1
            raise asktwice.AskTwiceError

    return call


@pytest.fixture
def ask(call, server):
    return lambda out="run", **arguments: call("run", "simulated", out=out, base_url=server.url, **arguments)


def test_the_public_names_are_there():
    assert (
        missing("AskTwiceError generate_items load report run score write_experiment", asktwice.__all__) == []
    )
    with pytest.raises(asktwice.AskTwiceError):
        asktwice.load("absent.csv")


@pytest.mark.parametrize("name", SIGNATURES)
def test_a_function_keeps_its_arguments_and_defaults(name):
    """An argument that was required may gain a default, and one that is new must have one."""
    simulation = {"Population": Population, "simulate_power": simulate_power, "stored": stored}
    signature = inspect.signature(simulation.get(name) or getattr(asktwice, name))
    positional, keywords = SIGNATURES[name]
    assert list(signature.parameters)[: len(positional)] == list(positional)
    signature.bind(*positional, **keywords)
    signature.bind(**positional, **keywords)
    defaults = {key: value for key, value in (positional | keywords).items() if value is not REQUIRED}
    assert {key: signature.parameters[key].default for key in defaults} == defaults


def test_run_asks_comprehension_by_default_and_keeps_the_documented_fields(ask, server):
    ask(items=ITEMS)
    assert [(one.body["temperature"], one.body["max_tokens"]) for one in server.calls] == [(0.7, 512)] * 24
    fields = "format name model backend base_url revision dtype mode seed extra software planned tasks"
    assert missing(fields, manifest()) == []
    assert (
        missing("temperature max_tokens templates chat_length items", manifest()["tasks"]["comprehension"])
        == []
    )
    assert (
        missing("task trial prompt text finish prompt_tokens completion_tokens sent served_by", replies()[0])
        == []
    )
    assert missing("item setting repetition", replies()[0]["trial"]) == []


def test_run_takes_the_options_of_how_to_ask(ask, server):
    ask(items=ITEMS, name="mine", seed=4, temperature=0.2, max_tokens=9, extra={"top_p": 0.5}, chat_length=2)
    assert (manifest()["name"], manifest()["seed"]) == ("mine", 4)
    sent = {tuple(one.body[key] for key in ("temperature", "max_tokens", "top_p")) for one in server.calls}
    assert sent == {(0.2, 9, 0.5)}
    assert {len(one.body["messages"]) for one in server.calls} == {1, 3}


@pytest.mark.parametrize(("temperature", "sent"), [(None, "nothing"), ("default", 0.7)])
def test_run_takes_words_for_the_temperature(ask, server, temperature, sent):
    ask(items=ITEMS, temperature=temperature, max_requests=1)
    assert [one.body.get("temperature", "nothing") for one in server.calls] == [sent]


def test_run_takes_the_options_of_spending(ask, server, capsys):
    ask(items=ITEMS, dry_run=True)
    assert server.calls == [] and not Path("run").exists() and "24" in capsys.readouterr().out
    ask(items=ITEMS, limit=2)
    assert len(server.calls) == 12
    ask(items=ITEMS, max_requests=15)
    assert len(server.calls) == 15


def test_run_takes_the_options_of_triplets_and_forced_choice(ask, server):
    ask(tasks="triplets", concepts=CONCEPTS, triplets=3, both_orders=True, forced_choice=True)
    shown = {tuple(one["trial"][key] for key in ("anchor", "option1", "option2")) for one in replies()}
    assert len(shown) == 6 and shown == {(anchor, second, first) for anchor, first, second in shown}
    assert manifest()["mode"] == "forced choice" and all(one["logprobs"] for one in replies())


def test_run_lists_features_and_lends_them(ask):
    ask(tasks="features", concepts=CONCEPTS, top_features=1)
    assert [one["task"] for one in replies()] == ["listing"] * 25 + ["verification"] * 5
    assert missing("concept run phrase feature", pd.read_csv("run/features.csv")) == []
    lender = shutil.copytree(RELEASE / "runs/finished", "lender")
    ask("borrowed", tasks="verification", concepts=CONCEPTS, features_from=lender, top_features=3)
    assert {one["trial"]["feature"] for one in replies("borrowed")} == {"are grey", "can hum", "have cord"}


def test_run_takes_every_template_with_its_placeholders(ask):
    prompts = {name: f"<{name}> {text}" for name, text in TEMPLATES.items()}
    ask(tasks="all", items=ITEMS, concepts=CONCEPTS, limit=1, prompts=prompts)
    sent = [one["prompt"] for one in replies()]
    assert set(TEMPLATES) <= {name for prompt in sent for name in re.findall("<(.*)>", prompt)}
    assert not any("{" in prompt for prompt in sent)


def test_run_takes_the_options_of_a_server(ask, server):
    def slow_at_first(call):
        time.sleep(1 if call.number == 1 else 0)
        return simulated_reply(call)

    server.script = lambda call: fault(500)
    with pytest.raises(asktwice.AskTwiceError):
        ask(items=ITEMS, max_requests=1, retries=0)
    assert len(server.calls) == 1 and "error" in replies()[0]

    server.calls.clear()
    server.script = slow_at_first
    with pytest.raises(asktwice.AskTwiceError):
        ask("slow", items=ITEMS, max_requests=1, retries=0, timeout=0.05, concurrency=1)
    assert "error" in replies("slow")[0]


@pytest.mark.parametrize("dtype", ["float32", "bfloat16", "float16"])
def test_run_takes_the_options_of_a_local_model(call, capsys, dtype):
    call(
        "run",
        "simulated/absent",
        out="run",
        items=ITEMS,
        revision="v1",
        dtype=dtype,
        batch_size=2,
        dry_run=True,
    )
    assert "24" in capsys.readouterr().out and not Path("run").exists()


def test_run_returns_its_folder_and_score_returns_text(server):
    folder = asktwice.run(
        "simulated", "run", tasks=["ratings"], concepts=CONCEPTS, base_url=server.url, limit=1
    )
    assert isinstance(folder, Path) and folder.samefile("run")
    summary = asktwice.score(folder=folder, pack="packed")
    assert isinstance(summary, str) and summary and Path("packed/replies.jsonl.gz").is_file()


@pytest.mark.parametrize(
    "flags", ["--tasks triplets --triplets people", "--tasks features --features-from gpt3"]
)
def test_the_papers_materials_are_sought_where_the_variables_say(tmp_path, flags):
    """With no source to be had, the command gets as far as saying how to supply one."""
    nowhere = {"OFFLINE": "1", "DATA_MIRROR": "", "ASKTWICE_CACHE": str(tmp_path / "cache")}
    given = [
        sys.executable,
        "-m",
        "asktwice",
        "run",
        "simulated",
        "--out",
        "run",
        "--dry-run",
        *flags.split(),
    ]
    env = os.environ | nowhere | {"PYTHONPATH": str(ROOT / "src")}
    done = subprocess.run(given, env=env, capture_output=True, text=True)
    assert done.returncode == 1 and "DATA_MIRROR" in done.stderr and "Traceback" not in done.stderr


def test_a_runs_sheets_keep_their_columns(server):
    server.script = lambda call: "It is impossible to say."
    asktwice.run("simulated", "run", items=ITEMS, base_url=server.url, limit=1)
    for name in ("scores.csv", "counts.csv", "review.csv"):
        released = pd.read_csv(RELEASE / "runs/finished" / name)
        assert set(released) <= set(pd.read_csv(f"run/{name}"))


def test_items_are_the_same_from_the_command_and_from_python():
    assert command("items", "--out", "items.csv") == 0
    items = asktwice.generate_items(n=40, seed=1)
    assert missing("item prompt answer names reciprocal voice anyone", items) == []
    assert list(pd.read_csv("items.csv")["prompt"]) == list(items["prompt"])


def test_participants_are_printed_without_a_file(capsys):
    assert command("participants", RELEASE / "exports/comprehension") == 0
    assert missing("simulated-1 simulated-2 simulated-3", capsys.readouterr().out) == []


def test_an_experiment_takes_its_addresses_and_wording(call):
    Path("wording.toml").write_text('title = "Kitchen things"\n')
    addresses = {f"{name}_url": f"https://lab.example/{name}/" for name in ("results", "completion", "site")}
    call("write_experiment", "comprehension", out="site", items=ITEMS, wording="wording.toml", **addresses)
    assert missing(" ".join(addresses.values()), site_text()) == [] and "Kitchen things" in site_text()
    assert Path("site/index.html").is_file() and Path("site/consent.html").is_file()
    link = "https://lab.example/site/?list={}&setting={}&PROLIFIC_PID={{{{%PROLIFIC_PID%}}}}"
    cells = [(number, setting) for number in (1, 2) for setting in ("open-length", "one-word")]
    expected = [{"list": cell[0], "setting": cell[1], "link": link.format(*cell)} for cell in cells]
    assert_same_rows(read_rows("site/links.csv"), expected)


def test_an_experiment_takes_the_options_of_verification(call):
    options = {"features_from": RELEASE / "exports/listing", "top_features": 3, "trials_per_person": 5}
    call("write_experiment", "verification", out="site", concepts=CONCEPTS, **options)
    assert list(pd.read_csv("site/links.csv")["list"]) == [1, 2, 3]
    assert "are grey" in set(pd.read_csv("site-features.csv")["feature"])


def test_every_entry_of_the_wording_is_still_there():
    """An unknown name or placeholder is refused, so losing one would break a user's file of wording."""
    wording = {name: f"Changed {name}. {PLACEHOLDERS.get(name, '')}" for name in WORDING.split()}
    asktwice.write_experiment(
        "ratings", "site", concepts=CONCEPTS, wording=wording | {"scale": list("abcdefg")}
    )
    assert "Changed title." in site_text() and "Changed ratings_question." in site_text()


def test_an_experiment_describes_itself():
    made = asktwice.write_experiment("ratings", "site", concepts=CONCEPTS, trials_per_person=5)
    assert made.folder.samefile("site") and (made.trials, made.minutes) == (5, pytest.approx(5 * 3.5 / 60))
    assert [link.split("?")[1] for link in made.links] == ["list=1", "list=2"]
    assert made.warnings and all(isinstance(warning, str) for warning in made.warnings)


def test_responses_and_judgements_keep_their_attributes():
    runs = shutil.copytree(RELEASE / "runs", "runs")
    responses = asktwice.load([runs, RELEASE / "exports"])
    columns = {
        "trials": "respondent agent group setting item fingerprint repetition answer reply response accuracy lenient",
        "items": "fingerprint prompt answer voice",
        "probes": "respondent prompt target reply response",
        "exclusions": "respondent task reason",
        "provenance": "respondent property value",
    }
    for name, released in columns.items():
        assert missing(released, getattr(responses, name).columns) == []
    assert responses.categories["otter"] == "animal"
    assert responses.notes and all(isinstance(note, str) for note in responses.notes)
    one = {one.label: one for one in responses.judgements}["simulated-finished: triplets (chain of thought)"]
    assert (one.respondent, one.agent, one.task) == ("simulated-finished", "model", "triplets")
    assert (one.variant, one.method) == ("chain of thought", "triplets (chain of thought)")
    assert missing("rater anchor option1 option2 choice reply status", one.table.columns) == []


@pytest.fixture
def files():
    """Write simulated ratings that cannot be read without a column, an agent and a scale."""
    pairs = "otter,heron,6 kettle,toaster,5 otter,kettle,0 otter,toaster,1 heron,kettle,1 heron,toaster,0"
    Path("ratings.csv").write_text("concept1,concept2,nearness\n" + pairs.replace(" ", "\n") + "\n")
    Path("trials.csv").write_text("respondent,item,hit\nr1,u,1\nr1,v,0\nr2,u,1\nr2,v,1\n")
    return [Path("ratings.csv").resolve(), Path("trials.csv").resolve()]


def test_load_takes_its_keywords(files):
    columns = {"rating": "nearness", "accuracy": "hit"}
    responses = asktwice.load(inputs=files, columns=columns, agent="people", scale=(0, 6))
    (ratings,) = responses.judgements
    assert ratings.agent == "people" and sorted(ratings.table["rating"]) == [1, 1, 2, 2, 6, 7]
    assert set(responses.trials["agent"]) == {"people"} and responses.trials["accuracy"].sum() == 3


def test_make_report_takes_its_variables_and_every_flag_of_the_report(files, tmp_path):
    inputs = " ".join(map(str, [*files, RELEASE / "files/simulated_trials.csv"]))
    flags = "--column rating=nearness --column accuracy=hit --agent people --scale 0 6 --draws 20 --seed 2"
    make(ROOT, "report", f"RUNS={inputs}", f"OUT={tmp_path / 'out'}", f"ARGS={flags}", ASKTWICE_WORKERS="1")
    summary = read_rows("out/summary.csv")
    assert sorted(row["accuracy"] for row in summary if row["group"] == "Your participants") == [0.5, 1]
    models = [row for row in summary if row["respondent"] == "simulated"]
    assert_same_rows(models, read_rows(RELEASE / "report/summary.csv"))
    for table in (RELEASE / "report").glob("*.csv"):
        assert set(pd.read_csv(table)) <= set(pd.read_csv(f"out/{table.name}"))
    assert Path("out/report.html").is_file()


def test_make_run_takes_its_variables(server, tmp_path):
    shutil.copy(ITEMS, "items.csv")
    variables = [
        f"BASE_URL={server.url}",
        f"OUT={tmp_path / 'run'}",
        f"ARGS=--items {tmp_path}/items.csv --limit 1",
    ]
    make(ROOT, "run", "MODEL=simulated", *variables)
    assert manifest()["model"] == "simulated" and len(replies()) == len(server.calls) == 6


@pytest.mark.parametrize(
    ("given", "signs"),
    [
        ("all", "build/executed/"),
        ("supplement", "build/supplement.html"),
        ("lab", "jupyter"),
        ("test", "ruff mypy pytest nbval"),
        ("refresh", "refresh"),
        ("run MODEL=simulated/absent", ".conda-models"),
        ("report", "runs report"),
        ("osf", "build/osf data/raw/osf"),
        ("simulations", "simulation"),
        ("bench ARGS=chosen", "benchmarks chosen"),
        ("clean", "build"),
    ],
)
def test_a_costly_make_target_still_has_its_recipe(given, signs):
    assert missing(signs, make(ROOT, "-n", *given.split())) == []


@pytest.mark.parametrize("variable", ["OUT", "OSF_DIR", "COLUMN"])
def test_make_osf_reads_its_variables(variable):
    """Either make puts the value into the recipe, or the recipe leaves the variable to the shell."""
    assert re.search(rf"chosen-value|\$\{{?{variable}\b", make(ROOT, "-n", "osf", f"{variable}=chosen-value"))


def test_make_alone_lists_the_targets():
    targets = "help all test supplement lab refresh run report osf simulations bench clean"
    assert missing(targets, make(ROOT).split()) == missing(targets, make(ROOT, "help").split()) == []


@pytest.mark.parametrize("name", NOTEBOOKS)
def test_a_notebook_keeps_its_name_and_parameters(name):
    cells = json.loads((ROOT / f"notebooks/{name}.ipynb").read_text(encoding="utf-8"))["cells"]
    (source,) = [
        "".join(cell["source"]) for cell in cells if "parameters" in cell["metadata"].get("tags", [])
    ]
    names = [node for node in ast.walk(ast.parse(source)) if isinstance(node, ast.Name)]
    assert missing(NOTEBOOKS[name], [node.id for node in names if isinstance(node.ctx, ast.Store)]) == []


def test_the_scorecard_keeps_its_columns():
    columns = "study part claim location published recomputed verdict basis refit note id"
    assert missing(columns, pd.read_csv(ROOT / "data/processed/scorecard.csv").columns) == []


def test_power_can_be_simulated_as_the_docs_show(monkeypatch):
    monkeypatch.setenv("ASKTWICE_WORKERS", "1")
    people = Population(*stored("population").iloc[0])
    assert people == Population(**stored(name="population").iloc[0]) and 0.5 < people.accuracy < 1
    power = simulate_power(people, differences=[0.5], items=[20, 40], people=[30], studies=4)
    assert missing("test difference items people studies power low high", power.columns) == []
    assert list(power["items"]) == [20, 40] and list(power["power"]) == [1, 1]
    again = simulate_power(
        population=people, differences=[0.5], items=[20, 40], people=[30], test="interval", studies=4, seed=0
    )
    assert again.equals(power)


@pytest.mark.parametrize("name", ["power", "comprehension_checks", "concepts_checks", "unrelated_checks"])
def test_the_stored_simulations_keep_their_names(name):
    assert len(stored(name)) > 0 and missing("low high studies", stored(name).columns) == []
