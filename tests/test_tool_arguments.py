"""Lists and objects that come as JSON in a string."""

import json
import re
import tracemalloc

import pytest
from hypothesis import given
from hypothesis import strategies as st
from pydantic import ValidationError

from code_review_env.environments import specs
from code_review_env.environments.episodes.tools import Tool
from code_review_env.environments.pr.tools import Finding


class Note(Tool):
    text: str = ""
    tags: list[str] = []
    either: list[str] | str = ""
    rows: list[dict[str, str]] | None = None


@given(st.lists(st.dictionaries(st.text(), st.text(), max_size=3), max_size=5))
def test_quoting_a_list_or_its_objects_changes_nothing(rows):
    for sent in (json.dumps(rows, indent=1), [json.dumps(row) for row in rows]):
        assert Note(rows=sent).rows == rows


def test_text_that_looks_like_json_stays_text():
    note = Note(text="[1]", tags='["[1]"]', either='["a"]')
    assert (note.text, note.tags, note.either) == ("[1]", ["[1]"], '["a"]')


def test_code_may_have_bare_line_ends_and_any_number_of_brackets():
    code = "x = [1, {}]\n" * 5000
    assert Note(rows=f'[{{"code": "{code}"}}]').rows == [{"code": code}]


@pytest.mark.parametrize(
    ("start", "piece", "count"),
    [
        ("", "[", 1_000_000),
        ("", "[", 1500),
        ("[", "[],", 300_000),
        ('["', '\\"', 500_000),
        ("[", "9", 1_000_000),
        ('[{"a": "\\ud800"}', "]", 1),
    ],
)
def test_what_cannot_be_read_is_refused_in_little_memory(start, piece, count):
    text = start + piece * count
    tracemalloc.start()
    try:
        with pytest.raises(ValidationError, match="valid list"):
            Note(rows=text)
        assert tracemalloc.get_traced_memory()[1] < 5 * len(text) + 100_000
    finally:
        tracemalloc.stop()


def test_no_schema_has_a_length_that_llama_cpp_makes_no_grammar_of():
    schemas = [tool.input_schema() for spec in specs() for tool in spec.environment_type.tools]
    assert max(map(int, re.findall(r'"maxLength": (\d+)', json.dumps(schemas)))) <= 1000
    with pytest.raises(ValidationError, match="at most"):
        Finding(path="a.py", line=1, comment="x" * 100_000)
