"""Whether a task's row fits its archive. Nothing is run, so a pack still opens quickly."""

from collections.abc import Iterable, Iterator
from itertools import pairwise

from code_review_env.errors import quoted
from code_review_env.repositories.snapshots import Archive, DamagedArchive, Tree
from code_review_env.tasks.in_repositories import RepositoryTask
from code_review_env.tasks.pull_requests import Place, PullRequestTask, with_defects
from code_review_env.tasks.repairs import RepairTask


def misfits(task: RepositoryTask, archive: Archive) -> Iterator[str]:
    """Of the files, it reads only those that have a defect."""
    try:
        task.setup_in(archive)
        archive.tree(task.base)
        mended = archive.tree(task.mended)
        if isinstance(task, RepairTask):
            task.read_exam()
        elif isinstance(task, PullRequestTask) and task.defects:
            yield from [*_misfit_edits(task, mended)] or _misfit_places(task, mended)
    except DamagedArchive as error:
        yield str(error)


def _misfit_edits(task: PullRequestTask, mended: Tree) -> Iterator[str]:
    edits = sorted(edit for defect in task.defects for edit in defect.edits)
    for path, start, end, _ in edits:
        count = _line_count(mended, path)
        if path not in mended:
            yield f"A defect edits {quoted(path)}, which is not in the mended tree."
        elif not 0 <= start <= end <= count:
            yield f"An edit runs from {start} to {end} in {quoted(path)}, which has {count} lines."
    for above, below in pairwise(edits):
        if above.path == below.path and above.end > below.start:
            yield f"Two edits overlap in {quoted(above.path)}."


def _misfit_places(task: PullRequestTask, mended: Tree) -> Iterator[str]:
    head = with_defects(mended, task.defects)
    for number, defect in enumerate(task.defects, 1):
        for place in defect.places:
            path = quoted(place.path)
            if place.path not in head:
                yield f"Defect {number} is in {path}, which is not in the head tree."
                continue
            count = _line_count(head, place.path)
            # Lines that were cut from a file's end leave their place just after it.
            if outside := [line for line in _lines_of(place) if not 1 <= line <= count + 1]:
                yield f"Defect {number} names line {outside[0]} of {path}, which has {count} lines."


def _line_count(tree: Tree, path: str) -> int:
    data = tree.get(path, b"")
    return data.count(b"\n") + (data[-1:] not in b"\n")


def _lines_of(place: Place) -> Iterable[int]:
    return *place.lines, *(place.function or ())
