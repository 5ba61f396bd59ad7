"""Read the options that a customer pastes into a dashboard widget.

The text is untrusted and is only ever treated as data.

`read_value(text)` reads one Python literal, such as a number, quoted string or list.
Text that is not a literal, or is over 100 characters, raises ValueError.

`read_options(text, defaults)` gives a copy of `defaults` updated from `name = value`
lines, ignoring whitespace around both parts. Blank lines are skipped and a later line
wins. ValueError is raised for text over 2000 characters, a line without `=`, a name
not in `defaults` or a value whose type differs from its default's.

>>> read_options("rows = 5", {"rows": 10, "title": ""})
>>> read_options("title = 'Sales'", {"rows": 10, "title": ""})
>>> read_value("[1, 2, 3]")
>>> read_options("rows = 'many'", {"rows": 10})
>>> read_options("cols = 2", {"rows": 10})
>>> read_options("rows", {"rows": 10})
>>> d = {"rows": 10}; read_options("rows = 1" + chr(10) * 2 + "rows = 2", d), d
>>> read_value("[1,")
>>> read_value("1" + " " * 99)
>>> read_value("1" + " " * 100)
>>> read_options(" " * 2000, {})
>>> read_options(" " * 2001, {})
"""

import ast


def read_value(text):
    if len(text) > 100:
        raise ValueError("value too long")
    try:
        return ast.literal_eval(text)
    except (SyntaxError, TypeError, OverflowError):
        raise ValueError("not a literal") from None


def read_options(text, defaults):
    if len(text) > 2000:
        raise ValueError("text too long")
    options = dict(defaults)
    for line in text.splitlines():
        if not line.strip():
            continue
        name, equals, raw = (part.strip() for part in line.partition("="))
        if not equals or name not in defaults:
            raise ValueError("unknown option")
        value = read_value(raw)
        if type(value) is not type(defaults[name]):
            raise ValueError("wrong type")
        options[name] = value
    return options
