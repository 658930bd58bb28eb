"""Other tools' exports are named for what they are, and the recipes in the docs make tables of them.

inspect_ai 0.3.298 and lm-eval 0.4.13 wrote their files, on invented items. The generated replies are simulated, and the
JSON form of the log is without its events. The other files are invented.
"""

import re
import shutil
from pathlib import Path

import pandas as pd
import pytest
from support.user_files import CASES

from asktwice.errors import InputError
from asktwice.files.other_tools import TOOLS
from asktwice.loading import load

DOCS = (Path(__file__).parents[2] / "docs/other-tools.md").read_text(encoding="utf-8")
RECIPES = dict(re.findall(r"^## (\S+)\n.*?```python\n(.*?)```", DOCS, re.DOTALL | re.MULTILINE))
EXPORTS = {
    "PCIbex": ("pcibex_results.csv", "results.csv"),
    "Qualtrics": ("qualtrics.csv", "survey.csv"),
    "PsychoPy": ("psychopy.csv", "data/p1.csv"),
    "jsPsych": ("browser_log.csv", "log.csv"),
    "inspect_ai": ("inspect_log.json", "log.json"),
    "lm-eval": ("lm_eval_samples.jsonl", "samples.jsonl"),
}


@pytest.fixture
def reshaped(tmp_path, monkeypatch):
    def follow(tool):
        case, name = EXPORTS[tool]
        (tmp_path / name).parent.mkdir(exist_ok=True)
        shutil.copy(CASES / case, tmp_path / name)
        monkeypatch.chdir(tmp_path)
        exec(RECIPES[tool], {})
        return load("table.csv")

    return follow


def test_each_tool_has_a_recipe():
    assert list(RECIPES) == list(EXPORTS) == [tool.name for tool in TOOLS]


@pytest.mark.parametrize(
    ("tool", "case"),
    [
        *((tool, case) for tool, (case, _) in EXPORTS.items()),
        ("inspect_ai", "inspect_log.eval"),
        ("lm-eval", "lm_eval_choices.jsonl"),
    ],
)
def test_an_export_is_named(tool, case):
    with pytest.raises(InputError, match=f'The recipe under "{tool}" in docs/other-tools.md') as caught:
        load(CASES / case)
    assert not re.search("quotation|password", str(caught.value))


def test_qualtrics_without_its_extra_headings_is_no_matrix():
    with pytest.raises(InputError, match="an export of Qualtrics"):
        load(pd.read_csv(CASES / "qualtrics.csv", skiprows=[1, 2]))


@pytest.mark.parametrize(
    ("tool", "agent", "respondents", "trials", "repetitions", "accuracy"),
    [
        ("PCIbex", "people", 2, 4, 1, 0.75),
        ("PsychoPy", "people", 1, 4, 1, 0.75),
        ("inspect_ai", "model", 1, 4, 2, 0.75),
        ("lm-eval", "model", 1, 2, 1, 0.5),
    ],
)
def test_a_recipe_gives_the_trials(reshaped, tool, agent, respondents, trials, repetitions, accuracy):
    table = reshaped(tool).trials
    assert (set(table["agent"]), table["respondent"].nunique(), len(table)) == ({agent}, respondents, trials)
    assert (table["repetition"].max(), table["accuracy"].mean()) == (repetitions, accuracy)


def test_the_recipe_for_qualtrics_gives_the_ratings(reshaped):
    (source,) = reshaped("Qualtrics").judgements
    means = source.table.groupby(["concept1", "concept2"])["rating"].mean().to_dict()
    assert means == {("fig", "plum"): 6, ("fig", "Saw"): 2, ("plum", "Saw"): 2}  # The paper's spelling.
    assert (source.agent, source.table["rater"].nunique()) == ("people", 3)


def test_the_recipe_for_jspsych_gives_the_choices(reshaped):
    (source,) = reshaped("jsPsych").judgements
    assert source.table[["anchor", "choice"]].to_numpy().tolist() == [["quince", "sloe"], ["auger", "rasp"]]


def test_lm_evals_multiple_choice_is_read_by_naming_its_columns():
    trials = load(CASES / "lm_eval_choices.jsonl", columns={"item": "doc_id", "accuracy": "acc"}).trials
    assert list(trials["accuracy"]) == [1, 0]
