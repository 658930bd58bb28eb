"""DataPipe, the service that stores an experiment's files for a lab with no server."""

import re
from urllib.parse import parse_qs

from asktwice.errors import InputError, option

ADDRESS = "https://pipe.jspsych.org/api/data/?experimentID=ID"
# A new experiment there refuses any file without this column of jsPsych's. It repeats `kind`.
REQUIRED_COLUMN = "trial_type"

_ENDPOINT = re.compile(r"https?://[^/?#]+/api/data/?\?([^#]*)", re.IGNORECASE)
_HOST = re.compile(r"(https?)://pipe\.jspsych\.org(?![\w.-])", re.IGNORECASE)


def experiment_id(results_url: str) -> str:
    """The experiment ID in a DataPipe address, which may be self-hosted. For any other address, ""."""
    endpoint, host = _ENDPOINT.match(results_url), _HOST.match(results_url)
    found = parse_qs(endpoint[1] if endpoint else "").get("experimentID", [""])[0]
    if host and (not found or host[1].lower() != "https"):
        raise InputError(
            f"{option('results_url')}: DataPipe would store nothing from this address. Give {ADDRESS}, with the "
            "ID from your experiment's page there."
        )
    return found


def with_required_column(columns: list[str]) -> list[str]:
    """An export's columns for DataPipe. `rt` stays last, since that is how a cut-off row is known."""
    place = columns.index("kind")
    return [*columns[:place], REQUIRED_COLUMN, *columns[place:]]
