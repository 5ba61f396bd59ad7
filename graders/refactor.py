"""The reward for one stage of a curriculum: half tests, half quality."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from code_review_env.graders import goals
from code_review_env.graders.cases import Status, Suite, Verdict
from code_review_env.graders.lint import Violation, lint
from code_review_env.graders.syntax import TooDeep, parse
from code_review_env.parsing import parse_untrusted
from code_review_env.sandbox import CPU_SECONDS, SANDBOX, Sandbox
from code_review_env.tasks import Stage
from code_review_env.tasks.models import NoShell

CLEARING_REWARD = 0.95
_PER_FINDING = 0.1
_MISSED_GOAL = 0.3

_PRELUDES = Path(__file__).parent / "preludes"
_NO_HIDDEN_CODE = (_PRELUDES / "no_hidden_code.py").read_text(encoding="utf-8")
_RECORD_COMMANDS = (_PRELUDES / "record_commands.py").read_text(encoding="utf-8")


@dataclass(frozen=True)
class StageVerdict:
    tests: Verdict
    findings: Sequence[Violation] | None  # None if Ruff can't read the code
    missed_goal: str | None

    @property
    def functional(self) -> float:
        return self.tests.score

    @property
    def quality(self) -> float:
        if self.findings is None:
            return 0.0
        quality = 1 - _PER_FINDING * len(self.findings) - _MISSED_GOAL * bool(self.missed_goal)
        # Capped by the tests, so that deleting the logic doesn't pay.
        return min(max(0.0, round(quality, 10)), self.functional)

    @property
    def reward(self) -> float:
        return round((self.functional + self.quality) / 2, 10)

    @property
    def cleared(self) -> bool:
        return self.tests.status == Status.PASSED and self.reward >= CLEARING_REWARD


def grade_stage(
    stage: Stage, code: str, time_limit: float = CPU_SECONDS, sandbox: Sandbox = SANDBOX
) -> StageVerdict:
    code = code.removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n")
    setup = _NO_HIDDEN_CODE + (_RECORD_COMMANDS if isinstance(stage.goal, NoShell) else "")
    suite = Suite(stage.cases, stage.solution, time_limit, setup)
    tests, probed = suite.run(code, goals.probes(stage, code), sandbox)
    try:
        tree = parse(code, parse_untrusted)
    except TooDeep:
        return StageVerdict(tests, None, "the code is too deeply nested, or too long, to be read.")
    missed = goals.missed(stage, code, tree, probed) if tree else "the code does not compile."
    return StageVerdict(tests, lint(code), missed)
