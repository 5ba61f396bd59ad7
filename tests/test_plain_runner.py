"""What only the plain runner does. The guards that all runners share are tested beside theirs."""

import os
import signal
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path

import pytest
import yaml
from runners import PLAIN_RUNNERS, require_runner

from code_review_env.repositories.setups import Setup
from code_review_env.repositories.snapshots import Tree
from code_review_env.repositories.workspace import Workspace, bytecode
from code_review_env.sandbox import SandboxError
from code_review_env.sandbox.common import syscalls
from code_review_env.sandbox.common.layers import Layer, available_layers, export_filter
from code_review_env.sandbox.common.pacing import paced_by
from code_review_env.sandbox.plain import bubblewrap, gauges, processes
from code_review_env.sandbox.plain.runner import PlainRunner
from code_review_env.sandbox.runners import Limits, Run, best_plain_runner
from code_review_env.sandbox.runners import Tests as Selection

pytestmark = pytest.mark.skipif(
    not {Layer.LANDLOCK, Layer.SECCOMP} <= available_layers(), reason="needs Landlock and seccomp"
)

CODE = yaml.safe_load((Path(__file__).parent / "data/repository_code.yaml").read_text())
IMPORTS = "import ctypes, os, signal, socket, subprocess, sys, threading, time\n"
LIMITS = Limits(20, 60)
LIB = "def main():\n    print('head')\nif __name__ == '__main__':\n    main()\n"
SETUP = Setup(metadata={"lib": "1"}, entry_points="[console_scripts]\ntool = lib:main\n")


def workspace(name="bubblewrap", **files):
    tree = Tree({}, None).with_texts({"lib.py": LIB, **files})
    return Workspace(tree, SETUP, (), runner=require_runner(name))


@pytest.fixture(scope="module")
def space():
    return workspace()


def living(name):
    """The ids of the processes that a test has given this name."""
    found = []
    for file in Path("/proc").glob("[0-9]*/comm"):
        with suppress(OSError):
            found += [int(file.parent.name)] * (file.read_text().strip() == name)
    return found


def naming(name):
    return f"ctypes.CDLL(None).prctl(15, b'{name}')\n"


def await_process(name, running):
    while not (found := living(name)):
        assert not running.done(), running.result()
        time.sleep(0.02)
    return found[0]


@pytest.mark.slow
def test_a_suite_that_needs_namespaces_passes():
    suite = workspace(**{"test_it.py": CODE["suite in namespaces"]})
    result = suite.run_tests(Selection(["test_it.py"], quiet=False))
    assert result.passed, result.output
    assert len(result.tests) == CODE["suite in namespaces"].count("def test_")


def test_every_way_to_start_the_code_gets_the_overlay(space):
    code = """os.system("tool; python -m lib; python lib.py; python -Ic 'import lib; lib.main()'")
subprocess.run([sys.executable, "-m", "lib"], env={})
open("lib.py", "w").write("print('edited')")
import lib"""
    overlay = {"lib.py": bytecode("lib.py", LIB.replace("head", "overlay").encode())}
    result = space.run(Run(LIMITS, IMPORTS + code, overlay=overlay))
    assert result.output.split() == ["overlay"] * 5 + ["edited"]
    assert space.run(Run(LIMITS, "import lib; lib.main()")).output == "head\n"


def test_an_optimising_python_leaves_assertions_out():
    space = workspace(**{"lib.py": "assert False"})
    assert space.run(Run(LIMITS, "import os; assert not os.system('python -Om lib')")).passed


def test_probes_of_other_processes_go_to_the_running_test():
    suite = """import os, subprocess, sys
SERVE = "while True: __probes__.add(int(input())); print(flush=True)"
worker = subprocess.Popen([sys.executable, "-c", SERVE], stdin=-1, stdout=-1, bufsize=0)
def ask(probe):
    worker.stdin.write(b"%d\\n" % probe)
    worker.stdout.readline()
def test_first(): ask(1); __probes__.add(2)
def test_again(): ask(1)
def test_fork():
    os.fork() or (__probes__.add(3), os._exit(0))
    os.wait()
"""
    result = workspace(**{"test_it.py": suite}).run_tests(Selection(["test_it.py"]))
    assert [test.probes for test in result.tests.values()] == [{1, 2}, {1}, {3}]


@pytest.mark.parametrize("ending", ["pass", "time.sleep(99)"])
def test_no_process_outlives_its_run(space, ending):
    name = os.urandom(7).hex()
    code = "if not os.fork(): os.setsid(); os.fork(); time.sleep(30); os._exit(0)\n"
    result = space.run(Run(Limits(5, 0.3), IMPORTS + naming(name) + code + "print(1)\n" + ending))
    assert result.output == "1\n" and not living(name)


def test_runs_share_no_loopback_and_no_files(space):
    name = os.urandom(7).hex()
    take = IMPORTS + "held = socket.create_server(('127.0.0.1', 5000)); open('/tmp/f', 'x')\n"
    wait = "signal.signal(15, lambda *_: sys.exit())\n" + naming(name) + "time.sleep(50)"
    with ThreadPoolExecutor() as pool:
        pid = await_process(name, first := pool.submit(space.run, Run(LIMITS, take + wait)))
        second = space.run(Run(LIMITS, take))
        os.kill(pid, signal.SIGTERM)
    assert first.result().passed and second.passed, second.output


@pytest.mark.parametrize("name", CODE["excesses in namespaces"])
def test_limits_hold_for_all_processes_together(space, name, monkeypatch):
    """Each burst is small, and ends by itself."""
    monkeypatch.setattr(gauges, "MOST_TASKS", 12)
    monkeypatch.setattr(gauges, "MOST_FILES", 100)
    monkeypatch.setattr(gauges, "ALL_MEMORY_BYTES", 100 << 20)
    monkeypatch.setattr(bubblewrap, "SPACE_BYTES", 4 << 20)
    code, message = CODE["excesses in namespaces"][name]
    limits = {"computing": Limits(0.5, 60), "sleeping": Limits(10, 0.3)}.get(name.split()[0])
    result = space.run(Run(limits or LIMITS, IMPORTS + code))
    assert not result.passed and message in (result.stopped or result.output)


def test_pages_that_forks_share_count_once(space, monkeypatch):
    monkeypatch.setattr(gauges, "ALL_MEMORY_BYTES", 100 << 20)
    code = "held = b'x' * (40 << 20); os.fork(); os.fork(); time.sleep(0.3)"
    assert space.run(Run(LIMITS, IMPORTS + code)).passed


def test_all_processes_give_way_when_asked(space):
    code = """if os.fork(): sys.exit(os.wait()[1])
while os.getpriority(os.PRIO_PROCESS, 0) < 10: time.sleep(0.01)"""
    with paced_by(lambda seconds: True):
        assert space.run(Run(LIMITS, IMPORTS + code)).passed


@pytest.mark.parametrize("runner", PLAIN_RUNNERS)
def test_a_run_that_is_killed_from_outside_is_repeated(runner):
    space, name = workspace(runner), os.urandom(7).hex()
    with ThreadPoolExecutor() as pool:
        code = IMPORTS + "signal.signal(15, lambda *_: sys.exit())\n"
        # With no namespaces it can't name itself, so it is found by a file that it makes.
        code += naming(name) + f"open(os.environ['HOME'] + f'/{name}-{{os.getpid()}}', 'x')\n"
        running = pool.submit(space.run, Run(LIMITS, code + "time.sleep(50); 1 / 0"))
        root, killed = space._on_disk.checkout.home.parent, []
        for ending in (signal.SIGKILL, signal.SIGTERM):
            found = set()
            while not found:
                assert not running.done(), running.result()
                time.sleep(0.02)
                with suppress(OSError):
                    files = root.glob(f"*/tmp/{name}-*")
                    found = {*living(name), *(int(f.name[15:]) for f in files)} - {*killed}
            killed.append(found.pop())
            os.kill(killed[-1], ending)
    assert running.result().passed


@pytest.mark.parametrize(
    ("runner", "deeds"), [("plain", "socket.*start a process"), ("bubblewrap", "make a namespace")]
)
def test_the_canary_notices_a_missing_filter(runner, deeds, monkeypatch):
    import pyseccomp

    require_runner(runner)
    allow_all = export_filter(pyseccomp.SyscallFilter(pyseccomp.ALLOW))
    monkeypatch.setattr(syscalls, "child_filter", lambda *_: allow_all)
    monkeypatch.setattr(processes, "namespace_filter", lambda: allow_all)
    with pytest.raises(SandboxError, match=f"(?s)not safe.*{deeds}"):
        PlainRunner(runner == "bubblewrap").self_test()


@pytest.mark.parametrize("said", [None, "bwrap: No permissions to create new namespace"])
def test_a_machine_without_namespaces_is_told_the_cure(said, tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", str(tmp_path))
    if said:
        (tmp_path / "bwrap").write_text(f"#!/bin/sh\necho {said} >&2\nexit 1")
        (tmp_path / "bwrap").chmod(0o755)
    monkeypatch.setattr(
        "code_review_env.sandbox.runners.PLAIN_IN_BUBBLEWRAP", it := PlainRunner(True)
    )
    with pytest.raises(SandboxError, match=f"{said or 'missing'}.*Install bubblewrap.*Docker"):
        it.self_test()
    assert best_plain_runner.__wrapped__().needs == ()
