"""The faulty code, made wrong in another way: its functions give other values than head's do.

What they raise and what they change stay as on head. So a reproducer that checks an exception, a
side effect or the right value still fails, and one that only rules out head's answer passes.
"""

import ast
from collections.abc import Iterator

from code_review_env.parsing import parse_quietly

# How far numbers and dates move. One way alone can mend a value that was only too small or large.
SHIFTS = (1009, -1009)

_Function = ast.FunctionDef | ast.AsyncFunctionDef

# It is put inside each function, since a change to the module itself would need a fresh import.
# There any builtin may be shadowed, and the Python may be as old as 3.8. A bool and None are left
# alone, since "anything else" is often all that is right.
_DISTORT = """
def __distort__(value, depth=3):
    import builtins as b, copy, datetime, enum, numbers
    kind, inner = b.type(value), lambda part: __distort__(part, depth - 1)
    if not depth or b.isinstance(value, (b.bool, enum.Enum)):
        return value
    if b.isinstance(value, numbers.Number):
        return value + SHIFT
    if kind in (b.str, b.bytes):
        return value + ("~" if kind is b.str else b"~")
    if b.isinstance(value, (datetime.date, datetime.timedelta)):
        return value + datetime.timedelta(SHIFT)
    if kind in (b.list, b.tuple, b.set, b.frozenset):
        return kind(b.map(inner, value or [None]))
    if kind is b.dict:
        return {key: inner(part) for key, part in value.items()} or {"~": None}
    if b.isinstance(value, b.tuple) and b.hasattr(kind, "_make"):
        return kind._make(b.map(inner, value))
    if b.hasattr(kind, "__dataclass_fields__"):
        value = copy.copy(value)
        for name in kind.__dataclass_fields__:
            b.object.__setattr__(value, name, inner(b.getattr(value, name, None)))
    return value
"""


def distorted(faulty: str, mended: str, shift: int) -> ast.Module | None:
    """None if no function that the mend changes returns or yields a value."""
    module, right = (parse_quietly(text.removeprefix("\ufeff")) for text in (faulty, mended))
    sound = {ast.dump(function) for function in _functions(right)}
    changed = [function for function in _functions(module) if ast.dump(function) not in sound]
    return module if sum(_distort(function, shift) for function in changed) else None


def _functions(node: ast.AST) -> Iterator[_Function]:
    """The outermost ones, methods included."""
    for child in ast.iter_child_nodes(node):
        if isinstance(child, _Function):
            yield child
        elif not isinstance(child, ast.expr):
            yield from _functions(child)


def _distort(function: _Function, shift: int) -> bool:
    """Whether it has any value to distort."""
    exits = [node for statement in function.body for node in _exits(statement)]
    for node in exits:
        assert node.value is not None
        node.value = ast.Call(ast.Name("__distort__", ast.Load()), [node.value], [])
    if exits:
        (helper,) = parse_quietly(_DISTORT.replace("SHIFT", str(shift))).body
        for part in ast.walk(helper):
            ast.copy_location(part, function.body[0])
        function.body.insert(ast.get_docstring(function) is not None, helper)
        ast.fix_missing_locations(function)
    return bool(exits)


def _exits(node: ast.AST) -> Iterator[ast.Return | ast.Yield]:
    if isinstance(node, ast.Return | ast.Yield) and node.value:
        yield node
    if not isinstance(node, _Function | ast.Lambda):
        for child in ast.iter_child_nodes(node):
            yield from _exits(child)
