"""What a prompt says of the tools on a repository."""

from collections.abc import Iterable

from code_review_env.environments.episodes.tools import Tool
from code_review_env.repositories.workspace import BESIDE, CODE_LIMITS

_RUNNING = f"""Code runs for at most {CODE_LIMITS.cpu_seconds:g} s, {{}}. \
Tests that begin with the line `{BESIDE}PATH` get the fixtures that the test file at PATH has."""
_ALONE = "with no network or subprocess, and may write only to its temporary folder"
_WITH_SUBPROCESSES = (
    "with no network beyond its own localhost. It may start subprocesses, `python` and the "
    "project's commands among them. What it writes is gone after the run"
)


def how_code_runs(has_subprocesses: bool) -> str:
    return _RUNNING.format(_WITH_SUBPROCESSES if has_subprocesses else _ALONE)


def tool_lines(tools: Iterable[type[Tool]]) -> str:
    return "\n".join(map(_tool_line, tools))


def _tool_line(tool: type[Tool]) -> str:
    arguments = (
        name if field.is_required() else f"{name}={field.default!r}"
        for name, field in tool.model_fields.items()
    )
    return f"- {tool.name}({', '.join(arguments)}): {tool.description()}"
