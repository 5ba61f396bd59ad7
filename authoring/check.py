"""Proves tasks by playing them through the real graders."""

from collections.abc import Iterator

from code_review_env.environments import Checked, spec_of
from code_review_env.parallel import thread_map
from code_review_env.sandbox import SandboxError
from code_review_env.tasks import Pack, Task

__all__ = ["Checked", "check_pack", "check_task"]


def check_pack(pack: Pack) -> Iterator[Checked]:
    return thread_map(lambda entry: check_task(entry.task()), pack)


def check_task(task: Task) -> Checked:
    spec, result = spec_of(task.env), Checked(task.id)
    try:
        spec.check(task, result)
    except SandboxError as error:
        # A machine that can run no code at all says nothing of the task.
        spec.self_test_sandbox()
        result.faults.append(str(error))
    return result
