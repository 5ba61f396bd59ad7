"""Looks among later commits for the mend of a disputed finding.

Any later change makes some code pass that failed before. So the reproducer must be about
behaviour, and the later commit must show itself to be a fix.
"""

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import islice
from typing import NamedTuple

from code_review_env.mining import evidence
from code_review_env.mining.changes import Change, Skip, logic_of, source_of, statements_in
from code_review_env.mining.evidence import Claim
from code_review_env.mining.examples import complaint_in
from code_review_env.mining.history import Commit
from code_review_env.mining.porting import Mend
from code_review_env.mining.project import Project
from code_review_env.mining.tracing import MOST_CHANGED_LINES, MOST_FIX_LINES
from code_review_env.mining.trials import overlay_of
from code_review_env.repositories.edits import edited
from code_review_env.sandbox.runners import Result
from code_review_env.vetting.families import Edits, Family

_MOST_COMMITS = 200
_NOT_ABOUT_BEHAVIOUR = re.compile(
    r"\.\s*_(?!_\w+__)\w|import .*\b_\w|\b(hasattr|getattr|dir|vars|inspect|importlib|eval|exec)\b"
    r"|__(dict|doc|name|qualname|code|all|module|file|version|annotations|defaults|import)__"
    r"|\b(except|[Rr]aises)\b.* as \w|exc_info|\bmatch *=|RaisesRegex|\.(args|message|msg)\b"
    r"|\b(str|repr)\((e|ex\w*|err\w*|\w*info\b)"
)
_TAKES_BACK = re.compile(r"(?i)\b(revert|restore|undo|back)\b")


class Later(NamedTuple):
    commit: Commit
    title: str
    edits: Edits


def mends_in_history(
    project: Project,
    family: Family,
    reproducer: str,
    on_base: Result,
    on_mended: Result,
    is_trusted: bool = False,
) -> Iterator[Later]:
    """Each makes the reproducer pass. For a finding that `is_trusted`, any change will do."""
    error = error_of(on_mended)
    was_the_same = not on_base.passed and _ending(on_base) == _ending(on_mended)
    if not is_trusted and (was_the_same or _NOT_ABOUT_BEHAVIOUR.search(reproducer)):
        return
    least_claim = _least_claim(evidence.is_crash(error), on_base.passed)
    for commit, change in islice(_later_changes(project, family), _MOST_COMMITS):
        claim = evidence.claim_of(change)
        # These two read no code, and so spare most commits a parse.
        if change.size > MOST_CHANGED_LINES or not (is_trusted or claim >= least_claim):
            continue
        if not 0 < (mend := Mend(change)).size <= MOST_FIX_LINES:
            continue
        if not is_trusted and _is_a_feature(change, mend, may_refuse=least_claim < Claim.STATED):
            continue
        if not (edits := _least_that_mends(family, mend, reproducer)):
            continue
        is_a_change_of_mind = (
            on_base.passed
            and not evidence.is_crash(error)
            and (_TAKES_BACK.search(change.title) or _takes_back(family, edits))
        )
        if is_trusted or not is_a_change_of_mind:
            yield Later(commit, change.title, edits)


def error_of(result: Result) -> str:
    """The class of the exception that a run ended with."""
    named = re.findall(
        r"(?m)^(?:E +)?(?:[\w.]+\.)?(\w+(?:Error|Exception)|StopIteration)\b", result.output
    )
    return "".join(named[-1:])


def _ending(result: Result) -> str:
    return complaint_in(result.output, "") or "\n".join(
        line for line in result.output.splitlines() if not line.startswith((" ", "Traceback"))
    )


def _later_changes(project: Project, family: Family) -> Iterator[tuple[Commit, Change]]:
    history, task = project.history, family.first
    shas = [commit.sha for commit in history.main_line]
    later = history.main_line[shas.index(task.commit) + 1 :] if task.commit in shas else []
    history.read_changes(later)
    is_source = family.layout.is_source
    # A mend may lie in a file that the change only calls for, and those in the diff are likelier.
    own = set(family.base.differences(family.mended))
    touching = [
        c
        for c in later
        if any(is_source(p) and p in family.mended for p in history.changed_paths(c))
    ]
    for commit in sorted(
        touching, key=lambda commit: own.isdisjoint(history.changed_paths(commit))
    ):
        with suppress(Skip):
            yield commit, Change(project, commit)


def _least_claim(crashes: bool, worked_before: bool) -> Claim:
    """The less the failure itself says that it is a bug, the more the later commit must."""
    if crashes and worked_before:
        return Claim.NONE
    return Claim.HINTED if crashes or worked_before else Claim.STATED


def _is_a_feature(change: Change, mend: Mend, may_refuse: bool) -> bool:
    if evidence.is_called_a_feature(change) or evidence.adds_to_the_api(change):
        return True
    return not may_refuse and evidence.adds_a_refusal(mend)


def _least_that_mends(family: Family, mend: Mend, reproducer: str) -> Edits:
    """Without the hunks that it can do without, behind which a change of wording could hide."""

    def working() -> Edits:
        edits = mend.onto(family.mended).edits
        workspace = family.workspace()
        if not (edits and (overlay := overlay_of(workspace, edits))):
            return ()
        run = workspace.code_run(reproducer, quiet=True)
        return edits if workspace.run(replace(run, overlay=overlay)).passed else ()

    least = working()
    for piece in list(mend.pieces) if least else ():
        needed, mend.pieces = mend.pieces, [other for other in mend.pieces if other is not piece]
        if fewer := working():
            least = fewer
        else:
            mend.pieces = needed
    return least


def _takes_back(family: Family, edits: Edits) -> bool:
    """Whether it only brings back statements of base, so that the change may have been meant."""

    def logic(text: str) -> set[str]:
        return set(map(logic_of, statements_in(source_of(text))))

    texts = edited(family.mended, edits).items()
    return all(
        logic(t) - logic(family.mended.text(p)) <= logic(family.base.text(p)) for p, t in texts
    )
