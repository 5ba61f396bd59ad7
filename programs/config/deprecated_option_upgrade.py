"""Rewrite deprecated options in a configuration.

A rule has `since`, the release that deprecated an option, and optionally `removed`
(default `since` plus 2), a replacement name `to`, and a `scale`. `stage(rule, release)`
is "active" before `since`, "removed" from `removed` on, and "deprecated" in between. A
rule whose `removed` isn't after `since` raises ValueError.

`upgrade(options, rules, release)` takes rules by option name and returns (new options,
sorted names of the deprecated options used), leaving `options` unchanged. Options that
are active or have no rule are kept. A removed one raises KeyError. A deprecated one
without `to` is kept; otherwise it is renamed, once, and its value multiplied by `scale`
if there is one. If the replacement is already set, by the input or an earlier rename,
that value wins and the deprecated option is just dropped.

>>> upgrade({"wait": 3}, {"wait": {"since": 2, "to": "wait_ms", "scale": 1000}}, 2)
>>> [stage({"since": 3}, r) for r in (2, 3, 4, 5)]
>>> upgrade({"b": 1, "a": 2, "c": 3}, {"a": {"since": 1}, "b": {"since": 1}}, 1)
>>> upgrade({"old": 1, "new": 0}, {"old": {"since": 1, "to": "new"}}, 2)
>>> upgrade({"old": 1}, {"old": {"since": 5, "to": "new"}}, 4)
>>> o = {"old": "x"}; upgrade(o, {"old": {"since": 1, "to": "new"}}, 1), o
>>> upgrade({"a": 1, "b": 2},
...         {"a": {"since": 1, "to": "c"}, "b": {"since": 1, "to": "c"}}, 1)
>>> [stage({"since": 3, "removed": 4}, r) for r in (3, 4)]
>>> upgrade({"old": 1}, {"old": {"since": 1}}, 3)
>>> stage({"since": 3, "removed": 3}, 1)
"""

GRACE_RELEASES = 2


def stage(rule, release):
    removed = rule.get("removed", rule["since"] + GRACE_RELEASES)
    if removed <= rule["since"]:
        raise ValueError("an option is deprecated before it is removed")
    if release < rule["since"]:
        return "active"
    if release >= removed:
        return "removed"
    return "deprecated"


def upgrade(options, rules, release):
    result = dict(options)
    warnings = []
    for name, value in options.items():
        rule = rules.get(name)
        status = "active" if rule is None else stage(rule, release)
        if status == "active":
            continue
        if status == "removed":
            raise KeyError(name)
        warnings.append(name)
        if "to" not in rule:
            continue
        del result[name]
        if rule["to"] in options or rule["to"] in result:
            continue
        result[rule["to"]] = value * rule["scale"] if "scale" in rule else value
    return result, sorted(warnings)
