"""Changes code by splicing its text, so that formatting and comments never mark the place."""

import ast
import hashlib
import random
from collections.abc import Callable, Iterable, Iterator
from functools import cached_property, lru_cache
from itertools import accumulate, pairwise
from typing import Any, NamedTuple

from code_review_env.graders.syntax import TooDeep, parse
from code_review_env.parsing import first_line, parse_quietly

Function = ast.FunctionDef | ast.AsyncFunctionDef
Definition = Function | ast.ClassDef

_ATOMS = (ast.Name, ast.Constant, ast.Attribute, ast.Subscript, ast.Call, ast.List, ast.Dict)
OPERATORS: dict[type, str] = {
    ast.Lt: "<",
    ast.LtE: "<=",
    ast.Gt: ">",
    ast.GtE: ">=",
    ast.Eq: "==",
    ast.NotEq: "!=",
    ast.Is: "is",
    ast.IsNot: "is not",
    ast.In: "in",
    ast.NotIn: "not in",
    ast.Add: "+",
    ast.Sub: "-",
    ast.Mult: "*",
    ast.Div: "/",
    ast.FloorDiv: "//",
    ast.Mod: "%",
    ast.And: "and",
    ast.Or: "or",
}
OPPOSITES = {"==": "!=", "is": "is not", "in": "not in"}
OPPOSITES |= {opposite: operator for operator, opposite in OPPOSITES.items()}
MIRRORS = {"<": ">", ">": "<", "<=": ">=", ">=": "<="}


class Edit(NamedTuple):
    start: int
    end: int
    text: str


Change = tuple[Edit, ...]
# Finds the changes of one kind that can be made at a node.
Finder = Callable[["Source", Any], Iterator[Edit | Change]]


class Source:
    def __init__(self, text: str) -> None:
        """Raises SyntaxError."""
        self.text = text
        self.tree = parse_or_raise(text)
        self.lines = text.split("\n")
        self._starts = [0, *accumulate(len(line) + 1 for line in self.lines)]

    @cached_property
    def parents(self) -> dict[ast.AST, ast.AST]:
        return {kid: node for node in ast.walk(self.tree) for kid in ast.iter_child_nodes(node)}

    @cached_property
    def accesses(self) -> dict[tuple[str, str], dict[str, None]]:
        """The text of every access to a field, by what `field_of` gives."""
        found: dict[tuple[str, str], dict[str, None]] = {}
        for node in self.parents:
            if field := self.field_of(node):
                found.setdefault(field, {})[self.of(node)] = None
        return found

    def field_of(self, node: ast.AST) -> tuple[str, str] | None:
        """Its owner and its form, if it is such as `owner.field` or `owner["field"]`."""
        match node:
            case ast.Attribute(ast.Name(owner), _) if not isinstance(self.parents[node], ast.Call):
                return owner, "attribute"
            case ast.Subscript(ast.Name(owner), ast.Constant(str())):
                return owner, "key"
        return None

    def start(self, node: Any) -> int:
        return self._offset(node.lineno, node.col_offset)

    def end(self, node: Any) -> int:
        return self._offset(node.end_lineno, node.end_col_offset)

    def of(self, node: ast.AST) -> str:
        return self.text[self.start(node) : self.end(node)]

    def operand(self, node: ast.AST) -> str:
        """Its text, in brackets unless it is safe beside any operator."""
        return self.of(node) if isinstance(node, _ATOMS) else f"({self.of(node)})"

    def negated(self, test: ast.expr) -> str:
        """Exact for every value, so `a < b` doesn't become `a >= b`."""
        match test:
            case ast.UnaryOp(ast.Not(), inner):
                return self.of(inner)
            case ast.Compare(left, [op], [right]) if OPERATORS[type(op)] in OPPOSITES:
                edit = self.between(left, right, op, OPPOSITES[OPERATORS[type(op)]])
                before, after = self.start(test), self.end(test)
                return self.text[before : edit.start] + edit.text + self.text[edit.end : after]
        return f"not {self.operand(test)}"

    def indent(self, node: Any) -> str:
        line: str = self.lines[node.lineno - 1]
        return line[: len(line) - len(line.lstrip())]

    def replace(self, node: ast.AST, text: str) -> Edit:
        return Edit(self.start(node), self.end(node), text)

    def replace_lines(self, node: Any, text: str = "") -> Edit:
        first = first_line(node)
        return Edit(self._starts[first - 1], self._starts[node.end_lineno], text)

    def insert_line(self, before: Any, text: str) -> Edit:
        start = self.replace_lines(before).start
        return Edit(start, start, f"{self.indent(before)}{text}\n" if text else "\n")

    def whole_lines(self, node: ast.AST) -> str:
        start, end, _ = self.replace_lines(node)
        return self.text[start:end]

    def swap(self, one: ast.AST, other: ast.AST) -> Change:
        return self.replace(one, self.of(other)), self.replace(other, self.of(one))

    def between(self, left: ast.AST, right: ast.AST, op: ast.AST, new: str) -> Edit:
        """Replaces the operator between two operands."""
        start, end = self.end(left), self.start(right)
        return Edit(start, end, self.text[start:end].replace(OPERATORS[type(op)], new, 1))

    def function_of(self, node: ast.AST) -> Function | None:
        while node in self.parents:
            node = self.parents[node]
            if isinstance(node, Function):
                return node
        return None

    def block_of(self, statement: ast.AST) -> list[ast.stmt]:
        fields = (value for _, value in ast.iter_fields(self.parents[statement]))
        return next(value for value in fields if isinstance(value, list) and statement in value)

    def lines_of(self, change: Change) -> frozenset[int]:
        """The numbers of the lines that it touches."""
        spans = ((edit.start, max(edit.start, edit.end - 1)) for edit in change)
        rows = ([self.text.count("\n", 0, offset) + 1 for offset in span] for span in spans)
        return frozenset(row for first, last in rows for row in range(first, last + 1))

    def find(self, finder: Finder, within: Iterable[ast.AST]) -> Iterator[Change]:
        for root in within:
            for node in walk_code(root):
                for found in finder(self, node):
                    yield (found,) if isinstance(found, Edit) else found

    def apply(self, *changes: Change) -> str | None:
        """None if they overlap, or the result doesn't parse."""
        edits = sorted(edit for change in changes for edit in change)
        if any(a.end > b.start or a.start == b.start for a, b in pairwise(edits)):
            return None
        text = self.spliced(edits)
        return text if _tree(text) else None

    def spliced(self, edits: Iterable[Edit]) -> str:
        text = self.text
        for start, end, new in sorted(edits, reverse=True):
            text = text[:start] + new + text[end:]
        return text

    def _offset(self, row: int, column: int) -> int:
        # `ast` counts columns in UTF-8 bytes.
        return self._starts[row - 1] + len(self.lines[row - 1].encode()[:column].decode())


def parse_or_raise(text: str) -> ast.Module:
    try:
        tree = parse(text)
    except TooDeep:
        tree = None
    if tree is None:
        raise SyntaxError("not Python that this interpreter can read")
    return tree


def _tree(text: str) -> ast.Module | None:
    """Quicker than `parse`, for text that is a small change away from some that it took."""
    try:
        return parse_quietly(text)
    except SyntaxError:
        return None


def walk_code(node: ast.AST) -> Iterator[ast.AST]:
    """Skips annotations, which do nothing, and f-strings, whose positions vary by Python."""
    yield node
    for name, value in ast.iter_fields(node):
        if name not in ("annotation", "returns") and not isinstance(node, ast.JoinedStr):
            for child in value if isinstance(value, list) else [value]:
                if isinstance(child, ast.AST):
                    yield from walk_code(child)


def is_guard(node: ast.AST) -> bool:
    exits = (ast.Return, ast.Raise, ast.Continue, ast.Break)
    return isinstance(node, ast.If) and not node.orelse and isinstance(node.body[-1], exits)


def repetitions(code: str) -> int:
    """How often a value is set against itself, as in `a >= a`, `a = a` or `min(a, a)`."""
    count = 0
    for node in ast.walk(parse_quietly(code)):
        match node:
            case (
                ast.Compare(left, _, [right])
                | ast.BinOp(left, _, right)
                | ast.Assign([left], right)
                | ast.AugAssign(left, _, right)
                | ast.IfExp(_, left, right)
                | ast.Subscript(left, right)
            ):
                operands = [left, right]
            case ast.Call(_, operands) | ast.BoolOp(_, operands):
                pass
            case _:
                continue
        texts = [ast.unparse(o) for o in operands if not isinstance(o, ast.Constant)]
        count += len(texts) - len(set(texts))
    return count


@lru_cache(maxsize=256)
def shape(code: str) -> str:
    """Names the syntax tree, whatever the layout, comments and variables' names."""
    tree = _tree(code)
    if tree is None:
        return digest(code)
    nodes = list(ast.walk(tree))
    bound = {n.id for n in nodes if isinstance(n, ast.Name) and isinstance(n.ctx, ast.Store)}
    bound |= {n.arg for n in nodes if isinstance(n, ast.arg)}
    numbers: dict[str, str] = {}
    for node in nodes:
        field = "arg" if isinstance(node, ast.arg) else "id"
        if (name := getattr(node, field, None)) in bound:
            setattr(node, field, numbers.setdefault(name, str(len(numbers))))
    return digest(ast.dump(tree))


def digest(*parts: object) -> str:
    return hashlib.sha256(ascii(parts).encode()).hexdigest()


def seeded(*parts: object) -> random.Random:
    """Seeds are hashed, so that neighbouring ones have nothing in common."""
    return random.Random(digest(*parts))
