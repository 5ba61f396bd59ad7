"""A subclass that overrides a method by its released name is still obeyed."""

from code_review_env.environments.pr import PullRequestSpec
from code_review_env.sandbox.one_file.runner import Sandbox


def test_a_spec_may_override_either_name_and_be_called_by_either():
    class New(PullRequestSpec):
        def self_test_sandbox(self):
            return ["new"]

    class Mixin:
        def prove_sandbox(self):
            return ["mixin", *super().prove_sandbox()]

    class Mixed(Mixin, New): ...

    class Old(Mixed):
        def prove_sandbox(self):
            return ["old", *super().prove_sandbox()]

    assert Mixed().self_test_sandbox() == ["mixin", "new"]
    assert Old().self_test_sandbox() == Old().prove_sandbox() == ["old", "mixin", "new"]
    assert PullRequestSpec.prove_sandbox is PullRequestSpec.self_test_sandbox


def test_a_sandbox_may_override_prove():
    class Trusting(Sandbox):
        def prove(self):
            self.proved = True

    (sandbox := Trusting()).self_test()
    assert sandbox.has_passed_self_test and sandbox.proved
