"""What `report` says of review verdicts: missed bugs and false alarms."""

from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path
from statistics import fmean
from typing import Any, get_args

from code_review_env.environments.episodes.spec import Facts, Figures, Report
from code_review_env.formatting import rate
from code_review_env.tasks.field_types import ActionType, Label


class ReviewReport(Report):
    template = Path(__file__).with_suffix(".html")

    def figures(self, played: Sequence[tuple[Any, Any]]) -> Figures:
        verdicts = [
            (task, step.action.get("action_type"))
            for task, episode in played
            for step in episode.steps
        ]
        counts = Counter((task.label, action) for task, action in verdicts)
        return {
            "confusion": {
                label: {action: counts[label, action] for action in get_args(ActionType)}
                for label in get_args(Label)
            },
            **_mistakes(verdicts),
            "by_weakness": {
                weakness: _mistakes([pair for pair in verdicts if pair[0].weakness == weakness])
                for weakness in sorted({task.weakness for task, _ in verdicts if task.weakness})
            },
        }

    def lines(self, figures: Figures) -> Iterator[str]:
        missed, alarms = rate(figures["missed_bugs"]), rate(figures["false_alarms"])
        yield f"Missed bugs: {missed}. False alarms: {alarms}."


def _mistakes(verdicts: Sequence[tuple[Facts, object]]) -> Figures:
    missed = [action != "flag_bug" for task, action in verdicts if task.label == "bug"]
    alarms = [action == "flag_bug" for task, action in verdicts if task.label != "bug"]
    return {"missed_bugs": _rate(missed), "false_alarms": _rate(alarms)}


def _rate(events: Sequence[bool]) -> Figures:
    return {"count": sum(events), "of": len(events), "rate": fmean(events) if events else None}
