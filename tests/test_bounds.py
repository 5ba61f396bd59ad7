"""What the server does with an agent's text is bounded. benchmarks/hostile.py has figures."""

import ast
import json
import random
import subprocess
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import classic
from websockets.sync.client import connect

from code_review_env.environments.episodes.answers import read_answer
from code_review_env.errors import TooLarge
from code_review_env.graders import grade_stage, syntax
from code_review_env.graders.lint import lint
from code_review_env.parsing import MOST_TOKENS, TooComplex, parse_untrusted
from code_review_env.sandbox import SANDBOX, Expression, Job, Raised, Returned
from code_review_env.server.messages import MOST_VALUES, require_few_values
from code_review_env.tasks import open_pack

STARTS = ("", "import ", "from ", "def f(", "f'", "#\n", "```\n", "{", "a: 0x", "<think>", '"""')
PIECES = (*"a.,;([{}'\"\\#` \né=", "a.", "{a}", "{}", "```\n", "<think>", "import a\n", "not ")
# Reads each text as the server would, and prints how far that raised its peak memory, in MB.
READER = """
import ast
import json, resource, sys
from code_review_env.environments.episodes.answers import read_answer
from code_review_env.graders import lint, syntax
from code_review_env.parsing import MOST_TOKENS, parse_untrusted

def read(start, unit):
    def text(size):
        return start + unit * (size // len(unit)) + "a"

    for env in ("review", "fix", "pr"):
        read_answer(env, text(40_000))
    for code in map(text, (MOST_TOKENS - 20, 256 << 10)):
        try:
            tree = syntax.parse(code, parse_untrusted)
        except syntax.TooDeep:
            continue
        lint._mask_comments(code)
        if tree:
            syntax.names_read(tree), syntax.nesting_depth(tree), syntax.most_decisions(tree)

def peak():
    return int(open("/proc/self/status").read().split("VmHWM:")[1].split()[0]) >> 10

read("", "a" * 1000)
before = peak()
resource.setrlimit(resource.RLIMIT_DATA, (1 << 30, 1 << 30))
for shape in json.load(sys.stdin):
    read(*shape)
print(peak() - before)
"""


@pytest.mark.slow
def test_no_repeated_text_takes_much_memory_to_read():
    rng = random.Random(0)
    shapes = [("import ", "a."), ("def f(", "a,"), ("", "a;"), ("#\na: 0x", "f")]
    shapes += [(rng.choice(STARTS), "".join(rng.choices(PIECES, k=3))) for _ in range(6)]
    command = [sys.executable, "-c", READER]
    assert int(subprocess.check_output(command, input=json.dumps(shapes).encode())) < 100


@pytest.mark.parametrize(
    "code",
    [
        "import " + "a." * 300 + "a",
        "import " + "a\u00b7 \\\n . " * 300 + "a",
        "f'" + "{a}" * 10_000 + "'",
        *(start + "a," * MOST_TOKENS for start in ("", "'#',", '"""\n#""",', "#\r", "f'''#{")),
    ],
    ids=range(8),
)
def test_code_that_would_cost_the_parser_much_is_not_parsed(code):
    with pytest.raises(TooComplex):
        parse_untrusted(code)


def test_long_plain_code_is_parsed():
    function = "def f(a):\n    # " + "Why it is so. " * 10 + "\n    return a.b + {1: 2}[a]\n\n\n"
    assert len(parse_untrusted(function * 1000).body) == 1000


@pytest.mark.parametrize(
    "extra",
    ["import " + "a." * 100_000 + "a", "a: 0x" + "f" * 9000, "import " + "os," * 9000 + "os"],
    ids=["a dotted name", "a huge annotation", "a reply of gigabytes from Ruff"],
)
def test_such_code_is_graded_like_any_other(extra):
    stage = open_pack("classic").select("refactor")[0].task().stages[0]
    verdict = grade_stage(stage, f"{stage.solution}\n\ndef unused():\n    {extra}\n")
    assert 0 <= verdict.reward < 1
    assert lint(stage.solution) == []


@pytest.mark.parametrize("filler", ["Hm, so. " * 400_000, "Hm.\n" * 100_000], ids=["long", "tall"])
def test_an_answer_is_read_at_either_end_of_a_huge_reply(filler):
    solution = classic("easy_001").solution
    answer, draft = f"```python\n{solution}```\n", "```python\ndef draft(): pass\n```\n"
    for text in (f"<think>{draft}{filler}</think>{answer}", answer + filler):
        assert read_answer("fix", text).action.fixed_code == solution
    assert not read_answer("fix", f"<think>{filler}{answer}").readable


def test_a_jobs_results_are_kept_only_up_to_a_total():
    sources = ["'a' * 3_000_000"] * 3 + ["1"]
    outcomes = SANDBOX.run(Job("", [[*map(Expression, sources)]])).outcomes
    assert [*map(type, outcomes)] == [Returned, Returned, Raised, Returned]


def test_a_result_that_will_not_be_read_is_not_kept():
    job = Job("", [[Expression("b'a' * 0x300000"), Expression("1")]], longest_result=100)
    long, short = SANDBOX.run(job).outcomes
    assert (len(long.encoded), long.size, short.value()) == (100, 0x300000 + len("b300000;"), 1)


@given(st.lists(st.text('"\\,[{aĢ'), max_size=12), st.sampled_from(["utf-8", "utf-16"]))
def test_values_are_counted_outside_strings(texts, encoding):
    data = json.dumps(texts, ensure_ascii=False)
    require_few_values(data.encode(), most=len(texts) + 1)
    with pytest.raises(TooLarge):
        require_few_values(f"[{data},0]".encode(encoding), most=len(texts) or 1)


def test_a_message_of_too_many_values_is_refused_and_the_episode_goes_on(http, url):
    crowd = {"type": "step", "data": [[]] * MOST_VALUES}
    for route in ("/reset", "/step", "/grade", "/mcp", "/web/play"):
        assert http.post(route, json=crowd).status_code == 413
    for route in ("/ws", "/mcp"):
        with connect(url.replace("http", "ws") + route) as socket:
            socket.send(json.dumps(crowd))
            assert "JSON values" in socket.recv()
            socket.send("{}")
            assert "JSON values" not in socket.recv()


@pytest.mark.parametrize("blocks", [0, 40, 90])
@pytest.mark.parametrize(("opening", "closing"), [("-", ""), ("a[:,", "]"), ("[*", "]")])
def test_a_tree_is_too_deep_exactly_when_it_has_over_149_levels(blocks, opening, closing):
    def levels(nodes):
        below = [child for node in nodes for child in ast.iter_child_nodes(node)]
        return 1 + levels(below) if below else 0

    above, seen = "".join(f"{' ' * n}if a:\n" for n in range(blocks)) + " " * blocks, set()
    for times in range(20, 150):
        code = f"{above}{opening * times}a{closing * times}"
        seen.add(is_too_deep := levels([ast.parse(code)]) > 149)
        assert (syntax.parse_or_none(code) is None) == is_too_deep
    assert seen == {True, False}
