"""Takes tests out of a tree, so that it looks as if it never had them."""

import ast
import re
from collections.abc import Collection, Iterable

from code_review_env.authoring.generator.source import Source
from code_review_env.mining.changes import (
    Change,
    functions,
    import_of,
    imported_as,
    lines_of,
    source_of,
)
from code_review_env.mining.witnesses import (
    Definition,
    bound_by,
    functions_in,
    is_needed,
    mentioned_in,
)
from code_review_env.repositories.edits import split_lines
from code_review_env.repositories.snapshots import Tree


def with_tests_hidden(change: Change, hidden: Collection[Definition]) -> tuple[Tree, Tree]:
    """Base and head, also without the imports and helpers that only those tests used."""
    base = _without_a_trace(change.base, former_selves(change, hidden))
    return base, _without_a_trace(change.head, hidden)


def former_selves(change: Change, hidden: Collection[Definition]) -> list[Definition]:
    """Those tests in base, also where the commit moved them, or the diff would show them cut."""
    names = {test.name.rpartition(".")[2] for test in hidden}
    paths = filter(change.layout.is_test_code, change.base.differences(change.head))
    sources = ((path, source_of(change.base.text(path))) for path in paths)
    namesakes = (
        Definition(path, name)
        for path, source in sources
        for name, node in (functions(source.tree) if source else ())
        if node.name in names
    )
    return [*hidden, *(test for test in namesakes if not test.lines_in(change.head))]


def without_tests(tree: Tree, definitions: Iterable[Definition]) -> dict[str, str]:
    """The new text of each file that had some."""
    texts = {}
    definitions = set(definitions)
    for path in {definition.path for definition in definitions}:
        written = functions_in(source := source_of(tree.text(path)))
        nodes: set[ast.stmt] = {written[n] for at, n in definitions if at == path and n in written}
        if not nodes or not source:
            continue
        fillers = set()
        for parent in {source.parents[node] for node in nodes} - {source.tree}:
            block = source.block_of(next(n for n in nodes if source.parents[n] is parent))
            if nodes.issuperset(block):
                name = getattr(parent, "name", "")
                if parent in source.tree.body and name and source.text.count(name) == 1:
                    nodes = nodes - set(block) | {parent}
                else:
                    fillers.add(block[0])
        lines = split_lines(source.text)
        for node in sorted(nodes, key=lambda node: -node.lineno):
            _cut(lines, lines_of(node), f"{source.indent(node)}pass\n" * (node in fillers))
        texts[path] = "".join(lines)
    return texts


def _without_a_trace(tree: Tree, hidden: Iterable[Definition]) -> Tree:
    texts = without_tests(tree, hidden)
    for path, text in texts.items():
        others = b"\n".join(_importers(tree, path))
        was_used = _used(source_of(tree.text(path)))
        while source := source_of(text):
            orphans = {
                n for n in was_used - _used(source) if not re.search(rf"\b{n}\b".encode(), others)
            }
            if text == (text := _without_names(source, orphans)):
                break
        texts[path] = text
    return tree.with_texts(texts)


def _importers(tree: Tree, path: str) -> list[bytes]:
    """The other modules that may take names from it."""
    module = re.escape(path.removesuffix(".py").removesuffix("/__init__").rpartition("/")[2])
    imports = re.compile(rf"(?m)^[ \t]*(from|import) .*\b{module}\b".encode())
    modules = (tree[other] for other in tree if other.endswith(".py") and other != path)
    return [data for data in modules if imports.search(data)]


def _used(source: Source | None) -> set[str]:
    used = set[str]()
    for node in source.tree.body if source else ():
        used |= set(filter(str.isidentifier, mentioned_in(node))) - bound_by(node)
    return used


def _without_names(source: Source, names: set[str]) -> str:
    lines = split_lines(source.text)
    for node in reversed(source.tree.body):
        bound = bound_by(node)
        is_collected = isinstance(node, ast.ClassDef) and "def test" in source.of(node)
        if not bound & names or is_collected or is_needed(node, set()):
            continue
        span = lines_of(node)
        if not isinstance(node, ast.Import | ast.ImportFrom):
            _cut(lines, span, "")
            continue
        kept = [alias for alias in node.names if imported_as(alias) not in names]
        if not kept:
            is_alone = not "".join(lines[max(0, span.start - 2) : span.start - 1]).strip()
            gap = is_alone and not "".join(lines[span.stop - 1 : span.stop]).strip()
            del lines[span.start - 1 : span.stop - 1 + gap]
        elif len({alias.lineno for alias in node.names} - {node.lineno}) == len(node.names):
            for alias in reversed([alias for alias in node.names if alias not in kept]):
                del lines[alias.lineno - 1]
        else:
            lines[span.start - 1 : span.stop - 1] = [f"{import_of(node, kept)}\n"]
    return "".join(lines)


def _cut(lines: list[str], span: range, filler: str) -> None:
    """With its comment and one of its gaps, so that the file looks as if it never had it."""
    start, stop = span.start - 1, span.stop - 1
    while start and lines[start - 1].lstrip().startswith("#"):
        start -= 1
    is_first = bool(start and lines[start - 1].strip())
    while not filler and is_first and stop < len(lines) and not lines[stop].strip():
        stop += 1
    while not filler and start and not lines[start - 1].strip():
        start -= 1
    lines[start:stop] = split_lines(filler)
