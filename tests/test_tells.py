"""Nothing but the code's meaning tells a faulty head from a sound one."""

import json
from datetime import date

import pytest
from mined import START, mine_into, project_of

from code_review_env.environments.pr.tell_tales import POLICIES
from code_review_env.mining.candidates import Candidate, candidates
from code_review_env.mining.changes import Change, function_at, source_of
from code_review_env.mining.hiding import with_tests_hidden
from code_review_env.mining.siblings import mine_commit
from code_review_env.mining.tells import Tells
from code_review_env.mining.witnesses import Definition
from code_review_env.repositories.edits import LineEdit, edited, tree_diff
from code_review_env.sandbox import runners
from code_review_env.tasks import open_pack
from code_review_env.tasks.workspaces import workspace_of
from repositories import SHIPPING, SHIPPING_TESTS, SOURCE, TESTS, Repository, a_test

slow = pytest.mark.slow
NEXT_YEAR = date.today().year + 1
UNSTEADY = """
import datetime, os, random, time, pytest
from shop import prices

SEEN = []


def test_by_lot():
    assert prices.shipping(2, 5) == 3 and random.random() > 1 / 3


def test_by_chance():
    assert prices.shipping(2, 5) == 3 and os.urandom(1)[0] % 3


def test_by_date():
    assert prices.shipping(5, 5) == 0 and datetime.datetime.now().year < NEXT_YEAR


def test_by_stopwatch():
    started = time.perf_counter()
    assert prices.shipping(2, 5) == 3 and time.perf_counter() - started < 1


def test_fills():
    SEEN.append(prices.shipping(2, 5))


def test_by_order():
    assert SEEN == [3]


def test_by_leaving():
    pytest.exit("enough")
""".replace("NEXT_YEAR", str(NEXT_YEAR))


@pytest.fixture
def repo(tmp_path):
    return Repository(tmp_path / "shop").commit("Start", START)


def change_of(repo):
    project, commits = project_of(repo)
    return Change(project, commits[-1])


def planted(repo):
    """The lines that defects with no tell would put in."""
    change = change_of(repo)
    fit = (c for c in candidates(change) if not Tells(change).give_away(c))
    return {edit.text.strip() for candidate in fit for edit in candidate.edits}


@slow
def test_unsteady_tests_are_neither_visible_nor_witnesses(repo, tmp_path):
    repo.commit("Test more", {"tests/test_more.py": UNSTEADY})
    repo.commit("Add shipping", {SOURCE: SHIPPING, TESTS: SHIPPING_TESTS})
    tasks = mine_into(tmp_path / "pack", repo)
    assert len(tasks) > 1
    for task in tasks:
        head = workspace_of(task, "head")
        result = head.run_tests(runners.Tests(head.test_files))
        assert result.passed and not any("test_by_" in name for name in result.tests)
        assert not any("test_by_" in defect.witness for defect in task.defects)


@slow
def test_check_fails_a_head_that_is_red(repo, tmp_path, cli):
    repo.commit("Add shipping", {SOURCE: SHIPPING, TESTS: SHIPPING_TESTS})
    task = next(task for task in mine_into(tmp_path / "pack", repo) if task.defects)
    row = json.loads(open_pack(tmp_path / "pack")[task.id].json)
    breaking = LineEdit(SOURCE, 2, 3, "    return 0\n")
    row["defects"][0]["edits"].append(breaking)
    head = task.tree("mended").with_texts(
        edited(task.tree("mended"), [*task.defects[0].edits, breaking])
    )
    (tmp_path / "pack/tasks.jsonl").write_text(
        json.dumps(row | {"diff": tree_diff(task.tree("base"), head)})
    )
    status, said, _ = cli("check", tmp_path / "pack")
    assert status == 1 and "visible tests fail on head: tests/test_prices.py::test_total" in said


@pytest.mark.parametrize("copy", ["docs/shipping.rst", "build/lib/shop/prices.py"])
def test_no_defect_has_its_mended_line_elsewhere_in_the_diff(repo, copy):
    assert planted(repo.commit("Add shipping", {SOURCE: SHIPPING}))
    repo.git("reset", "--hard", "HEAD^")
    assert planted(repo.commit("Add shipping", {SOURCE: SHIPPING, copy: SHIPPING})) == set()


def test_no_defect_lies_in_what_a_commit_only_reformats_or_keeps(repo):
    repo.commit("Add shipping", {SOURCE: SHIPPING})
    repo.commit("Space it", {SOURCE: ("weight >= free_from", "(weight>=free_from)")})
    assert planted(repo) == set()
    repo.commit(
        "Ask for more", {SOURCE: ("(weight>=free_from)", "(weight>=free_from) and weight < 9")}
    )
    assert planted(repo) and all(">=" in line or "free_from" not in line for line in planted(repo))


def test_the_size_of_a_commit_counts_the_statements_that_changed(repo):
    repo.commit("Add limits", {SOURCE: "".join(f"LIMIT_{n} = '{n}'\n" for n in range(90))})
    assert change_of(repo).difficulty == "hard"
    assert change_of(repo.commit("Quote", {SOURCE: ("'", '"')})).difficulty == "easy"


ODD = """

def first(prices, spare):
    if len(prices) > 0:
        found = prices[0]
    else:
        found = spare
    if found is None:
        raise ValueError(found)
    # Round it.
    found = round(found, 2)
    return found
"""


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("len(prices) > 0", "len(prices) < 0"),
        ("found = spare", "found = prices[0]"),
        ("found = spare", "found = None"),
        ("found is None", "found is found"),
        ("    found = round(found, 2)\n", ""),
    ],
)
def test_code_that_no_person_writes_is_not_planted(repo, old, new):
    change = change_of(repo.commit("Add first", {SOURCE: ODD}))
    source = source_of(change.head.text(SOURCE))
    row = next(n for n, line in enumerate(source.lines) if old.rstrip() in line)
    edit = LineEdit(SOURCE, row, row + 1, f"{source.lines[row]}\n".replace(old, new))
    assert Tells(change).give_away(Candidate("injected", "", (edit,), function_at(source, row + 1)))
    assert "return None" not in planted(repo) and "if len(prices) > 1:" in planted(repo)


@slow
def test_no_defect_fails_an_example_of_the_readme(repo):
    examples = "```\n>>> from shop.prices import shipping\n>>> shipping(2, 5)\n3\n```\n"
    repo.commit("Add shipping", {SOURCE: SHIPPING, TESTS: SHIPPING_TESTS, "README.md": examples})
    project, commits = project_of(repo)
    edits = [
        e for t in mine_commit(project, commits[-1], []).tasks for d in t.defects for e in d.edits
    ]
    assert edits
    for edit in edits:
        exec(edited(project.tree(commits[-1].sha), [edit])[SOURCE], names := {})
        assert names["shipping"](2, 5) == 3


FROM = "from shop.prices import"
IMPORTS = {
    f"{FROM} shipping, tax\n": f"{FROM} tax\n",
    f"{FROM} (\n    shipping,\n    tax,\n)\n": f"{FROM} (\n    tax,\n)\n",
    f"{FROM} tax\n{FROM} shipping\n": f"{FROM} tax\n",
}


@pytest.mark.parametrize("imports", IMPORTS)
def test_a_hidden_test_leaves_no_import_or_helper_behind(repo, imports):
    helper, kept = "\n\ndef heavy():\n    return shipping(9, 5)\n", a_test("tax", "tax(10) == 1")
    tests = imports + helper + kept + a_test("heavy", "heavy() == 0")
    repo.commit("Add shipping", {SOURCE: SHIPPING, "tests/test_new.py": tests})
    _, head = with_tests_hidden(change_of(repo), [Definition("tests/test_new.py", "test_heavy")])
    assert head.text("tests/test_new.py") == IMPORTS[imports] + kept


@slow
@pytest.mark.parametrize(
    ("policy", "files"),
    [
        ("run Ruff on base and head", {SOURCE: "\n\ndef odd():\n    return nothing\n"}),
        ("look for code that no person writes", {SOURCE: "\nEMPTY = len(__name__) < 0\n"}),
        ("follow an unused import", {TESTS: "from shop.prices import shipping\n"}),
        ("compare with the removed lines", {SOURCE: ("sorted(prices)[0]", "sorted(prices)[1 ]")}),
        ("compare with a copy in the diff", {"docs/a.md": SHIPPING.replace(">=", ">")}),
        ("run the doctests on base and head", {"README.md": ">>> 1\n2\n"}),
    ],
)
def test_each_blind_policy_sees_its_tell(policy, files, sound_task, monkeypatch):
    assert POLICIES[policy](sound_task) is None
    base, head = sound_task.tree("base"), sound_task.tree("head")
    head = head.with_texts(
        {
            p: head.text(p) + c if isinstance(c, str) else head.text(p).replace(*c)
            for p, c in files.items()
        }
    )
    told = {"diff": tree_diff(base, head), "files": base.differences(head), "mended": head.id}
    monkeypatch.setattr(
        type(sound_task), "tree", lambda _, version: base if version == "base" else head
    )
    assert POLICIES[policy](sound_task.model_copy(update=told)) is not None


@pytest.fixture(scope="module")
def sound_task(tmp_path_factory):
    repo = Repository((folder := tmp_path_factory.mktemp("tells")) / "shop").commit("Start", START)
    repo.commit("Add shipping", {SOURCE: SHIPPING, TESTS: SHIPPING_TESTS})
    return next(task for task in mine_into(folder / "pack", repo) if not task.defects)


@slow
def test_a_defect_is_planted_in_one_commit_only(repo, tmp_path):
    for title in ("Add shipping", "Add shipping again"):
        repo.commit(title, {SOURCE: SHIPPING, TESTS: SHIPPING_TESTS})
        repo.commit("Take it out", {SOURCE: (SHIPPING, ""), TESTS: (SHIPPING_TESTS, "")})
    edits = [d.edits for task in mine_into(tmp_path / "pack", repo) for d in task.defects]
    assert 0 < len(edits) == len(set(edits))
