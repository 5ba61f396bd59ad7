"""Proves tasks by playing them through the real graders."""

from collections.abc import Iterator
from dataclasses import dataclass, field

from code_review_env.graders import Status, grade_fix, grade_stage
from code_review_env.graders.cases import Suite
from code_review_env.graders.comments import comment_counts, naming_comment
from code_review_env.graders.feedback import stage_feedback, tests_feedback
from code_review_env.parallel import thread_map
from code_review_env.sandbox import SANDBOX, SandboxError
from code_review_env.tasks import FixTask, Pack, RefactorTask, ReviewTask, Task
from code_review_env.tasks.diffs import read_diff


@dataclass
class Checked:
    task_id: str
    faults: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    unproven: bool = False


def check_pack(pack: Pack) -> Iterator[Checked]:
    return thread_map(lambda entry: check_task(entry.task()), pack)


def check_task(task: Task) -> Checked:
    result = Checked(task.id)
    try:
        match task:
            case FixTask():
                _check_fix(task, result)
            case ReviewTask():
                _check_review(task, result)
            case RefactorTask():
                _check_refactor(task, result)
    except SandboxError as error:
        if not SANDBOX.proved:
            raise
        result.faults.append(str(error))
    return result


def _check_fix(task: FixTask, result: Checked) -> None:
    solved = grade_fix(task, task.solution)
    if solved.status != Status.PASSED:
        result.faults.append(f"the solution does not pass. {tests_feedback(solved)}")
    broken = grade_fix(task, task.broken_code)
    if broken.status == Status.PASSED:
        result.faults.append("the broken code passes every test")
    elif not (broken.hidden_failed and any(case.hidden for case in task.cases)):
        result.warnings.append("no hidden case catches the bug, so a table of answers would pass")
    if len(task.cases) > 1 and all(case.hidden for case in task.cases):
        result.warnings.append("no case is public, so feedback can show nothing")


def _check_review(task: ReviewTask, result: Checked) -> None:
    if task.label == "bug" and not comment_counts(task, naming_comment(task)):
        result.faults.append("no comment that names the bug would count")
    if not task.cases:
        result.unproven = True
        return
    change, suite = read_diff(task.diff)[0], Suite(task.cases)
    if task.repairs and suite.run(change.before)[0].status != Status.FAILED:
        result.faults.append("it claims to repair code that its cases don't fail")
    verdict, _ = suite.run(change.after)
    if verdict.status != (Status.FAILED if task.label == "bug" else Status.PASSED):
        result.faults.append(
            f"its cases don't prove the label {task.label}. {tests_feedback(verdict)}"
        )


def _check_refactor(task: RefactorTask, result: Checked) -> None:
    for stage in task.stages:
        solved = grade_stage(stage, stage.solution, task.time_limit)
        if solved.reward != 1:
            earns = f"the {stage.stage} solution earns {solved.reward:.2f}"
            result.faults.append(f"{earns}. {stage_feedback(solved)}")
        if grade_stage(stage, stage.messy_code, task.time_limit).cleared:
            result.faults.append(f"the {stage.stage} stage is cleared by its messy code")
