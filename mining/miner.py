"""Makes a pack of pull requests from git repositories."""

import time
import traceback
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple, get_args

from code_review_env.authoring.generator.source import digest
from code_review_env.errors import UserError
from code_review_env.formatting import printable
from code_review_env.mining import DEFAULT_COMMITS, store
from code_review_env.mining.history import (
    Commit,
    history_of,
    local_copy,
    name_of,
    shown_source,
)
from code_review_env.mining.project import Project, Survey, survey
from code_review_env.mining.regressions import Trace, may_be_a_fix, trace_fix
from code_review_env.mining.siblings import Mined, mine_commit
from code_review_env.mining.store import Store
from code_review_env.parallel import process_map_unordered
from code_review_env.repositories import dependencies
from code_review_env.repositories.snapshots import archive_path, open_archive
from code_review_env.sandbox.runners import REPOSITORY_SANDBOX
from code_review_env.tasks.pull_requests import Origin, PullRequestTask

# Takes results as they come, what they are, how many there will be, and a title.
Progress = Callable[[Iterable[Any], str, int, str], Iterable[Any]]


class Scope(NamedTuple):
    commits: int = DEFAULT_COMMITS
    since: float = 0  # in seconds since 1970
    seed: int = 0


@dataclass
class Outcome:
    source: str
    error: str = ""
    commits: int = 0
    tasks: list[PullRequestTask] = field(default_factory=list)
    skipped: Counter[str] = field(default_factory=Counter)
    failed: dict[str, str] = field(default_factory=dict)  # unexpected errors, by commit
    seconds: float = 0

    def summary(self) -> str:
        if self.error:
            return printable(f"Skipped {self.source}: {self.error}")
        made = f"{counted(len(self.tasks), 'task')} from {counted(self.commits, 'commit')}"
        lines = []
        if self.tasks:
            origins = Counter(defect.origin for task in self.tasks for defect in task.defects)
            by_origin = ", ".join(f"{origins[origin]} {origin}" for origin in get_args(Origin))
            faulty = sum(bool(task.defects) for task in self.tasks)
            lines.append(
                f"{len(self.tasks) - faulty} sound, {faulty} faulty. Defects: {by_origin}."
            )
        for why, count in self.skipped.most_common():
            lines.append(f"Skipped {count}: the commit {why}.")
        for sha, error in sorted(self.failed.items()):
            lines.append(f"Failed on commit {sha[:12]}, which the next run tries again: {error}")
        heading = f"{self.source}: {made}, in {self.seconds:.0f} s."
        return "\n  ".join(map(printable, [heading, *lines]))


def counted(count: int, noun: str) -> str:
    return f"{count} {noun}{'s' * (count != 1)}"


def mine(
    sources: Sequence[str],
    out: Path,
    scope: Scope | None = None,
    progress: Progress = lambda results, unit, total, title: results,
) -> Iterator[Outcome]:
    """Each repository's tasks are in the pack by the time that its outcome is given."""
    REPOSITORY_SANDBOX.prove()
    with store.opened(out) as pack:
        for source in sources:
            outcome, started = Outcome(shown_source(source)), time.monotonic()
            try:
                with local_copy(source) as folder:
                    _Miner(pack, name_of(source), folder, scope or Scope(), progress).run(outcome)
            except UserError as error:
                outcome.error = str(error)
            except BrokenPipeError:
                raise
            except Exception as error:
                outcome.error = f"It failed unexpectedly. The next run resumes it. {_told(error)}"
            outcome.seconds = time.monotonic() - started
            yield outcome


class _Job(NamedTuple):
    key: str  # in the journal
    commit: Commit
    given: Sequence[Any]


class _Miner:
    def __init__(
        self, pack: Store, name: str, folder: Path, scope: Scope, progress: Progress
    ) -> None:
        self._pack, self._progress = pack, progress
        self._failed: dict[str, str] = {}
        self._history = history = history_of(folder)
        commits = history.commits(scope.commits)
        self._commits = [commit for commit in commits if commit.date >= scope.since]
        if not self._commits:
            raise UserError("It has no commit since that date. Give an earlier --since.")
        name, self._journal = pack.journal(name, history.root())
        if pack.tasks_of(name):
            open_archive(archive_path(pack.folder, name))  # no work is spent on a damaged pack
        found = self._surveyed(name, folder)
        self._project = Project(name, folder, scope.seed, found)

    def run(self, outcome: Outcome) -> None:
        traces, journal, name = self._traces(), self._journal, self._project.name
        keys = {c: f"commit {c.sha} {digest(*traces[c.sha])[:8]}" for c in self._commits}
        in_pack = {task.commit for task in self._pack.tasks_of(name)}
        for commit, key in keys.items():
            if journal.entries.get(key) == {} and commit.sha not in in_pack:
                del journal.entries[key]
            elif commit.sha in in_pack and not traces[commit.sha]:
                journal.entries.setdefault(key, {})  # the pack may have come without its journal
        work = [_Job(key, commit, traces[commit.sha]) for commit, key in keys.items()]
        self._do("making tasks", partial(_mine, self._project), work)

        results = {commit: Mined(**journal.entries.get(key, {})) for commit, key in keys.items()}
        fresh = {commit: mined for commit, mined in results.items() if mined.tasks or mined.skipped}
        self._pack.save(name, self._history, fresh)
        # An empty entry says that the commit's tasks are in the pack.
        journal.entries |= {keys[commit]: {} for commit, mined in fresh.items() if mined.tasks}
        journal.rewrite()

        shas = {commit.sha for commit in self._commits}
        outcome.commits, outcome.failed = len(shas), self._failed
        outcome.tasks = [task for task in self._pack.tasks_of(name) if task.commit in shas]
        outcome.skipped.update(mined.skipped for mined in results.values() if mined.skipped)

    def _traces(self) -> dict[str, list[Trace]]:
        """By the commit at fault."""
        commits = self._commits
        work = [
            _Job(f"fix {commit.sha} since {commits[0].sha[:12]}", commit, commits[:n])
            for n, commit in enumerate(commits)
            if may_be_a_fix(commit, self._history.changed_paths(commit))
        ]
        self._do("tracing fixes", partial(_trace, self._project), work)
        # Also those found by earlier runs, whose fixes may lie outside this one's commits.
        rows = (v for key, v in sorted(self._journal.entries.items()) if key.startswith("fix "))
        traces: dict[str, list[Trace]] = defaultdict(list)
        for trace in dict.fromkeys(Trace(**fields) for row in rows for fields in row):
            traces[trace.culprit].append(trace)
        return traces

    def _do(self, what: str, function: Callable[..., Any], work: Sequence[_Job]) -> None:
        """Whatever of it the journal doesn't have. A failure stays out of it, to be tried again."""
        if left := {job.key: job for job in work if job.key not in self._journal.entries}:
            results = process_map_unordered(partial(_attempt, function), left.values())
            title = f"{self._project.name}: {what}"
            for key, value, error in self._progress(results, "commits", len(left), title):
                if error:
                    self._failed[left[key].commit.sha] = error
                else:
                    self._journal.add(key, value)

    def _surveyed(self, name: str, folder: Path) -> Survey:
        commits, journal = self._commits, self._journal
        if (key := f"survey {commits[-1].sha} since {commits[0].sha[:12]}") not in journal.entries:
            lazily = map(partial(survey, name, folder), [commits])
            for found in self._progress(lazily, "suites", 1, f"{name}: running its tests"):
                journal.add(key, found.model_dump(mode="json"))
        found = Survey(**journal.entries[key])
        dependencies.installed(found.requirements)
        return found


def _attempt(function: Callable[..., Any], job: _Job) -> tuple[str, Any, str]:
    try:
        return job.key, function(job.commit, job.given), ""
    except Exception as error:
        return job.key, None, _told(error)


def _told(error: Exception) -> str:
    place = traceback.extract_tb(error.__traceback__)[-1]
    return (
        f"{type(error).__name__}: {str(error)[:300]} ({Path(place.filename).name}:{place.lineno})"
    )


def _trace(project: Project, fix: Commit, earlier: Sequence[Commit]) -> Any:
    return [trace.model_dump(mode="json") for trace in trace_fix(project, [*earlier, fix])]


def _mine(project: Project, commit: Commit, traces: Sequence[Trace]) -> Any:
    return mine_commit(project, commit, traces).model_dump(mode="json", exclude_defaults=True)
