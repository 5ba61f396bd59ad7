"""Lay out a plain-text table.

`Table(headers, max_width=8)` copies its headers; no headers, or a `max_width` below 2,
raises ValueError. `add(row)` stores a copy of the row, padded with None to the number
of columns, and returns the row count. A longer row raises ValueError.

`lines()` returns the header line, a rule of "-" filling each column, then the rows.
None shows as empty and other values as their `str`. Any cell or header longer than
`max_width` is cut to exactly that length, the last character being "~". Each column
is as wide as its widest cell or header. Integers are right-aligned and everything
else is left-aligned. Columns are separated by two spaces, and lines have no trailing
spaces.

>>> t = Table(["item", "qty"]); t.add(["tea", 4]), t.add(["coffee", 12]), t.lines()
>>> t = Table(["a", "b", "c"]); t.add([100, "x"]); t.lines()
>>> Table(["name", "id"]).lines()
>>> t = Table(["k"]); t.add(["12345678"]); t.add(["123456789"]); t.lines()
>>> t = Table(["total", "n"], 2); t.add([0, 345]); t.lines()
>>> t = Table(["left", "z"]); t.add([None, "7"]); t.add(["7", None]); t.lines()
>>> row = ["x"]; t = Table(["a", "b"]); t.add(row); row.append("y"); t.lines(), row
>>> h = ["a"]; t = Table(h); h.append("b"); t.lines()
>>> Table(["a"]).add([1, 2])
>>> Table([])
>>> Table(["a"], 1)
"""


class Table:
    def __init__(self, headers, max_width=8):
        if not headers:
            raise ValueError("a table needs a column")
        if max_width < 2:
            raise ValueError("max_width is too small")
        self.headers = list(headers)
        self.max_width = max_width
        self.rows = []

    def add(self, row):
        missing = len(self.headers) - len(row)
        if missing < 0:
            raise ValueError("too many cells")
        self.rows.append(list(row) + [None] * missing)
        return len(self.rows)

    def _text(self, value):
        if value is None:
            return ""
        text = str(value)
        if len(text) <= self.max_width:
            return text
        return text[: self.max_width - 1] + "~"

    def lines(self):
        columns = zip(self.headers, *self.rows)
        widths = [max(len(self._text(cell)) for cell in column) for column in columns]
        rule = ["-" * width for width in widths]
        output = []
        for row in [self.headers, rule, *self.rows]:
            cells = []
            for value, width in zip(row, widths):
                align = str.rjust if isinstance(value, int) else str.ljust
                cells.append(align(self._text(value), width))
            output.append("  ".join(cells).rstrip(" "))
        return output
