"""A step whose action is a model's whole reply."""

import asyncio
import json
import threading

import jsonschema
import pytest
from support import classic

from code_review_env.environments.episodes import base
from code_review_env.environments.episodes.text_action import text_of
from code_review_env.errors import Overloaded
from code_review_env.models import Action
from code_review_env.server.service import Service, Session
from code_review_env.server.settings import Settings


def step(http, action):
    return http.post("/step", content=json.dumps({"action": action}))


@pytest.mark.parametrize("message", ["", "Who knows?", "\ud800\x00", "{" * 100_000], ids=len)
@pytest.mark.parametrize("name", ["review", "fix", "refactor", "pr"])
def test_an_unreadable_reply_uses_a_step_and_earns_nothing(http, name, message):
    http.post("/reset", json={"env": name, "reward_mode": "train", "seed": 0})
    assert step(http, {"message": message}).json()["reward"] == 0
    assert http.get("/state").json()["step_count"] == 1


def test_a_reply_is_read_against_what_was_shown(http):
    task = classic("easy_002")
    http.post("/reset", json={"task_id": task.id})
    reply = f"```python\n{task.solution}```\nIt was:\n```python\n{task.broken_code}```"
    assert step(http, {"message": reply}).json()["observation"]["score"] == 1
    assert step(http, {"message": reply}).status_code == 409


@pytest.mark.parametrize(
    ("action", "cause"),
    [
        ({"message": 7}, "Invalid TextAction. message"),
        ({"message": "approve", "action_type": "approve"}, "Invalid CodeReviewAction. message"),
    ],
)
def test_a_malformed_one_is_refused_and_uses_no_step(http, action, cause):
    http.post("/reset")
    refusal = step(http, action)
    assert refusal.is_client_error and cause in refusal.json()["detail"]
    assert http.get("/state").json()["step_count"] == 0


def test_the_schema_has_it(http):
    jsonschema.validate({"message": "approve"}, http.get("/schema").json()["action"])


def test_an_environment_keeps_a_field_of_that_name():
    class Chat(Action):
        message: str

    assert text_of({"message": "Hello"}, Chat) is None


def test_reading_waits_in_the_queue_and_not_on_the_event_loop(monkeypatch):
    service, real, may_read = Service(Settings(max_queue=1)), base.read_answer, threading.Event()

    def read_answer(*arguments):
        assert may_read.wait(30)
        return real(*arguments)

    async def play():
        session = Session(service.new_environment(), "client")
        session.environment.reset()
        return await service.step(session, {"message": "approve"})

    async def crowd():
        admitted = [asyncio.create_task(play()) for _ in range(service.scheduler.workers + 1)]
        await asyncio.sleep(0)
        with pytest.raises(Overloaded):
            await play()
        may_read.set()
        assert {seen.step for seen in await asyncio.gather(*admitted)} == {1}

    monkeypatch.setattr(base, "read_answer", read_answer)
    asyncio.run(crowd())
    service.scheduler.close()
