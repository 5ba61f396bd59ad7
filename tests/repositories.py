"""Tiny git histories to mine. `python repositories.py FOLDER` makes `shop` there."""

import os
import subprocess
import sys
from datetime import date, timedelta
from pathlib import Path


class Repository:
    """Each commit is a day after the last, by default from 2024 on, so its id never varies."""

    def __init__(self, folder, day=None):
        self.folder, self.shas = Path(folder), {}
        self._day = date.fromisoformat(day or "2024-01-01")
        self.folder.mkdir(parents=True)
        self.git("init", "--initial-branch=main")

    def delete(self, name):
        (self.folder / name).unlink()
        return self

    def git(self, *arguments, given=""):
        who = {"NAME": "Ada Writer", "EMAIL": "ada@example.org", "DATE": f"{self._day}T12:00:00Z"}
        env = {f"GIT_{role}_{k}": v for role in ("AUTHOR", "COMMITTER") for k, v in who.items()}
        env |= {"GIT_CONFIG_GLOBAL": os.devnull, "GIT_CONFIG_NOSYSTEM": "1"}
        command = ["git", "-C", self.folder, *arguments]
        options = {"input": given, "env": os.environ | env, "text": True}
        return subprocess.check_output(command, **options).strip()

    def edit(self, files):
        """A text is added to the end of its file, and a pair is a replacement in it."""
        for name, change in files.items():
            path = self.folder / name
            path.parent.mkdir(parents=True, exist_ok=True)
            old = path.read_bytes().decode() if path.exists() else ""
            new = old + change if isinstance(change, str) else old.replace(*change)
            path.write_bytes(new.encode())
        return self

    def commit(self, message, files=None):
        self.edit(files or {}).git("add", "--all", "--force")
        self.git("commit", "--allow-empty", "-m", message)
        self.shas[message.partition("\n")[0]] = self.git("rev-parse", "HEAD")
        self._day += timedelta(days=1)
        return self


def a_test(name, *checks):
    return f"\n\ndef test_{name}():\n" + "".join(f"    assert {check}\n" for check in checks)


SOURCE, TESTS = "shop/prices.py", "tests/test_prices.py"
PRICES = '''\
def total(prices):
    """The sum of the prices."""
    return sum(prices)


def cheapest(prices):
    """The lowest price, or 0 if there is none."""
    if not prices:
        return 0
    return sorted(prices)[0]


def tax(amount):
    """A tenth of the amount."""
    return amount // 10
'''
BILL = '''\
from shop.prices import tax


def bill(amount):
    """The amount with its tax."""
    return amount + tax(amount)
'''
SHIPPING = '''

def shipping(weight, free_from):
    """Shipping costs the weight plus one, and is free from a weight on."""
    if weight >= free_from:
        return 0
    return weight + 1
'''
SHIPPING_TESTS = a_test("shipping", "prices.shipping(2, 5) == 3") + a_test(
    "free_shipping", "prices.shipping(5, 5) == 0"
)
DISCOUNT = '''

def discount(price, off):
    """The price less the discount, and never below zero."""
    return max(price - off, 0)
'''
DISCOUNT_TESTS = a_test("discount", "prices.discount(5, 2) == 3", "prices.discount(1, 2) == 0")
FIRST_TESTS = (
    "from shop import prices\n"
    + a_test("total", "prices.total([1, 2]) == 3")
    + a_test("cheapest", "prices.cheapest([2, 1]) == 1")
)
TRAILERS = "Signed-off-by: Ada Writer <ada@example.org>\nCo-authored-by: Bo Helper <bo@example.org>"


def shop(folder):
    repo = Repository(folder)
    bill_tests = "from shop.bill import bill\n" + a_test("bill", "bill(100) == 110")
    repo.commit(
        "Start",
        {"shop/__init__.py": "", SOURCE: PRICES, TESTS: FIRST_TESTS}
        | {"shop/bill.py": BILL, "tests/test_bill.py": bill_tests},
    )
    repo.commit(
        f"Add shipping\n\nHeavy parcels go free.\n\n{TRAILERS}",
        {SOURCE: SHIPPING, TESTS: SHIPPING_TESTS},
    )
    slow = "    if not prices:\n        return 0\n    return sorted(prices)[0]\n"
    repo.commit("Find the cheapest without sorting", {SOURCE: (slow, "    return min(prices)\n")})
    old_tax = 'tax(amount):\n    """A tenth of the amount."""\n    return amount // 10'
    new_tax = (
        'tax(amount, rate):\n    """The rate is in percent."""\n    return amount * rate // 100'
    )
    repo.commit(
        "Give tax a rate",
        {SOURCE: (old_tax, new_tax), "shop/bill.py": ("+ tax(amount)", "+ tax(amount, 10)")},
    )
    repo.commit("Add a README", {"README.md": "A shop.\n"})
    repo.commit(
        "Fix the crash of cheapest with no prices",
        {
            SOURCE: ("min(prices)", "min(prices, default=0)"),
            TESTS: a_test("cheapest_of_none", "prices.cheapest([]) == 0"),
        },
    )
    repo.git("switch", "--quiet", "--create", "discount")
    repo.commit("Add discount", {SOURCE: DISCOUNT})
    repo.commit("Test discount", {TESTS: DISCOUNT_TESTS})
    repo.git("switch", "--quiet", "main")
    repo.git("merge", "--quiet", "--no-ff", "--no-commit", "discount")
    return repo.commit("Merge pull request #7 from ada/discount\n\nOffer discounts")


if __name__ == "__main__":
    shop(Path(sys.argv[1], "shop"))
