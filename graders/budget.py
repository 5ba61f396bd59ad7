"""The time that one review's runs share, by the sandbox's clock, which load doesn't move."""

from collections.abc import Generator, Sequence
from dataclasses import dataclass, replace

from code_review_env.repositories.workspace import Workspace
from code_review_env.sandbox.runners import Result, Run

# No run starts after this, and a run takes at most 10 s. So one proof's eight runs always fit.
REVIEW_SECONDS = 70.0
# Among more errands than these, first runs alone could use it all up. So a run is then put off
# if it takes longer than a glance.
FEW_ERRANDS, GLANCE_SECONDS = 3, 2.0

# Asks for one run after another, and is sent each one's result.
Errand = Generator[tuple[Workspace, Run], Result, None]


@dataclass
class _Waiting:
    errand: Errand
    wanted: tuple[Workspace, Run]
    seconds: float = 0
    is_put_off: bool = False

    @property
    def rank(self) -> tuple[bool, int]:
        """In whole seconds, so that a clock's jitter doesn't change the turns."""
        return self.is_put_off, round(self.seconds)


class Budget:
    def __init__(self) -> None:
        self.seconds_left = REVIEW_SECONDS

    def spend_on(self, errands: Sequence[Errand]) -> None:
        """The one that has used least goes next. When time is up, the rest stay unfinished."""
        queue = [_Waiting(errand, first) for errand in errands if (first := next(errand, None))]
        is_crowded = len(queue) > FEW_ERRANDS
        while queue and self.seconds_left > 0:
            turn = min(queue, key=lambda waiting: waiting.rank)
            workspace, run = turn.wanted
            if is_glance := is_crowded and not turn.is_put_off:
                seconds = min(GLANCE_SECONDS, run.limits.wall_seconds)
                run = replace(run, limits=run.limits._replace(wall_seconds=seconds))
            result = workspace.run(run)
            self.seconds_left -= result.seconds
            turn.seconds += result.seconds
            if is_glance and result.stopped and result.seconds >= GLANCE_SECONDS:
                turn.is_put_off = True
                continue
            try:
                turn.wanted = turn.errand.send(result)
            except StopIteration:
                queue.remove(turn)
