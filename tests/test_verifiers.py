"""Real verifiers against the real server. Only the model is scripted."""

import json
import os
import subprocess
import tomllib
from pathlib import Path

import pytest
from manual import blocks_for
from servers import scripted_model
from support import call, right_review

from code_review_env import TrainingPack
from code_review_env.environments.episodes.dispatcher import CodeReviewEnvironment
from code_review_env.tasks import open_pack

VENV = os.environ.get("VERIFIERS_VENV")
pytestmark = [
    pytest.mark.slow,
    pytest.mark.skipif(not VENV, reason="needs VERIFIERS_VENV, which .ci/trainers makes"),
]

MODULE, CONFIG, COMMAND = blocks_for(__file__)


def streamed(reply):
    choice = {"index": 0, "delta": {"role": "assistant", "content": reply}, "finish_reason": "stop"}
    chunk = {"id": "1", "object": "chat.completion.chunk", "created": 0, "model": "MODEL"}
    yield f"data: {json.dumps({**chunk, 'choices': [choice]})}\n\ndata: [DONE]\n\n".encode()


def play(config, script, url, folder):
    """The manual's command. Gives each rollout's replies and its reward."""
    with scripted_model(lambda prompt: streamed(script(prompt))) as model:
        config = config.replace("http://127.0.0.1:8000/v1", model.url)
        (folder / "review.toml").write_text(config.replace("http://localhost:7860", url))
        (folder / "code_review.py").write_text(MODULE)
        variables = {**os.environ, "PATH": f"{Path(VENV) / 'bin'}:{os.environ['PATH']}"}
        subprocess.run(COMMAND, shell=True, cwd=folder, env=variables, check=True, timeout=600)
    (log,) = folder.glob("outputs/*/traces.jsonl")
    for episode in map(json.loads, log.read_text().splitlines()):
        assert episode["ok"], [part["errors"] for part in (episode, *episode["traces"])]
        (trace,) = episode["traces"]
        said = [node["message"] for node in trace["nodes"]]
        replies = [message["content"] for message in said if message["role"] == "assistant"]
        yield replies, trace["rewards"]["openenv_reward"]["score"]


def has_one_fault(task):
    return len(task.defects) == 1 if task.env == "pr" else getattr(task, "label", "bug") == "bug"


def right_and_wrong(task):
    """Two replies as models write them, each with what it should earn."""
    if task.env == "pr":
        review = right_review(task)["arguments"]
        unproved = [{**f, "reproducer": "", "severity": "high"} for f in review["findings"]]
        answers = {json.dumps(review): 1, json.dumps({**review, "findings": unproved}): 0.75}
    elif task.env == "review":
        flag = {"action_type": "flag_bug", "severity": "high", "comment": task.explanation}
        return {f"<think>Hm.</think>A bug:\n{json.dumps(flag)}": None, "I can't tell.": 0}
    else:
        solution = (task if task.env == "fix" else task.stages[0]).solution
        answers = {solution: 1, f"def wrong_{task.env}(): pass": 0}
    fence = "json" if task.env == "pr" else "python"
    return {
        f"<think>Hm.</think>Here it is:\n```{fence}\n{answer}\n```\nI hope that helps.": reward
        for answer, reward in answers.items()
    }


def test_an_ordinary_reply_earns_what_the_reward_function_pays(url, tmp_path):
    waiting, paid, config = {}, {}, CONFIG
    for reset in tomllib.loads(CONFIG)["env"]["taskset"]["resets"]:
        pack, env, split = reset["split"].split("/")
        tasks = (entry.task() for entry in open_pack(pack).select(env, split=split))
        index, task = next((n, task) for n, task in enumerate(tasks) if has_one_fault(task))
        config = config.replace(f'{env}/{split}", index = 0', f'{env}/{split}", index = {index}')
        seen = CodeReviewEnvironment().reset(**{**reset, "index": index})
        replies = right_and_wrong(task)
        waiting[seen.prompt] = list(replies)
        columns = {"task_id": [task.id] * 2, "difficulty": [reset.get("difficulty", "all")] * 2}
        better, worse = TrainingPack(pack).reward(completions=list(replies), **columns)
        assert better > worse
        for (reply, expected), reward in zip(replies.items(), (better, worse)):
            assert expected in (None, reward)
            paid[reply] = reward

    played = list(play(config, lambda prompt: waiting[prompt].pop(), url, tmp_path))
    assert len(played) == 8 and {reply: reward for (reply,), reward in played} == paid


def test_its_own_taskset_plays_a_pull_request_with_tools(url, tmp_path):
    task = next(t for e in open_pack("projects") if has_one_fault(t := e.task()))
    reviews = [right_review(task), call("submit", verdict="request_changes")]

    def script(payload):
        if json.loads(payload)["observation"]["result"].startswith("1: "):
            return json.dumps(reviews.pop())
        return json.dumps(call("read_file", path=task.defects[0].path))

    start, end = CONFIG.index("resets = ["), CONFIG.index("[env.player]")
    config = f'{CONFIG[:start]}resets = [{{ task_id = "{task.id}" }}]\n{CONFIG[end:]}'
    config = config.replace('"code_review"', '"openenv"').replace("max_turns = 1", "max_turns = 2")
    played = play(config, script, url, tmp_path)
    assert sorted((len(replies), reward) for replies, reward in played) == [(2, 0.5), (2, 1)]
