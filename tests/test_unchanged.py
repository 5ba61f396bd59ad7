"""Scores stay comparable across releases: the same ids and diffs, and the same rewards."""

import hashlib
import json
from itertools import cycle

import pytest
from support import ROOT, call, right_action

from code_review_env.authoring.check import check_pack
from code_review_env.server.environments import CodeReviewEnvironment
from code_review_env.tasks import Pack, open_pack

DIGESTS = {
    "classic": "bdebc9564e1217c8",
    "synth": "7c2fe0a5323443eb",
    "projects": "003e15252dbaf5fb",
}
REWARDS = {
    ("classic", "review"): "7f9d770f4c348a2b",
    ("classic", "fix"): "8f80083a8ed72a9c",
    ("classic", "refactor"): "e4fcd9871c3a1186",
    ("synth", "review"): "a4cb0682949ce55a",
    ("synth", "fix"): "4f49af2dfb1601dc",
    ("synth", "refactor"): "93298d8cb783ad97",
}
# Frozen: for a sample of `projects`, the right findings and what 4fdaacd paid for their `reviews`.
PULL_REQUESTS = json.loads((ROOT / "tests/data/rewards-4fdaacd.json").read_text())


def test_the_review_rows_of_synth_are_those_released():
    assert Pack("synth", open_pack("synth").select("review")).digest == "87e638aaf93398ed"


def wrong_actions(observation):
    if observation.env == "review":
        flags = [{"action_type": "flag_bug", "severity": s} for s in ("critical", "low", None)]
        return [*flags, *({"action_type": kind} for kind in ("approve", "ignore", "forfeit"))]
    if observation.env == "fix":
        return [{"fixed_code": code} for code in (observation.broken_code, "def (", "x = 1")]
    return [{"code": code} for code in (observation.messy_code, "def (", "x = 1")]


def play(pack, env, mode, seed, rightly):
    """`rightly` says in turn whether a step gets the oracle's answer."""
    environment = CodeReviewEnvironment()
    observation = environment.reset(seed=seed, pack=pack, env=env, reward_mode=mode)
    for step, right in enumerate(cycle(rightly)):
        task_id, wrong = observation.metadata["task_id"], wrong_actions(observation)
        action = right_action(observation, pack) if right else wrong[(seed + step) % len(wrong)]
        observation = environment.step(action)
        yield task_id, round(observation.reward, 9)
        if observation.done:
            yield "score", round(observation.episode_score, 9)
            return


def rewards_hash(pack, env):
    episodes = [
        list(play(pack, env, mode, seed, rightly))
        for mode in ("step", "train")
        for seed, rightly in enumerate([[True], [False], [False, True], [True, False, False]])
    ]
    return hashlib.sha256(json.dumps(episodes).encode()).hexdigest()[:16]


@pytest.mark.parametrize("pack", DIGESTS)
def test_digests(pack):
    assert open_pack(pack).digest == DIGESTS[pack]


@pytest.mark.parametrize(("pack", "env"), REWARDS)
def test_rewards(pack, env):
    assert rewards_hash(pack, env) == REWARDS[pack, env]


def reviews(findings):
    """A sound pull request has no right findings, and earns only by `approve`."""
    astray = {"path": "README.md", "line": 1}
    lists = {
        "proved": findings,
        "located": [{**finding, "reproducer": ""} for finding in findings],
        "always fails": [{**finding, "reproducer": "assert False"} for finding in findings],
        "misplaced": [finding | astray for finding in findings] or [astray],
        "first and a stray": [*findings[:1], astray],
    }
    refusals = {
        name: call("submit", verdict="request_changes", findings=listed)
        for name, listed in lists.items()
    }
    return refusals | {"approve": call("submit", verdict="approve")}


def paid_for(task_id, findings):
    environment, paid = CodeReviewEnvironment(), {}
    for name, review in reviews(findings).items():
        environment.reset(pack="projects", task_id=task_id)
        paid[name] = round(environment.step(review).reward, 9)
    return paid


@pytest.mark.slow
@pytest.mark.parametrize("task_id", PULL_REQUESTS)
def test_rewards_of_pull_requests(task_id):
    released = PULL_REQUESTS[task_id]
    assert paid_for(task_id, released["findings"]) == released["rewards"]


@pytest.mark.slow
def test_a_retired_task_is_played_only_by_its_id_and_a_sample_of_projects_passes_check():
    pack = open_pack("projects")
    retired = [entry for entry in pack if entry.retired]
    assert retired and not any(entry.retired for entry in pack.select())
    assert CodeReviewEnvironment().reset(task_id=retired[0].id).metadata["task_id"] == retired[0].id
    sample = [
        *pack.select("pr")[::40],
        *pack.select("pr", origin="real")[::8],
        *pack.select("repair")[::3],
    ]
    assert [result.faults for result in check_pack(Pack("sample", sample)) if result.faults] == []
