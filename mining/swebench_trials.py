"""Tries one SWE-bench row: finds a runtime on which its real patch makes its tests pass."""

from collections.abc import Iterator
from typing import Any

from code_review_env.authoring.generator.source import seeded
from code_review_env.mining.changes import Skip
from code_review_env.mining.examples import complaint_in
from code_review_env.mining.exams import Rehearsal
from code_review_env.mining.facts import Ground, Repaired
from code_review_env.mining.history import Commit, Unusable
from code_review_env.mining.project import Project, too_large
from code_review_env.mining.repairs import difficulty_of
from code_review_env.mining.selection import written_tests
from code_review_env.mining.suites import files_of, never_began, passing
from code_review_env.mining.surveying import next_way
from code_review_env.mining.swebench_rows import Row, cases_named, plain
from code_review_env.repositories.diffs import parse_diff
from code_review_env.repositories.patches import DoesNotApply, changes_in
from code_review_env.repositories.snapshots import Tree
from code_review_env.sandbox.common.results import function_of
from code_review_env.sandbox.runners import Tests

_TEST_SECONDS = 10.0
_GOOD_SHARE = 0.9  # of a row's tests. With fewer passing, other runners and runtimes are tried.


def try_row(project: Project, base: Commit, row: Row) -> Any:
    """A `Repaired`, with the row's tests that can't pass here."""
    try:
        rehearsal = _best_rehearsal(project, base, row)
        fact, lost = _repaired(rehearsal, base, row)
    except (Skip, Unusable) as why:
        fact, lost = Repaired(skipped=str(why).rstrip(".")), []
    return {"fact": fact.model_dump(mode="json", exclude_defaults=True), "lost": lost}


def as_its_own_parent(base: Commit) -> Commit:
    """Both trees of an imported task are made of this one commit's."""
    return base._replace(parents=(base.sha,))


def _best_rehearsal(project: Project, base: Commit, row: Row) -> Rehearsal:
    if excess := too_large(project.history.tree(base.sha)):
        raise Skip(f"Its tree is too large: {excess}")
    tried: list[tuple[tuple[float, float], Rehearsal]] = []
    for rehearsal in _rehearsals(project, base, row):
        passed = [test.name for test in passing(rehearsal.after[0])]
        fixed, kept = (
            sum(map(bool, cases_named(names, passed).values())) / len(set(names)) if names else 1
            for names in (row.FAIL_TO_PASS, row.PASS_TO_PASS)
        )
        tried.append(((fixed, kept), rehearsal))
        if fixed == 1 and kept >= _GOOD_SHARE:
            break
    (fixed, _), best = max(tried, key=lambda pair: pair[0])
    if not fixed:
        raise Skip(
            f"None of its FAIL_TO_PASS tests passes here with the real patch. {_why(best, row)}"
        )
    return best


def _rehearsals(project: Project, base: Commit, row: Row) -> Iterator[Rehearsal]:
    for first in project.on_runtimes(base):
        tree = first.tree(base.sha)
        try:
            fix = changes_in(row.patch, tree)
            tests = (
                changes_in(row.test_patch, tree.with_files(fix)) if row.test_patch.strip() else {}
            )
        except DoesNotApply as error:
            raise Skip(f"Its own patches don't apply: {error}") from None
        mended = tree.with_files(fix | tests)
        changed = [path for path in tests if path in mended]
        if not (suspects := _functions(row.FAIL_TO_PASS, mended, changed, first)):
            raise Skip("No file has its FAIL_TO_PASS tests")
        only, fixed = (
            suspects | _functions(row.tests, mended, changed, first),
            [*fix.keys() - tests.keys()],
        )
        listed = Tests(files_of(only), only, (), _TEST_SECONDS)
        running: Project | None = first
        while running:
            yield (rehearsal := Rehearsal(running, tree, mended, fixed, listed, suspects))
            result = rehearsal.after[0]
            is_as_good = not never_began(result) and not _wants_more_rights(rehearsal)
            running = None if is_as_good else next_way(running, result)


def _wants_more_rights(rehearsal: Rehearsal) -> bool:
    """Whether the plain runner may do better. It mends no wrong value and no missing name."""
    errors = {test.error for test in rehearsal.after[0].failures}
    return bool(errors - {"AssertionError", "TookTooLong"}) or not passing(rehearsal.after[0])


def _functions(listed: list[str], tree: Tree, changed: list[str], project: Project) -> set[str]:
    """A name with no path is looked for in the files of the test patch, or else in all."""
    names = set(map(plain, listed))
    found = {function_of(name) for name in names if name.partition("::")[0] in tree}
    bare = [name for name in names if name.partition("::")[0] not in tree]
    for files in ([p for p in changed if p.endswith(".py")], project.test_files(tree)):
        if bare and not found:
            written = (test.as_collected for p in files for test, _ in written_tests(tree, p))
            found |= {name for named in cases_named(bare, written).values() for name in named}
    return found


def _repaired(rehearsal: Rehearsal, base: Commit, row: Row) -> tuple[Repaired, list[str]]:
    named = cases_named(row.tests, rehearsal.after[0].tests)
    try:
        wanted = {case for cases in named.values() for case in cases}
        exam, workspace = rehearsal.exam(wanted, seeded(row.instance_id, row.patch))
    except Skip as why:
        raise Skip(f"The real patch {why}") from None
    to_fix = {case for name in row.FAIL_TO_PASS for case in named[name]}
    if to_fix.isdisjoint(exam.fail_to_pass):
        raise Skip("Its FAIL_TO_PASS tests pass here without the real patch")
    counted = {*exam.fail_to_pass, *exam.pass_to_pass}
    project, commit = rehearsal.project, as_its_own_parent(base)
    lines = sum(line.mark != " " for file in parse_diff(row.patch) for line in file.lines)
    fact = Repaired(
        ground=Ground.of(project.history, commit, project.tree(base.sha), workspace),
        difficulty=difficulty_of(lines),
        problem=row.problem_statement,
        exam=exam,
    )
    return fact, [name for name, cases in named.items() if counted.isdisjoint(cases)]


def _why(rehearsal: Rehearsal, row: Row) -> str:
    result, workspace = rehearsal.after[0], rehearsal.with_the_fix
    cases = [c for found in cases_named(row.FAIL_TO_PASS, result.tests).values() for c in found]
    if cases and result.tests[cases[0]].outcome == "skipped":
        return "They are skipped"
    only = {function_of(case) for case in cases[:1]}
    files = files_of(only or result.tests)[:1] or rehearsal.files[:1]
    shown = workspace.run_tests(
        Tests(files, only or {"no test"}, each_cpu_seconds=_TEST_SECONDS, quiet=False)
    )
    said = complaint_in(shown.output, "") or shown.stopped or shown.output.strip()[-200:]
    return f"On Python {workspace.python}, pytest says: {' '.join(said.split())[:200]}"
