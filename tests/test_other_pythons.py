"""The runners on a repository's own Python and pytest."""

import sys
from dataclasses import replace

import pytest
from pythons import require_python
from runners import PLAIN_RUNNERS, require_runner

from code_review_env.environments.repository_tools import exploring
from code_review_env.environments.repository_tools.tools import RunTests, Search
from code_review_env.graders.proof import Proof, prove
from code_review_env.repositories.edits import LineEdit, edited
from code_review_env.repositories.setups import Setup
from code_review_env.repositories.snapshots import Tree
from code_review_env.repositories.workspace import Workspace
from code_review_env.sandbox.runners import Tests as Selection
from code_review_env.sandbox.warm.runner import WarmRunner

pytestmark = pytest.mark.slow

COMMON = "iniconfig==2.0.0 packaging==23.2 "
RUNTIMES = {
    "3.8": "pytest==4.6.11 pluggy==0.13.1 py==1.11.0 six==1.16.0 attrs==21.4.0 packaging==23.2 "
    "more-itertools==8.14.0 atomicwrites==1.4.0 wcwidth==0.2.13",
    "3.9": COMMON + "pytest==6.2.5 pluggy==1.0.0 py==1.11.0 attrs==21.4.0 toml==0.10.2",
    "{}.{}".format(*sys.version_info): COMMON + "pytest==7.4.4 pluggy==1.3.0",
    "3.13": COMMON + "pytest==8.3.4 pluggy==1.5.0",
}
FILES = {
    "lib.py": "def first(rows):\n    rows = rows[:]\n    return rows[0][1:]\n",
    "pytest.ini": "[pytest]\naddopts = -x -m 'not remote'\nmarkers = remote\npython_classes = Try",
    "tests/conftest.py": "import pytest\n@pytest.fixture\ndef rows(cache): return ['ab', 'cd']",
    "tests/test_lib.py": """import lib, pytest
def test_fails(): assert 0
@pytest.mark.remote
def test_remote(): pass
class TryIt:
    def test_first(self, rows, tmp_path): assert lib.first(rows) == "b"
""",
}
DEFECT = [LineEdit("lib.py", 2, 3, "    return rows[1][1:]\n")]
REPRODUCERS = [
    "import lib\nassert lib.first(['ab', 'cd']) == 'b'",
    "import lib\ndef test_it(rows): assert lib.first(rows) == 'b'",
    "import lib\nasync def test_it(): assert lib.first(['ab', 'cd']) == 'b'",
]


@pytest.fixture(scope="module", params=RUNTIMES)
def space(request):
    require_python(request.param)
    tree, pins = Tree({}, None).with_texts(FILES), RUNTIMES[request.param].split()
    return Workspace(tree, Setup(test_files=["tests/test_lib.py"]), pins, request.param)


def test_code_runs_on_the_runtimes_python_and_pytest(space):
    pin = next(pin for pin in space.requirements if pin.startswith("pytest="))
    code = "import pytest, sys; print('%d.%d pytest==' % sys.version_info[:2] + pytest.__version__)"
    assert space.run(space.code_run(code)).output == f"{space.python} {pin}\n"


@pytest.mark.parametrize("among", [(), ["tests/test_lib.py"]], ids=["cold", "warm"])
def test_its_own_settings_decide_which_tests_there_are(space, among):
    result = space.run_tests(Selection(space.test_files), among=among)
    outcomes = {name.partition("::")[2]: test.outcome for name, test in result.tests.items()}
    assert outcomes == {"test_fails": "failed", "TryIt::test_first": "passed"}
    assert result.reached_the_end


@pytest.mark.parametrize("runner", PLAIN_RUNNERS)
def test_the_plain_runner_runs_them_too(space, runner):
    how = space.tree, space.setup, space.requirements, space.python
    plain = Workspace(*how, require_runner(runner))
    result = plain.run_tests(Selection(space.test_files))
    assert [test.outcome for test in result.tests.values()] == ["failed", "passed"]
    assert (result := plain.run(plain.code_run(REPRODUCERS[1]))).passed, result.output


def test_proofs_are_forked_from_nurseries(space, monkeypatch):
    space.runner.self_test()
    monkeypatch.setattr(WarmRunner, "_run_cold", None)
    faulty = space.tree.with_texts(edited(space.tree, DEFECT))
    head = Workspace(faulty, space.setup, space.requirements, space.python)
    assert {prove(head, space.tree, DEFECT, code) for code in REPRODUCERS} == {Proof.PROVED}
    result = head.run(head.code_run(REPRODUCERS[1]))
    assert result.failed and "test_it" in result.output
    direct = head.code_run("import lib\ndef test_it(): assert lib.first(['ab', 'cb']) == 'b'", True)
    assert head.run(replace(direct, tests=replace(direct.tests, direct=True))).passed


def test_the_tools_work_on_it(space):
    assert exploring.search(space, Search(pattern=r"\w+ first\(")) == "lib.py:1: def first(rows):"
    said = exploring.run_tests(space, RunTests(select="tests/test_lib.py::TryIt"))
    assert said.endswith("[It passed.]"), said


def neighbour(space, **files):
    how = space.setup, space.requirements, space.python
    return Workspace(space.tree.with_texts(files), *how, neighbourhood="street")


def test_neighbours_share_the_start_of_pytest_and_give_what_a_cold_run_gives(space):
    code = "import lib\ndef test_it(rows): assert lib.first(rows) == 0"
    cold = space.run(run := replace(space.code_run(code), opening=None))
    one, other = neighbour(space), neighbour(space, **{"lib.py": "def first(rows): return 0"})
    assert cold.failed and one.run(run).output == cold.output and other.run(run).passed
    parent = replace(run, code="import os\ndef test_it(): print('of', os.getppid())")
    assert one.run(parent).output == other.run(parent).output != space.run(parent).output


def test_a_neighbour_gets_its_own_copy_of_a_module_that_pytest_imports(space):
    installed = space._on_disk.checkout.dependencies
    own = {f"pluggy/{path.name}": path.read_text() for path in installed.glob("pluggy/*.py")}
    own["pluggy/__init__.py"] += "\nIS_OF_THE_TREE = True\n"
    run = space.code_run("import pluggy\ndef test_it(): assert pluggy.IS_OF_THE_TREE")
    assert neighbour(space, **own).run(replace(run, opening=None)).passed


def test_a_quiet_run_reads_no_traceback(space):
    tests = "import linecache\ndef test_a(): 1 / 0\n"
    tests += "def test_b(): assert __file__ not in linecache.cache\n"
    result = neighbour(space, **{"tests/test_lib.py": tests}).run_tests(Selection(space.test_files))
    assert [test.error for test in result.tests.values()] == ["ZeroDivisionError", ""]
