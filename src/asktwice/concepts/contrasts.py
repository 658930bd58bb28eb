"""Which agreements are tested against each other: between respondents, and between levels of a condition."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from itertools import combinations
from typing import NamedTuple

from asktwice.concepts.comparisons import Contrast, SourcePair
from asktwice.data.conditions import without_levels
from asktwice.data.responses import CHAIN_OF_THOUGHT, PEOPLE, Judgements

COHERENCE, ALIGNMENT = "coherence", "alignment"
PEOPLE_AND_MODEL, GROUPS, MODELS, CONDITIONS = "people and model", "groups of people", "models", "conditions"


class NamedContrast(NamedTuple):
    """A contrast, the `measure` that it compares, and what it is `between`."""

    contrast: Contrast
    measure: str
    between: str


def questions(compared: Iterable[SourcePair], own: Collection[str]) -> list[NamedContrast]:
    """The pairs of agreements to test against each other, on the concepts that both have. People come first.

    Two coherences are compared if they are between the same two tasks. Two alignments are compared if they are for
    the same task and with the same source of people. That source is the people's data for the same task, if they
    did it. Two models are compared only if one of them is among the user's `own` respondents.
    """
    usable = sorted(
        (one for one in compared if one.concepts), key=lambda one: one.first.source.agent != PEOPLE
    )
    done = {(one.second.source.respondent, one.second.source.task) for one in usable}
    families: dict[tuple[object, ...], list[SourcePair]] = {}
    for one in usable:
        first, second = one.first.source, one.second.source
        if first.respondent == second.respondent:
            families.setdefault((COHERENCE, frozenset([first.task, second.task])), []).append(one)
        elif first.task == second.task or (second.respondent, first.task) not in done:
            families.setdefault((ALIGNMENT, first.task, second.label), []).append(one)
    found = [question for key, family in families.items() for question in _within(family, str(key[0]), own)]
    place = {one[:2]: number for number, one in enumerate(usable)}
    return sorted(
        found, key=lambda one: (one.measure != COHERENCE, [place[side[:2]] for side in one.contrast])
    )


def _within(family: Sequence[SourcePair], measure: str, own: Collection[str]) -> Iterator[NamedContrast]:
    for one, other in combinations(family, 2):
        a, b = one.first.source, other.first.source
        variants = [(side.first.source.variant, side.second.source.variant) for side in (one, other)]
        if a.respondent == b.respondent:
            # A chain of thought is a condition of its own, and is set against the plain tasks.
            thinks = not any(variants[0]) and set(variants[1]) <= {"", CHAIN_OF_THOUGHT}
            between, tested = CONDITIONS, thinks and a.respondent in own
            one, other = other, one
        else:
            between = _between(a, b)
            tested = a.agent == PEOPLE or (
                variants[0] == variants[1] and bool({a.respondent, b.respondent} & {*own})
            )
        if tested and (shared := one.concepts & other.concepts):
            yield NamedContrast(
                (one._replace(concepts=shared), other._replace(concepts=shared)), measure, between
            )


def _between(first: Judgements, second: Judgements) -> str:
    if first.agent != second.agent:
        return PEOPLE_AND_MODEL
    if without_levels(first.respondent) == without_levels(second.respondent):
        return CONDITIONS
    return GROUPS if first.agent == PEOPLE else MODELS
