"""The parts of `environments.answers`: what is thinking, JSON or code in a model's text."""
