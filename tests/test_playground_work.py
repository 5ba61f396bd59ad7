"""The page never loses a visitor's work, and acts only on what is on the screen."""

import re

import pytest
from servers import serving
from support import CLAMP, classic, stage, write_jsonl

from code_review_env.environments.episodes.code import mend_syntax
from code_review_env.environments.refactor.rule_agent import refactor
from code_review_env.graders import grade_review, grade_stage
from code_review_env.graders.syntax import parse_or_none
from code_review_env.tasks import Library, open_pack

pytestmark = pytest.mark.slow

FIX, DIFFS, STAGES = (
    "/web?task=easy_002",
    "/web?env=review&difficulty=easy&seed=1",
    "/web?env=refactor",
)
PHONE = {"width": 390, "height": 640}


def test_a_draft_tries_and_stages_come_back_after_reload_and_back(visit):
    visitor = visit(STAGES)
    visitor.submits(stage("easy").solution)
    visitor.sees(".backdrop", "shell=True")
    visitor.submits("tried = 1")
    visitor.sees(".status", "4 tries left")
    visitor.types("draft = 2")

    def visit_the_reference():
        visitor.page.get_by_role("link", name="API reference").click()
        visitor.sees(".swagger-ui .opblock")
        visitor.page.go_back()

    def another_tab():
        visitor.opens("Fix")
        visitor.opens("Refactor")

    for leave_and_return in (visitor.page.reload, visit_the_reference, another_tab):
        leave_and_return()
        assert "✓ easy" in visitor.sees(".status", "4 tries left")
        assert visitor.code == "draft = 2"


def test_a_draft_outlives_a_new_episode_a_row_in_tasks_and_the_agent(visit):
    visitor = visit(FIX)
    visitor.types("draft = 1")
    visitor.presses("New episode")
    assert visitor.code != "draft = 1"
    visitor.presses("Go back to it")
    assert (visitor.sees(".id"), visitor.code) == ("easy_002", "draft = 1")

    visitor.opens("Tasks")
    visitor.chooses("pack", "classic")
    visitor.chooses("env", "fix")
    visitor.find(".entry").filter(has_text="hard_001").click()
    visitor.sees(".id", "hard_001")
    visitor.page.evaluate("history.go(-2)")
    visitor.sees(".backdrop", "draft = 1")

    visitor.presses("rule-based agent")
    assert "the agent's" in visitor.sees(".outcome, .ending") and visitor.code != "draft = 1"
    visitor.page.reload()
    visitor.presses("Bring it back")
    assert visitor.code == "draft = 1"


def test_every_draft_that_was_set_aside_has_its_turn(visit):
    visitor = visit(FIX)
    for draft in ("first = 1", "second = 2"):
        visitor.types(draft)
        visitor.presses("Restore the starting code")
    visitor.types("third = 3")
    for draft in ("second = 2", "first = 1", "third = 3", "second = 2"):
        visitor.presses("Bring it back")
        assert visitor.code == draft


def test_two_windows_on_one_episode_keep_in_step(visit):
    one = visit(FIX)
    other = one.in_another_window(one.page.url)
    one.submits("tried = 1")
    one.types("draft = 2")
    other.sees(".status", "4 tries left")
    other.sees(".backdrop", "draft = 2")
    other.types("draft = 3")
    one.sees(".backdrop", "draft = 3")
    one.page.reload()
    one.sees(".status", "4 tries left")
    assert one.code == "draft = 3"

    # What is typed while a window catches up with the other's try is kept, and so is that try.
    held = other.holds_back("play")
    one.presses("Run the tests")
    other.sees("[data-act][aria-disabled=true]")
    other.types("draft = 4")
    other.lets_through(held)
    one.sees(".backdrop", "draft = 4")
    for window in (one, other):
        window.sees(".status", "3 tries left")
        assert window.code == "draft = 4"

    # Once they are on different episodes, each window's tab goes back to its own.
    other.page.goto(one.page.url.partition("?")[0] + "?task=hard_001")
    other.sees(".id", "hard_001")
    for reloads in (False, True):
        one.opens("Review")
        other.types(f"newer = {reloads}")
        if reloads:
            one.page.reload()
        one.opens("Fix")
        assert (one.sees(".id"), one.code) == ("easy_002", "draft = 4")


def test_what_is_typed_while_an_episode_resumes_or_before_its_pack_changes_is_kept(visit, tmp_path):
    pack = write_jsonl(tmp_path / "own.jsonl", [CLAMP])
    with serving(packs=(str(pack),)) as server:
        visitor = visit("/web?pack=own&task=clamp", server.url)
        visitor.submits("tried = 1")
        held = visitor.holds_back("play")
        visitor.find("[data-tab=fix]").click()
        visitor.types("meanwhile = 2")
        visitor.lets_through(held)
        visitor.settles()
        assert visitor.code == "meanwhile = 2"

        write_jsonl(pack, [CLAMP | {"description": "Keep a number within two others."}])
        server.service.library = Library([open_pack(str(pack))])
        for session in server.service.sessions:
            session.pack = server.service.library["own"]  # as after a restart, no copy fits
        visitor.page.reload()
        visitor.sees(".notice", "has changed since that episode began. It starts again.")
        visitor.presses("Bring it back")
        assert visitor.code == "meanwhile = 2"


def test_every_stages_code_is_there_when_a_failed_episode_is_tried_again(visit):
    visitor = visit(STAGES)
    visitor.presses("rule-based agent")
    answer = refactor(stage("easy").messy_code)
    assert visitor.sees(".cleared pre") == answer.rstrip()
    visitor.submits(stage("medium").solution)
    for number in range(5):
        visitor.submits(f"hard = {number}")
    visitor.presses("Try this one again")
    visitor.page.reload()
    visitor.submits(stage("easy").solution)
    assert visitor.code == stage("medium").solution
    visitor.presses("Run the tests")
    assert visitor.code == "hard = 4"
    visitor.presses("Restore the starting code")
    assert visitor.code == stage("hard").messy_code


def test_arrows_go_through_the_difficulties(visit):
    visitor = visit(FIX)
    visitor.find("[name=difficulty]").select_option("easy")
    visitor.find("[name=difficulty]").focus()
    for level in ("medium", "hard"):
        visitor.page.wait_for_selector("body:not([data-busy])")
        visitor.page.keyboard.press("ArrowDown")
        visitor.sees(".id", level)


def test_two_clicks_or_a_held_key_use_one_try(visit):
    visitor = visit(STAGES)
    visitor.types(stage("easy").solution)  # after which the editor has other code to send
    box = visitor.button("Run the tests").bounding_box()
    visitor.page.mouse.click(box["x"] + 9, box["y"] + 9)
    visitor.sees("[data-act][aria-disabled=true]")
    visitor.page.wait_for_timeout(200)
    visitor.find("[data-act]").click(force=True)
    visitor.settles()
    assert "5 tries left" in visitor.sees(".status", "✓ easy")

    visitor.types("held = 1")
    visitor.page.keyboard.down("Control")
    for _ in range(8):
        visitor.page.keyboard.down("Enter")
        visitor.page.wait_for_timeout(100)
    visitor.page.keyboard.up("Control")
    visitor.settles()
    visitor.presses("Run the tests")
    visitor.sees(".notice", "That is the code of the last try")
    visitor.sees(".status", "4 tries left")


def test_two_clicks_on_next_judge_nothing_and_severity_starts_anew(visit):
    visitor = visit(DIFFS)
    visitor.judges("Flag a bug", "critical", "On the first.")
    visitor.button("Next diff").click()
    visitor.sees(".status", "Diff 2")
    visitor.button("Approve").dispatch_event("click")  # as if it had come up under the pointer
    visitor.settles()
    assert visitor.find(".outcome, .notice").count() == 0
    assert visitor.find("[name=severity]:checked").input_value() == "medium"
    assert not visitor.field("Comment").input_value()


def test_the_answer_to_a_slow_run_is_dropped_after_a_new_episode(visit):
    visitor = visit(FIX)
    held = visitor.holds_back("play")
    visitor.types("old = 1")
    visitor.button("Run the tests").click()
    visitor.find("[name=difficulty]").select_option("hard")
    task = visitor.sees(".id", "hard_")
    visitor.types("new = 1")
    visitor.lets_through(held)
    visitor.settles()
    assert "5 tries left" in visitor.sees(".status")
    visitor.presses("Run the tests")
    visitor.sees(".change .added", "new = 1")
    assert (visitor.sees(".id"), visitor.code) == (task, "new = 1")


def test_after_a_lost_answer_an_action_applies_to_what_is_on_the_screen(visit):
    visitor = visit(FIX)
    visitor.types(classic("easy_002").solution)
    visitor.loses_the_answer("play", "Run the tests")
    visitor.submits("second = 2")
    visitor.sees(".change .added", "second = 2")
    visitor.sees(".status", "4 tries left")

    visitor.opens("Review")
    shown = visitor.sees(".id")
    visitor.loses_the_answer("open", "New episode")
    visitor.loses_the_answer("play", "Ignore")
    visitor.judges("Approve")
    assert f"Diff {shown} " in visitor.sees(".outcome", "You answered approve")


@pytest.mark.parametrize("unit", ["    ", "  ", "\t"])
def test_the_editor_indents_as_the_program_does(visit, unit):
    visitor = visit(FIX)
    visitor.types(start := f"def f(x):\n{unit}if x:")
    for key in ("Enter", "a", "Enter", "Shift+Tab", "b", "Enter", "Tab", "c"):
        visitor.page.keyboard.press(key)
    assert visitor.code == f"{start}\n{unit * 2}a\n{unit}b\n{unit * 2}c"


def test_the_link_on_the_third_diff_opens_that_diff(visit):
    visitor = visit(DIFFS)
    visitor.presses("rule-based agent")
    visitor.sees(".answer", "The rule-based agent answered")
    visitor.presses("Next diff")
    visitor.judges("Approve")
    visitor.presses("Next diff")
    visitor.sees(".status", "Diff 3")
    link, third = visitor.sees(".share pre"), visitor.sees(".id")
    assert link == visitor.page.url and visit(link, at="").sees(".id") == third
    visitor.page.reload()
    visitor.sees(".status", "Diff 3 of 5")


def test_a_filtered_list_has_an_address_and_back_returns_to_it(visit):
    visitor = visit("/web?tab=tasks")
    visitor.chooses("difficulty", "medium")
    visitor.page.wait_for_url(re.compile("difficulty=medium"))
    visitor.settles()
    visitor.presses("Next")
    visitor.sees(".catalog nav", "2 of")
    rows, address = visitor.find(".entry").all_text_contents(), visitor.page.url
    visitor.find(".entry").last.click()
    assert visitor.sees(".pr-title") in rows[-1]
    visitor.page.go_back()
    for looking in (visitor, visit(address, at="")):
        looking.sees(".catalog")
        assert looking.find(".entry").all_text_contents() == rows
        assert looking.find("[name=difficulty]").input_value() == "medium"


def test_a_choice_of_pack_or_difficulty_acts_at_once(visit):
    visitor = visit(STAGES)
    visitor.chooses("difficulty", "hard")
    visitor.sees(".brief", "hard stage")
    visitor.chooses("pack", "synth")
    visitor.sees(".origin", "synth")


def test_a_row_opens_what_its_title_says_and_a_filter_that_fails_leaves_no_rows(visit):
    visitor = visit("/web?tab=tasks&pack=synth&env=refactor&difficulty=hard")
    title = visitor.sees(".entry .about")
    visitor.find(".entry").first.click()
    assert title in visitor.sees(".brief", "hard stage")

    with visitor.page.expect_response("**/web/list*"):  # the old rows show before it is asked for
        visitor.page.go_back()
    visitor.sees(".entry", title)
    visitor.fails_once("list")
    visitor.chooses("difficulty", "medium")
    visitor.sees(".notice", "The server can't be reached")
    assert not visitor.find(".entry").count()
    visitor.presses("Try again")
    title = visitor.sees(".entry .about")
    assert not visitor.find(".notice").count()
    visitor.find(".entry").first.click()
    assert title in visitor.sees(".brief", "medium stage")


def test_an_empty_editor_costs_no_try_and_the_starting_code_can_be_restored(visit):
    visitor = visit(FIX)
    visitor.submits(" \n")
    visitor.sees(".notice", "The editor is empty")
    visitor.sees(".status", "5 tries left")
    visitor.presses("Restore the starting code")
    assert visitor.code == classic("easy_002").broken_code


def test_on_a_phone_a_result_comes_into_view_and_no_line_is_cut(visit):
    visitor = visit(FIX, viewport=PHONE)
    visitor.submits(f"wide = '{'x' * 200}'" + "\npass" * 40)
    assert 0 <= visitor.find(".outcome .headline").bounding_box()["y"] < PHONE["height"] - 30
    too_wide = "all => all.filter((one) => one.scrollWidth > one.clientWidth).length"
    assert visitor.find("html, .lines, .row, .editor textarea").evaluate_all(too_wide) == 0


def test_a_browser_that_keeps_nothing_can_still_play_and_is_told(visit):
    visitor = visit("/web?tab=tasks")
    visitor.page.evaluate("Storage.prototype.setItem = () => { throw new Error('full') }; 0")
    visitor.opens("Fix")
    visitor.sees(".notice", "a reload would lose it")
    visitor.submits("kept = 1")
    visitor.opens("Review")
    visitor.opens("Fix")
    assert visitor.code == "kept = 1"


def test_a_sound_diff_that_mends_a_fault_says_whose_fault_it_describes():
    tasks = (entry.task() for entry in open_pack("synth").select("review"))
    repairs = [task for task in tasks if task.explanation.startswith("It mends")]
    told = {grade_review(task, "approve").feedback.split(". ")[3][:16] for task in repairs}
    assert told == {"In the old code:"}


def test_the_rule_based_agent_breaks_no_code_that_worked(visit):
    visitor = visit("/web?env=refactor&pack=synth&seed=3")
    tasks = [open_pack("synth")[visitor.sees(".id")], *open_pack("synth").select("refactor")[::40]]
    for task in (entry.task() for entry in tasks):
        for messy in task.stages:
            before, after = (
                grade_stage(messy, code, task.time_limit).functional
                for code in (messy.messy_code, refactor(messy.messy_code))
            )
            assert after >= before, task.id


def test_the_rule_based_agent_mends_only_the_line_that_is_broken():
    valid = "found = [\n    x\n    for x in max(\n        a, b)\n    if x\n]\n"
    broken = "if found  \n    print(len(found)\n"
    assert mend_syntax(valid + broken) == valid + "if found:\n    print(len(found))\n"
    starters = [
        entry.task().stages[0].messy_code for entry in open_pack("synth").select("refactor")
    ]
    assert [code for code in starters if not parse_or_none(mend_syntax(code))] == []
