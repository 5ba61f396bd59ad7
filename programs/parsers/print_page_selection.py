"""Parse the page selection typed into a print dialog.

`selection(text, total)` lists pages in the order written, keeping only each page's
first mention. Parts are separated by commas and trimmed. A part is a page number,
"odd", "even", or an inclusive range "a-b" whose missing start means 1 and missing end
means `total`. Blank text selects every page. A range's end is lowered to `total` if
beyond it. ValueError is raised if `total` is below 1, a part is malformed or empty,
a page or range start lies outside 1 to `total`, or a range runs backwards.

`describe(pages)` writes the distinct pages in ascending order, joined by commas, with
each run of three or more consecutive pages written "a-b". No pages gives "".

>>> selection("1-3, 7", 10)
>>> describe([5, 1, 2, 3, 8, 9])
>>> selection("8-,-2", 9)
>>> selection("even,odd", 5), selection("even", 4)
>>> selection(" ", 3), selection("1", 1)
>>> selection("4,3-20,2-2", 5)
>>> selection("0", 5)
>>> selection("6", 5)
>>> selection("3-2", 5)
>>> selection("1,,2", 5)
>>> selection("", 0)
>>> pages = [4, 4, 2]; describe(pages), describe([]), pages
"""


def _expand(part, total):
    if part == "odd":
        return range(1, total + 1, 2)
    if part == "even":
        return range(2, total + 1, 2)
    if not part.replace("-", "", 1).isdecimal() and part != "-":
        raise ValueError(f"malformed part {part!r}")
    left, dash, right = part.partition("-")
    first = int(left) if left else 1
    last = first
    if dash:
        last = min(int(right), total) if right else total
    if not 1 <= first <= last <= total:
        raise ValueError(f"no such pages: {part}")
    return range(first, last + 1)


def selection(text, total):
    if total < 1:
        raise ValueError("empty document")
    if not text.strip():
        return list(range(1, total + 1))
    pages = []
    for part in text.split(","):
        pages.extend(_expand(part.strip(), total))
    return list(dict.fromkeys(pages))


def describe(pages):
    runs = []
    for page in sorted(set(pages)):
        if runs and page == runs[-1][-1] + 1:
            runs[-1].append(page)
        else:
            runs.append([page])
    parts = []
    for run in runs:
        if len(run) >= 3:
            parts.append(f"{run[0]}-{run[-1]}")
        else:
            parts.extend(map(str, run))
    return ",".join(parts)
