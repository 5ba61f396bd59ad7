"""What `/metrics` reports."""

from collections.abc import Callable

from prometheus_client import CollectorRegistry, Counter, Gauge, Histogram, ProcessCollector

from code_review_env.registry import ENVS

_PREFIX = "code_review_env"
_SECONDS = (0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 10, 30, 120)
_REWARDS = (0, 0.1, 0.15, 0.3, 0.5, 0.8, 0.85, 0.9, 0.95, 1)


class Metrics:
    def __init__(self, sessions: Callable[[], int], queues: dict[str, Callable[[], int]]) -> None:
        self.registry = registry = CollectorRegistry()
        ProcessCollector(registry=registry)
        Gauge(f"{_PREFIX}_sessions", "Open sessions", registry=registry).set_function(sessions)
        queue = Gauge(f"{_PREFIX}_queue", "Submissions that wait", ["lane"], registry=registry)
        for lane, waiting in queues.items():
            queue.labels(lane).set_function(waiting)
        self.verdicts = Counter(
            f"{_PREFIX}_verdicts", "Submissions graded", ["status"], registry=registry
        )
        seconds = Histogram(
            f"{_PREFIX}_step_seconds",
            "Time for a step, the queue included",
            ["env"],
            buckets=_SECONDS,
            registry=registry,
        )
        rewards = Histogram(
            f"{_PREFIX}_reward",
            "Rewards, as under reward_mode=step",
            ["env"],
            buckets=_REWARDS,
            registry=registry,
        )
        self.seconds = {env: seconds.labels(env) for env in ENVS}
        self.rewards = {env: rewards.labels(env) for env in ENVS}
