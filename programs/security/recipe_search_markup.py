"""Render the results of a recipe search as HTML.

The query and the recipe titles are untrusted and must show as text only.

`highlight(title, query)` gives the title with each non-overlapping, case-sensitive
occurrence of the query in `<mark>`. An empty query marks nothing.

`results_html(titles, query)` strips the query, then gives a `<ul>` with an `<li>` for
each highlighted title that contains it, in order. A blank query gives an empty string,
and one over 50 characters raises ValueError. If no title matches, the result is
`<p>Nothing for QUERY</p>`.

>>> highlight("pea soup", "soup")
>>> results_html(["pea soup", "pie", "soup mix"], " soup ")
>>> results_html(["pie"], "cake")
>>> highlight("mac & cheese", "c")
>>> highlight("pie", "")
>>> highlight("Pie", "pie")
>>> results_html(["pie"], " ")
>>> len(results_html([], "x" * 50))
>>> results_html([], "x" * 51)
"""

import html


def highlight(title, query):
    if not query:
        return html.escape(title)
    marked = f"<mark>{html.escape(query)}</mark>"
    return marked.join(html.escape(part) for part in title.split(query))


def results_html(titles, query):
    query = query.strip()
    if not query:
        return ""
    if len(query) > 50:
        raise ValueError("query too long")
    items = [highlight(title, query) for title in titles if query in title]
    if not items:
        return f"<p>Nothing for {html.escape(query)}</p>"
    return "<ul>" + "".join(f"<li>{item}</li>" for item in items) + "</ul>"
