"""Takes one repository from its history to tasks in the pack."""

import time
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from itertools import chain
from typing import Any, NamedTuple

from code_review_env.authoring.generator.source import digest
from code_review_env.mining import DEFAULT_COMMITS, jobs
from code_review_env.mining.facts import REPAIR_VERSION, TRIAL_VERSION, Repaired, Trace, Tried
from code_review_env.mining.history import Commit
from code_review_env.mining.jobs import Job
from code_review_env.mining.journal import Journal
from code_review_env.mining.learning import Learner
from code_review_env.mining.outcomes import Outcome
from code_review_env.mining.project import Project
from code_review_env.mining.recipes import Mined, mined_from, repair_from, without_repeats
from code_review_env.mining.repairs import NO_FIX
from code_review_env.mining.splits import Plan, groups_of, new_plan, prints_of
from code_review_env.mining.store import Store
from code_review_env.tasks.field_types import Split
from code_review_env.tasks.pull_requests import PullRequestTask

_SAVING_SHARE = 0.05  # of the time
_FOR_GOOD = ("is the first", "changes no Python source", NO_FIX)  # whatever the settings
_NO_REAL_DEFECT = "has no known real defect"
_NO_TRACES = digest()[:8]


class Scope(NamedTuple):
    commits: int | None = DEFAULT_COMMITS  # None for all
    since: float = 0  # in seconds since 1970
    seed: int = 0
    real_only: bool = False
    split: Split | None = None  # of every new commit
    envs: tuple[str, ...] = ("pr", "repair")


class Turn(NamedTuple):
    """Repositories get their splits in the order given, whichever is mined sooner."""

    has_come: Callable[[bool], bool]  # with True, it waits
    end: Callable[[], None]
    to_come: int  # this repository and those after it


class Harvest:
    def __init__(
        self,
        pack: Store,
        project: Project,
        commits: Sequence[Commit],
        journal: Journal,
        learner: Learner,
        scope: Scope,
        turn: Turn,
    ) -> None:
        self._pack, self._project, self._commits = pack, project, commits
        self._journal, self._learner, self._scope, self._turn = journal, learner, scope, turn
        self._wanted: list[tuple[str, Job]] = []  # each with its environment, the newest first
        self._made: dict[str, Mined] = {}  # by the key of its fact
        self._tied: dict[str, frozenset[str]] = {}
        self._due = 0.0
        self._had = {task.commit for task in pack.tasks_of(project.name) if task.env == "pr"}
        self._tries: dict[str, list[str]] = defaultdict(list)  # keys, by all but their settings
        for key in journal.entries:
            self._tries[key.rpartition(" ")[0]].append(key)

    def run(self, outcome: Outcome) -> None:
        learner, envs = self._learner, self._scope.envs
        traces = learner.traces() if "pr" in envs else {}
        found = [trace for own in traces.values() for trace in own]
        self._tied = groups_of((trace.culprit, trace.fixed_by) for trace in found)
        trials = list(self._trials(traces, outcome.skipped)) if "pr" in envs else []
        repairs = list(self._repairs(found)) if "repair" in envs else []
        self._wanted = [("pr", job) for job in trials] + [("repair", job) for job in repairs]
        for _ in chain(
            learner.doing("making tasks", "commits", jobs.trial, trials),
            learner.doing("making repair tasks", "commits", jobs.repair, repairs),
        ):
            self._save_if_due()
        self._save(is_last=True)
        self._journal.rewrite()

        shas = {commit.sha for commit in self._commits}
        tasks = [task for task in self._pack.tasks_of(self._project.name) if task.commit in shas]
        outcome.commits, outcome.failed = len(shas), learner.failed
        outcome.tasks = [task for task in tasks if isinstance(task, PullRequestTask)]
        outcome.repairs = [task for task in tasks if not isinstance(task, PullRequestTask)]
        for mined in (mined for mined in self._made.values() if mined.skipped not in ("", NO_FIX)):
            (outcome.skipped if mined.env == "pr" else outcome.unfit_fixes)[mined.skipped] += 1

    def _trials(self, traces: dict[str, list[Trace]], skipped: Counter[str]) -> Iterator[Job]:
        entries = self._journal.entries
        vetted = set(self._pack.plans.get(self._project.name, Plan()).vetted)
        for commit in reversed([c for c in self._commits if c.sha not in vetted]):
            own = traces.get(commit.sha, [])
            key = self._key(f"tried {TRIAL_VERSION} {commit.sha} {digest(*own)[:8]}")
            older = f"commit {commit.sha} {_NO_TRACES}"  # as 4fdaacd wrote it, with whole tasks
            if not own and key not in entries and commit.sha in self._had:
                continue
            if self._scope.real_only and not (
                commit.sha in self._had or any(t.witness for t in own)
            ):
                skipped[_NO_REAL_DEFECT] += 1
            elif not own and entries.get(older, {}).get("tasks"):
                yield Job(older, commit)
            elif commit.parents and not self._learner.changes_source(commit) and not own:
                skipped[_FOR_GOOD[1]] += 1
            else:
                yield Job(key, commit, own)

    def _repairs(self, traces: Sequence[Trace]) -> Iterator[Job]:
        traced, learner = {trace.fixed_by for trace in traces if trace.witness}, self._learner
        had = {t.commit for t in self._pack.tasks_of(self._project.name) if t.env == "repair"}
        for fix, _ in reversed(learner.fixes):
            key = self._key(f"repair {REPAIR_VERSION} {fix.sha} {fix.sha in traced}")
            paths = self._project.history.changed_paths(fix)
            if any(map(learner.layout.is_test_code, paths)) and (
                fix.sha not in had or key in self._journal.entries
            ):
                yield Job(key, fix, fix.sha in traced)

    def _key(self, plain: str) -> str:
        """A commit that was skipped gets another try under other settings."""
        found = (key for key in self._tries.get(plain, ()) if not self._is_skipped(key))
        return next(found, f"{plain} {self._learner.settings}")

    def _is_skipped(self, key: str) -> bool:
        fact: dict[str, Any] = self._journal.entries[key]
        return fact.get("skipped", _FOR_GOOD[0]) not in _FOR_GOOD

    def _save_if_due(self) -> None:
        """So seldom that it takes little of the time."""
        if (started := time.monotonic()) >= self._due:
            self._save(is_last=False)
            self._due = started + (time.monotonic() - started) / _SAVING_SHARE

    def _save(self, is_last: bool) -> None:
        """Up to the first job that is still out, so that the order of results changes nothing."""
        fresh = []
        for env, job in self._wanted:
            if job.key in self._journal.entries:
                fresh.append((job.commit, self._cooked(env, job)))
            elif job.commit.sha not in self._learner.failed:
                break
        name, history = self._project.name, self._project.history
        newest = next((commit for commit, mined in fresh if mined.tasks), None)
        if name not in self._pack.plans:
            if not (newest and self._turn.has_come(is_last)):
                return
            self._pack.keep_plan(name, self._new_plan(newest))
        elif newest and not self._pack.plans[name].prints:
            self._pack.keep_plan(name, self._pack.plans[name].model_copy(update=self._marks()))
        self._turn.end()
        self._pack.keep_licence(name, self._learner.layout.tree)
        fresh.sort(key=lambda pair: pair[0].sha not in self._had)  # and so keep their defects
        self._pack.add(name, history, list(without_repeats(fresh)), self._split_of)

    def _cooked(self, env: str, job: Job) -> Mined:
        if job.key not in self._made:
            fact = self._journal.entries[job.key]
            if job.key.startswith("commit "):
                self._made[job.key] = Mined(**fact)
            elif env == "repair":
                self._made[job.key] = repair_from(self._project, job.commit, Repaired(**fact))
            else:
                self._made[job.key] = mined_from(self._project, job.commit, Tried(**fact))
        return self._made[job.key]

    def _marks(self) -> dict[str, Any]:
        return {"root": self._journal.entries["root"], "prints": prints_of(self._learner.layout)}

    def _new_plan(self, newest: Commit) -> Plan:
        own, plans = Plan(**self._marks()), self._pack.plans
        if self._scope.split:
            return own.model_copy(update={"split": self._scope.split})
        places = sorted(
            {j.commit.number for _, j in self._wanted if j.commit.number <= newest.number}
        )
        return new_plan(own, plans.values(), self._turn.to_come, places)

    def _split_of(self, commit: Commit) -> Split:
        """A fix and the commit that it mends share one."""
        known = self._pack.splits
        tied = (known[sha] for sha in sorted(self._tied.get(commit.sha, ())) if sha in known)
        planned = self._pack.plans[self._project.name].split_at(commit.number)
        return next(tied, self._scope.split or planned)
