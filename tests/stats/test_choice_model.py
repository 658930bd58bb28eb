"""The choice model's loss, its selection by held-out choices, and its sameness across processors."""

import os
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy.optimize import approx_fprime
from scipy.spatial.distance import pdist
from scipy.stats import spearmanr

from asktwice.concepts.choices import encode_choices
from asktwice.data.responses import TRIPLET_OPTIONS
from asktwice.simulation.choices import simulate_choices
from asktwice.simulation.concepts import simulate_space
from asktwice.stats import choice_kernel
from asktwice.stats.choice_model import ChoiceFit, Hyperparameters
from asktwice.stats.choice_selection import ChoiceModel
from asktwice.stats.choice_structure import structure_p
from asktwice.stats.resampling import stream
from asktwice.tasks.odd_one_out import OPTIONS as ODD_ONE_OUT

SPACE = simulate_space(20, stream(0), gap=1.0)
both_tasks = pytest.mark.parametrize("options", [TRIPLET_OPTIONS, ODD_ONE_OUT])


def modelled(source, name=""):
    return ChoiceModel(encode_choices(source).choices, name=name)


def recovery(fit):
    return spearmanr(pdist(fit.coordinates), pdist(SPACE)).statistic


@both_tasks
def test_the_compiled_loss_and_gradient_are_those_of_the_model(options):
    source = simulate_choices(SPACE, 200, stream(1), options=options)
    choices = encode_choices(replace(source, table=source.table.assign(ordered=np.arange(200) < 150))).choices
    data = (*choices.indexed, 20, 0.3, True, True, np.empty((3, len(choices.indexed[0]))))

    def loss(x):
        fit = ChoiceFit(Hyperparameters(2, 0.3), x[:40].reshape(20, 2), x[40:60], x[60:], True)
        ridge = np.repeat(
            [0.3, choice_kernel.LIKING_PENALTY, choice_kernel.POSITION_PENALTY], [40, 20, len(options)]
        )
        return fit.losses(choices).sum() + ridge @ x**2

    x = stream(2).normal(0, 2, 60 + len(options))
    gradient = np.empty_like(x)
    assert choice_kernel.loss_and_gradient(x, gradient, data) == pytest.approx(loss(x), rel=1e-10)
    assert gradient == pytest.approx(approx_fprime(x, loss, 1e-6), abs=1e-3)


@both_tasks
def test_a_coherent_respondent_with_strong_biases_is_recovered(options):
    model = modelled(simulate_choices(SPACE, 2500, stream(3), position=2, liking=1.5, options=options))
    assert model.fit.setting.position and model.fit.setting.liking
    assert model.fit.position[0] - model.fit.position[1:].mean() == pytest.approx(2, abs=0.35)
    assert recovery(model.fit) > 0.9 > recovery(model.plain)
    assert model.accuracy > model.plain_accuracy


def test_an_incoherent_respondent_is_not_made_coherent():
    sources = [
        simulate_choices(SPACE, 1000, stream(4, i), sharpness=0, position=2, liking=1.5) for i in range(12)
    ]
    assert abs(np.mean([recovery(modelled(one, str(i)).fit) for i, one in enumerate(sources)])) < 0.08


def test_an_unbiased_respondent_gets_no_bias_terms_and_about_its_dimensions():
    model = modelled(simulate_choices(SPACE, 2500, stream(5)))
    assert model.plain is model.fit and model.fit.setting.dimensions in (3, 4)


def test_concepts_that_differ_in_centrality_are_seldom_given_a_liking():
    def admitted(seed):
        random = stream(10, seed)
        space = simulate_space(20, random, gap=0, dimensions=8) * np.exp(random.normal(-0.5, 0.3, (20, 1)))
        return modelled(simulate_choices(space, 1000, random, position=1)).fit.setting.liking

    assert sum(map(admitted, range(30))) <= 2


@both_tasks
@pytest.mark.parametrize(
    ("respondent", "fewest", "most"),
    [
        ({"sharpness": 0}, 0, 5),
        ({"sharpness": 0, "position": 2, "liking": 2}, 0, 5),
        ({"sharpness": 3, "position": 2, "liking": 1}, 38, 40),
    ],
)
def test_structure_is_found_only_beyond_chance_and_bias(options, respondent, fewest, most):
    sources = [simulate_choices(SPACE, 800, stream(11, i), options=options, **respondent) for i in range(40)]
    assert (
        fewest <= sum(structure_p(encode_choices(one).choices, stream(0)) <= 0.05 for one in sources) <= most
    )


def test_repeating_random_answers_does_not_raise_the_held_out_accuracy():
    source = simulate_choices(SPACE, 600, stream(6), sharpness=0)
    assert modelled(replace(source, table=pd.concat([source.table] * 5))).accuracy == pytest.approx(
        0.5, abs=0.07
    )


def test_an_unknown_order_gets_no_position_term():
    source = simulate_choices(SPACE, 1000, stream(7), position=2)
    assert not modelled(replace(source, table=source.table.assign(ordered=False))).fit.position.any()


def test_the_order_of_rows_changes_nothing():
    source = simulate_choices(SPACE, 600, stream(8))
    shuffled = replace(source, table=source.table.sample(frac=1, random_state=0))
    assert np.array_equal(modelled(source).fit.coordinates, modelled(shuffled).fit.coordinates)


def test_another_processor_gives_the_same_fit_to_the_last_digit(tmp_path):
    choices = encode_choices(simulate_choices(SPACE, 800, stream(9), position=1, liking=1)).choices
    np.savez(tmp_path / "trials.npz", choices.pairs, choices.words, choices.places)
    code = """
import numpy as np
from asktwice.stats.choice_model import Choices
from asktwice.stats.choice_selection import ChoiceModel
np.save("fit.npy", ChoiceModel(Choices(20, *np.load("trials.npz").values())).fit.coordinates)"""
    older = {
        "NUMBA_CPU_NAME": "generic",
        "NUMBA_CACHE_DIR": str(tmp_path),
        "GLIBC_TUNABLES": "glibc.cpu.hwcaps=-AVX2,-FMA,-AVX512F",
    }
    subprocess.run([sys.executable, "-c", code], cwd=tmp_path, env=os.environ | older, check=True)
    assert np.array_equal(np.load(tmp_path / "fit.npy"), ChoiceModel(choices).fit.coordinates)
