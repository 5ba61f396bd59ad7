"""Python literals as text, with `inf`, `nan`, `frozenset(...)` and integers of any size."""

import ast
import re
from decimal import Decimal
from functools import lru_cache
from typing import Any

from code_review_env.parsing import parse_quietly

# Python won't convert integers of over 4,300 digits to or from decimal.
_LONG_INTEGER = re.compile(r"""(?<![\w'".])\d{4000,}(?![\w'".])""")
_MAX_DECIMAL_BITS = 13_000


class _Extras(ast.NodeTransformer):
    def visit_Name(self, node: ast.Name) -> ast.AST:
        return ast.Constant(float(node.id)) if node.id in ("inf", "nan") else node

    def visit_Call(self, node: ast.Call) -> ast.AST:
        self.generic_visit(node)
        builders: dict[str, Any] = {"float": float, "frozenset": frozenset}
        if isinstance(node.func, ast.Name) and node.func.id in builders:
            return ast.Constant(builders[node.func.id](*map(ast.literal_eval, node.args)))
        return node


@lru_cache(maxsize=1 << 15)
def parse_literal(text: str) -> Any:
    """Raises ValueError. The value is shared between callers, who must not change it."""
    try:
        source = _LONG_INTEGER.sub(lambda digits: hex(int(Decimal(digits[0]))), text.strip())
        (statement,) = parse_quietly(source).body
        if not isinstance(statement, ast.Expr):
            raise SyntaxError
        return ast.literal_eval(_Extras().visit(statement.value))
    except (SyntaxError, ValueError, TypeError, RecursionError, MemoryError):
        raise ValueError("not a Python literal (a string needs quotes of its own)") from None


def to_literal(value: Any) -> str:
    """Like `repr`, but the same in every process, and valid Python for any plain value."""
    match value:
        case dict():
            pairs = (f"{to_literal(key)}: {to_literal(item)}" for key, item in value.items())
            return "{" + ", ".join(pairs) + "}"
        case list():
            return "[" + ", ".join(map(to_literal, value)) + "]"
        case tuple():
            return "(" + ", ".join(map(to_literal, value)) + ("," if len(value) == 1 else "") + ")"
        case frozenset():
            return f"frozenset({to_literal(set(value))})"
        case set() if value:
            return "{" + ", ".join(sorted(map(to_literal, value))) + "}"
        case int() if value.bit_length() > _MAX_DECIMAL_BITS:
            return hex(value)
        case float() if value - value != 0:
            return f"float('{value}')"
    return repr(value)
