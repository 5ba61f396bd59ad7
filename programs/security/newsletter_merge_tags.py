"""Fill in the merge tags of a newsletter written by a customer.

Templates and contact details are untrusted; a template can only insert details.

`merge(template, contact)` replaces each `{{name}}` with that entry of the dict
`contact`, or with nothing if it has none. `{{name|upper}}`, `|lower` and `|title`
change the case as the string methods do. Whitespace around the name and the style is
ignored, and an empty style changes nothing. A tag holds no braces, and inserted text
is not searched for tags. Any other style, a template over 500 characters or a detail
over 100 characters, used or not, raises ValueError. The result is plain text.

>>> merge("Hi {{name}}!", {"name": "ann"})
>>> merge("Hi {{ name | title }}", {"name": "ann lee"})
>>> merge("{{a|upper}}-{{b|lower}}", {"a": "x", "b": "Y"})
>>> merge("Hi {{name}}.", {})
>>> merge("{{name|bold}}", {"name": "ann"})
>>> len(merge("x" * 500, {"a": "y" * 100}))
>>> merge("x" * 501, {})
>>> merge("x", {"a": "y" * 101})
"""

import re

TAG = re.compile(r"\{\{([^{}]*)\}\}")
STYLES = ("upper", "lower", "title")


def _fill(tag: str, contact: dict[str, str]) -> str:
    name, _, style = (part.strip() for part in tag.partition("|"))
    value = contact.get(name, "")
    if not style:
        return value
    if style not in STYLES:
        raise ValueError("unknown style")
    return getattr(value, style)()


def merge(template: str, contact: dict[str, str]) -> str:
    if len(template) > 500:
        raise ValueError("template too long")
    if any(len(value) > 100 for value in contact.values()):
        raise ValueError("detail too long")
    return TAG.sub(lambda match: _fill(match[1], contact), template)
