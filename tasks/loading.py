"""Pack files: reading them with faults named by file, line and field, and writing them."""

import json
import lzma
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import yaml
from pydantic import BaseModel, ValidationError
from pydantic_core import PydanticSerializationError

from code_review_env.errors import UserError, describe_field, quoted, unknown
from code_review_env.registry import declared
from code_review_env.tasks.field_types import DifficultyOrAll, EnvName, Split
from code_review_env.tasks.files import content_suffix, read_jsonl, read_lines, write_lines
from code_review_env.tasks.models import TASK_TYPES, Task
from code_review_env.tasks.pack import Entry, Pack

_SUFFIXES = (".jsonl", ".yaml", ".yml")
_MOST_FAULTS = 20
_YamlLoader = getattr(yaml, "CSafeLoader", yaml.SafeLoader)

FieldPath = Sequence[str | int]


class PackError(UserError):
    pass


class _Row(NamedTuple):
    path: Path
    folder: Path
    data: Any
    line_of: Callable[[FieldPath], int]

    def place(self, *field: str | int) -> str:
        return f"{self.path}:{self.line_of(field)}"


def load_pack(path: Path) -> Pack:
    pack = Pack(pack_name(path), read_entries(path))
    for env in {entry.env for entry in pack}:
        declared(env).prepare(pack)
    return pack


def read_entries(path: Path) -> list[Entry]:
    entries: list[Entry] = []
    places: dict[str, str] = {}
    faults: list[str] = []
    try:
        for row in _rows(path):
            try:
                entry = _entry(row)
                if entry.id in places:
                    used = f"{quoted(entry.id)} is already used at {places[entry.id]}"
                    raise PackError(f"{row.place('id')}: id: {used}")
            except PackError as fault:
                faults.append(str(fault))
                if len(faults) == _MOST_FAULTS:
                    break
            else:
                places[entry.id] = row.place("id")
                entries.append(entry)
    except UserError as unreadable:
        faults.append(str(unreadable))
    if faults or not entries:
        raise PackError("\n".join(faults) or f"{path}: holds no tasks")
    return entries


class _Defect(BaseModel):
    origin: str


class _Heading(BaseModel):
    id: str
    env: EnvName
    difficulty: DifficultyOrAll = "all"
    split: Split = "test"
    program: str
    repo: str = ""
    defects: list[_Defect] = []
    retired: bool = False


def index_pack(name: str, path: Path) -> Pack:
    """For a file that we wrote and CI has checked. Reads only what the index needs."""

    def entry(line: bytes) -> Entry:
        fields = vars(_Heading.model_validate_json(line))
        origins = frozenset(defect.origin for defect in fields.pop("defects"))
        return Entry(**fields, json=line, folder=path.parent, origins=origins)

    return Pack(name, map(entry, lzma.decompress(path.read_bytes()).split(b"\n")[:-1]))


def is_pack_file(path: Path) -> bool:
    return content_suffix(path) in _SUFFIXES and path.is_file() and path.name[0] != "."


def pack_name(path: Path) -> str:
    name = path.absolute().name if path.name not in ("", "..") else path.resolve().name
    return name if path.is_dir() else name[: name.lower().rindex(content_suffix(path))]


def check_output_path(path: Path, source: Path | None = None) -> Path:
    """Where `write_pack` will write: the file itself, or one inside a folder."""
    if path.is_dir() or not path.suffix:
        return path / "tasks.jsonl"
    if content_suffix(path) not in _SUFFIXES:
        raise PackError(f"{path}: a pack is a .jsonl or .yaml file, or a folder")
    if source and source.resolve() == path.resolve():
        raise PackError(f"{path}: the pack would overwrite its own source")
    return path


def write_pack(path: Path, tasks: Iterable[Task]) -> None:
    path = check_output_path(path)
    lines = (Entry.of(task).json for task in tasks)
    if content_suffix(path) != ".jsonl":
        lines = (yaml.safe_dump([json.loads(line)], sort_keys=False).encode() for line in lines)
    write_lines(path, lines)


def _entry(row: _Row) -> Entry:
    if not isinstance(row.data, dict):
        raise PackError(f"{row.place()}: a task is an object with id, env and so on")
    if "env" not in row.data:
        raise PackError(f"{row.place()}: env: Field required")
    kind = TASK_TYPES.get(str(row.data["env"]).strip().lower())
    if kind is None:
        raise PackError(f"{row.place('env')}: env: {unknown('env', row.data['env'], TASK_TYPES)}")
    try:
        return Entry.of(kind.model_validate(row.data))._replace(folder=row.folder)
    except ValidationError as error:
        faults = (f"{row.place(*e['loc'])}: {describe_field(e)}" for e in error.errors()[:5])
        raise PackError("\n".join(faults)) from None
    except PydanticSerializationError:
        raise PackError(f"{row.place()}: the task's text holds a lone surrogate") from None


def _rows(path: Path) -> Iterator[_Row]:
    folder = path.absolute().parent
    if path.is_dir():
        for file in sorted(path.rglob("*")):
            hidden = any(part.startswith(".") for part in file.relative_to(path).parts)
            if is_pack_file(file) and not hidden:
                yield from _rows(file)
    elif content_suffix(path) == ".jsonl":
        for number, data in read_jsonl(path):
            yield _Row(path, folder, data, lambda _, line=number: line)  # type: ignore[misc]
    elif content_suffix(path) in _SUFFIXES:
        yield from _yaml_rows(path, folder)
    else:
        raise PackError(f"{path}: a pack is a .jsonl or .yaml file, or a folder of them")


def _yaml_rows(path: Path, folder: Path) -> Iterator[_Row]:
    """Each document is a list of tasks, or one task."""
    try:
        loader = _YamlLoader("".join(read_lines(path)))
        while loader.check_node():
            document: Any = loader.get_node()
            for node in document.value if isinstance(document, yaml.SequenceNode) else [document]:
                if (data := loader.construct_document(node)) is not None:
                    yield _Row(path, folder, data, partial(_yaml_line, node))
    except yaml.MarkedYAMLError as error:
        line = error.problem_mark.line + 1 if error.problem_mark else 1
        raise PackError(f"{path}:{line}: not valid YAML: {error.problem}") from None
    except yaml.YAMLError as error:
        raise PackError(f"{path}: not valid YAML: {error}") from None


def _yaml_line(node: Any, field: FieldPath) -> int:
    for part in field:
        if isinstance(node, yaml.MappingNode):
            node = next((value for key, value in node.value if key.value == part), node)
        elif isinstance(node, yaml.SequenceNode) and isinstance(part, int):
            node = node.value[part]
    return int(node.start_mark.line) + 1
