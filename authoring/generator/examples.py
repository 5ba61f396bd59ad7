"""Example calls for a program: from its doctests, its annotations, and variations of them."""

import ast
import doctest
import random
from collections.abc import Callable, Iterator, Sequence
from typing import Any

from code_review_env.authoring.generator.source import Definition, Edit, Source, seeded
from code_review_env.graders.syntax import imports, names_read

_CALLS_FROM_ANNOTATIONS = 12
_MAX_CALL_CHARS = 500
_SCALARS: dict[str, Sequence[object]] = {
    "int": (0, 1, 2, 3, 5, 10, 17, 100, -1),
    "float": (0.0, 0.5, 1.0, 2.25, 10.0, 99.5, -1.5),
    "bool": (True, False),
    "str": ("", "a", "abc", "Hello World", " padded ", "a,b,c", "42", "key=value", "x-y_z"),
    "bytes": (b"", b"a", b"abc", b"\x00\xff"),
    "None": (None,),
}
_LISTS = ("list", "sequence", "iterable", "collection")


def without_examples(docstring: str) -> str:
    return "".join(part for part in _parse_doctests(docstring) if isinstance(part, str)).strip()


def calls_from_doctests(docstring: str, skip: Callable[[ast.stmt], bool]) -> Iterator[str]:
    """Each expression, made to stand alone with the earlier lines that it depends on."""
    earlier: list[tuple[str, set[str], set[str]]] = []  # text, names bound, names read
    for example in _parse_doctests(docstring):
        if isinstance(example, str):
            continue
        try:
            source = Source(example.source)
        except SyntaxError:
            continue
        body = source.tree.body
        if not body or skip(body[0]):
            continue
        text, read = example.source.strip(), _free_names(body)
        if isinstance(body[-1], ast.Expr) and (value := _result_of(body[-1].value)):
            call = (
                text
                if value is body[-1].value
                else text[: source.start(body[-1])] + source.of(value)
            )
            yield "\n".join([*_dependencies(earlier, read), call])
        earlier.append((text, _bound(source.tree), read))


def _parse_doctests(docstring: str) -> list[str | doctest.Example]:
    try:
        return doctest.DocTestParser().parse(docstring)
    except ValueError:
        return [docstring]


def _result_of(node: ast.expr) -> ast.expr | None:
    """Comparing is the server's job: in the sandbox, an object could equal everything."""
    match node:
        case ast.Call(ast.Name("print"), [value], []):
            return _result_of(value)
        case ast.Compare(left, [ast.Eq()], [right]):
            return (
                left if any(isinstance(n, ast.Call | ast.Name) for n in ast.walk(left)) else right
            )
    return node


def _bound(tree: ast.AST) -> set[str]:
    nodes = list(ast.walk(tree))
    stored = {n.id for n in nodes if isinstance(n, ast.Name) and isinstance(n.ctx, ast.Store)}
    defined = {n.name for n in nodes if isinstance(n, Definition)}
    return stored | defined | {name for _, name in imports(tree)}


def _free_names(body: list[ast.stmt]) -> set[str]:
    free: set[str] = set()
    for statement in reversed(body):
        read = names_read(getattr(statement, "value", None) or statement) | names_read(statement)
        own = set() if isinstance(statement, ast.Assign) else _bound(statement)
        free = (free - _bound(statement)) | (read - own)
    return free


def _dependencies(earlier: list[tuple[str, set[str], set[str]]], needed: set[str]) -> list[str]:
    """The lines that bind a needed variable, or may have changed one since."""
    variables = {name for text, bound, _ in earlier if "import " not in text for name in bound}
    lines = []
    for text, bound, read in reversed(earlier):
        if bound & needed or read & needed & variables:
            lines.append(text)
            needed = (needed - bound) | read
    return lines[::-1]


def calls_from_annotations(node: Definition) -> Iterator[str]:
    if not isinstance(node, ast.FunctionDef):
        return
    positional = [*node.args.posonlyargs, *node.args.args]
    defaults = [None] * (len(positional) - len(node.args.defaults)) + [*node.args.defaults]
    parameters = [*zip(positional, defaults), *zip(node.args.kwonlyargs, node.args.kw_defaults)]
    yields = any(isinstance(n, ast.Yield | ast.YieldFrom) for n in ast.walk(node))
    rng = seeded(node.name)
    for _ in range(_CALLS_FROM_ANNOTATIONS if any(p.annotation for p, _ in parameters) else 0):
        arguments = []
        for parameter, default in parameters:
            try:
                value = _sample(parameter.annotation, rng)
            except LookupError:
                if default is None:
                    return
                continue
            by_position = default is None and parameter in positional
            if default is None or rng.random() < 0.5:
                arguments.append(value if by_position else f"{parameter.arg}={value}")
        call = f"{node.name}({', '.join(arguments)})"
        yield f"list({call})" if yields else call


def _sample(annotation: Any, rng: random.Random) -> str:
    """A literal of that type. Raises LookupError for a type that has none."""
    inner: list[Any] = [ast.Name("int")]
    match annotation:
        case ast.Constant(None):
            return "None"
        case ast.Constant(str(text)) if text.isidentifier():
            return _sample(ast.Name(text), rng)
        case ast.BinOp(left, ast.BitOr(), right):
            return _sample(rng.choice([left, right]), rng)
        case ast.Subscript(annotation, index):
            inner = index.elts if isinstance(index, ast.Tuple) else [index]
    name = str(getattr(annotation, "id", None) or getattr(annotation, "attr", ""))
    size = range(rng.randint(0, 5))
    match name.lower():
        case "literal":
            return ast.unparse(rng.choice(inner))
        case "optional" | "union":
            return _sample(rng.choice(inner + [ast.Constant(None)] * (name == "Optional")), rng)
        case "tuple" if len(inner) > 1 and getattr(inner[1], "value", None) is not ...:
            return f"({', '.join(_sample(part, rng) for part in inner)})"
        case "dict" | "mapping":
            key, value = inner if len(inner) == 2 else (ast.Name("str"), inner[0])
            items = {_sample(key, rng): _sample(value, rng) for _ in size}
            return "{" + ", ".join(f"{k}: {v}" for k, v in items.items()) + "}"
        case kind if kind in (*_LISTS, "tuple", "set", "frozenset"):
            items_text = f"[{', '.join(_sample(inner[0], rng) for _ in size)}]"
            return items_text if kind in _LISTS else f"{kind}({items_text})"
    return repr(rng.choice(_SCALARS[name]))


def variations(examples: Sequence[str], code: Source, rng: random.Random) -> list[str]:
    """The examples, each with one literal changed to a neighbour, in a drawn order."""
    limits = sorted({n.value for n in ast.walk(code.tree) if _is_int(n) and 1 < n.value < 10**5})  # type: ignore[attr-defined]
    varied = []
    for example in examples:
        source = Source(example)
        edits = source.find(lambda s, node: _neighbours(s, node, limits, rng), [source.tree])
        varied += [example[:start] + text + example[end:] for ((start, end, text),) in edits]
    varied = [call for call in dict.fromkeys(varied) if len(call) <= _MAX_CALL_CHARS]
    rng.shuffle(varied)
    return [call for call in varied if call not in examples]


def _is_int(node: ast.AST) -> bool:
    return isinstance(node, ast.Constant) and type(node.value) is int


def _neighbours(source: Source, node: Any, limits: list[int], rng: random.Random) -> Iterator[Edit]:
    """They keep the type and the shape, to stay within what the description covers."""
    parent = source.parents.get(node)
    if node is getattr(parent, "slice", None) or (
        isinstance(parent, ast.Dict) and node in parent.keys
    ):
        return
    texts: list[str] = []
    match node:
        case ast.Constant(bool(value)):
            texts = [repr(not value)]
        case ast.Constant(int(value)):
            near = [
                value + 1,
                max(0, value - 1),
                value * 2,
                0,
                *rng.sample(limits, len(limits) > 0),
            ]
            texts = [repr(number) for number in near]
        case ast.Constant(float(value)):
            texts = [repr(value + 1), repr(value / 2)]
        case ast.Constant(str() | bytes()) if node.value:
            word: Any = node.value
            texts = [
                repr(text) for text in (word[1:], word[:-1], word + word[-1:], word.swapcase())
            ]
        case ast.List([_, *_] as items, ast.Load()):
            parts = [source.of(item) for item in items]
            texts = [
                f"[{', '.join(p)}]" for p in (parts[1:], parts[:-1], parts[::-1], parts + parts[:1])
            ]
    yield from (source.replace(node, text) for text in texts)
