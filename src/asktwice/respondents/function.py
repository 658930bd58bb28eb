"""A Python function as a respondent."""

import math
from collections.abc import Callable, Generator, Sequence
from numbers import Real
from typing import Any

import numpy as np

from asktwice.respondents.exchange import STOP, NoEmbeddings, Reply, Request, RunStopped


class Function:
    """A function from a prompt to a reply, called once for each request and in order.

    Asked for a vector, it returns a sequence of numbers in place of text. An exception that it raises stops the
    run, and the replies so far are kept.
    """

    def __init__(self, function: Callable[[str], Any], name: str) -> None:
        self.function, self.name = function, name

    def ask(
        self, requests: Sequence[Request], wrote: Callable[[int], None] = lambda tokens: None
    ) -> Generator[tuple[int, Reply], None, None]:
        """Each request's position and its reply. A function has no tokens to count."""
        for position, request in enumerate(requests):
            returned = self.function(request.prompt)
            yield position, self._vector(returned) if request.embed else self._text(returned)

    def rendered(self, request: Request) -> str:
        """A request as the function gets it."""
        return request.prompt

    def _text(self, returned: Any) -> Reply:
        if not isinstance(returned, str):
            raise RunStopped(
                f"{self.name} returned {type(returned).__name__}, but a reply is text. Return a str, and the "
                "same call resumes the run."
            )
        return Reply(text=returned, finish=STOP)

    def _vector(self, returned: Any) -> Reply:
        numbers = list(returned) if isinstance(returned, list | tuple | np.ndarray) else []
        if not (numbers and all(isinstance(one, Real) and math.isfinite(one) for one in numbers)):
            raise NoEmbeddings(f"{self.name} gives no vectors. For those, return one row of finite numbers.")
        return Reply(vector=[float(one) for one in numbers])
