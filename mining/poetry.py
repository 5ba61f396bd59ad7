"""Poetry's way of writing requirements, put in the standard way. A Pipfile's is much the same."""

import re
from collections.abc import Iterator
from typing import Any

from packaging.utils import canonicalize_name

from code_review_env.repositories.packaging_files import table

_LIMIT = re.compile(r"(\^|~=|~|===|[<>=!]=|[<>=])?\s*v?(\d[\w.*!+-]*)")


def requirements(given: dict[str, Any], optional: bool = False) -> list[str]:
    lines = []
    for name, ways in given.items():
        for way in ways if isinstance(ways, list) else [ways]:
            way = way if isinstance(way, dict) else {"version": way}
            is_itself = way.get("path") == "."
            if name != "python" and not is_itself and (optional or not way.get("optional")):
                lines.append(_requirement(name, way))
    return lines


def extras(poetry: dict[str, Any]) -> Iterator[tuple[str, list[str]]]:
    declared = table(poetry, "dependencies")
    for extra, names in table(poetry, "extras").items():
        listed = {canonicalize_name(str(name)) for name in names} if type(names) is list else ()
        its = {name: way for name, way in declared.items() if canonicalize_name(name) in listed}
        yield extra, requirements(its, optional=True)


def groups(poetry: dict[str, Any]) -> Iterator[tuple[str, list[str]]]:
    yield "dev", requirements(table(poetry, "dev-dependencies"), optional=True)
    for name in table(poetry, "group"):
        yield name, requirements(table(poetry, "group", name, "dependencies"), optional=True)


def alternatives(constraint: str) -> list[str]:
    """`^1.2 || 3.0` gives `>=1.2,<2` and `==3.0`."""
    return [",".join(_limits(part)) for part in re.split(r"\|\|?", constraint)]


def _limits(constraint: str) -> Iterator[str]:
    for sign, version in _LIMIT.findall(constraint):
        if sign not in ("^", "~"):
            yield f"{'==' if sign in ('', '=') else sign}{version}"
            continue
        numbers = [*map(int, re.findall(r"\d+", re.split(r"[^\d.]", version)[0]))]
        last = len(numbers) - 1
        fixed = (
            next((at for at, n in enumerate(numbers) if n), last) if sign == "^" else min(1, last)
        )
        yield f">={version.removesuffix('.*')}"
        yield f"<{'.'.join(map(str, [*numbers[:fixed], numbers[fixed] + 1]))}"


def _requirement(name: str, way: dict[str, Any]) -> str:
    if place := next((way[key] for key in ("git", "url", "path", "file") if key in way), None):
        return f"{name} @ {place}"
    wanted = way.get("extras")
    listed = f"[{','.join(map(str, wanted))}]" if isinstance(wanted, list) else ""
    markers = [way.get("markers"), _python_marker(str(way.get("python", "")))]
    markers += [f"sys_platform == '{way['platform']}'"] if "platform" in way else []
    marker = " and ".join(f"({marker})" for marker in markers if marker)
    # The standard has no "or", so the last is taken, which by custom is the newest.
    return f"{name}{listed}{alternatives(str(way.get('version', '')))[-1]}{marker and '; '}{marker}"


def _python_marker(constraint: str) -> str:
    def marker(sign: str, version: str) -> str:
        return f"python{'_full' * (version.count('.') > 1)}_version {sign} '{version}'"

    each = (_LIMIT.findall(limits) for limits in alternatives(constraint))
    return " or ".join(" and ".join(marker(*limit) for limit in part) for part in each if part)
