weakness: xss
probe: |
  markup = "<img src=x onerror=mark()>"
  "<img" in results_html([markup], markup) + results_html([], markup)
flawed:
- explanation: The matched part of a title is put back unescaped, so markup that is in both
    the title and the query reaches the page.
  edits:
  - old: |2
          marked = f"<mark>{html.escape(query)}</mark>"
    new: |2
          marked = query.join(("<mark>", "</mark>"))
- explanation: The no-results message unescapes the query where it should escape it, so markup
    in a search is reflected into the page.
  edits:
  - old: |2
              return f"<p>Nothing for {html.escape(query)}</p>"
    new: |2
              return f"<p>Nothing for {html.unescape(query)}</p>"
sound:
- explanation: The parts are formatted in directly, but each has been escaped on the line
    before.
  edits:
  - old: |2
          marked = f"<mark>{html.escape(query)}</mark>"
          return marked.join(html.escape(part) for part in title.split(query))
    new: |2
          query, *parts = map(html.escape, [query, *title.split(query)])
          return f"<mark>{query}</mark>".join(parts)
- explanation: With an empty search term, highlight returns its first argument escaped.
  edits:
  - old: |2
              return f"<p>Nothing for {html.escape(query)}</p>"
    new: |2
              return "<p>Nothing for " + highlight(query, "") + "</p>"
