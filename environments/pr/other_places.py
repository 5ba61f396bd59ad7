"""A defect's further places, as the judgement reveals them."""

from code_review_env.models import OtherPlace
from code_review_env.tasks.pull_requests import Defect, PullRequestTask


def other_places(task: PullRequestTask, defect: Defect) -> list[OtherPlace]:
    all_edits = [edit for each in task.defects for edit in each.edits]
    mended = set[tuple[str, int]]()
    for edit in defect.edits:
        start = edit.start_after(all_edits)
        # Where lines were left out, those on either side of the gap stand for them.
        lines = range(start + 1, start + edit.size + 1) if edit.size else (start, start + 1)
        mended |= {(edit.path, line) for line in lines}
    return [
        OtherPlace(
            path=place.path,
            lines=list(place.lines),
            function=place.function,
            is_mended=any((place.path, line) in mended for line in place.lines),
        )
        for place in defect.also
    ]
