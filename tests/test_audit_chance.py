"""`audit` fails a pack only for what chance doesn't explain."""

import random

from code_review_env.authoring.audit import as_table
from code_review_env.environments.blind.auditing import row
from code_review_env.tasks import open_pack


def audited(limit=0.5, **scores):
    results = [(level, score) for level, some in scores.items() for score in some]
    return row("pr", "guess", "payment", limit, results, limit and 0.45)


def test_three_lucky_tasks_are_marked_but_do_not_fail():
    lucky = audited(easy=[1, 1, 1], hard=[0, 0, 1] * 10)
    table = as_table(open_pack("classic"), [lucky])
    assert not lucky.too_good and "may be chance" in table and "TOO GOOD" not in table
    assert audited(easy=[1] * 10, hard=[0, 0, 1] * 10).too_good


def test_no_task_may_pay_where_the_limit_is_0():
    assert audited(0, easy=[1] + [0] * 500).too_good and not audited(0, easy=[0]).too_good


def test_a_policy_at_its_limit_seldom_fails_and_a_leak_nearly_always():
    draw = random.Random(0).random

    def failures(chance, tasks):
        samples = ([draw() < chance for _ in range(tasks)] for _ in range(300))
        return sum(audited(easy=scores).too_good for scores in samples) / 300

    assert all(failures(0.45, tasks) <= 0.02 for tasks in (1, 3, 5, 8, 20, 100))
    assert failures(0.75, 60) > 0.9
