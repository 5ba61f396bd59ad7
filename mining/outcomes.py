"""What `mine` says of each repository."""

from collections import Counter
from dataclasses import dataclass, field
from typing import get_args

from code_review_env.formatting import printable
from code_review_env.tasks.in_repositories import RepositoryTask
from code_review_env.tasks.origins import Origin
from code_review_env.tasks.pull_requests import PullRequestTask


@dataclass
class Outcome:
    source: str
    error: str = ""
    commits: int = 0
    tasks: list[PullRequestTask] = field(default_factory=list)
    skipped: Counter[str] = field(default_factory=Counter)
    failed: dict[str, str] = field(default_factory=dict)  # unexpected errors, by commit
    seconds: float = 0
    repairs: list[RepositoryTask] = field(default_factory=list)
    unfit_fixes: Counter[str] = field(default_factory=Counter)  # why each gave no repair task

    def summary(self) -> str:
        if self.error:
            return printable(f"Skipped {self.source}: {self.error}")
        count = len(self.tasks) + len(self.repairs)
        made = f"{counted(count, 'task')} from {counted(self.commits, 'commit')}"
        lines = []
        if self.tasks:
            origins = Counter(defect.origin for task in self.tasks for defect in task.defects)
            by_origin = ", ".join(f"{origins[o]} {o}" for o in get_args(Origin) if origins[o])
            faulty = sum(bool(task.defects) for task in self.tasks)
            lines.append(
                f"{len(self.tasks) - faulty} sound, {faulty} faulty. Defects: {by_origin}."
            )
        if self.repairs:
            lines.append(f"{counted(len(self.repairs), 'repair task')}.")
        for why, count in self.skipped.most_common():
            lines.append(f"Skipped {count}: the commit {why}.")
        for why, count in self.unfit_fixes.most_common():
            lines.append(f"No repair task from {count}: the fix {why}.")
        for sha, error in sorted(self.failed.items()):
            lines.append(f"Failed on commit {sha[:12]}, which the next run tries again: {error}")
        heading = f"{self.source}: {made}, in {self.seconds:.0f} s."
        return "\n  ".join(map(printable, [heading, *lines]))


def counted(count: int, noun: str) -> str:
    return f"{count} {noun}{'s' * (count != 1)}"
