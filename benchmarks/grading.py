"""Times our grader beside other harnesses, on the same submissions, tests and cores.

uv run --group bench python benchmarks/grading.py [speed] [refactor] [load] [leaks] [startup]
"""

import argparse
import ast
import os
import statistics
import subprocess
import sys
import tempfile
from collections import Counter
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from itertools import cycle, islice
from multiprocessing import get_context
from pathlib import Path

from harness import chosen_parts, empty_python, footprint, seconds, typical
from ruff import find_ruff_bin

from code_review_env.graders import Status, grade_fix, grade_stage
from code_review_env.graders.feedback import grade_row
from code_review_env.parallel import cores, thread_map
from code_review_env.tasks import FixTask, RefactorTask, open_pack

ROUNDS = 5
ENDLESS = "\nwhile True:\n    pass\n"
TASKS = [entry.task_as(FixTask) for entry in open_pack("classic").select("fix")]
BARE_FORK = (
    "import os, sys\nfor _ in range(int(sys.argv[1])): os.waitpid(os.fork() or os._exit(0), 0)"
)

ROUNDED = """
def rounded(x):
    if isinstance(x, dict): return {key: rounded(item) for key, item in x.items()}
    return round(x, 6) if isinstance(x, float) else x
"""

Submission = tuple[FixTask, str]


def submissions(count: int, endless_every: int = 0) -> list[Submission]:
    """The classic solutions in turn. A comment makes each unique, so that no cache can help."""
    return [
        (
            task,
            f"{task.solution}# {n}" + (ENDLESS if endless_every and n % endless_every == 0 else ""),
        )
        for n, task in enumerate(islice(cycle(TASKS), count))
    ]


def case_functions(task: FixTask) -> str:
    """Each case as a function that says whether it passed, for the other harnesses."""
    functions = []
    for number, case in enumerate(task.cases):
        *steps, last = map(ast.unparse, ast.parse(case.run).body)
        if case.raises:
            steps += [f"try: {last}", f"except {case.raises}: return True"]
        elif case.compare == "approx":
            steps.append(f"return rounded({last}) == rounded({case.expect})")
        else:
            steps.append(f"return ({last}) == {case.expect}")
        functions.append(f"def case_{number}():\n" + "".join(f"    {step}\n" for step in steps))
    return ROUNDED + "".join(functions)


CASE_FUNCTIONS = {task.id: case_functions(task) for task in TASKS}


def ours(submission: Submission) -> bool:
    return grade_fix(*submission).status == Status.PASSED


def with_typing(submission: Submission) -> bool:
    """An import needs a larger fork server."""
    return ours((submission[0], f"import typing\n{submission[1]}"))


def as_script(task: FixTask, code: str, line: str = "assert case_{n}()\n") -> str:
    return (
        code + CASE_FUNCTIONS[task.id] + "".join(line.format(n=n) for n in range(len(task.cases)))
    )


def in_a_process(submission: Submission, command: list[str], **style: str) -> bool:
    with tempfile.NamedTemporaryFile("w", prefix="test_", suffix=".py") as file:
        file.write(as_script(*submission, **style))
        file.flush()
        child = subprocess.Popen([*command, file.name], stdout=subprocess.DEVNULL, cwd="/")
        # A timeout of subprocess's own would poll, and so slow the peer down.
        return child.wait() == 0


def evalplus(submission: Submission) -> bool:
    from evalplus.eval import untrusted_check

    task, code = submission
    numbers = range(len(task.cases))
    code += CASE_FUNCTIONS[task.id] + "def run(n): return globals()[f'case_{n}']()\n"
    inputs, expected, times = [[n] for n in numbers], [True for _ in numbers], [0 for _ in numbers]
    return untrusted_check("humaneval", code, inputs, "run", expected, 0, times)[0] == "pass"


def use_fork() -> None:
    """EvalPlus as it runs on Linux: forking from a worker that has already imported it."""
    import multiprocessing

    import evalplus.eval  # noqa: F401

    multiprocessing.set_start_method("fork", force=True)


def bare_forks(batch: list[Submission]) -> Iterator[bool]:
    command = [sys.executable, "-S", "-c", BARE_FORK, str(len(batch) // cores())]
    return thread_map(lambda _: subprocess.run(command).returncode == 0, range(cores()))


def speed() -> None:
    with empty_python() as python:
        compare_harnesses(python)


def compare_harnesses(peers_python: str) -> None:
    script = partial(in_a_process, command=[peers_python])
    pytest = partial(
        in_a_process,
        command=[sys.executable, "-m", "pytest", "-q", "-p", "no:cacheprovider", "--noconftest"],
        line="def test_{n}(): assert case_{n}()\n",
    )
    os.environ["PYTEST_DISABLE_PLUGIN_AUTOLOAD"] = "1"
    with ProcessPoolExecutor(cores(), get_context("spawn"), use_fork) as pool:
        harnesses: dict[str, tuple[int, Callable[[list[Submission]], Iterator[bool]]]] = {
            "code-review-env": (1200, partial(thread_map, ours)),
            "  importing typing": (1200, partial(thread_map, with_typing)),
            "bare fork": (3000, bare_forks),
            "EvalPlus": (200, partial(pool.map, evalplus)),
            "python file.py": (160, partial(thread_map, script)),
            "pytest": (8, partial(thread_map, pytest)),
        }
        rates: dict[str, list[float]] = {name: [] for name in harnesses}
        for round_ in range(ROUNDS + 1):
            for name, (count, run) in harnesses.items():
                batch, passes = submissions(count if round_ else 8), []
                taken = seconds(lambda: passes.extend(run(batch)))  # noqa: B023
                assert all(passes), f"{name} refused a right solution"
                rates[name] += [count / taken] if round_ else []  # the first round warms up

        mine = statistics.median(rates["code-review-env"])
        print(f"{'harness':18}{'a second':>10}{'ours / theirs':>15}   (median of {ROUNDS} rounds)")
        for name, measured in rates.items():
            rate = statistics.median(measured)
            print(f"{name:18}{rate:10.0f}{mine / rate:14.2f}x")

    mix = submissions(200, endless_every=20)
    script = partial(in_a_process, command=["prlimit", "--cpu=3", peers_python])
    mine, theirs = (200 / seconds(lambda f=f: list(thread_map(f, mix))) for f in (ours, script))
    print(f"5% endless loops at 3 s: {mine:.1f} a second, {mine / theirs:.2f}x python file.py")
    mix = [(task.model_copy(update={"time_limit": 0.25}), code) for task, code in mix]
    print(
        f"with time_limit 0.25: {200 / seconds(lambda: list(thread_map(ours, mix))):.1f} a second"
    )


def refactor() -> None:
    command = [find_ruff_bin(), "check", "--isolated", "--no-cache", "--select=E,W,F", "-q", "-"]
    for stage in open_pack("classic")["curriculum_review"].task_as(RefactorTask).stages:
        step, ruff = [], []
        for number in range(300):
            code = f"{stage.solution}\n\n# {number}\n"
            step.append(seconds(partial(grade_stage, stage, code)))
            ruff.append(seconds(partial(subprocess.run, command, input=code.encode(), check=True)))
        mine, theirs = statistics.median(step), statistics.median(ruff)
        print(f"refactor {stage.stage}: {mine * 1e3:.1f} ms, {mine / theirs:.2f}x one `ruff check`")


def mixed(count: int, slow: bool) -> Iterator[Submission]:
    """Right, wrong, crashing and greedy. With `slow`, also some near each limit and past it."""
    rare = [
        "\nx = bytes(1 << 32)",
        "\nimport os; os._exit(0)",
        "\nimport json",
        "\nimport uuid",
        "\n(",
    ]
    near_limits = [
        ENDLESS,
        "\nimport time; time.sleep(99)",
        "\nimport time; time.sleep(1.2)",
        "\nimport time\nwhile time.process_time() < 0.4: pass",
    ]
    for number, task in enumerate(islice(cycle(TASKS), count)):
        code = task.broken_code if number % 3 == 0 else task.solution
        if number % 10 == 1:
            code += rare[number // 10 % len(rare)]
        if slow and number % 25 == 2:
            code = task.solution + near_limits[number // 25 % len(near_limits)]
        yield task.model_copy(update={"time_limit": 0.5}), f"{code}\n# {number}"


def load() -> None:
    def verdicts() -> list[dict[str, object]]:
        return list(thread_map(lambda item: grade_row(grade_fix(*item)), mixed(1000, slow=True)))

    idle = verdicts()
    hogs = [subprocess.Popen([sys.executable, "-c", ENDLESS]) for _ in range(4 * cores())]
    try:
        busy = verdicts()
    finally:
        for hog in hogs:
            hog.kill()
            hog.wait()
    differing = sum(a != b for a, b in zip(idle, busy))
    statuses = dict(Counter(row["status"] for row in idle))
    print(f"{differing} of 1000 verdicts differ under 4x oversubscription; {statuses}")


def leaks() -> None:
    # Children are forked in batches, so single readings rise and fall.
    readings = []
    for number, _ in enumerate(thread_map(ours, mixed(100_000, slow=False)), 1):
        if number % 997 == 0:
            readings.append(footprint())
        if number % 25_000 == 0:
            print(f"median of 25 readings up to {number}: {typical(readings[-25:])}")


def startup() -> None:
    def median(*command: str) -> float:
        run = partial(subprocess.run, command, capture_output=True, check=True)
        return statistics.median(seconds(run) for _ in range(3))

    mine = median(str(Path(sys.executable).with_name("code-review-env")), "--help")
    theirs = median(sys.executable, "-c", "import openenv.core")
    print(f"--help: {mine:.2f} s, {mine / theirs:.3f}x `import openenv.core`")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    for part in chosen_parts(parser, speed, refactor, load, leaks, startup)[0]:
        part()
