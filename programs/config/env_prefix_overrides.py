"""Override settings from environment variables.

`coerce(raw, current)` converts a string to the type of the current value. For a bool,
"1", "true" and "yes" are True and "0", "false" and "no" are False, ignoring case and
surrounding whitespace; other text raises ValueError. An int is read with `int`. A list
is the trimmed, non-empty, comma-separated items. A dict raises TypeError. Anything else
gets the string unchanged.

`apply_env(settings, environ, prefix="APP_")` returns an updated deep copy. Variables
not starting with the prefix are ignored, as are those with an empty value. The rest of
the name, lower-cased and split at "__", is a path through nested dicts to an existing
setting, which gets the coerced value. A path that doesn't lead to one raises KeyError.

>>> apply_env({"port": 80, "name": "a"}, {"APP_PORT": "8080", "HOME": "/u"})
>>> apply_env({"db": {"max_idle": 1}}, {"APP_DB__MAX_IDLE": "5"})
>>> coerce("a, b,,c ", [])
>>> [coerce(s, False) for s in ("1", " TRUE", "yes", "0", "false", "No")]
>>> coerce(" x ", "old"), coerce("7", None)
>>> s = {"db": {"on": True}}; apply_env(s, {"X_DB__ON": "no"}, "X_"), s
>>> apply_env({"a": "x", "b": 1}, {"APP_A": "", "APP_B": "2"})
>>> coerce("maybe", True)
>>> coerce("1.5", 3)
>>> apply_env({"db": {}}, {"APP_DB": "1"})
>>> apply_env({"a": 1}, {"APP_B": "1"})
>>> apply_env({"a": 1}, {"APP_A__B": "1"})
"""

import copy

TRUE_WORDS = ("1", "true", "yes")
FALSE_WORDS = ("0", "false", "no")


def _to_bool(raw: str) -> bool:
    word = raw.strip().lower()
    if word not in TRUE_WORDS + FALSE_WORDS:
        raise ValueError(f"not a boolean: {raw!r}")
    return word in TRUE_WORDS


def coerce(raw: str, current):
    if isinstance(current, dict):
        raise TypeError("cannot replace a whole section")
    if isinstance(current, bool):
        return _to_bool(raw)
    if isinstance(current, int):
        return int(raw)
    if isinstance(current, list):
        return [item.strip() for item in raw.split(",") if item.strip()]
    return raw


def apply_env(settings: dict, environ: dict, prefix: str = "APP_") -> dict:
    result = copy.deepcopy(settings)
    for name, raw in environ.items():
        if not name.startswith(prefix) or not raw:
            continue
        *parents, leaf = name[len(prefix) :].lower().split("__")
        section = result
        for key in parents:
            section = section[key]
            if not isinstance(section, dict):
                raise KeyError(name)
        section[leaf] = coerce(raw, section[leaf])
    return result
