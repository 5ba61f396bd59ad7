import json
import textwrap

import pytest
from support import CLAMP, ROOT, write_jsonl

from code_review_env.authoring.generator.bugs import KINDS
from code_review_env.authoring.generator.examples import calls_from_doctests
from code_review_env.authoring.generator.rewrites import REWRITES
from code_review_env.authoring.generator.source import Source, repetitions, shape
from code_review_env.tasks import open_pack

FILES = {
    "__init__.py": "from .money import *\nopen(MARKER, 'w')\n",
    "money.py": """
        RATE = 20


        def percent(cents):
            return cents * RATE // 100  # rounds down
        """,
    "orders.py": '''
        import os
        import numpy
        from . import percent


        def total(prices, free_from=50):
            """The prices plus tax, plus 5 for shipping unless they come to `free_from` (é).

            >>> basket = [10, 20]
            >>> total(basket)
            41
            >>> total([50]) == 60
            True
            """
            net = sum(prices)
            if net < free_from:  # small orders pay for shipping
                return net + percent(net) + 5
            return net + percent(net)


        def longest(words: list[str], least: int = 0) -> str | None:
            """The first of the longest words, or None if none has `least` letters."""
            best = None
            for word in words:
                if len(word) >= least and (best is None or len(word) > len(best)):
                    best = word
            return best


        def mean(values: list[int]):
            return numpy.mean(values)


        def token(size: int):
            return os.urandom(size + 9).hex()


        def letters(text: str):
            return list(set(text + "abcdef"))


        def save(path: str):
            return open(MARKER, "w").write(path)


        def mystery(thing):
            return thing
        ''',
    "old.py": "print 'hello'\n",
}


def write_source(folder, newline="\n", encoding="utf-8"):
    folder.mkdir(parents=True)
    for name, text in FILES.items():
        text = textwrap.dedent(text).replace("MARKER", repr(str(folder / "ran")))
        (folder / name).write_text(text, encoding, newline=newline)
    return folder


@pytest.fixture
def shop(tmp_path):
    return write_source(tmp_path / "shop")


@pytest.mark.slow
def test_a_folder_yields_proven_tasks_and_says_what_it_skipped(cli, shop, tmp_path):
    status, out, err = cli("generate", shop, "--out", tmp_path / "shop.jsonl")
    assert status == 0 and "programs" in err
    for reason in (
        "not Python that can be read: shop.old",
        "needs a module that the sandbox doesn't have: orders.mean (numpy)",
        "does not give the same results every time",
        "has no example that returns plain data: orders.save",
        "has no doctests or simple annotations",
    ):
        assert reason in out
    assert not (shop / "ran").exists()

    pack = open_pack(tmp_path / "shop.jsonl")
    assert {(entry.program, entry.env) for entry in pack} == {
        (program, env)
        for program in ("orders.total", "orders.longest")
        for env in ("fix", "review")
    }
    status, out, _ = cli("check", tmp_path / "shop.jsonl")
    assert status == 0 and "warning" not in out and "no cases" not in out
    for task in (entry.task() for entry in pack.select("fix") if entry.program == "orders.total"):
        assert "# rounds down" in task.broken_code and '"""' not in task.broken_code
        assert not any(case.hidden and case.run in task.description for case in task.cases)


@pytest.mark.slow
def test_the_seed_decides_the_pack_however_the_files_were_saved(cli, shop, tmp_path, monkeypatch):
    def generated(source, *flags):
        assert (
            cli("generate", source, "--out", tmp_path / "p.jsonl.gz", "--limit", 20, *flags)[0] == 0
        )
        assert len(open_pack(tmp_path / "p.jsonl.gz")) == 20
        return (tmp_path / "p.jsonl.gz").read_bytes()

    write_source(tmp_path / "site/windows_shop", "\r\n", "utf-8-sig")
    monkeypatch.syspath_prepend(tmp_path / "site")
    first = generated(shop)
    assert generated("windows_shop") == first
    assert generated(shop, "--seed", 1) != first
    assert not (tmp_path / "site/windows_shop/ran").exists()


@pytest.mark.parametrize(
    ("source", "why"),
    [
        ("{shop}/money.py", "has no doctests or simple annotations"),
        ("{shop}/__init__.py", "There is no Python function or class there"),
        ("no_such_thing", "is no file, folder or installed module"),
        ("textwrap", "Submissions may import textwrap"),
    ],
)
def test_a_source_that_yields_nothing_says_why(cli, shop, own_pack, source, why):
    before = own_pack.read_bytes()
    status, out, err = cli("generate", source.format(shop=shop), "--out", own_pack)
    assert status == 1 and why in out + err and own_pack.read_bytes() == before


@pytest.mark.slow
def test_a_probe_that_proves_nothing_is_reported(cli, tmp_path):
    original = ROOT / "programs/security/chat_fragment_assembler"
    (tmp_path / "chat.py").write_text(original.with_suffix(".py").read_text())
    variants = original.with_suffix(".yaml").read_text()
    (tmp_path / "chat.yaml").write_text(variants.replace("waiting() > 10", "waiting() < 0"))
    status, out, err = cli("generate", tmp_path / "chat.py", "--out", tmp_path / "p.jsonl")
    assert status == 1 and "has a probe that doesn't tell" in out + err


def test_doctests_become_calls_that_stand_alone():
    lines = ["a = [1]", "b = 2", "a.append(b)", "print(f(a))", "a = []", "f(a) == 3", "f("]
    calls = calls_from_doctests("".join(f">>> {line}\n" for line in lines), skip=lambda _: False)
    assert list(calls) == [
        "a = [1]\nb = 2\na.append(b)",
        "a = [1]\nb = 2\na.append(b)\nf(a)",
        "a = []\nf(a)",
    ]


@pytest.mark.parametrize(
    ("kind", "right", "wrong"),
    [
        ("boundary", "return 'é' < a <= b", "return 'é' < a < b"),
        ("forgotten_one", "return a[b - 1]", "return a[b]"),
        ("and_for_or", "return (a) and b", "return (a) or b"),
        ("falsy_for_none", "return a is None", "return not a"),
        ("overwrite", "a += b  # sum", "a = b  # sum"),
        ("swapped_arguments", "g(a,  b)", "g(b,  a)"),
        ("aliasing", "return list(a)", "return a"),
        ("missing_guard", "if a:\n        return\n    g()", "g()"),
        (
            "early_return",
            "for c in a:\n        g()\n    return b",
            "for c in a:\n        g()\n        return b",
        ),
        ("swallowed_exception", "raise E", "return None"),
    ],
)
def test_a_bug_changes_only_its_own_text(kind, right, wrong):
    source = Source(f"def f(a, b):\n    {right}\n")
    changes = source.find(KINDS[kind].find, [source.tree])
    assert f"def f(a, b):\n    {wrong}\n" in [source.apply(change) for change in changes]


@pytest.mark.parametrize("rewrite", REWRITES, ids=lambda rewrite: rewrite.__name__)
def test_every_rewrite_applies_to_real_code(rewrite):
    sources = (Source(path.read_text()) for path in sorted((ROOT / "programs").rglob("*.py")))
    assert any(s.apply(c) not in (None, s.text) for s in sources for c in s.find(rewrite, [s.tree]))


def test_the_shape_of_code_ignores_names_and_layout_only():
    assert shape("def f(a):\n  return a+1 # x") == shape("def f(b):\n    return b + 1")
    assert shape("def f(a, b): return a") != shape("def f(a, b): return b")


@pytest.mark.parametrize(
    ("code", "count"),
    [("a >= a", 1), ("a.b = a.b", 1), ("min(a, a) - b[b]", 2), ("a >= b", 0), ("f(0, 0)", 0)],
)
def test_a_value_set_against_itself_is_counted(code, count):
    assert repetitions(code) == count


def audited(cli, pack):
    status, out, _ = cli("audit", pack, "--json")
    return status, {(row["env"], row["policy"]): row for row in json.loads(out)["policies"]}


def test_audit_tells_the_truth_about_classic(cli):
    status, rows = audited(cli, "classic")
    # 5 + 3 bugs on easy and medium diffs, 5 + 3 on hard ones, and 5 false alarms.
    flagging = (5 * 0.9 + 3 * 0.83 + 5 * 0.85 + 3 * 0.8 + 5 * 0.15) / 21
    assert rows["review", "always flag, critical"]["scores"]["all"] == pytest.approx(
        flagging, abs=1e-6
    )
    assert [rows[env, "oracle"]["scores"]["all"] for env in ("review", "fix", "refactor")] == [
        0.9,
        1,
        1,
    ]
    assert status == 0 and "may be chance" in cli("audit", "classic")[1]


@pytest.mark.parametrize(
    ("change", "policy"),
    [
        ({"broken_code": CLAMP["solution"]}, "unchanged code"),
        ({"cases": [{"run": "clamp", "raises": "NameError", "hidden": True}]}, "empty code"),
        (
            {
                "cases": [
                    {"run": f"clamp({n}, 0, 3)", "expect": "3", "hidden": n > 4} for n in (4, 5)
                ]
            },
            "constant result",
        ),
        ({"cases": CLAMP["cases"][:2]}, "table of public cases"),
    ],
)
def test_audit_catches_a_weak_fix_task(cli, tmp_path, own_pack, change, policy):
    status, rows = audited(cli, write_jsonl(tmp_path / "weak.jsonl", [{**CLAMP, **change}]))
    assert status == 1 and rows["fix", policy]["too_good"]
    assert audited(cli, own_pack)[0] == 0


@pytest.mark.parametrize(
    ("tell", "policy"),
    [
        ("y = pickle", "hints only"),
        ("y = 1\ny = 1\ny = 1", "diff size"),
        ("y = oops", "bag of tokens, logic twins"),
        ("y = 1", "id and difficulty"),
    ],
)
def test_audit_catches_a_label_that_is_given_away(cli, tmp_path, tell, policy):
    tasks = [
        {
            "id": f"{n}-{k}" if policy.startswith("id") else f"{n}-{(n + k) % 2}",
            "env": "review",
            "difficulty": "easy",
            "description": "",
            "split": "train" if n % 4 < 2 else "test",
            "files": [{"path": "a.py", "after": tell if label == "bug" else "y = 1"}],
            "label": label,
            "severity": "medium",
            "weakness": "wrong-value",
            "explanation": "So.",
        }
        for n in range(100, 140)
        for k, label in enumerate(("bug", "safe"))
    ]
    status, rows = audited(cli, write_jsonl(tmp_path / "leaky.jsonl", tasks))
    assert status == 1 and rows["review", policy]["too_good"]
    assert not rows["review", "always approve"]["too_good"]
