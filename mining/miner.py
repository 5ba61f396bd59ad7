"""Makes a pack of pull requests from git repositories."""

import gc
import time
import traceback
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from pathlib import Path
from typing import Any, NamedTuple, get_args

from code_review_env.authoring.generator.source import digest
from code_review_env.errors import UserError
from code_review_env.formatting import printable
from code_review_env.mining import DEFAULT_COMMITS, store
from code_review_env.mining.history import (
    Commit,
    History,
    local_copy,
    name_of,
    shown_source,
)
from code_review_env.mining.project import Project
from code_review_env.mining.reach import Piece, Reach
from code_review_env.mining.recipes import Mined
from code_review_env.mining.regressions import Trace, may_be_a_fix, trace_fix
from code_review_env.mining.settings import RepositorySettings
from code_review_env.mining.siblings import mine_commit
from code_review_env.mining.store import Journal, Store
from code_review_env.mining.surveying import Pilot, pilot, survey_piece
from code_review_env.parallel import Workers
from code_review_env.repositories.snapshots import archive_path, open_archive
from code_review_env.sandbox.runners import WARM
from code_review_env.tasks.pull_requests import Origin, PullRequestTask

# Takes results as they come, what they are, how many there will be, and a title.
Progress = Callable[[Iterable[Any], str, int, str], Iterable[Any]]

_SAVING_SHARE = 0.05  # of the time
_GARBAGE_BATCH = 100_000  # with Python's own 700, a worker searches its syntax trees over and over
_FOR_GOOD = ("is the first", "changes no Python source")  # whatever the settings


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
    settings: Mapping[str, RepositorySettings] | None = None,
) -> Iterator[Outcome]:
    """Each repository's tasks are in the pack by the time that its outcome is given.

    `settings` are by the repositories' names.
    """
    WARM.self_test()
    scope = scope or Scope()
    with store.opened(out) as pack:
        for source in sources:
            outcome, started = Outcome(shown_source(source)), time.monotonic()
            try:
                with local_copy(source) as folder, Workers() as workers:
                    own = (settings or {}).get(name := name_of(source), RepositorySettings())
                    project = Project(name, folder, scope.seed, settings=own)
                    _Miner(pack, project, scope, progress, workers).run(outcome)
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
        self, pack: Store, project: Project, scope: Scope, progress: Progress, workers: Workers
    ) -> None:
        self._pack, self._progress, self._workers = pack, progress, workers
        self._failed: dict[str, str] = {}
        self._history = history = project.history
        commits = history.commits(scope.commits)
        self._commits = [commit for commit in commits if commit.date >= scope.since]
        if not self._commits:
            raise UserError("It has no commit since that date. Give an earlier --since.")
        self._name, self._journal = pack.journal(project.name, history.root())
        if pack.tasks_of(self._name):
            open_archive(archive_path(pack.folder, self._name))  # no work goes into a damaged pack
        self._unsurveyed = replace(project, name=self._name)
        self._layout = project.layout(history.tree(self._commits[-1].sha))
        self._settings = digest(project.settings)[:8]
        self._since = f"since {self._commits[0].sha[:12]}"
        if project.settings != RepositorySettings():
            self._since += f" with {self._settings}"

    def run(self, outcome: Outcome) -> None:
        traces, journal = self._traces(), self._journal
        keys = {c: f"commit {c.sha} {digest(*traces[c.sha])[:8]}" for c in self._commits}
        in_pack = {task.commit for task in self._pack.tasks_of(self._name)}
        for commit, key in keys.items():
            entry = journal.entries.get(key)
            if (entry == {} and commit.sha not in in_pack) or self._is_outdated(entry):
                del journal.entries[key]
            elif commit.sha in in_pack and not traces[commit.sha]:
                journal.entries.setdefault(key, {})  # the pack may have come without its journal
        work = [_Job(key, commit, traces[commit.sha]) for commit, key in keys.items()]
        saver = _Saver(self._pack, self._name, self._history, journal, keys)
        for _ in self._doing("making tasks", "commits", _mine, work):
            saver.save_if_due()
        saver.save()

        results = {key: Mined(**journal.entries.get(key, {})) for key in keys.values()}
        # An empty entry says that the commit's tasks are in the pack.
        journal.entries |= {key: {} for key, mined in results.items() if mined.tasks}
        journal.rewrite()

        shas = {commit.sha for commit in self._commits}
        outcome.commits, outcome.failed = len(shas), self._failed
        outcome.tasks = [task for task in self._pack.tasks_of(self._name) if task.commit in shas]
        outcome.skipped.update(mined.skipped for mined in results.values() if mined.skipped)

    def _is_outdated(self, entry: Mapping[str, str] | None) -> bool:
        """Whether a skipped commit deserves another try."""
        if not entry or entry.get("skipped", _FOR_GOOD[0]) in _FOR_GOOD:
            return False
        return entry.get("settings") != self._settings

    def _traces(self) -> dict[str, list[Trace]]:
        """By the commit at fault."""
        commits = self._commits
        work = [
            _Job(f"fix {commit.sha} {self._since}", commit, commits[:n])
            for n, commit in enumerate(commits)
            if may_be_a_fix(commit, self._history.changed_paths(commit), self._layout)
        ]
        list(self._doing("tracing fixes", "commits", _trace, work))
        # Also those found by earlier runs, whose fixes may lie outside this one's commits.
        rows = (v for key, v in sorted(self._journal.entries.items()) if key.startswith("fix "))
        traces: dict[str, list[Trace]] = defaultdict(list)
        for trace in dict.fromkeys(Trace(**fields) for row in rows for fields in row):
            traces[trace.culprit].append(trace)
        return traces

    @cached_property
    def _project(self) -> Project:
        """With what a survey of its tests shows. Raises Unusable."""
        commits, journal, project = self._commits, self._journal, self._unsurveyed
        paths = {path for commit in commits for path in self._history.changed_paths(commit)}
        changed = sorted(filter(self._layout.is_source, paths))
        if (key := f"pilot {commits[-1].sha} {self._since}") not in journal.entries:
            lazily = self._workers.map_unordered(
                partial(pilot, project, changed=changed), [commits]
            )
            for found in self._progress(lazily, "suites", 1, f"{self._name}: running its tests"):
                journal.add(key, found.model_dump(mode="json"))
        first = Pilot(**journal.entries[key])
        commit = commits[first.place]
        project = replace(project, way=first.way, surveyed_on=commit.date)
        work = [
            _Job(f"piece {digest(key, files)[:16]}", commit, (files, changed))
            for files in first.rest
        ]
        list(self._doing("timing its tests", "parts", _survey, work, project))
        rest = [Piece(**journal.entries[job.key]) for job in work if job.key in journal.entries]
        is_whole = first.is_whole and len(rest) == len(work) and all(p.tests for p in rest)
        return replace(project, reach=Reach.of([first.piece, *rest], is_whole))

    def _doing(
        self,
        what: str,
        unit: str,
        function: Callable[..., Any],
        work: Sequence[_Job],
        project: Project | None = None,
    ) -> Iterator[None]:
        """Whatever of it the journal doesn't have. A failure stays out of it, to be tried again."""
        if left := {job.key: job for job in work if job.key not in self._journal.entries}:
            attempt = partial(_attempt, partial(function, project or self._project))
            results = self._workers.map_unordered(attempt, left.values())
            title = f"{self._name}: {what}"
            for key, value, error in self._progress(results, unit, len(left), title):
                if error:
                    self._failed[left[key].commit.sha] = error
                else:
                    self._journal.add(key, value)
                    yield


class _Saver:
    """Moves tasks from the journal into the pack, so seldom that it takes little of the time."""

    def __init__(
        self, pack: Store, name: str, history: History, journal: Journal, keys: Mapping[Commit, str]
    ) -> None:
        self._save, self._journal = partial(pack.save, name, history), journal
        self._unsaved, self._due = dict(keys), 0.0

    def save_if_due(self) -> None:
        if (started := time.monotonic()) >= self._due:
            self.save()
            self._due = started + (time.monotonic() - started) / _SAVING_SHARE

    def save(self) -> None:
        entries = self._journal.entries
        fresh = {c: Mined(**entries[key]) for c, key in self._unsaved.items() if entries.get(key)}
        self._save(fresh)
        for commit in fresh:
            del self._unsaved[commit]


def _attempt(function: Callable[..., Any], job: _Job) -> tuple[str, Any, str]:
    gc.set_threshold(_GARBAGE_BATCH)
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
    mined = mine_commit(project, commit, traces)
    if mined.skipped:
        mined = mined.model_copy(update={"settings": digest(project.settings)[:8]})
    return mined.model_dump(mode="json", exclude_defaults=True)


def _survey(project: Project, commit: Commit, given: Sequence[Sequence[str]]) -> Any:
    return survey_piece(project, commit, *given).model_dump(mode="json")
