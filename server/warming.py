"""Gets ready, behind the start, what a first episode would otherwise wait for."""

from code_review_env.environments import specs
from code_review_env.sandbox import SandboxError
from code_review_env.server.faults import report_fault
from code_review_env.tasks import Library


def warm_up(library: Library) -> None:
    """A sandbox that fails costs only its own environments, whose episodes then say why."""
    for name in library.names:
        _ = library[name].digest
    faults: dict[str, SandboxError] = {}
    for spec in specs():
        try:
            spec.self_test_sandbox()
        except SandboxError as fault:
            faults[str(fault)] = fault
    for distinct in faults.values():
        report_fault(distinct)
