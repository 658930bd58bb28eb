"""Who gave each row: the respondent, whether a person or a model, and the group."""

import re

import pandas as pd

from asktwice.data.names import PARTICIPANTS, PSEUDONYM, fold, pseudonym
from asktwice.data.responses import MODEL, PEOPLE
from asktwice.data.spreadsheet.columns import MODEL_NAMES, PERSON_NAMES, Columns
from asktwice.data.spreadsheet.labels import labels
from asktwice.data.spreadsheet.sheet import header_key, quoted
from asktwice.data.spreadsheet.values import each, first_row, is_missing
from asktwice.errors import InputError, option
from asktwice.tasks.layouts.matrices import MATRIX_WORDS
from asktwice.tasks.layouts.own_trials import is_own, own_samples
from asktwice.tasks.registry import LAYOUTS

_FOR_PEOPLE = ("people", "person", "human", "humans", "participant", "participants", "subject")
_FOR_MODELS = ("model", "models", "llm", "llms", "lm", "ai", "machine", "languagemodel")
_AGENTS = dict.fromkeys(_FOR_PEOPLE, PEOPLE) | dict.fromkeys(_FOR_MODELS, MODEL)
_PROLIFIC_ID = re.compile(r"[0-9a-f]{24}")


def identify(source: Columns, default: str | None) -> pd.DataFrame:
    """The columns `respondent`, `agent` and `group` for every row. People's ids become pseudonyms.

    The agent comes from an `agent` column, else from the name of the respondents' column, else from
    `default`, else it is a model.
    """
    stated = _stated_agents(source)
    names, agents, named = _names_and_agents(source, stated)
    agents = agents if stated is None else stated
    if (unknown := agents == "").any():
        agents = agents.mask(unknown, default or each(names, _usual_agent))
        if not default:
            taken = " or ".join(sorted({"people" if one == PEOPLE else "models" for one in agents[unknown]}))
            source.note(
                f"it does not say whether people or models answered, so they were taken as {taken}. "
                f"To say, add a column `agent` (people or model), or pass {option('agent')}."
            )
    if unknown.any() or (agents == default).all():
        source.followed.add("agent")
    people = agents == PEOPLE
    names = labels(source, names, "respondent", private=bool(people.any()))
    if stated is not None and (row := first_row(agents != agents.groupby(names).transform("first"))):
        raise source.sheet.error(
            row, f"{quoted(names[row])} is both a person and a model. Correct the agent."
        )
    groups = names.copy()
    if people.any():
        pooled = named or not source.is_matrix or _agent_word(names.iloc[0]) == PEOPLE
        groups[people] = _groups(source, people, PARTICIPANTS if pooled else names.iloc[0])
        if is_own(source):  # Its people have their pseudonyms and their groups already.
            groups[people] = groups[people] if source.is_mapped("group") else own_samples(source)[people]
            people &= ~each(names, lambda name: bool(PSEUDONYM.fullmatch(name)), bool)
        names = names.mask(people, each(names[people], pseudonym))
    return pd.DataFrame({"respondent": names, "agent": agents, "group": groups}, dtype=object)


def _agent_word(cell: str) -> str:
    return _AGENTS.get(header_key(cell), "")


def _usual_agent(name: str) -> str:
    return PEOPLE if _agent_word(name) == PEOPLE or _PROLIFIC_ID.fullmatch(fold(name)) else MODEL


def _stated_agents(source: Columns) -> pd.Series | None:
    column = source.take("agent")
    if column is None:
        return None
    agents = each(column, _agent_word)
    if row := first_row(agents == ""):
        raise source.sheet.error(
            row,
            f"the agent is {quoted(column[row])}, but it must be people (or human) or model (or LLM). "
            f"If that column holds names, pass {source.advice({'respondent': str(column.name)})}.",
        )
    return agents


def _names_and_agents(source: Columns, stated: pd.Series | None) -> tuple[pd.Series, pd.Series, bool]:
    """Each row's name, its agent as far as the header tells (else ""), and whether a column gave the name."""
    index = source.sheet.table.index
    persons = source.take("participant")
    ids = source.take("respondent") if persons is None else persons
    models = None if source.is_mapped("respondent") else source.take("model")
    if ids is None and models is None:
        name = source.sheet.name if source.sheet.one_of_several else source.stem
        name = _without_contents(name)
        source.note(f"no column names the respondent, so all of it is taken as from {quoted(name)}.")
        return pd.Series(name, index, object), pd.Series("", index, object), False
    if ids is None:
        assert models is not None
        return models, each(models, lambda name: _agent_word(name) or MODEL), True
    heading = header_key(str(ids.name))
    of_people = persons is not None or heading in map(header_key, PERSON_NAMES)
    if persons is None and not source.is_mapped("respondent"):
        _note_a_finer_id(source, ids)
    if models is None:
        agent = PEOPLE if of_people else MODEL if heading in map(header_key, MODEL_NAMES) else ""
        return ids, pd.Series(agent, index, object), True

    if stated is not None:
        by_model = stated == MODEL
    else:
        by_model = ~each(models, lambda name: is_missing(name) or _agent_word(name) == PEOPLE, bool)
        both = by_model & ~each(ids, is_missing, bool) & (each(ids, fold) != each(models, fold))
        if of_people and (row := first_row(both)):
            raise source.sheet.error(
                row,
                f"it names both a {ids.name} and a {models.name}. Say who answered, with "
                f"{source.advice({'respondent': str(ids.name)})} or {source.advice({'respondent': str(models.name)})}, "
                "or add a column `agent`.",
            )
    names = ids.mask(by_model & ~each(models, is_missing, bool), models)
    return names, each(by_model, lambda model: MODEL if model else PEOPLE), True


def _note_a_finer_id(source: Columns, ids: pd.Series) -> None:
    """Add a note if another id column has more distinct values. `subject` may mean the grammatical subject."""
    for name in PERSON_NAMES:
        if (other := source.sheet.column(name)) is not None and other.nunique() > ids.nunique():
            source.note(
                f"{quoted(str(ids.name))} was taken to say who answered, though {quoted(str(other.name))} has more "
                f"different ids. For that one, pass {source.advice({'participant': str(other.name)})}."
            )


def _without_contents(name: str) -> str:
    """A file's name without the words at either end that say what it holds, as in gpt4_ratings."""
    words = "|".join([MATRIX_WORDS, *(layout.file_words for layout in LAYOUTS if layout.file_words)])
    return re.sub(rf"(?i)^(({words})[ _.-]+)+|([ _.-]+({words}))+$", "", name).strip() or name


def _groups(source: Columns, people: pd.Series, usual: str) -> pd.Series | str:
    column = source.take("group")
    if column is not None:
        return each(labels(source, column[people], "group"), lambda name: f"{PARTICIPANTS} ({name})")
    column = source.sheet.column("group")
    if column is not None and column[people].nunique() > 1 and not is_own(source):
        source.note(
            f"its people were pooled. To keep their groups apart, pass {option('columns', {'group': 'group'})}."
        )
    return usual


def checked_agent(agent: str | None) -> str | None:
    """The `agent` option as PEOPLE or MODEL."""
    if agent is not None and not _agent_word(agent):
        raise InputError(f"{option('agent')} is {agent!r}, but it must be people or model.")
    return agent and _agent_word(agent)
