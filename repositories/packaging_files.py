"""Reads TOML and INI files, and `setup.py`. Nothing is run, and a broken file is empty."""

import ast
import codecs
import configparser
import re
import tomllib
from contextlib import suppress
from typing import Any

from code_review_env.parsing import parse_quietly
from code_review_env.repositories.snapshots import Tree


def table(value: Any, *keys: str) -> dict[Any, Any]:
    for key in keys:
        value = value.get(key) if isinstance(value, dict) else None
    return value if isinstance(value, dict) else {}


def read_text(tree: Tree, path: str) -> str:
    """As pip reads it: `pip freeze >` in PowerShell writes UTF-16. Empty if it isn't there."""
    data = tree.get(path, b"")
    is_wide = data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    return data.decode("utf-16" if is_wide else "utf-8-sig", "replace").replace("\r\n", "\n")


def read_toml(tree: Tree, path: str = "pyproject.toml") -> dict[str, Any]:
    with suppress(tomllib.TOMLDecodeError, RecursionError):
        return tomllib.loads(read_text(tree, path))
    return {}


def read_ini(tree: Tree, path: str) -> dict[str, Any]:
    parser = configparser.ConfigParser(interpolation=None, strict=False)
    with suppress(configparser.Error):
        parser.read_string(read_text(tree, path))
    return {name: dict(section) for name, section in parser.items()}


def read_python(tree: Tree, path: str) -> ast.Module:
    with suppress(SyntaxError, ValueError, RecursionError, MemoryError):
        return parse_quietly(read_text(tree, path))
    return ast.Module([], [])


def setup_arguments(tree: Tree) -> dict[str, Any]:
    """The literal parts of the keywords in `setup.py`, and of the variables that they name."""
    nodes = list(ast.walk(read_python(tree, "setup.py")))
    variables = {
        target.id: node.value
        for node in nodes
        if isinstance(node, ast.Assign)
        for target in node.targets
        if isinstance(target, ast.Name)
    }

    def value(node: ast.AST | None, unseen: frozenset[str] = frozenset(variables)) -> Any:
        match node:
            case ast.Constant(constant):
                return constant
            case ast.Name(name) if name in unseen and len(variables) - len(unseen) < 3:
                return value(variables[name], unseen - {name})
            case ast.List(items) | ast.Tuple(items):
                return [value(item, unseen) for item in items]
            case ast.BinOp(ast.Constant(str(text)), ast.Mod(), filler):
                return _filled(text, "%s", value(filler, unseen))
            case ast.Call(ast.Attribute(ast.Constant(str(text)), "format"), fillers):
                return _filled(text, r"\{\d*\}", [value(filler, unseen) for filler in fillers])
            case ast.JoinedStr(parts):
                texts = [
                    value(p.value if isinstance(p, ast.FormattedValue) else p, unseen)
                    for p in parts
                ]
                return "".join(texts) if all(isinstance(text, str) for text in texts) else None
            case ast.BinOp(left, _, right):
                return [value(left, unseen), value(right, unseen)]
            case ast.Dict(keys, values):
                return {str(value(k, unseen)): value(v, unseen) for k, v in zip(keys, values)}
        return None

    calls = (
        n
        for n in nodes
        if isinstance(n, ast.Call) and re.search("setup$|^dict$", ast.unparse(n.func))
    )
    return {k.arg: value(k.value) for call in calls for k in call.keywords if k.arg}


def _filled(text: str, gap: str, fillers: Any) -> str:
    """A requirement whose version isn't known is still a requirement."""
    for filler in fillers if isinstance(fillers, list) else [fillers]:
        text = re.sub(gap, re.sub(r"[^\w.]", "", str(filler or 0)), text, count=1)
    return text
