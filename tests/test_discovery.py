"""What a tree's own settings say of its source and tests."""

import subprocess
import sys

import pytest

from code_review_env.mining import discovery
from code_review_env.mining.settings import RepositorySettings
from code_review_env.repositories.layout import Layout
from code_review_env.repositories.snapshots import Tree

TEST = "def test_it():\n    pass\n"
NO_SETTINGS = RepositorySettings()
PLACES = """tests/test_a.py tests/b_test.py tests/check_c.py tests/old/test_d.py qa/test_h.py
tests/dist/test_e.py tests/metadata/test_workbench.py shop/tests/test_f.py
shop/deep/tests/test_g.py"""


def tree_of(files, empty=""):
    return Tree({}, None).with_texts(dict.fromkeys(empty.split(), "") | files)


@pytest.mark.slow
@pytest.mark.parametrize(
    "settings",
    [
        {"pytest.ini": "", "tox.ini": "[pytest]\ntestpaths = qa"},
        {"pytest.toml": "[pytest]\ntestpaths = ['shop/**/tests', 'q[a-c]']", "pytest.ini": ""},
        {"pyproject.toml": "[tool.pytest]\npython_files = ['check_*.py', 'old/*.py']"},
        {
            "pyproject.toml": "[tool.pytest.ini_options]\nnorecursedirs = 'old shop/deep'",
            "setup.cfg": "[tool:pytest]\ntestpaths = qa",
        },
        {
            "pyproject.toml": "[tool.other]",
            "tox.ini": "[pytest]\naddopts = --ignore qa --ignore=tests/old/ --ignore-glob='*_f.py'",
            "tests/conftest.py": "collect_ignore = ['b_test.py']",
        },
        {"tox.ini": "[tox]", "setup.cfg": "[tool:pytest]\ntestpaths =\n  tests/dist\n  gone"},
    ],
)
def test_the_test_files_are_those_that_pytest_collects(settings, tmp_path):
    tree = tree_of(dict.fromkeys(PLACES.split(), TEST) | settings, "shop/__init__.py")
    for path, data in tree.items():
        (tmp_path / path).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / path).write_bytes(data)
    command = [sys.executable, "-m", "pytest", "--collect-only", "-q", "--disable-plugin-autoload"]
    lines = subprocess.check_output(command, cwd=tmp_path, text=True).splitlines()
    collected = sorted(line.partition("::")[0] for line in lines if "::" in line)
    assert discovery.test_files(tree, NO_SETTINGS) == collected


def test_with_no_settings_for_pytest_the_tests_of_other_runners_are_found():
    tests = dict.fromkeys(["shop/tests.py", "tests/prices.py", "tests/data/test_x.py"], TEST)
    tree = tree_of(tests | {"examples/test_y.py": TEST}, "shop/__init__.py tests/helpers.py")
    assert discovery.test_files(tree, NO_SETTINGS) == ["shop/tests.py", "tests/prices.py"]


def test_a_users_settings_win():
    files = {"pytest.ini": "[pytest]\ntestpaths = tests", "tests/test_a.py": TEST}
    tree = tree_of(files | {"scripts/smoke.py": TEST}, "src/a/__init__.py tools/b/__init__.py")
    chosen = RepositorySettings(roots=("./tools/",), tests=("scripts/smoke.py",))
    assert discovery.roots(tree, chosen) == ("tools", "")
    assert discovery.test_files(tree, chosen) == ["scripts/smoke.py"]
    assert discovery.layout(tree, chosen).is_source("tools/b/__init__.py")


@pytest.mark.parametrize(
    ("path", "text"),
    [
        ("pyproject.toml", "[tool.setuptools.packages.find]\nwhere = ['backend']"),
        ("pyproject.toml", "[tool.setuptools]\npackage-dir = {'' = 'backend'}"),
        ("pyproject.toml", "[tool.setuptools.package-dir]\nshop = 'backend/shop'"),
        ("pyproject.toml", "[tool.poetry]\npackages = [{include = 'shop', from = 'backend'}]"),
        ("pyproject.toml", "[tool.hatch.build.targets.wheel]\npackages = ['backend/shop']"),
        ("pyproject.toml", "[tool.hatch.build]\nsources = ['backend']"),
        ("pyproject.toml", "[tool.pdm.build]\npackage-dir = 'backend'"),
        ("setup.cfg", "[options]\npackage_dir =\n  = backend"),
        ("setup.cfg", "[options.packages.find]\nwhere = ./backend"),
        ("setup.py", "setup(version=read(), package_dir={'': 'backend/'})"),
        ("pytest.ini", "[pytest]\npythonpath = . backend ../outside"),
        ("backend/requirements.txt", ""),
    ],
)
def test_packaging_says_where_the_source_is(path, text):
    tree = tree_of({path: text}, "backend/shop/__init__.py tests/test_a.py")
    assert discovery.roots(tree, NO_SETTINGS) == ("backend", "")


def test_a_compiled_project_in_the_tree_does_not_hide_its_wheel():
    inner = "core/Cargo.toml core/pyproject.toml core/python/shop_core/__init__.py"
    layout = Layout(tree_of({}, f"shop/__init__.py {inner}"))
    assert layout.roots == ("",)
    assert list(filter(layout.is_source, layout.tree)) == ["shop/__init__.py"]


@pytest.mark.parametrize(
    ("settings", "source", "test_code", "aside"),
    [
        ("", "fuzzywuzzy/a.py benchmarkit/a.py", "tests/a.py", "fuzz/a.py benchmarks/a.py"),
        ("", "tools/__init__.py", "tools/tests/a.py", "docs/conf.py"),
        ("project.name = 'Tools'", "tools/a.py run.py", "tests/a.py", "tools/_vendor/a.py"),
        ("tool.flit.module.name = 'testing.db'", "testing/db.py", "testing/tests/a.py", ""),
        ("", "shop/testing/a.py", "testing/a.py tests/test_old[v1].py", "tools/__init__.py"),
        ("tool.pytest.python_files = ['check_*.py']", "shop/a.py", "shop/check_a.py", ""),
        ("tool.pytest.python_files = ['*.py']", "shop/a.py", "tests/a.py", ""),
        ("tool.pytest.testpaths = ['shop', 'qa']", "shop/a.py", "qa/test_a.py qa/aid.py", ""),
        (
            "project.name = 'shop'\ntool.pytest.testpaths = ['tests']",
            "shop/test.py shop/testing/test_client.py",
            "tests/a.py shop/conftest.py",
            "",
        ),
    ],
)
def test_what_is_source_and_what_is_test_code(settings, source, test_code, aside):
    layout = Layout(tree_of({"pyproject.toml": settings}, f"{source} {test_code} {aside}"))
    assert list(filter(layout.is_source, layout.modules)) == source.split()
    assert list(filter(layout.is_test_code, layout.modules)) == test_code.split()


@pytest.mark.parametrize(
    "settings",
    [
        {"pyproject.toml": "[", "setup.cfg": "x", "setup.py": "print 1\0", "tox.ini": "[pytest"},
        {"pyproject.toml": "tool = {pytest = 1, poetry.packages = [1], setuptools = []}"},
        {"pytest.toml": "[pytest]\ntestpaths = ['[z-a]', 3]\naddopts = '\"'\npython_files = 1"},
        {"setup.py": "setup(package_dir={1: None, '': 2}, packages={[]: 1})"},
    ],
)
def test_settings_that_make_no_sense_are_passed_over(settings):
    tree = tree_of(settings | {"tests/test_a.py": TEST}, "src/shop/__init__.py")
    assert discovery.roots(tree, NO_SETTINGS) == ("src", "")
    assert discovery.test_files(tree, NO_SETTINGS) == ["tests/test_a.py"]
