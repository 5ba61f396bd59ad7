import inspect
import json
import pickle
import subprocess
import sys
from typing import get_type_hints

import pytest
from manual import blocks_for
from support import CLAMP, classic, stage

from code_review_env import TrainingPack
from code_review_env.errors import UserError
from code_review_env.sandbox import SandboxError
from code_review_env.sandbox.one_file import runner
from code_review_env.tasks import open_pack

CLASSIC = TrainingPack("classic")


def reward(answers, pack=CLASSIC):
    """Called as TRL calls it. `answers` holds a task, its difficulty and a completion."""
    task_id, difficulty, completions = map(list, zip(*answers))
    return pack.reward(
        prompts=[""] * len(answers),
        completions=completions,
        completion_ids=[[0]] * len(answers),
        task_id=task_id,
        difficulty=difficulty,
        trainer_state=None,
    )


def started(env, task_id, difficulty="all", pack=CLASSIC):
    rollout = pack.environment_factory(env)()
    rollout.reset(prompt=[], task_id=task_id, env=env, difficulty=difficulty)
    return rollout


@pytest.fixture
def broken_sandbox(monkeypatch):
    def give_up(*arguments):
        raise SandboxError("no more processes")

    monkeypatch.setattr(runner.Sandbox, "run", give_up)


def test_rows_hold_the_servers_prompt_and_nothing_hidden(env):
    rows = CLASSIC.rows(split="test")
    assert len(rows) == 21 + 8 + 3
    for row in rows:
        seen = env.reset(task_id=row["task_id"], difficulty=row["difficulty"]).observation
        assert row["prompt"] == [{"role": "user", "content": seen.prompt}]
        assert set(row) == {"prompt", "task_id", "env", "difficulty"}
    (whole,) = CLASSIC.rows("refactor", split=None, multi_turn=True, conversational=False)
    assert whole["difficulty"] == "all" and stage("easy").messy_code.strip() in whole["prompt"]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({}, "no task with .* split train"),
        ({"split": "dev"}, "Valid: train, validation, test"),
        ({"split": "test", "limit": 0}, "at least 1"),
    ],
)
def test_bad_filters(arguments, message):
    with pytest.raises(UserError, match=message):
        CLASSIC.rows(**arguments)


@pytest.mark.parametrize(
    "wrap",
    [
        lambda text: text,
        lambda text: [{"role": "assistant", "content": text}],
        lambda text: [{"role": "assistant", "content": [{"type": "text", "text": text}]}],
        lambda text: [{"role": "assistant", "content": text}, {"role": "tool", "content": "x"}],
    ],
)
def test_the_reward_is_the_train_payment(wrap):
    fix = classic("easy_003")
    expected = [
        ("e1", "easy", '{"action_type": "flag_bug", "severity": "critical"}', 1),
        ("e1", "easy", "flag_bug", (0.83 - 0.1) / 0.8),
        ("e1", "easy", "approve", 0),
        ("e5", "easy", "approve", 1),
        ("e5", "easy", "flag_bug", 0.05 / 0.8),
        ("e5", "easy", "", 0),
        (fix.id, "easy", f"Sure:\n```python\n{fix.solution}```", 1),
        (fix.id, "easy", fix.broken_code, 0),
        (fix.id, "easy", "\ud800" + "x" * 300_000, 0),
        ("curriculum_review", "hard", stage("hard").solution, 1),
        ("curriculum_review", "hard", stage("hard").messy_code, 0),
        ("curriculum_review", "easy", stage("hard").solution, 0),
    ] * 2
    paid = reward([(task_id, level, wrap(text)) for task_id, level, text, _ in expected])
    assert paid == pytest.approx([row[-1] for row in expected])


def test_the_reward_function_travels_to_another_process(own_pack):
    copy = pickle.loads(pickle.dumps(TrainingPack(own_pack).reward))
    assert copy(completions=[CLAMP["solution"]], task_id=["clamp"], difficulty=["easy"]) == [1]


def test_a_fault_of_ours_is_never_a_zero(broken_sandbox):
    with pytest.raises(SandboxError):
        reward([("easy_001", "easy", classic("easy_001").solution)])
    for task_id in ("nope", None):
        with pytest.raises(UserError, match="Unknown task_id"):
            reward([(task_id, "easy", "approve")])

    rollout = started("fix", "easy_001")
    with pytest.raises(RuntimeError, match="could not be graded"):
        rollout.submit_code(classic("easy_001").solution)
    with pytest.raises(SandboxError):
        rollout.get_reward()
    rollout.reset(task_id="easy_002")
    assert rollout.get_reward() == 0


@pytest.mark.parametrize(("env", "tool"), [("review", "submit_review"), ("fix", "submit_code")])
def test_the_model_gets_one_tool(env, tool):
    methods = inspect.getmembers(type(CLASSIC.environment_factory(env)()), inspect.isfunction)
    assert {name for name, _ in methods if name[0] != "_"} == {"reset", "get_reward", tool}


def test_a_review_has_one_go_and_no_hint_of_the_label():
    wrong, right = started("review", "e1"), started("review", "e1")
    with pytest.raises(UserError):
        right.submit_review("maybe")
    assert wrong.submit_review("approve") == right.submit_review("flag_bug", "critical")
    with pytest.raises(UserError, match="over"):
        wrong.submit_review("flag_bug", "critical")
    assert (wrong.get_reward(), right.get_reward()) == (0, 1)


def test_a_fix_has_five_tries_and_shows_no_hidden_case(own_pack):
    pack = TrainingPack(own_pack)
    solver, staller = (started("fix", "clamp", pack=pack) for _ in range(2))
    told = [staller.submit_code(CLAMP["broken_code"]) for _ in range(5)]
    assert "clamp(5, 0, 3)" in told[0] and "Tries left: 4" in told[0] and "over" in told[-1]
    assert not any(secret in json.dumps(told) for secret in ("98765", "43210", "31337", "bounds"))
    with pytest.raises(UserError, match="over"):
        staller.submit_code(CLAMP["solution"])
    solver.submit_code(CLAMP["broken_code"])
    assert solver.get_reward() == 0
    solver.submit_code(CLAMP["solution"])
    assert (solver.get_reward(), staller.get_reward()) == (1, 0)


def test_a_curriculum_shows_each_stage_and_pays_for_those_cleared():
    rollout = started("refactor", "curriculum_review")
    assert stage("medium").messy_code.strip() in rollout.submit_code(stage("easy").solution)
    assert rollout.get_reward() == 1 / 3
    for name in ("medium", "hard"):
        rollout.submit_code(stage(name).solution)
    assert rollout.get_reward() == 1


def test_importing_the_package_imports_no_trainer():
    program = "import sys, code_review_env; print({'torch', 'trl', 'openenv'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", program], text=True) == "set()\n"


def test_a_pull_request_is_played_through_tools_with_plain_types():
    pack = TrainingPack("projects")
    task = next(t for entry in open_pack("projects") if (t := entry.task()).defects)
    rollout = pack.environment_factory("pr")()
    rollout.reset(task_id=task.id)
    assert get_type_hints(rollout.submit)["findings"] == list[dict]
    assert rollout.read_file(task.defects[0].path, end=1).startswith("1: ")
    findings = [{"path": d.path, "line": d.lines[0], "reproducer": d.witness} for d in task.defects]
    assert "mend" not in rollout.submit("request_changes", findings)
    assert rollout.get_reward() == 1


def test_a_written_answer_adds_only_what_the_calls_did_not_earn():
    rollout = started("refactor", "curriculum_review")
    rollout.submit_code(stage("easy").solution)
    text = f"```python\n{stage('medium').solution}```"
    columns = {"task_id": ["curriculum_review"], "difficulty": ["all"], "environments": [rollout]}
    for _ in range(2):  # asking again takes no further step
        assert CLASSIC.reward(completions=[text], **columns) == [pytest.approx(1 / 3)]
        assert rollout.get_reward() == 1 / 3
    rollout.reset(task_id="curriculum_review")
    assert rollout.get_reward() == 0


def test_the_manuals_client_sends_whole_replies(url, capsys):
    (snippet,) = blocks_for(__file__)
    task = open_pack("synth").select("fix", split="train")[0].task()
    replies = iter(["I don't know.", f"<think>Ah.</think>So:\n```python\n{task.solution}```"])
    exec(snippet.replace("http://localhost:7860", url), {"ask_model": lambda _: next(replies)})
    assert capsys.readouterr().out == "1.0\n" and not list(replies)
