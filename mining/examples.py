"""An example of a bug that is like one of its tests, and isn't that test.

A statement that showed the test itself would invite a patch for just that case.
"""

import ast
import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from copy import deepcopy
from itertools import islice, product
from typing import Any, NamedTuple

from code_review_env.authoring.generator.source import Function
from code_review_env.mining.witnesses import is_a_test
from code_review_env.parsing import parse_quietly
from code_review_env.repositories.workspace import Workspace
from code_review_env.sandbox.runners import Result

_MOST_VARIANTS = 12
_MOST_COMPLAINT_LINES = 8
_NAME = "test_example"
# By their length, which a test may count on.
_SPARE_WORDS = (
    "q k z|qu ko zu|zed fig yam|kiwi plum lime|mango lemon peach|papaya cherry quince"
    "|avocado apricot coconut|mandarin mulberry cucumber"
)
_WORDS = {len(words[0]): words for words in map(str.split, _SPARE_WORDS.split("|"))}
_WORD = re.compile(r"(?<![\w\\%])[A-Za-z]+(?![A-Za-z])")
_VALUE = re.compile(r"(?m)^value of (\d+) (\d+): (.*)")

Change = Callable[[ast.AST], None]


class Example(NamedTuple):
    code: str
    complaint: str  # pytest's, with the bug


def example_like(
    witness: str, with_the_fix: Workspace, with_the_bug: Workspace, source: str
) -> Example | None:
    """It has other inputs, and expects what the real fix gives. Words of `source` are kept."""
    beside, _, code = witness.partition("\n")
    module = parse_quietly(code)
    block, test = _test_in(module)
    at = block.index(test)

    def text(*functions: Function) -> str:
        block[at : at + 1] = functions
        whole = f"{beside}\n{ast.unparse(ast.fix_missing_locations(module))}\n"
        block[at : at + len(functions)] = [test]
        return whole

    if not (variants := list(islice(_variants(test, source), _MOST_VARIANTS))):
        return None
    learned = with_the_fix.run_once(text(*(_printing(v, n) for n, v in enumerate(variants))))
    fit = [
        v for n, v in enumerate(variants) if _had(learned, v, "passed") and _expects(v, n, learned)
    ]
    shown = with_the_bug.run_once(text(*fit)) if fit else None
    for variant in (v for v in fit if shown and _had(shown, v, "failed")):
        assert shown is not None
        complaint, variant.name = complaint_in(shown.output, variant.name), _NAME
        return Example(text(variant), complaint)
    return None


def as_it_is(witness: str, with_the_bug: Workspace) -> Example:
    beside, _, code = witness.partition("\n")
    module = parse_quietly(code)
    _undocumented(_test_in(module)[1]).name = _NAME
    text = f"{beside}\n{ast.unparse(module)}\n"
    return Example(text, complaint_in(with_the_bug.run_once(text).output, _NAME))


def complaint_in(output: str, name: str) -> str:
    section = re.search(rf"(?ms)^_+ [^\n]*\b{name}\b.*?\n(.*?)(^_+ \S+.* _+$|\Z)", output)
    lines = re.findall(
        r"(?m)^E {1,3}(?! *(?:\+ +(?:where|and)|Use -v))(.*\S.*)", section[1] if section else output
    )
    return "\n".join(line[:300] for line in lines[:_MOST_COMPLAINT_LINES])


def _had(result: Result, function: Function, outcome: str) -> bool:
    own = [t.outcome for t in result.tests.values() if t.name.endswith(f"::{function.name}")]
    return set(own) == {outcome}


def _test_in(module: ast.Module) -> tuple[list[Any], Function]:
    blocks = (node.body for node in ast.walk(module) if isinstance(node, ast.Module | ast.ClassDef))
    return next(
        (block, node)
        for block in blocks
        for node in block
        if isinstance(node, Function) and is_a_test(node)
    )


def _undocumented(function: Function) -> Function:
    """A test's docstring often tells the fix."""
    function.body = function.body[ast.get_docstring(function) is not None :] or [ast.Pass()]
    return function


def _variants(test: Function, source: str) -> Iterator[Function]:
    """Those that leave the fewest inputs as they were come first."""
    test = deepcopy(test)
    for function in [node for node in ast.walk(test) if isinstance(node, Function)]:
        _undocumented(function)
    inputs = list(_inputs(test))
    texts = [n.value for n in inputs if isinstance(n, ast.Constant) and isinstance(n.value, str)]
    names = {argument.arg for argument in test.args.args}
    words = {
        w: None
        for text in sorted(texts, key=len)  # a long one is often prose, which tests nothing
        for w in _WORD.findall(text)
        if len(w) in _WORDS and w not in names
    }
    known = set(re.findall(r"[a-z]{3,}", source.lower()))
    free = [word for word in words if word.lower() not in known]
    numbers = {
        n.value: None for n in inputs if isinstance(n, ast.Constant) and type(n.value) is int
    }
    changes: list[list[Change]] = [
        [_renaming(free), _counting_on],
        [_renaming(free)],
        *([_renaming([word])] for word in free[:4]),
        *([_moving(n, by)] for by in (1, 2) for n in sorted(numbers, key=lambda n: -abs(n))[:2]),
        [_counting_on],
        [_lists_as_tuples],
        *([_renaming([word])] for word in words if word not in free),
    ]
    seen = {ast.dump(test)}
    for number, together in enumerate(changes):
        variant = deepcopy(test)
        for node, change in product(list(ast.walk(variant)), together):
            change(node)
        if (dump := ast.dump(variant)) not in seen:
            seen.add(dump)
            variant.name = f"{_NAME}_{number}"
            yield variant


def _inputs(function: Function) -> Iterator[ast.AST]:
    expected = {part for _, right in _comparisons(function) for part in ast.walk(right)}
    return (node for node in ast.walk(function) if node not in expected)


def _renaming(words: Sequence[str]) -> Change:
    """No two become one. Those for which no spare word is left stay as they are."""
    spare = {length: iter(own) for length, own in _WORDS.items()}
    others = {word: next(spare[len(word)], word) for word in dict.fromkeys(map(str.lower, words))}

    def renamed(found: re.Match[str]) -> str:
        if (word := found[0]) not in words or (other := others[word.lower()]) == word.lower():
            return word
        return other.upper() if word.isupper() else other.title() if word[0].isupper() else other

    def change(node: ast.AST) -> None:
        if isinstance(node, ast.Constant) and isinstance(node.value, str):
            node.value = _WORD.sub(renamed, node.value)

    return change


def _moving(number: int, by: int) -> Change:
    def change(node: ast.AST) -> None:
        if isinstance(node, ast.Constant) and type(node.value) is int and node.value == number:
            node.value += by

    return change


def _counting_on(node: ast.AST) -> None:
    if isinstance(node, ast.Constant) and isinstance(node.value, str):
        node.value = re.sub(r"[1-6](?!\d)", lambda digit: str(int(digit[0]) + 1), node.value)


def _lists_as_tuples(node: ast.AST) -> None:
    if isinstance(node, ast.Call) and "assert" not in ast.unparse(node.func):
        node.args = [ast.Tuple(a.elts) if isinstance(a, ast.List) else a for a in node.args]


def _comparisons(function: Function) -> Iterator[tuple[ast.stmt, ast.expr]]:
    """The statements that compare something with a literal, and that literal."""
    for statement in function.body if not function.decorator_list else ():
        match statement:
            case ast.Assert(ast.Compare(_, [ast.Eq()], [right])) | ast.Expr(
                ast.Call(ast.Attribute(_, "assertEqual"), [_, right])
            ):
                with suppress(ValueError, TypeError):
                    ast.literal_eval(right)
                    yield statement, right


def _printing(variant: Function, number: int) -> Function:
    """It prints what it would compare, where the right value is yet to be learned."""
    for place, (statement, _) in enumerate(list(_comparisons(function := deepcopy(variant)))):
        (line,) = parse_quietly(f"print('\\nvalue of {number} {place}:', repr(0))").body
        parts: Any = line, statement
        got = parts[1].test.left if isinstance(statement, ast.Assert) else parts[1].value.args[0]
        parts[0].value.args[1].args = [got]
        function.body[function.body.index(statement)] = line
    return function


def _expects(variant: Function, number: int, learned: Result) -> bool:
    """Puts those values in. False if one isn't a literal."""
    values = {int(at): text for n, at, text in _VALUE.findall(learned.output) if int(n) == number}
    for place, (statement, _) in enumerate(list(_comparisons(variant))):
        try:
            ast.literal_eval(value := ast.parse(values[place], mode="eval").body)
        except (KeyError, SyntaxError, ValueError, TypeError):
            return False
        check: Any = statement
        is_assert = isinstance(statement, ast.Assert)
        (check.test.comparators if is_assert else check.value.args)[-1] = value
    return True
