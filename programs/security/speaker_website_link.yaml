weakness: xss
probe: |
  first = speaker_html("Ann", "javascript:mark()//https://a.test")
  second = speaker_html("Ann", 'https://a.test/"onclick="mark()')
  'href="javascript:' in first or '"onclick="' in second
flawed:
- explanation: The scheme may appear anywhere in the address, so a javascript link that mentions
    https:// later is accepted.
  edits:
  - old: |2
          if not url.lower().startswith(("http://", "https://")):
    new: |2
          if not any(scheme in url.lower() for scheme in ("http://", "https://")):
- explanation: Quotes in the address are not escaped, so it can close the href attribute and
    add an event handler.
  edits:
  - old: |2
          return f'<a href="{escape(target)}">{escape(name)}</a>'
    new: |2
          return f'<a href="{escape(target, quote=False)}">{escape(name)}</a>'
sound:
- explanation: Everything before the first :// must be exactly http or https, so no other
    scheme passes.
  edits:
  - old: |2
          if not url.lower().startswith(("http://", "https://")):
    new: |2
          if "://" not in url or url.lower().split("://")[0] not in ("http", "https"):
- explanation: Quotes stay unescaped only in the name, which is between tags; the attribute
    is fully escaped.
  edits:
  - old: |2
          return f'<a href="{escape(target)}">{escape(name)}</a>'
    new: |2
          return f'<a href="{escape(target)}">{escape(name, quote=False)}</a>'
