"""A run forked from a warm process gives what a cold one gives, and leaves it nothing."""

import os
import signal
from contextlib import closing
from dataclasses import replace
from pathlib import Path

import pytest
from test_repository_sandbox import LIMITS, pytestmark, workspace

from code_review_env.repositories.workspace import bytecode
from code_review_env.sandbox.runners import Checkout, Opening, RepositorySandbox, Run
from code_review_env.sandbox.runners import Tests as Selection
from code_review_env.sandbox.warm import idle as nurseries

__all__ = ["pytestmark"]

LIBRARY = "import os\nIMPORTED_BY = os.getpid()\n"
IS_WARM = "import lib, os\nprint(lib.IMPORTED_BY != os.getpid())\n"


def output_of(space, code, **overlay):
    run = replace(space.code_run(code), overlay={p: bytecode(p, t) for p, t in overlay.items()})
    return space.run(run).output


def test_runs_share_an_import_and_nothing_else():
    space = workspace(**{"lib.py": LIBRARY + "SEEN = []"})
    code = IS_WARM + "import random\nlib.SEEN.append(1)\n"
    code += "print(lib.SEEN, os.listdir(home := os.environ['HOME']), random.random())\n"
    code += "os.mkdir(home + '/locked', 0); open(home + '/file', 'w')"
    cold = space.run(Run(LIMITS, code)).output
    assert cold.startswith("False\n[1] [] 0.")
    assert [output_of(space, code) for _ in range(3)] == [cold.replace("False", "True")] * 3


def test_each_run_finds_the_small_files_that_the_import_left():
    space = workspace(**{"lib.py": LIBRARY + "open(os.environ['HOME'] + '/a', 'w').write('1')"})
    code = IS_WARM + "print(open(path := os.environ['HOME'] + '/a').read()); os.remove(path)"
    assert [output_of(space, code) for _ in range(2)] == ["True\n1\n"] * 2


@pytest.mark.parametrize(
    "leftover",
    [
        "print('hello', file=__import__('sys').stderr, end='')",
        "import threading, time; threading.Thread(target=time.sleep, args=[9], daemon=1).start()",
        "FILE = open(__file__)",
        "import mmap; SHARED = mmap.mmap(-1, 10)",
        "open(os.environ['HOME'] + '/cache', 'w').truncate(2 << 20)",
    ],
    ids=["output", "thread", "open file", "shared memory", "large scratch file"],
)
def test_an_import_that_leaves_what_forks_would_share_or_lose_is_done_afresh(leftover):
    space = workspace(**{"lib.py": LIBRARY + leftover})
    assert [output_of(space, IS_WARM)[-6:] for _ in range(2)] == ["False\n"] * 2


def test_an_import_that_fails_shows_its_error():
    assert "ZeroDivisionError" in output_of(workspace(**{"lib.py": "1 / 0"}), "import lib")


@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        ("return 1", "return 5", "True\n5 2 3 4"),
        ("return 2", "return 5", "False\n1 5 3 4"),  # which the import has called
        ("THREE = 3", "THREE = 5", "False\n1 2 5 4"),
        ("n=4", "n=5", "False\n1 2 3 5"),
    ],
    ids=["function", "function that has run", "constant", "default"],
)
def test_an_overlay_acts_as_if_it_had_been_imported(old, new, expected):
    library = LIBRARY + "def one(): return 1\ndef two(): return 2\nTWO = two()\nTHREE = 3\n"
    library += "def four(n=4): return n\nALIASES = [one]\n"
    space = workspace(**{"lib.py": library})
    code = IS_WARM + "print(lib.ALIASES[0](), lib.TWO, lib.THREE, lib.four())"
    assert (
        output_of(space, code, **{"lib.py": library.replace(old, new).encode()}) == f"{expected}\n"
    )
    assert output_of(space, code) == "True\n1 2 3 4\n"


def test_a_nursery_gets_one_fork_for_each_run():
    greedy = """
wait, REFUSALS = os.wait4, []
def fork_again(*arguments):
    try:
        os.fork() or os._exit(0)
    except PermissionError:
        REFUSALS.append(1)
    return wait(*arguments)
os.wait4 = fork_again
"""
    space = workspace(**{"lib.py": LIBRARY + greedy})
    refusals = [output_of(space, "import lib\nprint(len(lib.REFUSALS))") for _ in range(3)]
    assert refusals == ["0\n", "1\n", "2\n"]


def test_a_nursery_that_starts_a_thread_later_on_is_ended():
    sly = """
import threading, time
wait = os.wait4
def start_a_thread(*arguments):
    threading.Thread(target=time.sleep, args=[9], daemon=True).start()
    return wait(*arguments)
os.wait4 = start_a_thread
"""
    space = workspace(**{"lib.py": LIBRARY + sly})
    assert output_of(space, IS_WARM + "lib.time.sleep(0.3)") == "False\n"


def test_a_killed_nursery_is_replaced():
    space = workspace(**{"lib.py": LIBRARY})
    os.kill(int(output_of(space, "import lib\nprint(lib.IMPORTED_BY)")), signal.SIGKILL)
    assert [output_of(space, IS_WARM) for _ in range(2)] == ["False\n", "True\n"]


@pytest.mark.parametrize(("limit", "value"), [("MOST_NURSERIES", 2), ("NURSERY_BYTES", 70 << 20)])
def test_idle_nurseries_stay_within_the_budget(monkeypatch, limit, value):
    monkeypatch.setattr(nurseries, limit, value)
    files = {"lib.py": f"{LIBRARY}BALLAST = b'x' * (25 << 20)".encode()}
    run = Run(LIMITS, "import lib\nprint(lib.IMPORTED_BY)", opening=Opening("import lib"))
    with closing(RepositorySandbox()) as sandbox:
        checkouts = [Checkout(sandbox.root, files, {}) for _ in range(4)]
        processes = [Path("/proc", sandbox.run(c, run).output.strip()) for c in checkouts]
        assert [process.exists() for process in processes] == [False, False, True, True]


def test_work_that_passes_each_tree_once_keeps_fewer_nurseries_while_it_lasts():
    run = Run(LIMITS, "import lib\nprint(lib.IMPORTED_BY)", opening=Opening("import lib"))
    with closing(RepositorySandbox()) as sandbox:

        def left_of_three():
            checkouts = [Checkout(sandbox.root, {"lib.py": LIBRARY.encode()}, {}) for _ in range(3)]
            processes = [Path("/proc", sandbox.run(c, run).output.strip()) for c in checkouts]
            return sum(process.exists() for process in processes)

        with sandbox.keeping_warm(1):
            assert left_of_three() == 1
        assert left_of_three() == 3


def test_tests_forked_from_a_collected_suite_are_those_that_were_asked_for():
    files = {f"tests/test_{n}.py": "def test_one(): pass\ndef test_two(): 1 / 0\n" for n in "ab"}
    space = workspace(**files)
    for tests in (
        Selection(["tests/test_b.py"]),
        Selection([*files], {"tests/test_a.py::test_one"}),
    ):
        warm, cold = (space.run_tests(tests, among=among).tests for among in ([*files], []))
        assert cold and [t[:3] for t in warm.values()] == [t[:3] for t in cold.values()]


def test_a_slow_import_takes_none_of_a_runs_own_time():
    space = workspace(**{"lib.py": "import time\nwhile time.process_time() < 0.6: pass"})
    run = space.code_run("import lib")
    assert space.run(replace(run, limits=run.limits._replace(cpu_seconds=0.3))).passed


SOURCE = LIBRARY + 'LIMIT = 1\n\n\ndef one():\n    """One."""\n    return 1\n'


@pytest.mark.parametrize(
    ("edit", "module", "check", "reaches_the_end"),
    [
        (("return 1", "return 2"), "", "lib.one() == 2 and lib.IMPORTED_BY != os.getpid()", True),
        (("LIMIT", "\n\nLIMIT"), "", "lib.one() == 1", True),
        (("return 1", "return 2"), "ONE = lib.one()", "True", False),
        (("LIMIT = 1", "LIMIT = 2"), "", "True", False),
        (("One.", "Two."), "", "True", False),
        (("return 1", "return ("), "", "True", False),
        (("return 1", "return 2"), "", "inspect.getsource(lib.one)", False),
        (("return 1", "return 2"), "", "open('tests/../lib.py')", False),
        (("return 1", "return 2"), "TEXT = open(lib.__file__).read()", "True", False),
        (("return 1", "return 2"), "", "open('NOTES').read()", False),
    ],
)
def test_a_run_with_sources_ends_early_if_it_could_tell(edit, module, check, reaches_the_end):
    tests = f"import inspect, os, lib\n{module}\ndef test_it(): assert {check}\n"
    space = workspace(**{"lib.py": SOURCE, "NOTES": "old", "tests/test_it.py": tests})
    sources = {"lib.py": SOURCE.replace(*edit).encode(), "NOTES": b"new"}
    run = Run(LIMITS, tests=Selection(space.test_files), opening=Opening(takes_sources=True))
    result = space.run(replace(run, sources=sources))
    assert (result.reached_the_end, result.passed) == (reaches_the_end, reaches_the_end)
