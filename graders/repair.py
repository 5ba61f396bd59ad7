"""The reward for a repair, and the words that explain it."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import count

from code_review_env.errors import quoted
from code_review_env.repositories.off_limits import OffLimits
from code_review_env.repositories.patches import DoesNotApply, changes_in
from code_review_env.repositories.snapshots import Tree
from code_review_env.repositories.workspace import SUITE_LIMITS, Workspace
from code_review_env.sandbox.common.results import function_of
from code_review_env.sandbox.runners import Limits, Opening, Result, Run, Tests
from code_review_env.tasks.repairs import Exam, RepairTask
from code_review_env.tasks.workspaces import workspace_at

_MOST_NAMED = 5
# Other files may be read by a C library, which a run wouldn't notice.
_CODE_OR_PROSE = re.compile(r"\.(py|md|rst|txt)$|(^|/)[A-Z]+$")


@dataclass(frozen=True)
class RepairVerdict:
    reward: float
    reason: str
    left_out: Sequence[str] = ()  # edited files that were not taken
    counts: Mapping[str, int] | None = None  # None if no test was run

    @property
    def feedback(self) -> str:
        named = ", ".join(map(quoted, self.left_out[:_MOST_NAMED]))
        more = " and more" * (len(self.left_out) > _MOST_NAMED)
        note = (
            f" Edits to tests, and to pytest's settings and plugins, were left out: {named}{more}."
        )
        return f"{self.reason}{note * bool(named)} Reward: {self.reward:g}."


def grade_patch(task: RepairTask, patch: str) -> RepairVerdict:
    if not patch.strip():
        return RepairVerdict(0.0, "The patch is empty.")
    try:
        return grade_repair(task, changes_in(patch, task.stored_tree("base")))
    except DoesNotApply as error:
        return RepairVerdict(0.0, f"The patch doesn't apply: {error}.")


def grade_repair(task: RepairTask, edits: Mapping[str, bytes | None]) -> RepairVerdict:
    """`edits` are of base, with None for a file that is deleted."""
    exam, base, mended = task.read_exam(), task.stored_tree("base"), task.stored_tree("mended")
    untouched, off_limits = unfixed(base, mended, exam.fixed_paths), OffLimits(task.layout())
    for_tests = set(base.differences(untouched))

    def is_taken(path: str) -> bool:
        fits = path in untouched or untouched.has_room_for(path)
        return path in exam.fixed_paths or (fits and not (path in for_tests or path in off_limits))

    changed = {path: data for path, data in edits.items() if data != base.get(path)}
    taken = {path: data for path, data in changed.items() if is_taken(path)}
    left_out = sorted(changed.keys() - taken.keys())
    if not taken:
        return RepairVerdict(0.0, "Nothing of the program was changed.", left_out)
    result = _sat_as_sources(task, exam, untouched, taken) or sit(
        exam, workspace_at(task, untouched.with_files(taken), taken)
    )
    counts = dict(_counts(exam, result))
    fault = fault_in(exam, result)
    reason = fault or "The bug is fixed, and no other test has broken."
    return RepairVerdict(float(not fault), reason, left_out, counts)


def real_fix(task: RepairTask) -> dict[str, bytes | None]:
    mended = task.stored_tree("mended")
    return {path: mended.get(path) for path in task.read_exam().fixed_paths}


def unfixed(base: Tree, mended: Tree, fixed_paths: Sequence[str]) -> Tree:
    """With the bug, and with the tests that show it."""
    return mended.with_files({path: base.get(path) for path in fixed_paths})


def sit(exam: Exam, workspace: Workspace) -> Result:
    return workspace.run(_run_of(exam, workspace))


def _sat_as_sources(
    task: RepairTask, exam: Exam, untouched: Tree, edits: Mapping[str, bytes | None]
) -> Result | None:
    """On tests that were collected once for all patches. None if it needs a tree of its own."""
    sources = {p: text for p, text in edits.items() if text and p in untouched}
    can_stand_in = all(path in sources and _CODE_OR_PROSE.search(path) for path in edits)
    # Collecting them costs more than it saves on a task that gets only one patch.
    if not (task.runner == "warm" and can_stand_in and next(_patches_of(task.id))):
        return None
    run = _run_of(exam, workspace := workspace_at(task, untouched))
    result = workspace.run(replace(run, sources=sources, opening=Opening(takes_sources=True)))
    return result if result.reached_the_end or result.stopped else None


@lru_cache(maxsize=4096)
def _patches_of(task_id: str) -> Iterator[int]:
    return count()


def _run_of(exam: Exam, workspace: Workspace) -> Run:
    functions = {function_of(name) for name in exam.names}
    options = workspace.setup.options
    tests = Tests(exam.files, functions, exam.dropped, options=options, by_case=True)
    limits = Limits(exam.time_limit, exam.time_limit, record_bytes=SUITE_LIMITS.record_bytes)
    return Run(limits, tests=tests)


def fault_in(exam: Exam, result: Result) -> str:
    """Empty if there is none. It names no test, so that none can be learned by heart."""
    counts = dict(_counts(exam, result))
    if _having(result, "passed", exam.must_fail):
        return "A test passed that fails even with the real fix, so the results can't be believed."
    if result.stopped:
        return f"The tests did not get to their end. {result.stopped}"
    if counts["fixed"] < counts["to_fix"]:
        return f"Of {counts['to_fix']} tests that the real fix makes pass, {counts['fixed']} pass."
    if counts["kept"] < counts["to_keep"]:
        broken = counts["to_keep"] - counts["kept"]
        return f"Of {counts['to_keep']} tests that passed before, {broken} no longer do."
    if (
        _having(result, "failed", exam.must_fail) < len(exam.must_fail)
        or not result.reached_the_end
    ):
        return "Some tests were skipped, or never reported."
    return ""


def _counts(exam: Exam, result: Result) -> Iterator[tuple[str, int]]:
    yield "to_fix", len(exam.fail_to_pass)
    yield "fixed", _having(result, "passed", exam.fail_to_pass)
    yield "to_keep", len(exam.pass_to_pass)
    yield "kept", _having(result, "passed", exam.pass_to_pass)


def _having(result: Result, outcome: str, names: Sequence[str]) -> int:
    return sum(name in result.tests and result.tests[name].outcome == outcome for name in names)
