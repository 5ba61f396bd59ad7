"""Ordinary Python runs as it would plainly, and each layer holds when it stands alone."""

import ast
import os
import subprocess
import sys
import tempfile

import pytest
import yaml
from support import ROOT

from code_review_env.sandbox import (
    SANDBOX,
    Ending,
    Expression,
    Job,
    Raised,
    Sandbox,
    SandboxError,
    runner,
)
from code_review_env.sandbox.confinement import Layer, available_layers
from code_review_env.sandbox.modules import MODULES

pytestmark = pytest.mark.skipif(Layer.SECCOMP not in available_layers(), reason="needs seccomp")

ORDINARY = yaml.safe_load((ROOT / "tests/data/ordinary_programs.yaml").read_bytes())


def evaluate(sandbox, code, expression):
    report = sandbox.run(Job(code, [[Expression(expression)]]))
    assert report.ending == Ending.FINISHED, report
    (outcome,) = report.outcomes
    return outcome.classes[0] if isinstance(outcome, Raised) else outcome.value()


@pytest.fixture
def confined_by():
    sandboxes = []

    def make(*layers):
        if not available_layers().issuperset(layers):
            pytest.skip(f"this machine lacks one of {layers}")
        sandboxes.append(Sandbox(frozenset(layers)))
        return sandboxes[-1]

    yield make
    for sandbox in sandboxes:
        sandbox.close()


@pytest.fixture(scope="module")
def without_landlock():
    sandbox = Sandbox(available_layers() - {Layer.LANDLOCK})
    yield sandbox
    sandbox.close()


@pytest.mark.parametrize("name", ORDINARY)
def test_ordinary_python_gives_what_it_gives_plainly(name, without_landlock, tmp_path):
    (tmp_path / "plain.py").write_bytes(f"{ORDINARY[name]}\nprint('\\n' + ascii(result))".encode())
    printed = subprocess.check_output([sys.executable, "-Xutf8", tmp_path / "plain.py"])
    plainly = ast.literal_eval(printed.splitlines()[-1].decode())
    assert evaluate(SANDBOX, ORDINARY[name], "result") == plainly
    assert evaluate(without_landlock, ORDINARY[name], "result") == plainly


def test_every_documented_module_imports():
    script = (
        "import sys\nfor name in sys.argv[1:]:\n"
        "    try: __import__(name); print(name)\n    except ImportError: pass"
    )
    built = subprocess.check_output([sys.executable, "-c", script, *MODULES], text=True).split()
    assert len(built) > 100
    assert [name for name in built if evaluate(SANDBOX, f"import {name}", "1") != 1] == []


def test_a_main_block_is_not_run():
    assert evaluate(SANDBOX, "x = 1\nif __name__ == '__main__':\n    x = input()", "x") == 1


def test_random_and_hashes_are_the_same_on_every_fork_server(without_landlock):
    draw = "random.random(), hash('a')"
    first = evaluate(SANDBOX, "import random", draw)
    assert evaluate(SANDBOX, "import random, uuid", draw) == first
    assert evaluate(without_landlock, "import random", draw) == first


@pytest.fixture
def public_file():
    with tempfile.NamedTemporaryFile() as file:
        os.chmod(file.name, 0o666)
        yield file.name


@pytest.mark.parametrize(
    ("layer", "probe", "refusal"),
    [
        (Layer.SECCOMP, "open(path).read()", "PermissionError"),
        (Layer.SECCOMP, "socket.socket().close()", "PermissionError"),
        (Layer.SECCOMP, "os.fork() or os._exit(0)", "PermissionError"),
        (Layer.SECCOMP, "os.kill(os.getppid(), 0)", "PermissionError"),
        (Layer.SECCOMP, "threading.Thread().start()", "RuntimeError"),
        (Layer.LANDLOCK, "open(path).read()", "PermissionError"),
        (Layer.LANDLOCK, "open(path, 'w').close()", "PermissionError"),
        (Layer.LANDLOCK, "open(os.__file__).close()", "PermissionError"),
        (Layer.RLIMITS, "len(bytes(1 << 30))", "MemoryError"),
        (Layer.RLIMITS, "os.write(os.open(path, os.O_WRONLY), b'x')", "OSError"),
        (Layer.PRIVILEGES, "open(f'/proc/{os.getppid()}/environ').close()", "PermissionError"),
    ],
)
def test_each_layer_holds_alone(confined_by, public_file, layer, probe, refusal):
    code = f"import os, socket, threading\npath = {public_file!r}"
    assert evaluate(confined_by(), code, f"{probe}; 'done'") == "done"
    assert evaluate(confined_by(layer), code, probe) == refusal


def test_privileges_are_given_up_for_good(confined_by):
    status = "'NoNewPrivs:\\t1' in open('/proc/self/status').read(), os.getuid() > 0"
    assert evaluate(confined_by(Layer.PRIVILEGES), "import os", status) == (True, True)


def test_the_process_limit_holds_without_seccomp(confined_by):
    sandbox = confined_by(Layer.RLIMITS, Layer.PRIVILEGES)  # the limit doesn't bind root
    assert evaluate(sandbox, "import os", "os.fork() or os._exit(0)") == "BlockingIOError"


def test_the_clock_holds_with_no_layers(confined_by):
    job = Job("while True: pass", [[]], cpu_seconds=0.1)
    assert confined_by().run(job).ending == Ending.TIMEOUT


def test_a_child_inherits_no_descriptor_but_its_channel(confined_by):
    listing = "sorted(os.listdir('/proc/self/fd'))"  # 4 is the listing's own
    assert evaluate(confined_by(), "import os", listing) == ["0", "1", "2", "3", "4"]


def test_the_server_hides_its_memory():
    script = (
        "import ctypes\nfrom code_review_env.sandbox.confinement import hide_own_memory\n"
        "dumpable = lambda: print(ctypes.CDLL(None).prctl(3))\n"
        "dumpable(); hide_own_memory(); dumpable()"
    )
    assert subprocess.check_output([sys.executable, "-c", script]) == b"1\n0\n"


def test_the_canary_notices_a_missing_layer(monkeypatch):
    monkeypatch.setattr(runner, "available_layers", lambda: frozenset({Layer.SECCOMP}))
    sandbox = Sandbox()
    with pytest.raises(SandboxError, match="could exceed the memory limit"):
        sandbox.run(Job("", [[]]))
    sandbox.close()


def test_with_no_confinement_code_runs_only_under_the_unsafe_flag(monkeypatch):
    monkeypatch.setattr(runner, "available_layers", frozenset)
    sandbox = Sandbox()
    with pytest.raises(SandboxError, match="Docker"):
        sandbox.run(Job("", [[]]))
    monkeypatch.setenv("CODE_REVIEW_ENV_UNSAFE", "1")
    assert evaluate(sandbox, "x = 2", "x") == 2
    sandbox.close()


def test_a_forked_trainer_gets_a_sandbox_of_its_own():
    script = (
        "import os\nfrom code_review_env.sandbox import *\n"
        "def sevens(n): return all(SANDBOX.run(Job(f'x = {n}', [[Expression('x')]]))"
        ".outcomes[0].value() == n for _ in range(50))\n"
        "sevens(1)\nif pid := os.fork(): print(sevens(2), os.waitpid(pid, 0)[1])\n"
        "else: raise SystemExit(not sevens(3))"
    )
    assert subprocess.check_output([sys.executable, "-c", script]) == b"True 0\n"


def test_the_docs_list_the_modules():
    listed = (ROOT / "docs/security.md").read_text().split("```text")[1].split("```")[0]
    assert listed.split() == sorted(MODULES)
