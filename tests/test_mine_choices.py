"""Which tests, runtime and runner `mine` takes for a commit, and what it says when none will do."""

import shutil

import pytest

from code_review_env.authoring.check import check_pack
from code_review_env.mining.miner import Scope, mine
from code_review_env.mining.project import Project, Survey
from code_review_env.mining.reach import Reach
from code_review_env.mining.settings import RepositorySettings
from code_review_env.mining.surveying import survey_piece
from code_review_env.sandbox import runners
from code_review_env.tasks.loading import load_pack
from code_review_env.tasks.workspaces import workspace_of
from repositories import PRICES, SHIPPING, SHIPPING_TESTS, SOURCE, TESTS, Repository, a_test, shop

pytestmark = pytest.mark.slow

IMPORT = "import time\nfrom shop import prices\n"
START = {
    "shop/__init__.py": "",
    SOURCE: PRICES,
    TESTS: IMPORT + a_test("tax", "prices.tax(0) == 0"),
}
ADD_SHIPPING = {SOURCE: SHIPPING, TESTS: SHIPPING_TESTS}
ON_THE_SERVER = {"shop": RepositorySettings(python="server")}


def started(tmp_path, files=None):
    return Repository(tmp_path / "shop").commit("Start", START | (files or {}))


def mined(repo, **options):
    (outcome,) = mine([str(repo.folder)], repo.folder.parent / "pack", **options)
    assert (outcome.error, outcome.failed) == ("", {})
    return outcome


def assert_sound_pack(repo):
    results = list(check_pack(load_pack(repo.folder.parent / "pack")))
    assert results and not [fault for result in results for fault in result.faults]


@pytest.mark.parametrize("is_surveyed", [True, False])
def test_no_test_that_is_left_of_a_long_suite_tells_a_faulty_head(tmp_path, is_surveyed):
    pause = "not time.sleep(0.6)"
    check = "getattr(prices, 'ship' + 'ping', lambda *_: 0)"
    many = 1 if is_surveyed else 300
    files = {
        # Too long for every commit: by the clock, or by its number of tests.
        "tests/test_far.py": IMPORT
        + "".join(a_test(f"far{n}", "not time.sleep(0.3)") for n in range(7 * many)),
        "tests/test_base.py": IMPORT
        + "WEIGHT = 2\n"
        + a_test("slow", pause, f"{check}(WEIGHT, 5) == {check}(WEIGHT + 0, 5) >= 0"),
        "tests/test_slow.py": IMPORT + a_test("slow", pause, f"{check}(1, 5) >= 0"),
        "tests/__init__.py": "",
        TESTS: f"from tests.test_base import WEIGHT\n{START[TESTS]}",
    }
    repo = started(tmp_path, files).commit("Add shipping", ADD_SHIPPING)
    tasks = mined(repo, settings=ON_THE_SERVER).tasks
    assert len(tasks) > 1
    for task in tasks:
        assert task.files == (SOURCE, TESTS) or task.files == (SOURCE,)
        assert task.read_setup().test_files == (TESTS,)
        for tree in map(task.tree, ("base", "head")):
            assert ("tests/test_far.py" in tree) == is_surveyed
            assert "tests/test_slow.py" not in tree
            helper = tree.text("tests/test_base.py")
            assert "WEIGHT = 2" in helper and "def test_" not in helper
        assert workspace_of(task, "head").run_tests(runners.Tests([TESTS])).is_green
    assert_sound_pack(repo)


def test_a_survey_knows_which_tests_enter_which_functions(tmp_path):
    code = '''
def one_line(): "Its text."; return 1
class Till:
    @property
    def sum(self):
        """Its text."""
        @staticmethod
        def inner(): pass
        return 1
def unused(): pass
def on_import(): pass
on_import()
'''
    tests = a_test("line", "prices.one_line()", "prices.one_line.__doc__ == 'Its text.'")
    repo = started(tmp_path)
    repo.commit("More", {SOURCE: code, TESTS: tests + a_test("sum", "prices.Till().sum")})
    project = Project("shop", repo.folder, 0, Survey(requirements=(), metadata={}))
    piece = survey_piece(project, project.history.commits(1)[0], [TESTS], [SOURCE])
    reach = Reach.of([piece], is_whole=True)
    entering = {"one_line": "line", "Till.sum": "sum", "unused": "", "on_import": "line sum tax"}
    for function, names in entering.items():
        assert reach.knows(f"{SOURCE}::{function}")
        assert reach.entering(f"{SOURCE}::{function}") == {
            f"{TESTS}::test_{n}" for n in names.split()
        }
    assert not reach.knows(f"{SOURCE}::absent")


def test_a_broken_folder_setting_or_newest_commit_costs_only_itself(tmp_path):
    files = {
        "pytest.ini": "[pytest]\naddopts = --of-an-absent-plugin\n",
        "tests/gpu/conftest.py": "import pytest\npytest.importorskip('an_absent_module')\n",
        "tests/gpu/test_gpu.py": a_test("gpu", "1"),
        "tests/web/conftest.py": "raise ImportError\n",
        "tests/web/test_web.py": a_test("web", "1"),
    }
    repo = started(tmp_path, files).commit("Add shipping", ADD_SHIPPING)
    repo.commit(
        "Break it", {SOURCE: ("amount // 10", "amount // TEN\n\n\nimport an_absent_module")}
    )
    outcome = mined(repo, settings={"shop": RepositorySettings(python="3.11")})
    assert {task.title for task in outcome.tasks} == {"Add shipping"}
    assert "No module named 'an_absent_module'" in outcome.summary()
    assert "`requirements`" in outcome.summary()
    assert_sound_pack(repo)


def test_only_a_commit_whose_tests_need_it_takes_the_plain_runner(tmp_path):
    if not runners.best_plain_runner().needs:
        pytest.skip("bubblewrap can't make namespaces here")
    starts = "not __import__('subprocess').call([__import__('sys').executable, '-c', ''])"
    repo = started(tmp_path, {"tests/test_command.py": a_test("command", starts)})
    repo.commit("Add shipping", ADD_SHIPPING)
    fee = '\n\ndef fee(a, b):\n    """The fee is a less b."""\n    return a - b\n'
    repo.commit("Add fee", {SOURCE: fee, TESTS: a_test("fee", starts, "prices.fee(5, 2) == 3")})
    runs = {(task.title, task.runner, task.needs) for task in mined(repo).tasks}
    assert runs == {("Add shipping", "warm", ()), ("Add fee", "plain", ("bubblewrap",))}


def test_a_skipped_commit_is_tried_again_when_the_settings_change(tmp_path, cli):
    repo = started(tmp_path)
    needs_six = "\nimport importlib\nimportlib.import_module('s' + 'ix')\n"
    repo.commit("Add shipping", {SOURCE: SHIPPING + needs_six, TESTS: SHIPPING_TESTS})
    (file := tmp_path / "settings.toml").write_text("[shop]\npython = 'server'\n[shoq]\n")
    command = ("mine", repo.folder, "--out", tmp_path / "pack", "--settings", file)
    status, said, errors = cli(*command)
    assert status == 1 and "No module named 'six'" in said
    assert "shoq" in errors and "matches no repository" in errors
    assert "making tasks" not in cli(*command)[2]
    file.write_text("[shop]\npython = 'server'\nrequirements = ['six']\n")
    status, said, errors = cli(*command)
    assert status == 0 and "warning" not in errors, said


def test_the_pack_is_whole_while_it_grows(tmp_path):
    repo, sizes = shop(tmp_path / "shop"), []

    def watching(results, unit, total, title):
        for result in results:
            yield result
            if (tmp_path / "pack" / "tasks.jsonl").exists():
                copy = shutil.copytree(tmp_path / "pack", tmp_path / f"copy{len(sizes)}")
                trees = [entry.task().stored_tree("mended") for entry in load_pack(copy)]
                sizes.append(len(trees))

    outcome = mined(repo, scope=Scope(), progress=watching, settings=ON_THE_SERVER)
    assert 0 < sizes[0] < len(outcome.tasks) + len(outcome.repairs)
