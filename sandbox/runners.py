"""Runs scripts and pytest within a repository, confined by Landlock and seccomp."""

from code_review_env.sandbox.common.checkout import Checkout
from code_review_env.sandbox.common.runs import Limits, Opening, Result, Run, TestResult, Tests
from code_review_env.sandbox.warm.runner import (
    REPOSITORY_SANDBOX,
    RepositorySandbox,
    require_layers,
)

__all__ = [
    "REPOSITORY_SANDBOX",
    "Checkout",
    "Limits",
    "Opening",
    "RepositorySandbox",
    "Result",
    "Run",
    "TestResult",
    "Tests",
    "require_layers",
]
