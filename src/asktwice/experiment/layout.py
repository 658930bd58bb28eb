"""The export format, which the browser writes and the reader checks. docs/experiments.md describes it."""

from collections.abc import Iterable

from asktwice.data.options import OPTIONS
from asktwice.tasks.registry import BROWSERS
from asktwice.tasks.task import Browser

# A reader of version 1 would misread a time-out, or other options than yes and no, so a study with either writes
# version 2, which that reader refuses. Every other study writes version 1.
FORMATS = (1, 2)
TIME_LIMIT, LATE = "time_limit", "timed_out"
SINCE_2 = [TIME_LIMIT, OPTIONS, LATE]
CONSENT, TRIAL, CHECK = "consent", "trial", "check"
SITTING_COLUMNS = ["study", "task", "participant", "sitting", "list", "setting", TIME_LIMIT, "trials"]
_STIMULUS_COLUMNS = ["item", "prompt", "answer", OPTIONS, "anchor", "concept1", "concept2", "feature"]


def columns(browsers: Iterable[Browser], version: int) -> list[str]:
    """The columns that every export of this version has, with any that these tasks add before `details`."""
    stimulus = dict.fromkeys([*_STIMULUS_COLUMNS, *(column for one in browsers for column in one.columns)])
    names = ["asktwice_format", *SITTING_COLUMNS, "trial", "kind", *stimulus, "details", LATE, "reply", "rt"]
    return [name for name in names if version > 1 or name not in SINCE_2]


COLUMNS = columns(BROWSERS.values(), FORMATS[-1])  # All that an export can have.
