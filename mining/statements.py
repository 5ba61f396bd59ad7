"""The problem statement of a mined repair: the symptom, and never the fix."""

import ast
import re
from collections.abc import Iterator, Sequence

from code_review_env.mining.changes import Change, Skip, functions, lines_of, source_of
from code_review_env.mining.evidence import is_crash
from code_review_env.mining.examples import Example, as_it_is, example_like
from code_review_env.mining.exams import Rehearsal
from code_review_env.mining.fairness import names_in
from code_review_env.parsing import parse_quietly
from code_review_env.repositories.edits import split_lines

MOST_EXAMPLES = 3
_MOST_EXAMPLE_CHARS = 4000
_LEAST_TITLE_WORDS = 3
_NOISE = re.compile(
    r"\(?\b(gh-|pr |issue )#?\d+\)?|\(?#\d+\)?|https?://\S+|^\W+|^\w+(\(.*?\))?!?:", re.I
)
_TELLS_HOW = re.compile(
    r"(?i)\b(by|via|us(e|es|ing)|instead|rather|replac\w+|switch\w*|add\w*|remov\w+|check\w*"
    r"|call\w*|mov\w+|revert\w*|chang\w+|set|pass|default|so that|with)\b"
)
_PLAIN = {"not", "and", "for", "the", "None", "self", "return", "else", "with", "from", "raise"}
_OF_A_SYMPTOM = re.compile(r"(?i)\b(fix|bug|crash|wrong|incorrect|regress|broke|fail|error)")


def statement_of(change: Change, witnesses: Sequence[str], rehearsal: Rehearsal) -> str:
    """`witnesses` fail without the fix. At least one case of them stays unshown. Raises Skip."""
    source = "".join(change.head.text(path) for path in change.hunks)
    trees = rehearsal.with_the_fix, rehearsal.with_the_bug
    alike = [example_like(witness, *trees, source) for witness in witnesses[:MOST_EXAMPLES]]
    spare = len(witnesses) - (not any(alike))  # of those that may be shown as they are
    examples = []
    for witness, example in zip(witnesses, alike):
        if not example and (spare := spare - 1) >= 0:
            example = as_it_is(witness, rehearsal.with_the_bug)
        if example and len(example.code) <= _MOST_EXAMPLE_CHARS:
            examples.append(example)
    title = _title(change)
    if not examples:
        return _without_an_example(change, title, witnesses[0], rehearsal)
    heading = title or _symptom(examples[0], _called(examples[0].code, change))
    return "\n\n".join([heading, *map(_shown, examples)])


def _without_an_example(change: Change, title: str, witness: str, rehearsal: Rehearsal) -> str:
    example = as_it_is(witness, rehearsal.with_the_bug)
    called, crashes = _called(witness, change), is_crash(example.complaint.partition(":")[0])
    if not (called and (title or crashes)):
        raise Skip("has only one test, and no symptom that can be told without it")
    said = f" The error is: {example.complaint.partition(chr(10))[0]}" * crashes
    return f"{title}\n\n{_symptom(example, called)}{said}".strip()


def _shown(example: Example) -> str:
    failure = f"\n\nToday it fails with:\n\n{_indented(example.complaint)}" * bool(
        example.complaint
    )
    return f"This should pass:\n\n{_indented(example.code)}{failure}"


def _indented(text: str) -> str:
    return "\n".join(f"    {line}".rstrip() for line in text.rstrip().split("\n"))


def _symptom(example: Example, called: Sequence[str]) -> str:
    subject = f"`{called[0]}`" if called else "The code"
    error = re.match(r"[\w.]*?(\w+(Error|Exception))\b", example.complaint)
    is_raised = error and error[1] != "AssertionError"
    return (
        f"{subject} {f'raises {error[1]}' if error and is_raised else 'goes wrong'} in some cases."
    )


def _called(code: str, change: Change) -> list[str]:
    """What a test calls of the project, those first that are in a file of the fix.

    Then the later ones, since a test begins by setting things up.
    """
    calls = [node.func for node in ast.walk(parse_quietly(code)) if isinstance(node, ast.Call)]
    calls.sort(key=lambda callee: -callee.lineno)
    names = [name for c in calls if (name := getattr(c, "attr", getattr(c, "id", "")))]
    sources = [change.before(path) for path in change.hunks]
    sources += [change.base.text(p) for p in change.base if change.layout.is_source(p)]
    defined = (n for text in sources for n in names if re.search(rf"(def|class) {n}\b", text))
    return list(dict.fromkeys(defined))


def _title(change: Change) -> str:
    """The commit's own, if it tells what went wrong and nothing of the cure."""
    title = " ".join(_NOISE.sub("", change.title).split()).strip(" .,:-")
    words = {word.lower() for word in re.findall(r"\w+", title)}
    is_told = len(words) >= _LEAST_TITLE_WORDS and _OF_A_SYMPTOM.search(title)
    gives_it_away = _TELLS_HOW.search(re.sub(r"(?i)\bwith (no|an?)\b", "", title)) or words & {
        *_new_words(change)
    }
    return "" if gives_it_away or not is_told else f"{title[0].upper()}{title[1:]}."


def _new_words(change: Change) -> Iterator[str]:
    """Those that the fix brings into the functions that it changes."""
    for path, found in change.hunks.items():
        before, after = split_lines(change.before(path)), split_lines(change.head.text(path))
        source = source_of(change.before(path))
        spans = [lines_of(node) for _, node in functions(source.tree)] if source else []
        for old, new in found:
            around = next(
                (s for s in spans if old.start + 1 in s), range(old.start + 1, old.stop + 1)
            )
            known = names_in("".join(before[around.start - 1 : around.stop - 1]))
            added = re.sub(r"#.*", "", "".join(after[new.start : new.stop]))
            yield from (
                w.lower() for w in set(re.findall(r"[A-Za-z_]\w{2,}", added)) - known - _PLAIN
            )
