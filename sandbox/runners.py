"""The one interface of the runners, which run scripts and pytest within a repository."""

from collections.abc import Collection
from typing import Literal, Protocol

from code_review_env.sandbox.common.checkout import Checkout
from code_review_env.sandbox.common.faults import SandboxError
from code_review_env.sandbox.common.interpreters import OUR_PYTHON, Interpreter
from code_review_env.sandbox.common.runs import Limits, Opening, Result, Run, TestResult, Tests
from code_review_env.sandbox.warm.runner import WARM, WarmRunner, require_layers

RunnerName = Literal["warm", "plain"]
Need = Literal["bubblewrap"]


class Runner(Protocol):
    """`name` and `needs` are what a task records of it."""

    name: RunnerName
    needs: tuple[Need, ...]

    def self_test(self) -> None:
        """Raises SandboxError, with the cure, unless this machine really confines its runs."""

    def run(self, checkout: Checkout, run: Run) -> Result: ...


def runner_for(name: RunnerName, needs: Collection[Need] = ()) -> Runner:
    if name != "warm":
        raise SandboxError("The plain runner is not built yet.")
    return WARM


REPOSITORY_SANDBOX, RepositorySandbox = WARM, WarmRunner  # their released names

__all__ = [
    "OUR_PYTHON",
    "REPOSITORY_SANDBOX",
    "WARM",
    "Checkout",
    "Interpreter",
    "Limits",
    "Need",
    "Opening",
    "RepositorySandbox",
    "Result",
    "Run",
    "Runner",
    "RunnerName",
    "TestResult",
    "Tests",
    "require_layers",
    "runner_for",
]
