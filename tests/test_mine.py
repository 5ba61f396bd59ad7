"""`mine`, as a user runs it, on histories that the tests make."""

import json
import shutil
import subprocess
import sys
from collections import defaultdict
from contextlib import closing

import psutil
import pytest
from mined import files_of, settings_file
from support import wait_until

import repositories
from code_review_env.authoring.check import check_pack
from code_review_env.mining import jobs, store
from code_review_env.mining.history import History, name_of, shown_source
from code_review_env.mining.project import TREE_FILES
from code_review_env.sandbox import repository as sandbox
from code_review_env.tasks.loading import load_pack
from code_review_env.tasks.workspaces import workspace_of
from repositories import SOURCE, TESTS, Repository, a_test

slow = pytest.mark.slow
COMMAND = [sys.executable, "-c", "from code_review_env.cli import main; main()", "mine"]
UNUSABLE = {
    "absent": "no such folder",
    "plain": "not a git repository",
    "empty": "no commits",
    "shallow": "git fetch --unshallow",
    "untested": "has no tests",
    "prose": "no Python source",
    "compiled": "needs a compiler",
    "misconfigured": "pyproject.toml",
    "huge": "too large",
}


def on_the_server(folder, *names):
    """Arguments for where runtimes aren't the point, since our own pytest starts sooner."""
    return "--settings", settings_file(folder, *names)


@pytest.fixture
def cli(cli, tmp_path_factory):
    def run(command, *arguments):
        if command != "mine" or (name := name_of(str(arguments[0]))) == "awkward":
            return cli(command, *arguments)
        names = {name, "shop"} if "--out" not in arguments[:2] else {name}
        return cli(command, *arguments, *on_the_server(tmp_path_factory.mktemp("cli"), *names))

    return run


def tasks_in(pack):
    return [entry.task() for entry in load_pack(pack).select("pr")]


def faults_in(pack):
    return [fault for result in check_pack(load_pack(pack)) for fault in result.faults]


def unusable_repositories(folder, shop):
    (folder / "plain").mkdir()
    Repository(folder / "empty")
    shop.git("clone", "--quiet", "--depth=1", shop.folder.as_uri(), folder / "shallow")
    Repository(folder / "untested").commit("Start", {"a.py": "x = 1\n"})
    Repository(folder / "prose").commit("Start", {"a.md": "Words.\n"})
    test = "import _fast\n" + a_test("it", "_fast")
    Repository(folder / "compiled").commit("Start", {"a.py": "", "_fast.c": "", "test_a.py": test})
    files = {
        "a.py": "",
        "test_a.py": a_test("it", "1"),
        "pyproject.toml": "[tool.pytest.ini_options]\n?",
    }
    Repository(folder / "misconfigured").commit("Start", files)
    huge = Repository(folder / "huge")
    blob = huge.git("hash-object", "-w", "--stdin")
    listing = "".join(f"100644 blob {blob}\t{n}.py\n" for n in range(TREE_FILES + 1))
    tree = huge.git("mktree", given=listing)
    huge.git("update-ref", "HEAD", huge.git("commit-tree", "-m", "Start", tree))
    return [folder / name for name in UNUSABLE]


@pytest.fixture(scope="module")
def shop(tmp_path_factory):
    return repositories.shop(tmp_path_factory.mktemp("repositories") / "shop")


@pytest.fixture(scope="module")
def run(shop):
    """One run of the command, in which `shop` comes after every kind of unusable repository."""
    folder = shop.folder.parent
    command = [*COMMAND, *unusable_repositories(folder, shop), shop.folder, "--out", "my pack"]
    command += on_the_server(folder, "shop", "misconfigured", "compiled")
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    return done


@pytest.fixture(scope="module")
def pack(shop, run):
    return shop.folder.parent / "my pack"


@pytest.fixture
def copy(pack, tmp_path):
    return shutil.copytree(pack, tmp_path / "copy")


@pytest.fixture(scope="module")
def siblings(pack):
    by_title = defaultdict(list)
    for task in tasks_in(pack):
        by_title[task.title].append(task)
    return dict(by_title)


@slow
@pytest.mark.parametrize(("name", "words"), UNUSABLE.items())
def test_an_unusable_repository_gets_its_message(run, shop, name, words):
    start = f"Skipped {shop.folder.parent / name}: "
    (line,) = (line for line in run.stdout.splitlines() if line.startswith(start))
    assert words in line


@slow
def test_it_shows_progress_and_says_what_it_made_and_skipped(run, pack):
    count = len(load_pack(pack))
    assert f"shop: {count} tasks from 7 commits" in run.stdout
    assert "  Skipped 1: the commit changes no Python source.\n" in run.stdout
    assert f"my pack now has {count} tasks: " in run.stdout
    assert run.stdout.endswith("code-review-env serve --pack 'my pack'\n")
    for stage in ("running its tests", "tracing fixes", "making tasks"):
        assert f"shop: {stage}: 100%" in run.stderr
    assert "Traceback" not in run.stderr and "Failed" not in run.stdout


@slow
def test_every_task_passes_check(pack):
    assert faults_in(pack) == []


@slow
def test_a_regression_is_offered_as_it_was_made_and_as_it_was_mended(siblings, shop):
    sound, task = sorted(
        siblings["Find the cheapest without sorting"], key=lambda t: len(t.defects)
    )
    assert not sound.defects and "+    return min(prices, default=0)" in sound.diff
    (defect,) = task.defects
    head = task.tree("head").text(SOURCE)
    assert head.strip() == shop.git("show", f"{task.commit}:{SOURCE}")
    assert (defect.origin, defect.path) == ("regression", SOURCE)
    assert [head.splitlines()[n - 1] for n in defect.lines] == ["    return min(prices)"]
    assert "min(prices, default=0)" in task.tree("mended").text(SOURCE)


@slow
def test_an_injected_defect_lies_in_the_lines_that_the_commit_added(siblings):
    found = [(task, defect) for task in siblings["Add shipping"] for defect in task.defects]
    assert found
    for task, defect in found:
        assert defect.origin == "injected"
        assert min(defect.lines) > repositories.PRICES.count("\n")
        assert task.tree("head").differences(task.tree("mended")) == [SOURCE]


@slow
def test_a_caller_that_was_not_updated_is_also_placed_at_the_change_that_calls_for_it(siblings):
    (task,) = (task for task in siblings["Give tax a rate"] if "shop/bill.py" not in task.files)
    (defect,) = task.defects
    assert (defect.origin, defect.path, defect.lines) == ("omitted", "shop/bill.py", (6,))
    lines = task.tree("head").text(SOURCE).splitlines()
    assert "def tax(amount, rate):" in [lines[n - 1] for p in defect.also for n in p.lines]


@slow
def test_siblings_are_alike_and_one_is_sound(siblings):
    for family in siblings.values():
        shared = {(t.description, t.difficulty, t.split, t.base, t.setup) for t in family}
        tests = {t.tree("head")[TESTS] + t.tree("head")["tests/test_bill.py"] for t in family}
        assert len(shared) == len(tests) == 1
        assert len({task.diff for task in family}) == len(family)
        sound = sum(not task.defects for task in family)
        assert sound == 1 < len(family)


@slow
def test_the_visible_tests_pass_on_every_head(pack):
    for task in tasks_in(pack):
        workspace = workspace_of(task, "head")
        result = workspace.run_tests(sandbox.Tests(workspace.test_files))
        assert result.passed and result.tests, result.output


@slow
def test_a_witness_is_in_neither_base_nor_head_of_any_sibling(siblings):
    for family in siblings.values():
        trees = [task.tree(version) for task in family for version in ("base", "head")]
        visible = "".join(tree.text(path) for tree in trees for path in tree)
        for defect in (defect for task in family for defect in task.defects):
            (heading,) = (line for line in defect.witness.splitlines() if "def test_" in line)
            assert heading not in visible
        assert "def test_total" in visible


@slow
def test_a_merge_stands_for_its_branch_and_no_person_is_named(siblings, pack):
    assert siblings["Add shipping"][0].description == "Heavy parcels go free."
    merge = siblings["Offer discounts"][0]
    assert merge.description == "Add discount\n\nTest discount"
    assert "+def discount" in merge.diff and "Add discount" not in siblings
    rows = (pack / "tasks.jsonl").read_text()
    assert not any(name in rows for name in ("Writer", "Helper", "example.org", "ada/"))


@slow
def test_the_newest_commit_is_in_test_and_the_oldest_in_train(siblings):
    assert siblings["Offer discounts"][0].split == "test"
    assert siblings["Add shipping"][0].split == "train"


@slow
def test_a_killed_run_of_a_url_resumes_to_the_same_pack(shop, pack, tmp_path, cli):
    out, url = tmp_path / "pack", shop.folder.as_uri()
    journal = out / ".mining" / "shop.jsonl"
    command = [*COMMAND, url, "--out", out, *on_the_server(tmp_path, "shop")]
    with subprocess.Popen(command, stderr=subprocess.DEVNULL) as process:
        try:
            wait_until(lambda: journal.exists() and '"ground"' in journal.read_text())
            family = psutil.Process(process.pid).children(recursive=True)
        finally:
            process.kill()

    def has_ended(child):
        try:
            return child.status() == psutil.STATUS_ZOMBIE
        except psutil.NoSuchProcess:
            return True

    assert family and wait_until(lambda: all(map(has_ended, family)))
    with journal.open("a") as file:
        file.write('{"commit cut sho')
    status, _, bars = cli("mine", url, "--out", out)
    assert status == 0 and "tracing fixes" not in bars and "/7 " not in bars
    assert files_of(out) == files_of(pack)


@slow
def test_mining_again_changes_nothing_whatever_the_seed(shop, pack, copy, cli):
    status, said, bars = cli("mine", shop.folder, shop.folder, "--out", copy, "--seed", 5)
    assert (status, bars) == (0, "")
    assert f"now has {len(load_pack(pack))} tasks" in said
    shutil.rmtree(copy / ".mining")
    status, _, bars = cli("mine", shop.folder, "--out", copy, "--seed", 5, "--commits", 1)
    assert status == 0 and "making tasks" not in bars
    assert files_of(copy) == files_of(pack)


@slow
def test_a_commit_stops_being_sound_once_its_fix_is_mined(tmp_path, cli):
    def origins():
        assert cli("mine", repo.folder, "--out", tmp_path / "pack")[0] == 0
        tasks = (t for t in tasks_in(tmp_path / "pack") if t.title == "Simplify cheapest")
        return sorted([defect.origin for defect in task.defects] for task in tasks)

    files = {"shop/__init__.py": "", SOURCE: repositories.PRICES, TESTS: repositories.FIRST_TESTS}
    repo = Repository(tmp_path / "shop").commit("Start", files)
    old = "    if not prices:\n        return 0\n    return sorted(prices)[0]\n"
    repo.commit("Simplify cheapest", {SOURCE: (old, "    return min(prices)\n")})
    assert [] in origins()
    test = a_test("none", "prices.cheapest([]) == 0")
    repo.commit("Fix it", {SOURCE: ("min(prices)", "min(prices, default=0)"), TESTS: test})
    assert origins() == [[], ["regression"]]


@slow
def test_commits_and_since_choose_the_newest_and_add_to_a_pack(shop, pack, copy, tmp_path, cli):
    other = shutil.copytree(shop.folder, tmp_path / "other")
    assert "from 1 commit," in cli("mine", other, "--out", copy, "--commits", 1)[1]
    assert "from 1 commit," in cli("mine", other, "--out", copy, "--since", "2024-01-07")[1]
    tasks = tasks_in(copy)
    assert {task.title for task in tasks if task.repo == "other"} == {"Offer discounts"}
    assert [t.id for t in tasks if t.repo == "shop"] == [t.id for t in tasks_in(pack)]
    status, said, error = cli("mine", other, "--out", copy, "--since", "2030-01-01")
    assert status == 1 and "earlier --since" in said and "No commit gave a task" in error


@slow
def test_a_rewritten_commit_leaves_the_tasks_of_its_old_self_whole(pack, copy, tmp_path, cli):
    repo = repositories.shop(tmp_path / "shop")
    repo.git("reset", "--soft", "HEAD~")
    repo.commit("Offer a discount", {"README.md": "With discounts.\n"})
    assert cli("mine", repo.folder, "--out", copy, "--commits", 1)[0] == 0
    assert {t.id for t in tasks_in(copy)} > {t.id for t in tasks_in(pack)}


@slow
def test_an_unexpected_error_costs_one_commit_and_is_tried_again(shop, tmp_path, monkeypatch, cli):
    unlucky = shop.shas["Fix the crash of cheapest with no prices"]

    def mine_or_fail(project, commit, traces):
        from code_review_env.mining.jobs import trial

        return 1 / 0 if commit.sha == unlucky else trial(project, commit, traces)

    command = ("mine", shop.folder, "--out", tmp_path, "--commits", 2)
    with monkeypatch.context() as patch:
        patch.setattr(jobs, "trial", mine_or_fail)
        status, said, _ = cli(*command)
    assert status == 0 and f"Failed on commit {unlucky[:12]}" in said and "ZeroDivision" in said
    assert {task.title for task in tasks_in(tmp_path)} == {"Offer discounts"}
    _, said, bars = cli(*command)
    assert "Failed" not in said and "making tasks: 100%" in bars and "/2 " not in bars


@slow
def test_an_unexpected_error_costs_one_repository(shop, copy, tmp_path, monkeypatch, cli):
    monkeypatch.setattr(jobs, "first_look", lambda *_, **__: 1 / 0)
    other = shutil.copytree(shop.folder, tmp_path / "other")
    status, said, _ = cli("mine", other, shop.folder, "--out", copy)
    assert status == 0 and "from 7 commits" in said
    assert f"Skipped {other}: It failed unexpectedly" in said and "ZeroDivisionError" in said


@slow
@pytest.mark.parametrize("left", ["nothing", "a half", "a hole", "another archive"])
def test_a_half_copied_pack_is_refused_by_the_name_of_its_archive(shop, copy, cli, left):
    archive = copy / "snapshots" / "shop.zip"
    data = archive.read_bytes()
    archive.unlink()
    remains = {
        "a half": data[: len(data) // 2],
        "a hole": data[:200] + bytes(200) + data[400:],
        "another archive": b"PK\5\6" + bytes(18),
    }
    if left in remains:
        archive.write_bytes(remains[left])
    status, _, error = cli("check", copy)
    assert status == 1 and error.startswith(f"error: {archive}")
    if left != "another archive":
        assert "Copy the pack's whole folder" in cli("mine", shop.folder, "--out", copy)[1]


@slow
@pytest.mark.parametrize("witness", ["assert True", "assert False"])
def test_check_fails_a_task_whose_witness_is_wrong(copy, cli, witness):
    rows = map(json.loads, (copy / "tasks.jsonl").read_text().splitlines())
    row = next(row for row in rows if row.get("defects"))
    row["defects"][0]["witness"] = witness
    (copy / "tasks.jsonl").write_text(json.dumps(row))
    status, said, _ = cli("check", copy)
    assert status == 1 and f"FAIL {row['id']}: the witness of defect 1 proves nothing" in said


PYPROJECT = """\
[project]
name = "Corner-Shop"
dynamic = ["version"]
dependencies = ["six"]

[tool.setuptools_scm]
write_to = "src/shop/_version.py"

[tool.pytest.ini_options]
addopts = "--cov=shop -n auto"
"""
INIT = """\
import importlib.metadata

import six

from ._version import __version__

INSTALLED = importlib.metadata.version("corner-shop")
"""


@slow
def test_an_awkward_repository_is_mined_and_none_of_its_commands_run(tmp_path, cli):
    def from_windows(text):
        return text.replace("\n", "\r\n")

    repo, mark, source = Repository(tmp_path / "awkward"), tmp_path / "ran", f"src/{SOURCE}"
    (tmp_path / "outside.txt").write_text("private")
    links = {"in": "setup.py", "up": "../outside.txt", "absolute": tmp_path / "outside.txt"}
    for name, target in links.items():
        (repo.folder / name).symlink_to(target)
    files = {
        "pyproject.toml": from_windows(PYPROJECT),
        "setup.py": f"open({str(mark)!r}, 'w')\n",
        ".gitattributes": "* filter=mark diff=mark\n",
        "src/shop/__init__.py": INIT,
        source: "\ufeff" + from_windows(repositories.PRICES),
        TESTS: "\ufeff" + from_windows(repositories.FIRST_TESTS),
    }
    repo.commit("Start", files)
    added = {source: repositories.SHIPPING, TESTS: repositories.SHIPPING_TESTS}
    repo.commit("Add shipping", {path: from_windows(text) for path, text in added.items()})
    script = tmp_path / "mark"
    script.write_text(f"#!/bin/sh\ntouch '{mark}'\n")
    script.chmod(0o755)
    for setting in (
        "filter.mark.smudge",
        "filter.mark.clean",
        "diff.mark.textconv",
        "core.fsmonitor",
    ):
        repo.git("config", setting, script)
    for hook in ("post-checkout", "reference-transaction", "post-index-change"):
        shutil.copy(script, repo.folder / ".git" / "hooks" / hook)

    status, said, _ = cli("mine", repo.folder, "--out", tmp_path / "pack")
    assert status == 0, said
    assert faults_in(tmp_path / "pack") == [] and not mark.exists()
    for task in tasks_in(tmp_path / "pack"):
        head = task.tree("head")
        assert {"six", "pytest"} <= {pin.partition("==")[0] for pin in task.requirements}
        assert "\r" not in task.diff and "\ufeff" not in task.diff
        assert head["in"] == head["setup.py"] and "up" not in head and "absolute" not in head
        assert "src/shop/_version.py" in head and "src/shop/_version.py" not in task.files


def test_a_path_that_leads_out_of_the_tree_is_left_out(tmp_path):
    repo = Repository(tmp_path / "odd")
    blob = repo.git("hash-object", "-w", "--stdin", given="x = 1\n")
    inner = repo.git("mktree", given=f"100644 blob {blob}\ta.py\n")
    folders = "".join(f"040000 tree {inner}\t{name}\n" for name in ("..", ".", ".GIT", "kept"))
    with closing(History(repo.folder)) as history:
        assert dict(history.tree(repo.git("mktree", given=folders))) == {"kept/a.py": b"x = 1\n"}


@pytest.mark.parametrize(
    ("message", "shown"),
    [
        (f"Fix it\n\nWhy.\n\n{repositories.TRAILERS}\nCc: Cy", ("Fix it", "Why.")),
        ("Fix it\n\nAsked for by <bo@mail.example.org>.", ("Fix it", "Asked for by.")),
        ("Switch to: tomllib\n\nIt is built in.", ("Switch to: tomllib", "It is built in.")),
        ("Follow spec@1.2.3", ("Follow spec@1.2.3", "")),
    ],
)
def test_a_message_loses_its_people_and_nothing_else(tmp_path, message, shown):
    history = History(Repository(tmp_path / "repo").commit(message).folder)
    assert history.title_and_description(history.commits(1)[0]) == shown


@pytest.mark.parametrize(
    "source",
    ["a/shop/", "a/shop/.git", "https://u:word@a.invalid/b/shop.git", "git@a.invalid:shop"],
)
def test_a_repository_is_named_by_its_last_part_and_shown_without_a_password(source):
    assert name_of(source) == "shop" and "word" not in shown_source(source)


def test_only_one_run_writes_a_pack_and_a_pack_is_a_folder(tmp_path, cli):
    with store.opened(tmp_path):
        assert "another `mine`" in cli("mine", tmp_path, "--out", tmp_path)[2]
    assert "is a folder" in cli("mine", tmp_path, "--out", tmp_path / "pack.jsonl")[2]
