"""`make simulations`: the long runs whose results are committed.

Name a table to redo only that, or words from the names of some designs to redo their rows of the catalogue.
"""

import sys
import time
from collections.abc import Callable, Sequence
from functools import cache

import pandas as pd

from asktwice.data import paths
from asktwice.data.tables import write_csv
from asktwice.display.saving import rounded
from asktwice.papers.dentella.readers import paper_people
from asktwice.simulation import concept_designs, designs, wordings
from asktwice.simulation.catalogue import simulate
from asktwice.simulation.comprehension import Population, estimate_population
from asktwice.simulation.power import GLMM, power_in_two_settings, simulate_power
from asktwice.simulation.stored import stored

DIFFERENCES = (0.0, 0.03, 0.06, 0.15)  # ChatGPT-4 was .06 below people in the paper.
ENTRIES = [
    *(("comprehension", entry) for entry in (*designs.ENTRIES, *wordings.ENTRIES)),
    *(("concepts", entry) for entry in concept_designs.ENTRIES),
]


@cache
def _population() -> Population:
    return estimate_population(paper_people())


def _power() -> pd.DataFrame:
    interval = simulate_power(
        _population(), DIFFERENCES, (20, 40, 80, 160, 320, 640), (40, 100, 400), studies=500
    )
    glmm = simulate_power(_population(), DIFFERENCES, (40, 160), (100,), test=GLMM, studies=100)
    return pd.concat([interval, glmm], ignore_index=True)


def _catalogue(words: Sequence[str] = ("",)) -> pd.DataFrame:
    tables = []
    for study, entry in ENTRIES:
        if any(word in entry.design for word in words):
            print(f"  {entry.design}", flush=True)
            tables.append(simulate(entry))
            tables[-1].insert(0, "study", study)
        else:
            tables.append(stored("catalogue").query("design == @entry.design"))
    return pd.concat(tables, ignore_index=True)


SIMULATIONS: dict[str, Callable[[], pd.DataFrame]] = {
    "population": lambda: pd.DataFrame([vars(_population())]),
    "power": _power,
    "power_in_two_settings": lambda: power_in_two_settings(_population(), 0.06, 40, 400, studies=2000),
    "catalogue": _catalogue,
}

if __name__ == "__main__":
    for name in sys.argv[1:] or SIMULATIONS:
        if name not in SIMULATIONS and not any(name in entry.design for _, entry in ENTRIES):
            sys.exit(f"{name!r} is neither one of {', '.join(SIMULATIONS)}, nor in the name of a design.")
        print(f"{name}: simulating", flush=True)
        began, stem = time.monotonic(), name if name in SIMULATIONS else "catalogue"
        table = SIMULATIONS[name]() if name in SIMULATIONS else _catalogue([name])
        write_csv(rounded(table), paths.simulations() / f"{stem}.csv")
        print(f"{name}: done in {time.monotonic() - began:.0f} s", flush=True)
