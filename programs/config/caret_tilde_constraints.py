"""Match versions against dependency constraints.

A version is one to three dot-separated runs of digits, missing parts being 0, and
compares numerically; anything else raises ValueError.

`satisfies(version, constraint)` is True if every whitespace-separated clause holds, so
also for none. A clause is an operator directly followed by a version: ">=", "<", "!="
or none (equal). "~" means at least that version with the same major and minor. "^"
means at least that version and the same parts up to and including its first non-zero
one (exactly equal if all are zero). Every clause is checked for errors; any other
operator raises ValueError.

`pick(available, constraints, installed=None)` keeps `installed` if it is available and
meets all constraints. Otherwise it returns the highest version that does, the first of
equals, or raises LookupError.

>>> satisfies("1.4.2", ">=1.2 <2")
>>> pick(["1.9.0", "1.10.0", "2.0.0"], ["^1.2"])
>>> [satisfies(v, "~1.2.3") for v in ("1.2.2", "1.2.3", "1.2.9", "1.3")]
>>> [satisfies(v, "^0.2.1") for v in ("0.2.0", "0.2.1", "0.2.7", "0.3")]
>>> satisfies("0.0.4", "^0.0.3"), satisfies("0.0.1", "^0"), satisfies("3", "")
>>> [satisfies("2", c) for c in (">=2", "<2", "!=2.0", "2.0.0", "2.1")]
>>> pick(["1", "2", "3"], ["<3"], "1"), pick(["1", "2", "3"], ["<3", "!=1"], "1")
>>> pick(["2", "2.0"], [], "1")
>>> pick(["1"], [">=2"])
>>> satisfies("1", "2 >1")
>>> satisfies("1.2.3.4", "")
>>> satisfies("1.x", "")
"""


def _parse(version):
    parts = version.split(".")
    if len(parts) > 3 or not all(part.isdecimal() for part in parts):
        raise ValueError(f"bad version {version!r}")
    return [int(part) for part in parts] + [0] * (3 - len(parts))


def _holds(version, clause):
    bare = clause.lstrip("<>=!~^")
    operator = clause.removesuffix(bare)
    bound = _parse(bare)
    if operator == "":
        return version == bound
    if operator == "!=":
        return version != bound
    if operator == ">=":
        return version >= bound
    if operator == "<":
        return version < bound
    if operator == "~":
        return version >= bound and version[:2] == bound[:2]
    if operator != "^":
        raise ValueError(f"unknown operator {operator}")
    fixed = next((i + 1 for i, part in enumerate(bound) if part), 3)
    return version >= bound and version[:fixed] == bound[:fixed]


def satisfies(version, constraint):
    parsed = _parse(version)
    results = [_holds(parsed, clause) for clause in constraint.split()]
    return all(results)


def pick(available, constraints, installed=None):
    combined = " ".join(constraints)
    allowed = [version for version in available if satisfies(version, combined)]
    if not allowed:
        raise LookupError("no version meets the constraints")
    if installed in allowed:
        return installed
    return max(allowed, key=_parse)
