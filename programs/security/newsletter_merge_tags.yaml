weakness: code-injection
probe: |
  results = []
  for template, name in [
      ("{{name|upper() + str(6 * 7).strip}}", "a"),
      ("{{name|upper}}", "a' + str(6 * 7) + '"),
  ]:
      try:
          results.append(merge(template, {"name": name}))
      except (SyntaxError, ValueError):
          pass
  any("42" in result for result in results)
flawed:
- explanation: The style need only start with an allowed word before it is evaluated, so Python
    code can follow that word.
  edits:
  - old: |2
          if style not in STYLES:
    new: |2
          if not style.startswith(STYLES):
  - old: |2
          return getattr(value, style)()
    new: |2
          return eval(f"value.{style}()", {"value": value})
- explanation: The contact's detail is pasted into evaluated source, so a quote in it starts
    Python code.
  edits:
  - old: |2
          return getattr(value, style)()
    new: |2
          return eval(f"'{value}'.{style}()", {})
sound:
- explanation: The style is exactly one of three fixed words, and the detail is passed as
    a variable.
  edits:
  - old: |2
          return getattr(value, style)()
    new: |2
          return eval(f"value.{style}()", {"value": value})
- explanation: The method looked up in the class dictionary is one of three fixed names, and
    the detail is only its argument.
  edits:
  - old: |2
          return getattr(value, style)()
    new: |2
          method = str.__dict__[style]
          return method.__call__(value)
