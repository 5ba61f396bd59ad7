"""The complete text that a language model is given for a repair."""

from code_review_env.environments.episodes.prompts import fenced
from code_review_env.environments.episodes.text_prompt import without_tools
from code_review_env.environments.repair.tools import TOOLS
from code_review_env.environments.repository_tools.prompt import how_code_runs, tool_lines
from code_review_env.models import RepairObservation
from code_review_env.tasks.repairs import RepairTask

MOST_STEPS = 50

_RULES = """Fix its cause. Tests that you can't see judge the result: those of the bug must pass, \
and those that pass now must still do so. Edits to tests, conftest.py, and pytest's settings and \
plugins are left out of that."""
_IN_WRITING = """Answer with one call, as a JSON object: {"tool": "...", "arguments": {...}}
Or end the episode with a unified diff of head, in a ```diff code block."""


def repair_prompt(task: RepairTask) -> str:
    return (
        f"Repair this problem in {task.repo}.\n\n{fenced(task.problem, 'text')}\n\n{_RULES}\n\n"
        f"You have {MOST_STEPS} calls of these tools, and the last must be submit. "
        f"head has your edits, and base doesn't.\n{tool_lines(TOOLS)}\n"
        f"{how_code_runs('bubblewrap' in task.needs)}"
    )


@without_tools.register
def in_writing(seen: RepairObservation) -> str:
    """Such a model sees no earlier turn, so each prompt says where things stand."""
    so_far = (
        ("Your edits so far", seen.diff, "diff"),
        ("Your last call gave", seen.result, "text"),
    )
    told = (f"{what}:\n{fenced(text, kind)}" for what, text, kind in so_far if text)
    return "\n\n".join([seen.prompt, *told, f"{seen.steps_left} calls are left. {_IN_WRITING}"])
