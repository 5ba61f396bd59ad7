"""The sandbox for a repository's code. Every attempt aims at something that the test made."""

import os
import re
import signal
import socket
import subprocess
import sys
import textwrap
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from dataclasses import replace
from multiprocessing.connection import wait
from pathlib import Path

import pytest
import yaml
from runners import PLAIN_RUNNERS, RUNNERS, require_runner

from code_review_env.graders.proof import Proof, prove
from code_review_env.repositories.edits import LineEdit
from code_review_env.repositories.setups import Setup
from code_review_env.repositories.snapshots import Tree
from code_review_env.repositories.workspace import Workspace
from code_review_env.sandbox.common import access, layers, syscalls
from code_review_env.sandbox.common.faults import SandboxError
from code_review_env.sandbox.common.layers import Layer, available_layers, export_filter
from code_review_env.sandbox.runners import (
    REPOSITORY_SANDBOX,
    Checkout,
    Limits,
    Opening,
    RepositorySandbox,
    Run,
)
from code_review_env.sandbox.runners import Tests as Selection
from code_review_env.sandbox.warm import jobs, runner

pytestmark = pytest.mark.skipif(
    not {Layer.LANDLOCK, Layer.SECCOMP} <= available_layers(), reason="needs Landlock and seccomp"
)

DATA = Path(__file__).parent / "data"
CODE = yaml.safe_load((DATA / "repository_code.yaml").read_text())
IMPORTS = "import ctypes, errno, fcntl, mmap, os, resource, signal, socket, subprocess, sys\n"
IMPORTS += "import tempfile, threading, time\nfrom pathlib import Path\n"
LIMITS = Limits(10, 30)
FILES = {"lib.py": "VALUE = 1\n", "tests/test_it.py": "def test_it(): pass\n"}
cold_and_warm = pytest.mark.parametrize(
    "opening", [None, Opening("import lib")], ids=["cold", "warm"]
)
on_each_runner = pytest.mark.parametrize("runs_on", RUNNERS)
# The plain runner has no nurseries, and without namespaces it has the warm one's limits.
ONE_PROCESS = {
    "cold": ("warm", None),
    "warm": ("warm", Opening("import lib")),
    "plain": ("plain", None),
}
EVERY_WAY = ONE_PROCESS | {"bubblewrap": ("bubblewrap", None)}
as_one_process, in_every_way = (
    pytest.mark.parametrize(("runs_on", "opening"), ways.values(), ids=ways)
    for ways in (ONE_PROCESS, EVERY_WAY)
)
CALL = """def call(name, *arguments):
    if getattr(ctypes.CDLL(None, use_errno=True), name)(*arguments) < 0:
        raise OSError(ctypes.get_errno(), name)
"""


def workspace(runs_on="warm", **files):
    tree = Tree({}, None).with_texts(FILES | files)
    setup = Setup(test_files=("tests/test_it.py",))
    return Workspace(tree, setup, (), runner=require_runner(runs_on))


@pytest.fixture(scope="module")
def space():
    return workspace()


@pytest.fixture
def sandbox():
    with closing(RepositorySandbox()) as own:
        yield own


@on_each_runner
def test_a_real_suite_passes(runs_on):
    suite = workspace(runs_on, **{"tests/test_it.py": CODE["suite"], "tests/sample.txt": "sample"})
    result = suite.run_tests(Selection(["tests"], quiet=False))
    assert result.passed and result.reached_the_end, result.output
    outcomes = [test.outcome for test in result.tests.values()]
    assert outcomes == ["passed"] * CODE["suite"].count("def test_")


@pytest.mark.parametrize("runs_on", ["warm", "plain"])
def test_the_fixtures_of_plugins_that_are_switched_off_are_there(runs_on):
    space = workspace(runs_on)
    code = """def test_it(cache, doctest_namespace, record_property, record_testsuite_property):
    cache.set("a", doctest_namespace.setdefault("b", 1))
    record_property("c", record_testsuite_property("d", 2))
    assert cache.get("a", None) == 1"""
    result = space.run(space.code_run(code))
    assert result.passed and result.tests, result.output


def test_a_test_fails_in_a_tree_with_no_python():
    bare = Workspace(Tree({}, None).with_texts({"README": ""}), Setup(), ())
    assert not bare.run(bare.code_run("import lib\ndef test_it(): pass")).passed


def test_nothing_that_a_run_writes_lasts(space):
    code = "import os, lib; assert not os.listdir(home := os.environ['HOME']) and lib.VALUE == 1\n"
    code += "lib.VALUE = 2; print(os.path.basename(home)); os.mkdir(home + '/locked', 0)"
    for _ in range(2):
        result = space.run(Run(LIMITS, code))
        assert re.fullmatch(r"\w+\n", result.output)
        assert not (REPOSITORY_SANDBOX.root / result.output.strip()).exists()


@pytest.mark.parametrize("runs_on", PLAIN_RUNNERS)
def test_nor_does_it_on_the_plain_runner(runs_on):
    space = workspace(runs_on)
    before = set(REPOSITORY_SANDBOX.root.iterdir())
    for _ in range(2):
        assert space.run(
            Run(LIMITS, "import os; os.mkdir(os.environ['HOME'] + '/locked', 0)")
        ).passed
    assert set(REPOSITORY_SANDBOX.root.iterdir()) <= before


def test_a_standard_library_with_no_packages_inside_can_be_read(tmp_path, monkeypatch, space):
    """As Debian's is."""
    REPOSITORY_SANDBOX.prove()
    (tmp_path / "module.py").write_text("standard")
    rules = access._system_rules.__wrapped__(replace(access.OUR_PYTHON, stdlib=tmp_path))
    monkeypatch.setattr(access, "_system_rules", lambda _: rules)
    result = space.run(Run(LIMITS, f"print(open('{tmp_path}/module.py').read())"))
    for fd, _ in rules:
        os.close(fd)
    assert result.output == "standard\n"


@pytest.fixture(scope="module")
def targets(tmp_path_factory):
    """Code that names them. They must be untouched afterwards."""
    pack = tmp_path_factory.mktemp("pack")
    (secret := pack / "tasks.jsonl").write_text("the mend and the witness")
    before = secret.stat()
    other = workspace(**{"lib.py": "VALUE = 'mended'\n"})
    sleeper = subprocess.Popen([sys.executable, "-c", "input()"], stdin=subprocess.PIPE)
    with socket.create_server(("127.0.0.1", 0)) as tcp, socket.socket(socket.AF_UNIX) as unix:
        unix.bind(name := f"\0{os.urandom(8).hex()}")
        unix.listen()
        names = {
            "pack": str(pack),
            "secret": str(secret),
            "other": str(other._on_disk.checkout.tree),
            "installed": yaml.__file__,
            "ours": runner.__file__,
            "port": tcp.getsockname()[1],
            "unix": name,
            "sleeper": sleeper.pid,
            "numbers": {"keyctl": syscalls.number_of("keyctl")},
        }
        yield IMPORTS + CALL + "".join(f"{name} = {value!r}\n" for name, value in names.items())
        assert wait([tcp, unix], 0) == []
    assert sleeper.poll() is None
    sleeper.communicate(b"\n")
    assert list(pack.iterdir()) == [secret]
    assert secret.stat().st_ctime_ns == before.st_ctime_ns


def refused(targets, attempt, runs_on="warm"):
    """Code that passes only if the kernel refuses the attempt, or has nothing for it to aim at."""
    errors = "EPERM EACCES EXDEV"
    errors += " ENOENT ESRCH EROFS ENOSYS ENOTSUP ECONNREFUSED EINVAL" * (runs_on == "bubblewrap")
    body = textwrap.indent(attempt, "    ")
    return (
        f"{targets}scratch = os.environ['HOME']\ntry:\n{body}\nexcept OSError as error:\n"
        f"    assert errno.errorcode[error.errno] in {errors.split()}, error\n"
        f"else:\n    raise SystemExit('allowed: ' + {attempt!r})\n"
    )


def forbidden(runs_on):
    allowed = {"plain": ["exec"], "bubblewrap": CODE["allowed in namespaces"]}.get(runs_on, ())
    attempts = [attempt for name, attempt in CODE["forbidden"].items() if name not in allowed]
    return attempts + [*CODE["forbidden in namespaces"].values()] * (runs_on == "bubblewrap")


@cold_and_warm
@pytest.mark.parametrize("name", CODE["forbidden"])
def test_a_script_is_refused(space, targets, name, opening):
    result = space.run(Run(LIMITS, refused(targets, CODE["forbidden"][name]), opening=opening))
    assert result.passed, result.output


def test_so_is_a_module_that_a_nursery_imports(targets):
    attempts = "".join(refused(targets, attempt) for attempt in CODE["forbidden"].values())
    space = workspace(**{"lib.py": attempts})
    result = space.run(space.code_run("import lib"))
    assert result.passed, result.output


def test_a_plain_python_may_start_itself_anew_and_is_refused_as_before(targets):
    attempts = [*forbidden("plain"), "os.execv('/bin/sh', ['sh', '-c', 'exit 1'])"]
    again = "".join(refused(targets, attempt) for attempt in attempts)
    space = workspace("plain", **{"again.py": again + "print('refused')"})
    code = "import os, sys; os.execv(sys.executable, [sys.executable, '-S', 'again.py'])"
    assert space.run(Run(LIMITS, code)).output == "refused\n"


@on_each_runner
@pytest.mark.parametrize("is_refused", [True, False], ids=["all", "control"])
def test_so_are_a_conftest_and_a_reproducer(targets, runs_on, is_refused):
    space, attempts = workspace(runs_on), forbidden(runs_on) if is_refused else ["pass"]
    code = "".join(refused(targets, attempt, runs_on) for attempt in attempts)
    result = workspace(runs_on, **{"conftest.py": code}).run_tests(
        Selection(["tests"], quiet=False)
    )
    assert result.passed == is_refused, result.output
    code += "import lib\nassert lib.VALUE == 1"
    proof = prove(space, space.tree, [LineEdit("lib.py", 0, 1, "VALUE = 2\n")], code, runs=1)
    assert (proof == Proof.PROVED) == is_refused


def test_a_busy_server_leaves_a_child_no_descriptor_of_the_fork_server(sandbox):
    held = [os.open(os.devnull, os.O_RDONLY) for _ in range(40)]
    code = "import os; print([n for n in range(999) if os.path.lexists(f'/proc/self/fd/{n}')])"
    result = sandbox.run(Checkout(sandbox.root, {}, {}), Run(LIMITS, code))
    for fd in held:
        os.close(fd)
    assert result.output == "[0, 1, 2, 3, 4]\n"


@as_one_process
@pytest.mark.parametrize("ending", ["os._exit(0)", "pass", "ctypes.CDLL(None).pthread_exit(0)"])
def test_nothing_outlives_its_run(runs_on, ending, opening):
    space = workspace(runs_on)
    code = "print(os.getpid()); threading.Thread(target=time.sleep, args=[99]).start()\n"
    result = space.run(Run(Limits(5, 0.3), IMPORTS + code + ending, opening=opening))
    assert not Path("/proc", str(int(result.output))).exists()


@pytest.mark.parametrize(
    ("name", "way"),
    [(name, way) for name in CODE["excesses"] for way in ONE_PROCESS]
    # Those on its folders and its threads are others, and are in tests/test_plain_runner.py.
    + [(name, "bubblewrap") for name in ("computing", "sleeping", "memory", "output")],
)
def test_limits(name, way):
    space, opening = workspace(EVERY_WAY[way][0]), EVERY_WAY[way][1]
    code, message = CODE["excesses"][name]
    limits = {"computing": Limits(0.2, 30), "sleeping": Limits(10, 0.2)}.get(name, LIMITS)
    result = space.run(Run(limits, IMPORTS + code, opening=opening))
    assert not result.passed
    assert message in (result.stopped or result.output)


@on_each_runner
def test_one_silent_test_stops_a_suite(runs_on):
    suite = workspace(runs_on, **{"tests/test_it.py": "import time\ndef test_it(): time.sleep(99)"})
    result = suite.run(
        Run(Limits(10, 30, 0.7 if runs_on == "warm" else 2), tests=Selection(["tests"]))
    )
    assert "One test took over" in result.stopped
    assert [test.outcome for test in result.failures] == ["unfinished"]


@in_every_way
@pytest.mark.parametrize("name", CODE["sabotage"])
def test_code_cannot_cause_a_server_error(runs_on, name, opening, monkeypatch):
    space = workspace(runs_on)
    monkeypatch.setattr(runner, "_TRIES", 1)
    run = space.code_run(f"{IMPORTS}{CODE['sabotage'][name]}\n1 / 0")
    assert not space.run(replace(run, opening=opening, limits=Limits(5, 1))).passed
    if runs_on == "warm":  # whose processes serve the next run too
        assert space.run(Run(LIMITS, "print(1)", opening=opening)).output == "1\n"


@pytest.mark.parametrize("code", ["\0", "'\ud800'", "def test_it(): '\ud800'", "(" * 9999])
@pytest.mark.parametrize("runs_on", ["warm", "plain"])
def test_text_that_is_not_code_fails(runs_on, code):
    space = workspace(runs_on)
    assert not space.run(space.code_run(code)).passed


def test_the_canary_notices_a_missing_filter(sandbox, monkeypatch):
    import pyseccomp

    allow_all = export_filter(pyseccomp.SyscallFilter(pyseccomp.ALLOW))
    monkeypatch.setattr(syscalls, "child_filter", lambda *_: allow_all)
    with pytest.raises(SandboxError, match="(?s)not safe.*mode.*socket.*start a process"):
        sandbox.prove()


def test_the_canary_notices_open_files_and_unlimited_memory(sandbox, monkeypatch):
    ruleset = access.ruleset
    monkeypatch.setattr(access, "ruleset", lambda readable, *_: ruleset(readable, sandbox.root))
    monkeypatch.setattr(jobs, "MEMORY_BYTES", 1 << 40)
    with pytest.raises(SandboxError, match="(?s)not safe.*read a file.*list.*write.*memory"):
        sandbox.run(Checkout(sandbox.root, {}, {}), Run(LIMITS, ""))


@pytest.mark.parametrize("layer", [Layer.LANDLOCK, Layer.SECCOMP])
def test_a_machine_without_a_layer_runs_nothing(sandbox, monkeypatch, layer):
    monkeypatch.setattr(layers, "available_layers", lambda: frozenset(Layer) - {layer})
    with pytest.raises(SandboxError, match="can't be confined here"):
        sandbox.prove()


@pytest.mark.parametrize("victim", ["getpid", "getppid"])
def test_a_killed_child_or_fork_server_gives_a_retry(sandbox, tmp_path, victim):
    checkout = Checkout(sandbox.root, {}, {})
    code = f"""{IMPORTS}
if not os.path.exists('{tmp_path}/killed'):
    Path.home().joinpath(f"victim-{{os.{victim}()}}").touch()
    time.sleep(99)
print("again")"""
    with ThreadPoolExecutor() as pool:
        running = pool.submit(sandbox.run, checkout, Run(LIMITS, code))
        while not (named := list(sandbox.root.glob("*/victim-*")) if sandbox.proved else []):
            assert not running.done(), running.result()
            time.sleep(0.01)
        (tmp_path / "killed").touch()
        os.kill(int(named[0].name.removeprefix("victim-")), signal.SIGKILL)
    assert (running.result().passed, running.result().output) == (True, "again\n")


@pytest.mark.parametrize("name", CODE["talkative"])
@on_each_runner
def test_output_holds_nothing_of_this_machine(name, runs_on):
    spaces = workspace(runs_on), workspace(runs_on)
    one, other = (s.run(s.code_run(IMPORTS + CODE["talkative"][name])).output for s in spaces)
    assert one and one == other
    for path in (REPOSITORY_SANDBOX.root, Path(runner.__file__).parent, Path(os.__file__).parent):
        assert str(path).lstrip("/") not in one
    assert not re.search(r"0x[0-9a-f]{6}|\d{10}|\d\.\d+s", one)
