"""Total an invoice with several VAT rates. Money is in cents.

A line is `(quantity, unit_price, rate)`, the rate a percentage.
`line_net(line, discount=0)` is quantity times price, less `discount` percent; the
amount taken off is rounded down. It raises ValueError for a quantity below 1, a
negative price, or a discount outside 0 to 100 inclusive.

`vat_groups(lines, discount=0)` gives `(rate, net, vat)` for each rate, highest rate
first. Discounts apply line by line, but VAT is computed once on each rate's summed
net, rounding halves up.

`summary(lines, discount=0, prepaid=0, exempt=False)` gives the `net`, the `vat`
(0 if exempt) and the amount `due`: their sum less `prepaid`, never below 0.
An invoice without lines raises ValueError.

>>> summary([(2, 1000, 20), (1, 500, 5)])
>>> vat_groups([(1, 333, 5), (2, 450, 20), (1, 333, 5)], 10)
>>> line_net((3, 333, 20), 15)
>>> line_net((0, 100, 20))
>>> line_net((1, -1, 20))
>>> line_net((1, 0, 20)), line_net((2, 70, 5), 100), line_net((2, 70, 5))
>>> line_net((1, 100, 20), 101)
>>> line_net((1, 100, 20), -1)
>>> vat_groups([(1, 10, 5), (1, 7, 7), (1, 200, 0)])
>>> summary([(1, 1000, 20)], 10, 300, True)
>>> summary([(1, 1000, 20)], prepaid=1500)
>>> summary([])
"""

from collections import defaultdict


def _validate(quantity, unit_price, discount):
    if quantity < 1:
        raise ValueError("quantity must be positive")
    if unit_price < 0:
        raise ValueError("negative price")
    if not 0 <= discount <= 100:
        raise ValueError("discount out of range")


def line_net(line, discount=0):
    quantity, unit_price, _ = line
    _validate(quantity, unit_price, discount)
    amount = quantity * unit_price
    return amount - amount * discount // 100


def vat_groups(lines, discount=0):
    nets = defaultdict(int)
    for line in lines:
        nets[line[2]] += line_net(line, discount)
    groups = []
    for rate in sorted(nets, reverse=True):
        vat = (nets[rate] * rate + 50) // 100
        groups.append((rate, nets[rate], vat))
    return groups


def summary(lines, discount=0, prepaid=0, exempt=False):
    if not lines:
        raise ValueError("empty invoice")
    groups = vat_groups(lines, discount)
    net = sum(group[1] for group in groups)
    vat = 0 if exempt else sum(group[2] for group in groups)
    return {"net": net, "vat": vat, "due": max(net + vat - prepaid, 0)}
