"""What a child does: confine itself, then run a script or tests within a repository."""

from __future__ import annotations

import builtins
import linecache
import marshal
import os
import site
import socket
import sys
import tempfile
import threading
import traceback
from contextlib import suppress
from functools import partial
from importlib.util import find_spec
from types import CodeType, ModuleType
from typing import Any, NoReturn

from code_review_env.sandbox.common import protocol, refusals
from code_review_env.sandbox.common.compiler import NOT_CODE
from code_review_env.sandbox.common.records import CHANNEL, PROBES
from code_review_env.sandbox.common.reproducer import FILENAME, Job, Pause
from code_review_env.sandbox.common.rights import confine
from code_review_env.sandbox.warm import descriptors, old_names
from code_review_env.sandbox.warm.forking import ORDERS, Breeder, fork_for_each_run
from code_review_env.sandbox.warm.modules import Modules, TooLate

_RULESET = 4
_PACKAGE = "code_review_env.sandbox"

_held_back: dict[str, CodeType] = {}


def prepare() -> None:
    """In the fork server: what every child would otherwise do for itself."""
    for name in ("common.recorder", "warm.direct", "warm.testing"):  # a child can't read them
        loader: Any = getattr(find_spec(f"{_PACKAGE}.{name}"), "loader", None)
        _held_back[name] = loader.get_code(f"{_PACKAGE}.{name}")
    site.setquit()
    site.sethelper()
    vars(builtins)["__probes__"] = PROBES
    for stream in (sys.stdout, sys.stderr):
        stream.reconfigure(errors="backslashreplace")  # type: ignore[union-attr]
    refusals.pass_in_scratch()


def run(channel: int, output: int, ruleset: int, orders: int | None = None) -> NoReturn:
    """With `orders` it is a nursery."""
    status = 1
    try:
        wanted = {1: output, 2: output, CHANNEL: channel, _RULESET: ruleset}
        _keep_only(wanted if orders is None else {**wanted, ORDERS: orders})
        job = _receive_job()
        confine(job.pop("confinement"), _RULESET, _hand_over)
        os.write(CHANNEL, protocol.READY)
        if is_of_pytest_alone := "pytest_alone" in job:
            job = _job_after_pytest_has_started(job["pytest_alone"], job["scratch"])
        modules = _enter(job)
        if orders is None or is_of_pytest_alone:
            modules.lay_over(job.pop("overlay"), job.pop("patches"))
            _begin(job, modules)
            status = _do(job, lambda _: None)
        else:
            status = _do(job, partial(_become_a_run, Breeder(modules), job, modules))
    except BaseException:
        traceback.print_exc()
    finally:
        with suppress(BaseException):
            sys.stdout.flush()  # which the code may have replaced with one that buffers
        os._exit(status)


def _do(job: Job, pause: Pause) -> int:
    if not job["tests"]:
        return _run_script(job, pause)
    if job["tests"]["direct"]:
        return int(with_pytest("warm.direct").call_tests(job, pause))
    with_pytest("common.recorder")
    return int(with_pytest("warm.testing").run(job, pause))


def with_pytest(name: str) -> Any:
    """A module of ours that imports pytest. A repository's own may be imported only in a child."""
    if (module := sys.modules.get(f"{_PACKAGE}.{name}")) is None:
        module = sys.modules[f"{_PACKAGE}.{name}"] = ModuleType(f"{_PACKAGE}.{name}")
        exec(_held_back[name], vars(module))
    return module


def _keep_only(wanted: dict[int, int]) -> None:
    above = max(wanted.values()) + ORDERS + 1
    moved = {target: os.dup2(fd, above + target) for target, fd in wanted.items()}
    for target, fd in moved.items():
        os.dup2(fd, target)
    os.closerange(max(wanted) + 1, above + ORDERS + 1)


def _receive_job() -> Job:
    os.write(CHANNEL, protocol.header(protocol.CHILD, os.getpid()))
    with open(CHANNEL, "rb", closefd=False) as stream:
        size = protocol.read_header(stream.read(protocol.HEADER_BYTES))[1]
        job: Job = marshal.loads(stream.read(size))
    return job


def _hand_over(listener: int) -> None:
    with socket.socket(fileno=os.dup(ORDERS)) as orders:
        descriptors.send(orders, protocol.READY, listener)


def _job_after_pytest_has_started(installed: str, scratch: str) -> Job:
    """Returns only in a run's process, which has yet to enter its tree."""
    standard_path, known = sys.path[:], set(sys.modules)
    os.chdir(scratch)
    sys.path.insert(0, installed)
    with_pytest("common.recorder")
    with_pytest("warm.testing").warm_up_their_own(scratch)
    if "pkg_resources" in sys.modules:  # which has listed the packages, and none of a tree's
        os._exit(1)
    sys.path[:] = standard_path
    sys.path_importer_cache.clear()
    loaded = {name.partition(".")[0] for name in sys.modules.keys() - known}
    job = _job_of_a_fork(*fork_for_each_run())
    ahead = job["import_path"][: job["import_path"].index(installed)]
    names = (name for folder in filter(os.path.isdir, ahead) for name in os.listdir(folder))
    if not loaded.isdisjoint(name[:-3] if name.endswith(".py") else name for name in names):
        os._exit(1)  # pytest would have taken that module from the tree
    os.write(CHANNEL, protocol.READY)
    return job


def _enter(job: Job) -> Modules:
    os.chdir(job["tree"])
    tempfile.tempdir = os.environ["HOME"] = os.environ["TMPDIR"] = job["scratch"]
    sys.path[:0] = job["import_path"]
    sys.argv = [FILENAME]
    if job["old_names"]:
        old_names.restore()
    if shadowed := job["shadowed"]:
        for name in [name for name in sys.modules if name.partition(".")[0] in shadowed]:
            del sys.modules[name]
    modules = Modules(job["tree"], job["bytecode"])
    if job["notes_reading"]:
        modules.note_what_is_read()
    for folder in job["site_folders"]:
        os.environ["HYPOTHESIS_STORAGE_DIRECTORY"] = f"{job['scratch']}/.hypothesis"
        site.addsitedir(folder)  # for its .pth files
    return modules


def _begin(job: Job, modules: Modules) -> None:
    try:
        modules.stand_in(job.pop("sources"))
    except (TooLate, *NOT_CODE):
        os._exit(1)
    tempfile._get_candidate_names().rng.seed(0)  # type: ignore[attr-defined]
    if (code := job["code"]) is not None:
        linecache.cache[FILENAME] = (len(code), None, code.splitlines(keepends=True), FILENAME)
    if not job["traceable"]:
        refusals.refuse_tracing()


def _become_a_run(breeder: Breeder, job: Job, modules: Modules, beside: ModuleType | None) -> None:
    imports = compile(job["imports"], FILENAME, "exec")
    job.update(_job_of_a_fork(*breeder.fork_for_each_run(imports, beside)))
    try:
        modules.lay_over(job.pop("overlay"), job.pop("patches"))
    except TooLate:
        os._exit(1)
    os.write(CHANNEL, protocol.READY)
    _begin(job, modules)


def _job_of_a_fork(channel: int, output: int) -> Job:
    os.dup2(channel, CHANNEL)
    os.close(channel)
    job = _receive_job()
    if not (job["tests"] and job["tests"]["quiet"]):
        os.dup2(output, 1)
        os.dup2(output, 2)
    os.close(output)
    return job


def _run_script(job: Job, pause: Pause) -> int:
    module = sys.modules["__main__"] = ModuleType("__main__")
    module.__file__ = FILENAME
    pause(module)
    try:
        exec(compile(job["code"], FILENAME, "exec", dont_inherit=True), vars(module))
        threading._shutdown()  # type: ignore[attr-defined]
    except SystemExit as stop:
        if not isinstance(stop.code, int | None):
            print(stop.code, file=sys.stderr)
        return int(stop.code not in (None, 0))
    except BaseException as error:
        assert error.__traceback__ is not None
        traceback.print_exception(type(error), error, error.__traceback__.tb_next)
        return 1
    return 0
