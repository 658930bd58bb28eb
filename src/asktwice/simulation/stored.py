"""The committed results of `make simulations`."""

import pandas as pd

from asktwice.data import paths
from asktwice.stats.intervals import exact_interval

# Table names that earlier releases made public. Each now gives one study's part of the catalogue.
_CHECKS = dict.fromkeys(("comprehension_checks", "design_checks"), "comprehension")
_CHECKS |= dict.fromkeys(("agreement_checks", "concepts_checks", "unrelated_checks"), "concepts")
_STATED = {"false_positives": 0.05, "coverage": 0.95}


def stored(name: str) -> pd.DataFrame:
    """A table of `data/processed/simulations/` by its name, such as "population", "power" or "catalogue"."""
    if name in _CHECKS:
        catalogue = stored("catalogue")
        return _as_checks(catalogue[catalogue["study"] == _CHECKS[name]])
    return pd.read_csv(paths.simulations() / f"{name}.csv")


def _as_checks(catalogue: pd.DataFrame) -> pd.DataFrame:
    """A row for each rate of false positives or of coverage, beside its stated rate and its simulation error."""
    rates = catalogue.melt(["design", "question", "studies"], list(_STATED)).dropna(subset="value")
    rows = [
        (
            f"{design}: {question}, {measure}",
            _STATED[measure],
            rate,
            *exact_interval(round(rate * count), count),
            count,
        )
        for design, question, count, measure, rate in rates.itertuples(index=False)
    ]
    return pd.DataFrame(rows, columns=["check", "stated", "observed", "low", "high", "studies"])
