"""The one interface of the runners, which run scripts and pytest within a repository."""

from collections.abc import Collection
from functools import cache
from typing import Literal, Protocol

from code_review_env.sandbox.common.checkout import Checkout
from code_review_env.sandbox.common.faults import SandboxError
from code_review_env.sandbox.common.interpreters import OUR_PYTHON, Interpreter
from code_review_env.sandbox.common.layers import require_layers
from code_review_env.sandbox.common.runs import Limits, Opening, Result, Run, TestResult, Tests
from code_review_env.sandbox.plain.runner import PLAIN, PLAIN_IN_BUBBLEWRAP
from code_review_env.sandbox.warm.runner import WARM, WarmRunner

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
    if name == "warm":
        return WARM
    return PLAIN_IN_BUBBLEWRAP if "bubblewrap" in needs else PLAIN


@cache
def best_plain_runner() -> Runner:
    """The one with bubblewrap, if that works here."""
    try:
        PLAIN_IN_BUBBLEWRAP.self_test()
    except SandboxError:
        return PLAIN
    return PLAIN_IN_BUBBLEWRAP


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
    "best_plain_runner",
    "require_layers",
    "runner_for",
]
