"""Gives arguments back the types that JSON lost, going by the calls in a problem's assertions."""

import ast
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from code_review_env.tasks.literals import parse_literal

_SEQUENCES = (list, tuple, set)


def restore_types(inputs: list[list[Any]], tests: ast.AST, name: str) -> list[list[Any]]:
    shown = list(_literal_arguments(tests, name))

    def restored(position: int, value: Any) -> Any:
        examples = [example for place, example in shown if place == position]
        if isinstance(value, str) and {type(e) for e in examples} & {int, float, complex}:
            return value if any(isinstance(e, str) for e in examples) else _number(value)
        return _shaped_like(value, examples)

    return [[restored(*numbered) for numbered in enumerate(arguments)] for arguments in inputs]


def _literal_arguments(tests: ast.AST, name: str) -> Iterator[tuple[int, Any]]:
    for node in ast.walk(tests):
        if isinstance(node, ast.Call) and getattr(node.func, "id", None) == name:
            for position, argument in enumerate(node.args):
                with suppress(ValueError):
                    yield position, parse_literal(ast.unparse(argument))


def _number(text: str) -> Any:
    for kind in (float, complex):
        with suppress(ValueError):
            return kind(text)
    return text


def _shaped_like(value: Any, examples: list[Any]) -> Any:
    if isinstance(value, dict):
        inner = [item for e in examples if isinstance(e, dict) for item in e.values()]
        return {key: _shaped_like(item, inner) for key, item in value.items()}
    sequences = [example for example in examples if isinstance(example, _SEQUENCES)]
    if not (isinstance(value, list) and sequences):
        return value
    inner = [item for sequence in sequences for item in sequence]
    if not any(isinstance(item, _SEQUENCES) for item in inner):
        # What nests deeper than any example is like its container, if that can nest.
        inner += [sequence for sequence in sequences if not isinstance(sequence, set)]
    items = [_shaped_like(item, inner) for item in value]
    kinds = {type(sequence) for sequence in sequences}
    with suppress(TypeError):  # items that a set can't hold
        return kinds.pop()(items) if len(kinds) == 1 else items
    return items
