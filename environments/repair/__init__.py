"""`repair`: mend a real bug in a repository."""

from collections.abc import Sequence
from typing import Any

from code_review_env.environments.episodes.spec import Checked
from code_review_env.environments.repository_tools.spec import RepositorySpec
from code_review_env.graders.repair import fault_in, grade_repair, real_fix, sit, unfixed
from code_review_env.repositories.snapshots import DamagedArchive
from code_review_env.tasks import Entry
from code_review_env.tasks.integrity import misfits
from code_review_env.tasks.repairs import RepairTask
from code_review_env.tasks.workspaces import workspace_at


class RepairSpec(RepositorySpec[RepairTask]):
    name, task_type = "repair", RepairTask
    example_action = {"tool": "edit_file", "arguments": {"path": "a.py", "old": "<", "new": "<="}}
    page = f"{__name__}.page:PAGE"
    comes_beside = "pr"

    def load_environment(self) -> type[Any]:
        from code_review_env.environments.repair.episode import RepairEnvironment

        return RepairEnvironment

    def describe(self, task: RepairTask) -> str:
        return f"{task.repo}: {task.problem.strip().partition(chr(10))[0]}"

    def check(self, task: RepairTask, result: Checked) -> None:
        try:
            if faults := [*misfits(task, task.archive)]:
                result.faults += faults
                return
            task.archive.verify(task.base, task.mended)
        except DamagedArchive as error:
            result.faults.append(str(error))
            return
        if not (verdict := grade_repair(task, real_fix(task))).reward:
            result.faults.append(f"the real fix earns nothing. {verdict.reason}")
        exam, trees = task.read_exam(), (task.stored_tree("base"), task.stored_tree("mended"))
        if not fault_in(exam, sit(exam, workspace_at(task, unfixed(*trees, exam.fixed_paths)))):
            result.faults.append("its tests pass without a fix")

    def blind_payments(self, entries: Sequence[Entry]) -> dict[str, float]:
        return {"no edit": 0.0}


SPEC = RepairSpec()
