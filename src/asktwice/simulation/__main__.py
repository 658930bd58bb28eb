"""`make simulations`: the long runs whose results are committed. Name some to run only those."""

import sys
import time
from collections.abc import Callable
from functools import cache

import pandas as pd

from asktwice.data import paths
from asktwice.data.tables import write_csv
from asktwice.display.saving import rounded
from asktwice.papers.dentella.readers import paper_people
from asktwice.simulation.agreement import check_agreement
from asktwice.simulation.calibration import check_comprehension, check_concepts, check_unrelated
from asktwice.simulation.comprehension import Population, estimate_population
from asktwice.simulation.designs import check_designs
from asktwice.simulation.power import GLMM, power_in_two_settings, simulate_power

DIFFERENCES = (0.0, 0.03, 0.06, 0.15)  # ChatGPT-4 was .06 below people in the paper.


@cache
def _population() -> Population:
    return estimate_population(paper_people())


def _power() -> pd.DataFrame:
    interval = simulate_power(
        _population(), DIFFERENCES, (20, 40, 80, 160, 320, 640), (40, 100, 400), studies=500
    )
    glmm = simulate_power(_population(), DIFFERENCES, (40, 160), (100,), test=GLMM, studies=100)
    return pd.concat([interval, glmm], ignore_index=True)


SIMULATIONS: dict[str, Callable[[], pd.DataFrame]] = {
    "population": lambda: pd.DataFrame([vars(_population())]),
    "power": _power,
    "power_in_two_settings": lambda: power_in_two_settings(_population(), 0.06, 40, 400, studies=2000),
    "comprehension_checks": lambda: check_comprehension(_population(), studies=2000, glmm_studies=200),
    "design_checks": lambda: check_designs(_population(), studies=400, glmm_studies=100),
    "concepts_checks": lambda: check_concepts(studies=300, draws=60),
    "unrelated_checks": lambda: check_unrelated(studies=900),
    "agreement_checks": lambda: check_agreement(studies=600, choice_studies=250),
}

if __name__ == "__main__":
    for name in sys.argv[1:] or SIMULATIONS:
        print(f"{name}: simulating", flush=True)
        began = time.monotonic()
        write_csv(rounded(SIMULATIONS[name]()), paths.simulations() / f"{name}.csv")
        print(f"{name}: done in {time.monotonic() - began:.0f} s", flush=True)
