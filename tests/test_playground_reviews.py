"""A pull request, reviewed in the browser."""

import re

import pytest
from mined import START
from servers import serving
from support import one_task_pack
from test_playground import MARKUP, run_snippets

from code_review_env.environments.pr.other_places import other_places
from code_review_env.environments.pr.trial import Outlook, outlook
from code_review_env.environments.repository_tools.exploring import run_python
from code_review_env.environments.repository_tools.tools import RunPython
from code_review_env.mining.miner import mine
from code_review_env.repositories.edits import changed_lines
from code_review_env.server.web.catalog import find_tasks, with_a_task_drawn
from code_review_env.server.web.links import read_link
from code_review_env.tasks import Library, open_pack
from code_review_env.tasks.workspaces import workspace_of
from repositories import SHIPPING, SHIPPING_TESTS, SOURCE, TESTS, Repository

pytestmark = pytest.mark.slow

ODD_NAME = 'docs/<img src=x> "a".txt'


@pytest.fixture(scope="module")
def task(tmp_path_factory):
    return one_task_pack(tmp_path_factory.mktemp("reviews"))[1]


def test_a_first_visitor_gets_a_pull_request(visit):
    visitor = visit("/?utm_source=mail")
    assert visitor.find(".tabs a").first.text_content() == visitor.sees("[aria-current=page]")
    visitor.sees(".guide", "Click a line")
    visitor.sees(".changes .added .py-n")
    visitor.presses("rule-based agent")
    visitor.sees(".outcome", "The rule-based agent")


def test_a_whole_review(visit, task, capsys):
    (defect,) = task.defects
    visitor = visit(f"/web?task={task.id}")
    assert visitor.sees(".pr-title") == task.title
    assert visitor.find(".changed code").all_text_contents() == list(task.files)
    visitor.find("[data-view=tests]").click()
    visitor.sees(".elsewhere .output", "passes")

    visitor.field("Search the repository").fill("^def ")
    visitor.presses("Search")
    path, line = visitor.sees(".matches .entry code").split(":")
    visitor.find(".matches .entry").first.click()
    assert visitor.sees(".row:focus .source").startswith("def ")
    visitor.line(path, line).click()
    visitor.field("Comment").fill("Outside the diff.")
    visitor.find("[data-view=repository]").click()
    visitor.presses("README.md")
    visitor.find("button[data-version=base]").click()
    visitor.sees(".file[data-version=base] .lines:not([data-module])")

    visitor.find("[data-view=changes]").click()
    visitor.proves(defect)
    # The list's filter offers every origin.
    assert defect.origin not in re.sub("<option.*?</option>", "", visitor.everything_received())
    visitor.page.reload()
    assert visitor.field("Reproducer").input_value() == defect.witness
    visitor.presses("Request changes")
    assert visitor.sees(".outcome .figure") == "0.83"
    assert visitor.find(".earnings .badge").all_text_contents() == ["False · 0", "Proved · 1"]
    assert visitor.find(".revealed .faulty").first.get_attribute("data-line") == str(
        defect.lines[0]
    )
    visitor.sees(".changes .judged", "This is wrong.")
    visitor.sees(".earnings q", "Outside the diff.")
    visitor.sees(".mend :is(.added, .removed)")
    assert all("Reward: 0.83" in output for output in run_snippets(visitor, capsys))

    visitor.presses("Try this one again")
    visitor.presses(f"{path}:{line}")
    visitor.presses("Remove")
    visitor.presses("Bring it back")
    assert visitor.find(".listed li").count() == 2
    visitor.presses("Remove")
    visitor.presses("Request changes")
    assert visitor.sees(".outcome .figure") == "1.00"


def test_findings_that_were_removed_join_the_others(visit, task):
    visitor = visit(f"/web?task={task.id}")
    rows = visitor.find(".changes .row[data-line]")

    def writes(row, comment):
        rows.nth(row).locator(".mark").dblclick()
        visitor.field("Comment").nth(-1).fill(comment)

    writes(0, "one")
    writes(1, "two")
    assert visitor.find(".listed li").count() == 2
    for _ in range(2):
        visitor.button("Remove").first.click()
    writes(2, "three")
    for _ in range(2):
        visitor.presses("Bring it back")
    comments = [field.input_value() for field in visitor.field("Comment").all()]
    assert comments == ["one", "two", "three"] and not visitor.find(".notice").count()

    # A line has one finding, so two of them take turns.
    visitor.button("Remove").last.click()
    writes(2, "other")
    for last in ("three", "other"):
        visitor.presses("Bring it back")
        assert [field.input_value() for field in visitor.field("Comment").all()][2:] == [last]

    visitor.button("Remove").last.click()
    for row in range(3, 11):
        writes(row, "more")
    visitor.presses("Bring it back")
    visitor.sees(".notice", "at most 10 findings. Remove one first. What you had written is set")
    assert visitor.find(".finding").count() == 10


def test_only_what_was_written_is_sent(visit, task):
    (defect,) = task.defects
    visitor = visit(f"/web?task={task.id}")
    visitor.find(".changes .added .py-n").first.dblclick()
    assert visitor.page.evaluate("String(getSelection())")
    assert not visitor.find(".finding").count()

    visitor.find(".changes .row[data-line] .mark").last.click()
    visitor.sees(".finding", "Not sent until you write in it")
    visitor.sees(".finding .keys", "Esc, then Tab, leaves the editor")
    visitor.line(defect.path, defect.lines[0]).click()
    visitor.page.keyboard.type("Only a comment.")
    assert visitor.field("Reproducer").first.input_value().startswith("import ")
    visitor.presses("Request changes")
    assert visitor.sees(".outcome .figure") == "0.75"
    visitor.sees(".earnings", "It has no reproducer")


def test_back_goes_back_one_view_and_each_has_a_link(visit, task):
    (defect,) = task.defects
    visitor = visit(f"/web?task={task.id}", viewport={"width": 1280, "height": 500})
    visitor.line(defect.path, defect.lines[0]).click()
    visitor.page.keyboard.type("On head.")
    whole = visitor.find(f'[data-open="{defect.path}"]')
    whole.scroll_into_view_if_needed()
    scrolled = visitor.page.evaluate("scrollY")
    whole.click()
    visitor.sees(".elsewhere .finding")
    visitor.find("button[data-version=base]").click()
    visitor.sees(".file[data-version=base]")
    assert visitor.line(defect.path, 1).count() == 1
    assert not visitor.find(".finding").count()
    visitor.field("Search the repository").fill("^def ")
    visitor.presses("Search")
    visitor.find(".matches .entry").first.click()
    line = visitor.sees(".row:focus")
    assert visit(visitor.page.url, at="").sees(".row:focus") == line

    for view in (
        ".matches",
        ".file[data-version=base]",
        ".elsewhere .finding",
        ".changes .finding",
    ):
        visitor.page.go_back()
        visitor.sees(view)
    assert visitor.page.evaluate("scrollY") == scrolled
    assert visitor.field("Comment").input_value() == "On head."
    visitor.page.goto(f"{visitor.page.url}&file=absent.py")
    visitor.sees(".notice", "There is no 'absent.py' in head")
    visitor.sees(".changes .finding")
    assert visitor.mishaps.pop().startswith("404")


def test_the_place_through_which_a_finding_counts_is_shown(visit):
    tasks = (entry.task() for entry in open_pack("projects"))
    task, place = next(
        (task, place)
        for task in tasks
        for place in (task.defects[0].also if len(task.defects) == 1 else ())
        if place.path != task.defects[0].path and task.defects[0].origin == "omitted"
    )
    visitor = visit(f"/web?task={task.id}")
    visitor.line(place.path, place.lines[0]).click()
    visitor.page.keyboard.type("This needs more.")
    visitor.presses("Request changes")
    assert visitor.sees(".outcome .figure") == "0.75"
    shown = visitor.sees(".revealed .also", f"Also in {place.path}")
    assert "This needs more." in shown and "calls for the mend" in shown
    assert visitor.find(".revealed .also").count() == len(task.defects[0].also)


def test_a_place_that_the_mend_leaves_alone_is_one_that_the_pull_request_changed():
    kinds = set()
    for task in (entry.task() for entry in open_pack("projects").select("pr")):
        changed = changed_lines(task.diff)
        for place in (place for defect in task.defects for place in other_places(task, defect)):
            kinds.add(place.is_mended)
            assert place.is_mended or set(place.lines) <= set(changed[place.path]), task.id
    assert kinds == {True, False}


def test_a_run_says_what_it_can_prove_and_a_bad_search_is_no_result(visit, task):
    (defect,) = task.defects
    visitor = visit(f"/web?task={task.id}")
    visitor.proves(defect)
    assert not visitor.find(".outdated").count()
    assert "It can't prove" not in visitor.sees(".outlook")
    size = len(task.tree("head")[defect.path])
    visitor.field("Reproducer").fill(f"assert len(open({defect.path!r}, 'rb').read()) != {size}")
    visitor.sees(".runs.outdated")
    visitor.fails_once("aside")
    visitor.presses("Run on base and head")
    visitor.sees(".notice.error", "The server can't be reached")
    visitor.presses("Run on base and head")
    visitor.sees(".outlook", "It can't prove a defect")
    assert not visitor.find(".notice").count()
    visitor.field("Reproducer").fill("import pytest\ndef test_it(): pytest.skip()")
    visitor.presses("Run on base and head")
    visitor.sees("[data-run-on=head] .badge", "skips")
    visitor.sees(".outlook", "No test of it fails on head")

    for pattern, shown in [("def", ".matches"), ("(", ".notice.error"), ("def", ".matches")]:
        visitor.field("Search the repository").fill(pattern)
        visitor.presses("Search")
        visitor.sees(shown, "unterminated" if pattern == "(" else "matching lines")
        assert visitor.find(".matches, .notice").count() == 1


def test_no_witness_is_told_that_it_cannot_prove_and_no_reader_of_files_that_it_can():
    tasks = [entry.task() for entry in open_pack("projects").select("pr")[::70]]
    for task, defect in [(each, defect) for each in tasks for defect in each.defects]:
        module = task.read_setup().module_of(defect.path)
        text = task.tree("head").text(defect.path)
        reader = f"import inspect, {module}\nassert inspect.getsource({module}) != {text!r}"
        told = []
        for code in (defect.witness, reader):
            call = RunPython(code=code)
            outputs = (run_python(workspace_of(task, v), call) for v in ("base", "head"))
            told.append(outlook(task, code, *outputs))
        assert told[0] in (Outlook.FAILS_ON_HEAD, Outlook.FAILS_ON_BOTH), task.id
        assert told[1] in (Outlook.READS_FILES, Outlook.MAY_READ_CODE), task.id


def test_an_empty_list_of_tasks_leads_to_the_packs_that_have_some(visit):
    visitor = visit("/web?tab=tasks&pack=projects&q=easy_002")
    visitor.page.get_by_role("link", name="See those of classic").click()
    visitor.sees(".entry", "easy_002")


def test_a_review_by_keyboard_on_a_phone_in_the_dark(visit, task):
    (defect,) = task.defects
    visitor = visit(f"/web?task={task.id}&__theme=dark", viewport={"width": 390, "height": 844})
    keyboard, focused = visitor.page.keyboard, visitor.page.locator(":focus")
    visitor.tabs_to("New episode")
    while focused.get_attribute("data-path") != defect.path:
        keyboard.press("Tab")
    for _ in range(200):
        keyboard.press("ArrowDown")
        if focused.get_attribute("data-line") == str(defect.lines[0]):
            break
    keyboard.press("Enter")
    keyboard.press("Tab")
    keyboard.press("Control+a")
    keyboard.insert_text(defect.witness)
    keyboard.press("Control+Enter")
    visitor.sees("[data-run-on=head] .badge", "fails")
    keyboard.press("Escape")
    visitor.tabs_to("Request changes")
    keyboard.press("Enter")
    visitor.sees(".outcome .headline:focus", "1.00")
    assert visitor.page.evaluate("document.documentElement.scrollWidth") == 390
    assert visitor.page.evaluate("getComputedStyle(document.body).color") == "rgb(230, 234, 243)"


def test_a_long_diff_full_of_markup_is_all_there_as_text(visit, tmp_path):
    repo = Repository(tmp_path / "shop").commit("Start", START)
    files = {SOURCE: f"{SHIPPING}# {MARKUP}\n", TESTS: SHIPPING_TESTS, "empty.txt": ""}
    repo.commit(f"{MARKUP}\n\n{MARKUP}", files | {ODD_NAME: "<b>line</b>\n" * 2000})
    (outcome,) = mine([str(repo.folder)], tmp_path / "marked")
    with serving(packs=(str(tmp_path / "marked"),)) as server:
        visitor = visit(f"/web?pack=marked&task={outcome.tasks[0].id}", server.url)
        assert visitor.sees(".pr-title") == visitor.sees(".description") == MARKUP
        assert "empty.txt" in visitor.find(".changed code").all_text_contents()
        rows = visitor.find(".file").filter(has_text=ODD_NAME).locator(".row")
        assert rows.count() == 2000
        rows.last.click()
        visitor.field("Comment").fill(MARKUP)
        visitor.field("Reproducer").fill(f"print({MARKUP!r})")
        visitor.presses("Run on base and head")
        visitor.sees("[data-run-on=base] pre", MARKUP)
        visitor.field("Search the repository").fill("onerror")
        visitor.presses("Search")
        visitor.sees(".matches .entry", MARKUP)
        visitor.presses("Request changes")
        assert visitor.sees(".judged .comment") == MARKUP
        assert visitor.page.locator("main :is(img, script, .source b)").count() == 0
        assert visitor.page.evaluate("window.ran") is None


@pytest.mark.parametrize("pack", ["projects", "synth"])
def test_rows_can_be_told_apart_and_lead_to_every_task_but_tell_no_label(pack):
    library, rows = Library(), []
    for page in range(1, find_tasks(library, {"pack": pack}).pages + 1):
        rows += find_tasks(library, {"pack": pack, "page": str(page)}).rows
    assert len(
        {
            (row.look.program, row.look.env, row.look.difficulty, row.look.description)
            for row in rows
        }
    ) == len(rows)
    # A pull request without siblings is a regression, and its link must look like any other.
    assert all("like=" in row.link for row in rows)
    if pack == "projects":
        entries = [e for env in ("pr", "repair") for e in open_pack(pack).select(env)]
        assert len(rows) == len({(entry.program, entry.env) for entry in entries})
        first = read_link(rows[0].link)
        drawn = {with_a_task_drawn(library, first)["task_id"] for _ in range(200)}
        assert drawn == {
            e.id for e in entries if (e.program, e.env) == (rows[0].look.program, rows[0].look.env)
        }
        (row,) = find_tasks(library, {"pack": pack, "q": max(drawn)}).rows
        assert read_link(row.link)["task_id"] == max(drawn)
