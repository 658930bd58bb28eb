"""The only place that imports rpy2. R starts on the first call."""

import os
import shutil
import sys
from functools import cache
from pathlib import Path
from typing import Any

import pandas as pd

from asktwice.errors import RUnavailable

HOW_TO_GET_R = (
    "Mixed models need R with lme4, lmerTest and emmeans, and rpy2. Install them with "
    "`conda install -c conda-forge r-lme4 r-lmertest r-emmeans rpy2`; or install R, run "
    "`install.packages(c('lme4', 'lmerTest', 'emmeans'))` in it, and then `pip install rpy2`."
)


@cache
def _start() -> Any:
    """The functions of mixed.R, or the reason why R cannot run them."""
    beside = Path(sys.prefix) / "lib/R"
    if (beside / "bin/R").exists():  # An environment that was not activated would start another R, or none.
        os.environ["R_HOME"] = str(beside)
        os.environ["PATH"] = os.pathsep.join([str(Path(sys.prefix) / "bin"), os.environ.get("PATH", "")])
    elif not shutil.which("R") and not Path(os.environ.get("R_HOME") or beside).is_dir():
        return "R was not found"
    os.environ.setdefault("RPY2_CFFI_MODE", "ABI")  # The compiled mode is tied to one BLAS.
    try:
        from rpy2 import robjects
    except Exception as error:  # A broken R fails in many ways: ImportError, OSError, RuntimeError...
        return f"rpy2 could not be loaded ({type(error).__name__})"
    with robjects.default_converter.context():
        robjects.r('options(contrasts = c("contr.treatment", "contr.poly")); Sys.setenv(LANGUAGE = "en")')
        for package in ("lme4", "lmerTest"):
            if not robjects.r(f'nzchar(system.file(package = "{package}"))')[0]:
                return f"R has no {package}"
        code = [
            Path(__file__).with_name(name).read_text(encoding="utf-8") for name in ("marginal.R", "mixed.R")
        ]
        return robjects.r(f"local({{{''.join(code)}}})")


def r_available() -> bool:
    """Whether mixed models can be fitted here."""
    return not isinstance(_start(), str)


def emmeans_available() -> bool:
    """Whether R is here and has emmeans too. Everything but the lead mixed model does without it."""
    return r_available() and bool(call_r("installed", "emmeans")["installed"][0])


def call_r(function: str, *arguments: Any) -> dict[str, list[Any]]:
    """Call a function of mixed.R or marginal.R.

    An argument may be text, a number, an R object from an earlier call, or a table of numbers and categoricals.
    """
    functions = _start()
    if isinstance(functions, str):
        raise RUnavailable(f"{functions}. {HOW_TO_GET_R}")
    from rpy2 import robjects

    with robjects.default_converter.context():
        sent = [_data_frame(one) if isinstance(one, pd.DataFrame) else one for one in arguments]
        result = functions.rx2(function)(*sent)
        return {name: list(values) for name, values in zip(result.names, result, strict=True)}


def _data_frame(table: pd.DataFrame) -> Any:
    """A table as an R data frame, copied a column at a time. rpy2's own converter is much slower, going by cells."""
    from rpy2 import robjects

    rinterface = robjects.rinterface
    base, columns = rinterface.baseenv, {}
    for name, column in table.items():
        is_factor = isinstance(column.dtype, pd.CategoricalDtype)
        numbers = (column.cat.codes + 1 if is_factor else column).to_numpy(dtype=float, copy=True)
        vector = rinterface.FloatSexpVector.from_memoryview(memoryview(numbers))
        if is_factor:
            levels = {"levels": rinterface.StrSexpVector(column.cat.categories), "class": "factor"}
            vector = base["structure"](base["as.integer"](vector), **levels)
        columns[str(name)] = vector
    return base["list2DF"](base["list"](**columns))
