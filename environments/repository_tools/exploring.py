"""What the tools that explore a repository answer."""

import posixpath
import re
from collections.abc import Callable, Sequence
from difflib import get_close_matches
from heapq import nlargest

from code_review_env.environments.episodes.tool_episode import Mistake
from code_review_env.environments.repository_tools.tools import (
    ListFiles,
    ReadFile,
    RunPython,
    RunTests,
    Search,
)
from code_review_env.errors import quoted
from code_review_env.repositories.edits import is_binary, split_lines
from code_review_env.repositories.snapshots import Tree
from code_review_env.repositories.workspace import Workspace
from code_review_env.sandbox.common.results import LEFT_OUT
from code_review_env.sandbox.runners import Limits, Result, Run, Tests

MOST_CHARS = 16_000

_LONGEST_LINE = 2000
_SEARCH_SECONDS, _SEARCHED_BYTES_A_SECOND = 2, 2 << 20
_MOST_RANKED = 200
_TEST_FILE = re.compile(r"(^|/)test_[^/]*\.py$|_test\.py$")
# In the sandbox and on the task's Python, since a pattern can take exponential time. Even a plain
# one, such as `\w+_id`, takes the square of a word's length, so lines without its longest literal
# part are passed over.
_SEARCH = """import itertools, re, warnings
warnings.simplefilter("ignore")
try:
    pattern = re.compile({pattern!r})
except Exception as error:
    raise SystemExit(f"That is no regular expression: {{error}}.")
parser = getattr(re, "_parser", None) or re.sre_parse
parts = () if pattern.flags & re.I else parser.parse(pattern.pattern)
runs = itertools.groupby(parts, lambda part: part[0] is parser.LITERAL)
literals = ("".join(chr(code) for _, code in run) for is_literal, run in runs if is_literal)
needed, room = max(literals, key=len, default=""), {room}
for path in {paths!r}:
    data = open(path, "rb").read()
    text = "" if b"\\0" in data[:8000] else data.decode(errors="replace")
    lines = text.split("\\n") if needed in text else []
    for number, line in enumerate(lines[: len(lines) - (lines[-1:] == [""])], 1):
        if needed in line and pattern.search(line := line[: len(line) - line.endswith("\\r")]):
            cut = " [Cut. Use read_file.]" * (len(line) > 300)
            print(found := f"{{path}}:{{number}}: {{line[:300]}}{{cut}}")
            if (room := room - len(found)) < 0:
                raise SystemExit
"""


Look = ListFiles | ReadFile | Search | RunPython | RunTests


def look(call: Look, tree: Callable[[], Tree], workspace: Callable[[], Workspace]) -> str:
    """Each of the two is made only for a tool that needs it."""
    match call:
        case ListFiles():
            return list_files(tree(), call)
        case ReadFile():
            return read_file(tree(), call)
        case Search():
            return search(workspace(), call)
        case RunPython():
            return run_python(workspace(), call)
        case RunTests():
            return run_tests(workspace(), call)


def tree_path(tree: Tree, path: str) -> str:
    """As the tree spells it, where a model wrote `./a.py`, `/a.py` or a diff's `b/a.py`."""
    path = posixpath.normpath(path.strip()).lstrip("/")
    if path not in tree and path[:2] in ("a/", "b/") and path[2:] in tree:
        return path[2:]
    return "" if path == "." else path


def list_files(tree: Tree, call: ListFiles) -> str:
    paths = _below(tree, call.path)
    shown = _fitting(paths)
    if len(shown) < len(paths):
        folders = sorted({posixpath.dirname(path) for path in paths[len(shown) :]})
        # Naming the folder that was asked for would only give the same list again.
        deeper = [folder for folder in folders if folder != tree_path(tree, call.path)]
        advice = f"give a path, such as {', '.join(deeper[:20])}, or " if deeper else ""
        shown.append(f"[Cut. For the rest {advice}use os.listdir in run_python.]")
    return "\n".join(shown)


def read_file(tree: Tree, call: ReadFile) -> str:
    if (path := tree_path(tree, call.path)) not in tree:
        _below(tree, call.path)
        raise Mistake(f"{quoted(call.path)} is a folder. Use list_files.")
    if is_binary(tree[path]):
        raise Mistake(f"{path} is not text. Use run_python to look at it.")
    if not (lines := split_lines(tree.text(path))):
        return f"{path} is empty."
    end = min(call.end or len(lines), len(lines))
    if call.start > end:
        raise Mistake(f"{path} has lines 1 to {len(lines)}, and start must not lie after end.")
    numbered = [f"{n}: {_short(lines[n - 1])}" for n in range(call.start, end + 1)]
    shown = _fitting(numbered)
    if len(shown) < len(numbered):
        shown.append(
            f"[Cut. For the rest of {len(lines)} lines give start={call.start + len(shown)}.]"
        )
    return "\n".join(shown)


def search(workspace: Workspace, call: Search) -> str:
    paths = _below(workspace.tree, call.path)
    script = _SEARCH.format(pattern=call.pattern, paths=paths, room=MOST_CHARS)
    seconds = _SEARCH_SECONDS + workspace.source_bytes // _SEARCHED_BYTES_A_SECOND
    result = workspace.run(Run(Limits(seconds, 5 * seconds), script))
    if result.failed:
        raise Mistake(
            f"{result.stopped} Simplify the pattern." if result.stopped else result.output
        )
    matches = [line[:-1] for line in split_lines(result.output)]
    shown = _fitting(matches)
    if len(shown) < len(matches):
        shown.append("[Cut. For the rest narrow the pattern, or give a path.]")
    return "\n".join(shown) or "No line matches."


def run_python(workspace: Workspace, call: RunPython) -> str:
    return told(workspace.run(workspace.code_run(call.code)))


def told(result: Result) -> str:
    return _outcome(result, result.passed, "print less")


def run_tests(workspace: Workspace, call: RunTests) -> str:
    path, _, test = call.select.partition("::")
    below = set(_below(workspace.tree, path))
    known = [*workspace.test_files, *filter(_TEST_FILE.search, sorted(workspace.edited))]
    if not (files := [file for file in dict.fromkeys(known) if file in below]):
        some = ", ".join(workspace.test_files[:10]) or "none"
        raise Mistake(f"No tests are in {quoted(path)}. Test files: {some}.")
    if test and files != [tree_path(workspace.tree, path)]:
        raise Mistake(f"A node id begins with its file, as in {files[0]}::test_name.")
    targets = [f"{files[0]}::{test.strip()}"] if test else files
    result = workspace.run_tests(Tests(targets, quiet=False))
    return _outcome(result, result.is_green, "select fewer tests")


def _below(tree: Tree, given: str) -> list[str]:
    path = tree_path(tree, given)
    if paths := sorted(p for p in tree if not path or f"{p}/".startswith(f"{path}/")):
        return paths
    same_name = [p for p in tree if posixpath.basename(p) == posixpath.basename(path)]
    near = same_name[:3] or _close_paths(path[:200], tree)
    advice = f"Did you mean {' or '.join(near)}?" if near else "Use list_files."
    raise Mistake(f"There is no file or folder {quoted(given)} in this version. {advice}")


def _close_paths(path: str, tree: Tree) -> list[str]:
    # difflib would take seconds over a large tree.
    pieces = {path[start : start + 3] for start in range(len(path))}
    likely = nlargest(_MOST_RANKED, tree, key=lambda other: sum(map(other.__contains__, pieces)))
    return get_close_matches(path, likely, n=3)


def _fitting(lines: Sequence[str]) -> list[str]:
    room = MOST_CHARS
    return [line for line in lines if (room := room - len(line) - 1) >= 0]


def _short(line: str) -> str:
    line = re.sub(r"\r?\n", "", line)
    return line if len(line) <= _LONGEST_LINE else f"{line[:_LONGEST_LINE]} [Cut. Use run_python.]"


def _outcome(result: Result, has_passed: bool, advice: str) -> str:
    output = result.output.rstrip()
    if (excess := len(output) - MOST_CHARS) > 0:
        count = "many" if LEFT_OUT in output else excess
        cut = f"\n[Cut: {count} characters. For those, {advice}.]\n"
        output = output[: MOST_CHARS // 2] + cut + output[-MOST_CHARS // 2 :]
    return f"{output}\n[{'It passed.' if has_passed else _why_not(result)}]".lstrip("\n")


def _why_not(result: Result) -> str:
    if result.failed:
        return result.stopped or "It failed."
    if result.reached_the_end and not result.tests:
        return "No test ran."
    return "It neither passed nor failed: a test was skipped, or expected to fail."
