"""A model behind an OpenAI-compatible server, asked concurrently."""

import json
import logging
import queue
import threading
import time
from collections.abc import Callable, Generator, Mapping, Sequence
from concurrent.futures import Future
from dataclasses import replace
from typing import Any
from urllib.parse import parse_qsl, unquote, urlsplit

import numpy as np
import openai
import tenacity

from asktwice.errors import option
from asktwice.respondents import bodies, credentials, faults
from asktwice.respondents.bodies import SPACE, Fault
from asktwice.respondents.exchange import (
    FILTERED,
    LENGTH,
    NEXT_QUESTION,
    NoEmbeddings,
    Reply,
    Request,
    RunStopped,
)
from asktwice.respondents.sampling import NEUTRAL, Sampling

log = logging.getLogger(__name__)

_FAILURES_IN_A_ROW = 8
_TOP_LOGPROBS = 20


class Server:
    """A model behind an OpenAI-compatible HTTP API. No request is sent until `ask`.

    With `completions` it is a base model, which gets plain text. `template_args` go to the server's chat template.
    Without `sampling` it is asked as in a run of format 1: truncation and penalties are left to the server, and a
    forced choice reads one token.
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
        sampling: Sampling | None = None,
    ) -> None:
        key, headers = credentials.key(), credentials.headers()
        address = urlsplit(base_url)
        query = dict(parse_qsl(address.query))
        self.name, self.extra, self.concurrency, self.retries = model, dict(extra), concurrency, retries
        self.timeout, self.template_args, self.completions = timeout, dict(template_args or {}), completions
        self.sampling = sampling
        self._secrets = [key, address.password or "", unquote(address.password or "")]
        self._secrets += [value for name, value in query.items() if name != "api-version"]
        self._secrets += [part for value in headers.values() for part in (value, value.split()[-1])]
        self._client = openai.OpenAI(
            base_url=address._replace(query="").geturl(),
            api_key=key or "none",
            default_query=query,
            default_headers=headers,
            # A redirect to another host is sent no key, but it would be sent the extra headers.
            http_client=openai.DefaultHttpxClient(follow_redirects=not headers),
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
        """Yield each request's position with its reply, as they arrive.

        Requests go one at a time until a reply has settled the sampling fields, so a wrong setting costs only one
        request. After that, a new request starts only when the caller has taken a reply, so at most `concurrency` are
        ever unsaved.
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
                alone = not (self._has_answered or taken) or self._unsettled(requests[taken])
                width = 1 if alone else self.concurrency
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

    def _sampling_for(self, request: Request) -> Sampling | None:
        return None if request.embed or request.temperature is None else self.sampling

    def _unsettled(self, request: Request) -> bool:
        sampling = self._sampling_for(request)
        return sampling is not None and not sampling.settled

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
            if sampling := self._sampling_for(request):
                sampling.start_again()
                named = sampling.named_in(fault.words)
                if named and sampling.settled and not self._has_answered and fault.status in (400, 422):
                    raise RunStopped(
                        f"The server now refuses {', '.join(sorted(named))} ({cause}), with which this run's replies "
                        f"were sampled. Resume on the server as it was, or give another {option('out')}."
                    ) from None
            known = {"has_answered": self._has_answered, "chat": not self.completions}
            if advice := faults.reason_to_stop(fault, cause, self.name, **known):
                raise RunStopped(advice) from None
            raise
        self._has_answered = True
        self._has_embedded |= request.embed
        if sampling := self._sampling_for(request):
            sampling.settled = True
        return reply

    def _completion(self, request: Request) -> Reply:
        if not (request.options and self.completions and self.sampling):
            return self._continuation(request)
        # Many tokenizers write a space and the digit after it apart, so the option is then the second token.
        reply = self._continuation(replace(request, options=(*request.options, SPACE)))
        if not reply.logprobs or SPACE not in reply.logprobs:
            return reply
        found = dict(reply.logprobs)
        space = found.pop(SPACE)
        if space < min(found.get(answer, -np.inf) for answer in request.options):
            return replace(reply, logprobs=found)
        second = self._continuation(request, SPACE)
        for answer, logprob in (second.logprobs or {}).items():
            found[answer] = float(np.logaddexp(found.get(answer, -np.inf), space + logprob))
        used: dict[str, Any] = {
            kind: (getattr(reply, kind) or 0) + (getattr(second, kind) or 0) or None
            for kind in ("prompt_tokens", "completion_tokens")
        }
        return replace(reply, logprobs=found, **used)

    def _continuation(self, request: Request, begun: str = "") -> Reply:
        """One response. `begun` is the start of a base model's reply."""
        cap_field, top = self._cap_field, self._top_logprobs
        sent = self._fields(request, cap_field, top)
        try:
            if self.completions:
                body = self._post(self._client.completions, sent, prompt=request.plain_text() + begun)
            else:
                body = self._post(self._client.chat.completions, sent, messages=request.messages())
        except Fault as fault:
            if not faults.is_cut_off(fault):
                self._adapt(fault, request, sent, top)
                return self._continuation(request, begun)
            reply = Reply(text="", finish=LENGTH, sent=sent)
        else:
            reply = replace(bodies.completion(body, request.options), sent=sent)
        if not request.options or reply.logprobs is not None:
            return reply
        if reply.refusal or (reply.finish or "").startswith(FILTERED):
            return replace(reply, text="", refusal=reply.refusal or reply.finish)
        if self._has_answered:
            raise Fault("no log-probabilities in the response", 200)
        raise RunStopped(
            f"The server sends no log-probabilities. Leave out {option('forced_choice')}"
            + (", or switch the model's thinking off." if reply.reasoning else ".")
        )

    def _adapt(self, fault: Fault, request: Request, sent: dict[str, Any], top: int) -> None:
        """Change what is sent from now on, so that the server may take it. Raises the fault if nothing would help."""
        sampling = self.sampling if self._unsettled(request) else None
        if sampling and sampling.named_in(fault.words) and fault.status in faults.REFUSES_A_FIELD:
            sampling.give_way(fault.words)
        elif "max_tokens" in sent and not self.completions and faults.refuses_max_tokens(fault):
            self._cap_field = "max_completion_tokens"
        elif request.options and (fewer := faults.fewer_logprobs(fault, top)):
            self._top_logprobs = fewer
        elif sampling and sampling.fields and faults.gives_no_reason(fault, sent):
            sampling.give_way(fault.words)
        else:
            raise fault

    def _fields(self, request: Request, cap_field: str, top: int) -> dict[str, Any]:
        """The fields of a request for text, other than the model and the prompt."""
        sent: dict[str, Any] = {cap_field: request.max_tokens}
        if request.temperature is not None:
            # Some servers scale log-probabilities by the temperature. The forced choice applies its own.
            sent["temperature"] = 1.0 if request.options else request.temperature
        if sampling := self._sampling_for(request):
            sent |= sampling.fields
        if request.options:
            sent |= {"logprobs": top} if self.completions else {"logprobs": True, "top_logprobs": top}
        elif self.completions:
            sent["stop"] = list(NEXT_QUESTION)
        if self.template_args:
            sent["chat_template_kwargs"] = self.template_args
        # The user's null leaves a field of sampling to the server.
        left = NEUTRAL if self.sampling else {}
        return sent | {
            name: value for name, value in self.extra.items() if value is not None or name not in left
        }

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
