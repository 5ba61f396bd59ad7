"""The Tasks tab's pages. A row holds only what the first observation of its tasks would show.

Tasks that look alike share a row, whose link draws one of them. A row doesn't say how many there
are, since a pull request with no sibling is a faulty one.
"""

import random
from collections.abc import Iterator, Mapping
from functools import lru_cache
from math import ceil
from typing import Annotated, NamedTuple

from code_review_env.environments import spec_of
from code_review_env.environments.refusals import checked
from code_review_env.server.schemas import TaskQuery
from code_review_env.server.web.links import make_link
from code_review_env.server.web.pages import pages
from code_review_env.tasks import Entry, Library, Pack
from code_review_env.tasks.field_types import DIFFICULTIES, Folded
from code_review_env.tasks.origins import OriginOrKind

PAGE_SIZE = 20


class _Query(TaskQuery):
    origin: Annotated[OriginOrKind | None, Folded] = None
    q: str = ""
    page: int = 1


class Look(NamedTuple):
    """What the tasks of a row share."""

    program: str
    env: str
    difficulty: str
    split: str
    description: str


class Row(NamedTuple):
    look: Look
    link: str | None  # if its environment has a tab


class Found(NamedTuple):
    rows: list[Row]
    total: int
    number: int
    pages: int
    elsewhere: Mapping[str, str]  # if there are no rows: links to the same list in other packs


def find_tasks(library: Library, given: Mapping[str, str]) -> Found:
    query = checked(_Query, {name: value for name, value in given.items() if value})
    pack, words = library[query.pack], query.q[:200].split()
    looks = _looks_at(pack, query.difficulty)
    folded = [word.casefold() for word in words if word not in pack]
    named = [pack[word] for word in words if word in pack]
    entries = pack.select(query.env, query.difficulty, query.split, query.origin)
    rows: dict[Look, Entry] = {}
    # A task that is named is listed whatever its origin, or the list would tell its label.
    allowed = pack.select(query.env, query.difficulty, query.split) if named else []
    for entry in [e for e in named if e in allowed or e.retired] if named else entries:
        rows.setdefault(looks[entry.id], entry)
    found = sorted(look for look in rows if all(word in _text(look) for word in folded))
    last = max(1, ceil(len(found) / PAGE_SIZE))
    number = min(max(1, query.page), last)
    shown = found[(number - 1) * PAGE_SIZE : number * PAGE_SIZE]
    listed = [_row(look, rows[look], query, is_named=bool(named)) for look in shown]
    others = () if found else _packs_with(library, query)
    links = {name: make_link({"tab": "tasks", **given, "pack": name}) for name in others}
    return Found(listed, len(found), number, last, links)


def _packs_with(library: Library, query: _Query) -> Iterator[str]:
    """By filters and ids alone, since titles take seconds to read."""
    words = set(query.q[:200].split())
    for name in (name for name in library.names if name != query.pack):
        origin = None if words else query.origin
        entries = library[name].select(query.env, query.difficulty, query.split, origin)
        if any(not words or entry.id in words for entry in entries):
            yield name


def with_a_task_drawn(library: Library, arguments: Mapping[str, str]) -> dict[str, str]:
    """Turns a row's `like` into the id of one of its tasks."""
    if (like := (arguments := dict(arguments)).pop("like", None)) is not None:
        pack = library[arguments.get("pack", "")]
        looks = _looks_at(pack, arguments.get("difficulty", "all").lower())
        look = looks[pack[like].id]
        alike = [id_ for id_ in looks if looks[id_] == look and not pack[id_].retired]
        arguments["task_id"] = random.choice(alike or [like])
    return arguments


def _row(look: Look, entry: Entry, query: _Query, is_named: bool) -> Row:
    if not (page := pages().get(entry.env)):
        return Row(look, None)
    link = {
        "pack": query.pack,
        "task" if is_named or entry.program == entry.id else "like": entry.id,
    }
    if entry.difficulty == "all":
        is_whole = query.difficulty == "all"
        link |= {} if is_whole else {"difficulty": query.difficulty}
        look = look._replace(difficulty=page.label_of_all if is_whole else query.difficulty)
    return Row(look, make_link(link))


def _text(look: Look) -> str:
    return f"{look.program} {look.description}".casefold()


def _looks_at(pack: Pack, difficulty: str) -> dict[str, Look]:
    return _looks_of_parts(pack, difficulty) if difficulty in DIFFICULTIES else _looks(pack)


@lru_cache(maxsize=8 * len(DIFFICULTIES))
def _looks_of_parts(pack: Pack, difficulty: str) -> dict[str, Look]:
    """A task that spans the difficulties looks like the part of it that would be played."""
    looks = dict(_looks(pack))
    for entry in pack:
        page = pages().get(entry.env) if entry.difficulty == "all" else None
        if page and (description := page.describe_part(entry.task(), difficulty)):
            looks[entry.id] = looks[entry.id]._replace(description=description)
    return looks


@lru_cache(maxsize=8)
def _looks(pack: Pack) -> dict[str, Look]:
    return {
        e.id: Look(e.program, e.env, e.difficulty, e.split, spec_of(e.env).describe(e.task()))
        for e in pack
    }
