from itertools import product

import pytest
from support import CLAMP, classic, fix_task

from code_review_env import CodeFixAction
from code_review_env.graders import grade_fix
from code_review_env.graders.feedback import tests_feedback as feedback
from code_review_env.sandbox import SandboxError
from code_review_env.tasks import open_pack


def test_an_episode_ends_at_full_marks(env):
    env.reset(pack="own")
    seen = env.step(CodeFixAction(fixed_code=CLAMP["broken_code"], task_id="clamp")).observation
    assert (seen.reward, seen.score, seen.tests_passed, seen.total_tests) == (0.25, 0.25, 1, 4)
    assert (seen.attempts_left, seen.done) == (4, False)
    assert seen.feedback == (
        "1 of 4 tests passed.\nFAILED clamp(5, 0, 3)\n  expected: 3\n  actual:   5\n"
        "2 hidden tests failed."
    )
    result = env.step(CodeFixAction(fixed_code=CLAMP["solution"]))
    assert (result.reward, result.done, result.observation.episode_score) == (1, True, 1)


def test_an_episode_ends_after_five_tries_with_the_last_score(env):
    env.reset(pack="own")
    tries = [CLAMP["broken_code"]] * 4 + [""]
    results = [env.step(CodeFixAction(fixed_code=code)) for code in tries]
    assert [result.done for result in results] == [False] * 4 + [True]
    assert (results[-1].observation.attempts_left, env.state().episode_score) == (0, 0)


@pytest.mark.parametrize(
    ("code", "status", "score", "said"),
    [
        ("def clamp(:", "syntax_error", 0, "SyntaxError: invalid syntax (line 1)"),
        ("x = 1\0", "syntax_error", 0, "null bytes"),
        (f"```python\n{CLAMP['solution']}```", "syntax_error", 0, "Markdown code fence"),
        (CLAMP["solution"] + "1 / 0", "crashed", 0, "ZeroDivisionError: division by zero (line 5)"),
        ("import numpy", "crashed", 0, "No module named 'numpy'"),
        (
            "def clamp(x, a, b):\n    return [0][x]",
            "failed",
            0.25,
            "IndexError: list index out of range (line 2)",
        ),
        ("def clamp(x, a, b):\n    raise KeyError('\\ud800')", "failed", 0, "\\ud800"),
        ("def clamp(x, a, b):\n    while x > 9: pass\n    return 3", "timeout", 0, "0.5 s of CPU"),
        ("import time\ntime.sleep(60)", "timeout", 0, "2 s by the clock"),
        ("x = bytes(1 << 32)", "memory", 0, "MemoryError"),
        (
            "def clamp(x, a, b):\n    return len(bytes(x << 32)) if x > 0 else 0",
            "memory",
            0.25,
            "512 MiB",
        ),
    ],
)
def test_how_a_submission_fails(code, status, score, said):
    verdict = grade_fix(fix_task(), code)
    assert (verdict.status, verdict.score) == (status, score)
    assert said in feedback(verdict)


@pytest.mark.parametrize(
    ("case", "right", "wrong"),
    [
        ({"expect": "1"}, ["1", "1.0", "True"], ["'1'", "[1]", "Fraction(1)", "1 / 0"]),
        ({"expect": "[1, 2]"}, ["[1, 2]"], ["(1, 2)", "[2, 1]", "iter([1, 2])", "range(1, 3)"]),
        ({"expect": "{'a': 2}"}, ["Counter('aa')", "defaultdict(int, a=2)"], ["{'a': 3}"]),
        ({"expect": "(1, 2)"}, ["namedtuple('P', 'x y')(1, 2)"], ["[1, 2]"]),
        ({"expect": "{1}"}, ["frozenset([1])"], ["{1: 1}.keys()"]),
        ({"expect": "-inf"}, ["float('-inf')"], ["float('inf')"]),
        ({"expect": "1" + "0" * 5000}, ["10 ** 5000"], ["10 ** 5000 + 1"]),
        (
            {"expect": "0.15", "compare": "approx"},
            ["(0.1 + 0.2) / 2"],
            ["0.15001", "None", "10 ** 400"],
        ),
        (
            {"expect": "{'a': [1e9]}", "compare": "approx"},
            ["{'a': [1e9 + 9]}"],
            ["{'a': (1e9,)}", "{}"],
        ),
        ({"expect": "1", "compare": "approx", "tolerance": 0.1}, ["1.05"], ["1.2", "float('nan')"]),
        (
            {"expect": "[1, [2], 1]", "compare": "unordered"},
            ["[[2], 1, 1]"],
            ["[1, [2]]", "[1, [2], [2]]"],
        ),
        ({"compare": "truthy"}, ["'a'", "re.match('', '')", "[0] * 99999"], ["[]", "None"]),
        ({"compare": "truthy", "expect": "False"}, ["0", "None"], ["1", "1 / 0"]),
        ({"raises": "LookupError"}, ["[][0]", "{}[0]"], ["1 / 0", "None"]),
        (
            {"accept": "clamp(result, 0, 9) == result"},
            ["0", "7"],
            ["10", "'a'", "Fraction(1)", "1 / 0"],
        ),
    ],
)
def test_comparisons(case, right, wrong):
    def passes(value):
        imports = "import re\nfrom collections import *\nfrom fractions import Fraction"
        code = f"{imports}\nclamp = max\nf = lambda: {value}"
        return grade_fix(fix_task({"run": "f()", **case}), code).score == 1

    assert [value for value in right + wrong if passes(value)] == right


def test_accept_without_a_working_solution_is_our_fault():
    task = fix_task({"run": "1", "accept": "result"}, solution="1 / 0")
    with pytest.raises(SandboxError):
        grade_fix(task, "")


def test_a_case_keeps_its_variables_and_sees_the_programs():
    task = fix_task(
        {"run": "n = 2; bump(); [count * n for _ in 'a']", "expect": "[2]"},
        {"run": "n", "raises": "NameError"},
    )
    assert grade_fix(task, "count = 0\ndef bump():\n    global count\n    count += 1").score == 1


def test_the_order_of_hidden_cases_depends_on_the_submission():
    task = fix_task(*({"run": "f()", "expect": str(n), "hidden": True} for n in range(6)))
    counter = "import itertools\nf = itertools.count().__next__\n"
    scores = [grade_fix(task, f"{counter}# {n}").score for n in range(10)]
    assert len(set(scores)) > 1 and max(scores) < 1
    assert grade_fix(task, f"{counter}# 0").score == scores[0]


def test_the_classic_test_counts():
    counts = [len(entry.task().cases) for entry in open_pack("classic").select("fix")]
    assert counts == [5, 5, 5, 6, 6, 5, 5, 5]


@pytest.mark.parametrize("mends", list(product([False, True], repeat=3)))
def test_hard_001_needs_all_three_mends(mends):
    task = classic("hard_001")
    lines, mended = task.broken_code.split("\n"), task.solution.split("\n")
    bugs = [n for n, pair in enumerate(zip(lines, mended, strict=True)) if pair[0] != pair[1]]
    for line, mend in zip(bugs, mends, strict=True):
        lines[line] = mended[line] if mend else lines[line]
    verdict = grade_fix(task, "\n".join(lines))
    assert (verdict.score == 1) == all(mends)
    assert all(result.passed for result in verdict.public) == (len(set(mends)) == 1)
