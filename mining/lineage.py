"""Follows the lines that a fix mends back through history, by reading alone."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from code_review_env.mining.changes import Change
from code_review_env.mining.history import Commit, History
from code_review_env.mining.porting import Mend, Piece, Text
from code_review_env.repositories.renames import renames


class Step(NamedTuple):
    """A commit that changed one of the mended files."""

    commit: Commit
    paths: dict[str, str]  # what it calls each of them
    wrote: Sequence[Piece]  # those whose lines it wrote, or for new lines, their neighbours


def lineage(history: History, earlier: Sequence[Commit], fix: Change, mend: Mend) -> Iterator[Step]:
    """The newest first, until none of the lines is left. `earlier` ends with the fix's parent."""
    paths = {piece.path: fix.old_path(piece.path) for piece in mend.pieces}
    seen = _sightings(history, earlier[-1].sha, mend.pieces, paths)
    for commit in reversed(earlier):
        if not (seen and commit.parents):
            return
        changed = history.changed_paths(commit)
        if not (touched := [piece for piece in seen if paths[piece.path] in changed]):
            continue
        older = {own: _old_name(history, commit, path) for own, path in paths.items()}
        before = _sightings(history, commit.parents[0], touched, older)
        yield Step(commit, paths, [piece for piece in touched if before.get(piece) != seen[piece]])
        seen = {piece: how for piece, how in seen.items() if piece not in touched} | before
        paths = older


def _sightings(
    history: History, sha: str, pieces: Sequence[Piece], paths: dict[str, str]
) -> dict[Piece, tuple[bool, ...]]:
    """Those that fit there. Of one that only adds lines, also which of its neighbours are there."""
    texts = {own: Text(history.text(sha, paths[own]) or "") for own in {p.path for p in pieces}}
    footings = ((piece, piece.footing(texts[piece.path])) for piece in pieces)
    return {p: () if p.old else (at.above > 0, at.below > 0) for p, at in footings if at}


def _old_name(history: History, commit: Commit, path: str) -> str:
    parent = commit.parents[0]
    if path not in history.changed_paths(commit) or history.text(parent, path) is not None:
        return path
    return renames(history.tree(parent), history.tree(commit.sha)).get(path, path)
