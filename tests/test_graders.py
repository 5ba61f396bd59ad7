"""The three episode graders, against sums worked out by hand."""

from importlib import import_module

import pytest
import yaml
from support import ROOT, right_action

from code_review_env.graders import easy_grader, hard_grader, medium_grader

GRADERS = (easy_grader, medium_grader, hard_grader)


@pytest.mark.parametrize(
    ("rewards", "scores"),
    [
        pytest.param([0.5, 0.3], (0.40, 0.40, 0.40), id="the mean"),
        pytest.param([0.9, 0.5, 0.1], (0.32, 0.35, 0.38), id="an approved bug"),
        pytest.param([0.9, 0.9, 0.9, 0.1, 0.1], (0.22, 0.28, 0.34), id="two of them"),
        pytest.param([0.9, 0.15], (0.525, 0.525, 0.525), id="a false alarm has no penalty"),
        pytest.param([0.8] * 4 + [0.3], (0.73, 0.73, 0.73), id="80% right"),
        pytest.param([0.8] * 3 + [0.4], (0.70, 0.70, 0.70), id="75% right"),
        pytest.param([0.9] * 4 + [0.5], (0.87, 0.88, 0.89), id="80% perfect"),
        pytest.param([0.9] * 3 + [0.85] * 2, (0.91, 0.91, 0.91), id="60% perfect"),
        pytest.param([0.9] * 5, (0.95, 0.96, 0.97), id="perfect"),
        pytest.param([0.1] * 5, (0.01, 0.01, 0.01), id="clamped below"),
        pytest.param([1.0], (0.99, 0.99, 0.99), id="clamped above"),
    ],
)
def test_review(rewards, scores):
    assert [grader({"rewards": rewards}) for grader in GRADERS] == pytest.approx(scores)


@pytest.mark.parametrize("grader", GRADERS)
def test_nothing_scores_the_least(grader):
    empties = (None, {}, {"rewards": []}, {"env": "fix", "rewards": [], "episode_score": None})
    assert {grader(), *map(grader, empties)} == {0.01}


@pytest.mark.parametrize("env_name", ["fix", "refactor"])
@pytest.mark.parametrize(("score", "graded"), [(0, 0.01), (0.6, 0.6), (1, 0.99)])
def test_code_episodes_give_their_score_clamped(env_name, score, graded):
    trajectory = {"env": env_name, "rewards": [0.1, 0.1], "episode_score": score}
    assert {grader(trajectory) for grader in GRADERS} == {graded}


def test_all_is_the_mean_of_the_three(env):
    result = env.reset(seed=0, reward_mode="train")
    for step in range(15):
        action = {"action_type": "forfeit"} if step == 0 else right_action(result.observation)
        result = env.step(action)
    easy = 0.74 - 0.18 + 0.03 + 0.02
    assert result.observation.episode_score == pytest.approx((easy + 0.96 + 0.97) / 3)
    assert result.reward == pytest.approx(14 / 15)
    assert hard_grader(env.state().model_dump()) == pytest.approx(12.7 / 15 - 0.12 + 0.07)


def test_the_manifest_declares_them():
    tasks = yaml.safe_load((ROOT / "openenv.yaml").read_text())["tasks"]
    places = (task["grader"].split(":") for task in tasks)
    assert tuple(getattr(import_module(module), name) for module, name in places) == GRADERS
