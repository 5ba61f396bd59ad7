"""A review as a run file records it. `models.py` has like shapes, but imports OpenEnv."""

import re
from typing import Any

from pydantic import BaseModel, Field, ValidationError

from code_review_env.environments.episodes.tools import unquoted
from code_review_env.errors import UserError, describe, quoted
from code_review_env.graders.findings import PROVED, Decision
from code_review_env.tasks.origins import Origin

# The words of format 1 runs, which hold nothing but each step's prompt, action and feedback.
_PROMPT = re.compile(
    r"Review this pull request to (?P<repo>\S+)\.\n\n"
    r"(`+)text\n(?P<title>[^\n]*)(?P<description>.*?)\n\2\n\n(`+)diff\n(?P<diff>.*?)\n\5\n",
    re.DOTALL,
)
_FINDING = re.compile(
    r"^Finding \d+, .(?P<path>.*). line (?P<line>\d+): credit (?P<credit>[\d.]+)\. "
    r"(?P<why>(?:It (?:proves|locates) defect (?P<paid>\d+))?.*)",
    re.MULTILINE,
)
_DEFECT = re.compile(r"^Defect \d+, (.*) line (\d+): a (real|small|part) ", re.MULTILINE)
_ORIGINS = {"real": "regression", "small": "injected", "part": "omitted"}
_VERDICTS = {"You approved": "approve", "You requested changes": "request_changes"}


class Defect(BaseModel):
    path: str
    lines: list[int] = Field(min_length=1)
    origin: Origin


class RecordedFinding(BaseModel):
    path: str
    line: int
    defect: int | None
    credit: float
    why: str
    located: bool | None = None
    loose: bool | None = None  # None if the run doesn't say
    disputed: bool | None = None  # nor here

    @property
    def is_proved(self) -> bool:
        return self.credit == PROVED

    @property
    def is_located(self) -> bool | None:
        """None if the run doesn't say. Short of a proof, the credit tells."""
        return self.located if self.is_proved else self.credit > 0


Finding = RecordedFinding  # its released name


class Judgement(BaseModel):
    verdict: Decision | None
    findings: list[RecordedFinding]
    defects: list[Defect]
    mend: str


class Written(BaseModel):
    """What the agent wrote for a finding."""

    comment: str | None = None
    reproducer: str | None = None


class Review(BaseModel):
    repo: str = ""
    title: str = ""
    description: str = ""
    diff: str = ""
    judgement: Judgement | None = None  # None if the episode was lost before its end
    written: list[Written] = []  # in the order of the findings


def recorded_review(episode: Any) -> Review:
    try:
        fields = episode.last_observation or _from_steps(episode.steps)
        review = Review.model_validate(fields)
        if review.judgement and review.judgement.verdict and episode.steps:
            arguments = episode.steps[-1].action.get("arguments")
            sent = arguments.get("findings") if isinstance(arguments, dict) else None
            review.written = Review(written=unquoted(sent, list[Written]) or []).written
        return review
    except ValidationError as error:
        raise UserError(
            f"An episode of {quoted(episode.task_id)} is damaged. {describe(error)}"
        ) from None


def _from_steps(steps: Any) -> dict[str, Any]:
    if not steps:
        return {}
    about = _PROMPT.match(steps[0].prompt)
    return {**(about.groupdict() if about else {}), "judgement": _from_words(steps[-1].feedback)}


def _from_words(feedback: str) -> dict[str, Any] | None:
    said, _, mend = feedback.partition("\nThe mend:\n")
    opening, has_ended, _ = said.partition(", and the pull request ")
    if not has_ended:
        return None
    findings = [
        {**found.groupdict(), "defect": int(found["paid"]) - 1 if found["paid"] else None}
        for found in _FINDING.finditer(said)
    ]
    defects = [
        {"path": path, "lines": [line], "origin": _ORIGINS[word]}
        for path, line, word in _DEFECT.findall(said)
    ]
    verdict = _VERDICTS.get(opening)
    return {"verdict": verdict, "findings": findings, "defects": defects, "mend": mend}
