"""The options that say which model is asked and how it is reached, for a run and for a judge alike."""

import json
import re
from collections.abc import Callable, Generator, Mapping, Sequence
from datetime import date
from typing import Annotated, Any, ClassVar, Literal, Protocol, Self
from urllib.parse import urlsplit

import pandas as pd
from pydantic import Field, model_validator

from asktwice.data.arguments import Arguments, Count
from asktwice.defaults import CONCURRENCY, DTYPES, RETRIES, TIMEOUT
from asktwice.errors import InputError, option
from asktwice.respondents.exchange import Reply, Request
from asktwice.respondents.function import Function
from asktwice.respondents.local import LocalModel
from asktwice.respondents.sampling import Sampling
from asktwice.runs.store import FUNCTION, LOCAL, SERVER

Text = Annotated[str, Field(pattern=r"\S")]
Natural = Annotated[int, Field(ge=0, description="a whole number, 0 or more")]
Positive = Annotated[int, Field(gt=0, description="a whole number above 0")]
_Temperature = Annotated[int | float, Field(ge=0, allow_inf_nan=False)]

_OWN_FIELDS = (
    "model", "messages", "prompt", "input", "temperature", "max_tokens", "max_completion_tokens", "stream", "n",
)  # fmt: skip
_RESPONDENTS = {LOCAL: "a local model", SERVER: "a server", FUNCTION: "a function"}


class Respondent(Protocol):
    """A local model, a server or a function."""

    def ask(
        self, requests: Sequence[Request], wrote: Callable[[int], None]
    ) -> Generator[tuple[int, Reply], None, None]:
        """Yield each request's position with its reply. `wrote` is called with the number of new tokens."""

    def rendered(self, request: Request) -> str:
        """The request as the model will receive it, as far as we can know that."""


class RespondentOptions(Arguments):
    """The arguments of `asking.run` that say which model to ask and how, whatever the task."""

    # Options that only some backends support: each option's default, and the backends that accept another value.
    only_for: ClassVar[dict[str, tuple[object, tuple[str, ...]]]] = {
        "base_url": (None, (SERVER,)),
        "extra": (None, (SERVER,)),
        "completions": (False, (SERVER,)),
        "revision": (None, (LOCAL,)),
        "dtype": (DTYPES[0], (LOCAL,)),
        "temperature": ("default", (LOCAL, SERVER)),
        "max_tokens": (None, (LOCAL, SERVER)),
        "template_args": (None, (LOCAL, SERVER)),
    }

    model: Callable[[str], Any] | Text = Field(
        description="a name, a folder, a server's model id or a function"
    )
    name: Text | None = Field(default=None, description="some text")
    base_url: str | None = Field(
        default=None, pattern=r"^https?://[^/\s]+\S*$", description="like http://HOST/v1"
    )
    revision: str | None = None
    dtype: str = Field(
        default=DTYPES[0], pattern=f"^({'|'.join(DTYPES)})$", description="one of " + ", ".join(DTYPES)
    )
    temperature: _Temperature | Literal["default"] | None = Field(
        default="default", description="a number, 0 or more, or none"
    )
    max_tokens: Count = None
    extra: Mapping[str, Any] | None = Field(default=None, description="a JSON object")
    template_args: Mapping[str, Any] | None = Field(default=None, description="a JSON object")
    completions: bool = False
    batch_size: Count = None
    concurrency: Positive = CONCURRENCY
    timeout: float = Field(
        default=TIMEOUT, gt=0, allow_inf_nan=False, description="a number of seconds above 0"
    )
    retries: Natural = RETRIES

    @property
    def backend(self) -> str:
        """The kind of respondent."""
        return FUNCTION if callable(self.model) else SERVER if self.base_url else LOCAL

    @property
    def model_name(self) -> str:
        """What is recorded as the model. A function is known by `name`, or else by its own."""
        if isinstance(self.model, str):
            return self.model
        return self.name or getattr(self.model, "__name__", type(self.model).__name__).strip("<>")

    @property
    def public_address(self) -> str | None:
        """The server's address without the parts that can hold a secret: a user, a password and a query."""
        if not self.base_url:
            return None
        try:
            parts = urlsplit(self.base_url)
            parts.port  # noqa: B018 (reading it checks it)
        except ValueError:
            raise InputError(f"{option('base_url')} must be like http://HOST:PORT/v1.") from None
        return f"{parts.scheme}://{parts.netloc.rpartition('@')[2]}{parts.path.rstrip('/')}"

    def respondent(
        self, revision: str | None, today: date, *, dtype: str | None = None, sampling: Sampling | None = None
    ) -> Respondent:
        """Build the respondent that these options describe.

        `revision` and `dtype` are those of a run that is being resumed, and apply to a local model. A revision in the
        options takes precedence.
        """
        if callable(self.model):
            return Function(self.model, self.model_name)
        if self.base_url is None:
            return LocalModel(
                self.model,
                revision=self.revision or revision,
                dtype=dtype or self.dtype,
                batch_size=self.batch_size,
                template_args=self.template_args,
                today=today,
            )
        from asktwice.respondents.server import Server  # The openai package is slow to import.

        return Server(
            self.model,
            self.base_url,
            extra=self.extra or {},
            concurrency=self.concurrency,
            timeout=self.timeout,
            retries=self.retries,
            template_args=self.template_args,
            completions=self.completions,
            sampling=sampling,
        )

    @model_validator(mode="after")
    def _suit_the_respondent(self) -> Self:
        if self.backend == LOCAL and (self.extra or self.temperature is None):
            raise InputError(
                f"{option('extra')} and {option('temperature', None)} are for a server. Give {option('base_url')} too."
            )
        for name, (nothing, backends) in self.only_for.items():
            value = getattr(self, name)
            given = isinstance(value, pd.DataFrame) or value not in (nothing, {}, "")
            if given and self.backend not in backends:
                raise InputError(
                    f"{option(name)} is for {' or '.join(_RESPONDENTS[one] for one in backends)}. Leave it out "
                    f"with {_RESPONDENTS[self.backend]}."
                )
        self._check_extra()
        self._check_template_args()
        return self

    def _check_extra(self) -> None:
        _check_json("extra", self.extra, '"reasoning_effort": "low"')
        if own := [field for field in self.extra or {} if field in _OWN_FIELDS]:
            raise InputError(
                f"{option('extra')} cannot set {own[0]!r}, which asktwice controls. Use {option('temperature')} or "
                f"{option('max_tokens')} for those settings."
            )

    def _check_template_args(self) -> None:
        if not self.template_args:
            return
        _check_json("template_args", self.template_args, '"enable_thinking": false')
        if self.completions:
            raise InputError(
                f"{option('completions')} uses no chat template. Leave out {option('template_args')}."
            )
        if "chat_template_kwargs" in (self.extra or {}):
            raise InputError(
                f"{option('template_args')} is sent as chat_template_kwargs. Take that out of {option('extra')}."
            )
        for name, value in self.template_args.items():
            if isinstance(value, str) and value.lower() == "false":
                raise InputError(
                    f"{option('template_args')} gives {name} the text {value!r}, which a template takes as true. "
                    "Leave out the quotation marks."
                )


def _check_json(name: str, fields: Mapping[str, Any] | None, example: str) -> None:
    try:
        json.dumps(dict(fields or {}), allow_nan=False)
    except (TypeError, ValueError):
        raise InputError(f"{option(name)} must be a JSON object, such as {{{example}}}.") from None


def without_port(address: str) -> str:
    """A server's address without its port, which often changes when the server restarts."""
    return re.sub(r":\d+(?=/|$)", "", address, count=1)


def short_name(model: str) -> str:
    """The last part of a model's name or path."""
    return re.split(r"[/\\]", model.rstrip("/\\"))[-1] or model
