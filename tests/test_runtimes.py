"""Choosing and installing a commit's runtime, with the real uv and an index that we make."""

import json
import sys
from datetime import UTC, datetime

import pytest
from indexes import Index
from pythons import require_python
from support import write_jsonl

from code_review_env.environments.pr import SPEC
from code_review_env.errors import UserError
from code_review_env.mining.choosing import Runtime, generated_files, runtime_choices
from code_review_env.mining.history import Unusable
from code_review_env.mining.settings import RepositorySettings
from code_review_env.repositories import dependencies, runtimes
from code_review_env.repositories.snapshots import Tree
from code_review_env.sandbox import runners
from code_review_env.sandbox.plain.runner import PlainRunner
from code_review_env.tasks import open_pack

OURS = "{}.{}".format(*sys.version_info)
EARLY, LATE = "2019-01-01", "2024-09-01"


@pytest.fixture(scope="module", autouse=True)
def index(tmp_path_factory):
    folder = tmp_path_factory.mktemp("runtimes")
    index = Index(folder / "index")
    index.add("pytest==3", EARLY)
    index.add("pytest==7", EARLY)
    for version, day in [(1, EARLY), (2, "2024-03-20"), (3, "2024-04-10"), (4, LATE)]:
        index.add(f"scales=={version}", day)
    index.add("bells==1", EARLY, tag=None)
    index.add("bells==2", LATE)
    index.add("bells==3", "2025-12-01")
    index.add("unbuilt==1", EARLY, tag=None)
    index.add("reuploaded==1", LATE)
    index.add("undated==1", None)
    index.add("till==1", EARLY, ["reuploaded", "unbuilt"])
    index.add("till==2", LATE, ["unbuilt"])
    index.add("door==1", EARLY, ["bells"])
    index.add("door==2", LATE, ["bells"])
    index.add("brochure==1", EARLY, ["scales", "page0"])
    for number in range(12):
        index.add(f"page{number}==1", LATE, [f"page{number + 1}"] * (number < 11))
    index.add("old-scales==1", EARLY, ["scales<2"])
    index.add("corner-shop==9", EARLY, files={"shop/__init__.py": "MENDED = 1\n"})
    commands = {
        "drawer-1.data/scripts/open": "#!python\n",
        "drawer-1.dist-info/entry_points.txt": "[console_scripts]\nopen = drawer:main\n",
    }
    index.add("drawer==1", EARLY, files={"drawer.py": "", **commands})
    index.add("shop-plugin==1", EARLY, ["corner-shop"])
    index.add("shop-core==1", EARLY, files={"shop_core/__init__.py": "", "shop_core/a.so": "0"})
    with pytest.MonkeyPatch.context() as patch:
        for name in ("UV_INDEX", "UV_INDEX_URL", "UV_EXTRA_INDEX_URL", "UV_FIND_LINKS"):
            patch.delenv(name, raising=False)
        patch.setenv("UV_DEFAULT_INDEX", index.url)
        patch.setenv("UV_CACHE_DIR", str(folder / "uv"))
        patch.setenv(dependencies.CACHE_VARIABLE, str(folder / "cache"))
        yield index


def choices(needs=(), day="2024-05-15", files=None, more="", **settings):
    declared = {"pyproject.toml": f"[project]\nname = 'shop'\ndependencies = {[*needs]}\n{more}"}
    tree = Tree({}, None).with_texts({"shop/__init__.py": "", **(files or declared)})
    date = int(datetime.fromisoformat(day).replace(tzinfo=UTC).timestamp())
    return runtime_choices(tree, date, "repo", RepositorySettings(**settings))


def pins(*arguments, **keywords):
    first = next(choices(*arguments, **{"python": OURS, **keywords}))
    return [pin for pin in first.requirements if pin != "pytest==7"], [*first.left_out]


def test_a_quarter_shares_a_runtime_and_the_very_day_comes_next():
    found = [choice.requirements for choice in choices(["scales"], python=OURS)]
    assert found == [("pytest==7", "scales==2"), ("pytest==7", "scales==3")]
    assert pins(["scales"], "2024-06-30") == (["scales==2"], [])


@pytest.mark.parametrize(
    ("needs", "expected", "left_out"),
    [
        (["scales<2"], ["scales==1"], []),
        (["scales>2"], ["scales==3"], []),
        (["bells==1"], ["bells==2"], ["bells"]),
        (["till", "scales"], ["reuploaded==1", "scales==2", "till==1"], ["unbuilt"]),
        (["door"], ["bells==2", "door==1"], []),
        (["undated", "scales"], ["scales==2", "undated==1"], []),
        (["absent", "scales"], ["scales==2"], ["absent"]),
        (["bells @ file:///nowhere/bells.zip"], [], ["bells"]),
    ],
)
def test_only_the_package_that_is_in_the_way_gives_way(needs, expected, left_out):
    assert pins(needs) == (expected, left_out)


def test_a_conflict_costs_a_test_package_or_is_told_with_its_cure():
    group = "[dependency-groups]\ntest = ['old-scales']"
    assert pins(["scales==2"], more=group) == (["scales==2"], ["old-scales"])
    with pytest.raises(Unusable, match=r"depends? on scales<2.*`requirements` in --settings"):
        pins(["scales==2", "old-scales"])
    mended = pins(["scales==2", "old-scales"], requirements=["Scales<2"])
    assert mended == (["old-scales==1", "scales==1"], [])


@pytest.mark.parametrize(
    ("test", "package", "expected", "left_out"),
    [
        ("", "brochure", 1, ["brochure"]),
        ("import brochure", "brochure", 14, []),
        ("", "door", 3, []),
    ],
)
def test_a_test_package_that_nothing_imports_gets_only_a_few_tries(
    test, package, expected, left_out
):
    files = {"requirements-test.txt": f"scales\n{package}", "tests/test_shop.py": test}
    found = pins(files=files)
    assert (len(found[0]), found[1]) == (expected, left_out)


def test_a_pytest_too_old_to_be_recorded_gives_way():
    assert pins(files={"requirements.txt": "pytest==3"}) == ([], ["pytest==3"])


def test_a_lock_file_wins_over_the_date_but_not_over_a_limit():
    lock = '[[package]]\nname = "scales"\nversion = "3"\n'
    for line, pin in [("scales", "scales==3"), ("scales>3", "scales==4")]:
        assert pins(files={"requirements.txt": line, "uv.lock": lock}) == ([pin], [])


def test_no_published_copy_is_installed_whatever_it_is_called():
    files = {"setup.py": "setup(name=about['x'], install_requires=['shop-plugin'])"}
    assert pins(files=files) == (["shop-plugin==1"], [])


def test_a_compiled_companion_is_installed_as_its_wheel():
    files = {"requirements.txt": "shop-core", "shop_core/__init__.py": ""}
    assert pins(files=files)[0] == []
    assert pins(files={**files, "shop_core/a.c": ""})[0] == ["shop-core==1"]


def test_pytest_itself_gets_no_other_pytest():
    files = {"pyproject.toml": "[project]\nname = 'pytest'\n[tool.pytest]\nminversion = '2.0'"}
    first = next(choices(files=files, python=OURS))
    assert (first.requirements, first.metadata) == ((), {"pytest": "2.0"})


def test_a_project_in_a_folder_is_read_there():
    files = {"src/requirements.txt": "scales<2", "src/app/__init__.py": ""}
    assert pins(files=files) == (["scales==1"], [])


@pytest.mark.slow
@pytest.mark.parametrize(
    ("day", "more", "python"),
    [
        ("2026-11-01", "", OURS),
        ("2021-06-01", "", "3.9"),
        ("2022-06-01", "classifiers = ['Programming Language :: Python :: 3.9']", "3.9"),
        ("2026-01-01", "requires-python = '<3.10'", "3.9"),
        ("2019-02-01", "requires-python = '>=3.9'", "3.9"),
    ],
)
def test_the_python_is_one_that_it_admits_and_of_its_time(day, more, python):
    require_python(python)
    assert next(choices([], day, more=more)).python == python


def test_a_python_that_cannot_be_had_is_named_with_its_cure():
    with pytest.raises(Unusable, match="uv python install 3.99"):
        next(choices(python="3.99"))
    with pytest.raises(Unusable, match="needs Python <3.*`python` in --settings"):
        next(choices(more="requires-python = '<3'"))


def test_a_failure_of_uv_is_not_blamed_on_the_repository(monkeypatch):
    monkeypatch.setenv("UV_HTTP_TIMEOUT", "soon")
    with pytest.raises(UserError, match="index can't be used") as error:
        pins(["scales!=7"])
    assert not isinstance(error.value, Unusable)


def test_runtimes_share_their_files_and_an_emptied_one_is_mended():
    def module(*others):
        return runtimes.install(OURS, ["scales==4", *others]).folder / "scales/__init__.py"

    assert module().samefile(module("bells==2")) and [*module().parent.glob("__pycache__/*.pyc")]
    module().write_text("")
    assert module("bells==3").read_text() == "VERSION = '4'\n"


def test_a_wheel_is_whole_though_an_entry_point_took_the_place_of_its_script():
    assert (runtimes.install(OURS, ["drawer==1"]).folder / "drawer.py").exists()


def test_a_limit_that_uv_cannot_read_is_told():
    with pytest.raises(Unusable, match="scales===one.*--settings"):
        pins(["scales===one"])


@pytest.mark.parametrize(
    ("change", "cure"),
    [
        ({"python": "3.99"}, "uv python install 3.99"),
        ({"requirements": ("absent==1",)}, "absent"),
        ({"runner": "plain", "needs": ("bubblewrap",)}, "Install bubblewrap"),
    ],
)
def test_a_pack_that_cannot_run_here_says_so_when_it_is_opened(change, cure, monkeypatch, tmp_path):
    if "needs" in change:
        monkeypatch.setenv("PATH", "")
        monkeypatch.setattr(runners, "PLAIN_IN_BUBBLEWRAP", PlainRunner(in_namespaces=True))
    entry = open_pack("projects").select("pr")[0]
    (tmp_path / "snapshots").symlink_to(entry.folder / "snapshots")
    write_jsonl(tmp_path / "tasks.jsonl", [json.loads(entry.json) | change])
    with pytest.raises(UserError, match=f"{cure}.*Task '{entry.id}' needs it"):
        SPEC.prepare(open_pack(tmp_path))


def test_a_version_file_has_what_a_build_writes():
    tree = Tree({}, None).with_texts({"shop/__init__.py": "from ._version import __commit_id__"})
    old = '__version__ = version = "2.1"\n__version_tuple__ = version_tuple = (2, 1)\n'
    for python, more in [(None, ""), ("3.9", "__commit_id__ = commit_id = None\n")]:
        runtime = Runtime(python=python, metadata={"shop": "2.1"})
        assert generated_files(tree, runtime) == {"shop/_version.py": old + more}


@pytest.mark.parametrize("path", ["src/_shop_version.py", "_shop_version.py"])
def test_a_version_file_may_lie_outside_any_package(path):
    files = {"pyproject.toml": f'version-file = "{path}"', "src/shop/__init__.py": ""}
    assert [*generated_files(Tree({}, None).with_texts(files), Runtime(python="3.9"))] == [path]
