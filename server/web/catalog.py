"""The Tasks tab's pages. A row holds only what the task's first observation would show."""

from functools import lru_cache
from math import ceil
from typing import NamedTuple

from code_review_env.environments import spec_of
from code_review_env.server.schemas import TaskQuery
from code_review_env.server.web.links import make_link
from code_review_env.server.web.pages import pages
from code_review_env.tasks import Entry, Library, Pack

PAGE_SIZE = 20


class Row(NamedTuple):
    id: str
    env: str
    difficulty: str
    split: str
    description: str
    link: str | None  # if its environment has a tab


class Found(NamedTuple):
    rows: list[Row]
    number: int
    pages: int
    total: int


def find_tasks(library: Library, query: TaskQuery, search: str, number: int) -> Found:
    pack = library[query.pack]
    entries = pack.select(query.env, query.difficulty, query.split)
    for word in set(search[:200].casefold().split()):
        texts = _searchable(pack)
        entries = [entry for entry in entries if word in texts[entry.id]]
    last = max(1, ceil(len(entries) / PAGE_SIZE))
    number = min(max(1, number), last)
    rows = [_row(pack, e) for e in entries[(number - 1) * PAGE_SIZE : number * PAGE_SIZE]]
    return Found(rows, number, last, len(entries))


def _row(pack: Pack, entry: Entry) -> Row:
    page = pages().get(entry.env)
    link = make_link({"pack": pack.name, "task_id": entry.id}) if page else None
    difficulty = page.label_of_all if page and entry.difficulty == "all" else entry.difficulty
    return Row(entry.id, entry.env, difficulty, entry.split, _description(entry), link)


@lru_cache(maxsize=8)
def _searchable(pack: Pack) -> dict[str, str]:
    return {entry.id: f"{entry.id} {_description(entry)}".casefold() for entry in pack}


def _description(entry: Entry) -> str:
    return spec_of(entry.env).describe(entry.task())
