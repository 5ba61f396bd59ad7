"""What users' programs could name in a release is still there. Additions are free.

The files `data/surface-*` are frozen: mend the code, never the list. Each holds what its release
added or changed. `docs/api.md` says which names are public.
"""

import argparse
import ast
import inspect
import json
import lzma
import subprocess
import sys
from enum import Enum
from functools import reduce
from importlib import import_module
from inspect import Parameter

import pytest
from support import ROOT, call

DATA = ROOT / "tests" / "data"
FAULTY_PULL_REQUEST = "pr-03cfccaa88d2"
RELEASES = ("af5cf8a", "4fdaacd")
SURFACES = [json.loads((DATA / f"surface-{release}.json").read_text()) for release in RELEASES]


def released(part, key=None):
    """The items or keys of a part, or of one key in it, from every release."""
    parts = (surface.get(part, {}) for surface in SURFACES)
    found = parts if key is None else (keyed.get(key, ()) for keyed in parts)
    return list(dict.fromkeys(item for items in found for item in items))


def released_pairs(mappings):
    return [pair for mapping in mappings for pair in mapping.items()]


def assert_kept(frozen, present):
    assert sorted(set(frozen) - set(present)) == [], "these were released, and are gone"


# Python names


def find(module, name):
    module = import_module(f"code_review_env.{module}".rstrip("."))
    return reduce(getattr, name.split("."), module)


def parameters(thing):
    """As in a `def`, with `...` for a default that isn't plain data. None if it has none."""
    if not callable(thing) or isinstance(thing, type) and issubclass(thing, Enum):
        return None
    try:
        signature = inspect.signature(thing)
    except ValueError:
        return None
    words = []
    for name, parameter in signature.parameters.items():
        default = parameter.default
        if parameter.kind == Parameter.KEYWORD_ONLY and not any(w[0] == "*" for w in words):
            words.append("*")
        if parameter.kind in (Parameter.VAR_POSITIONAL, Parameter.VAR_KEYWORD):
            words.append("*args" if parameter.kind == Parameter.VAR_POSITIONAL else "**kwargs")
        elif default is Parameter.empty:
            words.append(name)
        else:
            plain = default in (None, ()) or type(default) in (bool, int, float, str)
            words.append(f"{name}={default!r}" if plain else f"{name}=...")
    return words


def takes_the_same_calls(old, new):
    def positional(words):
        end = next((i for i, word in enumerate(words) if word[0] == "*"), len(words))
        return words[:end]

    def is_kept(word):
        # A parameter that was required may gain a default.
        return word == "*" or any(word in (now, now.partition("=")[0]) for now in new)

    before, after = ([w.partition("=")[0] for w in positional(words)] for words in (old, new))
    return (
        after[: len(before)] == before
        and all(map(is_kept, old))
        and all("=" in word or word[0] == "*" for word in new if word not in old)
    )


@pytest.mark.parametrize("module", released("names"))
def test_names_and_signatures(module):
    faults = []
    for name, old in released_pairs(surface["names"].get(module, {}) for surface in SURFACES):
        try:
            new = parameters(find(module, name))
        except (AttributeError, ImportError):
            faults.append(f"{name} is gone")
            continue
        if old is not None and (new is None or not takes_the_same_calls(old, new)):
            faults.append(f"{name} took {old}, and takes {new}")
    assert not faults, "\n".join(faults)


@pytest.mark.parametrize("module", released("exports"))
def test_exports(module):
    assert_kept(released("exports", module), find(module, "__all__"))


@pytest.mark.slow
def test_paths_as_used_from_a_checkout():
    program = (
        "from pkgutil import resolve_name\n"
        f"assert all(callable(resolve_name(path)) for path in {released('checkout')})"
    )
    subprocess.run([sys.executable, "-c", program], cwd=ROOT, check=True)


# The wire


def schema_facts(schema, at=""):
    """Each field, with its default and its choices. Models' names aren't on the wire."""

    def walk(node, at):
        if "$ref" in node:
            node = {**reduce(dict.get, node["$ref"].split("/")[1:], schema), **node}
        for choice in node.get("enum", [node["const"]] if "const" in node else []):
            yield f"{at} may be {choice}"
        for name, field in node.get("properties", {}).items():
            yield f"{at}.{name}"
            if field.get("default") is not None:
                yield f"{at}.{name}={field['default']}"
            yield from walk(field, f"{at}.{name}")
        for option in (*node.get("anyOf", ()), *node.get("oneOf", ()), node.get("items")):
            if option:
                yield from walk(option, at)

    return set(walk(schema, at))


def key_paths(value, at=""):
    if isinstance(value, list):
        return {path for item in value for path in key_paths(item, at)}
    if not isinstance(value, dict):
        return set()
    return {p for k, item in value.items() for p in (f"{at}.{k}", *key_paths(item, f"{at}.{k}"))}


def route_facts(http):
    api = http.get("/openapi.json").json()
    facts = set()
    for path, methods in api["paths"].items():
        for method, operation in methods.items():
            route = f"{method.upper()} {path}"
            facts |= {route, *(f"{route} ?{p['name']}" for p in operation.get("parameters", ()))}
            bodies = {"in": operation.get("requestBody"), "out": operation["responses"].get("200")}
            for side, body in bodies.items():
                if content := (body or {}).get("content", {}).get("application/json"):
                    schema = {**content["schema"], "components": api["components"]}
                    fields = schema_facts(schema, f"{route} {side}")
                    facts |= {fact for fact in fields if " may be " not in fact}
    return facts


def episode_facts(http):
    """The keys inside the fields that a schema leaves open."""
    facts = key_paths(http.get("/tasks").json(), "tasks")
    actions = {"review": {"action_type": "approve"}, "fix": {"fixed_code": "x = 1"}}
    actions |= {"refactor": {"code": "x = 1"}, "pr": call("submit", verdict="approve")}
    chosen = {"pr": {"task_id": FAULTY_PULL_REQUEST}}
    for env, action in actions.items():
        facts |= key_paths(
            http.post("/reset", json={"env": env, **chosen.get(env, {})}).json(), f"{env} reset"
        )
        facts |= key_paths(http.post("/step", json={"action": action}).json(), f"{env} step")
        facts |= key_paths(http.get("/state").json(), f"{env} state")
    return facts


def metric_facts(http):
    from prometheus_client.parser import text_string_to_metric_families

    http.post("/grade", json={"task_id": "easy_001", "code": "x = 1"})  # so that a verdict counts
    return {
        f"{sample.name} {label}".strip()
        for family in text_string_to_metric_families(http.get("/metrics").text)
        for sample in family.samples
        for label in ("", *sample.labels)
        if sample.name.startswith("code_review_env") and not sample.name.endswith("_created")
    }


@pytest.mark.parametrize("model", released("wire"))
def test_wire_fields_and_reset_arguments(model):
    assert_kept(released("wire", model), schema_facts(find("models", model).model_json_schema()))


@pytest.mark.parametrize(
    ("part", "read"),
    [("routes", route_facts), ("episodes", episode_facts), ("metrics", metric_facts)],
)
def test_the_server(http, part, read):
    assert_kept(released(part), read(http))


def tool_facts():
    tools = find("environments.pr.tools", "TOOLS")
    return {fact for t in tools for fact in (t.name, *schema_facts(t.model_json_schema(), t.name))}


def test_tools_and_their_arguments():
    assert_kept(released("tools"), tool_facts())


def test_routes_that_openapi_leaves_out(http, url):
    from websockets.sync.client import connect

    assert [path for path in released("pages") if http.get(path).is_error] == []
    for path in released("websockets"):
        with connect(url.replace("http", "ws") + path):
            pass


# Commands


def parser_of(module):
    """The parser that the module's `main` builds."""

    class Built(Exception):
        pass

    def stop(parser, *arguments):
        raise Built(parser)

    with pytest.MonkeyPatch.context() as patch, pytest.raises(Built) as built:
        patch.setattr(argparse.ArgumentParser, "parse_args", stop)
        find(module, "main")()
    return built.value.args[0]


def command_facts(parser, at=""):
    facts = set()
    positions = [action for action in parser._actions if not action.option_strings]
    for action in parser._actions:
        if isinstance(action.choices, dict):
            for name, command in action.choices.items():
                facts |= {name, *command_facts(command, f"{name} ")}
            continue
        for flag in action.option_strings or [f"${positions.index(action) + 1}"]:
            facts |= {at + flag, *(f"{at}{flag} {choice}" for choice in action.choices or ())}
            if action.default not in (None, argparse.SUPPRESS):
                facts.add(f"{at}{flag}={action.default}")
    return facts


@pytest.mark.parametrize("module", released("commands"))
def test_commands_and_flags(module):
    assert_kept(released("commands", module), command_facts(parser_of(module)))


def test_installed_scripts():
    import tomllib

    scripts = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["scripts"]
    assert_kept(released("scripts"), scripts)


@pytest.mark.parametrize(("variable", "setting"), released_pairs(s["settings"] for s in SURFACES))
def test_a_setting_is_read_from_its_variable(monkeypatch, variable, setting):
    settings = find("server.settings", "Settings")
    field, value = setting
    monkeypatch.setenv(variable, value)
    assert settings.load() == settings(**{field: value}) != settings()


def test_the_other_variables_are_still_named():
    folders = [path.parent for path in ROOT.glob("*/__init__.py")]
    files = [*ROOT.glob("*.py"), *(path for folder in folders for path in folder.rglob("*.py"))]
    nodes = (node for path in files for node in ast.walk(ast.parse(path.read_text())))
    assert_kept(released("variables"), (n.value for n in nodes if isinstance(n, ast.Constant)))


def test_the_keys_of_a_report(cli):
    runs = [DATA / f"run-format-{number}.jsonl" for number in (1, 2)]
    reports = [json.loads(cli("report", "--json", run, run)[1]) for run in runs]
    assert_kept(released("report"), key_paths(reports))


def task_facts():
    open_pack, packs = find("tasks", "open_pack"), ("classic", "synth", "projects")
    return {f"{p} {e.env} {e.split} {e.id}" for p in packs for e in open_pack(p)}


@pytest.mark.parametrize("release", RELEASES)
def test_built_in_tasks(release):
    listed = lzma.decompress((DATA / f"surface-{release}.tasks.xz").read_bytes())
    assert_kept(listed.decode().splitlines(), task_facts())


# The test itself


def test_it_notices_a_lost_flag(monkeypatch):
    add = argparse.ArgumentParser.add_argument

    def add_all_but_html(parser, *flags, **options):
        return None if "--html" in flags else add(parser, *flags, **options)

    monkeypatch.setattr(argparse.ArgumentParser, "add_argument", add_all_but_html)
    with pytest.raises(AssertionError, match="report --html"):
        test_commands_and_flags("cli")


def test_it_notices_a_module_that_moved_without_its_old_path(monkeypatch):
    monkeypatch.setitem(sys.modules, "code_review_env.graders.workspace", None)
    with pytest.raises(AssertionError, match="workspace_of is gone"):
        test_names_and_signatures("graders.workspace")


def test_it_notices_a_lost_field(monkeypatch):
    from pydantic import create_model

    fields = find("models", "CodeFixAction").model_fields
    kept = {name: (field.annotation, field) for name, field in fields.items() if name != "task_id"}
    models = import_module("code_review_env.models")
    monkeypatch.setattr(models, "CodeFixAction", create_model("CodeFixAction", **kept))
    with pytest.raises(AssertionError, match="task_id"):
        test_wire_fields_and_reset_arguments("CodeFixAction")


@pytest.mark.parametrize(
    ("new", "kept"),
    [
        (lambda a, b=1, *, c=2: 0, True),
        (lambda a=0, b=1, d=3, *, e=4, c=2: 0, True),
        (lambda a, b=1, c=2: 0, True),
        (lambda a, b=1: 0, False),
        (lambda a, b=5, *, c=2: 0, False),
        (lambda a, b, *, c=2: 0, False),
        (lambda a, d=3, b=1, *, c=2: 0, False),
        (lambda a, *, b=1, c=2: 0, False),
        (lambda a, b=1, *, c=2, d: 0, False),
        (lambda z, b=1, *, c=2: 0, False),
    ],
)
def test_it_allows_only_signatures_that_take_the_old_calls(new, kept):
    assert takes_the_same_calls(["a", "b=1", "*", "c=2"], parameters(new)) == kept


def test_an_old_path_works_where_git_has_left_its_folder_behind(tmp_path):
    (tmp_path / "repository" / "__pycache__").mkdir(parents=True)
    program = (
        f"import code_review_env.sandbox as sandbox; sandbox.__path__.append({str(tmp_path)!r})\n"
        "from code_review_env.sandbox.repository import Run"
    )
    subprocess.run([sys.executable, "-c", program], check=True)
