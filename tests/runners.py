"""The runners, for tests that hold each to the same standard."""

from functools import cache

import pytest

from code_review_env.sandbox import SandboxError
from code_review_env.sandbox.runners import runner_for

PLAIN_RUNNERS = ["plain", "bubblewrap"]
RUNNERS = ["warm", *PLAIN_RUNNERS]


@cache
def _why_not_bubblewrap():
    """Only what this machine lacks. A sandbox that starts and isn't safe fails its tests."""
    try:
        runner_for("plain", ["bubblewrap"]).self_test()
    except SandboxError as error:
        return str(error) if "bwrap:" in str(error) or "is missing" in str(error) else None


def require_runner(name):
    if name != "bubblewrap":
        return runner_for(name)
    if why := _why_not_bubblewrap():
        pytest.skip(why)
    return runner_for("plain", [name])
