"""Tasks and helpers that several test files share. Importing this doesn't import OpenEnv."""

import json
import shlex
import sys
import time
from pathlib import Path

import pytest

from code_review_env.graders.repair import real_fix
from code_review_env.repositories.edits import tree_diff
from code_review_env.tasks import FixTask, open_pack

ROOT = Path(__file__).parent.parent

CLAMP = {
    "id": "clamp",
    "env": "fix",
    "difficulty": "easy",
    "description": "clamp(x, low, high) keeps x within the bounds, which must be in order.",
    "broken_code": "def clamp(x, low, high):\n    return max(x, low)\n",
    "solution": (
        "def clamp(x, low, high):\n    if low > high:\n        raise ValueError('bounds')\n"
        "    return min(max(x, low), high)\n"
    ),
    "cases": [
        {"run": "clamp(5, 0, 3)", "expect": "3"},
        {"run": "clamp(-1, 0, 3)", "expect": "0"},
        {"run": "clamp(98765, 0, 43210)", "expect": "43210", "hidden": True},
        {"run": "clamp(1, 31337, 0)", "raises": "ValueError", "hidden": True},
    ],
    "time_limit": 0.5,
}


def fix_task(*cases, **fields):
    return FixTask.model_validate({**CLAMP, "cases": cases or CLAMP["cases"], **fields})


def classic(task_id):
    return open_pack("classic")[task_id].task()


def stage(name):
    return next(s for s in classic("curriculum_review").stages if s.stage == name)


def call(tool, **arguments):
    return {"tool": tool, "arguments": arguments}


def right_review(task):
    findings = [{"path": d.path, "line": d.lines[0], "reproducer": d.witness} for d in task.defects]
    return call("submit", verdict="request_changes" if findings else "approve", findings=findings)


def default_pack(name):
    return "projects" if name in ("pr", "repair") else "classic"


def right_action(observation, pack=None):
    """The oracle. It reads the pack, as no agent can."""
    task = open_pack(pack or default_pack(observation.env))[observation.metadata["task_id"]].task()
    if task.env == "pr":
        return right_review(task)
    if task.env == "repair":
        base = task.stored_tree("base")
        return call("submit_patch", patch=tree_diff(base, base.with_files(real_fix(task))))
    if task.env == "fix":
        return {"fixed_code": task.solution}
    if task.env == "refactor":
        return {"code": next(s.solution for s in task.stages if s.stage == observation.stage)}
    if task.label == "bug":
        return {"action_type": "flag_bug", "severity": task.severity, "comment": task.explanation}
    return {"action_type": "approve" if task.label == "safe" else "ignore"}


def write_jsonl(path, rows):
    path.write_text("".join(json.dumps(row) + "\n" for row in rows))
    return path


def public_data(name):
    path = ROOT.parent / "shared" / "data" / name
    if not path.exists():
        pytest.skip(f"needs the public data set {name} in ../shared/data")
    return path


def wait_until(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "waited in vain"
        time.sleep(0.02)
    return result


def one_task_pack(folder, has_defect=True):
    """One pull request of `projects` as a pack of its own, and its task."""
    tasks = (entry.task() for entry in open_pack("projects").select("pr", "easy"))
    task = next(task for task in tasks if len(task.defects) == has_defect)
    (folder / "snapshots").mkdir(parents=True)
    (folder / "snapshots" / task.archive.path.name).symlink_to(task.archive.path)
    (folder / "tasks.jsonl").write_bytes(open_pack("projects")[task.id].json)
    return folder, task


def calling_agent(*calls):
    """A command for `eval`. Each call is a tool's name and its arguments."""
    return shlex.join([sys.executable, str(ROOT / "tests/calling_agent.py"), json.dumps(calls)])
