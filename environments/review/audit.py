"""What review tasks pay to blind policies, and the most that they may."""

from collections.abc import Callable, Iterable, Iterator
from functools import partial
from typing import Any

from code_review_env.environments.blind import auditing
from code_review_env.environments.blind.auditing import Row
from code_review_env.environments.review import blind
from code_review_env.environments.review.blind import CONSTANTS, Fitted, Guess, Policy
from code_review_env.graders import grade_review
from code_review_env.graders.comments import comment_counts
from code_review_env.tasks import Entry, Pack, ReviewTask
from code_review_env.tasks.weaknesses import is_security

BLIND_LIMIT = 0.55
HINTS_LIMIT = 0.60
CLASSIFIER_LIMIT = 0.60
COMMENT_LIMIT = 0.10


def rows(pack: Pack) -> Iterator[Row]:
    folds = [(_tasks(known), _tasks(new)) for known, new in auditing.folds(pack, "review")]

    def row(name: str, limit: float | None, policies: Iterable[Policy]) -> Row:
        played = ((policy, task) for policy, (_, tasks) in zip(policies, folds) for task in tasks)
        results = ((task.difficulty, _reward(task, policy(task))) for policy, task in played)
        return auditing.row("review", name, "reward a step", limit, results)

    def fitted(learn: Callable[[list[ReviewTask]], Any]) -> list[Any]:
        return [learn(known) for known, _ in folds]

    yield row("oracle", None, [blind.oracle] * len(folds))
    for name, guess in CONSTANTS.items():
        yield row(name, BLIND_LIMIT, [partial(lambda guess, task: guess, guess)] * len(folds))
    yield row("hints copied as the comment", BLIND_LIMIT, fitted(blind.copying_hints))
    yield row("hints only", HINTS_LIMIT, fitted(partial(Fitted, blind.hints)))
    yield row("diff size", BLIND_LIMIT, fitted(partial(Fitted, blind.size)))
    yield row("id and difficulty", BLIND_LIMIT, fitted(partial(Fitted, blind.names)))
    # Its reward has no limit: to see a trivial diff or a telltale call is fair evidence.
    classifiers = fitted(partial(Fitted, blind.tokens))
    yield row("bag of tokens", None, classifiers)
    for kind, limit in (("logic", CLASSIFIER_LIMIT), ("security", None)):
        results = [
            (task.difficulty, classifier.suspects(task) == (task.label == "bug"))
            for classifier, (_, tasks) in zip(classifiers, folds)
            for task in tasks
            if task.label != "trivial" and is_security(task.weakness) == (kind == "security")
        ]
        if results:
            yield auditing.row("review", f"bag of tokens, {kind} twins", "accuracy", limit, results)
    yield from comment_rows(task for _, tasks in folds for task in tasks)


def comment_rows(tasks: Iterable[ReviewTask]) -> Iterator[Row]:
    """How often a blind comment counts on hard logic bugs, where it would be paid most."""
    hard = [task for task in tasks if task.label == "bug" and task.difficulty == "hard"]
    if bugs := [task for task in hard if not is_security(task.weakness)]:
        for name, write in blind.COMMENTS.items():
            results = ((task.difficulty, comment_counts(task, write(task))) for task in bugs)
            yield auditing.row("review", name, "comments that count", COMMENT_LIMIT, results)


def constant_rewards(entries: Iterable[Entry]) -> dict[str, list[float]]:
    tasks = _tasks(entries)
    return {name: [_reward(task, guess) for task in tasks] for name, guess in CONSTANTS.items()}


def _tasks(entries: Iterable[Entry]) -> list[ReviewTask]:
    return [entry.task_as(ReviewTask) for entry in entries]


def _reward(task: ReviewTask, guess: Guess) -> float:
    return grade_review(task, *guess).reward
