"""A mined pack's folder: its rows, its archives, and the journal that lets `mine` resume."""

import hashlib
import json
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from code_review_env.errors import Conflict, UserError
from code_review_env.mining.history import Commit, History
from code_review_env.mining.recipes import Mined
from code_review_env.repositories.snapshots import Tree, archive_path, write_archive
from code_review_env.tasks import Task
from code_review_env.tasks.field_types import Split
from code_review_env.tasks.files import write_lines
from code_review_env.tasks.loading import read_entries, write_pack
from code_review_env.tasks.pull_requests import PullRequestTask

LEAST_REPOSITORIES_TO_SPLIT_BY = 5

_TEST_SHARE, _VALIDATION_SHARE = 0.2, 0.1


class Journal:
    """What is known of one repository so far, by key. A kill loses at most the last entry."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self.entries: dict[str, Any] = {}
        for line in path.read_bytes().splitlines() if path.exists() else ():
            with suppress(ValueError, TypeError):
                self.entries.update(json.loads(line))

    def add(self, key: str, value: Any) -> None:
        self.entries[key] = value
        with self._path.open("a", encoding="utf-8") as file:
            file.write(f"\n{json.dumps({key: value})}\n")

    def rewrite(self) -> None:
        rows = sorted(self.entries.items())
        write_lines(self._path, (json.dumps({key: value}).encode() for key, value in rows))


class Store:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self._rows = folder / "tasks.jsonl"
        self.tasks: list[Task] = []
        if self._rows.exists():
            self.tasks = [entry.task() for entry in read_entries(self._rows)]

    def journal(self, name: str, root: str) -> tuple[str, Journal]:
        """And the repository's name in this pack, which differs if another has taken its own."""
        for free in (name, f"{name}-{root[:6]}"):
            journal = Journal(self.folder / ".mining" / f"{free}.jsonl")
            if "root" not in journal.entries:
                journal.add("root", root)
            if journal.entries["root"] == root:
                break
        return free, journal

    def tasks_of(self, repo: str) -> list[PullRequestTask]:
        return [t for t in self.tasks if isinstance(t, PullRequestTask) and t.repo == repo]

    def save(self, repo: str, history: History, fresh: Mapping[Commit, Mined]) -> None:
        """The fresh tasks take the place of any earlier ones of their commits."""
        replaced = {commit.sha for commit in fresh}
        old = self.tasks_of(repo)
        kept = [task for task in old if task.commit not in replaced]
        # A number alone won't do: after a rebase, two commits have the same.
        contents = {(task.number, task.commit): _stored(task) for task in kept}
        for commit, mined in fresh.items():
            if mined.tasks:
                contents[commit.number, commit.sha] = _from_git(history, commit, mined)
                kept += (task.found_in(self.folder) for task in mined.tasks)
        if kept == old:
            return
        ordered = [contents[key] for key in sorted(contents)]
        trees = (tree for pair, _ in ordered for tree in pair)
        write_archive(archive_path(self.folder, repo), trees, (setup for _, setup in ordered))
        others = [t for t in self.tasks if not (isinstance(t, PullRequestTask) and t.repo == repo)]
        self.tasks = sorted(with_splits([*others, *kept]), key=lambda task: task.id)
        write_pack(self._rows, self.tasks)


@contextmanager
def opened(folder: Path) -> Iterator[Store]:
    """One process at a time may add to a pack."""
    if folder.is_file() or folder.suffix.lower() in (".jsonl", ".yaml", ".yml"):
        raise UserError(f"{folder}: a mined pack is a folder, not a file.")
    try:
        (folder / ".mining").mkdir(parents=True, exist_ok=True)
        lock = FileLock(folder / ".mining" / "lock").acquire(timeout=0)
    except Timeout:
        raise Conflict(f"{folder}: another `mine` is writing this pack.") from None
    except OSError as error:
        raise UserError(f"{folder}: {error.strerror}") from None
    with lock:
        yield Store(folder)


def with_splits(tasks: list[Task]) -> Iterator[Task]:
    """By repository if there are enough, and otherwise by date. Siblings stay together."""
    mined = [task for task in tasks if isinstance(task, PullRequestTask)]
    by_repository = len({task.repo for task in mined}) >= LEAST_REPOSITORIES_TO_SPLIT_BY

    def group(task: PullRequestTask) -> tuple[Any, ...]:
        if by_repository:
            return (hashlib.sha256(task.repo.encode()).digest(),)
        return task.date, task.number, task.repo

    splits = _dealt(sorted(set(map(group, mined)), reverse=True))
    for task in tasks:
        moved = {"split": splits[group(task)]} if isinstance(task, PullRequestTask) else {}
        yield task.model_copy(update=moved)


def _dealt(groups: list[Any]) -> dict[Any, Split]:
    tested = max(1, round(_TEST_SHARE * len(groups)))
    held = tested + max(len(groups) > 3, round(_VALIDATION_SHARE * len(groups)))
    return {
        group: "test" if n < tested else "validation" if n < held else "train"
        for n, group in enumerate(groups)
    }


_Content = tuple[Iterable[Tree], bytes]  # a commit's base and mended trees, and its set-up


def _stored(task: PullRequestTask) -> _Content:
    trees = (task.archive.tree(id_) for id_ in (task.base, task.mended))
    return trees, task.archive.read(task.setup)


def _from_git(history: History, commit: Commit, mined: Mined) -> _Content:
    versions = ((commit.parents[0], mined.base), (commit.sha, mined.mended))
    trees = (history.tree(sha).without(mined.removed).with_texts(texts) for sha, texts in versions)
    return trees, mined.setup.model_dump_json().encode()
