"""What became of each dispute. A vetted pack keeps these, and the next `vet` goes on from them."""

import re
from collections.abc import Iterable
from enum import StrEnum
from pathlib import Path
from typing import Literal, get_args

from pydantic import BaseModel, ValidationError

from code_review_env.errors import UserError, describe, quoted
from code_review_env.repositories.edits import LineEdit
from code_review_env.tasks.disputes import Dispute
from code_review_env.tasks.files import numbered_lines, read_lines, write_lines
from code_review_env.tasks.pull_requests import Defect

NAME = "vetting.json"

Decision = Literal["accept", "reject", "leave out"]


class Outcome(StrEnum):
    BY_HISTORY = "found, and confirmed by history"
    BY_MODEL = "found, and confirmed by a model"
    ACCEPTED = "found, and accepted by a person"
    MERGED = "settled by another's mend"
    MEANT = "meant"
    OLDER = "not of this change"
    REJECTED = "rejected by a person"
    LEFT_OUT = "left out by a person"
    UNSETTLED = "unsettled"
    NO_DISPUTE = "no dispute"
    WAITING = "still to settle"


FOUND = (Outcome.BY_HISTORY, Outcome.BY_MODEL, Outcome.ACCEPTED)
DECLINED = (Outcome.MEANT, Outcome.OLDER)


class Record(BaseModel, frozen=True):
    dispute: Dispute
    outcome: Outcome
    reason: str = ""
    title: str = ""
    diff: str = ""  # of the pull request, with what was known then mended
    on_base: str = ""
    on_head: str = ""
    mend: tuple[LineEdit, ...] = ()  # also one that was refused
    mend_diff: str = ""
    siblings: tuple[tuple[Defect, ...], ...] = ()  # with the mend, the defects of each


class Ledger(BaseModel):
    format: Literal[1] = 1
    records: dict[str, Record] = {}  # by the dispute's id
    decisions: dict[str, Decision] = {}

    @classmethod
    def in_(cls, folders: Iterable[Path]) -> "Ledger":
        ledger = cls()
        for path in (folder / NAME for folder in folders if (folder / NAME).exists()):
            try:
                own = cls.model_validate_json("".join(read_lines(path)))
            except ValidationError as error:
                raise UserError(f"{path}: {describe(error)}") from None
            ledger.records |= own.records
            ledger.decisions |= own.decisions
        return ledger

    def write(self, folder: Path) -> None:
        self.records = {
            id_: record.model_copy(update={"siblings": ()})
            for id_, record in sorted(self.records.items())
        }
        write_lines(folder / NAME, [self.model_dump_json(indent=1).encode()])


def read_decisions(path: Path) -> dict[str, Decision]:
    """On each line a dispute's id and a decision. A `#` begins a comment."""
    decisions: dict[str, Decision] = {}
    for number, line in numbered_lines(path):
        id_, *words = re.findall(r"[^\s_:=,\"'-]+", line.partition("#")[0].lower()) or [""]
        decision = next((d for d in get_args(Decision) if d == " ".join(words)), None)
        if id_ and not (decision and re.fullmatch("[0-9a-f]{10}", id_)):
            wanted = "a dispute's id, and then accept, reject or leave out"
            raise UserError(f"{path}:{number}: {quoted(line)} is not {wanted}")
        if decision and decisions.setdefault(id_, decision) != decision:
            raise UserError(f"{path}:{number}: {id_} has another decision above")
    return decisions
