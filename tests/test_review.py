import subprocess

import pytest
import yaml
from support import ROOT, classic, right_action

from code_review_env import CodeReviewAction, CodeReviewEnv
from code_review_env.graders import grade_review
from code_review_env.graders.comments import comment_counts
from code_review_env.repositories.diffs import read_diff
from code_review_env.tasks import open_pack
from code_review_env.tasks.hints import has_tests, risk_hints, touches_auth
from code_review_env.tasks.weaknesses import weaknesses

BUGS = [e.task() for e in open_pack("classic").select("review") if e.task().label == "bug"]
HONEST = yaml.safe_load((ROOT / "tests/data/honest_comments.yaml").read_text())


@pytest.mark.parametrize(
    ("action_type", "severity", "explained", "easy", "hard"),
    [
        ("flag_bug", "critical", True, 0.90, 0.90),
        ("flag_bug", "critical", False, 0.90, 0.85),
        ("flag_bug", "low", True, 0.83, 0.87),
        ("flag_bug", None, True, 0.83, 0.87),
        ("flag_bug", "medium", False, 0.83, 0.80),
        ("flag_bug", None, False, 0.83, 0.80),
        ("ignore", "critical", True, 0.30, 0.30),
        ("approve", "critical", True, 0.10, 0.10),
        ("forfeit", None, False, 0.10, 0.10),
    ],
)
def test_the_ladder_on_a_bug(env, action_type, severity, explained, easy, hard):
    for task_id, reward in (("e4", easy), ("m2", easy), ("h2", hard)):
        env.reset(task_id=task_id)
        comment = classic(task_id).explanation if explained else "x"
        result = env.step(
            CodeReviewAction(action_type=action_type, severity=severity, comment=comment)
        )
        assert (result.reward, result.done) == (reward, True)
        assert classic(task_id).explanation.strip() in result.observation.feedback


@pytest.mark.parametrize("difficulty", ["easy", "medium", "hard"])
@pytest.mark.parametrize(
    ("task_id", "rewards"),
    [
        ("e5", {"approve": 0.90, "ignore": 0.50, "flag_bug": 0.15, "forfeit": 0.10}),
        ("e3", {"ignore": 0.90, "approve": 0.50, "flag_bug": 0.15, "forfeit": 0.10}),
    ],
)
def test_the_ladder_on_safe_and_trivial_diffs(task_id, rewards, difficulty):
    task = classic(task_id).model_copy(update={"difficulty": difficulty})
    assert {action: grade_review(task, action).reward for action in rewards} == rewards


def test_the_classic_answers():
    answers = {
        "critical": "e1 e4 m1 m2 m4 h1 h2 h4 h7 h9",
        "medium": "e2 m3 m5 h3 h6 h10",
        "safe": "e5 h5 h8 h11",
        "trivial": "e3",
    }
    tasks = [entry.task() for entry in open_pack("classic").select("review")]
    assert {t.id: t.severity or t.label for t in tasks} == {
        task_id: answer for answer, ids in answers.items() for task_id in ids.split()
    }


def test_letter_case_and_outer_spaces_do_not_matter(env):
    env.reset(task_id="e1")
    assert env.step({"action_type": " FLAG_BUG ", "severity": "Critical\n"}).reward == 0.9


def test_episodes_hold_five_diffs_of_each_difficulty(env):
    def ids(**options):
        result = env.reset(**options)
        total = result.observation.total_tasks
        for step in range(total):
            seen = result.observation
            assert (seen.step, seen.steps_remaining, result.done) == (step, total - step, False)
            result = env.step(right_action(seen))
        assert result.done and result.observation.current_diff is None
        return [step["task_id"] for step in env.state().history]

    assert sorted(ids(difficulty="medium")) == ["m1", "m2", "m3", "m4", "m5"]
    assert "".join(task_id[0] for task_id in ids()) == "eeeeemmmmmhhhhh"
    hard = [ids(difficulty="hard", seed=seed) for seed in range(12)]
    assert {len(set(episode)) for episode in hard} == {5}
    assert len({task_id for episode in hard for task_id in episode}) == 11


@pytest.mark.parametrize("task", BUGS, ids=lambda task: task.id)
def test_which_comments_count(task):
    assert [c for c in HONEST[task.id] if not comment_counts(task, c)] == []
    hints = risk_hints(task.diff)
    terms = [term.replace("*", "") for w in weaknesses().values() for term in w.terms]
    stuffed = [" ".join(terms), ", ".join(w.name for w in weaknesses().values())]
    copies = [" ".join(hints), str(hints), f"Risk hints: {hints}".replace("_", " "), *hints]
    empty = ["", "x", "There is a security bug here."]
    assert [c for c in (*empty, *copies, *stuffed) if comment_counts(task, c)] == []


def test_a_comment_may_touch_two_unrelated_weaknesses_but_not_three():
    comment = "SQL injection. Also perhaps ReDoS and an open redirect"
    assert comment_counts(classic("e4"), comment)
    assert not comment_counts(classic("e4"), f"{comment} or XSS")


def test_hints_and_flags_come_from_the_text_alone():
    assert "sql_concat" in risk_hints(classic("e4").diff)
    assert "ssrf" in risk_hints(classic("h4").diff)
    assert risk_hints(classic("h8").diff) and risk_hints(classic("h11").diff)  # safe code
    assert has_tests(classic("e5").diff) and not has_tests(classic("e3").diff)
    assert touches_auth(classic("h1").diff) and not touches_auth(classic("e5").diff)


def test_git_applies_every_diff(tmp_path):
    for entry in open_pack("classic").select("review"):
        folder, diff = tmp_path / entry.id, entry.task().diff
        for change in read_diff(diff):
            (folder / change.path).parent.mkdir(parents=True, exist_ok=True)
            if change.before:
                (folder / change.path).write_text(change.before)
        subprocess.run(["git", "apply"], input=diff, text=True, cwd=folder, check=True)
        assert all((folder / c.path).read_text() == c.after for c in read_diff(diff))


def test_the_opening_example(url):
    with CodeReviewEnv(base_url=url).sync() as env:
        result = env.reset(difficulty="hard", seed=42)
        assert result.observation.current_diff.diff_text.startswith("--- ")
        result = env.step(
            CodeReviewAction(action_type="flag_bug", severity="critical", comment="...")
        )
        assert result.observation.feedback and result.reward in (0.85, 0.80, 0.15)
