"""A baseline that needs no model. Each environment has its own rules for it."""

from code_review_env.environments import spec_of
from code_review_env.environments.episodes.answers import Answer
from code_review_env.models import AnyObservation


class RuleAgent:
    async def answer(self, observation: AnyObservation) -> Answer:
        return Answer(spec_of(observation.env).environment_type.rule_action(observation))
