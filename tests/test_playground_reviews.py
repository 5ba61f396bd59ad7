"""A pull request, reviewed in the browser."""

import pytest
from repositories import SHIPPING, SHIPPING_TESTS, SOURCE, TESTS, Repository
from servers import serving
from support import one_task_pack
from test_mining_rules import START
from test_playground import MARKUP, run_snippets

from code_review_env.authoring.mine import mine
from code_review_env.server.web.catalog import find_tasks, with_a_task_drawn
from code_review_env.server.web.links import read_link
from code_review_env.tasks import Library, open_pack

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
    assert defect.origin not in visitor.everything_received()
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
        rows.nth(row).dblclick()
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


def test_a_run_says_when_it_is_outdated_and_a_bad_search_is_no_result(visit, task):
    visitor = visit(f"/web?task={task.id}")
    visitor.proves(task.defects[0])
    assert not visitor.find(".outdated").count()
    visitor.field("Reproducer").fill("pass")
    visitor.sees(".runs.outdated")
    visitor.field("Search the repository").fill("(")
    visitor.presses("Search")
    visitor.sees(".notice.error", "unterminated")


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
        assert len(rows) == len({entry.program for entry in open_pack(pack)})
        first = read_link(rows[0].link)
        drawn = {with_a_task_drawn(library, first)["task_id"] for _ in range(200)}
        assert drawn == {e.id for e in open_pack(pack) if e.program == rows[0].look.program}
        (row,) = find_tasks(library, {"pack": pack, "q": max(drawn)}).rows
        assert read_link(row.link)["task_id"] == max(drawn)
