"""Applies a unified diff to a tree, as forgivingly as `patch` does. It never takes long."""

from bisect import bisect_left
from itertools import accumulate, takewhile

from code_review_env.errors import quoted
from code_review_env.repositories.diffs import DiffHunk, FileDiff, parse_diff
from code_review_env.repositories.edits import split_lines
from code_review_env.repositories.snapshots import Tree

PATCH_CHARS = 1 << 20

_MOST_FILES, _MOST_HUNKS = 200, 1000
_MOST_FUZZ = 3  # lines of context, on each side, that may fail to match

Changes = dict[str, bytes | None]  # by path. None deletes the file.


class DoesNotApply(Exception):
    pass


def changes_in(patch: str, tree: Tree) -> Changes:
    """Raises DoesNotApply."""
    if len(patch) > PATCH_CHARS:
        raise DoesNotApply(f"it has over {PATCH_CHARS:,} characters")
    if not (files := parse_diff(patch.removeprefix("\ufeff"))):
        raise DoesNotApply("it is not a unified diff")
    if len(files) > _MOST_FILES or sum(len(file.hunks) for file in files) > _MOST_HUNKS:
        raise DoesNotApply(f"it has over {_MOST_FILES} files or {_MOST_HUNKS:,} hunks")
    changes: Changes = {}
    for file in files:
        own = _changes_of(file, tree)
        changes, tree = changes | own, tree.with_files(own)
    return changes


def newline_of(text: str) -> str:
    return "\r\n" if 2 * text.count("\r\n") > text.count("\n") else "\n"


def _changes_of(file: FileDiff, tree: Tree) -> Changes:
    path = _within(tree, file.path)
    source = file.renamed_from or path
    is_new = not file.renamed_from and all(line.mark == "+" for line in file.lines)
    if source not in tree and (file.is_deleted or not is_new):
        raise DoesNotApply(f"there is no file {quoted(source)}")
    if path not in tree and not tree.has_room_for(path):
        raise DoesNotApply(f"no file can be at {quoted(path)}")
    if file.is_deleted:
        return {path: None}
    if any(remark.startswith(("Binary files", "GIT binary")) for remark in file.remarks):
        return {}
    if source in tree and file.is_new:
        raise DoesNotApply(f"{quoted(path)} is there already")
    text = _patched(tree.get(source, b"").decode(errors="surrogateescape"), file)
    try:
        return {source: None, path: text.encode(errors="surrogateescape")}
    except UnicodeEncodeError:
        raise DoesNotApply("it holds half of a surrogate pair") from None


def _within(tree: Tree, path: str) -> str:
    """Without a date, or the folder that `diff -r` puts first."""
    path = path.partition("\t")[0].removeprefix("./")
    inner = path.partition("/")[2]
    return inner if path not in tree and inner in tree and "/" in inner else path


def _patched(text: str, file: FileDiff) -> str:
    mark, newline = "\ufeff" * text.startswith("\ufeff"), newline_of(text)
    lines = split_lines(text.removeprefix(mark))
    keys = [_key(line) for line in lines]
    whole, starts = "\n" + "".join(keys), [0, *accumulate(map(len, keys))]
    done: list[str] = []
    taken = 0
    for number, hunk in enumerate(file.hunks, 1):
        strays = (x for x in hunk.lines if not x.mark and x.text[:1] in ("+", "-"))
        if not hunk.is_whole or any(line.text.rstrip() != "--" for line in strays):
            raise DoesNotApply(f"hunk {number} of {quoted(file.path)} isn't as long as it says")
        for body in _with_ever_less_context(hunk):
            old = "".join(_key(text) for mark_, text in body if mark_ != "+")
            near = max(taken, hunk.lines[0].old - bool(old) if hunk.lines else 0)
            if (at := _nearest(whole, starts, old, taken, near)) is not None:
                break
        else:
            raise DoesNotApply(f"hunk {number} doesn't match {quoted(file.path)}")
        done += lines[taken:at]
        taken = at
        for mark_, added in body:
            if mark_ != "-":
                done.append(lines[taken] if mark_ == " " else added.replace("\n", newline))
            taken += mark_ != "+"
    done += lines[taken:]
    return (
        mark
        + "".join(x if x.endswith("\n") else x + newline for x in done[:-1])
        + "".join(done[-1:])
    )


def _key(line: str) -> str:
    return f"{line.removeprefix(chr(0xFEFF)).rstrip()}\n"


def _with_ever_less_context(hunk: DiffHunk) -> list[list[tuple[str, str]]]:
    body: list[tuple[str, str]] = []
    for line in hunk.lines:
        if line.mark:
            body.append((line.mark, line.text.removeprefix("\ufeff").removesuffix("\r") + "\n"))
        elif line.text.startswith("\\") and body:  # no newline at the end of the file
            body[-1] = body[-1][0], body[-1][1].removesuffix("\n")
    above, below = (len([*takewhile(lambda x: x[0] == " ", b)]) for b in (body, body[::-1]))
    trimmed = (body[min(n, above) : len(body) - min(n, below)] for n in range(1, _MOST_FUZZ + 1))
    return [body, *(part for part in trimmed if any(mark != "+" for mark, _ in part))]


def _nearest(whole: str, starts: list[int], old: str, first: int, near: int) -> int | None:
    """The line, from `first` on, at which that text begins. `starts` has each line's offset."""
    near = min(near, len(starts) - 1)
    if not old:
        return near
    wanted = f"\n{old}"
    offsets = (
        whole.find(wanted, starts[near]),
        whole.rfind(wanted, starts[first], starts[near] + len(wanted)),
    )
    lines = [bisect_left(starts, offset) for offset in offsets if offset >= 0]
    return min(lines, key=lambda line: abs(line - near), default=None)
