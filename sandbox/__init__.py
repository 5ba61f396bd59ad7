"""Code and expressions in, plain values out. Knows nothing of tasks or rewards."""

from code_review_env.sandbox.common.faults import SandboxError, TooSlow
from code_review_env.sandbox.one_file.codec import CodecError, Opaque
from code_review_env.sandbox.one_file.jobs import (
    CPU_SECONDS,
    Ending,
    Expression,
    Job,
    Outcome,
    Raised,
    Report,
    Returned,
    compile_expression,
)
from code_review_env.sandbox.one_file.runner import SANDBOX, Sandbox, giving_up_after, hurried

__all__ = [
    "CPU_SECONDS",
    "SANDBOX",
    "CodecError",
    "Ending",
    "Expression",
    "Job",
    "Opaque",
    "Outcome",
    "Raised",
    "Report",
    "Returned",
    "Sandbox",
    "SandboxError",
    "TooSlow",
    "compile_expression",
    "giving_up_after",
    "hurried",
]
