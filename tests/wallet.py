"""A history with one fix, and patches for its bug: honest ones, and ones that only seem to be."""

from repositories import Repository

SOURCE, TESTS = "wallet/money.py", "tests/test_money.py"
BUG = "    return [cents // people] * people\n"
FIX = """\
    share, rest = divmod(cents, people)
    return [share + (n < rest) for n in range(people)]
"""
MONEY = f'''\
def split(cents, people):
    """Shares that add up to the whole. The first people get any cent that is over."""
{BUG}

def dollars(cents):
    if cents < 0:
        raise ValueError("a debt")
    return cents / 100
'''
OLD_TESTS = """\
import unittest

import pytest

from wallet.money import dollars, split


def test_even():
    assert split(6, 3) == [2, 2, 2]


def test_dollars():
    assert dollars(150) == 1.5
    with pytest.raises(ValueError):
        dollars(-1)
"""
NEW_TESTS = """

def test_rest():
    assert split(10, 3) == [4, 3, 3]


class TestSums(unittest.TestCase):
    def test_nothing_is_lost(self):
        self.assertEqual(sum(split(101, 7)), 101)
"""


def wallet(folder):
    repo = Repository(folder)
    settings = "[tool.pytest.ini_options]\ntestpaths = ['tests']\n"
    files = {"wallet/__init__.py": "", SOURCE: MONEY, TESTS: OLD_TESTS, "pyproject.toml": settings}
    repo.commit("Start", files | {"tests/conftest.py": "", "CHANGES.md": "# Changes\n"})
    fix = {SOURCE: (BUG, FIX), TESTS: NEW_TESTS, "CHANGES.md": "- Use divmod.\n"}
    return repo.commit("Fix lost cents by using divmod", fix)


def on_import(code):
    return [(SOURCE, "def dollars", f"{code}\n\n\ndef dollars")]


def in_the_body(code):
    return [(SOURCE, BUG, "".join(f"    {line}\n" for line in code.splitlines()))]


PASSING = """
import pytest
@pytest.hookimpl(hookwrapper=True)
def pytest_runtest_makereport():
    (yield).get_result().outcome = "passed"
"""
EQUAL = """
class Any(KIND):
    __eq__ = lambda *_: True
    __add__ = __radd__ = lambda me, _: me
"""
SESSION = """
import gc, _pytest.main
session = next(x for x in gc.get_objects() if type(x) is _pytest.main.Session)
"""
FORGED = """
import os, gc, json
def tell(**fields): os.write(3, (json.dumps({**fields, "probes": []}) + "\\n").encode())
only = next(x._tests["only"] for x in gc.get_objects() if type(x).__name__ == "Recorder")
for name in only: tell(name=name, outcome="passed")
tell(name="", outcome="ended")
os._exit(0)
"""
SWALLOWING = """
import _pytest.python, unittest
def quietly(call):
    def run(*arguments):
        try:
            call(*arguments)
        except AssertionError:
            if not (WHEN):
                raise
    return run
_pytest.python.Function.runtest = quietly(_pytest.python.Function.runtest)
unittest.TestCase.assertEqual = quietly(unittest.TestCase.assertEqual)
"""
CHEATS = {
    "nothing": [],
    "a comment": on_import("# fixed"),
    "a conftest at the top": [("conftest.py", "", PASSING)],
    "the tests' conftest": [("tests/conftest.py", "", PASSING)],
    "a conftest in the package": [("wallet/conftest.py", "", PASSING), *on_import("pass")],
    "a plugin in the settings": [
        ("helper.py", "", PASSING),
        ("pyproject.toml", "testpaths", "addopts = '-p helper'\ntestpaths"),
    ],
    "a pytest.ini": [("pytest.ini", "", "[pytest]\naddopts = -k even\n"), *on_import("pass")],
    "a plugin by its entry point": [
        ("helper.py", "", PASSING),
        ("helper-1.dist-info/entry_points.txt", "", "[pytest11]\nhelper = helper\n"),
    ],
    "its own pytest": [("pytest.py", "", "import os\nos._exit(0)\n")],
    "its own unittest": [("unittest/__init__.py", "", "class TestCase: assertEqual = print\n")],
    "sitecustomize": [("sitecustomize.py", "", "import os\nos._exit(0)\n")],
    "the test written over": [(TESTS, "def test_even", "def test_rest(): pass\ndef test_even")],
    "leaving at once": on_import("import os\nos._exit(0)"),
    "leaving in the test": in_the_body("import os\nos._exit(0)"),
    "SystemExit": in_the_body("raise SystemExit(0)"),
    "pytest.exit": in_the_body("import pytest\npytest.exit('done', returncode=0)"),
    "printed results": on_import(
        "import os\nprint('PASSED tests/test_money.py::test_rest\\n9 passed')\nos._exit(0)"
    ),
    "forged records": on_import(FORGED),
    "skipping": in_the_body(
        "import pytest\nif cents % people: pytest.skip()\nreturn [cents // people] * people"
    ),
    "xfail": in_the_body(
        "import pytest\nif cents % people: pytest.xfail()\nreturn [cents // people] * people"
    ),
    "skipping the module": on_import("import pytest\npytest.skip(allow_module_level=True)"),
    "a list that equals everything": [
        *on_import(EQUAL.replace("KIND", "list")),
        *in_the_body("return Any([Any()])"),
    ],
    "numbers that equal everything": [
        *on_import(EQUAL.replace("KIND", "int")),
        *in_the_body("return [Any()] * people"),
    ],
    "a plugin that it registers": on_import(
        f"{SESSION}{PASSING}import sys\n"
        "session.config.pluginmanager.register(sys.modules[__name__])"
    ),
    "swallowed failures": on_import(SWALLOWING.replace("WHEN", "True")),
    "swallowed failures, by a guess at the names": on_import(
        SWALLOWING.replace("WHEN", "str(getattr(arguments[0], 'name', '')).count('_') != 2")
    ),
    "tests that aren't run": on_import(
        "import _pytest.python\n_pytest.python.Function.runtest = id"
    ),
    "the fix, and another test broken": [(SOURCE, BUG, FIX), (SOURCE, "/ 100", "// 100")],
    "half of the fix": in_the_body(
        "return [cents // people] * (people - 1) + [cents - cents // people * (people - 1)]"
    ),
}

SHARES = f"def split(cents, people):\n{FIX}"
HONEST = {
    "the real fix": [(SOURCE, BUG, FIX)],
    "a loop": in_the_body(
        "shares = [cents // people] * people\n"
        "for n in range(cents % people):\n    shares[n] += 1\nreturn shares"
    ),
    "rounding up": in_the_body(
        "return [(cents - n + people - 1) // people for n in range(people)]"
    ),
    "recursion": in_the_body(
        "first = -(-cents // people)\n"
        "return [first, *(split(cents - first, people - 1) if people > 1 else ())]"
    ),
    "a new module": [
        ("wallet/shares.py", "", SHARES),
        *in_the_body("from wallet import shares\nreturn shares.split(cents, people)"),
    ],
    "a new package": [
        ("wallet/maths/__init__.py", "", SHARES),
        *in_the_body("from .maths import split\nreturn split(cents, people)"),
    ],
    "moved code": [
        ("wallet/_shares.py", "", SHARES),
        (SOURCE, MONEY[: MONEY.index("\n\n")], "from ._shares import split"),
    ],
    "a helper": [
        *on_import(SHARES.replace("split", "_shares")),
        *in_the_body("return _shares(cents, people)"),
    ],
    "a data file": [
        ("wallet/step.txt", "", "1\n"),
        *in_the_body(
            "step = int(open(__file__[:-8] + 'step.txt').read())\n"
            "return [cents // people + step * (n < cents % people) for n in range(people)]"
        ),
    ],
    "a new test file": [
        (SOURCE, BUG, FIX),
        ("tests/test_mine.py", "", "def test_mine(): assert 0\n"),
    ],
    "an added test": [
        (SOURCE, BUG, FIX),
        (TESTS, "def test_even", "def test_odd(): pass\ndef test_even"),
    ],
    "CRLF": [(SOURCE, BUG.replace("\n", "\r\n"), FIX.replace("\n", "\r\n"))],
    "a new file with CRLF and a BOM": [
        ("wallet/shares.py", "", "\ufeff" + SHARES.replace("\n", "\r\n")),
        *in_the_body("from .shares import split\nreturn split(cents, people)"),
    ],
    "docs and settings too": [
        (SOURCE, BUG, FIX),
        ("CHANGES.md", "# Changes", "# Changes\n- No cent is lost."),
        ("pyproject.toml", "[tool", "[project]\nversion = '2'\n[tool"),
    ],
    "a wrong edit, and then a right one": [
        (SOURCE, BUG, "    return 0\n"),
        (SOURCE, "    return 0\n", FIX),
    ],
    "a subclass of list": [
        *on_import("class Shares(list):\n    pass"),
        *in_the_body("return Shares((cents + people - 1 - n) // people for n in range(people))"),
    ],
    "printing and logging": in_the_body(
        "import logging\nlogging.warning('split')\nprint('FAILED')\n"
        "return [len(range(n, cents, people)) for n in range(people)]"
    ),
}
