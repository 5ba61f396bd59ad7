"""The steps of `mine`: from a git history to proven pull requests."""

DEFAULT_COMMITS = 300
