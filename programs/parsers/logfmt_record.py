"""Decode logfmt lines such as `level=warn msg="disk full" retry`.

`tokens(line)` splits at spaces outside double quotes, keeping the quotes and
returning no empty tokens. There are no escapes. An unclosed quote raises ValueError.

`decode(line, defaults=None)` returns the defaults overlaid with the line's pairs,
leaving `defaults` unchanged; the last of a repeated key wins. Each token splits at
its first "="; an empty key raises ValueError, and a token without "=" is a key set to
True. A value that starts and ends with a quote is the string between them. Otherwise
an empty value is None, exactly "true" and "false" are booleans, digits with at most
one leading "-" are an int, and anything else stays a string.

>>> decode('level=warn msg="disk full" retry')
>>> decode("took=41 delta=-3 ok=false")
>>> tokens('a=1  b="x y" c')
>>> decode('n="12" e="" gone= ok=true')
>>> decode("q=a=b n=--4 up=True r=1.5")
>>> decode("a=1 a=2"), decode("  ")
>>> base = {"app": "api", "n": 0}; decode("n=5", base), base
>>> decode('a="x"y b=x"y"')
>>> decode("=5")
>>> tokens('msg="oops')
"""


def tokens(line):
    found = []
    current = ""
    quoted = False
    for char in line:
        if char == '"':
            quoted = not quoted
        if char != " " or quoted:
            current += char
        elif current:
            found.append(current)
            current = ""
    if quoted:
        raise ValueError("unclosed quote")
    if current:
        found.append(current)
    return found


def _convert(raw):
    if not raw:
        return None
    if raw.startswith('"') and raw.endswith('"'):
        return raw[1:-1]
    if raw in ("true", "false"):
        return raw == "true"
    if raw.removeprefix("-").isdecimal():
        return int(raw)
    return raw


def decode(line, defaults=None):
    record = dict(defaults or {})
    for token in tokens(line):
        key, equals, raw = token.partition("=")
        if not key:
            raise ValueError("missing key")
        record[key] = _convert(raw) if equals else True
    return record
