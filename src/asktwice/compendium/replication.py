"""The model data that the replication notebooks take as a parameter."""

from collections.abc import Callable
from dataclasses import dataclass

import pandas as pd

from asktwice.data import paths
from asktwice.data.responses import MODEL, PEOPLE, Responses
from asktwice.data.spreadsheet.columns import column_mapping
from asktwice.loading import load
from asktwice.papers.dentella.readers import paper_people

BUNDLED = "bundled"
REPLICATION = "Replication with small open models"


@dataclass(frozen=True, eq=False)
class Models:
    """The models' responses that a notebook analyses, and the people to compare them with.

    `label` goes into the title of every figure, so that a replication is never taken for the paper's results.
    """

    responses: Responses
    label: str
    people: Callable[[], pd.DataFrame] = paper_people
    are_the_papers: bool = False

    @property
    def trials(self) -> pd.DataFrame:
        """The models' trials of Study 1."""
        return self.responses.trials[self.responses.trials["agent"] == MODEL]

    def with_people(self) -> pd.DataFrame:
        """Those trials and the people's."""
        return pd.concat([self.people(), self.trials], ignore_index=True)

    @property
    def settings(self) -> pd.DataFrame:
        """How each run was made."""
        return self.responses.provenance.drop_duplicates()


def models_from(source: str, kind: str) -> Models:
    """The bundled runs whose folders begin with `kind`, or whatever the path `source` holds."""
    if source == BUNDLED:
        return Models(load(sorted(paths.bundled_runs().glob(f"{kind}-*"))), REPLICATION)
    return Models(load(source), "Your models")


def comprehension_models(source: str, osf_folder: str = "", columns: str = "") -> Models:
    """`models_from` for Study 1; or, given `osf_folder`, the paper's seven LLMs and the authors' own people.

    `columns` maps roles to the columns of the authors' files, as "item=sentence, people.accuracy=correct".
    """
    if not osf_folder:
        return models_from(source, "comprehension")
    from asktwice.compendium.osf.download import fetch_files
    from asktwice.compendium.osf.reading import read_authors

    responses = read_authors(*fetch_files(osf_folder), column_mapping(columns.split(",") if columns else []))
    people = responses.trials[responses.trials["agent"] == PEOPLE]
    return Models(responses, "The paper's LLMs, from the authors' files", lambda: people, are_the_papers=True)
