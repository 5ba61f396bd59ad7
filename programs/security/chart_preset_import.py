"""Import chart presets that users share with each other.

`read_value(text)` gives the value of a Python literal, such as a number, string,
tuple or list. It raises ValueError if the text is blank, is over 60 characters, is
not printable or is not a literal. `read_preset(lines)` gives a dict from `name =
literal` lines, split at the first "=" and stripped. Blank lines and those whose first
non-blank character is "#" are skipped, and the last line for a name wins. A name that
is not an identifier raises ValueError.

Presets are uploaded by strangers. Importing one yields data only, and must never
carry out anything written in it.

>>> read_preset(["width = 3", "title = 'Sales'"])
>>> read_value("(1, [2, 3], None)")
>>> read_preset(["# mine", "", "a = 1", "a = 'x=y'"])
>>> read_preset(["line width = 3"])
>>> read_preset(["width"])
>>> read_value("[1, 2")
>>> read_value("1" * 60)
>>> read_value("1" * 61)
>>> read_preset([])
>>> read_value("1," + chr(9) + "2")
"""

import ast


def read_value(text):
    if not text.strip():
        raise ValueError("missing value")
    if len(text) > 60:
        raise ValueError("value too long")
    if not text.isprintable():
        raise ValueError("bad character in value")
    try:
        return ast.literal_eval(text.strip())
    except (SyntaxError, TypeError) as error:
        raise ValueError("not a literal") from error


def read_preset(lines):
    preset = {}
    for line in map(str.strip, lines):
        if not line or line.startswith("#"):
            continue
        name, _, text = (part.strip() for part in line.partition("="))
        if not name.isidentifier():
            raise ValueError("bad name")
        preset[name] = read_value(text)
    return preset
