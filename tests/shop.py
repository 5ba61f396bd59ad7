"""A small pack of pull requests, written out so that tests can name its lines."""

from support import write_jsonl

from code_review_env.repositories.edits import tree_diff
from code_review_env.repositories.setups import Setup
from code_review_env.repositories.snapshots import Tree, archive_path, object_id, write_archive
from code_review_env.tasks.pull_requests import Defect, with_defects

PRICES = """def total(prices):
    result = 0
    for price in prices:
        result += price
    count = len(prices)
    if not count:
        return 0
    return result


def fee(amount):
    return 0 if amount >= 50 else 5
def tax(amount):
    return amount // 10


def label(amount, unit):
    return f"{amount} {unit}"
"""
BASE = {
    "shop/__init__.py": "",
    "shop/prices.py": "def label(amount):\n    return str(amount)\n",
    "shop/receipt.py": (
        "from shop.prices import label\n\n\ndef receipt(amount):\n    return label(amount)\n"
    ),
    "tests/conftest.py": "import pytest\n\n\n@pytest.fixture\ndef basket():\n    return [2, 3]\n",
    "tests/test_shop.py": "def test_one():\n    pass\n\n\ndef test_two():\n    pass\n",
    "data/logo.bin": "\0PNG",
    "data/long.txt": "".join(f"row {number}\n" for number in range(1, 3001)),
    "data/wide.txt": "w" * 3000 + "\n",
    "data/windows.txt": "café\r\nform\ffeed\r\n",
    **{f"many/{'n' * 200}{number:03}": "" for number in range(90)},
}
MENDED = BASE | {
    "shop/prices.py": PRICES,
    "shop/receipt.py": BASE["shop/receipt.py"].replace("label(amount)", 'label(amount, "EUR")'),
}


def _defect(line, function, text, witness, path="shop/prices.py", origin="injected", **more):
    edits = [(path, line - 1, line, text + "\n")]
    witness = f"from shop.prices import *\nfrom shop.receipt import *\nassert {witness}\n"
    place = {"path": path, "lines": [line], "function": function}
    return Defect(**place, origin=origin, edits=edits, witness=witness, **more)


TOTAL = _defect(4, (1, 8), "        result = price", "total([2, 3]) == 5")
FEE = _defect(12, (11, 12), "    return 0 if amount > 50 else 5", "fee(50) == 0")
TAX = _defect(14, (13, 14), "    return amount // 11", "tax(100) == 10", origin="regression")
CALLER = _defect(
    5,
    (4, 5),
    "    return label(amount)",
    "receipt(1) == '1 EUR'",
    path="shop/receipt.py",
    origin="omitted",
    also=[{"path": "shop/prices.py", "lines": [17], "function": (17, 18)}],
)
DEFECTS = {
    "sound": [],
    "total": [TOTAL],
    "caller": [CALLER],
    "two": [FEE, TAX],
    "three": [TOTAL, FEE, TAX],
}


def write_shop(folder):
    base, mended = (Tree({}, None).with_texts(texts) for texts in (BASE, MENDED))
    setup = Setup(test_files=["tests/test_shop.py"]).model_dump_json().encode()
    write_archive(archive_path(folder, "shop"), [base, mended], [setup])
    shared = {"format": 1, "env": "pr", "split": "train", "difficulty": "easy", "repo": "shop"}
    shared |= {"commit": "c" * 40, "date": 0, "number": 1, "title": "Add prices"}
    shared |= {"description": "", "base": base.id, "mended": mended.id, "setup": object_id(setup)}
    rows = []
    for name, defects in DEFECTS.items():
        head = with_defects(mended, defects)
        own = {"files": base.differences(head), "diff": tree_diff(base, head)}
        defects = [defect.model_dump() for defect in defects]
        rows.append({**shared, **own, "id": name, "defects": defects})
    write_jsonl(folder / "tasks.jsonl", rows)
    return folder
