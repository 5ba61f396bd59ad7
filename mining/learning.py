"""Learns the facts of one repository that its journal lacks, by giving jobs to workers."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cache, cached_property, partial
from typing import Any

from code_review_env.authoring.generator.source import digest
from code_review_env.mining import jobs
from code_review_env.mining.evidence import may_be_a_fix
from code_review_env.mining.facts import TRACE_VERSION, Trace
from code_review_env.mining.history import Commit
from code_review_env.mining.jobs import Job
from code_review_env.mining.journal import Journal
from code_review_env.mining.project import Project
from code_review_env.mining.reach import Piece, Reach
from code_review_env.mining.settings import RepositorySettings
from code_review_env.mining.surveying import Pilot
from code_review_env.mining.workers import Mapper

# Takes results as they come, what they are, how many there will be, and a title.
Progress = Callable[[Iterable[Any], str, int, str], Iterable[Any]]


class Learner:
    def __init__(
        self,
        project: Project,
        commits: Sequence[Commit],
        journal: Journal,
        mapper: Mapper,
        progress: Progress,
    ) -> None:
        self._unsurveyed, self._commits, self._journal = project, commits, journal
        self._map, self._progress = mapper, progress
        self.failed: dict[str, str] = {}  # unexpected errors, by commit
        self.layout = project.layout(project.history.tree(commits[-1].sha))
        # In the keys of facts that other settings could change.
        self.settings = digest(project.settings)[:8]
        self._with = f" with {self.settings}" * (project.settings != RepositorySettings())
        project.history.read_changes(commits)
        self._paths = project.history.changed_paths
        # On Python 3.11, a cached property has one lock for all repositories, which would queue.
        self._project = cache(self._surveyed)

    @cached_property
    def fixes(self) -> list[tuple[Commit, Commit | None]]:
        """The commits that may be one, each with the next, which may hold its test."""
        pairs = zip(self._commits, [*self._commits[1:], None])
        return [(c, after) for c, after in pairs if may_be_a_fix(c, self._paths(c), self.layout)]

    def changes_source(self, commit: Commit) -> bool:
        return any(map(self.layout.is_source, self._paths(commit)))

    def traces(self) -> dict[str, list[Trace]]:
        """By the commit at fault. Also those of fixes that only earlier runs had."""
        entries, since, work = self._journal.entries, self._commits[0].number, []
        for fix, after in self.fixes:
            is_for_tests = after and not self.changes_source(after)
            key = f"traces {TRACE_VERSION} {fix.sha}{' and next' * bool(is_for_tests)}{self._with}"
            if key in entries and entries[key]["since"] > since:
                del entries[key]
            work.append(Job(key, fix, (since, after)))
        list(self.doing("tracing fixes", "commits", jobs.trace, work))
        by_fix: dict[str, list[Trace]] = {}
        current = {job.key for job in work}
        for key in sorted(entries, key=lambda key: (key in current, key)):
            kind, *words = key.split()
            if kind == "fix":  # as 4fdaacd wrote them
                by_fix[words[0]] = [Trace(**fields, fixed_by=words[0]) for fields in entries[key]]
            elif kind == "traces":
                found = [Trace(**fields) for fields in entries[key]["traces"]]
                if _are_proven(found) >= _are_proven(by_fix.get(words[1], [])):
                    by_fix[words[1]] = found
        return _by_culprit([trace for _, traces in sorted(by_fix.items()) for trace in traces])

    def doing(
        self,
        what: str,
        unit: str,
        work: jobs.Work,
        wanted: Sequence[Job],
        project: Project | None = None,
    ) -> Iterator[str]:
        """Gives each key when it is done. A failure stays out of the journal, to be tried again."""
        if left := {job.key: job for job in wanted if job.key not in self._journal.entries}:
            attempt = partial(jobs.attempt, work)
            results = self._map(project or self._project(), attempt, left.values())
            title = f"{self._unsurveyed.name}: {what}"
            for key, value, error in self._progress(results, unit, len(left), title):
                if error:
                    self.failed[left[key].commit.sha] = error
                else:
                    self._journal.add(key, value)
                yield key

    def _surveyed(self) -> Project:
        """With what a survey of its tests shows. Raises Unusable."""
        commits, entries, project = self._commits, self._journal.entries, self._unsurveyed
        paths = {path for commit in commits for path in self._paths(commit)}
        changed = sorted(filter(self.layout.is_source, paths))
        key = f"pilot {commits[-1].sha} since {commits[0].sha[:12]}{self._with}"
        first_job = Job(key, commits[-1], (commits, changed))
        list(self.doing("running its tests", "suites", jobs.first_look, [first_job], project))
        if key not in entries:
            raise RuntimeError(self.failed[commits[-1].sha])
        first = Pilot(**entries[key])
        commit = commits[first.place]
        project = replace(project, way=first.way, surveyed_on=commit.date, surveyed=first.runtime)
        work = [
            Job(f"piece {digest(key, files)[:16]}", commit, (files, changed))
            for files in first.rest
        ]
        list(self.doing("timing its tests", "parts", jobs.survey, work, project))
        rest = [Piece(**entries[job.key]) for job in work if job.key in entries]
        is_whole = first.is_whole and len(rest) == len(work) and all(p.tests for p in rest)
        return replace(project, reach=Reach.of([first.piece, *rest], is_whole))


def _are_proven(traces: Iterable[Trace]) -> bool:
    return any(trace.witness for trace in traces)


def _by_culprit(traces: Sequence[Trace]) -> dict[str, list[Trace]]:
    found: dict[str, list[Trace]] = defaultdict(list)
    faulty = {trace.culprit for trace in traces if trace.witness}
    for trace in traces:
        found[trace.culprit].append(trace)
        if trace.fixed_by in faulty:  # a fix with a bug of its own leaves nothing sound
            found[trace.culprit].append(Trace(culprit=trace.culprit, fixed_by=trace.fixed_by))
    return found
