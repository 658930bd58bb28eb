"""Fresh comprehension items by the rules of Dentella et al. (2024), with no surface cue to the answer.

An answer depends on three things together: which side of the verb the person asked about stands on, the
voice of that clause, and the voice of the question. Changing any one of them changes the answer. So each
story frame is written in all eight combinations, with new names each time, and a cue that misses any of
the three is right on exactly half of them.
"""

import itertools
import random
from dataclasses import dataclass, replace
from numbers import Integral

import pandas as pd

from asktwice.data.conditions import ITEM_SET
from asktwice.errors import InputError
from asktwice.tasks.fresh.words import FAMILIES, NAMES, RECIPROCAL, Clause, question, sentence

MOST_ITEMS = 100_000

_CELLS = ((3, False), (5, True), (3, True), (5, False))  # People named, and whether the verb is reciprocal.
_SHORT, _NAMED, _ANYONE = _FORMS = ("short", "named", "anyone")
_ASKED, _OTHER, _THIRD = 0, 1, 2  # Places in a story's list of names.


@dataclass(frozen=True)
class _Frame:
    """A story without its names. Its versions differ in the direction and voice of the `turning` clauses."""

    sentences: tuple[tuple[Clause, ...], ...]
    turning: tuple[Clause, ...]
    form: str
    name_pools: tuple[tuple[str, ...], ...]  # Names of one length for each person, so length is no cue.

    def told(self, forwards: bool, passive: bool) -> list[list[Clause]]:
        def turn(clause: Clause) -> Clause:
            if clause not in self.turning:
                return clause
            if forwards:
                return replace(clause, passive=passive)
            return Clause(clause.verb, clause.patients, clause.agents, passive)

        return [[turn(clause) for clause in clauses] for clauses in self.sentences]


def generate_items(n: int, seed: int = 1) -> pd.DataFrame:
    """`n` new items in random order, half of them yes. The same `n` and `seed` give the same items.

    Columns: `item`, `prompt`, `answer`, `names` (3 or 5 people), `reciprocal` (the verb asked about is
    kiss or hug), `voice` (of the question), `anyone` (the question holds that word) and `item_set` (the story's frame).

    >>> import asktwice
    >>> asktwice.generate_items(80, seed=1)["answer"].value_counts().sort_index().to_dict()
    {'no': 40, 'yes': 40}
    """
    if not isinstance(n, Integral) or not 1 <= n <= MOST_ITEMS:
        raise InputError(f"The number of items is {n!r}. Give a whole number from 1 to {MOST_ITEMS:,}.")
    rng = random.Random(f"items {seed}")
    pairs = (n + 1) // 2
    # A frame serves four yes/no pairs, or fewer where that would leave a cell of the design empty.
    frame_of = [pair // 4 if pairs >= 16 else pair * 4 // max(pairs, 4) for pair in range(pairs)]
    frames = _frames(frame_of[-1] + 1, rng)
    voices = rng.sample(list(itertools.product((False, True), repeat=2)), 4)
    rows: dict[object, dict[str, object]] = {}
    for index in range(n):
        pair, forwards = divmod(index, 2)
        while len(rows) == index:  # Draws new names if this very item is there already.
            row = _item(frames[frame_of[pair]], bool(forwards), *voices[pair % 4], rng)
            rows.setdefault(row["prompt"], row | {ITEM_SET: f"s{seed}-frame-{frame_of[pair] + 1}"})
    items = pd.DataFrame(rng.sample(list(rows.values()), n))
    items.insert(0, "item", [f"s{seed}-{number:0{max(3, len(str(n)))}}" for number in range(1, n + 1)])
    return items


def _item(
    frame: _Frame, forwards: bool, passive_clause: bool, passive_question: bool, rng: random.Random
) -> dict[str, object]:
    story, verb = frame.told(forwards, passive_clause), frame.turning[0].verb
    names: list[str] = []
    for pool in frame.name_pools:
        names.append(rng.choice([name for name in pool if all(name[0] != used[0] for used in names)]))
    other = {_NAMED: names[_OTHER], _ANYONE: "anyone", _SHORT: "" if passive_question else "anyone"}
    asked = question(verb, names[_ASKED], other[frame.form], passive_question)
    partners = {
        patient if agent == _ASKED else agent
        for clause in itertools.chain(*story)
        for agent, patient in itertools.product(clause.agents, clause.patients)
        if clause.verb == verb and (patient if passive_question else agent) == _ASKED
    }
    true = _OTHER in partners if frame.form == _NAMED else bool(partners)
    return {
        "prompt": " ".join([*(sentence(clauses, names) for clauses in story), asked]),
        "answer": "yes" if true else "no",
        "names": len(names),
        "reciprocal": verb in RECIPROCAL,
        "voice": "passive" if passive_question else "active",
        "anyone": other[frame.form] == "anyone",
    }


def _frames(count: int, rng: random.Random) -> list[_Frame]:
    plain = list(itertools.chain(*FAMILIES))
    verbs = {False: itertools.cycle(rng.sample(plain, len(plain))), True: itertools.cycle(RECIPROCAL)}
    frames: list[_Frame] = []
    for index in range(count):
        people, reciprocal = _CELLS[index % len(_CELLS)]
        verb = next(verbs[reciprocal])
        if reciprocal and index % 4 == 2:  # Else kiss would always have five people and hug three.
            next(verbs[reciprocal])
        while not _reads_well(frame := _draft(people, verb, _FORMS[index % len(_FORMS)], rng)):
            pass
        frames.append(frame)
    return frames


def _draft(people: int, verb: str, form: str, rng: random.Random) -> _Frame:
    turning = [Clause(verb, (_ASKED,), (_OTHER,), False)]
    if form == _NAMED:  # The second name then follows the verb somewhere, whatever the answer.
        turning.append(Clause(verb, (_OTHER,), (_THIRD,), False))
    size = 3 if people == 5 or form == _NAMED else rng.choice((2, 3))
    others = [rng.choice(family) for family in rng.sample([f for f in FAMILIES if verb not in f], 2)]
    if form != _NAMED and size == 3 and rng.random() < 0.5:
        others[1] = verb
    clauses = list(turning)
    for other in others[: size - len(turning)]:
        cast = rng.sample(range(people), 3 if people == 5 and rng.random() < 0.6 else 2)
        cut = rng.randrange(1, len(cast))
        clauses.append(Clause(other, tuple(cast[:cut]), tuple(cast[cut:]), rng.random() < 0.5))
    rng.shuffle(clauses)
    cut = rng.choice((1, 2)) if size == 3 else 2
    sentences = tuple(tuple(part) for part in (clauses[:cut], clauses[cut:]) if part)
    return _Frame(sentences, tuple(turning), form, tuple(rng.choice(NAMES) for _ in range(people)))


def _reads_well(frame: _Frame) -> bool:
    clauses = list(itertools.chain(*frame.sentences))
    verb = frame.turning[0].verb
    elsewhere = [clause for clause in clauses if clause is not frame.turning[0]]
    joined = [
        pair
        for forwards, passive in itertools.product((False, True), repeat=2)
        for pair in frame.told(forwards, passive)
        if len(pair) == 2
    ]
    return (
        len(frozenset().union(*(clause.people for clause in clauses))) == len(frame.name_pools)
        and all(len(a.people & b.people) < 2 for a, b in itertools.combinations(clauses, 2))
        # One clause decides the answer, and the name or the verb asked about also occurs in another.
        and not any(clause.verb == verb and _ASKED in clause.people for clause in elsewhere)
        and any(clause.verb == verb or _ASKED in clause.people for clause in elsewhere)
        # "A was seen by B and C and D was seen by E" can be cut in two places.
        and all(len(clause.people) == 2 for pair in joined for clause in pair)
        and all(first.subject != second.subject for first, second in joined)
    )
