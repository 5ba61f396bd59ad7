"""Deals the stages of draft curricula anew, so that none shows a later stage's answer."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import groupby

from code_review_env.authoring.check import check_task
from code_review_env.authoring.generator.curricula import early_stages
from code_review_env.authoring.generator.source import Source, seeded
from code_review_env.environments.blind.blind_code import earlier_stage_copied, exercises
from code_review_env.parallel import thread_map
from code_review_env.tasks import RefactorTask, Task


def without_leaks(tasks: Sequence[Task]) -> tuple[list[Task], list[str]]:
    """The tasks, and the programs of the curricula that had to go.

    A curriculum keeps its id and its hard stage, and takes the others from its own split.
    """
    by_split = defaultdict(list)
    for task in tasks:
        if isinstance(task, RefactorTask):
            by_split[task.split].append(task)
    dealt: dict[str, Task | None] = {}
    for drafts in by_split.values():
        turns = (drafts[start:] + drafts[:start] for start in range(len(drafts)))
        dealt |= zip((task.id for task in drafts), thread_map(_dealt, turns))
    lost = (str(task.program) for task in tasks if not dealt.get(task.id, task))
    return [kept for task in tasks if (kept := dealt.get(task.id, task))], [*dict.fromkeys(lost)]


def _dealt(drafts: list[RefactorTask]) -> RefactorTask | None:
    """The first, with stages of the next two programs, which stand in a drawn order."""
    own = drafts[0]
    programs = [list(tasks) for _, tasks in groupby(drafts, lambda task: task.program)]
    # Counted from the end, so that a program's curricula borrow different stages.
    lenders = (tasks[-len(programs[0]) % len(tasks)] for tasks in programs)
    others = [task for task in lenders if task.program != own.program][:2] or [own]
    easy, medium = others[0], others[-1]
    hard = own.stages[2]
    task = own.model_copy(update={"stages": (easy.stages[0], medium.stages[1], hard)})
    if not any(map(earlier_stage_copied, exercises(task))):
        return task
    # With no other program to draw on, the early stages show the code as the hard one finds it.
    nested = Source(hard.messy_code)
    early = early_stages(nested, hard.description, own.stages[0].cases, seeded(own.id))
    task = own.model_copy(update={"stages": (*early, hard)})
    return None if check_task(task).faults else task
