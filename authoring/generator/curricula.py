"""Refactor tasks: a sound file made messy in the way of each stage."""

import ast
import random
import re
import textwrap
from collections.abc import Iterator
from typing import NamedTuple

from code_review_env.authoring.generator.oracle import TIME_LIMIT
from code_review_env.authoring.generator.source import Change, Edit, Function, Source, is_guard
from code_review_env.authoring.generator.workbench import Distinct, Workbench
from code_review_env.environments.refactor import stage_faults
from code_review_env.graders.syntax import most_decisions, nesting_depth
from code_review_env.parsing import parse_quietly
from code_review_env.tasks import Case, RefactorTask, Stage
from code_review_env.tasks.models import MaxDepth, NoShell, NoUnusedImports

PER_PROGRAM = 2

_DRAWS = 6
_UNUSED_IMPORTS = ("os", "sys", "socket", "pickle", "shutil", "logging", "tempfile", "platform")
_PEP8_FAULTS = (
    (r"\n\n\n(?=def |class |@)", "\n"),
    (r"\n\n(?=    def )", "\n"),
    (r":\n +(?=(?:return|raise|continue)\b[^\n(]*\n)", ": "),
    (r"(?<=[\w)])\n", "  \n"),
    (r"(?m)(^ +\w+ = \w+)$", r"\1;"),
    (r" is None", " == None"),
)


class _Command(NamedTuple):
    function: str
    parameter: str
    words: str
    inputs: str


_FILES = "report.csv data/2024.log notes.txt out/summary.json"
_COMMANDS = (
    _Command("file_checksum", "path", "sha256sum", _FILES),
    _Command("disk_usage", "folder", "du -sh", "exports var/cache uploads tmp/jobs"),
    _Command("recent_lines", "path", "tail -n 20", _FILES),
    _Command("file_type", "path", "file --brief", _FILES),
    _Command("archive_listing", "archive", "tar -tf", "backup.tar old/q1.tar a.tar logs.tar"),
    _Command("compress_export", "path", "gzip -kv", _FILES),
    _Command("file_history", "path", "git log --oneline", _FILES),
    _Command("host_address", "host", "getent hosts", "db.test cache.test api.test mail.test"),
    _Command("group_names", "user", "id -Gn", "ana ben deploy www-data"),
    _Command("service_state", "unit", "systemctl is-active", "cron nginx worker@2 billing"),
    _Command("sorted_rows", "path", "sort -u", _FILES),
    _Command("modified_at", "path", "stat -c %Y", _FILES),
)
# Each style with a shell, and the same without one.
_RUN = (
    "done = subprocess.run(command, {}capture_output=True, text=True)\nreturn done.stdout.strip()"
)
_CHECK_OUTPUT = "return subprocess.check_output(command, {}text=True).strip()"
_STYLES = (
    (_RUN.format("shell=True, "), _RUN.format("")),
    (_CHECK_OUTPUT.format("shell=True, "), _CHECK_OUTPUT.format("")),
    ("return subprocess.getoutput(command).strip()", _CHECK_OUTPUT.format("")),
)
_JOINS = ('"{0} " + {1}', 'f"{0} {{{1}}}"', '"{0} {{}}".format({1})', "f\"{0} '{{{1}}}'\"")


def refactor_tasks(bench: Workbench) -> list[RefactorTask]:
    """Only of whole files, and only where guard clauses can be turned into real nesting.

    These are drafts, whose first two stages show the answer to the third: see `leaks`.
    """
    cases = bench.cases_for([])
    if bench.program.target or not cases or "subprocess" in bench.program.code:
        return []
    tasks: list[RefactorTask] = []
    distinct = Distinct()
    for draw in range(_DRAWS):
        rewrites = bench.rng.sample(bench.rewrites, min(draw > 0, len(bench.rewrites)))
        source = Source(bench.source.apply(*rewrites) or bench.source.text)
        nested = source.apply(*_nest_guards(source)) or source.text
        depth = max(1, nesting_depth(source.tree))
        if nesting_depth(parse_quietly(nested)) <= depth or not distinct.admit(nested):
            continue
        flat = MaxDepth(
            kind="max_depth", depth=depth, decisions=max(5, most_decisions(source.tree))
        )
        hard = Stage(
            stage="hard",
            description=bench.program.description,
            messy_code=nested,
            solution=source.text,
            cases=cases,
            goal=flat,
        )
        stages = (*early_stages(source, hard.description, cases, bench.rng), hard)
        faults = (fault for stage in stages for fault in stage_faults(stage, TIME_LIMIT))
        if bench.oracle.exposing(nested) == [] and not any(faults):
            tasks.append(
                RefactorTask(id="unnamed", env="refactor", stages=stages, time_limit=TIME_LIMIT)
            )
        if len(tasks) == PER_PROGRAM:
            break
    return tasks


def early_stages(
    source: Source, description: str, cases: tuple[Case, ...], rng: random.Random
) -> tuple[Stage, Stage]:
    easy = Stage(
        stage="easy",
        description=description,
        messy_code=_untidy(source.text, rng),
        solution=source.text,
        cases=cases,
        goal=NoUnusedImports(kind="no_unused_imports"),
    )
    return easy, _shell_stage(source, description, cases, rng)


def _untidy(code: str, rng: random.Random) -> str:
    unused = rng.sample([name for name in _UNUSED_IMPORTS if name not in code], rng.randint(2, 3))
    header = rng.choice(list(re.finditer(r"(?m)^ *(?:def|if|for|while) .*:$", code)))
    code = code[: header.end() - 1] + code[header.end() :]
    for pattern, fault in _PEP8_FAULTS:
        spots = list(re.finditer(pattern, code))
        for spot in sorted(rng.sample(spots, min(2, len(spots))), key=re.Match.start, reverse=True):
            code = code[: spot.start()] + spot.expand(fault) + code[spot.end() :]
    return f"import {unused[0]}\nimport {', '.join(unused[1:])}\n{code}"


def _shell_stage(
    source: Source, description: str, cases: tuple[Case, ...], rng: random.Random
) -> Stage:
    """The file gains a function that runs a command."""
    name, parameter, words, inputs = rng.choice(
        [c for c in _COMMANDS if c.function not in source.text]
    )
    gap = "\n" if source.text.startswith(("import ", "from ")) else "\n\n\n"

    def with_function(command: str, body: str) -> str:
        function = textwrap.indent(f"command = {command}\n{body}", "    ")
        return f"import subprocess{gap}{source.text}\n\ndef {name}({parameter}):\n{function}\n"

    with_shell, without = rng.choice(_STYLES)
    argument_list = "[" + "".join(f'"{word}", ' for word in words.split()) + f"{parameter}]"
    calls = [
        Case(run=f"{name}({text!r})", expect=repr(f"{words} {text}"), hidden=number > 0)
        for number, text in enumerate(inputs.split())
    ]
    return Stage(
        stage="medium",
        description=(
            f"{description}\n\n`{name}({parameter})` runs `{words}` on a {parameter} that a user "
            "supplies, and returns what it prints, stripped. In the tests no process starts: a "
            "stand-in answers each command with the command's own words."
        ),
        messy_code=with_function(rng.choice(_JOINS).format(words, parameter), with_shell),
        solution=with_function(argument_list, without),
        cases=(*calls, *cases),
        goal=NoShell(kind="no_shell", program=words.split()[0], call=f"{name}({{input}})"),
    )


def _nest_guards(source: Source) -> Iterator[Change]:
    """`if bad: leave` and the rest become `if not bad:` the rest, `else: leave`."""

    def nested(block: list[ast.stmt]) -> str:
        if not block:
            return ""
        first, *rest = block
        if not (isinstance(first, ast.If) and is_guard(first) and rest):
            return source.whole_lines(first) + nested(rest)
        indent, test = source.indent(first), source.negated(first.test)
        test = f"({test})" if "\n" in test else test
        leave = "".join(map(source.whole_lines, first.body))
        return f"{indent}if {test}:\n{textwrap.indent(nested(rest), '    ')}{indent}else:\n{leave}"

    for node in ast.walk(source.tree):
        if (
            isinstance(node, Function)
            and not source.function_of(node)
            and any(map(is_guard, node.body))
        ):
            start, end = source.replace_lines(node.body[0]).start, source.replace_lines(node).end
            yield (Edit(start, end, nested(node.body)),)
