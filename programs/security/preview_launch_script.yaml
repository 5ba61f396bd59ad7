weakness: command-injection
probe: |
  import shlex
  words = []
  for settings in ({"A ; echo B": "x"}, {"A": "' ; echo b ; : \"\" #"}):
      try:
          script = launch_script(settings)
      except ValueError:
          continue
      words.extend(shlex.shlex(script, posix=True, punctuation_chars=True))
  ";" in words
flawed:
- explanation: Only the start of the name is checked and the name is not quoted, so shell
    code after its first letter lands in the script.
  edits:
  - old: re.fullmatch(
    new: re.match(
- explanation: A backslash does not escape a quote inside single quotes, so a quote in the
    value ends them and the rest runs as shell code.
  edits:
  - old: |
      import shlex
    new: ''
  - old: return f"export APP_{name}={shlex.quote(value)}"
    new: |-
      if not re.fullmatch(r"[A-Za-z0-9]+", value):
              value = "'" + value.replace("'", "\\'") + "'"
          return f"export APP_{name}={value}"
sound:
- explanation: The name is refused if it is empty or has any character outside the allowed
    set.
  edits:
  - old: not re.fullmatch(r"[A-Z0-9_]+", name)
    new: not name or re.search(r"[^A-Z0-9_]", name)
- explanation: Only letters and digits go unquoted, and in other values each quote is closed,
    escaped and reopened.
  edits:
  - old: |
      import shlex
    new: ''
  - old: return f"export APP_{name}={shlex.quote(value)}"
    new: |-
      if not re.fullmatch(r"[A-Za-z0-9]+", value):
              value = "'" + value.replace("'", "'\\''") + "'"
          return f"export APP_{name}={value}"
