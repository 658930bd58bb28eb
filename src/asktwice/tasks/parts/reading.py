"""What a reply says, in the form that every task gives it."""

import math
from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple

import pandas as pd

from asktwice.data.responses import PEOPLE
from asktwice.tasks.english.replies import CUT_OFF, EMPTY, READ, REFUSED, UNDECIDED

Trial = Mapping[str, Any]  # The fields of one trial. One that has a right answer has `answer` and `setting`.

UNREAD = (UNDECIDED, REFUSED, CUT_OFF, EMPTY)


class Said(NamedTuple):
    """A reply as it was given. `cut_off` says that it ended at the token cap."""

    text: str
    cut_off: bool = False
    person: bool = False


class Reading(NamedTuple):
    """What a reply says. `value` is an option, a concept or a rating, and None unless `status` is READ."""

    status: str
    value: Any = None
    accuracy: float = math.nan
    lenient: float = math.nan

    @property
    def response(self) -> str:
        """The value as text, or the reason that there is none."""
        if self.status != READ:
            return self.status
        return f"{self.value:g}" if isinstance(self.value, float) else self.value or ""

    def columns(self) -> dict[str, Any]:
        """The reading as columns of a table of replies."""
        return self._asdict() | {"response": self.response}


def with_readings(
    replies: pd.DataFrame, read: Callable[[Trial, Said], Reading], fields: Sequence[str]
) -> pd.DataFrame:
    """A table with each row's `Reading` added. Rows alike in `fields`, `agent` and `reply` are read only once."""
    cases = replies[[*fields, "agent", "reply"]]
    numbers = cases.groupby(list(cases), sort=False).ngroup()
    trials = [
        dict(zip(map(str, cases), case, strict=True)) for case in cases[~numbers.duplicated()].to_numpy()
    ]
    distinct = [read(one, Said(one["reply"], person=one["agent"] == PEOPLE)).columns() for one in trials]
    readings = pd.DataFrame(distinct).iloc[numbers].set_axis(replies.index)
    return replies.assign(**{name: readings[name] for name in distinct[0]})
