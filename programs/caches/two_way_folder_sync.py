"""Plan a sync between a local and a remote folder.

Each side, and the `base` of the last sync, maps paths to revisions; None means absent.
`decide(base, local, remote)` handles one path's revisions. Equal sides give "skip". If
only the remote differs from the base, the action is "download", or "delete-local" if
the remote is absent; if only the local does, "upload" or "delete-remote". If both
differ, an edit beats a deletion ("upload" or "download"), and two edits are a
"conflict".

`plan(base, local, remote, max_deletes=2)` lists `(path, action)` by path, leaving out
skips and paths ending in ".tmp". More than `max_deletes` deletions, both sides counted
together, raise RuntimeError. `tally(steps)` counts a plan's steps by action.

>>> plan({"a": 1, "b": 1}, {"a": 2, "b": 1}, {"a": 1, "b": 3, "c": 1})
>>> decide(1, 2, 3), decide(1, 2, 2), decide(None, 4, None)
>>> tally([("a", "upload"), ("b", "conflict"), ("c", "upload")])
>>> decide(1, None, 2), decide(1, 2, None), decide(1, None, None)
>>> decide(0, 0, None), decide(1, None, 1), decide(1, 1, 0)
>>> plan({"a": 1, "b": 1}, {"a": 1}, {"b": 1})
>>> plan({"a": 1, "b": 1, "c": 1}, {"a": 1, "c": 1}, {"b": 1})
>>> plan({"a": 1}, {"a": 1}, {}, 0)
>>> plan({}, {"a.tmp": 1, "k": 2, "z": 1}, {"k": 2})
>>> plan({}, {}, {}), tally([])
"""


def decide(base, local, remote):
    if local == remote:
        return "skip"
    if local == base:
        return "delete-local" if remote is None else "download"
    if remote == base:
        return "delete-remote" if local is None else "upload"
    if local is None:
        return "download"
    if remote is None:
        return "upload"
    return "conflict"


def plan(base, local, remote, max_deletes=2):
    steps = []
    for path in sorted(local.keys() | remote.keys()):
        if path.endswith(".tmp"):
            continue
        action = decide(base.get(path), local.get(path), remote.get(path))
        if action != "skip":
            steps.append((path, action))
    deletes = sum(action.startswith("delete") for _, action in steps)
    if deletes > max_deletes:
        raise RuntimeError(f"{deletes} deletions need confirmation")
    return steps


def tally(steps):
    counts = {}
    for _, action in steps:
        counts[action] = counts.get(action, 0) + 1
    return counts
