"""Ask those questions of a task that have no reply yet, and store each reply as it arrives."""

from collections import Counter, defaultdict
from collections.abc import Callable
from contextlib import closing

from asktwice.errors import option
from asktwice.respondents.exchange import STOP, Reply, Request, RunStopped
from asktwice.runs import forced, store
from asktwice.runs.plan import Question
from asktwice.runs.progress import Progress
from asktwice.runs.replies import Scorer
from asktwice.runs.respondent import Respondent
from asktwice.runs.store import Manifest, Record
from asktwice.runs.thinking_switch import how_to_switch_off, switched_off
from asktwice.runs.thoughts import how_many_think, untangled, whole_text
from asktwice.tasks.english.replies import CUT_OFF, visible_text

FIRST_REPLIES = 12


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
    """Ask `pending`, adding each record to `records`. `prompts` has the task's prompts by id, to rebuild chats."""
    task = pending[0].task
    replied = store.answered(records, task.name)
    chats: defaultdict[int | None, list[tuple[str, str]]] = defaultdict(list)

    def remember(key: str, record: Record) -> None:
        replied[key] = record
        if "chat" in record:
            chats[record["chat"]].append((prompts[key], visible_text(whole_text(record))))

    for key, record in list(replied.items()):
        remember(key, record)
    waves = _waves(pending)
    if manifest["backend"] == store.SERVER and len(replied) < FIRST_REPLIES:
        first = FIRST_REPLIES - len(replied)  # These go ahead of the rest, so an early stop wastes nothing.
        waves[:1] = filter(None, [waves[0][:first], waves[0][first:]])
    watched = _watched_for_thinking(manifest, records, len(replied))
    if watched:
        waves[:1] = filter(None, [waves[0][:1], waves[0][1:]])
    done, total = len(replied), len(replied) + len(pending)
    with Progress(task.name, done, total) as bar:
        for wave in waves:
            requests = [question.request(manifest, chats[question.prompt.chat]) for question in wave]
            with closing(respondent.ask(requests, bar.wrote)) as arriving:
                for position, reply in arriving:
                    question = wave[position]
                    if reply.vector and replied:
                        _stop_if_ragged(question, reply.vector, next(iter(replied.values())))
                    record = records[question.id] = _record(question, requests[position], reply)
                    append(record)
                    bar.update()
                    if reply.error is None:
                        remember(question.id, record)
                        if len(replied) == FIRST_REPLIES < total and not task.asking.embeds:
                            _stop_if_cut_off(manifest, task.name, list(untangled(replied).values()))
                            _stop_if_improbable(manifest, task.name, list(replied.values()))
            if watched:  # Between waves, no reply is in flight to be lost.
                _stop_if_thinking(manifest, task.name, list(replied.values()))
                watched = len(replied) < FIRST_REPLIES


def _waves(pending: list[Question]) -> list[list[Question]]:
    """Split questions into groups that can be asked at once: the next turn of every chat, then the turn after."""
    waves: defaultdict[int, list[Question]] = defaultdict(list)
    turns: Counter[int | None] = Counter()
    for question in pending:
        chat = question.prompt.chat
        waves[turns[chat]].append(question)
        if chat is not None:
            turns[chat] += 1
    return list(waves.values())


def _record(question: Question, request: Request, reply: Reply) -> Record:
    trial, text, chat, stand_in, _ = question.prompt
    record: Record = {
        "task": question.task.name,
        "trial": trial,
        "chat": chat,
        "prompt": None if stand_in else text,
    }
    record |= vars(reply)
    if reply.logprobs is not None:
        choice = forced.chosen(reply.logprobs, request)
        record |= {"text": choice, "finish": STOP, "option_probability": forced.held(reply.logprobs)}
    return {key: value for key, value in record.items() if value is not None}


def _stop_if_ragged(question: Question, vector: list[float], first: Record) -> None:
    if len(vector) != len(first["vector"]):
        raise RunStopped(
            f"The vector of {question.prompt.text!r} has {len(vector):,} numbers, and that of {first['prompt']!r} had "
            f"{len(first['vector']):,}, so they cannot be compared. It was not stored. Resume once the same model "
            f"answers every request, or give another {option('out')}."
        )


def _watched_for_thinking(manifest: Manifest, records: dict[str, Record], replies: int) -> bool:
    """Whether to stop the run if its next replies contain thinking although that was switched off.

    Only a task's first replies from a server are checked. A user who resumes after such a stop has accepted the
    thinking, so a run that already holds some is not checked again.
    """
    early = manifest["backend"] == store.SERVER and replies < FIRST_REPLIES
    return early and switched_off(manifest) and not how_many_think(store.answered(records).values())


def _stop_if_thinking(manifest: Manifest, task: str, first: list[Record]) -> None:
    if count := how_many_think(first):
        which = "the first reply" if len(first) == 1 else f"{count} of the first {len(first)} replies"
        raise RunStopped(
            f"{task}: thinking was to be off, but the model thought in {which}. To switch it off, "
            f"{how_to_switch_off(manifest, first)}. That needs another {option('out')}. Or repeat the command to go "
            "on regardless."
        )


def _stop_if_improbable(manifest: Manifest, task: str, first: list[Record]) -> None:
    share = forced.held_on_average(first)
    if share is not None and share < forced.ALMOST_NONE:
        raise RunStopped(
            f"{task}: in the first {len(first)} requests the options held {forced.in_words(share)}. "
            f"{forced.advice(how_to_switch_off(manifest, first))} Each needs another {option('out')}. Or repeat the "
            "command to go on regardless."
        )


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
