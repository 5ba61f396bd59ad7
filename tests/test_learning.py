"""The rewards teach: a tiny policy that sees only prompts and rewards learns telltale calls."""

import re
from statistics import fmean

import numpy as np
import pytest

from code_review_env import TrainingPack
from code_review_env.authoring.audit import blind_floor
from code_review_env.tasks import open_pack

pytestmark = pytest.mark.slow

WEAKNESSES = {"unsafe-deserialization", "weak-randomness", "code-injection", "timing-attack"}
ANSWERS = ["approve", '{"action_type": "flag_bug", "severity": "critical"}']
STEPS, GROUP, LEARNING_RATE = 150, 4, 0.01


class Tasks:
    """For each task, the words of the code after the change, and what each answer is paid."""

    def __init__(self, split):
        synth, pack = open_pack("synth"), TrainingPack("synth")
        entries = [
            e for e in synth.select("review", split=split) if e.task().weakness in WEAKNESSES
        ]
        ids = {entry.id for entry in entries}
        rows = pack.rows("review", split=split, conversational=False)
        rows = [row for row in rows if row["task_id"] in ids]
        columns = {name: [row[name] for row in rows] for name in ("task_id", "difficulty")}
        paid = [pack.reward(completions=[answer] * len(rows), **columns) for answer in ANSWERS]
        self.rewards = np.array(paid).T
        self.words = [words_after_the_change(row["prompt"]) for row in rows]
        self.programs = {entry.program for entry in entries}
        self.floor = blind_floor(synth, entries)[1]

    def features(self, vocabulary):
        return np.array([[word in words for word in vocabulary] for words in self.words], float)


def words_after_the_change(prompt):
    lines = re.findall(r"^[+ ](?!\+\+).*", prompt[prompt.index("```diff") :], re.MULTILINE)
    return set(re.findall(r"[A-Za-z_]\w*", "\n".join(lines)))


def learn(features, rewards, seed, shuffled):
    """Policy gradient as in GRPO: each sampled answer is weighed against the rest of its group."""
    random = np.random.default_rng(seed)
    weights = np.zeros(features.shape[1])
    for _ in range(STEPS):
        chance = 1 / (1 + np.exp(-features @ weights))[:, None]
        flagged = (random.random((len(features), GROUP)) < chance).astype(int)
        paid = np.take_along_axis(rewards, flagged, axis=1)
        if shuffled:
            paid = random.permuted(paid)
        advantage = paid - paid.mean(axis=1, keepdims=True)
        weights += LEARNING_RATE * (advantage * (flagged - chance)).sum(axis=1) @ features
    return weights


@pytest.fixture(scope="module")
def splits():
    return Tasks("train"), Tasks("test")


@pytest.mark.parametrize("shuffled", [False, True])
def test_only_the_true_rewards_teach(splits, shuffled):
    train, test = splits
    assert len(test.words) >= 50 and not train.programs & test.programs
    vocabulary = sorted(set().union(*train.words))
    known, unseen = train.features(vocabulary), test.features(vocabulary)
    learners = [learn(known, train.rewards, seed, shuffled) for seed in range(20)]
    scores = [
        np.where(unseen @ w > 0, test.rewards[:, 1], test.rewards[:, 0]).mean() for w in learners
    ]
    strongest = [vocabulary[n] for n in np.argsort(-abs(np.mean(learners, axis=0)))[:12]]
    print(f"{len(test.words)} tasks, floor {test.floor:.3f}, mean {fmean(scores):.3f}", strongest)
    if shuffled:
        assert fmean(scores) < test.floor + 0.02
    else:
        assert min(scores) > test.floor + 0.1
        assert {"compare_digest", "random", "secrets", "eval", "pickle"} & set(strongest)
