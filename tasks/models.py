"""The pack format: what a task of each environment holds."""

from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal, Self

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    ValidationInfo,
    model_validator,
)

from code_review_env.errors import quoted, unknown
from code_review_env.registry import Column
from code_review_env.repositories.diffs import FileChange, make_diff, read_diff
from code_review_env.sandbox import CPU_SECONDS, compile_expression
from code_review_env.tasks.field_types import (
    DIFFICULTIES,
    Code,
    Difficulty,
    DifficultyOrAll,
    Folded,
    Label,
    Severity,
    Split,
    TaskId,
)
from code_review_env.tasks.literals import parse_literal
from code_review_env.tasks.weaknesses import weaknesses

FORMAT = 1

# The validation context for a task that was checked when its pack was loaded or built.
ALREADY_CHECKED = {"checked": True}


def _must_parse(parse: Callable[[str], object]) -> AfterValidator:
    def check(text: str, info: ValidationInfo) -> str:
        if info.context is not ALREADY_CHECKED:
            try:
                parse(text)
            except SyntaxError as error:
                raise ValueError(f"not valid Python: {error.msg}") from None
        return text

    return AfterValidator(check)


def _scalar_as_literal(value: object) -> object:
    if isinstance(value, list | dict):
        raise ValueError('write the Python literal as a string, such as "[1, 2]"')
    return repr(value) if isinstance(value, int | float) else value


def _known_format(version: int) -> int:
    if version != FORMAT:
        raise ValueError(f"this release reads format {FORMAT}, not {version}")
    return version


def _known_weakness(name: str) -> str:
    if name not in weaknesses():
        raise ValueError(unknown("weakness", name, weaknesses()))
    return name


Python = Annotated[str, _must_parse(compile_expression)]
PythonLiteral = Annotated[str, BeforeValidator(_scalar_as_literal), _must_parse(parse_literal)]
WeaknessId = Annotated[str, Folded, AfterValidator(_known_weakness)]
TimeLimit = Annotated[float, Field(gt=0, le=CPU_SECONDS)]


class _Frozen(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")


class Case(_Frozen):
    run: Python
    expect: PythonLiteral | None = None
    raises: str | None = Field(default=None, pattern=r"^[A-Za-z_][\w.]*$")
    accept: Python | None = None
    compare: Annotated[Literal["exact", "approx", "unordered", "truthy"], Folded] = "exact"
    tolerance: float = Field(default=1e-6, ge=0, allow_inf_nan=False)
    hidden: bool = False

    @model_validator(mode="after")
    def _has_one_expectation(self) -> Self:
        given = 3 - (self.expect, self.raises, self.accept).count(None)
        if given > 1 or (given == 0 and self.compare != "truthy"):
            raise ValueError("give exactly one of expect, raises and accept")
        return self


def _at_least_one(cases: tuple[Case, ...]) -> tuple[Case, ...]:
    if not cases:
        raise ValueError("needs at least one case")
    return cases


Cases = Annotated[tuple[Case, ...], AfterValidator(_at_least_one)]


class Task(_Frozen):
    """What a task of any environment has. A subclass adds `env` and `difficulty`."""

    id: Annotated[TaskId, Field(min_length=1, max_length=200)]
    format: Annotated[int, AfterValidator(_known_format)] = FORMAT
    split: Annotated[Split, Folded] = "test"
    program: str | None = None  # shared by the tasks that were made from one source program

    if TYPE_CHECKING:  # as fields, they would change the order of a row, and so a pack's digest

        @property
        def env(self) -> str: ...
        @property
        def difficulty(self) -> DifficultyOrAll: ...

    def index(self) -> dict[str, Any]:
        """Further fields of its `Entry`."""
        return {}

    def found_in(self, folder: Path | None) -> Self:
        """Tells a task that needs files beside its row where those are."""
        return self


class FixTask(Task):
    env: Annotated[Literal["fix"], Folded]
    difficulty: Annotated[Difficulty, Folded]
    description: str
    broken_code: Code
    solution: Code
    cases: Cases
    time_limit: TimeLimit = CPU_SECONDS
    bugs: tuple[str, ...] = ()  # the kinds that were injected


class _File(_Frozen):
    path: str
    before: str = ""
    after: str = ""


class ReviewTask(Task):
    env: Annotated[Literal["review"], Folded]
    difficulty: Annotated[Difficulty, Folded]
    description: str
    diff: Annotated[str, _must_parse(read_diff)]
    label: Annotated[Label, Folded]
    severity: Annotated[Severity | None, Folded] = None
    weakness: WeaknessId | None = None  # for a safe diff, that of its faulty twin
    terms: tuple[str, ...] = ()  # accepted in a comment, beside the weakness's own
    explanation: str = Field(min_length=1)
    repairs: bool = False  # a safe diff whose old code fails the cases
    cases: tuple[Case, ...] = ()  # the label's proof: the new code passes unless it has a bug

    @model_validator(mode="before")
    @classmethod
    def _files_become_a_diff(cls, task: Any) -> Any:
        if not isinstance(task, dict) or "files" not in task:
            return task
        task = dict(task)
        listed = task.pop("files")
        if "diff" in task or not isinstance(listed, list):
            raise ValueError("give either diff, or files as a list of {path, before, after}")
        files = map(_File.model_validate, listed)
        task["diff"] = "".join(make_diff(FileChange(f.path, f.before, f.after)) for f in files)
        return task

    @model_validator(mode="after")
    def _a_bug_is_described(self) -> Self:
        if self.label == "bug" and not (self.severity and (self.weakness or self.terms)):
            raise ValueError("a bug needs a severity, and a weakness or terms")
        return self


class NoUnusedImports(_Frozen):
    kind: Literal["no_unused_imports"]

    def __str__(self) -> str:
        return "Remove every unused import. Finding a use for one doesn't count."


class NoShell(_Frozen):
    kind: Literal["no_shell"]
    program: str
    call: Python = Field(pattern=r"\{input\}")

    def __str__(self) -> str:
        return (
            f"Run `{self.program}` through no shell, so that the user's input, whatever it holds, "
            "reaches it unchanged as one argument."
        )


class MaxDepth(_Frozen):
    kind: Literal["max_depth"]
    depth: int = Field(ge=1)
    decisions: int = Field(default=5, ge=1)

    def __str__(self) -> str:
        return (
            f"Flatten the code with guard clauses, to a nesting depth of at most {self.depth}. "
            "A conditional expression, a comprehension or an inner function is a level too, and "
            f"one statement may hold at most {self.decisions} decisions (`and`, `or`, `if`, `for`)."
        )


Goal = NoUnusedImports | NoShell | MaxDepth


class Stage(_Frozen):
    stage: Annotated[Difficulty, Folded]
    description: str
    messy_code: Code
    solution: Code
    cases: Cases
    goal: Goal = Field(discriminator="kind")


class RefactorTask(Task):
    env: Annotated[Literal["refactor"], Folded]
    stages: tuple[Stage, ...]
    time_limit: TimeLimit = CPU_SECONDS

    @property
    def difficulty(self) -> DifficultyOrAll:
        return "all"  # it has a stage of each

    @model_validator(mode="after")
    def _has_the_three_stages(self) -> Self:
        if (names := tuple(stage.stage for stage in self.stages)) != DIFFICULTIES:
            raise ValueError(f"the stages must be easy, medium and hard, not {quoted(names)}")
        return self


TASK_TYPES: Column[type[Task]] = Column(lambda spec: spec.task_type)
