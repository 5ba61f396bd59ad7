r"""Point at an error in source text.

`position(source, offset)` turns a character offset into (line, column), both counted
from 1. Lines are separated by "\n", which belongs to the line it ends. Offsets from 0
to the source's length inclusive are valid; others raise IndexError.

`excerpt(source, offset, length=1, context=1)` returns the error's line, preceded by up
to `context` earlier lines, each as "number | text" with numbers right-aligned to the
widest shown. A final line has blanks for the number, then " | ", then carets starting
under the error's column: `length` of them, but not past the line's end, and always at
least one. A length below 1 or a negative context raises ValueError before the offset
is checked.

>>> excerpt("a = 1\nb = oops\nc = 3", 10, 4)
>>> position("ab\ncd", 4)
>>> excerpt("let x", 4)
>>> [position("ab\ncd", n) for n in (0, 2, 3, 5)]
>>> excerpt("ab\ncd", 1, 9), excerpt("ab\ncd", 2, 3)
>>> excerpt("a\nb\nc", 4), excerpt("a\nb\nc", 4, 1, 0), excerpt("a\nb", 2, 1, 5)
>>> excerpt("x\n" * 10, 18), excerpt("", 0)
>>> position("ab", 3)
>>> position("ab", -1)
>>> excerpt("ab", 0, 0)
>>> excerpt("ab", 0, 1, -1)
"""


def position(source, offset):
    if not 0 <= offset <= len(source):
        raise IndexError("offset outside the source")
    before = source[:offset]
    line_start = before.rfind("\n") + 1
    return before.count("\n") + 1, offset - line_start + 1


def excerpt(source, offset, length=1, context=1):
    if length < 1:
        raise ValueError("length must be positive")
    if context < 0:
        raise ValueError("negative context")
    line, column = position(source, offset)
    lines = source.split("\n")
    gutter = len(str(line))
    first = max(1, line - context)
    output = [
        f"{str(number).rjust(gutter)} | {lines[number - 1]}"
        for number in range(first, line + 1)
    ]
    indent = column - 1
    remaining = len(lines[line - 1]) - indent
    carets = max(1, min(length, remaining))
    output.append(" " * gutter + " | " + " " * indent + "^" * carets)
    return output
