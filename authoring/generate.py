"""Makes a pack from a source: each program's tasks, then their ids and splits."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import partial
from itertools import cycle

from code_review_env.authoring.generator.curricula import refactor_tasks
from code_review_env.authoring.generator.hardening import hardened
from code_review_env.authoring.generator.leaks import without_leaks
from code_review_env.authoring.generator.modules import Unusable
from code_review_env.authoring.generator.programs import Program, Skipped, find_programs
from code_review_env.authoring.generator.repairs import fix_tasks
from code_review_env.authoring.generator.source import digest, shape
from code_review_env.authoring.generator.twins import review_tasks
from code_review_env.authoring.generator.workbench import Workbench, in_turn
from code_review_env.graders import Status, grade_fix
from code_review_env.parallel import process_map
from code_review_env.repositories.diffs import read_diff
from code_review_env.tasks import FixTask, RefactorTask, ReviewTask, Task
from code_review_env.tasks.field_types import Split

_MADE = ("review", "fix", "refactor")
_MOST_NAMED = 5
# Dealt within each class of weakness, so that even a class of one program is tested.
_DEAL: tuple[Split, ...] = (
    "test",
    "train",
    "train",
    "validation",
    "train",
    "train",
    "train",
    "train",
)

# Tasks that stay or go together, as twins must, with what makes each distinct.
_Group = tuple[Sequence[Task], Sequence[str]]


@dataclass
class Generated:
    tasks: list[Task] = field(default_factory=list)
    skipped: list[Skipped] = field(default_factory=list)

    def summary(self) -> str:
        counts = Counter(task.env for task in self.tasks)
        by_env = ", ".join(f"{counts[env]} {env}" for env in _MADE)
        programs = len({task.program for task in self.tasks})
        lines = [f"Made {len(self.tasks)} tasks ({by_env}) from {programs} programs."]
        if not self.tasks and not self.skipped:
            lines.append("There is no Python function or class there, outside tests.")
        for reason, count in Counter(item.reason for item in self.skipped).most_common():
            named = [
                f"{s.name} ({s.detail})" if s.detail else s.name
                for s in self.skipped
                if s.reason == reason
            ]
            more = ", ..." if count > _MOST_NAMED else ""
            lines.append(f"Skipped {count}: {reason}: {', '.join(named[:_MOST_NAMED])}{more}")
        return "\n".join(lines)


def generate(
    source: str,
    seed: int = 0,
    limit: int | None = None,
    progress: Callable[..., Iterable[list[_Group] | Skipped]] = lambda items, total: items,
) -> Generated:
    found = list(find_programs(source))
    result = Generated(skipped=[item for item in found if isinstance(item, Skipped)])
    programs = [item for item in found if isinstance(item, Program)]
    programs.sort(key=lambda program: digest(seed, program.name))
    deals: dict[object, Iterator[Split]] = defaultdict(lambda: cycle(_DEAL))
    seen: set[str] = set()
    made = progress(process_map(partial(_make, seed=seed), programs), total=len(programs))
    for groups, program in zip(made, programs):
        if isinstance(groups, Skipped):
            result.skipped.append(groups)
            continue
        room = None if limit is None else limit - len(result.tasks)
        if not (tasks := _new_tasks(groups, seen, room)):
            result.skipped.append(Skipped(program.name, "repeats another program"))
            continue
        place = {
            "program": program.name,
            "split": next(deals[program.variants and program.variants.weakness]),
        }
        result.tasks += [task.model_copy(update=place) for task in tasks]
        if len(result.tasks) == limit:
            break
    result.tasks, leaking = without_leaks(result.tasks)
    result.skipped += [
        Skipped(name, "gives no curriculum without another program in its split")
        for name in leaking
    ]
    return result


def _make(program: Program, seed: int) -> list[_Group] | Skipped:
    try:
        bench = Workbench(program, seed)
    except Unusable as problem:
        return Skipped(program.name, *problem.args)
    fixes = [
        task for task in fix_tasks(bench) if grade_fix(task, task.solution).status == Status.PASSED
    ]
    reviews = review_tasks(bench)
    if program.variants and not reviews:
        return Skipped(program.name, "has a probe that doesn't tell flawed variants from sound")
    by_env: list[Sequence[Sequence[Task]]] = [
        [[task] for task in fixes],
        [[task] for task in refactor_tasks(bench)],
        reviews,
    ]
    groups = list(in_turn(by_env))
    if not groups:
        return Skipped(program.name, "has no injected bug that a hidden input exposes")
    kept: list[_Group] = []
    for group in groups:
        # Named first, so that a task keeps its id when it gains a case.
        tasks = [task for draft in group if (task := hardened(_named(draft, seed), bench))]
        if len(tasks) == len(group):
            kept.append((tasks, [*map(_shape_of, group)]))
    return kept or Skipped(program.name, "has no input that tells it from code that does nothing")


def _new_tasks(groups: list[_Group], seen: set[str], room: int | None) -> list[Task]:
    tasks: list[Task] = []
    for group, shapes in groups:
        if seen.isdisjoint(shapes) and (room is None or len(tasks) + len(group) <= room):
            seen.update(shapes)
            tasks += group
    return tasks


def _named(task: Task, seed: int) -> Task:
    """A hash, so that neither an id nor the order of ids says anything of the task."""
    return task.model_copy(update={"id": f"{task.env}-{digest(seed, task.model_dump_json())[:12]}"})


def _shape_of(task: Task) -> str:
    if isinstance(task, FixTask):
        return f"fix {shape(task.broken_code)}"
    if isinstance(task, ReviewTask):
        return f"review {shape(read_diff(task.diff)[0].after)}"
    assert isinstance(task, RefactorTask)
    return f"refactor {shape(task.stages[-1].messy_code)}"
