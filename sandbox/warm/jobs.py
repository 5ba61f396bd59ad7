"""What a child is told to do: a whole run, a nursery's opening, or the rest of a run after one."""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

from code_review_env.sandbox.common import access, syscalls
from code_review_env.sandbox.common.arguments import pytest_arguments
from code_review_env.sandbox.common.checkout import Checkout
from code_review_env.sandbox.common.reproducer import Job
from code_review_env.sandbox.common.runs import (
    LONGEST_RUN,
    MEMORY_BYTES,
    SCRATCH_BYTES,
    Limits,
    Run,
)

_OPENING_SECONDS = 15


class Plan(NamedTuple):
    """A nursery that a run can be forked from. Both jobs take its scratch folder."""

    key: str  # the same for all runs that it serves
    checkout: Checkout | None  # if it is tied to one
    readable: Sequence[Path]
    limits: Limits
    opening: Callable[[Path], Job]
    job: Callable[[Path], Job]


def nursery_plans(checkout: Checkout, run: Run) -> Iterator[Plan]:
    """The one that spares the most comes first."""
    if run.opening:
        opening = _opening_of(run)
        yield Plan(
            f"{checkout.home} {opening!r}",
            checkout,
            checkout.readable,
            opening.limits,
            lambda scratch: whole_job(checkout, opening, scratch, True),
            lambda _: _own_part(run),
        )
    is_under_its_pytest = run.tests and checkout.has_own_pytest
    if is_under_its_pytest and checkout.has_neighbours and (installed := checkout.dependencies):
        folders = checkout.home.parent, installed
        yield Plan(
            # Landlock knows a folder by its inode, so one that was made anew needs a new nursery.
            f"{[(folder, folder.stat().st_ino) for folder in folders]}",
            None,
            folders,
            LONGEST_RUN,
            lambda scratch: {
                "confinement": confinement_plan(LONGEST_RUN, True),
                "pytest_alone": str(installed),
                "scratch": str(scratch),
            },
            lambda scratch: whole_job(checkout, run, scratch),
        )


def confinement_plan(limits: Limits, is_nursery: bool = False) -> dict[str, Any]:
    rlimits = {
        "RLIMIT_AS": MEMORY_BYTES,
        "RLIMIT_FSIZE": SCRATCH_BYTES,
        "RLIMIT_NOFILE": 256,
        "RLIMIT_CORE": 0,
        # The server keeps the exact time. This one is for when the server itself is stuck.
        "RLIMIT_CPU": math.ceil(limits.cpu_seconds) + 10,
    }
    bpf = syscalls.child_filter(access.abi() >= 3, is_nursery)
    plan: dict[str, Any] = {"rlimits": rlimits, "filter": bpf, "own_pid": syscalls.OWN_PID}
    if is_nursery:
        plan |= {
            "asking_filter": syscalls.asking_filter(),
            "seccomp": syscalls.number_of("seccomp"),
        }
    return plan


def whole_job(checkout: Checkout, run: Run, scratch: Path, is_nursery: bool = False) -> Job:
    return {
        "confinement": confinement_plan(run.limits, is_nursery),
        "tree": str(checkout.tree),
        "bytecode": str(checkout.bytecode),
        "scratch": str(scratch),
        "import_path": checkout.import_path,
        "shadowed": checkout.shadowed,
        "old_names": checkout.old_names,
        "site_folders": [str(checkout.dependencies)] * checkout.has_own_pytest,
        "arguments": _arguments(checkout, run, scratch),
        "imports": run.opening.imports if run.opening else "",
        "notes_reading": bool(run.opening and run.opening.takes_sources),
        **_own_part(run),
    }


def _opening_of(run: Run) -> Run:
    """Without all that the runs of one nursery may differ in."""
    assert run.opening is not None
    tests = run.tests and replace(
        run.tests,
        targets=run.opening.files or run.tests.targets,
        only=sorted(run.tests.only) if run.opening.takes_sources and run.tests.only else None,
        dropped=(),
        seed=0,
        backwards=False,
    )
    code = None if run.code is None else ""
    # A large library's imports can take all of a script's time, and are not the script's doing.
    limits = run.limits._replace(
        cpu_seconds=max(run.limits.cpu_seconds, _OPENING_SECONDS),
        wall_seconds=max(run.limits.wall_seconds, _OPENING_SECONDS),
    )
    return Run(limits, code, tests, opening=run.opening)


def _own_part(run: Run) -> Job:
    tests = run.tests and {
        **vars(run.tests),
        "only": None if run.tests.only is None else frozenset(run.tests.only),
        "dropped": frozenset(run.tests.dropped),
    }
    changes = {name: dict(getattr(run, name)) for name in ("overlay", "patches", "sources")}
    return {"code": run.code, "tests": tests, "traceable": run.traceable, **changes}


def _arguments(checkout: Checkout, run: Run, scratch: Path) -> list[str]:
    if not (tests := run.tests):
        return []
    # Capturing by descriptor, and the fault handler, keep files open, which forks would share.
    is_captured = run.code is None and (checkout.has_own_pytest or not tests.quiet)
    own = ["--assert=plain", f"--capture={'sys' if is_captured else 'no'}"]
    if checkout.has_own_pytest:
        own += ["-pno:faulthandler"] * (not tests.quiet and not checkout.sets_fault_handler)
    elif tests.quiet and run.code is None and not checkout.uses_caplog:
        own.append("-pno:logging-plugin")
    targets = (f"./{target}" for target in tests.targets)
    return [*pytest_arguments(checkout, run, checkout.tree, scratch), *own, *targets]
