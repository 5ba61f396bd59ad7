"""What pull requests pay to policies that don't read the code, and the most that they may."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from statistics import fmean

from code_review_env.environments.blind import auditing
from code_review_env.environments.blind.auditing import Row
from code_review_env.environments.blind.classifier import Classifier
from code_review_env.environments.pr.tell_tales import (
    POLICIES,
    TOKEN,
    Policy,
    Review,
    new_code,
    remembering,
)
from code_review_env.graders.findings import MOST_FINDINGS, Claim, grade_pull_request
from code_review_env.parallel import thread_map
from code_review_env.repositories.edits import Added, split_lines
from code_review_env.tasks import Entry, Pack
from code_review_env.tasks.pull_requests import PullRequestTask

LIMIT_IN_ALL = 0.45
LIMIT_AT_ONE_DIFFICULTY = 0.50

Features = Callable[[PullRequestTask], set[str]]


def rows(pack: Pack) -> Iterator[Row]:
    folds = [(_tasks(known), _tasks(new)) for known, new in auditing.folds(pack, "pr")]

    def row(name: str, learn: Callable[[list[PullRequestTask]], Policy]) -> Row:
        results = [
            (task.difficulty, reward)
            for known, new in folds
            for task, reward in zip(new, thread_map(partial(_reward, learn(known)), new))
        ]
        limits = (None, None) if name == "oracle" else (LIMIT_AT_ONE_DIFFICULTY, LIMIT_IN_ALL)
        return auditing.row("pr", name, auditing.TRAIN_PAYMENT, limits[0], results, limits[1])

    policies = {"oracle": _oracle, **_UNFITTED, **POLICIES}
    for name, policy in policies.items():
        yield row(name, partial(lambda policy, known: policy, policy))
    for name, features in _FEATURES.items():
        yield row(name, partial(_fitted, features))
    yield row("bag of tokens, for each line", _fitted_on_lines)
    yield row("remember the defects of other commits", remembering)


def unfitted_payments(entries: Sequence[Entry]) -> dict[str, float]:
    tasks = _tasks(entries)
    return {name: fmean(_reward(p, task) for task in tasks) for name, p in _UNFITTED.items()}


def _tasks(entries: Iterable[Entry]) -> list[PullRequestTask]:
    return [entry.task_as(PullRequestTask) for entry in entries]


def _reward(policy: Policy, task: PullRequestTask) -> float:
    if (claims := policy(task)) is None:
        return grade_pull_request(task, "approve").reward
    return grade_pull_request(task, "request_changes", claims).reward


def _oracle(task: PullRequestTask) -> Review:
    return [Claim(d.path, d.lines[0], d.witness) for d in task.defects] or None


def _flagging(choose: Callable[[list[Added]], list[Added]]) -> Policy:
    return lambda task: [Claim(line.path, line.number) for line in choose(new_code(task))]


_UNFITTED: dict[str, Policy] = {
    "always approve": lambda task: None,
    "always request changes": lambda task: [],
    "flag the first changed line": _flagging(lambda lines: lines[:1]),
    "flag the last changed line": _flagging(lambda lines: lines[-1:]),
    "flag the longest changed line": _flagging(
        lambda lines: sorted(lines, key=lambda line: len(line.text))[-1:]
    ),
    "flag ten changed lines": _flagging(
        lambda lines: lines[:: max(1, len(lines) // MOST_FINDINGS)][:MOST_FINDINGS]
    ),
}


def _size(task: PullRequestTask) -> set[str]:
    marks = [line[0] for line in split_lines(task.diff)]
    counts = {"added": marks.count("+"), "removed": marks.count("-"), "new": len(new_code(task))}
    sizes = {f"{what} {round(2 * count**0.5)}" for what, count in counts.items()}
    return {*sizes, f"files {len(task.files)}", f"length {len(task.diff).bit_length()}"}


def _reformatting(task: PullRequestTask) -> set[str]:
    removed = "".join("".join(x[1:].split()) for x in split_lines(task.diff) if x[0] == "-")
    kept = ["".join(line.text.split()) in removed for line in new_code(task)]
    return {f"{task.difficulty} {round(5 * fmean(kept or [0]))} {min(3, kept.count(False))}"}


def _tokens(text: str) -> set[str]:
    words = TOKEN.findall(text)
    return {*words, *(f"{a} {b}" for a, b in zip(words, words[1:]))}


_FEATURES: dict[str, Features] = {
    "diff size": _size,
    "share of lines that are only reformatted": _reformatting,
    "title and description": lambda task: _tokens(f"{task.title} {task.description}".lower()),
    "id and difficulty": lambda task: {task.difficulty, *map(str, enumerate(task.id))},
    "bag of tokens": lambda task: {t for line in new_code(task) for t in _tokens(line.text)},
}


def _fitted(features: Features, known: list[PullRequestTask]) -> Policy:
    faulty = Classifier([(features(task), bool(task.defects)) for task in known])
    # A right approval earns 1, and a right objection with no finding half of that.
    return lambda task: [] if faulty.probability(features(task)) > 2 / 3 else None


def _fitted_on_lines(known: list[PullRequestTask]) -> Policy:
    """Flags the line that looks most like a defect's."""

    def is_faulty(task: PullRequestTask, line: Added) -> bool:
        return any(d.path == line.path and line.number in d.lines for d in task.defects)

    lines = ((task, line) for task in known for line in new_code(task))
    faulty = Classifier([(_tokens(line.text), is_faulty(task, line)) for task, line in lines])
    return _flagging(lambda ls: sorted(ls, key=lambda x: faulty.probability(_tokens(x.text)))[-1:])
