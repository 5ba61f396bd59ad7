"""One bounded look at a repository's suite, which then serves all of its commits."""

import ast
import re
import statistics
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import lru_cache, partial

from pydantic import BaseModel

from code_review_env.graders.syntax import parse_or_none
from code_review_env.mining.causes import why_no_test_passes
from code_review_env.mining.changes import functions
from code_review_env.mining.choosing import Runtime
from code_review_env.mining.history import Commit, Unusable
from code_review_env.mining.project import Project, Way, too_large
from code_review_env.mining.reach import SLOW_SECONDS, Piece, Surveyed, as_bits
from code_review_env.mining.selection import with_only, written_tests
from code_review_env.mining.suites import (
    TOO_SLOW,
    files_of,
    never_began,
    passing,
    run_suite,
    was_refused,
)
from code_review_env.parsing import first_line
from code_review_env.repositories.edits import split_lines
from code_review_env.repositories.snapshots import Tree
from code_review_env.repositories.workspace import Workspace, bytecode
from code_review_env.sandbox.runners import Interpreter, Result

_SAMPLE_FILES = (5, 8, 12)  # at each commit that is tried
# All of these count test functions.
_PIECE_TESTS = 250
_SAMPLE_TESTS = 6  # for each file
_TESTS_FOR_EACH_COMMIT = 40
_SECONDS_FOR_EACH_COMMIT = 1.5  # a suite with more tests is still run if it seems this quick
_CASES_SECONDS = 2 * SLOW_SECONDS
_TEST = re.compile(rb"(?m)^[ \t]*(?:async )?def test")


class Pilot(BaseModel, frozen=True):
    """The first tests that passed, and the files that are then worth running."""

    place: int  # of its commit, among those that are mined
    way: Way
    piece: Piece
    rest: tuple[tuple[str, ...], ...] = ()
    runtime: Runtime | None = None
    is_whole: bool = True  # with the rest, it has the whole suite


def pilot(project: Project, commits: Sequence[Commit], changed: Sequence[str]) -> Pilot:
    """At the newest commit, or failing that the middle or the oldest. Raises Unusable."""
    tried = dict.fromkeys((len(commits) - 1, len(commits) // 2, 0))
    errors = []
    for place, sample_files in zip(tried, _SAMPLE_FILES):
        try:
            return _pilot(project, commits, place, changed, sample_files)
        except Unusable as error:
            errors.append(error)
    raise errors[0]


def survey_piece(
    project: Project, commit: Commit, files: Sequence[str], changed: Sequence[str]
) -> Piece:
    """`changed` are the source files whose functions matter."""
    return _run(project.as_surveyed(commit), commit, files, changed)[0]


def _pilot(
    project: Project,
    commits: Sequence[Commit],
    place: int,
    changed: Sequence[str],
    sample_files: int,
) -> Pilot:
    tree = project.history.tree((commit := commits[place]).sha)
    if excess := too_large(tree):
        raise Unusable(f"It is too large: {excess}. Mine a smaller repository.")
    is_source = project.layout(tree).is_source
    if not any(map(is_source, tree)):
        raise Unusable("It has no Python source. Only Python repositories can be mined.")
    if not (counts := {p: len(_TEST.findall(tree[p])) or 1 for p in project.test_files(tree)}):
        raise Unusable(
            "It has no tests, and a defect is proved by a test. Name their files in the setting "
            "`tests`, add some that pytest can run, or use `generate`, which needs none."
        )
    if (total := sum(counts.values())) <= _PIECE_TESTS:
        ran, piece = _first_that_passes(project, commit, list(counts), changed)
        return Pilot(place=place, way=ran.way, runtime=ran.runtime, piece=piece)
    files, dropped = _sample(tree, counts, sample_files)
    ran, piece = _first_that_passes(project, commit, files, (), dropped)
    found = partial(Pilot, place=place, way=ran.way, runtime=ran.runtime)
    seconds = total * sum(test.seconds for test in piece.tests) / len(piece.tests)
    served = sum(any(map(is_source, project.history.changed_paths(c))) for c in commits)
    if total <= _TESTS_FOR_EACH_COMMIT * served or seconds <= _SECONDS_FOR_EACH_COMMIT * served:
        return found(piece=Piece(), rest=tuple(_pieces(counts)))
    return found(piece=piece, is_whole=False)


def _sample(tree: Tree, counts: Mapping[str, int], size: int) -> tuple[list[str], set[str]]:
    """The smaller files from all over the suite, and those of their tests that are left out."""
    most = statistics.median(counts.values())
    files = _spread([path for path, count in counts.items() if count <= most], size)
    names = [test.as_collected for path in files for test, _ in written_tests(tree, path)]
    return files, set(names).difference(_spread(names, _SAMPLE_TESTS * size))


def _spread(names: list[str], most: int) -> list[str]:
    step = max(1, -(-len(names) // most))
    return names[step // 2 :: step]


def _pieces(counts: Mapping[str, int]) -> Iterator[tuple[str, ...]]:
    files: list[str] = []
    for path, count in counts.items():
        if files and sum(counts[file] for file in files) + count > _PIECE_TESTS:
            yield tuple(files)
            files = []
        files.append(path)
    yield tuple(files)


def _first_that_passes(
    project: Project,
    commit: Commit,
    files: Sequence[str],
    changed: Sequence[str],
    dropped: Collection[str] = (),
) -> tuple[Project, Piece]:
    failed = []
    for first in project.on_runtimes(commit):
        tried: Project | None = first
        while tried:
            piece, result, workspace = _run(tried, commit, files, changed, dropped)
            if passing(result):
                return tried, piece
            last = tried, workspace
            tried = next_way(tried, result)
        failed.append(last)
    raise Unusable(f"None of its tests pass. {why_no_test_passes(*failed[0])}")


def next_way(project: Project, result: Result) -> Project | None:
    """On the same runtime, after a run in which no test passed."""
    if not never_began(result):
        return project.plainly()
    # If leniency didn't help, the settings weren't at fault, and the plain runner gets them back.
    strictly = replace(project, way=project.way._replace(is_lenient=False))
    return project.leniently() or strictly.plainly()


def _run(
    project: Project,
    commit: Commit,
    files: Sequence[str],
    changed: Sequence[str],
    dropped: Collection[str] = (),
) -> tuple[Piece, Result, Workspace]:
    tree = project.tree(commit.sha)
    workspace = project.workspace(with_only(tree, project.test_files(tree), files), dropped, files)
    texts = tuple((path, tree.text(path)) for path in changed if path in tree)
    overlay, probed = _probed(texts, workspace.interpreter)
    result, fatal = run_suite(workspace, overlay, _CASES_SECONDS)
    stopped = {test.name for test in result.failures if test.error == TOO_SLOW}
    tests = [t for t in result.tests.values() if t.defined_in]
    slow = {test.name for test in tests if test.seconds > SLOW_SECONDS}
    tests = [test for test in tests if test.outcome != "failed" or test.name in stopped]
    entering: dict[int, list[int]] = defaultdict(list)
    for place, test in enumerate(tests):
        # Who knows where a test would have gone, had it not been stopped?
        for probe in range(len(probed)) if test.name in stopped else test.probes:
            entering[probe].append(place)
    entering |= {probe: list(range(len(tests))) for probe in result.probes_outside_tests}
    refused = [test.name for test in result.failures if was_refused(test)]
    known = set(files_of(test.name for test in tests)).difference(files_of(refused))
    piece = Piece(
        files={path: tree.ids[path] for path in sorted(known) if path in tree},
        refused=len(refused),
        tests=tuple(Surveyed(t.name, t.defined_in, round(t.seconds, 4)) for t in tests),
        slow=tuple(sorted(slow | {name for name in fatal if name not in tree})),
        entered={function: as_bits(entering[probe]) for probe, function in enumerate(probed)},
    )
    return piece, result, workspace


@lru_cache(maxsize=1)
def _probed(
    texts: Iterable[tuple[str, str]], python: Interpreter
) -> tuple[dict[str, bytes], list[str]]:
    """Those modules with a probe at the start of each function, and the function of each probe."""
    overlay: dict[str, bytes] = {}
    probes: dict[str, int] = {}  # a property's getter and setter have one name
    for path, text in texts:
        lines, known = split_lines(text := text.removeprefix("\ufeff")), dict(probes)
        for name, node in reversed([*functions(parse_or_none(text) or ast.Pass())]):
            body = node.body[ast.get_docstring(node, clean=False) is not None :]
            number = known.setdefault(f"{path}::{name}", len(known))
            if body:
                _put_before(lines, body[0], f"__probes__.add({number})")
        if code := bytecode(path, "".join(lines).encode(), python):
            overlay[path], probes = code, known
    return overlay, list(probes)


def _put_before(lines: list[str], statement: ast.stmt, code: str) -> None:
    """As text, which for a whole module is far quicker than compiling a changed syntax tree."""
    at = first_line(statement) - 1
    line = lines[at].encode()
    before, after = (
        p.decode() for p in (line[: statement.col_offset], line[statement.col_offset :])
    )
    lines[at] = f"{before}{code}{'; ' if before.strip() else chr(10) + before}{after}"
