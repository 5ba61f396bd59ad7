"""A pack in memory: an index of tasks, each kept as JSON until it is played."""

import hashlib
from collections.abc import Iterable, Iterator
from functools import cached_property
from pathlib import Path
from typing import NamedTuple, TypeVar

from code_review_env.errors import NotFound, quoted, unknown
from code_review_env.tasks.field_types import DifficultyOrAll, EnvName, Split
from code_review_env.tasks.models import ALREADY_CHECKED, TASK_TYPES, Task
from code_review_env.tasks.origins import origins_meant_by

SomeTask = TypeVar("SomeTask", bound=Task)


class Entry(NamedTuple):
    id: str
    env: EnvName
    difficulty: DifficultyOrAll  # `all` for a curriculum, which has a stage of each
    split: Split
    program: str
    json: bytes
    folder: Path | None = None  # of the file that holds the row
    repo: str = ""  # of a task that lies in one
    origins: frozenset[str] = frozenset()  # of its defects
    retired: bool = False  # it is played only when it is asked for by its id

    @classmethod
    def of(cls, task: Task) -> "Entry":
        fields = task.model_dump_json(exclude_defaults=True).encode()
        json = b'{"format":%d,%b' % (task.format, fields[1:])
        entry = cls(task.id, task.env, task.difficulty, task.split, task.program or task.id, json)
        return entry._replace(**task.index())

    def listing(self, pack: str, played_at: DifficultyOrAll = "all") -> dict[str, str]:
        """All that is public of a task before it is played."""
        difficulty = played_at if self.difficulty == "all" else self.difficulty
        grader = "hard" if difficulty == "all" else difficulty
        return {
            "id": self.id,
            "env": self.env,
            "pack": pack,
            "difficulty": difficulty,
            "split": self.split,
            "grader": f"code_review_env.graders:{grader}_grader",
        }

    def task(self) -> Task:
        return self.task_as(TASK_TYPES[self.env])

    def task_as(self, kind: type[SomeTask]) -> SomeTask:
        if kind is not TASK_TYPES[self.env]:
            wanted = next(env for env, known in TASK_TYPES.items() if known is kind)
            raise NotFound(f"Task {quoted(self.id)} is a {self.env} task, not a {wanted} task.")
        return kind.model_validate_json(self.json, context=ALREADY_CHECKED).found_in(self.folder)


class Pack:
    def __init__(self, name: str, entries: Iterable[Entry]) -> None:
        self.name = name
        self._entries = {entry.id: entry for entry in sorted(entries)}
        self._selections: dict[tuple[str | None, ...], list[Entry]] = {}

    def __len__(self) -> int:
        return len(self._entries)

    def __iter__(self) -> Iterator[Entry]:
        return iter(self._entries.values())

    def __contains__(self, item: object) -> bool:
        """Of an id or an entry."""
        return (
            self._entries.get(item.id) == item if isinstance(item, Entry) else item in self._entries
        )

    def __getitem__(self, task_id: str) -> Entry:
        if task_id not in self._entries:
            raise NotFound(unknown(f"task_id in pack {self.name}:", task_id, self._entries))
        return self._entries[task_id]

    def select(
        self,
        env: EnvName | None = None,
        difficulty: DifficultyOrAll = "all",
        split: Split | None = None,
        origin: str | None = None,
    ) -> list[Entry]:
        """The matching tasks in order of id. The list is shared, so don't change it.

        With `origin`, those that have such a defect, and their sound siblings.
        """
        key = (env, difficulty, split, origin)
        if origin and key not in self._selections:
            wanted, entries = origins_meant_by(origin), self.select(env, difficulty, split)
            programs = {(entry.env, entry.program) for entry in entries if entry.origins & wanted}
            self._selections[key] = [
                entry
                for entry in entries
                if (entry.env, entry.program) in programs
                and (entry.origins & wanted or not entry.origins)
            ]
        if key not in self._selections:
            self._selections[key] = [
                entry
                for entry in self
                if env in (None, entry.env)
                and not entry.retired
                and split in (None, entry.split)
                and (difficulty == "all" or entry.difficulty in (difficulty, "all"))
            ]
        return self._selections[key]

    @cached_property
    def digest(self) -> str:
        """Names the tasks' content, whatever files and order they came in."""
        digest = hashlib.sha256()
        for entry in self:
            digest.update(entry.json)
        return digest.hexdigest()[:16]
