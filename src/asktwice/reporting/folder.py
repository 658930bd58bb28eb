"""The folder of a report: its files, and when they may be replaced."""

from collections.abc import Iterable, Sequence
from pathlib import Path, PurePosixPath

from asktwice.data.writing import Destination, starts_with
from asktwice.errors import InputError

TABLES = (
    "summary", "tests", "agreement", "agreement_tests", "reliability", "choice_model", "bias", "choosers",
    "triplet_fit", "coherence",
)  # fmt: skip
DESIGN_TABLES = ("trials", "differences", "cell_means", "consistency")
PAGE, TITLE = "report.html", "asktwice report"
FILES = (*(f"{table}.csv" for table in TABLES), PAGE)
# The headers in reports that were written before there was a ledger.
_FIRST_HEADERS = {
    "summary.csv": "respondent setting trials accuracy stability items group",
    "tests.csv": "outcome term chi2 df p comparison note",
    "triplet_fit.csv": "respondent held_out_accuracy worst_split best_split triplets note",
    "coherence.csv": "respondent method other_respondent other_method r2 low high p floor ceiling concepts "
    "resampled note",
}


def checked_destination(
    folder: Path, inputs: Iterable[Path], force: bool, names: Sequence[str] = FILES
) -> Destination:
    """The folder as a destination, once it is known that a report would replace no input and no user's file."""
    written = {(folder / name).resolve() for name in names}
    if clash := [path for path in inputs if path.resolve() in written]:
        raise InputError(
            f"{clash[0]} would be overwritten by the report. Write the report to another folder."
        )
    destination = Destination(folder, "report", force, _is_of_a_report)
    destination.check(names)
    return destination


def free_name(destination: Destination, inputs: Sequence[Path], name: str) -> str:
    """A name for any file but the FILES, which gives way to an input or a user's own file, such as an edited draft."""
    path = PurePosixPath(name)
    try:
        destination.check([name])
        taken = (destination.folder / name).resolve() in {one.resolve() for one in inputs}
    except InputError:
        if any(parent.is_file() for parent in (destination.folder / name).parents):
            raise
        taken = True
    return free_name(destination, inputs, str(path.with_stem(f"{path.stem}.new"))) if taken else name


def _is_of_a_report(path: Path) -> bool:
    """Whether a file is a report's page, or stands beside one under the header that the report gave it."""
    html = path.with_name(PAGE)
    if not (html.is_file() and f"<title>{TITLE}</title>".encode() in html.read_bytes()):
        return False
    return path == html or (
        path.name in _FIRST_HEADERS and starts_with(path, _FIRST_HEADERS[path.name].split())
    )
