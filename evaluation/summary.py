"""A run's figures, as `report --json` gives them. The table and the page show the same."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from math import isclose
from statistics import fmean
from typing import Any

from code_review_env.environments import specs
from code_review_env.evaluation.estimates import FEWEST_PROGRAMS, interval, pass_at_k
from code_review_env.evaluation.floors import floor_of
from code_review_env.evaluation.runs import Run, TaskFacts
from code_review_env.registry import ENVS
from code_review_env.tasks.field_types import DIFFICULTIES

Figures = dict[str, Any]

_USUAL_K = (*range(1, 11), 16, 20, 32, 50, 64, 100)


def summarize(runs: Sequence[tuple[str, Run]]) -> list[Figures]:
    """For each named run. All but the first are also compared with the first."""
    first_name, first = runs[0]
    return [
        {
            "run": name,
            **_summary(run),
            "comparison": {"against": first_name, **_compare(first, run)} if number else None,
        }
        for number, (name, run) in enumerate(runs)
    ]


def _summary(run: Run) -> Figures:
    scores = _scores_by_task(run)
    steps = [step for episode in run.episodes.values() for step in episode.steps]
    return {
        "settings": run.header.settings.model_dump(),
        "episodes": len(run.episodes),
        "unscored": len(run.episodes) - len(run.scored),
        "unplayed": run.planned - len(run.episodes),
        "damaged_last_line": run.torn,
        **_figures(run, scores),
        "answers": len(steps),
        "unreadable": sum(not (step.readable or step.filtered) for step in steps),
        "cut_off": sum(step.cut_off for step in steps),
        "filtered": sum(step.filtered for step in steps),
        "with_tools": sum(bool(episode.transcript) for episode in run.episodes.values()),
        "endings": Counter(e.ending for e in run.episodes.values() if e.ending),
        "slips": Counter(m.slip for e in run.episodes.values() for m in e.transcript if m.slip),
        "sampling_sent": next((step.sampling for step in steps if step.sampling), None),
        "prompt_tokens": sum(step.prompt_tokens for step in steps),
        "completion_tokens": sum(step.completion_tokens for step in steps),
        "groups": [
            {
                "env": env,
                "difficulty": difficulty,
                **_figures(run, {task_id: scores[task_id] for task_id in task_ids}),
                "floor": _floor(run, env, difficulty, task_ids),
            }
            for env, difficulty, task_ids in _groups(run.header.tasks, scores)
        ],
        **dict(_own_figures(run)),
    }


def _floor(run: Run, env: str, difficulty: str, task_ids: Sequence[str]) -> Figures | None:
    floor = floor_of(run.header, env, difficulty, task_ids)
    return {"policy": floor.policy, "mean": floor.mean} if floor else None


def _scores_by_task(run: Run) -> dict[str, list[float]]:
    scores: dict[str, list[float]] = {}
    for episode in run.episodes.values():
        if episode.score is not None:
            scores.setdefault(episode.task_id, []).append(episode.score)
    return scores


def _groups(
    tasks: Mapping[str, TaskFacts], task_ids: Iterable[str]
) -> Iterator[tuple[Any, Any, list[str]]]:
    """Each environment whole, and then by difficulty."""
    for env in ENVS:
        of_env = [task_id for task_id in task_ids if tasks[task_id].env == env]
        for level in ("all", *DIFFICULTIES):
            if group := [t for t in of_env if level in ("all", tasks[t].difficulty)]:
                yield env, level, group


def _mean_with_interval(run: Run, values: Mapping[str, float]) -> Figures:
    """Each task counts once, however many of its samples were scored."""
    by_program = [(run.header.tasks[task_id].program, value) for task_id, value in values.items()]
    programs, bounds = len({program for program, _ in by_program}), interval(by_program)
    if bounds and programs < FEWEST_PROGRAMS and isclose(*bounds, abs_tol=1e-9):
        bounds = None  # a few that agree show no certainty
    return {
        "tasks": len(values),
        "programs": programs,
        "mean": fmean(values.values()) if values else None,
        "interval": bounds,
    }


def _figures(run: Run, scores: Mapping[str, list[float]]) -> Figures:
    tries = [(len(samples), samples.count(1)) for samples in scores.values()]
    most = max((count for count, _ in tries), default=0)
    return {
        **_mean_with_interval(run, {task_id: fmean(s) for task_id, s in scores.items()}),
        "pass_at": {
            str(k): fmean(pass_at_k(count, passes, k) for count, passes in tries if count >= k)
            for k in sorted({*_USUAL_K, most})
            if 0 < k <= most
        },
        "trainability": _trainability(list(scores.values())) if scores else None,
    }


def _trainability(tasks: Sequence[list[float]]) -> Figures:
    return {
        "always": fmean(min(samples) == 1 for samples in tasks),
        "sometimes": fmean(min(samples) < 1 == max(samples) for samples in tasks),
        "never": fmean(max(samples) < 1 for samples in tasks),
        # A group teaches whenever its rewards differ, even if none of them is a pass.
        "rewards_differ": fmean(min(samples) < max(samples) for samples in tasks),
    }


def _own_figures(run: Run) -> Iterator[tuple[str, Figures | None]]:
    scored = [(run.header.tasks[episode.task_id], episode) for episode in run.scored]
    for spec in specs():
        if spec.report:
            played = [(task, episode) for task, episode in scored if task.env == spec.name]
            yield spec.name, spec.report.figures(played) if played else None


def _compare(first: Run, run: Run) -> Figures:
    """This run less the first, on the tasks that are the same and have a score in both."""
    before, after = _scores_by_task(first), _scores_by_task(run)
    tasks = run.header.tasks
    shared = [t for t in after if t in before and tasks[t].is_same_task(first.header.tasks[t])]
    gains = {t: round(fmean(after[t]) - fmean(before[t]), 10) + 0.0 for t in shared}

    def difference(task_ids: Sequence[str]) -> Figures:
        figures = _mean_with_interval(run, {task_id: gains[task_id] for task_id in task_ids})
        return {
            **figures,
            "interval": figures["interval"] if figures["programs"] >= FEWEST_PROGRAMS else None,
            "programs_that_differ": len({tasks[t].program for t in task_ids if gains[t]}),
            "better": sum(gains[task_id] > 0 for task_id in task_ids),
            "same": sum(gains[task_id] == 0 for task_id in task_ids),
            "worse": sum(gains[task_id] < 0 for task_id in task_ids),
        }

    return {
        **difference(shared),
        "groups": [
            {"env": env, "difficulty": difficulty, **difference(task_ids)}
            for env, difficulty, task_ids in _groups(run.header.tasks, shared)
        ],
        "by_task": {
            t: {"first": fmean(before[t]), "this": fmean(after[t]), "difference": gains[t]}
            for t in shared
        },
    }
