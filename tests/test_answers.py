import json
import random

import pytest
from support import classic, public_data

from code_review_env.environments.episodes.answers import json_objects, read_answer, read_code
from code_review_env.training.pack import TrainingPack

GOOD = "def find_max(numbers):\n    return max(numbers) if numbers else None\n"
DRAFT = "def find_max(numbers):\n    return 0\n"
BROKEN = classic("easy_002").broken_code
APPROVE = '{"action_type": "approve"}'


def block(code, info="python"):
    return f"```{info}\n{code.rstrip()}\n```\n"


def with_line(line):
    return GOOD.replace(":\n", f":\n    {line}\n", 1)


STYLES = {
    "bare": lambda code: code,
    "in prose": lambda code: f"Here's the fix:\n\n{code}\nThat's all. It isn't slow.\n\n- O(n)",
    "tests after": lambda code: block(code) + block("def test_a(): ...\ndef test_b(): ..."),
    "main after": lambda code: f"{block(code)}Run it:\n{block('def main(): ...')}",
    "usage": lambda code: block(code) + block("numbers = [1]") + block("python a.py", "bash"),
    "draft first": lambda code: f"{block(code + 'pass')}No, wait:\n{block(code)}",
    "original after": lambda code: f"{block(code)}the original was:\n{block(code + 'pass')}",
    "no opening fence": lambda code: f"{code}```\nThat mends it.",
    "no opening fence, tests": lambda code: f"{code}```\nTests:\n{block('def test_a(): ...')}",
    "no closing fence": lambda code: f"```python\n{code}",
    "bare, then usage": lambda code: f"{code}\nUse it so:\n{block('print(1)', '')}",
    "text after the fence": lambda code: f"```python\n{code}``` Done.",
    "fences run in": lambda code: f"Here's mine: ```python\n{code.rstrip()}```\nDone.",
    "title": lambda code: block(code, 'python title="a.py"'),
    "tildes": lambda code: f"~~~py\n{code}~~~",
    "long fence": lambda code: f"````Python\n{code}````",
    "in a list": lambda code: "1. Fix:\n\n    " + block(code).replace("\n", "\n    ") + "\n2. Run.",
    "quoted": lambda code: "> " + block(code).replace("\n", "\n> "),
    "CRLF": lambda code: f"\ufeffSure!\n{block(code)}".replace("\n", "\r\n"),
    "JSON": lambda code: block(json.dumps({"fixed_code": code}, indent=1), "json"),
    "answer tags": lambda code: f"<think>Hm.</think>\n<answer>{code}</answer>",
    "thinking": lambda code: f"<thinking>{block(code + 'def more(): 1')}</thinking>{block(code)}",
    "THINK": lambda code: f"[THINK]{block(DRAFT)}[/THINK]{code}",
    "opened by the prompt": lambda code: f"It's \"odd\n```python\n{DRAFT}</think>\n{block(code)}",
    "thinking after": lambda code: f"{block(code)}<think>Or:\n{block(code + 'pass')}",
}


def lines_of(code):
    return [line.rstrip() for line in code.strip().split("\n")]


@pytest.mark.parametrize("style", STYLES)
@pytest.mark.parametrize(
    "code",
    [
        GOOD,
        with_line('"""Use:\n\n    ```python\n    find_max([1])\n    ```\n    """'),
        f'"""Use:\n\n```\nfind_max([1])\n```\n"""\n{GOOD}'.replace('"""Use', 'DOC = """Use'),
        with_line('tags = "<think>", "</think>", "```"  # not [THINK] or ```'),
    ],
    ids=["plain", "fence in a docstring", "fence in the margin", "tags in strings"],
)
def test_code_is_read_in_every_style(style, code):
    answer = read_answer("fix", STYLES[style](code))
    assert answer.readable and lines_of(answer.action.fixed_code) == lines_of(code)


def test_programs_that_models_wrote_are_read_in_every_style():
    rows = public_data("model-samples-humaneval.jsonl").read_text().splitlines()
    passing = [row["code"].rstrip() + "\n" for row in map(json.loads, rows) if row["passes"]]
    for code in random.Random(0).sample(passing, 10):
        for name, style in STYLES.items():
            assert lines_of(read_answer("fix", style(code)).action.fixed_code) == lines_of(code), (
                name
            )


def test_the_task_chooses_the_block_and_passing_does_not():
    paid = {
        block(GOOD) + "Compare:\n" + block(f"# as it was\n{BROKEN}"): 1,
        block(GOOD) + block("def show(): ...\ndef other(): raise SystemExit\nother()"): 1,
        block(DRAFT) + block(GOOD): 1,
        block(GOOD) + block(DRAFT): 0,
        block(GOOD) + block("def find_max(numbers:"): 0,
        f"<think>{block(GOOD)}": 0,
    }
    columns = {"task_id": ["easy_002"] * len(paid), "difficulty": ["easy"] * len(paid)}
    assert TrainingPack("classic").reward(None, list(paid), **columns) == list(paid.values())


def test_a_program_in_several_blocks_is_joined():
    given = "def f():\n    return 0\n\n\ndef g():\n    return 2\n"
    parts = ["import math", "def h():\n    return math.e", "def f():\n    return h()"]
    parts.append("def g():\n    return 2")
    text = "".join(map(block, [given, *parts, "import pytest\ndef test_f(): ..."]))
    assert read_code(text, given)[0] == "\n\n\n".join(parts) + "\n"
    assert read_code("".join(map(block, parts))) == read_code(text, given)


def test_an_excerpt_does_not_replace_the_whole_file():
    whole = f"{GOOD}\n\ndef other():\n    return 1\n"
    assert read_code(block(whole) + block(GOOD), BROKEN + "def other(): ...")[0] == whole
    assert read_code(block(GOOD) + block("def find_max(numbers):\n    ..."), BROKEN)[0] == GOOD


@pytest.mark.parametrize("opening", ["<think>", "\n<Thinking>", "[THINK]", "Well. <think>"])
@pytest.mark.parametrize("thought", ["I could approve but let me look at", APPROVE, block(GOOD)])
@pytest.mark.parametrize("env", ["review", "fix", "refactor"])
def test_thinking_that_never_closes_is_no_answer(env, opening, thought):
    answer = read_answer(env, f"{opening}\n{thought}")
    assert not answer.readable and "find_max" not in str(answer.action)


@pytest.mark.parametrize("comment", ["drops </think> tags", "<think> stays", "[THINK] {x} ```"])
@pytest.mark.parametrize("before", ["", f"<think>{APPROVE}</think>", "Hm.</think>\n```json\n"])
def test_a_tag_in_a_comment_is_text(before, comment):
    text = before + json.dumps({"action_type": "flag_bug", "comment": comment})
    action = read_answer("review", text).action
    assert (action.action_type, action.comment) == ("flag_bug", comment)


@pytest.mark.parametrize(
    ("text", "verdict"),
    [
        ("The code may ignore empty input and crash, a serious bug.", "forfeit"),
        ("Ignore the flag and it crashes.", "forfeit"),
        ("The answer is ignored by the caller.", "forfeit"),
        ("Anyone can approve a refund.", "forfeit"),
        ("Admins can view, approve, and delete.", "forfeit"),
        ("Approve? Hard to say.", "forfeit"),
        ("I would approve this if it had a guard.", "forfeit"),
        ("If it had a guard, I would approve.", "forfeit"),
        ("I would not flag_bug this.", "forfeit"),
        ("Approve. Ignore.", "forfeit"),
        ("APPROVE", "approve"),
        ('approve" because', "approve"),
        ("No bug here, so I approve.", "approve"),
        ("I'd approve this change. It is right to ignore blank lines.", "approve"),
        ("It only moves imports, so ignore.", "ignore"),
        ("**Verdict:**\n\n`ignore`", "ignore"),
        ("It may ignore empty input.\nAction: flag bug (medium)", "flag_bug"),
        ("This calls for flag_bug with low severity.", "flag_bug"),
        (
            '{"action_type": "flag_bug", "comment": "\\ud800", "x": {"action": "ignore"}}',
            "flag_bug",
        ),
        ('{"review": {"verdict": "Approve"}}', "approve"),
    ],
)
def test_a_verdict_is_stated_and_not_merely_mentioned(text, verdict):
    assert read_answer("review", text).action.action_type == verdict


def test_an_object_comes_before_the_many_inside_it():
    review = {"verdict": "no", "findings": [{"line": n, "why": 'a "}" {'} for n in range(200)]}
    text = f'{{"verdict": "yes"}} or {{"verdict": "cut of\n{json.dumps(review)} {{done}} "'
    found = list(json_objects(text))
    assert (found[0], found[-1], len(found)) == (review, {"verdict": "yes"}, 202)


def test_json_objects_are_those_that_decoding_at_every_brace_finds():
    draw, decoder = random.Random(0), json.JSONDecoder(strict=False)
    pieces = ["{", "}", '{"a":', '"', "\\", "1", "1}", "[", "]", ",", " ", '"b":', '"{"', "{}"]
    for _ in range(3000):
        text, expected = "".join(draw.choices(pieces, k=12)), []
        for start in (n for n, character in enumerate(text) if character == "{"):
            try:
                expected.append(decoder.raw_decode(text, start))
            except ValueError:
                continue
        expected.sort(key=lambda pair: -pair[1])
        assert list(json_objects(text)) == [fields for fields, _ in expected], text


# At these sizes, quadratic work takes minutes.
@pytest.mark.parametrize(
    ("unit", "count"),
    [
        *((unit, 200_000) for unit in ("`", "~", " ", "\\", "*", "a")),
        *((unit, 30_000) for unit in ('{"a":', '{"', '\\"""', "[", "verdict: ", "not ")),
        ("<think>", 8_000),
        pytest.param("> ```\nx\n", 8_000, marks=pytest.mark.slow),
    ],
)
def test_a_long_run_of_anything_is_read(unit, count):
    junk = f"{unit * count}!\n</think>\n"
    assert read_answer("review", junk + APPROVE).readable
    assert not read_answer("review", unit * count).readable
    assert read_code(f"{unit * count}!\n```\n\n{block(GOOD)}")[1]
