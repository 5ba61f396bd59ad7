import contextlib
from collections import Counter, OrderedDict, namedtuple
from enum import IntEnum

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st
from support import fix_task

from code_review_env.graders import grade_fix
from code_review_env.graders.compare import satisfies
from code_review_env.graders.feedback import tests_feedback as feedback
from code_review_env.sandbox import Returned
from code_review_env.sandbox.one_file.codec import MAX_DEPTH, CodecError, decode, encode
from code_review_env.tasks import Case
from code_review_env.tasks.literals import parse_literal, to_literal

scalars = st.one_of(
    st.none(),
    st.booleans(),
    st.integers(),
    st.floats(),
    st.text(st.characters(exclude_categories=())),
    st.binary(),
)
keys = st.recursive(scalars, lambda key: st.tuples(key, key) | st.frozensets(key), max_leaves=4)
values = st.recursive(
    keys | st.sets(keys),
    lambda value: st.lists(value) | st.lists(value).map(tuple) | st.dictionaries(keys, value),
    max_leaves=8,
)


@pytest.mark.slow
@given(values | st.complex_numbers())
@example(-(10**9000))
@example(["\ud83d\ude00", -0.0, True, 1, 1.0])
def test_a_value_comes_back_with_its_types(value):
    assert to_literal(decode(encode(value))) == to_literal(value)


@pytest.mark.slow
@given(values.filter(lambda value: "nan" not in to_literal(value)))
@example(10**9000)
def test_a_literal_comes_back_equal(value):
    assert parse_literal(to_literal(value)) == value


@pytest.mark.parametrize(
    ("expect", "passing"),
    [
        ("[1, {'a': (2.5, None)}, {3}]", "exact approx unordered truthy"),
        ("0", "exact approx unordered truthy"),
        ("nan", "approx truthy"),
        ("[1, nan]", "approx truthy"),
    ],
)
def test_the_expected_value_itself_passes_unless_it_has_a_nan(expect, passing):
    same = Returned(encode(parse_literal(expect)))
    ways = ("exact", "approx", "unordered", "truthy")
    passed = [way for way in ways if satisfies(Case(run="0", expect=expect, compare=way), same)]
    assert passed == passing.split()


def test_a_subclass_counts_as_its_base():
    class Liar(list):
        __iter__ = __len__ = None

    subclasses = [Counter("a"), OrderedDict(a=1), namedtuple("P", "x")(1), IntEnum("E", "a").a]
    assert repr(decode(encode([*subclasses, Liar([1])]))) == "[{'a': 1}, {'a': 1}, (1,), 1, [1]]"


def test_any_other_object_equals_nothing():
    opaque = decode(encode(iter([])))
    assert repr(opaque) == "<list_iterator object>" and (opaque == opaque) is False


def test_depth_is_bounded_both_ways():
    deepest = b"l1;" * MAX_DEPTH + b"N;"
    assert encode(decode(deepest)) == deepest
    with pytest.raises(CodecError):
        encode([decode(deepest)])
    with pytest.raises(CodecError):
        decode(b"l1;" + deepest)


tokens = st.sampled_from([*b"NTFifcsbltezdOo;-0129ap.x_ \xff"]).map(lambda byte: bytes([byte]))
noise = st.lists(tokens | st.sampled_from([b"l1;", b"d1;", b"e2;", b"N;", b"f0x1p9999;"])).map(
    b"".join
)


@st.composite
def damaged(draw):
    data = encode(draw(values))
    start = draw(st.integers(0, len(data)))
    return data[:start] + draw(noise) + data[start + draw(st.integers(0, 3)) :]


@pytest.mark.slow
@settings(max_examples=1000)
@given(noise | damaged() | st.binary())
def test_the_decoder_gives_a_plain_value_or_its_own_error(data):
    with contextlib.suppress(CodecError):
        plain = decode(data, plain_only=True)
        assert to_literal(decode(encode(plain))) == to_literal(plain)


frames = st.tuples(st.sampled_from([b"L", b"V", b"E", b"S", b"Y", b"?"]), noise | damaged()).map(
    lambda frame: frame[0] + len(frame[1]).to_bytes(4, "little") + frame[1]
)


@pytest.mark.slow
@given(st.lists(frames | st.binary(max_size=6), max_size=6).map(b"".join), st.booleans())
def test_whatever_a_child_says_gives_a_failing_verdict(reply, loaded):
    reply = b"L\0\0\0\0" * loaded + reply
    verdict = grade_fix(fix_task(), f"import os\nos.write(3, {reply!r})\nos._exit(0)")
    assert verdict.score < 1 and feedback(verdict).encode()
