"""`methods.md`: a draft of a paper's Method and Results, in the words and with the tables of the report's page."""

import tomllib
from collections.abc import Iterator
from itertools import count
from pathlib import Path

from asktwice.reporting import effect_tables, markup, study1, study2
from asktwice.reporting.answers import (
    Answers,
    caveats,
    comprehension_answers,
    concept_study_answers,
    rewording_answers,
)
from asktwice.reporting.baseline import Compared
from asktwice.reporting.consistency import consistency
from asktwice.reporting.draft_analysis import analysis
from asktwice.reporting.draft_design import materials, scoring
from asktwice.reporting.draft_participants import participants
from asktwice.reporting.draft_procedure import models, procedure, prompts
from asktwice.reporting.exhibits import Table
from asktwice.reporting.markup import plain, prose
from asktwice.reporting.wording import listed

_OPENING = (
    "<!-- A draft, written from the data. Check it, and fill in whatever stands in square brackets. -->"
)
_MOST_ROWS = 40  # A longer table belongs in a supplement.


def draft(data: Compared) -> str:
    """The whole file."""
    method = {
        "Models": models(data),
        "Participants": participants(data),
        "Materials and Design": materials(data),
        "Procedure": procedure(data),
        "Scoring": scoring(data),
        "Statistical Analysis": analysis(data),
    }
    blocks = [_OPENING, "## Method"]
    for heading, paragraphs in method.items():
        blocks += _under(f"### {heading}", list(paragraphs))
    blocks += _under("## Results", list(_results(data)))
    references = tomllib.loads(Path(__file__).with_name("references.toml").read_text(encoding="utf-8"))
    text = "\n".join(blocks)
    blocks += _under("## References", [work for words, work in references.items() if words in text])
    blocks += _under("## Appendix: Prompts and Instructions", list(prompts(data)))
    blocks += _under("## Notes for the Authors", [f"- {plain(note)}" for note in caveats(data)])
    return "\n\n".join(blocks) + "\n"


def _under(heading: str, blocks: list[str]) -> list[str]:
    return [heading, *blocks] if blocks else []


def _results(data: Compared) -> Iterator[str]:
    """For each study, the answers to the page's questions, and then the tables that hold the rest."""
    first = [
        study1.rates,
        study1.cell_means,
        effect_tables.tests,
        study1.against_people,
        study1.response_times,
    ]
    second = [study2.sources, study2.coherence, study2.alignment, study2.tests]
    studies = {
        "Comprehension": (comprehension_answers(data, False), first),
        "Conceptual Structure": (concept_study_answers(data, False), second),
        "Consistency": (rewording_answers(data, False), [consistency]),
    }
    numbers = count(1)
    for heading, (answers, makers) in studies.items():
        tables = [table for make in makers for table in make(data)]
        yield from _under(f"### {heading}", list(_study(answers, tables, numbers)))


def _study(answers: Answers, tables: list[Table], numbers: Iterator[int]) -> Iterator[str]:
    printed = {next(numbers): table for table in tables if len(table.cells) <= _MOST_ROWS}
    places = [f"Table {number} ({table.title.lower()})" for number, table in printed.items()]
    places += [
        f"[a supplement with {table.file}] ({table.title.lower()})"
        for table in tables
        if len(table.cells) > _MOST_ROWS
    ]
    if places:
        yield f"The full results are in {listed(places)}."
    yield from (prose(line) for lines in answers.values() for line in lines)
    for number, table in printed.items():
        yield from (f"**Table {number}**", f"*{table.title}*", markup.table(table.cells))
        if table.note:
            yield f"*Note.* {prose(table.note)}"
