"""A review's runs share a bounded time, in a way that the order of its findings doesn't change."""

import pytest
from hypothesis import given
from hypothesis import strategies as st
from shop import TOTAL, write_shop

from code_review_env.graders import budget
from code_review_env.graders.budget import Budget
from code_review_env.graders.findings import Claim, grade_pull_request, review_feedback
from code_review_env.repositories.workspace import CODE_LIMITS
from code_review_env.sandbox.runners import Result, Run
from code_review_env.tasks import open_pack

HANG, QUICK = 99, [0.02] * 8


class Stopwatch:
    """Stands for a workspace, where a run's code is the seconds that it wants."""

    seconds = 0

    def run(self, run):
        seconds = min(float(run.code), run.limits.wall_seconds)
        self.seconds += seconds
        stopped = "It timed out." if seconds < float(run.code) else None
        return Result(not stopped, "", stopped, seconds=seconds)


def finished(*plans):
    """Which plans, each the seconds of its runs, get to their end."""
    watch, done = Stopwatch(), [False] * len(plans)

    def errand(n):
        for seconds in plans[n]:
            result = yield watch, Run(CODE_LIMITS, str(seconds))
            assert result.passed == (seconds <= 10), "a glance was taken for a time-out"
        done[n] = True

    Budget().spend_on([errand(n) for n in range(len(plans))])
    assert watch.seconds <= 80
    return done


@pytest.mark.parametrize("others", [0, 2, 9])
@pytest.mark.parametrize("slow", [[8.1] * 8, [HANG] * 5 + [0.02] * 3], ids=["sleeps", "hangs"])
def test_one_slow_proof_fits_beside_quick_ones(slow, others):
    assert all(finished(slow, *[QUICK] * others))


def test_alone_even_the_slowest_proof_fits():
    assert finished([9.9] * 8) == [True]


@given(st.lists(st.lists(st.sampled_from([0.02, 1.9, 3, 8, HANG]), max_size=14), max_size=9))
def test_no_others_can_crowd_out_a_quick_proof_or_pass_the_bound(others):
    assert finished(*others, QUICK)[-1] and finished(QUICK, *others)[0]


@pytest.mark.slow
def test_slow_reproducers_run_out_of_time_and_say_so(tmp_path, monkeypatch):
    monkeypatch.setattr(budget, "REVIEW_SECONDS", 3)
    monkeypatch.setattr(budget, "GLANCE_SECONDS", 0.2)
    task = open_pack(write_shop(tmp_path / "shop"))["total"].task()
    slow = [f"import time; time.sleep(0.6)  # {n}\n{TOTAL.witness}" for n in range(4)]
    claims = [Claim(TOTAL.path, 4, code) for code in (*slow, f"pass\n{TOTAL.witness}")]
    verdict = grade_pull_request(task, "request_changes", claims)
    assert [finding.match.credit for finding in verdict.findings] == [0, 0, 0, 0, 1]
    verdict = grade_pull_request(task, "request_changes", claims[:1])
    assert verdict.reward == 0.75 and "too slow" in review_feedback(task, verdict)


def test_a_loose_proof_is_paid_counted_and_named(tmp_path):
    task = open_pack(write_shop(tmp_path / "shop"))["total"].task()
    code = "from shop.prices import total\nassert total([2, 3]) != 3"
    verdict = grade_pull_request(task, "request_changes", [Claim(TOTAL.path, 4, code)])
    assert verdict.reward == 1 and verdict.counts["loose"] == 1
    assert "another wrong value" in review_feedback(task, verdict)
