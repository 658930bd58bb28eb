"""A model behind an OpenAI-compatible server, asked concurrently."""

import json
import logging
import os
import queue
import threading
from collections.abc import Callable, Generator, Mapping, Sequence
from typing import Any
from urllib.parse import parse_qsl, urlsplit

import numpy as np
import openai
import tenacity

from asktwice.errors import option
from asktwice.respondents import faults
from asktwice.respondents.exchange import NoEmbeddings, Reply, Request, RunStopped

log = logging.getLogger(__name__)

_FAILURES_IN_A_ROW = 8
_TOP_LOGPROBS = 20


class Server:
    """A model behind an OpenAI-compatible HTTP API. No request is sent until `ask`."""

    def __init__(
        self,
        model: str,
        base_url: str,
        *,
        extra: Mapping[str, Any],
        concurrency: int,
        timeout: float,
        retries: int,
    ) -> None:
        key = os.environ.get("OPENAI_API_KEY", "").strip()
        if not (key.isascii() and key.isprintable()):
            raise RunStopped("OPENAI_API_KEY holds a character that no key has. Set it again.")
        address = urlsplit(base_url)
        query = dict(parse_qsl(address.query))
        self.name, self.extra, self.concurrency, self.retries = model, dict(extra), concurrency, retries
        self._secrets = [key, address.password or "", *query.values()]
        self._client = openai.OpenAI(
            base_url=address._replace(query="").geturl(),
            api_key=key or "none",
            default_query=query,
            timeout=openai.Timeout(timeout, connect=min(timeout, 10)),
            max_retries=0,
        )
        self._cap_field = "max_tokens"
        self._has_answered = False

    def rendered(self, request: Request) -> str:
        """A request as it is sent. The server's own chat template is out of sight."""
        return json.dumps(request.messages(), ensure_ascii=False)

    def ask(
        self, requests: Sequence[Request], wrote: Callable[[int], None] = lambda tokens: None
    ) -> Generator[tuple[int, Reply], None, None]:
        """Each request's position and its reply, as they arrive.

        The first request goes alone, so a mistake costs one. After that a new one starts only once an
        earlier reply has been taken, so no more than `concurrency` are ever unsaved.
        """
        arrived: queue.SimpleQueue[tuple[int, Reply | BaseException]] = queue.SimpleQueue()
        halt = threading.Event()

        def work(position: int) -> None:
            try:
                arrived.put((position, self._reply(requests[position], halt)))
            except BaseException as error:
                arrived.put((position, error))

        started = taken = failures = 0
        fatal: BaseException | None = None
        try:
            while taken < (started if fatal else len(requests)):
                width = self.concurrency if self._has_answered or taken else 1
                while not fatal and started < min(len(requests), taken + width):
                    # Daemon threads, unlike a pool's, do not hold up Ctrl-C until their requests time out.
                    threading.Thread(target=work, args=(started,), daemon=True).start()
                    started += 1
                position, outcome = arrived.get()
                taken += 1
                if isinstance(outcome, BaseException):
                    fatal = fatal or outcome
                else:
                    wrote(outcome.completion_tokens or 0)
                    yield position, outcome
                    failures = failures + 1 if outcome.error else 0
                    if failures == _FAILURES_IN_A_ROW and not fatal:
                        fatal = RunStopped(
                            f"{failures} requests in a row failed ({outcome.error}). "
                            "When the server is well again, the same command resumes the run."
                        )
                if fatal:
                    halt.set()  # Requests in flight are paid for, so their replies are still taken.
        finally:
            halt.set()
        if fatal:
            raise fatal

    def _reply(self, request: Request, halt: threading.Event) -> Reply:
        def pause(seconds: float) -> None:
            if seconds > 15:
                log.warning("The server is busy or failing. Trying again in %.0f seconds.", seconds)
            if halt.wait(seconds):
                raise RunStopped("The run was stopped.")

        retrying = tenacity.Retrying(
            retry=tenacity.retry_if_exception(lambda error: faults.may_pass(error, self._has_answered)),
            stop=tenacity.stop_after_attempt(self.retries + 1),
            wait=faults.patience,
            sleep=pause,
            reraise=True,
        )
        try:
            reply = retrying(self._embedding if request.embed else self._completion, request)
        except (openai.APIError, faults.Malformed) as error:
            cause = faults.describe(error, self._secrets)
            if request.embed and faults.unsupported(error):
                raise NoEmbeddings(
                    f"The server gives no embeddings for {self.name} ({cause}). Ask an embedding model."
                ) from None
            if advice := faults.reason_to_stop(error, cause, self.name, self._has_answered):
                raise RunStopped(advice) from None
            return Reply(error=cause)
        self._has_answered = True
        return reply

    def _completion(self, request: Request) -> Reply:
        cap_field = self._cap_field
        sent: dict[str, Any] = {cap_field: request.max_tokens}
        if request.temperature is not None:
            # Some servers scale log-probabilities by the temperature. The forced choice applies its own.
            sent["temperature"] = 1.0 if request.options else request.temperature
        if request.options:
            sent |= {"logprobs": True, "top_logprobs": _TOP_LOGPROBS}
        sent |= self.extra
        messages: Any = request.messages()
        try:
            raw = self._client.chat.completions.with_raw_response.create(
                model=self.name, messages=messages, extra_body=sent
            )
        except openai.APIStatusError as error:
            if cap_field != "max_tokens" or not faults.refuses_max_tokens(error):
                raise
            self._cap_field = "max_completion_tokens"
            return self._completion(request)
        with faults.well_formed(raw.text):
            body = json.loads(raw.text)
            choice, usage = body["choices"][0], body.get("usage") or {}
            message = choice["message"]
            if choice.get("finish_reason") in ("error", "abort"):
                raise ValueError
            return Reply(
                text=_text(message.get("content")),
                finish=choice.get("finish_reason"),
                prompt_tokens=usage.get("prompt_tokens"),
                completion_tokens=usage.get("completion_tokens"),
                logprobs=_option_logprobs(choice, request.options) if request.options else None,
                reasoning=message.get("reasoning_content") or message.get("reasoning") or None,
                refusal=_text(message.get("refusal")) or None,
                served_by=body.get("model"),
                sent=sent,
            )

    def _embedding(self, request: Request) -> Reply:
        sent = {"encoding_format": "float", **self.extra}
        raw = self._client.embeddings.with_raw_response.create(
            model=self.name, input=request.prompt, encoding_format="float", extra_body=sent
        )
        with faults.well_formed(raw.text):
            body = json.loads(raw.text)
            vector = [float(value) for value in body["data"][0]["embedding"]]
            if not vector:
                raise ValueError
            tokens = (body.get("usage") or {}).get("prompt_tokens")
            return Reply(vector=vector, prompt_tokens=tokens, served_by=body.get("model"), sent=sent)


def _text(content: Any) -> str:
    if isinstance(content, list):
        return "".join(part["text"] for part in content if part.get("type") == "text")
    return "" if content is None else str(content)


def _option_logprobs(choice: dict[str, Any], options: Sequence[str]) -> dict[str, float]:
    """Each option's log-probability, from the likeliest first tokens that begin it and no other option.

    It is empty where the first token cannot decide: no option is among them, or the likeliest begins two.
    """
    tokens = ((choice.get("logprobs") or {}).get("content") or [{}])[0].get("top_logprobs")
    if not tokens:
        raise RunStopped(f"The server sends no log-probabilities. Leave out {option('forced_choice')}.")
    found: dict[str, float] = {}
    for token in sorted(tokens, key=lambda token: -token["logprob"]):
        start = token["token"].strip().lower()
        begun = [option for option in options if start and option.lower().startswith(start)]
        if len(begun) > 1 and not found:
            break
        if len(begun) == 1:
            found[begun[0]] = float(np.logaddexp(found.get(begun[0], -np.inf), token["logprob"]))
    return found
