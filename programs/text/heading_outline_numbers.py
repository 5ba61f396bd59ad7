"""Build a numbered table of contents from Markdown lines.

`heading(line)` returns (level, title) for a line that starts with one to six "#", then
a space, then a non-blank title, which is trimmed. Any other line gives None.

`contents(lines, depth=3)` returns one entry per heading of level at most `depth`,
ignoring code blocks, which are opened and closed by lines starting with "~~~". An
entry is two spaces per level beyond the first, the dotted section number, a space and
the title: "  1.2 Usage". Numbers count from 1 and restart under each higher heading; a
skipped level counts as 0, as in "1.0.1". A depth outside 1 to 6 inclusive raises
ValueError.

>>> contents(["# Intro", "text", "## Setup", "## Usage", "# FAQ", "## Why"])
>>> heading("##  Getting started ")
>>> contents(["# A", "### B", "#### C", "## D", "### E"])
>>> contents(["~~~sh", "# comment", "~~~", "# Real"])
>>> contents(["# A", "## B", "# C"], 1)
>>> contents(["###### Deep"], 6), contents([])
>>> heading("####### Seven"), heading("#tag"), heading("#  "), heading(" # x")
>>> heading("# C#"), heading("#")
>>> contents(["# A"], 0)
>>> contents(["# A"], 7)
"""


def heading(line: str) -> tuple[int, str] | None:
    rest = line.lstrip("#")
    level = len(line) - len(rest)
    if not 1 <= level <= 6:
        return None
    if not rest.startswith(" "):
        return None
    if not rest.strip():
        return None
    return level, rest.strip()


def contents(lines: list[str], depth: int = 3) -> list[str]:
    if not 1 <= depth <= 6:
        raise ValueError("depth out of range")
    entries = []
    counters: list[int] = []
    in_code = False
    for line in lines:
        if line.startswith("~~~"):
            in_code = not in_code
        found = None if in_code else heading(line)
        if found is None:
            continue
        level, title = found
        if level > depth:
            continue
        counters = (counters + [0] * level)[:level]
        counters[-1] += 1
        number = ".".join(str(count) for count in counters)
        entries.append("  " * (level - 1) + f"{number} {title}")
    return entries
