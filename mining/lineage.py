"""Follows the lines that a fix mends back through history, by reading alone."""

from collections.abc import Iterator, Mapping, Sequence
from functools import cache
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


class _Sighting(NamedTuple):
    neighbours: tuple[bool, ...]  # of a piece that only adds lines: whether each is there
    text: str  # around it. While a file has that, the piece needn't be looked for.


def lineage(history: History, earlier: Sequence[Commit], fix: Change, mend: Mend) -> Iterator[Step]:
    """The newest first, until none of the lines is left. `earlier` ends with the fix's parent."""
    paths = {piece.path: fix.old_path(piece.path) for piece in mend.pieces}
    seen = _sightings(history, earlier[-1].sha, dict.fromkeys(mend.pieces), paths)
    for commit in reversed(earlier):
        if not (seen and commit.parents):
            return
        changed = history.changed_paths(commit)
        if not (touched := {p: how for p, how in seen.items() if paths[p.path] in changed}):
            continue
        older = {own: _old_name(history, commit, path) for own, path in paths.items()}
        before = _sightings(history, commit.parents[0], touched, older)
        wrote = [
            p for p in touched if p not in before or before[p].neighbours != seen[p].neighbours
        ]
        yield Step(commit, paths, wrote)
        seen = {piece: how for piece, how in seen.items() if piece not in touched} | before
        paths = older


def _sightings(
    history: History, sha: str, pieces: Mapping[Piece, _Sighting | None], paths: dict[str, str]
) -> dict[Piece, _Sighting]:
    """Of those that fit there, given each one's last."""
    texts = {own: history.text(sha, paths[own]) or "" for own in {p.path for p in pieces}}
    found, text_of = {}, cache(Text)
    for piece, last in pieces.items():
        if last and last.text in texts[piece.path]:
            found[piece] = last
        elif at := piece.footing(text := text_of(texts[piece.path])):
            found[piece] = _Sighting(
                () if piece.old else (at.above > 0, at.below > 0), text.around(at)
            )
    return found


def _old_name(history: History, commit: Commit, path: str) -> str:
    parent = commit.parents[0]
    if path not in history.changed_paths(commit) or history.text(parent, path) is not None:
        return path
    return renames(history.tree(parent), history.tree(commit.sha)).get(path, path)
