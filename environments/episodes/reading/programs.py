"""Picks the program out of an answer's blocks: by what they define, never by running them."""

import ast
import builtins
import re
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from code_review_env.environments.episodes.reading.blocks import (
    Block,
    code_blocks,
    is_program,
    tree_of,
)
from code_review_env.environments.episodes.reading.json_objects import json_objects
from code_review_env.graders.syntax import imports

# By pattern, since the given program and the answer may both fail to compile.
_DEFINITION = re.compile(r"^(?:async def|def|class) (\w+)", re.MULTILINE)
_CALLED_IN_AN_EXAMPLE = re.compile(r"^>>> (?:\w++ = )?(\w++)\(", re.MULTILINE)
_SCAFFOLD = re.compile(r"_?(?:run_)?(?:test|Test|demo|example)|(?:main|check)$")
_ELISION = re.compile(r"^[ \t]*+(?:# ?)?\.\.\.", re.MULTILINE)
_LAYOUT = re.compile(r"#.*|\s+")
_OLD_CODE = re.compile(r"\b(?:original(?:ly)?|old|previous|broken|buggy|removed)\b|^\W*+before\W*$")
_NEW_CODE = re.compile(
    r"\b(?:fix|correct|repair|refactor|new|now|final|updat|rewrit|unlike|instead)"
)
_BUILTINS = frozenset(dir(builtins))


class _Candidate(NamedTuple):
    position: int
    block: Block
    defines: frozenset[str]
    repeats_the_task: bool
    called_old: bool  # by the line before it


def find_program(text: str, given: str, prompt: str) -> str | None:
    if is_program(text):
        return text
    blocks = [block for block in code_blocks(text) if block.code.strip()]
    if not any(block.fenced and _DEFINITION.search(block.code) for block in blocks):
        for fields in json_objects(text):
            code = fields.get("fixed_code", fields.get("code"))
            if isinstance(code, str) and (not blocks or _DEFINITION.search(code)):
                return code
    if not blocks:
        return None
    if len(blocks) == 1:
        return blocks[0].code
    quotations = _quotations(given) | {_essence(shown.code) for shown in code_blocks(prompt)}
    candidates = [_candidate(n, block, quotations) for n, block in enumerate(blocks)]
    defined = {name for candidate in candidates for name in candidate.defines}
    wanted = defined & {*_DEFINITION.findall(given), *_CALLED_IN_AN_EXAMPLE.findall(prompt)}
    wanted = wanted or {name for name in defined if not _SCAFFOLD.match(name)} or defined
    ranked = sorted(candidates, key=lambda candidate: _rank(candidate, wanted))
    parts = _with_what_it_needs(ranked, wanted)
    if len(parts) == 1:
        return parts[0].block.code
    parts.sort(key=lambda part: (bool(part.defines), part.position))
    return "\n\n\n".join(part.block.code.strip("\n") for part in parts) + "\n"


def _quotations(given: str) -> set[str]:
    """The given program and each of its definitions, less comments."""
    starts = [definition.start() for definition in _DEFINITION.finditer(given)]
    pieces = (given[start:end] for start, end in zip(starts, [*starts[1:], len(given)]))
    return set(map(_essence, (given, *pieces)))


def _essence(code: str) -> str:
    """Indentation stays, since it may be the bug."""
    lines = ((line, _LAYOUT.sub("", line)) for line in code.split("\n"))
    return "\n".join(f"{len(line) - len(line.lstrip())} {bare}" for line, bare in lines if bare)


def _candidate(position: int, block: Block, quotations: set[str]) -> _Candidate:
    lead_in = block.lead_in.lower()
    return _Candidate(
        position,
        block,
        frozenset(_DEFINITION.findall(block.code)),
        repeats_the_task=_essence(block.code) in quotations,
        called_old=bool(_OLD_CODE.search(lead_in)) and not _NEW_CODE.search(lead_in),
    )


def _rank(candidate: _Candidate, wanted: set[str]) -> tuple[int, ...]:
    """Higher is better. Of blocks that are otherwise alike, the last is the model's final word."""
    count, block = len(candidate.defines & wanted), candidate.block
    return (
        count > 0,
        not candidate.repeats_the_task,
        count,
        not candidate.called_old,
        block.fenced,
        block.language in ("", "python"),
        not _ELISION.search(block.code),
        count > 0 or is_program(block.code),
        candidate.position,
    )


def _with_what_it_needs(ranked: Sequence[_Candidate], wanted: set[str]) -> list[_Candidate]:
    """The best block, and those that hold the task's other names, or its helpers and imports."""
    main = ranked[-1]
    sources: dict[str, list[_Candidate]] = {}
    for candidate in reversed(ranked[:-1]):
        for name in () if candidate.called_old else _offers(candidate):
            sources.setdefault(name, []).append(candidate)
    parts, tried = [main], {main.position}
    have = {*main.defines, *_offers(main)}
    missing = [*sorted(wanted), *_free_names(main.block.code)]
    while missing:
        name = missing.pop()
        for source in sources.pop(name, ()):
            # One that defines a name again is another version, and no further part.
            if (
                name not in have
                and source.position not in tried
                and have.isdisjoint(source.defines)
            ):
                parts.append(source)
                have.update(_offers(source))
                missing += _free_names(source.block.code)
            if source.defines:
                tried.add(source.position)
    return parts


def _offers(candidate: _Candidate) -> Iterable[str]:
    """Its definitions, or else its names if it holds only imports and constants."""
    if candidate.defines or not (tree := tree_of(candidate.block.code)):
        return candidate.defines
    setup = ast.Import | ast.ImportFrom | ast.Assign | ast.AnnAssign
    return _bound_names(tree) if all(isinstance(node, setup) for node in tree.body) else ()


def _free_names(code: str) -> list[str]:
    if not (tree := tree_of(code)):
        return []
    names = {node.id for node in ast.walk(tree) if isinstance(node, ast.Name)}
    return sorted(names - _bound_names(tree) - _BUILTINS)


def _bound_names(tree: ast.Module) -> set[str]:
    names = {name for _, name in imports(tree)}
    for node in ast.walk(tree):
        match node:
            case ast.Name(id=name, ctx=ast.Store()) | ast.arg(arg=name):
                names.add(name)
            case ast.FunctionDef() | ast.AsyncFunctionDef() | ast.ClassDef():
                names.add(node.name)
    return names
