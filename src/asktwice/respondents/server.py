"""A model behind an OpenAI-compatible server, asked concurrently."""

import json
import logging
import os
import queue
import threading
import time
from collections.abc import Callable, Generator, Mapping, Sequence
from concurrent.futures import Future
from dataclasses import replace
from typing import Any
from urllib.parse import parse_qsl, unquote, urlsplit

import openai
import tenacity

from asktwice.errors import option
from asktwice.respondents import bodies, faults
from asktwice.respondents.bodies import Fault
from asktwice.respondents.exchange import FILTERED, NEXT_QUESTION, NoEmbeddings, Reply, Request, RunStopped

log = logging.getLogger(__name__)

_FAILURES_IN_A_ROW = 8
_TOP_LOGPROBS = 20


class Server:
    """A model behind an OpenAI-compatible HTTP API. No request is sent until `ask`.

    With `completions` it is a base model, which gets plain text. `template_args` go to the server's chat template.
    """

    def __init__(
        self,
        model: str,
        base_url: str,
        *,
        extra: Mapping[str, Any],
        concurrency: int,
        timeout: float,
        retries: int,
        template_args: Mapping[str, Any] | None = None,
        completions: bool = False,
    ) -> None:
        key = os.environ.get("OPENAI_API_KEY", "").strip()
        if not (key.isascii() and key.isprintable()):
            raise RunStopped("OPENAI_API_KEY holds a character that no key has. Set it again.")
        address = urlsplit(base_url)
        query = dict(parse_qsl(address.query))
        self.name, self.extra, self.concurrency, self.retries = model, dict(extra), concurrency, retries
        self.timeout, self.template_args, self.completions = timeout, dict(template_args or {}), completions
        self._secrets = [key, address.password or "", unquote(address.password or "")]
        self._secrets += [value for name, value in query.items() if name != "api-version"]
        self._client = openai.OpenAI(
            base_url=address._replace(query="").geturl(),
            api_key=key or "none",
            default_query=query,
            timeout=openai.Timeout(timeout, connect=min(timeout, 10)),
            max_retries=0,
        )
        self._cap_field, self._top_logprobs = "max_tokens", _TOP_LOGPROBS  # Until the server asks for others.
        self._has_answered = self._has_embedded = False

    def rendered(self, request: Request) -> str:
        """A request as it is sent. The server's own chat template is out of sight."""
        return (
            request.plain_text() if self.completions else json.dumps(request.messages(), ensure_ascii=False)
        )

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
                if isinstance(outcome, Fault):
                    cause = outcome.shown(self._secrets)
                    yield position, Reply(error=cause)
                    failures += not faults.is_flagged(outcome)
                    if failures == _FAILURES_IN_A_ROW and not fatal:
                        fatal = RunStopped(
                            f"{failures} requests in a row failed ({cause}). "
                            "When the server is well again, the same command resumes."
                        )
                elif isinstance(outcome, BaseException):
                    fatal = fatal or outcome
                else:
                    wrote(outcome.completion_tokens or 0)
                    yield position, outcome
                    failures = 0
                if fatal:
                    halt.set()  # Requests in flight are paid for, so their replies are still taken.
        finally:
            halt.set()
        if fatal:
            raise fatal

    def _reply(self, request: Request, halt: threading.Event) -> Reply:
        """Try until there is a reply. Raises Fault if this request has failed, and RunStopped if all would."""

        def announce(state: tenacity.RetryCallState) -> None:
            fault = state.outcome.exception() if state.outcome else None
            if state.upcoming_sleep > 15 and isinstance(fault, Fault):
                log.warning(
                    "Trying again in %.0f seconds (%s).", state.upcoming_sleep, fault.shown(self._secrets)
                )

        def pause(seconds: float) -> None:
            if halt.wait(seconds):
                raise RunStopped("The run was stopped.")

        retrying = tenacity.Retrying(
            retry=tenacity.retry_if_exception(lambda error: faults.may_pass(error, self._has_answered)),
            stop=tenacity.stop_after_attempt(self.retries + 1),
            wait=faults.patience,
            before_sleep=announce,
            sleep=pause,
            reraise=True,
        )
        try:
            reply = retrying(self._embedding if request.embed else self._completion, request)
        except Fault as fault:
            cause = fault.shown(self._secrets)
            if request.embed and not self._has_embedded and faults.gives_no_vectors(fault):
                raise NoEmbeddings(
                    f"The server gives no embeddings for {self.name} ({cause}). Ask an embedding model."
                ) from None
            known = {"has_answered": self._has_answered, "chat": not self.completions}
            if advice := faults.reason_to_stop(fault, cause, self.name, **known):
                raise RunStopped(advice) from None
            raise
        self._has_answered = True
        self._has_embedded |= request.embed
        return reply

    def _completion(self, request: Request) -> Reply:
        cap_field, top = self._cap_field, self._top_logprobs
        sent = self._fields(request, cap_field, top)
        try:
            if self.completions:
                body = self._post(self._client.completions, sent, prompt=request.plain_text())
            else:
                body = self._post(self._client.chat.completions, sent, messages=request.messages())
        except Fault as fault:
            if cap_field == "max_tokens" and not self.completions and faults.refuses_max_tokens(fault):
                self._cap_field = "max_completion_tokens"
            elif request.options and (fewer := faults.fewer_logprobs(fault, top)):
                self._top_logprobs = fewer
            else:
                raise
            return self._completion(request)
        reply = replace(bodies.completion(body, request.options), sent=sent)
        if not request.options or reply.logprobs is not None:
            return reply
        if reply.refusal or reply.finish == FILTERED:
            return replace(reply, text="")
        if self._has_answered:
            raise Fault("no log-probabilities in the response", 200)
        raise RunStopped(
            f"The server sends no log-probabilities. Leave out {option('forced_choice')}"
            + (", or switch the model's thinking off." if reply.reasoning else ".")
        )

    def _fields(self, request: Request, cap_field: str, top: int) -> dict[str, Any]:
        """The fields of a request for text, other than the model and the prompt."""
        sent: dict[str, Any] = {cap_field: request.max_tokens}
        if request.temperature is not None:
            # Some servers scale log-probabilities by the temperature. The forced choice applies its own.
            sent["temperature"] = 1.0 if request.options else request.temperature
        if request.options:
            sent |= {"logprobs": top} if self.completions else {"logprobs": True, "top_logprobs": top}
        elif self.completions:
            sent["stop"] = list(NEXT_QUESTION)
        if self.template_args:
            sent["chat_template_kwargs"] = self.template_args
        return sent | self.extra

    def _embedding(self, request: Request) -> Reply:
        sent = {"encoding_format": "float", **self.extra}
        body = self._post(self._client.embeddings, sent, input=request.prompt, encoding_format="float")
        return replace(bodies.embedding(body), sent=sent)

    def _post(self, endpoint: Any, sent: dict[str, Any], **asked: Any) -> str:
        """The body of one try's response.

        The client's own time-out starts anew with every byte, so a server that trickles would never meet it.
        The try therefore has a thread of its own, which is waited for no longer than the time-out.
        """
        opened = endpoint.with_streaming_response.create(model=self.name, extra_body=sent, **asked)
        deadline, late = time.monotonic() + self.timeout, Fault(f"no whole reply in {self.timeout:g} seconds")
        body: Future[str] = Future()

        def fetch() -> None:
            try:
                with opened as response:
                    parts = []
                    for part in response.iter_text():
                        if time.monotonic() > deadline:
                            raise late  # Hanging up lets the server stop work on it.
                        parts.append(part)
                body.set_result("".join(parts))
            except Exception as error:
                body.set_exception(_as_fault(error))

        threading.Thread(target=fetch, daemon=True).start()
        try:
            return body.result(self.timeout)
        except TimeoutError:
            raise late from None


def _as_fault(error: Exception) -> Fault:
    if isinstance(error, Fault):
        return error
    if isinstance(error, openai.APIStatusError):
        response = error.response
        return Fault.of(response.status_code, response.text, response.headers.get("retry-after", ""))
    cause = error.__cause__ or error
    return Fault(str(cause) or str(error), reached=type(cause).__name__ != "ConnectError")
