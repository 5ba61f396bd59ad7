"""Check translated strings against their source.

A placeholder is one or more word characters in braces. `problem(source, translated)`
returns the first of these that applies, or None: "empty" if the translation is None or
blank; "missing x" for a source placeholder it lacks; "extra x" for one the source
lacks (x is the alphabetically first name; repeats don't matter); "untranslated" if it
equals a source longer than 3 characters; "too long" if it is more than twice the
source's length and also over 10 characters.

`report(sources, translations)` takes two dicts by message key. It returns `problems`,
a dict of each source key's problem, if any (an absent translation is empty);
`obsolete`, the sorted keys found only in the translations; and `percent`, the share of
source keys without a problem, rounded down, or 100 if there are none.

>>> problem("Hi {name}", "Salut {nom}")
>>> report({"a": "Yes", "b": "No", "c": "Up"}, {"a": "Oui", "c": "Haut", "z": "Vu"})
>>> problem("{n} left", "reste {n}")
>>> problem("Hi", None), problem("Hi", " ")
>>> problem("{b} {a}", "x"), problem("{a}", "{a}{a}{c}{b}")
>>> problem("PDF", "PDF"), problem("Save", "Save")
>>> problem("Go", "abcdefghij"), problem("Go", "abcdefghijk")
>>> problem("Cancel", "abcdefghijkl"), problem("Cancel", "abcdefghijklm")
>>> report({}, {"y": "b", "x": "a"})
>>> report({"a": "Open"}, {"a": "Open"})
"""

import re


def _placeholders(text):
    return set(re.findall(r"\{(\w+)\}", text))


def problem(source, translated):
    if translated is None or not translated.strip():
        return "empty"
    expected = _placeholders(source)
    found = _placeholders(translated)
    if expected - found:
        return f"missing {min(expected - found)}"
    if found - expected:
        return f"extra {min(found - expected)}"
    if translated == source and len(source) > 3:
        return "untranslated"
    if len(translated) > max(2 * len(source), 10):
        return "too long"
    return None


def report(sources, translations):
    problems = {}
    for key, source in sources.items():
        issue = problem(source, translations.get(key))
        if issue is not None:
            problems[key] = issue
    good = len(sources) - len(problems)
    return {
        "problems": problems,
        "obsolete": sorted(key for key in translations if key not in sources),
        "percent": good * 100 // len(sources) if sources else 100,
    }
