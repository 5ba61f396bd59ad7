"""The reward for the review of a pull request, and the words that explain it."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import permutations
from typing import Literal, NamedTuple

from code_review_env.graders.budget import Budget
from code_review_env.graders.disputes import Doubt
from code_review_env.graders.proof import Attempt, Proof
from code_review_env.repositories.edits import tree_diff
from code_review_env.tasks.pull_requests import Defect, PullRequestTask
from code_review_env.tasks.workspaces import workspace_of

Decision = Literal["approve", "request_changes"]

NEAR_LINES = 2
MOST_FINDINGS = 10
RIGHT_DECISION, LOCATED, PROVED = 0.5, 0.5, 1.0

ORIGINS = {
    "regression": "a real regression, which a later commit fixed",
    "introduced": "a real bug in new code, which a later commit fixed",
    "found": "a real bug, which a reviewer showed",
    "injected": "a planted bug: one of the commit's lines was changed",
    "omitted": "a planted bug: a part of the commit was left out",
}
_DISPUTED = (
    "It was not confirmed: its reproducer runs the change, and fails even with every known defect "
    "mended. It may show a real bug that the labels lack."
)
_LOOSE = " But it also passes if the function returns another wrong value, which costs no credit."


class Claim(NamedTuple):
    """What is scored of a finding."""

    path: str
    line: int
    reproducer: str = ""


class Match(NamedTuple):
    """What one finding would earn for one defect."""

    located: bool = False
    proof: Proof | None = None  # None if no reproducer was run
    is_loose: bool = False  # it proves, though the reproducer accepts another wrong value

    @property
    def credit(self) -> float:
        return PROVED if self.proof == Proof.PROVED else LOCATED * self.located


class Judged(NamedTuple):
    claim: Claim
    defect: int | None  # the index of the one that it is paid for
    match: Match
    why: str
    is_disputed: bool = False


@dataclass(frozen=True)
class PullRequestVerdict:
    decision: Decision | None  # None if no review came
    defects: Sequence[Defect]
    findings: Sequence[Judged] = ()

    @property
    def reward(self) -> float:
        if self.decision != ("request_changes" if self.defects else "approve"):
            return 0.0
        if not self.defects:
            return 1.0
        credit = sum(finding.match.credit for finding in self.findings)
        return round(RIGHT_DECISION + credit / (len(self.defects) + len(self.findings)), 10)

    @property
    def counts(self) -> dict[str, int]:
        return {
            "defects": len(self.defects),
            "findings": len(self.findings),
            "located": sum(finding.match.located for finding in self.findings),
            "proved": sum(finding.match.proof == Proof.PROVED for finding in self.findings),
            "loose": sum(finding.match.is_loose for finding in self.findings),
            "disputed": sum(finding.is_disputed for finding in self.findings),
        }


def grade_pull_request(
    task: PullRequestTask, decision: Decision | None, claims: Sequence[Claim] = ()
) -> PullRequestVerdict:
    if decision != "request_changes":
        return PullRequestVerdict(decision, task.defects)
    budget, attempts = Budget(), _attempts(task, claims)
    budget.spend_on([attempt.proving() for attempt in attempts.values()])
    paid = _best_pairs(_matches(task, claims, attempts), len(task.defects))
    # These change no reward, so they get only the time that the proofs leave.
    disputed = _disputed(task, [c for n, c in enumerate(claims) if n not in paid], budget)
    budget.spend_on([attempt.trying_the_third_tree() for attempt in attempts.values()])
    judged = [
        Judged(claim, paid[n], row[paid[n]], _why_paid(row[paid[n]], paid[n]))
        if n in paid
        else Judged(claim, None, Match(), _DISPUTED, True)
        if claim.reproducer in disputed
        else Judged(claim, None, Match(), _why_unpaid(row))
        for n, (claim, row) in enumerate(zip(claims, _matches(task, claims, attempts)))
    ]
    return PullRequestVerdict(decision, task.defects, judged)


def review_feedback(task: PullRequestTask, verdict: PullRequestVerdict) -> str:
    return "\n".join(_feedback_lines(task, verdict))


def mend_of(task: PullRequestTask) -> str:
    return tree_diff(task.tree("head"), task.tree("mended"))


def _attempts(task: PullRequestTask, claims: Sequence[Claim]) -> dict[tuple[str, int], Attempt]:
    """By reproducer and defect. The order of the claims has no say in which are tried first."""
    defects = list(enumerate(task.defects))
    tried = {(c.reproducer, n) for c in claims for n, d in defects if _is_worth_trying(c, d)}
    return {
        (code, n): Attempt(
            workspace_of(task, "head"), task.tree("mended"), task.defects[n].edits, code
        )
        for code, n in sorted(tried)
    }


def _disputed(task: PullRequestTask, unpaid: Sequence[Claim], budget: Budget) -> set[str]:
    doubts = {
        code: Doubt(workspace_of(task, "head"), task.tree("base"), task.tree("mended"), code)
        for code in sorted({claim.reproducer for claim in unpaid if claim.reproducer.strip()})
    }
    budget.spend_on([doubt.testing() for doubt in doubts.values()])
    return {code for code, doubt in doubts.items() if doubt.is_a_dispute}


def _matches(
    task: PullRequestTask, claims: Sequence[Claim], attempts: Mapping[tuple[str, int], Attempt]
) -> list[list[Match]]:
    """For each claim and defect."""
    defects = list(enumerate(task.defects))

    def match(claim: Claim, n: int, defect: Defect) -> Match:
        if not _is_worth_trying(claim, defect):
            return Match(_locates(claim, defect))
        attempt = attempts[claim.reproducer, n]
        return Match(_locates(claim, defect), attempt.proof, attempt.is_loose)

    return [[match(claim, n, defect) for n, defect in defects] for claim in claims]


def _locates(claim: Claim, defect: Defect) -> bool:
    lines = (line for place in defect.places if place.path == claim.path for line in place.lines)
    return any(abs(claim.line - line) <= NEAR_LINES for line in lines)


def _is_worth_trying(claim: Claim, defect: Defect) -> bool:
    spans = (p.function for p in defect.places if p.path == claim.path and p.function)
    is_inside = any(first <= claim.line <= last for first, last in spans)
    return bool(claim.reproducer.strip()) and (is_inside or _locates(claim, defect))


def _best_pairs(matches: Sequence[Sequence[Match]], defects: int) -> dict[int, int]:
    """The defect for each finding that is paid, in the pairing that pays most."""
    useful = [n for n, row in enumerate(matches) if any(match.credit for match in row)]
    pairings = (
        {n: d for d, n in enumerate(chosen) if n is not None and matches[n][d].credit}
        for chosen in permutations([*useful, *[None] * defects], defects)
    )
    return max(pairings, key=lambda pairs: sum(matches[n][d].credit for n, d in pairs.items()))


def _why_paid(match: Match, defect: int) -> str:
    if match.proof == Proof.PROVED:
        return f"It proves defect {defect + 1}. {match.proof}{_LOOSE * match.is_loose}"
    return f"It locates defect {defect + 1}. {match.proof or 'It has no reproducer.'}"


def _why_unpaid(row: Sequence[Match]) -> str:
    if any(match.credit for match in row):
        return "Another finding is paid for that defect."
    if proof := next((match.proof for match in row if match.proof), None):
        return f"It is in a defect's function, but over {NEAR_LINES} lines away. {proof}"
    return "No defect is there."


def _feedback_lines(task: PullRequestTask, verdict: PullRequestVerdict) -> Iterator[str]:
    count = len(task.defects)
    clean = "has no known defect" if verdict.counts["disputed"] else "is sound"
    truth = f"has {count} defect{'s' * (count > 1)}" if count else clean
    did = {"approve": "You approved", "request_changes": "You requested changes"}
    opening = did.get(verdict.decision or "", "No review was submitted")
    yield f"{opening}, and the pull request {truth}. Reward: {verdict.reward:.2f}."
    for number, (claim, _, match, why, _) in enumerate(verdict.findings, 1):
        place = f"{claim.path[:200]!r} line {claim.line}"
        yield f"Finding {number}, {place}: credit {match.credit:g}. {why}"
    for number, defect in enumerate(task.defects, 1):
        yield f"Defect {number}, {defect.path} line {defect.lines[0]}: {ORIGINS[defect.origin]}."
    if count:
        yield f"The mend:\n{mend_of(task)}"
