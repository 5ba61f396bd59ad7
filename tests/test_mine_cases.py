"""Small things that each used to cost a whole repository, end to end through `mine`.

Each case is a few files. The commit's own tests need them, so there is a task only if they work.
"""

import pytest
from pythons import require_python

from code_review_env.environments.episodes.spec import Checked
from code_review_env.environments.pr import SPEC
from code_review_env.mining.miner import mine
from code_review_env.repositories.edits import tree_diff
from code_review_env.sandbox.runners import Tests as Selection
from code_review_env.tasks.loading import load_pack
from code_review_env.tasks.workspaces import workspace_of
from repositories import Repository, a_test

pytestmark = pytest.mark.slow

OLD_CODE = "def total(prices):\n    return sum(prices)\n"
NEW_CODE = '''

def shipping(weight, free_from):
    """Shipping costs the weight plus one, and is free from a weight on."""
    if weight >= free_from:
        return 0
    return weight + 1
'''
OLD_TEST = a_test("total", "prices.total([1, 2]) == 3")
NEW_TESTS = a_test("shipping", "prices.shipping(2, 5) == 3") + a_test(
    "free_shipping", "prices.shipping(5, 5) == 0"
)


def started(folder, files, package="shop", root="", tests="tests/test_prices.py", day=None):
    repo = Repository(folder / "repo", day)
    repo.source, repo.tests = f"{root}{package}/prices.py", tests
    own = {repo.source: OLD_CODE, tests: f"from {package} import prices\n{OLD_TEST}"}
    return repo.commit("Start", {f"{root}{package}/__init__.py": ""} | own | files)


def with_shipping(repo):
    return repo.commit("Add shipping", {repo.source: NEW_CODE, repo.tests: NEW_TESTS})


def mined(source, out):
    """A faulty task that passes `check`."""
    (outcome,) = mine([str(source)], out)
    faulty = [task for task in outcome.tasks if task.defects]
    assert faulty and not outcome.failed, outcome.summary()
    task = load_pack(out)[faulty[0].id].task()
    SPEC.check(task, checked := Checked(task.id))
    assert checked.faults == []
    return task


def task_of(folder, files, **how):
    return mined(with_shipping(started(folder, files, **how)).folder, folder / "pack")


def passing_tests(task):
    """By their own names, on head."""
    space = workspace_of(task, "head")
    result = space.run_tests(Selection(space.test_files, quiet=False))
    assert not result.failed, result.output
    return {name.partition("::")[2] for name, t in result.tests.items() if t.outcome == "passed"}


def pins(task):
    return dict(pin.lower().split("==") for pin in task.requirements)


def test_declared_packages_that_no_file_imports_and_the_projects_own_build(tmp_path):
    pyproject = """
[project]
name = "shop"
dynamic = ["version"]
dependencies = ["starlette", "requests"]
optional-dependencies.test = ["pytest", "httpx", "faker", "hypothesis"]
entry-points."shop.taxes".flat = "shop.prices:total"

[tool.setuptools_scm]
version_file = "shop/_version.py"
"""
    conftest = """
def pytest_configure(config):
    config.cache.get("shop/last", None)
    config.getoption("doctestmodules")
"""
    tests = """
from importlib.metadata import entry_points

import requests
from hypothesis import given, strategies
from starlette.responses import PlainTextResponse
from starlette.testclient import TestClient

import shop

def test_httpx():
    assert TestClient(PlainTextResponse("ok")).get("/").text == "ok"

def test_faker(faker):
    assert faker.name()

def test_requests():
    assert requests.utils.quote("a b") == "a%20b"

@given(strategies.text())
def test_any_text(text):
    assert text.startswith(text)

def test_entry_points():
    assert [point.load()([1]) for point in entry_points(group="shop.taxes")] == [1]

def test_version_file():
    assert shop.__version__ and shop.__commit_id__ is None
"""
    files = {
        "pyproject.toml": pyproject,
        "shop/__init__.py": "from ._version import __commit_id__, __version__\n",
        "tests/conftest.py": conftest,
        "tests/test_more.py": tests,
    }
    names = "httpx faker requests any_text entry_points version_file"
    assert passing_tests(task_of(tmp_path, files)) >= {f"test_{name}" for name in names.split()}


def test_poetrys_limits_and_a_pinned_pytest_with_its_plugins(tmp_path):
    pyproject = """
[tool.poetry]
name = "shop"
version = "1.0"
dependencies = {python = "^3.10", marshmallow = "^3.20", django = "^4.2"}
group.dev.dependencies = {pytest = "7.4.4", pytest-asyncio = "0.23.3", pytest-django = "*"}

[tool.pytest.ini_options]
asyncio_mode = "auto"
DJANGO_SETTINGS_MODULE = "shop.settings"
"""
    tests = """
import marshmallow, pytest

async def test_asyncio():
    assert pytest.__version__ == "7.4.4"

def test_django(settings):
    assert settings.SECRET_KEY == "none"

def test_marshmallow():
    assert marshmallow.fields.Integer(missing=1).load_default == 1  # gone in version 4
"""
    files = {
        "pyproject.toml": pyproject,
        "shop/settings.py": "SECRET_KEY = 'none'\n",
        "tests/test_more.py": tests,
    }
    task = task_of(tmp_path, files, day="2025-08-01")  # when marshmallow 4 and pytest 8 were out
    assert passing_tests(task) >= {"test_asyncio", "test_django", "test_marshmallow"}
    assert pins(task)["pytest-asyncio"] == "0.23.3"


def test_the_repositorys_settings_say_where_its_source_and_tests_are(tmp_path):
    fails = "raise ValueError\n"
    files = {
        "pyproject.toml": """
[project]
name = "fuzzywuzzy"
requires-python = ">=3.12"
[tool.setuptools.packages.find]
where = ["backend"]
""",
        "pytest.toml": """
[pytest]
testpaths = ["qa"]
python_files = ["check_*.py"]
norecursedirs = ["attic"]
""",
        "qa/check_old[v1].py": a_test("bracket", "True"),
        "qa/check_python.py": "type Price = int\n" + a_test("new_syntax", "Price"),
        "qa/gpu/conftest.py": "import pytest\n\npytest.importorskip('no_such_module')\n",
        "qa/gpu/check_gpu.py": a_test("gpu", "False"),
        "qa/attic/conftest.py": fails,
        "qa/attic/check_attic.py": a_test("attic", "True"),
        "tests/conftest.py": fails,
        "tests/test_elsewhere.py": a_test("elsewhere", "True"),
    }
    require_python("3.12")
    where = {"package": "fuzzywuzzy", "root": "backend/", "tests": "qa/check_prices.py"}
    task = task_of(tmp_path, files, **where, day="2026-01-15")  # pytest.toml is of late 2025
    assert task.python != "3.11" and task.defects[0].path == "backend/fuzzywuzzy/prices.py"
    passing = passing_tests(task) - {"test_shipping", "test_free_shipping"}
    assert passing == {"test_total", "test_bracket", "test_new_syntax"}


def test_old_code_gets_the_packages_of_its_time_but_no_copy_of_itself(tmp_path):
    require_python("3.10")
    files = {
        "setup.py": "about = {}\nexec(open('idna/about.py').read(), about)\n"
        "setup(name=about['title'], tests_require=['anyio'])\n",  # which needs idna
        "idna/about.py": "title = 'idna'\n",
        "tests/test_more.py": "import anyio, numpy\n" + a_test("numpy", "numpy.float_(1) == 1"),
    }
    repo = started(tmp_path, files, package="idna", day="2022-06-01")
    (repo.folder / "requirements.txt").write_text("numpy\r\n", "utf-16")
    task = mined(with_shipping(repo.commit("Declare numpy")).folder, tmp_path / "pack")
    assert "test_numpy" in passing_tests(task)
    assert pins(task)["numpy"].startswith("1.22.") and "idna" not in pins(task)


def test_git_settings_a_submodule_and_a_renamed_file(tmp_path, monkeypatch):
    rates = "".join(f"RATE_{n} = {n}\n" for n in range(300))
    files = {"pyproject.toml": "[project]\nname = 'tools'\n", "tools/prices.py": rates + OLD_CODE}
    repo = started(tmp_path, files, package="tools")
    (repo.folder / "discord.py").mkdir()
    repo.git("update-index", "--add", "--cacheinfo", f"160000,{'1' * 40},discord.py")
    repo.git("mv", repo.source, "tools/costs.py")
    repo.source = "tools/costs.py"
    tests = repo.folder / repo.tests
    tests.write_text(tests.read_text().replace("import prices", "import costs as prices"))
    with_shipping(repo)
    twice = "\n\ndef twice(price):\n    return price + 2\n"
    repo.commit("Add twice", {repo.source: twice, repo.tests: a_test("2", "prices.twice(2) == 4")})
    fix = {repo.source: ("price + 2", "price * 2"), repo.tests: a_test("3", "prices.twice(3) == 6")}
    repo.commit("Fix twice", fix)
    repo.git("clone", "--quiet", "--bare", ".", "../bare")
    (settings := tmp_path / "gitconfig").write_text(
        "[safe]\nbareRepository = explicit\n[blame]\nignoreRevsFile = .git-blame-ignore-revs\n"
    )
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", str(settings))
    mined(tmp_path / "bare", tmp_path / "pack")

    tasks = [entry.task() for entry in load_pack(tmp_path / "pack").select("pr")]
    (as_made,) = (task for task in tasks if "price + 2" in task.diff)
    assert (as_made.title, as_made.defects[0].origin) == ("Add twice", "introduced")
    renaming = [task for task in tasks if task.title == "Add shipping"]
    assert {task.difficulty for task in renaming} == {"easy"}
    for task in renaming:
        assert "rename to tools/costs.py" in task.diff and "RATE_0 " not in task.diff

    # Packs of earlier releases show the file as deleted and added.
    old_diff = tree_diff(task.tree("base"), task.tree("head"), follows_renames=False)
    SPEC.check(task.model_copy(update={"diff": old_diff}), checked := Checked(task.id))
    assert "deleted file" in old_diff and checked.faults == []
