"""The complete text that a language model is given for a pull request."""

from code_review_env.environments.episodes.prompts import fenced
from code_review_env.environments.episodes.text_prompt import without_tools
from code_review_env.environments.pr.tools import TOOLS
from code_review_env.environments.repository_tools.prompt import how_code_runs, tool_lines
from code_review_env.graders.budget import REVIEW_SECONDS
from code_review_env.graders.findings import MOST_FINDINGS, NEAR_LINES
from code_review_env.graders.proof import RUNS
from code_review_env.models import PullRequestObservation
from code_review_env.tasks.pull_requests import MOST_DEFECTS, PullRequestTask

MOST_STEPS = 30

_RULES = f"""It has 0 to {MOST_DEFECTS} defects: faults in behaviour that the change brings in, or \
leaves by being incomplete. Style is not one. The visible tests pass either way.
- If it is sound, approve. If not, request changes, with one finding for each defect (at most \
{MOST_FINDINGS}).
- A finding earns half its credit if its line in head is within {NEAR_LINES} lines of the \
defect. It earns all if it is in that function and its reproducer fails because of the defect, and \
passes once the defect is mended.
- Every other finding lowers the reward, and the wrong verdict earns nothing."""
_REPRODUCERS = f""" A reproducer must import the code and call it. Each is run {2 * RUNS} times, \
and all those runs share {REVIEW_SECONDS:g} s."""
_ALONE, _WITH_SUBPROCESSES = (how_code_runs(more) + _REPRODUCERS for more in (False, True))
_FORMAT = """one JSON object:
{"verdict": "approve" | "request_changes", "findings": [{"path": "...", "line": 1, \
"comment": "...", "reproducer": "Python code"}]}"""
_ENDING = f"\n\nUnless you call tools, answer with submit's arguments as {_FORMAT}"


def pull_request_prompt(task: PullRequestTask) -> str:
    tools = tool_lines(TOOLS)
    return (
        f"{_request(task)}\n\n"
        f"You have {MOST_STEPS} calls of these tools, and the last must be submit:\n{tools}\n"
        f"{_WITH_SUBPROCESSES if 'bubblewrap' in task.needs else _ALONE}{_ENDING}"
    )


@without_tools.register
def diff_only_prompt(seen: PullRequestObservation) -> str:
    running = _WITH_SUBPROCESSES if seen.prompt.endswith(_WITH_SUBPROCESSES + _ENDING) else _ALONE
    return f"{_request(seen)}\n\n{running}\n\nAnswer with {_FORMAT}"


def _request(pull: PullRequestTask | PullRequestObservation) -> str:
    about = f"{pull.title}\n\n{pull.description}".strip()
    return (
        f"Review this pull request to {pull.repo}.\n\n{fenced(about, 'text')}\n\n"
        f"{fenced(pull.diff, 'diff')}\n\n{_RULES}"
    )
