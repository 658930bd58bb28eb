"""The results of `analyse`, as one object."""

import logging
from collections.abc import Callable, Iterable, Sequence
from functools import cache, cached_property
from os import PathLike
from pathlib import Path
from typing import TypeVar

import pandas as pd
from matplotlib.figure import Figure
from tqdm import tqdm

from asktwice.comprehension.study import Comprehension
from asktwice.concepts.procrustes import Procrustes
from asktwice.concepts.study import Concepts
from asktwice.data.responses import Responses
from asktwice.data.tables import csv_text
from asktwice.display.showing import Shown, bullets
from asktwice.display.style import distinct_colours
from asktwice.reporting.answers import answers, caveats
from asktwice.reporting.baseline import Compared
from asktwice.reporting.codebook import codebook
from asktwice.reporting.consistency import TITLE, consistency_figure
from asktwice.reporting.draft import draft
from asktwice.reporting.folder import (
    DESIGN_TABLES,
    DOCUMENTS,
    FILES,
    PAGE,
    TABLES,
    checked_destination,
    free_name,
)
from asktwice.reporting.matrices import matrix_files
from asktwice.reporting.page import CAVEATS, Page
from asktwice.reporting.script import r_script
from asktwice.reporting.sections import SECTIONS

log = logging.getLogger(__name__)
_Step = TypeVar("_Step")


class Results:
    """What `analyse` returns. It shows as the report's answers, and holds every table of the report.

    Each table is a DataFrame that is computed when it is first asked for. One that does not apply has no rows.

    >>> import asktwice
    >>> import pandas as pd
    >>> simulated = pd.DataFrame({"model": "simulated", "item": list("aabb"), "accuracy": [1, 1, 1, 0]})
    >>> simulated.to_csv("simulated.csv", index=False)
    >>> results = asktwice.analyse("simulated.csv")
    >>> results
    How did the model do?
    - simulated answered 75% of 4 trials correctly ...
    >>> results.summary.shape, results.coherence.shape
    ((1, 11), (0, 13))
    """

    def __init__(self, data: Compared, inputs: Iterable[Path]) -> None:
        self._data, self._inputs = data, [path.absolute() for path in inputs]

    def __repr__(self) -> str:
        return self._answers.text

    def _repr_html_(self) -> str:
        return self._answers.markup

    @cached_property
    def _answers(self) -> Shown:
        return bullets(answers(self._data) | ({CAVEATS: notes} if (notes := caveats(self._data)) else {}))

    @property
    def responses(self) -> Responses:
        """What was read from the inputs, without the papers' data."""
        return self._data.own

    @property
    def notes(self) -> tuple[str, ...]:
        """Sentences that a reader of the results must see, such as why a baseline is left out."""
        return self._data.notes

    @property
    def comprehension(self) -> Comprehension:
        """Every table and figure of Study 1, for the inputs and any of the paper's people on their items."""
        return self._data.comprehension

    @property
    def concepts(self) -> Concepts:
        """Every table and figure of Study 2, for the inputs and any of the paper's sources on their concepts."""
        return self._data.concepts

    @property
    def procrustes(self) -> Procrustes:
        """The same sources by the statistic of Suresh et al., for comparison with that paper."""
        return self._data.procrustes

    @cached_property
    def summary(self) -> pd.DataFrame:
        """A row for each respondent and setting, and then for the paper's people as one.

        It gives `accuracy` over the scored `trials` and `stability` over the repeated `items`, with their intervals.
        """
        people, seed = self._data.people, self._data.seed
        rows = [Comprehension(self.responses, seed=seed).rates(["group", "respondent", "setting"])]
        if len(people):
            rows.append(Comprehension(people, seed=seed).rates().assign(respondent=people["group"].iloc[0]))
        columns = ["respondent", "setting", "trials", "accuracy", "stability", "items", "group"]
        columns += ["accuracy_low", "accuracy_high", "stability_low", "stability_high"]
        return pd.concat(rows, ignore_index=True)[columns]

    @property
    def trials(self) -> pd.DataFrame:
        """A row for each comprehension reply, with every column of its input and its item."""
        return self.comprehension.trials

    @property
    def tests(self) -> pd.DataFrame:
        """A row for each `term` in a `comparison`, with its `lead_test` and `p_lead`.

        Go by `p_lead`. The paper's test (`chi2`, `df`, `p`) has only random intercepts, and its p can be far too small.
        """
        return self.comprehension.tests

    @property
    def differences(self) -> pd.DataFrame:
        """A row for two models, two levels of a variable or a simple effect, with their `difference` and `p_holm`."""
        return self.comprehension.differences

    @property
    def cell_means(self) -> pd.DataFrame:
        """A row for each outcome, group and combination of the `factors`."""
        return self.comprehension.cell_means

    @property
    def consistency(self) -> pd.DataFrame:
        """A row for each respondent and task, with how often two replies agree when `repeated` and when `reworded`."""
        return self._data.consistency

    def consistency_figure(self, title: str = TITLE) -> Figure:
        """Draw `consistency`, with its 95% intervals and each respondent's own chance."""
        return consistency_figure(self.consistency, title)

    @property
    def agreement(self) -> pd.DataFrame:
        """A row for two sources of Study 2 and a `scope`, with the rank correlation `rho` of their dissimilarities."""
        return self.concepts.agreement

    @property
    def agreement_tests(self) -> pd.DataFrame:
        """A row for each test of whether two respondents or conditions differ in coherence or in alignment."""
        return self.concepts.agreement_tests

    @property
    def reliability(self) -> pd.DataFrame:
        """A row for each source of Study 2, with its split-half `reliability`."""
        return self.concepts.reliability

    @property
    def choice_model(self) -> pd.DataFrame:
        """A row for each source of choices, with its `dimensions`, `held_out_accuracy` and bias terms."""
        return self.concepts.choice_model

    @property
    def bias(self) -> pd.DataFrame:
        """A row for each agreement that bias terms changed, beside its value without them."""
        return self.concepts.bias

    @cached_property
    def choosers(self) -> pd.DataFrame:
        """A row for each of the inputs' participants who made choices, flagged if they are `at_chance`."""
        table, own = self.concepts.choosers, [source.respondent for source in self.responses.judgements]
        return table[table["respondent"].isin(own)].reset_index(drop=True)

    @property
    def triplet_fit(self) -> pd.DataFrame:
        """A row for each source of choices, with the `held_out_accuracy` of the paper's kind of embedding."""
        return self.procrustes.triplet_fit

    @cached_property
    def coherence(self) -> pd.DataFrame:
        """The rows of `procrustes.coherence`, followed by those of `procrustes.alignment`."""
        tables = [table for table in (self.procrustes.coherence, self.procrustes.alignment) if len(table)]
        return pd.concat(tables, ignore_index=True) if tables else self.procrustes.coherence

    def save(self, folder: str | PathLike[str], force: bool = False) -> Path:
        """Write `report.html` with its tables, figures, draft, R script and codebook. Returns the path of the page.

        Files there that asktwice did not write, or that were changed since, are replaced only with `force`.
        """
        matrices = matrix_files(self._data)
        destination = checked_destination(Path(folder), self._inputs, force, [*FILES, *matrices])

        @cache
        def place(name: str) -> str:
            return name if name in FILES or name.endswith("/") else free_name(destination, self._inputs, name)

        files = matrices | self._files(place, list(matrices))
        read = {path.resolve() for path in self._inputs}
        stale = [name for name in destination.leftovers(files) if Path(folder, name).resolve() not in read]
        destination.write({**files, **dict.fromkeys(stale)})
        for name in (*(f"{table}.csv" for table in DESIGN_TABLES), *DOCUMENTS):
            if name not in files and place(name) in files:
                log.warning("%s was left as it is. This report's is %s.", Path(folder, name), place(name))
        return Path(folder, PAGE)

    def _files(self, place: Callable[[str], str], matrices: list[str]) -> dict[str, str | bytes]:
        """The content of every file but the matrices, by the name that `place` gives it."""
        data, page = self._data, Page(place)
        with distinct_colours([*data.own.trials["group"].unique(), *data.judges]):
            for section in _progress(SECTIONS, "section"):
                page.add(section, data)
        tables = {
            f"{name}.csv": getattr(self, name) for name in _progress([*DESIGN_TABLES, *TABLES], "table")
        }
        tables |= page.tables
        documents = {"methods.md": draft(data)}
        if len(self.tests):
            documents["analysis.R"] = r_script(self.comprehension, place("trials.csv"))
        documents["codebook.md"] = codebook(tables, [PAGE, *documents, *page.figures, *matrices], place)
        links = {place(name): DOCUMENTS[name] for name in documents}
        texts = {name: csv_text(table) for name, table in tables.items()} | documents
        files: dict[str, str | bytes] = {place(name): text for name, text in texts.items()}
        return files | page.figures | {PAGE: page.html(answers(data), caveats(data), links)}


def _progress(steps: Sequence[_Step], noun: str) -> Iterable[_Step]:
    """The steps, with a line on the terminal once they have taken three seconds."""
    layout = f"Report: {{n}} of {{total}} {noun}s done after {{elapsed}}"
    return tqdm(steps, bar_format=layout, delay=3, leave=False, mininterval=0, miniters=1)
