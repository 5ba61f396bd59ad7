"""A mined pack's folder: its rows and archives, and what `mine` needs to go on with it."""

import re
import threading
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock, Timeout
from pydantic import ValidationError

from code_review_env.errors import Conflict, UserError, describe
from code_review_env.mining.history import Commit, History
from code_review_env.mining.journal import Journal
from code_review_env.mining.recipes import Mined
from code_review_env.mining.splits import Plan, plan_of_an_older_pack
from code_review_env.repositories.snapshots import Tree, archive_path, write_archive
from code_review_env.tasks import Entry, Task
from code_review_env.tasks.field_types import Split
from code_review_env.tasks.files import read_lines, write_lines
from code_review_env.tasks.in_repositories import RepositoryTask
from code_review_env.tasks.loading import read_entries
from code_review_env.tasks.pull_requests import PullRequestTask

_LICENCE = re.compile(r"(?i)((un)?licen[cs]e|copying|notice)[^/]*|licen[cs]es/[^/]+")

Content = tuple[Iterable[Tree], Iterable[bytes]]  # a task's two trees, and its other objects


class Store:
    """Several threads may use it, each for a repository of its own."""

    def __init__(self, folder: Path) -> None:
        self.folder, self._rows = folder, folder / "tasks.jsonl"
        self._writing = threading.Lock()
        self._entries: dict[str, list[Entry]] = defaultdict(list)  # by repository
        for entry in read_entries(self._rows) if self._rows.exists() else ():
            self._entries[entry.repo].append(entry)
        # Where each commit's tasks are, whichever repository of the pack has it.
        self.splits = {_commit_of(e): e.split for e in self.entries if e.repo}
        self.plans = {path.stem: _plan_in(path) for path in sorted(folder.glob("plans/*.json"))}
        repos = [repo for repo in self._entries if repo]
        self._older = {
            r: self.plan_for(self._entries[r], len(repos)) for r in repos if r not in self.plans
        }
        self.plans |= self._older

    @property
    def entries(self) -> list[Entry]:
        return sorted(entry for entries in list(self._entries.values()) for entry in entries)

    @property
    def tasks(self) -> list[Task]:
        return [entry.task() for entry in self.entries]

    def journal(self, name: str, root: str) -> tuple[str, Journal]:
        """And the repository's name in this pack, which differs if another has taken its own."""
        for free in (name, f"{name}-{root[:6]}"):
            journal = self._journal(free)
            if "root" not in journal.entries:
                journal.add("root", self.plans.get(free, Plan()).root or root)
            if journal.entries["root"] == root:
                break
        return free, journal

    def tasks_of(self, repo: str) -> list[RepositoryTask]:
        tasks = (entry.task() for entry in self._entries.get(repo, ()))
        return [task for task in tasks if isinstance(task, RepositoryTask)]

    def keep_plan(self, repo: str, plan: Plan) -> None:
        """With those of an older pack, which could no longer be worked out once it has grown."""
        with self._writing:
            for name, kept in (self._older | {repo: plan}).items():
                write_lines(
                    self.folder / "plans" / f"{name}.json", [kept.model_dump_json().encode()]
                )
            self.plans, self._older = self.plans | {repo: plan}, {}

    def keep_licence(self, repo: str, tree: Tree) -> None:
        for path in filter(_LICENCE.fullmatch, tree):
            # As text, so that a licence named like a pack's file isn't read as one.
            name = f"{path.replace('/', '-').removesuffix('.txt')}.txt"
            write_lines(self.folder / "licences" / repo / name, [tree[path].removesuffix(b"\n")])

    def save(self, repo: str, history: History, fresh: Mapping[Commit, Mined]) -> None:
        """The fresh tasks take the place of any earlier ones of their commits."""
        plan = self.plans.get(repo, Plan(split="train"))
        self.add(repo, history, fresh.items(), lambda commit: plan.split_at(commit.number))

    def add(
        self,
        repo: str,
        history: History,
        fresh: Iterable[tuple[Commit, Mined]],
        split_of: Callable[[Commit], Split],
    ) -> None:
        old: dict[tuple[str, str], list[RepositoryTask]] = defaultdict(list)
        for task in self.tasks_of(repo):
            old[task.commit, task.env].append(task)
        tasks: list[RepositoryTask] = []
        contents: dict[str, Content] = {}
        for commit, mined in fresh:
            before = old.pop((commit.sha, mined.env), [])
            if _has_real_defects(before) > _has_real_defects(mined.tasks):
                tasks += before  # a bug that was once proven is still there
                continue
            if mined.tasks:
                split = self.splits.setdefault(commit.sha, split_of(commit))
                contents |= dict.fromkeys(
                    (t.id for t in mined.tasks), from_git(history, commit, mined)
                )
                # A task keeps its id for as long as it shows the same, with the same label.
                same = {task.substance: task for task in before}
                for task in mined.tasks:
                    shared = {"split": split, "difficulty": task.difficulty}  # by all siblings
                    tasks.append(same.get(task.substance, task).model_copy(update=shared))
        tasks += (task for kept in old.values() for task in kept)
        self.put(repo, ((task, contents.get(task.id) or stored(task)) for task in tasks))

    def put(self, repo: str, tasks: Iterable[tuple[RepositoryTask, Content]]) -> None:
        """In place of all that the repository has. No other's archive is written."""
        tasks = list(tasks)
        rows = sorted_rows(Entry.of(task) for task, _ in tasks)
        if rows != sorted_rows(self._entries.get(repo, ())):
            entries = self.put_archive(repo, tasks)
            with self._writing:
                self._entries[repo] = entries
                write_lines(self._rows, sorted_rows(self.entries))

    def put_archive(
        self, repo: str, tasks: Iterable[tuple[RepositoryTask, Content]]
    ) -> list[Entry]:
        # A number alone won't do: after a rebase, two commits have the same.
        ordered = sorted(tasks, key=lambda p: (p[0].number, p[0].commit, p[0].env, p[0].mended))
        trees = (tree for _, (pair, _) in ordered for tree in pair)
        blobs = (blob for _, (_, own) in ordered for blob in own)
        write_archive(archive_path(self.folder, repo), trees, blobs)
        return sorted(Entry.of(task)._replace(folder=self.folder) for task, _ in ordered)

    def _journal(self, name: str) -> Journal:
        return Journal(self.folder / ".mining" / f"{name}.jsonl")

    def plan_for(self, entries: Sequence[Entry], repositories: int) -> Plan:
        """Of one repository's tasks in an older pack, which keeps no plans."""
        tasks = (entry.task() for entry in entries)
        splits = {task.number: task.split for task in tasks if isinstance(task, RepositoryTask)}
        root = self._journal(entries[0].repo).entries.get("root", "")
        return plan_of_an_older_pack(splits, repositories).model_copy(update={"root": root})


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


def sorted_rows(entries: Iterable[Entry]) -> list[bytes]:
    return [entry.json for entry in sorted(entries)]


def stored(task: RepositoryTask) -> Content:
    trees = (task.archive.tree(id_) for id_ in (task.base, task.mended))
    return trees, (task.archive.read(id_) for id_ in task.blobs)


def from_git(history: History, commit: Commit, mined: Mined) -> Content:
    versions = ((commit.parents[0], mined.base, ()), (commit.sha, mined.mended, mined.deleted))
    trees = (
        history.tree(sha).without((*mined.removed, *deleted)).with_texts(texts)
        for sha, texts, deleted in versions
    )
    return trees, [part.model_dump_json().encode() for part in (mined.setup, mined.exam) if part]


def _has_real_defects(tasks: Iterable[RepositoryTask]) -> bool:
    pulls = (task for task in tasks if isinstance(task, PullRequestTask))
    return any(defect.is_real for task in pulls for defect in task.defects)


def _commit_of(entry: Entry) -> str:
    found = re.search(rb'"commit":"([^"]*)"', entry.json)
    return found[1].decode() if found else entry.id


def _plan_in(path: Path) -> Plan:
    try:
        return Plan.model_validate_json("".join(read_lines(path)))
    except ValidationError as error:
        raise UserError(f"{path}: {describe(error)}") from None
