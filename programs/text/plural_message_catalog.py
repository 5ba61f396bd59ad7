"""Translate messages that contain a count.

`plural_form(language, count)` raises ValueError for a negative count. "ja" always uses
"other". "fr" uses "one" for 0 and 1, else "other". "ru" uses "many" for counts ending
in 11 to 14; otherwise "one" if the last digit is 1, "few" if it is 2 to 4, else "many".
Other languages use "one" for exactly 1, else "other".

`fallbacks(locale)` lower-cases the locale, turns "_" into "-", and lists it, each
shorter "-"-separated prefix, and finally "en" unless already listed.

`translate(catalog, locale, count)` takes a dict from locale to texts by form. It tries
each fallback in order, using that locale's text for the form of its own language (its
first part), or else its "other" text. Every "#" becomes the count. If no fallback has
either text, it raises LookupError.

>>> translate({"en": {"one": "# file", "other": "# files"}}, "en-GB", 3)
>>> [plural_form("ru", n) for n in (0, 1, 2, 4, 5, 11, 14, 21, 112)]
>>> fallbacks("zh_Hant_TW")
>>> [plural_form("fr", n) for n in (0, 1, 2)], plural_form("ja", 1)
>>> [plural_form("de", n) for n in (0, 1, 2)], fallbacks("en-US")
>>> translate({"en": {"one": "# file", "other": "# files"}}, "fr", 0)
>>> translate({"fr-ca": {"one": "# jour"}, "fr": {"other": "x"}}, "fr_CA", 0)
>>> translate({"ru": {"other": "#/#"}, "en": {"other": "x"}}, "ru", 3)
>>> translate({"de": {"one": "ein"}}, "de", 2)
>>> plural_form("en", -1)
"""


def plural_form(language: str, count: int) -> str:
    if count < 0:
        raise ValueError("negative count")
    if language == "ja":
        return "other"
    if language == "fr":
        return "one" if count <= 1 else "other"
    if language != "ru":
        return "one" if count == 1 else "other"
    if 11 <= count % 100 <= 14:
        return "many"
    last = count % 10
    if last == 1:
        return "one"
    return "few" if 2 <= last <= 4 else "many"


def fallbacks(locale: str) -> list[str]:
    parts = locale.lower().replace("_", "-").split("-")
    chain = []
    while parts:
        chain.append("-".join(parts))
        parts.pop()
    if "en" not in chain:
        chain.append("en")
    return chain


def translate(catalog: dict, locale: str, count: int) -> str:
    for candidate in fallbacks(locale):
        texts = catalog.get(candidate, {})
        form = plural_form(candidate.split("-")[0], count)
        text = texts.get(form, texts.get("other"))
        if text is not None:
            return text.replace("#", str(count))
    raise LookupError(f"no message for {locale}")
