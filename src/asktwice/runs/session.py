"""Asking the open questions of one task, and storing each reply as it arrives."""

import dataclasses
import math
import random
import sys
from collections import Counter, defaultdict
from collections.abc import Callable, Generator, Sequence
from contextlib import closing
from typing import Protocol

from tqdm import tqdm

from asktwice.errors import option
from asktwice.respondents.exchange import STOP, Reply, Request, RunStopped
from asktwice.runs import store
from asktwice.runs.plan import Question
from asktwice.runs.replies import Scorer
from asktwice.runs.store import Manifest, Record
from asktwice.tasks.english.replies import CUT_OFF, visible_text

FIRST_REPLIES = 12


class Respondent(Protocol):
    """A local model, a server or a function."""

    def ask(
        self, requests: Sequence[Request], wrote: Callable[[int], None]
    ) -> Generator[tuple[int, Reply], None, None]:
        """Each request's position and its reply. `wrote` is told of tokens as they are written."""

    def rendered(self, request: Request) -> str:
        """A request in the last form that can be seen from here."""


class _Progress(tqdm):
    """A bar of requests that also counts tokens, as long replies can all be unfinished for many minutes."""

    tokens = 0

    def wrote(self, tokens: int) -> None:
        self.tokens += tokens
        if self.tokens and (elapsed := self.format_dict["elapsed"]):
            self.set_postfix_str(f"{self.tokens:,} tokens, {self.tokens / elapsed:.1f}/s", refresh=False)
            self.update(0)


def still_open(planned: list[Question], records: dict[str, Record]) -> list[Question]:
    """The questions without a reply. Those that failed before go last, so that they hold up no others."""
    failed = [question for question in planned if "error" in records.get(question.id, ())]
    return [question for question in planned if question.id not in records] + failed


def ask_task(
    respondent: Respondent,
    manifest: Manifest,
    pending: list[Question],
    prompts: dict[str, str],
    records: dict[str, Record],
    append: Callable[[Record], None],
) -> None:
    """Ask `pending`, adding each record to `records`. `prompts` has those of the whole task, by id."""
    task = pending[0].task
    replied = store.answered(records, task.name)
    chats: defaultdict[int | None, list[tuple[str, str]]] = defaultdict(list)

    def remember(key: str, record: Record) -> None:
        replied[key] = record
        if "chat" in record:
            chats[record["chat"]].append((prompts[key], visible_text(record["text"])))

    for key, record in list(replied.items()):
        remember(key, record)
    waves = _waves(pending)
    if manifest["backend"] == store.SERVER and len(replied) < FIRST_REPLIES:
        first = FIRST_REPLIES - len(replied)  # These go ahead of the rest, so an early stop wastes nothing.
        waves[:1] = filter(None, [waves[0][:first], waves[0][first:]])
    done, total = len(replied), len(replied) + len(pending)
    seconds = 0.2 if sys.stderr.isatty() else 20
    with _Progress(
        desc=task.name,
        initial=done,
        total=total,
        unit="request",
        mininterval=seconds,
        miniters=0,
        smoothing=0,
    ) as bar:
        for wave in waves:
            requests = [question.request(manifest, chats[question.prompt.chat]) for question in wave]
            with closing(respondent.ask(requests, bar.wrote)) as arriving:
                for position, reply in arriving:
                    question = wave[position]
                    record = records[question.id] = _record(question, requests[position], reply)
                    append(record)
                    bar.update()
                    if reply.error is None:
                        remember(question.id, record)
                        if len(replied) == FIRST_REPLIES < total and not task.asking.embeds:
                            _stop_if_cut_off(manifest, task.name, list(replied.values()))


def _waves(pending: list[Question]) -> list[list[Question]]:
    """Groups that can be asked at once: the next turn of every chat, and the turn after that."""
    waves: defaultdict[int, list[Question]] = defaultdict(list)
    turns: Counter[int | None] = Counter()
    for question in pending:
        chat = question.prompt.chat
        waves[turns[chat]].append(question)
        if chat is not None:
            turns[chat] += 1
    return list(waves.values())


def _record(question: Question, request: Request, reply: Reply) -> Record:
    if reply.logprobs is not None:
        reply = dataclasses.replace(reply, text=_choose(reply.logprobs, request), finish=STOP)
    trial, text, chat, quotable, _ = question.prompt
    record = {"task": question.task.name, "trial": trial, "chat": chat, "prompt": text if quotable else None}
    return {key: value for key, value in (record | vars(reply)).items() if value is not None}


def _choose(logprobs: dict[str, float], request: Request) -> str:
    """The forced choice: the likeliest option, or a seeded draw where the task samples."""
    if not logprobs:
        return ""
    temperature = 1.0 if request.temperature is None else request.temperature
    stream, best = random.Random(request.seed), max(logprobs.values())
    if temperature == 0:  # A tie is drawn too, or it would always go to the first option.
        return stream.choice([option for option, value in logprobs.items() if value == best])
    weights = [math.exp((value - best) / temperature) for value in logprobs.values()]
    return stream.choices(list(logprobs), weights)[0]


def _stop_if_cut_off(manifest: Manifest, task: str, first: list[Record]) -> None:
    scorer = Scorer(manifest)
    lost = [record for record in first if scorer.read(record).status == CUT_OFF]
    if manifest["backend"] != store.SERVER:  # A small model that rambles is a finding, and costs no money.
        lost = [record for record in lost if not visible_text(record["text"])]
    if len(lost) > len(first) / 2:
        raise RunStopped(
            f"{task}: {len(lost)} of the first {len(first)} replies were cut off before any answer, at "
            f"{manifest['tasks'][task]['max_tokens']} tokens. Give a higher {option('max_tokens')} (a reasoning model "
            f"needs thousands) and another {option('out')}, or repeat the command to go on regardless."
        )
