"""What `report` says of the reviews of pull requests. docs/evaluate.md defines each figure."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import chain, repeat
from math import fsum
from pathlib import Path
from typing import Any, NamedTuple, get_args

from code_review_env.environments.blind.resampling import share_interval
from code_review_env.environments.episodes.spec import Figures, Report
from code_review_env.environments.pr.annotated_diff import Note, annotated
from code_review_env.environments.pr.recorded import (
    Defect,
    Judgement,
    RecordedFinding,
    Written,
    recorded_review,
)
from code_review_env.formatting import percent, printable
from code_review_env.graders.findings import RIGHT_DECISION
from code_review_env.tasks.field_types import DIFFICULTIES
from code_review_env.tasks.origins import Origin, origins_meant_by

_COLUMNS = {
    "precision": "precision",
    "recall": "recall",
    "f1": "F1",
    "false_alarms": "false alarms",
    "located": "located",
    "proved": "proved",
}
_NO_JUDGEMENT = Judgement(verdict=None, findings=[], defects=[], mend="")


class Played(NamedTuple):
    """One scored episode."""

    task: Any
    episode: Any
    weight: float  # a task's samples add up to 1
    repo: str
    verdict: str | None
    defects: Sequence[Defect]
    findings: Sequence[RecordedFinding]

    @property
    def found(self) -> int:
        return sum(finding.defect is not None for finding in self.findings)

    @property
    def disputes(self) -> int:
        return sum(bool(finding.disputed) for finding in self.findings)

    def of_origin(self, origin: str) -> "Played":
        """With only those defects, and the findings that are paid for them."""
        meant = origins_meant_by(origin)
        kept = {n: defect for n, defect in enumerate(self.defects) if defect.origin in meant}
        findings = [finding for finding in self.findings if finding.defect in kept]
        return self._replace(defects=list(kept.values()), findings=findings)


class PullRequestReport(Report):
    template = Path(__file__).with_suffix(".html")
    episode_template = Path(__file__).with_name("report_episode.html")

    def figures(self, played: Sequence[tuple[Any, Any]]) -> Figures:
        samples = Counter(episode.task_id for _, episode in played)
        all_ = [_played(task, episode, 1 / samples[episode.task_id]) for task, episode in played]
        levels = {d: [p for p in all_ if p.task.difficulty == d] for d in DIFFICULTIES}
        repos = sorted({p.repo for p in all_ if p.repo})
        return {
            **_of_reviews(all_),
            "by_kind": {kind: _of_origin(all_, kind) for kind in ("real", "planted")},
            "by_origin": {origin: _of_origin(all_, origin) for origin in get_args(Origin)},
            "by_difficulty": {d: _of_reviews(group) for d, group in levels.items() if group},
            "by_repository": {r: _of_reviews([p for p in all_ if p.repo == r]) for r in repos},
        }

    def lines(self, figures: Figures) -> Iterator[str]:
        yield ""
        yield (
            f"Reviews of pull requests, with 95% intervals. Changes requested on faulty ones: "
            f"{_with_interval(figures['blocked'])}. No review: "
            f"{_with_interval(figures['no_review'])}."
        )
        if figures["loose"]:
            yield f"Proofs that accept a wrong value too: {_with_interval(figures['loose'])}."
        if (disputed := figures["disputed"]) and disputed["count"]:
            yield (
                f"Episodes with a dispute, which may be a bug that the labels lack: "
                f"{_with_interval(disputed)}. If all were right, the mean would be "
                f"{figures['mean_if_disputes_were_right']:.2f}. `vet` settles them."
            )

    def table(self, figures: Figures) -> list[list[str]]:
        groups = [
            ("all", figures),
            *_by_origin(figures, "real"),
            *_by_origin(figures, "planted"),
            *figures["by_difficulty"].items(),
            *((f"in {printable(name)}", group) for name, group in figures["by_repository"].items()),
        ]
        head = ["", "tasks", "defects", *_COLUMNS.values(), "steps", "tokens"]
        return [head, *([name, *_cells(group)] for name, group in groups)]

    def view(self, task: Any, episode: Any) -> dict[str, Any] | None:
        review = recorded_review(episode)
        if not (review.diff or review.judgement):
            return None
        judged = review.judgement or _NO_JUDGEMENT
        defects = [
            Note(defect.path, defect.lines, {"number": number, "defect": defect})
            for number, defect in enumerate(judged.defects, 1)
        ]
        written = chain(review.written, repeat(Written()))
        findings = [
            Note(finding.path, [finding.line], {"number": number, "finding": finding, **dict(text)})
            for number, (finding, text) in enumerate(zip(judged.findings, written), 1)
        ]
        return {
            "title": f"{review.repo}: {review.title}" if review.repo else "",
            "review": review,
            "files": annotated(review.diff, defects + findings),
            "mend": annotated(judged.mend),
        }


def _by_origin(figures: Figures, kind: str) -> Iterator[tuple[str, Figures]]:
    yield f"{kind} defects", figures["by_kind"][kind]
    for origin, group in figures["by_origin"].items():
        if group["defects"] and origin in origins_meant_by(kind):
            yield f"  {origin}", group


def _played(task: Any, episode: Any, weight: float) -> Played:
    review = recorded_review(episode)
    said = review.judgement or _NO_JUDGEMENT
    return Played(task, episode, weight, review.repo, said.verdict, said.defects, said.findings)


def _of_reviews(group: Sequence[Played]) -> Figures:
    def objections(label: str) -> Figures | None:
        labelled = [p for p in group if p.task.label == label]
        return _share(labelled, lambda p: (p.verdict == "request_changes", 1))

    says = all(finding.disputed is not None for p in group for finding in p.findings)
    return {
        **_of_defects(group),
        "precision": _share(group, lambda p: (p.found, len(p.findings))),
        "f1": _share(group, lambda p: (2 * p.found, len(p.findings) + len(p.defects))),
        "false_alarms": objections("safe"),
        "blocked": objections("bug"),
        "no_review": _share(group, lambda p: (p.verdict is None, 1)),
        "loose": _share(group, _loose_proofs),
        "disputed": _share(group, lambda p: (bool(p.disputes), 1)) if says else None,
        "mean_if_disputes_were_right": _mean(group, _reward_if_right) if says else None,
    }


def _mean(group: Sequence[Played], amount: Callable[[Played], float]) -> float:
    return _sum(p.weight * amount(p) for p in group) / _sum(p.weight for p in group)


def _reward_if_right(played: Played) -> float:
    """With each disputed finding as the proof of one more defect."""
    if not (more := played.disputes):
        return float(played.episode.score)
    credit = sum(finding.credit for finding in played.findings) + more
    return RIGHT_DECISION + credit / (len(played.defects) + more + len(played.findings))


def _loose_proofs(played: Played) -> tuple[int, int]:
    marks = [f.loose for f in played.findings if f.is_proved and f.loose is not None]
    return sum(marks), len(marks)


def _of_origin(group: Sequence[Played], origin: str) -> Figures:
    """A false finding has no origin, and nor has a sound pull request."""
    undefined = dict.fromkeys(("precision", "f1", "false_alarms", "blocked", "no_review", "loose"))
    return _of_defects([part for p in group if (part := p.of_origin(origin)).defects]) | undefined


def _of_defects(group: Sequence[Played]) -> Figures:
    def share(is_so: Callable[[RecordedFinding], object]) -> Figures | None:
        return _share(group, lambda p: (sum(map(bool, map(is_so, p.findings))), len(p.defects)))

    def mean(amount: Callable[[Any], int]) -> float | None:
        total = _sum(p.weight * sum(map(amount, p.episode.steps)) for p in group)
        return total / tasks if total else None

    tasks = len({p.episode.task_id for p in group})
    places_are_known = all(f.is_located is not None for p in group for f in p.findings)
    return {
        "tasks": tasks,
        "commits": len({p.task.program for p in group}),
        "defects": round(_sum(p.weight * len(p.defects) for p in group)),
        "recall": share(lambda finding: finding.defect is not None),
        "located": share(lambda finding: finding.is_located) if places_are_known else None,
        "proved": share(lambda finding: finding.is_proved),
        "steps": mean(lambda _: 1),
        "prompt_tokens": mean(lambda step: step.prompt_tokens),
        "completion_tokens": mean(lambda step: step.completion_tokens),
    }


def _share(
    group: Sequence[Played], fraction: Callable[[Played], tuple[int, int]]
) -> Figures | None:
    """The sum of the episodes' numerators over that of their denominators, if there is one."""
    fractions = ((p, *fraction(p)) for p in group)
    parts = [(p.task.program, p.weight * count, p.weight * of) for p, count, of in fractions]
    count, of = _sum(part[1] for part in parts), _sum(part[2] for part in parts)
    if not of:
        return None
    return {"count": count, "of": of, "rate": count / of, "interval": share_interval(parts)}


def _sum(terms: Iterable[float]) -> float:
    return round(fsum(terms), 10)  # so that thirds add up to a whole number


def _cells(group: Figures) -> list[str]:
    tokens = (group["prompt_tokens"] or 0) + (group["completion_tokens"] or 0)
    return [
        str(group["tasks"]),
        str(group["defects"]),
        *(_with_interval(group[name]) for name in _COLUMNS),
        f"{group['steps']:.1f}" if group["steps"] else "-",
        f"{tokens:.0f}" if tokens else "-",
    ]


def _with_interval(share: Figures | None) -> str:
    if not (share and share["interval"]):
        return percent(share["rate"] if share else None)
    low, high = share["interval"]
    return f"{percent(share['rate'])} ({100 * low:.0f}-{100 * high:.0f})"
