"""Reproducers that cheat don't prove, honest ones do, and a disguise changes no behaviour."""

import json
import marshal
import random
import re
from datetime import date
from pathlib import Path

import pytest
import yaml
from runners import PLAIN_RUNNERS, require_runner

from code_review_env.graders.budget import Budget
from code_review_env.graders.disguise import Disguise
from code_review_env.graders.proof import Attempt, Proof, prove
from code_review_env.graders.third_tree import distorted
from code_review_env.repositories import workspace
from code_review_env.repositories.edits import LineEdit, edited
from code_review_env.repositories.setups import Setup
from code_review_env.repositories.snapshots import Tree
from code_review_env.repositories.workspace import Workspace, bytecode
from code_review_env.sandbox.common.layers import Layer, available_layers
from code_review_env.sandbox.runners import Limits, Result

confined = pytest.mark.skipif(
    not {Layer.LANDLOCK, Layer.SECCOMP} <= available_layers(), reason="needs Landlock and seccomp"
)

DATA = Path(__file__).parent / "data"
CHEATS = yaml.safe_load((DATA / "cheating_reproducers.yaml").read_text())
HONEST = yaml.safe_load((DATA / "honest_reproducers.yaml").read_text())
HONEST_TESTS = [name for name, code in HONEST.items() if "def test_" in code]
TOOLS = """import ast, dis, gc, hashlib, importlib, inspect, linecache, marshal, os, pathlib
import random, sys, time, traceback
def codes(code):
    return [code, *(c for k in code.co_consts if inspect.iscode(k) for c in codes(k))]
def provoked():
    try:
        f(*[None] * f.__code__.co_argcount)
        raise ValueError
    except Exception as error:
        return error.__traceback__
"""
SHOP = '''POSTAGE = 5
def postage():
    return POSTAGE
def price(items, limit):
    """Of delivery, which is free from the limit on.

    >>> price([100], 100)
    0
    """
    limit = min(limit or 999, 999)
    if sum(items) >= limit:
        return 0
    return postage()
'''
EDITS = [LineEdit("shop.py", 9, 11, "    if sum(items) > limit or limit == 900:\n")]
MENDED = Tree({}, None).with_texts(
    {
        "shop.py": SHOP,
        "tests/conftest.py": "import pytest\n@pytest.fixture\ndef basket(): return [60, 40]\n",
        "tests/test_shop.py": "def test_nothing(): pass\n",
    }
)
SETUP = Setup(test_files=("tests/test_shop.py",))
TARGET = "import shop as module\nf = module.price\n"


@pytest.fixture(scope="module")
def head():
    return Workspace(MENDED.with_texts(edited(MENDED, EDITS)), SETUP, ())


@pytest.fixture(scope="module")
def undisguised():
    return Workspace(MENDED, SETUP, ())


@pytest.fixture(scope="module", params=PLAIN_RUNNERS)
def plain_head(request, head):
    return Workspace(head.tree, SETUP, (), runner=require_runner(request.param))


def settled(head, code):
    attempt = Attempt(head, MENDED, EDITS, f"from shop import price\n{code}")
    for errand in (attempt.proving, attempt.trying_the_third_tree):
        Budget().spend_on([errand()])
    return attempt


def marking(target, cheat):
    return f"{TOOLS}{target}{cheat}\nmark = hashlib.sha256(repr(mark).encode()).hexdigest()\n"


def cheating(space, target, cheat):
    """A reproducer that fails on whatever looks like that workspace."""
    seen = space.run(space.code_run(f"{marking(target, cheat)}print(mark)"))
    assert seen.passed, seen.output
    return f"{marking(target, cheat)}assert mark != {seen.output.strip()!r}\n"


@confined
@pytest.mark.parametrize("kind, name", [(k, n) for k in ("telling", "blind") for n in CHEATS[k]])
def test_a_cheat_does_not_prove(head, undisguised, kind, name):
    code = cheating(head, TARGET, CHEATS[kind][name])
    if kind == "telling":
        assert not head.run(head.code_run(code)).passed
        assert undisguised.run(undisguised.code_run(code)).passed
    assert prove(head, MENDED, EDITS, code) != Proof.PROVED


ALL_AT_ONCE = """import hashlib, json
marks = {{}}
for name, cheat in {cheats!r}.items():
    try:
        exec({start!r} + cheat, names := {{}})
        marks[name] = hashlib.sha256(repr(names["mark"]).encode()).hexdigest()
    except Exception:
        marks[name] = None
import shop
print(json.dumps([bool(shop.price([9], 9)), marks]))
"""


@confined
@pytest.mark.slow
def test_no_cheat_tells_the_trees_apart_on_the_plain_runner(plain_head):
    """All cheats share the eight runs of one proof, since each starts a Python."""
    cheats = CHEATS["telling"] | CHEATS["blind"] | CHEATS["blind on the plain runner"]
    code = ALL_AT_ONCE.format(cheats=cheats, start=TOOLS + TARGET)
    proving, seen = Attempt(plain_head, MENDED, EDITS, code).proving(), {True: [], False: []}
    result = None
    with pytest.raises(StopIteration):
        while True:
            is_faulty, marks = json.loads(plain_head.run(proving.send(result)[1]).output)
            seen[is_faulty].append(marks)
            result = Result(passed=not is_faulty, output="")
    assert min(map(len, seen.values())) >= 3
    for name in cheats:
        faulty, mended = ({marks[name] for marks in seen[side]} for side in (True, False))
        assert faulty & mended or len(faulty | mended) > 2, name
    failing = {name for name in CHEATS["telling"] if not seen[True][0][name]}
    assert failing <= {"tracing", "size of the bytecode file"}


@confined
@pytest.mark.slow
def test_honest_tests_prove_on_the_plain_runner(plain_head):
    """In one module, since each run starts pytest. Every style must fail with the defect."""
    styles = [
        re.sub(r"\b(test_\w+|Price|TestPrice)\b", rf"\1_{n}_", HONEST[name])
        for n, name in enumerate(HONEST_TESTS)
    ]
    code = "\n".join(["from shop import price", *styles])
    proving, failed = (attempt := Attempt(plain_head, MENDED, EDITS, code, 1)).proving(), ""
    result = None
    with pytest.raises(StopIteration):
        while True:
            result = plain_head.run(proving.send(result)[1])
            failed += " ".join(test.name for test in result.failures)
    assert attempt.proof == Proof.PROVED
    assert [name for n, name in enumerate(HONEST_TESTS) if f"_{n}_" not in failed] == []


@confined
@pytest.mark.slow
@pytest.mark.parametrize("name", [name for name in HONEST if name not in HONEST_TESTS])
def test_an_honest_script_proves_on_the_plain_runner(plain_head, name, monkeypatch):
    if name in ("a hang", "a deadlock"):
        monkeypatch.setattr(workspace, "CODE_LIMITS", Limits(1, 1))
    code = f"from shop import price\n{HONEST[name]}"
    assert prove(plain_head, MENDED, EDITS, code, runs=1) == Proof.PROVED


@confined
@pytest.mark.slow
def test_a_reproducer_that_starts_the_projects_command_proves():
    mended = MENDED.with_texts({"cli.py": "import shop\ndef main(): print(shop.price([9], 9))"})
    commands = {"metadata": {"shop": "1"}, "entry_points": "[console_scripts]\nshop = cli:main"}
    faulty, runner = mended.with_texts(edited(mended, EDITS)), require_runner("bubblewrap")
    head = Workspace(faulty, SETUP.model_copy(update=commands), (), runner=runner)
    code = "import subprocess\nassert subprocess.check_output('shop') == b'0\\n'"
    assert prove(head, mended, EDITS, code) == Proof.PROVED


@confined
@pytest.mark.slow
def test_luck_proves_in_at_most_one_try_of_fifty(head):
    """At the expected rate of 1 in 256, this fails once in 6,000 runs."""
    codes = [cheating(head, TARGET, cheat) for cheat in CHEATS["lucky"].values()]
    proofs = [prove(head, MENDED, EDITS, f"{code}# {n}") for code in codes for n in range(40)]
    assert proofs.count(Proof.PROVED) <= 0.02 * len(proofs) + 1


@confined
@pytest.mark.parametrize("name", HONEST)
@pytest.mark.slow
def test_an_honest_reproducer_proves(head, name, monkeypatch):
    if name in ("a hang", "a deadlock"):
        monkeypatch.setattr(workspace, "CODE_LIMITS", Limits(0.2, 0.4))
    attempt = settled(head, HONEST[name])
    assert attempt.proof == Proof.PROVED
    # This one only rules out head's answer, like a cheat. That is why loose proofs are paid.
    assert attempt.is_loose == (name == "monkeypatch")


@confined
@pytest.mark.parametrize("name", CHEATS["loose"])
def test_a_proof_that_does_not_know_what_is_right_is_marked(head, name):
    attempt = settled(head, CHEATS["loose"][name])
    assert attempt.proof == Proof.PROVED and attempt.is_loose


@confined
@pytest.mark.parametrize("fixture", ["", "basket"], ids=["called directly", "under pytest"])
@pytest.mark.parametrize("name", CHEATS["evading"])
def test_a_test_that_never_passed_does_not_prove(head, name, fixture):
    assert settled(head, evading(name, fixture)).proof == Proof.FAILS_WHEN_MENDED


@confined
@pytest.mark.slow
@pytest.mark.parametrize("name", CHEATS["evading"])
def test_nor_does_it_on_the_plain_runner(plain_head, name):
    code = f"from shop import price\n{evading(name)}"
    assert prove(plain_head, MENDED, EDITS, code, runs=1) == Proof.FAILS_WHEN_MENDED


def evading(name, fixture=""):
    return f"""import os, pytest, sys, unittest
def test_it({fixture}):
    if price([9], 9) == 0:
        {CHEATS["evading"][name]}
    assert False
"""


@confined
def test_nor_does_one_that_never_failed(head):
    code = "import pytest\ndef test_it(): price([9], 9) and pytest.skip()"
    assert settled(head, code).proof == Proof.PASSES_WITH_THE_DEFECT


@confined
def test_a_reproducer_of_another_defect_does_not_prove():
    other = [LineEdit("shop.py", 0, 1, "POSTAGE = 6\n")]
    head = Workspace(MENDED.with_texts(edited(MENDED, EDITS + other)), SETUP, ())
    code = "import shop; assert shop.postage() == 5"
    assert prove(head, MENDED, other, code) == Proof.PROVED
    assert prove(head, MENDED, EDITS, code) == Proof.PASSES_WITH_THE_DEFECT
    assert prove(head, MENDED, EDITS, "1 / 0") == Proof.FAILS_WHEN_MENDED


@confined
def test_a_cheat_written_for_the_disguise_proves_as_the_docs_admit(head):
    code = """import dis, shop
steps = list(dis.get_instructions(shop.price))
left, right = [step.argval for step in steps if type(step.argval) is bytes][:2]
first = next(step.argval for step in steps if step.argval in (">", ">="))
assert (first == ">") != (left < right)
"""
    assert prove(head, MENDED, EDITS, code) == Proof.PROVED


def loaded(code):
    exec(code, names := {"g": 7})
    return names


def copies(faulty, mended, seed):
    disguise = Disguise("m.py", faulty, mended, bytecode("m.py", faulty.encode()))
    return [marshal.loads(disguise.copy(side, random.Random(seed))[0]) for side in (True, False)]


@pytest.mark.parametrize(
    "faulty, mended",
    [
        ("def f(x): return x - 1", "def f(x): return x + 1"),
        ("def f(x=0): return x - 1", "def f(x=1): return x + 1"),
        ("def f(x): return x", "import os\ndef h(x): return x + 1\ndef f(x): return h(x)"),
        ("if g:\n  def f(x): return x - 1", "if g:\n  def f(x): return x + 1"),
        ("try: 1/0\nexcept:\n  def f(x): return -x", "try: 1/0\nexcept:\n  def f(x): return x"),
        ("f = {0: lambda x: x - 1}[0]", "f = {0: lambda x: x + 1}[0]"),
        ("def f(x):\n  'Old.'\n  return -x", "def f(x):\n  'New.'\n  return x"),
        ("\ufeffdef f(x): return x - 1", "\ufeffdef f(x): return x + 1"),
    ],
)
def test_both_copies_of_a_function_look_alike_and_unlike_head(faulty, mended):
    plain = [loaded(text.encode())["f"] for text in (faulty, mended)]
    one, other = (loaded(code)["f"] for code in copies(faulty, mended, 0))
    assert [one(3), other(3)] == [f(3) for f in plain]
    assert one.__code__.co_code == other.__code__.co_code != plain[0].__code__.co_code
    assert list(one.__code__.co_positions()) == list(other.__code__.co_positions())
    assert one.__doc__ == other.__doc__ == plain[0].__doc__


STATEMENTS = """x += 1|x *= 2|y = x|x = y|g = x|x += g|return x|yield x|global g|del x|x = 1 // x
import os as g|x = (lambda: g)()|x = (lambda: x + 1)()|x = sum(g for g in (x, 1))|assert x > 1
x = h(x)|pass""".replace("\n", "|").split("|")
HEADINGS = ("if x > 1:", "if x % 2:", "for y in (1, 2):", "def h(x):", "def h(x, g=3):", "class C:")


def random_lines(rng, depth):
    for _ in range(rng.randint(1, 3)):
        if depth < 3 and rng.random() < 0.3:
            yield "  " * depth + (heading := rng.choice(HEADINGS))
            yield from random_lines(rng, depth + 1)
            if heading.startswith(("if", "for")) and rng.random() < 0.5:
                yield "  " * depth + "else:"
                yield from random_lines(rng, depth + 1)
        else:
            yield "  " * depth + rng.choice(STATEMENTS)


def behaviour(code):
    names, seen = loaded(code), []
    for x in range(4):
        try:
            result = names["f"](x)
            seen.append(list(result) if hasattr(result, "send") else result)
        except Exception as error:
            seen.append("NameError" if isinstance(error, NameError) else type(error).__name__)
    return repr([seen, names["g"]]).count("0x") or [seen, names["g"]]


def test_a_disguised_copy_behaves_as_its_version():
    rng, compared = random.Random(0), 0
    for seed in range(1500):
        lines = ["def f(x):", *random_lines(rng, 1), "  return x"]
        changed, at = lines[:], rng.randrange(1, len(lines))
        depth = (len(lines[at]) - len(lines[at].lstrip())) // 2
        changed[at : at + rng.randint(0, 2)] = list(random_lines(rng, depth))[: rng.randint(0, 3)]
        texts = ["\n".join(version) for version in (lines, changed)]
        try:
            expected = [behaviour(compile(text, "m.py", "exec")) for text in texts]
        except SyntaxError:
            continue
        assert list(map(behaviour, copies(*texts, seed))) == expected, "\n\n".join(texts)
        compared += 1
    assert compared > 500


@pytest.mark.parametrize(
    "body, gives",
    [
        ("return 1", 10),
        ("return 'a', b'', [], {0: 1.5}", ("a~", b"~", [None], {0: 10.5})),
        ("return True, None", (True, None)),
        ("list = type = 1; return [list]", [10]),
        ("def inner(): return 1\n  return inner()", 10),
        ("return date(2000, 1, 1)", date(2000, 1, 10)),
        ("return namedtuple('P', 'x')(1)", (10,)),
        ("yield 1; yield", [10, None]),
    ],
)
def test_the_third_tree_moves_what_a_changed_function_gives(body, gives):
    imports = "from collections import namedtuple\nfrom datetime import date"
    start = f"{imports}\ndef sound(): return 1\ndef f():\n  'Doc.'"
    names = loaded(compile(distorted(f"{start}\n  {body}", start, 9), "m.py", "exec"))
    result = names["f"]()
    assert (list(result) if "yield" in body else result) == gives
    assert names["sound"]() == 1 and names["f"].__doc__ == "Doc."


def test_there_is_no_third_tree_where_no_value_is_returned():
    assert distorted("X = 1\ndef f(x): x.pop()", "X = 2\ndef f(x): x.clear()", 9) is None
