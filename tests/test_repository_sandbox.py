"""The sandbox for a repository's code. Every attempt aims at something that the test made."""

import os
import re
import select
import signal
import socket
import subprocess
import sys
import textwrap
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from dataclasses import replace
from pathlib import Path

import pytest
import yaml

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
from code_review_env.sandbox.warm import runner

pytestmark = pytest.mark.skipif(
    not {Layer.LANDLOCK, Layer.SECCOMP} <= available_layers(), reason="needs Landlock and seccomp"
)

DATA = Path(__file__).parent / "data"
CODE = yaml.safe_load((DATA / "repository_code.yaml").read_text())
IMPORTS = "import ctypes, fcntl, mmap, os, resource, signal, socket, subprocess, sys, tempfile\n"
IMPORTS += "import threading, time\nfrom pathlib import Path\n"
LIMITS = Limits(10, 30)
FILES = {"lib.py": "VALUE = 1\n", "tests/test_it.py": "def test_it(): pass\n"}
cold_and_warm = pytest.mark.parametrize(
    "opening", [None, Opening("import lib")], ids=["cold", "warm"]
)


def workspace(**files):
    tree = Tree({}, None).with_texts(FILES | files)
    return Workspace(tree, Setup(test_files=("tests/test_it.py",)), ())


@pytest.fixture(scope="module")
def space():
    return workspace()


@pytest.fixture
def sandbox():
    with closing(RepositorySandbox()) as own:
        yield own


def test_a_real_suite_passes():
    suite = workspace(**{"tests/test_it.py": CODE["suite"], "tests/sample.txt": "sample"})
    result = suite.run_tests(Selection(["tests"], quiet=False))
    assert result.passed and result.reached_the_end, result.output
    outcomes = [test.outcome for test in result.tests.values()]
    assert outcomes == ["passed"] * CODE["suite"].count("def test_")


def test_the_fixtures_of_plugins_that_are_switched_off_are_there(space):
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
        }
        yield IMPORTS + "".join(f"{name} = {value!r}\n" for name, value in names.items())
        assert select.select([tcp, unix], [], [], 0)[0] == []
    assert sleeper.poll() is None
    sleeper.communicate(b"\n")
    assert list(pack.iterdir()) == [secret]
    assert secret.stat().st_ctime_ns == before.st_ctime_ns


def refused(targets, attempt):
    """Code that passes only if the kernel refuses the attempt."""
    body = textwrap.indent(attempt, "    ")
    return (
        f"{targets}scratch = os.environ['HOME']\ntry:\n{body}\nexcept OSError as error:\n"
        "    assert error.errno in (1, 13, 18), error  # EPERM, EACCES, EXDEV\n"
        "else:\n    raise SystemExit('it was allowed')\n"
    )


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


@pytest.mark.parametrize("attempts", [CODE["forbidden"].values(), ["pass"]], ids=["all", "control"])
def test_so_are_a_conftest_and_a_reproducer(space, targets, attempts):
    code, is_refused = "".join(refused(targets, a) for a in attempts), "pass" not in attempts
    result = workspace(**{"conftest.py": code}).run_tests(Selection(["tests"], quiet=False))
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


@cold_and_warm
@pytest.mark.parametrize("ending", ["os._exit(0)", "pass", "ctypes.CDLL(None).pthread_exit(0)"])
def test_nothing_outlives_its_run(space, ending, opening):
    code = "print(os.getpid()); threading.Thread(target=time.sleep, args=[99]).start()\n"
    result = space.run(Run(Limits(5, 0.3), IMPORTS + code + ending, opening=opening))
    assert not Path("/proc", str(int(result.output))).exists()


@cold_and_warm
@pytest.mark.parametrize("name", CODE["excesses"])
def test_limits(space, name, opening):
    code, message = CODE["excesses"][name]
    limits = {"computing": Limits(0.2, 30), "sleeping": Limits(10, 0.2)}.get(name, LIMITS)
    result = space.run(Run(limits, IMPORTS + code, opening=opening))
    assert not result.passed
    assert message in (result.stopped or result.output)


def test_one_silent_test_stops_a_suite():
    suite = workspace(**{"tests/test_it.py": "import time\ndef test_it(): time.sleep(99)"})
    result = suite.run(Run(Limits(10, 30, 0.7), tests=Selection(["tests"])))
    assert "One test took over" in result.stopped
    assert [test.outcome for test in result.failures] == ["unfinished"]


@cold_and_warm
@pytest.mark.parametrize("name", CODE["sabotage"])
def test_code_cannot_cause_a_server_error(space, name, opening, monkeypatch):
    monkeypatch.setattr(runner, "_TRIES", 1)
    run = space.code_run(f"{IMPORTS}{CODE['sabotage'][name]}\n1 / 0")
    assert not space.run(replace(run, opening=opening)).passed
    assert space.run(Run(LIMITS, "print(1)", opening=opening)).output == "1\n"


@pytest.mark.parametrize("code", ["\0", "'\ud800'", "def test_it(): '\ud800'", "(" * 9999])
def test_text_that_is_not_code_fails(space, code):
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
    monkeypatch.setattr(runner, "MEMORY_BYTES", 1 << 40)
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
def test_output_holds_nothing_of_this_machine(name):
    spaces = workspace(), workspace()
    one, other = (s.run(s.code_run(IMPORTS + CODE["talkative"][name])).output for s in spaces)
    assert one and one == other
    for path in (REPOSITORY_SANDBOX.root, Path(runner.__file__).parent, Path(os.__file__).parent):
        assert str(path).lstrip("/") not in one
    assert not re.search(r"0x[0-9a-f]{6}|\d{10}|\d\.\d+s", one)
