"""Fill templates such as "Hi {{ user.name | upper }}".

`lookup(context, path)` follows dot-separated keys through nested dicts, raising
KeyError if a key is missing or a step isn't a dict.

`render(template, context, strict=True)` replaces each "{{...}}" with the value at its
path, as a string; None becomes "". Filters follow, separated by "|", and apply left
to right; whitespace around the path and each filter is ignored. "upper" upper-cases,
"default:x" replaces an empty string with x, and "max:n" keeps the first n characters
(n must be digits). Any other filter raises ValueError. A failed lookup raises KeyError
when strict; otherwise that placeholder is left exactly as written. Inserted text is
never expanded again.

>>> render("Hi {{ user.name | upper }}!", {"user": {"name": "Ana"}})
>>> render("{{n}} of {{total}}", {"n": 0, "total": 12})
>>> lookup({"a": {"b": [1, 2]}}, "a.b")
>>> render("{{a|default:none|upper}} {{b|default:none}}", {"a": None, "b": 0})
>>> render("{{a|max:3}}/{{a|max:0|default:x:y}}", {"a": "London"})
>>> render("{{ gone|upper }} {{a}}", {"a": "{{a}}"}, False)
>>> render("{{gone}}", {})
>>> lookup({"a": "text"}, "a.t")
>>> render("{{a|max:-1}}", {"a": "abc"})
>>> render("{{a|title}}", {"a": "abc"}, False)
"""

import re

PLACEHOLDER = re.compile(r"\{\{(.*?)\}\}", re.DOTALL)


def lookup(context, path):
    value = context
    for key in path.split("."):
        if not isinstance(value, dict):
            raise KeyError(path)
        value = value[key]
    return value


def _apply(text, spec):
    name, colon, argument = spec.partition(":")
    if spec == "upper":
        return text.upper()
    if name == "default" and colon:
        return text or argument
    if name == "max" and argument.isdecimal():
        return text[: int(argument)]
    raise ValueError(f"bad filter {spec!r}")


def render(template, context, strict=True):
    def substitute(match):
        path, *filters = [part.strip() for part in match.group(1).split("|")]
        try:
            value = lookup(context, path)
        except KeyError:
            if strict:
                raise
            return match.group(0)
        text = "" if value is None else str(value)
        for spec in filters:
            text = _apply(text, spec)
        return text

    return PLACEHOLDER.sub(substitute, template)
