"""Trees, archives, diffs, runtimes, and the workspaces in which a tree's code is run."""
