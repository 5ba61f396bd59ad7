"""Show conference speakers with links to their websites.

Names and addresses are untrusted; neither viewing nor clicking may run anything a
speaker wrote.

`website(url)` gives the address stripped of surrounding whitespace, or None unless it
then has at most 200 characters, holds no space or unprintable character and starts
with `http://` or `https://` in any case.

`speaker_html(name, url)` gives the name as an `<a>` link to the website, or in a
`<span>` if there is no usable one. `lineup_html(speakers)` joins these with a comma and
a space for a dict of name to address, sorted by name.

>>> speaker_html("Ann", "https://ann.test/talks")
>>> speaker_html("Bo", "")
>>> lineup_html({"Cy": "http://cy.test", "Al": "al.test"})
>>> website(" HTTPS://ann.test ")
>>> website("https://ann.test/my talks")
>>> len(website("http://a.test/" + "x" * 186))
>>> website("http://a.test/" + "x" * 187)
>>> speaker_html("Al & Bo", "https://a.test/?a=1&b=2")
>>> lineup_html({})
"""

from html import escape


def website(url: str) -> str | None:
    url = url.strip()
    if len(url) > 200:
        return None
    if " " in url or not url.isprintable():
        return None
    if not url.lower().startswith(("http://", "https://")):
        return None
    return url


def speaker_html(name: str, url: str) -> str:
    target = website(url)
    if target is None:
        return f"<span>{escape(name)}</span>"
    return f'<a href="{escape(target)}">{escape(name)}</a>'


def lineup_html(speakers: dict[str, str]) -> str:
    return ", ".join(speaker_html(name, speakers[name]) for name in sorted(speakers))
