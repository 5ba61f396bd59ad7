"""Compares the plain runner with the same pytest in a bare bubblewrap, on the same test files.

uv run python benchmarks/runners.py GIT_FOLDER_OR_PACK... [--files N] [--repeats N]

The baseline has no network and no other limit, so give it only code that you trust with the CPU
and memory. Its tree is compiled beforehand. A test counts once, with all its parameters.
"""

import argparse
import json
import os
import random
import statistics
import subprocess
import tempfile
import time
from pathlib import Path

from code_review_env.mining import discovery
from code_review_env.mining.choosing import generated_files, runtime_choices
from code_review_env.mining.history import history_of, name_of
from code_review_env.mining.settings import RepositorySettings
from code_review_env.repositories import runtimes
from code_review_env.repositories.setups import Setup
from code_review_env.repositories.workspace import SUITE_LIMITS, Workspace
from code_review_env.sandbox.plain.venv import site_packages, write_commands
from code_review_env.sandbox.runners import Checkout, Run, Tests, runner_for
from code_review_env.tasks import open_pack

LIMITS = SUITE_LIMITS._replace(cpu_seconds=3600, wall_seconds=7200, silent_seconds=120)
SYSTEM = "/usr /bin /sbin /lib /lib64 /etc/passwd /etc/group /etc/hosts /etc/nsswitch.conf "
SYSTEM += "/etc/ld.so.cache /etc/alternatives /etc/ssl/certs /etc/protocols /etc/services"
PLUGIN = """import json, os
outcomes, path = {}, os.environ.pop("OUTCOMES")
def pytest_runtest_logreport(report):
    file, _, test = report.nodeid.partition("::")
    if report.when == "call" or report.failed:
        outcomes.setdefault(file + "::" + test.partition("[")[0], []).append(report.outcome)
def pytest_sessionfinish():
    passed = [name for name, all in outcomes.items() if "passed" in all and "failed" not in all]
    with open(path, "w") as file:
        json.dump(passed, file)
"""


def workspaces(source):
    """Of a git folder's newest commit, or of one task of each repository in a pack."""
    runner = runner_for("plain", ["bubblewrap"])
    if not any((source / name).exists() for name in (".git", "HEAD")):
        tasks = (entry.task() for entry in open_pack(source).select("pr"))
        for name, task in {task.repo: task for task in tasks if task.python}.items():
            how = task.read_setup(), task.requirements, task.python, runner
            yield name, Workspace(task.tree("head"), *how)
        return
    history, settings = history_of(source), RepositorySettings()
    name, commit = name_of(str(source)), history.commits(1)[0]
    runtime = next(runtime_choices(tree := history.tree(commit.sha), commit.date, name, settings))
    setup = Setup(
        roots=discovery.roots(tree, settings),
        test_files=discovery.test_files(tree, settings),
        metadata=runtime.metadata,
        entry_points=runtime.entry_points,
    )
    tree = tree.with_texts(generated_files(tree, runtime))
    yield source, Workspace(tree, setup, runtime.requirements, runtime.python, runner)


def bare(space, files):
    """The tests that pass, and the seconds."""
    setup, python = space.setup, space.interpreter
    installed = runtimes.install(space.python, space.requirements).folder
    with tempfile.TemporaryDirectory() as name:
        folder, how = Path(name), (setup.roots, installed, setup.metadata, False, python)
        checkout = Checkout(folder, dict(space.tree), {}, *how, setup.entry_points)
        venv = folder / "venv"
        subprocess.run([python.executable, "-Im", "venv", "--without-pip", venv], check=True)
        write_commands(venv / "bin", checkout.commands, f"{venv}/bin/python")
        packages = venv / site_packages(checkout)
        (packages / "outcomes.py").write_text(PLUGIN)
        hook = f"import site; site.addsitedir({str(installed)!r})"
        (packages / "all.pth").write_text("\n".join([*checkout.import_path, hook]))
        compile_all = [python.executable, "-ISm", "compileall", "-qq", checkout.tree]
        subprocess.run(compile_all, capture_output=True)

        command = ["bwrap", "--unshare-all", "--die-with-parent", "--new-session"]
        command += ["--cap-drop", "ALL", "--proc", "/proc", "--dev", "/dev", "--tmpfs", "/tmp"]
        for path in [*SYSTEM.split(), python.prefix, installed]:
            command += ["--ro-bind-try", path, path]
        command += ["--bind", folder, folder, "--chdir", checkout.tree, venv / "bin/python"]
        command += ["-m", "pytest", "-p", "outcomes", "-q", "--tb=no", "--maxfail=0"]
        command += ["--continue-on-collection-errors", *setup.options, *files]
        variables = {"PATH": f"{venv}/bin:{os.defpath}", "HOME": "/tmp", "LANG": "C.UTF-8"}
        variables["OUTCOMES"] = str(outcomes := folder / "outcomes.json")
        started = time.perf_counter()
        done = subprocess.run(command, env=variables, stdin=subprocess.DEVNULL, capture_output=True)
        took = time.perf_counter() - started
        if not outcomes.exists():
            raise SystemExit((done.stdout + done.stderr).decode(errors="replace")[-2000:])
        return set(json.loads(outcomes.read_text())), took


def plain(space, files):
    started = time.perf_counter()
    result = space.run(Run(LIMITS, tests=Tests(files, options=space.setup.options)))
    if result.stopped:
        print(f"  {result.stopped}")
    passed = {name for name, test in result.tests.items() if test.outcome == "passed"}
    return passed, time.perf_counter() - started


def compare(name, space, most_files, repeats):
    files = space.test_files
    files = sorted(random.Random(0).sample(files, min(most_files or len(files), len(files))))
    space.runner.self_test()
    rounds = [(*bare(space, files), *plain(space, files)) for _ in range(repeats)]
    theirs, their_seconds, ours, our_seconds = zip(*rounds)
    expected = set.intersection(*theirs)
    lost = expected - set.intersection(*ours)
    baseline, took = statistics.median(their_seconds), statistics.median(our_seconds)
    print(
        f"{name} (Python {space.python}, {len(files)} files): {len(expected) - len(lost)} of "
        f"{len(expected)} pass ({1 - len(lost) / max(1, len(expected)):.1%}), in {took:.1f} s "
        f"against {baseline:.1f} s ({took / baseline:.2f}x)",
        *(f"\n  lost {test}" for test in sorted(lost)[:20]),
        flush=True,
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("sources", nargs="+", type=Path, help="git folders or mined packs")
    parser.add_argument("--files", type=int, help="a sample of this many test files; default: all")
    parser.add_argument("--repeats", type=int, default=1)
    arguments = parser.parse_args()
    for source in arguments.sources:
        for name, space in workspaces(source.resolve()):
            compare(name, space, arguments.files, arguments.repeats)


if __name__ == "__main__":
    main()
