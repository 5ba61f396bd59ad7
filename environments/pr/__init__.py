"""`pr`: review a pull request with tools, and prove what you find."""

from collections.abc import Iterator, Sequence
from typing import Any

from code_review_env.environments.blind.auditing import Row
from code_review_env.environments.episodes.spec import Checked, Facts
from code_review_env.environments.episodes.spec import Spec as Spec
from code_review_env.environments.pr import audit
from code_review_env.environments.pr.report import PullRequestReport
from code_review_env.environments.repository_tools.spec import RepositorySpec
from code_review_env.errors import UserError as UserError
from code_review_env.errors import quoted as quoted
from code_review_env.graders.findings import Claim, grade_pull_request
from code_review_env.registry import Trajectory as Trajectory
from code_review_env.repositories import runtimes as runtimes
from code_review_env.repositories.edits import tree_diff
from code_review_env.repositories.snapshots import DamagedArchive
from code_review_env.repositories.snapshots import open_archive as open_archive
from code_review_env.sandbox import SandboxError as SandboxError
from code_review_env.sandbox.runners import REPOSITORY_SANDBOX as REPOSITORY_SANDBOX
from code_review_env.sandbox.runners import Tests
from code_review_env.sandbox.runners import runner_for as runner_for
from code_review_env.tasks import Entry, Pack
from code_review_env.tasks.field_types import DifficultyOrAll as DifficultyOrAll
from code_review_env.tasks.integrity import misfits
from code_review_env.tasks.pull_requests import PullRequestTask
from code_review_env.tasks.workspaces import workspace_of


class PullRequestSpec(RepositorySpec[PullRequestTask]):
    name, task_type = "pr", PullRequestTask
    report = PullRequestReport()
    example_action = {
        "tool": "submit",
        "arguments": {
            "verdict": "request_changes",
            "findings": [{"path": "a.py", "line": 1, "comment": "", "reproducer": "import a"}],
        },
    }
    page = f"{__name__}.page:PAGE"

    def load_environment(self) -> type[Any]:
        from code_review_env.environments.pr.episode import PullRequestEnvironment

        return PullRequestEnvironment

    def describe(self, task: PullRequestTask) -> str:
        return f"{task.repo}: {task.title}"

    def facts(self, task: PullRequestTask) -> Facts:
        return Facts("bug" if task.defects else "safe")

    def check(self, task: PullRequestTask, result: Checked) -> None:
        try:
            if faults := [*misfits(task, task.archive)]:
                result.faults += faults
                return
            task.archive.verify(task.base, task.mended)
            trees = task.tree("base"), task.tree("head")
            if task.diff not in (tree_diff(*trees, renames) for renames in (True, False)):
                result.faults.append("its diff is not that of its trees")
            oracle = [Claim(d.path, d.lines[0], d.witness) for d in task.defects]
            verdict = grade_pull_request(task, "request_changes", oracle)
        except (DamagedArchive, SyntaxError) as error:
            result.faults.append(str(error))
            return
        head = workspace_of(task, "head")
        if head.test_files and (tested := head.run_tests(Tests(head.test_files))).failed:
            names = ", ".join(test.name for test in tested.failures[:3])
            why = names or tested.stopped or "pytest doesn't get through them"
            result.faults.append(f"its visible tests fail on head: {why}")
        for number, finding in enumerate(verdict.findings, 1):
            if finding.match.credit < 1:
                result.faults.append(
                    f"the witness of defect {number} proves nothing. {finding.why}"
                )

    def audit(self, pack: Pack) -> Iterator[Row]:
        return audit.rows(pack)

    def blind_payments(self, entries: Sequence[Entry]) -> dict[str, float]:
        return audit.unfitted_payments(entries)


SPEC = PullRequestSpec()
