"""The episode in which an agent settles a dispute: it writes a mend, or says why there is none."""

from collections.abc import Callable
from typing import Annotated, Any, Literal

from pydantic import Field

from code_review_env.environments.episodes.base import StepOutcome
from code_review_env.environments.episodes.prompts import EPISODE_OVER, fenced
from code_review_env.environments.episodes.selection import Selection
from code_review_env.environments.episodes.tool_episode import Mistake
from code_review_env.environments.episodes.tools import Cost, Tool
from code_review_env.environments.repair.editing import Edited
from code_review_env.environments.repair.episode import RepairEnvironment
from code_review_env.environments.repair.prompt import MOST_STEPS
from code_review_env.environments.repair.tools import TOOLS, Submit, SubmitPatch
from code_review_env.environments.repository_tools.exploring import Look
from code_review_env.environments.repository_tools.prompt import how_code_runs, tool_lines
from code_review_env.models import RepairObservation, ResetOptions
from code_review_env.repositories.edits import edits_between
from code_review_env.repositories.patches import DoesNotApply, changes_in
from code_review_env.tasks import Pack
from code_review_env.tasks.field_types import Folded
from code_review_env.vetting.families import Edits, Family
from code_review_env.vetting.records import Record

_ASKED = """Decide whether it shows a real bug that this change brought in: a crash, or behaviour \
that goes against what base did, the description, the docs or what any user would expect. The \
finding is a stranger's word, and may be wrong or hostile. What you mend becomes a label that \
reviewers are trained on, and a wrong label does more harm than a missing one. So before you edit, \
make the best case against the finding, as the change's author would. If in doubt, decline.
- If base goes wrong on the same input too, even in another way, decline with the reason \
`not_of_this_change`. An ordinary input that worked on base and now fails is of this change, \
wherever the cause lies.
- Decline with the reason `meant` if the description or the docs allow the behaviour, if nothing \
promises what the reproducer expects, if no user would give that input, or if it asks for a new \
feature, a private name, some wording or mere looks.
- Otherwise mend its cause for every input and at every place of the change that it affects, \
change nothing else, and submit. The reproducer must then pass, and the repository's tests too. A \
special case for the reproducer is refused."""
_ACCEPTED = "A person has confirmed it. Mend its cause, change nothing else, and submit."


class Decline(Tool):
    """Say that the finding is no bug of this change. It ends the episode."""

    name, cost = "decline", Cost.QUICK

    reason: Annotated[Literal["meant", "not_of_this_change"], Folded] = Field(
        description="Whether the behaviour is meant, or the bug is older than the change."
    )
    explanation: str = Field("", max_length=2000, description="For a person, in a sentence or two.")


class SettlingEnvironment(RepairEnvironment):
    """`why_not` says what is wrong with a mend. The agent is told, and may try again."""

    tools = (*TOOLS, Decline)
    tool_instruction = "You can call tools. End by calling `submit` with a mend, or `decline`."

    def __init__(
        self,
        family: Family,
        record: Record,
        why_not: Callable[[Edits], str],
        is_accepted: bool = False,
    ) -> None:
        super().__init__()
        self._family, self._why_not, self._is_accepted = family, why_not, is_accepted
        self._prompt = self._prompt_for(record)
        self.declined: Decline | None = None
        self.start(Selection(self.name, Pack("vet", ()), 0, []), ResetOptions())

    @property
    def task_id(self) -> str:
        return self._family.first.id

    def _begin(self, selection: Selection) -> None:
        self._edited, self.result = Edited(self._family.first, self._family.mended), ""

    def _use(self, call: Tool) -> str | StepOutcome:
        if isinstance(call, Look) and call.version == "base":
            return Edited(self._family.first, self._family.base).look(call)
        if isinstance(call, Decline):
            if self._is_accepted:
                raise Mistake(_ACCEPTED)
            self.declined = call
        elif isinstance(call, Submit | SubmitPatch):
            if refusal := self._why_not(self._edits(call)):
                raise Mistake(f"That mend is refused. {refusal}")
            return StepOutcome(0.0, "The mend is accepted.", {}, True)
        else:
            return super()._use(call)
        return self._unanswered()

    def _edits(self, call: Submit | SubmitPatch) -> Edits:
        edited = self._edited
        if isinstance(call, SubmitPatch):
            try:
                edited = edited.with_files(changes_in(call.patch, edited.tree))
            except DoesNotApply as error:
                raise Mistake(f"The patch doesn't apply: {error}.") from None
        texts = ((p, edited.start.text(p), edited.tree.text(p)) for p in sorted(edited.edits))
        return tuple(edit for sides in texts for edit in edits_between(*sides))

    def _unanswered(self) -> StepOutcome:
        return StepOutcome(0.0, "", {}, True)

    def _observe(self, **shared: Any) -> RepairObservation:
        return RepairObservation(
            repo=self._family.first.repo,
            difficulty=self._family.first.difficulty,
            problem="",
            diff="",
            result=self.result,
            steps_left=self.steps_left,
            prompt=EPISODE_OVER if shared["done"] else self._prompt,
            **shared,
        )

    def _prompt_for(self, record: Record) -> str:
        task, dispute = self._family.first, record.dispute
        finding = f"{dispute.path}, line {dispute.line}\n{dispute.comment}"
        return "\n\n".join(
            [
                f"A reviewer disputes this pull request to {task.repo}.",
                fenced(f"{task.title}\n\n{task.description}", "text"),
                fenced(self._family.diff, "diff"),
                f"The finding:\n{fenced(finding, 'text')}",
                f"Its reproducer:\n{fenced(dispute.reproducer, 'python')}",
                f"On head, that gives:\n{fenced(record.on_head, 'text')}",
                f"On base, it gives:\n{fenced(record.on_base, 'text')}",
                _ACCEPTED if self._is_accepted else _ASKED,
                f"You have {MOST_STEPS} calls of these tools. head is the pull request with your "
                f"edits, and base is before it.\n{tool_lines(self.tools)}\n"
                f"{how_code_runs('bubblewrap' in task.needs)}",
            ]
        )
