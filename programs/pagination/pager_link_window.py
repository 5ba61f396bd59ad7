"""Work out the page buttons under a list.

`page_count(total, per_page, orphans=0)` is the number of pages, at least 1. A last page
that would hold `orphans` items or fewer is folded into the one before, once. ValueError
is raised if `total` is negative, `per_page` is below 1, or `orphans` isn't from 0 to
`per_page` - 1.

`buttons(current, pages, radius=1)` lists, ascending, the first page, the last page and
the existing pages within `radius` of the current one. A gap of exactly one page is
filled with that page, and a longer gap with one "...". "prev" comes first unless on the
first page, and "next" comes last unless on the last. A current page outside 1 to
`pages` raises IndexError; otherwise a negative radius raises ValueError.

>>> buttons(6, 12)
>>> page_count(45, 10)
>>> buttons(1, 9, 2)
>>> buttons(4, 7), buttons(5, 9)
>>> buttons(1, 1), buttons(5, 5, 0)
>>> page_count(0, 10), page_count(20, 10), page_count(21, 10), page_count(3, 1)
>>> page_count(22, 10, 2), page_count(23, 10, 2), page_count(2, 10, 9)
>>> page_count(-1, 10)
>>> page_count(5, 0)
>>> page_count(5, 3, 3)
>>> buttons(0, 3)
>>> buttons(4, 3)
>>> buttons(1, 3, -1)
"""


def page_count(total, per_page, orphans=0):
    if total < 0:
        raise ValueError("negative total")
    if per_page < 1:
        raise ValueError("per_page must be positive")
    if not 0 <= orphans < per_page:
        raise ValueError("orphans out of range")
    full, rest = divmod(total, per_page)
    return max(1, full + 1 if rest > orphans else full)


def buttons(current, pages, radius=1):
    if not 1 <= current <= pages:
        raise IndexError("no such page")
    if radius < 0:
        raise ValueError("negative radius")
    low = max(1, current - radius)
    high = min(pages, current + radius)
    row = ["prev"] if current > 1 else []
    previous = 0
    for number in sorted({1, pages, *range(low, high + 1)}):
        gap = number - previous - 1
        if gap == 1:
            row.append(number - 1)
        elif gap > 1:
            row.append("...")
        row.append(number)
        previous = number
    if current < pages:
        row.append("next")
    return row
