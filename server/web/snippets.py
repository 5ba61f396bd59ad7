"""Programs that replay an episode. Whatever a visitor wrote is data in them, never code."""

import json
import shlex
from pprint import pformat
from typing import Any

from code_review_env.models import ACTION_TYPES
from code_review_env.server.web.plays import Play

_WIDTH = 72
_INDENT = " " * 4


def python_snippet(play: Play, server: str) -> str:
    action = ACTION_TYPES[play.env].__name__
    body = [f"result = env.reset({_keywords(play.arguments, 'result = env.reset()')})"]
    for step in play.steps:
        body.append(f"action = {action}({_keywords(step.action, f'action = {action}()')})")
        body += ["result = env.step(action)", "print(result.reward, result.observation.feedback)"]
    if play.observation.done:
        body.append('print("score:", result.observation.episode_score)')
    else:
        body += [
            f"# Your agent's turn: answer this with env.step({action}(...)).",
            "print(result.observation.prompt)",
        ]
    return (
        f"from code_review_env import {', '.join(sorted([action, 'CodeReviewEnv']))}\n\n"
        f"with CodeReviewEnv(base_url={_literal(server)}).sync() as env:\n"
        + _indented("\n".join(body))
    )


def curl_snippet(play: Play, server: str, needs_token: bool) -> str:
    token = '    -H "Authorization: Bearer $CODE_REVIEW_ENV_TOKEN" \\\n' if needs_token else ""
    bodies = [("reset", play.arguments), *(("step", {"action": s.action}) for s in play.steps)]
    # A quoted here-document expands nothing, and one line of JSON can't end it.
    calls = (f"post {route} <<'END'\n{json.dumps(body)}\nEND" for route, body in bodies)
    return (
        "jar=$(mktemp)\n"
        "post() {\n"
        '  curl -sS --fail-with-body -b "$jar" -c "$jar" -d @- \\\n'
        f"{token}"
        f"    -w '\\n' {shlex.quote(server)}/\"$1\"\n"
        "}\n" + "\n".join(calls)
    )


def _keywords(fields: dict[str, Any], call: str) -> str:
    pairs = [f"{name}={_literal(value)}" for name, value in fields.items()]
    line = ", ".join(pairs)
    if len(call + line) <= _WIDTH and "\n" not in line:
        return line
    return "\n" + _indented(",\n".join(pairs)) + ",\n"


def _literal(value: object) -> str:
    if not isinstance(value, str):
        return pformat(value, width=_WIDTH, sort_dicts=False)
    lines = value.splitlines(keepends=True)
    if len(lines) > 1:
        return "(\n" + _indented("\n".join(map(_literal, lines))) + "\n)"
    return repr(value) if '"' in value else f'"{repr(value)[1:-1]}"'


def _indented(text: str) -> str:
    return _INDENT + text.replace("\n", f"\n{_INDENT}")
