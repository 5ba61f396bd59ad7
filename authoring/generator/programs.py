"""Finds the programs in a source: self-contained code, a description, and example calls."""

import ast
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import yaml
from pydantic import BaseModel, ValidationError

from code_review_env.authoring.generator.examples import (
    calls_from_annotations,
    calls_from_doctests,
    without_examples,
)
from code_review_env.authoring.generator.modules import Package, Unusable, find_files, read_source
from code_review_env.authoring.generator.source import Definition, Source
from code_review_env.errors import UserError, describe
from code_review_env.graders.syntax import imports, names_read
from code_review_env.parsing import parse_quietly
from code_review_env.sandbox.one_file.modules import TOP_MODULES
from code_review_env.tasks.files import read_lines
from code_review_env.tasks.models import Python, WeaknessId

_MAX_LINES = 150


class Replacement(BaseModel, extra="forbid"):
    old: str
    new: str


class Variant(BaseModel, extra="forbid"):
    explanation: str
    edits: list[Replacement]


class Variants(BaseModel, extra="forbid"):
    """NAME.yaml beside NAME.py: ways to write one place in it, with a weakness and without."""

    weakness: WeaknessId
    probe: Python  # true if the weakness shows
    flawed: list[Variant]
    sound: list[Variant] = []


@dataclass(frozen=True)
class Program:
    name: str
    file_name: str
    code: str
    description: str  # empty if the author gave none
    examples: tuple[str, ...]
    target: str | None = None  # the definition that gets the bugs; None for the whole file
    variants: Variants | None = None


@dataclass(frozen=True)
class Skipped:
    name: str
    reason: str
    detail: str = ""


def find_programs(source: str) -> Iterator[Program | Skipped]:
    files, modules = find_files(source), {}
    for name, path in files.items():
        try:
            modules[name] = read_source(path)
        except Unusable as problem:
            yield Skipped(name, *problem.args)
    package = Package(modules)
    for name, module in modules.items():
        if whole := _whole_file(name, module, files[name]):
            yield whole
            continue
        latest = {node.name: node for node in module.tree.body if isinstance(node, Definition)}
        for node in latest.values():
            try:
                yield _cut_out(package, name, node, files[name])
            except Unusable as problem:
                yield Skipped(_label(name, node.name), *problem.args)


def _whole_file(name: str, module: Source, path: Path) -> Program | None:
    """A short file that stands alone is one program, if its only docstring has examples."""
    docstring = ast.get_docstring(module.tree) or ""
    definitions = [node for node in module.tree.body if isinstance(node, Definition)]
    if ">>>" not in docstring or not definitions or any(map(ast.get_docstring, definitions)):
        return None
    if any(name.partition(".")[0] not in TOP_MODULES for name, _ in imports(module.tree)):
        return None
    code = module.text[module.replace_lines(module.tree.body[0]).end :].lstrip("\n")
    if code.count("\n") > _MAX_LINES:
        return None
    return Program(
        name=_label(name),
        file_name=path.name,
        code=code,
        description=without_examples(docstring),
        examples=tuple(calls_from_doctests(docstring, skip=lambda node: False)),
        variants=_read_variants(path.with_suffix(".yaml"), code),
    )


def _cut_out(package: Package, module: str, node: Definition, path: Path) -> Program:
    documented = (n for n in ast.walk(node) if isinstance(n, Definition))
    docstrings = "\n\n".join(filter(None, map(ast.get_docstring, documented)))
    calls = calls_from_doctests(docstrings, skip=lambda line: package.is_own(module, line))
    examples = [call for call in calls if node.name in call] + list(calls_from_annotations(node))
    if not examples:
        raise Unusable("has no doctests or simple annotations to take inputs from")
    used = {name for example in examples for name in names_read(parse_quietly(example))}
    code = package.cut(module, [node.name], optional=used)
    if code.count("\n") > _MAX_LINES:
        raise Unusable(f"is over {_MAX_LINES} lines long, with its helpers")
    docstring = ast.get_docstring(node)
    description = f"`{node.name}`: {docstring}" if docstring else ""
    name = _label(module, node.name)
    return Program(name, path.name, code, description, tuple(examples), node.name)


def _label(module: str, *more: str) -> str:
    """Without the top folder, so that moving a source changes none of its tasks."""
    parts = module.split(".")
    return ".".join([*(parts[1:] or parts), *more])


def _read_variants(path: Path, code: str) -> Variants | None:
    if not path.exists():
        return None
    try:
        variants = Variants.model_validate(yaml.safe_load("".join(read_lines(path))))
    except ValidationError as error:
        raise UserError(f"{path}: {describe(error)}") from None
    except yaml.YAMLError as error:
        raise UserError(f"{path}: not valid YAML: {error}") from None
    for edit in (edit for v in (*variants.flawed, *variants.sound) for edit in v.edits):
        if code.count(edit.old) != 1:
            raise UserError(f"{path}: old: {edit.old!r} must occur exactly once in the code")
    return variants
