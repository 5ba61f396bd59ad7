"""What a pack pays to policies that don't understand code, beside what it pays the oracle."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import asdict, dataclass
from functools import partial
from statistics import fmean
from typing import Any

from code_review_env.authoring import blind_code, blind_review
from code_review_env.authoring.blind_review import CONSTANTS, Fitted, Guess, Policy
from code_review_env.graders import grade_review, train_payment
from code_review_env.parallel import thread_map
from code_review_env.tasks import Entry, Pack, ReviewTask
from code_review_env.tasks.weaknesses import weaknesses
from code_review_env.tasks.words import DIFFICULTIES, EnvName

BLIND_LIMIT = 0.55
HINTS_LIMIT = 0.60
CLASSIFIER_LIMIT = 0.60

_FOLDS = 5
_MEASURES = {
    "review": "reward a step",
    "fix": "train payment",
    "refactor": "train payment",
    "twins": "accuracy",
}


@dataclass(frozen=True)
class Row:
    env: EnvName
    policy: str
    measure: str
    limit: float | None
    tasks: int
    scores: dict[str, float]  # by difficulty, and `all`

    @property
    def too_good(self) -> bool:
        return self.limit is not None and max(self.scores.values()) > self.limit + 1e-9


def audit_pack(pack: Pack) -> Iterator[Row]:
    """Plays the test split, or the whole pack unless it has both `train` and `test`."""
    if pack.select("review"):
        yield from _review_rows(_folds(pack))
    for env in ("fix", "refactor"):
        exercises = _exercises(_played(pack, env))
        policies = {"oracle": blind_code.oracle, **blind_code.POLICIES}
        for name, policy in policies.items() if exercises else ():
            results = zip((e.difficulty for e in exercises), thread_map(policy, exercises))
            yield _row(env, name, None if name == "oracle" else 0, results)


def blind_floor(pack: Pack, entries: Sequence[Entry]) -> tuple[str, float]:
    """The best blind policy on these tasks of one environment, and its mean train payment."""
    if entries[0].env == "review":
        tasks = [entry.task_as(ReviewTask) for entry in entries]
        payments = {
            name: train_payment({"env": "review", "rewards": [_reward(t, guess) for t in tasks]})
            for name, guess in CONSTANTS.items()
        }
    else:
        exercises = _exercises(entries)
        payments = {n: fmean(thread_map(p, exercises)) for n, p in blind_code.POLICIES.items()}
    return max(payments.items(), key=lambda item: item[1])


def as_json(pack: Pack, rows: Sequence[Row]) -> dict[str, Any]:
    return {
        "pack": pack.name,
        "digest": pack.digest,
        "passed": not any(row.too_good for row in rows),
        "policies": [{**asdict(row), "too_good": row.too_good} for row in rows],
    }


def as_table(pack: Pack, rows: Sequence[Row]) -> str:
    columns = (*DIFFICULTIES, "all")
    lines, heading = [], ""
    for row in rows:
        if heading != (heading := f"{row.env}: {row.measure}"):
            lines += ["", f"{heading:34}{'n':>6}{''.join(f'{c:>8}' for c in (*columns, 'limit'))}"]
        cells = (*map(row.scores.get, columns), row.limit)
        numbers = "".join(f"{'-':>8}" if cell is None else f"{cell:8.3f}" for cell in cells)
        lines.append(f"  {row.policy:32}{row.tasks:6}{numbers}{'  TOO GOOD' * row.too_good}")
    count = sum(row.too_good for row in rows)
    who = f"{count} blind policies do" if count > 1 else f"{count or 'No'} blind policy does"
    return "\n".join([*lines[1:], "", f"{who} too well on {pack.name} (digest {pack.digest})."])


_Fold = tuple[list[ReviewTask], list[ReviewTask]]  # to fit on, and to play


def _played(pack: Pack, env: EnvName) -> list[Entry]:
    held_out = pack.select(env, split="train") and pack.select(env, split="test")
    return held_out or pack.select(env)


def _folds(pack: Pack) -> list[_Fold]:
    def tasks(entries: Iterable[Entry]) -> list[ReviewTask]:
        return [entry.task_as(ReviewTask) for entry in entries]

    played = _played(pack, "review")
    if played is not pack.select("review"):
        return [(tasks(pack.select("review", split="train")), tasks(played))]
    # Cross-validated by program, so that no policy is fitted on what it plays.
    programs = sorted({entry.program for entry in played})
    held_out = (set(programs[fold::_FOLDS]) for fold in range(_FOLDS))
    return [
        (tasks(e for e in played if e.program not in h), tasks(e for e in played if e.program in h))
        for h in held_out
    ]


def _review_rows(folds: list[_Fold]) -> Iterator[Row]:
    def row(name: str, limit: float | None, policies: Iterable[Policy]) -> Row:
        played = ((policy, task) for policy, (_, tasks) in zip(policies, folds) for task in tasks)
        return _row("review", name, limit, ((t.difficulty, _reward(t, p(t))) for p, t in played))

    def fitted(learn: Callable[[list[ReviewTask]], Any]) -> list[Any]:
        return [learn(known) for known, _ in folds]

    yield row("oracle", None, [blind_review.oracle] * len(folds))
    for name, guess in CONSTANTS.items():
        yield row(name, BLIND_LIMIT, [partial(lambda guess, task: guess, guess)] * len(folds))
    yield row("hints copied as the comment", BLIND_LIMIT, fitted(blind_review.copying_hints))
    yield row("hints only", HINTS_LIMIT, fitted(partial(Fitted, blind_review.hints)))
    yield row("diff size", BLIND_LIMIT, fitted(partial(Fitted, blind_review.size)))
    yield row("id and difficulty", BLIND_LIMIT, fitted(partial(Fitted, blind_review.names)))
    # Its reward has no limit: to see a trivial diff or a telltale call is fair evidence.
    classifiers = fitted(partial(Fitted, blind_review.tokens))
    yield row("bag of tokens", None, classifiers)
    for kind, limit in (("logic", CLASSIFIER_LIMIT), ("security", None)):
        results = [
            (task.difficulty, classifier.suspects(task) == (task.label == "bug"))
            for classifier, (_, tasks) in zip(classifiers, folds)
            for task in tasks
            if task.label != "trivial" and _is_security(task) == (kind == "security")
        ]
        if results:
            yield _row("review", f"bag of tokens, {kind} twins", limit, results, "twins")


def _is_security(task: ReviewTask) -> bool:
    return task.weakness is not None and weaknesses()[task.weakness].security


def _reward(task: ReviewTask, guess: Guess) -> float:
    return grade_review(task, *guess).reward


def _exercises(entries: Iterable[Entry]) -> list[blind_code.Exercise]:
    return [exercise for entry in entries for exercise in blind_code.exercises(entry.task())]


def _row(
    env: EnvName,
    policy: str,
    limit: float | None,
    results: Iterable[tuple[str, float]],
    measure: str | None = None,
) -> Row:
    scores = defaultdict(list)
    for difficulty, score in results:
        scores[difficulty].append(score)
        scores["all"].append(score)
    means = {name: round(fmean(scores[name]), 6) for name in (*DIFFICULTIES, "all") if scores[name]}
    return Row(env, policy, _MEASURES[measure or env], limit, len(scores["all"]), means)
