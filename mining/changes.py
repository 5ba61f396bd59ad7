"""One commit's change, if it is fit to be a pull request."""

import ast
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from copy import copy
from functools import cached_property, lru_cache

from code_review_env.authoring.generator.source import Function, Source
from code_review_env.mining.history import Commit
from code_review_env.mining.project import Project, too_large
from code_review_env.parsing import first_line
from code_review_env.repositories.edits import Hunk, LineEdit, edited, hunks, split_lines, tree_diff
from code_review_env.repositories.renames import renames
from code_review_env.repositories.snapshots import Tree
from code_review_env.tasks.field_types import Difficulty

DIFF_CHARS = 60_000
DIFF_FILES = 30
SOURCE_LINES = 500

_NO_SOURCE = "changes no Python source"


class Skip(Exception):
    """The commit gives no task. The message completes "The commit ..."."""


class Change:
    """`mends` are later fixes, as edits of the tree that it `made`. Head has them. Raises Skip."""

    def __init__(self, project: Project, commit: Commit, mends: Sequence[LineEdit] = ()) -> None:
        if not commit.parents:
            raise Skip("is the first")
        changed = [path for path in project.history.changed_paths(commit) if path.endswith(".py")]
        if not changed:
            raise Skip(_NO_SOURCE)
        base, head = project.tree(commit.parents[0]), project.tree(commit.sha)
        self.layout = project.layout(head)
        if not any(map(self.layout.is_source, changed)):
            raise Skip(_NO_SOURCE)
        if _changed_files(base, head) > DIFF_FILES or too_large(head) or too_large(base):
            raise Skip("is too large")
        paths = [*base.differences(head), *(edit.path for edit in mends)]
        self.base, self.made = (with_plain_lines(tree, paths) for tree in (base, head))
        self.head = self.made.with_texts(edited(self.made, mends))
        self._renames = renames(self.base, self.head)
        sides = {
            path: (split_lines(self.before(path)), split_lines(self.head.text(path)))
            for path in self.base.differences(self.head)
            if self.layout.is_source(path) and path not in self._renames.values()
        }
        # Matching lines is slow, and the slower the less they match.
        if sum(len({*new} - {*old}) for old, new in sides.values()) > SOURCE_LINES:
            raise Skip("is too large")
        compared = {path: hunks(*both) for path, both in sides.items()}
        self.hunks: dict[str, list[Hunk]] = {
            path: found for path, found in compared.items() if found or path not in self._renames
        }
        self.size = sum(max(map(len, hunk)) for found in self.hunks.values() for hunk in found)
        if self.size > SOURCE_LINES or len(tree_diff(self.base, self.head)) > DIFF_CHARS:
            raise Skip("is too large")
        self.title, self.description = project.history.title_and_description(commit)

    def old_path(self, path: str) -> str:
        return self._renames.get(path, path)

    def before(self, path: str) -> str:
        """The text in base of a file of head, under whatever name it had."""
        return self.base.text(self.old_path(path))

    @cached_property
    def statements(self) -> tuple[Counter[str], Counter[str]]:
        """Those that it took out and put in, whatever their layout, and wherever they moved."""
        before, after = Counter[str](), Counter[str]()
        for path, found in self.hunks.items():
            before.update(_logic_within(self.before(path), (hunk.old for hunk in found)))
            after.update(_logic_within(self.head.text(path), (hunk.new for hunk in found)))
        return before - after, after - before

    @property
    def difficulty(self) -> Difficulty:
        size = max(side.total() for side in self.statements)
        if size > 45 or (len(self.hunks) >= 3 and size > 18):
            return "hard"
        return "easy" if size <= 9 and len(self.hunks) <= 2 else "medium"


@lru_cache(maxsize=32)
def source_of(text: str) -> Source | None:
    try:
        return Source(text)
    except SyntaxError:
        return None


def statements_in(source: Source | None) -> Iterator[ast.stmt]:
    """At any depth. Far quicker than `ast.walk`, which visits every expression too."""
    waiting: list[ast.AST] = [source.tree] if source else []
    while waiting:
        node = waiting.pop()
        for field in ("body", "orelse", "finalbody", "handlers", "cases"):
            waiting += getattr(node, field, ())
        if isinstance(node, ast.stmt):
            yield node


def _logic_within(text: str, rows: Iterable[range]) -> Iterator[str]:
    """Of the statements that have any of those rows."""
    lines = {
        row + 1 for span in rows for row in range(span.start - (not span), span.stop + (not span))
    }
    touched = (
        node for node in statements_in(source_of(text)) if not lines.isdisjoint(lines_of(node))
    )
    return filter(None, map(logic_of, touched))


def logic_of(statement: ast.AST) -> str:
    """Without the statements within it, or annotations. Empty for a docstring."""
    match statement:
        case ast.Expr(ast.Constant()):
            return ""
        case ast.AnnAssign(target, _, value):
            return logic_of(ast.Assign([target], value)) if value else ""
    return " ".join(_own_parts(statement))


def _own_parts(node: ast.AST) -> Iterator[str]:
    yield type(node).__name__
    for name, value in ast.iter_fields(node):
        if name not in ("annotation", "returns", "kind", "ctx", "type_comment"):
            for part in value if isinstance(value, list) else [value]:
                if not isinstance(part, ast.AST):
                    yield repr(part)
                elif not isinstance(part, ast.stmt):
                    yield from _own_parts(part)


def functions(node: ast.AST, prefix: str = "") -> Iterator[tuple[str, Function]]:
    """Those that lie in no other function, by their qualified names."""
    for child in ast.iter_child_nodes(node):
        if isinstance(child, Function):
            yield prefix + child.name, child
        elif isinstance(child, ast.ClassDef):
            yield from functions(child, f"{prefix}{child.name}.")
        elif not isinstance(child, ast.expr):
            yield from functions(child, prefix)


def lines_of(node: ast.stmt) -> range:
    """Counted from 1, with its decorators."""
    first = first_line(node)
    return range(first, (node.end_lineno or first) + 1)


def function_at(source: Source | None, *lines: int) -> Function | None:
    """The one around the first of these lines that is in any."""
    found = [node for _, node in functions(source.tree)] if source else []
    return next((node for line in lines for node in found if line in lines_of(node)), None)


def _changed_files(base: Tree, head: Tree) -> int:
    """One that is renamed counts once, and only if its text changed too."""
    renamed = renames(base, head)
    unchanged = sum(base.ids[was] == head.ids[path] for path, was in renamed.items())
    return len(base.differences(head)) - len(renamed) - unchanged


def with_plain_lines(tree: Tree, paths: Iterable[str]) -> Tree:
    """UTF-8 with Unix line ends, so that no edit of ours stands out by its bytes."""
    texts = {}
    for path in (path for path in paths if path.endswith(".py") and path in tree):
        try:
            text = tree[path].decode("utf-8-sig").replace("\r\n", "\n").replace("\r", "\n")
        except UnicodeDecodeError:
            raise Skip("changes Python that is not UTF-8") from None
        texts[path] = text if text.endswith("\n") or not text else f"{text}\n"
    return tree.with_texts(texts)


def imported_as(alias: ast.alias) -> str:
    return alias.asname or alias.name.partition(".")[0]


def import_of(node: ast.Import | ast.ImportFrom, names: list[ast.alias]) -> str:
    """That statement with these names alone."""
    shorter = copy(node)
    shorter.names = names
    return ast.unparse(shorter)
