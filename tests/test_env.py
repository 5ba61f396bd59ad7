"""The rules that all environments share, played through the real server."""

import asyncio
import json
import os
import subprocess
import sys

import pytest
from openenv.core import GenericEnvClient
from support import classic, default_pack, right_action

from code_review_env import CodeReviewEnv, ServerError
from code_review_env.environments.episodes.dispatcher import ENVIRONMENTS
from code_review_env.models import OBSERVATION_TYPES
from code_review_env.sandbox import SANDBOX, SandboxError
from code_review_env.tasks import open_pack

POOR_ACTION = {
    "review": {"action_type": "forfeit"},
    "fix": {"fixed_code": "x = 1"},
    "refactor": {"code": "x = 1"},
    "pr": {"tool": "forfeit"},
}


@pytest.fixture(params=list(POOR_ACTION))
def name(request):
    return request.param


def play(env, policy, /, **options):
    results = [env.reset(**options)]
    while not results[-1].done:
        results.append(env.step(policy(results[-1].observation)))
    return results


def poorly(observation):
    return POOR_ACTION[observation.env]


def test_the_oracle_earns_the_most(env, name):
    results = play(env, right_action, env=name, seed=1)
    state = env.state()
    assert {type(result.observation) for result in results} == {OBSERVATION_TYPES[name]}
    assert set(state.rewards) == {0.9 if name == "review" else 1.0}
    assert [r.observation.episode_score for r in results[:-1]] == [None] * state.step_count
    assert results[-1].observation.episode_score == state.episode_score
    assert state.episode_score == (0.96 if name == "review" else 1)
    assert (state.env, state.pack, state.seed, state.done) == (name, default_pack(name), 1, True)
    assert len(state.history) == state.step_count == len(results) - 1
    assert results[0].observation.metadata["episode_id"] == state.episode_id


@pytest.mark.parametrize(("policy", "payment"), [(right_action, 1), (poorly, 0)])
def test_train_mode_pays_once(env, name, policy, payment):
    play(env, policy, env=name, seed=2)
    stepwise = env.state()
    results = play(env, policy, env=name, seed=2, reward_mode="train")
    assert [r.reward for r in results[1:]] == [0] * (len(results) - 2) + [payment]
    assert env.state().rewards == stepwise.rewards
    assert env.state().episode_score == stepwise.episode_score


def test_a_drawn_seed_replays_the_episode(env, name):
    first = play(env, poorly, env=name, episode_id="same")
    assert play(env, poorly, env=name, episode_id="same", seed=env.state().seed) == first


@pytest.mark.slow
def test_seeds_give_the_same_episodes_in_another_process(env):
    script = (
        "from code_review_env.server.environments import CodeReviewEnvironment as E\n"
        "for name in ('review', 'fix', 'refactor', 'pr'):\n"
        "    print(*(E().reset(env=name, seed=s).metadata['task_id'] for s in range(20)))"
    )
    variables = {**os.environ, "PYTHONHASHSEED": "123"}
    there = subprocess.check_output([sys.executable, "-c", script], text=True, env=variables)
    here = [env.reset(env=n, seed=s).metadata["task_id"] for n in POOR_ACTION for s in range(20)]
    assert there.split() == here
    assert len(set(here)) > 8


def test_episodes_at_once_do_not_touch_one_another(url, env, name):
    async def one(seed):
        async with CodeReviewEnv(base_url=url) as client:
            result = await client.reset(env=name, seed=seed, episode_id="same")
            while not result.done:
                result = await client.step(policies[seed % 2](result.observation))
            return await client.state()

    async def together():
        return await asyncio.gather(*map(one, range(12)))

    policies = (right_action, poorly)
    for seed, state in enumerate(asyncio.run(together())):
        play(env, policies[seed % 2], env=name, seed=seed, episode_id="same")
        assert state == env.state()


@pytest.mark.parametrize("name", ["review", "fix", "refactor"])
def test_no_reply_shows_anything_hidden(url, http, name):
    with GenericEnvClient(base_url=url).sync() as generic:
        for entry in open_pack("classic").select(name):
            task = entry.task()
            replies = [generic.reset(task_id=task.id).observation, generic.state()]
            replies += [http.get(route).json() for route in ("/tasks", "/schema", "/metadata")]
            with pytest.raises(RuntimeError) as error:
                generic.step({"nonsense": 1})
            replies.append(str(error.value))
            if name == "review":
                secrets = [task.explanation.strip(), f'"{task.label}"']
            else:
                parts = task.stages if name == "refactor" else [task]
                secrets = [part.solution.strip() for part in parts]
                secrets += [case.run for part in parts for case in part.cases if case.hidden]
                broken = parts[0].messy_code if name == "refactor" else task.broken_code
                field = next(iter(POOR_ACTION[name]))
                for code in (broken, "x = 1", "raise SystemExit", "def ("):
                    replies += [generic.step({field: code}).observation, generic.state()]
            shown = json.dumps(replies)
            assert [s for s in secrets if s in shown or json.dumps(s)[1:-1] in shown] == []


def test_a_step_before_reset_is_an_error(env, name):
    with pytest.raises(ServerError, match="Call reset first"):
        env.step(POOR_ACTION[name])
    assert env.state().step_count == 0


def test_a_step_after_done_is_an_error(env, name):
    play(env, poorly, env=name)
    before = env.state()
    with pytest.raises(ServerError, match="episode is done"):
        env.step(POOR_ACTION[name])
    assert env.state() == before


def test_bad_actions_leave_the_episode_as_it_was(env, name):
    observation = env.reset(env=name, seed=3).observation
    field = next(iter(POOR_ACTION[name]))
    bad = [({}, f"{field}: Field required"), ({field: 7}, field)]
    bad += [({**POOR_ACTION[name], "extra": 1}, "extra: unknown field")]
    bad += [
        (a, f"a {n} action, but this episode is {name}")
        for n, a in POOR_ACTION.items()
        if n != name
    ]
    if name == "review":
        bad += [({field: "reject"}, "'flag_bug', 'approve'")]
        bad += [({field: "approve", "severity": "high"}, "'critical', 'medium' or 'low'")]
    elif name == "pr":
        bad += [({field: "grep"}, "Unknown tool.*search")]
        bad += [({field: "search", "arguments": "x"}, "arguments")]
    else:
        bad += [({field: "é" * (128 << 10) + "x"}, "256 KiB")]
    if name == "fix":
        bad += [({field: "", "task_id": "other"}, f"{observation.task_id} is running")]
    before = env.state()
    for action, message in bad:
        with pytest.raises(ServerError, match=message):
            env.step(action)
        assert env.state() == before
    assert env.step(right_action(observation)).reward >= 0.9


@pytest.mark.parametrize("name", ["fix", "refactor"])
def test_a_fault_of_ours_is_an_error_and_uses_no_try(env, name, monkeypatch):
    def fail(job):
        raise SandboxError("out of order")

    observation = env.reset(env=name).observation
    with monkeypatch.context() as patch, pytest.raises(ServerError, match="out of order"):
        patch.setattr(SANDBOX, "run", fail)
        env.step(right_action(observation))
    assert env.state().rewards == []
    assert env.step(right_action(observation)).reward == 1


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"env": "lint"}, "'review', 'fix', 'refactor', 'pr' or 'repair'"),
        ({"level": "easy"}, "Unknown reset argument 'level'. Valid: env, pack, difficulty"),
        ({"pack": "../own.jsonl"}, "Unknown pack.*classic.*own"),
        ({"difficulty": "extreme"}, "'easy', 'medium', 'hard' or 'all'"),
        ({"task_id": "e9"}, "Unknown task_id.*easy_001"),
        ({"task_id": "e1", "env": "fix"}, "has env review, not fix"),
        ({"task_id": "e1", "difficulty": "hard"}, "has difficulty easy, not hard"),
        ({"task_id": "e1", "index": 0}, "not both"),
        ({"split": "dev"}, "train, validation, test"),
        ({"split": "train"}, "no task with.*split train.*split test"),
        ({"split": "classic/fix/test", "env": "review"}, "contradicts"),
        ({"split": "test", "index": 21}, "Valid: 0 to 20"),
        ({"index": -1}, "index"),
        ({"seed": "soon"}, "seed"),
        ({"reward_mode": "dense"}, "'step' or 'train'"),
        ({"pack": "own", "env": "review"}, "It has: env fix"),
    ],
)
def test_a_bad_reset_lists_what_is_valid_and_keeps_the_episode(env, options, message):
    env.reset(seed=5)
    before = env.state()
    with pytest.raises(ServerError, match=message):
        env.reset(**options)
    assert env.state() == before


@pytest.mark.parametrize(
    ("options", "task_id"),
    [
        ({"task_id": "hard_002"}, "hard_002"),
        ({"env": " FIX ", "split": "test", "index": 3}, "hard_001"),
        ({"split": "classic/review/test", "index": 6}, "h10"),
        ({"pack": "own", "difficulty": None}, "clamp"),
    ],
)
def test_reset_picks_the_task(env, options, task_id):
    assert env.reset(**options).observation.metadata["task_id"] == task_id


def test_each_class_plays_without_a_server(name):
    environment = ENVIRONMENTS[name]()
    assert environment.step(right_action(environment.reset(seed=0))).reward >= 0.9


def test_the_prompt_holds_the_task_and_the_answer_format(env):
    prompt = env.reset(task_id="h3").observation.prompt
    assert classic("h3").diff in prompt
    assert all(
        word in prompt for word in ("action_type", "imports, comments or whitespace", "critical if")
    )
    prompt = env.reset(task_id="easy_002").observation.prompt
    assert classic("easy_002").broken_code in prompt and "code block" in prompt
    result = env.step({"fixed_code": "s = '```'"})
    assert "````python\ns = '```'\n````" in result.observation.prompt
    assert result.observation.feedback in result.observation.prompt
