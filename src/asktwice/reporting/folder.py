"""The folder of a report: its files, and when they may be replaced."""

from collections.abc import Iterable, Sequence
from pathlib import Path, PurePosixPath

from asktwice.data.writing import Destination, Mark
from asktwice.errors import InputError

TABLES = (
    "summary", "tests", "agreement", "agreement_tests", "reliability", "choice_model", "bias", "choosers",
    "triplet_fit", "coherence",
)  # fmt: skip
DESIGN_TABLES = ("trials", "differences", "cell_means", "consistency")
DOCUMENTS = {
    "methods.md": "Draft of Method and Results",
    "analysis.R": "The tests in R",
    "codebook.md": "Every file and column",
}
PAGE, TITLE = "report.html", "asktwice report"
FILES = (*(f"{table}.csv" for table in TABLES), PAGE)
# What else a report can write. Which of these it does write is known only once the analysis is done.
_FURTHER = (
    *(f"{table}.csv" for table in DESIGN_TABLES), *DOCUMENTS,
    "tables/*", "figures/*", "dissimilarities/*", "embeddings/*", "features/*",
)  # fmt: skip


def checked_destination(
    folder: Path, inputs: Iterable[Path], force: bool, names: Sequence[str] = FILES
) -> Destination:
    """The folder as a destination, once it is known that a report would replace no input and no user's file."""
    written, read = {(folder / name).resolve() for name in names}, {path.resolve(): path for path in inputs}
    if clash := [path for whole, path in read.items() if whole in written]:
        raise InputError(
            f"{clash[0]} would be overwritten by the report. Write the report to another folder."
        )
    destination = Destination(folder, "report", force, Mark(PAGE, f"<title>{TITLE}</title>".encode()))
    further = destination.at_risk_among(_FURTHER)
    destination.check(names, also=(path for path in further if path.resolve() not in read))
    return destination


def free_name(destination: Destination, inputs: Sequence[Path], name: str) -> str:
    """A name for any file but the FILES, which gives way to an input or a user's own file, such as an edited draft."""
    path, place = PurePosixPath(name), destination.folder / name
    taken = place.resolve() in {one.resolve() for one in inputs} or (place.exists() and not place.is_file())
    at_risk = destination.at_risk([name])
    # Beside an old page without a ledger, analysis.R or trials.csv is as likely to be the user's as the report's.
    beside_the_page = bool(at_risk) and path.name == name and not destination.force
    if taken or beside_the_page or destination.refused(at_risk):
        return free_name(destination, inputs, str(path.with_stem(f"{path.stem}.new")))
    return name
