"""Why a run gave no result."""


class SandboxError(RuntimeError):
    """The sandbox failed. This says nothing of the submission, and must never become a score."""


class TooSlow(Exception):
    """`giving_up_after` stopped a job. Run it again outside that for a verdict."""


class Lost(Exception):
    """A process of ours died through no fault of the submission."""
