"""The committed results of `make simulations`."""

import pandas as pd

from asktwice import paths


def stored(name: str) -> pd.DataFrame:
    """One of "population", "power", "comprehension_checks", "concepts_checks" and "unrelated_checks"."""
    return pd.read_csv(paths.simulations() / f"{name}.csv")
