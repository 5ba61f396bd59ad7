"""An environment that exists only in this file gets every route, command and adapter."""

import inspect
import json
import pickle
from typing import Literal

import httpx
import pytest
from pydantic import Field
from servers import scripted_model, serving
from support import write_jsonl
from visitors import Visitor, chromium

from code_review_env import CodeReviewEnv, ServerError, TrainingPack
from code_review_env.environments import Spec, register, unregister
from code_review_env.environments.episodes.base import StepOutcome
from code_review_env.environments.episodes.tool_episode import Mistake, ToolEnvironment
from code_review_env.environments.episodes.tools import Cost, Tool
from code_review_env.errors import UserError
from code_review_env.graders import easy_grader, train_payment
from code_review_env.models import EpisodeObservation, ToolAction
from code_review_env.sandbox import SANDBOX, Job
from code_review_env.tasks import Task

SLOW_STARTS = []


class GuessTask(Task):
    env: Literal["guess"]
    difficulty: Literal["easy"]
    word: str


class GuessObservation(EpisodeObservation):
    env: Literal["guess"] = "guess"
    result: str


class Peek(Tool):
    """See one letter."""

    name = "peek"
    index: int = Field(0, description="Counted from 0.")


class Say(Tool):
    """Say the word."""

    name, cost = "say", Cost.SLOW
    word: str = Field(description="Your guess.")


class GuessEnvironment(ToolEnvironment):
    name, tools, most_steps = "guess", (Peek, Say), 3
    action_type, observation_type = ToolAction, GuessObservation

    @classmethod
    def read_action(cls, said, seen=None):
        return ToolAction(**Say.action({"word": said.strip()})), True

    @classmethod
    def rule_action(cls, seen):
        return ToolAction(**(Say.action({"word": seen.result}) if seen.result else Peek.action({})))

    @property
    def task_id(self):
        return self._task.id

    def _begin(self, selection):
        self._task = selection.entries[0].task()

    def _use(self, call):
        if isinstance(call, Say):
            SLOW_STARTS.append(call)
            SANDBOX.run(Job("import time; time.sleep(0.1)", [[]]))  # past the quick lane's patience
            return StepOutcome(float(call.word == self._task.word), "Said.", {}, True)
        if call.index >= len(self._task.word):
            raise Mistake("The word is shorter.")
        return self._task.word[call.index]

    def _unanswered(self):
        return StepOutcome(0.0, "Too slow.", {}, True)

    def _observe(self, **shared):
        return GuessObservation(prompt="Guess the word.", result=self.result, **shared)


class GuessSpec(Spec):
    name, task_type = "guess", GuessTask

    def load_environment(self):
        return GuessEnvironment

    def check(self, task, result):
        if not task.word.isalpha():
            result.faults.append("that is no word")

    def episode_score(self, trajectory):
        return trajectory["rewards"][-1]

    payment = episode_score

    def describe(self, task):
        return "Guess the word."


def row(word):
    return {"id": f"word-{len(word)}", "env": "guess", "difficulty": "easy", "word": word}


@pytest.fixture(scope="module")
def pack(tmp_path_factory):
    register(GuessSpec())
    yield write_jsonl(tmp_path_factory.mktemp("toy") / "words.jsonl", [row("a"), row("ox")])
    unregister("guess")


@pytest.fixture(scope="module")
def toy_url(pack):
    with serving(packs=(str(pack),)) as server:
        yield server.url


def test_over_websocket_with_the_typed_client(toy_url):
    with CodeReviewEnv(base_url=toy_url).sync() as env:
        assert isinstance(env.reset(pack="words", task_id="word-2").observation, GuessObservation)
        peeked = env.step(ToolAction(tool="peek", arguments={"index": 1}))
        assert (peeked.observation.result, peeked.reward, peeked.done) == ("x", 0, False)
        with pytest.raises(ServerError, match="Valid: peek, say"):
            env.step(ToolAction(tool="shout"))
        with pytest.raises(ServerError, match="That is a fix action"):
            env.step({"fixed_code": ""})
        SLOW_STARTS.clear()
        assert env.step(ToolAction(tool="say", arguments={"word": "ox"})).reward == 1
        assert len(SLOW_STARTS) == 1
        assert env.state().rewards == [0, 1] and easy_grader(env.state().model_dump()) == 0.99


def test_over_http_where_mistakes_use_steps(toy_url):
    with httpx.Client(base_url=toy_url) as http:

        def peek(**arguments):
            action = {"tool": "peek", "arguments": arguments}
            return http.post("/step", json={"action": action}).json()

        http.post("/reset", json={"env": "guess", "pack": "words"})
        assert peek(index=9)["observation"]["result"] == "Error: The word is shorter."
        assert "peek takes: index" in peek(place=1)["observation"]["result"]
        last = peek()
        assert (last["done"], last["reward"]) == (True, 0)
        assert http.get("/tasks", params={"pack": "words", "env": "guess"}).json()["total"] == 2
        assert "GuessObservation" in http.get("/schema").text
        assert 'code_review_env_step_seconds_count{env="guess"}' in http.get("/metrics").text


@pytest.mark.slow
def test_with_no_page_it_is_listed_in_the_playground_but_has_no_tab(pack):
    with serving(packs=(str(pack),), default="guess") as server, chromium() as browser:
        visitor = Visitor(browser, f"{server.url}/web/?pack=words&task=word-2")
        visitor.sees(".notice", "The guess environment can't be played on this page.")
        visitor.sees("#pr .brief")
        tabs = visitor.find(".tabs a").all_text_contents()
        assert [tab.strip() for tab in tabs] == [
            "Pull request",
            "Review",
            "Fix",
            "Refactor",
            "Repair",
            "Tasks",
        ]
        visitor.opens("Tasks")
        visitor.chooses("pack", "words")
        assert "Guess the word." in visitor.sees(".entry:not([href])", "word-2")
        assert "Play" not in visitor.sees(".catalog") and not visitor.mishaps


def test_checked_evaluated_and_reported(pack, cli, tmp_path):
    assert cli("check", pack)[0] == 0
    assert "that is no word" in cli("check", write_jsonl(tmp_path / "bad.jsonl", [row("1")]))[1]

    rules, model = tmp_path / "rules.jsonl", tmp_path / "model.jsonl"
    assert cli("eval", pack, "--env", "guess", "--agent", "rules", "--out", rules)[0] == 0
    with scripted_model(lambda prompt: "ox") as endpoint:
        assert cli("eval", pack, "--base-url", endpoint.url, "--out", model)[0] == 0
    status, out, _ = cli("report", rules, model, "--json", "--html", tmp_path / "report.html")
    first, second = json.loads(out)
    assert status == 0 and first["groups"][0]["env"] == "guess"
    gains = {task: by["difference"] for task, by in second["comparison"]["by_task"].items()}
    assert gains == {"word-1": -1, "word-2": 1}
    assert "guess" in (tmp_path / "report.html").read_text()


def test_offered_to_a_trainer(pack):
    training = TrainingPack(pack)
    assert {r["task_id"] for r in training.rows("guess", split="test")} == {"word-1", "word-2"}
    columns = {"task_id": ["word-2"] * 2, "difficulty": ["easy"] * 2}
    assert training.reward(completions=["ox", "cow"], **columns) == [1, 0]

    rollout = pickle.loads(pickle.dumps(training.environment_factory("guess")))()
    rollout.reset(task_id="word-2")
    assert str(inspect.signature(rollout.peek)) == "(index: int = 0) -> str"
    assert "index: Counted from 0." in rollout.peek.__doc__
    assert (rollout.peek(), rollout.get_reward()) == ("o", 0)
    rollout.say(word="ox")
    assert rollout.get_reward() == 1


def test_an_unknown_environment_is_never_taken_for_another():
    for score in (easy_grader, train_payment):
        with pytest.raises(UserError, match="Unknown env 'chess'"):
            score({"env": "chess", "rewards": [1.0]})
