"""Whether a change mends a bug, or is a feature, a clean-up or a change of mind."""

import ast
import re
from collections.abc import Iterator, Sequence
from enum import IntEnum

from code_review_env.mining.changes import Change, functions, lines_of, source_of
from code_review_env.mining.history import Commit
from code_review_env.mining.porting import Mend
from code_review_env.mining.steadiness import is_timed
from code_review_env.mining.witnesses import functions_in
from code_review_env.repositories.edits import added_lines, hunks, split_lines, tree_diff
from code_review_env.repositories.layout import Layout
from code_review_env.repositories.snapshots import Tree

_TICKET = r"\W{0,3}(issue|gh|ticket)?\W{0,2}(\d|https?:)"
_FAULT = r"bug|regress|broke|crash|wrong|incorrect|erroneous|traceback|infinite|off.by.one"
_SAYS_FIX = re.compile(rf"(?i)\b((bug|hot)?fix(e[sd]|ing)?\b(?!{_TICKET})|correct|{_FAULT})")
_SAYS_FAULT = re.compile(rf"(?i)\b({_FAULT})")
_HINTS_AT_FIX = re.compile(
    r"(?i)\b(avoid|prevent|handle|don.?t|do not|no longer|fail)|[a-z]Error\b"
)
_CLOSES_A_TICKET = re.compile(r"(?i)\b(fix|(close|resolve)[sd]?\W+#)")
_SAYS_COSMETIC = re.compile(
    r"(?i)\b(typos?|typing|type.?hints?|docs?|docstrings?|documentation|comments?|lint\w*|flake8"
    r"|mypy|pep.?8|spelling|style|ci|warnings?|deprecat\w*|wording|grammar|messages?|perf\w*)\b"
)
_SAYS_FEATURE = re.compile(
    r"(?i)^\W*([\w/.-]+\W*[:\]]\s*)?(add(s|ed)?(?! (a |an )?(missing|test|regression|fix))"
    r"|feat\w*|enh\w*|support|allow|accept|let|enable|implement|introduce|improve|new|refactor|perf)\b"
)
_SAYS_UPKEEP = re.compile(
    r"(?i)^\W*([\w/.-]+\W*[:\]]\s*)?"
    r"(refactor|rework|rewrite|simplify|clean|tidy|perf|speed|optimi[sz]e|chore|upgrade|bump)"
    r"(e?d|s|ing)?\b|python\W?[23][\d.]* support|support (for )?python\W?[23]|compatib"
)
# Nobody can be blamed for not knowing a later Python or package.
_SAYS_PORT = re.compile(r"(?i)\b(py(thon)?\W?[23]|pypy|compat)|\d\.\d+\+")
_CHANGELOG = re.compile(r"(?i)change|history|news|release|whatsnew")
_ACCIDENTS = re.compile(
    r"(Type|Attribute|Index|Key|UnboundLocal|Name|ZeroDivision|Recursion|Overflow|Unicode\w+)Error"
    r"|StopIteration"
)
_STAND_IN = re.compile(r"Mock\(|assert_called|call_args|mock_calls|def __(?!init__)\w+__\(")
_ASSIGNED = re.compile(r"(?m)^ *(?:self\.)?(\w+)(?::[^=\n]+)? = ")
_SENTENCE = re.compile(r"[A-Za-z]{2,} [a-z]{2,} [a-z]{2,}")
_MESSAGE_CALL = re.compile(r"warn|log|debug|Error|Exception", re.IGNORECASE)


class Claim(IntEnum):
    """How clearly a change's author calls it a fix."""

    NONE, HINTED, TICKET, STATED = range(4)  # a ticket may as well have asked for a feature


def may_be_a_fix(commit: Commit, paths: Sequence[str], layout: Layout | None = None) -> bool:
    """A first sieve, which reads no file."""
    layout = layout or Layout(Tree({}, lambda _: b""))
    says_so = any(p.search(commit.message) for p in (_SAYS_FIX, _CLOSES_A_TICKET, _HINTS_AT_FIX))
    is_marked = says_so or any(map(layout.is_test_code, paths)) or len(commit.parents) > 1
    return bool(is_marked and any(map(layout.is_source, paths)))


def claim_of(change: Change) -> Claim:
    title, told = change.title, f"{change.title}\n{change.description}"
    if any(says.search(title) for says in (_SAYS_COSMETIC, _SAYS_FEATURE, _SAYS_PORT)):
        return Claim.HINTED if _SAYS_FAULT.search(title) else Claim.NONE
    if _SAYS_FIX.search(title) or _SAYS_FAULT.search(told) or _SAYS_FIX.search(_news(change)):
        return Claim.STATED
    if _CLOSES_A_TICKET.search(told):
        return Claim.TICKET
    return Claim.HINTED if _HINTS_AT_FIX.search(told) else Claim.NONE


def is_called_a_feature(change: Change) -> bool:
    return bool(_SAYS_FEATURE.search(change.title))


def is_called_upkeep(change: Change) -> bool:
    """Such a change promises to keep what worked, and nothing new."""
    return bool(_SAYS_UPKEEP.search(change.title))


def is_a_revert(change: Change) -> bool:
    return bool(re.match(r"(?i)\W*revert", change.title))


def adds_a_function(change: Change) -> bool:
    sides = ((change.before(path), change.head.text(path)) for path in change.hunks)
    return any(
        functions_in(source_of(after)).keys() - functions_in(source_of(before)).keys()
        for before, after in sides
    )


def is_crash(error: str) -> bool:
    """An exception that code raises by accident."""
    return bool(_ACCIDENTS.fullmatch(error))


def adds_to_the_api(change: Change) -> bool:
    """A public function, class or parameter, which no earlier commit could have been asked for."""
    return any(new_in_the_api(change.before(p), change.head.text(p)) for p in change.hunks)


def is_about_behaviour(test: str, fix: Change) -> bool:
    """And not about speed, a mock, an object made to be odd, or a setting that the fix brings."""
    before = "".join(map(fix.before, fix.hunks))
    after = "".join(map(fix.head.text, fix.hunks))
    settings = {*_ASSIGNED.findall(after)}.difference(re.findall(r"\w+", before))
    return not (_STAND_IN.search(test) or is_timed(test)) and settings.isdisjoint(
        re.findall(r"\.(\w+)", test)
    )


def new_in_the_api(before: str, after: str) -> set[str]:
    """Such as `Cart.add`, and for a parameter, `Cart.add(count)`."""
    return set(_api(after)) - set(_api(before))


def changes_only_words(change: Change) -> bool:
    return all(differ_only_in_words(change.before(p), change.head.text(p)) for p in change.hunks)


def differ_only_in_words(before: str, after: str) -> bool:
    """Those of messages, docstrings and annotations."""
    found = hunks(split_lines(before), split_lines(after))
    return _logic(before, [h.old for h in found]) == _logic(after, [h.new for h in found])


def adds_a_refusal(mend: Mend) -> bool:
    def count(lines: Iterator[str]) -> int:
        return sum(bool(re.match(r"\s*(raise|assert|warn)", line)) for line in lines)

    pieces = mend.pieces
    return count(x for p in pieces for x in p.new) > count(x for p in pieces for x in p.old)


def _news(change: Change) -> str:
    """What it adds to a changelog, whose files may be named after the kind of change."""
    changed = change.base.differences(change.head)
    others = [path for path in changed if path.endswith(".py") or not _CHANGELOG.search(path)]
    diff = tree_diff(change.base.without(others), change.head.without(others))
    return "\n".join(f"{line.path} {line.text}" for line in added_lines(diff))


def _api(text: str) -> Iterator[str]:
    for name, node in functions(source.tree) if (source := source_of(text)) else ():
        if not re.search(r"(^|\.)_(?!_)", name):
            yield name
            arguments = (*node.args.posonlyargs, *node.args.args, *node.args.kwonlyargs)
            yield from (f"{name}({a.arg})" for a in arguments if not a.arg.startswith("_"))


def _logic(text: str, rows: Sequence[range]) -> list[object]:
    """Of the statements of the module and its classes that lie in or next to those rows."""
    if not (source := source_of(text)):
        return [text]
    lines = {row + 1 for span in rows for row in range(span.start - 1, span.stop + 1)}
    parts = (p for n in source.tree.body for p in (n.body if isinstance(n, ast.ClassDef) else [n]))
    return [x for part in parts if not lines.isdisjoint(lines_of(part)) for x in _nodes(part)]


def _nodes(node: ast.AST) -> Iterator[object]:
    match node:
        case ast.Expr(ast.Constant()):
            return
        case ast.Constant(str(text)) if _SENTENCE.search(text):
            return
    yield type(node)
    is_message = isinstance(node, ast.Call) and _MESSAGE_CALL.search(
        getattr(node.func, "id", None) or getattr(node.func, "attr", "")
    )
    for name, value in ast.iter_fields(node):
        if name not in ("annotation", "returns") and not (is_message and name == "args"):
            for child in value if isinstance(value, list) else [value]:
                yield from _nodes(child) if isinstance(child, ast.AST) else [child]
            yield name  # which ends the field, so that a line that leaves a block shows
