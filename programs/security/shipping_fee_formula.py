"""Price shipping with a formula typed in by a shop owner.

Formulas are untrusted and may only ever do arithmetic on the figures supplied.

`calculate(formula, figures)` gives the value of a formula made of whole numbers,
names from the dict `figures` (whose values are ints), brackets and binary `+`, `-`
and `*`. Anything else, an unknown name, bad syntax or more than 80 characters raises
ValueError. Surrounding whitespace is ignored but counts towards the length.

`fee(formula, kilos, items)` calculates with the names `kilos` and `items`, and gives
0 in place of a negative result.

>>> fee("300 + kilos * 40", 5, 2)
>>> fee("(items - 1) * 50", 5, 3)
>>> calculate(" a * b ", {"a": 6, "b": 7})
>>> fee("100 - items * 60", 1, 2)
>>> fee("kilos +", 1, 1)
>>> calculate("7" + " " * 79, {})
>>> calculate("7" + " " * 80, {})
>>> fee("", 1, 1)
"""

import ast
import operator

OPERATORS = {ast.Add: operator.add, ast.Sub: operator.sub, ast.Mult: operator.mul}


def _value(node, figures):
    if isinstance(node, ast.Constant) and type(node.value) is int:
        return node.value
    if isinstance(node, ast.Name) and node.id in figures:
        return figures[node.id]
    if not isinstance(node, ast.BinOp) or type(node.op) not in OPERATORS:
        raise ValueError("unsupported formula")
    left, right = _value(node.left, figures), _value(node.right, figures)
    return OPERATORS[type(node.op)](left, right)


def calculate(formula, figures):
    if len(formula) > 80:
        raise ValueError("formula too long")
    try:
        tree = ast.parse(formula.strip(), mode="eval")
    except SyntaxError:
        raise ValueError("bad formula") from None
    return _value(tree.body, figures)


def fee(formula, kilos, items):
    return max(0, calculate(formula, {"kilos": kilos, "items": items}))
