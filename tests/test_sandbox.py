"""Ordinary Python runs as it would plainly, and each layer holds when it stands alone."""

import ast
import os
import subprocess
import sys
import tempfile

import pytest
import yaml
from support import ROOT

from code_review_env.sandbox import SANDBOX, Ending, Expression, Job, Raised, Sandbox, SandboxError
from code_review_env.sandbox.common.layers import Layer, available_layers
from code_review_env.sandbox.one_file import confinement, runner
from code_review_env.sandbox.one_file.codec import encode
from code_review_env.sandbox.one_file.modules import MODULES

pytestmark = pytest.mark.skipif(Layer.SECCOMP not in available_layers(), reason="needs seccomp")

ORDINARY = yaml.safe_load((ROOT / "tests/data/ordinary_programs.yaml").read_bytes())
HARMLESS = yaml.safe_load((ROOT / "tests/data/harmless_calls.yaml").read_bytes())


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


@pytest.mark.parametrize("name", HARMLESS)
def test_a_harmless_call_gives_what_it_gives_plainly(name):
    code = f"import io, os, sys\nresult = None\n{HARMLESS[name]}"
    script = f"import os\nout = os.dup(2)\n{code}\nos.write(out, ascii(result).encode())"
    plainly = subprocess.run(
        [sys.executable, "-SXutf8", "-Wignore", "-c", script],
        env={**os.environ, "HOME": "/home/user"},  # the user may have no account
        stdin=subprocess.DEVNULL,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.PIPE,
        check=True,
    )
    assert evaluate(SANDBOX, code, "result") == ast.literal_eval(plainly.stderr.decode())


# Prints what imports plainly, of the modules named and of all that their source imports anywhere.
FIND_IMPORTS = r"""
import importlib.util, re, sys
wanted, found = set(sys.argv[1:]), []
while wanted:
    name = wanted.pop()
    found.append(name)
    try:
        __import__(name)
        module = sys.modules[name]
    except Exception:
        continue
    print(name, file=sys.stderr)
    if not getattr(module, "__file__", "").endswith(".py"):
        continue
    source = open(module.__file__, encoding="latin-1").read()
    for base, names in re.findall(r"\n *(?:from ([\w.]+) )?import ([\w., ]+)", source):
        if base.startswith(".") and not module.__package__:
            continue
        base = base and importlib.util.resolve_name(base, module.__package__)
        for each in (base, *(f"{base}.{n.split()[0]}" for n in names.split(",") if n.strip())):
            each = each.lstrip(".")
            top = each.partition(".")[0]
            is_module = not base or each == base or hasattr(sys.modules.get(base), "__path__")
            if is_module and top in sys.stdlib_module_names and "__main__" not in each:
                wanted |= {each} - set(found)
    wanted = {each for each in wanted if not each.startswith(("antigravity", "lib2to3"))}
"""


@pytest.mark.slow
def test_every_standard_module_imports_and_all_that_it_imports_lazily():
    """Modules that C code imports, such as `_pylong`, are among the standard names."""
    programs = {"antigravity", "idlelib", "lib2to3", "turtledemo"}
    names = MODULES | sys.stdlib_module_names - programs
    command = [sys.executable, "-SB", "-Wignore", "-c", FIND_IMPORTS, *names]
    built = subprocess.run(command, capture_output=True, text=True, check=True).stderr.split()
    assert {"concurrent.futures.process", "_strptime", "email.generator"} < set(built)
    report = SANDBOX.run(Job("", [[Expression(f"import {name}; 1") for name in built]]))
    assert len(report.outcomes) == len(built)
    assert [name for name, got in zip(built, report.outcomes) if isinstance(got, Raised)] == []


def test_what_is_found_on_disk_is_nothing(public_file):
    code = f"import os, pathlib\npath = {public_file!r}"
    asked = "pathlib.Path(path).exists(), os.access(path, os.R_OK), os.path.isdir('/')"
    assert evaluate(SANDBOX, code, asked) == (False, False, False)
    assert evaluate(SANDBOX, code, "os.stat(path)") == "FileNotFoundError"
    assert evaluate(SANDBOX, code, "open(path, 'w')") == "PermissionError"


def test_the_host_is_not_named():
    names = "os.uname().nodename, platform.node(), socket.gethostname()"
    assert evaluate(SANDBOX, "import os, platform, socket, smtplib", names) == ("sandbox",) * 3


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


def test_a_fork_server_leaves_no_classes_for_a_child_to_build(confined_by):
    made_since_fork = "[x.__name__ for x in gc.get_objects() if isinstance(x, type)]"
    code = "import sys; gc = sys.modules['gc']"  # importing it would pick a larger fork server
    assert evaluate(confined_by(), code, made_since_fork) == []


def test_a_batch_that_takes_many_reads_arrives_whole():
    for size in (*range(3900, 4100, 7), 3 << 20):
        question = Expression("len(result), result[-1]", encode("a" * size + "z"))
        report = SANDBOX.run(Job("", [[question], [question]]))
        assert [outcome.value() for outcome in report.outcomes] == [(size + 1, "z")] * 2


def test_a_child_may_use_nearly_all_of_its_memory_limit():
    size = confinement.MEMORY_BYTES - (48 << 20)
    assert evaluate(SANDBOX, "", f"len(bytes({size}))") == size


def test_a_child_whose_filter_does_not_load_runs_nothing(confined_by, monkeypatch):
    monkeypatch.setattr(confinement, "_child_filter", lambda: b"\xff" * 8)
    monkeypatch.setattr(runner, "_TRIES", 1)
    with pytest.raises(SandboxError):
        confined_by(Layer.SECCOMP).run(Job("", [[]]))


def test_the_server_hides_its_memory():
    script = (
        "import ctypes\nfrom code_review_env.sandbox.common.layers import hide_own_memory\n"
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


def layers_after(preparation):
    """In a new process, since they are found once. It also proves the sandbox."""
    script = (
        f"{preparation}\nfrom code_review_env.sandbox import SANDBOX, confinement\n"
        "print(*confinement.available_layers()); SANDBOX.self_test()"
    )
    return set(subprocess.check_output([sys.executable, "-c", script], text=True).split())


def test_a_kernel_with_an_odd_name_and_no_landlock_loses_only_that_layer():
    assert layers_after(
        "import errno, platform, pyseccomp as s\nplatform.release = lambda: '6.1.85+'\n"
        "old = s.SyscallFilter(s.ALLOW); old.add_rule(s.ERRNO(errno.ENOSYS), 444); old.load()"
    ) == available_layers() - {Layer.LANDLOCK}


def test_a_stale_errno_loses_no_layer():
    stale = "import ctypes, landlock, pyseccomp; ctypes.set_errno(2)"
    assert layers_after(stale) == available_layers()


def test_an_old_libseccomp_builds_the_same_filters_or_says_what_it_lacks(monkeypatch):
    import pyseccomp

    builders = confinement._fork_server_filter, confinement._child_filter
    filters, resolve = [build() for build in builders], pyseccomp.resolve_syscall
    unknown = {"close_range", "faccessat2"}
    monkeypatch.setattr(
        pyseccomp, "resolve_syscall", lambda a, name: -1 if name in unknown else resolve(a, name)
    )
    assert [build.__wrapped__() for build in builders] == filters
    unknown.add("getrandom")
    with pytest.raises(SandboxError, match="libseccomp doesn't know the call getrandom"):
        confinement._fork_server_filter.__wrapped__()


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
