"""Load the lines of a .env file.

`load(lines, environ, override=False)` returns a copy of `environ` with the file's
variables added. Lines are trimmed; blank ones and those starting with "#" are skipped.
The rest are NAME=value, optionally after "export ", with name and value trimmed. A
line without "=", or whose name isn't a Python identifier, raises ValueError.

A value wrapped in a pair of single quotes is taken literally, without them. One wrapped
in double quotes loses them and is expanded. Any other is cut at the first " #", trimmed
and expanded. Later lines replace earlier ones, but variables already in `environ` keep
their value unless `override` is set.

`expand(text, variables)` replaces "${NAME}" with the variable, or "" if unset, and
"${NAME:-x}" with x if it is unset or empty. Loading expands against the result so far.

>>> load(["A=1", "# note", "", "export B = two"], {})
>>> load(["URL=${HOME}/app # where"], {"HOME": "/u"})
>>> expand("${A}-${B:-x}-${C}", {"A": "1"})
>>> load(["A='${B} #'", 'C="${B} # c"'], {"B": "b"})
>>> load(["A=new", "B=${A}"], {"A": "old"})
>>> env = {"A": "old"}; load(["A=new", "B=${A}"], env, True), env
>>> load(["A=1", "A=${A}2", "B=x=y#z", "C="], {})
>>> load(["A='", "B=''", "C='x"], {})
>>> expand("${A:-x}${B:-y}", {"A": "", "B": "b"})
>>> load(["JUSTNAME"], {})
>>> load(["1A=x"], {})
"""

import re

REFERENCE = re.compile(r"\$\{(\w+)(?::-([^}]*))?\}")


def expand(text, variables):
    return REFERENCE.sub(lambda m: variables.get(m[1]) or m[2] or "", text)


def _wrapped(raw, quote):
    return len(raw) >= 2 and raw[0] == quote and raw[-1] == quote


def _value(raw, variables):
    if _wrapped(raw, "'"):
        return raw[1:-1]
    if _wrapped(raw, '"'):
        return expand(raw[1:-1], variables)
    return expand(raw.partition(" #")[0].strip(), variables)


def load(lines, environ, override=False):
    result = dict(environ)
    for line in map(str.strip, lines):
        if not line or line.startswith("#"):
            continue
        name, equals, raw = line.removeprefix("export ").partition("=")
        name = name.strip()
        if not equals or not name.isidentifier():
            raise ValueError(f"bad line {line!r}")
        if override or name not in environ:
            result[name] = _value(raw.strip(), result)
    return result
