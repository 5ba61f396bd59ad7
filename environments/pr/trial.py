"""What a visitor's runs of a reproducer on base and head say of its chance to prove a defect.

Nothing here looks at the mend, so it tells nothing of whether there is a defect.
"""

import re
from dataclasses import replace
from enum import StrEnum

from code_review_env.environments.repository_tools.showing import ending_of
from code_review_env.repositories.workspace import bytecode_in
from code_review_env.tasks.pull_requests import PullRequestTask
from code_review_env.tasks.workspaces import workspace_of

_COMPARED_CHARS = 2000
_LOOKS_AT_CODE = re.compile(
    r"\b(getsource\w*|get_source|findsource|linecache|run_path|__file__|__code__|dis\.\w+)\b"
    r"""|\.py["']"""
)
_ONLY_IMPORTS = "Every run of a proof sees the files of head, and only the imported code differs."


class Outlook(StrEnum):
    PASSES = "It passes on head, so it can't prove a defect yet."
    SKIPS = "No test of it fails on head, so it can't prove a defect yet."
    READS_FILES = (
        "It can't prove a defect: it fails because of what it reads from the files. "
        f"{_ONLY_IMPORTS} Call that code, and check what it does."
    )
    MAY_READ_CODE = (
        "It seems to read the source or the bytecode, and what it finds there can't prove a "
        f"defect. {_ONLY_IMPORTS} Check that it fails because of what that code does."
    )
    FAILS_ON_HEAD = "The change makes it fail. It is a proof if mending a defect makes it pass."
    FAILS_ON_BOTH = (
        "It passes on neither. Base may only lack the new code: check that on head it fails "
        "because of what the imported code does. Reading the source can't prove a defect."
    )


def outlook(task: PullRequestTask, code: str, on_base: str, on_head: str) -> Outlook:
    """From the two outputs of `run_python`. It may run the code once more."""
    if (ending := ending_of(on_head)) != "fails":
        return Outlook.PASSES if ending == "passes" else Outlook.SKIPS
    base_passes = ending_of(on_base) == "passes"
    if base_passes and _fails_alike_with_the_modules_of_base(task, code, on_head):
        return Outlook.READS_FILES
    if _LOOKS_AT_CODE.search(code):
        return Outlook.MAY_READ_CODE
    return Outlook.FAILS_ON_HEAD if base_passes else Outlook.FAILS_ON_BOTH


def _fails_alike_with_the_modules_of_base(task: PullRequestTask, code: str, on_head: str) -> bool:
    """Among the files of head, as a proof runs it with the mended ones."""
    base, head = task.tree("base"), workspace_of(task, "head")
    changed = (path for path in base.differences(head.tree) if path.endswith(".py"))
    overlay = {path: bytecode_in(base, path, head.interpreter) for path in changed if path in base}
    result = head.run(replace(head.code_run(code), overlay=overlay))
    ending = result.output.strip()[-_COMPARED_CHARS:]
    return result.failed and not result.stopped and ending in on_head
