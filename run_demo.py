"""Watch the rule-based agent play, with no key and no server."""

import sys

from code_review_env import cli

if __name__ == "__main__":
    cli.main(["demo", *sys.argv[1:]])
