"""The blind floor of just those tasks that a mean is taken over."""

from collections.abc import Mapping, Sequence
from statistics import fmean

from code_review_env.evaluation.runs import Floor, Header


def best_policy(
    payments: Mapping[str, Mapping[str, float]], task_ids: Sequence[str]
) -> tuple[str, float]:
    means = ((name, fmean(paid.get(t, 0) for t in task_ids)) for name, paid in payments.items())
    return max(means, key=lambda pair: pair[1])


def floor_of(header: Header, env: str, difficulty: str, task_ids: Sequence[str]) -> Floor | None:
    """For some of a group's tasks. None if the file doesn't say."""
    whole = next((f for f in header.floors if (f.env, f.difficulty) == (env, difficulty)), None)
    planned = sum(
        t.env == env and difficulty in ("all", t.difficulty) for t in header.tasks.values()
    )
    # What earns nothing on the whole earns nothing on a part.
    if whole is None or whole.mean == 0 or len(task_ids) == planned:
        return whole
    if not header.blind_payments:
        return None
    policy, mean = best_policy(header.blind_payments, task_ids)
    return whole.model_copy(update={"policy": policy if mean else whole.policy, "mean": mean})
