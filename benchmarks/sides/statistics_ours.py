"""Our Procrustes test or GLMM refits: statistics_ours.py procrustes|glmm FILE..."""

import json
import sys
import time

import numpy as np
import pandas as pd

from asktwice.stats.glmm import fit_glmm
from asktwice.stats.procrustes import procrustes_test


def procrustes(tables: list[pd.DataFrame]) -> list[float]:
    a, b = (table.to_numpy() for table in tables)
    return [procrustes_test(a, b, 9999, seed=seed).r2 for seed in range(5)]


def glmm(tables: list[pd.DataFrame]) -> list[float]:
    formula = "accuracy ~ agent + (1 | item) + (1 | respondent)"
    fits = [fit_glmm(formula, table, counts=True, quick=True) for table in tables]
    return np.concatenate([fit.coefficients["estimate"] for fit in fits]).tolist()


work, tables = {"procrustes": procrustes, "glmm": glmm}[sys.argv[1]], [pd.read_csv(f) for f in sys.argv[2:]]
work(tables[:2] if work is procrustes else tables[:1])
began = time.perf_counter()
values = work(tables)
print(json.dumps({"seconds": time.perf_counter() - began, "values": values}))
