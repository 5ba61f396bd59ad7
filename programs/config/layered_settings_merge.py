"""Combine layers of settings.

`merge(base, override)` returns a new dict sharing nothing mutable with its arguments,
which are left unchanged. For each override key, None removes the setting if present.
A dict is merged by these same rules into the base's dict, or into an empty one if the
base has no dict there. A key ending in "+" appends its list to the list under the plain
name, empty if absent, and raises TypeError if either isn't a list; this rule comes
first. Any other value replaces the base's.

`resolve(layers, locked=())` merges the layers in order onto an empty dict. It raises
PermissionError if any layer after the first changes, adds or removes a top-level
setting named in `locked`; repeating its value is allowed.

>>> merge({"db": {"port": 1, "user": "a"}, "x": 1}, {"db": {"port": 2}})
>>> resolve([{"a": 1, "b": 2}, {"b": 3}, {"c": 0}])
>>> merge({"tags": ["a"]}, {"tags+": ["b"], "new+": [1]})
>>> merge({"a": 1, "b": 2}, {"a": None, "z": None})
>>> merge({"a": 5, "b": {"x": 1}}, {"a": {"k": 1, "j": None}, "b": False})
>>> base = {"t": [1], "d": {"k": 1}}; merge(base, {"t+": [2], "d": {"k": 2}}), base
>>> top = {"t": [1]}; merge({}, top)["t"].append(2); top
>>> merge({"t": "a"}, {"t+": [1]})
>>> merge({"t": [1]}, {"t+": "a"})
>>> resolve([{"tls": 1}, {"tls": 1, "n": 2}], ["tls"]), resolve([])
>>> resolve([{"tls": 1}, {"tls": None}], ["tls"])
"""

from copy import deepcopy


def _extended(current, extra):
    if not isinstance(current, list):
        raise TypeError("can only append to a list")
    if not isinstance(extra, list):
        raise TypeError("can only append a list")
    return current + deepcopy(extra)


def merge(base, override):
    result = deepcopy(base)
    for key, value in override.items():
        if key.endswith("+"):
            name = key[:-1]
            result[name] = _extended(result.get(name, []), value)
        elif value is None:
            result.pop(key, None)
        elif isinstance(value, dict):
            current = result.get(key)
            result[key] = merge(current if isinstance(current, dict) else {}, value)
        else:
            result[key] = deepcopy(value)
    return result


def resolve(layers, locked=()):
    settings = {}
    for index, layer in enumerate(layers):
        merged = merge(settings, layer)
        if index > 0 and any(merged.get(k) != settings.get(k) for k in locked):
            raise PermissionError("a locked setting was overridden")
        settings = merged
    return settings
