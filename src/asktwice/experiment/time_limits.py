"""The time limit of a sitting as a condition of its trials."""

from collections.abc import Sequence
from dataclasses import replace

from asktwice.data.conditions import under_conditions
from asktwice.data.names import PARTICIPANTS
from asktwice.data.responses import Responses
from asktwice.experiment.layout import TIME_LIMIT

SITTINGS_KEPT = "sittings kept"  # In the provenance of exports, and of nothing else.


def level(seconds: float | None) -> str:
    """A time limit as a level of the condition, such as "5 s" or "none"."""
    return f"{seconds:g} s" if seconds else "none"


def with_untimed_level(parts: Sequence[Responses]) -> list[Responses]:
    """If some exports are timed, give the untimed exports among these inputs the level "none" of that condition."""
    if not any(_is_exported(part) and TIME_LIMIT in part.conditions for part in parts):
        return list(parts)
    return [
        replace(
            part,
            trials=under_conditions(part.trials.assign(**{TIME_LIMIT: level(None)}), [TIME_LIMIT]),
            conditions=(TIME_LIMIT,),
        )
        if _is_exported(part) and not part.conditions
        else part
        for part in parts
    ]


def _is_exported(part: Responses) -> bool:
    """Whether it has trials, and all are from exports."""
    facts = part.provenance.get("property", ())
    own = part.trials["group"].map(lambda group: group.startswith(PARTICIPANTS))
    return bool(len(own) and own.all()) and any(fact.endswith(SITTINGS_KEPT) for fact in facts)
