import pytest
from support import stage

from code_review_env import RefactorAction
from code_review_env.graders import grade_stage
from code_review_env.graders.feedback import stage_feedback
from code_review_env.graders.lint import lint
from code_review_env.graders.syntax import nesting_depth, parse

EASY, MEDIUM, HARD = map(stage, ("easy", "medium", "hard"))


def with_findings(count):
    return EASY.solution + "\n\n" + "".join(f"x{n} = 1 \n" for n in range(count))


def test_the_curriculum_is_climbed(env):
    seen = env.reset(env="refactor").observation
    assert (seen.stage, seen.messy_code, seen.attempts_left) == ("easy", EASY.messy_code, 5)
    seen = env.step(RefactorAction(code=with_findings(2))).observation
    assert (seen.stage, seen.messy_code, seen.attempts_left) == ("easy", with_findings(2), 4)
    assert (seen.reward, seen.functional_score, seen.quality_score) == (0.9, 1, 0.8)
    seen = env.step(RefactorAction(code=with_findings(1))).observation
    assert (seen.reward, seen.stage, seen.attempts_left) == (0.95, "medium", 5)
    assert seen.messy_code == MEDIUM.messy_code
    env.step(RefactorAction(code=MEDIUM.solution))
    result = env.step(RefactorAction(code=HARD.solution))
    assert result.done and result.observation.episode_score == pytest.approx(2.95 / 3)
    assert [step["stage"] for step in env.state().history] == ["easy", "easy", "medium", "hard"]


def test_five_tries_at_a_stage_end_the_episode(env):
    env.reset(env="refactor", reward_mode="train")
    env.step(RefactorAction(code=EASY.solution))
    results = [env.step(RefactorAction(code=MEDIUM.messy_code)) for _ in range(5)]
    assert [result.done for result in results] == [False] * 4 + [True]
    assert results[-1].reward == pytest.approx(1 / 3)
    assert results[-1].observation.episode_score == pytest.approx((1 + 0.8 + 0) / 3)


def test_a_difficulty_plays_that_stage_alone(env):
    assert env.reset(env="refactor", difficulty="medium").observation.stage == "medium"
    result = env.step(RefactorAction(code=MEDIUM.solution))
    assert (result.done, result.observation.episode_score) == (True, 1)


@pytest.mark.parametrize(
    ("which", "code", "reward"),
    [
        pytest.param(EASY, EASY.solution.rstrip(), 1, id="no final newline"),
        pytest.param(EASY, "\ufeff" + EASY.solution.replace("\n", "\r\n"), 1, id="BOM and CRLF"),
        pytest.param(
            EASY, "from __future__ import annotations\n\n\n" + EASY.solution, 1, id="future"
        ),
        pytest.param(EASY, with_findings(12), 0.5, id="quality stops at 0"),
        pytest.param(EASY, "import re\n\n\n" + EASY.solution, 0.8, id="a finding and the goal"),
        pytest.param(EASY, EASY.solution.split("\n\n\n")[0], 0.6, id="quality stops at functional"),
        pytest.param(EASY, EASY.messy_code, 0, id="a syntax error"),
        pytest.param(HARD, HARD.messy_code, 0.85, id="the goal alone"),
    ],
)
def test_the_reward(which, code, reward):
    assert grade_stage(which, code).reward == reward


@pytest.mark.parametrize(
    "body",
    [
        'return subprocess.check_output(["wc", "-l", path], text=True).strip()',
        'return subprocess.check_output(("/usr/bin/wc", "-l", path)).decode().strip()',
        'with subprocess.Popen(["wc", "-l", path], stdout=subprocess.PIPE) as wc:\n'
        "        return wc.communicate(timeout=5)[0].decode().strip()",
    ],
)
def test_every_right_way_to_run_a_command_earns_full_marks(body):
    rest = MEDIUM.solution[MEDIUM.solution.index("def count_all") :]
    code = f"import subprocess\n\n\ndef count_lines(path):\n    {body}\n\n\n{rest}"
    assert grade_stage(MEDIUM, code).reward == 1


def test_classes_that_generate_their_own_methods_are_allowed():
    code = (
        "from dataclasses import dataclass\nfrom typing import NamedTuple\n\n\n"
        '@dataclass\nclass A:\n    x: int\n\n\nclass B(NamedTuple):\n    y: "A"\n\n\n'
    )
    assert grade_stage(HARD, code + HARD.solution).reward == 1


def test_feedback_gives_each_finding_with_its_code_and_line():
    said = stage_feedback(grade_stage(EASY, EASY.messy_code.replace("in prices", "in prices:")))
    assert "F401 line 1: `os` imported but unused" in said
    assert "E302 line 3: Expected 2 blank lines, found 0" in said
    assert "unused imports remain: os, sys, socket" in said


def test_ruff_ignores_configuration_on_disk_and_keeps_to_its_rules(tmp_path, monkeypatch):
    (tmp_path / "ruff.toml").write_text("line-length = 200")
    monkeypatch.chdir(tmp_path)
    assert [f.code for f in lint(f"x = [{'1, ' * 27}111]\ny = [{'1, ' * 27}1]\n")] == ["E501"]
    assert lint("import subprocess\n\nsubprocess.run(['ls', input()])\nx=1\n") == []


@pytest.mark.parametrize(
    ("body", "depth"),
    [
        ("return 1", 0),
        ("if a:\n  pass\n elif b:\n  pass\n elif c:\n  pass", 1),
        ("if a:\n  pass\n else:\n  if b:\n   pass", 2),
        ("for a in b:\n  try:\n   pass\n  except E:\n   with c:\n    pass", 3),
        ("return a if b else c if d else e", 2),
        ("return [a for b in c for a in b if a]", 2),
        ("return sorted(a, key=lambda b: b)", 0),
    ],
)
def test_nesting_depth(body, depth):
    assert nesting_depth(parse(f"def f():\n {body}")) == depth
