"""Which later commits show a real bug in an earlier one, and which only seem to."""

import shutil

import pytest
from hypothesis import given
from hypothesis import strategies as st
from mined import START, mine_into, project_of, settings_file, tasks_in

from code_review_env import TrainingPack
from code_review_env.authoring.check import check_pack
from code_review_env.evaluation.runs import read_run
from code_review_env.mining import recipes
from code_review_env.mining.evidence import differ_only_in_words
from code_review_env.mining.porting import Piece, Text
from code_review_env.mining.tracing import trace_fix
from code_review_env.repositories.edits import edited, hunks, split_lines
from code_review_env.repositories.snapshots import Tree
from code_review_env.server.web.catalog import find_tasks
from code_review_env.tasks import Library, open_pack
from repositories import SHIPPING, SHIPPING_TESTS, SOURCE, TESTS, Repository, a_test

pytestmark = pytest.mark.slow

MEAN = '''

def mean(prices):
    """The mean price, or 0 if there is none."""
    count = len(prices)
    return total(prices) / count
'''
MEAN_TEST = a_test("mean", "prices.mean([1, 3]) == 2")
FIX = {SOURCE: ("/ count", "/ count if count else 0")}
FIX_TEST = {TESTS: a_test("mean_of_none", "prices.mean([]) == 0")}
REAL_PULLS = {"real_only": True, "envs": ("pr",)}


@pytest.fixture
def repo(tmp_path):
    repo = Repository(tmp_path / "shop").commit("Start", START)
    return repo.commit("Add mean", {SOURCE: MEAN, TESTS: MEAN_TEST})


def traced(repo, is_followed=False):
    project, commits = project_of(repo)
    after = commits.pop() if is_followed else None
    titles = {sha: title for title, sha in repo.shas.items()}
    return [
        (titles[t.culprit], t.origin if t.witness else "mended" if t.fix else "left out")
        for t in trace_fix(project, commits, after)
    ]


BETWEEN = {
    "nothing": {},
    "a reformatting": {SOURCE: ("total(prices) / count", "total( prices )/count")},
    "types": {SOURCE: ("def mean(prices):", "def mean(prices: list) -> float:")},
    "code above it": {SOURCE: ("def total(", "LIMIT = 3\n\n\ndef total(")},
}


@pytest.mark.parametrize("between", BETWEEN)
def test_new_code_with_a_bug_is_found_behind(repo, between):
    repo.commit("Tidy", BETWEEN[between])
    fix = {SOURCE: ("/count", "/count if count else 0")} if "format" in between else FIX
    repo.commit("Fix the mean of no prices", fix | FIX_TEST)
    assert traced(repo) == [("Add mean", "introduced")]


def test_a_bug_is_followed_through_a_renamed_file(repo):
    text = (repo.folder / SOURCE).read_text()
    moved = {"shop/sums.py": text, "shop/__init__.py": "from shop import sums as prices\n"}
    repo.delete(SOURCE).commit("Rename prices", moved)
    repo.commit("Fix the mean of no prices", {"shop/sums.py": FIX[SOURCE]} | FIX_TEST)
    assert traced(repo) == [("Add mean", "introduced")]


def test_a_commit_that_only_renamed_the_faulty_code_is_not_blamed(repo):
    repo.commit("Rename count", {SOURCE: ("count", "size")})
    repo.commit(
        "Fix the mean of no prices", {SOURCE: ("/ size", "/ size if size else 0")} | FIX_TEST
    )
    assert "Rename count" not in dict(traced(repo))


def test_a_commit_that_only_renamed_the_faulty_function_is_not_blamed(repo):
    repo.commit("Rename mean", {SOURCE: ("def mean", "def average"), TESTS: ("mean(", "average(")})
    repo.commit("Fix it", FIX | {TESTS: a_test("none", "prices.average([]) == 0")})
    assert all(how in ("mended", "left out") for _, how in traced(repo))


LATER_WISHES = {
    "Support a mean of None": ("len(prices)", "len(prices := prices or [0])", "mean(None) == 0"),
    "Round the mean (fixes #3)": ("/ count", "// count", "mean([1, 2]) == 1"),
    "Fix the mean for halves": ("mean(prices):", "mean(prices, up=0):", "mean([2], up=1) == 2"),
    "Make the mean whole": ("/ count", "// count", "mean([1, 2]) == 1"),
}


@pytest.mark.parametrize("title", LATER_WISHES)
def test_a_later_feature_is_no_defect(repo, title):
    old, new, check = LATER_WISHES[title]
    repo.commit(title, {SOURCE: (old, new), TESTS: a_test("later", f"prices.{check}")})
    assert not {how for _, how in traced(repo)} & {"introduced", "regression"}


def test_a_later_setting_is_no_defect(repo):
    source = "/ count if DIVIDES else count\n\n\nDIVIDES = True"
    test = "\n\ndef test_off():\n    prices.DIVIDES = False\n    assert prices.mean([]) == 0\n"
    repo.commit("Fix the mean of no prices", {SOURCE: ("/ count", source), TESTS: test})
    assert ("Add mean", "introduced") not in traced(repo)


def test_a_test_of_mocks_shows_no_defect(repo):
    test = a_test("mock", "prices.mean(__import__('unittest.mock').mock.MagicMock()) == 0")
    repo.commit("Fix the mean of no prices", FIX | {TESTS: test})
    assert ("Add mean", "introduced") not in traced(repo)


def test_a_test_of_an_odd_object_shows_no_defect(repo):
    odd = "\n\nclass Odd(list):\n    def __len__(self):\n        return 0\n"
    repo.commit("Fix the mean", FIX | {TESTS: odd + a_test("odd", "prices.mean(Odd([1])) == 0")})
    assert ("Add mean", "introduced") not in traced(repo)


@pytest.mark.parametrize(("title", "how"), [("Simplify", "regression"), ("Revert it", "left out")])
def test_what_a_revert_takes_away_is_no_defect(repo, title, how):
    old, new = FIX[SOURCE]
    repo.commit("Guard the mean", FIX).commit(title, {SOURCE: (new, old)})
    repo.commit("Fix the mean of no prices", FIX | FIX_TEST)
    assert traced(repo) == [(title, how)]


@pytest.mark.parametrize("helper", ["", "\n\n\ndef _whole(x):\n    return x"])
def test_a_wrong_value_is_a_defect_only_if_its_fix_needs_no_new_function(repo, helper):
    test = a_test("whole", "prices.mean([1, 2]) == 1")
    repo.commit("Fix the wrong mean", {SOURCE: ("/ count", f"// count{helper}"), TESTS: test})
    assert (("Add mean", "introduced") in traced(repo)) == (not helper)


@pytest.mark.parametrize(
    ("old", "new", "is_wording"),
    [("        c()", "    c()", False), ("    else:\n", "", False), ("is no good", "is bad", True)],
)
def test_a_line_that_changes_its_block_is_more_than_wording(old, new, is_wording):
    code = "def f():\n    if a:\n        'It is no good'\n    else:\n        b()\n        c()\n"
    assert differ_only_in_words(code, code.replace(old, new)) == is_wording


@pytest.mark.parametrize(
    ("title", "how"),
    [
        ("Add a median for Django 4.2+", "introduced"),
        ("Rewrite the median", "mended"),
        ("perf(prices): a quicker median", "mended"),
        ("Add Python 3.13 support", "mended"),
    ],
)
def test_upkeep_is_not_blamed_for_what_never_worked(repo, title, how):
    repo.commit(title, {SOURCE: "\n\ndef median(items):\n    return items[len(items) // 2]\n"})
    fix = {SOURCE: ("items[len", "items and items[len")}
    repo.commit("Fix a crash", fix | {TESTS: a_test("no", "not prices.median([])")})
    assert traced(repo) == [(title, how)]


def test_a_crash_that_only_changed_its_words_is_older(repo):
    half = "\n\ndef half(prices):\n    return share(prices)\n\n\ndef share(prices, of):\n    pass\n"
    repo.commit("Add half", {SOURCE: half})
    old, new = "(prices)\n\n\ndef share(prices, of)", "([*prices])\n\n\ndef share(prices, of, up)"
    repo.commit("Round shares up", {SOURCE: (old, new)})
    fix = {SOURCE: ("share([*prices])", "share([*prices], 2, True)")}
    repo.commit("Fix a crash in half", fix | {TESTS: a_test("half", "not prices.half([])")})
    assert ("Round shares up", "introduced") not in traced(repo)


def test_a_later_refusal_of_bad_input_is_no_defect(repo):
    guard = "    if min(prices) < 0:\n        raise ValueError\n    count ="
    test = "\n\ndef test_no():\n    import pytest\n    with pytest.raises(ValueError):\n"
    files = {SOURCE: ("    count =", guard), TESTS: f"{test}        prices.mean([-1])\n"}
    repo.commit("Fix the mean of debts", files)
    assert traced(repo) == [("Add mean", "mended")]


def test_a_fixs_test_may_come_in_the_next_commit(repo):
    repo.commit("Fix the mean of no prices", FIX).commit("Test it", FIX_TEST)
    assert traced(repo, is_followed=True) == [("Add mean", "introduced")]


def test_a_fix_with_no_test_may_follow_the_first_commit(tmp_path):
    repo = Repository(tmp_path / "shop").commit("Start", START)
    assert traced(repo.commit("Fix the tax", {SOURCE: ("// 10", "// 5")})) == []


def test_only_the_new_check_of_an_old_test_is_carried_back(repo):
    later = {SOURCE: SHIPPING, TESTS: "    assert prices.shipping(2, 5) == 3\n"}
    repo.commit("Add shipping", later)
    repo.commit("Fix the mean", FIX | {TESTS: "    assert prices.mean([]) == 0\n"})
    assert traced(repo) == [("Add mean", "introduced")]


def test_a_fix_brings_the_import_that_it_needs(repo):
    repo.commit("Import", {SOURCE: ("def total(", "import math\n\n\ndef total(")})
    fix = {SOURCE: ("/ count", "/ count if count else math.floor(0.5)")}
    repo.commit("Fix the mean of no prices", fix | FIX_TEST)
    (trace,) = trace_fix(*project_of(repo))
    assert trace.origin == "introduced" and trace.fix[0].text == "import math\n"


def mends_of(repo):
    """The text that each trace puts in, and whether a test shows its bug."""
    traces = trace_fix(*project_of(repo))
    return [("".join(edit.text for edit in t.fix).strip(), bool(t.witness)) for t in traces]


GUARDED = "return total(prices) / count if count else 0"
UNRELATED = {
    "older code": ("amount // 10", "amount // 5"),
    "older code, with an import": ("amount // 10", "math.ceil(amount / 10)"),
    "annotations": ("def mean(prices):", "def mean(prices: list) -> float:"),
}


@pytest.mark.parametrize("what", UNRELATED)
def test_what_a_fix_changes_besides_is_no_part_of_the_defect(repo, what):
    repo.commit("Import", {SOURCE: ("def total(", "import math\n\n\ndef total(")})
    repo.edit({SOURCE: UNRELATED[what]}).commit("Fix the mean of no prices", FIX | FIX_TEST)
    assert mends_of(repo) == [(GUARDED, True)]


def test_a_fixs_other_mend_of_the_same_commit_stays(repo):
    both = "\n\ndef first(items):\n    return items[0]\n\n\ndef half(n):\n    return n / 3\n"
    repo.commit("Add two", {SOURCE: both}).edit({SOURCE: ("n / 3", "n / 2")})
    fix = {SOURCE: ("items[0]", "items and items[0]"), TESTS: a_test("no", "not prices.first([])")}
    repo.commit("Fix a crash", fix)
    assert mends_of(repo) == [("return items and items[0]\n    return n / 2", True)]


BELONGING = {
    "in the same function": ("def mean(prices):", "def mean(prices=()):"),
    "in a function that it calls": ("return sum(prices)", "return sum(prices, 0.0)"),
    "with the same new name": ("amount // 10", "(count := amount) // 10"),
}


@pytest.mark.parametrize("where", BELONGING)
def test_an_edit_that_the_test_does_not_need_stays_if_it_belongs_to_the_mend(repo, where):
    repo.commit("Drop the count", {SOURCE: ("    count = len(prices)\n", "")})
    repo.edit({SOURCE: BELONGING[where]})
    mend = ("    return total(prices) /", "    count = len(prices)\n    return total(prices) /")
    repo.commit("Fix the mean", {SOURCE: mend, TESTS: a_test("m", "prices.mean([2]) == 2")})
    ((text, is_shown),) = mends_of(repo)
    assert is_shown and BELONGING[where][1] in text


def test_the_gap_for_a_fixs_new_helper_is_no_place_of_the_defect(repo, tmp_path):
    helper = "def _size(items):\n    return len(items) or 1\n\n\ndef cheapest("
    repo.edit({SOURCE: ("def cheapest(", helper)})
    repo.commit("Fix the mean", {SOURCE: ("= len(prices)", "= _size(prices)")} | FIX_TEST)
    (task,) = (task for task in mine_into(tmp_path / "pack", repo, **REAL_PULLS) if task.defects)
    (defect,) = task.defects
    lines = task.tree("head").text(SOURCE).splitlines()
    assert [lines[n - 1] for n in defect.lines] == ["    count = len(prices)"] and not defect.also


def test_a_fix_with_no_test_is_applied_to_every_sibling(repo, tmp_path):
    repo.commit("Guard the mean\n\nFixes #36", FIX)
    family = [task for task in mine_into(tmp_path / "pack", repo) if task.title == "Add mean"]
    assert len(family) > 1 and not any(d.is_real for task in family for d in task.defects)
    assert all("if count else 0" in task.tree("mended").text(SOURCE) for task in family)


@pytest.fixture(scope="module")
def mined(tmp_path_factory):
    folder = tmp_path_factory.mktemp("real")
    repo = Repository(folder / "shop").commit("Start", START)
    repo.commit("Add mean", {SOURCE: MEAN, TESTS: MEAN_TEST})
    repo.commit("Add shipping", {SOURCE: SHIPPING, TESTS: SHIPPING_TESTS})
    repo.commit("Fix the mean of no prices", FIX | FIX_TEST)
    mine_into(folder / "pack", repo)
    return repo, folder / "pack"


def test_a_real_bug_gives_the_commit_as_it_was_made_and_a_sound_sibling(mined):
    repo, pack = mined
    family = [task for task in tasks_in(pack, "pr") if task.title == "Add mean"]
    sound, made = sorted(family, key=lambda task: len(task.defects))
    assert [d.origin for d in made.defects] == ["introduced"] and not sound.defects
    assert made.tree("head").text(SOURCE).strip() == repo.git("show", f"{made.commit}:{SOURCE}")
    assert not any(result.faults for result in check_pack(open_pack(pack)))
    tied = [t for t in tasks_in(pack) if t.commit in (made.commit, repo.git("rev-parse", "HEAD"))]
    assert {t.env for t in tied} == {"pr", "repair"} and len({t.split for t in tied}) == 1


def test_real_only_takes_the_whole_history_and_leaves_the_rest_out(mined, tmp_path, cli):
    flags = "--commits", "ALL", "--real-only", "--settings", settings_file(tmp_path, "shop")
    status, said, _ = cli("mine", mined[0].folder, "--out", tmp_path / "pack", *flags)
    assert status == 0 and "1 introduced" in said and "no known real defect" in said
    assert {task.title for task in tasks_in(tmp_path / "pack", "pr")} == {"Add mean"}


def test_a_new_recipe_needs_no_run(mined, tmp_path, monkeypatch):
    repo, pack = mined[0], shutil.copytree(mined[1], tmp_path / "pack")
    before, facts = len(tasks_in(pack)), (pack / ".mining/shop.jsonl").read_bytes()
    monkeypatch.delitem(recipes.RECIPES, "planted")
    assert len(mine_into(pack, repo)) < before
    monkeypatch.undo()
    assert len(mine_into(pack, repo)) == before
    assert (pack / ".mining/shop.jsonl").read_bytes() == facts


def test_tasks_are_selected_by_origin_on_every_route(mined, tmp_path, cli):
    pack = open_pack(mined[1])
    wanted = {task.id for task in tasks_in(mined[1], "pr") if task.title == "Add mean"}
    for origin in ("real", "introduced"):
        rows = TrainingPack(mined[1]).rows(split=None, origin=origin)
        assert {row["task_id"] for row in rows} == wanted
        assert "introduced" not in str(rows)
    flags = "--agent", "rules", "--origin", "Real", "--out", tmp_path / "run.jsonl"
    assert "real defects" in cli("eval", mined[1], *flags)[1]
    assert set(read_run(tmp_path / "run.jsonl").header.tasks) == wanted
    listed = find_tasks(Library([pack]), {"pack": "pack", "origin": "real"})
    assert [row.look.description for row in listed.rows] == ["shop: Add mean"]
    assert wanted.isdisjoint(entry.id for entry in pack.select(origin="planted"))
    assert "origin found" in cli("eval", mined[1], *flags[:3], "found", "--out", tmp_path / "no")[2]


@given(st.data())
def test_a_piece_fits_the_text_that_it_came_from_however_that_has_moved(data):
    old = ["def f():\n", *(f"    x{n} = {n}\n" for n in range(data.draw(st.integers(1, 8))))]
    start = data.draw(st.integers(1, len(old)))
    stop = data.draw(st.integers(start, len(old)))
    new = [*old[:start], *["    y = 0\n"] * data.draw(st.integers(stop == start, 2)), *old[stop:]]
    (hunk,) = hunks(old, new)
    piece = Piece("a.py", Text("".join(old)), hunk, new[hunk.new.start : hunk.new.stop])
    above = ["# a remark\n", "\n", "z = 1\n"][: data.draw(st.integers(0, 3))]
    text = Text(moved := "".join(above + old))
    edit = piece.edit("a.py", text, piece.footing(text))
    tree = Tree({}, None).with_texts({"a.py": moved})
    assert split_lines(edited(tree, [edit])["a.py"]) == above + new
