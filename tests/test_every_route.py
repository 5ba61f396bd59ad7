"""The same answers earn the same reward on every route, in every environment."""

import json

import pytest
from servers import scripted_model
from support import calling_agent, classic, one_task_pack, right_review, write_jsonl
from test_mcp import begin, with_client

from code_review_env import TrainingPack
from code_review_env.environments import spec_of
from code_review_env.evaluation.runs import read_run
from code_review_env.graders import train_payment
from code_review_env.tasks import open_pack


def as_text(name, arguments):
    if name == "submit_code":
        return f"<think>Hm.</think>Here it is:\n```python\n{arguments['code']}\n```\nDone."
    return f"<think>Hm.</think>My review:\n```json\n{json.dumps(arguments)}\n```"


def case(env, is_right, folder):
    """A pack of one task, its difficulty, a call, and what that call should earn."""
    if env == "pr":
        pack, task = one_task_pack(folder / "one")
        review = right_review(task)["arguments"]
        elsewhere = {"path": "README.md", "line": 1, "severity": "high"}
        review["findings"] += [elsewhere] * (0 if is_right else 2)
        return pack, task, "all", ("submit", review), 1 if is_right else 0.75
    entries = open_pack("classic").select(env, "easy")
    entry = next(e for e in entries if env != "review" or e.task().label == "bug")
    task, pack = classic(entry.id), write_jsonl(folder / "one.jsonl", [json.loads(entry.json)])
    if env == "review":
        flag = {"action_type": "flag_bug", "severity": task.severity, "comment": task.explanation}
        call = "submit_review", flag if is_right else flag | {"severity": "high"}
    else:
        solution = (task if env == "fix" else task.stages[0]).solution
        call = "submit_code", {"code": solution if is_right else "def wrong(): pass"}
    return pack, task, "easy", call, None if env == "review" and not is_right else int(is_right)


@pytest.mark.parametrize("is_right", [True, False], ids=["right", "wrong"])
@pytest.mark.parametrize("name", ["review", "fix", "refactor", "pr"])
@pytest.mark.slow
def test_every_route_pays_the_same(name, is_right, tmp_path, cli, url, http, env):
    pack, task, difficulty, call, expected = case(name, is_right, tmp_path)
    options = {"task_id": task.id, "difficulty": difficulty}
    action = spec_of(name).environment_type.tool(call[0]).action(call[1])
    trainer, paid, outs = TrainingPack(pack), {}, (tmp_path / f"{n}.run" for n in range(9))

    def state_of(episode):
        return http.get("/state", params={"episode_id": episode}).json()

    def evaluated(*flags, turn=None):
        with scripted_model(lambda _: turn) as model:
            asked = ("--model", "m", "--base-url", model.url) if turn else ()
            out = next(outs)
            assert (
                cli("eval", pack, "--out", out, "--difficulty", difficulty, *asked, *flags)[0] == 0
            )
        return read_run(out).scored[0].score

    http.post("/step", json={"episode_id": (episode := begin(http, **options)), "action": action})
    paid["HTTP"] = train_payment(state_of(episode))
    env.reset(**options)
    env.step(action)
    paid["WebSocket"] = train_payment(dict(env.state()))
    env.reset(**options)
    env.step({"message": as_text(*call)})
    paid["WebSocket with text"] = train_payment(dict(env.state()))
    with_client(url, episode := begin(http, **options), lambda session: session.call_tool(*call))
    paid["MCP"] = train_payment(state_of(episode))
    (paid["reward_funcs"],) = trainer.reward(
        completions=[as_text(*call)], task_id=[task.id], difficulty=[difficulty]
    )
    (rollout := trainer.environment_factory(name)()).reset(**options)
    getattr(rollout, call[0])(**call[1])
    paid["environment_factory"] = rollout.get_reward()
    rollout.reset(**options)
    (paid["environment_factory with text"],) = trainer.reward(
        completions=[as_text(*call)], task_id=[task.id], difficulty=["all"], environments=[rollout]
    )
    paid["eval with calls"] = evaluated("--tools", turn=[call])
    paid["eval with text"] = evaluated("--tools", turn=as_text(*call))
    paid["eval --diff-only"] = evaluated("--diff-only", turn=as_text(*call))
    paid["eval --command"] = evaluated("--command", calling_agent(call))
    assert paid == dict.fromkeys(paid, paid["HTTP"] if expected is None else expected)
    assert (paid["HTTP"] == 1) == is_right
