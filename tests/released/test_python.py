"""Every released name, argument and member of the Python interface is still there.

A later release may add to any list here, and may take nothing away.
"""

import inspect
import os
import subprocess
import sys
from operator import attrgetter
from pathlib import Path
from unittest.mock import ANY

import pandas as pd
import pytest
from released.common import missing

import asktwice
from asktwice.simulation.comprehension import Population
from asktwice.simulation.power import simulate_power
from asktwice.simulation.stored import stored

MATERIALS = Path(__file__).with_name("dc42daf") / "materials"
REQUIRED = inspect.Parameter.empty
TITLE, SOURCE = {"title": ANY}, {"respondent": REQUIRED, "method": REQUIRED}

# Each function has the arguments that may be given by position, in order, and then its keywords.
SIGNATURES = {
    "generate_items": ({"n": REQUIRED, "seed": 1}, {}),
    "load": ({"inputs": REQUIRED}, {"columns": None, "agent": None, "scale": None}),
    "report": (
        {"inputs": REQUIRED, "out": REQUIRED},
        {"columns": None, "agent": None, "scale": None, "draws": 200, "seed": 0, "force": False, "factors": ()},
    ),
    "run": (
        {"model": REQUIRED, "out": REQUIRED},
        {
            "tasks": "comprehension", "name": None, "base_url": None, "revision": None, "dtype": "float32",
            "forced_choice": False, "seed": 0, "temperature": "default", "max_tokens": None, "extra": None,
            "items": None, "concepts": None, "prompts": None, "chat_length": 1, "triplets": None,
            "both_orders": False, "features_from": None, "top_features": None, "limit": None,
            "max_requests": None, "batch_size": 32, "concurrency": 8, "timeout": 300, "retries": 6,
            "dry_run": False, "conditions": None, "system": None, "examples": None, "template_args": None,
            "completions": False, "repetitions": None, "settings": None, "force": False,
        },
    ),
    "score": (
        {"folder": REQUIRED},
        {"pack": None, "judge": None, "base_url": None, "remove_judge": False, "force": False},
    ),
    "write_experiment": (
        {"task": REQUIRED, "out": REQUIRED},
        dict.fromkeys([
            "items", "concepts", "features_from", "top_features", "trials_per_person", "wording",
            "results_url", "completion_url", "site_url", "features_sheet", "time_limit",
        ]) | {"force": False},
    ),
    "Population": (dict.fromkeys(["accuracy", "item_sd", "person_sd", "own_sd"], REQUIRED), {}),
    "simulate_power": (
        dict.fromkeys(["population", "differences", "items", "people"], REQUIRED),
        {"test": "interval", "studies": 1000, "seed": 0},
    ),
    "stored": ({"name": REQUIRED}, {}),
    "analyse": (
        {"inputs": REQUIRED},
        {"columns": None, "agent": None, "scale": None, "draws": 200, "seed": 0, "baselines": True, "factors": ()},
    ),
    "paper_data": ({"paper": REQUIRED}, {}),
    "Comprehension": (
        {"responses": REQUIRED},
        {"coding": "strict", "draws": 2000, "seed": 0, "counts": False, "factors": (), "beside": None},
    ),
    "Concepts": ({"responses": REQUIRED}, {"beside": (), "draws": 200, "permutations": 999, "seed": 0}),
    "Procrustes": ({"responses": REQUIRED}, {"beside": (), "draws": 200, "permutations": 1999, "seed": 0}),
    "Judgements": (
        dict.fromkeys(["respondent", "agent", "task", "table"], REQUIRED) | {"variant": "", "options": None}, {},
    ),
    "Responses": (
        dict.fromkeys([
            "trials", "judgements", "items", "categories", "probes", "exclusions", "provenance", "notes",
            "conditions",
        ], ANY),
        {},
    ),
    "Results.save": ({"folder": REQUIRED, "force": False}, {}),
    "Comprehension.summary": ({"by": ("group", "setting")}, {}),
    "Comprehension.rates": ({"by": ("group", "setting")}, {}),
    "Comprehension.intervals": ({"by": "group"}, {}),
    "Comprehension.versus_items": ({"other": REQUIRED, "names": ("first", "second")}, {}),
    "Comprehension.against_people": ({"group": None}, {}),
    "Comprehension.among_people": ({"group": None}, {}),
    "Comprehension.glmm": ({"formula": REQUIRED, "baseline": None}, {}),
    "Comprehension.model_baselines": ({"outcome": REQUIRED}, {}),
    "Comprehension.against_half": ({"outcome": REQUIRED}, {}),
    "Comprehension.overview_figure": (TITLE, {}),
    "Comprehension.rates_figure": (TITLE, {"by": "setting", "pool_models": False}),
    "Comprehension.factors_figure": (TITLE, {}),
    "Comprehension.people_figure": (TITLE, {}),
    "Concepts.dissimilarities": (SOURCE, {}),
    "Concepts.embedding": (SOURCE, {}),
    "Concepts.features": ({"respondent": REQUIRED, "method": "features"}, {}),
    "Concepts.structure_figure": (SOURCE | TITLE, {}),
    "Concepts.coherence_figure": (TITLE, {"methods": ()}),
    "Concepts.alignment_figure": (TITLE, {"group": None}),
    "Concepts.bias_figure": (TITLE, {}),
    "Procrustes.beyond_category": ({"methods": None}, {}),
    "Procrustes.trees_figure": (TITLE, {"main_only": False}),
    "Procrustes.coherence_figure": (TITLE, {"undefined": True}),
    "Procrustes.alignment_figure": (TITLE, {}),
    "Procrustes.category_figure": (TITLE, {"methods": None}),
    "Procrustes.like_for_like_figure": (TITLE, {}),
}  # fmt: skip
# The members that take no arguments.
MEMBERS = {
    "Results": """
        trials differences cell_means summary tests agreement agreement_tests reliability choice_model bias choosers
        triplet_fit coherence responses notes comprehension concepts procrustes
    """,
    "Comprehension": """
        trials replies item_accuracy response_times tests permutation_tests differences cell_means comparisons
        versus_people best_against_best signal_detection item_contrasts shared_difficulty surface_cues
        stability_against_chance among_models
    """,
    "Concepts": """
        sources undefined listed_features reliability agreement agreement_tests choice_model bias choosers
        option_order rating_order
    """,
    "Procrustes": """
        caveats triplet_fit category_baseline coherence alignment coherence_tests like_for_like rating_models
    """,
    "Judgements": "kind concept_columns method label variant options",
}


def test_the_public_names_are_there():
    names = """
        AskTwiceError generate_items load report run score write_experiment InputError analyse paper_data Results
        Responses Judgements Comprehension Concepts Procrustes
    """
    assert missing(names, asktwice.__all__) == []
    assert issubclass(asktwice.InputError, asktwice.AskTwiceError)
    with pytest.raises(asktwice.InputError):
        asktwice.load("absent.csv")


@pytest.mark.parametrize("name", SIGNATURES)
def test_a_function_keeps_its_arguments_and_defaults(name):
    """An argument that was required may gain a default, and one that is new must have one."""
    simulation = {"Population": Population, "simulate_power": simulate_power, "stored": stored}
    signature = inspect.signature(simulation.get(name) or attrgetter(name)(asktwice))
    if "." in name:
        signature = signature.replace(parameters=list(signature.parameters.values())[1:])
    positional, keywords = SIGNATURES[name]
    assert list(signature.parameters)[: len(positional)] == list(positional)
    signature.bind(*positional, **keywords)
    signature.bind(**positional, **keywords)
    defaults = {key: value for key, value in (positional | keywords).items() if value is not REQUIRED}
    if (
        name == "run"
    ):  # The size of a batch is now chosen from free memory. It changes a reply only by rounding.
        defaults["batch_size"] = None
    assert {key: signature.parameters[key].default for key in defaults} == defaults


@pytest.mark.parametrize("name", MEMBERS)
def test_a_class_keeps_its_members_and_they_need_no_call(name):
    owner = getattr(asktwice, name)
    found = [member for member in dir(owner) if not callable(getattr(owner, member))]
    assert missing(MEMBERS[name], found) == []


def test_the_papers_glmms_keep_their_members():
    exports = MATERIALS.with_name("exports") / "comprehension"
    study = asktwice.Comprehension(
        asktwice.load([MATERIALS.with_name("files") / "simulated_trials.csv", exports])
    )
    for glmms in (study.among_models, study.against_people(), study.among_people()):
        assert missing("tests formulas coefficients fits left_out other_choices", dir(glmms)) == []


def test_functions_and_dataframes_stand_for_models_and_files(tmp_path):
    items = pd.read_csv(MATERIALS / "items.csv")
    folder = asktwice.run(lambda prompt: "Indubitably.", tmp_path / "run", items=items, name="mine")
    asktwice.score(folder, judge=lambda prompt: "yes")
    simulated = pd.DataFrame({"model": "simulated", "item": list("aabb"), "accuracy": [1, 1, 1, 0]})
    results = asktwice.analyse([folder, simulated], baselines=False)
    accuracy = results.summary.groupby("respondent")["accuracy"].mean()
    assert accuracy.to_dict() == {"mine": 0.5, "simulated": 0.75}
    assert set(results.trials.query("respondent == 'mine'")["read_by"]) == {"judge"}


@pytest.mark.parametrize("paper", ["dentella", "suresh", "leuven"])
def test_each_papers_data_is_sought_under_its_name(paper, tmp_path):
    """A new process, since this one may already hold the data."""
    nowhere = {"OFFLINE": "1", "DATA_MIRROR": "", "ASKTWICE_CACHE": str(tmp_path)}
    env = os.environ | nowhere | {"PYTHONPATH": str(Path(asktwice.__file__).parents[1])}
    code = f"import asktwice; asktwice.paper_data({paper!r})"
    done = subprocess.run([sys.executable, "-c", code], env=env, capture_output=True, text=True)
    assert done.returncode == 1 and "DATA_MIRROR" in done.stderr.splitlines()[-1]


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
