"""Withhold income tax cumulatively over a year, in whole currency units.

`allowance(code)` reads a tax code, ignoring case and surrounding whitespace. "NT"
gives None (no tax at all), "BR" gives 0, and decimal digits followed by "L" give ten
times that number. Anything else raises ValueError.

`tax_to_date(pay, code, month)` is the tax on `pay` earned through `month`. A month
outside 1 to 12 inclusive, or negative pay, raises ValueError, even under "NT". The
yearly allowance and the yearly basic band of 36000 are each scaled by month/12,
rounded down. Pay above the allowance is taxed at 20 percent within the band and
40 percent beyond it; the total is rounded down.

`withholdings(wages, code)` takes monthly wages from month 1 and gives each month's
tax to date less everything withheld before, which may be negative (a refund).

>>> tax_to_date(9000, "1200L", 3)
>>> withholdings([3000, 6000, 0], "1200L")
>>> allowance(" 1257l "), allowance("br"), allowance("NT")
>>> allowance("L")
>>> allowance("1200")
>>> tax_to_date(3000, "BR", 1), tax_to_date(3010, "BR", 1), tax_to_date(0, "BR", 12)
>>> tax_to_date(500, "1200L", 1), tax_to_date(9000, "NT", 2)
>>> tax_to_date(100, "NT", 0)
>>> tax_to_date(100, "BR", 13)
>>> tax_to_date(-1, "BR", 1)
>>> withholdings([], "BR"), withholdings([4, 1, 9000], "BR")
"""

BASIC_BAND = 36000


def allowance(code):
    code = code.strip().upper()
    if code == "NT":
        return None
    if code == "BR":
        return 0
    if not code.endswith("L") or not code[:-1].isdecimal():
        raise ValueError("unknown tax code")
    return int(code[:-1]) * 10


def tax_to_date(pay, code, month):
    if not 1 <= month <= 12:
        raise ValueError("bad month")
    if pay < 0:
        raise ValueError("negative pay")
    if (yearly := allowance(code)) is None:
        return 0
    taxable = max(pay - yearly * month // 12, 0)
    basic = min(taxable, BASIC_BAND * month // 12)
    return (basic * 20 + (taxable - basic) * 40) // 100


def withholdings(wages, code):
    earned = 0
    withheld = []
    for month, wage in enumerate(wages, start=1):
        earned += wage
        owed = tax_to_date(earned, code, month) - sum(withheld)
        withheld.append(owed)
    return withheld
