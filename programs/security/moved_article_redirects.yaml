weakness: header-injection
probe: |
  "\nx-extra" in respond("/kb/a%0D%0Ax-extra:1%0Ax-extra:2")
flawed:
- explanation: Only spaces are encoded again, so a decoded CR and LF end the Location line
    and add headers.
  edits:
  - old: |2
          return SEARCH + parse.quote(slug, safe="")
    new: |2
          return SEARCH + slug.replace(" ", "%20")
- explanation: Only whole CRLF pairs are removed; a lone LF, which clients also take as a
    line end, still starts a new header.
  edits:
  - old: |2
          return SEARCH + parse.quote(slug, safe="")
    new: |2
          return SEARCH + slug.replace("\r\n", "").replace(" ", "%20")
sound:
- explanation: quote_plus encodes line breaks too; the replacement only respells its spaces.
  edits:
  - old: |2
          return SEARCH + parse.quote(slug, safe="")
    new: |2
          return SEARCH + parse.quote_plus(slug).replace("+", "%20")
- explanation: The slug is used as it is only when it is all ASCII letters and digits; any
    other is encoded.
  edits:
  - old: |2
          return SEARCH + parse.quote(slug, safe="")
    new: |2
          if slug.isascii() and slug.isalnum():
              return SEARCH + slug
          return SEARCH + parse.quote(slug, safe="")
