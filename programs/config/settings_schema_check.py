"""Validate settings against a schema.

`violation(value, rule)` returns the first that applies, or None: "type" unless the
value's exact type name is the rule's `type` (default "str"; a bool isn't an int);
"choice" if the rule has `choices` and the value isn't among them; "low" or "high" if it
lies outside the optional inclusive `min` and `max`. Strings and lists are measured by
length.

`validate(settings, schema, allow_extra=False)` returns (clean, errors). `clean` holds
the valid settings and, for absent ones, the rule's unchecked `default`. `errors` is a
sorted list of (name, reason): violations, "required" for an absent setting with no
default, and "unknown" for names outside the schema. With `allow_extra`, those are
copied to `clean` instead. `settings` is left unchanged.

>>> validate({"port": 80}, {"port": {"type": "int"}, "mode": {"default": "dev"}})
>>> violation("fast", {"choices": ["safe", "slow"]})
>>> validate({"z": 1, "b": 2}, {"b": {}, "a": {}})
>>> [violation(n, {"type": "int", "min": 0, "max": 5}) for n in (-1, 0, 5, 6)]
>>> [violation(s, {"min": 2, "max": 3}) for s in ("a", "ab", "abc", "abcd")]
>>> violation(True, {"type": "int"}), violation([1], {"type": "list", "max": 0})
>>> violation("a", {"choices": ["a"]}), violation("a", {"choices": []})
>>> validate({"x": 1}, {}, True)
>>> given = {}; validate(given, {"n": {"default": None}}), given
>>> validate({"n": 4}, {"n": {"default": "a"}})
"""


def violation(value, rule: dict) -> str | None:
    if type(value).__name__ != rule.get("type", "str"):
        return "type"
    if "choices" in rule and value not in rule["choices"]:
        return "choice"
    size = len(value) if isinstance(value, str | list) else value
    if "min" in rule and size < rule["min"]:
        return "low"
    if "max" in rule and size > rule["max"]:
        return "high"
    return None


def validate(settings: dict, schema: dict, allow_extra: bool = False) -> tuple:
    clean = {}
    errors = []
    for name, rule in schema.items():
        if name in settings:
            reason = violation(settings[name], rule)
            if reason is None:
                clean[name] = settings[name]
            else:
                errors.append((name, reason))
        elif "default" in rule:
            clean[name] = rule["default"]
        else:
            errors.append((name, "required"))
    for name, value in settings.items():
        if name in schema:
            continue
        if allow_extra:
            clean[name] = value
        else:
            errors.append((name, "unknown"))
    return clean, sorted(errors)
