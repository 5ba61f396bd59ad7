"""The rollout classes by their released names. `moved.py` serves them."""

from code_review_env.environments.episodes.dispatcher import ENVIRONMENTS
from code_review_env.training.rollouts import rollout_type

ReviewRollout = rollout_type(ENVIRONMENTS["review"])
CodeRollout = rollout_type(ENVIRONMENTS["fix"])
