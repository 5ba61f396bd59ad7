"""What makes a commit fit to be called sound, and a defect fair. And `audit` on what is mined."""

import json

import pytest
from mined import START, project_of
from support import write_jsonl

from code_review_env.mining import proving, requirements
from code_review_env.mining.candidates import Candidate
from code_review_env.mining.changes import Change
from code_review_env.mining.evidence import may_be_a_fix
from code_review_env.mining.metadata import pytest_options
from code_review_env.mining.siblings import mine_commit
from code_review_env.mining.suites import run_suite
from code_review_env.mining.tracing import trace_fix
from code_review_env.mining.trials import Trials
from code_review_env.repositories.edits import LineEdit
from code_review_env.repositories.setups import Setup
from code_review_env.repositories.snapshots import Tree, archive_path
from code_review_env.repositories.workspace import Limits, Workspace
from code_review_env.tasks import open_pack
from repositories import SHIPPING, SHIPPING_TESTS, SOURCE, TESTS, Repository, a_test


@pytest.fixture
def repo(tmp_path):
    return Repository(tmp_path / "shop").commit("Start", START)


def mined(repo):
    project, commits = project_of(repo)
    return mine_commit(project, commits[-1], [])


def faulty_lines(result):
    return [edit.text for task in result.tasks for d in task.defects for edit in d.edits]


def test_a_commit_whose_new_code_is_mostly_untested_is_not_offered(repo):
    untested = (
        "\n\ndef refund(paid, used):\n    left = paid - used\n    left += 1\n    return left\n"
    )
    repo.commit("Add shipping and refunds", {SOURCE: SHIPPING + untested, TESTS: SHIPPING_TESTS})
    assert "too little tested" in mined(repo).skipped


def test_a_statement_that_moves_into_a_loop_is_tried_on_all_tests_of_that_loop(repo):
    code = """

def weights(parcels):
    found = []
    for parcel in parcels:
        if parcel is None:
            return None
        found.append(parcel)
    return found
"""
    files = {
        SOURCE: code,
        TESTS: a_test("weights", "prices.weights([1, 2]) == [1, 2]"),
        "tests/test_lost.py": "from shop import prices\n"
        + a_test("lost", "prices.weights([1, None]) is None"),
    }
    project, commits = project_of(repo.commit("Add weights", files))
    change = Change(project, commits[-1])
    last = change.head.text(SOURCE).count("\n") - 1
    moved = LineEdit(SOURCE, last, last + 1, "        return found\n")
    coverage = Trials(change, project.workspace(change.head)).coverage
    assert {name.partition("::")[2] for name in coverage.tests_of([moved])} == {"test_weights"}
    around = {name.partition("::")[2] for name in coverage.tests_around([moved])}
    assert around == {"test_weights", "test_lost"}


@pytest.mark.parametrize(
    "line",
    [
        "from collections import (\n    OrderedDict,\n    Mapping,\n)",
        "import collections\nassert isinstance([], collections.Sized)",
        "from inspect import getargspec\nassert getargspec(lambda **k: 0).keywords == 'k'",
    ],
)
def test_a_commit_that_was_written_for_an_older_python_gets_the_names_it_had(repo, line):
    repo.commit("Add shipping", {SOURCE: SHIPPING, TESTS: SHIPPING_TESTS})
    project, commits = project_of(repo)
    today = project.workspace(project.tree(commits[-1].sha))
    assert not today.run(today.code_run(line)).passed
    repo.commit("Import", {"shop/__init__.py": f"{line}\n"})
    then = project.workspace(project.tree(repo.shas["Import"]))
    assert run_suite(then)[0].passed and then.run(then.code_run("import shop")).passed


def test_an_import_of_pkg_resources_gets_a_setuptools_that_has_it(monkeypatch):
    monkeypatch.setattr(requirements, "resolve", list)
    files = {"shop.py": "import pkg_resources\n", "requirements.txt": "setuptools\n"}
    tree = Tree({}, None).with_texts(files)
    assert requirements.pin_requirements([tree], {"shop"}) == (["setuptools<81"], [])


def test_what_a_test_draws_does_not_hang_on_the_tests_before_it(repo):
    draws = a_test("first", "random.random() == FIRST") + a_test("next", "random.random() == FIRST")
    repo.commit("Draw", {TESTS: f"import random\nFIRST = random.Random(0).random(){draws}"})
    project, commits = project_of(repo)
    result = run_suite(project.workspace(project.tree(commits[-1].sha)))[0]
    assert result.passed and len(result.tests) == 3


def test_a_commit_that_fails_its_own_test_is_not_offered(repo):
    tests = SHIPPING_TESTS + a_test("light", "prices.shipping(0, 5) == 0")
    repo.commit("Add shipping", {SOURCE: SHIPPING, TESTS: tests})
    assert "fails its own tests" in mined(repo).skipped


@pytest.mark.parametrize(("title", "is_traced"), [("Fix shipping", True), ("Fix a typo", False)])
def test_a_small_fix_with_no_test_is_traced_to_the_commit_that_it_mends(repo, title, is_traced):
    repo.commit("Add shipping", {SOURCE: SHIPPING, TESTS: SHIPPING_TESTS})
    repo.commit(title, {SOURCE: ("weight + 1", "max(weight, 0) + 1")})
    project, commits = project_of(repo)
    assert may_be_a_fix(commits[-1], [SOURCE])
    culprits = [trace.culprit for trace in trace_fix(project, commits)]
    assert culprits == [repo.shas["Add shipping"]] * is_traced


@pytest.mark.parametrize(("examples", "has_defects"), [("", True), (">>> fee(3, 1)\n    2", False)])
def test_a_defect_that_a_doctest_shows_is_not_used(repo, examples, has_defects):
    docstring = f'"""The fee is a less b.\n\n    {examples}\n    """'
    fee = f"\n\ndef fee(a, b):\n    {docstring}\n    return a - b\n"
    repo.commit("Add fee", {SOURCE: fee, TESTS: a_test("fee", "prices.fee(5, 2) == 3")})
    assert bool(faulty_lines(mined(repo))) == has_defects


def test_a_hard_commit_gets_only_defects_that_some_test_runs_and_passes(repo):
    padding = "".join(f"LIMIT_{n} = {n}\n" for n in range(50))
    repo.commit("Add shipping", {SOURCE: SHIPPING + padding, TESTS: SHIPPING_TESTS})
    result = mined(repo)
    assert {task.difficulty for task in result.tasks} == {"hard"}
    # Both tests run the condition, and only one runs each of the returns.
    assert faulty_lines(result) and all("if " in line for line in faulty_lines(result))


def test_a_hidden_test_that_the_commit_moved_is_not_shown_as_deleted(repo):
    old = "from shop import prices\n" + a_test("tax", "prices.tax(100) == 10")
    repo.commit("Test tax", {"tests/test_old.py": old})
    moved = {"tests/test_old.py": (old, ""), TESTS: a_test("tax", "prices.tax(100) == 10")}
    repo.commit("Round tax up", {SOURCE: ("amount // 10", "(amount + 9) // 10"), **moved})
    tasks = mined(repo).tasks
    assert tasks and not any("test_tax" in task.diff for task in tasks)


def test_only_dependencies_that_are_used_are_asked_for(monkeypatch):
    declared = """
        [project]
        name = "shop"
        dependencies = ["six", "enum34", "shop", "private @ https://example.invalid/a.whl"]
        optional-dependencies.test = ["pytest-cov", "pytest-mock", "PyYAML", "jaraco.text"]
        optional-dependencies.docs = ["sphinx", "jaraco.packaging", "python-dateutil"]
    """
    code = "import yaml\nimport jaraco.text\nfrom dateutil.tz import UTC\nimport stranger\n"
    tree = Tree({}, bytes).with_texts({"pyproject.toml": declared, "tests/test_a.py": code})
    monkeypatch.setattr(requirements, "resolve", lambda asked: [f"{name}==1" for name in asked])
    pins, left_out = requirements.pin_requirements([tree], {"shop"})
    wanted = ["six", "pytest-mock", "PyYAML", "jaraco.text", "python-dateutil"]
    assert ([pin.removesuffix("==1") for pin in pins], left_out) == (wanted, [])


@pytest.mark.slow
@pytest.mark.parametrize("leaks", [False, True])
def test_audit_fails_a_pack_whose_titles_tell_the_label(cli, tmp_path, leaks):
    entries = [e for e in open_pack("projects").select("pr") if e.task().repo == "ledger"]
    hard = [json.loads(entry.json) for entry in entries if entry.difficulty == "hard"]
    commits = sorted({row["commit"] for row in hard})[:6]
    rows = [row | {"split": "test"} for row in hard if row["commit"] in commits]
    for row in rows if leaks else ():
        row["title"] = row["description"] = "Oops" if row["defects"] else "All is well here"
    write_jsonl(tmp_path / "tasks.jsonl", rows)
    (tmp_path / "snapshots").symlink_to(archive_path(entries[0].folder, "ledger").parent)
    policies = {p["policy"]: p for p in json.loads(cli("audit", tmp_path, "--json")[1])["policies"]}
    assert policies["oracle"]["scores"]["all"] == 1
    assert policies["run the visible tests"]["scores"] == policies["always approve"]["scores"]
    assert policies["title and description"]["too_good"] == leaks


@pytest.mark.parametrize(
    ("path", "text", "options"),
    [
        ("pytest.ini", "[pytest]\naddopts = -q -m 'not slow'  # why", ["-m=not slow"]),
        ("tox.ini", '[pytest]\naddopts =\n -m "not a and not b"', ["-m=not a and not b"]),
        ("setup.cfg", "[tool:pytest]\naddopts = -m='not (a or b)'", ["-m=not (a or b)"]),
        ("pyproject.toml", "[tool.pytest]\naddopts = ['-m', 'not a', '-q']", ["-m=not a"]),
        ("pytest.ini", "[pytest]\naddopts = -m unit --cov", []),
        ("pytest.ini", "[pytest]\naddopts = -m 'not a and unit'", []),
        ("tox.ini", "[testenv]\ncommands = pytest -m 'not a'", []),
        ("pytest.ini", "[pytest]\naddopts = --import-mode importlib", ["--import-mode=importlib"]),
    ],
)
def test_the_options_that_are_taken_from_a_repository(path, text, options):
    assert pytest_options(Tree({}, None).with_texts({path: text})) == tuple(options)


def test_tests_that_a_repository_leaves_out_by_their_mark_are_not_run(repo):
    stress = "import pytest\n@pytest.mark.stress\ndef test_stress(): pass\n"
    settings = "[pytest]\naddopts = -m 'not stress'"
    repo.commit("Add a stress test", {"tests/test_stress.py": stress, "pytest.ini": settings})
    project, commits = project_of(repo)
    result, _ = run_suite(project.workspace(project.tree(commits[-1].sha)))
    assert [name.rpartition("::")[2] for name in result.tests] == ["test_total"]


def test_a_fix_that_does_away_with_a_generated_version_file_can_be_traced(repo):
    repo.commit("Add a version", {"shop/__init__.py": "from .version import __version__\n"})
    repo.commit("Fix the version", {"shop/version.py": "__version__ = '2'\n"})
    assert trace_fix(*project_of(repo)) == []


@pytest.mark.slow
@pytest.mark.parametrize(("slow_if", "is_kept"), [("True", False), ("lib.VALUE == 2", True)])
def test_a_witness_must_pass_with_time_to_spare(monkeypatch, slow_if, is_kept):
    monkeypatch.setattr(proving, "CODE_LIMITS", Limits(1, 1))
    mended = Workspace(Tree({}, None).with_texts({"lib.py": "VALUE = 1\n"}), Setup(), ())
    defect = Candidate("injected", "", (LineEdit("lib.py", 0, 1, "VALUE = 2\n"),))
    witness = f"import lib, time\ntime.sleep(0.9 * ({slow_if}))\nassert lib.VALUE == 1"
    assert proving._proves(mended, defect, witness) == is_kept
