"""What is read from a repository's packaging files, and from the user's settings for it."""

import pickle

import pytest
from hypothesis import given
from hypothesis import strategies as st

from code_review_env.errors import UserError
from code_review_env.mining import poetry, requirements
from code_review_env.mining.declarations import read_declarations
from code_review_env.mining.identity import identity_of
from code_review_env.mining.imports import imports_of
from code_review_env.mining.settings import RepositorySettings, read_settings
from code_review_env.mining.wanted import required_plugins, wanted
from code_review_env.repositories.layout import Layout
from code_review_env.repositories.snapshots import Tree

TOML = "pyproject.toml"


def tree_of(files):
    data = {path: text.encode() if isinstance(text, str) else text for path, text in files.items()}
    return Tree(
        {path: f"{path} {text}" for path, text in data.items()}, lambda i: data[i.split()[0]]
    )


def asked(files, python="3.9"):
    tree = tree_of(files)
    how = "shop", python, required_plugins(tree, ()), ()
    found = wanted(read_declarations(tree), imports_of(Layout(tree)), *how)
    limits = {f"limit {line}" for line in found.constraints}
    return {*found.needed, *found.for_tests, *limits} - {"pytest", "limit pytest>=3.6"}


DECLARED = {
    "groups": (
        {
            TOML: """[project]
            dependencies = ["urllib3", "a; python_version < '3.10'", "b; python_version > '3.9'"]
            optional-dependencies = {full = ["httpx"], other = ["c"], docs = ["d"]}
            [dependency-groups]
            test = ["pytest", "Shop[full]", "pytest-randomly", "mypy", {include-group = "Fakes"}]
            fakes = ["faker", {include-group = "test"}]
            dev = ["e", "pytest-django"]"""
        },
        {"urllib3", "a", "httpx", "faker", "pytest-django"},
    ),
    "poetry": (
        {
            TOML: """[tool.poetry.dependencies]
            python = "^3.8"
            a = {version = "^3.20", extras = ["x"]}
            b = [{version = "1.0", python = "<3.9"}, {version = "~2.1", python = "^3.9"}]
            c = {version = "*", optional = true}
            [tool.poetry.group.dev.dependencies]
            d = '*'"""
        },
        {"a[x]<4,>=3.20", "b<2.2,>=2.1", "d"},
    ),
    "files": (
        {
            "requirements.txt": "a==1 \\\r\n  --hash=sha256:0\r\n-c pins/all.txt".encode("utf-16"),
            "pins/all.txt": "z<2  # why",
            "requirements/test.txt": "-r more.txt\n-e .[x]\n--index-url http://nowhere.invalid",
            "requirements/more.txt": "\ufeffb\n-r test.txt\nlocal.whl",
            "docs/requirements.txt": "d",
            "setup.cfg": "[options.extras_require]\nx = c>=1",
        },
        {"a==1", "b", "c>=1", "limit z<2"},
    ),
    "setup.py": (
        {
            "setup.py": """NEEDS = ["a"]\nsetup(install_requires=NEEDS + ["b"], tests_require="c",
            extras_require={":python_version<'3'": ["old"], ":python_version>'3'": ["new"]})"""
        },
        {"a", "b", "c", "new"},
    ),
    "tox": (
        {
            "tox.ini": "[testenv]\ndeps =\n -r{toxinidir}/t.txt\n min: b==1\n !lint: c\n old: d<1",
            "t.txt": "a",
            "tests/test_a.py": "import d",
        },
        {"a", "c", "d"},
    ),
    "hatch, pdm, flit and uv": (
        {
            TOML: """[tool]
            hatch.envs.default = {dependencies = ["a"], features = ["x"]}
            pdm.dev-dependencies.test = ["b"]
            flit.metadata = {requires = ["c (>=1)"], requires-extra = {x = ["d"]}}
            uv = {dev-dependencies = ["e"], constraint-dependencies = ["z<1"]}"""
        },
        {"a", "b", "c>=1", "d", "e", "limit z<1"},
    ),
    "plugins": (
        {"pytest.ini": "[pytest]\naddopts = --cov=a -n auto\nrequired_plugins = pytest-a>=1"},
        {"pytest-cov", "pytest-xdist", "pytest-a>=1"},
    ),
    "imports": (
        {
            TOML: "[project.optional-dependencies]\nyaml = ['PyYAML<7']\ndocs = ['sphinx', 'b']",
            "tests/test_a.py": "import sphinx\nimport stranger\nimport pkg_resources\n"
            "pytest.importorskip('yaml')",
        },
        {"PyYAML<7", "sphinx", "setuptools", "limit setuptools<81"},
    ),
}


@pytest.mark.parametrize("kind", DECLARED)
def test_what_is_declared_for_the_tests_is_asked_for(kind):
    files, expected = DECLARED[kind]
    assert asked(files) == expected


@pytest.mark.parametrize(
    ("written", "meant"),
    [
        ("^0.2.3", [">=0.2.3,<0.3"]),
        ("^0.0.3", [">=0.0.3,<0.0.4"]),
        ("^0", [">=0,<1"]),
        ("~1", [">=1,<2"]),
        ("^1.0b2", [">=1.0b2,<2"]),
        (">= 1.2 < 1.5", [">=1.2,<1.5"]),
        ("1.* || ~=2.1", ["==1.*", "~=2.1"]),
    ],
)
def test_poetrys_limits(written, meant):
    assert poetry.alternatives(written) == meant


VALUES = st.sampled_from(
    ["1", "true", "'a'", "'^'", "[1]", "[[{}]]", "{a = 1}", "{a = [1]}", "{a = {python = 1}}"]
    + ["{file = 1}", "['-c x', '-r ..', '']", "{a = {dependencies = 1}}"]
)
KEYS = st.sampled_from(
    [f"project.{key}" for key in ("name", "version", "dependencies", "requires-python", "scripts")]
    + [f"tool.poetry.{key}" for key in ("dependencies", "extras", "group", "plugins")]
    + [f"tool.{key}" for key in ("hatch.envs", "tox.env_run_base.deps", "pytest.required_plugins")]
    + ["project.optional-dependencies", "project.entry-points", "dependency-groups"]
)


@given(st.dictionaries(KEYS, VALUES))
def test_values_of_the_wrong_type_are_passed_over(values):
    files = {TOML: "".join(f"{key} = {value}\n" for key, value in values.items())}
    assert asked(files) <= {"a", "1", "True", "a==1", "file==1"}
    assert identity_of(tree_of(files), {}, "shop").name in ("shop", "a")


def test_a_project_is_known_by_what_its_build_would_read():
    setup = "setup(name=about['__title__'], entry_points={'console_scripts': ['a=shop:main']})"
    about = {"shop/__about__.py": b"__title__ = 'corner-shop'\n__version__ = '2.0.dev'"}
    found = identity_of(tree_of({"setup.py": setup}), about, "repo")
    assert found == ("corner-shop", "2.0.dev0", "[console_scripts]\na = shop:main\n")
    declared = "[project]\nname = 'shop'\nentry-points.pytest11.b = 'shop.b'"
    found = identity_of(tree_of({TOML: declared, "CHANGES.md": "# Log\n## 3.4.1 (May)"}), {}, "")
    assert found == ("shop", "3.4.1", "[pytest11]\nb = shop.b\n")


def test_urllib3_is_not_taken_for_a_standard_module(monkeypatch):
    monkeypatch.setattr(requirements, "resolve", list)
    tree = tree_of({TOML: "[project]\ndependencies = ['urllib3', 'enum34']"})
    assert requirements.pin_requirements([tree], set()) == (["urllib3"], [])


def test_settings_are_read_as_windows_saves_them(tmp_path):
    text = "[a]\npython = '3.10'\nroots = ['.', 'b\\c/']\npytest_args = \"-m 'not slow'\"\n[b]"
    (path := tmp_path / "settings.toml").write_text(text, "utf-8-sig", newline="\r\n")
    a = RepositorySettings(python="3.10", roots=("", "b/c"), pytest_args=("-m", "not slow"))
    assert pickle.loads(pickle.dumps(read_settings(path))) == {"a": a, "b": RepositorySettings()}


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("[a]\npython = 3.10", "'a': python: put it in quotes"),
        ("[a]\npython = '3.7'", 'from "3.8" on'),
        ("[a]\nrequirement = []", "Unknown setting 'requirement'. Valid: python"),
        ("[a]\nrequirements = ['-e .']", "not a name and versions"),
        ("[a]\nrequirements = ['b @ file:///b']", "not a name and versions"),
        ("[a]\ntests = ['../b']", "not a path from the repository's top"),
        ("[a]\nroots = 1", "give a list"),
        ("python = '3.9'", "must stand under a repository's name"),
        ("[a.py]\npython = '3.9'", "in quotes: ['a.py']"),
        ("[a", "is not TOML"),
    ],
)
def test_wrong_settings_are_refused_with_the_cause(tmp_path, text, said):
    (path := tmp_path / "settings.toml").write_text(text)
    with pytest.raises(UserError) as error:
        read_settings(path)
    assert said in str(error.value) and str(path) in str(error.value)
