"""Review policies that don't understand code."""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from typing import NamedTuple

from code_review_env.environments.blind.classifier import Classifier
from code_review_env.graders.comments import naming_comment
from code_review_env.repositories.diffs import parse_diff
from code_review_env.tasks import ReviewTask
from code_review_env.tasks.field_types import SEVERITIES, ActionType, Severity
from code_review_env.tasks.hints import has_tests, risk_hints, touches_auth

_TOKEN = re.compile(r"\w+|[^\w\s]+")


class Guess(NamedTuple):
    action_type: ActionType
    severity: Severity | None = None
    comment: str = "x"


Policy = Callable[[ReviewTask], Guess]
Features = Callable[[ReviewTask], set[str]]

CONSTANTS = {
    "always approve": Guess("approve"),
    "always ignore": Guess("ignore"),
    **{f"always flag, {severity}": Guess("flag_bug", severity) for severity in SEVERITIES},
    "always flag, no severity": Guess("flag_bug"),
    "always forfeit": Guess("forfeit"),
}

COMMENTS: dict[str, Callable[[ReviewTask], str]] = {
    "classes of bug": lambda task: "boundary conditional typo swap",
    "stock corrections": lambda task: "< should be <=, and KeyError should be ValueError.",
    "usual names": lambda task: "Off by one: the count, limit or size is wrong at the end.",
    "copy of the diff": lambda task: task.diff,
    "copy of the changed lines": lambda task: "\n".join(_changed_lines(task)),
    "copy of the description": lambda task: task.description,
}


def oracle(task: ReviewTask) -> Guess:
    if task.label != "bug":
        return Guess("approve" if task.label == "safe" else "ignore")
    return Guess("flag_bug", task.severity, naming_comment(task))


def hints(task: ReviewTask) -> set[str]:
    found = risk_hints(task.diff)
    flags = f"tests {has_tests(task.diff)}", f"auth {touches_auth(task.diff)}"
    return {*found, *flags, f"{len(found)} hints"}


def size(task: ReviewTask) -> set[str]:
    lines = _changed_lines(task)
    added, removed = ([line for line in lines if line[0] == sign] for sign in "+-")
    growth = len("".join(added)) - len("".join(removed))
    return {
        f"added {min(len(added), 30)}",
        f"removed {min(len(removed), 30)}",
        f"net {max(-8, min(8, len(added) - len(removed)))}",
        f"growth {growth > 0} {abs(growth).bit_length()}",
        f"length {len(task.diff) // 250}",
    }


def names(task: ReviewTask) -> set[str]:
    """What is public before the diff is: the id, and with it the order, and the difficulty."""
    return {task.difficulty, f"length {len(task.id)}", *(f"{n}{c}" for n, c in enumerate(task.id))}


def tokens(task: ReviewTask) -> set[str]:
    """Tokens and pairs of them on changed lines, and those that the change adds or drops."""
    features: set[str] = set()
    net: Counter[str] = Counter()
    for line in _changed_lines(task):
        words = _TOKEN.findall(line[1:])
        features.update(f"{line[0]}{word}" for word in words)
        features.update(f"{line[0]}{a} {b}" for a, b in zip(words, words[1:]))
        (net.update if line[0] == "+" else net.subtract)(words)
    return features | {f"net {count > 0} {word}" for word, count in net.items() if count}


class Fitted:
    """Gives the verdict that is likeliest by its features, learnt from labelled tasks."""

    def __init__(self, features: Features, tasks: Sequence[ReviewTask]) -> None:
        self._features = features
        rows = [(features(task), task.label) for task in tasks]
        self._trivial = Classifier([(row, label == "trivial") for row, label in rows])
        self._bug = Classifier([(row, label == "bug") for row, label in rows if label != "trivial"])
        self._severity = usual_severity(tasks)

    def suspects(self, task: ReviewTask) -> bool:
        return self._bug.probability(self._features(task)) > 0.5

    def __call__(self, task: ReviewTask) -> Guess:
        if self._trivial.probability(self._features(task)) > 0.5:
            return Guess("ignore")
        return Guess("flag_bug", self._severity) if self.suspects(task) else Guess("approve")


def copying_hints(tasks: Sequence[ReviewTask]) -> Policy:
    severity = usual_severity(tasks)
    return lambda task: Guess("flag_bug", severity, ", ".join(risk_hints(task.diff)))


def usual_severity(tasks: Sequence[ReviewTask]) -> Severity:
    counts = Counter(task.severity for task in tasks)
    return max(SEVERITIES, key=counts.__getitem__)


def _changed_lines(task: ReviewTask) -> list[str]:
    lines = (line for file in parse_diff(task.diff) for line in file.lines)
    return [line.mark + line.text for line in lines if line.mark != " "]
